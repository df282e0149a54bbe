#include "jobs/why.h"

#include "advice/review.h"
#include "base/text.h"
#include "check/allocation.h"
#include "model/job_lookup.h"
#include "session/job_ops.h"

#include <string.h>

enum { MAX_NAMED = 4 };

struct inquest {
	struct why why;
	struct checker checker;
	const struct job_ops *ops;
	struct arena *arena;
	const char *held_need; /* the id of a held job that it cannot start without, or NULL */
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

static void adopt(struct inquest *inquest, struct finding finding)
{
	finding.line = 0;
	*ARENA_PUSH(inquest->arena, inquest->why.findings, inquest->why.finding_count) = finding;
}

/*
 * What the checker has to say of the wait, were the job submitted now. It places the job on an idle
 * cluster, so its errors are only cause for doubt, and only if the scheduler names a limit too.
 */
static void add_waits(struct inquest *inquest, bool needs_cause)
{
	struct why *why = &inquest->why;
	struct request request = stuck_request(&inquest->checker.facts, why->job);
	struct check_result result = review_request(&inquest->checker, &request, false);

	if (check_result_in_doubt(&result)) {
		why->verdict = VERDICT_UNKNOWN;
	}
	for (size_t i = 0; i < result.finding_count; i++) {
		struct finding finding = result.findings[i];

		if (needs_cause && stuck_by(&finding)) {
			if (!why->job->stuck) {
				finding.severity = SEVERITY_WARNING;
				finding.message = arena_printf(
					inquest->arena, "%s It may still start on other nodes.",
					finding.message);
			}
			why->verdict = why->job->stuck ? VERDICT_NEVER_STARTS : VERDICT_UNKNOWN;
			why->breaks_limit = true;
			adopt(inquest, finding);
		} else if (finding_is(&finding, RULE_WAITS) ||
			   finding_is(&finding, RULE_BUDGET_RESERVED) ||
			   finding_is(&finding, RULE_BUDGET_RUNS_OUT) ||
			   finding_is(&finding, RULE_UNUSABLE_QUEUE) ||
			   finding_is(&finding, RULE_UNREADABLE)) {
			adopt(inquest, finding);
		}
	}
}

static void add_result(struct inquest *inquest)
{
	struct why *why = &inquest->why;
	enum job_wait wait = why->job->wait;
	struct check_result result = stuck_check(&inquest->checker, why->job);
	bool at_limit = wait == WAIT_AT_LIMIT || wait == WAIT_IN_DOUBT ||
			(why->job->stuck && wait == WAIT_OTHERWISE && !why->job->dependency);

	why->verdict = result.verdict;
	for (size_t i = 0; i < result.finding_count; i++) {
		adopt(inquest, result.findings[i]);
	}
	why->breaks_limit =
		why->verdict == VERDICT_NEVER_STARTS || (at_limit && result.finding_count);
	if (why->verdict != VERDICT_NEVER_STARTS) {
		add_waits(inquest, at_limit && !result.finding_count);
	}
	if (why->verdict == VERDICT_RUNS && wait == WAIT_IN_DOUBT) {
		why->verdict = VERDICT_UNKNOWN;
	}
}

static void add_reason(struct inquest *inquest)
{
	struct why *why = &inquest->why;
	const struct job *job = why->job;
	struct explanation explanation =
		inquest->ops->explain ? inquest->ops->explain(job) : (struct explanation){0};
	bool blocks = job->stuck || job_awaits_release(job);
	bool is_cause = blocks && why->verdict != VERDICT_NEVER_STARTS;
	/* Beside what the rules have found, the usual meaning would only mislead. */
	bool is_explained = why->verdict == VERDICT_NEVER_STARTS && job->state != JOB_HELD;
	const char *meaning = is_explained ? NULL : explanation.meaning;
	const char *reason = text_or(job->reason, "None");

	if (!meaning && !is_explained && job->reason_words &&
	    !text_equal(job->reason_words, job->reason)) {
		meaning = arena_printf(inquest->arena, "That is: %s.", job->reason_words);
	}
	struct finding *finding =
		add(why, inquest->arena, "reason", "%s's reason is%s %s%s%s%s",
		    inquest->checker.adapter->title, strchr(reason, ' ') ? ":" : "", reason,
		    reason[strlen(reason) - 1] == '.' ? "" : ".", meaning ? " " : "",
		    text_or(meaning, ""));

	finding->severity = is_cause ? SEVERITY_ERROR : SEVERITY_NOTE;
	finding->fix = is_explained ? NULL : explanation.cure;
	int64_t peak_bytes = job_detail_of(job)->peak_mem_bytes;

	if (job->state == JOB_HELD && job->mem_bytes > 0 && peak_bytes >= job->mem_bytes / 10 * 9) {
		finding->message = arena_printf(
			inquest->arena,
			"%s It asks for %s of memory, and needs at least the %s that it reached.",
			finding->message, format_bytes(job->mem_bytes).text,
			format_bytes(peak_bytes).text);
	}
	why->verdict = blocks ? VERDICT_NEVER_STARTS : why->verdict;
}

static void add_need(struct inquest *inquest, const struct facts *facts,
		     const struct job_need *need, bool any)
{
	struct arena *arena = inquest->arena;
	struct job_set found = lookup_mine(facts, need->job, arena);
	const struct job *other = found.count ? found.items[found.count - 1] : NULL;
	bool ended = other && job_has_ended(other);
	bool failed = need->failed || (need->of_success && ended && other->state != JOB_COMPLETED);
	const char *state =
		other ? arena_printf(arena, " (%s: %s)", text_or(other->name, "?"),
				     ended ? job_outcome(other).text : job_state_word(other))
		      : "";
	struct finding *finding =
		add(&inquest->why, arena, "dependency", "It needs %sjob %s%s %s%s.",
		    any ? "one of several, such as " : "", need->job, state, need->until,
		    failed ? ", which can no longer happen" : "");

	if (other && job_awaits_release(other) && !any) {
		inquest->held_need = need->job;
	}
	if (inquest->why.job->stuck && (failed || (other && other->stuck))) {
		finding->severity = SEVERITY_ERROR;
	}
}

static void add_needs(struct inquest *inquest, const struct job_list *mine)
{
	const struct job *job = inquest->why.job;
	struct facts facts = inquest->checker.facts;
	struct job_needs needs = inquest->ops->needs ? inquest->ops->needs(job, inquest->arena)
						     : (struct job_needs){0};

	facts.my_jobs = mine;
	for (size_t i = 0, shown = 0; i < needs.count && shown < 2 * (size_t)MAX_NAMED; i++) {
		if (i < MAX_NAMED || needs.items[i].failed) {
			add_need(inquest, &facts, &needs.items[i], needs.any);
			shown++;
		}
	}
	if (needs.count > MAX_NAMED) {
		add(&inquest->why, inquest->arena, "dependency", "It depends on %zu jobs in all.",
		    needs.count);
	} else if (!needs.count) {
		add(&inquest->why, inquest->arena, "dependency", "It depends on: %s.",
		    job->dependency);
	}
}

static int64_t amount_of(const struct job *job, const char *resource)
{
	const char *type = text_after(resource, RESOURCE_GPU ":");

	return text_equal(resource, RESOURCE_CPU)	? job->cpus
	       : text_equal(resource, RESOURCE_MEMORY)	? job->mem_bytes
	       : text_equal(resource, RESOURCE_NODE)	? job->node_count
	       : text_equal(resource, RESOURCE_RUNNING) ? 1
	       : text_equal(resource, RESOURCE_BILLING) ? job->billing
	       : text_equal(resource, RESOURCE_GPU) || (type && text_equal(type, job->gpu_type))
		       ? job->gpus
		       : 0;
}

/* The first of its queues, or NULL. */
static const struct queue *queue_of(const struct inquest *inquest, const struct job *job)
{
	const struct queue_list *queues = inquest->checker.facts.queues;
	struct words names = words_split(inquest->arena, job->queue, ",");

	return queues && names.count ? queue_find(queues, names.items[0]) : NULL;
}

static struct tres_limits limits_of(const struct inquest *inquest, const struct job *job)
{
	const struct rules *rules = inquest->checker.adapter->rules;
	const struct queue *queue = queue_of(inquest, job);
	struct account_qos route = {.account = job->account, .qos = job->qos};

	return queue && rules->limits && rules->in_use
		       ? rules->limits(&inquest->checker.facts, queue, &route, inquest->arena)
		       : (struct tres_limits){0};
}

/* Whether BOUND, one of the job's limits, is shared with jobs that leave no room for it. */
static bool is_full(const struct inquest *inquest, const struct tres_limit *bound)
{
	const struct checker *checker = &inquest->checker;
	const struct job *job = inquest->why.job;
	struct account_qos route = {.account = job->account, .qos = job->qos};
	int64_t asked = amount_of(job, bound->resource);

	if (bound->scope < SCOPE_USER || bound->scope > SCOPE_GROUP || asked <= 0) {
		return false;
	}
	int64_t used = checker->adapter->rules->in_use(&checker->facts, queue_of(inquest, job),
						       &route, bound);

	return amount_add(used, asked) > bound->value;
}

static struct job_set find_holders(const struct inquest *inquest, const struct tres_limit *bound)
{
	const struct job_list *mine = inquest->checker.facts.my_jobs;
	const struct job *judged = NULL;
	struct job_set holders = {0};
	bool counts = false;

	for (size_t i = 0; i < mine->count; i++) {
		const struct job *job = mine->items[i];

		if (!job_is_active(job) || amount_of(job, bound->resource) <= 0) {
			continue;
		}
		if (!judged || !text_equal(job->queue, judged->queue) ||
		    !text_equal(job->qos, judged->qos) ||
		    !text_equal(job->account, judged->account)) {
			const struct tres_limit *own = tres_limits_find(
				limits_of(inquest, job), bound->scope, bound->resource);

			judged = job;
			counts = own && text_equal(own->source, bound->source);
		}
		if (counts) {
			job_set_add(&holders, inquest->arena, job);
		}
	}
	return holders;
}

static struct label amount_words(const struct job *job, const char *resource)
{
	return text_equal(resource, RESOURCE_RUNNING)
		       ? label_printf("one place")
		       : resource_phrase(resource, amount_of(job, resource));
}

static void add_holders(struct inquest *inquest, const struct tres_limit *bound)
{
	struct arena *arena = inquest->arena;
	struct job_set holders = find_holders(inquest, bound);
	struct words named = {0};
	int64_t first_end_s = INT64_MAX;

	for (size_t i = 0; i < holders.count; i++) {
		const struct job *job = holders.items[i];

		if (i < MAX_NAMED) {
			words_add(&named, arena,
				  arena_printf(arena, "%s (%s, %s)", job->id,
					       text_or(job->name, "?"),
					       amount_words(job, bound->resource).text));
		}
		if (job->wall_s.kind == LIMIT_SET && known(job->start_s)) {
			first_end_s =
				min64(first_end_s, amount_add(job->start_s, job->wall_s.value));
		}
	}
	if (holders.count > MAX_NAMED) {
		words_add(&named, arena,
			  arena_printf(arena, "%zu more", holders.count - MAX_NAMED));
	}
	add(&inquest->why, arena, "held-by", "It needs %s. %s%s.%s",
	    amount_words(inquest->why.job, bound->resource).text,
	    holders.count ? "Of your jobs, that limit is taken up by "
			  : "None of your jobs counts against that limit; other people's do",
	    words_phrase(arena, named, "and"),
	    first_end_s == INT64_MAX
		    ? ""
		    : arena_printf(arena, " The first ends by %s.",
				   format_time(first_end_s, inquest->checker.facts.now_s).text));
}

bool why_is_in_line(const struct job *job)
{
	return job->state == JOB_PENDING && !job->stuck && job->wait <= WAIT_IN_LINE;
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

static void add_place(struct inquest *inquest)
{
	struct why *why = &inquest->why;
	const struct facts *facts = &inquest->checker.facts;
	const struct job *job = why->job;
	struct words queues = words_split(inquest->arena, job->queue, ",");
	struct job_set listed = lookup_in(facts->all_jobs, job->id, inquest->arena);
	/* Priorities grow with time, so those of one moment are compared. */
	int64_t priority = listed.count ? listed.items[0]->priority : job->priority, own = 0;

	if (facts->settings && facts->settings->hides_jobs) {
		add(why, inquest->arena, "ahead",
		    "The site hides other users' jobs, so its place in line is unknown.");
		return;
	}
	if (!facts->all_jobs || !known(priority)) {
		return;
	}
	why->ahead = 0;
	for (size_t i = 0; i < facts->all_jobs->count; i++) {
		const struct job *other = facts->all_jobs->items[i];

		if (why_is_in_line(other) && shares_queue(other, queues) &&
		    !text_equal(other->id, job->id) &&
		    (other->priority > priority ||
		     (other->priority == priority &&
		      text_compare_natural(other->id, job->id) < 0))) {
			why->ahead = amount_add(why->ahead, max64(other->tasks, 1));
			own += text_equal(other->user, job->user) ? max64(other->tasks, 1) : 0;
		}
	}
	add(why, inquest->arena, "ahead", "%s %s ahead of it%s%s%s.",
	    why->ahead ? format_counted(why->ahead, "job").text : "No waiting job",
	    why->ahead > 1 ? "are" : "is", job->queue ? " in " : "", text_or(job->queue, ""),
	    own ? label_printf(", %s with the same owner", format_count(own).text).text : "");
}

static void add_estimate(struct inquest *inquest)
{
	struct why *why = &inquest->why;
	const char *title = inquest->checker.adapter->title;
	int64_t now_s = inquest->checker.facts.now_s;

	if (why->job->start_s > now_s) {
		add(why, inquest->arena, "estimate",
		    "%s guesses that it starts at %s, in %s. That is only an estimate.", title,
		    format_time(why->job->start_s, now_s).text,
		    format_duration(why->job->start_s - now_s).text);
	} else if (why_is_in_line(why->job)) {
		add(why, inquest->arena, "estimate", "%s has no estimate of its start yet.", title);
	}
}

static void explain_wait(struct inquest *inquest, const struct cluster *cluster)
{
	struct why *why = &inquest->why;
	const struct job *job = why->job;
	const struct facts *facts = &inquest->checker.facts;
	bool is_mine = text_equal(job->user, facts->viewer->name);
	bool judged = is_mine && lookup_in(facts->my_jobs, job->id, inquest->arena).count;

	if (job->dependency) {
		add_needs(inquest, stuck_mark(cluster, inquest->arena));
	}
	if (judged) {
		add_result(inquest);
	} else {
		why->verdict = VERDICT_UNKNOWN;
		add(why, inquest->arena, rule_name(RULE_UNREADABLE), "%s",
		    is_mine ? "It is not yet in berth's list of your jobs, so its limits were not "
			      "checked."
			    : "berth checks only your own jobs against their limits.");
	}
	add_reason(inquest);
	if (why->verdict != VERDICT_NEVER_STARTS) {
		struct tres_limits limits =
			judged ? limits_of(inquest, job) : (struct tres_limits){0};
		bool at_limit = false;

		for (size_t i = 0; i < limits.count; i++) {
			if (is_full(inquest, &limits.items[i])) {
				add_holders(inquest, &limits.items[i]);
				at_limit = true;
			}
		}
		if (why_is_in_line(job) && !at_limit) {
			add_place(inquest);
		}
		add_estimate(inquest);
	}
	if (judged) {
		why_find_fixes(why, cluster, inquest->arena);
	}
}

static const char *headline_of(const struct inquest *inquest)
{
	const struct why *why = &inquest->why;

	if (job_awaits_release(why->job)) {
		return "It is held: waiting will not help.";
	}
	if (why->verdict == VERDICT_NEVER_STARTS) {
		return "It is stuck: waiting will not help.";
	}
	if (inquest->held_need) {
		return arena_printf(inquest->arena, "It waits until job %s is released.",
				    inquest->held_need);
	}
	return why->verdict == VERDICT_UNKNOWN
		       ? "It is waiting; berth cannot tell whether that will help."
		       : "It can start: waiting will help.";
}

struct why why_explain(const struct cluster *cluster, const struct job *job, struct arena *arena)
{
	struct inquest inquest = {.why = {.job = job, .ahead = UNKNOWN, .tone = TONE_GOOD},
				  .checker = queue_checker(cluster, arena),
				  .ops = cluster_job_ops(cluster),
				  .arena = arena};
	struct why *why = &inquest.why;

	if (job_has_ended(job)) {
		why->headline = arena_printf(arena, "It has ended: %s.", job_outcome(job).text);
		why->tone = TONE_PLAIN;
	} else if (!job_is_waiting(job)) {
		why->verdict = job->state == JOB_UNKNOWN ? VERDICT_UNKNOWN : VERDICT_RUNS;
		why->headline =
			arena_printf(arena, "It is not waiting: it is %s%s%s.", job_state_word(job),
				     job->nodes ? " on " : "", text_or(job->nodes, ""));
	} else {
		explain_wait(&inquest, cluster);
		why->tone = why->verdict == VERDICT_NEVER_STARTS ? TONE_BAD : TONE_WARNING;
		why->headline = headline_of(&inquest);
	}
	return *why;
}

void why_ask_priority(struct capture *capture, struct cluster *cluster, const struct job *job,
		      struct arena *arena)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct step step = {0};

	if (ops->plan_priority && why_is_in_line(job) && cluster_mode(cluster) == CLUSTER_LIVE) {
		ops->plan_priority(job, arena, &step);
		capture_start(capture, cluster, &step, NULL);
	}
}

void why_add_priority(struct why *why, const struct capture *capture, const struct cluster *cluster,
		      struct arena *arena)
{
	const char *factors =
		capture_has_ended(capture)
			? cluster_job_ops(cluster)->read_priority(buf_text(&capture->output), arena)
			: NULL;

	if (why_is_in_line(why->job) && known(why->job->priority)) {
		add(why, arena, "priority", "Its priority is %s%s%s.",
		    format_count(why->job->priority).text, factors ? ", from " : "",
		    text_or(factors, ""));
	}
}
