/* The ways in which a job could be placed on a set of nodes, or why there is none. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_PLACEMENT_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_PLACEMENT_H

#include "adapter/slurm/common/tres_billing.h"
#include "adapter/slurm/ctld/cons_tres/node_selection.h"

struct placements {
	struct allocation *items; /* with their billing rates */
	size_t count;
};

/* Starts a selection with the required nodes of SETS. False if the job cannot use one of them. */
bool placement_start(struct node_selection *selection, const struct job_resources *resources,
		     struct node_sets sets, struct arena *arena);
/* Adds what SELECTION could be given, unless it is there already. */
void placements_add(struct placements *placements, const struct node_selection *selection,
		    const struct billing_weights *billing_weights);
/*
 * Adds the extreme placements: on each kind of node, on the cheapest and the most expensive, and on
 * the fewest and the most nodes. None if the job cannot be placed.
 */
void placements_find(struct placements *placements, const struct job_resources *resources,
		     struct node_sets sets, const struct billing_weights *billing_weights,
		     struct arena *arena);

/* Says why SETS cannot hold the job. WHERE names them, as "partition gpu". */
void no_node_fits_report(struct report *report, const struct job_resources *resources,
			 struct node_sets sets, const char *where);

#endif
