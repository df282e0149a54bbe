#include "adapter/slurm/rules/terms.h"
#include "adapter/slurm/slurm.h"

const struct rules slurm_rules = {
	.queue_terms = slurm_queue_terms,
	.limits = slurm_limits,
	.in_use = slurm_in_use,
};
