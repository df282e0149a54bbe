/* A queue's log in the Standard Workload Format, and what its jobs were doing at one time. */
#ifndef BERTH_TESTS_BENCH_FORECAST_TRACE_H
#define BERTH_TESTS_BENCH_FORECAST_TRACE_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

struct logged_job {
	const char *id, *user; /* one pointer for each user */
	int64_t submit_s, start_s, end_s, cpus, wall_s;
};

struct trace {
	struct logged_job *jobs; /* in order of submission */
	size_t count, skipped;
	int64_t cpus;
};

/* The jobs before job NEXT, as it is submitted. */
struct instant {
	const struct trace *trace;
	size_t next;
	int64_t now_s, free_cpus;
	const struct logged_job **queued; /* running or waiting */
	size_t queued_count;
};

/* Jobs without a wait, a run time, a size or a time limit are skipped. */
bool trace_read(struct trace *trace, const char *path, struct arena *arena, struct error *err);
struct instant instant_start(const struct trace *trace, struct arena *arena);
/* NEXT may only grow. */
void instant_advance(struct instant *instant, size_t next);

#endif
