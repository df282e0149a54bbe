/* The dry runs of one cluster. One runs at a time, and its answer is kept for reuse. */
#ifndef BERTH_SESSION_DRY_RUNS_H
#define BERTH_SESSION_DRY_RUNS_H

#include "session/cluster.h"

/* Why there are no dry runs here, as "this is a recording"; NULL if there are. */
const char *dry_runs_obstacle(const struct cluster *cluster);
/* The answer kept under KEY, copied into ARENA; or NULL. After an outage, every key has one. */
const struct dry_run *dry_runs_answer(struct cluster *cluster, const char *key,
				      struct arena *arena);
/* The arena in which to plan the next dry run; NULL while one is running. */
struct arena *dry_runs_prepare(struct cluster *cluster);
/* Starts it. KEY, COMMAND's words and INPUT must be in that arena. Signals must be being caught. */
void dry_runs_ask(struct cluster *cluster, const char *key, const struct command_spec *command,
		  const char *input);
/* Collects a finished dry run, which changes the generation. True while one is running. */
bool dry_runs_poll(struct cluster *cluster);
/* Stops any that is running, and drops the answers. */
void dry_runs_forget(struct cluster *cluster);

#endif
