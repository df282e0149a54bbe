/* What becomes of one component of a job, in all of its partitions and under all of its QOS. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_JOB_ALLOCATE_H
#define BERTH_ADAPTER_SLURM_CTLD_JOB_ALLOCATE_H

#include "adapter/slurm/ctld/hetjob.h"

/*
 * The result for JOB in the partitions QUEUES, of which there is at least one. Its findings go to
 * the script's report. HETJOB, which may be NULL, gains the component.
 */
struct check_result slurm_job_allocate(const struct sbatch_job *job, struct words queues,
				       struct hetjob *hetjob);

#endif
