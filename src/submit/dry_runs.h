/* Asking the scheduler about a job without submitting it. */
#ifndef BERTH_SUBMIT_DRY_RUNS_H
#define BERTH_SUBMIT_DRY_RUNS_H

#include "session/dry_runs.h"
#include "submit/outgoing.h"

/* The answer that JOB has had, copied into ARENA; or NULL. */
const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena);
/* Asks about JOB, unless a dry run is running. NAME is for a script that gives none. */
void dry_runs_start(struct cluster *cluster, const struct outgoing *job, const char *name);

#endif
