/* Nodes. Identical ones share a kind, so that rules test a request once for each kind. */
#ifndef BERTH_MODEL_NODE_H
#define BERTH_MODEL_NODE_H

#include "base/amount.h"
#include "base/words.h"
#include "model/native.h"

enum node_state {
	NODE_UNKNOWN,
	NODE_IDLE,
	NODE_MIXED,
	NODE_FULL,
	NODE_ASLEEP, /* powered down, and started on demand */
	NODE_RESERVED,
	NODE_DRAINING, /* takes no new jobs */
	NODE_DOWN,
	NODE_STATE_COUNT
};

/* GPUs of one type, or another countable resource of a node (Slurm's GRES). */
struct gres {
	const char *name; /* RESOURCE_GPU, or the scheduler's word */
	const char *type; /* NULL where the site gives none */
	int64_t count;
};

/* What is reported of one type of GPU; NULL or UNKNOWN for the rest. */
struct gpu_spec {
	const char *model, *capability, *driver;
	int64_t mem_bytes;
};

struct node_kind {
	size_t index; /* in inventory.kinds */
	int64_t cpus; /* as the scheduler counts them, less those kept for the system */
	int64_t cores, sockets, threads_per_core;
	int64_t mem_bytes;
	int64_t reserved_mem_bytes; /* the part kept for the system */
	int64_t max_mem_bytes;	    /* where MEM_BYTES is UNKNOWN, what it cannot exceed; else 0 */
	int64_t disk_bytes;
	const char *processor, *about, *source; /* as a site describes it, or NULL */
	struct gres *gpus, *gres;
	size_t gpu_count, gres_count;
	struct gpu_spec *gpu_specs; /* one for each of GPUS, or NULL */
	struct words features, queues;
	struct native native;
	struct node **nodes;
	size_t node_count;
};

/* The pieces of a host that PBS places jobs on. Their kinds are not in the inventory. */
struct vnode_set {
	struct node **items;
	size_t count;
};

struct node {
	const char *name; /* NULL where a site does not publish it */
	const struct node_kind *kind;
	enum node_state state;
	const char *native_state;
	const char *reason; /* why it is out of service, or NULL */
	int64_t cpus_used, mem_used_bytes;
	int64_t *gpus_used; /* one for each of kind->gpus */
	int64_t *gres_used; /* one for each of kind->devices; NULL if not reported */
	/* None where it is all of one piece. The nodes of a kind have the same kinds of vnode. */
	struct vnode_set vnodes;
	struct native reserved; /* of a vnode, what each reservation has: "ncpus=12:ngpus=2" */
	const void *own;	/* what its adapter keeps for its rules, or NULL */
};

struct inventory {
	struct node **nodes;
	size_t node_count;
	struct node_kind **kinds;
	size_t kind_count;
};

const char *node_state_name(enum node_state state);
/* Whether the host list HOSTS, which may be NULL, names NODE. */
bool node_is_among(const char *hosts, const struct node *node);
/* Whether a new job could be placed on it now, room allowing. */
bool node_takes_jobs(const struct node *node);
/* What a new job could have: 0 on a node that takes none, UNKNOWN if its use is unknown. */
int64_t node_free_cpus(const struct node *node);
int64_t node_free_mem_bytes(const struct node *node);
int64_t node_free_gpus(const struct node *node, size_t gpu_index);
int64_t node_free_gres(const struct node *node, size_t gres_index);
/* The used fraction of its busiest resource; negative if unknown. */
double node_load(const struct node *node);

/* The memory that jobs may use on one node of KIND. */
int64_t kind_usable_bytes(const struct node_kind *kind);
/* How many GPUs of TYPE the kind has; of every type if TYPE is NULL. */
int64_t kind_gpus(const struct node_kind *kind, const char *type);
/* Whether TYPE is a part of a GPU, as "a100_1g.5gb". */
bool gpu_is_slice(const char *type);

#endif
