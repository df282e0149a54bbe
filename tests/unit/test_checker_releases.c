/* The model beside what three releases of Slurm did with the requests of quirks.tsv. */
#include "base/text.h"
#include "tests/support/recorded.h"

#include <string.h>

/* The words of a cell. */
enum { VERDICT, CHARGE, DRY_CPUS, DRY_NODES, DRY_QUEUE };

/* A cell has whole SUs. */
enum { ROUNDING_MSU = 500 };

static struct checker quirks_on(const char *release, const char *change)
{
	return recorded_checker(recorded_copy(
		"quirks", text("sed -i '/^SLURM_VERSION/s/22.05.8/%s.5/' settings.txt && %s",
			       release, change)));
}

static struct check_result checked_after(const struct checker *checker, const char *options,
					 const struct dry_run *dry_run)
{
	const char *script =
		script_with(words_join(&test_arena, words_split(&test_arena, options, ";"), "\n"));
	struct check_input input = {.facts = &checker->facts,
				    .text = script,
				    .length = strlen(script),
				    .dry_run = dry_run};
	struct report report = report_new(checker->arena);

	checker->adapter->rules->check(&input, &report);
	return report.result;
}

static struct dry_run dry_run_of(struct words cell)
{
	if (cell.count <= DRY_NODES) {
		return (struct dry_run){.outcome = text_equal(cell.items[DRY_CPUS], "unplaced")
							   ? DRY_RUN_UNPLACED
							   : DRY_RUN_REFUSED};
	}
	return (struct dry_run){.outcome = DRY_RUN_ACCEPTED,
				.cpus = amount_parse(cell.items[DRY_CPUS]),
				.nodes = cell.items[DRY_NODES],
				.queue = cell.count > DRY_QUEUE ? cell.items[DRY_QUEUE] : NULL};
}

/* A dry run that finds no nodes does not tell a refusal from a wait without end. */
static bool agrees(const struct check_result *said, struct words cell, bool was_unplaced)
{
	int64_t msu = amount_multiply(amount_parse(cell.items[CHARGE]), 1000);

	if (was_unplaced && !text_equal(cell.items[VERDICT], "runs")) {
		return said->verdict >= VERDICT_NEVER_STARTS;
	}
	return text_equal(verdict_name(said->verdict), cell.items[VERDICT]) &&
	       (!known(msu) || (said->cost.known && msu >= said->cost.min_msu - ROUNDING_MSU &&
				msu <= said->cost.max_msu + ROUNDING_MSU));
}

/* Only a job that the model asks a dry run for is given one. */
static void follows_release(const char *release, size_t column)
{
	struct checker checker = quirks_on(release, "true");
	struct words lines =
		words_split(&test_arena, test_read(CHECKER_FIXTURES "/quirks.tsv"), "\n");
	size_t count = 0, unknown = 0;
	struct buf wrong = {0};

	for (size_t i = 0; i < lines.count; i++) {
		if (lines.items[i][0] == '#') {
			continue;
		}
		struct words row = words_split(&test_arena, lines.items[i], "\t");
		struct words cell = words_split(&test_arena, row.items[column], " ");
		struct dry_run dry_run = dry_run_of(cell);
		struct check_result said = checked_after(&checker, row.items[0], NULL);

		if (said.needs_dry_run) {
			said = checked_after(&checker, row.items[0], &dry_run);
		}
		count++;
		if (said.verdict == VERDICT_UNKNOWN) {
			unknown++;
		} else if (!agrees(&said, cell,
				   said.confirmed && dry_run.outcome == DRY_RUN_UNPLACED)) {
			buf_printf(&wrong, "%s: %s, %s; not %s\n", row.items[0],
				   check_result_outline(&said), cost_format(said.cost).text,
				   row.items[column]);
		}
	}
	if (wrong.length) {
		test_fail("%s", buf_finish(&wrong, &test_arena));
	}
	assert_true(count > 100);
	assert_in_range(unknown, 0, count * 3 / 100);
}

static void slurm_22_05_is_followed(void **state)
{
	(void)state;
	follows_release("22.05", 1);
}

static void slurm_24_11_is_followed(void **state)
{
	(void)state;
	follows_release("24.11", 2);
}

static void slurm_26_05_is_followed(void **state)
{
	(void)state;
	follows_release("26.05", 3);
}

static void only_guesses_need_a_dry_run(void **state)
{
	static const char *const plain[] = {"-c 4 --mem=8G", "-N 2 --ntasks-per-node=8", "-n 20",
					    "-p twin --gres=gpu:2 -c 8", "-p capped --mem=9G"};
	static const char *const guessed[] = {"-p gpu --gpus=6", "-p gpu --gres=gpu:1 -n 16",
					      "-p plain,dear", "-p wide -N 2", "-c 2;hetjob;-c 2"};
	struct checker measured = quirks_on("26.05", "true"), later = quirks_on("27.05", "true");

	(void)state;
	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		assert_false(checked_after(&measured, plain[i], NULL).needs_dry_run);
		assert_true(checked_after(&later, plain[i], NULL).needs_dry_run);
		assert_true(checked_after(&measured, guessed[i], NULL).needs_dry_run);
	}
}

static void a_verdict_comes_with_slurms_own_reason(void **state)
{
	static const struct {
		const char *options, *reason;
	} cases[] = {
		{"-A uncapped -t 2-0", "PartitionTimeLimit"},
		{"-p single -N 2", "PartitionNodeLimit"},
		{"-t 700", "AssocMaxWallDurationPerJobLimit"},
		{"-q lone -N 2", "QOSMaxNodePerJobLimit"},
		{"-q large", "QOSMinCpuNotSatisfied"},
		{"-A side -c 16 -t 100", "AssocGrpCPURunMinutesLimit"},
		{"-p shards --gres=shard:5", "Resources"},
		{"-c 17", "Requested node configuration is not available"},
		{"-p wide -n 1", "Task count specification invalid"},
	};
	struct checker checker = quirks_on("26.05", "true");

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_string_equal(
			text_or(checked_after(&checker, cases[i].options, NULL).reason, "none"),
			cases[i].reason);
	}
	assert_null(checked_after(&checker, "-c 2", NULL).reason);
}

/* As measured on the partition sock of the lab modern. */
static void max_cpus_per_socket_bounds_a_node_but_not_a_whole_one(void **state)
{
	struct checker checker =
		quirks_on("26.05", "sed -i '/^PartitionName=plain/s/ MaxCPUsPerNode=/ "
				   "MaxCPUsPerSocket=4&/' queues.txt");

	(void)state;
	assert_int_equal(checked_after(&checker, "-c 8", NULL).verdict, VERDICT_RUNS);
	assert_int_equal(checked_after(&checker, "-c 9", NULL).verdict, VERDICT_REFUSED);
	assert_int_equal(checked_after(&checker, "--exclusive", NULL).cost.max_msu, 16000);
}

/* Its first part gets 8 or 16 CPUs, and the account may run 1,000 CPU-minutes at a time. */
static void parts_that_fit_a_limit_only_on_small_nodes_are_unknown(void **state)
{
	struct checker checker = quirks_on("22.05", "true");
	const char *parts = "-A side -p unlike --exclusive;hetjob;-p plain -c 2 -t 10";

	(void)state;
	assert_int_equal(checked_after(&checker, text("-t 100 %s", parts), NULL).verdict,
			 VERDICT_UNKNOWN);
	assert_int_equal(checked_after(&checker, text("-t 50 %s", parts), NULL).verdict,
			 VERDICT_RUNS);
}

static void a_list_of_qos_that_would_set_the_time_is_unknown(void **state)
{
	struct checker checker =
		quirks_on("26.05", "sed -i '/^PartitionName=free/s/=01:00:00/=NONE/' queues.txt");
	struct check_result open =
		checked_after(&checker, "-p free -A uncapped -q brief,normal", NULL);

	(void)state;
	assert_int_equal(open.verdict, VERDICT_UNKNOWN);
	assert_false(open.cost.known);
	assert_int_equal(checked_after(&checker, "-p free -q brief,normal -t 20", NULL).verdict,
			 VERDICT_RUNS);
}

/* One task of 4 CPUs, for its memory, and 3 GPUs of 2 CPUs each. Such a job got 6 on 26.05.5. */
static void a_node_gives_the_cpus_of_its_gpus_beyond_whole_tasks(void **state)
{
	struct checker checker =
		quirks_on("26.05", "sed -i "
				   "'/^PartitionName=gpu/{s/DefCpuPerGPU=4/DefCpuPerGPU=2/;s/"
				   "MaxMemPerNode=UNLIMITED/MaxMemPerCPU=3000/}' queues.txt");
	struct check_result job =
		checked_after(&checker, "-p gpu -N 1 --gres=gpu:3 --mem=12000", NULL);

	(void)state;
	assert_int_equal(job.cost.min_msu, (6 + 3 * 100) * 1000);
	assert_non_null(check_result_find(&job, RULE_CPUS_FOR_MEMORY));
}

/* On 24.11.5, sbatch --test-only with each of these ended slurmctld. */
static void a_job_of_no_nodes_gets_no_dry_run_under_blocks(void **state)
{
	static const char *const jobs[] = {"--nodes=0", "--nodes=0-2", "-n 3\n-N 0",
					   "-c 1\nhetjob\n-N 0"};
	struct checker checker =
		quirks_on("24.11", "sed -i '/^TopologyPlugin/s/none/block/; "
				   "/^JobSubmitPlugins/s/(null)/lua/' settings.txt");

	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		struct check_result result = result_of(&checker, script_with(jobs[i]));

		assert_int_equal(result.verdict, VERDICT_REFUSED);
		assert_false(result.needs_dry_run);
		assert_lacks(best_fix(&checker, script_with(jobs[i])).script, "0");
	}
	assert_true(result_of(&checker, script_with("--nodes=1")).needs_dry_run);
}

static void a_segment_larger_than_the_job_is_refused_before_26_05(void **state)
{
	static const char blocks[] = "sed -i '/^TopologyPlugin/s/none/block/' settings.txt";
	struct checker older = quirks_on("24.11", blocks), newer = quirks_on("26.05", blocks);

	(void)state;
	assert_int_equal(checked_after(&older, "-N 1 --segment=2", NULL).verdict, VERDICT_REFUSED);
	assert_int_equal(checked_after(&older, "-N 2 --segment=2", NULL).verdict, VERDICT_RUNS);
	assert_int_equal(checked_after(&newer, "-N 1 --segment=2", NULL).verdict, VERDICT_RUNS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slurm_22_05_is_followed),
		cmocka_unit_test(slurm_24_11_is_followed),
		cmocka_unit_test(slurm_26_05_is_followed),
		cmocka_unit_test(only_guesses_need_a_dry_run),
		cmocka_unit_test(a_verdict_comes_with_slurms_own_reason),
		cmocka_unit_test(max_cpus_per_socket_bounds_a_node_but_not_a_whole_one),
		cmocka_unit_test(parts_that_fit_a_limit_only_on_small_nodes_are_unknown),
		cmocka_unit_test(a_list_of_qos_that_would_set_the_time_is_unknown),
		cmocka_unit_test(a_node_gives_the_cpus_of_its_gpus_beyond_whole_tasks),
		cmocka_unit_test(a_job_of_no_nodes_gets_no_dry_run_under_blocks),
		cmocka_unit_test(a_segment_larger_than_the_job_is_refused_before_26_05),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
