/* Matching berth's copies to jobs, and listing the jobs of which only a copy is left. */
#ifndef BERTH_SUBMIT_KEPT_H
#define BERTH_SUBMIT_KEPT_H

#include "session/cluster.h"
#include "submit/kept_store.h"

/* A record for the job ID of CLUSTER, with only that filled in. It borrows from CLUSTER. */
struct kept_job kept_start(const struct cluster *cluster, const char *id, struct arena *arena);
/* Starts reading the copies that have ID's number. Only a live cluster has any. */
void kept_look_for(struct kept_reading *reading, const struct cluster *cluster, const char *id);

/* Among those, the copy of JOB, and not of another that had its id; or NULL. */
const struct kept_job *kept_of(const struct kept_reading *reading, const struct job *job,
			       int64_t first_submit_s);
/* The latest job ID, or task of an array, as a job of unknown state; NULL if none was kept. */
const struct job *kept_as_job(const struct kept_reading *reading, const struct cluster *cluster,
			      const char *id, struct arena *arena);
/* Whether JOB is one of those. */
bool job_is_only_kept(const struct job *job);

/* The kept jobs that the scheduler does not list. It starts zeroed. */
struct kept_listing {
	struct kept_reading reading;
	int64_t next_read_ms;
};

/* Reads them again now and then, and returns at once. True when an answer has just come. */
bool kept_listing_poll(struct kept_listing *listing, const struct cluster *cluster);
/* HISTORY, which may be NULL, with those jobs. */
const struct job_list *kept_add_to_history(const struct kept_listing *listing,
					   const struct cluster *cluster,
					   const struct job_list *history, struct arena *arena);

/* When JOB was first submitted: Slurm's time of submission starts again at each requeue. */
int64_t job_first_submit_s(const struct facts *facts, const struct job *job);

#endif
