/* sbatch --test-only, and srun's for an interactive job. */
#ifndef BERTH_ADAPTER_SLURM_DRY_RUN_H
#define BERTH_ADAPTER_SLURM_DRY_RUN_H

#include "adapter/action_end.h"
#include "adapter/adapter.h"

extern const struct failure_signs slurm_failure_signs;

void slurm_plan_dry_run(const struct action *action, struct arena *arena,
			struct command_spec *spec);
struct dry_run slurm_finish_dry_run(const char *output, const struct command_end *end,
				    struct arena *arena);
/* What sbatch or srun said, on one line and without their prefixes; NULL if it said nothing. */
const char *slurm_tidy_error(struct words lines, struct arena *arena);

#endif
