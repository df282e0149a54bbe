/* Shapes of job that the model or a dry run gets wrong are unknown, or priced as a range. */
#include "base/text.h"
#include "tests/support/recorded.h"

#include <string.h>

#define NEWEST "sed -i '/^SLURM_VERSION/s/22.05.8/26.05.5/' settings.txt"

/* On 24.11.5 such a job got 5 CPUs. */
static void cpus_for_memory_are_a_range_where_a_node_has_no_task(void **state)
{
	struct checker checker = recorded_with(
		"quirks", "sed -i '/^SLURM_VERSION/s/22.05.8/24.11.5/' settings.txt && sed -i "
			  "'/^PartitionName=capped/s/MinNodes=0/MinNodes=2/' queues.txt");
	struct cost cost =
		result_of(&checker, script_with("-p capped -n 1 -c 3 --mem-per-cpu=2500")).cost;

	assert_true(cost.known);
	assert_in_range(5000, cost.min_msu, cost.max_msu);
}

/* On 26.05.5 the first of these passed a dry run, and never started. */
static void tasks_that_do_not_divide_max_cpus_per_node_are_unknown(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST
		" && sed -i '/^PartitionName=plain/s/MaxCPUsPerNode=UNLIMITED/MaxCPUsPerNode=8/' "
		"queues.txt");

	assert_int_equal(result_of(&checker, script_with("-N 2 -n 4 -c 3")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-N 2 -n 4 -c 4")).verdict, VERDICT_RUNS);
}

static void shards_on_a_whole_node_may_be_charged_as_its_gpus(void **state)
{
	struct checker checker = recorded_with(
		"quirks", "sed -i '/^NodeName=s1/s/gpu:big:2/gpu:big:1/; "
			  "/^NodeName=s1/s/Partitions=/Partitions=mixed,/' nodes.txt");

	assert_string_equal(
		cost_format(result_of(&checker, script_with("-p mixed --gres=shard:1 --exclusive"))
				    .cost)
			.text,
		"8 to 108 SU");
}

static void a_job_that_needs_the_largest_nodes_needs_a_dry_run(void **state)
{
	struct checker checker = recorded_with(
		"quirks",
		"sed -i '/^PartitionName=unlike/s/MaxNodes=UNLIMITED/MaxNodes=2/' queues.txt");

	assert_true(result_of(&checker, script_with("-p unlike -n 30")).needs_dry_run);
	assert_false(result_of(&checker, script_with("-p unlike -n 4")).needs_dry_run);
}

/* On 26.05.5 such a job passed a dry run, and never started. */
static void one_task_with_gpus_under_max_cpus_per_node_is_unknown(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST
		" && sed -i '/^PartitionName=broad/s/MaxCPUsPerNode=UNLIMITED/MaxCPUsPerNode=8/' "
		"queues.txt");

	assert_int_equal(result_of(&checker, script_with("-p broad -c 3 --gpus=4")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-p broad -c 3 --gres=gpu:4")).verdict,
			 VERDICT_RUNS);
}

static void a_fix_has_no_more_tasks_per_node_than_tasks(void **state)
{
	struct checker checker = recorded_checker("quirks");
	const char *script =
		script_with("-p shards -n 10 --ntasks-per-node=5 -c 2 --mem-per-cpu=5G");
	struct fix_list fixes = advice_fixes(&checker, script, strlen(script));

	assert_true(fixes.count > 0);
	for (size_t i = 0; i < fixes.count; i++) {
		const struct request *fixed = &fixes.items[i].review.request;

		assert_true(fixed->tasks_per_node <= fixed->tasks);
	}
}

/* The account may run 1,000 CPU-minutes at a time, and the nodes have 8 or 16 CPUs. */
static void a_flex_reservation_leaves_open_which_nodes_meet_a_limit(void **state)
{
	struct checker checker = recorded_checker("quirks");
	struct queue_list queues = *checker.facts.queues;
	struct reservation flex = {
		.name = "flex", .nodes = "h1", .end_s = checker.facts.now_s + DAY_S};
	const char *job = "-A side -p unlike --exclusive -t 100 --reservation=flex";

	native_add(&flex.native, &test_arena, "Flags", "FLEX");
	queues.reservations = &flex;
	queues.reservation_count = 1;
	checker.facts.queues = &queues;
	assert_int_equal(result_of(&checker, script_with(job)).verdict, VERDICT_UNKNOWN);
}

static void a_list_is_not_blocked_without_a_dry_run(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	struct check_result job = result_of(&checker, script_with("-p wide,plain -N 1 -t 700"));

	assert_true(check_result_cannot_run(&job));
	assert_true(job.needs_dry_run);
}

/* As seen on 26.05.5. */
static void mincpus_does_not_stop_a_job_with_gres(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *job = "-p shards -n 1 --ntasks-per-node=1 -c 2 --gres=shard:2 --mincpus=4";

	assert_int_equal(result_of(&checker, script_with(job)).verdict, VERDICT_RUNS);
}

static void cpus_for_memory_on_several_capped_nodes_are_unknown(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST
		" && sed -i '/^PartitionName=capped/s/MaxCPUsPerNode=UNLIMITED/MaxCPUsPerNode=8/' "
		"queues.txt");

	assert_int_equal(result_of(&checker, script_with("-p capped -N 2 -n 4 --mem=6G")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-p capped -N 2 -n 4 --mem=1G")).verdict,
			 VERDICT_RUNS);
}

static void a_dry_run_clears_cpus_per_gpu_that_memory_may_not_multiply(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST
		" && sed -i '/^PartitionName=small/s/MaxMemPerNode=UNLIMITED/MaxMemPerCPU=1000/' "
		"queues.txt");
	const char *job = "-p small -n 1 --gpus-per-task=1 --cpus-per-gpu=3 --mem-per-cpu=1100";

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "small", "i1", 3};
	assert_int_equal(result_of(&checker, script_with(job)).verdict, VERDICT_UNKNOWN);
}

/* A dry run looks only at the nodes that are named. */
static void what_neither_the_model_nor_a_dry_run_can_test_is_unknown(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST " && sed -i '/^TopologyPlugin/s/none/block/' settings.txt");

	assert_int_equal(result_of(&checker, script_with("-w a1 -N 2 --segment=2")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-w a1 -N 2")).verdict, VERDICT_RUNS);
}

static void a_heterogeneous_job_that_needs_a_later_qos_is_unknown(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);

	assert_int_equal(
		result_of(&checker, script_with("-q lone,normal -n 20\nhetjob\n-p twin")).verdict,
		VERDICT_UNKNOWN);
}

static void a_fix_does_not_keep_zero_nodes(void **state)
{
	struct checker checker = recorded_checker("quirks");
	struct fix fix = best_fix(&checker, script_with("-p whole -t 180 -n 3\n--nodes=0"));

	assert_int_equal(fix.review.result.verdict, VERDICT_RUNS);
	assert_false(text_contains_nocase(fix.script, "--nodes=0"));
}

/* Partition gpu has DefCpuPerGPU=4 and is too small; twin has none, and gives one core. */
static void a_list_is_priced_with_the_gpu_defaults_of_each_partition(void **state)
{
	struct checker checker = recorded_checker("quirks");
	struct check_result job = result_of(&checker, script_with("-p gpu,twin -G 1 --mem=120000"));

	assert_string_equal(cost_format(job.cost).text, "102 to 104 SU");
}

static void a_price_of_nothing_in_another_unit_is_still_quoted(void **state)
{
	struct checker checker = recorded_checker("quirks");
	struct price gpus = {currency_of(&checker.facts, RESOURCE_GPU), .left_msu = UNKNOWN};
	struct cost cost = {true, 3000, 3000};

	cost_widen(&cost, (struct cost){true, 6000, 6000, .prices = {{gpus}, 1}});
	assert_string_equal(cost_format(cost).text, "0 to 3 SU and 0 GPU-hours");
}

static void a_total_of_gpus_is_priced_for_nodes_as_full_as_the_fullest(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *options = "-p twin -N 2 --ntasks-per-node=1 --gpus=3 --cpus-per-gpu=4 -t 60";

	/* On 26.05.5 such a job got 16 CPUs. */
	assert_int_equal(result_of(&checker, script_with(options)).cost.max_msu, 316000);
}

static void an_earlier_component_may_take_the_node_that_a_later_one_names(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);

	assert_int_equal(
		result_of(&checker, script_with("-p plain\nhetjob\n-p plain -w a1")).verdict,
		VERDICT_UNKNOWN);
	assert_int_equal(
		result_of(&checker, script_with("-p twin\nhetjob\n-p plain -w a1")).verdict,
		VERDICT_RUNS);
}

static void only_the_first_component_may_ask_for_licences(void **state)
{
	const char *licensed =
		"sed -i '/^Licenses/d; /^SLURM_VERSION/i Licenses = sim:4' settings.txt";
	struct checker old = recorded_with("quirks", licensed),
		       newest = recorded_with("quirks", text("%s && " NEWEST, licensed));
	const char *later = script_with("-p plain\nhetjob\n-p twin -L sim:1");

	assert_int_equal(result_of(&old, later).verdict, VERDICT_RUNS);
	assert_int_equal(result_of(&newest, later).verdict, VERDICT_REFUSED);
	assert_int_equal(
		result_of(&newest, script_with("-p plain -L sim:1\nhetjob\n-p twin")).verdict,
		VERDICT_RUNS);
}

static void no_nodes_with_gpus_is_unknown_unless_the_job_cannot_fit(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	struct check_result too_large = result_of(
		&checker, script_with("-p backed --nodes=0 -n 90 --gpus=2 --mem-per-cpu=9G"));

	/* On 26.05.5 such jobs ran. */
	assert_int_equal(result_of(&checker, script_with("-p gpu --nodes=0 --gres=gpu:1")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("--nodes=0 --hint=nomultithread")).verdict,
			 VERDICT_UNKNOWN);
	assert_true(check_result_cannot_run(&too_large));
}

/* On 26.05.5 such a job ran, under a limit of one node. */
static void one_whole_node_may_do_for_tasks_that_ask_for_two(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *options = "-q lone -w a1 -n 2 --ntasks-per-node=1";
	struct check_result whole =
		result_of(&checker, script_with(text("%s --exclusive", options)));
	struct check_result shared = result_of(&checker, script_with(options));

	assert_int_equal(whole.verdict, VERDICT_RUNS);
	assert_false(whole.needs_dry_run); /* which finds no nodes for it */
	assert_true(check_result_cannot_run(&shared));
}

/* On 24.11.5 such a job was refused. The model finds it a second node. */
static void a_guess_that_a_dry_run_cannot_test_is_unknown(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *options = "-p twin -w f1 -n 4 --gpus=2 --cpus-per-gpu=1";

	assert_true(result_of(&checker, script_with(options)).needs_dry_run);
	checker.dry_run = &(struct dry_run){DRY_RUN_UNPLACED, "no such nodes"};
	assert_int_equal(result_of(&checker, script_with(options)).verdict, VERDICT_UNKNOWN);
}

/* As seen on 24.11.5. */
static void a_hint_reaches_later_components(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *parts = "-t 60 -p plain --hint=nomultithread\nhetjob\n-p twin -c 4";

	assert_int_equal(result_of(&checker, script_with(parts)).cost.max_msu, (1 + 8) * 1000);
}

static void components_with_more_cpus_than_the_model_gives_are_unknown(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	struct dry_run answer = {DRY_RUN_ACCEPTED, .cpus = 6};
	const char *parts = script_with("-p plain -c 2\nhetjob\n-p twin -c 4");

	checker.dry_run = &answer;
	assert_int_equal(result_of(&checker, parts).verdict, VERDICT_RUNS);
	answer.cpus = 10;
	assert_int_equal(result_of(&checker, parts).verdict, VERDICT_UNKNOWN);
	assert_false(result_of(&checker, parts).cost.known);
}

/* On 24.11.5 such a job ran. Partition gpu has DefCpuPerGPU. */
static void gpus_may_take_a_job_to_more_nodes_than_tasks_in_a_later_partition(void **state)
{
	struct checker checker =
		recorded_with("quirks", "sed -i '/^SLURM_VERSION/s/22.05.8/24.11.5/' settings.txt");

	assert_int_equal(result_of(&checker, script_with("-p twin,gpu -n 1 --gpus=8")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-p gpu,twin -n 1 --gpus=8")).verdict,
			 VERDICT_NEVER_STARTS);
}

/* The account may run 1,000 CPU-minutes at a time, and the preferred nodes have 16 CPUs. */
static void preferred_nodes_leave_open_which_nodes_meet_a_limit(void **state)
{
	struct checker checker = recorded_with(
		"quirks", "sed -i '/^NodeName=h[12]/s/Features=(null)/Features=big/g' nodes.txt");
	const char *job = "-A side -p unlike --exclusive -t 100";

	assert_int_equal(result_of(&checker, script_with(job)).verdict, VERDICT_RUNS);
	assert_int_equal(result_of(&checker, script_with(text("%s --prefer=big", job))).verdict,
			 VERDICT_UNKNOWN);
}

/* As seen on 26.05.5. The account allows 10 hours, and QOS brief 30 minutes. */
static void a_list_takes_the_least_time_that_any_partitions_limits_give(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST " && sed -i '/^PartitionName=free/s/=01:00:00/=NONE/; "
				 "/^PartitionName=twin/s/QoS=N.A/QoS=brief/' queues.txt");

	assert_int_equal(result_of(&checker, script_with("-p free")).wall_s.value, 10 * HOUR_S);
	assert_int_equal(result_of(&checker, script_with("-p free,twin")).wall_s.value,
			 30 * MINUTE_S);
}

/* As seen on 26.05.5. The account may run 1,000 CPU-minutes at a time, and only g1 has 8 CPUs. */
static void a_magnetic_reservation_may_have_nodes_within_a_limit(void **state)
{
	struct checker checker =
		recorded_with("quirks", "sed -i '/^NodeName=g1/s/Weight=1/Weight=9/' nodes.txt");
	struct queue_list queues = *checker.facts.queues;
	struct reservation magnet = {
		.name = "magnet", .nodes = "g1", .end_s = checker.facts.now_s + DAY_S};
	const char *job = script_with("-A side -p unlike --exclusive -t 100");

	assert_int_equal(result_of(&checker, job).verdict, VERDICT_NEVER_STARTS);
	native_add(&magnet.native, &test_arena, "Flags", "MAGNETIC");
	queues.reservations = &magnet;
	queues.reservation_count = 1;
	checker.facts.queues = &queues;
	assert_int_equal(result_of(&checker, job).verdict, VERDICT_UNKNOWN);
}

/* On 26.05.5 such a job ran, with a GPU on each of its two nodes. */
static void limits_count_a_total_of_gpus_as_it_was_asked_for(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST " && sed -i '/^lone/s/node=1/gres\\/gpu=1/' limits.txt");

	assert_int_equal(
		result_of(&checker, script_with("-q lone -p mixed -n 4 -c 4 --gpus=1")).verdict,
		VERDICT_RUNS);
	assert_int_equal(
		result_of(&checker, script_with("-q lone -p mixed -n 4 -c 4 --gpus=2")).verdict,
		VERDICT_NEVER_STARTS);
}

/* On 26.05.5 such a job ran, with more memory than its node has. */
static void a_dry_run_may_clear_a_total_of_gpus_with_too_much_memory(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "twin", "f1", 2};
	assert_int_equal(
		result_of(&checker, script_with("-p twin -N 1 --gpus=2 --mem-per-gpu=90G")).verdict,
		VERDICT_UNKNOWN);
}

static void cpus_that_a_dry_run_corrects_leave_other_partitions_unpriced(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	struct dry_run answer = {DRY_RUN_ACCEPTED, NULL, "twin", "f[1-2]", 16};
	const char *job = script_with("-p twin,broad -N 2 --gpus=4 --cpus-per-gpu=4 -t 60");

	checker.dry_run = &answer;
	assert_true(result_of(&checker, job).cost.known);
	answer.cpus = 24;
	assert_false(result_of(&checker, job).cost.known);
}

static void every_tasks_gpu_is_priced_where_only_a_dry_run_finds_room(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *job = script_with(
		"-p gpu -n 8 --gpus-per-task=big:1 --cpus-per-gpu=3 --hint=nomultithread -t 60");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "gpu", "e[1-2]", 48};
	assert_int_equal(result_of(&checker, job).cost.max_msu, 848000);
}

static void components_that_take_their_time_from_a_limit_are_unknown(void **state)
{
	struct checker checker = recorded_with(
		"quirks", NEWEST " && sed -i '/^PartitionName=free/s/=01:00:00/=NONE/' queues.txt");

	assert_int_equal(result_of(&checker, script_with("-p twin\nhetjob\n-p free")).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(result_of(&checker, script_with("-t 9 -p twin\nhetjob\n-p free")).verdict,
			 VERDICT_RUNS);
}

/* On 26.05.5 such a job ran. */
static void a_list_with_no_time_may_start_within_a_budget(void **state)
{
	struct checker checker =
		recorded_with("quirks", NEWEST
			      " && sed -i '/^PartitionName=plain/s/=01:00:00/=NONE/' queues.txt");

	assert_int_equal(result_of(&checker, script_with("-A side -p plain")).verdict,
			 VERDICT_NEVER_STARTS);
	assert_int_equal(result_of(&checker, script_with("-A side -p plain,twin")).verdict,
			 VERDICT_UNKNOWN);
}

/* On 26.05.5 such a job ran, with one node for each component. */
static void a_components_range_of_nodes_may_keep_it_within_a_limit(void **state)
{
	struct checker checker = recorded_with("zaratan", NEWEST);
	const char *job = "#!/bin/sh\n#SBATCH -t 30 -n 1\n#SBATCH hetjob\n#SBATCH -N %s "
			  "--exclusive --mem=1G\ntrue\n";

	assert_int_equal(result_of(&checker, text(job, "1-3")).verdict, VERDICT_RUNS);
	assert_int_equal(result_of(&checker, text(job, "1-4")).verdict, VERDICT_UNKNOWN);
	assert_true(result_of(&checker, text(job, "4")).verdict > VERDICT_UNKNOWN);
}

/* On 26.05.5 such a job got 24 CPUs, where the model gave 16. */
static void uneven_tasks_with_a_total_of_gpus_have_no_firm_price(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);

	assert_false(result_of(&checker, script_with("-p gpu -N 2 -n 3 --gpus=4 --mem-per-gpu=4G"))
			     .cost.known);
	assert_true(result_of(&checker, script_with("-p gpu -N 2 -n 4 --gpus=4 --mem-per-gpu=4G"))
			    .cost.known);
}

static void a_dry_runs_cpus_for_gpus_are_priced_beside_those_for_memory(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *job = script_with("-p backed -n 1 --gpus=2 --cpus-per-gpu=4 --mem=20G -t 60");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "backed", "e1", 10};
	assert_int_equal(result_of(&checker, job).cost.max_msu, 210000);
}

/* On 26.05.5 such a job got only the CPUs of its GPU. */
static void cpus_per_gpu_may_not_grow_for_memory(void **state)
{
	struct checker checker = recorded_with("quirks", NEWEST);
	const char *job = "-p backed -N 1 -n 1 --gpus-per-task=1 --cpus-per-gpu=2 -t 60";
	struct cost plain =
		result_of(&checker, script_with(text("%s --mem-per-cpu=100", job))).cost;
	struct cost large =
		result_of(&checker, script_with(text("%s --mem-per-cpu=12G", job))).cost;

	assert_true(plain.known && large.known);
	assert_int_equal(large.min_msu, plain.min_msu);
	assert_true(large.max_msu > plain.max_msu);
}

/* On 24.11.5 such a job passed a dry run, and was refused. */
static void a_dry_run_may_miss_the_cpu_limit_of_a_later_partition(void **state)
{
	struct checker checker = recorded_with(
		"quirks",
		"sed -i '/^PartitionName=plain/s/MaxCPUsPerNode=UNLIMITED/MaxCPUsPerNode=8/' "
		"queues.txt");

	checker.dry_run = &(struct dry_run){DRY_RUN_ACCEPTED, NULL, "plain", "a1", 14};
	assert_int_equal(result_of(&checker, script_with("-p small,plain -c 14")).verdict,
			 VERDICT_UNKNOWN);
}

/* QOS normal may have 100 CPU-hours running, of which 60 are in use by so many JOBS. */
static struct checker with_running_minutes(int jobs)
{
	return recorded_with("zaratan",
			     text("sed -i '/^normal|/s/|/|cpu=6000/9' limits.txt && "
				  "sed -i '/^QOS=normal/{s/GrpJobs=N(0)/GrpJobs=N(%d)/; "
				  "s/RunMins=cpu=N(0)/RunMins=cpu=6000(3600)/}' usage.txt",
				  jobs));
}

static void minutes_in_use_with_no_running_job_may_never_come_free(void **state)
{
	struct checker busy = with_running_minutes(1), leaked = with_running_minutes(0);
	const char *wide = script_with("-c 10 -t 5:00:00"),
		   *over = script_with("-c 10 -t 20:00:00");

	assert_int_equal(result_of(&busy, wide).verdict, VERDICT_RUNS);
	assert_int_equal(result_of(&leaked, wide).verdict, VERDICT_UNKNOWN);
	assert_int_equal(result_of(&leaked, script_with("-c 10 -t 4:00:00")).verdict, VERDICT_RUNS);

	struct fix_list fixes = advice_fixes(&leaked, over, strlen(over));
	size_t fitted = 0;

	for (size_t i = 0; i < fixes.count; i++) {
		const struct review *review = &fixes.items[i].review;

		assert_int_equal(review->result.verdict, VERDICT_RUNS);
		fitted += review->request.cpus_per_task * review->request.wall_s == 40 * HOUR_S;
	}
	assert_true(fitted > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpus_for_memory_are_a_range_where_a_node_has_no_task),
		cmocka_unit_test(tasks_that_do_not_divide_max_cpus_per_node_are_unknown),
		cmocka_unit_test(shards_on_a_whole_node_may_be_charged_as_its_gpus),
		cmocka_unit_test(a_job_that_needs_the_largest_nodes_needs_a_dry_run),
		cmocka_unit_test(one_task_with_gpus_under_max_cpus_per_node_is_unknown),
		cmocka_unit_test(a_fix_has_no_more_tasks_per_node_than_tasks),
		cmocka_unit_test(a_flex_reservation_leaves_open_which_nodes_meet_a_limit),
		cmocka_unit_test(a_list_is_not_blocked_without_a_dry_run),
		cmocka_unit_test(mincpus_does_not_stop_a_job_with_gres),
		cmocka_unit_test(cpus_for_memory_on_several_capped_nodes_are_unknown),
		cmocka_unit_test(a_dry_run_clears_cpus_per_gpu_that_memory_may_not_multiply),
		cmocka_unit_test(what_neither_the_model_nor_a_dry_run_can_test_is_unknown),
		cmocka_unit_test(a_heterogeneous_job_that_needs_a_later_qos_is_unknown),
		cmocka_unit_test(a_fix_does_not_keep_zero_nodes),
		cmocka_unit_test(a_list_is_priced_with_the_gpu_defaults_of_each_partition),
		cmocka_unit_test(a_price_of_nothing_in_another_unit_is_still_quoted),
		cmocka_unit_test(a_total_of_gpus_is_priced_for_nodes_as_full_as_the_fullest),
		cmocka_unit_test(an_earlier_component_may_take_the_node_that_a_later_one_names),
		cmocka_unit_test(only_the_first_component_may_ask_for_licences),
		cmocka_unit_test(no_nodes_with_gpus_is_unknown_unless_the_job_cannot_fit),
		cmocka_unit_test(one_whole_node_may_do_for_tasks_that_ask_for_two),
		cmocka_unit_test(a_guess_that_a_dry_run_cannot_test_is_unknown),
		cmocka_unit_test(a_hint_reaches_later_components),
		cmocka_unit_test(components_with_more_cpus_than_the_model_gives_are_unknown),
		cmocka_unit_test(gpus_may_take_a_job_to_more_nodes_than_tasks_in_a_later_partition),
		cmocka_unit_test(preferred_nodes_leave_open_which_nodes_meet_a_limit),
		cmocka_unit_test(a_list_takes_the_least_time_that_any_partitions_limits_give),
		cmocka_unit_test(a_magnetic_reservation_may_have_nodes_within_a_limit),
		cmocka_unit_test(limits_count_a_total_of_gpus_as_it_was_asked_for),
		cmocka_unit_test(a_dry_run_may_clear_a_total_of_gpus_with_too_much_memory),
		cmocka_unit_test(cpus_that_a_dry_run_corrects_leave_other_partitions_unpriced),
		cmocka_unit_test(every_tasks_gpu_is_priced_where_only_a_dry_run_finds_room),
		cmocka_unit_test(components_that_take_their_time_from_a_limit_are_unknown),
		cmocka_unit_test(a_list_with_no_time_may_start_within_a_budget),
		cmocka_unit_test(a_components_range_of_nodes_may_keep_it_within_a_limit),
		cmocka_unit_test(uneven_tasks_with_a_total_of_gpus_have_no_firm_price),
		cmocka_unit_test(a_dry_runs_cpus_for_gpus_are_priced_beside_those_for_memory),
		cmocka_unit_test(cpus_per_gpu_may_not_grow_for_memory),
		cmocka_unit_test(a_dry_run_may_miss_the_cpu_limit_of_a_later_partition),
		cmocka_unit_test(minutes_in_use_with_no_running_job_may_never_come_free),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
