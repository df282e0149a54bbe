/* A shell inside a running job. */
#ifndef BERTH_JOBS_SHELL_H
#define BERTH_JOBS_SHELL_H

#include "model/job_lookup.h"
#include "session/cluster.h"

/* The command for one in the first of JOBS that is running. Empty, with ERR, if there is none. */
struct words shell_command_for(const struct cluster *cluster, struct job_set jobs,
			       struct arena *arena, struct error *err);

#endif
