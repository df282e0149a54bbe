/* Makes the plan that sends the caches out of home, or brings them back, and executes it. */
#ifndef BERTH_STORAGE_CACHES_PLANNER_H
#define BERTH_STORAGE_CACHES_PLANNER_H

#include "storage/caches/plan.h"

/* These look at the disk, but change nothing. */
bool plan_apply(struct cache_plan *plan, struct cache_setup *setup, const char *root,
		struct error *err);
bool plan_undo(struct cache_plan *plan, struct cache_setup *setup, const char *root,
	       struct error *err);
/* After a failure or a kill nothing is lost, and a new plan does the rest. */
bool plan_execute(struct cache_plan *plan, struct move_totals *totals, struct error *err);

/* The same settings as lines of a job script. It does not look at the disk. */
const char *caches_exports(struct arena *arena, const char *root);

#endif
