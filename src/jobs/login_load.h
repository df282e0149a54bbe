/* Keeps an eye on what the viewer runs on the login node. */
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
struct etiquette {
	struct arena arena;
	size_t count;
	struct heavy_process heaviest; /* if COUNT is not 0 */

	struct child *child;
	struct buf output;
	int64_t next_look_ms;
};

/* Looks again when that is due, and takes in what has been found. It never waits. */
void etiquette_update(struct etiquette *watch, const struct cluster *cluster);
void etiquette_fini(struct etiquette *watch);
/* "python (process 4107) wants 3.9 cores and holds 12G", and how many more there are. */
const char *etiquette_describe(const struct etiquette *watch, struct arena *arena);
/* Fills an empty DRAFT with a job that runs the heaviest, with room to spare. */
void etiquette_draft(const struct etiquette *watch, struct draft *draft);

#endif
