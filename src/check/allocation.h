/* What a job is given, and the rate at which that is charged. */
#ifndef BERTH_CHECK_ALLOCATION_H
#define BERTH_CHECK_ALLOCATION_H

#include "model/node.h"
#include "model/queue.h"

enum { MAX_JOB_TRES = 16 };

struct allocation {
	int64_t nodes, cpus, mem_bytes;
	int64_t billing;
	struct gres tres[MAX_JOB_TRES]; /* GPUs and other devices, and licences */
	size_t tres_count;
	bool overdrawn; /* more memory is counted on some node than it has */
};

void allocation_add_tres(struct allocation *allocation, const char *name, const char *type,
			 int64_t count);
/* How much of RESOURCE, as a bound names it, the allocation holds. */
int64_t allocation_amount(const struct allocation *allocation, const char *resource);
/* AMOUNT of RESOURCE in words, as "2 h100 GPUs" or "64G of memory". */
struct label resource_phrase(const char *resource, int64_t amount);

/* How a queue's weights make one rate. With no weights, each CPU counts 1. */
struct billing_weights {
	const struct weight *weights;
	size_t weight_count;
	bool max_tres;	    /* of what a node holds, only the dearest resource is charged */
	bool max_tres_gres; /* except for GPUs and other devices, which are added to that */
};

/* The rate, rounded down. */
int64_t tres_billing(const struct billing_weights *billing_weights,
		     const struct allocation *allocation);
/* The weight that adds most to it; that of a CPU if none adds anything. */
struct weight tres_billing_max_weight(const struct billing_weights *billing_weights,
				      const struct allocation *allocation);

#endif
