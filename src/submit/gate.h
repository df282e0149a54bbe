/* Decides whether a job is sent. One that cannot run is checked again on fresh facts first. */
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
	GATE_REREADING, /* once gate_is_waiting is false, check the job and ask again */
};

enum gate_answer gate_ask(struct gate *gate, struct cluster *cluster,
			  const struct check_result *result);
/* Takes in the facts that have come, and returns at once. */
bool gate_is_waiting(const struct gate *gate, struct cluster *cluster);

/* Polls SOURCES, and tells whether any of them has yet to answer. */
bool sources_are_loading(struct cluster *cluster, unsigned sources);

#endif
