/* resubmit beside real Slurm: at once, in an outage, after a change, and from afar. */
#include "base/file.h"
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/lab_forget.h"

#include <string.h>

static const char *lab;

#define alice(...) lab_shell(lab, "alice", "cd again && %s", text(__VA_ARGS__))

/* It fails in tasks 2 and 4, and leaves a line in the file "runs". */
static void open_lab(void)
{
	lab = lab_open("zaratan");
	lab_empty(lab);
	lab_shell(lab, "alice", "rm -rf again .local; mkdir again");
	test_write(text("%s/home/alice/again/job.sh", lab),
		   "#!/bin/bash\n#SBATCH -t 5\n"
		   "echo $SLURM_JOB_NAME $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_NODE $LR $# \"$@\" "
		   "$SLURM_ARRAY_TASK_ID >>runs\n"
		   "((${SLURM_ARRAY_TASK_ID:-1} % 2))\n");
}

/* Returns once the database has the job. */
static const char *hold(const char *arguments)
{
	const char *id = text_trim(alice("%s", arguments).out);

	lab_await(lab, "sacct -nPX -j %s -o SubmitLine | grep -q sbatch", id);
	return id;
}

static const char *runs(void)
{
	lab_await_no_jobs(lab, "");
	return alice("sort runs; rm runs").out;
}

/* From 25.11 on, the controller has the submit line. */
static void assert_same_or_refused(const char *id, const char *run)
{
	struct ran ran = alice("berth resubmit --same %s", id);

	if (ran.status == 0 || !strstr(alice("sbatch --version").out, " 22.")) {
		assert_string_equal(runs(), run);
	} else {
		assert_int_equal(ran.status, 3);
		assert_contains(ran.err, "has no submit line");
		assert_string_equal(runs(), "");
	}
}

static void no_option_is_lost_just_after_the_end_or_in_an_outage(void **state)
{
	const char *submit =
		"sbatch --parsable -c 4 --mem 8G --export=ALL,LR=0.1 -o mine.log job.sh x";

	open_lab();

	const char *id = text_trim(alice("%s", submit).out);

	assert_string_equal(runs(), "job.sh 4 8192 0.1 1 x\n");
	assert_int_equal(alice("berth resubmit --same %s", id).status, 0);
	assert_string_equal(runs(), "job.sh 4 8192 0.1 1 x\n");

	test_shell("tests/lab/slurm-lab stop %s slurmdbd", lab);
	id = text_trim(alice("%s", submit).out);
	assert_string_equal(runs(), "job.sh 4 8192 0.1 1 x\n");
	assert_same_or_refused(id, "job.sh 4 8192 0.1 1 x\n");
}

static int start_database(void **state)
{
	if (lab) {
		test_shell("tests/lab/slurm-lab start %s slurmdbd", lab);
		lab_await(lab, "sdiag | grep -q 'DBD Agent queue size: 0'");
	}
	return 0;
}

static void the_record_and_the_file_are_held_against_the_rerun(void **state)
{
	open_lab();
	alice("cp job.sh edited.sh");
	lab_await(lab, "(($(date +%%s) > $(stat -c %%Z %s/home/alice/again/edited.sh)))", lab);

	const char *array = hold("sbatch --parsable -H -a 1-5 --mem=1G --export=ALL,LR=3 job.sh x");
	const char *changed =
		hold("SBATCH_MEM_PER_NODE=6G sbatch --parsable -H -J 'my run' -c 16 job.sh");
	const char *edited = hold("sbatch --parsable -H -o 'out dir.txt' edited.sh");

	alice("scontrol release %s,%s,%s", array, changed, edited);
	runs();
	lab_await(lab, "(($(sacct -nX -j %s | wc -l) == 5))", array);
	lab_await_record(lab, text("%s,%s,%s", array, changed, edited));
	lab_forget_ended_jobs(lab);
	alice("echo true >>edited.sh");

	assert_int_equal(alice("SBATCH_MEM_PER_NODE=2G berth resubmit %s", array).status, 0);
	assert_contains(alice("berth resubmit %s", changed).err, "the run was too short");

	struct ran ran = alice("berth resubmit --yes %s", edited);

	assert_int_equal(ran.status, 3);
	assert_contains(ran.err, "edited.sh may have changed");
	assert_contains(alice("berth logs --path %s", edited).out, "/again/out dir.txt");
	assert_string_equal(runs(),
			    "job.sh 1 1024 3 1 x 2\njob.sh 1 1024 3 1 x 4\nmy run 16 6144 0\n");
}

static void a_job_sent_over_ssh_runs_again_with_its_arguments(void **state)
{
	open_lab();
	if (!file_exists("/usr/sbin/sshd")) {
		test_skip("sshd");
	}
	assert_int_equal(test_shell("tests/lab/ssh-lab up %s/ssh %s", lab, lab).status, 0);

	const char *berth = text("unset SLURM_CONF; PATH=%s/ssh/bin:$PATH; berth --ssh lab", lab);
	const char *id =
		text_trim(lab_shell(lab, "bob",
				    "printf '#!/bin/sh\\necho $# \"$@\" "
				    ">>%s/home/alice/again/runs\\n' >far.sh; "
				    "%s submit --json far.sh -- 'a b' c | jq -r .job_id; rm far.sh",
				    lab, berth)
				  .out);

	assert_string_equal(runs(), "2 a b c\n");
	assert_int_equal(lab_shell(lab, "bob", "%s resubmit %s", berth, id).status, 0);
	assert_string_equal(runs(), "2 a b c\n");
}

static int stop_ssh(void **state)
{
	if (lab) {
		test_shell("tests/lab/ssh-lab down %s/ssh; rm -rf %s/ssh", lab, lab);
	}
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_record_and_the_file_are_held_against_the_rerun),
		cmocka_unit_test_teardown(a_job_sent_over_ssh_runs_again_with_its_arguments,
					  stop_ssh),
		cmocka_unit_test_teardown(no_option_is_lost_just_after_the_end_or_in_an_outage,
					  start_database),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
