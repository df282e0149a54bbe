/* What it takes to send the caches out of home, or to bring them back. */
#ifndef BERTH_STORAGE_CACHES_PLAN_H
#define BERTH_STORAGE_CACHES_PLAN_H

#include "storage/caches/links.h"
#include "storage/caches/restore.h"
#include "storage/caches/setup.h"

/* The changes to the start-up files are in the setup's, as what is wanted of each. */
struct cache_plan {
	struct cache_setup *setup;
	const char *root; /* where the caches go; may be NULL when undoing */
	bool makes_root, undoing;
	struct words directories; /* to make or, if they are empty, to remove */
	struct move *moves;
	size_t move_count;
	struct move *merges; /* within scratch; they are not undone */
	size_t merge_count;
	struct link *links; /* to make, beside those that the moves leave */
	size_t link_count;
	struct restore restore; /* when undoing */
	struct words notes;	/* sentences on what is left alone, and what to bear in mind */
};

bool plan_is_empty(const struct cache_plan *plan);
void plan_add_note(struct cache_plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
/* Unless PATH is taken. */
void plan_add_link(struct cache_plan *plan, const char *path, const char *target);
/* Whether FILE is to change. */
bool plan_changes(const struct dotfile *file);

/* A sentence for each step; a step of several lines shows those that a file gains. */
struct words plan_describe(const struct cache_plan *plan);
/* Drops the moves, and notes what then stays in home. */
void plan_leave_contents(struct cache_plan *plan);
/* Notes what the user should know before they agree to PLAN. */
void plan_note_consequences(struct cache_plan *plan);

/*
 * Has the new HF_HOME at TARGET lead to what stays in the old one, and joins a cache that is
 * split there. OWN_HOME is the user's HF_HOME, or NULL.
 */
void hugging_face_plan(struct cache_plan *plan, const char *own_home, const char *target);
/* After an undo, removes the links under ROOT that are broken, or lead back into home. */
void hugging_face_unlink(const struct cache_setup *setup, const char *root);

#endif
