/* Which clusters a command is run on: by its jobs' ids, by -M, and by SLURM_CLUSTERS. */
#ifndef BERTH_CLI_MULTI_CLUSTER_H
#define BERTH_CLI_MULTI_CLUSTER_H

#include "cli/command.h"

/* Opens the cluster that the call's options name, in place of any that is open; or complains. */
bool open_cluster(struct invocation *call);
/*
 * Runs the call's command, on the open cluster or on each that it concerns in turn. There its
 * operands are ids without a cluster.
 */
enum exit_code run_on_clusters(struct invocation *call);

#endif
