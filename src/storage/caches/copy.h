/* The first half of a move in either direction: whole copies, safely on the disk. */
#ifndef BERTH_STORAGE_CACHES_COPY_H
#define BERTH_STORAGE_CACHES_COPY_H

#include "base/map.h"
#include "storage/caches/move.h"

#include <sys/stat.h>

/* A copy has this name, at the top of where it is going, until it is whole. */
#define COPY_PART ".berth-part"

enum copy_fate { COPY_GONE, COPY_REFUSED, COPY_ALREADY_THERE, COPY_MADE };

struct copy_item {
	const char *name, *from, *to;
	struct stat status; /* of FROM, when it was copied */
	enum copy_fate fate;
};

/* The caller frees its arena. */
struct copy {
	struct arena arena;
	struct copy_item *items; /* in the order of the names */
	size_t count;
};

/*
 * TWINS, which may be NULL, gives for some originals a file to make a hard link to, if that is
 * the same. A failure takes the copies away again.
 */
bool copy_run(struct copy *copy, const struct move *move, const struct map *twins,
	      struct move_tally *tally, struct error *err);
void copy_take_back(const struct copy *copy);
/* Whether ITEM has a copy, and its original, now at PATH, has not been written to since. */
bool copy_is_current(const struct copy_item *item, const char *path);
/* Removes ITEM's original if its copy is current, or if it is an empty directory. */
void copy_remove_original(const struct copy_item *item, struct move_tally *tally);

#endif
