#include "model/snapshot.h"

#include <stdlib.h>

struct snapshot *snapshot_new(void)
{
	return snapshot_hold(xcalloc(1, sizeof(struct snapshot)));
}

struct snapshot *snapshot_hold(struct snapshot *snapshot)
{
	if (snapshot) {
		snapshot->holders++;
	}
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (snapshot && --snapshot->holders == 0) {
		arena_fini(&snapshot->arena);
		free(snapshot);
	}
}
