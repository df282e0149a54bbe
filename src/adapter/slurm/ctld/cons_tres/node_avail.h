/* What one node can give a job, as _can_job_run_on_node finds. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_AVAIL_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_AVAIL_H

#include "adapter/slurm/ctld/cons_tres/job_resources.h"

struct offer {
	const struct node_kind *kind;
	int64_t cpus;	 /* that count toward the job's; 0 if it cannot use the node */
	int64_t ceiling; /* the most that it would be given */
	int64_t tasks;	 /* the most that its devices or its own limit allow */
	int64_t threads; /* that it uses of each core */
	int64_t devices[MAX_DEVICES];
};

/* Like nodes. The first REQUIRED of them were asked for by name. */
struct pool {
	struct offer offer;
	int64_t count, required;
};

struct pools {
	struct pool *items;
	size_t count;
};

/* What NODE has free; with no NODE, what an idle one of KIND has. */
struct offer offer_make(const struct demand *demand, const struct node_kind *kind,
			const struct node *node);

#endif
