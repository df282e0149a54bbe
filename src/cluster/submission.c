#include "cluster/submission.h"

#include "base/text.h"
#include "cluster/reach.h"
#include "run/signals.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 1 << 20 };

struct submission {
	struct cluster *cluster;
	struct arena arena;
	struct action action; /* only its kind outlasts the start */
	struct child *child;
	struct buf output;
	struct action_result result;
};

struct advisor cluster_advisor(const struct cluster *cluster, struct arena *arena)
{
	return (struct advisor){
		/* With no scheduler here, a script's own faults can still be found. */
		.adapter = cluster_adapter(cluster) ? cluster_adapter(cluster) : adapters[0],
		.facts = cluster_facts(cluster),
		.environment = cluster_environment(cluster),
		.local_files = cluster_is_here(cluster),
		.arena = arena,
	};
}

static bool take_output(void *context, const char *bytes, size_t length)
{
	struct buf *output = context;

	buf_append(output, bytes, length);
	return output->length <= MOST_OUTPUT_BYTES;
}

struct submission *submission_start(struct cluster *cluster, const struct action *action)
{
	struct submission *submission = xcalloc(1, sizeof *submission);
	struct step step = {0};

	submission->cluster = cluster;
	submission->action.kind = action->kind;
	submission->result.outcome = ACTION_NOT_SENT;
	if (cluster_mode(cluster) != CLUSTER_LIVE) {
		submission->result.message = cluster_mode(cluster) == CLUSTER_DEMO
						     ? "this is a demo"
					     : cluster_is_recorded(cluster) ? "this is a recording"
									    : "berth is offline";
	} else if (!cluster_adapter(cluster)) {
		submission->result.message = cluster_absence(cluster);
	} else {
		const char *input = cluster_plan_action(cluster, action, &submission->arena, &step);

		submission->child =
			cluster_start(cluster, &step, input, take_output, &submission->output);
	}
	return submission;
}

static void end(struct submission *submission)
{
	child_free(submission->child);
	submission->child = NULL;
	if (submission->result.outcome == ACTION_DONE ||
	    submission->result.outcome == ACTION_UNKNOWN) {
		cluster_note_action(submission->cluster);
	}
}

const struct action_result *submission_result(struct submission *submission)
{
	if (submission->child && submission->child->ended) {
		submission->result =
			cluster_adapter(submission->cluster)
				->finish_action(&submission->action, buf_text(&submission->output),
						&submission->child->end, &submission->arena);
		end(submission);
	}
	return submission->child ? NULL : &submission->result;
}

const struct action_result *submission_await(struct submission *submission)
{
	while (!submission_result(submission)) {
		if (signals_quit()) {
			submission->result = (struct action_result){
				.outcome = ACTION_UNKNOWN, .message = "berth was interrupted"};
			end(submission);
		} else {
			children_wait(-1, INT32_MAX);
		}
	}
	return &submission->result;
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
		return arena_printf(arena,
				    "Submission outcome unknown: %s. The job may have been queued "
				    "all the same, "
				    "so berth does not try again. Look at your jobs before you do.",
				    message);
	}
}

void submission_free(struct submission *submission)
{
	if (submission) {
		child_free(submission->child);
		buf_fini(&submission->output);
		arena_fini(&submission->arena);
		free(submission);
	}
}
