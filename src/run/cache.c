#include "run/cache.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *cache_path(struct arena *arena)
{
	const char *chosen = getenv("BERTH_CACHE_DIR"), *runtime = getenv("XDG_RUNTIME_DIR");
	struct stat status;

	if (chosen && *chosen) {
		return chosen;
	}
	/* After su, the variable still names the first user's directory. */
	if (runtime && stat(runtime, &status) == 0 && status.st_uid == geteuid()) {
		return arena_printf(arena, "%s/berth", runtime);
	}
	return arena_printf(arena, "%s/berth-%u", text_or(getenv("TMPDIR"), "/tmp"), geteuid());
}

const char *cache_fallback_path(struct arena *arena)
{
	return arena_printf(arena, "/tmp/berth-%u", geteuid());
}

/* Returns why the directory cannot be used, or NULL. */
static const char *open_directory(struct cache *cache)
{
	struct stat status;
	int made = mkdir(cache->path, 0700) == 0 || errno == EEXIST ? 0 : errno;

	cache->directory_fd = open(cache->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (cache->directory_fd < 0 || fstat(cache->directory_fd, &status) != 0) {
		return strerror(made ? made : errno);
	}
	if (status.st_uid != geteuid()) {
		return "it belongs to another user";
	}
	return status.st_mode & 077 ? "other users can access it; its mode must be 700" : NULL;
}

bool cache_is_private(const char *path)
{
	struct cache cache = {.path = path};
	bool usable = !open_directory(&cache);

	cache_close(&cache);
	return usable;
}

void cache_open(struct cache *cache, struct arena *arena, const char *identity)
{
	*cache = (struct cache){.path = cache_path(arena), .identity = map_hash(identity)};
	cache->trouble = arena_strdup(arena, open_directory(cache));
	if (cache->trouble) {
		cache_close(cache);
	}
}

void cache_share_across_logins(struct cache *cache, struct arena *arena)
{
	const char *const paths[] = {text_or(getenv("BERTH_CACHE_DIR"), ""),
				     cache_fallback_path(arena),
				     arena_printf(arena, "/var/tmp/berth-%u", geteuid())};

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		struct cache shared = {.path = paths[i]};

		if (!open_directory(&shared)) {
			cache_close(cache);
			cache->directory_fd = shared.directory_fd;
			return;
		}
		cache_close(&shared);
	}
}

void cache_close(struct cache *cache)
{
	file_close(&cache->directory_fd);
	cache->directory_fd = -1;
}

static struct label file_name(const struct cache *cache, const char *name)
{
	return label_printf("%016" PRIx64 ".%s", cache->identity, name);
}

static int open_file(const struct cache *cache, const char *name, int flags)
{
	if (cache->directory_fd < 0) {
		return -1;
	}
	return openat(cache->directory_fd, file_name(cache, name).text,
		      flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, 0600);
}

enum { SEAL_BYTES = 42 };

/* The trailer of a cached transcript. Damage changes its length or its count of bad records. */
static struct label seal(size_t length, const struct snapshot *snapshot)
{
	return label_printf("%020zu %020zu\n", length, snapshot->bad_records);
}

bool cache_seal_draft(const struct cache_lock *lock, const struct snapshot *snapshot)
{
	off_t length = lseek(lock->draft_fd, 0, SEEK_CUR);

	return length > 0 &&
	       file_write_fd(lock->draft_fd, seal((size_t)length, snapshot).text, SEAL_BYTES);
}

char *cache_map(const struct cache *cache, const char *file, size_t *length)
{
	SCOPED(file_close)
	int fd = openat(cache->directory_fd, file, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	*length = fd >= 0 && fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
	char *bytes = *length ? mmap(NULL, *length, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

	return bytes == MAP_FAILED ? NULL : bytes;
}

struct snapshot *cache_load(const struct cache *cache, const char *name, int64_t since_ms,
			    const struct fetch_params *params)
{
	size_t length;
	char *bytes = cache_map(cache, file_name(cache, name).text, &length);
	struct snapshot *snapshot = NULL;
	struct transcript transcript;
	struct error ignored;

	if (!bytes) {
		return NULL;
	}
	/* One from the future was taken before the clock was set back: its age is unknown. */
	if (length > SEAL_BYTES && transcript_open(&transcript, bytes, length, &ignored) &&
	    transcript.taken_ms > since_ms && transcript.taken_ms <= clock_wall_ms()) {
		transcript.is_mapped = true;
		snapshot = fetch_replay(params, &transcript).snapshot;
	}
	if (snapshot && memcmp(bytes + length - SEAL_BYTES,
			       seal(length - SEAL_BYTES, snapshot).text, SEAL_BYTES) != 0) {
		snapshot_free(snapshot);
		snapshot = NULL;
	}
	munmap(bytes, length);
	return snapshot;
}

size_t cache_read(const struct cache *cache, const char *name, void *bytes, size_t room)
{
	SCOPED(file_close) int fd = open_file(cache, name, O_RDONLY);

	return fd < 0 ? 0 : (size_t)max64(read(fd, bytes, room), 0);
}

bool cache_lock(const struct cache *cache, const char *name, struct cache_lock *lock)
{
	lock->lock_fd = open_file(cache, label_printf("%s.lock", name).text, O_RDWR | O_CREAT);
	lock->draft_fd = -1;
	if (lock->lock_fd < 0 || flock(lock->lock_fd, LOCK_EX | LOCK_NB) == 0) {
		return true;
	}
	bool taken = errno == EWOULDBLOCK;

	close(lock->lock_fd);
	lock->lock_fd = -1;
	return !taken;
}

void cache_open_draft(const struct cache *cache, const char *name, struct cache_lock *lock)
{
	if (lock->lock_fd >= 0) { /* the lock is what makes the draft's name ours */
		lock->draft_fd = open_file(cache, label_printf("%s.new", name).text,
					   O_RDWR | O_CREAT | O_TRUNC);
	}
}

void cache_unlock(const struct cache *cache, const char *name, struct cache_lock *lock,
		  bool keep_draft)
{
	int at = cache->directory_fd;

	if (lock->draft_fd >= 0) {
		struct label draft = file_name(cache, label_printf("%s.new", name).text);

		if (close(lock->draft_fd) != 0 || !keep_draft ||
		    renameat(at, draft.text, at, file_name(cache, name).text) != 0) {
			unlinkat(at, draft.text, 0);
		}
	}
	file_close(&lock->lock_fd);
	*lock = (struct cache_lock){-1, -1};
}

void cache_note(const struct cache *cache, const char *name, const char *text)
{
	int fd = open_file(cache, name, O_WRONLY | O_CREAT | O_TRUNC);
	struct timespec now[2];

	if (fd >= 0) {
		file_write_fd(fd, text, strlen(text));
		clock_gettime(CLOCK_REALTIME, &now[0]); /* the filesystem's own may lag by a tick */
		now[1] = now[0];
		futimens(fd, now);
		close(fd);
	}
}

int64_t cache_written_ms(const struct cache *cache, const char *name)
{
	struct stat status;

	if (cache->directory_fd < 0 || fstatat(cache->directory_fd, file_name(cache, name).text,
					       &status, AT_SYMLINK_NOFOLLOW) != 0) {
		return 0;
	}
	return min64((int64_t)status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000,
		     clock_wall_ms());
}

void cache_note_failure(const struct cache *cache, const char *name, const char *why)
{
	cache_note(cache, label_printf("%s.failed", name).text, why);
}

int64_t cache_last_failure_ms(const struct cache *cache, const char *name, struct error *why)
{
	struct label file = label_printf("%s.failed", name);

	why->text[cache_read(cache, file.text, why->text, sizeof why->text - 1)] = '\0';
	return cache_written_ms(cache, file.text);
}

/* The note is for all clusters, since a script can send its job to another. */
void cache_note_action(const struct cache *cache)
{
	cache_note(&(struct cache){.directory_fd = cache->directory_fd}, "action", "");
}

int64_t cache_last_action_ms(const struct cache *cache)
{
	return cache_written_ms(&(struct cache){.directory_fd = cache->directory_fd}, "action");
}
