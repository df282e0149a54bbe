#include "model/snapshot.h"

#include <stdlib.h>

struct snapshot *snapshot_new(void)
{
	static uint64_t last_serial;
	struct snapshot *snapshot = xcalloc(1, sizeof *snapshot);

	snapshot->serial = ++last_serial;
	return snapshot_hold(snapshot);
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
