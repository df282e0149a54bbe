#include "cli/replace.h"

#include "base/text.h"
#include "cli/output.h"
#include "jobs/resubmit.h"
#include "run/signals.h"

#include <string.h>

bool job_can_be_replaced(const struct facts *facts, const struct job *job)
{
	for (size_t i = 0; facts->my_jobs && i < facts->my_jobs->count; i++) {
		if (strstr(text_or(facts->my_jobs->items[i]->dependency, ""), job->id)) {
			return false;
		}
	}
	return facts->my_jobs && !job->group && !job_detail_of(job)->interactive;
}

/* A job that has started meanwhile is left alone. */
static enum exit_code cancel_waiting(struct invocation *call, const struct job *job)
{
	struct facts facts = cluster_facts(call->cluster);
	struct bulk_action bulk;

	bulk_init(&bulk, &(struct action){.kind = ACTION_CANCEL});
	bulk_add_jobs(&bulk, &facts, (struct job_set){&job, 1});

	enum exit_code code = send_bulk(call, &bulk);

	if (call->json) {
		json_out_member("action", bulk_json(&bulk, &call->arena));
	}
	bulk_fini(&bulk);
	return code;
}

enum exit_code replace_job(struct invocation *call, const struct resubmit *resubmit)
{
	const char *id = resubmit->order.id;
	struct job_set found = lookup_in(cluster_facts(call->cluster).my_jobs, id, &call->arena);

	if (!found.count || !job_is_waiting(found.items[0])) {
		output_error("job %s is no longer waiting; nothing was changed", id);
		return EXIT_PROBLEM;
	}
	struct job old = job_copy(found.items[0], &call->arena);

	for (size_t i = 0; i < resubmit->rerun.notes.count; i++) {
		output_wrapped(stderr, TONE_WARNING, 0, resubmit->rerun.notes.items[i]);
	}
	if (can_ask() &&
	    !output_confirm(arena_printf(
		    &call->arena, "Submit it again with that change, and cancel job %s?", id))) {
		output_error("nothing was changed");
		return EXIT_PROBLEM;
	}
	signals_catch();

	struct submission *submission = resubmit_send(resubmit, call->cluster);
	const struct action_result *result = submission_await(submission);
	enum action_outcome outcome = result->outcome;
	const char *told = arena_strdup(&call->arena, submission_describe(result, &call->arena));

	if (call->json) {
		json_out_member("job_id", text_json(result->job_id));
	}
	submission_free(submission);
	signals_release();
	if (outcome != ACTION_DONE) {
		output_error("%s Job %s still waits.", told, id);
		return outcome == ACTION_REFUSED ? EXIT_PROBLEM : EXIT_UNKNOWN;
	}
	if (!call->json) {
		output_wrapped(stdout, TONE_GOOD, 0, told);
	}
	enum exit_code code = cancel_waiting(call, &old);

	if (code != EXIT_OK) {
		output_error("job %s was not cancelled, so the work may run twice", id);
	}
	return code;
}
