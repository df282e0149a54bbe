/* berth's own copies of the jobs that it has submitted: a private file for each, in the home. */
#ifndef BERTH_CLUSTER_JOB_KEPT_H
#define BERTH_CLUSTER_JOB_KEPT_H

#include "base/map.h"
#include "cluster/cluster.h"

/* Past either limit, the oldest go. */
enum { KEPT_MOST_JOBS = 5000, KEPT_MOST_BYTES = 32 << 20 };

struct kept_job {
	const char *id;
	const char *scheduler, *cluster, *user; /* the cluster's name may be NULL */
	const char *way;			/* as "ssh login1"; NULL for this machine */
	const char *name;			/* may be NULL */
	const char *command;			/* its words, with a blank between them */
	const char *form; /* the composer's, as draft_to_yaml gave it; or NULL */
	struct sent_job sent;
	int64_t sent_s, answered_s; /* by this machine's clock */
};

/* A record for the job ID of CLUSTER, with only that filled in. It borrows from CLUSTER. */
struct kept_job kept_start(const struct cluster *cluster, const char *id, struct arena *arena);
bool kept_save(const struct kept_job *kept, struct error *err);

/* The copy of JOB, and not of another that had its id; or NULL. */
const struct kept_job *kept_of(const struct cluster *cluster, const struct job *job,
			       struct arena *arena);
/* The latest job ID, or task of an array, as a job of unknown state; NULL if none was kept. */
const struct job *kept_as_job(const struct cluster *cluster, const char *id, struct arena *arena);
/* Whether JOB is one of those. */
bool job_is_only_kept(const struct job *job);

/* What has been read for a list of one cluster's jobs. It starts zeroed; free its arena. */
struct kept_listing {
	struct arena arena;
	struct map jobs; /* by the name of the file */
};

/* HISTORY, which may be NULL, with the latest 200 kept jobs that the scheduler does not list. */
const struct job_list *kept_add_to_history(struct kept_listing *listing,
					   const struct cluster *cluster,
					   const struct job_list *history, struct arena *arena);

/* When JOB was first submitted: Slurm's time of submission starts again at each requeue. */
int64_t job_first_submit_s(const struct facts *facts, const struct job *job);

#endif
