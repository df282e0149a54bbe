/* The order in which Slurm takes nodes for a job (eval_nodes_consec). */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_CONSECUTIVE_NODES_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_CONSECUTIVE_NODES_H

#include "adapter/slurm/ctld/cons_tres/placement.h"

/* Consecutive nodes of one kind. */
struct node_range {
	const struct node_set *set;
	int64_t count;
};

/* Consecutive ranges of one Weight. Slurm tries to keep a job within one such set. */
struct consecutive_nodes {
	struct node_range *ranges;
	size_t range_count;
	int64_t weight, nodes, cpus, gres[MAX_JOB_GRES];
};

struct consecutive_list {
	struct consecutive_nodes *items;
	size_t count;
};

/* Ranges are added in the order of the node table. One that ADJOINS the last may extend it. */
void consecutive_add(struct consecutive_list *list, const struct node_selection *selection,
		     struct node_range range, bool adjoins);
/* Takes nodes from LIST until the job has all that it wants. False if it gets too few. */
bool consecutive_select(struct consecutive_list list, struct node_selection *selection);

#endif
