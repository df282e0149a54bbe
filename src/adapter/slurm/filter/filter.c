#include "adapter/slurm/filter/filter.h"

#include "adapter/slurm/ctld/check.h"
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"
#include "check/doubt.h"

struct request filtered_request(const struct filtering *job, const struct part *part)
{
	struct request request = part->request;

	request.queue = text_or(job->imposed.queue, request.queue);
	request.account = text_or(job->imposed.account, request.account);
	request.qos = text_or(job->imposed.qos, request.qos);
	if (job->imposed.wall_s) {
		request.wall_s = job->imposed.wall_s;
	}
	return request;
}

struct job_assoc filtered_assoc(const struct filtering *job, const struct part *part)
{
	struct request request = filtered_request(job, part);
	struct words names = words_split(job->arena, request.queue, ",");
	const struct dry_run *accepted = job->imposed.accepted;
	const char *name =
		text_or(accepted ? accepted->queue : NULL, names.count ? names.items[0] : NULL);

	return slurm_job_assoc(job->facts, queue_find(job->facts->queues, name), request.account,
			       request.qos);
}

struct check_result filter_check_as(const struct filtering *job, struct imposed imposed)
{
	struct check_input filtered = *job->script.input;
	struct report report = report_new(job->arena);

	filtered.imposed = imposed;
	filtered.skips_start = true;
	slurm_check(&filtered, &report);
	return report.result;
}

/* The dry run's partition stands, unless it is one of those that the job is known to have. */
static void follow_routing(struct filtering *job)
{
	const char *routed = job->imposed.accepted->queue;
	struct words known = words_split(job->arena, filtered_request(job, job->parts).queue, ",");

	if (routed && !words_contain(known, routed)) {
		job->imposed.queue = routed;
	}
}

static struct request check_through_plugins(const struct check_input *input, bool has_rules,
					    const char *opaque, struct report *report)
{
	struct report objections = report_new(report->arena);
	struct filtering job = {.facts = input->facts,
				.arena = report->arena,
				.script = script_read(input, report_scratch(report->arena)),
				.imposed = input->imposed};
	struct check_input filtered = *input;

	job.parts = script_parts(&job.script);
	job.script.report = &objections;
	job.imposed.accepted = NULL;
	if (has_rules) {
		filter_apply_site_rules(&job, input->filter);
	}
	filter_apply_stock_plugins(&job);
	job.imposed.accepted = input->imposed.accepted;
	if (job.imposed.accepted) {
		follow_routing(&job);
	}
	if (job.imposed.accepted && opaque) {
		return filter_check_accepted(&job, report);
	}
	/* A QOS that is there to be swapped would spoil every search. */
	if (opaque && !job.imposed.qos) {
		job.imposed.qos = filter_likeliest_qos(&job);
	}
	filtered.imposed = job.imposed;

	struct request request = slurm_check(&filtered, report);

	if (job.lists_for_some_parts) {
		report_doubt(report, RULE_SUBMIT_FILTER,
			     "This site offers a component that names no partition to all of them, "
			     "and berth cannot tell where it would go. Name a partition for each.");
		report->result.cost.known = false;
	}
	if (!job.imposed.accepted) {
		report_adopt_all(report, &objections.result);
		report_raise(report, objections.result.verdict);
	}
	/* A profile can be out of date, and all_partitions also lists hidden partitions. */
	if (opaque || job.lists_all_partitions || (has_rules && objections.result.finding_count)) {
		report->result.needs_dry_run = true;
	}
	return request;
}

/* sbatch gives up on such a file before any plugin sees it. */
static bool is_no_script(const struct check_result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		for (enum rule rule = 0; rule <= RULE_DIRECTIVE_SYNTAX; rule++) {
			if (finding->severity == SEVERITY_ERROR && finding_is(finding, rule)) {
				return true;
			}
		}
	}
	return false;
}

static bool is_safe_to_try(const struct check_input *input, struct arena *arena)
{
	if (!slurm_has_blocks(input->facts)) {
		return true;
	}
	struct script script = script_read(input, report_scratch(arena));
	const struct part *parts = script_parts(&script);

	for (size_t i = 0; i < script.part_count; i++) {
		if (slurm_would_crash(input->facts, &parts[i])) {
			return false;
		}
	}
	return true;
}

struct request slurm_check_filtered(const struct check_input *input, struct report *report)
{
	const struct facts *facts = input->facts;
	const struct filter_rules *rules = input->filter;
	const struct dry_run *dry_run = input->dry_run;
	const char *filter = facts->settings ? facts->settings->submit_filter : NULL;
	const char *opaque = filter_rules_are_complete(rules, facts->queues) ? NULL : filter;
	bool has_rules = rules && rules->count && (filter || facts_published(facts));
	struct check_result *result = &report->result;
	struct check_input seen = *input;

	seen.imposed.accepted = dry_run && dry_run->outcome == DRY_RUN_ACCEPTED ? dry_run : NULL;

	struct request request = opaque || has_rules || filter_has_stock_plugins(facts)
					 ? check_through_plugins(&seen, has_rules, opaque, report)
					 : slurm_check(&seen, report);

	report->request = NULL;
	report->part = 0;
	if (seen.imposed.accepted && dry_run->message) {
		report_add(report, opaque ? RULE_SUBMIT_FILTER : RULE_DRY_RUN, FIELD_NONE,
			   "sbatch says: %s", dry_run->message)
			->severity = SEVERITY_NOTE;
	} else if (dry_run && !seen.imposed.accepted) {
		filter_apply_rejection(input, &request, report);
	} else if (!dry_run && opaque) {
		report_add(report, RULE_SUBMIT_FILTER, FIELD_NONE,
			   "This site passes every job through a submit filter (%s), which may "
			   "change the job or refuse it.",
			   opaque);
	}
	result->confirmed = dry_run != NULL;
	result->needs_dry_run = result->needs_dry_run && !dry_run && !facts_published(facts) &&
				!is_no_script(result) && is_safe_to_try(input, report->arena);
	if (result->verdict != VERDICT_RUNS) {
		result->start = START_UNKNOWN;
	}
	return request;
}
