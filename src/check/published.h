/*
 * Nodes of which a site publishes only some attributes. An assumed node has each missing one at its
 * smallest or largest, so that the usual rules show what surely fits and what surely does not.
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

#define ATTRIBUTE_BIT(attribute) (1U << (attribute))
#define ALL_ATTRIBUTES (ATTRIBUTE_BIT(ATTRIBUTE_COUNT) - 1)

bool facts_published(const struct facts *facts);
/* Whether KIND is in the queue NAME. A published kind that lists none is in the NULL queue. */
bool kind_in_queue(const struct node_kind *kind, const char *name);
/* The attributes that KIND lacks. */
unsigned kind_unpublished(const struct node_kind *kind);
/* As "the memory". */
const char *attribute_name(enum node_attribute attribute);

/* What a job asks of a node, other than amounts. A zero member asks for nothing. */
struct node_request {
	int64_t sockets, cores_per_socket, threads_per_core, tasks_per_socket;
	const char *gpu_type;
	struct words features;
};

/*
 * KIND with no attribute unknown. Those in AT_BEST are enough for REQUEST, as far as the published
 * ones allow; the rest are as small as they can be.
 */
struct node_kind assumed_node(const struct node_kind *kind, unsigned at_best,
			      const struct node_request *request, struct arena *arena);

#endif
