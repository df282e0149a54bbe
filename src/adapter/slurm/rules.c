#include "adapter/slurm/body.h"
#include "adapter/slurm/command_line.h"
#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/ctld/queued.h"
#include "adapter/slurm/filter/filter.h"
#include "adapter/slurm/sbatch/launch.h"
#include "adapter/slurm/slurm.h"

const struct rules slurm_rules = {
	.queue_access = slurm_queue_access,
	.limits = slurm_limits,
	.in_use = slurm_in_use,
	.read = slurm_read,
	.check = slurm_check_filtered,
	.describe_job = slurm_describe_job,
	.read_command = slurm_read_command,
	.check_queued = slurm_check_queued,
	.write = slurm_write,
	.interactive = slurm_interactive,
	.launch = slurm_launch,
	.takes_gpu_total = slurm_takes_gpu_total,
	.has_field = slurm_has_field,
};
