/*
 * A site with several clusters. One is open at a time: -M, or else the variable that directs the
 * scheduler's own commands, chooses it, and every command that berth runs goes to it.
 */
#ifndef BERTH_SESSION_MULTI_CLUSTER_H
#define BERTH_SESSION_MULTI_CLUSTER_H

#include "session/cluster.h"

/* The clusters that -M or the variable lists, the open one too; none if neither is given. */
struct words cluster_listed(const struct cluster *cluster);
/* Asks the scheduler what "all" in that list stands for, and waits. */
bool cluster_expand_listed(struct cluster *cluster, struct error *err);
/* The list that a variable gives for submissions alone, as SBATCH_CLUSTERS does; or NULL. */
const char *cluster_list_for_submissions(const struct cluster *cluster);
/* Lets a new job go to whichever listed cluster the scheduler prefers, not just the open one. */
void cluster_submit_to_any_listed(struct cluster *cluster);
/* ARGV, which starts a job, with the option that keeps any variable from sending it elsewhere. */
struct words cluster_add_cluster_flag(const struct cluster *cluster, struct words argv,
				      struct arena *arena);

/* Of an id such as "2;second": the "second", or NULL; and the "2". */
const char *job_id_cluster(const char *id);
const char *job_id_alone(const char *id, struct arena *arena);
/* ID, quoted for a shell, with its cluster if needed, for use in a later command. */
const char *job_id_to_type(const struct cluster *cluster, const char *id, struct arena *arena);

#endif
