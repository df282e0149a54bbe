/* Explains why no nodes fit a job. Each need is tried on the nodes that met the earlier ones. */
#ifndef BERTH_CHECK_NODE_FIT_H
#define BERTH_CHECK_NODE_FIT_H

#include "check/report.h"
#include "model/node.h"

struct fit_nodes {
	const struct node_kind *kind;
	int64_t count;
	int64_t has;	/* on one node, of the resource that is tried next; the caller sets it */
	bool ruled_out; /* by an earlier need */
};

struct node_fit {
	struct report *report;
	const char *where; /* as "partition gpu" */
	struct fit_nodes *items;
	size_t count;
	size_t errors; /* reported so far */
};

void node_fit_add(struct node_fit *fit, const struct node_kind *kind, int64_t count);
/* Reports MESSAGE as an error. OVERAGE is zeroed if the cause is not a size. */
struct finding *node_fit_error(struct node_fit *fit, struct overage overage, const char *message);

/*
 * Each of these reports an error if the nodes have too little. WHY may be NULL, and continues
 * "The job needs 8 CPUs on one node".
 */
void node_fit_one_node(struct node_fit *fit, const char *resource, int64_t needed, const char *why);
void node_fit_memory(struct node_fit *fit, int64_t bytes, const char *why);
/* On the best NODES nodes together. */
void node_fit_total(struct node_fit *fit, const char *resource, int64_t needed, int64_t nodes);
/* USABLE nodes are large enough, and the job may use at most MAX_NODES. False if it reports. */
bool node_fit_node_count(struct node_fit *fit, int64_t needed, int64_t usable, int64_t max_nodes);

#endif
