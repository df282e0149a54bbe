/* Each action and fix against a live HTCondor pool, whose own commands tell what happened. */
#include "base/text.h"
#include "tests/support/pool.h"

#define STUCK "'request_gpus = 8'"

static void jobs_are_held_changed_released_and_cancelled(void **state)
{
	pool_open();

	const char *job = pool_output("submit a " STUCK " 'allowed_job_duration = 60' 'queue 3'");

	assert_string_equal(
		pool_output("job=%s; berth hold $job.1; condor_q $job -af JobStatus | xargs;"
			    "berth change -t 2h $job.1;"
			    "condor_q $job.1 -af AllowedExecuteDuration AllowedJobDuration;"
			    "berth release $job; condor_q $job -af JobStatus | xargs;"
			    "berth cancel $job.0; await_status $job 1 1;"
			    "berth cancel $job; await_history $job 3; berth cancel $job.0",
			    job),
		"1 held.\n1 5 1\n1 changed.\n7200 undefined\n1 released, 2 not held.\n1 1 1\n"
		"1 cancelled.\n2 cancelled.\n1 had already ended.");
	assert_int_equal(pool_run("berth cancel 99999").status, 1);
}

static void a_running_job_is_requeued_and_held_but_not_changed(void **state)
{
	pool_open();

	const char *job = pool_output("job=$(submit a 'arguments = 900' 'output = o' "
				      "'allowed_execute_duration = 800' queue);"
				      "await prints 1 condor_q $job -af NumJobStarts; echo $job");
	struct ran change = pool_run("berth change -t 1h %s", job);

	assert_int_equal(change.status, 1);
	assert_contains(change.out, "1 refused");
	assert_string_equal(
		pool_output("job=%s; condor_q $job -af AllowedExecuteDuration; berth requeue $job;"
			    "await prints 2 condor_q $job -af NumJobStarts; berth hold $job;"
			    "await_status $job 5",
			    job),
		"800\n1 requeued.\n1 held.");
	assert_lacks(pool_run("berth logs %s", job).err, "has not started");
}

static void jobs_that_are_yet_to_materialize_are_counted_and_spared(void **state)
{
	pool_open();

	const char *job = pool_output("job=$(submit a " STUCK " 'max_idle = 2' 'queue 50');"
				      "await_status $job 1 1; echo $job");

	assert_contains(pool_run("berth why %s --fix", job).out,
			"request_gpus = 4\nmax_idle = 2\nqueue 50\n");
	assert_string_equal(pool_output("berth jobs --json | jq '[.jobs[].tasks] | add'"), "50");
	assert_string_equal(
		pool_output("job=%s; condor_hold $job.0 $job.1 >&2;"
			    "berth cancel -y --filter state:held; await prints '2 3' condor_q $job "
			    "-af ProcId;"
			    "berth hold $job; await prints 1 condor_q -factory $job -af "
			    "JobMaterializePaused;"
			    "berth release $job; await_status $job 1 1",
			    job),
		"2 cancelled.\n48 held.\n48 released.");
	assert_contains(pool_run("berth cancel %s.4-49", job).out, "46 refused");
	assert_string_equal(pool_output("job=%s; berth cancel -y --all; await_history $job 4;"
					"await prints '' condor_q -factory $job -af ClusterId",
					job),
			    "48 cancelled.");
}

static void a_hold_for_memory_or_time_is_fixed_and_released(void **state)
{
	pool_open();
	/* Each ends well once it has what it needs, and else stays until it is stopped. */
	test_write(text("%s/needs.py", pool_directory()),
		   "#!/usr/bin/python3\nimport os, sys, time\n"
		   "if sys.argv[1] + '\\n' not in open(os.environ['_CONDOR_JOB_AD']).read():\n"
		   "    sys.exit()\n"
		   "kept = b'x' * (200 << 20)\ntime.sleep(900)\n");
	assert_string_equal(
		pool_output(
			"job=$(submit a 'executable = needs.py' 'request_memory = 128' "
			"\"arguments = \\\"'RequestMemory = 128'\\\"\" queue); await_status $job 5;"
			"berth why $job --fix | tail -1; await_history $job 1;"
			"condor_history $job -af JobStatus ExitCode 'RequestMemory >= 512';"
			"job=$(submit b 'arguments = 900' 'allowed_job_duration = 2' queue);"
			"await_status $job 5; berth why $job --fix | tail -1;"
			"condor_q $job -af AllowedExecuteDuration NumHolds' > 0'"),
		"1 changed and released.\n4 0 true\n1 changed and released.\n4 true");
}

static void a_job_that_would_be_held_again_is_not_released_unasked(void **state)
{
	pool_open();

	const char *job = pool_output("job=$(submit a 'transfer_input_files = late' queue);"
				      "await_status $job 5; echo $job");

	assert_int_equal(pool_run("berth why %s --fix", job).status, 1);
	assert_string_equal(pool_output("job=%s; condor_q $job -af JobStatus NumHolds; touch late;"
					"berth why $job --choose 1 >&2; await_history $job 1;"
					"condor_history $job -af JobStatus",
					job),
			    "5 1\n4");
}

static void stuck_jobs_are_counted_and_their_fixes_run(void **state)
{
	static const char *const faults[] = {
		"'request_gpus = 1' 'gpus_minimum_capability = 9.0'",
		"'request_gpus = 1' 'gpus_minimum_memory = 80GB'",
		"'should_transfer_files = NO'",
		"'request_fpgas = 1'",
	};
	struct words mended = {0};

	pool_open();
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		words_printf(&mended, &test_arena, "mended%zu", i);
		assert_int_equal(
			pool_run("berth why $(submit a%zu %s 'queue 2') --fix >mended%zu.sub", i,
				 faults[i], i)
				.status,
			1);
	}
	assert_contains(pool_run("berth status -b").out, "8 stuck");
	assert_string_equal(pool_output("jobs=($(submit b " STUCK
					" 'queue 2')); berth why $jobs --fix | tail -1;"
					"for name in %s; do jobs+=($(condor_submit -terse "
					"$name.sub | cut -d. -f1)); done;"
					"for job in ${jobs[*]}; do await_history $job 2; done",
					words_join(&test_arena, mended, " ")),
			    "2 changed.");
}

static void why_says_of_a_queued_job_what_check_says_of_its_file(void **state)
{
	pool_open();
	assert_string_equal(
		pool_run("submit a 'request_memory = \"4GB\"' queue >&2;"
			 "submit b 'universe = parallel' 'machine_count = 2' queue >&2;"
			 "submit c 'container_image = docker://example/none' queue >&2;"
			 "submit d 'requirements = TARGET.Cpus > 200 * RequestCpus' queue >&2;"
			 "berth why --json | jq -c '[.jobs[] | .verdict], (.jobs[2].fixes | "
			 "length)'")
			.out,
		"[\"never-starts\",\"unknown\",\"never-starts\",\"never-starts\"]\n0\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jobs_are_held_changed_released_and_cancelled),
		cmocka_unit_test(a_running_job_is_requeued_and_held_but_not_changed),
		cmocka_unit_test(jobs_that_are_yet_to_materialize_are_counted_and_spared),
		cmocka_unit_test(a_hold_for_memory_or_time_is_fixed_and_released),
		cmocka_unit_test(a_job_that_would_be_held_again_is_not_released_unasked),
		cmocka_unit_test(stuck_jobs_are_counted_and_their_fixes_run),
		cmocka_unit_test(why_says_of_a_queued_job_what_check_says_of_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, pool_end_all);
}
