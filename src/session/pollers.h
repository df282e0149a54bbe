/* Adds a poller to a cluster: only for the files that open it. */
#ifndef BERTH_SESSION_POLLERS_H
#define BERTH_SESSION_POLLERS_H

#include "session/state.h"

/*
 * SUBJECT, if not NULL, is the part of the profile that its query depends on. The other pollers may
 * move.
 */
struct poller *cluster_add_poller(struct cluster *cluster, const char *name, enum source source,
				  const struct reader *reader, const char *subject);

#endif
