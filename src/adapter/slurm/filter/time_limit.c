/* What a filter may have done to the time limit of a job that a dry run accepted. */
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"
#include "check/doubt.h"

/* Of the time limits that a filter gives to jobs without one. */
enum { LONGEST_DEFAULT_S = DAY_S };

static bool has_time(const struct filtering *job)
{
	return filtered_request(job, job->parts).wall_s > 0;
}

/* Whether a second dry run, with a deadline, can show what the filter does to the job's time. */
static bool deadline_shows_time(const struct filtering *job)
{
	return slurm_does(job->facts, DEADLINE_REFUSES_TIME_LIMIT) &&
	       !job->parts->given[OPT_TIME_MIN];
}

int64_t filter_cut_time_s(const struct filtering *job)
{
	return has_time(job) && deadline_shows_time(job) ? job->imposed.accepted->ends_within_s : 0;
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

bool filter_time_is_in_doubt(const struct filtering *job)
{
	const struct dry_run *accepted = job->imposed.accepted;

	/* Only a job that still has no time limit meets every deadline (_valid_job_part). */
	if (!has_time(job)) {
		return !(deadline_shows_time(job) && accepted->ends_within_s == MINUTE_S);
	}
	return job->time_was_cut || speaks_of_time(accepted->message);
}

/* The longest time limit that a filter could sensibly give a job with none; 0 for no end. */
static int64_t longest_time_s(const struct filtering *job, const char *qos)
{
	const struct queue *queue = filtered_assoc(job, job->parts).queue;
	struct limit of_qos = qos_max_wall_s(policy_qos(job->facts->policy, qos));

	return limit_or(limit_tighter(queue ? queue->max_wall_s : NO_LIMIT, of_qos), 0);
}

void filter_cover_any_time(const struct filtering *job, const char *qos, struct cost *cost)
{
	struct imposed imposed = job->imposed;

	imposed.qos = qos;
	imposed.wall_s = MINUTE_S;
	cost_widen(cost, filter_check_as(job, imposed).cost);
	if (has_time(job) || !cost->max_msu) {
		return;
	}
	imposed.wall_s = longest_time_s(job, qos);
	cost_widen(cost, imposed.wall_s ? filter_check_as(job, imposed).cost : (struct cost){0});
}

void filter_note_time(const struct filtering *job, struct report *report)
{
	if (!filter_time_is_in_doubt(job)) {
		return;
	}
	filter_cover_any_time(job, job->imposed.qos, &report->result.cost);
	if (has_time(job)) {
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

/* A time that comes from limits is set after a dry run's tests (job_limits_check). */
bool filter_time_is_untested(const struct filtering *job)
{
	const struct queue *queue = filtered_assoc(job, job->parts).queue;

	return !has_time(job) && (!queue || queue->default_wall_s.kind != LIMIT_SET);
}

static void doubt_time_limit(const struct filtering *job, struct report *report)
{
	const struct finding *too_long = check_result_find_error(&report->result, RULE_TIME_LIMIT);
	bool may_be_cut = too_long && !deadline_shows_time(job) &&
			  !filter_has_let_pass(job, too_long->overage.allowed);
	struct imposed shortest = job->imposed;

	if (!check_result_cannot_run(&report->result) ||
	    !(may_be_cut || filter_time_is_in_doubt(job))) {
		return;
	}
	shortest.wall_s = MINUTE_S;

	struct check_result other = filter_check_as(job, shortest);

	if (!check_result_cannot_run(&other)) {
		report_doubt(
			report, RULE_SUBMIT_FILTER,
			has_time(job)
				? "A dry run does not show whether the site's submit filter "
				  "shortens the job's time. If it does not, the job never starts."
				: "A dry run does not show whether the site's submit filter gives "
				  "the job a time limit. If it does not, the job never starts.");
	}
}

/* A job that runs with its partition's DefaultTime may get a longer one from the filter. */
static void doubt_default_time(const struct filtering *job, struct report *report)
{
	struct imposed longest = job->imposed;

	if (report->result.verdict != VERDICT_RUNS || has_time(job) ||
	    filter_time_is_untested(job) ||
	    (deadline_shows_time(job) && longest.accepted->ends_within_s)) {
		return;
	}
	longest.wall_s = longest_time_s(job, longest.qos);
	if (!longest.wall_s || longest.wall_s > LONGEST_DEFAULT_S) {
		longest.wall_s = LONGEST_DEFAULT_S;
	}
	if (filter_check_as(job, longest).verdict == VERDICT_NEVER_STARTS) {
		report_doubt(report, RULE_SUBMIT_FILTER,
			     "The job has no time limit, and if the site's submit filter gives it "
			     "a long one, it never starts. Add --time.");
	}
}

void filter_doubt_time(const struct filtering *job, struct report *report)
{
	doubt_time_limit(job, report);
	doubt_default_time(job, report);
}
