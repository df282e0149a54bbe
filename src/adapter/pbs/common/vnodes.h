/* OpenPBS places jobs on vnodes. A host is one node to berth, however many vnodes it has. */
#ifndef BERTH_ADAPTER_PBS_COMMON_VNODES_H
#define BERTH_ADAPTER_PBS_COMMON_VNODES_H

#include "model/node.h"

/* The native key of a kind of node that lists the queues of its reservations. */
#define RESERVED_FOR "reservation"

struct vnode {
	struct node node; /* its kind is not in the inventory */
	/* For each reservation's queue, what it has here: "ncpus=12:ngpus=2". A key may repeat. */
	struct native reserved;
};

/*
 * What a node has as its own, unless it is just one vnode of the same name with no reservation.
 * The hosts of one kind have the same kinds of vnode, in the same order.
 */
struct vnode_list {
	struct vnode **items;
	size_t count;
};

/* Whether the queue NAME, with those ATTRIBUTES, is the one that pbs_rsub made for a reservation.
 */
bool pbs_is_reservation(const char *name, struct native attributes);

#endif
