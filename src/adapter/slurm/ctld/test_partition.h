/* One job in one partition, for callers that supply the facts themselves. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_TEST_PARTITION_H
#define BERTH_ADAPTER_SLURM_CTLD_TEST_PARTITION_H

#include "adapter/slurm/ctld/job.h"

struct partition_result {
	struct check_result result; /* its verdict is past unknown if the job cannot run there */
	bool fits_no_node;
	bool wall_is_derived; /* from limits, since neither job nor partition gives a time */
};

/* JOB's account and QOS are taken to be valid. */
struct partition_result slurm_test_partition(const struct sbatch_job *job,
					     const struct queue *queue);

#endif
