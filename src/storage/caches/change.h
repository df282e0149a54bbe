/* The steps of sending the caches out of home that the command and the dashboard share. */
#ifndef BERTH_STORAGE_CACHES_CHANGE_H
#define BERTH_STORAGE_CACHES_CHANGE_H

#include "run/task.h"
#include "session/cluster.h"
#include "storage/caches/planner.h"

/* Runs PLAN, and forgets what was counted of home before. */
bool caches_change(const struct cluster *cluster, struct cache_plan *plan,
		   struct move_totals *totals, struct error *err);
/* A sentence on the files that could not move, or NULL. */
const char *caches_left_behind(const struct move_totals *totals, struct arena *arena);

/* 'berth caches --apply --move' for a caller that must not hang. A zeroed one is idle. */
struct caches_move {
	struct task task;
	bool is_moving; /* rather than planning */
};

/* What its task said. */
struct caches_report {
	const char *root;	   /* where the caches go */
	struct words notes, steps; /* a plan with no steps has nothing to do */
};

/* ROOT may be NULL, for the usual place. Signals must be being caught. */
void caches_move_start(struct caches_move *move, const struct cluster *cluster, const char *root,
		       bool really);
/* Once the task has ended. */
bool caches_move_report(const struct caches_move *move, struct caches_report *report,
			struct arena *arena, struct error *err);

#endif
