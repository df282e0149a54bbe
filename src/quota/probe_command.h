/* The command line with which berth starts itself as a probe; storage/probe.h answers it. */
#ifndef BERTH_QUOTA_PROBE_COMMAND_H
#define BERTH_QUOTA_PROBE_COMMAND_H

#include "run/query.h"

#define PROBE_ARGUMENT "--probe"
#define PROBE_COMMAND OWN_PROGRAM " " PROBE_ARGUMENT

/* What may follow it. */
#define PROBE_FILESYSTEM "filesystem" /* PATH...: "key=value" lines on the first that exists */
#define PROBE_CEPH "ceph"	      /* PATH: its quotas, as getfattr would print them */
#define PROBE_TREE "tree"	      /* PATH: see storage/walk.h */
#define PROBE_PROCESSES "processes"   /* see storage/probe.h */

/* PROBE_FILESYSTEM as a script of sh, for a machine that has no berth. */
extern const char probe_shell_script[];

#endif
