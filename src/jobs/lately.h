/* The user's jobs that ended lately, which the dashboard lists below those in the queue. */
#ifndef BERTH_JOBS_LATELY_H
#define BERTH_JOBS_LATELY_H

#include "model/job_lookup.h"
#include "session/cluster.h"

/* The queue forgets a job minutes after its end, and the history is read far less often. */
struct lately {
	struct arena arena;
	struct job **seen; /* copies */
	size_t seen_count;
	uint64_t generation;
};

/* Remembers the ends that the queue shows. It changes only with the cluster's generation. */
void lately_update(struct lately *lately, const struct cluster *cluster);
/* After that, those to list, the latest first. They last until the generation changes. */
struct job_set lately_choose(struct lately *lately, const struct cluster *cluster,
			     struct arena *arena);
void lately_fini(struct lately *lately);

#endif
