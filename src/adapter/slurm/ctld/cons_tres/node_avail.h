/* What one node can give a job, as _can_job_run_on_node finds. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_AVAIL_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_AVAIL_H

#include "adapter/slurm/ctld/cons_tres/job_resources.h"

struct node_avail {
	const struct node_kind *kind;
	int64_t cpus;	  /* that count toward the job's; 0 if it cannot use the node */
	int64_t max_cpus; /* the most that it would be given */
	int64_t tasks;	  /* the most that its GRES or --ntasks-per-node allow */
	int64_t threads;  /* that it uses of each core */
	int64_t gres[MAX_JOB_GRES];
};

/* Nodes of one kind. The first REQUIRED of them are in --nodelist. */
struct node_set {
	struct node_avail avail;
	int64_t count, required;
};

struct node_sets {
	struct node_set *items;
	size_t count;
};

/* What NODE has free; with no NODE, what an idle one of KIND has. */
struct node_avail node_avail_of(const struct job_resources *resources, const struct node_kind *kind,
				const struct node *node);

#endif
