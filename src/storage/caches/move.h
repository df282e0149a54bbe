/* Moves files to another filesystem so that, whenever it stops, each is whole in one place. */
#ifndef BERTH_STORAGE_CACHES_MOVE_H
#define BERTH_STORAGE_CACHES_MOVE_H

#include "base/error.h"
#include "base/words.h"

#include <stdint.h>
#include <sys/types.h>

struct move {
	const char *from, *to; /* directories */
	struct words names;    /* of what is to go, under them; a directory before what it holds */
	int64_t bytes, files;
	mode_t mode; /* of FROM; 0 if it is not known */
	/* The files that have a hard link outside FROM: "INODE NAME". */
	struct words shared;
	bool shared_unknown; /* a journal of format 1 does not say */
};

struct move_tally {
	int64_t moved, moved_bytes;
	int64_t left; /* they differ from a file of their name, are in use, or cannot be read */
	void (*progress)(const struct move_tally *tally); /* may be NULL */
};

/* Sets the names to all that is under FROM, but for those in EXCEPT. */
void move_list(struct move *move, struct arena *arena, struct words except);
/* Drops the names that are no longer under FROM, and adds up the rest. */
void move_measure(struct move *move, struct arena *arena);
/* Copies all, and only then removes. A failure takes the copies away again. */
bool move_run(const struct move *move, struct move_tally *tally, struct error *err);

#endif
