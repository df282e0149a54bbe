#include "cluster/submission.h"

#include "base/clock.h"
#include "base/text.h"
#include "cluster/job/errand.h"
#include "cluster/reach.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JOURNAL_BYTES = 1 << 17 };

static struct buf journal;

struct submission {
	struct cluster *cluster;
	struct arena arena;
	struct action action; /* its script does not outlast the start */
	struct errand errand;
	const char *command;
	struct action_result result;
};

const char *submission_journal(void)
{
	return buf_text(&journal);
}

const char *submission_note(struct words argv, struct arena *arena)
{
	int64_t now_s = clock_wall_ms() / 1000;
	struct buf line = {0};

	for (size_t i = 0; i < argv.count; i++) {
		buf_separate(&line, " ");
		text_quote_shell(&line, argv.items[i]);
	}
	while (journal.length > MOST_JOURNAL_BYTES) {
		buf_splice(&journal, 0, strcspn(journal.data, "\n") + 1, "");
	}
	buf_printf(&journal, "%s  %s\n", format_time(now_s, now_s).text, buf_text(&line));
	return buf_finish(&line, arena);
}

static void dispatch(struct submission *submission, const struct action *action)
{
	const struct adapter *adapter = cluster_adapter(submission->cluster);
	struct arena *arena = &submission->arena;
	struct step step = {0};
	const char *input = cluster_plan_action(submission->cluster, action, arena, &step);

	if (!step.argv.count) {
		submission->result.message =
			arena_printf(arena, "berth cannot do that on %s", adapter->title);
		return;
	}
	submission->command = submission_note(step.argv, arena);
	step.directory = step.is_request ? NULL : action->directory;
	errand_start(&submission->errand, submission->cluster, &step, input);
}

struct submission *submission_start(struct cluster *cluster, const struct action *action)
{
	struct submission *submission = xcalloc(1, sizeof *submission);

	submission->cluster = cluster;
	submission->action = (struct action){
		.kind = action->kind, .jobs = action->jobs, .change = action->change};
	submission->result.outcome = ACTION_NOT_SENT;
	if (cluster_mode(cluster) != CLUSTER_LIVE) {
		submission->result.message = cluster_mode(cluster) == CLUSTER_DEMO
						     ? "this is a demo"
					     : cluster_is_recorded(cluster) ? "this is a recording"
									    : "berth is offline";
	} else if (!cluster_adapter(cluster)) {
		submission->result.message = cluster_absence(cluster);
	} else {
		dispatch(submission, action);
	}
	return submission;
}

static void end(struct submission *submission)
{
	errand_fini(&submission->errand);
	if (submission->result.outcome == ACTION_DONE ||
	    submission->result.outcome == ACTION_UNKNOWN) {
		cluster_note_action(submission->cluster);
	}
}

const struct action_result *submission_result(struct submission *submission)
{
	const struct errand *errand = &submission->errand;

	if (errand_has_ended(errand)) {
		submission->result =
			cluster_adapter(submission->cluster)
				->finish_action(&submission->action, buf_text(&errand->output),
						&errand->child->end, &submission->arena);
		end(submission);
	}
	return errand->child ? NULL : &submission->result;
}

const struct action_result *submission_await(struct submission *submission)
{
	while (!submission_result(submission)) {
		if (!errands_wait() && !errand_has_ended(&submission->errand)) {
			submission->result = (struct action_result){
				.outcome = ACTION_UNKNOWN, .message = "berth was interrupted"};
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
			"Submission outcome unknown: %s. The job may have been queued all the "
			"same, so berth does not try again. Look at your jobs before you do.",
			message);
	}
}

void submission_free(struct submission *submission)
{
	if (submission) {
		errand_fini(&submission->errand);
		arena_fini(&submission->arena);
		free(submission);
	}
}
