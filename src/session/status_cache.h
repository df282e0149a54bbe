/* A command's last output, reused while its sources are fresh, since a shell prompt asks often. */
#ifndef BERTH_SESSION_STATUS_CACHE_H
#define BERTH_SESSION_STATUS_CACHE_H

#include "base/buf.h"
#include "session/cluster.h"

/* QUESTION names the command and all that affects its output, except the environment. */
void status_cache_store(const struct cluster *cluster, unsigned sources, const char *question,
			const char *answer, int code);
/* The answer's exit code, or -1 if there is no such answer. It opens no cluster. */
int status_cache_load(const char *question, struct buf *answer);

#endif
