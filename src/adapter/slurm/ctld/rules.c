#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/ctld/queued.h"
#include "adapter/slurm/filter/filter.h"
#include "adapter/slurm/launch.h"
#include "adapter/slurm/slurm.h"

const struct rules slurm_rules = {
	.queue_terms = slurm_queue_terms,
	.limits = slurm_limits,
	.in_use = slurm_in_use,
	.read = slurm_read,
	.judge = slurm_judge_filtered,
	.judge_queued = slurm_judge_queued,
	.write = slurm_write,
	.interactive = slurm_interactive,
	.launch = slurm_launch,
	.takes_gpu_total = slurm_takes_gpu_total,
};
