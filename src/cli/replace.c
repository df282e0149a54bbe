#include "cli/replace.h"

#include "base/text.h"
#include "cli/output.h"
#include "jobs/resubmit.h"
#include "run/signals.h"
#include "session/polling_floor.h"

#include <string.h>

/* Under singleton, a job waits for every earlier one of its user and name. */
static bool waits_for(const struct job *other, const struct job *job, struct arena *arena)
{
	struct words needs = words_split(arena, text_or(other->dependency, ""), ",?:+@.( ");

	return words_contain(needs, job_id_number(job->id, arena)) ||
	       (words_contain(needs, "singleton") && text_equal(other->name, job->name) &&
		text_equal(other->user, job->user));
}

static const struct job *find_dependant(const struct job_list *list, const struct job *job,
					struct arena *arena)
{
	for (size_t i = 0; list && i < list->count; i++) {
		if (list->items[i]->dependency && waits_for(list->items[i], job, arena)) {
			return list->items[i];
		}
	}
	return NULL;
}

const char *replace_obstacle(const struct facts *facts, const struct job *job, struct arena *arena)
{
	const struct job *dependant = find_dependant(facts->my_jobs, job, arena);

	if (!dependant) {
		dependant = find_dependant(facts->all_jobs, job, arena);
	}
	if (dependant) {
		return arena_printf(arena, "job %s depends on it", dependant->id);
	}
	if (job->group || strchr(job->id, '+')) {
		return "it is one of several that were submitted together";
	}
	return job_detail_of(job)->interactive ? "it is interactive" : NULL;
}

/* The job as the queue now has it; or NULL, with an error printed, if it is no longer to go. */
static const struct job *read_again(struct invocation *call, const char *id)
{
	cluster_read_fresh(call->cluster, WANT(SOURCE_MY_JOBS));
	fetch_sources(call, WANT(SOURCE_MY_JOBS));

	struct facts facts = cluster_facts(call->cluster);
	struct job_set found = lookup_in(facts.my_jobs, id, &call->arena);
	const char *obstacle = cluster_source_status(call->cluster, SOURCE_MY_JOBS).error;

	if (!obstacle) {
		obstacle = found.count && found.items[0]->state == JOB_PENDING
				   ? replace_obstacle(&facts, found.items[0], &call->arena)
				   : "it is no longer pending";
	}
	if (obstacle) {
		return output_failure(NULL, "job %s was not submitted again: %s", id, obstacle);
	}
	return found.items[0];
}

enum exit_code replace_job(struct invocation *call, const struct resubmit *resubmit)
{
	const char *id = resubmit->order.id;

	/* The options follow the cluster, so a number may not mean what it did a minute ago. */
	output_wrapf(stderr, TONE_STRONG, 0, "%s.", resubmit->order.fix_summary);
	output_each(stderr, TONE_WARNING, 0, resubmit->rerun.notes);
	if (can_ask() &&
	    !output_confirm(arena_printf(
		    &call->arena, "Submit it again with that change, and cancel job %s?", id))) {
		return output_failure(EXIT_PROBLEM, "nothing was changed");
	}
	const struct job *waiting = read_again(call, id);

	if (!waiting) {
		return EXIT_PROBLEM;
	}
	struct job old = job_copy(waiting, &call->arena);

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
		return output_failure(outcome == ACTION_REFUSED ? EXIT_PROBLEM : EXIT_UNKNOWN,
				      "%s Job %s still waits.", told, id);
	}
	if (!call->json) {
		output_wrapped(stdout, TONE_GOOD, 0, told);
	}
	enum exit_code code = act_on_waiting(call, &(struct action){.kind = ACTION_CANCEL},
					     (struct job_set){(const struct job *[]){&old}, 1});

	if (code != EXIT_OK) {
		output_error("job %s was not cancelled, so the work may run twice", id);
	}
	return code;
}
