/* Noticing that the user's jobs have started or ended. */
#ifndef BERTH_JOBS_WATCH_H
#define BERTH_JOBS_WATCH_H

#include "base/map.h"
#include "session/cluster.h"

/* A zeroed watch has seen nothing yet. */
struct watch {
	struct arena arena;
	struct map seen; /* a sighting for each id */
	bool has_seen;
	bool expects_cancels; /* the user has just acted, so a cancellation is not news */
	uint64_t generation;
	bool awaits_history; /* a job has left the queue, and its outcome is not known yet */

	/* The news, until watch_take. */
	int64_t started, completed, failed, cancelled;
	struct buf first; /* the words for the one that matters most */
};

/* Looks at the last good reading of the queue. A job has ended only once its outcome is known. */
void watch_update(struct watch *watch, const struct cluster *cluster);
/* The news as a sentence, which is then forgotten; or NULL. */
const char *watch_take(struct watch *watch, struct arena *arena);
void watch_fini(struct watch *watch);

#endif
