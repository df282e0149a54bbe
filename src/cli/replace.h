/* A change that a queued job cannot take: it is submitted anew, and the old one is cancelled. */
#ifndef BERTH_CLI_REPLACE_H
#define BERTH_CLI_REPLACE_H

#include "cli/job_command.h"

/* Whether nothing is lost with JOB but its place in line: it is no array, and none waits for it. */
bool job_can_be_replaced(const struct facts *facts, const struct job *job);
/* RESUBMIT is of the waiting job, with the change, and can be sent. In JSON, it adds members. */
enum exit_code replace_job(struct invocation *call, const struct resubmit *resubmit);

#endif
