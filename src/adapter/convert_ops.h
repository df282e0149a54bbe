/* What converting a job to or from one scheduler needs, besides parsing and writing its request. */
#ifndef BERTH_ADAPTER_CONVERT_OPS_H
#define BERTH_ADAPTER_CONVERT_OPS_H

#include "adapter/script_text.h"

/* What a running job can learn from its environment. */
enum job_variable {
	VARIABLE_JOB_ID,
	VARIABLE_ARRAY_ID,
	VARIABLE_TASK, /* its index in an array */
	VARIABLE_NAME,
	VARIABLE_QUEUE,
	VARIABLE_SUBMIT_DIRECTORY,
	VARIABLE_SUBMIT_HOST,
	VARIABLE_NODE_COUNT,
	VARIABLE_NODE_LIST,
	VARIABLE_NODE_FILE, /* with a line for each process */
	VARIABLE_PROCESSES,
	VARIABLE_PROCESSES_ON_NODE,
	VARIABLE_CPUS,
	VARIABLE_CPUS_ON_NODE,
	VARIABLE_CPUS_PER_PROCESS,
	VARIABLE_COUNT
};

struct variable_source {
	const char *names;	/* with blanks between, the usual one first; or NULL */
	const char *expression; /* of the shell, that gives it where there is no name; or NULL */
};

/* Options that schedulers share, but for which a request has no member. */
enum job_extra {
	EXTRA_ERRORS, /* a path; without one, errors go with the output */
	EXTRA_MAIL_TO,
	EXTRA_MAIL_WHEN, /* of the letters "b" for beginning, "e" for end and "a" for failure */
	EXTRA_DIRECTORY,
	EXTRA_HOLD,
	EXTRA_ENVIRONMENT, /* the job inherits the environment of the submission */
	EXTRA_COUNT
};

struct omission {
	const char *what, *why;
};

/*
 * A job being converted. Between import and export, its paths take %j, %x, %A, %a and %% as Slurm's
 * do, and its features are plain names joined by "&".
 */
struct converted_job {
	struct arena *arena;
	const char *text; /* of the original */
	struct request request;
	const char *extras[EXTRA_COUNT]; /* NULL if not asked for; "" for a flag */
	const char *interpreter;	 /* what follows "#!"; NULL for bash */
	struct omission *omissions;
	size_t omission_count;
	bool changes_job;   /* without what was left out, its tasks would do something else */
	struct words notes; /* sentences on what was converted, but should be checked */
};

struct convert_ops {
	/* How many signs TEXT has of being written for this scheduler. */
	size_t (*signs)(const char *text);
	const char *mark; /* that starts a directive, or NULL if its files are no scripts */

	struct variable_source variables[VARIABLE_COUNT];
	const char *variable_prefix; /* of all that it sets */
	const char *launcher;	     /* if it has its own, which no other cluster has */
	const char *commands;	     /* its other ones, with blanks between */

	const char *extra_keys[EXTRA_COUNT]; /* in request.native; NULL for what it lacks */
	/* From its own syntax to the neutral one, and back. */
	void (*import_job)(struct converted_job *converted);
	void (*export_job)(struct converted_job *converted);
	/* The new FILE with the request's natives in it; NULL if the rules write those. */
	const char *(*finish)(struct converted_job *converted, const char *file);
};

/* Records that WHAT is left out of the new job. */
void converted_omit(struct converted_job *converted, const char *what, const char *why);
/* The same, where leaving WHAT out changes what the job does. */
void converted_change(struct converted_job *converted, const char *what, const char *why);
void converted_note(struct converted_job *converted, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes KEY out of the request's natives. Gives its value, "" if it has none, or NULL. */
const char *converted_remove_native(struct converted_job *converted, const char *key);
/* Puts LINE before the commands. */
void converted_prepend(struct converted_job *converted, const char *line);
/* How many lines of TEXT start with MARK, blanks aside. */
size_t count_marked_lines(const char *text, const char *mark);

#endif
