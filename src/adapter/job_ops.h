/* What a scheduler can tell of one job, or do to it. Any member may be NULL; none does I/O. */
#ifndef BERTH_ADAPTER_JOB_OPS_H
#define BERTH_ADAPTER_JOB_OPS_H

#include "adapter/query.h"
#include "model/request.h"

/* A reason for waiting, in sentences. Either may be NULL. */
struct explanation {
	const char *meaning, *cure;
};

/* Another job that one waits for. */
struct job_need {
	const char *job;
	const char *until; /* as "to succeed" */
	bool of_success;   /* it is not met if that job fails */
	bool failed;	   /* that can no longer happen */
};

struct job_needs {
	struct job_need *items;
	size_t count;
	bool any; /* one of them is enough */
};

/* A script that stands for a job by itself. */
struct restated {
	const char *script; /* NULL if there is too little to go on */
	const char *doubt;  /* a sentence on what may differ from the job, or NULL */
};

struct job_ops {
	struct explanation (*explain)(const struct job *job);
	struct job_needs (*needs)(const struct job *job, struct arena *arena);
	/* Whether a waiting job can be given all of CHANGE. Without this, only its time can. */
	bool (*can_change)(const struct request *change);

	/* What makes up a waiting job's priority, as "age 12 and fair share 3,333"; or NULL. */
	void (*plan_priority)(const struct job *job, struct arena *arena, struct step *step);
	const char *(*read_priority)(const char *output, struct arena *arena);

	/* Ways to the scheduler's copy of the script, from ATTEMPT 0. False if none is left. */
	bool (*plan_script)(const struct job *job, int attempt, struct arena *arena,
			    struct step *step);
	const char *(*read_script)(const char *output); /* NULL if OUTPUT holds none */
	/* SCRIPT, NULL if it was not found, with what the job was given on the command line. */
	struct restated (*restate)(const struct job *job, const char *script, struct arena *arena);

	/* Where a started job writes. SCRIPT is looked for only if the job's detail has no path. */
	const char *(*log_path)(const struct job *job, const char *script, bool errors,
				struct arena *arena);
	/* The command that runs SHELL inside a running job, on the terminal. */
	struct words (*shell)(const struct job *job, const char *shell, struct arena *arena);
};

#endif
