/* What Slurm's reason for a job's waiting is evidence of. */
#ifndef BERTH_ADAPTER_SLURM_READ_REASONS_H
#define BERTH_ADAPTER_SLURM_READ_REASONS_H

#include "model/job.h"

/* Whether it names a limit or a rule that the job breaks by itself, in some partition. */
bool slurm_reason_names_limit(const struct job *job);

#endif
