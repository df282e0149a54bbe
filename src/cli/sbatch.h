/* "berth sbatch", which takes sbatch's arguments in place of berth's. */
#ifndef BERTH_CLI_SBATCH_H
#define BERTH_CLI_SBATCH_H

#include "cli/command.h"

extern const struct command sbatch_command;

/* Checks the job, then becomes the real sbatch. It returns only if the job is not sent. */
int sbatch_main(int count, char **arguments);

#endif
