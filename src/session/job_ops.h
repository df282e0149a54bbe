/* What this cluster's scheduler can tell of one job, or do to it. */
#ifndef BERTH_SESSION_JOB_OPS_H
#define BERTH_SESSION_JOB_OPS_H

#include "session/cluster.h"

/* Never NULL, though its members may be. */
const struct job_ops *cluster_job_ops(const struct cluster *cluster);
/* Whether the scheduler lets a waiting job be given all of CHANGE. */
bool cluster_can_change(const struct cluster *cluster, const struct request *change);
/* Whether it lets JOB start without the jobs that it depends on. */
bool cluster_can_drop_needs(const struct cluster *cluster, const struct job *job);
/* Whether it is reached by a flag to the commands of another, which not all of them take. */
bool cluster_is_reached_by_flag(const struct cluster *cluster);

#endif
