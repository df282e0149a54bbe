/* A job that a dry run accepted, where a filter may have changed what the dry run does not show. */
#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"
#include "check/doubt.h"

#include <string.h>

/* Of the time limits that a filter gives to jobs without one. */
enum { LONGEST_DEFAULT_S = DAY_S };

static struct report check_under(const struct check_input *input, struct imposed imposed,
				 const char *qos, struct arena *arena)
{
	struct check_input filtered = *input;
	struct report report = report_new(arena);

	filtered.imposed = imposed;
	filtered.imposed.qos = qos;
	filtered.skips_start = true;
	slurm_check(&filtered, &report);
	return report;
}

static const struct finding *find_error(const struct check_result *result, enum rule rule)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR && finding_is(finding, rule)) {
			return finding;
		}
	}
	return NULL;
}

static bool has_list(const struct filtering *job)
{
	return strchr(text_or(filtered_request(job, job->parts).queue, ""), ',');
}

/* What the model would refuse of the job shows what the filter must have changed. */
static struct check_result check_unchanged(const struct check_input *input,
					   const struct filtering *job)
{
	struct imposed imposed = job->imposed;

	const char *shown = imposed.accepted->queue;

	imposed.accepted = NULL;

	struct check_result result = check_under(input, imposed, imposed.qos, job->arena).result;

	/* Of a list, the filter may have kept only the partition that the dry run shows. */
	if (result.verdict == VERDICT_REFUSED && shown && has_list(job)) {
		imposed.queue = shown;
		result = check_under(input, imposed, imposed.qos, job->arena).result;
	}
	return result.verdict == VERDICT_REFUSED ? result : (struct check_result){0};
}

static bool blames_qos(const struct check_result *refusal, bool names_time)
{
	for (size_t i = 0; i < refusal->finding_count; i++) {
		const struct finding *finding = &refusal->findings[i];
		bool is_of_qos = finding->field == FIELD_QOS ||
				 text_after(text_or(finding->overage.source, ""), "QOS ");

		if (finding->severity == SEVERITY_ERROR && is_of_qos &&
		    (names_time || !finding_is(finding, RULE_TIME_LIMIT))) {
			return true;
		}
	}
	return false;
}

/* Whether a second dry run, with a deadline, can show what the filter does to the job's time. */
static bool deadline_shows_time(const struct filtering *job)
{
	return slurm_does(job->facts, DEADLINE_REFUSES_TIME_LIMIT) &&
	       !job->parts->given[OPT_TIME_MIN];
}

static bool speaks_of_time(const char *message)
{
	static const char *const words[] = {"time", "minute", "hour", " day"};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (text_contains_nocase(message, words[i])) {
			return true;
		}
	}
	return false;
}

/*
 * Whether the filter may have given the job another time limit than the one that it is judged by.
 */
static bool is_time_in_doubt(const struct filtering *job)
{
	const struct dry_run *accepted = job->imposed.accepted;

	/* Only a job that still has no time limit meets every deadline (_valid_job_part). */
	if (!filtered_request(job, job->parts).wall_s) {
		return !(deadline_shows_time(job) && accepted->ends_within_s == MINUTE_S);
	}
	return job->time_was_cut || speaks_of_time(accepted->message);
}

/* The longest time limit that a filter could sensibly give a job with none; 0 if there is no end.
 */
static int64_t longest_time_s(const struct filtering *job, const char *qos)
{
	const struct queue *queue = filtered_assoc(job, job->parts).queue;
	const struct qos *own =
		job->facts->policy && qos ? policy_qos(job->facts->policy, qos) : NULL;
	struct limit max = limit_tighter(
		queue ? queue->max_wall_s : NO_LIMIT,
		own ? tres_limits_get(own->limits, SCOPE_JOB, RESOURCE_WALL) : NO_LIMIT);

	return max.kind == LIMIT_SET ? max.value : 0;
}

/* Widens COST, under QOS, to any time limit that the filter may have set. */
static void cover_any_time(const struct check_input *input, const struct filtering *job,
			   const char *qos, struct cost *cost)
{
	struct imposed imposed = job->imposed;

	imposed.wall_s = MINUTE_S;
	cost_widen(cost, check_under(input, imposed, qos, job->arena).result.cost);
	if (filtered_request(job, job->parts).wall_s || !cost->max_msu) {
		return;
	}
	imposed.wall_s = longest_time_s(job, qos);
	cost_widen(cost, imposed.wall_s ? check_under(input, imposed, qos, job->arena).result.cost
					: (struct cost){0});
}

static void note_time(const struct filtering *job, struct report *report)
{
	if (filtered_request(job, job->parts).wall_s) {
		report_add(report, RULE_SUBMIT_FILTER, FIELD_TIME,
			   "The site's submit filter may shorten the job's time limit.");
		return;
	}
	report_add(report, RULE_SUBMIT_FILTER, FIELD_TIME,
		   "The job has no time limit, and a dry run does not show the one that the site's "
		   "submit filter may set.")
		->fix = "Add --time to get an exact price.";
	report->result.wall_s = (struct limit){0};
}

/*
 * Widens the price by each of NAMES, and adds to PRICED_QOS those that change it. Gives one of
 * DOUBTED under which the verdict differs, or NULL.
 */
static const char *compare_qos(const struct check_input *input, const struct filtering *job,
			       struct words names, struct words doubted, struct check_result *whole,
			       struct words *priced_qos)
{
	const char *other_verdict_qos = NULL;
	bool cannot_run = check_result_cannot_run(whole);

	for (size_t i = 0; i < names.count; i++) {
		struct filtering under = *job;

		under.imposed.qos = names.items[i];

		struct check_result refusal = check_unchanged(input, &under);

		if (blames_qos(&refusal, !is_time_in_doubt(job))) {
			continue; /* the dry run would have refused it */
		}
		struct check_result other =
			check_under(input, job->imposed, names.items[i], job->arena).result;
		struct cost before = whole->cost;

		/* The filter may both give that QOS and shorten the job. */
		if (cannot_run && check_result_cannot_run(&other) && is_time_in_doubt(job)) {
			under.imposed.wall_s = MINUTE_S;
			other = check_under(input, under.imposed, names.items[i], job->arena)
					.result;
		}
		if (check_result_cannot_run(&other) != cannot_run &&
		    words_contain(doubted, names.items[i])) {
			other_verdict_qos = text_or(other_verdict_qos, names.items[i]);
		}
		if (check_result_cannot_run(&other)) {
			continue;
		}
		cost_widen(&whole->cost, other.cost);
		if (is_time_in_doubt(job)) {
			cover_any_time(input, job, names.items[i], &whole->cost);
		}
		if (before.min_msu != whole->cost.min_msu ||
		    before.max_msu != whole->cost.max_msu) {
			words_add(priced_qos, job->arena, names.items[i]);
		}
	}
	return other_verdict_qos;
}

/* OTHERS are the QOS that widened the price. */
static void note_qos(const struct filtering *job, const struct qos_candidates *all,
		     struct words others, struct report *report)
{
	const char *qos = job->imposed.qos, *more = "";

	if (others.count) {
		more = arena_printf(
			job->arena,
			" A dry run does not show the QOS, so the price also allows for %s.",
			words_phrase(job->arena, others, "and"));
	} else if (all->previous_run) {
		more = arena_printf(job->arena, " Your job %s got QOS %s.", all->previous_run->id,
				    all->previous_run->qos);
	} else if (all->is_swapped) {
		more = arena_printf(job->arena, " It must change the QOS, most likely to %s.", qos);
	}
	report_add(report, RULE_SUBMIT_FILTER, FIELD_NONE,
		   "The site's submit filter (%s) accepted it.%s",
		   job->facts->settings->submit_filter, more);
}

static void check_other_qos(const struct check_input *input, const struct filtering *job,
			    const struct qos_candidates *all, struct report *report)
{
	struct check_result *whole = &report->result;
	struct words others = words_without(job->arena, all->likely, job->imposed.qos);
	struct words priced_qos = {0};
	const char *other_verdict_qos = compare_qos(input, job, others, others, whole, &priced_qos);

	/* An error holds only if no QOS that the filter could give removes it. */
	const char *rarer = compare_qos(
		input, job, check_result_cannot_run(whole) ? all->possible : all->priced,
		all->possible, whole, &priced_qos);

	other_verdict_qos = text_or(other_verdict_qos, rarer);
	if (other_verdict_qos) {
		report_doubt(
			report, RULE_SUBMIT_FILTER,
			arena_printf(job->arena,
				     "A dry run does not show which QOS the site's submit filter "
				     "gives. The job would %s under %s, but would %s under %s.",
				     check_result_cannot_run(whole) ? "not start" : "run",
				     text_or(job->imposed.qos, "its own QOS"),
				     check_result_cannot_run(whole) ? "run" : "not start",
				     other_verdict_qos));
	} else {
		note_qos(job, all, priced_qos, report);
	}
}

/* A filter that takes --exclusive away shows in the CPUs that the job would get. */
static bool is_made_to_share(const struct filtering *job)
{
	return job->parts->request.whole_nodes &&
	       job->imposed.accepted->cpus <
		       slurm_cpus_of_nodes(job->facts, job->imposed.accepted, false);
}

/* A dry run keeps the whole nodes of one partition of a list for the next, unlike a submission. */
static void cover_shared_nodes(const struct check_input *input, const struct filtering *job,
			       struct cost *cost)
{
	struct imposed imposed = job->imposed;
	struct dry_run without_cpus = *imposed.accepted;

	without_cpus.cpus = 0;
	imposed.accepted = &without_cpus;

	struct check_result shared = check_under(input, imposed, imposed.qos, job->arena).result;

	if (shared.verdict == VERDICT_RUNS) {
		cost_widen(cost, shared.cost);
	}
}

/* A filter that adds --exclusive does not show, if the job fills the dry run's nodes anyway. */
static void doubt_whole_nodes(const struct check_input *input, const struct filtering *job,
			      struct report *report)
{
	struct check_result *result = &report->result;
	struct imposed imposed = job->imposed;

	if (imposed.sharing || result->verdict != VERDICT_RUNS || !imposed.accepted->cpus ||
	    imposed.accepted->cpus != slurm_cpus_of_nodes(job->facts, imposed.accepted, true)) {
		return;
	}
	if (has_list(job)) {
		cover_shared_nodes(input, job, &result->cost);
	}
	imposed.sharing = SHARING_WHOLE_NODES;

	struct check_result whole = check_under(input, imposed, imposed.qos, job->arena).result;

	if (whole.verdict == VERDICT_NEVER_STARTS) {
		report_doubt(
			report, RULE_SUBMIT_FILTER,
			"A dry run does not show whether the site's submit filter makes the job "
			"exclusive. If it does, the job never starts.");
	} else if (whole.verdict == VERDICT_RUNS) {
		cost_widen(&result->cost, whole.cost);
	}
}

/* A time that comes from limits is set after a dry run's tests (job_limits_check). */
static bool time_is_untested(const struct filtering *job)
{
	const struct queue *queue = filtered_assoc(job, job->parts).queue;

	return !filtered_request(job, job->parts).wall_s &&
	       (!queue || queue->default_wall_s.kind != LIMIT_SET);
}

static void doubt_time_limit(const struct check_input *input, const struct filtering *job,
			     struct report *report)
{
	const struct finding *too_long = find_error(&report->result, RULE_TIME_LIMIT);
	bool has_time = filtered_request(job, job->parts).wall_s > 0;
	bool may_be_cut = too_long && !deadline_shows_time(job) &&
			  !filter_has_let_pass(job, too_long->overage.allowed);
	struct imposed shortest = job->imposed;

	if (!check_result_cannot_run(&report->result) || !(may_be_cut || is_time_in_doubt(job))) {
		return;
	}
	shortest.wall_s = MINUTE_S;

	struct report other = check_under(input, shortest, shortest.qos, job->arena);

	if (!check_result_cannot_run(&other.result)) {
		report_doubt(
			report, RULE_SUBMIT_FILTER,
			has_time ? "A dry run does not show whether the site's submit filter "
				   "shortens the job's time. If it does not, the job never starts."
				 : "A dry run does not show whether the site's submit filter gives "
				   "the job a time limit. If it does not, the job never starts.");
	}
}

/* A job that runs with its partition's DefaultTime may get a longer one from the filter. */
static void doubt_default_time(const struct check_input *input, const struct filtering *job,
			       struct report *report)
{
	struct imposed longest = job->imposed;

	if (report->result.verdict != VERDICT_RUNS || filtered_request(job, job->parts).wall_s ||
	    time_is_untested(job) ||
	    (deadline_shows_time(job) && longest.accepted->ends_within_s)) {
		return;
	}
	longest.wall_s = longest_time_s(job, longest.qos);
	if (!longest.wall_s || longest.wall_s > LONGEST_DEFAULT_S) {
		longest.wall_s = LONGEST_DEFAULT_S;
	}
	if (check_under(input, longest, longest.qos, job->arena).result.verdict ==
	    VERDICT_NEVER_STARTS) {
		report_doubt(report, RULE_SUBMIT_FILTER,
			     "The job has no time limit, and if the site's submit filter gives it "
			     "a long one, it never starts. Add --time.");
	}
}

/* Whether the filter moved the job to a partition that it did not ask for. */
static bool was_routed(const struct filtering *job)
{
	const struct queue_list *queues = job->facts->queues;
	const char *shown = job->imposed.accepted->queue;

	return shown && queues && text_equal(job->imposed.queue, shown) &&
	       queue_find(queues, job->parts->request.queue) != queue_find(queues, shown);
}

/* Another partition than the dry run's in which the job would run, or NULL. */
static const char *other_partition(const struct check_input *input, const struct filtering *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct imposed imposed = job->imposed;

	imposed.accepted = NULL;
	for (size_t i = 0; queues && i < queues->count; i++) {
		struct arena_mark mark = arena_mark(job->arena);

		imposed.queue = queues->items[i].name;

		enum verdict verdict =
			check_under(input, imposed, imposed.qos, job->arena).result.verdict;

		arena_rewind(job->arena, mark);
		if (verdict == VERDICT_RUNS) {
			return imposed.queue;
		}
	}
	return NULL;
}

/* A dry run shows one partition. The filter may have taken others off the list, or added some. */
static void doubt_partition(const struct check_input *input, const struct filtering *job,
			    struct report *report)
{
	const struct check_result *result = &report->result;
	const char *shown = job->imposed.accepted->queue, *other = NULL;

	if (result->verdict == VERDICT_RUNS && shown && !text_equal(result->queue, shown)) {
		other = result->queue;
	} else if (result->verdict == VERDICT_NEVER_STARTS && was_routed(job) &&
		   job->parts->request.gpus.count) {
		other = other_partition(input, job);
	} else if (result->verdict == VERDICT_NEVER_STARTS && shown && has_list(job)) {
		struct imposed alone = job->imposed;

		alone.queue = shown;
		if (check_under(input, alone, alone.qos, job->arena).result.verdict ==
		    VERDICT_RUNS) {
			report_doubt(report, RULE_SUBMIT_FILTER,
				     arena_printf(job->arena,
						  "The job runs only if the site's submit filter "
						  "cuts its list of partitions to %s, and a dry "
						  "run does not show that.",
						  shown));
		}
	}
	if (other) {
		report_doubt(report, RULE_SUBMIT_FILTER,
			     arena_printf(job->arena,
					  "The job would not start in partition %s, but would run "
					  "in %s. A dry run does not show whether the site's "
					  "submit filter lets it go there.",
					  shown, other));
	}
}

struct request filter_check_accepted(const struct check_input *input, struct filtering *job,
				     struct report *report)
{
	bool has_time = filtered_request(job, job->parts).wall_s > 0;
	int64_t cut_s =
		has_time && deadline_shows_time(job) ? job->imposed.accepted->ends_within_s : 0;

	if (cut_s) {
		job->imposed.wall_s = cut_s;
	}
	if (is_made_to_share(job)) {
		job->imposed.sharing = SHARING_SHARED_NODES;
	}

	struct check_result refusal = check_unchanged(input, job);
	struct check_input filtered = *input;

	if (find_error(&refusal, RULE_BAD_ACCOUNT) && job->facts->policy) {
		job->imposed.account = job->facts->policy->default_account;
		refusal = check_unchanged(input, job);
	}
	/* With ANY, one partition of a list may pass the tests for another (_valid_job_part). */
	bool may_be_listed = refusal.verdict == VERDICT_REFUSED && was_routed(job) &&
			     slurm_setting_has(job->facts, "EnforcePartLimits", "ANY") &&
			     !filter_likeliest_qos(job);
	struct qos_candidates all = {0};

	if (!job->imposed.qos) {
		all = filter_qos_candidates(job,
					    blames_qos(&refusal, job->parts->request.wall_s > 0));
	}
	if (all.likely.count) {
		job->imposed.qos = all.likely.items[0];
		refusal = check_unchanged(input, job);
	}
	const struct finding *too_long = find_error(&refusal, RULE_TIME_LIMIT);

	bool needs_a_time = too_long && time_is_untested(job);

	if (too_long && too_long->overage.allowed > 0) {
		job->imposed.wall_s = too_long->overage.allowed;
	}
	filtered.imposed = job->imposed;

	struct request request = slurm_check(&filtered, report);

	report->request = NULL;
	report->part = 0;
	job->time_was_cut = too_long || cut_s;
	if (is_time_in_doubt(job)) {
		cover_any_time(input, job, job->imposed.qos, &report->result.cost);
		note_time(job, report);
	}
	/* The model may have been wrong to refuse the job's own QOS. */
	if (all.is_swapped && all.own) {
		cost_widen(&report->result.cost,
			   check_under(input, job->imposed, all.own, job->arena).result.cost);
	}
	check_other_qos(input, job, &all, report);
	doubt_partition(input, job, report);
	doubt_time_limit(input, job, report);
	doubt_default_time(input, job, report);
	doubt_whole_nodes(input, job, report);
	/* If it cannot start where it was moved, it may go on to another partition of a list. */
	if (report->result.verdict != VERDICT_RUNS && was_routed(job) &&
	    job->parts->request.gpus.count) {
		report->result.cost.known = false;
	}
	if (may_be_listed) {
		report->result.cost.known = false;
		report_doubt(report, RULE_SUBMIT_FILTER,
			     "The site's submit filter moves the job to a partition that does not "
			     "accept it as it is. A dry run does not show what else the filter "
			     "changes.");
	} else if (needs_a_time) {
		report_doubt(report, RULE_SUBMIT_FILTER,
			     "The job has no time limit, and unless the site's submit filter sets "
			     "one, it gets more than its partition allows. Add --time.");
	}
	return request;
}
