/* Resubmitting a job by its id, for both the command line and the dashboard. */
#ifndef BERTH_JOBS_RESUBMIT_H
#define BERTH_JOBS_RESUBMIT_H

#include "compose/draft.h"
#include "jobs/rerun.h"

/* What it reads. */
#define WANT_RESUBMIT (WANT_RULES | WANT(SOURCE_MY_JOBS) | WANT(SOURCE_HISTORY))

enum resubmit_state {
	RESUBMIT_WORKING,
	RESUBMIT_READY,
	RESUBMIT_CANNOT_RUN, /* berth's check found an error */
	RESUBMIT_IN_DOUBT,   /* it may not be the same job */
	/* From here on there is no rerun. */
	RESUBMIT_NO_SCRIPT,
	RESUBMIT_WRONG_STATE, /* it has not ended; or with a change, it is not waiting */
	RESUBMIT_NO_JOB,
	RESUBMIT_UNKNOWN, /* the scheduler did not answer */
};

/* It must not move while it works. */
struct resubmit {
	struct arena arena;
	struct rerun_order order;
	enum resubmit_state state;
	const char *trouble; /* in sentences, from RESUBMIT_IN_DOUBT on */
	/* Its review lasts only until the cluster's generation changes; the rest until _fini. */
	struct rerun rerun;
	struct words dependants; /* the jobs to re-point once it has been submitted */

	bool has_read_lists, is_searching;
	struct kept_reading copies;
	struct script_search search;
	struct gate gate;
};

/* ORDER's strings and change must last as long as RESUBMIT, which starts zeroed. */
void resubmit_start(struct resubmit *resubmit, struct cluster *cluster,
		    const struct rerun_order *order);
/* Returns at once; true when the state is no longer RESUBMIT_WORKING. Signals must be caught. */
bool resubmit_advance(struct resubmit *resubmit, struct cluster *cluster);
/* Whether there is a rerun to show. If not, TROUBLE says why. */
bool resubmit_has_rerun(const struct resubmit *resubmit);
/* Whether to offer to submit it. */
bool resubmit_can_send(const struct resubmit *resubmit);
/* Sends it through the gate. NULL from RESUBMIT_IN_DOUBT on: that is never sent. */
struct submission *resubmit_send(const struct resubmit *resubmit, struct cluster *cluster);
/* Fills the zeroed DRAFT for the composer, from the job's old form or else its script. */
bool resubmit_draft(const struct resubmit *resubmit, const struct cluster *cluster,
		    struct draft *draft, struct error *err);
void resubmit_fini(struct resubmit *resubmit);

/* The user's latest job or array ID; or else one that is only among COPIES. */
struct job_set resubmit_lookup(const struct cluster *cluster, const struct kept_reading *copies,
			       const char *id, struct arena *arena);

#endif
