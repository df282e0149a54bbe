/* The limits that apply to the user, each listed once with its queues. */
#ifndef BERTH_INVENTORY_LIMITS_H
#define BERTH_INVENTORY_LIMITS_H

#include "base/table.h"
#include "session/cluster.h"

struct limit_row {
	struct tres_limit limit;
	const char *subject; /* as "CPUs per user" */
	int64_t in_use;
	struct words queues;
	const char *where; /* those, in words */
};

struct limit_rows {
	bool known;
	const char *queue_word;
	struct limit_row *items;
	size_t count;
};

/* QUEUE, ACCOUNT and QOS narrow the list, where they are not NULL. */
struct limit_rows limits_choose(const struct cluster *cluster, const char *queue,
				const char *account, const char *qos, struct arena *arena);
struct table limits_table(const struct limit_rows *rows);

#endif
