/* From vnodes to the inventory: a node for each host, in kinds, with the queues they serve. */
#ifndef BERTH_ADAPTER_PBS_READ_HOSTS_H
#define BERTH_ADAPTER_PBS_READ_HOSTS_H

#include "adapter/pbs/common/values.h"
#include "base/map.h"
#include "model/node.h"
#include "model/queue.h"

struct pbs_host {
	const char *name;
	struct vnode_set vnodes;
};

/* Zeroed at first. It lives in a scratch arena, and its vnodes in the inventory's. */
struct pbs_hosts {
	struct pbs_host **items;
	size_t count;
	struct map by_name;
	struct queue_list queues; /* with only their names and attributes */
};

/* Torque's nodes are hosts with one vnode. */
void hosts_add(struct pbs_hosts *hosts, const char *host, struct node *vnode,
	       struct arena *scratch);
void hosts_make_inventory(const struct pbs_hosts *hosts, enum pbs_dialect dialect,
			  struct inventory *inventory, struct arena *arena, struct arena *scratch);

/* node_kinds.c: what one entry of pbsnodes has: its CPUs, memory, GPUs and other resources. */

/* Entries that have the same share one kind, in ARENA. KINDS, in SCRATCH, has those so far. */
const struct node_kind *pbs_node_kind(struct map *kinds, struct native attributes,
				      enum pbs_dialect dialect, struct arena *arena,
				      struct arena *scratch);

#endif
