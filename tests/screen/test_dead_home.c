/* The dashboard, where the files that it reads and writes itself lie on a dead filesystem. */
#include "tests/support/dead_filesystem.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#define FIRST_JOB "see What kind of work\nkeys Enter\ntype ./simulate\nsee Would run\n"

static struct screen *start(const char *fake, const char *variables, const char *arguments)
{
	return screen_start(160, 30,
			    fake_command(fake, text("mkdir -p dead; exec %s %s berth %s",
						    dead_filesystem(fake), variables, arguments)));
}

static void typing_goes_on_while_modules_are_looked_for(void **state)
{
	const char *fake = fake_add_program(fake_new(), "simulate");

	fake_shell(fake, "mkdir -p {dead/gcc,live/cuda}; touch dead/gcc/13.lua live/cuda/12.4");
	struct screen *screen = start(fake, "MODULEPATH=$HOME/dead:$HOME/live", "new");

	screen_play(screen, FIRST_JOB "click 5 11\ntype cuda/\nsee cuda/12.4\nkeys Tab\n"
				      "type  gcc/\nsee module load gcc/");
	dead_filesystem_revive(fake);
	screen_play(screen, "see gcc/13");
	screen_quit(screen);
}

static void a_save_that_hangs_can_be_given_up_or_waited_for(void **state)
{
	const char *fake = fake_add_program(fake_new(), "simulate");
	struct screen *screen = start(fake, "", "new");

	screen_play(screen, FIRST_JOB "keys ^S\ntype dead/a.sh\nkeys Enter\nsee Waiting for its\n"
				      "keys Esc\nsee so it may not\nkeys Enter\n"
				      "see Waiting for its");
	dead_filesystem_revive(fake);
	screen_play(screen, "see Saved dead/a.sh");
	screen_quit(screen);
	assert_contains(test_read(text("%s/home/dead/a.sh", fake)), "\n./simulate\n");
}

static void a_script_that_hangs_opens_when_it_comes(void **state)
{
	const char *fake = fake_add_program(fake_new(), "simulate");

	fake_shell(fake, "mkdir dead; printf '#!/bin/sh\\n./late\\n' >dead/a.sh");
	struct screen *screen = start(fake, "", "new --edit dead/a.sh");

	screen_play(screen, "see the filesystem of dead/a.sh does not answer");
	assert_int_equal(screen_finish(screen), 2);
	screen = start(fake, "", "new");
	screen_play(screen,
		    "see What kind\nkeys ^O\ntype dead/a.sh\nkeys Enter\nsee Waiting for its");
	dead_filesystem_revive(fake);
	screen_play(screen, "see ./late");
	screen_quit(screen);
}

static void a_draft_outlives_a_dead_home(void **state)
{
	const char *fake = fake_add_program(fake_new(), "simulate");
	struct screen *screen = start(fake, "XDG_STATE_HOME=$HOME/dead", "new");

	screen_play(screen, FIRST_JOB "keys ^C\nsee does not answer");
	assert_int_equal(screen_finish(screen), 0);
	screen = start(fake, "", "new");
	screen_play(screen, "see Continue your draft\nsee ./simulate");
	screen_quit(screen);
}

static void templates_themes_and_sites_hold_nothing_up(void **state)
{
	const char *fake = fake_add_program(fake_new(), "simulate");

	fake_shell(fake, "mkdir -p dead/berth/templates; echo 'format: 1' "
			 ">dead/berth/templates/nightly.yaml");
	dead_filesystem_revive(fake);
	struct screen *screen = start(fake, "XDG_CONFIG_HOME=$HOME/dead", "");

	screen_play(screen, "see SU left\nsee harbor");
	fake_shell(fake, "rm ../revived");
	screen_play(screen, "keys t\nsee your themes does not answer\n"
			    "keys c\nsee site profiles does not answer\nkeys n\nsee Notebook");
	dead_filesystem_revive(fake);
	screen_play(screen, "see nightly");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typing_goes_on_while_modules_are_looked_for),
		cmocka_unit_test(a_save_that_hangs_can_be_given_up_or_waited_for),
		cmocka_unit_test(a_script_that_hangs_opens_when_it_comes),
		cmocka_unit_test(a_draft_outlives_a_dead_home),
		cmocka_unit_test(templates_themes_and_sites_hold_nothing_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
