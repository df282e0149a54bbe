/* The jobs of one array or DAG, where the scheduler lists each of them alone. */
#ifndef BERTH_JOBS_SIBLINGS_H
#define BERTH_JOBS_SIBLINGS_H

#include "model/job_lookup.h"
#include "session/cluster.h"

/* Whether JOB runs the others of its group, as DAGMan does. */
bool siblings_are_led_by(const struct cluster *cluster, const struct job *job);
/* Whether more jobs are yet to be made from the file that JOB came from. */
bool siblings_are_unmade(const struct cluster *cluster, const struct job *job);
/* JOB, and then the other waiting jobs that ID names and that need the same fix. */
struct job_set siblings_alike(const struct cluster *cluster, const struct job *job, const char *id,
			      struct arena *arena);

#endif
