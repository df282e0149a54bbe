/* A summary of the nodes of each queue, from one pass over the kinds of node. */
#ifndef BERTH_ADVICE_QUEUE_NODES_H
#define BERTH_ADVICE_QUEUE_NODES_H

#include "advice/advice.h"

struct queue_nodes {
	const struct queue *queue;
	size_t index; /* in the list */
	int64_t kinds, gpu_kinds;
	int64_t nodes, cpus;			   /* in all */
	int64_t max_cpus, max_gpus, max_mem_bytes; /* on one node */
	bool has_unknown_sizes;
	struct words gpu_types; /* the last is NULL if some have no type */
	bool is_big_memory; /* by its name, or since each node has far more than is usual here */
};

struct queue_nodes_list {
	struct queue_nodes *items;
	size_t count;
	int64_t median_mem_bytes; /* of the nodes with no GPU; 0 if unknown */
};

/* A site that has or publishes no queue is taken to have a nameless one, with all of its nodes. */
struct queue_nodes_list queue_nodes_read(const struct checker *checker);
/* Whether it has GPUs of TYPE, or of any if that is NULL. */
bool queue_nodes_have_gpu(const struct queue_nodes *nodes, const char *type);
/* False only if REQUEST plainly asks for more than they have. */
bool queue_nodes_may_hold(const struct queue_nodes *nodes, const struct request *request);
/* Whether the scheduler counts no memory on them, so that to ask for some is useless or fatal. */
bool queue_nodes_ignore_memory(const struct checker *checker, const struct queue_nodes *nodes);

#endif
