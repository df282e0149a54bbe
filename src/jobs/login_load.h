/* Watches for heavy processes of the user's on the login node. */
#ifndef BERTH_JOBS_LOGIN_LOAD_H
#define BERTH_JOBS_LOGIN_LOAD_H

#include "compose/draft.h"
#include "session/cluster.h"

struct heavy_process {
	int64_t pid, cpu_percent, memory_bytes;
	const char *name;
	const char *directory, *command; /* for a shell; empty where they cannot be given */
};

/* A zeroed watch is ready. */
struct login_load {
	struct arena arena;
	size_t count;
	struct heavy_process heaviest; /* if COUNT is not 0 */

	struct child *child;
	struct buf output;
	int64_t next_look_ms;
};

/* Looks again when that is due, and takes in what has been found. It never waits. */
void login_load_update(struct login_load *watch, const struct cluster *cluster);
void login_load_fini(struct login_load *watch);
/* "python (process 4107) needs 3.9 cores and uses 12G", and how many more there are. */
const char *login_load_describe(const struct login_load *watch, struct arena *arena);
/* Fills an empty DRAFT with a job for the heaviest process, with some memory to spare. */
void login_load_draft(const struct login_load *watch, struct draft *draft);

#endif
