/* Moves files to another filesystem so that, whenever it stops, each is whole in one place. */
#ifndef BERTH_STORAGE_CACHES_MOVE_H
#define BERTH_STORAGE_CACHES_MOVE_H

#include "base/buf.h"
#include "storage/caches/copy.h"

#include <fts.h>

/* Ends the name of what is in home while a link stands for it: leaving, or coming back. */
#define MOVE_SET_ASIDE ".berth-old"

/* A walk of PATH that follows no link and stays on its filesystem; or NULL. */
FTS *tree_open(struct arena *arena, const char *path);
/* For SCOPED. */
void tree_close(FTS *const *tree);

/* Sets the names to all that is under FROM and has not been moved yet, and measures them. */
void move_list(struct move *move, struct arena *arena);
/* Drops the names that are no longer under FROM, and adds up the rest. */
void move_measure(struct move *move, struct arena *arena);
/*
 * Copies all, and then puts a link in the place of FROM. If something must stay, links replace
 * what is around it. Nothing is removed until its old path leads to its copy.
 */
bool move_out(const struct move *move, struct move_totals *totals, struct error *err);
/* Clears away what a run that was killed has left under the name that ends in MOVE_SET_ASIDE. */
bool move_finish(const struct move *move, struct move_totals *totals, struct error *err);

/* journal.c: what has been made and moved, kept on scratch since home may be full. */
struct journal {
	struct words directories;
	struct move *moves;
	size_t move_count;
};

/* Adds a record for each of TEXTS: LETTER, the text, and a NUL. */
void records_add(struct buf *out, char letter, struct words texts);
const char *journal_path(struct arena *arena, const char *root);
/* An empty one if ROOT holds none. */
bool journal_read(struct journal *journal, struct arena *arena, const char *root,
		  struct error *err);
bool journal_write(const struct journal *journal, struct arena *arena, const char *root,
		   struct error *err);
/* Joins MOVE to an earlier one between the same places, such as one that was cut short. */
void journal_add(struct journal *journal, struct arena *arena, const struct move *move);

#endif
