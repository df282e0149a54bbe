/* A site's nodes and queues as it publishes them, in the form that a scheduler's take. */
#ifndef BERTH_SITE_PUBLISHED_H
#define BERTH_SITE_PUBLISHED_H

#include "model/node.h"
#include "model/settings.h"

struct document;

/* The keys at the top of a profile that published_read takes. */
#define PUBLISHED_KEYS "nodes queues other_queues charge totals"

struct published {
	struct settings settings;
	struct inventory inventory;
	struct queue_list queues;
	/* Of the whole cluster, where it has more than the inventory lists; else 0. */
	int64_t total_nodes, total_gpus;
};

/* Lays one more profile over OUT: its nodes replace all nodes, and its queues all queues. */
void published_read(struct published *out, struct document *doc);
/* Whether the inventory is known to list every node. */
bool published_is_whole(const struct published *published);

#endif
