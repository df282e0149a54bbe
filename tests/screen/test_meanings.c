/* A key, a bar and a unit each mean one thing on every screen. */
#include "tests/support/fake_queue.h"
#include "tests/support/screen.h"

static struct screen *demo(int columns, int lines, const char *environment)
{
	struct screen *screen =
		screen_start(columns, lines, text("%s exec berth --demo", environment));

	screen_play(screen, "see train-unet");
	return screen;
}

static void the_overview_says_what_an_su_buys(void **state)
{
	struct screen *screen = demo(80, 24, "");

	screen_play(screen, "keys ?\nsee An SU (service unit)\nsee one core for 1 hour\nsee 144 SU "
			    "for one h100");
	screen_quit(screen);
}

static void a_full_bar_means_used(void **state)
{
	struct screen *screen = demo(160, 50, "LC_ALL=C");

	/* The debug partition is idle, and the node cpu01 is full. */
	screen_play(screen, "see GPU types\nsee Partitions\nsee debug     ....\nsee cpu01 "
			    "##########\nkeys 3\nsee 96/96  ........");
	screen_quit(screen);
}

static void a_notice_stays_on_its_screen(void **state)
{
	struct screen *screen = demo(80, 24, "");

	screen_play(screen, "keys t\nsee To keep this theme\nkeys 3\nsee FREE CPUS");
	screen_settle(screen);
	assert_lacks(screen_text(screen), "To keep this theme");
	screen_quit(screen);
}

static void requeue_and_run_again_have_a_key_each(void **state)
{
	const char *home = test_directory();

	test_shell("mkdir %s/berth", home);
	test_write(text("%s/berth/config.yaml", home), "format: 1\nkeys:\n  rerun: X\n  map: z\n");

	struct screen *screen = demo(160, 50, text("XDG_CONFIG_HOME=%s", home));

	screen_play(screen, "keys 2\nsee z mark\nkeys Q\nsee Requeue\nkeys Esc\ngone Requeue\nkeys "
			    "7\nsee X run again");
	screen_quit(screen);
}

static void a_long_tally_is_shortened_and_not_cut(void **state)
{
	const char *fake = fake_queue_new(
		"1 RUNNING a\n2 PENDING b Priority\n3 PENDING c JobHeldUser\n"
		"4 PENDING d DependencyNeverSatisfied\n5 FAILED e\n6 COMPLETED f\n7 CANCELLED g\n");

	fake_shell(fake, "sed -i 's/.BatchFlag.=1/& [EndTime]=$EPOCHSECONDS/' ../squeue.instead");
	fake_instead(fake, "sacct", "exit 0");

	struct screen *screen = screen_start(120, 24, fake_command(fake, "exec berth"));

	screen_play(screen,
		    "keys 2\nsee 1 stuck, 1 held; lately 1 failed, 1 completed, 1 cancelled ─\n"
		    "size 80x24\nsee My jobs: 1 running, 1 waiting, 1 stuck, 1 held; lately 1 "
		    "failed ─\n"
		    "size 60x24\nsee My jobs: 1 running, 1 waiting, 1 stuck, 1 held ─\n"
		    "size 44x24\nsee My jobs: 4 listed, 1 stuck ─");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_overview_says_what_an_su_buys),
		cmocka_unit_test(a_full_bar_means_used),
		cmocka_unit_test(a_notice_stays_on_its_screen),
		cmocka_unit_test(requeue_and_run_again_have_a_key_each),
		cmocka_unit_test(a_long_tally_is_shortened_and_not_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
