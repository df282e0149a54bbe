/* The command line of a scheduler's own submit command, as sbatch, srun or qsub. */
#ifndef BERTH_ADAPTER_TYPED_COMMAND_H
#define BERTH_ADAPTER_TYPED_COMMAND_H

#include "adapter/job_ops.h"

struct typed_command {
	const char *path;     /* of the script; NULL if SCRIPT has it, or standard input does */
	const char *script;   /* that the command itself makes, or NULL */
	const char *commands; /* the part of SCRIPT that the user wrote as commands, or NULL */
	struct words
		interactive; /* for a job on the terminal: the command, as a dry run takes it */
	bool submits_nothing, is_quiet, is_parsable;
	const char *doubt; /* why berth cannot tell what job it makes, as a clause; or NULL */

	/*
	 * The same job with no options on its command line: they are written into SCRIPT, and the
	 * variables are those of ENVIRONMENT that still act as options.
	 */
	struct restated (*restate)(const struct typed_command *command, const char *script,
				   char *const *environment, struct arena *arena);
	const void *options; /* for RESTATE */
};

#endif
