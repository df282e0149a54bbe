/* Slurm's reasons for pending jobs. */
#ifndef BERTH_ADAPTER_SLURM_COMMON_REASONS_H
#define BERTH_ADAPTER_SLURM_COMMON_REASONS_H

#include "base/map.h"
#include "model/job.h"

/* Whether it names a limit or a rule that the job breaks by itself, in some partition. */
bool slurm_reason_names_limit(const struct job *job);

/* Explains a waiting JOB's reason. SEEN, in ARENA, keeps the codes that were already looked up. */
void slurm_read_reason(struct job *job, struct map *seen, struct arena *arena);

#endif
