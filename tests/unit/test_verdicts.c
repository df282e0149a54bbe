/* The checker beside what a real Slurm did with the same scripts and requests. */
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"
#include "tests/support/recorded.h"

#include <string.h>

struct rows {
	struct words *items;
	size_t count;
};

static struct rows read_rows(const char *name)
{
	struct words lines =
		words_split(&test_arena, test_read(text(CHECKER_FIXTURES "/%s", name)), "\n");
	struct rows rows = {0};

	for (size_t i = 0; i < lines.count; i++) {
		if (lines.items[i][0] != '#') {
			*ARENA_PUSH(&test_arena, rows.items, rows.count) =
				words_split(&test_arena, lines.items[i], "\t");
		}
	}
	return rows;
}

enum { SCRIPT, CLASS, BILLING, MINUTES };

static struct checker checker_of(struct words row)
{
	const char *name = row.items[SCRIPT];

	return recorded_checker(text("%.*s", (int)strcspn(name, "-"), name));
}

static const char *script_of(struct words row)
{
	return test_read(text(CHECKER_FIXTURES "/scripts/%s", row.items[SCRIPT]));
}

static bool warns(const struct check_result *result)
{
	return result->finding_count && result->findings[0].severity >= SEVERITY_WARNING;
}

static void scripts_get_slurms_verdict(void **state)
{
	struct rows rows = read_rows("verdicts.tsv");

	(void)state;
	assert_int_equal(
		rows.count,
		amount_parse(text_trim(test_shell("ls " CHECKER_FIXTURES "/scripts | wc -l").out)));
	for (size_t i = 0; i < rows.count; i++) {
		struct words row = rows.items[i];
		struct checker checker = checker_of(row);
		struct check_result result = result_of(&checker, script_of(row));
		/* A repeated option is warned of even where it was meant. */
		bool repeats = result.finding_count == 1 &&
			       check_result_find(&result, RULE_REPEATED_OPTION);
		const char *class = result.verdict == VERDICT_RUNS && warns(&result) && !repeats
					    ? "runs-but-not-as-meant"
					    : verdict_name(result.verdict);

		if (!text_equal(class, row.items[CLASS])) {
			test_fail("%s is %s, not %s:\n%s", row.items[SCRIPT], row.items[CLASS],
				  class, check_result_words(&result));
		}
	}
}

/* Slurm's figure is that of one task and one part, and lacks the QOS's factor. */
static void scripts_are_quoted_what_slurm_billed(void **state)
{
	struct rows rows = read_rows("verdicts.tsv");
	size_t compared = 0;

	(void)state;
	for (size_t i = 0; i < rows.count; i++) {
		struct words row = rows.items[i];
		struct checker checker = checker_of(row);
		const char *script = script_of(row);
		struct review review = advice_check(&checker, script, strlen(script));
		struct cost cost = review.result.cost;

		if (text_equal(row.items[BILLING], "-") || review.request.next) {
			continue;
		}
		int64_t minutes = amount_parse(row.items[MINUTES]);
		int64_t msu = amount_parse(row.items[BILLING]) * minutes * 1000 *
			      max64(request_amount(&review.request, FIELD_ARRAY), 1) / 60;

		if (text_equal(review.result.qos, "scavenger")) {
			msu = 0;
		}
		assert_int_equal(review.result.wall_s.value, minutes * MINUTE_S);
		if (!cost.known || msu < cost.min_msu - 1 || msu > cost.max_msu + 1) {
			test_fail("%s cost %s, not %s", row.items[SCRIPT], format_su(msu).text,
				  cost_format(cost).text);
		}
		compared++;
	}
	assert_true(compared > 20);
}

static void faulty_scripts_are_fixed(void **state)
{
	struct rows rows = read_rows("verdicts.tsv");

	(void)state;
	for (size_t i = 0; i < rows.count; i++) {
		struct words row = rows.items[i];
		struct checker checker = checker_of(row);
		struct check_result before = result_of(&checker, script_of(row));

		/* No edit stops a preemption that cancels. */
		if (text_equal(row.items[CLASS], "runs") ||
		    text_equal(check_result_outline(&before), "runs preemptible")) {
			continue;
		}
		struct fix fix = best_fix(&checker, script_of(row));
		struct check_result after = result_of(&checker, fix.script);

		/* The fix of an error leaves the warnings, and each of those has its own. */
		for (int k = 0;
		     k < 5 && warns(&after) && !check_result_find(&after, RULE_PREEMPTIBLE); k++) {
			fix = best_fix(&checker, fix.script);
			after = result_of(&checker, fix.script);
		}
		if (after.verdict != VERDICT_RUNS ||
		    (warns(&after) && !check_result_find(&after, RULE_PREEMPTIBLE))) {
			test_fail("%s, once fixed:\n%s", row.items[SCRIPT],
				  check_result_words(&after));
		}
	}
}

static const char *cell(struct words row, size_t column)
{
	return text_equal(row.items[column], "-") ? NULL : row.items[column];
}

static void requests_get_slurms_verdict(void **state)
{
	enum { CASE, VERDICT, RATE, QUEUE, ACCOUNT, QOS, GPUS, GPU_TYPE, CPUS, MEMORY, HOURS };
	struct checker checker = recorded_checker("zaratan-carol");
	struct rows rows = read_rows("requests.tsv");

	(void)state;
	assert_int_equal(rows.count, 15);
	for (size_t i = 0; i < rows.count; i++) {
		struct words row = rows.items[i];
		int64_t hours = amount_parse(cell(row, HOURS));
		struct request request = {
			.queue = cell(row, QUEUE),
			.account = cell(row, ACCOUNT),
			.qos = cell(row, QOS),
			.nodes = 1,
			.gpus = {max64(amount_parse(cell(row, GPUS)), 0), cell(row, GPU_TYPE)},
			.cpus_per_task = amount_parse(cell(row, CPUS)),
			.memory = {MEMORY_PER_NODE, amount_parse(cell(row, MEMORY)) * GIB},
			.wall_s = hours * HOUR_S,
		};
		struct check_result result = review_request(&checker, &request, false);

		assert_string_equal(text("%s: %s", cell(row, CASE), verdict_name(result.verdict)),
				    text("%s: %s", cell(row, CASE), cell(row, VERDICT)));
		if (cell(row, RATE)) {
			assert_int_equal(result.cost.min_msu,
					 amount_parse(cell(row, RATE)) * hours * 1000);
			assert_int_equal(result.cost.max_msu, result.cost.min_msu);
		}
	}
}

static void a_list_must_not_start_with_a_closed_partition(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"quirks", "sed -i '/^PartitionName=dear/s/RootOnly=NO/RootOnly=YES/' queues.txt"));

	(void)state;
	assert_int_equal(result_of(&checker, script_with("-p dear,plain")).verdict,
			 VERDICT_NEVER_STARTS);
	assert_int_equal(result_of(&checker, script_with("-p plain,dear")).verdict, VERDICT_RUNS);
}

static void a_list_is_accepted_before_a_later_partition_makes_it_whole(void **state)
{
	struct checker checker = recorded_checker(
		recorded_copy("quirks", "sed -i '/^EnforcePartLimits/s/NO/ALL/' settings.txt"));

	(void)state;
	assert_int_equal(
		result_of(&checker, script_with("-p plain,whole --mem-per-cpu=10G")).verdict,
		VERDICT_NEVER_STARTS);
	assert_int_equal(
		result_of(&checker, script_with("-p whole,plain --mem-per-cpu=10G")).verdict,
		VERDICT_REFUSED);
	assert_int_equal(
		result_of(&checker, script_with("-p plain,whole --mem-per-cpu=2G")).verdict,
		VERDICT_RUNS);
}

static void a_job_with_no_time_takes_grpwall_before_maxwall(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"quirks",
		"sed -i '/^team|team|/s/||||10:00:00/1-09:20:00||||10:00:00/' limits.txt && "
		"sed -i '/^PartitionName=free/s/=01:00:00/=NONE/' queues.txt"));

	(void)state;
	assert_int_equal(result_of(&checker, script_with("-p free")).wall_s.value, 2000 * MINUTE_S);
}

static void whole_nodes_are_capped_by_the_first_nodes_cpus(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"quirks", "sed -i '/^NodeName=e/s/Partitions=/Partitions=capped,/' nodes.txt"));
	struct check_result over =
		result_of(&checker, script_with("-p capped --exclusive -c 24 --mem=40000"));

	(void)state;
	assert_string_equal(check_result_outline(&over), "never-starts size-limit");
	assert_int_equal(
		result_of(&checker, script_with("-p capped --exclusive -c 24 --mem=32000")).verdict,
		VERDICT_RUNS);
}

/* Slurm may plan both parts onto the one node that either could use. */
static void a_fix_does_not_set_parts_against_each_other(void **state)
{
	struct checker checker = recorded_checker("quirks");
	const char *script = script_with("-p mixed -G 1\nhetjob\n-p plain -G 1");

	(void)state;
	assert_true(result_of(&checker, script_with("-p mixed -G 1\nhetjob\n-p mixed -G 1"))
			    .hits_known_bug);
	assert_false(best_fix(&checker, script).review.result.hits_known_bug);
}

static void a_lighter_node_with_too_few_gpus_makes_a_poor_fix(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"quirks", "sed -i -e '/^NodeName=e/s/Weight=1/Weight=9/' "
			  "-e '/^NodeName=[de]/s/Partitions=/Partitions=capped,/' nodes.txt"));

	(void)state;
	assert_true(result_of(&checker, script_with("-p capped -N 1 --gpus=3")).hits_known_bug);
	assert_false(
		result_of(&checker, script_with("-p capped -N 1 --gres=gpu:3")).hits_known_bug);
	assert_false(result_of(&checker, script_with("-p gpu -N 1 --gpus=3")).hits_known_bug);
}

/* Slurm then chooses among the GPU nodes in a way of its own, and may pick one past a limit. */
static void cpus_for_each_gpu_go_with_the_gpus(void **state)
{
	struct checker checker = recorded_checker("quirks");
	const char *script = script_with("-p mixed -N 1 --gres=gpu:1 --cpus-per-gpu=2");
	struct check_input input = {
		.text = script, .length = strlen(script), .facts = &checker.facts};
	struct request request = slurm_read(&input, &test_arena);
	enum field fault;
	struct error err;

	(void)state;
	assert_true(
		result_of(&checker, script_with("-p mixed -N 1 --cpus-per-gpu=2")).hits_known_bug);
	request.gpus.count = 0;
	assert_null(strstr(slurm_write(&input, &request, &test_arena, &fault, &err), "gpu"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scripts_get_slurms_verdict),
		cmocka_unit_test(scripts_are_quoted_what_slurm_billed),
		cmocka_unit_test(faulty_scripts_are_fixed),
		cmocka_unit_test(requests_get_slurms_verdict),
		cmocka_unit_test(a_fix_does_not_set_parts_against_each_other),
		cmocka_unit_test(a_list_must_not_start_with_a_closed_partition),
		cmocka_unit_test(a_list_is_accepted_before_a_later_partition_makes_it_whole),
		cmocka_unit_test(a_job_with_no_time_takes_grpwall_before_maxwall),
		cmocka_unit_test(whole_nodes_are_capped_by_the_first_nodes_cpus),
		cmocka_unit_test(a_lighter_node_with_too_few_gpus_makes_a_poor_fix),
		cmocka_unit_test(cpus_for_each_gpu_go_with_the_gpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
