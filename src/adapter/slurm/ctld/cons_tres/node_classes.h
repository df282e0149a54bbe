/* Pools whose nodes differ only in memory, as far as one job can tell. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_CLASSES_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_CLASSES_H

#include "adapter/slurm/ctld/cons_tres/node_avail.h"

enum extreme { MIN_MEMORY, MAX_MEMORY, FEWEST_CPUS, MAX_CPUS, EXTREME_COUNT };

/* What a job is charged on any of its pools lies between what it is charged on these. */
struct likeness {
	const struct pool *extremes[EXTREME_COUNT]; /* the CPUs are those that it offers the job */
};

struct likenesses {
	struct likeness *items;
	size_t count;
	size_t *of_pool; /* an index into ITEMS, for each pool that the job can use */
};

bool pool_is_usable(const struct pool *pool);
/* The usable ones of POOLS, with those made one between which the job could tell no difference. */
struct pools pools_merge(const struct demand *demand, struct pools pools, struct arena *arena);
struct likenesses likenesses_find(const struct demand *demand, struct pools pools,
				  struct arena *arena);

#endif
