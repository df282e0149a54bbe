/* The dry runs of one cluster: one at a time, and each answer kept, so that none is asked twice. */
#ifndef BERTH_SUBMIT_DRY_RUNS_H
#define BERTH_SUBMIT_DRY_RUNS_H

#include "submit/outgoing.h"

/* Why none can be had here, as "this is a recording"; NULL if one can. */
const char *dry_runs_obstacle(const struct cluster *cluster);
/* The answer that JOB has had, copied into ARENA; or NULL. */
const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena);
/*
 * Asks about JOB, unless a dry run is under way. NAME is for a script that gives none. After one
 * that went unanswered, the rest get the same answer at once. Signals must be being caught.
 */
void dry_runs_start(struct cluster *cluster, const struct outgoing *job, const char *name);
/* Takes in an answer that has come, which changes the generation. True while one is awaited. */
bool dry_runs_poll(struct cluster *cluster);
/* Stops any that is under way, and drops the answers. */
void dry_runs_forget(struct cluster *cluster);

#endif
