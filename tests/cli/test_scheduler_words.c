/* Commands, help and completion follow this cluster's scheduler. */
#include "tests/support/test.h"

static void partitions_is_another_name_for_queues(void **state)
{
	struct ran table = test_shell("berth --demo partitions");

	assert_int_equal(table.status, 0);
	assert_contains(table.out, "PARTITION ");
	assert_lacks(table.out, "QUEUE");
	assert_string_equal(test_shell("berth --demo partitions --json").out,
			    test_shell("berth --demo queues --json").out);
	assert_contains(test_shell("berth --site ccr --offline partitions").out, "QUEUE ");
}

static void tables_and_errors_say_partition_on_slurm(void **state)
{
	assert_contains(test_shell("berth --demo limits").out, "PARTITIONS");
	assert_contains(test_shell("berth --demo nodes --partition debug").out, "PARTITIONS");
	assert_contains(test_shell("berth --demo limits --queue debgu").err,
			"there is no partition 'debgu'");
}

static void help_and_completion_hide_what_the_scheduler_lacks(void **state)
{
	static const struct {
		const char *scheduler, *command, *shown, *hidden;
	} cases[] = {
		{"slurm", "new", "--partition", "--gpu-capability"},
		{"slurm", "limits", "--qos", "--queue"},
		{"pbs", "new", "--queue", "--qos"},
		{"pbs", "change", "--queue", "--qos"},
		{"condor", "new", "--gpu-capability", "--tasks-per-node"},
		{"condor", "nodes", "--gpu", "--queue"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *berth = text("BERTH_SCHEDULER=%s berth", cases[i].scheduler);
		const char *const outputs[] = {
			test_shell("%s %s --help | sed '/^Examples/,$d'", berth, cases[i].command)
				.out,
			test_shell("%s --complete %s --", berth, cases[i].command).out,
		};

		for (size_t j = 0; j < COUNT_OF(outputs); j++) {
			assert_contains(outputs[j], cases[i].shown);
			assert_lacks(outputs[j], cases[i].hidden);
		}
	}
	assert_contains(test_shell("BERTH_SCHEDULER=slurm berth --ssh far new --help").out,
			"--gpu-capability");
}

static void help_and_completion_run_no_command_of_the_scheduler(void **state)
{
	const char *directory = test_directory();

	for (const char *const *name = (const char *[]){"qstat", "qsub", NULL}; *name; name++) {
		test_write(text("%s/%s", directory, *name),
			   text("#!/bin/sh\n: >%s/called\n", directory));
	}
	struct ran ran = test_shell("b=$(command -v berth); unset BERTH_SCHEDULER; PATH=%s; $b new "
				    "--help; $b --complete new --",
				    directory);

	assert_contains(ran.out, "--queue");
	assert_lacks(ran.out, "--qos");
	assert_lacks(test_shell("ls %s", directory).out, "called");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(partitions_is_another_name_for_queues),
		cmocka_unit_test(tables_and_errors_say_partition_on_slurm),
		cmocka_unit_test(help_and_completion_hide_what_the_scheduler_lacks),
		cmocka_unit_test(help_and_completion_run_no_command_of_the_scheduler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
