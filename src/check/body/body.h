/*
 * Whether a script's commands will work once its job has started. They are read, never run. A
 * fault is an error only if it is certain to end the job; what is likely is a warning, and what an
 * earlier command or another node could change is left alone.
 */
#ifndef BERTH_CHECK_BODY_BODY_H
#define BERTH_CHECK_BODY_BODY_H

#include "check/report.h"
#include "model/file_access.h"

/* A variable that the scheduler sets for some jobs, and not for this one. */
struct unset_variable {
	const char *name, *cause, *fix;
	bool is_certain;
	bool may_come_later; /* scripts often leave the option to the command line */
};

/* A log that must be opened before the script starts. */
struct job_log {
	const char *path; /* a '%' stands for what is known only then */
	size_t line;
	enum field field;
};

/* A command of the scheduler's own launcher. */
struct job_step {
	size_t program;		  /* the index of the word that it starts; 0 if that is unknown */
	const char *excess, *fix; /* sentences on what it asks for beyond the job; or NULL */
	bool is_certain;
	bool is_malformed; /* a count is no number */
};

/* What the scheduler gives the script. A zeroed member is unknown, and silences its rules. */
struct body_job {
	/* These two are set before the scheduler fills in the rest. */
	const struct request *request;
	const char *submit_directory; /* absolute */

	const char *directory; /* in which it starts */
	const char *shell;     /* for a script with no #! line */
	bool has_other_files;  /* than this node: it runs in a container, or on another cluster */
	bool executes_script;  /* by its #! line, with no shell in between */
	bool inherits_environment;     /* of the submission */
	bool reads_profile;	       /* the user's, which may do anything, before the script */
	bool is_delayed, follows_jobs; /* so its files may yet be made */
	struct native variables;
	struct unset_variable *unset;
	size_t unset_count;
	struct job_log *logs;
	size_t log_count;
	bool makes_log_directories;

	int64_t nodes, gpus_per_node;
	bool may_have_more_gpus;
	const char *launcher, *index_variable; /* to advise; a NULL variable if none is needed */
	/* Reads the WORDS of a command of LAUNCHER. One whose value is unknown is NULL. */
	struct job_step (*read_step)(const struct body_job *job, struct words words,
				     struct arena *arena);
	const void *own; /* for READ_STEP */
};

struct body_input {
	const char *text;
	const struct body_job *job;
	char *const *environment;
	const struct files *files;
	bool files_are_sure; /* they are the cluster's */
};

void body_check(const struct body_input *input, struct report *report);
/* Only the faults that an edit of TEXT fixes, as warnings: for the search for fixes. */
void body_check_text(const char *text, struct report *report);

#endif
