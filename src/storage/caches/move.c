#include "storage/caches/move.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "storage/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy has this name, at the top of where it is going, until it is whole. */
#define PART ".berth-part"

enum { CHUNK_BYTES = 1 << 20 };

enum fate { GONE, LEFT, ALREADY_THERE, COPIED };

struct item {
	const char *from, *to;
	struct stat status; /* of FROM, when it was copied */
	enum fate fate;
};

struct mover {
	const struct move *move;
	struct arena arena;
	struct map copies; /* of files with several names, by inode */
	const char *part;
	char *chunks[2];
};

void move_list(struct move *move, struct arena *arena, struct words except)
{
	FTS *tree = fts_open((char *[]){arena_strdup(arena, move->from), NULL},
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *name = entry->fts_path + strlen(move->from) + (entry->fts_level > 0);
		int info = entry->fts_info;

		if (*name && !words_contain(except, name) && !text_equal(name, PART) &&
		    (info == FTS_D || info == FTS_F || info == FTS_SL || info == FTS_SLNONE)) {
			words_add(&move->names, arena, arena_strdup(arena, name));
		}
	}
	if (tree) {
		fts_close(tree);
	}
	move_measure(move, arena);
}

void move_measure(struct move *move, struct arena *arena)
{
	int directory = open(move->from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct words present = {0};
	struct stat status;

	move->bytes = move->files = 0;
	for (size_t i = 0; directory >= 0 && i < move->names.count; i++) {
		if (fstatat(directory, move->names.items[i], &status, AT_SYMLINK_NOFOLLOW) == 0) {
			words_add(&present, arena, move->names.items[i]);
			move->bytes += (int64_t)status.st_blocks * 512;
			move->files += !S_ISDIR(status.st_mode);
		}
	}
	if (directory >= 0) {
		close(directory);
	}
	move->names = present;
}

static bool same_content(const struct mover *mover, const struct item *item)
{
	FILE *files[] = {fopen(item->from, "re"), fopen(item->to, "re")};
	bool same = files[0] && files[1];

	for (size_t got = 1; same && got;) {
		got = fread(mover->chunks[0], 1, CHUNK_BYTES, files[0]);
		same = fread(mover->chunks[1], 1, CHUNK_BYTES, files[1]) == got &&
		       memcmp(mover->chunks[0], mover->chunks[1], got) == 0 && !ferror(files[0]) &&
		       !ferror(files[1]);
	}
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		if (files[i]) {
			fclose(files[i]);
		}
	}
	return same;
}

/* A run of zeros becomes a hole, so that a sparse file stays small. */
static bool copy_bytes(const struct mover *mover, int in, int out)
{
	char *chunk = mover->chunks[0];
	off_t length = 0;
	ssize_t got;

	while ((got = read(in, chunk, CHUNK_BYTES)) > 0) {
		bool zeros = !chunk[0] && memcmp(chunk, chunk + 1, (size_t)got - 1) == 0;

		if (zeros ? lseek(out, got, SEEK_CUR) < 0
			  : !file_write_fd(out, chunk, (size_t)got)) {
			return false;
		}
		length += got;
	}
	return got == 0 && ftruncate(out, length) == 0;
}

/* Returns 0 or an errno. A quota on a network filesystem may only show at close. */
static int copy_file(const struct mover *mover, const struct item *item, int in)
{
	const struct timespec times[] = {item->status.st_atim, item->status.st_mtim};
	int out = open(mover->part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (out < 0) {
		return errno;
	}
	bool ok = copy_bytes(mover, in, out) && fchmod(out, item->status.st_mode & 0777) == 0 &&
		  futimens(out, times) == 0;
	int cause = ok ? 0 : errno;

	if (close(out) != 0 && !cause) {
		cause = errno;
	}
	if (!cause && rename(mover->part, item->to) != 0) {
		cause = errno;
	}
	unlink(mover->part);
	return cause;
}

/* Each of these sets the item's fate, and returns 0 or the errno that ends the move. */

static int place_file(struct mover *mover, struct item *item)
{
	struct map_entry *earlier =
		item->status.st_nlink > 1
			? map_enter(&mover->copies, &mover->arena,
				    label_printf("%jx", (uintmax_t)item->status.st_ino).text)
			: NULL;
	struct stat there;

	if (lstat(item->to, &there) == 0) {
		bool same = S_ISREG(there.st_mode) && there.st_size == item->status.st_size &&
			    same_content(mover, item);

		item->fate = same ? ALREADY_THERE : LEFT;
		return 0;
	}
	item->fate = COPIED;
	if (link(earlier && earlier->value ? earlier->value : item->from, item->to) == 0) {
		return 0;
	}
	int in = open(item->from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	int cause = in < 0 ? 0 : copy_file(mover, item, in);

	item->fate = in < 0 || cause ? LEFT : COPIED;
	if (earlier && item->fate == COPIED) {
		earlier->value = (void *)item->to;
	}
	if (in >= 0) {
		close(in);
	}
	return cause;
}

static const char *read_link(struct arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof target);

	return length < 0 ? NULL : arena_strndup(arena, target, (size_t)length);
}

/* One that names a place in the cache in full follows it. */
static int place_link(struct mover *mover, struct item *item)
{
	const char *target = read_link(&mover->arena, item->from);
	const char *inside = path_within(target, mover->move->from);

	item->fate = LEFT;
	target = inside ? arena_printf(&mover->arena, "%s%s", mover->move->to, inside) : target;
	if (target && symlink(target, item->to) == 0) {
		item->fate = COPIED;
	} else if (target && errno != EEXIST) {
		return errno;
	} else if (target && text_equal(read_link(&mover->arena, item->to), target)) {
		item->fate = ALREADY_THERE;
	}
	return 0;
}

static int place_directory(struct item *item)
{
	bool made = mkdir(item->to, (item->status.st_mode & 0777) | 0700) == 0;

	item->fate = made ? COPIED : ALREADY_THERE;
	return made || errno == EEXIST ? 0 : errno;
}

/* Through a link, TO can be FROM itself: removing the one would then lose both. */
static bool leads_back(const struct item *item)
{
	struct stat there;

	return stat(item->to, &there) == 0 && there.st_dev == item->status.st_dev &&
	       there.st_ino == item->status.st_ino && S_ISDIR(there.st_mode);
}

static int place(struct mover *mover, struct item *item)
{
	if (lstat(item->from, &item->status) != 0) {
		item->fate = GONE;
		return 0;
	}
	if (leads_back(item)) {
		return ELOOP;
	}
	mode_t mode = item->status.st_mode;
	int cause = S_ISDIR(mode)   ? place_directory(item)
		    : S_ISLNK(mode) ? place_link(mover, item)
		    : S_ISREG(mode) ? place_file(mover, item)
				    : 0;

	return cause == ENOTDIR ? 0 : cause; /* a file there has its directory's name */
}

/* Only if nobody has written to it since it was copied. */
static bool remove_original(const struct item *item)
{
	struct stat now;

	return lstat(item->from, &now) == 0 && now.st_ino == item->status.st_ino &&
	       now.st_size == item->status.st_size &&
	       now.st_mtim.tv_sec == item->status.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == item->status.st_mtim.tv_nsec && unlink(item->from) == 0;
}

static void remove_originals(const struct item *items, size_t count, struct move_tally *tally)
{
	while (count-- > 0) {
		const struct item *item = &items[count];

		if (S_ISDIR(item->status.st_mode)) {
			rmdir(item->from);
		} else if (item->fate >= ALREADY_THERE && remove_original(item)) {
			tally->moved++;
		} else if (item->fate != GONE) {
			tally->left++;
		}
	}
}

/* The copies must be on the disk before the originals leave it. Returns 0 or an errno. */
static int flush_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int cause = fd < 0 || syncfs(fd) != 0 ? errno : 0;

	if (fd >= 0) {
		close(fd);
	}
	return cause;
}

bool move_run(const struct move *move, struct move_tally *tally, struct error *err)
{
	struct mover mover = {.move = move};
	struct arena *arena = &mover.arena;
	struct item *items = arena_alloc(arena, (move->names.count + 1) * sizeof *items);
	struct item top = {.from = move->from, .to = move->to};
	size_t count = 0;
	int cause = stat(top.from, &top.status) == 0 && leads_back(&top) ? ELOOP : 0;

	mover.part = arena_printf(arena, "%s/" PART, move->to);
	mover.chunks[0] = arena_alloc(arena, CHUNK_BYTES);
	mover.chunks[1] = arena_alloc(arena, CHUNK_BYTES);
	unlink(mover.part); /* of a run that was killed, in either direction */
	unlink(arena_printf(arena, "%s/" PART, move->from));
	for (; !cause && count < move->names.count; count++) {
		struct item *item = &items[count];

		item->from = arena_printf(arena, "%s/%s", move->from, move->names.items[count]);
		item->to = arena_printf(arena, "%s/%s", move->to, move->names.items[count]);
		cause = place(&mover, item);
		tally->moved_bytes += item->fate >= ALREADY_THERE && S_ISREG(item->status.st_mode)
					      ? item->status.st_size
					      : 0;
		if (tally->progress) {
			tally->progress(tally);
		}
	}
	cause = cause || !count ? cause : flush_directory(move->to);
	if (cause) {
		error_format(err, "cannot copy %s to %s: %s", move->from, move->to,
			     strerror(cause));
	} else {
		remove_originals(items, count, tally);
	}
	while (cause && count-- > 0) {
		if (items[count].fate == COPIED) {
			remove(items[count].to);
		}
	}
	arena_fini(arena);
	return !cause;
}
