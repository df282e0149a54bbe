/* A scheduler's own rules: who may use a queue, and what becomes of a script. None does I/O. */
#ifndef BERTH_ADAPTER_RULES_H
#define BERTH_ADAPTER_RULES_H

#include "base/error.h"
#include "check/report.h"
#include "model/file_access.h"
#include "model/filter_rules.h"
#include "model/snapshot.h"

enum access { ACCESS_UNKNOWN, ACCESS_OPEN, ACCESS_CLOSED };

/* An account and QOS under which the user may use a queue; either is NULL if there is none. */
struct account_qos {
	const char *account, *qos;
	bool is_default;      /* what a job gets without asking */
	bool has_default_qos; /* which the account gets without asking */
};

/* The user's access to a queue. */
struct queue_access {
	enum access access;
	const char *why; /* it is closed or unknown, or what it takes to get in; or NULL */
	bool by_route;	 /* it is closed, but a routing queue may pass the user's jobs to it */
	struct account_qos *account_qos; /* the default first */
	size_t account_qos_count;
	struct limit max_wall_s; /* for the first account and QOS */
	bool whole_nodes;
	enum preemption preemption;
};

/* A script, and what it would be submitted with. */
struct check_input {
	const struct facts *facts;
	const char *text; /* ends in NUL, but may hold others */
	size_t length;
	char *const *environment; /* NULL for an empty one */
	bool skips_start;	  /* do not work out whether it fits what is free now */

	const struct filter_rules *filter; /* as the site's profile states them, or NULL */
	const struct dry_run *dry_run;	   /* the scheduler's answer about this very job, or NULL */
	struct imposed imposed;		   /* what the adapter has made of those two */

	const char *path;	   /* where the script is, or NULL */
	const struct files *files; /* NULL where none can be looked at */
	bool files_are_sure;	   /* they are the cluster's, so what is not there is missing */
};

/* How a scheduler's users know a field, where that is not as usual. */
struct field_words {
	bool unsupported;
	bool is_expression; /* rather than names that the cluster lists */
	const char *label;  /* NULL for the usual */
	const char *help;   /* the same; giving it declares a field that is not FIELD_COMMON */
};

/* How the commands of a new script start a job's tasks. */
struct launch {
	const char *setup;	  /* a line of bash that any launcher needs first; or NULL */
	const char *prefix;	  /* put before a program, it starts that once for each task */
	const char *prefix_setup; /* a line that only PREFIX needs; or NULL */
	/* In place of PREFIX and both lines, where it cannot start an MPI program; or NULL. */
	const char *mpi_prefix, *mpi_setup;
	const char *cpus; /* of each task, where the scheduler's variable is wrong; or NULL */
};

struct body_job;
struct typed_command;

struct rules {
	const struct field_words *fields; /* one for each field, or NULL */
	const char *extension;		  /* of a script's name; NULL for ".sh" */
	const char *interactive_option;	  /* before each setting in that command; NULL for "--" */
	/* Declares fields that are not FIELD_COMMON, as FIELDS can. May be NULL. */
	bool (*has_field)(enum field field);

	struct queue_access (*queue_access)(const struct facts *facts, const struct queue *queue,
					    struct arena *arena);
	/* The limits on a job under that account and QOS, once precedence is applied. */
	struct tres_limits (*limits)(const struct facts *facts, const struct queue *queue,
				     const struct account_qos *account_qos, struct arena *arena);
	/* How much of LIMIT, one of those limits, is in use; UNKNOWN if hidden or not counted. */
	int64_t (*in_use)(const struct facts *facts, const struct queue *queue,
			  const struct account_qos *account_qos, const struct tres_limit *limit);

	/* What the text alone asks for. */
	struct request (*read)(const struct check_input *input, struct arena *arena);
	/* Fills REPORT, and gives the request as the scheduler would take it. */
	struct request (*check)(const struct check_input *input, struct report *report);
	/*
	 * Tells what the script's commands would start with (check/body.h), after CHECK has filled
	 * REPORT. NULL where a job is not a shell script.
	 */
	void (*describe_job)(const struct check_input *input, struct report *report,
			     struct body_job *job);
	/* Reads the command line of one of its own submit commands; false for another program. */
	bool (*read_command)(const struct facts *facts, struct words argv, struct arena *arena,
			     struct typed_command *command);
	/*
	 * Whether a pending job of the user's can ever start: "never" only on proof, and unknown
	 * where there is cause for doubt. If NULL, the job's request is checked as a new one.
	 */
	void (*check_queued)(const struct facts *facts, const struct job *job,
			     struct report *report);
	/* A script for REQUEST: ORIGINAL's text, edited, or a new one if that text is NULL. */
	const char *(*write)(const struct check_input *original, const struct request *request,
			     struct arena *arena, enum field *fault, struct error *err);
	/* The command that runs REQUEST on a terminal; SHELL runs its body, or is the job. */
	struct words (*interactive)(const struct request *request, const char *shell,
				    struct arena *arena);
	/* How REQUEST's tasks are started; NULL if a job is always one process. */
	struct launch (*launch)(const struct facts *facts, const struct request *request,
				struct arena *arena);
	/* Whether it can be left to spread a total of GPUs over the nodes; NULL if it never can. */
	bool (*takes_gpu_total)(const struct facts *facts);
};

/* How many processes the first part of REQUEST has. */
int64_t request_processes(const struct request *request);

/* In both, RULES may be NULL for a scheduler that has only the common fields. */
struct field_words rules_field_words(const struct rules *rules, enum field field);
bool rules_have_field(const struct rules *rules, enum field field);

#endif
