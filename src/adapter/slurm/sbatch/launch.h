/* Slurm's part in laying out a new job and starting its tasks. */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_LAUNCH_H
#define BERTH_ADAPTER_SLURM_SBATCH_LAUNCH_H

#include "adapter/rules.h"

struct launch slurm_launch(const struct facts *facts, const struct request *request,
			   struct arena *arena);
/* Whether sbatch takes --gpus and its kin here, and not only --gres. */
bool slurm_takes_gpu_total(const struct facts *facts);

#endif
