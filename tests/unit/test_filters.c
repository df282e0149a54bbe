/* Slurm's own submit plugins, and what is made of a dry run's answer under a site's filter. */
#include "adapter/slurm/dry_run.h"
#include "tests/support/recorded.h"

#include <stdlib.h>

static struct checker with_plugins(const char *plugins)
{
	return recorded_checker(recorded_copy(
		"zaratan", text("sed -i '/^JobSubmitPlugins/s/(null)/%s/' settings.txt", plugins)));
}

/* Its default QOS runs no job: the filter swaps it for one by the job's time. */
static struct checker genome(const struct dry_run *answer)
{
	struct checker checker = recorded_checker(
		realpath("tests/fixtures/picks/genome", arena_alloc(&test_arena, 4096)));

	checker.dry_run = answer;
	return checker;
}

static struct dry_run answer_of(int status, const char *error_text)
{
	return slurm_finish_dry_run(
		"", &(struct command_end){"sbatch", ENDED_EXITED, status, error_text}, &test_arena);
}

static void remember(struct checker *checker, const char *qos, int64_t wall_s)
{
	struct job_list *list = arena_alloc(&test_arena, sizeof *list);
	struct job job = {.id = "77",
			  .queue = checker->dry_run->queue,
			  .qos = qos,
			  .account = checker->facts.policy->default_account,
			  .wall_s = limit_of(wall_s, NULL)};

	for (size_t i = 0; checker->facts.recent_jobs && i < checker->facts.recent_jobs->count;
	     i++) {
		*ARENA_PUSH(&test_arena, list->items, list->count) =
			checker->facts.recent_jobs->items[i];
	}
	*ARENA_PUSH(&test_arena, list->items, list->count) =
		arena_copy(&test_arena, &job, sizeof job);
	checker->facts.recent_jobs = list;
}

static void each_kind_of_answer_is_told_apart(void **state)
{
	struct dry_run taken = answer_of(
		0,
		"sbatch: Billed to team.\nsbatch: Job 7 to start at 2026-01-01T00:00:00 a using 8 "
		"processors on nodes n[1-2] in partition main\nsbatch:   Preempts: 3\n");

	assert_int_equal(taken.outcome, DRY_RUN_ACCEPTED);
	assert_string_equal(
		text("%s %s %d %s", taken.queue, taken.nodes, (int)taken.cpus, taken.message),
		"main n[1-2] 8 Billed to team.");
	assert_int_equal(
		answer_of(0, "sbatch: Job 7 to start at T using 2 processors on n[1-2]\n").cpus, 2);
	assert_string_equal(
		answer_of(1, "sbatch: error: Name a QOS.\nallocation failure: Unspecified error\n")
			.message,
		"Name a QOS.");
	assert_int_equal(answer_of(1, "allocation failure: Invalid qos specification\n").outcome,
			 DRY_RUN_REFUSED);
	assert_int_equal(
		answer_of(1, "allocation failure: Requested node configuration is not available\n")
			.outcome,
		DRY_RUN_UNPLACED);
	assert_int_equal(answer_of(1, "allocation failure: Unable to contact slurm controller "
				      "(connect failure)\n")
				 .outcome,
			 DRY_RUN_UNANSWERED);
	assert_int_equal(answer_of(1, "").outcome, DRY_RUN_UNANSWERED);
}

static void a_sites_own_filter_makes_every_verdict_a_guess(void **state)
{
	struct checker filtered = with_plugins("lua,logging"), plain = with_plugins("logging");
	struct check_result result = result_of(&filtered, script_with("-c 2"));

	assert_string_equal(check_result_outline(&result), "runs submit-filter");
	assert_contains(check_result_words(&result), "(lua)");
	assert_true(result.needs_dry_run);
	assert_false(result_of(&plain, script_with("-c 2")).needs_dry_run);
}

static void require_timelimit_refuses_a_job_without_one(void **state)
{
	struct checker checker = with_plugins("require_timelimit");

	assert_int_equal(result_of(&checker, script_with("-c 2")).verdict, VERDICT_REFUSED);
	assert_int_equal(result_of(&checker, script_with("-t infinite")).verdict, VERDICT_REFUSED);
	assert_int_equal(result_of(&checker, script_with("-t 0")).verdict, VERDICT_REFUSED);
	assert_int_equal(result_of(&checker, script_with("-t 5")).verdict, VERDICT_RUNS);
	assert_contains(best_fix(&checker, script_with("-c 2")).script, "--time=");
}

static void all_partitions_lets_a_job_go_anywhere(void **state)
{
	struct checker checker = with_plugins("all_partitions");
	struct check_result result = result_of(&checker, script_with("--gres=gpu:a100:1 -t 60"));

	assert_int_equal(result.verdict, VERDICT_RUNS);
	assert_string_equal(result.queue, "gpu");
	assert_int_equal(result_of(&checker, script_with("-t 9\nhetjob\n-p bigmem")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-p standard --gres=gpu:a100:1")).verdict,
			 VERDICT_REFUSED);
}

static void a_qos_that_runs_no_job_is_taken_to_be_swapped(void **state)
{
	struct checker checker =
		genome(&(struct dry_run){DRY_RUN_ACCEPTED, NULL, "regular", "a1", 1});
	struct check_result usual = result_of(&checker, script_with("-t 12:00:00 --mem=4G"));
	struct check_result named = result_of(&checker, script_with("-t 60 --mem=4G -q priority"));

	assert_string_equal(text("%s %s %s", verdict_name(usual.verdict), usual.qos,
				 cost_format(usual.cost).text),
			    "runs regular-medium 24 SU");
	assert_string_equal(text("%s %s", named.qos, cost_format(named.cost).text),
			    "priority-short 4 SU");
}

static void the_cpus_show_that_a_filter_shares_the_node(void **state)
{
	struct checker checker =
		genome(&(struct dry_run){DRY_RUN_ACCEPTED, NULL, "regular", "a1", 1});
	struct check_result result = result_of(&checker, script_with("-t 60 --exclusive"));

	assert_int_equal(result.verdict, VERDICT_RUNS);
	assert_string_equal(cost_format(result.cost).text, "1 SU");
}

static void earlier_jobs_on_either_side_settle_the_qos(void **state)
{
	struct checker checker =
		genome(&(struct dry_run){DRY_RUN_ACCEPTED, NULL, "regular", "a1", 60});
	const char *script = script_with("-t 5-0 -c 60 --mem=100G");

	assert_int_equal(result_of(&checker, script).verdict, VERDICT_UNKNOWN);
	remember(&checker, "regular-long", 3 * DAY_S);
	remember(&checker, "leftover-long", 5 * DAY_S); /* which it must have asked for */
	assert_int_equal(result_of(&checker, script).verdict, VERDICT_UNKNOWN);
	remember(&checker, "regular-long", 6 * DAY_S);
	assert_int_equal(result_of(&checker, script).verdict, VERDICT_NEVER_STARTS);
}

static void the_price_allows_for_a_qos_that_the_filter_may_give(void **state)
{
	struct checker checker = with_plugins("lua");
	const char *script = script_with("-t 60 --mem=1G");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "standard", NULL, 1};
	for (int i = 0; i < 5; i++) { /* fewer may all have named it */
		assert_string_equal(cost_format(result_of(&checker, script).cost).text,
				    "1 to 2 SU");
		remember(&checker, "normal", HOUR_S);
	}
	assert_string_equal(cost_format(result_of(&checker, script).cost).text, "1 SU");
}

static void a_mistyped_qos_is_found_before_any_dry_run(void **state)
{
	struct checker checker = with_plugins("lua");

	assert_contains(best_fix(&checker, script_with("-t 60 -q hihg")).script, "high");
}

static void a_list_of_qos_is_priced_as_it_stands(void **state)
{
	struct checker checker =
		genome(&(struct dry_run){DRY_RUN_ACCEPTED, NULL, "regular", "a1", 1});

	assert_string_equal(
		cost_format(
			result_of(&checker, script_with("-t 60 -q priority-long,priority-short"))
				.cost)
			.text,
		"2 SU");
}

static void on_22_05_only_an_earlier_job_shows_that_a_time_is_not_cut(void **state)
{
	struct checker checker = with_plugins("lua");
	const char *script = script_with("-t 20-0");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "standard", NULL, 1};
	assert_int_equal(result_of(&checker, script).verdict, VERDICT_UNKNOWN);
	remember(&checker, "normal", 30 * DAY_S);
	assert_int_equal(result_of(&checker, script).verdict, VERDICT_NEVER_STARTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_of_answer_is_told_apart),
		cmocka_unit_test(a_sites_own_filter_makes_every_verdict_a_guess),
		cmocka_unit_test(require_timelimit_refuses_a_job_without_one),
		cmocka_unit_test(all_partitions_lets_a_job_go_anywhere),
		cmocka_unit_test(a_qos_that_runs_no_job_is_taken_to_be_swapped),
		cmocka_unit_test(the_cpus_show_that_a_filter_shares_the_node),
		cmocka_unit_test(earlier_jobs_on_either_side_settle_the_qos),
		cmocka_unit_test(the_price_allows_for_a_qos_that_the_filter_may_give),
		cmocka_unit_test(a_mistyped_qos_is_found_before_any_dry_run),
		cmocka_unit_test(a_list_of_qos_is_priced_as_it_stands),
		cmocka_unit_test(on_22_05_only_an_earlier_job_shows_that_a_time_is_not_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
