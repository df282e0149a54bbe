#include "adapter/slurm/ctld/test_partition.h"

#include "adapter/slurm/ctld/job_test.h"

struct partition_result slurm_test_partition(const struct sbatch_job *job,
					     const struct queue *queue)
{
	struct job_test test;

	job_test_run(&test,
		     (struct job_test_input){job, slurm_job_assoc(job->facts, queue, NULL, NULL),
					     queue, .identified = true});
	report_raise(&test.report, job_test_fails(&test) ? VERDICT_NEVER_STARTS : VERDICT_RUNS);
	return (struct partition_result){test.report.result,
					 test.stages[STAGE_PICK_NODES].effect == STAGE_REJECTS,
					 test.wall_is_derived};
}
