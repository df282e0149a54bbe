/* Other ways to forecast the wait of the job that is being submitted. They share no code with
 * berth's. */
#ifndef BERTH_TESTS_BENCH_FORECAST_BASELINES_H
#define BERTH_TESTS_BENCH_FORECAST_BASELINES_H

#include "tests/bench/forecast/trace.h"

/* First come, first served, with EASY backfill, where every job uses all of its time. */
int64_t wait_by_limits(const struct instant *instant);
/* The same, with the median of several schedules whose run times are of each user's last jobs. */
int64_t wait_by_drawn_runs(const struct instant *instant);
/* The median of the last 15 jobs that started, within a factor of two in size and time. */
int64_t wait_of_similar(const struct instant *instant);

#endif
