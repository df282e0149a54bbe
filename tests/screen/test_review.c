/* The composer on a site with a submit filter: keys ask nothing, and the review asks a dry run. */
#include "tests/support/fake_filter.h"
#include "tests/support/screen.h"

static struct screen *open_script(const char *fake, const char *options)
{
	fake_write_job(fake, options);
	return screen_start(80, 24, fake_command(fake, "exec berth new --edit job.sh"));
}

static void only_the_review_asks_and_the_submission_goes_by_its_answer(void **state)
{
	const char *fake = fake_filter_new("take gpu gpu1 1");
	struct screen *screen = open_script(fake, "--gres=gpu:a100:1 -t 60 -q normal");

	screen_play(screen, "see Unlikely to run (not yet confirmed)\ntype 2\nsee a100:2\nkeys "
			    "^U\ntype 1\nsee a100:1");
	assert_int_equal(fake_calls(fake, "dry-run"), 0);
	screen_play(screen, "keys Enter\nsee (confirmed by a dry run)\nsee Partition gpu\n"
			    "keys Enter\nsee Submitted job 4107");
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
	screen_quit(screen);
}

static void a_slow_dry_run_holds_up_no_key_and_its_refusal_holds_the_job_back(void **state)
{
	const char *fake =
		fake_filter_new("until [[ -e $FAKE/go ]]; do sleep 0.05; done; refuse 'Not today'");
	struct screen *screen = open_script(fake, "-t 60");

	screen_play(screen, "see Likely to run\nkeys Enter\nsee Review\nkeys Esc\ngone Review\n"
			    "keys Enter Enter\nsee Waiting for the scheduler");
	fake_shell(fake, "touch ../go");
	screen_play(screen, "see it was not submitted\nsee Not today");
	assert_int_equal(fake_calls(fake, "sbatch"), 0);
	screen_quit(screen);
}

static void the_review_takes_the_form_that_the_site_wants(void **state)
{
	const char *fake = fake_filter_new("[[ $job == *--qos* ]] || refuse 'Name a QOS.'");
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth new"));

	screen_play(screen, "see choose\nkeys Enter\ntype true\nsee Likely to run\nkeys Enter\n"
			    "see (confirmed by a dry run)\nsee --qos=normal\n"
			    "keys Enter\nsee Submitted job 4107");
	assert_contains(test_read(text("%s/submitted", fake)), "--qos=normal");
	assert_int_equal(fake_calls(fake, "dry-run"), 2);
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_review_asks_and_the_submission_goes_by_its_answer),
		cmocka_unit_test(a_slow_dry_run_holds_up_no_key_and_its_refusal_holds_the_job_back),
		cmocka_unit_test(the_review_takes_the_form_that_the_site_wants),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
