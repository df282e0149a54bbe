#include "jobs/why.h"

#include "advice/review.h"
#include "base/text.h"
#include "forecast/fair_share.h"
#include "forecast/start_words.h"
#include "jobs/failure.h"
#include "jobs/siblings.h"
#include "model/job_lookup.h"
#include "session/job_ops.h"

#include <string.h>

enum { MAX_NAMED = 4 };

struct why_context {
	struct why why;
	struct checker checker;
	const struct job_ops *ops;
	struct arena *arena;
	const char *held_dependency; /* the id of a held job that it needs, or NULL */
};

static PRINTF_LIKE(4, 5) struct finding *add(struct why *why, struct arena *arena, const char *rule,
					     const char *format, ...)
{
	struct finding *finding = ARENA_PUSH(arena, why->findings, why->finding_count);
	va_list args;

	va_start(args, format);
	*finding = (struct finding){.rule = rule, .message = arena_vprintf(arena, format, args)};
	va_end(args);
	return finding;
}

static void adopt(struct why_context *context, struct finding finding)
{
	finding.line = 0;
	*ARENA_PUSH(context->arena, context->why.findings, context->why.finding_count) = finding;
}

/*
 * The checker's findings for the same job if it were submitted now. It assumes an idle
 * cluster, so its errors count only as warnings, and only if the scheduler names a limit
 * too.
 */
static void add_waits(struct why_context *context, bool needs_cause)
{
	struct why *why = &context->why;
	struct request request = stuck_request(&context->checker.facts, why->job);
	struct check_result result = review_request(&context->checker, &request, false);

	if (check_result_in_doubt(&result)) {
		why->verdict = VERDICT_UNKNOWN;
	}
	for (size_t i = 0; i < result.finding_count; i++) {
		struct finding finding = result.findings[i];

		if (needs_cause && stuck_by(&finding)) {
			if (!why->job->stuck) {
				finding.severity = SEVERITY_WARNING;
				finding.message = arena_printf(
					context->arena, "%s It may still start on other nodes.",
					finding.message);
			}
			why->verdict = why->job->stuck ? VERDICT_NEVER_STARTS : VERDICT_UNKNOWN;
			why->breaks_limit = true;
			adopt(context, finding);
		} else if (finding_is(&finding, RULE_WAITS) ||
			   finding_is(&finding, RULE_BUDGET_RESERVED) ||
			   finding_is(&finding, RULE_BUDGET_RUNS_OUT) ||
			   finding_is(&finding, RULE_UNUSABLE_QUEUE) ||
			   finding_is(&finding, RULE_UNREADABLE)) {
			adopt(context, finding);
		}
	}
}

static void add_result(struct why_context *context)
{
	struct why *why = &context->why;
	enum job_wait wait = why->job->wait;
	struct check_result result = stuck_check(&context->checker, why->job);
	bool at_limit = wait == WAIT_AT_LIMIT || wait == WAIT_IN_DOUBT ||
			(why->job->stuck && wait == WAIT_OTHERWISE && !why->job->dependency);

	why->verdict = result.verdict;
	for (size_t i = 0; i < result.finding_count; i++) {
		adopt(context, result.findings[i]);
	}
	why->breaks_limit =
		why->verdict == VERDICT_NEVER_STARTS || (at_limit && result.finding_count);
	if (why->verdict != VERDICT_NEVER_STARTS) {
		add_waits(context, at_limit && !result.finding_count);
	}
	if (why->verdict == VERDICT_RUNS && wait == WAIT_IN_DOUBT) {
		why->verdict = VERDICT_UNKNOWN;
	}
}

static void add_reason(struct why_context *context)
{
	struct why *why = &context->why;
	const struct job *job = why->job;
	struct explanation explanation =
		context->ops->explain ? context->ops->explain(job) : (struct explanation){0};
	bool blocks = job->stuck || job_awaits_release(job);
	bool is_cause = blocks && why->verdict != VERDICT_NEVER_STARTS;
	/* Once the cause is known, the reason's usual meaning would mislead. */
	bool is_explained = why->verdict == VERDICT_NEVER_STARTS && job->state != JOB_HELD;
	const char *meaning = is_explained ? NULL : explanation.meaning;
	const char *reason = text_or(job->reason, "None");

	if (!meaning && !is_explained && job->reason_words &&
	    !text_equal(job->reason_words, job->reason)) {
		meaning = arena_printf(context->arena, "That is: %s.", job->reason_words);
	}
	struct finding *finding =
		add(why, context->arena, "reason", "%s's reason is%s %s%s%s%s",
		    context->checker.adapter->title, strchr(reason, ' ') ? ":" : "", reason,
		    reason[strlen(reason) - 1] == '.' ? "" : ".", meaning ? " " : "",
		    text_or(meaning, ""));

	finding->severity = is_cause ? SEVERITY_ERROR : SEVERITY_NOTE;
	finding->fix = is_explained ? NULL : explanation.fix_text;
	int64_t peak_bytes = job_detail_of(job)->peak_mem_bytes;

	if (job->state == JOB_HELD && job->mem_bytes > 0 && peak_bytes >= job->mem_bytes / 10 * 9) {
		finding->message = arena_printf(
			context->arena,
			"%s It asks for %s of memory, and needs at least the %s that it reached.",
			finding->message, format_bytes(job->mem_bytes).text,
			format_bytes(peak_bytes).text);
	}
	if (blocks) {
		why->verdict = VERDICT_NEVER_STARTS;
	}
}

static void add_dependency(struct why_context *context, const struct facts *facts,
			   const struct job_dependency *need, bool any)
{
	struct arena *arena = context->arena;
	struct job_set found = lookup_mine(facts, need->job, arena);
	const struct job *other = need->failed ? failure_latest(found) : NULL;

	if (!other && found.count) {
		other = found.items[found.count - 1];
	}
	bool ended = other && job_has_ended(other);
	bool failed = need->failed || (need->of_success && ended && other->state != JOB_COMPLETED);
	const char *state =
		other ? arena_printf(arena, " (%s: %s)", text_or(other->name, "?"),
				     ended ? job_outcome(other).text : job_state_word(other))
		      : "";
	struct finding *finding =
		add(&context->why, arena, "dependency", "It needs %sjob %s%s %s%s.",
		    any ? "one of several, such as " : "", need->job, state, need->until,
		    failed ? ", which can no longer happen" : "");

	if (failed && need->of_success && context->ops->repoint) {
		finding->message = arena_printf(
			arena, "%s After 'berth resubmit %s', it waits for the new run.",
			finding->message, need->job);
	}
	if (other && job_awaits_release(other) && !any) {
		context->held_dependency = need->job;
	}
	if (context->why.job->stuck && (failed || (other && other->stuck))) {
		finding->severity = SEVERITY_ERROR;
	}
}

static void add_dependencies(struct why_context *context, const struct job_list *mine)
{
	const struct job *job = context->why.job;
	struct facts facts = context->checker.facts;
	struct job_dependencies needs = context->ops->needs
						? context->ops->needs(job, context->arena)
						: (struct job_dependencies){0};

	facts.my_jobs = mine;
	for (size_t i = 0, shown = 0; i < needs.count && shown < 2 * (size_t)MAX_NAMED; i++) {
		if (i < MAX_NAMED || needs.items[i].failed) {
			add_dependency(context, &facts, &needs.items[i], needs.any);
			shown++;
		}
	}
	if (needs.count > MAX_NAMED) {
		add(&context->why, context->arena, "dependency", "It depends on %zu jobs in total.",
		    needs.count);
	} else if (!needs.count) {
		add(&context->why, context->arena, "dependency", "It depends on: %s.",
		    job->dependency);
	}
}

static bool shares_queue(const struct job *job, struct words queues)
{
	for (const char *at = job->queue; at && *at; at += *at == ',') {
		size_t length = strcspn(at, ",");

		if (words_contain(queues, label_printf("%.*s", (int)length, at).text)) {
			return true;
		}
		at += length;
	}
	return !job->queue;
}

static void add_queue_position(struct why_context *context)
{
	struct why *why = &context->why;
	const struct facts *facts = &context->checker.facts;
	const struct job *job = why->job;
	struct words queues = words_split(context->arena, job->queue, ",");
	struct job_set listed = lookup_in(facts->all_jobs, job->id, context->arena);
	/* Priorities grow with time, so take this job's from the same list as the others'. */
	int64_t priority = listed.count ? listed.items[0]->priority : job->priority, own = 0;

	if (facts->settings && facts->settings->hides_jobs) {
		add(why, context->arena, "ahead",
		    "The site hides other users' jobs, so its position in the queue is unknown.");
		return;
	}
	if (!facts->all_jobs || !known(priority)) {
		return;
	}
	why->ahead = 0;
	for (size_t i = 0; i < facts->all_jobs->count; i++) {
		const struct job *other = facts->all_jobs->items[i];

		if (job_is_in_line(other) && shares_queue(other, queues) &&
		    !text_equal(other->id, job->id) &&
		    (other->priority > priority ||
		     (other->priority == priority &&
		      text_compare_natural(other->id, job->id) < 0))) {
			why->ahead = amount_add(why->ahead, max64(other->tasks, 1));
			own += text_equal(other->user, job->user) ? max64(other->tasks, 1) : 0;
		}
	}
	add(why, context->arena, "ahead", "%s %s ahead of it%s%s%s.",
	    why->ahead ? format_counted(why->ahead, "job").text : "No waiting job",
	    why->ahead > 1 ? "are" : "is", job->queue ? " in " : "", text_or(job->queue, ""),
	    own ? label_printf(", %s with the same owner", format_count(own).text).text : "");
}

static void add_forecast(struct why_context *context, const struct cluster *cluster)
{
	struct why *why = &context->why;

	why->start = start_of_job(cluster_forecaster(cluster), why->job);
	why->start.basis = arena_strdup(context->arena, why->start.basis);
	if (why->start.basis) {
		add(why, context->arena, "forecast", "%s",
		    start_sentence(why->start, context->arena));
	}
}

static void add_fair_share(struct why_context *context)
{
	const struct facts *facts = &context->checker.facts;
	const struct job *job = context->why.job;
	const struct assoc_usage *own = fair_share_find(facts, job->account, job->queue);

	if (own) {
		const char *recovery = fair_share_recovery(facts, own, context->arena);

		add(&context->why, context->arena, "fair-share", "Your fair share is %s%s%s",
		    fair_share_standing(own, context->arena), *recovery ? " " : "", recovery);
	}
}

static void add_estimate(struct why_context *context)
{
	struct why *why = &context->why;
	const char *title = context->checker.adapter->title;
	int64_t now_s = context->checker.facts.now_s;

	if (why->job->start_s > now_s) {
		add(why, context->arena, "estimate",
		    "%s expects it to start at %s, in %s. That is only an estimate.", title,
		    format_time(why->job->start_s, now_s).text,
		    format_duration(why->job->start_s - now_s).text);
	} else if (job_is_in_line(why->job)) {
		add(why, context->arena, "estimate", "%s has no estimate of its start yet.", title);
	}
}

/* Some changes depend on the job and the release, which only the scheduler's plan shows. */
static void check_gpu_changes(struct why_context *context)
{
	for (size_t i = 0; i < context->why.fix_count; i++) {
		struct job_fix *fix = &context->why.fixes[i];
		struct action action = fix->action;
		struct command_spec command = {0};

		if (fix->in_place && action.kind == ACTION_CHANGE && action.change &&
		    action.change->gpus.count) {
			action.facts = &context->checker.facts;
			words_add(&action.jobs, context->arena, context->why.job->id);
			context->checker.adapter->plan_action(&action, context->arena, &command);
			fix->in_place = !command.refusal;
		}
	}
}

static void explain_wait(struct why_context *context, const struct cluster *cluster)
{
	struct why *why = &context->why;
	const struct job *job = why->job;
	const struct facts *facts = &context->checker.facts;
	bool is_mine = text_equal(job->user, facts->user->name);
	bool checked = is_mine && lookup_in(facts->my_jobs, job->id, context->arena).count;

	if (job->dependency) {
		add_dependencies(context, stuck_mark(cluster, context->arena));
	}
	if (checked) {
		add_result(context);
	} else {
		why->verdict = VERDICT_UNKNOWN;
		add(why, context->arena, rule_name(RULE_UNREADABLE), "%s",
		    is_mine ? "It is not yet in berth's list of your jobs, so its limits were not "
			      "checked."
			    : "berth checks only your own jobs against their limits.");
	}
	add_reason(context);
	if (why->verdict != VERDICT_NEVER_STARTS) {
		struct words full =
			checked ? why_full_limits(&context->checker, job) : (struct words){0};

		for (size_t i = 0; i < full.count; i++) {
			add(why, context->arena, "held-by", "%s", full.items[i]);
		}
		if (job_is_in_line(job) && !full.count) {
			add_queue_position(context);
		}
		add_forecast(context, cluster);
		add_estimate(context);
	}
	if (checked && why->ahead > 0) {
		add_fair_share(context);
	}
	if (checked) {
		why_find_fixes(why, cluster, context->arena);
		why_find_sooner(why, cluster, &context->checker);
		check_gpu_changes(context);
	}
}

static const char *headline_of(const struct why_context *context)
{
	const struct why *why = &context->why;

	if (job_awaits_release(why->job)) {
		return "It is held: waiting will not help.";
	}
	if (why->verdict == VERDICT_NEVER_STARTS) {
		return "It is stuck: waiting will not help.";
	}
	if (context->held_dependency) {
		return arena_printf(context->arena, "It waits until job %s is released.",
				    context->held_dependency);
	}
	return why->verdict == VERDICT_UNKNOWN
		       ? "It is waiting; berth cannot tell whether it can start."
		       : "It is waiting in the queue, and can start.";
}

struct why why_explain(const struct cluster *cluster, const struct job *job, struct arena *arena)
{
	struct why_context context = {.why = {.job = job, .ahead = UNKNOWN, .tone = TONE_GOOD},
				      .checker = queue_checker(cluster, arena),
				      .ops = cluster_job_ops(cluster),
				      .arena = arena};
	struct why *why = &context.why;

	if (job_has_ended(job)) {
		why->headline = arena_printf(arena, "It has ended: %s.", job_outcome(job).text);
		why->tone = TONE_PLAIN;
	} else if (job->state == JOB_RUNNING && siblings_are_led_by(cluster, job)) {
		why->headline =
			arena_printf(arena, "It is not waiting: it is running its nodes (%s).",
				     text_or(job->reason_words, "DAG"));
	} else if (!job_is_waiting(job)) {
		why->verdict = job->state == JOB_UNKNOWN ? VERDICT_UNKNOWN : VERDICT_RUNS;
		why->headline =
			arena_printf(arena, "It is not waiting: it is %s%s%s.", job_state_word(job),
				     job->nodes ? " on " : "", text_or(job->nodes, ""));
	} else {
		explain_wait(&context, cluster);
		why->tone = why->verdict == VERDICT_NEVER_STARTS ? TONE_BAD : TONE_WARNING;
		why->headline = headline_of(&context);
	}
	return *why;
}

void why_ask_priority(struct task *capture, struct cluster *cluster, const struct job *job,
		      struct arena *arena)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct command_spec command = {0};

	if (ops->plan_priority && job_is_in_line(job) && cluster_mode(cluster) == CLUSTER_LIVE) {
		ops->plan_priority(job, arena, &command);
		capture_start(capture, cluster, &command, NULL);
	}
}

void why_add_priority(struct why *why, const struct task *capture, const struct cluster *cluster,
		      struct arena *arena)
{
	const char *factors =
		task_has_ended(capture)
			? cluster_job_ops(cluster)->read_priority(buf_text(&capture->output), arena)
			: NULL;

	if (job_is_in_line(why->job) && known(why->job->priority)) {
		add(why, arena, "priority", "Its priority is %s%s%s.",
		    format_count(why->job->priority).text, factors ? ", from " : "",
		    text_or(factors, ""));
	}
}
