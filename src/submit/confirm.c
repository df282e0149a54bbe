#include "submit/confirm.h"

#include "base/text.h"
#include "check/doubt.h"
#include "run/signals.h"
#include "session/capture.h"
#include "session/multi_cluster.h"

#include <inttypes.h>
#include <string.h>

/* Everything that the answer depends on. */
static const char *key_of(const struct outgoing *job, struct arena *arena)
{
	struct words directory = {(const char *[]){job->job.directory}, job->job.directory != NULL};

	return arena_printf(arena, "%d %" PRId64 " (%s) (%s) (%s) %s", job->is_rerun, job->within_s,
			    words_quote_shell(arena, directory),
			    words_quote_shell(arena, job->job.variables),
			    words_quote_shell(arena, job->command), job->job.script);
}

const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	return dry_runs_answer(cluster, key_of(job, &scratch), arena);
}

/* Asks about JOB, unless a dry run is running. NAME is for a script that gives none. */
static void dry_runs_start(struct cluster *cluster, const struct outgoing *job, const char *name)
{
	struct arena *arena = dry_runs_prepare(cluster);

	if (!arena) {
		return;
	}
	struct outgoing copy = outgoing_copy(job, arena);
	struct action action = {.name = name, .command = copy.command, .within_s = copy.within_s};
	struct command_spec command = {.as_login = true};

	cluster_adapter(cluster)->plan_dry_run(&action, arena, &command);
	command.argv = cluster_add_cluster_flag(cluster, command.argv, arena);
	outgoing_prepare_step(cluster, &copy, &command, arena);
	dry_runs_ask(cluster, key_of(job, arena), &command,
		     copy.command.count ? NULL : copy.job.script);
}

/* A scheduler names a job after its script's file, which it cannot do for standard input. */
static const char *default_name(const struct outgoing *job, const struct review *review)
{
	return job->job.path && !review->request.name ? basename(job->job.path) : NULL;
}

static const struct dry_run *ask(struct confirming *self, const struct outgoing *job,
				 const char *name)
{
	const struct dry_run *answer = dry_runs_find(self->cluster, job, self->arena);

	if (answer || self->only_recalls || self->is_waiting) {
		return answer;
	}
	if (cluster_is_watched(self->cluster)) {
		dry_runs_start(self->cluster, job, name);
	} else {
		signals_catch();
		dry_runs_start(self->cluster, job, name);
		while (dry_runs_poll(self->cluster) && capture_wait_any()) {
		}
		if (signals_quit()) {
			dry_runs_forget(self->cluster);
		}
		signals_release();
	}
	answer = dry_runs_find(self->cluster, job, self->arena);
	self->is_waiting = !answer;
	return answer;
}

static struct review leave_open(struct review review, const char *why, struct arena *arena)
{
	struct report report = report_new(arena);
	struct check_result *result = &report.result;

	*result = review.result;
	result->findings = NULL;
	result->finding_count = 0;
	report_adopt_all(&report, &review.result);
	/* A filter may move the job to where it costs more. */
	if (check_result_find(result, RULE_SUBMIT_FILTER)) {
		result->cost.known = false;
	}
	report_doubt(&report, RULE_DRY_RUN,
		     arena_printf(arena,
				  "berth expects it %s, but only a dry run can tell, and %s.",
				  check_result_cannot_run(result) ? "not to run" : "to run", why));
	report_sort(&report);
	result->needs_dry_run = false;
	return (struct review){review.request, *result};
}

/* The deadline by which a second dry run can show what a filter does to the job's time; else 0. */
static int64_t deadline_to_try(const struct facts *facts, const struct review *review)
{
	const struct finding *too_long = check_result_find(&review->result, RULE_TIME_LIMIT);

	if (!review->request.wall_s && review->result.verdict == VERDICT_UNKNOWN) {
		const struct queue *queue = queue_find(facts->queues, review->result.queue);

		return queue && queue->default_wall_s.kind == LIMIT_SET
			       ? queue->default_wall_s.value
			       : MINUTE_S;
	}
	return review->request.wall_s && too_long && review->result.verdict != VERDICT_RUNS
		       ? max64(too_long->overage.allowed, 0)
		       : 0;
}

static struct review confirm_time(struct confirming *self, const struct outgoing *job,
				  struct dry_run answer, struct review review)
{
	struct facts facts = cluster_facts(self->cluster);
	struct outgoing probe = *job;

	probe.within_s = deadline_to_try(&facts, &review);
	if (answer.outcome != DRY_RUN_ACCEPTED || !probe.within_s || !facts.settings ||
	    !facts.settings->submit_filter) {
		return review;
	}
	self->dry_runs++;

	const struct dry_run *second = ask(self, &probe, default_name(job, &review));

	if (!second || second->outcome != DRY_RUN_ACCEPTED) {
		return review;
	}
	answer.ends_within_s = probe.within_s;
	return outgoing_review(self->cluster, job, &answer, self->arena);
}

struct review confirm_review(struct confirming *self, const struct outgoing *job,
			     struct review review)
{
	if (!review.result.needs_dry_run) {
		return review;
	}
	const char *obstacle = dry_runs_obstacle(self->cluster);

	if (obstacle) {
		return leave_open(review, obstacle, self->arena);
	}
	if (++self->dry_runs >= MAX_DRY_RUNS) {
		return review;
	}
	const struct dry_run *answer = ask(self, job, default_name(job, &review));

	if (answer && answer->outcome == DRY_RUN_UNANSWERED) {
		return leave_open(review,
				  arena_printf(self->arena, "that failed (%s)", answer->message),
				  self->arena);
	}
	return answer ? confirm_time(self, job, *answer,
				     outgoing_review(self->cluster, job, answer, self->arena))
		      : review;
}

struct outgoing composition_outgoing(const struct composition *made, const struct draft *draft)
{
	return (struct outgoing){.job = {.script = made->script,
					 .directory = text_or(buf_text(&draft->directory), NULL)},
				 .command = made->command};
}

static void confirm_made(struct confirming *self, const struct draft *draft,
			 struct composition *made)
{
	struct outgoing job = composition_outgoing(made, draft);

	made->review = confirm_review(self, &job, made->review);
	composition_add_remarks(made, &made->review.result);
}

const struct alternative *confirm_composition(struct confirming *self,
					      const struct checker *checker,
					      const struct draft *draft, struct composition *made)
{
	if (made->first_fault) {
		return NULL;
	}
	confirm_made(self, draft, made);

	const struct check_result *result = &made->review.result;

	if (self->only_recalls || !result->confirmed || !check_result_cannot_run(result)) {
		return NULL;
	}
	struct alternative_list others = composition_alternatives(checker, draft, made);

	for (size_t i = 0; i < others.count && !self->is_waiting; i++) {
		struct composition *other = &others.items[i].composition;

		confirm_made(self, draft, other);
		if (other->review.result.confirmed &&
		    !check_result_cannot_run(&other->review.result)) {
			report_add(&other->remarks, RULE_DRY_RUN, FIELD_NONE,
				   "The site would not accept the job as berth first wrote it. %s",
				   others.items[i].summary)
				->severity = SEVERITY_NOTE;
			return &others.items[i];
		}
	}
	return NULL;
}
