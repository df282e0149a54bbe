/* The members of Slurm's adapter table that deal with a site's other clusters. */
#ifndef BERTH_ADAPTER_SLURM_READ_OTHER_CLUSTERS_H
#define BERTH_ADAPTER_SLURM_READ_OTHER_CLUSTERS_H

#include "run/query.h"

extern const struct reader slurm_other_clusters_reader;

struct words slurm_add_cluster_flag(struct words argv, const char *sibling, struct arena *arena);

#endif
