/* What a scheduler can tell of one job, or do to it. Any member may be NULL; none does I/O. */
#ifndef BERTH_ADAPTER_JOB_OPS_H
#define BERTH_ADAPTER_JOB_OPS_H

#include "model/request.h"
#include "run/query.h"

struct action;
struct check_input;
struct job_set;

/* A reason for waiting, in sentences. Either may be NULL. */
struct explanation {
	const char *meaning, *fix_text;
};

/* What has to change before a held job is released. */
struct hold_cause {
	enum field short_of; /* what it ran out of; or FIELD_NONE */
	bool needs_repair;   /* released as it is, it would be held again */
	bool needs_staff;    /* its owner may not release it */
};

/* What an action on one record of a list does to the rest of its array or group. */
enum reach {
	REACH_OWN,
	REACH_ONLY_WITH_GROUP, /* the scheduler takes no id for it but that of its group */
	REACH_WHOLE_GROUP,     /* all of its group goes with it */
};

/* A script that makes only some of the jobs of another. */
struct task_subset {
	const char *script; /* NULL if there can be none; DOUBT then says why */
	const char *doubt;  /* why they may not be the same jobs, in sentences; or NULL */
	int64_t total;	    /* of the jobs that the other script made */
};

/* A dependency on another job. */
struct job_dependency {
	const char *job;
	const char *until; /* as "to succeed" */
	bool of_success;   /* it is not met if that job fails */
	bool failed;	   /* that can no longer happen */
};

struct job_dependencies {
	struct job_dependency *items;
	size_t count;
	bool any; /* one of them is enough */
};

/* A file that a job's script may have come from. */
struct script_file {
	const char *path, *text;
	bool changed; /* since the job was submitted, or perhaps so */
};

/* What berth itself sent. */
struct sent_job {
	const char *script;
	const char *path;	/* of the script's file; NULL if it had none */
	const char *directory;	/* that it was sent from; NULL for the login's own */
	struct words arguments; /* for the script */
	struct words variables; /* "NAME=value", of those that shaped the job */
};

/* What could be found out about how a job was submitted. Any member may be missing. */
struct job_origin {
	const struct sent_job *sent;
	const char *script;	   /* berth's copy, or the scheduler's */
	const char *command;	   /* the submit line, as the scheduler records it */
	struct native record;	   /* what the job really had, in the adapter's own keys */
	struct script_file *files; /* those that exist */
	size_t file_count;
};

/* A job as it can be sent again, with its command line's options written into the script. */
struct restated {
	const char *script; /* NULL if there is too little to go on */
	const char *directory;
	struct words arguments;
	struct words variables; /* "NAME=value", in place of this shell's option variables */
	struct words notes;
	/* Sentences on why it may not be the same job, so that it is not to be sent; or NULL. */
	const char *doubt;
	bool arguments_in_doubt; /* only their words are known, not how they were quoted */
	bool count_in_doubt;	 /* a count of CPUs may have been part of the value before it */
	const struct script_file *file; /* that the job was submitted by, if that is known */
};

/* What berth sent, or else the one file that the scheduler names, with nothing added. */
struct restated restated_plainly(const struct job *job, const struct job_origin *origin);

struct log_name {
	const char *path;
	const char *glob; /* of sh, for where PATH does not exist and was partly a guess; or NULL */
};

enum query_plan { PLAN_NONE_LEFT, PLAN_SKIPPED, PLAN_MADE };

struct job_sample;

/* What is asked to learn what a running job uses. */
enum sample_query { SAMPLE_RUNNING_STEPS, SAMPLE_ENDED_STEPS, SAMPLE_GPUS, SAMPLE_QUERY_COUNT };

struct job_ops {
	struct explanation (*explain)(const struct job *job);
	struct job_dependencies (*needs)(const struct job *job, struct arena *arena);
	/* JOB's dependencies, with each failed job replaced by its entry in NEW_IDS. */
	const char *(*repoint)(const struct job *job, struct native new_ids, struct arena *arena);
	/* Whether a waiting job can be given all of CHANGE. Without this, only its time can. */
	bool (*can_change)(const struct request *change);
	/* Why ACTION cannot be done to JOB, or would have no effect on it; or NULL. */
	const char *(*obstacle)(const struct action *action, const struct job *job);
	enum reach (*reach)(const struct action *action, const struct job *job);
	struct hold_cause (*hold_cause)(const struct job *job);
	bool needs_queued_ids;	 /* no action is sent with an id that is not in the queue */
	bool holds_running_jobs; /* by stopping them */
	bool forgets_ended_jobs; /* at once, so that only its history can tell that one has ended */

	/* What makes up a waiting job's priority, as "age 12 and fair share 3,333"; or NULL. */
	void (*plan_priority)(const struct job *job, struct arena *arena,
			      struct command_spec *command);
	const char *(*read_priority)(const char *output, struct arena *arena);

	/* The queries, from ATTEMPT 0, that add to ORIGIN. Only a successful one is read. */
	enum query_plan (*plan_origin_query)(const struct facts *facts, const struct job *job,
					     const struct job_origin *origin, int attempt,
					     struct arena *arena, struct command_spec *command);
	void (*read_origin_reply)(const struct job *job, int attempt, const char *output,
				  struct job_origin *origin, struct arena *arena);
	/* The paths that its script may have had. Without this, the one in the job's detail. */
	struct words (*script_paths)(const struct job *job, const struct job_origin *origin,
				     struct arena *arena);
	const char *script_mark;    /* what every script starts with */
	bool names_jobs_by_program; /* rather than by the script's file */

	/* The starts of the variables that act as options of a submission, ended by NULL. */
	const char *const *option_variables;
	/* The entries of ENVIRONMENT that shape the job of SCRIPT. */
	struct words (*shaping_variables)(const char *script, char *const *environment,
					  struct arena *arena);
	/* ENVIRONMENT is what a submission would inherit now. */
	struct restated (*restate)(const struct facts *facts, const struct job *job,
				   const struct job_origin *origin, char *const *environment,
				   struct arena *arena);
	/* Without these, a running job's use is that in its detail. COMMAND may be left empty. */
	void (*plan_sample)(const struct facts *facts, const struct job *job,
			    enum sample_query query, struct arena *arena,
			    struct command_spec *command);
	void (*read_sample)(const struct facts *facts, const struct job *job,
			    enum sample_query query, const char *output, struct job_sample *sample,
			    struct arena *arena);
	/* SCRIPT with ARGUMENTS and DIRECTORY written into it; NULL if it cannot hold them. */
	const char *(*embed)(const char *script, struct words arguments, const char *directory,
			     struct arena *arena);

	/* Where an array cannot choose tasks: INPUT, sent from DIRECTORY, for only JOBS. */
	struct task_subset (*keep_tasks)(const struct check_input *input, const char *directory,
					 const struct job_set *jobs, struct arena *arena);

	/* Where a started job writes. ORIGIN is looked for only if the job's detail has no path. */
	struct log_name (*log_name)(const struct facts *facts, const struct job *job,
				    const struct job_origin *origin, bool errors,
				    struct arena *arena);
	/* The command that prints the end of a log that is still on its node; or no words. */
	struct words (*peek_log)(const struct job *job, bool errors, struct arena *arena);
	/* The command that runs SHELL inside a running job, on the terminal. */
	struct words (*shell)(const struct job *job, const char *shell, struct arena *arena);
};

#endif
