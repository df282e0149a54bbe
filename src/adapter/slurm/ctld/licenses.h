/* The licences of --licenses and --tres-per-task. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_LICENSES_H
#define BERTH_ADAPTER_SLURM_CTLD_LICENSES_H

#include "adapter/slurm/ctld/job.h"

/*
 * Adds them to the job's resources, whose tasks are settled, and reports those that it cannot have.
 */
void slurm_check_licenses(struct sbatch_job *job);
/* Refuses them in a later component of a heterogeneous job, which a dry run lets pass. */
void slurm_check_component_licenses(const struct sbatch_job *job);
/* PLACEMENTS hold every licence of "a|b". Gives them with one of those each, as they are billed. */
struct placements slurm_with_one_license(const struct sbatch_job *job, struct placements placements,
					 const struct billing_weights *billing_weights);
/* How many of the licence NAME slurm.conf has. */
int64_t slurm_license_total(const struct facts *facts, const char *name);

#endif
