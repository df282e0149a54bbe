/* The verdict on a job that a submit filter has changed, or that a dry run has accepted. */
#include "adapter/slurm/ctld/judge.h"
#include "base/text.h"
#include "tests/support/recorded.h"

#include <string.h>

static struct judgement judged_with(const char *site, const char *options, struct imposed imposed)
{
	struct advisor advisor = recorded_advisor(site);
	const char *script = script_with(options);
	struct proposal proposal = {.facts = &advisor.facts,
				    .text = script,
				    .length = strlen(script),
				    .imposed = imposed};
	struct report report = report_new(advisor.arena);

	slurm_judge(&proposal, &report);
	return report.judgement;
}

static void a_filters_names_replace_the_scripts(void **state)
{
	struct judgement job = judged_with(
		"zaratan", "-p nowhere -A nobody -q none -t 60",
		(struct imposed){.queue = "debug,bigmem", .account = "team1", .qos = "high"});

	(void)state;
	assert_string_equal(judgement_outline(&job), "runs unusable-queue");
	assert_string_equal(job.queue, "bigmem");
	assert_string_equal(job.qos, "high");
	assert_int_equal(job.cost.max_msu, 2000);
}

static void a_filters_time_and_sharing_set_the_price(void **state)
{
	struct judgement whole =
		judged_with("zaratan", "-t 5-0",
			    (struct imposed){.wall_s = HOUR_S, .sharing = SHARING_WHOLE_NODES});
	struct judgement shared = judged_with("zaratan", "-t 60 --exclusive",
					      (struct imposed){.sharing = SHARING_SHARED_NODES});

	(void)state;
	assert_int_equal(whole.verdict, VERDICT_RUNS);
	assert_int_equal(whole.cost.max_msu, 128000);
	assert_int_equal(shared.cost.max_msu, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_filters_names_replace_the_scripts),
		cmocka_unit_test(a_filters_time_and_sharing_set_the_price),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
