/* A recording that may be shown to strangers. */
#ifndef BERTH_RECORD_ANONYMIZE_H
#define BERTH_RECORD_ANONYMIZE_H

#include "session/cluster.h"

/*
 * Copies the recording that CLUSTER replays into the empty DIRECTORY, with stand-ins for names
 * and paths, or writes nothing. KEPT, in ARENA, is the names that stay where they are also the
 * cluster's own words. CLUSTER is good for nothing but its standings afterwards.
 */
bool cluster_anonymize(struct cluster *cluster, const char *directory, struct arena *arena,
		       struct words *kept, struct error *err);

#endif
