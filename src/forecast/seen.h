/* Every job that a forecast may draw on, once each: from the queue, and from accounting. */
#ifndef BERTH_FORECAST_SEEN_H
#define BERTH_FORECAST_SEEN_H

#include "base/map.h"
#include "model/snapshot.h"

enum { KEPT_RUNS = 5 };

struct submitter {
	/* The latest first. */
	struct {
		int64_t end_s;
		double used; /* the fraction of its time limit */
	} runs[KEPT_RUNS];
	size_t run_count;
	int64_t waiting; /* a counter for whoever walks the jobs */
};

struct seen_job {
	const struct job *job;
	struct submitter *owner;
	int64_t submit_s, priority;
	int64_t start_s; /* UNKNOWN while it waits */
	int64_t end_s;	 /* UNKNOWN until it has ended */
};

/* The jobs that name one queue, or one list of queues. */
struct seen_queue {
	struct words names; /* none if the scheduler has no queues */
	struct seen_job *jobs;
	size_t count;
};

struct seen_jobs {
	struct seen_queue **queues;
	size_t queue_count;
	struct map by_queue, submitters;
	bool has_everyone; /* the queue was read, and the site shows other users' jobs */
};

struct seen_jobs seen_jobs_read(const struct facts *facts, struct arena *arena);
/* NAME may be NULL. */
struct submitter *seen_submitter(struct seen_jobs *seen, const char *name, struct arena *arena);

/* Whether a pending job is in line for nodes, and not held back by a limit, a time or a job. */
static inline bool job_is_in_line(const struct job *job)
{
	return job->state == JOB_PENDING && !job->stuck && job->wait <= WAIT_IN_LINE;
}

#endif
