#include "storage/caches/hard_links.h"

#include "base/text.h"
#include "base/units.h"
#include "storage/caches/kinds.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

/* A moved file whose hard link is looked for. */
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

	for (const struct cache_kind *kind = cache_kinds; name && kind < cache_kinds + CACHE_COUNT;
	     kind++) {
		if (text_equal(name + 1, kind->directory)) {
			return kind->feeds_environments;
		}
	}
	return false;
}

/* Where the journal has no inodes, a hard link has the file's name, in a directory of the same
 * name. */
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

struct map hard_links_find(const struct journal *journal, const char *home, struct arena *arena)
{
	struct link_search search = {.arena = arena};

	for (size_t i = 0; i < journal->move_count; i++) {
		want_all(&search, &journal->moves[i]);
	}
	if (!search.missing) {
		return search.hard_links;
	}
	FTS *tree = fts_open((char *[]){arena_strdup(arena, home), NULL},
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	for (const FTSENT *entry; search.missing && tree && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_F) {
			offer(&search, entry,
			      label_printf("%ju", (uintmax_t)entry->fts_statp->st_ino).text);
			offer(&search, entry, strrchr(entry->fts_path, '/'));
		}
	}
	if (tree) {
		fts_close(tree);
	}
	buf_fini(&search.key);
	return search.hard_links;
}
