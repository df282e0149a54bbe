/* Submitting and cancelling. */
#include "adapter/action_end.h"
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"

#include <string.h>

enum { SILENCE_MS = 45000 };

/* After any of these the controller may have acted anyway. */
static const char *const lost_replies[] = {"timed out",	   "Zero Bytes",       "receive failure",
					   "send failure", "shutdown failure", NULL};

static const char *job_path(int api, const char *job, struct arena *arena)
{
	return arena_printf(arena, "/slurm/v0.0.%d/job/%s", api,
			    rest_escape(slurm_spell_job_id(job, arena), arena));
}

void rest_plan_action(const struct action *action, struct arena *arena,
		      struct command_spec *command)
{
	int api = rest_api(action->facts->settings);
	struct error err;

	command->is_request = true;
	command->deadline_ms = SILENCE_MS;
	words_add(&command->argv, arena, action->kind == ACTION_CANCEL ? "DELETE" : "POST");
	if (!api) {
		command->refusal = "slurmrestd has not answered, so its version is not known";
	} else if (action->kind == ACTION_SUBMIT) {
		words_add(&command->argv, arena, job_path(api, "submit", arena));
		command->body = rest_submission(action, api, arena, &err);
		command->refusal = command->body ? NULL : arena_strdup(arena, err.text);
	} else if (action->kind == ACTION_CANCEL) {
		for (size_t i = 0; i < action->jobs.count; i++) {
			words_add(&command->argv, arena,
				  job_path(api, action->jobs.items[i], arena));
		}
	} else {
		command->refusal = "over REST, berth only submits and cancels; use --ssh";
	}
}

/* A gateway's error page says nothing of what became of the request behind it. */
static struct action_result failed(const struct command_end *end, const json_t *reply,
				   struct arena *arena)
{
	const char *errors = rest_remarks(reply, "errors", arena);
	struct error err = {"slurmrestd gave no job id"};
	enum outcome outcome = rest_outcome(end, reply, arena, &err);
	struct action_result result = {ACTION_UNKNOWN, .message = arena_strdup(arena, err.text)};

	if (failure_shows_any(errors, lost_replies)) {
		return result;
	}
	if (end->how == ENDED_UNSTARTED || outcome == OUTCOME_DENIED ||
	    (end->how == ENDED_EXITED && (outcome == OUTCOME_UNREACHABLE ||
					  (!errors && end->status >= 300 && end->status < 500)))) {
		result.outcome = ACTION_NOT_SENT;
	} else if (end->how == ENDED_EXITED && errors) {
		result = (struct action_result){ACTION_REFUSED, .message = errors};
	}
	return result;
}

static struct action_result finish_submission(const char *output, const struct command_end *end,
					      struct arena *arena)
{
	json_auto_t *reply = rest_parse(output);
	struct words said = {0};

	if (rest_number(reply, "job_id|result.job_id") <= 0) {
		return failed(end, reply, arena);
	}
	words_add_if_set(&said, arena, rest_text(reply, "job_submit_user_msg", arena));
	words_add_if_set(&said, arena, rest_remarks(reply, "errors", arena));
	words_add_if_set(&said, arena, rest_remarks(reply, "warnings", arena));
	words_add(&said, arena,
		  "Without --chdir, it needs your current directory to exist on the cluster.");
	return (struct action_result){
		ACTION_DONE, arena_strdup(arena, rest_text(reply, "job_id|result.job_id", arena)),
		.message = words_join(arena, said, ". ")};
}

/* From v0.0.40, a job that had ended draws only a warning, or a line of the "status". */
static const char *objection(const json_t *reply, struct arena *arena)
{
	const json_t *status = json_array_get(json_object_get(reply, "status"), 0);
	const char *warning = rest_remarks(reply, "warnings", arena);

	if (rest_number(status, "error.code") > 0) {
		return arena_strdup(arena,
				    text_or(rest_text(status, "error.message", arena), "refused"));
	}
	return text_contains_nocase(warning, "already") ? warning : NULL;
}

static struct action_result finish_cancelling(struct words jobs, const char *output,
					      const struct command_end *end, struct arena *arena)
{
	struct action_result result = {ACTION_DONE};
	char *replies = arena_strdup(arena, output);

	for (size_t i = 0; i < jobs.count; i++) {
		json_auto_t *reply = rest_parse(text_or(strsep(&replies, REPLY_END), ""));
		bool done = reply && rest_find(reply, "meta|errors") &&
			    !rest_remarks(reply, "errors", arena);
		struct action_result own = done ? result : failed(end, reply, arena);
		const char *why = done ? objection(reply, arena) : own.message;

		if (!done && own.outcome != ACTION_REFUSED) {
			if (i > result.refusal_count) {
				own.outcome = ACTION_UNKNOWN;
			}
			return own;
		}
		if (why) {
			*ARENA_PUSH(arena, result.refusals, result.refusal_count) =
				(struct job_refusal){
					.job = jobs.items[i],
					.why = why,
					.had_ended = text_contains_nocase(why, "already"),
					.not_found = text_contains_nocase(why, "Invalid job id"),
				};
		}
	}
	return result;
}

struct action_result rest_finish_action(const struct action *action, const char *output,
					const struct command_end *end, struct arena *arena)
{
	return action->kind == ACTION_CANCEL ? finish_cancelling(action->jobs, output, end, arena)
					     : finish_submission(output, end, arena);
}
