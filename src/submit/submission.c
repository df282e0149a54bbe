#include "submit/submission.h"

#include "base/clock.h"
#include "base/text.h"
#include "run/signals.h"
#include "session/capture.h"
#include "session/job_ops.h"
#include "session/transport.h"
#include "submit/confirm.h"
#include "submit/drop_in.h"
#include "submit/kept.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_JOURNAL_BYTES = 1 << 17, GATE_POLL_MS = 200 };

static struct buf journal;

struct submission {
	struct cluster *cluster;
	struct arena arena;
	struct action action; /* its script does not outlast the start */
	struct task capture;
	const char *command;
	struct action_result result;

	struct outgoing outgoing; /* of a job */
	bool at_gate, held_back;
	struct kept_job kept; /* what is known of it before it is sent */
};

const char *submission_journal(void)
{
	return buf_text(&journal);
}

const char *submission_note(struct words argv, struct arena *arena)
{
	int64_t now_s = clock_wall_ms() / 1000;
	const char *line = words_quote_shell(arena, argv);

	while (journal.length > MAX_JOURNAL_BYTES) {
		buf_splice(&journal, 0, strcspn(journal.data, "\n") + 1, "");
	}
	buf_printf(&journal, "%s  %s\n", format_time(now_s, now_s).text, line);
	return line;
}

/* False, with the result filled in, if nothing can be sent from here. */
static bool plan(struct submission *submission, const struct action *action,
		 struct command_spec *command, const char **input)
{
	static const char *const not_live[] = {[CLUSTER_REPLAY] = "this is a recording",
					       [CLUSTER_DEMO] = "this is a demo",
					       [CLUSTER_OFFLINE] = "berth is offline"};
	struct cluster *cluster = submission->cluster;
	const char **message = &submission->result.message;

	if (cluster_mode(cluster) != CLUSTER_LIVE) {
		*message = not_live[cluster_mode(cluster)];
		return false;
	}
	if (!cluster_adapter(cluster)) {
		*message = cluster_scheduler_error(cluster);
		return false;
	}
	*input = cluster_plan_action(cluster, action, &submission->arena, command);
	if (!command->argv.count) {
		*message = arena_printf(&submission->arena, "berth cannot do that on %s",
					cluster_adapter(cluster)->title);
		return false;
	}
	submission->command =
		command->refusal ? NULL : submission_note(command->argv, &submission->arena);
	command->directory = command->is_request ? NULL : action->directory;
	return true;
}

static struct submission *submission_new(struct cluster *cluster, enum action_kind kind)
{
	struct submission *submission = xcalloc(1, sizeof *submission);

	submission->cluster = cluster;
	submission->action.kind = kind;
	submission->result.outcome = ACTION_NOT_SENT;
	return submission;
}

struct submission *submission_start(struct cluster *cluster, const struct action *action)
{
	struct submission *submission = submission_new(cluster, action->kind);
	struct command_spec command = {0};
	const char *input;

	submission->action.jobs = action->jobs;
	submission->action.change = action->change;
	if (plan(submission, action, &command, &input)) {
		capture_start(&submission->capture, cluster, &command, input);
	}
	return submission;
}

/* Notes what has to be kept of the job that COMMAND is about to send. */
static void prepare_copy(struct submission *submission, const struct command_spec *command,
			 const char *name)
{
	const struct cluster *cluster = submission->cluster;
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct arena *arena = &submission->arena;
	struct kept_job *kept = &submission->kept;
	const char *path = submission->outgoing.job.path, *file = path ? basename(path) : NULL;
	char here[PATH_MAX];

	kept->sent = submission->outgoing.job;
	kept->name = ops->names_jobs_by_program ? NULL : text_or(name, file);
	kept->command = words_join(arena, command->argv, " ");
	kept->sent_s = clock_wall_ms() / 1000;
	if (ops->shaping_variables) {
		kept->sent.variables = ops->shaping_variables(
			kept->sent.script,
			outgoing_environment(cluster, &submission->outgoing, arena), arena);
	}
	if (!kept->sent.directory && (cluster_is_here(cluster) || command->is_request)) {
		kept->sent.directory = arena_strdup(arena, getcwd(here, sizeof here));
	}
}

static void dispatch_job(struct submission *submission, const char *name)
{
	const struct sent_job *job = &submission->outgoing.job;
	/* A command takes arguments for a script only after a path. */
	bool by_stdin = !job->path && job->arguments.count;
	struct action action = {.kind = ACTION_SUBMIT,
				.path = by_stdin ? "/dev/stdin" : job->path,
				.text = job->script,
				.arguments = job->arguments,
				.directory = job->directory};
	struct command_spec command = {0};
	const char *input;

	if (!plan(submission, &action, &command, &input)) {
		return;
	}
	outgoing_prepare_step(submission->cluster, &submission->outgoing, &command,
			      &submission->arena);
	/* There, sbatch may be "berth sbatch", which cannot tell that this job has been checked. */
	if (submission->outgoing.gate.forced && !cluster_is_here(submission->cluster) &&
	    !command.is_request) {
		words_add(&command.set_variables, &submission->arena, FORCE_VARIABLE "=1");
	}
	prepare_copy(submission, &command, name);
	capture_start(&submission->capture, submission->cluster, &command,
		      by_stdin ? job->script : input);
}

static void pass_gate(struct submission *submission)
{
	struct outgoing *outgoing = &submission->outgoing;
	SCOPED(arena_fini) struct arena scratch = {0};

	while (submission->at_gate && !gate_is_waiting(&outgoing->gate, submission->cluster)) {
		struct confirming confirming = {.cluster = submission->cluster,
						.arena = &scratch,
						.only_recalls = outgoing->gate.forced};
		struct review review = confirm_review(
			&confirming, outgoing,
			outgoing_review(submission->cluster, outgoing, NULL, &scratch));

		if (confirming.is_waiting ||
		    (review.result.awaits_files && !outgoing->gate.forced)) {
			break;
		}
		enum gate_answer answer =
			gate_ask(&outgoing->gate, submission->cluster, &review.result);

		submission->at_gate = answer == GATE_REREADING;
		if (answer == GATE_SHUT) {
			submission->held_back = true;
			submission->result.message = check_result_cannot_run(&review.result)
							     ? "it would not run"
							     : "it would start, then fail";
		} else if (answer == GATE_OPEN && outgoing->command.count) {
			submission->result.outcome = ACTION_DONE;
		} else if (answer == GATE_OPEN) {
			dispatch_job(submission,
				     arena_strdup(&submission->arena, review.request.name));
		}
	}
}

struct submission *submission_send(struct cluster *cluster, const struct outgoing *job)
{
	struct submission *submission = submission_new(cluster, ACTION_SUBMIT);

	submission->outgoing = outgoing_copy(job, &submission->arena);
	submission->at_gate = true;
	pass_gate(submission);
	return submission;
}

bool submission_was_held_back(const struct submission *submission)
{
	return submission->held_back;
}

/* The job is already queued, so a failure to save the copy is only a warning. */
static void keep_copy(struct submission *submission)
{
	struct action_result *result = &submission->result;
	struct kept_job kept = kept_start(submission->cluster, result->job_id, &submission->arena);
	struct error err;

	kept.name = submission->kept.name;
	kept.command = submission->kept.command;
	kept.form = submission->outgoing.form;
	kept.sent = submission->kept.sent;
	kept.sent_s = submission->kept.sent_s;
	kept.answered_s = clock_wall_ms() / 1000;
	if (!kept_save(&kept, cluster_is_watched(submission->cluster), &err)) {
		result->message = arena_printf(
			&submission->arena, "%s%sberth could not keep a copy of it (%s).",
			text_or(result->message, ""), result->message ? "; " : "", err.text);
	}
}

static void end(struct submission *submission)
{
	task_fini(&submission->capture);
	if (submission->result.outcome == ACTION_DONE ||
	    submission->result.outcome == ACTION_UNKNOWN) {
		cluster_note_action(submission->cluster);
	}
}

const struct action_result *submission_result(struct submission *submission)
{
	const struct task *capture = &submission->capture;

	pass_gate(submission);
	if (task_has_ended(capture)) {
		submission->result =
			cluster_adapter(submission->cluster)
				->finish_action(&submission->action, buf_text(&capture->output),
						&capture->child->end, &submission->arena);
		if (submission->kept.sent.script && submission->result.job_id) {
			keep_copy(submission);
		}
		end(submission);
	}
	return capture->child || submission->at_gate ? NULL : &submission->result;
}

const struct action_result *submission_await(struct submission *submission)
{
	while (!submission_result(submission)) {
		if (!signals_quit()) {
			children_wait(-1, submission->at_gate ? GATE_POLL_MS : INT32_MAX);
		}
		if (signals_quit() && !task_has_ended(&submission->capture)) {
			submission->result = (struct action_result){
				.outcome = submission->at_gate ? ACTION_NOT_SENT : ACTION_UNKNOWN,
				.message = "berth was interrupted"};
			submission->at_gate = false;
			end(submission);
		}
	}
	return &submission->result;
}

const char *submission_command(const struct submission *submission)
{
	return submission->command;
}

const char *submission_describe(const struct action_result *result, struct arena *arena)
{
	const char *message = text_or(result->message, "");

	switch (result->outcome) {
	case ACTION_DONE:
		return arena_printf(arena, "Submitted job %s.%s%s", result->job_id,
				    *message ? " " : "", message);
	case ACTION_REFUSED:
		return arena_printf(arena, "The scheduler refused the job: %s", message);
	case ACTION_NOT_SENT:
		return arena_printf(arena, "Nothing was submitted: %s.", message);
	default:
		return arena_printf(
			arena,
			"Submission outcome unknown: %s. The job may still have been queued, so "
			"berth does not try again. Check your jobs before you submit it again.",
			message);
	}
}

void submission_free(struct submission *submission)
{
	if (submission) {
		task_fini(&submission->capture);
		arena_fini(&submission->arena);
		free(submission);
	}
}
