/* Daemons that are down or frozen, sites that hide or lack figures, and names meant to do harm. */
#include "tests/support/lab.h"
#include "tests/support/screen.h"

/* Slurm's commands must give up before berth does, for their own words to be shown. */
enum { SHORT_TIMEOUT_S = 4 };

static void signal_daemon(const char *lab, const char *daemon, const char *name)
{
	test_shell("read -r pid _ <%s/pids/%s && kill -%s $pid", lab, daemon, name);
}

/* Its threads stop one by one. */
static void freeze(const char *lab, const char *daemon)
{
	signal_daemon(lab, daemon, "STOP");
	lab_await(lab,
		  "read -r pid _ <%s/pids/%s && ! grep -q '^State:.[RSD]' /proc/$pid/task/*/status",
		  lab, daemon);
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

static int fix_the_lab(void **state)
{
	static const char *const daemons[] = {"slurmdbd", "slurmctld", "slurmrestd"};
	const char *lab = *state;

	if (lab) {
		lab_set_timeout(lab, 0);
		for (size_t i = 0; i < COUNT_OF(daemons); i++) {
			signal_daemon(lab, daemons[i], "CONT");
			test_shell("tests/lab/slurm-lab start %s %s", lab, daemons[i]);
		}
		lab_empty(lab);
		lab_await(lab, "sdiag | grep -q 'DBD Agent queue size: 0'");
	}
	return 0;
}

static void with_the_controller_down_the_last_data_stays(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see steady\nsee SU left\nsee a100");
	test_shell("tests/lab/slurm-lab stop %s slurmctld", lab);
	lab_set_timeout(lab, SHORT_TIMEOUT_S);
	screen_play(screen, "keys r");

	struct ran ran = lab_shell(
		lab, "alice",
		"printf '#!/bin/sh\\ntrue\\n' >a.sh; "
		"for c in status jobs nodes queues limits budget 'check a.sh' doctor; do "
		"(berth $c --fresh >/dev/null 2>&1; echo $?) & done; berth jobs --fresh >&2; wait");

	assert_string_equal(ran.out, "3\n3\n3\n3\n3\n3\n3\n3\n");
	assert_contains(ran.err, "steady");
	assert_contains(ran.err, "stale: showing your jobs from");
	screen_play(screen,
		    "see controller cannot be reached\nsee stale: \nsee steady\nsee SU left");
	lab_set_timeout(lab, 0);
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
	freeze(lab, "slurmctld");
	screen_play(screen, "keys Enter Enter\nsee Submitting\nkeys 2");
	/* sbatch keeps the long timeout, so that it sends the job and waits while all this is done.
	 */
	lab_await(lab, ". %s/lab.env && ss -Htnp \"dport = :$PORT\" | grep -q sbatch", lab);
	lab_set_timeout(lab, SHORT_TIMEOUT_S);
	screen_play(screen, "keys r\nsee steady");
	assert_int_equal(lab_shell(lab, "alice", "berth nodes --fresh").status, 3);
	screen_play(screen, "see outcome unknown\nkeys 2\nsee does not answer\nsee steady");
	lab_set_timeout(lab, 0);
	signal_daemon(lab, "slurmctld", "CONT");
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

static void a_frozen_database_is_given_up_on_and_comes_back(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");

	freeze(lab, "slurmdbd");
	struct ran ran = lab_shell(lab, "alice", "berth limits --json");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"limits\": null");
	assert_contains(lab_shell(lab, "alice", "berth jobs").out, "steady");
	signal_daemon(lab, "slurmdbd", "CONT");
	assert_int_equal(lab_shell(lab, "alice", "berth limits").status, 0);
}

static void a_rest_server_goes_down_freezes_and_comes_back(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");
	const char *berth = text(
		"export $(scontrol token); exec berth --rest %s",
		test_shell("eval \"$(tests/lab/slurm-lab env %s)\"; printf %%s $SLURMRESTD_URL",
			   lab)
			.out);
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", berth));

	screen_play(screen, "keys 2\nsee 1 running\nsee steady");
	test_shell("tests/lab/slurm-lab stop %s slurmrestd", lab);
	screen_play(screen, "keys r\nsee stale: \nsee steady");
	test_shell("tests/lab/slurm-lab start %s slurmrestd", lab);
	screen_play(screen, "keys r\ngone stale: \nsee updated");
	screen_quit(screen);

	freeze(lab, "slurmrestd");
	struct ran ran = lab_shell(lab, "alice", "%s jobs --fresh", berth);

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "steady");
	assert_contains(ran.err, "stale: showing your jobs from");
	signal_daemon(lab, "slurmrestd", "CONT");
	assert_int_equal(lab_shell(lab, "alice", "%s jobs --fresh", berth).status, 0);
}

static void restart_after(const char *lab, const char *command)
{
	assert_int_equal(test_shell("(cd %s/etc && %s) && for daemon in slurmdbd slurmctld; do "
				    "for verb in stop start; do tests/lab/slurm-lab $verb %s "
				    "$daemon; done; done; "
				    "rm -rf %s/home/*/.cache",
				    lab, command, lab, lab)
				 .status,
			 0);
}

/* Alice and bob each run a job in one account; then COMMAND changes the files of the settings. */
static const char *lab_set_up_by(void **state, const char *command)
{
	const char *lab = lab_open("awkward");

	*state = (void *)lab;
	test_shell("cp -a %s/etc %s/etc.before", lab, lab);
	lab_empty(lab);
	lab_shell(lab, "bob", "sbatch -o /dev/null -A gpu -c 4 -J theirs --wrap 'sleep 600'");
	lab_shell(lab, "alice",
		  "printf '#!/bin/sh\\nsleep 600\\n' >a.sh; sbatch -o /dev/null -J mine a.sh");
	lab_await(lab, "[[ $(squeue -h -t running | wc -l) == 2 ]]");
	restart_after(lab, command);
	return lab;
}

static int put_settings_back(void **state)
{
	if (*state) {
		restart_after(*state, "cp -a ../etc.before/. . && rm -r ../etc.before");
		lab_empty(*state);
	}
	return 0;
}

static void what_the_site_hides_is_unknown_and_not_zero(void **state)
{
	const char *lab = lab_set_up_by(
		state,
		"echo PrivateData=accounts,jobs,usage,users | tee -a site.conf slurmdbd.conf");
	struct ran ran = lab_shell(lab, "alice", "berth jobs --all");

	assert_contains(ran.out, "mine");
	assert_contains(ran.err, "hides other users' jobs");
	ran = lab_shell(lab, "alice", "berth jobs --user bob --json");
	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"jobs\": null");

	/* 22.05 still shows the account's own row; 24.11 and 26.05 do not. */
	bool shows_limit = lab_shell(lab, "alice",
				     "sacctmgr -nP show assoc format=GrpTRESMins | grep -q 60000")
				   .status == 0;

	assert_string_equal(lab_shell(lab, "alice",
				      "berth budget --json | jq -c '.accounts[0] | [.limit_su, "
				      ".spent_su, .left_su]'; "
				      "berth check --json a.sh | jq -r '.files[0].verdict'; "
				      "berth nodes --json | jq '.nodes[0].cpus_free'")
				    .out,
			    text("[%s,null,null]\nunknown\n11\n", shows_limit ? "1000" : "null"));

	struct screen *screen = screen_start(160, 50, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see mine\nkeys 5\nsee hides other users' usage");
	screen_quit(screen);
}

static void a_site_without_accounting_has_verdicts_and_no_budget(void **state)
{
	const char *lab = lab_set_up_by(state, "sed -i '/^AccountingStorage/d; /^Priority/d; "
					       "s/AllowAccounts=.*//' slurm.conf site.conf");
	struct ran ran = lab_shell(lab, "alice",
				   "berth status && berth queues && berth limits && "
				   "berth budget && berth check a.sh && berth doctor");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "no budget to show");
	assert_contains(ran.out, "Would run");
	assert_contains(lab_shell(lab, "alice", "berth history").err, "keeps no accounting");
}

static void a_cache_directory_that_another_user_made_is_left_alone(void **state)
{
	const char *lab = lab_with_a_job(state, "steady");

	assert_int_equal(lab_shell(lab, "bob", "berth jobs && chmod -R a+rwX .cache").status, 0);
	const char *listing = text("ls -l --full-time %s/home/bob/.cache", lab);
	const char *before = test_shell("%s", listing).out;
	struct ran ran = lab_shell(
		lab, "alice", "export BERTH_CACHE_DIR=../bob/.cache; berth jobs && berth doctor");

	assert_contains(ran.out, "steady");
	assert_contains(ran.out, "it belongs to another user");
	assert_string_equal(test_shell("%s", listing).out, before);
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
					  fix_the_lab),
		cmocka_unit_test_teardown(a_submission_to_a_frozen_controller_is_of_unknown_outcome,
					  fix_the_lab),
		cmocka_unit_test_teardown(
			without_the_database_budgets_stand_and_verdicts_are_unknown, fix_the_lab),
		cmocka_unit_test_teardown(a_frozen_database_is_given_up_on_and_comes_back,
					  fix_the_lab),
		cmocka_unit_test_teardown(a_rest_server_goes_down_freezes_and_comes_back,
					  fix_the_lab),
		cmocka_unit_test_teardown(what_the_site_hides_is_unknown_and_not_zero,
					  put_settings_back),
		cmocka_unit_test_teardown(a_site_without_accounting_has_verdicts_and_no_budget,
					  put_settings_back),
		cmocka_unit_test_teardown(a_cache_directory_that_another_user_made_is_left_alone,
					  fix_the_lab),
		cmocka_unit_test_teardown(a_hostile_job_name_harms_nothing, fix_the_lab),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
