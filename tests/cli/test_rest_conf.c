/* v0.0.45 beside Slurm's commands, on two recordings of one lab. */
#include "tests/support/test.h"

#define RECORDINGS "tests/fixtures/rest-26.05"
#define REST RECORDINGS "/rest"
#define COMMANDS RECORDINGS "/commands"

/* A copy of the REST recording, with its slurm.conf changed by the SCRIPT of sed. */
static const char *rest_with(const char *script)
{
	const char *copy = test_directory();

	assert_int_equal(test_shell("cp " REST "/* %s && sed -i -E %s %s/settings.txt && "
				    "! cmp -s " REST "/settings.txt %s/settings.txt",
				    copy, test_quote(script), copy, copy)
				 .status,
			 0);
	return copy;
}

static const char *checked(const char *recording, const char *options)
{
	return test_shell("printf '#!/bin/sh\\n#SBATCH %s\\ntrue\\n' | berth --replay %s check - "
			  "--json | jq -r '.files[0] | \"\\(.verdict) \\(.cost_su.min) "
			  "\\(.cost_su.max)\", .findings[].message'",
			  options, recording)
		.out;
}

static void verdicts_and_prices_are_those_of_the_commands(void **state)
{
	static const char *const requests[] = {
		"-c2",
		"-n4 -t 2-0",
		"-p wholecpu -n1",
		"-p ht -n3 --mem-per-cpu=5G",
		"-p capped -c2 --mem=20G",
		"-p wide -N1",
		"-p gpu --gres=gpu:2 -c4 --mem=8G",
		"-p gpu --gres=gpu:5",
		"--array=1-2000",
	};

	assert_string_equal(checked(REST, "-c2"), "runs 2 2\n");
	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		assert_string_equal(checked(REST, requests[i]), checked(COMMANDS, requests[i]));
	}
}

static void partitions_and_jobs_are_those_of_the_commands(void **state)
{
	static const char *const questions[] = {"queues --json | jq .queues",
						"jobs --json | jq .jobs"};

	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		const char *told = test_shell("berth --replay " COMMANDS " %s", questions[i]).out;

		assert_contains(told, "\"cpu\"");
		assert_string_equal(test_shell("berth --replay " REST " %s", questions[i]).out,
				    told);
	}
}

/* The partition has DefCpuPerGPU=4, which the server leaves out. */
static void a_price_covers_the_defaults_that_are_not_sent(void **state)
{
	const char *said = checked(REST, "-p defgpu --gres=gpu:1");

	assert_contains(checked(COMMANDS, "-p defgpu --gres=gpu:1"), "runs 24 24\n");
	assert_contains(said, "runs 21 28\n");
	assert_contains(said, "DefCpuPerGPU");
}

static void a_maximum_of_memory_is_read_for_what_it_is(void **state)
{
	const char *per_node = rest_with("s/(\"MaxMemPerCPU\": [^}]*\"number\": )0/\\18192/");
	const char *per_cpu = rest_with("s/(\"MaxMemPerCPU\": \\{\"set\": )true/\\1false/");

	assert_contains(checked(per_node, "-c4 --mem=8G"), "runs 4 4\n");
	assert_lacks(checked(per_node, "-c4 --mem=9G"), "runs");
	assert_string_equal(checked(per_cpu, "-c4"), "runs 4 4\n");
	assert_contains(checked(per_cpu, "-c1 --mem=8000M"), "runs 1 8\n");
}

static void a_submit_filter_leaves_the_verdict_unknown(void **state)
{
	const char *said = checked(rest_with("s/(\"JobSubmitPlugins\": \\[)/\\1\"lua\"/"), "-c2");

	assert_contains(said, "unknown");
	assert_contains(said, "lua");
	assert_contains(checked(rest_with("s/(\"CliFilterPlugins\": \\[)/\\1\"lua\"/"), "-c2"),
			"runs");
}

static void without_conf_the_price_is_unknown(void **state)
{
	assert_contains(checked(rest_with("s/step conf/step other/"), "-c2"), "runs null null\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_and_prices_are_those_of_the_commands),
		cmocka_unit_test(partitions_and_jobs_are_those_of_the_commands),
		cmocka_unit_test(a_price_covers_the_defaults_that_are_not_sent),
		cmocka_unit_test(a_maximum_of_memory_is_read_for_what_it_is),
		cmocka_unit_test(a_submit_filter_leaves_the_verdict_unknown),
		cmocka_unit_test(without_conf_the_price_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
