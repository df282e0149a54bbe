/*
 * The least that a pending job can be given in one partition, wherever Slurm places it. Unlike the
 * checker's placement on an idle cluster, this holds whichever nodes happen to come free.
 */
#ifndef BERTH_ADAPTER_SLURM_CTLD_MIN_ALLOCATION_H
#define BERTH_ADAPTER_SLURM_CTLD_MIN_ALLOCATION_H

#include "adapter/slurm/ctld/pending.h"
#include "check/allocation.h"
#include "model/snapshot.h"

/* Nodes of one kind that the job could use. */
struct pending_nodes {
	const struct node_kind *kind;
	int64_t count, required;    /* REQUIRED of them are named in --nodelist */
	int64_t max_cpus, max_gpus; /* that the job could have on one */
	int64_t granularity;	    /* its CPUs are handed out in multiples of this */
	struct allocation share;    /* the least that the job has on one that it uses */
};

struct pending_candidates {
	const struct facts *facts;
	const struct queue *partition;
	struct pending_job job; /* with the partition's defaults */
	bool counts_memory;
	int64_t max_nodes;
	int64_t mem_floor_bytes; /* in all, where the job's own figure for memory is not to be
				    trusted */
	bool nodes_known; /* otherwise there are no sets, and only the job's own totals count */
	struct pending_nodes *sets;
	size_t count;
};

/* FACTS has the settings and the partitions. */
struct pending_candidates slurm_pending_candidates(const struct facts *facts,
						   const struct queue *partition,
						   struct pending_job job, struct arena *arena);
/* The fewest nodes that can hold the job; 0 if no number can. */
int64_t slurm_min_nodes(const struct pending_candidates *all);
/* The most nodes that it can be spread over. */
int64_t slurm_max_nodes(const struct pending_candidates *all);
/* The least of each resource on NODES nodes, one of which is of INCLUDED if that is not NULL. */
struct allocation slurm_min_allocation(const struct pending_candidates *all, int64_t nodes,
				       const struct pending_nodes *included);
/* The most of each resource; INT64_MAX for what has no bound that berth knows. */
struct allocation slurm_max_allocation(const struct pending_candidates *all);

#endif
