/* What a submission does next if the job is a notebook. */
#ifndef BERTH_CLI_CONNECT_H
#define BERTH_CLI_CONNECT_H

#include "cli/command.h"

extern const struct command connect_command;

/* If SCRIPT has a server, waits for it as the job ID, and prints how to reach it. */
void connect_after_submission(struct invocation *call, const char *script, const char *id);

#endif
