/* A profile and the live cluster, side by side. */
#ifndef BERTH_INVENTORY_SITES_LIVE_PROFILE_H
#define BERTH_INVENTORY_SITES_LIVE_PROFILE_H

#include "session/cluster.h"

/* A profile, named NAME, of the cluster as it is. Its settings, nodes and queues must be known. */
const char *site_write(const struct cluster *cluster, const char *name, struct arena *arena);
/* A sentence for each way in which the profile no longer matches the cluster. */
struct words site_differences(const struct cluster *cluster, struct arena *arena);

#endif
