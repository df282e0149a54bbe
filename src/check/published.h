/*
 * Nodes of which a site publishes only some figures. Stand-ins put each missing figure at its
 * least or at its most, so that the usual rules tell what surely fits and what surely does not.
 */
#ifndef BERTH_CHECK_PUBLISHED_H
#define BERTH_CHECK_PUBLISHED_H

#include "check/allocation.h"
#include "model/snapshot.h"

/* Sets of these are bits. */
enum node_attribute {
	ATTRIBUTE_NODES,
	ATTRIBUTE_CPUS,
	ATTRIBUTE_SHAPE,
	ATTRIBUTE_MEMORY,
	ATTRIBUTE_DISK,
	ATTRIBUTE_GPUS,
	ATTRIBUTE_GPU_TYPE,
	ATTRIBUTE_FEATURES,
	ATTRIBUTE_COUNT
};

#define ATTRIBUTE_BIT(figure) (1U << (figure))
#define EVERY_FIGURE (ATTRIBUTE_BIT(ATTRIBUTE_COUNT) - 1)

bool facts_published(const struct facts *facts);
/* Whether KIND is in the queue NAME. A published kind that lists none is in the NULL queue. */
bool kind_in_queue(const struct node_kind *kind, const char *name);
/* The figures that KIND lacks. */
unsigned kind_unpublished(const struct node_kind *kind);
/* As "the memory". */
const char *figure_name(enum node_attribute figure);

/* What a job asks of a node, other than amounts. A zero member asks for nothing. */
struct node_wishes {
	int64_t sockets, cores_per_socket, threads_per_core, tasks_per_socket;
	const char *gpu_type;
	struct words features;
};

/*
 * KIND with no attribute unknown. Those in GENEROUS are enough for WISHES, as far as the published
 * ones allow; the rest are as small as they can be.
 */
struct node_kind kind_stand_in(const struct node_kind *kind, unsigned generous,
			       const struct node_wishes *wishes, struct arena *arena);

#endif
