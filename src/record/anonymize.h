/* Anonymizing a recording, so that it can be shared. */
#ifndef BERTH_RECORD_ANONYMIZE_H
#define BERTH_RECORD_ANONYMIZE_H

#include "session/cluster.h"

/*
 * Copies the recording that CLUSTER replays into the empty DIRECTORY, with pseudonyms for
 * names and paths, or writes nothing. KEPT gets the names that stay because they are also
 * the cluster's own words. Afterwards, only the status of CLUSTER's sources may be used.
 */
bool cluster_anonymize(struct cluster *cluster, const char *directory, struct arena *arena,
		       struct words *kept, struct error *err);

#endif
