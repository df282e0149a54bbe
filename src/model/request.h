/* What a job asks for, in no scheduler's syntax. A zero or NULL member was not asked for. */
#ifndef BERTH_MODEL_REQUEST_H
#define BERTH_MODEL_REQUEST_H

#include "model/limit.h"
#include "model/native.h"
#include "model/queue.h"

/* The parts of a request that a finding can point at and a fix can change. */
enum field {
	FIELD_NONE,
	FIELD_NAME,
	FIELD_QUEUE,
	FIELD_ACCOUNT,
	FIELD_QOS,
	FIELD_NODES,
	FIELD_TASKS,
	FIELD_TASKS_PER_NODE,
	FIELD_CPUS,
	FIELD_MEMORY,
	FIELD_GPUS,
	FIELD_FEATURES,
	FIELD_WHOLE_NODES,
	FIELD_TIME,
	FIELD_ARRAY,
	FIELD_OUTPUT,
	FIELD_REQUEUE,
	FIELD_GPU_CAPABILITY,
	FIELD_GPU_MEMORY,
	FIELD_GPU_CUDA,
	FIELD_DISK,
	FIELD_CONTAINER,
	FIELD_INPUTS,
	FIELD_BODY,
	FIELD_COUNT
};

enum gpus_per { GPUS_PER_NODE, GPUS_PER_JOB, GPUS_PER_TASK, GPUS_PER_SOCKET };

struct gpu_request {
	int64_t count;
	const char *type; /* NULL for any */
	enum gpus_per per;
};

/* The least that each GPU must have. */
struct gpu_needs {
	const char *capability, *cuda; /* as "8.0"; CUDA is what its driver must support */
	int64_t mem_bytes;
};

struct request {
	const char *name;
	const char *queue; /* or several, with commas */
	const char *account, *qos;
	int64_t nodes, max_nodes; /* max_nodes only where a range is given */
	int64_t tasks, tasks_per_node, cpus_per_task;
	struct memory memory; /* 0 bytes is all that the node has */
	struct gpu_request gpus;
	const char *features; /* an expression in the scheduler's syntax */
	bool whole_nodes;
	int64_t wall_s;	   /* INT64_MAX asks for no limit */
	const char *array; /* as "1-10", "1,3,5-9:2" or "0-99%4" */
	const char *output;
	bool requeue;
	const char *body; /* the commands */

	/* Only for a scheduler whose rules have words for these fields. */
	struct gpu_needs gpu_needs;
	int64_t disk_bytes;
	const char *container; /* an image that the scheduler itself starts */
	const char *inputs;    /* files sent along with the job, with commas */

	size_t lines[FIELD_COUNT];  /* where a script set each field, from 1; 0 if it did not */
	struct native native;	    /* the options that no member stands for */
	struct words narrowing;	    /* the keys of those that can keep a job from running */
	struct words dropped;	    /* the keys of those to take out of a script that is edited */
	const struct request *next; /* the next part of a job of unlike parts */
};

#endif
