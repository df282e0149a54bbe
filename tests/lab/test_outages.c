/* A controller that is down or frozen, a database that is down, and names meant to do harm. */
#include "tests/support/lab.h"
#include "tests/support/screen.h"

static void signal_controller(const char *lab, const char *name)
{
	test_shell("read -r pid _ <%s/pids/slurmctld && kill -%s $pid", lab, name);
}

static const char *lab_with_a_job(void **state, const char *name)
{
	const char *lab = lab_open("zaratan");

	*state = (void *)lab;
	lab_empty(lab);
	assert_int_equal(
		lab_shell(lab, "alice", "sbatch -o /dev/null -J %s --wrap 'sleep 600'", name)
			.status,
		0);
	lab_await(lab, "squeue -h -t running -o %%i | grep -q .");
	return lab;
}

static int mend_the_lab(void **state)
{
	const char *lab = *state;

	if (lab) {
		signal_controller(lab, "CONT");
		test_shell("tests/lab/slurm-lab start %s slurmdbd && tests/lab/slurm-lab start %s "
			   "slurmctld",
			   lab, lab);
		lab_empty(lab);
	}
	return 0;
}

static void with_the_controller_down_the_last_data_stays(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see steady\nsee SU left\nsee a100");
	test_shell("tests/lab/slurm-lab stop %s slurmctld", lab);
	screen_play(screen, "keys r");

	struct ran ran = lab_shell(
		lab, "alice",
		"printf '#!/bin/sh\\ntrue\\n' >a.sh; "
		"for c in status jobs nodes queues limits budget 'check a.sh' doctor; do "
		"(berth $c --fresh >/dev/null 2>&1; echo $?) & done; berth jobs --fresh >&2; wait");

	assert_string_equal(ran.out, "3\n3\n3\n3\n3\n3\n3\n3\n");
	assert_contains(ran.err, "steady");
	assert_contains(ran.err, "stale: my-jobs as read");
	screen_play(screen,
		    "see controller cannot be reached\nsee stale: \nsee steady\nsee SU left");
	test_shell("tests/lab/slurm-lab start %s slurmctld", lab);
	screen_play(screen, "keys r\ngone cannot be reached\nsee updated");
	screen_quit(screen);
}

static void a_submission_to_a_frozen_controller_is_of_unknown_outcome(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");
	struct screen *screen =
		screen_start(80, 24, lab_command(lab, "alice", "rm -rf .local; exec berth"));

	screen_play(screen, "see steady\nkeys n Enter\ntype sleep 600\nsee Would run");
	signal_controller(lab, "STOP");
	screen_play(screen, "keys Enter Enter\nsee Submitting\nkeys 2 r\nsee steady");
	assert_int_equal(lab_shell(lab, "alice", "berth nodes --fresh").status, 3);
	screen_play(screen, "see outcome unknown\nkeys 2\nsee does not answer\nsee steady");
	signal_controller(lab, "CONT");
	screen_quit(screen);
	lab_await(lab, "squeue -h -n job -o %%i | grep -q ."); /* it was queued all the same */
	assert_string_equal(lab_shell(lab, "alice", "squeue -h -n job | wc -l").out, "1\n");
}

static void without_the_database_budgets_stand_and_verdicts_are_unknown(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");

	test_shell("tests/lab/slurm-lab stop %s slurmdbd", lab);
	assert_int_equal(lab_shell(lab, "alice", "berth status && berth budget").status, 0);
	struct ran ran =
		lab_shell(lab, "alice", "printf '#!/bin/sh\\ntrue\\n' | berth check --json -");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"verdict\": \"unknown\"");
	assert_contains(ran.err, "accounting database");
}

static void a_hostile_job_name_harms_nothing(void **state)
{
	const char *lab = lab_with_a_job(
		state, "$'a|b\\n999|x\\x1f\\e]0;owned\\a\\e[31m\\xff\\xe4\\xb8\\xad%s'");
	struct screen *screen = screen_start(160, 50, lab_command(lab, "bob", "exec berth"));

	screen_play(screen, "keys 2 a\nsee 1 running\nsee a|b\\n999|x\\x1f\\x1b]0;owned");
	assert_lacks(screen_output(screen), "\033]0;");
	screen_quit(screen);
	assert_string_equal(lab_shell(lab, "bob", "berth jobs --all | wc -l").out, "2\n");
	assert_lacks(lab_shell(lab, "bob", "berth jobs --all; berth jobs --all --json").out,
		     "\033");
	assert_string_equal(
		lab_shell(lab, "bob", "berth jobs --all --json | jq -j '.jobs[].name'").out,
		"a|b\n999|x\x1f\033]0;owned\a\033[31m\xef\xbf\xbd中%s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(with_the_controller_down_the_last_data_stays,
					  mend_the_lab),
		cmocka_unit_test_teardown(a_submission_to_a_frozen_controller_is_of_unknown_outcome,
					  mend_the_lab),
		cmocka_unit_test_teardown(
			without_the_database_budgets_stand_and_verdicts_are_unknown, mend_the_lab),
		cmocka_unit_test_teardown(a_hostile_job_name_harms_nothing, mend_the_lab),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
