/* A log as berth would have read it: the queue and the nodes now, and accounting as last asked. */
#ifndef BERTH_TESTS_BENCH_FORECAST_REPLAY_H
#define BERTH_TESTS_BENCH_FORECAST_REPLAY_H

#include "forecast/start.h"
#include "tests/bench/forecast/trace.h"

/* Zeroed, it has not read accounting yet. */
struct replayed_cluster {
	struct arena waits_arena;
	struct job_list waits;
	int64_t waits_read_s;

	struct arena arena; /* of one instant */
	struct facts facts;
	struct forecaster *forecaster;
};

void replay_show(struct replayed_cluster *cluster, const struct instant *instant);
/* Of the job that is being submitted, as the composer would give it. */
struct start_forecast replay_forecast_new(struct replayed_cluster *cluster,
					  const struct instant *instant);
/* Of the job at INDEX among those that are queued. */
struct start_forecast replay_forecast_queued(struct replayed_cluster *cluster, size_t index);
void replay_fini(struct replayed_cluster *cluster);

#endif
