/* The spread of a job's wait: that of recent jobs, by their likeness to it, and of the schedules.
 */
#ifndef BERTH_FORECAST_SIMILAR_H
#define BERTH_FORECAST_SIMILAR_H

#include "forecast/pool.h"

struct wait_question {
	const struct job_traits *job;	  /* NULL to go by the schedules alone */
	int64_t starts_s[SCHEDULE_COUNT]; /* NEVER_S where a schedule gives none */
};

struct wait_spread {
	bool known;
	int64_t low_s, likely_s, high_s; /* from now */
	int64_t similar;		 /* jobs that it rests on; 0 if the schedules weigh more */
	int64_t similar_since_s;
	bool are_own; /* all of those are its owner's */
};

struct wait_spread wait_spread_find(const struct pool *pool, const struct wait_question *question);

#endif
