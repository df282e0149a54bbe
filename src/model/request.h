/* What a job asks for, in no scheduler's syntax. A zero or NULL member was not asked for. */
#ifndef BERTH_MODEL_REQUEST_H
#define BERTH_MODEL_REQUEST_H

#include "model/limit.h"
#include "model/native.h"
#include "model/queue.h"

/* What a form can set, a finding can point at and a fix can change. Scripts keep this order. */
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
	FIELD_GPU_TYPE, /* findings point at FIELD_GPUS */
	FIELD_FEATURES,
	FIELD_WHOLE_NODES,
	FIELD_TIME,
	FIELD_ARRAY,
	FIELD_OUTPUT,
	FIELD_REQUEUE,
	FIELD_DEPENDENCY,
	FIELD_GPU_CAPABILITY,
	FIELD_GPU_MEMORY,
	FIELD_GPU_CUDA,
	FIELD_DISK,
	FIELD_CONTAINER,
	FIELD_INPUTS,
	FIELD_OUTPUTS,
	FIELD_COMMAND,
	FIELD_MODULES,
	FIELD_CONDA,
	FIELD_CACHES,
	FIELD_CSV,
	FIELD_PARTS,
	FIELD_OPTIONS,
	FIELD_BODY, /* all of a script's commands; no form has it */
	FIELD_COUNT
};

enum gpus_per { GPUS_PER_NODE, GPUS_PER_JOB, GPUS_PER_TASK, GPUS_PER_SOCKET };

struct gpu_request {
	int64_t count;
	const char *type; /* NULL for any */
	enum gpus_per per;
};

/* The minimum that each GPU must have. */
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

	/* Only for a scheduler that declares these fields. */
	struct gpu_needs gpu_needs;
	int64_t disk_bytes;
	const char *container;	/* an image that the scheduler itself starts */
	const char *inputs;	/* files sent along with the job, with commas */
	const char *outputs;	/* files brought back when it ends, with commas */
	const char *dependency; /* the jobs to wait for, in the scheduler's syntax */

	size_t lines[FIELD_COUNT];  /* where a script set each field, from 1; 0 if it did not */
	struct native native;	    /* the options that no member stands for */
	struct words narrowing;	    /* the keys of those that can keep a job from running */
	struct words dropped;	    /* the keys of those to take out of a script that is edited */
	struct words added;	    /* the keys of those to put into it, or to change there */
	const struct request *next; /* the next component of a heterogeneous job */
};

enum field_type {
	TYPE_NONE,
	TYPE_TEXT, /* long, so a form edits it in place */
	TYPE_WORD, /* short text */
	TYPE_NAME, /* of something on the cluster, so a form offers choices */
	TYPE_FLAG,
	TYPE_COUNT,
	TYPE_SIZE,
	TYPE_MEMORY,
	TYPE_TIME,
};

enum {
	FIELD_COMMON = 1,      /* every scheduler has it, unless it says otherwise */
	FIELD_IN_COMMANDS = 2, /* berth writes commands for it, unless the scheduler declares it */
	FIELD_ON_DEMAND = 4,   /* a form shows it only if its template or an option sets it */
	FIELD_BATCH_ONLY = 8,  /* an interactive job cannot have it */
	FIELD_PUBLIC = 16,     /* its text identifies no one, so anonymizing keeps it */
};

/* One field: in the form, as an option of "berth new", and in templates and drafts. */
struct field_spec {
	enum field field;
	const char *key; /* the YAML key and the long option; it never changes */
	const char *label;
	enum field_type type;
	size_t offset; /* of its member in struct request; SIZE_MAX if it has none */
	unsigned flags;
	const char *help; /* one line of the form; NULL if the scheduler must give it */
	const char *noun; /* in a sentence; NULL for the key */
	struct {
		const char *aliases; /* with "|" between, or NULL */
		char letter;	     /* or 0 */
		const char *value;   /* what --help calls the value; NULL for a flag */
		const char *help;    /* NULL if the field is not an option */
	} option;
};

/* In the form's order. A NULL key ends it. */
extern const struct field_spec field_specs[];

/* FIELD_NONE and FIELD_BODY give the empty entry that ends the table. */
const struct field_spec *field_spec(enum field field);

/* NULL if FIELD is unset, or is not text. */
const char *request_text(const struct request *request, enum field field);
/* TEXT is borrowed. False if FIELD is not text. */
bool request_set_text(struct request *request, enum field field, const char *text);
/* Seconds, bytes, a count, an array's tasks, or 1 for a flag. 0 if FIELD is unset, or is text. */
int64_t request_amount(const struct request *request, enum field field);
/* An array keeps its first tasks; only that needs ARENA. Other text is left alone. */
void request_set_amount(struct request *request, enum field field, int64_t amount,
			struct arena *arena);

#endif
