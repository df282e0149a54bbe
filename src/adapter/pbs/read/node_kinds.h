/* What one entry of pbsnodes has: its CPUs, memory, GPUs and other resources. */
#ifndef BERTH_ADAPTER_PBS_READ_NODE_KINDS_H
#define BERTH_ADAPTER_PBS_READ_NODE_KINDS_H

#include "adapter/pbs/common/values.h"
#include "base/map.h"
#include "model/node.h"

/* Entries that have the same share one kind, in ARENA. KINDS, in SCRATCH, has those so far. */
const struct node_kind *pbs_node_kind(struct map *kinds, struct native attributes,
				      enum pbs_dialect dialect, struct arena *arena,
				      struct arena *scratch);

#endif
