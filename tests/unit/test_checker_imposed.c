/* The verdict on a job that a submit filter has changed, or that a dry run has accepted. */
#include "adapter/slurm/ctld/check.h"
#include "base/text.h"
#include "tests/support/recorded.h"

#include <string.h>

static struct check_result checked_with(const char *site, const char *options,
					struct imposed imposed)
{
	struct checker checker = recorded_checker(site);
	const char *script = script_with(options);
	struct check_input input = {.facts = &checker.facts,
				    .text = script,
				    .length = strlen(script),
				    .imposed = imposed};
	struct report report = report_new(checker.arena);

	slurm_check(&input, &report);
	return report.result;
}

static void a_filters_names_replace_the_scripts(void **state)
{
	struct check_result job = checked_with(
		"zaratan", "-p nowhere -A nobody -q none -t 60",
		(struct imposed){.queue = "debug,bigmem", .account = "team1", .qos = "high"});

	(void)state;
	assert_string_equal(check_result_outline(&job), "runs unusable-queue");
	assert_string_equal(job.queue, "bigmem");
	assert_string_equal(job.qos, "high");
	assert_int_equal(job.cost.max_msu, 2000);
}

static void a_filters_time_and_sharing_set_the_price(void **state)
{
	struct check_result whole =
		checked_with("zaratan", "-t 5-0",
			     (struct imposed){.wall_s = HOUR_S, .sharing = SHARING_WHOLE_NODES});
	struct check_result shared = checked_with(
		"zaratan", "-t 60 --exclusive", (struct imposed){.sharing = SHARING_SHARED_NODES});

	(void)state;
	assert_int_equal(whole.verdict, VERDICT_RUNS);
	assert_int_equal(whole.cost.max_msu, 128000);
	assert_int_equal(shared.cost.max_msu, 1000);
}

static struct check_result accepted(const char *site, const char *options, const char *queue,
				    const char *nodes, int64_t cpus)
{
	struct dry_run dry_run = {
		.outcome = DRY_RUN_ACCEPTED, .queue = queue, .nodes = nodes, .cpus = cpus};

	return checked_with(site, options, (struct imposed){.accepted = &dry_run});
}

static const char *filtered(const char *site)
{
	return recorded_copy(site, "sed -i 's/^\\(JobSubmitPlugins *= \\)(null)/\\1lua   /' "
				   "settings.txt");
}

static void an_accepted_job_is_not_refused(void **state)
{
	const char *site = filtered("zaratan");
	struct check_result routed = accepted(site, "-p nowhere -t 60", "bigmem", "bigmem1", 1);
	struct check_result cut =
		accepted(site, "-c 200 --mem=1G -t 60", "standard", "compute01", 64);

	(void)state;
	assert_string_equal(check_result_outline(&routed), "runs");
	assert_string_equal(routed.queue, "bigmem");
	assert_string_equal(check_result_outline(&cut), "runs");
	assert_int_equal(cut.cost.max_msu, 64000);
}

static void a_dry_runs_cpus_set_the_price(void **state)
{
	const char *site = filtered("zaratan");
	struct check_result doubled = accepted(site, "-c 4 -t 60", "standard", "compute01", 8);
	struct check_result whole = accepted(site, "-p gpu -C intel -G 1 -t 60", "gpu", "gpu6", 96);

	(void)state;
	assert_int_equal(accepted("quirks", "-p whole", "whole", "a1", 8).cost.min_msu, 16000);
	assert_int_equal(doubled.cost.min_msu, 8000);
	assert_int_equal(doubled.cost.max_msu, 8000);
	assert_int_equal(whole.cost.min_msu, 4 * 144000);
}

static void what_a_dry_run_misses_is_still_caught(void **state)
{
	struct check_result too_long = accepted("zaratan", "-t 5-0", "standard", "compute01", 1);
	struct check_result too_wide =
		accepted("quirks", "-p capped --mem=100G", "capped", "a1", 1);

	(void)state;
	assert_string_equal(check_result_outline(&too_long), "never-starts time-limit");
	assert_string_equal(check_result_outline(&too_wide), "refused no-node-fits");
	assert_int_equal(accepted("zaratan", "-N 0", "standard", "compute01", 1).verdict,
			 VERDICT_REFUSED);
}

/* The account's 10 hours become the job's time, and the partition allows 2. */
static void a_dry_run_does_not_see_a_time_that_a_limit_sets(void **state)
{
	const char *site = recorded_copy(
		"quirks", "sed -i '/^EnforcePartLimits/s/NO/ANY/' settings.txt && "
			  "sed -i '/^PartitionName=whole/s/=01:00:00/=NONE/' queues.txt");
	struct check_result job = accepted(site, "-p whole -N 1", "whole", "a1", 16);

	(void)state;
	assert_string_equal(check_result_outline(&job), "refused time-limit");
}

static void what_a_filter_may_have_changed_is_unknown(void **state)
{
	struct check_result memory =
		accepted(filtered("quirks"), "-p capped --mem=100G", "capped", "a1", 1);
	struct check_result qos = accepted("zaratan", "-q none", "standard", "compute01", 1);

	(void)state;
	assert_int_equal(memory.verdict, VERDICT_UNKNOWN);
	assert_false(memory.cost.known);
	assert_string_equal(check_result_outline(&qos), "unknown unreadable");
	assert_false(qos.cost.known);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_filters_names_replace_the_scripts),
		cmocka_unit_test(a_filters_time_and_sharing_set_the_price),
		cmocka_unit_test(an_accepted_job_is_not_refused),
		cmocka_unit_test(a_dry_runs_cpus_set_the_price),
		cmocka_unit_test(what_a_dry_run_misses_is_still_caught),
		cmocka_unit_test(a_dry_run_does_not_see_a_time_that_a_limit_sets),
		cmocka_unit_test(what_a_filter_may_have_changed_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
