/* The arguments of sbatch, srun and salloc, read as getopt_long reads them. */
#ifndef BERTH_ADAPTER_SLURM_COMMAND_LINE_H
#define BERTH_ADAPTER_SLURM_COMMAND_LINE_H

#include "adapter/slurm/resubmit/submit_line.h"
#include "adapter/typed_command.h"

struct slurm_arguments {
	const char *program;	 /* "sbatch", "srun" or "salloc" */
	struct submit_line line; /* the options that sbatch has, or that a plugin may add */
	struct words others;	 /* the names of those that only srun or salloc has */
	bool has_unknown_option;
	size_t first_operand;
	const char *doubt; /* why the words from FIRST_OPERAND on could not be read; or NULL */
};

/* A word of ARGV but the first may be NULL, for one that is unknown. FACTS may be NULL. */
struct slurm_arguments slurm_read_arguments(const struct facts *facts, struct words argv,
					    struct arena *arena);
bool slurm_arguments_have(const struct slurm_arguments *arguments, const char *names);

/* A member of the table of rules. */
bool slurm_read_command(const struct facts *facts, struct words argv, struct arena *arena,
			struct typed_command *command);

#endif
