/* The two ways of asking for nodes: "select=2:ncpus=4:ngpus=1" and "nodes=2:ppn=4:gpus=1". */
#ifndef BERTH_ADAPTER_PBS_QSUB_CHUNKS_H
#define BERTH_ADAPTER_PBS_QSUB_CHUNKS_H

#include "adapter/pbs/common/values.h"
#include "base/error.h"
#include "model/node.h"

enum { MAX_CHUNK_KINDS = 4096, MAX_FEATURES = 32 };

#define TOO_MANY_FEATURES "berth reads at most 32 features of a node"

/* COUNT equal chunks, each on one node. A zero amount was not asked for. */
struct chunk {
	int64_t count, cpus, ranks, gpus, mem_bytes;
	struct words features; /* each "name=value", or the bare name of a property */
};

struct chunks {
	struct chunk *items;
	size_t count;
	struct words keys; /* by which the amounts were given; either syntax's are understood */
};

/* What could be read is in OUT, even on failure. */
bool chunks_parse(const char *text, bool is_select, struct arena *arena, struct chunks *out,
		  struct error *err);
/* The amounts over all pieces, with a CPU for each that names none. */
struct chunk chunks_total(struct chunks chunks);

/* The halves of a feature; the value of a bare name is NULL. */
const char *feature_name(const char *feature, struct arena *arena);
const char *feature_value(const char *feature);
/* The value that FEATURES give NAME, or NULL. */
const char *features_get(struct words features, const char *name);
/* Whether a site would name a GPU's model by the resource NAME: PBS has none of its own. */
bool resource_names_gpu(const char *name);

/* Whether any node says what it has of the resource NAME. */
bool pbs_nodes_report(const struct inventory *inventory, const char *name);
/* Whether nodes of KIND have FEATURE, or enough of it. */
bool pbs_kind_has(const struct node_kind *kind, const char *feature, struct arena *arena);
/* What the queue with ATTRIBUTES adds to each chunk of its jobs, and so which nodes serve it. */
struct words pbs_queue_features(struct native attributes, struct arena *arena);
/* Whether PBS's own ties between nodes and queues let KIND serve the queue NAME. */
bool pbs_kind_serves(const struct inventory *inventory, const struct node_kind *kind,
		     const char *name);

#endif
