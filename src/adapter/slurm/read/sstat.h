/* What a running job uses: sstat for its running steps, sacct for the rest, and nvidia-smi. */
#ifndef BERTH_ADAPTER_SLURM_READ_SSTAT_H
#define BERTH_ADAPTER_SLURM_READ_SSTAT_H

#include "adapter/job_ops.h"

void slurm_plan_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       struct arena *arena, struct command_spec *command);
void slurm_read_sample(const struct facts *facts, const struct job *job, enum sample_query query,
		       const char *output, struct job_sample *sample, struct arena *arena);

#endif
