#include "run/slice_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/job_packing.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "slice-"

enum { MAX_KEPT_BYTES = 128 << 20, MAX_KEPT_DAYS = 30 };

static struct label scope_prefix(uint64_t scope)
{
	return label_printf(PREFIX "%016" PRIx64, scope ^ job_packing_layout());
}

/* An end of 0 is none. */
static struct label file_name(struct slice_name name)
{
	return label_printf("%s-%" PRId64 "-%" PRId64 "-%" PRId64, scope_prefix(name.scope).text,
			    name.first_day, name.end_day == NO_END ? 0 : name.end_day,
			    name.taken_ms);
}

static struct words list_files(const struct cache *cache, const char *prefix, struct arena *arena)
{
	struct words names = {0};
	int fd = openat(cache->directory_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	for (const struct dirent *entry; directory && (entry = readdir(directory));) {
		if (text_after(entry->d_name, prefix)) {
			words_add(&names, arena, arena_strdup(arena, entry->d_name));
		}
	}
	if (directory) {
		closedir(directory);
	}
	return names;
}

struct slice_name *slice_files_list(const struct cache *cache, uint64_t scope, size_t *count,
				    struct arena *arena)
{
	struct words files = list_files(cache, scope_prefix(scope).text, arena);
	struct slice_name *names = NULL;

	*count = 0;
	for (size_t i = 0; i < files.count; i++) {
		struct words parts = words_split(arena, files.items[i], "-");

		if (parts.count != 5) {
			continue;
		}
		struct slice_name name = {scope, amount_parse(parts.items[2]),
					  amount_parse(parts.items[3]),
					  amount_parse(parts.items[4])};

		name.end_day = name.end_day ? name.end_day : NO_END;
		/* One from the future was taken before the clock was set back. */
		if (known(name.first_day) && name.first_day < name.end_day &&
		    known(name.taken_ms) && name.taken_ms <= clock_wall_ms()) {
			*ARENA_PUSH(arena, names, *count) = name;
		}
	}
	return names;
}

struct snapshot *slice_files_load(const struct cache *cache, struct slice_name name)
{
	size_t length;
	char *bytes = cache_map(cache, file_name(name).text, &length);

	if (!bytes) {
		return NULL;
	}
	struct snapshot *snapshot = snapshot_new();

	snapshot->taken_ms = name.taken_ms;
	if (!job_packing_read(bytes, length, &snapshot->jobs, &snapshot->arena)) {
		snapshot_free(snapshot);
		snapshot = NULL;
	}
	munmap(bytes, length);
	return snapshot;
}

static void remove_oldest(const struct cache *cache)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct words files = list_files(cache, PREFIX, &arena);
	struct keyed *by_age = arena_alloc(&arena, files.count * sizeof *by_age);
	struct stat *statuses = arena_alloc(&arena, files.count * sizeof *statuses);
	int64_t now_s = clock_wall_ms() / 1000, total_bytes = 0;

	for (size_t i = 0; i < files.count; i++) {
		fstatat(cache->directory_fd, files.items[i], &statuses[i], AT_SYMLINK_NOFOLLOW);
		by_age[i] = (struct keyed){now_s - statuses[i].st_mtime, &statuses[i]};
	}
	sort_by_key(by_age, files.count);
	for (size_t i = 0; i < files.count; i++) {
		const struct stat *status = by_age[i].item;

		total_bytes += status->st_blocks * 512;
		if (total_bytes > MAX_KEPT_BYTES || by_age[i].key > MAX_KEPT_DAYS * DAY_S) {
			unlinkat(cache->directory_fd, files.items[status - statuses], 0);
		}
	}
}

void slice_files_save(const struct cache *cache, struct slice_name name,
		      const struct job_list *jobs)
{
	struct label draft = label_printf(PREFIX "draft-%016" PRIx64, clock_random());
	int at = cache->directory_fd;
	int fd = openat(at, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	SCOPED(buf_fini) struct buf bytes = {0};

	if (fd < 0) {
		return;
	}
	job_packing_write(jobs, &bytes);
	bool is_written = file_write_fd(fd, bytes.data, bytes.length);

	if (close(fd) != 0 || !is_written ||
	    renameat(at, draft.text, at, file_name(name).text) != 0) {
		unlinkat(at, draft.text, 0);
	}
	remove_oldest(cache);
}

void slice_files_remove(const struct cache *cache, struct slice_name name)
{
	unlinkat(cache->directory_fd, file_name(name).text, 0);
}
