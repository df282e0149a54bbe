/* The queues, accounts and QOS that a search may try for a job, the likeliest first. */
#ifndef BERTH_ADVICE_DESTINATIONS_H
#define BERTH_ADVICE_DESTINATIONS_H

#include "advice/queue_nodes.h"

/* One queue, under one account and QOS. */
struct destination {
	const struct queue_nodes *nodes;
	struct account_qos route;
	bool has_account_qos; /* or else none is known, or none is open to the user */
	bool whole_nodes;     /* the queue gives them */
	bool is_preemptible;  /* false also where only a check would tell */
	bool is_doubtful;     /* by its sizes and time limits alone, the job does not fit */
	double usage_factor;  /* of the QOS */
	size_t account_rank, qos_rank; /* 0 for the job's own; then the cheapest QOS first */
	size_t distance;	       /* from the job's own place */
};

struct destination_list {
	struct destination *items;
	size_t count;
};

/*
 * How much checking a search may still do. It is counted in kinds of node, not in time, so that the
 * same facts always give the same answer.
 */
struct effort {
	int64_t left;
};

/* Far less if it is to be BRIEF, or is for the dashboard, which searches at each key. */
struct effort effort_start(const struct checker *checker, bool is_brief);
/* Counts one check in the queue of NODES. */
void effort_spend(struct effort *effort, const struct queue_nodes *nodes);

struct destination_search {
	const struct request *request;
	const struct queue *own_queue; /* where the job would go as it is; may be NULL */
	struct effort effort;
	bool keeps_names; /* the queue, account and QOS that REQUEST names are fixed */
	bool stays_in_own_queue;
	bool lists_every_queue; /* however many there are */
};

/*
 * Every queue, account and QOS multiplied together are too many at a large site. There, the list
 * has the places that differ least from the job's own, and those that differ in one name come
 * first.
 */
struct destination_list destinations_find(const struct checker *checker,
					  struct queue_nodes_list queues,
					  const struct destination_search *search);

#endif
