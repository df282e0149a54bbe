/* A job that a dry run accepted, where a filter may have changed what the dry run does not show. */
#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/ctld/will_run.h"
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"
#include "check/doubt.h"

#include <string.h>

static bool has_list(const struct filtering *job)
{
	return strchr(text_or(filtered_request(job, job->parts).queue, ""), ',');
}

/* What the model would refuse of the job shows what the filter must have changed. */
static struct check_result check_unchanged(const struct filtering *job)
{
	struct imposed imposed = job->imposed;
	const char *shown = imposed.accepted->queue;

	imposed.accepted = NULL;

	struct check_result result = filter_check_as(job, imposed);

	/* Of a list, the filter may have kept only the partition that the dry run shows. */
	if (result.verdict == VERDICT_REFUSED && shown && has_list(job)) {
		imposed.queue = shown;
		result = filter_check_as(job, imposed);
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

/* A job with no time may be refused only for the one that it gets, which the filter can set. */
static bool refuses_own_qos(const struct filtering *job, struct check_result refusal)
{
	bool has_time = job->parts->request.wall_s > 0;

	if (!has_time && blames_qos(&refusal, false)) {
		struct filtering timed = *job;

		timed.imposed.wall_s = MINUTE_S;
		refusal = check_unchanged(&timed);
	}
	return blames_qos(&refusal, has_time);
}

/*
 * Widens the price by each of NAMES, and adds to PRICED_QOS those that change it. Gives one of
 * DOUBTED under which the verdict differs, or NULL.
 */
static const char *compare_qos(const struct filtering *job, struct words names,
			       struct words doubted, struct check_result *whole,
			       struct words *priced_qos)
{
	const char *other_verdict_qos = NULL;
	bool cannot_run = check_result_cannot_run(whole);

	for (size_t i = 0; i < names.count; i++) {
		struct filtering under = *job;

		under.imposed.qos = names.items[i];

		struct check_result refusal = check_unchanged(&under);

		if (blames_qos(&refusal, !filter_time_is_in_doubt(job))) {
			continue; /* the dry run would have refused it */
		}
		struct check_result other = filter_check_as(job, under.imposed);
		struct cost before = whole->cost;

		/* The filter may both give that QOS and shorten the job. */
		if (cannot_run && check_result_cannot_run(&other) && filter_time_is_in_doubt(job)) {
			under.imposed.wall_s = MINUTE_S;
			other = filter_check_as(job, under.imposed);
		}
		if (check_result_cannot_run(&other) != cannot_run &&
		    words_contain(doubted, names.items[i])) {
			other_verdict_qos = text_or(other_verdict_qos, names.items[i]);
		}
		if (check_result_cannot_run(&other)) {
			continue;
		}
		cost_widen(&whole->cost, other.cost);
		if (filter_time_is_in_doubt(job)) {
			filter_cover_any_time(job, names.items[i], &whole->cost);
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

static void check_other_qos(const struct filtering *job, const struct qos_candidates *all,
			    struct report *report)
{
	struct check_result *whole = &report->result;
	struct words others = words_without(job->arena, all->likely, job->imposed.qos);
	struct words priced_qos = {0};
	const char *other_verdict_qos = compare_qos(job, others, others, whole, &priced_qos);

	/* An error holds only if no QOS that the filter could give removes it. */
	const char *rarer =
		compare_qos(job, check_result_cannot_run(whole) ? all->possible : all->priced,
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
static void cover_shared_nodes(const struct filtering *job, struct cost *cost)
{
	struct imposed imposed = job->imposed;
	struct dry_run without_cpus = *imposed.accepted;

	without_cpus.cpus = 0;
	imposed.accepted = &without_cpus;

	struct check_result shared = filter_check_as(job, imposed);

	if (shared.verdict == VERDICT_RUNS) {
		cost_widen(cost, shared.cost);
	}
}

/* A filter that adds --exclusive does not show, if the job fills the dry run's nodes anyway. */
static void doubt_whole_nodes(const struct filtering *job, struct report *report)
{
	struct check_result *result = &report->result;
	struct imposed imposed = job->imposed;

	if (imposed.sharing || result->verdict != VERDICT_RUNS || !imposed.accepted->cpus ||
	    imposed.accepted->cpus != slurm_cpus_of_nodes(job->facts, imposed.accepted, true)) {
		return;
	}
	if (has_list(job)) {
		cover_shared_nodes(job, &result->cost);
	}
	imposed.sharing = SHARING_WHOLE_NODES;

	struct check_result whole = filter_check_as(job, imposed);

	if (whole.verdict == VERDICT_NEVER_STARTS) {
		report_doubt(
			report, RULE_SUBMIT_FILTER,
			"A dry run does not show whether the site's submit filter makes the job "
			"exclusive. If it does, the job never starts.");
	} else if (whole.verdict == VERDICT_RUNS) {
		cost_widen(&result->cost, whole.cost);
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
static const char *other_partition(const struct filtering *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct imposed imposed = job->imposed;

	imposed.accepted = NULL;
	for (size_t i = 0; queues && i < queues->count; i++) {
		struct arena_mark mark = arena_mark(job->arena);

		imposed.queue = queues->items[i].name;

		enum verdict verdict = filter_check_as(job, imposed).verdict;

		arena_rewind(job->arena, mark);
		if (verdict == VERDICT_RUNS) {
			return imposed.queue;
		}
	}
	return NULL;
}

/* A dry run shows one partition. The filter may have taken others off the list, or added some. */
static void doubt_partition(const struct filtering *job, struct report *report)
{
	const struct check_result *result = &report->result;
	const char *shown = job->imposed.accepted->queue, *other = NULL;

	if (result->verdict == VERDICT_RUNS && shown && !text_equal(result->queue, shown)) {
		other = result->queue;
	} else if (result->verdict == VERDICT_NEVER_STARTS && was_routed(job) &&
		   job->parts->request.gpus.count) {
		other = other_partition(job);
	} else if (result->verdict == VERDICT_NEVER_STARTS && shown && has_list(job)) {
		struct imposed alone = job->imposed;

		alone.queue = shown;
		if (filter_check_as(job, alone).verdict == VERDICT_RUNS) {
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

struct request filter_check_accepted(struct filtering *job, struct report *report)
{
	int64_t cut_s = filter_cut_time_s(job);

	if (cut_s) {
		job->imposed.wall_s = cut_s;
	}
	if (is_made_to_share(job)) {
		job->imposed.sharing = SHARING_SHARED_NODES;
	}

	struct check_result refusal = check_unchanged(job);
	struct check_input filtered = *job->script.input;

	if (check_result_find_error(&refusal, RULE_BAD_ACCOUNT) && job->facts->policy) {
		job->imposed.account = job->facts->policy->default_account;
		refusal = check_unchanged(job);
	}
	/* With ANY, one partition of a list may pass the tests for another (_valid_job_part). */
	bool may_be_listed = refusal.verdict == VERDICT_REFUSED && was_routed(job) &&
			     slurm_setting_has(job->facts, "EnforcePartLimits", "ANY") &&
			     !filter_likeliest_qos(job);
	struct qos_candidates all = {0};

	if (!job->imposed.qos) {
		all = filter_qos_candidates(job, refuses_own_qos(job, refusal));
	}
	if (all.likely.count) {
		job->imposed.qos = all.likely.items[0];
		refusal = check_unchanged(job);
	}
	const struct finding *too_long = check_result_find_error(&refusal, RULE_TIME_LIMIT);
	bool needs_a_time = too_long && filter_time_is_untested(job);

	if (too_long && too_long->overage.allowed > 0) {
		job->imposed.wall_s = too_long->overage.allowed;
	}
	filtered.imposed = job->imposed;

	struct request request = slurm_check(&filtered, report);

	report->request = NULL;
	report->part = 0;
	job->time_was_cut = too_long || cut_s;
	filter_note_time(job, report);
	/* The model may have been wrong to refuse the job's own QOS. */
	if (all.is_swapped && all.own) {
		struct imposed own = job->imposed;

		own.qos = all.own;
		cost_widen(&report->result.cost, filter_check_as(job, own).cost);
	}
	check_other_qos(job, &all, report);
	doubt_partition(job, report);
	filter_doubt_time(job, report);
	doubt_whole_nodes(job, report);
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
