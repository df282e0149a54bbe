/* Finding out how a job was submitted: from berth's copy, the scheduler, and its script's file. */
#ifndef BERTH_JOBS_SCRIPT_H
#define BERTH_JOBS_SCRIPT_H

#include "session/capture.h"
#include "submit/kept.h"

enum search_stage { SEARCH_OVER, SEARCH_READING_COPIES, SEARCH_ASKING, SEARCH_READING_FILES };

enum search_depth {
	SEARCH_QUICK, /* until it has a copy of the script and can tell where the log is */
	SEARCH_FULL,  /* for all that it takes to run the job again */
};

/* It holds no pointer into a snapshot. It must not move while it runs. */
struct script_search {
	struct arena arena;
	enum search_stage stage;
	enum search_depth depth;
	int attempt;
	struct task capture;
	struct job job; /* a copy */
	int64_t first_submit_s;
	struct kept_reading copies;
	struct words paths;

	const struct kept_job *kept; /* or NULL */
	struct job_origin origin;
	const char *trouble; /* why there can be no script, or NULL */
};

void script_search_start(struct script_search *search, const struct cluster *cluster,
			 const struct job *job, enum search_depth depth);
/* True once it is over. Signals must be being caught. */
bool script_search_advance(struct script_search *search, struct cluster *cluster);
void script_search_fini(struct script_search *search);

/* JOB as it can be sent again. Without a script, the doubt says why. */
struct restated script_restate(const struct script_search *search, const struct cluster *cluster,
			       const struct job *job, struct arena *arena);
/* Only the script. The doubt says why it may have changed, or why there is none. */
struct restated script_as_found(const struct script_search *search, const struct cluster *cluster,
				const struct job *job, struct arena *arena);

#endif
