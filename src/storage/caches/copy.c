#include "storage/caches/copy.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "run/paths.h"
#include "storage/caches/links.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 20 };

struct copier {
	const struct move *move;
	const struct map *hard_links;
	struct arena *arena;
	struct map copies; /* of files with several names, by inode */
	const char *part;
	char *chunks[2];
};

/* Whether the file at OTHER holds what ITEM's original does. */
static bool same_content(const struct copier *copier, const struct copy_item *item,
			 const char *other)
{
	struct stat status;

	if (lstat(other, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_size != item->status.st_size) {
		return false;
	}
	FILE *files[] = {fopen(item->from, "re"), fopen(other, "re")};
	bool same = files[0] && files[1];

	for (size_t got = 1; same && got;) {
		got = fread(copier->chunks[0], 1, CHUNK_BYTES, files[0]);
		same = fread(copier->chunks[1], 1, CHUNK_BYTES, files[1]) == got &&
		       memcmp(copier->chunks[0], copier->chunks[1], got) == 0 &&
		       !ferror(files[0]) && !ferror(files[1]);
	}
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		if (files[i]) {
			fclose(files[i]);
		}
	}
	return same;
}

/* A run of zeros becomes a hole, so that a sparse file stays small. */
static bool copy_bytes(const struct copier *copier, int in, int out)
{
	char *chunk = copier->chunks[0];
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
static int copy_file(const struct copier *copier, const struct copy_item *item, int in)
{
	const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, item->status.st_mtim};
	int out = open(copier->part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (out < 0) {
		return errno;
	}
	bool ok = copy_bytes(copier, in, out) && fchmod(out, item->status.st_mode & 0777) == 0 &&
		  futimens(out, times) == 0;
	int cause = ok ? 0 : errno;

	/* Started now, the writes have mostly ended when flush_item waits for them. */
	sync_file_range(out, 0, 0, SYNC_FILE_RANGE_WRITE);
	if (close(out) != 0 && !cause) {
		cause = errno;
	}
	if (!cause && rename(copier->part, item->to) != 0) {
		cause = errno;
	}
	unlink(copier->part);
	return cause;
}

/* Each of these takes a refused item, and returns 0 or the errno that ends the move. */

static int place_file(struct copier *copier, struct copy_item *item)
{
	struct map_entry *earlier =
		item->status.st_nlink > 1
			? map_enter(&copier->copies, copier->arena,
				    label_printf("%jx", (uintmax_t)item->status.st_ino).text)
			: NULL;
	const char *hard_link =
		copier->hard_links ? map_find(copier->hard_links, item->from) : NULL;
	const char *source = item->from;

	if (file_exists(item->to)) {
		item->result =
			same_content(copier, item, item->to) ? COPY_ALREADY_THERE : COPY_REFUSED;
		return 0;
	}
	if (hard_link && same_content(copier, item, hard_link)) {
		source = hard_link;
	} else if (earlier && earlier->value) {
		source = earlier->value;
	}
	int cause = 0;

	item->result = COPY_MADE;
	if (link(source, item->to) != 0) {
		SCOPED(file_close) int in = open(item->from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

		cause = in < 0 ? 0 : copy_file(copier, item, in);
		item->result = in < 0 || cause ? COPY_REFUSED : COPY_MADE;
	}
	if (earlier && item->result == COPY_MADE) {
		earlier->value = (void *)item->to;
	}
	return cause;
}

/* Whether the relative TARGET of the link NAME starts by climbing out of what is moved. */
static bool climbs_out(const char *name, const char *target)
{
	while ((target = text_after(target, "../"))) {
		name = strchr(name, '/');
		if (!name++) {
			return true;
		}
	}
	return false;
}

/* What the copy of the link ITEM must say, to lead to the same; NULL if it cannot be read. */
static const char *new_target(const struct copier *copier, const struct copy_item *item)
{
	const char *target = link_read(copier->arena, item->from);
	const char *inside = path_within(target, copier->move->from);

	if (inside) {
		return arena_printf(copier->arena, "%s%s", copier->move->to, inside);
	}
	return target && climbs_out(item->name, target) && access(item->from, F_OK) == 0
		       ? path_resolve(copier->arena, item->from)
		       : target;
}

static int place_link(struct copier *copier, struct copy_item *item)
{
	const char *target = new_target(copier, item);

	if (!target) {
		return 0;
	}
	if (symlink(target, item->to) == 0) {
		item->result = COPY_MADE;
	} else if (errno != EEXIST) {
		return errno;
	} else if (text_equal(link_read(copier->arena, item->to), target) ||
		   (*target == '/' && link_leads_to(item->to, target))) {
		item->result = COPY_ALREADY_THERE;
	}
	return 0;
}

static int place_directory(struct copy_item *item)
{
	struct stat there;

	if (mkdir(item->to, (item->status.st_mode & 0777) | 0700) == 0) {
		item->result = COPY_MADE;
	} else if (errno != EEXIST) {
		return errno;
	} else if (stat(item->to, &there) == 0 && S_ISDIR(there.st_mode)) {
		item->result = COPY_ALREADY_THERE;
	}
	return 0;
}

/* Through a link, TO can be FROM itself: removing the one would then lose both. */
static bool is_same_directory(const struct copy_item *item)
{
	struct stat there;

	return stat(item->to, &there) == 0 && there.st_dev == item->status.st_dev &&
	       there.st_ino == item->status.st_ino && S_ISDIR(there.st_mode);
}

static int place(struct copier *copier, struct copy_item *item)
{
	if (lstat(item->from, &item->status) != 0) {
		item->result = COPY_GONE;
		return 0;
	}
	if (is_same_directory(item)) {
		return ELOOP;
	}
	int cause = 0;

	item->result = COPY_REFUSED;
	if (S_ISDIR(item->status.st_mode)) {
		cause = place_directory(item);
	} else if (S_ISLNK(item->status.st_mode)) {
		cause = place_link(copier, item);
	} else if (S_ISREG(item->status.st_mode)) {
		cause = place_file(copier, item);
	}
	return cause == ENOTDIR ? 0 : cause; /* a file there has its directory's name */
}

/*
 * Returns 0 or an errno. Not syncfs, which reports any user's failed write on the mount. The
 * access time is renewed, or a purge of old files could take the copy on its first night.
 */
static int flush_item(const char *path)
{
	static const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
	SCOPED(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) { /* what cannot be read was not copied, but given another name */
		return errno == EACCES ? 0 : errno;
	}
	futimens(fd, times);

	/* Some filesystems cannot sync a directory. */
	return fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
}

static int flush_all(const struct tree_copy *copy, const char *top)
{
	int cause = 0;

	for (size_t i = 0; !cause && i < copy->count; i++) {
		const struct copy_item *item = &copy->items[i];

		if (item->result >= COPY_ALREADY_THERE && !S_ISLNK(item->status.st_mode)) {
			cause = flush_item(item->to);
		}
	}
	return cause || !copy->count ? cause : flush_item(top);
}

bool copy_run(struct tree_copy *copy, const struct move *move, const struct map *hard_links,
	      struct move_totals *totals, struct error *err)
{
	struct arena *arena = &copy->arena;
	struct copier copier = {.move = move, .hard_links = hard_links, .arena = arena};
	struct copy_item top = {.from = move->from, .to = text_or(move->staging, move->to)};
	int cause = stat(top.from, &top.status) == 0 && is_same_directory(&top) ? ELOOP : 0;

	copy->items = arena_alloc(arena, (move->names.count + 1) * sizeof *copy->items);
	copier.part = arena_printf(arena, "%s/" COPY_PART, top.to);
	copier.chunks[0] = arena_alloc(arena, CHUNK_BYTES);
	copier.chunks[1] = arena_alloc(arena, CHUNK_BYTES);
	unlink(copier.part); /* of a run that was killed, in either direction */
	unlink(arena_printf(arena, "%s/" COPY_PART, move->from));
	for (; !cause && copy->count < move->names.count; copy->count++) {
		struct copy_item *item = &copy->items[copy->count];

		item->name = move->names.items[copy->count];
		item->from = arena_printf(arena, "%s/%s", move->from, item->name);
		item->to = arena_printf(arena, "%s/%s", top.to, item->name);
		cause = place(&copier, item);
		if (item->result >= COPY_ALREADY_THERE && S_ISREG(item->status.st_mode)) {
			totals->moved_bytes += item->status.st_size;
		}
		if (totals->progress) {
			totals->progress(totals);
		}
	}
	if (!cause) {
		cause = flush_all(copy, top.to);
	}
	if (cause) {
		copy_take_back(copy);
	}
	return !cause ||
	       error_set(err, "cannot copy %s to %s: %s", move->from, move->to, strerror(cause));
}

void copy_take_back(const struct tree_copy *copy)
{
	for (size_t i = copy->count; i-- > 0;) {
		if (copy->items[i].result == COPY_MADE) {
			remove(copy->items[i].to);
		}
	}
}

bool copy_is_current(const struct copy_item *item, const char *path)
{
	struct stat now;

	return item->result >= COPY_ALREADY_THERE && lstat(path, &now) == 0 &&
	       now.st_ino == item->status.st_ino && now.st_size == item->status.st_size &&
	       now.st_mtim.tv_sec == item->status.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == item->status.st_mtim.tv_nsec;
}

void copy_remove_original(const struct copy_item *item, struct move_totals *totals)
{
	if (S_ISDIR(item->status.st_mode)) {
		rmdir(item->from);
	} else if (copy_is_current(item, item->from) && unlink(item->from) == 0) {
		totals->moved++;
	} else if (item->result != COPY_GONE) {
		totals->left++;
	}
}
