/* Queues (Slurm's partitions) and reservations. A cluster may have neither. */
#ifndef BERTH_MODEL_QUEUE_H
#define BERTH_MODEL_QUEUE_H

#include "base/words.h"
#include "model/limit.h"
#include "model/native.h"

/* What an amount of memory is counted by. */
enum memory_per { MEMORY_UNSET, MEMORY_PER_NODE, MEMORY_PER_CPU, MEMORY_PER_GPU };

struct memory {
	enum memory_per per;
	int64_t bytes;
};

/* An empty ALLOW admits everyone who is not in DENY. */
struct access_list {
	struct words allow, deny;
};

enum preemption { PREEMPT_NEVER, PREEMPT_CANCEL, PREEMPT_REQUEUE, PREEMPT_SUSPEND };

struct weight {
	const char *resource;
	double per_unit; /* memory is weighed by the byte */
};

struct queue {
	const char *name;
	const char *about, *access, *source; /* as a site describes it, or NULL */
	struct words moves_to;		     /* the queues among which the site routes its jobs */
	bool is_default, hidden;
	bool default_unknown; /* so that IS_DEFAULT says nothing */
	bool accepts_jobs, starts_jobs;
	const char *native_state;
	bool whole_nodes;
	enum preemption preemption; /* what would happen; the adapter says whether it can */
	struct limit default_wall_s, max_wall_s;
	struct limit min_nodes, max_nodes, max_cpus_per_node, max_cpus_per_socket;
	struct memory default_memory, max_memory;
	struct access_list users, groups, accounts, qos_names;
	const char *qos; /* a QOS whose limits hold for the whole queue, or NULL */
	struct tres_limits limits;
	struct weight *weights;
	size_t weight_count;
	struct native native;
};

struct reservation {
	const char *name;
	const char *nodes; /* a host list */
	int64_t start_s, end_s;
	int64_t lead_s; /* from when it was read to its start; constant for a floating one */
	bool maintenance;
	bool has_groups; /* who may use it depends on their Unix groups */
	struct native native;
};

struct queue_list {
	struct queue *items;
	size_t count;
	struct reservation *reservations;
	size_t reservation_count;
	bool reservations_known;
	bool checks_groups; /* the rules need the user's groups, even if no queue names one */
};

/* NULL if there is none, or QUEUES is NULL. A NULL name finds the default queue. */
const struct queue *queue_find(const struct queue_list *queues, const char *name);
/* "never", "cancel", "requeue" or "suspend". */
const char *preemption_name(enum preemption preemption);

#endif
