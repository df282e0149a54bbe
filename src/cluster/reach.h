/* Running a command where the cluster is: on this machine, or at the other end of ssh. */
#ifndef BERTH_CLUSTER_REACH_H
#define BERTH_CLUSTER_REACH_H

#include "cluster/cluster.h"

/* As child_start. Every step that is meant for the cluster starts here. */
struct child *cluster_start(struct cluster *cluster, const struct step *step, const char *input,
			    child_sink *sink, void *context);
/* As child_run_in_front: for an interactive job. */
bool cluster_run_in_front(struct cluster *cluster, struct words argv, struct error *err);

#endif
