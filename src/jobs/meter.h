/* Measuring what one running job uses, again and again. */
#ifndef BERTH_JOBS_METER_H
#define BERTH_JOBS_METER_H

#include "base/table.h"
#include "model/job_sample.h"
#include "session/capture.h"

enum { METER_POINTS = 60, METER_INTERVAL_MS = 5000 /* the least that tells a rate */ };

/* Shares of what the job has; negative where not measured. */
struct meter_point {
	double cpu, memory, gpu;
};

/* The answer to a query, and the query while it runs. */
struct meter_reading {
	struct arena arena;
	struct job_sample sample;
	int64_t taken_ms; /* steady time; 0 if there is none */
};

/* It holds no pointer into a snapshot, and must not move while it works. Zeroed, it is idle. */
struct meter {
	struct arena arena;
	struct job job;	    /* a copy */
	int64_t started_ms; /* the job's start, in steady time */
	struct task capture, gpu_capture;
	enum sample_query query;
	struct meter_reading next, last, gpus;

	struct error trouble, gpu_trouble; /* of the last attempt; empty if there is none */
	struct error complaint; /* that came with the last figures of the running steps */
	double cpus_busy;	/* negative if it is not known */
	int64_t span_s; /* the last seconds, of which that is the mean; 0 for the whole run */
	int64_t peak_mem_bytes;
	int64_t gpus_idle_ms; /* since when they have been seen idle, in steady time; or 0 */
	struct meter_point points[METER_POINTS]; /* the oldest first */
	size_t point_count;
};

/* Whether measuring asks the scheduler. If not, the figures come with the queue. */
bool meter_asks_scheduler(const struct cluster *cluster);
/*
 * Starts a measurement of JOB, which is the user's and has run for ELAPSED_S. It is the same job
 * each time, as the cluster has it now. Signals must be being caught.
 */
void meter_ask(struct meter *meter, struct cluster *cluster, const struct job *job,
	       int64_t elapsed_s);
/* After that, runs nvidia-smi inside the job, once. */
void meter_ask_gpus(struct meter *meter, struct cluster *cluster);
/* Returns at once; true unless an answer is still to come. */
bool meter_advance(struct meter *meter, struct cluster *cluster);
void meter_fini(struct meter *meter);

/* These are in meter_words.c. */

enum meter_kind { METER_CPU, METER_MEMORY, METER_GPU, METER_ONE_GPU };

struct meter_gauge {
	enum meter_kind kind;
	const char *label, *text;
	double share; /* negative if it is not known */
	enum tone tone;
};

struct meter_report {
	struct meter_gauge *gauges;
	size_t gauge_count;
	const char *warning; /* a sentence on idle GPUs, or NULL */
	int64_t gpus_idle_s; /* UNKNOWN unless they are known to be idle */
	struct words notes;  /* sentences on what the figures lack */
	struct gpu_use *gpus;
	size_t gpu_count; /* 0 if they were not measured */
};

struct meter_report meter_report(const struct meter *meter, const struct cluster *cluster,
				 struct arena *arena);

#endif
