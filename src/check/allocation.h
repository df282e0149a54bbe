/* What a job is given, and the rate at which that is charged. */
#ifndef BERTH_CHECK_ALLOCATION_H
#define BERTH_CHECK_ALLOCATION_H

#include "model/node.h"
#include "model/queue.h"

enum { MOST_HOLDINGS = 16 };

struct allocation {
	int64_t nodes, cpus, mem_bytes;
	int64_t billing;
	struct device holdings[MOST_HOLDINGS]; /* GPUs and other devices, and licences */
	size_t holding_count;
	bool overdrawn; /* more memory is counted on some node than it has */
};

void allocation_hold(struct allocation *allocation, const char *name, const char *type,
		     int64_t count);
/* How much of RESOURCE, as a bound names it, the allocation holds. */
int64_t allocation_amount(const struct allocation *allocation, const char *resource);
/* AMOUNT of RESOURCE in words, as "2 h100 GPUs" or "64G of memory". */
struct label resource_phrase(const char *resource, int64_t amount);

/* How a queue's weights make one rate. With no weights, each CPU counts 1. */
struct tariff {
	const struct weight *weights;
	size_t weight_count;
	bool by_dearest;  /* of what a node holds, only the dearest resource is charged */
	bool gpus_on_top; /* except for GPUs and other devices, which are added to that */
};

/* The rate, rounded down. */
int64_t tariff_rate(const struct tariff *tariff, const struct allocation *allocation);
/* The weight that adds most to it; that of a CPU if none adds anything. */
struct weight tariff_dearest(const struct tariff *tariff, const struct allocation *allocation);

#endif
