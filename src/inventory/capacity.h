/* What the nodes have and what is free, by queue, by kind and one by one. */
#ifndef BERTH_INVENTORY_CAPACITY_H
#define BERTH_INVENTORY_CAPACITY_H

#include "base/table.h"
#include "session/cluster.h"

struct node_choice {
	const char *queue;
	struct words features; /* all of them */
	const char *gpu;       /* a type, or "any" */
	bool only_free;	       /* with a CPU free, and such a GPU too if one is named */
	const char *filter;    /* as typed */
};

struct availability {
	int64_t free, total;
};

struct gpu_availability {
	const char *type; /* NULL where the site gives none */
	struct availability share;
};

/* Some nodes, in the scheduler's order, and their sum. */
struct node_group {
	const struct node **nodes;
	size_t count;
	int64_t states[NODE_STATE_COUNT];
	struct availability cpus, mem_bytes;
	struct gpu_availability *gpus;
	size_t gpu_count;
	bool has_threads;	/* its CPUs are not all whole cores */
	const char *error_text; /* about the filter, or NULL */
};

/* None if INVENTORY is NULL. */
struct node_group node_group_choose(const struct inventory *inventory,
				    const struct node_choice *choice, struct arena *arena);
void node_group_add(struct node_group *group, const struct node *node, struct arena *arena);
/* False where no node's state is known, as offline. */
bool node_group_load_is_known(const struct node_group *group);
struct words node_group_features(const struct node_group *group, struct arena *arena);
const char *node_group_hosts(const struct node_group *group, struct arena *arena);
/* "cores", or "CPUs" where the scheduler counts threads. */
const char *node_group_cpu_word(const struct node_group *group);

struct node_groups {
	struct node_group *items;
	size_t count;
};

/* Splits GROUP by hardware and features. */
struct node_groups node_group_kinds(const struct node_group *group, struct arena *arena);

struct queue_row {
	const struct queue *queue; /* NULL for the row of all nodes */
	struct queue_access effective;
	struct node_group group;
	bool nodes_known; /* a site need not publish which nodes a queue has */
};

struct queue_rows {
	struct queue_row *items;
	size_t count;
	bool nodes_known;
	const char *queue_word;
	const struct cluster *outlook_of; /* whose waits and prices are shown too, or NULL */
};

/*
 * The queues that hold any of the chosen nodes: open ones first, the default at their head.
 * WITH_ALL adds a last row for all of those nodes.
 */
struct queue_rows queues_choose(const struct cluster *cluster, const struct node_choice *choice,
				bool with_all, struct arena *arena);
/* The nodes that are in any queue not closed to the user. ROWS must have the row of all. */
struct node_group queues_open_nodes(const struct queue_rows *rows, struct arena *arena);

struct table queues_table(const struct queue_rows *rows);
struct table kinds_table(const struct node_groups *kinds);
struct table nodes_table(const struct node_group *group, const char *queue_word);
/* "Partitions" or "Queues". */
const char *queues_title(const struct cluster *cluster, struct arena *arena);

/* The columns of a table whose titles depend on the cluster. */
struct table_titles {
	struct column columns[TABLE_MAX_COLUMNS];
	struct label queue;
};

/* Copies TABLE's columns into TITLES, with QUEUE_WORD in place of "QUEUE". */
struct table table_with_queue_word(struct table table, const char *queue_word,
				   struct table_titles *titles);

enum tone node_tone(enum node_state state);
/* The fraction that is not free, for a bar; negative if it is unknown. */
double availability_used(struct availability amount);
/* "1,204/2,816". */
struct label availability_format(struct availability share, struct label (*format)(int64_t));

#endif
