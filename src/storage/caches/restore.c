#include "storage/caches/restore.h"

#include "base/amount.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "storage/caches/kinds.h"
#include "storage/caches/links.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/*
 * A moved file whose hard link is looked for. conda and uv fill an environment with hard links into
 * their caches; a move cuts those, and bringing back copies would hold each such file twice.
 */
struct moved_file {
	const char *path;
	const char *ending; /* of the hard link's path; "" if its inode is known */
	struct moved_file *next;
};

struct link_search {
	struct arena *arena;
	struct map by_key; /* lists of the wanted */
	struct map hard_links;
	struct buf key;
	size_t missing;
};

/* TAG is an inode or a file's own name. Whole seconds, since not every filesystem keeps more. */
static const char *key_of(struct link_search *search, const char *tag, const struct stat *status)
{
	buf_clear(&search->key);
	buf_printf(&search->key, "%jd %jd %o %s", (intmax_t)status->st_size,
		   (intmax_t)status->st_mtime, status->st_mode & 0777, tag);
	return search->key.data;
}

static void want(struct link_search *search, const struct move *move, const char *name,
		 const char *tag, const char *ending)
{
	struct moved_file wanted = {arena_printf(search->arena, "%s/%s", move->to, name), ending,
				    NULL};
	struct stat status;

	if (lstat(wanted.path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
		struct map_entry *entry =
			map_enter(&search->by_key, search->arena, key_of(search, tag, &status));

		wanted.next = entry->value;
		entry->value = arena_copy(search->arena, &wanted, sizeof wanted);
		search->missing++;
	}
}

static bool feeds_environments(const struct move *move)
{
	const char *name = strrchr(move->to, '/');
	const struct cache_kind *kind =
		name ? FIND_BY(cache_kinds, CACHE_COUNT, directory, name + 1) : NULL;

	return kind && kind->feeds_environments;
}

/* Where the journal has no inodes, a hard link is known by its name and its directory's. */
static void want_all(struct link_search *search, const struct move *move)
{
	bool by_name = move->shared_unknown && feeds_environments(move);

	for (size_t i = 0; i < move->shared.count; i++) {
		char *name = arena_strdup(search->arena, move->shared.items[i]);
		const char *inode = strsep(&name, " ");

		want(search, move, text_or(name, ""), inode, "");
	}
	for (size_t i = 0; by_name && i < move->names.count; i++) {
		const char *name = move->names.items[i], *last = strrchr(name, '/');
		const char *parent = last ? memrchr(name, '/', (size_t)(last - name)) : NULL;

		if (last) { /* the first directory is a package's, which no environment repeats */
			want(search, move, name, last, parent ? parent : last);
		}
	}
}

static void offer(struct link_search *search, const FTSENT *entry, const char *tag)
{
	const struct moved_file *wanted =
		map_find(&search->by_key, key_of(search, tag, entry->fts_statp));

	for (; wanted; wanted = wanted->next) {
		size_t length = strlen(wanted->ending);

		if (entry->fts_pathlen >= length &&
		    text_equal(entry->fts_path + entry->fts_pathlen - length, wanted->ending) &&
		    !map_find(&search->hard_links, wanted->path)) {
			map_enter(&search->hard_links, search->arena, wanted->path)->value =
				arena_strdup(search->arena, entry->fts_path);
			search->missing--;
		}
	}
}

/* From the path of a moved file to that of its other name in HOME. Contents are not compared. */
static struct map hard_links_find(const struct journal *journal, const char *home,
				  struct arena *arena)
{
	struct link_search search = {.arena = arena};

	for (size_t i = 0; i < journal->move_count; i++) {
		want_all(&search, &journal->moves[i]);
	}
	if (!search.missing) {
		return search.hard_links;
	}
	SCOPED(tree_close) FTS *tree = tree_open(arena, home);

	for (const FTSENT *entry; search.missing && tree && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_F) {
			offer(&search, entry,
			      label_printf("%ju", (uintmax_t)entry->fts_statp->st_ino).text);
			offer(&search, entry, strrchr(entry->fts_path, '/'));
		}
	}
	buf_fini(&search.key);
	return search.hard_links;
}

static const struct move *move_undone_by(const struct restore *restore, size_t index)
{
	return &restore->journal->moves[restore->count - 1 - index];
}

/* The bytes of BACK's files that are in home already, or have a hard link there. */
static int64_t bytes_at_home(const struct move *back, const struct map *hard_links)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct map counted = {0};
	int64_t bytes = 0;

	for (size_t i = 0; i < back->names.count; i++) {
		const char *from = arena_printf(&arena, "%s/%s", back->from, back->names.items[i]);
		const char *to = arena_printf(&arena, "%s/%s", back->to, back->names.items[i]);
		struct stat moved, there;

		if (lstat(from, &moved) != 0 || !S_ISREG(moved.st_mode)) {
			continue;
		}
		/* Through a link that was left in home, TO is on scratch. */
		bool is_home = map_find(hard_links, from) ||
			       (lstat(to, &there) == 0 && S_ISREG(there.st_mode) &&
				there.st_dev != moved.st_dev);

		if (is_home &&
		    map_add(&counted, &arena, label_printf("%ju", (uintmax_t)moved.st_ino).text)) {
			bytes += (int64_t)moved.st_blocks * 512;
		}
	}
	return bytes;
}

static bool is_on_one_filesystem(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev;
}

struct restore restore_plan(const struct journal *journal, const char *home, struct arena *arena)
{
	struct restore restore = {.journal = journal,
				  .hard_links = hard_links_find(journal, home, arena)};

	for (size_t i = journal->move_count; i-- > 0;) {
		const struct move *done = &journal->moves[i];
		struct move back = {.from = done->to, .to = done->from, .names = done->names};

		move_measure(&back, arena);
		back.shared_bytes = bytes_at_home(&back, &restore.hard_links);
		if (!is_on_one_filesystem(back.from, home)) {
			restore.needed_bytes += back.bytes - back.shared_bytes;
		}
		*ARENA_PUSH(arena, restore.moves, restore.count) = back;
	}
	return restore;
}

bool restore_is_linked(const struct restore *restore)
{
	for (size_t i = 0; i < restore->count; i++) {
		if (restore->moves[i].files && move_undone_by(restore, i)->shared_unknown) {
			return false; /* the release that wrote format 1 left no links */
		}
	}
	return true;
}

/* statvfs does not show a user's quota. Reserving the space does, where that can be done. */
static int try_to_reserve(const char *directory, int64_t bytes)
{
	struct rlimit largest;

	if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && largest.rlim_cur < (rlim_t)bytes) {
		return 0; /* trying would raise SIGXFSZ */
	}
	SCOPED(file_close) int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	int cause = fd < 0 || fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, bytes) != 0 ? errno : 0;

	return cause == EDQUOT ? cause : 0;
}

bool restore_check_room(const struct restore *restore, const char *home, struct error *err)
{
	struct statvfs disk;

	if (restore->needed_bytes <= 0) {
		return true;
	}
	bool is_full = statvfs(home, &disk) == 0 && disk.f_blocks &&
		       amount_multiply((int64_t)disk.f_bavail, (int64_t)disk.f_frsize) <
			       restore->needed_bytes;
	int cause = is_full ? ENOSPC : try_to_reserve(home, restore->needed_bytes);

	return !cause || error_set(err, "the caches need %s in home, and stay on scratch: %s",
				   format_bytes(restore->needed_bytes).text, strerror(cause));
}

static bool make_directory(const char *path, mode_t mode, struct error *err)
{
	if (!file_make_directory(path, err)) {
		return false;
	}
	if (mode) {
		chmod(path, mode | 0700);
	}
	return true;
}

/* The copies are made beside the link, which serves until they are whole. */
static bool copy_beside_link(struct tree_copy *copy, struct move back, const struct move *done,
			     const struct map *hard_links, struct move_totals *totals,
			     struct error *err)
{
	back.staging = arena_printf(&copy->arena, "%s" MOVE_SET_ASIDE, back.to);

	bool ok = make_directory(back.staging, done->mode, err) &&
		  copy_run(copy, &back, hard_links, totals, err);
	int cause = ok ? link_exchange(back.to, back.staging) : 0;

	if (cause) {
		copy_take_back(copy);
		error_format(err, "cannot replace the link %s: %s", back.to, strerror(cause));
	}
	remove(back.staging); /* the link, or the empty directory */
	return ok && !cause;
}

/* The old directory is there, with links in it for whatever was moved, even if that is purged. */
static bool copy_among_links(struct tree_copy *copy, const struct move *back,
			     const struct move *done, const struct map *hard_links,
			     struct move_totals *totals, struct error *err)
{
	struct arena *arena = &copy->arena;
	struct link *links = NULL;
	size_t count = 0;

	for (size_t i = 0; i < done->names.count; i++) {
		struct link link = {arena_printf(arena, "%s/%s", done->from, done->names.items[i]),
				    arena_printf(arena, "%s/%s", done->to, done->names.items[i])};

		if (link_leads_to(link.path, link.target) && unlink(link.path) == 0) {
			*ARENA_PUSH(arena, links, count) = link;
		}
	}
	bool ok = !back->names.count || (file_make_directory(back->to, err) &&
					 copy_run(copy, back, hard_links, totals, err));

	for (size_t i = 0; !ok && i < count; i++) {
		link_make(links[i].path, links[i].target);
	}
	return ok;
}

/* LAST_USERS gives for each path on scratch the last move that needs it. */
static bool move_back(const struct restore *restore, size_t index, const struct map *last_users,
		      struct move_totals *totals, struct error *err)
{
	const struct move *back = &restore->moves[index], *done = move_undone_by(restore, index);
	struct tree_copy copy = {0};

	if (!move_finish(done, totals, err)) {
		return false;
	}
	bool ok = link_leads_to(done->from, done->to)
			  ? copy_beside_link(&copy, *back, done, &restore->hard_links, totals, err)
			  : copy_among_links(&copy, back, done, &restore->hard_links, totals, err);

	for (size_t i = copy.count; ok && i-- > 0;) {
		if (map_find(last_users, copy.items[i].from) == back) {
			copy_remove_original(&copy.items[i], totals);
		}
	}
	arena_fini(&copy.arena);
	return ok;
}

bool restore_run(const struct restore *restore, struct move_totals *totals, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct map last_users = {0};
	SCOPED(buf_fini) struct buf path = {0};
	bool ok = true;

	/* Two conda installations may have sent the same package to the one place. */
	for (size_t i = 0; i < restore->count; i++) {
		struct move *back = &restore->moves[i];

		for (size_t j = 0; j < back->names.count; j++) {
			buf_clear(&path);
			buf_printf(&path, "%s/%s", back->from, back->names.items[j]);
			map_enter(&last_users, &arena, path.data)->value = back;
		}
	}
	for (size_t i = 0; ok && i < restore->count; i++) {
		ok = move_back(restore, i, &last_users, totals, err);
	}
	return ok;
}
