/*
 * Looks at the disks, and at processes. That can hang on a dead server, so it runs in a child:
 * berth starts itself with PROBE_ARGUMENT, and main hands over to probe_main.
 */
#ifndef BERTH_STORAGE_PROBE_H
#define BERTH_STORAGE_PROBE_H

#include "run/paths.h"
#include "run/query.h"

#define PROBE_ARGUMENT "--probe"
#define PROBE_COMMAND OWN_PROGRAM " " PROBE_ARGUMENT

/* What may follow it. */
#define PROBE_FILESYSTEM "filesystem" /* PATH...: "key=value" lines on the first that exists */
#define PROBE_CEPH "ceph"	      /* PATH: its quotas, as getfattr would print them */
#define PROBE_TREE "tree"	      /* PATH: see walk.h */
#define PROBE_PROCESSES "processes"   /* see processes.h */

int probe_main(int count, char *const *arguments);

/* The first directory among PATHS, which may hold wildcards; or NULL. It may hang. */
const char *probe_find(struct arena *arena, struct words paths);

#endif
