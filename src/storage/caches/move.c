#include "storage/caches/move.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "run/paths.h"
#include "storage/caches/links.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

struct mover {
	const struct move *move;
	struct move_totals *totals;
	struct tree_copy copy;
	struct map items;   /* by name */
	struct map staying; /* the names that no link can replace; "" is FROM itself */
	bool has_removed;
};

FTS *tree_open(struct arena *arena, const char *path)
{
	return fts_open((char *[]){arena_strdup(arena, path), NULL},
			FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
}

void tree_close(FTS *const *tree)
{
	if (*tree) {
		fts_close(*tree);
	}
}

/* What follows TOP in ENTRY's path; "" for TOP itself. */
static const char *name_under(const FTSENT *entry, const char *top)
{
	return entry->fts_path + strlen(top) + (entry->fts_level > 0);
}

static const char *join(struct arena *arena, const char *directory, const char *name)
{
	return arena_printf(arena, "%s%s%s", directory, *directory && *name ? "/" : "", name);
}

/* Whether ENTRY, at NAME, is a link that an earlier move has left. */
static bool was_moved(const struct move *move, const FTSENT *entry, const char *name,
		      struct arena *arena)
{
	return entry->fts_info == FTS_SL &&
	       link_leads_to(entry->fts_path, join(arena, move->to, name));
}

void move_list(struct move *move, struct arena *arena)
{
	SCOPED(tree_close) FTS *tree = tree_open(arena, move->from);
	struct stat status;

	move->names = (struct words){0};
	move->mode = stat(move->from, &status) == 0 ? status.st_mode & 0777 : 0;
	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *name = name_under(entry, move->from);
		int info = entry->fts_info;

		if (*name && !text_equal(name, COPY_PART) && !was_moved(move, entry, name, arena) &&
		    (info == FTS_D || info == FTS_F || info == FTS_SL)) {
			words_add(&move->names, arena, arena_strdup(arena, name));
		}
	}
	move_measure(move, arena);
}

/* A file with several names. */
struct inode {
	const char *record; /* for the move's list of those that are shared */
	int64_t bytes, names_unseen;
};

/* False if the file has been met under another name. */
static bool enter_inode(struct map *inodes, const char *name, const struct stat *status,
			struct arena *arena)
{
	struct label number = label_printf("%ju", (uintmax_t)status->st_ino);
	struct map_entry *entry = map_enter(inodes, arena, number.text);
	bool is_new = !entry->value;

	if (is_new) {
		struct inode inode = {arena_printf(arena, "%s %s", number.text, name),
				      (int64_t)status->st_blocks * 512, (int64_t)status->st_nlink};

		entry->value = arena_copy(arena, &inode, sizeof inode);
	}
	((struct inode *)entry->value)->names_unseen--;
	return is_new;
}

void move_measure(struct move *move, struct arena *arena)
{
	SCOPED(file_close) int directory = open(move->from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct words present = {0};
	struct map inodes = {0};
	struct stat status;

	move->bytes = move->files = move->shared_bytes = 0;
	move->shared = (struct words){0};
	for (size_t i = 0; directory >= 0 && i < move->names.count; i++) {
		const char *name = move->names.items[i];

		if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
			continue;
		}
		words_add(&present, arena, name);
		move->files += !S_ISDIR(status.st_mode);
		if (!S_ISREG(status.st_mode) || status.st_nlink == 1 ||
		    enter_inode(&inodes, name, &status, arena)) {
			move->bytes += (int64_t)status.st_blocks * 512;
		}
	}
	move->names = present;
	for (size_t i = 0; i < inodes.capacity; i++) {
		const struct inode *inode = inodes.entries[i].value;

		if (inode && inode->names_unseen > 0) {
			words_add(&move->shared, arena, inode->record);
			move->shared_bytes += inode->bytes;
		}
	}
}

static const char *parent_of(struct arena *arena, const char *name)
{
	const char *slash = strrchr(name, '/');

	return slash ? arena_strndup(arena, name, (size_t)(slash - name)) : "";
}

static void mark_staying(struct mover *mover, const char *name)
{
	struct arena *arena = &mover->copy.arena;

	while (map_add(&mover->staying, arena, name)) {
		name = parent_of(arena, name);
	}
}

static bool has_copy(const struct copy_item *item, const FTSENT *entry)
{
	if (entry->fts_info == FTS_D) { /* a mount point hides what it holds from the walk */
		return item->result >= COPY_ALREADY_THERE &&
		       entry->fts_statp->st_dev == entry->fts_parent->fts_statp->st_dev;
	}
	return entry->fts_info != FTS_DNR && copy_is_current(item, entry->fts_path);
}

/* Looks again, since a running job may have written or added files during the copying. */
static void find_staying(struct mover *mover)
{
	struct arena *arena = &mover->copy.arena;
	SCOPED(tree_close) FTS *tree = tree_open(arena, mover->move->from);

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *name = name_under(entry, mover->move->from);
		const struct copy_item *item = map_find(&mover->items, name);

		if (entry->fts_info == FTS_DP || (!*name && entry->fts_info == FTS_D) ||
		    (item && has_copy(item, entry)) || was_moved(mover->move, entry, name, arena)) {
			continue;
		}
		if (item && item->result == COPY_MADE && entry->fts_info == FTS_F) {
			unlink(item->to); /* it is out of date */
		}
		mover->totals->left += entry->fts_info != FTS_D;
		mark_staying(mover, name);
	}
}

/* Removes the tree at ASIDE, which was at NAME, but for what has changed at the last moment. */
static void remove_tree(struct mover *mover, const char *aside, const char *name)
{
	struct arena *arena = &mover->copy.arena;
	SCOPED(tree_close) FTS *tree = tree_open(arena, aside);

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *full = join(arena, name, name_under(entry, aside));
		const struct copy_item *item = map_find(&mover->items, full);

		if (entry->fts_info == FTS_D) {
			chmod(entry->fts_path, 0700); /* some packages are read-only */
		} else if (entry->fts_info == FTS_DP) {
			rmdir(entry->fts_path);
		} else if (was_moved(mover->move, entry, full, arena)) {
			unlink(entry->fts_path);
		} else if (item && copy_is_current(item, entry->fts_path) &&
			   unlink(entry->fts_path) == 0) {
			mover->totals->moved++;
		} else {
			mover->totals->left++;
		}
	}
}

/*
 * Removes the smallest original under NAME, so that there is room for a link. On a full disk
 * that is sure to help. Over a quota it may not, so only an empty file is risked.
 */
static bool make_room(struct mover *mover, const char *name, int cause)
{
	const struct copy_item *best = NULL;

	for (size_t i = 0; i < mover->copy.count; i++) {
		const struct copy_item *item = &mover->copy.items[i];

		if (S_ISREG(item->status.st_mode) && item->status.st_nlink == 1 &&
		    (item->status.st_size == 0) == (cause == EDQUOT) &&
		    (!best || item->status.st_size < best->status.st_size) &&
		    (!*name || path_within(item->name, name)) &&
		    copy_is_current(item, item->from)) {
			best = item;
		}
	}
	if (!best || unlink(best->from) != 0) {
		return false;
	}
	mover->totals->moved++;
	mover->has_removed = true;
	return true;
}

/* Puts a link in the place of NAME, which may be "". */
static bool replace(struct mover *mover, const char *name, struct error *err)
{
	struct arena *arena = &mover->copy.arena;
	const char *path = join(arena, mover->move->from, name);
	const char *target = join(arena, mover->move->to, name);
	const char *aside = arena_printf(arena, "%s" MOVE_SET_ASIDE, path);
	int cause = link_make(aside, target);

	if ((cause == ENOSPC || cause == EDQUOT) && make_room(mover, name, cause)) {
		cause = link_make(aside, target);
	}
	if (!cause) {
		cause = link_exchange(path, aside);
	}
	if (cause) {
		if (link_leads_to(aside, target)) {
			unlink(aside);
		}
		return error_set(err, "cannot leave a link at %s, so it stays: %s", path,
				 strerror(cause));
	}
	mover->has_removed = true;
	remove_tree(mover, aside, name);
	return true;
}

/* Each of the largest trees that have been copied whole is replaced by one link. */
static bool replace_all(struct mover *mover, struct error *err)
{
	struct arena *arena = &mover->copy.arena;
	bool ok = true;

	for (size_t i = 0; i < mover->copy.count; i++) {
		map_enter(&mover->items, arena, mover->copy.items[i].name)->value =
			&mover->copy.items[i];
	}
	find_staying(mover);
	if (!mover->staying.count) {
		return replace(mover, "", err);
	}
	for (size_t i = 0; ok && i < mover->copy.count; i++) {
		const struct copy_item *item = &mover->copy.items[i];

		if (!map_find(&mover->staying, item->name) && !S_ISLNK(item->status.st_mode) &&
		    map_find(&mover->staying, parent_of(arena, item->name)) &&
		    file_exists(item->from)) {
			ok = replace(mover, item->name, err);
		}
	}
	return ok;
}

bool move_finish(const struct move *move, struct move_totals *totals, struct error *err)
{
	struct tree_copy copy = {0};
	struct move rest = {.from = arena_printf(&copy.arena, "%s" MOVE_SET_ASIDE, move->from),
			    .to = move->to};
	bool ok = true;

	link_finish_exchange(move->from, rest.from);
	if (link_leads_to(rest.from, move->to)) {
		unlink(rest.from);
	} else if (file_exists(rest.from)) {
		move_list(&rest, &copy.arena);
		ok = file_make_directory(rest.to, err) && copy_run(&copy, &rest, NULL, totals, err);
		for (size_t i = copy.count; ok && i-- > 0;) {
			copy_remove_original(&copy.items[i], totals);
		}
		rmdir(rest.from);
	}
	arena_fini(&copy.arena);
	return ok;
}

bool move_out(const struct move *move, struct move_totals *totals, struct error *err)
{
	struct mover mover = {.move = move, .totals = totals};

	if (!file_make_directory(move->to, err) || !move_finish(move, totals, err)) {
		return false;
	}
	if (!file_exists(move->from)) {
		int cause = link_make(move->from, move->to);

		return !cause ||
		       error_set(err, "cannot make the link %s: %s", move->from, strerror(cause));
	}
	if (link_leads_to(move->from, move->to)) {
		return true;
	}
	bool ok = copy_run(&mover.copy, move, NULL, totals, err);

	if (ok && !replace_all(&mover, err)) {
		ok = false;
		if (!mover.has_removed) {
			copy_take_back(&mover.copy);
		}
	}
	arena_fini(&mover.copy.arena);
	return ok;
}
