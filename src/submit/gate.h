/* The one decision on whether a job is sent: not if it cannot run, and never refused on old facts.
 */
#ifndef BERTH_SUBMIT_GATE_H
#define BERTH_SUBMIT_GATE_H

#include "session/cluster.h"

/* A zeroed gate is ready for one job. */
struct gate {
	bool forced; /* the user wants it sent whatever berth finds */
	bool has_reread;
};

enum gate_answer {
	GATE_OPEN,
	GATE_SHUT,
	GATE_REREADING, /* judge the job again once gate_is_waiting is false, and ask again */
};

enum gate_answer gate_ask(struct gate *gate, struct cluster *cluster,
			  const struct check_result *result);
/* Takes in the facts that have come, and returns at once. */
bool gate_is_waiting(const struct gate *gate, struct cluster *cluster);

/* Polls SOURCES, and tells whether any of them has yet to answer. */
bool sources_are_loading(struct cluster *cluster, unsigned sources);

#endif
