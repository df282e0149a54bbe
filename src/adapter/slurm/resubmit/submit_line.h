/*
 * The command line of a submission. Slurm records it with one blank between the arguments and no
 * quotes (slurm_option_get_argv_str, through 26.05), so one line can stand for several commands.
 */
#ifndef BERTH_ADAPTER_SLURM_RESUBMIT_SUBMIT_LINE_H
#define BERTH_ADAPTER_SLURM_RESUBMIT_SUBMIT_LINE_H

#include "adapter/job_ops.h"
#include "adapter/slurm/sbatch/options.h"

struct given_option {
	const struct sbatch_option *option; /* one that berth does not know has only a name */
	const char *value;
};

/* One way to read the line. */
struct submit_line {
	struct given_option *options;
	size_t option_count;
	const char *path;	/* of the script; NULL for --wrap and standard input */
	struct words arguments; /* split at every blank */
	bool contradicted;	/* the job's record has something else for one of the options */
};

struct submit_lines {
	struct submit_line *items;
	size_t count;
	bool incomplete; /* there are too many to list */
};

/* Whether LINE, which may be NULL, was srun or salloc. */
bool submit_line_is_interactive(const char *line);
/* The ways to read LINE that the record of JOB leaves open. Shorter values come first. */
struct submit_lines submit_line_readings(const char *line, const struct job *job,
					 const struct job_origin *origin, struct arena *arena);
/* The last value that LINE gives the option NAME, or NULL. */
const char *submit_line_value(const struct submit_line *line, const char *name);
/* Whether RECORDED, a path as Slurm keeps it, is GIVEN, perhaps made absolute. */
bool submit_line_same_path(const char *recorded, const char *given);
/* The command of a SCRIPT that sbatch --wrap wrote; NULL for any other. */
const char *submit_line_wrapped(const char *script, struct arena *arena);

#define SBATCH_WRAP_HEAD "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n"

#endif
