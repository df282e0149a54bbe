/* The settings of slurm.conf whose effect on a job is left to a dry run. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_UNMODELLED_SETTINGS_H
#define BERTH_ADAPTER_SLURM_CTLD_UNMODELLED_SETTINGS_H

#include "adapter/slurm/ctld/job.h"

/* Asks for a dry run if one of them could touch JOB, whose resources are settled. */
void slurm_check_unmodelled_settings(const struct sbatch_job *job);

#endif
