/* A site's published charges for an hour of a job, where the rate steps up with the job's size. */
#ifndef BERTH_MODEL_CREDITS_H
#define BERTH_MODEL_CREDITS_H

#include "model/limit.h"

struct credit_step {
	double up_to, rate;
};

/* Amounts are in CPUs, GPUs or GiB. One rate holds for all that is charged. */
struct credit_charge {
	const char *resource;
	double free_each; /* for each GPU of a GPU job, or each CPU of another */
	bool by_share;	  /* the rate depends on the amount per GPU or CPU, not on the total */
	struct credit_step *steps; /* rising; the last also holds beyond its end */
	size_t step_count;
};

struct credit_charges {
	struct credit_charge *items;
	size_t count;
};

struct credit_rates {
	struct credit_charges cpu_jobs, gpu_jobs;
};

/* In thousandths of a credit. UNKNOWN without RATES for that kind of job, or an amount. */
int64_t credits_hourly(const struct credit_rates *rates, int64_t cpus, int64_t mem_bytes,
		       int64_t gpus);

#endif
