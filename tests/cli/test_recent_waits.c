/* What forecasts cost the scheduler, and what they give where a part is missing. */
#include "tests/support/fake.h"

#include <stdlib.h>

#define START_OF_45 "jq -r '.jobs[] | select(.id == \"45\") | .start.basis'"

static long queries_of_waits(const char *fake)
{
	return strtol(fake_shell(fake, "grep -ac '^sacct .*,Eligible,' %s/calls", fake).out, NULL,
		      10);
}

static void one_bounded_query_serves_every_command(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake,
		   "berth why 45; berth jobs --fresh; berth why --fresh; berth new --json -- true");
	assert_int_equal(queries_of_waits(fake), 1);
	/* The cluster has 3,776 CPUs. */
	assert_contains(fake_shell(fake, "grep -a ,Eligible, %s/calls", fake).out,
			"--starttime=now-432000 --endtime=now\n");
}

static void a_failed_query_is_not_repeated_and_fails_no_command(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "sacct", "echo 'sacct: error: Access/permission denied' >&2; exit 1");
	for (int i = 0; i < 2; i++) {
		struct ran ran = fake_shell(fake, "berth jobs --fresh");

		assert_int_equal(ran.status, 0);
		assert_string_equal(ran.err, "");
		assert_contains(ran.out, "START");
	}
	assert_int_equal(queries_of_waits(fake), 1);
}

static void a_profile_turns_the_query_off(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/home/site.yaml", fake), "format: 1\nname: harbor\nrecent_waits: no\n");
	assert_string_equal(
		fake_shell(fake, "berth --site ./site.yaml jobs --json | " START_OF_45).out,
		"after job 4 ends\n");
	fake_shell(fake, "berth --site ./site.yaml doctor");
	assert_int_equal(queries_of_waits(fake), 0);
}

static void a_recording_without_waits_still_forecasts(void **state)
{
	const char *copy = test_directory();
	struct ran ran = test_shell("cp data/demo/* %s && rm %s/{waits,fair-share}.txt && "
				    "berth --replay %s why 45 --json | " START_OF_45,
				    copy, copy, copy);

	assert_string_equal(ran.out, "after job 4 ends\n");
}

static void only_a_job_that_will_start_has_a_start(void **state)
{
	assert_string_equal(
		test_shell("berth --demo jobs --json | jq -c '[.jobs[] | select(.start) | .id]'")
			.out,
		"[\"44_[5-50%4]\",\"45\"]\n");
	assert_string_equal(
		test_shell(
			"for time in 10m 9d; do berth --demo new --json -p debug -t $time -- true; "
			"done | jq -c '.files[0].start | "
			"if . then keys_unsorted else . end' | sort -u")
			.out,
		"[\"likely_s\",\"low_s\",\"high_s\",\"basis\"]\nnull\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_bounded_query_serves_every_command),
		cmocka_unit_test(a_failed_query_is_not_repeated_and_fails_no_command),
		cmocka_unit_test(a_profile_turns_the_query_off),
		cmocka_unit_test(a_recording_without_waits_still_forecasts),
		cmocka_unit_test(only_a_job_that_will_start_has_a_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
