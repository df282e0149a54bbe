/* A place for the forecaster, whose work every view and command shares until a snapshot changes. */
#ifndef BERTH_SESSION_MEMO_H
#define BERTH_SESSION_MEMO_H

#include "session/cluster.h"

struct memo {
	struct arena arena;
	void *value; /* NULL until it has been made, in ARENA, from the current snapshots */
	uint64_t generation;
	int64_t emptied_ms;		    /* steady time */
	uint64_t made_from[SOURCE_STORAGE]; /* each snapshot's serial; 0 for none */
};

/* Empties it first if a snapshot has changed; or if it is old, and the generation has. */
struct memo *cluster_memo(const struct cluster *cluster);

#endif
