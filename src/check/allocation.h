/* What a job is given. */
#ifndef BERTH_CHECK_ALLOCATION_H
#define BERTH_CHECK_ALLOCATION_H

#include "model/node.h"
#include "model/queue.h"

enum { MAX_JOB_TRES = 16 };

struct allocation {
	int64_t nodes, cpus, mem_bytes;
	int64_t billing;
	struct gres tres[MAX_JOB_TRES]; /* GRES and licences */
	size_t tres_count;
	bool exceeds_node_memory; /* more memory is counted on some node than it has */
};

void allocation_add_tres(struct allocation *allocation, const char *name, const char *type,
			 int64_t count);
/* How much of RESOURCE, as a TRES limit names it, the allocation has. */
int64_t allocation_amount(const struct allocation *allocation, const char *resource);
/* AMOUNT of RESOURCE in words, as "2 h100 GPUs" or "64G of memory". */
struct label resource_phrase(const char *resource, int64_t amount);

static inline int64_t divide_up(int64_t amount, int64_t divisor)
{
	return amount / divisor + (amount % divisor > 0);
}

#endif
