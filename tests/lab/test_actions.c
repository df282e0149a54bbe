/* Actions on a real Slurm with two clusters. squeue tells what became of the jobs. */
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

static const char *lab;

#define SBATCH "sbatch --parsable --output=/dev/null --time=10 --wrap='sleep 600'"
#define alice(...) lab_shell(lab, "alice", __VA_ARGS__)

static void open_empty(void)
{
	lab = lab_open("twin");
	assert_int_equal(test_shell("tests/lab/slurm-lab second %s", lab).status, 0);
	lab_await(lab, "scancel -M second -u alice");
	lab_await_no_jobs(lab, "-M second");
	lab_empty(lab);
}

static const char *submit(const char *options)
{
	struct ran ran = alice(SBATCH " %s", options);

	assert_int_equal(ran.status, 0);
	return text_trim(ran.out);
}

/* What is left on CLUSTER, by task and in order, in squeue's FORMAT. */
static const char *left_on(const char *cluster, const char *format)
{
	return text_trim(
		alice("squeue -M %s -hrt PD,R -o '%s' | grep -v ^CLUSTER | sort -V | xargs",
		      cluster, format)
			.out);
}

static void the_cluster_shown_is_the_cluster_hit(void **state)
{
	open_empty();
	assert_string_equal(submit("-H -J throwaway"), "1");
	assert_string_equal(submit("-H -J precious -M second"), "1;second");

	const char *listed = alice("SLURM_CLUSTERS=second berth jobs").out;

	assert_contains(listed, "precious");
	assert_lacks(listed, "throwaway");
	assert_contains(alice("berth jobs").out, "throwaway");
	assert_string_equal(
		alice("SLURM_CLUSTERS=all berth jobs --json | jq -r '.jobs[].id' | sort").out,
		"1;second\n1;twin\n");
	assert_int_equal(alice("SLURM_CLUSTERS=twin,second berth cancel 1").status, 2);
	assert_int_equal(alice("berth -M twin cancel '1;second'").status, 2);
	assert_int_equal(alice("SLURM_CLUSTERS=second berth change 1 --time 7m").status, 0);
	assert_string_equal(left_on("second", "%j %l"), "precious 7:00");
	assert_string_equal(left_on("twin", "%j %l"), "throwaway 10:00");
	assert_int_equal(
		alice("SLURM_CLUSTERS=second SCANCEL_NAME=other berth -M twin cancel 1").status, 0);
	assert_string_equal(left_on("twin", "%j"), "");
	assert_string_equal(left_on("second", "%j"), "precious");

	submit("-H -J another");

	struct screen *screen =
		screen_start(80, 24, lab_command(lab, "alice", "SLURM_CLUSTERS=second exec berth"));

	screen_play(screen, "keys 2\nsee precious\nkeys x\nsee Cancel 1 job on second?\nkeys "
			    "y\nsee 1 cancelled");
	screen_quit(screen);
	assert_string_equal(left_on("second", "%j"), "");
	assert_string_equal(left_on("twin", "%j"), "another");

	submit("-H -M second");
	assert_int_equal(alice("SLURM_CLUSTERS=second,twin berth cancel --all --yes").status, 0);
	assert_string_equal(left_on("all", "%j"), "");
}

static void an_id_keeps_its_cluster(void **state)
{
	open_empty();
	alice("printf '#!/bin/sh\\n#SBATCH -M second -t 5\\necho on $SLURM_CLUSTER_NAME\\n' "
	      ">away.sh;"
	      "printf '#!/bin/sh\\n#SBATCH -H -t 5\\ntrue\\n' >plain.sh");

	const char *id = alice("berth submit away.sh --json | jq -j .job_id").out;

	assert_contains(id, ";second");
	assert_int_equal(alice("berth wait '%s'", id).status, 0);
	assert_string_equal(alice("berth logs '%s'", id).out, "on second\n");
	assert_contains(alice("berth why '%s'", id).out, "(away.sh)");

	struct ran ran = alice("SBATCH_CLUSTERS=second berth submit plain.sh");

	assert_contains(ran.out, ";second.");
	assert_lacks(ran.err, "Cannot tell");
	assert_int_equal(alice("SLURM_CLUSTERS=second berth -M twin submit plain.sh").status, 0);
	assert_string_equal(left_on("twin", "%j"), "plain.sh");
	assert_string_equal(left_on("second", "%j"), "plain.sh");
}

static void a_stepped_array_is_held_changed_released_and_cancelled(void **state)
{
	open_empty();

	const char *id = submit("--begin=now+1hour --array=0-40:10%2");

	assert_string_equal(alice("berth hold %s", id).out, "5 held.\n");
	assert_string_equal(alice("squeue -hro %%r | uniq -c | xargs").out, "5 JobHeldUser\n");
	assert_string_equal(alice("berth release %s", id).out, "5 released.\n");
	assert_lacks(left_on("twin", "%r"), "Held");

	alice("scancel %s", id);
	id = submit("--hold --array=0-40:10");
	assert_string_equal(alice("berth change '%s_[0-40:20]' --time 5m", id).out, "3 changed.\n");
	assert_string_equal(left_on("twin", "%K=%l"), "0=5:00 10=10:00 20=5:00 30=10:00 40=5:00");
	assert_string_equal(alice("berth cancel '%s_[5-30]'", id).out, "3 cancelled.\n");
	assert_string_equal(left_on("twin", "%K"), "0 40");

	id = submit("--hold --array=1-1000");
	assert_string_equal(alice("berth cancel '%s_[2-900]'", id).out, "899 cancelled.\n");
	assert_string_equal(alice("squeue -hrj %s | wc -l", id).out, "101\n");
}

/* squeue shows such an array as one record. */
static void the_held_tasks_of_an_array_are_told_from_the_rest(void **state)
{
	open_empty();

	const char *id = submit("--begin=now+1hour --array=1-6");

	assert_string_equal(alice("berth hold '%s_[2-3]'", id).out, "2 held.\n");
	assert_string_equal(alice("berth jobs --json | jq -r '.jobs[] | .id, .state' | xargs").out,
			    text("%s_[1,4-6] pending %s_2 held %s_3 held\n", id, id, id));
	assert_string_equal(alice("berth release %s_2", id).out, "1 released.\n");
	assert_string_equal(alice("berth cancel --yes --filter state:waiting").out,
			    "5 cancelled.\n");
	assert_string_equal(left_on("twin", "%K %r"), "3 JobHeldUser");
}

static void a_heterogeneous_job_is_requeued_and_cancelled_as_one(void **state)
{
	open_empty();

	const char *id = submit("-n1 : -n1 --wrap='touch launched; sleep 600'");

	lab_await(lab, "rm %s/home/alice/launched", lab);
	assert_string_equal(alice("berth requeue %s", id).out, "2 requeued.\n");
	lab_await(lab, "[[ $(squeue -ho %%T | xargs) == 'PENDING PENDING' ]]");
	assert_string_equal(alice("berth cancel %s", id).out, "2 cancelled.\n");
	submit("-n1 : -n1 --wrap='sleep 600'");
	lab_await(lab, "[[ $(squeue -ht R | wc -l) == 2 ]]");
	assert_string_equal(alice("berth cancel --all --yes").out, "2 cancelled.\n");
	assert_string_equal(left_on("twin", "%i"), "");
}

/* It comes last, since a federation changes the ids for good. */
static void a_job_on_a_federated_sibling_is_running(void **state)
{
	open_empty();
	lab_shell(lab, "root", "sacctmgr -i add federation both clusters=twin,second");
	lab_await(lab, "[[ $(scontrol show federation | grep -c 'Yes/Yes.*Synced:Yes') == 1 ]]");
	submit("-M twin -N2 --exclusive");
	lab_await(lab, "squeue -ht R | grep -q .");

	const char *id = submit("-J moved");

	lab_await(lab, "squeue --local -ahtall -o %%T | grep -q REVOKED && "
		       "squeue -M second -ht R | grep -q moved");
	assert_string_equal(
		alice("berth jobs --json --filter name:moved | jq -r '.jobs[] | .state, .nodes'")
			.out,
		"running\ndn1\n");
	assert_int_equal(alice("berth wait --start %s", id).status, 0);
	assert_string_equal(alice("berth cancel %s", id).out, "1 cancelled.\n");
	lab_await_no_jobs(lab, "-M second -t R -n moved");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cluster_shown_is_the_cluster_hit),
		cmocka_unit_test(an_id_keeps_its_cluster),
		cmocka_unit_test(a_stepped_array_is_held_changed_released_and_cancelled),
		cmocka_unit_test(the_held_tasks_of_an_array_are_told_from_the_rest),
		cmocka_unit_test(a_heterogeneous_job_is_requeued_and_cancelled_as_one),
		cmocka_unit_test(a_job_on_a_federated_sibling_is_running),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
