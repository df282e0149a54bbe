/* Reading past the cache and the site's polling floor, and reporting when the floor applied. */
#ifndef BERTH_SESSION_POLLING_FLOOR_H
#define BERTH_SESSION_POLLING_FLOOR_H

#include "session/cluster.h"

/*
 * Has the next cluster_fetch or cluster_poll read SOURCES from the scheduler, once, whatever the
 * cache holds and whatever floor the site sets. It is for the facts behind an action, never
 * for display. Until the answer comes, each source's status is loading.
 */
void cluster_read_fresh(struct cluster *cluster, unsigned sources);
/*
 * With --fresh, lets SOURCES come from the cache within their usual age. Once that is no longer
 * ALLOWED, those that did so count as unanswered. Without --fresh, it does nothing.
 */
void cluster_allow_cache(struct cluster *cluster, unsigned sources, bool allowed);
/* Whether each of SOURCES has come or failed since then; a later poll may be under way. */
bool cluster_has_answered(const struct cluster *cluster, unsigned sources);
/* The seconds until SOURCE may be read again, if only the floor keeps its old answer; else 0. */
int64_t cluster_floor_left_s(const struct cluster *cluster, enum source source);
/*
 * Whether a running job may be measured now; if so, that is counted as a poll. One that the user
 * has just ASKED for waits only for the site's floor, and any other for its turn among the polls.
 */
bool cluster_claim_sample(struct cluster *cluster, bool asked);

#endif
