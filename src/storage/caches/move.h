/* Moves files to another filesystem so that, whenever it stops, each is whole in one place. */
#ifndef BERTH_STORAGE_CACHES_MOVE_H
#define BERTH_STORAGE_CACHES_MOVE_H

#include "base/error.h"
#include "base/words.h"

#include <stdint.h>
#include <sys/types.h>

/* Ends the name of what is in home while a link stands for it: leaving, or coming back. */
#define MOVE_SET_ASIDE ".berth-old"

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

struct move_tally {
	int64_t moved, moved_bytes;
	int64_t left; /* they differ from a file of their name, are in use, or cannot be read */
	void (*progress)(const struct move_tally *tally); /* may be NULL */
};

/* Sets the names to all that is under FROM and has not been moved yet, and measures them. */
void move_list(struct move *move, struct arena *arena);
/* Drops the names that are no longer under FROM, and adds up the rest. */
void move_measure(struct move *move, struct arena *arena);
/*
 * Copies all, and then puts a link in the place of FROM. If something must stay, links replace
 * what is around it. Nothing is removed until its old path leads to its copy.
 */
bool move_out(const struct move *move, struct move_tally *tally, struct error *err);
/* Clears away what a run that was killed has left under the name that ends in MOVE_SET_ASIDE. */
bool move_finish(const struct move *move, struct move_tally *tally, struct error *err);

#endif
