/* What it takes to send the caches out of home, or to bring them back; and doing it. */
#ifndef BERTH_STORAGE_CACHES_PLAN_H
#define BERTH_STORAGE_CACHES_PLAN_H

#include "storage/caches/links.h"
#include "storage/caches/restore.h"
#include "storage/caches/survey.h"

/* The changes to the start-up files are in the survey's, as what is wanted of each. */
struct cache_plan {
	struct survey *survey;
	const char *root; /* where the caches go; may be NULL when undoing */
	bool undoing;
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

/* These look at the disk, but change nothing. */
bool plan_apply(struct cache_plan *plan, struct survey *survey, const char *root,
		struct error *err);
bool plan_undo(struct cache_plan *plan, struct survey *survey, const char *root, struct error *err);
bool plan_is_empty(const struct cache_plan *plan);
void plan_add_note(struct cache_plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
/* Unless PATH is taken. */
void plan_add_link(struct cache_plan *plan, const char *path, const char *target);
/* Whether FILE is to change. */
bool plan_changes(const struct dotfile *file);

/* After a failure or a kill nothing is lost, and a new plan does the rest. */
bool plan_carry_out(struct cache_plan *plan, struct move_tally *tally, struct error *err);

/* The same settings as lines of a job script. It does not look at the disk. */
const char *caches_exports(struct arena *arena, const char *root);

#endif
