/* Classes of node sets that differ only in memory, for one job. They keep large sites fast. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_CLASSES_H
#define BERTH_ADAPTER_SLURM_CTLD_CONS_TRES_NODE_CLASSES_H

#include "adapter/slurm/ctld/cons_tres/node_avail.h"

enum extreme { MIN_MEMORY, MAX_MEMORY, MIN_CPUS, MAX_CPUS, EXTREME_COUNT };

/* The charge on any set of the class lies between the charges on these. */
struct node_class {
	const struct node_set
		*extremes[EXTREME_COUNT]; /* by the CPUs that the job can have there */
};

struct node_classes {
	struct node_class *items;
	size_t count;
	size_t *of_set; /* an index into ITEMS, for each set that the job can use */
};

bool node_set_is_usable(const struct node_set *set);
/* The usable ones of SETS. Those that are the same for this job are merged. */
struct node_sets node_sets_merge(const struct job_resources *resources, struct node_sets sets,
				 struct arena *arena);
struct node_classes node_classes_find(const struct job_resources *resources, struct node_sets sets,
				      struct arena *arena);

#endif
