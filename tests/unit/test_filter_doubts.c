/* What a submit filter may do unseen makes the verdict unknown, or the price a wider range. */
#include "base/text.h"
#include "tests/support/recorded.h"

#define LUA "sed -i '/^JobSubmitPlugins/s/(null)/lua/' settings.txt"
#define NEWEST "sed -i '/^SLURM_VERSION/s/22.05.8/26.05.5/' settings.txt"
/* Renames the QOS that costs twice as much and allows 256 CPUs, where the default allows 512. */
#define LONG_QOS "sed -i 's/high/long/g; s/|DenyOnLimit|2/||2/' limits.txt"

static void add_earlier_job(struct checker *checker, const char *qos, int64_t wall_s)
{
	struct job_list *list = arena_alloc(&test_arena, sizeof *list);
	struct job job = {.id = "77",
			  .queue = "standard",
			  .qos = qos,
			  .account = checker->facts.policy->default_account,
			  .wall_s = limit_of(wall_s, NULL)};

	if (checker->facts.recent_jobs) {
		*list = *checker->facts.recent_jobs;
	}
	*ARENA_PUSH(&test_arena, list->items, list->count) =
		arena_copy(&test_arena, &job, sizeof job);
	checker->facts.recent_jobs = list;
}

static const char *price_in_standard(struct checker *checker, const char *options)
{
	return text("%s", cost_format(result_accepted_in(checker, "standard", options).cost).text);
}

static void a_filter_may_swap_the_default_qos_but_not_a_chosen_one(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA);

	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G -q normal"), "1 to 2 SU");
	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G -q high"), "2 SU");
}

static void only_a_job_as_long_rules_out_a_qos_for_long_jobs(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " LONG_QOS);
	const char *wide = "-t 120 -n 300 --mem-per-cpu=1G";

	add_earlier_job(&checker, "normal", HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", wide).verdict, VERDICT_UNKNOWN);
	assert_string_equal(price_in_standard(&checker, "-t 120 --mem=1G"), "2 to 4 SU");
	add_earlier_job(&checker, "normal", 2 * HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", wide).verdict, VERDICT_RUNS);
	for (int i = 0; i < 4; i++) {
		assert_string_equal(price_in_standard(&checker, "-t 120 --mem=1G"), "2 to 4 SU");
		add_earlier_job(&checker, "normal", 2 * HOUR_S);
	}
	assert_string_equal(price_in_standard(&checker, "-t 120 --mem=1G"), "2 SU");
}

static void a_shorter_job_does_not_show_what_becomes_of_one_past_maxwall(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " NEWEST);

	add_earlier_job(&checker, "normal", HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", "-t 4-0").verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(
		result_accepted_in(&checker, "standard", "-t 90 -n 600 --mem-per-cpu=1G").verdict,
		VERDICT_NEVER_STARTS);
}

static void an_earlier_job_in_another_qos_does_not_show_that_the_default_is_kept(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " LONG_QOS);

	add_earlier_job(&checker, "long", 2 * HOUR_S);
	assert_int_equal(
		result_accepted_in(&checker, "standard", "-t 120 -n 300 --mem-per-cpu=1G").verdict,
		VERDICT_UNKNOWN);
	/* No site counts an hour as long. */
	assert_int_equal(
		result_accepted_in(&checker, "standard", "-t 60 -n 300 --mem-per-cpu=1G").verdict,
		VERDICT_RUNS);
}

static void a_qos_that_does_not_exist_and_is_not_enforced_is_charged_in_full(void **state)
{
	struct checker checker = recorded_with("quirks", LUA);

	assert_string_equal(
		cost_format(result_accepted_in(&checker, "plain", "-t 60 -c 2 -q none").cost).text,
		"2 SU");
	assert_string_equal(result_accepted_in(&checker, "plain", "-t 60 -c 2 -q none").qos,
			    "none");
}

static void a_filter_may_have_shortened_a_list_of_partitions(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA);
	const char *options = "-p debug,standard -N 2 -t 10 -q high";

	assert_int_equal(result_accepted_in(&checker, "debug", options).verdict, VERDICT_UNKNOWN);
	assert_int_equal(result_accepted_in(&checker, "standard", options).verdict, VERDICT_RUNS);
}

static void a_gpu_job_that_was_moved_may_have_been_given_a_list(void **state)
{
	struct checker checker = recorded_with("quirks", LUA);

	assert_int_equal(
		result_accepted_in(&checker, "single", "-N 2 --gres=gpu:1 -t 9 -q brief").verdict,
		VERDICT_UNKNOWN);
	assert_int_equal(
		result_accepted_in(&checker, "single", "-p single -N 2 --gres=gpu:1 -t 9 -q brief")
			.verdict,
		VERDICT_NEVER_STARTS);
}

static void a_moved_job_that_its_partition_would_refuse_may_be_in_a_list(void **state)
{
	struct checker checker = recorded_with(
		"zaratan", LUA " && sed -i '/^EnforcePartLimits/s/= .*/= ANY/' settings.txt");
	struct check_result moved = result_accepted_in(&checker, "debug", "-t 60 -q high");

	assert_int_equal(moved.verdict, VERDICT_UNKNOWN);
	assert_false(moved.cost.known);
	assert_int_equal(result_accepted_in(&checker, "debug", "-t 10 -q high").verdict,
			 VERDICT_RUNS);
}

static void a_job_that_got_its_time_from_a_limit_shows_nothing_of_long_jobs(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " LONG_QOS);

	add_earlier_job(&checker, "normal", 3 * DAY_S); /* its MaxWall */
	assert_string_equal(price_in_standard(&checker, "-t 120 --mem=1G"), "2 to 4 SU");
}

/* On 22.05 partition whole makes the job exclusive in plain too, where 16 CPUs are too many. */
static void a_job_that_its_list_stops_may_run_if_the_filter_shortens_it(void **state)
{
	struct checker checker = recorded_with("quirks", LUA);

	assert_int_equal(
		result_accepted_in(&checker, "plain", "-p whole,plain -A side -q wider -t 100")
			.verdict,
		VERDICT_UNKNOWN);
}

static void a_qos_that_earlier_jobs_often_got_is_not_ruled_out(void **state)
{
	struct checker checker =
		recorded_with("zaratan", LUA " && sed -i 's/|DenyOnLimit|2/||2/' limits.txt");
	const char *wide = "-t 60 -n 300 --mem-per-cpu=1G";

	add_earlier_job(&checker, "normal", HOUR_S);
	add_earlier_job(&checker, "high", HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", wide).verdict, VERDICT_UNKNOWN);
	add_earlier_job(&checker, "normal", HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", wide).verdict, VERDICT_RUNS);
	for (int i = 0; i < 6; i++) {
		assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G"), "1 to 2 SU");
		add_earlier_job(&checker, "normal", HOUR_S);
	}
	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G"), "1 SU");
}

/* The longer jobs may have got their time from the filter, after it had chosen their QOS. */
static void a_shorter_job_in_a_qos_for_long_jobs_keeps_that_in_the_price(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " LONG_QOS);

	for (int i = 0; i < 9; i++) {
		add_earlier_job(&checker, "normal", 3 * HOUR_S);
	}
	add_earlier_job(&checker, "long", 90 * MINUTE_S);
	assert_string_equal(price_in_standard(&checker, "-t 120 --mem=1G"), "2 to 4 SU");
	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G"), "1 SU");
}

static void a_job_that_got_its_time_from_another_partition_shows_nothing_either(void **state)
{
	struct checker checker = recorded_with(
		"zaratan", LUA " && " LONG_QOS
			       " && sed -i '/^PartitionName=debug/s/QoS=N.A/QoS=long/' queues.txt");

	add_earlier_job(&checker, "normal", DAY_S); /* the MaxWall of QOS long */
	((struct job *)checker.facts.recent_jobs->items[0])->queue = "debug";
	assert_int_equal(
		result_accepted_in(&checker, "standard", "-t 120 -n 300 --mem-per-cpu=1G").verdict,
		VERDICT_UNKNOWN);
}

/* QOS long allows one day, and the default three. */
static void a_filter_may_give_a_qos_for_long_jobs_that_is_too_short(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA " && " LONG_QOS);

	assert_int_equal(result_accepted_in(&checker, "standard", "-t 2-0").verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_accepted_in(&checker, "standard", "-t 1-0").verdict, VERDICT_RUNS);
}

static void a_filter_may_give_a_qos_for_long_jobs_that_the_partition_denies(void **state)
{
	struct checker checker = recorded_with(
		"zaratan",
		LUA " && " LONG_QOS
		    " && sed -i '/^PartitionName=standard/s/AllowQos=ALL/AllowQos=normal/' "
		    "queues.txt && sed -i '/^EnforcePartLimits/s/= .*/= NO/' settings.txt");

	assert_int_equal(result_accepted_in(&checker, "standard", "-t 120").verdict,
			 VERDICT_UNKNOWN);
}

static void a_filter_may_both_swap_the_qos_and_shorten_the_job(void **state)
{
	struct checker checker = recorded_with(
		"zaratan", LUA " && " LONG_QOS
			       " && sed -i 's/cpu=512/cpu=1/; /^scavenger|0/s/0.000000/1.000000/; "
			       "s/,scavenger|normal/|normal/' limits.txt");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, "Time cut.", "standard"};
	assert_int_equal(result_of(&checker, script_with("-t 2-0 -c 2")).verdict, VERDICT_UNKNOWN);
}

static void a_job_with_no_time_may_be_given_one_unless_it_meets_any_deadline(void **state)
{
	struct checker checker = recorded_with(
		"quirks", LUA " && " NEWEST
			      " && sed -i '/^PartitionName=whole/s/=01:00:00/=NONE/' queues.txt");
	const char *options = "-p whole -q wider"; /* the account's MaxWall is past MaxTime */

	assert_int_equal(result_accepted_in(&checker, "whole", options).verdict, VERDICT_UNKNOWN);
	checker.dry_run =
		&(struct dry_run){DRY_RUN_ACCEPTED, .queue = "whole", .ends_within_s = MINUTE_S};
	assert_int_equal(result_of(&checker, script_with(options)).verdict, VERDICT_NEVER_STARTS);
}

static void a_dry_run_under_a_filter_does_not_refuse_cpus_added_for_memory(void **state)
{
	struct checker checker = recorded_with("quirks", LUA);

	checker.dry_run = &(struct dry_run){DRY_RUN_UNPLACED, "no such nodes"};
	assert_int_equal(result_of(&checker, script_with("-p capped --mem-per-cpu=12G")).verdict,
			 VERDICT_UNKNOWN);
	assert_false(result_of(&checker, script_with("-p capped --mem-per-cpu=12G")).cost.known);
	assert_int_equal(result_of(&checker, script_with("-p capped --mem-per-cpu=1G")).verdict,
			 VERDICT_REFUSED);
}

static void all_partitions_always_needs_a_dry_run(void **state)
{
	struct checker checker = recorded_with(
		"quirks", "sed -i '/^JobSubmitPlugins/s/(null)/all_partitions/' settings.txt && "
			  "sed -i '/^PartitionName=plain/!s/State=UP/State=INACTIVE/' queues.txt");

	assert_true(result_of(&checker, script_with("-c 2")).needs_dry_run);
	assert_false(result_of(&checker, script_with("-c 2 -p plain")).needs_dry_run);
}

static void a_job_that_fills_its_node_may_have_been_made_exclusive(void **state)
{
	struct checker checker = recorded_with("quirks", LUA);
	struct dry_run answer = {DRY_RUN_ACCEPTED, .queue = "mixed", .nodes = "d1", .cpus = 12};

	checker.dry_run = &answer;
	/* A whole node comes with its GPU, at 100 SU. */
	assert_int_equal(
		result_of(&checker, script_with("-p mixed -w d1 -N 1 -n 12 -t 60")).cost.max_msu,
		112000);
	answer.cpus = 6;
	assert_int_equal(
		result_of(&checker, script_with("-p mixed -w d1 -N 1 -n 6 -t 60")).cost.max_msu,
		6000);
}

static void whole_nodes_in_the_dry_run_of_a_list_may_not_be_the_filters(void **state)
{
	struct checker checker = recorded_with("quirks", LUA " && " NEWEST);
	struct dry_run answer = {DRY_RUN_ACCEPTED, .queue = "twin", .nodes = "f1", .cpus = 64};

	checker.dry_run = &answer;

	struct cost cost = result_of(&checker, script_with("-p whole,twin -c 20 -t 60")).cost;

	assert_int_equal(cost.min_msu, 20000);
	assert_int_equal(cost.max_msu, 464000);
}

static void a_free_qos_is_priced_unless_it_is_for_spare_cycles(void **state)
{
	struct checker checker =
		recorded_with("zaratan", LUA " && sed -i 's/scavenger/gift/g' limits.txt");

	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G"), "0 to 2 SU");
}

/* QOS high allows one day. */
static void a_qos_that_most_jobs_got_may_be_given_even_if_it_is_too_short(void **state)
{
	struct checker checker =
		recorded_with("zaratan", LUA " && sed -i 's/|DenyOnLimit|2/||2/' limits.txt");

	assert_int_equal(result_accepted_in(&checker, "standard", "-t 2-0").verdict, VERDICT_RUNS);
	add_earlier_job(&checker, "high", HOUR_S);
	assert_int_equal(result_accepted_in(&checker, "standard", "-t 2-0").verdict,
			 VERDICT_UNKNOWN);
}

static void the_tasks_of_an_array_count_as_one_earlier_job(void **state)
{
	struct checker checker = recorded_with("zaratan", LUA);

	for (size_t i = 0; i < 9; i++) {
		add_earlier_job(&checker, "normal", HOUR_S);
		checker.facts.recent_jobs->items[i]->group = "7";
	}
	assert_string_equal(price_in_standard(&checker, "-t 60 --mem=1G"), "1 to 2 SU");
}

/* The account may run 1,000 CPU-minutes at a time, and DefaultTime is an hour. */
static void a_filter_may_give_a_longer_time_than_the_partitions_default(void **state)
{
	struct checker checker = recorded_with("quirks", LUA " && " NEWEST);
	const char *options = "-A side -q wider -c 4";

	assert_int_equal(result_accepted_in(&checker, "plain", options).verdict, VERDICT_UNKNOWN);
	checker.dry_run =
		&(struct dry_run){DRY_RUN_ACCEPTED, .queue = "plain", .ends_within_s = HOUR_S};
	assert_int_equal(result_of(&checker, script_with(options)).verdict, VERDICT_RUNS);
}

/* On 22.05.8 a dry run accepted such a job, and sbatch refused it. */
static void a_dry_run_does_not_show_that_a_filter_lowered_the_default_memory(void **state)
{
	struct checker checker = recorded_with(
		"quirks",
		LUA " && sed -i '/^EnforcePartLimits/s/= .*/= ALL/' settings.txt && "
		    "sed -i '/^PartitionName=plain/s/MaxMemPerNode=[A-Z]*/MaxMemPerNode=1000/' "
		    "queues.txt");

	assert_int_equal(result_accepted_in(&checker, "plain", "-t 30 -c 4").verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_accepted_in(&checker, "plain", "-t 30 -c 4 --mem=1000").verdict,
			 VERDICT_RUNS);
}

/* On 22.05.8 the filter gave such a job a time, and left it to wait under its own QOS. */
static void a_refusal_for_want_of_a_time_shows_no_change_of_qos(void **state)
{
	struct checker checker = recorded_with(
		"zaratan", LUA
		" && sed -i '/^EnforcePartLimits/s/= .*/= ANY/' settings.txt && "
		"sed -i '/^normal|/{s/3-00:00:00//; s/|/|gres\\/gpu=1/23; s/|/|4-04:00:00/12}' "
		"limits.txt && "
		"sed -i '/^PartitionName=debug/s/DefaultTime=[^ ]*/DefaultTime=NONE/' queues.txt");
	struct check_result result = result_accepted_in(&checker, "debug", "-p debug --mem=1G");

	assert_int_equal(result.verdict, VERDICT_UNKNOWN);
	assert_contains(check_result_words(&result), "would not start under normal");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_filter_may_swap_the_default_qos_but_not_a_chosen_one),
		cmocka_unit_test(only_a_job_as_long_rules_out_a_qos_for_long_jobs),
		cmocka_unit_test(a_shorter_job_does_not_show_what_becomes_of_one_past_maxwall),
		cmocka_unit_test(
			an_earlier_job_in_another_qos_does_not_show_that_the_default_is_kept),
		cmocka_unit_test(a_qos_that_does_not_exist_and_is_not_enforced_is_charged_in_full),
		cmocka_unit_test(a_filter_may_have_shortened_a_list_of_partitions),
		cmocka_unit_test(a_gpu_job_that_was_moved_may_have_been_given_a_list),
		cmocka_unit_test(a_moved_job_that_its_partition_would_refuse_may_be_in_a_list),
		cmocka_unit_test(a_job_that_got_its_time_from_a_limit_shows_nothing_of_long_jobs),
		cmocka_unit_test(a_job_that_its_list_stops_may_run_if_the_filter_shortens_it),
		cmocka_unit_test(a_qos_that_earlier_jobs_often_got_is_not_ruled_out),
		cmocka_unit_test(a_shorter_job_in_a_qos_for_long_jobs_keeps_that_in_the_price),
		cmocka_unit_test(
			a_job_that_got_its_time_from_another_partition_shows_nothing_either),
		cmocka_unit_test(a_filter_may_give_a_qos_for_long_jobs_that_is_too_short),
		cmocka_unit_test(a_filter_may_give_a_qos_for_long_jobs_that_the_partition_denies),
		cmocka_unit_test(a_filter_may_both_swap_the_qos_and_shorten_the_job),
		cmocka_unit_test(a_job_with_no_time_may_be_given_one_unless_it_meets_any_deadline),
		cmocka_unit_test(a_dry_run_under_a_filter_does_not_refuse_cpus_added_for_memory),
		cmocka_unit_test(all_partitions_always_needs_a_dry_run),
		cmocka_unit_test(a_job_that_fills_its_node_may_have_been_made_exclusive),
		cmocka_unit_test(whole_nodes_in_the_dry_run_of_a_list_may_not_be_the_filters),
		cmocka_unit_test(a_free_qos_is_priced_unless_it_is_for_spare_cycles),
		cmocka_unit_test(a_qos_that_most_jobs_got_may_be_given_even_if_it_is_too_short),
		cmocka_unit_test(the_tasks_of_an_array_count_as_one_earlier_job),
		cmocka_unit_test(a_filter_may_give_a_longer_time_than_the_partitions_default),
		cmocka_unit_test(a_dry_run_does_not_show_that_a_filter_lowered_the_default_memory),
		cmocka_unit_test(a_refusal_for_want_of_a_time_shows_no_change_of_qos),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
