/* One scheduler, as a table of pure operations. Nothing outside src/adapter asks which it is. */
#ifndef BERTH_ADAPTER_ADAPTER_H
#define BERTH_ADAPTER_ADAPTER_H

#include "adapter/convert_ops.h"
#include "adapter/job_ops.h"
#include "adapter/rules.h"
#include "model/budget.h"
#include "run/query.h"

enum action_kind {
	ACTION_SUBMIT,
	ACTION_CANCEL,
	ACTION_HOLD,
	ACTION_RELEASE,
	ACTION_REQUEUE,
	ACTION_CHANGE
};

/* Something that changes the queue. It is never cached, and never tried twice. */
struct action {
	/* Set by the planner. NAME is for a script that has none and is sent as input. */
	const struct facts *facts;
	const char *name, *present_directory;

	enum action_kind kind;
	const char *path; /* of the script; NULL to send TEXT on standard input */
	const char *text;
	struct words arguments; /* for the script */
	struct words command;	/* of an interactive job, for a dry run */
	int64_t within_s;	/* a dry run is to refuse a job that could last longer; or 0 */
	struct words jobs;	/* the ids that any other kind acts on */
	const struct request *change; /* what ACTION_CHANGE sets: the members that are not zero */
	bool drops_needs; /* ACTION_CHANGE also lets it start without the jobs that it depends on */
	const char *needs;     /* or gives it these dependencies instead, from job_ops' repoint */
	const char *directory; /* to run the command in, or NULL; not the adapter's concern */
};

enum action_outcome {
	ACTION_DONE,
	ACTION_REFUSED,
	ACTION_NOT_SENT,
	ACTION_UNKNOWN, /* it may or may not have happened */
};

/* One of several jobs, to which an action was not done. */
struct job_refusal {
	const char *job, *why;
	bool had_ended;
	bool not_found; /* it ended long ago, or never was */
	int64_t tasks;	/* if JOB is only a part of what was named; else 0 */
};

struct action_result {
	enum action_outcome outcome;
	const char *job_id;	      /* once done; as "2;second" if it went to a named cluster */
	const char *message;	      /* the scheduler's error or warning, or NULL */
	struct job_refusal *refusals; /* with ACTION_DONE, it was done to the other jobs */
	size_t refusal_count;
};

struct adapter {
	const char *name;	/* stable: recordings carry it */
	const char *title;	/* "Slurm" */
	const char *queue_word; /* what its users call a queue */

	/* For the commands of a new script: what starts a job's tasks, and its variables. */
	const char *launcher, *cpus_variable, *task_variable;
	const char *task_pattern; /* a task's index in the name of a log */

	/* It is installed if the first of these is on the PATH. Ended by NULL. */
	const char *const *programs;
	/* Where others have a program of that name too: whether its --version is this one's. */
	bool (*owns_version)(const char *printed);
	/* Variables that choose the cluster; the first names a file that must exist, if set. */
	const char *const *variables;
	const char *no_file_word; /* a value of the first that means no file; may be NULL */

	/* Where that file is otherwise, ended by NULL; and the cluster's name in it, or NULL. */
	const char *const *configuration_paths;
	const char *(*configured_name)(char *configuration); /* may be NULL */

	/* Reads the site's other clusters into the settings' native keys; sends ARGV to one. */
	const struct reader *other_clusters;
	struct words (*add_cluster_flag)(struct words argv, const char *other_cluster,
					 struct arena *arena);
	/*
	 * Variables that list such clusters, ended by NULL; or NULL. The first applies to every
	 * command, the second only the submission of a script, and any others interactive jobs.
	 */
	const char *const *cluster_variables;
	const struct adapter *over_rest;   /* the same scheduler through its REST server, or NULL */
	const struct rest_auth *rest_auth; /* how that server takes a token */

	/* NULL for what this scheduler does not report. */
	const struct reader *readers[SOURCE_BALANCE];
	/* Those that spare the controller, and so are outside the cap on polls; also over REST. */
	unsigned database_sources;
	const struct rules *rules;
	const struct convert_ops *convert_ops; /* NULL if its jobs cannot be converted */
	const struct job_ops *job_ops;	       /* may be NULL */

	/* The user's budgets. False if not even their accounts are known. */
	bool (*budgets)(const struct facts *facts, struct arena *arena, struct budget_list *out);
	/* What a started job costs if it runs for SECONDS, or UNKNOWN. May be NULL. */
	int64_t (*job_cost_msu)(const struct facts *facts, const struct job *job, int64_t seconds);

	/* Leaves COMMAND without arguments if this scheduler has no such action. */
	void (*plan_action)(const struct action *action, struct arena *arena,
			    struct command_spec *command);
	struct action_result (*finish_action)(const struct action *action, const char *output,
					      const struct command_end *end, struct arena *arena);
	/* Tests a script from standard input, and queues nothing. NULL if it has no dry run. */
	void (*plan_dry_run)(const struct action *action, struct arena *arena,
			     struct command_spec *command);
	struct dry_run (*finish_dry_run)(const char *output, const struct command_end *end,
					 struct arena *arena);
};

/* In order of preference, ended by NULL. */
extern const struct adapter *const adapters[];

const struct adapter *adapter_find(const char *name);
/* Their names for a message, as "slurm, pbs or condor". */
const char *adapter_choices(struct arena *arena);
/* The one that PROFILE names, by name or title in any case; else the first. NULL for a bad name. */
const struct adapter *adapter_of_profile(const struct profile *profile, struct error *err);
/* ADAPTER, or the one whose over_rest it is: that is the name by which profiles know it. */
const struct adapter *adapter_by_commands(const struct adapter *adapter);

#endif
