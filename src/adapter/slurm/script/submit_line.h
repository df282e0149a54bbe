/* The command line of a submission, which Slurm records without its quotes. */
#ifndef BERTH_ADAPTER_SLURM_SCRIPT_SUBMIT_LINE_H
#define BERTH_ADAPTER_SLURM_SCRIPT_SUBMIT_LINE_H

#include "adapter/job_ops.h"
#include "adapter/slurm/script/options.h"

struct submit_line {
	bool interactive; /* it was srun or salloc */
	struct given_option {
		const struct sbatch_option *option;
		const char *value;
	} * options;
	size_t option_count;
	const char *path; /* of the script, or NULL */
	struct words arguments;
	const char *wrapped; /* all that follows --wrap, or NULL */
};

/* LINE may be NULL. */
struct submit_line submit_line_read(const char *line, struct arena *arena);
struct restated slurm_restate(const struct job *job, const char *script, struct arena *arena);
/* The pattern that the job's command line, or else SCRIPT, gives for a log; or NULL. */
const char *slurm_log_pattern(const struct job *job, const char *script, enum option_id id,
			      struct arena *arena);

#endif
