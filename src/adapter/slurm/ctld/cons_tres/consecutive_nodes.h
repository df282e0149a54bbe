/* The order in which Slurm takes nodes for a job. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_CONSECUTIVE_NODES_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_CONSECUTIVE_NODES_H

#include "adapter/slurm/ctld/cons_tres/placement.h"

/* Neighbours in the table of nodes that are alike. */
struct stretch {
	const struct pool *pool;
	int64_t count;
};

/* Neighbouring stretches of one weight, which Slurm tries to keep a job within. */
struct run {
	struct stretch *stretches;
	size_t stretch_count;
	int64_t weight, nodes, cpus, devices[MAX_DEVICES];
};

struct runs {
	struct run *items;
	size_t count;
};

int64_t slurm_weight(const struct node_kind *kind);
/* Stretches are added in the order of the table. One that ADJOINS the last may join its run. */
void runs_add(struct runs *runs, const struct node_selection *selection, struct stretch stretch,
	      bool adjoins);
/* Takes nodes from RUNS until the job has all that it wants. False if it has too little. */
bool runs_fill(struct runs runs, struct node_selection *selection);

#endif
