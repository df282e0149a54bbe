/* A change that a queued job cannot take: it is submitted again, and the old one is cancelled. */
#ifndef BERTH_CLI_REPLACE_H
#define BERTH_CLI_REPLACE_H

#include "cli/job_command.h"

/* Why more would be lost with JOB than its place in line, as "job 7 depends on it"; or NULL. */
const char *replace_obstacle(const struct facts *facts, const struct job *job, struct arena *arena);
/* RESUBMIT is of the waiting job, with the change, and can be sent. In JSON, it adds members. */
enum exit_code replace_job(struct invocation *call, const struct resubmit *resubmit);

#endif
