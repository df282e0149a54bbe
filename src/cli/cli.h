/* The command line. */
#ifndef BERTH_CLI_CLI_H
#define BERTH_CLI_CLI_H

#include "base/words.h"
#include "cli/command.h"
#include "dashboard_options.h"

/* Runs the dashboard and returns the exit code. It is handed in, as src/ knows no screen. */
typedef int dashboard_main(const struct dashboard_options *order, struct error *exit_message);

int cli_main(int argc, char **argv, dashboard_main *dashboard);

/* completion.c: what the shells' completion scripts ask of berth at each Tab. */
#define COMPLETE_ARGUMENT "--complete"

/* It is handed in, as src/ knows no screen. */
typedef struct words theme_lister(struct arena *arena);

/*
 * ARGV[1] on are the words typed after "berth"; the last, which may be empty, is to be completed.
 * Prints whether "files", "directories" or only "words" fit there, then a line for each word that
 * does, with a tab before any description. The shell matches them. No scheduler is asked.
 */
int completion_main(int argc, char **argv, theme_lister *themes);

/* sbatch.c: "berth sbatch", which takes sbatch's arguments in place of berth's. */
extern const struct command sbatch_command;

/* Checks the job, then becomes the real sbatch. It returns only if the job is not sent. */
int sbatch_main(int count, char **arguments);

#endif
