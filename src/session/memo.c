#include "session/memo.h"

#include "session/state.h"

struct memo *cluster_memo(const struct cluster *cluster)
{
	struct memo *memo = cluster->memo;
	bool has_changed = memo->generation != cluster->generation;

	/* A command that gives up on a query takes the cache's snapshot in the same generation. */
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		has_changed =
			has_changed || memo->snapshots[source] != cluster->pollers[source].snapshot;
		memo->snapshots[source] = cluster->pollers[source].snapshot;
	}
	if (has_changed) {
		arena_fini(&memo->arena);
		memo->value = NULL;
		memo->generation = cluster->generation;
	}
	return memo;
}
