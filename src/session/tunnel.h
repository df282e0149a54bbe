/* A port of this machine that leads into a cluster, through the connection that --ssh shares. */
#ifndef BERTH_SESSION_TUNNEL_H
#define BERTH_SESSION_TUNNEL_H

#include "session/capture.h"

/* The host that --ssh was given; NULL if the cluster is not reached that way. */
const char *tunnel_login_host(const struct cluster *cluster);
/*
 * Asks for FORWARD, as ssh's -L takes it, on a cluster that has such a host. CAPTURE succeeds if
 * it is open, or was already; it lasts as long as the shared connection. Its words are in ARENA.
 */
void tunnel_open(struct task *capture, const struct cluster *cluster, const char *forward,
		 struct arena *arena);

#endif
