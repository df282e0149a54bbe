/* How busy each queue is and has been, and what an hour in it costs. */
#ifndef BERTH_FORECAST_QUEUE_OUTLOOK_H
#define BERTH_FORECAST_QUEUE_OUTLOOK_H

#include "forecast/start.h"

struct queue_waits {
	int64_t waiting,
		in_line; /* tasks, without held ones; UNKNOWN if they are hidden or unread */
	int64_t started; /* in the last 24 hours; UNKNOWN without accounting */
	int64_t usual_s,
		long_s; /* that half of those, and nine in ten, waited at most; or UNKNOWN */
	bool are_own;	/* accounting shows only the user's own jobs */
};

/* QUEUE is NULL for all of them together. */
struct queue_waits queue_waits(const struct cluster *cluster, const char *queue);

/* What an hour of the smallest job costs. Both are empty if that is unknown. */
struct queue_price {
	const char *brief; /* as "1 SU/CPU" or "48-144 SU/GPU" */
	const char *whole; /* as "an hour costs 1 SU for a CPU; 48 SU with one a100" */
};

/* It lasts as long as the snapshots. */
struct queue_price queue_price(const struct cluster *cluster, const struct queue *queue,
			       const struct queue_access *access);

struct load_chart {
	bool of_gpus;	 /* or else of CPUs */
	int64_t since_s; /* where it starts: a day ago */
	/* The fraction in use in each equal part of the day; negative where that is unknown. */
	double *used;
	size_t count; /* 0 if nothing is known */
};

/* The load that the jobs of QUEUE, or of all if that is NULL, put on its nodes. */
struct load_chart queue_load_chart(const struct cluster *cluster, const char *queue, size_t count,
				   struct arena *arena);

#endif
