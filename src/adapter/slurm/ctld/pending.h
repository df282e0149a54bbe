/* What slurmctld holds of a pending job, from the fields that squeue prints. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_PENDING_H
#define BERTH_ADAPTER_SLURM_CTLD_PENDING_H

#include "model/job.h"
#include "model/node.h"

/* A member is 0 or NULL where the job does not set it, or an old recording lacks it. */
struct pending_job {
	const char *partitions; /* with commas */
	int64_t min_nodes;
	int64_t estimated_nodes; /* what Slurm would give it on an idle cluster */
	int64_t max_nodes;	 /* also 0 where squeue cannot tell "-N2" from "at least 2" */
	int64_t tasks;		 /* Slurm shows MIN_NODES where none were asked for */
	int64_t tasks_per_node, cpus_per_task;
	int64_t cpus;	       /* as submitted */
	int64_t adjusted_cpus; /* with those that MaxMemPerCPU added in the last partition tried */
	int64_t cpus_per_node, cpus_per_gpu;
	bool one_thread_per_core;
	struct memory memory; /* per node where it could be either; 0 bytes is all of a node's */
	int64_t mem_bytes;    /* in all, as submitted */
	bool memory_may_be_per_cpu;
	int64_t mem_per_gpu_bytes, disk_bytes;
	struct gpu_request gpus;
	int64_t shards; /* on each node */
	struct gres *licenses;
	size_t license_count;
	bool whole_nodes;
	int64_t min_wall_s;
	const char *features, *preferred, *reservation;
	const char *required_nodes, *excluded_nodes; /* host lists */
	const char *tres;			     /* the totals that it was submitted with */
};

/* QUEUED has a record, keyed by squeue's names for the fields. The result points into it. */
struct pending_job slurm_pending_job(const struct job *queued, struct arena *arena);
/* The request that most likely made JOB. It is a guess: nothing is called stuck by it. */
struct request slurm_pending_request(const struct job *job, struct arena *arena);

#endif
