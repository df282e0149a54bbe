/* The first half of a move in either direction: whole copies, safely on the disk. */
#ifndef BERTH_STORAGE_CACHES_COPY_H
#define BERTH_STORAGE_CACHES_COPY_H

#include "base/error.h"
#include "base/map.h"
#include "base/words.h"

#include <stdint.h>
#include <sys/stat.h>

/* A copy has this name, at the top of where it is going, until it is whole. */
#define COPY_PART ".berth-part"

struct move {
	const char *from, *to; /* directories */
	const char *staging;   /* where the copies are made, to be renamed TO; or NULL */
	mode_t mode;	       /* of FROM; 0 if it is not known */
	struct words names;    /* of what is to go, under them; a directory before what it holds */
	int64_t bytes, files;  /* the bytes of a file with several names count once */
	/* The files that have a hard link outside FROM, and so free nothing: "INODE NAME". */
	struct words shared;
	int64_t shared_bytes;
	bool shared_unknown; /* a journal of format 1 does not say */
};

struct move_totals {
	int64_t moved, moved_bytes;
	int64_t left; /* they differ from a file of their name, are in use, or cannot be read */
	void (*progress)(const struct move_totals *totals); /* may be NULL */
};

enum copy_result { COPY_GONE, COPY_REFUSED, COPY_ALREADY_THERE, COPY_MADE };

struct copy_item {
	const char *name, *from, *to;
	struct stat status; /* of FROM, when it was copied */
	enum copy_result result;
};

/* The caller frees its arena. */
struct tree_copy {
	struct arena arena;
	struct copy_item *items; /* in the order of the names */
	size_t count;
};

/*
 * HARD_LINKS, which may be NULL, gives for some originals a file to make a hard link to, if that is
 * the same. A failure takes the copies away again.
 */
bool copy_run(struct tree_copy *copy, const struct move *move, const struct map *hard_links,
	      struct move_totals *totals, struct error *err);
void copy_take_back(const struct tree_copy *copy);
/* Whether ITEM has a copy, and its original, now at PATH, has not been written to since. */
bool copy_is_current(const struct copy_item *item, const char *path);
/* Removes ITEM's original if its copy is current, or if it is an empty directory. */
void copy_remove_original(const struct copy_item *item, struct move_totals *totals);

#endif
