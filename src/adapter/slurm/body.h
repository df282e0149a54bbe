/* What a batch script starts with under Slurm, and what srun may ask for inside it. */
#ifndef BERTH_ADAPTER_SLURM_BODY_H
#define BERTH_ADAPTER_SLURM_BODY_H

#include "adapter/rules.h"

/* A member of the table of rules. */
void slurm_describe_job(const struct check_input *input, struct report *report,
			struct body_job *job);

#endif
