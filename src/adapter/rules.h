/* A scheduler's own rules: who may use a queue, and what becomes of a script. None does I/O. */
#ifndef BERTH_ADAPTER_RULES_H
#define BERTH_ADAPTER_RULES_H

#include "model/snapshot.h"
#include "model/verdict.h"

enum access { ACCESS_UNKNOWN, ACCESS_OPEN, ACCESS_CLOSED };

/* An account and QOS under which the viewer may use a queue; either is NULL if there is none. */
struct route {
	const char *account, *qos;
	bool is_default; /* what a job gets without asking */
};

/* A queue as it stands for the viewer. */
struct queue_terms {
	enum access access;
	const char *why;      /* it is closed or unknown, or what it takes to get in; or NULL */
	struct route *routes; /* the default first */
	size_t route_count;
	struct limit max_wall_s; /* by the first route */
	bool whole_nodes;
	enum preemption preemption;
};

struct rules {
	struct queue_terms (*queue_terms)(const struct facts *facts, const struct queue *queue,
					  struct arena *arena);
	/* The limits that bind a job on ROUTE, once precedence is applied. Needs FACTS->policy. */
	struct bounds (*limits)(const struct facts *facts, const struct queue *queue,
				const struct route *route, struct arena *arena);
	/* How much of BOUND, one of those limits, is in use; UNKNOWN if hidden or not counted. */
	int64_t (*in_use)(const struct facts *facts, const struct queue *queue,
			  const struct route *route, const struct bound *bound);
};

#endif
