/* A command's last answer, said again while all that it rests on is fresh: a prompt asks often. */
#ifndef BERTH_SESSION_STATUS_CACHE_H
#define BERTH_SESSION_STATUS_CACHE_H

#include "base/buf.h"
#include "session/cluster.h"

/* QUESTION names the command and whatever but the environment shapes its output. */
void repeat_keep(const struct cluster *cluster, unsigned sources, const char *question,
		 const char *answer, int code);
/* The answer's exit code, or -1 if there is no such answer. It opens no cluster. */
int repeat_recall(const char *question, struct buf *answer);

#endif
