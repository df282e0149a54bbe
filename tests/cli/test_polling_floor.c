/* A site's polling floor slows looking, and nothing else. */
#include "tests/support/fake_queue.h"

static const char *fake_under_floor(void)
{
	const char *fake = fake_queue_new("7 PENDING soon\n");

	fake_queue_set_floor(fake);
	return fake;
}

static void a_job_that_berth_has_sent_is_found_at_once(void **state)
{
	const char *fake = fake_under_floor();

	fake_shell(fake, "berth jobs; berth new --submit -- true; echo hello >new.log");
	fake_queue_set(fake, "7 PENDING soon\n4107 RUNNING new\n");

	int before = fake_calls(fake, "squeue");

	assert_string_equal(fake_shell(fake, "berth logs 4107").out, "hello\n");
	assert_int_equal(fake_shell(fake, "berth wait --start 4107").status, 0);
	assert_contains(fake_shell(fake, "berth jobs --fresh").out, "4107");
	assert_int_equal(fake_calls(fake, "squeue"), before + 1);
}

static void an_old_list_is_called_old_and_denies_no_job(void **state)
{
	const char *fake = fake_under_floor();

	/* It is old after 5 s, which can pass while the command runs. */
	assert_string_equal(
		fake_shell(fake, "berth jobs 2>&1 | grep ' [0-4] s ago.*next query'").out, "");
	fake_queue_set(fake, "8 RUNNING later\n");
	assert_contains(fake_shell(fake, "berth jobs --fresh").err,
			"ago; the site allows the next query in");

	struct ran ran = fake_shell(fake, "berth logs 8");

	assert_contains(ran.err, "may have been submitted since");
	assert_int_equal(ran.status, 3);
	assert_int_equal(fake_calls(fake, "squeue"), 1);
}

static void the_floor_holds_from_one_login_to_another(void **state)
{
	static const char *const logins[] = {"TMPDIR=~/a",
					     "TMPDIR=~/b",
					     "XDG_RUNTIME_DIR=~/a",
					     "TMPDIR=~/open",
					     "TMPDIR=/nowhere PATH=$PATH:~/b",
					     "BERTH_CACHE_DIR=~/open"};
	const char *fake = fake_under_floor();

	fake_shell(fake, "mkdir -pm 755 a b open open/berth-$UID");
	for (size_t i = 0; i < sizeof logins / sizeof *logins; i++) {
		assert_contains(
			fake_shell(fake, "unset BERTH_CACHE_DIR; %s berth jobs", logins[i]).out,
			"soon");
	}
	assert_int_equal(fake_calls(fake, "squeue"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_that_berth_has_sent_is_found_at_once),
		cmocka_unit_test(an_old_list_is_called_old_and_denies_no_job),
		cmocka_unit_test(the_floor_holds_from_one_login_to_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
