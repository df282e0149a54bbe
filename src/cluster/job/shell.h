/* A shell inside a running job. */
#ifndef BERTH_CLUSTER_JOB_SHELL_H
#define BERTH_CLUSTER_JOB_SHELL_H

#include "cluster/cluster.h"
#include "cluster/job/lookup.h"

/* The command for one in the first of JOBS that is running. Empty, with ERR, if there is none. */
struct words shell_command_for(const struct cluster *cluster, struct job_set jobs,
			       struct arena *arena, struct error *err);

#endif
