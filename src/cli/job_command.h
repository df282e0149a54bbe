/* What the commands about particular jobs share. */
#ifndef BERTH_CLI_JOB_COMMAND_H
#define BERTH_CLI_JOB_COMMAND_H

#include "cli/json.h"
#include "jobs/bulk_action.h"
#include "jobs/resubmit.h"

extern const struct command why_command, logs_command, script_command, shell_command,
	cancel_command, hold_command, release_command, requeue_command, change_command,
	history_command, resubmit_command, wait_command, top_command;

#define YES_OPTION \
	{ \
		"yes", 'y', NULL, "do not ask first" \
	}

/* Complains that TEXT is no job's id. */
enum exit_code not_an_id(struct invocation *call, const char *text);
/* Complains unless each operand could be a job's id. */
bool operands_are_ids(struct invocation *call);
/* Puts the job's plain id in place of each operand that is a SLUID; or else it complains. */
enum exit_code replace_unique_ids(struct invocation *call);
/* Whether there is a terminal to confirm on. */
bool can_ask(void);
/* Reads the user's queue past the cache, since the job may be seconds old. */
void fetch_my_jobs(struct invocation *call);
/* Waits a little for SOURCES that only add to an answer. Their failure goes unreported. */
void fetch_quietly(struct invocation *call, unsigned sources);
/* The same for what the forecast of a start needs and has not been fetched. */
void fetch_for_starts(struct invocation *call);
/* The user's job or array that the operand names, queued or ended; or else it complains. */
enum exit_code find_my_job(struct invocation *call, struct job_set *found);
/* Complains that there is no job ID, or that this could not be found out. */
enum exit_code no_such_job(struct invocation *call, const char *id);
/* Waits until RESUBMIT, which has been started, is no longer working. */
void await_resubmit(struct invocation *call, struct resubmit *resubmit);
enum exit_code verdict_exit_code(enum verdict verdict);
/* Waits for DURATION_MS. A signal that asks berth to end does so here. */
void cli_sleep(int64_t duration_ms);
/* Gives the terminal to ARGV, on the cluster. It complains if that fails. */
enum exit_code run_in_front(struct invocation *call, struct words argv);

/* Runs BULK to its end, asking if need be, and prints the outcome unless JSON is wanted. */
enum exit_code send_bulk(struct invocation *call, struct bulk_action *bulk);
/* The same for ACTION on the user's waiting JOBS; in JSON, it adds a member. */
enum exit_code act_on_waiting(struct invocation *call, const struct action *action,
			      struct job_set jobs);
json_t *bulk_json(const struct bulk_action *bulk, struct arena *arena);
/* How a job ended, as members of OBJECT. */
json_t *with_outcome(json_t *object, const struct job *job);

#endif
