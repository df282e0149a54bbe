/* Building a job to resubmit: as it was, fixed, or resized to what it used. */
#ifndef BERTH_JOBS_RERUN_H
#define BERTH_JOBS_RERUN_H

#include "jobs/script.h"
#include "model/job_lookup.h"
#include "submit/submission.h"

struct rerun {
	/* With the arguments and directory written into it, where possible. NULL if not found. */
	const char *script;
	bool stands_alone; /* SCRIPT does hold them */
	/* Why it may not be the same job, and what to do; it is then not sent. Or NULL. */
	const char *doubt;
	struct outgoing outgoing; /* what is sent */
	struct review review;
	struct words changes;	 /* as "Time: 1h to 2h, since it ran out of time." */
	struct words notes;	 /* without a script, the first says why */
	struct cost cost_before; /* of the same tasks, as they were asked for */
	int64_t saving_msu;	 /* on a run as long as the last; or UNKNOWN */
};

/* What the user asks for. */
struct rerun_order {
	const char *id;
	bool resize, force;
	bool repoints;		      /* what depends on the job is to wait for the new one */
	bool only_prints;	      /* so it needs neither a dry run nor the gate */
	struct words arguments;	      /* to settle how the script's were quoted; or none */
	const struct request *change; /* for a waiting job, what to give the new one; else NULL */
	const char *fix_summary; /* of that change, which may do more than CHANGE says; or NULL */
	bool in_parts;	   /* that fix is to run in parts; CHANGE alone would cut the work short */
	const char *named; /* the id of its cluster, to take the like jobs too; or NULL */
};

/* The task of JOBS that started last. Its script is used for them all. */
const struct job *rerun_lead(struct job_set jobs);
/*
 * JOBS are one ended job, or tasks of one array, of which only those that did not complete are
 * run again if there are any. SEARCH has ended, and was for their lead.
 */
struct rerun rerun_ended(const struct cluster *cluster, struct job_set jobs,
			 const struct script_search *search, const struct rerun_order *order,
			 struct arena *arena);
/* Those of JOBS that rerun_ended runs again. */
struct job_set rerun_tasks(struct job_set jobs, struct arena *arena);
/* A waiting JOB with ORDER's change. Any doubt is among its notes. */
struct rerun rerun_changed(const struct cluster *cluster, const struct job *job,
			   const struct script_search *search, const struct rerun_order *order,
			   struct arena *arena);

/* These are in right_size.c. */

/* Changes REQUEST to suit what JOBS used, and lists the changes in RERUN. */
void rerun_right_size(struct rerun *rerun, const struct checker *checker, struct request *request,
		      struct job_set jobs);
/* What the new size saves on a run as long as those of JOBS; or UNKNOWN. */
int64_t rerun_saving_msu(const struct check_result *before, const struct check_result *after,
			 struct job_set jobs);

/* Sentences that compare its cost with the old job's. */
const char *rerun_price(const struct rerun *rerun, struct arena *arena);

#endif
