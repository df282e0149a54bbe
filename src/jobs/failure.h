/* Why a job failed, in plain words: from how it ended, and from the end of its log. */
#ifndef BERTH_JOBS_FAILURE_H
#define BERTH_JOBS_FAILURE_H

#include "jobs/log_text.h"
#include "model/job_lookup.h"

struct failure {
	const char *cause;   /* the stable name that JSON carries; NULL if it is not known */
	const char *summary; /* a sentence */
	const char *advice;  /* sentences, or NULL */
	struct words lines;  /* of the log: those that show the cause, or else its last */
};

/* Whether it ended without completing, and nobody cancelled it. */
bool job_has_failed(const struct job *job);
/* The one of JOBS that failed last, or NULL. */
const struct job *failure_latest(struct job_set jobs);
/* LOG is the end of its log, and may be empty. The result borrows nothing. */
struct failure failure_explain(const struct job *job, struct log_lines log, struct arena *arena);

#endif
