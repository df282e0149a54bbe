/* The command line with which berth starts itself as a probe; storage/probe.h answers it. */
#ifndef BERTH_QUOTA_PROBE_COMMAND_H
#define BERTH_QUOTA_PROBE_COMMAND_H

#include "run/query.h"

#define PROBE_ARGUMENT "--probe"
#define PROBE_COMMAND OWN_PROGRAM " " PROBE_ARGUMENT

/* What may follow it. */
#define PROBE_FILESYSTEM "filesystem" /* PLACES: "key=value" lines on the last one's directory */
#define PROBE_WRITE "write"	      /* DIRECTORY: tries a small write, and says how it went */
#define PROBE_CEPH "ceph"	      /* PATH: its quotas, as getfattr would print them */
#define PROBE_TREE "tree"	      /* PATH: see storage/scan.h */
#define PROBE_PROCESSES "processes"   /* see storage/probe.h */

/*
 * PLACES is one list of paths, or several with PROBE_NEXT between them. Within a list, patterns to
 * search by may follow PROBE_SEARCH. The last list may instead be PROBE_ASKED and one path.
 */
#define PROBE_NEXT "--next"
#define PROBE_SEARCH "--search"
#define PROBE_ASKED "--asked"

/* PLACES for PLACE. Before its own list come those of the places that it must be told from. */
struct words probe_places(const struct site_storage *storage, const struct site_place *place,
			  struct arena *arena);

/* PROBE_FILESYSTEM as a script of sh, for a machine that has no berth. */
extern const char probe_shell_script[];

#endif
