/* The checker's rules, applied to jobs that are already in the queue. */
#ifndef BERTH_JOBS_STUCK_H
#define BERTH_JOBS_STUCK_H

#include "submit/submission.h"

/* As cluster_checker, without this shell's variables and files: a queued job ignores them. */
struct checker queue_checker(const struct cluster *cluster, struct arena *arena);
/* The request that most likely made a waiting job of the user's. */
struct request stuck_request(const struct facts *facts, const struct job *job);
/* Whether FINDING, of a new request, would keep a job that was accepted from starting. */
bool stuck_by(const struct finding *finding);
/*
 * What the limits say of a waiting job of the user's. Its errors are what keeps the job from ever
 * starting, and its warnings what may.
 */
struct check_result stuck_check(const struct checker *checker, const struct job *job);
/* The user's queue, with the jobs marked that limits or dependencies will never let start. */
const struct job_list *stuck_mark(const struct cluster *cluster, struct arena *arena);
/* Everyone's queue, in which the user's jobs are stuck if they are in MINE; or NULL. */
const struct job_list *stuck_mark_all(const struct cluster *cluster, const struct job_list *mine,
				      struct arena *arena);
/* Whether MINE and everyone's queue agree on the user's pending jobs, marks included. */
bool stuck_agrees_with_all(const struct cluster *cluster, const struct job_list *mine);
/* The sources that stuck_mark needs besides the jobs: none while no job waits. */
unsigned stuck_sources(const struct cluster *cluster);

#endif
