/* Jobs that berth writes, submits, follows and runs again, on a live HTCondor pool. */
#include "base/text.h"
#include "tests/support/pool.h"

static void write_here(const char *name, const char *content)
{
	const char *path = text("%s/%s", pool_directory(), name);

	test_write(path, content);
	assert_int_equal(test_shell("chown alice %s", path).status, 0);
}

static void the_first_job_runs_and_its_results_come_back(void **state)
{
	pool_open();
	pool_output("mkdir data out; echo 7 >data/x.csv; echo 8 >data/unused; echo old >out/kept");
	write_here("helper.py", "FACTOR = 6\n");
	write_here("train.py", "import os, sys, helper\n"
			       "x = int(open('data/x.csv').read())\n"
			       "os.makedirs('model/last')\n"
			       "os.symlink('last', 'model/best')\n"
			       "open('model/last/.weights', 'w').write(str(x * helper.FACTOR))\n"
			       "open('out/sent', 'w').write(' '.join(os.listdir('data')))\n"
			       "print('warned', file=sys.stderr)\n");
	/* Debian has no "python", and a job has no environment of ours. */
	assert_string_equal(
		pool_output("berth new -G 1 -t 4h -o train.sh -- python3 train.py >&2;"
			    "berth check train.sh >&2; before=$(stat -c %%y train.py data/x.csv);"
			    "job=$(berth submit train.sh | submitted); await_history $job 1;"
			    "berth wait $job >&2; berth logs $job; berth logs -e $job;"
			    "echo $(cat model/last/.weights) $(cat out/sent) $(cat out/kept);"
			    "[[ $before == $(stat -c %%y train.py data/x.csv) ]];"
			    "berth history | grep -c \"^$job.*completed\";"
			    "rm -r model; again=$(berth resubmit -y $job | submitted);"
			    "await_history $again 1; cat model/last/.weights"),
		"warned\nwarned\n42 x.csv old\n1\n42");
}

static void each_task_takes_its_own_input_and_only_named_outputs_return(void **state)
{
	pool_open();
	assert_string_equal(
		pool_output(
			"mkdir in; echo a >in/3; echo b >in/4;"
			"job=$(berth new --array 3-4 --submit -- 'mkdir -p r; cat in/{task} "
			">r/{task}; echo t{task} >>all; exit 5' | submitted);"
			"other=$(berth new --outputs d/kept --submit -- 'mkdir d; touch d/kept "
			"d/left' | submitted); await_history $job 2; await_history $other 1;"
			"echo $(cat r/3 r/4 all.3 all.4; ls d; condor_history $job -af ExitCode "
			"TransferInput | sort)"),
		"a b t3 t4 kept 5 in/3 5 in/4");
}

static void a_running_jobs_log_is_read_and_followed(void **state)
{
	pool_open();
	write_here("talk.sh", "#!/bin/sh\necho theirs; echo oops >&2; sleep 900\n");
	assert_string_equal(
		pool_output(
			"own=$(berth new --submit -- 'echo ours; sleep 900' | submitted);"
			"plain=$(submit a 'executable = talk.sh' 'output = o' 'error = e' queue);"
			"await prints ours berth logs $own; await prints theirs berth logs $plain;"
			"await prints oops berth logs -e $plain; berth script $own | grep -c ours;"
			"berth logs -f $own >followed & await grep ours followed;"
			"condor_rm $own >&2; wait $!; cat followed"),
		"1\nours");
}

/* Each run of a job adds a line to its own file, and the job that is told "bad" fails. */
static void write_task(void)
{
	write_here("task.sh", text("#!/bin/sh\necho \"$*\" >>%s/runs.$1\ntest \"$2\" != bad\n",
				   pool_directory()));
}

static void a_rerun_is_of_the_failed_jobs_alone(void **state)
{
	pool_open();
	write_task();
	assert_string_equal(
		pool_output("mkdir d0 d1 d2; printf 'ok x\\nbad y z\\nok w\\n' >list;"
			    "job=$(submit a 'executable = task.sh' 'initialdir = d$(Process)' "
			    "'n = $(Process) + 10' 'arguments = $(Process) $(how) $INT(n) $(rest)' "
			    "'queue how, rest from list'); await_history $job 3;"
			    "again=$(berth resubmit -y $job | submitted); await_history $again 1;"
			    "third=$(berth resubmit -y $again | submitted); await_history $third 1;"
			    "one=$(berth resubmit -y $job.2 | submitted); await_history $one 1;"
			    "cat runs.*; basename $(condor_history $third -af Iwd);"
			    "printf 'ok x\\nok v\\nok w\\n' >list; berth resubmit -y $job 2>&1 | "
			    "grep -o 'have changed'"),
		"0 ok 10 x\n1 bad 11 y z\n1 bad 11 y z\n1 bad 11 y z\n2 ok 12 w\n2 ok 12 w\nd1\n"
		"have changed");
}

static void a_rerun_of_berths_array_keeps_each_tasks_number(void **state)
{
	pool_open();
	assert_string_equal(
		pool_output(
			"job=$(berth new --array 5-9:2 --submit -- \"echo {task} >>$PWD/runs; "
			"test {task} != 7\" | submitted); await_history $job 3;"
			"await_history $(berth resubmit -y $job | submitted) 1; sort runs | xargs"),
		"5 7 7 9");
}

static void a_dag_is_checked_submitted_and_explained(void **state)
{
	pool_open();
	write_task();
	write_here("node.sub", "executable = task.sh\narguments = $(JOB) $(how)\n"
			       "request_cpus = $(cpus:1)\nqueue\n");
	write_here("a.dag", "JOB A node.sub\nVARS A how=\"ok\"\n"
			    "JOB B {\n  executable = run.sh\n  arguments = 900\n}\n"
			    "PARENT A CHILD B\n");
	write_here("wide.dag", "JOB A node.sub\nVARS A how=\"ok\" cpus=\"65\"\n");
	pool_configure("DAGMAN_USER_LOG_SCAN_INTERVAL = 1");

	struct ran wide = pool_run("berth submit wide.dag 2>&1");

	assert_int_equal(wide.status, 1);
	assert_contains(wide.out, "at most 64 cores");

	const char *dag = pool_output("dag=$(berth submit a.dag | submitted);"
				      "await prints 2 condor_q -constraint 'DAGNodeName == \"B\"' "
				      "-af JobStatus; echo $dag");

	assert_contains(pool_output("berth why %s", dag), "it is running its nodes");
	assert_contains(pool_output("berth resubmit --print $(condor_history -limit 1 -constraint "
				    "'DAGNodeName == \"A\"' -af ClusterId)"),
			"JOB = A\nhow = ok\nexecutable = task.sh");
	assert_contains(pool_run("berth check a.dag 2>&1").out,
			"will not overwrite a.dag.condor.sub");
	assert_int_not_equal(pool_run("condor_submit_dag a.dag").status, 0);
	assert_string_equal(
		pool_output("berth hold -y %s; await prints '5 5' condor_q -af JobStatus;"
			    "berth cancel -y %s.0; await prints '' condor_q -af ProcId;"
			    "cat runs.A",
			    dag, dag),
		"2 held.\n2 cancelled.\nA ok");
}

static void a_sites_refusal_is_reported_as_one(void **state)
{
	pool_open();
	write_here("wide.sub", "executable = run.sh\nrequest_cpus = 65\nqueue\n");

	struct ran ran = pool_run("berth submit --force wide.sub");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err,
			"The scheduler refused the job: A job may ask for at most 64 cores.");
	assert_string_equal(pool_output("berth check --write --choose 1 wide.sub >&2;"
					"condor_submit wide.sub >&2; grep request_cpus wide.sub"),
			    "request_cpus = 64");
}

static void a_job_that_may_flock_is_not_called_stuck(void **state)
{
	pool_open();

	const char *far = pool_start("far", "big1 8 1024 100");

	pool_configure(text("FLOCK_TO = %s", test_shell(POOL_SCRIPT " address %s", far).out));
	write_here("big.sub", "executable = run.sh\nrequest_memory = 900GB\nqueue\n");
	assert_int_equal(pool_run("berth check big.sub").status, 3);
	assert_string_equal(
		pool_output("job=$(berth submit big.sub | submitted); await_history $job 1;"
			    "berth --fresh history --json $job | jq -r '.jobs[0].nodes';"
			    "submit huge 'request_memory = 2TB' queue >&2;"
			    "berth --fresh jobs --json | jq '.jobs[0].stuck'"),
		"big1.pool.example\nfalse");
	test_shell(POOL_SCRIPT " down %s", far);
}

static void a_hidden_negotiator_is_no_fault(void **state)
{
	const char *pool = pool_open();

	write_here("a.sub", "executable = run.sh\nqueue\n");
	assert_int_equal(test_shell(POOL_SCRIPT " stop %s negotiator", pool).status, 0);

	struct ran check = pool_run("berth check a.sub"), status = pool_run("berth status -b"),
		   budget = pool_run("berth budget | xargs");

	assert_int_equal(test_shell(POOL_SCRIPT " start %s negotiator", pool).status, 0);
	assert_int_equal(check.status, 0);
	assert_int_equal(status.status, 0);
	assert_contains(budget.out, "the negotiator does not answer");
}

/* The long history is made up, and read by the real condor_history. */
static void a_history_that_is_cut_says_so(void **state)
{
	const char *pool = pool_open();

	assert_lacks(pool_output("await_history $(submit a queue) 1; berth history 2>&1"), "cut");
	test_write(
		text("%s/long-history", pool),
		pool_output(
			"awk -v now=$(date +%%s) 'BEGIN { for (i = 1; i <= 1001; i++) printf "
			"\"ClusterId = %%d\\nProcId = 0\\nOwner = \\\"alice\\\"\\nJobStatus = 4\\n"
			"EnteredCurrentStatus = %%d\\n*** Offset = 0\\n\", i, now - 2000 + i }'; "
			"echo ."));
	assert_contains(pool_output("_CONDOR_HISTORY=%s/long-history berth --fresh history 2>&1 "
				    ">/dev/null",
				    pool),
			"the history is cut short");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_job_runs_and_its_results_come_back),
		cmocka_unit_test(each_task_takes_its_own_input_and_only_named_outputs_return),
		cmocka_unit_test(a_running_jobs_log_is_read_and_followed),
		cmocka_unit_test(a_rerun_is_of_the_failed_jobs_alone),
		cmocka_unit_test(a_rerun_of_berths_array_keeps_each_tasks_number),
		cmocka_unit_test(a_dag_is_checked_submitted_and_explained),
		cmocka_unit_test(a_sites_refusal_is_reported_as_one),
		cmocka_unit_test(a_history_that_is_cut_says_so),
		cmocka_unit_test(a_hidden_negotiator_is_no_fault),
		cmocka_unit_test(a_job_that_may_flock_is_not_called_stuck),
	};

	return cmocka_run_group_tests(tests, NULL, pool_end_all);
}
