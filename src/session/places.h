/* Which directories a cluster reads the quotas of. */
#ifndef BERTH_SESSION_PLACES_H
#define BERTH_SESSION_PLACES_H

#include "session/cluster.h"

/* Adds a poller for each place of the recording or the profile. */
void cluster_add_places(struct cluster *cluster);
/* Unless the caller is in a hurry, starts on the places that a search finds. True if it did. */
bool cluster_learn_places(struct cluster *cluster);
/* From now on its places are PATHS, each named by itself. They must last as long as CLUSTER. */
void cluster_ask_paths(struct cluster *cluster, struct words paths);

#endif
