/* For the commands that tell of ended jobs: why one failed, which takes reading its log. */
#ifndef BERTH_CLI_FAILURE_H
#define BERTH_CLI_FAILURE_H

#include "cli/json.h"
#include "model/job_lookup.h"

/* Of the one of JOBS that failed last. Prints nothing if none of the user's did. */
void print_failure(struct invocation *call, struct job_set jobs);
/* Null unless JOB is the user's, and failed. */
json_t *failure_json(struct invocation *call, const struct job *job);
/* Says so if the job ID, or a part of that array, is still in the queue. */
bool print_not_ended(struct invocation *call, const char *id);

#endif
