/* A job judged by a site's published figures alone. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_PUBLISHED_H
#define BERTH_ADAPTER_SLURM_CTLD_PUBLISHED_H

#include "adapter/slurm/ctld/job.h"

/* The result for one component. Its findings go to the script's report. */
struct check_result slurm_check_published(const struct sbatch_job *job);

#endif
