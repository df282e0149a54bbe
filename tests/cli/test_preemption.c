/* Which options silence the warning of preemption, in each mode. */
#include "base/text.h"
#include "tests/support/recorded.h"

#define TO_REQUEUE "sed -i s/CANCEL/REQUEUE/ settings.txt queues.txt"

static const char *warning_at(const char *change, const char *options)
{
	struct checker checker = recorded_checker(recorded_copy("ganymede2", change));
	struct check_result result =
		result_of(&checker, script_with(text("-p cpu-preempt %s", options)));
	const struct finding *finding = check_result_find(&result, RULE_PREEMPTIBLE);

	return finding ? finding->message : "none";
}

static void requeue_counts_only_where_preemption_requeues(void **state)
{
	assert_contains(warning_at("true", "--requeue"), "cancelled, and --requeue does not");
	assert_contains(warning_at("true", "--requeue --signal=TERM@60"), "cancelled");
	assert_string_equal(warning_at(TO_REQUEUE, "--requeue"), "none");
	assert_contains(warning_at(TO_REQUEUE, ""), "queued again");
	assert_contains(warning_at(TO_REQUEUE, "--no-requeue"), "Without --requeue");
	assert_contains(warning_at(TO_REQUEUE "; sed -i '/^JobRequeue/s/1/0/' settings.txt", ""),
			"Without --requeue");
	assert_string_equal(warning_at("sed -i s/CANCEL/SUSPEND/ settings.txt queues.txt", ""),
			    "none");
}

static void a_signal_counts_only_where_it_is_sent(void **state)
{
	const char *signal = "--signal=B:USR1@60";

	assert_contains(warning_at("true", signal), "does not send --signal");
	assert_string_equal(warning_at("sed -i s/GraceTime=0/GraceTime=120/ queues.txt", signal),
			    "none");
	assert_string_equal(
		warning_at("sed -i '/^SlurmctldParameters/s/(null)/preempt_send_user_signal/' "
			   "settings.txt",
			   signal),
		"none");
}

static void jobs_of_one_qos_may_preempt_each_other(void **state)
{
	const char *by_qos = "sed -i s/partition_prio/qos/ settings.txt";

	assert_string_equal(warning_at(by_qos, "--requeue"), "none");
	assert_contains(warning_at(text("%s; sed -i s/CANCEL/CANCEL,WITHIN/ settings.txt", by_qos),
				   "--requeue"),
			"cancelled");
}

static const char *offline(const char *site, const char *directives)
{
	const char *home = test_directory();

	test_write(
		text("%s/pbs.yaml", home),
		"format: 1\nname: own\nscheduler: pbs\nqueues:\n"
		"  - {name: ends, preemption: cancel}\n  - {name: again, preemption: requeue}\n");
	test_write(text("%s/job", home), text("#!/bin/bash\n%s\n./a\n", directives));

	struct ran ran =
		test_shell("cd %s; HOME=$PWD berth --offline --site %s check job 2>&1", home, site);

	assert_int_equal(ran.status, 3);
	return ran.out;
}

static void a_profile_tells_the_mode_offline(void **state)
{
	assert_contains(offline("ganymede2", "#SBATCH -p cpu-preempt --requeue"), "[preemptible]");
	assert_contains(offline("./pbs.yaml", "#PBS -q ends -r y"), "[preemptible]");
	assert_contains(offline("./pbs.yaml", "#PBS -q again -r n"), "[preemptible]");
	assert_lacks(offline("./pbs.yaml", "#PBS -q again -r y"), "[preemptible]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requeue_counts_only_where_preemption_requeues),
		cmocka_unit_test(a_signal_counts_only_where_it_is_sent),
		cmocka_unit_test(jobs_of_one_qos_may_preempt_each_other),
		cmocka_unit_test(a_profile_tells_the_mode_offline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
