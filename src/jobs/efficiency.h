/* What ended jobs cost, and how much they used of what they asked for. */
#ifndef BERTH_JOBS_EFFICIENCY_H
#define BERTH_JOBS_EFFICIENCY_H

#include "model/job_lookup.h"
#include "session/cluster.h"

/* A shorter run is mostly start-up, and was sampled a few times at most. */
enum { WELL_SAMPLED_S = 120 };

/* In thousandths of one currency. */
struct spending {
	struct currency currency;
	int64_t cost_msu, cost_parts; /* the second is not rounded; see charge_parts */
	int64_t unused_msu;	      /* the part of the cost that was wasted */
	int64_t measured_msu;	      /* the cost of the jobs whose use was measured */
};

/* Of one job or several. The shares are negative, and the amounts UNKNOWN, where not measured. */
struct job_use {
	int64_t jobs;
	bool in_credits; /* the costs are estimates by the site's published rates */
	/* In each currency that was charged. The first is always set, if only to UNKNOWN. */
	struct spending spent[MAX_CURRENCIES];
	size_t spent_count;
	int64_t unpriced;	  /* jobs whose cost is unknown */
	double cpu, memory, time; /* for several jobs: the mean of CPU, the maximum of the others */
	double busy_cpus;	  /* the most that one job kept busy, on average */
	int64_t peak_mem_bytes, elapsed_s;
	bool memory_is_estimate;
	/* Of the jobs whose GPUs were measured: the mean share, and the idle time. */
	double gpu;
	int64_t idle_gpu_s;
	bool gpu_is_peak; /* so the share is at most that, and the idle time at least */
};

/* CLUSTER may be NULL, to leave the costs unknown. */
struct job_use job_use_of(const struct cluster *cluster, struct job_set jobs);
/* As "1,203 SU" or "160 CPU-hours and 20 GPU-hours". */
const char *job_use_cost(const struct job_use *use, struct arena *arena);
/* As "41 jobs cost 1,203 SU. About 310 SU was wasted." */
const char *job_use_summary(const struct job_use *use, struct arena *arena);

/* As "at least 3.5 GPU-hours". */
struct label job_use_idle_gpus(const struct job_use *use);

/* How many CPUs were busy on average, as "1.9". */
struct label format_busy_cpus(double cpus);

#endif
