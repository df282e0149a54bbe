#include "session/memo.h"

#include "base/clock.h"
#include "session/state.h"

enum { MAX_AGE_MS = 60000 };

struct memo *cluster_memo(const struct cluster *cluster)
{
	struct memo *memo = cluster->memo;
	/* A path probe's answer is a new generation too, and comes while the user types. */
	bool has_changed = memo->generation != cluster->generation &&
			   clock_steady_ms() - memo->emptied_ms > MAX_AGE_MS;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		const struct snapshot *snapshot = cluster->pollers[source].snapshot;
		uint64_t serial = snapshot ? snapshot->serial : 0;

		has_changed = has_changed || memo->made_from[source] != serial;
		memo->made_from[source] = serial;
	}
	if (has_changed) {
		arena_fini(&memo->arena);
		memo->value = NULL;
		memo->emptied_ms = clock_steady_ms();
	}
	memo->generation = cluster->generation;
	return memo;
}
