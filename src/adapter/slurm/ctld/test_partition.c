#include "adapter/slurm/ctld/test_partition.h"

#include "adapter/slurm/ctld/trial.h"

struct partition_result slurm_test_partition(const struct sbatch_job *job,
					     const struct queue *queue)
{
	struct trial trial = {job, slurm_terms(job->facts, queue, NULL, NULL), queue,
			      .identified = true};

	slurm_try(&trial);
	report_raise(&trial.report, trial_fails(&trial) ? VERDICT_NEVER_STARTS : VERDICT_RUNS);
	return (struct partition_result){trial.report.judgement, trial.misfit,
					 trial.wall_is_derived};
}
