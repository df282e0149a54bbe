/* Why a job waits, whether waiting helps, and what would. */
#ifndef BERTH_JOBS_WHY_H
#define BERTH_JOBS_WHY_H

#include "base/table.h"
#include "forecast/seen.h"
#include "forecast/start.h"
#include "jobs/stuck.h"
#include "session/capture.h"

struct confirming;

struct job_fix {
	const char *summary; /* as "Shorten it to 3 days" */
	struct cost cost;    /* of one task afterwards */
	bool in_place;	     /* ACTION applies it; otherwise it needs a new job */
	bool needs_choice;   /* for another account, a higher price, or the risk of preemption */
	bool in_parts;	     /* it also changes the commands, to run in parts */
	bool is_sooner;	     /* the job can start as it is; the summary then has both prices */
	struct start_forecast start; /* if so */
	struct action action;
	/* The job as a script, after and before; NULL unless a dry run must confirm the fix. */
	const char *fixed_script, *old_script;
};

struct why {
	const struct job *job;
	enum verdict verdict;
	bool breaks_limit;    /* or may break one, so that a smaller request would help */
	const char *headline; /* a sentence: will waiting help? */
	enum tone tone;
	struct finding *findings;
	size_t finding_count;
	struct job_fix *fixes; /* the best first */
	size_t fix_count;
	/* Waiting jobs that go first; UNKNOWN if it is not in line, or they are hidden. */
	int64_t ahead;
	struct start_forecast start;
};

/* JOB is one of stuck_mark's if it is the user's. */
struct why why_explain(const struct cluster *cluster, const struct job *job, struct arena *arena);
/* Asks what makes up its priority, if the scheduler can tell. ARENA must outlast CAPTURE. */
void why_ask_priority(struct task *capture, struct cluster *cluster, const struct job *job,
		      struct arena *arena);
/* Adds the answer, if there is one by now. */
void why_add_priority(struct why *why, const struct task *capture, const struct cluster *cluster,
		      struct arena *arena);

/*
 * The scheduler's objection in a dry run to FIX, which is made in place; or NULL. While CONFIRMING
 * is waiting the answer is not final, and the dashboard asks again.
 */
const char *job_fix_objection(const struct job_fix *fix, struct confirming *confirming);
/* The copy points into no snapshot. */
struct job_fix job_fix_copy(const struct job_fix *fix, struct arena *arena);

/* What FINDING advises; NULL where the numbered fixes say it better. */
const char *why_advice(const struct why *why, const struct finding *finding);
const char *job_fix_describe(const struct job_fix *fix, struct arena *arena);

/* Only for the files behind why.c. */
/* Adds the fix that changes the job from BEFORE to AFTER. */
struct job_fix *why_add_change(struct why *why, const struct cluster *cluster, const char *summary,
			       const struct request *before, const struct review *after,
			       struct arena *arena);
struct words why_full_limits(const struct checker *checker, const struct job *job);
void why_find_fixes(struct why *why, const struct cluster *cluster, struct arena *arena);
void why_find_sooner(struct why *why, const struct cluster *cluster, const struct checker *checker);

#endif
