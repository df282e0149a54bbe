/* Having the jobs that depended on a failed one wait for its rerun instead. */
#ifndef BERTH_JOBS_REPOINT_H
#define BERTH_JOBS_REPOINT_H

#include "model/job_lookup.h"
#include "submit/submission.h"

/* The ids of the user's waiting jobs that a rerun of OLD_ID would let start. */
struct words repoint_dependants(const struct cluster *cluster, const char *old_id,
				struct arena *arena);
/*
 * For a job that was run again in some other way: JOB's dependencies, with a later job of the same
 * name and directory for each that failed. NULL if one has none. Their ids are put in LATER.
 */
const char *repoint_to_namesakes(const struct cluster *cluster, const struct job *job,
				 struct words *later, struct arena *arena);

/* It must not move while it works. Zeroed, it is idle. */
struct repoint {
	struct arena arena;
	const char *old_id, *new_id;
	bool is_planned;
	struct action *actions;
	size_t action_count, next;
	struct submission *submission;

	struct words done;     /* the ids of the jobs that now wait for the new one */
	struct words troubles; /* sentences on those that do not */
};

void repoint_start(struct repoint *repoint, struct cluster *cluster, const char *old_id,
		   const char *new_id);
/* Returns at once; true when it is over. Signals must be being caught. */
bool repoint_advance(struct repoint *repoint, struct cluster *cluster);
/* What was done, in sentences; empty if nothing depended on the old job. */
const char *repoint_describe(const struct repoint *repoint, struct arena *arena);
void repoint_fini(struct repoint *repoint);

/* As "Job 8" or "Jobs 8, 9 and 3 more". */
const char *repoint_name_jobs(struct words ids, struct arena *arena);

#endif
