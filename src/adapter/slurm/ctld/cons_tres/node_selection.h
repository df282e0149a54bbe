/* One placement of a job: nodes are taken until it has enough, then its tasks are distributed. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_SELECTION_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_SELECTION_H

#include "adapter/slurm/ctld/cons_tres/node_avail.h"

/* Selected nodes of one kind, and the most CPUs that the job may have on each. */
struct selected_nodes {
	struct node_avail avail;
	int64_t count, cpus;
};

struct node_selection {
	const struct job_resources *resources;
	struct arena *arena;
	struct selected_nodes *groups;
	size_t group_count;
	int64_t nodes, min_nodes, wanted_nodes, max_nodes;
	int64_t rem_cpus, rem_max_cpus;
	int64_t rem_gres[MAX_JOB_GRES];
};

struct node_selection selection_start(const struct job_resources *resources, struct arena *arena);
/* Takes up to COUNT nodes that make AVAIL, while the job wants more. Gives how many. */
int64_t selection_take(struct node_selection *selection, const struct node_avail *avail,
		       int64_t count);
/* Takes COUNT of them, wanted or not. False if the job cannot use them. */
bool selection_require(struct node_selection *selection, const struct node_avail *avail,
		       int64_t count);
/* Whether it has all that it wants; whether it has enough to start. */
bool selection_is_full(const struct node_selection *selection);
bool selection_suffices(const struct node_selection *selection);
/* Whether it would have enough with so many more. */
bool selection_would_suffice(const struct node_selection *selection, int64_t nodes, int64_t cpus,
			     const int64_t *gres);
/* What the job is given. GPUs of no stated type come first from each node's type FIRST_GPU. */
struct allocation selection_allocate(const struct node_selection *taken, size_t first_gpu);

#endif
