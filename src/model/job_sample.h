/* What a running job was using at one moment. An amount that was not measured is UNKNOWN. */
#ifndef BERTH_MODEL_JOB_SAMPLE_H
#define BERTH_MODEL_JOB_SAMPLE_H

#include "base/amount.h"
#include "base/words.h"

struct gpu_use {
	const char *node; /* NULL where this is only the mean of the job's GPUs */
	int64_t busy_percent, mem_used_bytes, mem_bytes;
};

struct job_sample {
	int64_t cpu_ms; /* since it started */
	int64_t mem_bytes, peak_mem_bytes;
	int64_t nodes;	      /* on which something was measured */
	struct words steps;   /* those that are running */
	bool has_ended_steps; /* all of them are counted too, if there are any */

	/* Summed over its GPUs. */
	int64_t gpu_percent, gpu_mem_bytes;
	bool gpus_in_use;     /* a running step has used them at some time */
	int64_t gpus_used_s;  /* the end of the last ended step that may have */
	struct gpu_use *gpus; /* from their own tool */
	size_t gpu_count;
};

#define JOB_SAMPLE_UNKNOWN \
	((struct job_sample){.cpu_ms = UNKNOWN, \
			     .mem_bytes = UNKNOWN, \
			     .peak_mem_bytes = UNKNOWN, \
			     .nodes = UNKNOWN, \
			     .gpu_percent = UNKNOWN, \
			     .gpu_mem_bytes = UNKNOWN, \
			     .gpus_used_s = UNKNOWN})

#endif
