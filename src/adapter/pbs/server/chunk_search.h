/* Where a job's chunks could lie: each chunk is tried on each kind of node, or on its vnodes. */
#ifndef BERTH_ADAPTER_PBS_SERVER_CHUNK_SEARCH_H
#define BERTH_ADAPTER_PBS_SERVER_CHUNK_SEARCH_H

#include "adapter/pbs/server/queue_test.h"
#include "check/node_fit.h"

enum nodes_counted { ALL_NODES, NOT_OFFLINE, IN_SERVICE, FREE_NOW };

struct chunk_search {
	const struct pbs_queue_test *test;
	struct chunks chunks;
	bool one_each; /* no node takes two chunks */
	enum nodes_counted counted;
	bool as_torque_checks;	 /* its server heeds neither memory nor which queue a node is for */
	unsigned at_best;	 /* the unpublished attributes that are taken to suffice */
	const char *reservation; /* the name of the queue, if it is that of a reservation */
};

bool search_serves(const struct chunk_search *search, const struct node_kind *kind);
/* The host or vnode that CHUNK names, or NULL. */
const char *search_host_of(const struct chunk *chunk);
int64_t search_chunk_cpus(const struct chunk *chunk);
int64_t search_chunk_bytes(const struct chunk_search *search, const struct chunk *chunk);
bool search_is_one_per_node(const struct chunk_search *search, const struct chunk *chunk);
/* How many such chunks NODE has room for now; with no NODE, an idle node of KIND. */
int64_t search_chunks_on(const struct chunk_search *search, const struct chunk *chunk,
			 const struct node_kind *kind, const struct node *node);
/* Adds the nodes that CHUNK may use to FIT, and gives how many such chunks they hold. */
int64_t search_find_nodes(const struct chunk_search *search, const struct chunk *chunk,
			  struct node_fit *fit);
bool search_chunk_fits(const struct chunk_search *search, const struct chunk *chunk);
/* Each chunk that is at least as large takes a place in which one of this kind could have lain. */
struct chunk search_with_larger(const struct chunk_search *search, size_t index);
/* The first kind of chunk that cannot be placed, or the count of them. */
size_t search_first_unplaced(const struct chunk_search *search);
bool search_fits(struct chunk_search search, enum nodes_counted counted);

#endif
