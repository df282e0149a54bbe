/* One placement of a job: nodes are taken until it has enough, then its tasks are dealt out. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_SELECTION_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_SELECTION_H

#include "adapter/slurm/ctld/cons_tres/node_avail.h"

/* Like nodes that were taken, and the most CPUs that the job may have on each. */
struct lot {
	struct offer offer;
	int64_t count, cpus;
};

struct node_selection {
	const struct demand *demand;
	struct arena *arena;
	struct lot *lots;
	size_t lot_count;
	int64_t nodes, min_nodes, wanted_nodes, max_nodes;
	int64_t cpus_lacking, cpus_to_give;
	int64_t devices_lacking[MAX_DEVICES];
};

struct node_selection selection_start(const struct demand *demand, struct arena *arena);
/* Takes up to COUNT nodes that make OFFER, while the job wants more. Gives how many. */
int64_t selection_take(struct node_selection *selection, const struct offer *offer, int64_t count);
/* Takes COUNT of them, wanted or not. False if the job cannot use them. */
bool selection_require(struct node_selection *selection, const struct offer *offer, int64_t count);
/* Whether it has all that it wants; whether it has enough to start. */
bool selection_is_full(const struct node_selection *selection);
bool selection_suffices(const struct node_selection *selection);
/* Whether it would have enough with so many more. */
bool selection_would_suffice(const struct node_selection *selection, int64_t nodes, int64_t cpus,
			     const int64_t *devices);
/* What the job is given. GPUs of no stated type come first from each node's type FIRST_GPU. */
struct allocation selection_allocate(const struct node_selection *taken, size_t first_gpu);

#endif
