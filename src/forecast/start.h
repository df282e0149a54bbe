/*
 * When a job is likely to start. It draws on what is free now, the jobs ahead, limits,
 * dependencies, reservations, the scheduler's estimate and the waits of recent jobs, and never
 * calls the scheduler.
 */
#ifndef BERTH_FORECAST_START_H
#define BERTH_FORECAST_START_H

#include "model/verdict.h"
#include "session/cluster.h"

/* What forecasts need beside the user's own jobs. Each can do without the recent waits. */
#define WANT_STARTS \
	(WANT(SOURCE_SETTINGS) | WANT(SOURCE_NODES) | WANT(SOURCE_QUEUES) | \
	 WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_WAITS))

struct start_forecast {
	bool known;
	int64_t likely_s, low_s,
		high_s; /* from now; the range is meant to hold four jobs in five */
	/* As "from 23 jobs like it today"; or why it is not known; or NULL if it will not start. */
	const char *basis;
};

struct forecaster;

/* It borrows what FACTS point to, and works in ARENA as questions come. */
struct forecaster *forecaster_new(const struct facts *facts, const struct job_ops *ops,
				  struct arena *arena);
/* The one for the cluster's current snapshots. It and its answers last as long as they do. */
struct forecaster *cluster_forecaster(const struct cluster *cluster);

/* JOB is one of stuck_mark's if it is the user's. */
struct start_forecast start_of_job(struct forecaster *forecaster, const struct job *job);
/* Of REQUEST if it were submitted now. RESULT is the checker's. The basis lives in ARENA. */
struct start_forecast start_of_request(struct forecaster *forecaster, const struct request *request,
				       const struct check_result *result, struct arena *arena);

#endif
