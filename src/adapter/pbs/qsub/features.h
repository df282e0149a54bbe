/* What a chunk asks of a node besides amounts: "name=value", or the bare name of a property. */
#ifndef BERTH_ADAPTER_PBS_QSUB_FEATURES_H
#define BERTH_ADAPTER_PBS_QSUB_FEATURES_H

#include "model/node.h"

/* The halves of a feature; the value of a bare name is NULL. */
const char *feature_name(const char *feature, struct arena *arena);
const char *feature_value(const char *feature);
/* The value that FEATURES give NAME, or NULL. */
const char *features_get(struct words features, const char *name);
/* Whether a site would name a GPU's model by the resource NAME: PBS has none of its own. */
bool resource_names_gpu(const char *name);

/* Whether nodes of KIND have FEATURE, or enough of it. */
bool pbs_kind_has(const struct node_kind *kind, const char *feature, struct arena *arena);
/* What the queue with ATTRIBUTES adds to each chunk of its jobs, and so which nodes serve it. */
struct words pbs_queue_features(struct native attributes, struct arena *arena);
/* Whether PBS's own ties between nodes and queues let KIND serve the queue NAME. */
bool pbs_kind_serves(const struct inventory *inventory, const struct node_kind *kind,
		     const char *name);

#endif
