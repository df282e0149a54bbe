/* berth check and the composer, where a path that the job names never answers. */
#include "tests/support/condor.h"
#include "tests/support/dead_filesystem.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <stdlib.h>

static const char *home_with(const char *script)
{
	const char *fake = fake_new();

	test_write(text("%s/home/job.sh", fake), script);
	return fake;
}

static void assert_none_hangs(const char *fake)
{
	test_await_ends(text("%s/hung", fake));
}

static void a_path_that_hangs_is_unknown_and_hides_no_other(void **state)
{
	const char *fake = home_with(script_with("-t 5\n-o dead/logs/%j.out\n-e gone/%j.err"));
	struct ran ran =
		fake_shell(fake, "timeout 300 %s berth check job.sh", dead_filesystem(fake));

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "could not read dead/logs (its filesystem has not answered)");
	assert_lacks(ran.out, "no directory 'dead");
	assert_contains(ran.out, "There is no directory 'gone'");
	assert_none_hangs(fake);
}

static void an_error_is_still_found_and_fixed(void **state)
{
	const char *fake = home_with(script_with("--time=2h\n-D /dead/run"));
	struct ran ran =
		fake_shell(fake, "timeout 300 %s berth check job.sh", dead_filesystem(fake));

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "Write --time=02:00:00 (2 SU)");
}

static void a_script_that_hangs_is_named_and_the_rest_are_checked(void **state)
{
	const char *fake = home_with(script_with("-t 5"));
	struct ran ran = fake_shell(fake, "timeout 300 %s berth check job.sh dead/job.sh",
				    dead_filesystem(fake));

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "cannot read dead/job.sh: its filesystem does not answer");
	assert_contains(ran.out, "job.sh: Would run");
}

static void no_file_of_a_submit_file_is_called_missing(void **state)
{
	const char *fake = home_with("executable = dead/run\ninitialdir = dead\n"
				     "transfer_input_files = a, b, c, d, e, f, g, h, i\n"
				     "queue matching dead/*.csv\nqueue name from dead/list\n");
	char *pool = realpath(CONDOR_FIXTURES "/pool", NULL);
	struct ran ran = fake_shell(fake, "timeout 300 %s berth --replay %s check job.sh",
				    dead_filesystem(fake), pool);

	free(pool);
	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "has not answered");
	assert_lacks(ran.out, "[missing-");
	assert_none_hangs(fake);
}

static void an_interrupt_ends_the_wait_and_nothing_is_written(void **state)
{
	const char *script = script_with("--time=2h\n-o dead/%j.out"), *fake = home_with(script);
	struct ran ran =
		fake_shell(fake,
			   "set -m; BERTH_TEST_CLOCK=5 %s berth check --write job.sh & "
			   "until [[ -s ../hung ]]; do sleep 0.02; done; kill -INT $!; wait $!",
			   dead_filesystem(fake));

	assert_int_equal(ran.status, 128 + SIGINT);
	assert_string_equal(test_read(text("%s/home/job.sh", fake)), script);
	assert_none_hangs(fake);
}

static struct screen *open_composer(const char *fake)
{
	return screen_start(
		160, 50,
		fake_command(fake, text("exec %s berth new --edit job.sh", dead_filesystem(fake))));
}

static void the_composer_stays_live_and_takes_a_late_answer(void **state)
{
	const char *fake = home_with(script_with("-t 60\n-c 1\n-o dead/%j.out"));
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see has not answered\nkeys Tab Tab Tab Tab Tab Tab ^U 8\nsee Costs 8 "
			    "SU\nkeys ^U 4\n"
			    "see Costs 4 SU");
	assert_string_equal(test_shell("wc -l <%s/hung", fake).out, "1\n");
	dead_filesystem_revive(fake);
	screen_play(screen, "see There is no directory 'dead'\ngone has not answered");
	screen_quit(screen);
}

static void the_composer_quits_while_a_path_hangs(void **state)
{
	const char *fake = home_with(script_with("-t 60\n-o dead/%j.out"));
	struct screen *screen = open_composer(fake);

	screen_play(screen, "see has not answered");
	screen_quit(screen);
	assert_none_hangs(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_path_that_hangs_is_unknown_and_hides_no_other),
		cmocka_unit_test(an_error_is_still_found_and_fixed),
		cmocka_unit_test(a_script_that_hangs_is_named_and_the_rest_are_checked),
		cmocka_unit_test(no_file_of_a_submit_file_is_called_missing),
		cmocka_unit_test(an_interrupt_ends_the_wait_and_nothing_is_written),
		cmocka_unit_test(the_composer_stays_live_and_takes_a_late_answer),
		cmocka_unit_test(the_composer_quits_while_a_path_hangs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
