/* The nodes that a job competes for, as one sum, and the jobs that had, have or want them. */
#ifndef BERTH_FORECAST_POOL_H
#define BERTH_FORECAST_POOL_H

#include "forecast/schedule.h"

/* Schedulers go through the line about once a minute, so a job that waits longer did not fit. */
enum { PASSED_OVER_S = 2 * 60 };

struct pool_key {
	const char *queue; /* NULL for all nodes */
	bool of_gpus;	   /* or else its units are CPUs, each with its share of memory */
	const char *gpu_type;
};

/* A job, and how the pool stood when it was submitted. Amounts are in doublings. */
struct job_traits {
	const struct submitter *owner;
	int64_t submit_s;
	int64_t wait_s; /* so far, if it still waits */
	float size, time;
	float crowd, own_crowd; /* the jobs that were waiting: anybody's, and its owner's */
	bool did_fit, still_waits;
};

struct pool_reservation {
	const struct reservation *reservation;
	int64_t units_left; /* outside it */
};

struct pool {
	int64_t units, node_units; /* in all, and on its largest node */
	int64_t unit_bytes;	   /* the memory that goes with a CPU; 0 if that does not count */
	bool of_gpus;
	bool is_played; /* what is free and everyone's jobs are known, so it has schedules */
	struct job_line line;
	struct job_traits *waiting_traits; /* of the first PLAYED_TASKS in line */
	struct job_traits *recent;	   /* started or waiting, the latest last */
	size_t recent_count;
	struct pool_reservation *reservations; /* the earliest first */
	size_t reservation_count;
};

/* What all the pools of a cluster are made from. */
struct pool_maker {
	const struct facts *facts;
	struct seen_jobs seen;
	struct name_index nodes; /* of the inventory, once any is needed */
	struct arena *arena;
};

struct pool *pool_make(struct pool_maker *maker, struct pool_key key);
/* What a job of that size takes of it; at least 1. */
int64_t pool_units(const struct pool *pool, int64_t cpus, int64_t mem_bytes, int64_t gpus);
/* Those of a job that joins the line now. */
struct job_traits pool_newcomer(const struct pool *pool, const struct submitter *owner,
				int64_t units, int64_t wall_s, int64_t now_s);

#endif
