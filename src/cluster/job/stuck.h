/* The checker's rules, applied to jobs that are already in the queue. */
#ifndef BERTH_CLUSTER_JOB_STUCK_H
#define BERTH_CLUSTER_JOB_STUCK_H

#include "cluster/submission.h"

/* As cluster_advisor, without this shell's variables and files, which a queued job is past. */
struct advisor queue_advisor(const struct cluster *cluster, struct arena *arena);
/* The request by which a waiting job of the viewer's is judged. */
struct request stuck_request(const struct facts *facts, const struct job *job);
/* Whether FINDING would keep a job that was accepted from ever starting. */
bool stuck_by(const struct finding *finding);
/* The viewer's queue, with each job stuck that the rules or its dependencies doom; or NULL. */
const struct job_list *stuck_mark(const struct cluster *cluster, struct arena *arena);
/* What that needs besides the jobs: nothing while none of them waits. */
unsigned stuck_sources(const struct cluster *cluster);

#endif
