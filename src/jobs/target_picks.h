/* For targets.c: the records of a list that a selection names, and what an action does to each. */
#ifndef BERTH_JOBS_TARGET_PICKS_H
#define BERTH_JOBS_TARGET_PICKS_H

#include "base/map.h"
#include "jobs/targets.h"
#include "model/array_indexes.h"

/* One record of the list, or some of its tasks. */
struct job_pick {
	const struct job *job;
	struct buf wanted; /* indexes; empty for all of the record */
	struct index_list tasks;
};

struct target_chooser {
	const struct target_query *query;
	struct arena *arena, scratch;
	struct map by_number; /* a job_set for each number that an id can start with */
	struct map tasks;  /* a job_set for each single task's id, to avoid a scan of its array */
	struct map queued; /* an array_count for each array or heterogeneous job */
	struct map picked; /* by the job's id */
	struct job_pick **picks;
	size_t pick_count;
	const struct target *confirmed; /* that is being rechecked, or NULL */
	struct targets targets;
};

/* Of an array or a heterogeneous job. */
struct array_count {
	int64_t picked, suited, running; /* the last two are among the first */
	bool needs_whole, added;
};

/* The id that stands for all of JOB's array, or for all parts of a heterogeneous job; or NULL. */
const char *job_whole_id(const struct job *job, struct arena *arena);
bool query_suits(const struct target_query *query, const struct job *job);
const char *query_obstacle(const struct target_query *query, const struct job *job);
bool query_affects(const struct target_query *query, const struct job *job);
enum reach query_reach(const struct target_query *query, const struct job *job);
int64_t picked_tasks(const struct job_pick *pick);
void count_pick(const struct target_query *query, const struct job_pick *pick,
		struct array_count *counts);
struct target_chooser chooser_for(const struct target_query *query, struct arena *arena);
/* INDEXES is NULL for all of JOB. */
void chooser_pick(struct target_chooser *self, const struct job *job, const char *indexes);
/*
 * Slurm (22.05 to 26.05) cancels all parts of a heterogeneous job along with its first, and
 * requeues them only together.
 */
bool query_takes_all_parts(const struct target_query *query, const struct job *job);
/* The records that ID could name. */
struct job_set chooser_numbered(struct target_chooser *self, const char *id);
/* False if the list has nothing of that id. */
bool chooser_pick_named(struct target_chooser *self, const char *id);
void chooser_forget_picks(struct target_chooser *self);

#endif
