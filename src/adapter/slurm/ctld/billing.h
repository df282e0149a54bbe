/* What a job would be charged in one partition. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_BILLING_H
#define BERTH_ADAPTER_SLURM_CTLD_BILLING_H

#include "adapter/slurm/ctld/cons_tres/placement.h"
#include "adapter/slurm/ctld/job_assoc.h"

struct pricing {
	const struct job_assoc *assoc;
	struct effective_limits limits;
	const struct billing_weights *billing_weights;
	struct placements placements; /* all that it could be given; none leaves the cost unknown */
	int64_t wall_s;		      /* INT64_MAX for no limit */
	int64_t min_wall_s;	      /* --time-min, or 0 */
	int64_t array_tasks;
	bool whole_nodes;
	bool goes_without_qos; /* Slurm drops the QOS that it names, and charges it in full */
};

/* Even an unknown cost tells what its budgets have left. */
struct cost slurm_cost(const struct pricing *pricing, struct arena *arena);

#endif
