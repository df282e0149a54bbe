/* What the dashboard sends and holds back, and the form of a job that is opened again. */
#include "tests/support/dead_filesystem.h"
#include "tests/support/fake_queue.h"
#include "tests/support/mock_rest.h"
#include "tests/support/screen.h"

/* Over REST it is unknown only whether such a job would be refused or left waiting. */
static void the_composer_holds_back_what_submit_does(void **state)
{
	struct mock mock = mock_start(44);

	mock_answer(mock, "job/submit", 200, "{\"job_id\":77,\"errors\":[],\"warnings\":[]}");
	assert_contains(mock_shell(mock,
				   "printf '#!/bin/sh\\n#SBATCH -p bigmem -t 30 -N 5\\ntrue\\n' "
				   ">big.sh; berth --rest $URL submit big.sh")
				.err,
			"not submitted, since it would not run");

	struct screen *screen = screen_start(
		80, 24,
		text("unset ${!XDG_@}; export HOME=%s/home SLURM_JWT=" MOCK_TOKEN "; cd; "
		     "BERTH_CACHE_DIR=~/cache exec berth --rest %s new --edit big.sh",
		     mock.directory, mock.url));

	screen_play(screen, "see Would not run\nkeys Enter\nsee Review\nkeys Enter\n"
			    "see it was not submitted");
	assert_lacks(mock_requests(mock), "POST");
	screen_play(screen, "keys !\nsee Submitted job 77");
	screen_quit(screen);
}

static void old_facts_are_read_again_before_a_job_is_held_back(void **state)
{
	const char *fake = fake_queue_new("");

	fake_shell(fake,
		   "printf '#!/bin/sh\\n#SBATCH -p standard -t 5\\ntrue\\n' >a.sh; "
		   "cp ../demo/queues.txt queues; sed -i s/=standard/=closed/ ../demo/queues.txt");
	fake_queue_set_floor(fake);

	struct screen *screen =
		screen_start(80, 24, fake_command(fake, "exec berth new --edit a.sh"));

	screen_play(screen, "see Would be refused\nkeys Enter\nsee Review");
	fake_shell(fake,
		   "cp queues ../demo/queues.txt; "
		   "until (($(date +%%s) > $(stat -c %%Y ../calls) + 3)); do sleep 0.2; done");
	screen_play(screen, "keys Enter\nsee Submitted job 4107");
	screen_quit(screen);
}

static void a_forgotten_job_opens_with_its_form(void **state)
{
	const char *fake = fake_queue_new("");

	fake_instead(fake, "sbatch", "{ pwd; cat; } >~/sent; echo 4107");
	fake_shell(fake,
		   "mkdir work; cd work; install /dev/null fit; berth new --submit -J fit "
		   "--modules gcc --conda torch "
		   "-- ./fit data; rm ~/sent; "
		   "until (($(date +%%s) > $(stat -c %%Y ../../calls) + 4)); do sleep 0.2; done");

	struct screen *screen = screen_start(120, 40, fake_command(fake, "exec berth"));

	screen_play(screen,
		    "keys 7 /\ntype id:4107\nkeys Enter\nsee not on record\nkeys R\n"
		    "see berth's copy\nkeys Enter\nsee Command   ./fit data\n"
		    "see Modules   gcc\nsee Conda env torch\nkeys Enter Enter\nsee Submitted");
	screen_quit(screen);
	assert_contains(test_read(text("%s/home/sent", fake)), "/home/work\n#!/bin/bash");

	screen = screen_start(120, 40, fake_command(fake, "exec berth resubmit --edit 4107"));
	screen_play(screen, "see Command   ./fit data");
	screen_quit(screen);
}

static void a_dead_home_holds_up_neither_a_submission_nor_history(void **state)
{
	const char *fake = fake_add_program(fake_queue_new(""), "simulate");
	const char *command =
		text("mkdir dead; XDG_STATE_HOME=~/dead exec %s berth new", dead_filesystem(fake));
	struct screen *screen = screen_start(160, 30, fake_command(fake, command));

	screen_play(screen,
		    "see What kind of work\nkeys Enter\ntype ./simulate\nsee Would run\n"
		    "keys Enter Enter\nsee Submitted job 4107. berth could not keep a copy\n"
		    "keys 7\nsee OUTCOME\nkeys 3\nsee kinds of node\nkeys ^C");
	assert_int_equal(screen_finish(screen), 0);
}

static void the_fix_key_asks_a_dry_run_first(void **state)
{
	const char *fake = fake_queue_new("7 PENDING long QOSMaxWallDurationPerJobLimit\n");
	const char *choose = "keys f\nsee Fix job 7\nkeys Enter";

	fake_shell(fake,
		   "sed -i 's/=30:00 /=5-00:00:00 /' ../squeue.instead; "
		   "sed -i '/^JobSubmitPlugins/s/(null)/lua/' ../demo/settings.txt; berth why 7");
	fake_instead(fake, "dry-run",
		     "until [[ -e ~/answer ]]; do sleep 0.1; done\n"
		     "grep -q time=5- || { echo 'sbatch: error: Not so.' >&2; exit 1; }");

	struct screen *screen =
		screen_start(80, 24, fake_command(fake, "BERTH_PATIENCE=20 exec berth"));

	screen_play(screen, "see long\nkeys 2\nsee f fix\nkeys Enter\nsee Fix ");
	screen_play(screen, choose);
	/* The dashboard goes on while the dry run hangs. */
	screen_play(screen, "see Asking the scheduler\nkeys ?\nsee Help: Jobs\nkeys q");
	fake_shell(fake, "touch answer");
	screen_play(screen, "see A dry run refused the job with that fix\nsee Not so.");
	assert_string_equal(fake_queue_actions(fake), "");
	fake_instead(fake, "dry-run", NULL);
	screen_play(screen, choose);
	screen_play(screen, "see 1 changed");
	assert_contains(fake_queue_actions(fake), "update");
	screen_quit(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_composer_holds_back_what_submit_does),
		cmocka_unit_test(old_facts_are_read_again_before_a_job_is_held_back),
		cmocka_unit_test(a_forgotten_job_opens_with_its_form),
		cmocka_unit_test(a_dead_home_holds_up_neither_a_submission_nor_history),
		cmocka_unit_test(the_fix_key_asks_a_dry_run_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
