/* What sstat and sacct have in common in telling what a step used. */
#ifndef BERTH_ADAPTER_SLURM_READ_STEP_USAGE_H
#define BERTH_ADAPTER_SLURM_READ_STEP_USAGE_H

#include "base/map.h"
#include "base/units.h"
#include "model/snapshot.h"

/* A TRESUsageIn field under --noconvert. What it lacks is UNKNOWN. */
struct step_usage {
	int64_t cpu_ms, mem_bytes, gpu_percent, gpu_mem_bytes;
};

struct step_usage step_usage_read(const char *text);
/* "[D-][H:]M:S[.mmm]". */
int64_t step_cpu_ms(const char *text);
/* Whether gres/gpuutil can be believed for JOB. */
bool step_gpus_are_measured(const struct facts *facts, const struct job *job);

/* The nodes of a job on which its steps were measured. Zeroed, there are none. */
struct step_nodes {
	struct label first; /* most jobs have one step on too few, so that needs no map */
	struct map names;   /* until it has them all */
	int64_t count;
};

/* Adds the NODES of the step ID, which has used CPU_MS. */
void step_nodes_add(struct step_nodes *measured, const struct job *job, const char *id,
		    const char *nodes, int64_t cpu_ms, struct arena *arena);

#endif
