/* Logs, waiting and acting, with a stand-in for Slurm whose queue is one made-up job. */
#include "session/job_ops.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"

/* Its state is in the file "state"; with none, squeue fails, and with an empty one it is gone. */
static const char squeue[] =
	"all=$*; token=${all##*$'\\x1e'}; token=${token%% *}\n"
	"[[ -e ~/state ]] || { echo 'squeue: error: Socket timed out' >&2; exit 1; }\n"
	"[[ -s ~/state ]] || exit 0\n"
	"for field in 7 7 N/A $(id -un) climate standard normal $(<~/state) 30:00 1:00 1 2 1 cpu=1 "
	"N/A N/A cpu01 1 '' None $HOME fit 7 1 '' $HOME/fit.log $HOME/fit.log 768 3 1 0 1 1G N/A "
	"OK '' ''; do printf '%s\\037%s' \"$field\" $token; done; printf '\\036%s\\n' $token\n";

static const char *fake_with_job(void)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", squeue);
	fake_shell(fake, "echo RUNNING >state; ln -s ../fake-slurm ../bin/scancel");
	fake_instead(fake, "scancel", "true");
	return fake;
}

static void a_huge_log_is_read_from_its_end(void **state)
{
	const char *fake = fake_with_job();
	struct ran ran =
		fake_shell(fake, "echo first >fit.log; truncate -s 10G fit.log; printf "
				 "'\\na\\nb\\n10%%%%\\r90%%%%' >>fit.log; berth logs 7 -n 2");

	assert_string_equal(ran.out, "b\n90%\n");

	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(
		screen,
		"keys 2\nsee fit\nkeys o\nsee 90%\nsee following; 10G\nkeys Enter g\nsee first");
	screen_quit(screen);
}

static void lines_are_counted_and_searched_across_pieces(void **state)
{
	const char *fake = fake_with_job();
	struct ran ran = fake_shell(fake, "seq 400000 >fit.log; berth logs 7 | sed -n '1p;$='");

	assert_string_equal(ran.out, "399001\n1000\n");
	assert_contains(ran.err, "--all prints them too");
	assert_int_equal(fake_shell(fake, "berth logs 7 --all | cmp - fit.log").status, 0);
	assert_int_equal(
		fake_shell(fake, "berth logs 7 -n 250000 | cmp - <(tail -n 250000 fit.log)").status,
		0);
	assert_string_equal(fake_shell(fake, "berth logs 7 --grep 123456").out, "123456\n");

	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "keys 2\nsee fit\nkeys o\nsee 400000\nkeys Enter /\ntype 23456\nkeys "
			    "Enter\nsee 323457\n"
			    "keys <\nsee 234570\nkeys >\nsee 323457\nkeys N\nsee no more matches");
	screen_quit(screen);
}

static void following_survives_absence_and_truncation(void **state)
{
	const char *fake = fake_with_job();
	struct screen *command =
		screen_start(80, 24, fake_command(fake, "exec berth logs 7 --follow"));
	struct screen *dashboard = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(command, "see does not exist; waiting for it");
	screen_play(dashboard, "keys 2\nsee fit\nkeys o\nsee No log yet");
	fake_shell(fake, "printf 'one\\n\\033]0;title\\a10%%%%\\r50%%%%' >fit.log");
	screen_play(command, "see 50%");
	screen_play(dashboard, "see 50%");
	fake_shell(fake, "echo 'a new and longer text than before' >fit.log");
	screen_play(command, "see was truncated\nsee a new and longer");
	screen_play(dashboard, "see a new and longer\ngone 50%");
	assert_lacks(screen_output(command), "title");
	assert_lacks(screen_output(dashboard), "title");
	screen_quit(dashboard);
	fake_shell(fake, "echo COMPLETED >next; mv next state");
	assert_int_equal(screen_finish(command), 0);
}

static void a_failed_poll_is_not_an_end(void **state)
{
	const char *fake = fake_with_job();

	assert_int_equal(fake_shell(fake, "berth wait 7 --start").status, 0);
	assert_int_equal(fake_shell(fake, "berth wait 8").status, 2);
	assert_int_equal(fake_shell(fake, "rm state; berth wait 7 --timeout 1s").status, 3);

	struct screen *screen =
		screen_start(80, 24, fake_command(fake, "exec berth wait 7 --exit-code"));

	screen_play(screen, "see does not answer");
	fake_shell(fake, "echo FAILED >next; mv next state");
	screen_play(screen, "see 7 (fit): exit code 3");
	assert_int_equal(screen_finish(screen), 3);
}

static void waiting_keeps_to_the_sites_floor(void **state)
{
	const char *fake = fake_with_job();

	fake_shell(fake, "printf 'format: 1\\nname: slow\\npoll: 120s\\n' >slow.yaml");
	assert_contains(fake_shell(fake, "berth wait 7 --site ./slow.yaml --timeout 5s").err,
			"gave up waiting");
	assert_int_equal(fake_calls(fake, "squeue"), 1);
}

static void pasted_text_cancels_nothing(void **state)
{
	const char *fake = fake_with_job();
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "keys 2\nsee fit\npaste xy\\n\nkeys x\nsee Cancel 1 job?\nsee 7  fit, "
			    "running for 1m\n"
			    "paste y\\n\nkeys Enter n\ngone Cancel 1 job?\nkeys C\nsee None "
			    "yet\nkeys q\ngone None yet");
	assert_int_equal(fake_calls(fake, "scancel"), 0);
	screen_play(screen, "keys x\nsee Cancel 1 job?\nkeys y\nsee 1 cancelled");
	screen_quit(screen);
	assert_int_equal(fake_calls(fake, "scancel"), 1);
}

static void cancel_asks_on_a_terminal_and_takes_only_ids(void **state)
{
	const char *fake = fake_with_job();
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth cancel 7"));

	screen_play(
		screen,
		"see 7  fit, running\nsee Cancel 1 job? [y/N]\nkeys Enter\nsee nothing was done");
	assert_int_equal(screen_finish(screen), 1);
	assert_int_equal(fake_shell(fake, "berth cancel -- --user=bob").status, 2);
	assert_int_equal(fake_shell(fake, "berth cancel").status, 2);
	assert_int_equal(fake_shell(fake, "berth cancel --yes --filter ''").status, 2);
	assert_int_equal(fake_calls(fake, "scancel"), 0);
	fake_instead(
		fake, "scancel",
		"echo 'scancel: error: Kill job error on job id 7: Socket timed out' >&2; exit 1");

	struct ran ran = fake_shell(fake, "berth cancel 7");

	assert_contains(ran.out, "1 with an unknown outcome");
	assert_int_equal(ran.status, 3);
	assert_int_equal(fake_calls(fake, "scancel"), 1);
}

static void the_demo_has_a_history_and_advice_on_it(void **state)
{
	assert_contains(test_shell("berth --demo history --filter state:memory").out, "finetune");
	assert_contains(test_shell("berth --demo history 99999").out, "matches");
	assert_contains(test_shell("berth --demo history --team").out, "SU was wasted");
	assert_contains(test_shell("berth --demo resubmit --print $(berth --demo history --filter "
				   "state:memory | awk 'NR == 2 { print $1 }')")
				.out,
			"--mem=128G");
	assert_contains(
		test_shell(
			"printf '#!/bin/sh\\n#SBATCH -J finetune\\ntrue\\n' | berth --demo check -")
			.out,
		"ran out of memory with 64G");
}

static void a_change_that_the_scheduler_cannot_make_is_named(void **state)
{
	assert_contains(test_shell("berth --site ccr --offline change 7 -t 1h --qos high").err,
			"--qos: berth cannot change");
	assert_contains(test_shell("berth --site ccr --offline change 7 -t 1h --queue gpu").err,
			"one at a time");
}

static void a_history_without_prices_has_no_column_for_them(void **state)
{
	const char *unpriced = test_shell("berth --replay tests/fixtures/condor/pool history").out;

	assert_contains(test_shell("berth --demo history").out, "WASTED");
	assert_contains(unpriced, "OUTCOME");
	assert_lacks(unpriced, "WASTED");
}

static void a_job_that_is_named_twice_counts_once(void **state)
{
	const char *id =
		test_shell("berth --demo jobs --json | jq -j '[.jobs[].array_id | values][0]'").out;
	const char *once = test_shell("berth --demo cancel %s", id).out;

	assert_contains(once, "not sent");
	assert_string_equal(test_shell("berth --demo cancel %s %s_1 %s_9 %s", id, id, id, id).out,
			    once);
}

static bool can_drop_needs(const char *site)
{
	struct error err;
	struct cluster *cluster =
		cluster_open(&(struct cluster_options){.site = site, .offline = true}, &err);

	assert_non_null(cluster);

	bool can = cluster_can_drop_needs(cluster, &(struct job){.id = "7"});

	cluster_close(cluster);
	return can;
}

static void slurm_can_drop_a_dependency_and_pbs_cannot(void **state)
{
	assert_true(can_drop_needs("juno"));
	assert_false(can_drop_needs("ccr"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_huge_log_is_read_from_its_end),
		cmocka_unit_test(lines_are_counted_and_searched_across_pieces),
		cmocka_unit_test(following_survives_absence_and_truncation),
		cmocka_unit_test(a_failed_poll_is_not_an_end),
		cmocka_unit_test(waiting_keeps_to_the_sites_floor),
		cmocka_unit_test(pasted_text_cancels_nothing),
		cmocka_unit_test(cancel_asks_on_a_terminal_and_takes_only_ids),
		cmocka_unit_test(the_demo_has_a_history_and_advice_on_it),
		cmocka_unit_test(a_job_that_is_named_twice_counts_once),
		cmocka_unit_test(a_history_without_prices_has_no_column_for_them),
		cmocka_unit_test(a_change_that_the_scheduler_cannot_make_is_named),
		cmocka_unit_test(slurm_can_drop_a_dependency_and_pbs_cannot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
