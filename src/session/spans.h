/* The sources that are read from accounting in slices, and kept: a span, and the teams' jobs. */
#ifndef BERTH_SESSION_SPANS_H
#define BERTH_SESSION_SPANS_H

#include "run/archive.h"
#include "session/cluster.h"

/*
 * Has SOURCE_SPAN hold the jobs of SPAN, whose names must outlast the cluster. False where only
 * the usual history can be read: in a recording, over REST, and on other schedulers than Slurm.
 */
bool cluster_choose_span(struct cluster *cluster, struct span span);
/* For both sources. */
void cluster_listen_to_slices(struct cluster *cluster, archive_listener *listener);
/* Of the slices of SOURCE that are being read; the fraction is negative if none is. */
struct archive_progress cluster_slices_progress(const struct cluster *cluster, enum source source);
/* Puts a copy of TEAM in the profile, in place of the one of its name. */
void cluster_put_team(struct cluster *cluster, const struct team *team);

#endif
