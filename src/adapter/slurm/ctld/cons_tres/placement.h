/* The ways in which a job could be placed on a set of nodes, or why there is none. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_PLACEMENT_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_PLACEMENT_H

#include "adapter/slurm/ctld/cons_tres/node_selection.h"
#include "adapter/slurm/ctld/tres_billing.h"

struct placements {
	struct allocation *items; /* with their billing rates */
	size_t count;
};

/* Starts a filling with the required nodes of POOLS. False if the job cannot use one of them. */
bool placement_start(struct node_selection *selection, const struct demand *demand,
		     struct pools pools, struct arena *arena);
/* Adds what SELECTION could be given, unless it is there already. */
void placements_add(struct placements *placements, const struct node_selection *selection,
		    const struct billing_weights *billing_weights);
/*
 * Adds the placements that mark out the range of all: on each kind of node, on the cheapest and
 * the dearest, and on as few and as many nodes as may be. None if the job cannot be placed.
 */
void placements_survey(struct placements *placements, const struct demand *demand,
		       struct pools pools, const struct billing_weights *billing_weights,
		       struct arena *arena);

/* Says why POOLS cannot hold the job. WHERE names them, as "partition gpu". */
void no_node_fits_report(struct report *report, const struct demand *demand, struct pools pools,
			 const char *where);

#endif
