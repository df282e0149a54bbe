/* For a job that can start as it is: when it is likely to, and what would start it sooner. */
#include "advice/review.h"
#include "base/text.h"
#include "forecast/sooner.h"
#include "jobs/why.h"

enum { MAX_SOONER = 3 };

/* Another place does not help a job that waits for a time, a job, or its array's own limit. */
static bool waits_for_room(const struct job *job, const struct check_result *result)
{
	const struct finding *wait = check_result_find(result, RULE_WAITS);

	return job_is_in_line(job) ||
	       (job->wait == WAIT_AT_LIMIT && !job->group && !job->dependency) ||
	       (job->wait == WAIT_OTHERWISE && !job->dependency && wait &&
		wait->waits_for == WAITS_FOR_NODES);
}

/* It stays in its account; and under its QOS, unless that is only the default. */
static struct request to_rank(const struct checker *checker, const struct run_option *own)
{
	struct request request = own->request;

	request.qos = NULL;
	if (!text_equal(review_request(checker, &request, true).qos, own->result.qos)) {
		request.qos = own->request.qos;
	}
	return request;
}

void why_find_sooner(struct why *why, const struct cluster *cluster, const struct checker *checker)
{
	struct start_search search = {.own.request = stuck_request(&checker->facts, why->job),
				      .queued = why->job,
				      .is_brief = true};
	size_t before = why->fix_count;
	struct words offered = {0};
	bool is_shortened = false;

	if (why->verdict != VERDICT_RUNS || why->job->state != JOB_PENDING) {
		return;
	}
	search.own.result = review_request(checker, &search.own.request, false);
	/* One that was just submitted, and fits, is about to start. */
	if (!waits_for_room(why->job, &search.own.result) ||
	    (search.own.result.start == START_FITS_NOW && why->ahead <= 0)) {
		return;
	}
	search.request = to_rank(checker, &search.own);
	for (size_t i = 0; i < before; i++) {
		const struct request *change = why->fixes[i].action.change;

		is_shortened = is_shortened || (change && change->wall_s);
	}
	struct start_options options =
		start_options_rank(cluster_forecaster(cluster), checker, &search);

	for (size_t i = 0; i < options.count && why->fix_count < before + MAX_SOONER; i++) {
		const struct start_option *option = &options.items[i];

		if (!start_option_is_sooner(&options, option) || (is_shortened && option->before)) {
			continue;
		}
		const char *summary = arena_printf(
			checker->arena, "%s (%s)", start_option_summary(&options, option, checker),
			start_option_price(&options, option, checker->arena));

		/* A routing queue reads the same as the queue that it leads to. */
		if (words_contain(offered, summary)) {
			continue;
		}
		words_add(&offered, checker->arena, summary);

		struct job_fix *fix =
			why_add_change(why, cluster, summary, &search.own.request,
				       &(struct review){.request = option->run.request,
							.result = option->run.result},
				       checker->arena);

		fix->is_sooner = fix->needs_choice = true;
		fix->start = option->start;
	}
}
