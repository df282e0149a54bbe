/* The commands on stand-ins that replay real OpenPBS and Torque servers. */
#include "tests/support/fake.h"

/* The recordings are alice's, who is in gpuusers; here they become the tester's. */
static const char *pbs_new(const char *server)
{
	const char *fake = test_directory();
	struct ran made = test_shell(
		"mkdir %s/{bin,home} && cp -r tests/fixtures/pbs/%s %s/replies && "
		"cp -r tests/fixtures/pbs/scripts/* tests/support/fake-pbs %s/home && cd %s && "
		"sed -i \"s/alice@/$(id -un)@/; s/= gpuusers/= $(id -gn)/\" replies/q* "
		"replies/[af]* && "
		"for name in qstat qselect pbsnodes qmgr qsub qdel qhold qrls qrerun qalter; do "
		"ln -s ../home/fake-pbs bin/$name; done",
		fake, server, fake, fake, fake);

	assert_int_equal(made.status, 0);
	return fake;
}

static const char *scheduler_of(const char *fake, const char *variables)
{
	struct ran ran = fake_shell(fake, "%s berth doctor | grep ' scheduler '", variables);

	return ran.out;
}

static void the_dialects_are_told_apart(void **state)
{
	const char *old = pbs_new("torque");

	assert_contains(scheduler_of(pbs_new("openpbs"), ""), "PBS 23.06.06, cluster head");
	assert_contains(scheduler_of(old, ""), "Torque 6.1.3");
	fake_shell(old, "cd ../replies; : >version.txt; cp v25-version.txt.err version.txt.err");
	assert_contains(scheduler_of(old, ""), "Torque ");
}

static void what_is_configured_wins_and_then_what_comes_first(void **state)
{
	const char *pbs = pbs_new("openpbs"), *slurm = fake_new();
	const char *slurm_first = text("FAKE=%s PATH=%s/bin:$PATH", slurm, slurm);
	const char *slurm_second = text("FAKE=%s PATH=%s/bin:%s/bin:$PATH", slurm, pbs, slurm);

	test_write(text("%s/home/conf", pbs), "");
	assert_contains(scheduler_of(pbs, slurm_first), "Slurm");
	assert_contains(scheduler_of(pbs, text("PATH=%s/bin:$PATH PBS_CONF_FILE=conf", slurm)),
			"PBS 23");
	assert_contains(scheduler_of(pbs, text("%s SLURM_CONF=conf", slurm_second)), "Slurm");
	assert_contains(scheduler_of(pbs, text("%s BERTH_SCHEDULER=slurm", slurm_second)), "Slurm");
	assert_contains(scheduler_of(pbs, "BERTH_SCHEDULER=lsf"), "must be slurm, pbs");
}

static void a_look_alike_qstat_is_passed_over(void **state)
{
	const char *slurm = fake_new(), *wrappers = test_directory();

	test_write(text("%s/qstat", wrappers),
		   "#!/bin/sh\necho 'Unknown option: version' >&2; exit 2\n");
	assert_contains(scheduler_of(slurm, text("PATH=%s:$PATH", wrappers)), "Slurm");
}

static void no_command_speaks_of_slurm(void **state)
{
	static const char *const servers[] = {"openpbs", "torque"};

	for (size_t i = 0; i < COUNT_OF(servers); i++) {
		struct ran ran =
			fake_shell(pbs_new(servers[i]),
				   "for c in jobs 'jobs --all' nodes queues limits 'new -G 1 -t 1h "
				   "-- ./a.out' 'check 01-hello-cuda.pbs'; do berth $c 2>&1 || "
				   "echo FAILED; done");

		assert_contains(ran.out, "md_two_nodes");
		assert_contains(ran.out, i ? "#PBS -l nodes=1:ppn=4:gpus=1"
					   : "#PBS -l select=1:ncpus=4:ngpus=1");
		assert_lacks(ran.out, "FAILED");
		assert_lacks(ran.out, "Slurm");
		assert_lacks(ran.out, "artition");
		assert_lacks(ran.out, "QOS");
	}
}

static void a_stopped_server_is_no_empty_queue(void **state)
{
	const char *fake = pbs_new("torque");

	fake_instead(fake, "qstat", "cat $FAKE/replies/down-qstat-f.txt.err >&2; exit 111");
	struct ran ran = fake_shell(fake, "berth jobs --json");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"jobs\": null");
	assert_contains(ran.err, "the Torque server cannot be reached");
}

static void a_broken_command_is_named(void **state)
{
	static const struct {
		const char *script, *said;
	} faults[] = {
		{"echo some garbage", "pbsnodes printed something that berth cannot read"},
		{"head -c 100 $FAKE/replies/pbsnodes-a.txt", "cut short"},
		{"true", "pbsnodes printed nothing"},
		{"exec yes", "pbsnodes printed too much"},
	};
	const char *fake = pbs_new("torque");

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		fake_instead(fake, "pbsnodes", faults[i].script);
		struct ran ran = fake_shell(fake, "rm -rf $BERTH_CACHE_DIR; berth nodes --json");

		assert_int_equal(ran.status, 3);
		assert_contains(ran.out, "\"nodes\": null");
		assert_contains(ran.err, faults[i].said);
	}
}

static void the_users_settings_do_not_reach_qstat(void **state)
{
	const char *fake = pbs_new("torque");

	fake_instead(fake, "qstat", "echo \"[$PBS_QSTAT_EXECONLY$PBSDEBUG$LC_ALL]\" >$FAKE/seen");
	fake_shell(fake, "PBS_QSTAT_EXECONLY=1 PBSDEBUG=1 LC_ALL=C.UTF-8 berth jobs");
	assert_string_equal(test_read(text("%s/seen", fake)), "[C]\n");
}

static void only_a_job_that_can_run_is_submitted(void **state)
{
	const char *fake = pbs_new("openpbs");

	assert_int_equal(fake_shell(fake, "berth submit 05-*").status, 1);
	assert_int_equal(fake_calls(fake, "qsub"), 0);
	assert_contains(fake_shell(fake, "berth submit 03-*").out, "200.head");
	assert_int_equal(fake_shell(fake, "cmp 03-* ../submitted").status, 0);
}

/* As the page of Buffalo's ACL has it: "qsub -q cuda cudaScript". */
static void a_qsub_command_line_is_checked_as_typed(void **state)
{
	const char *fake = pbs_new("torque");
	const char *summary = "| jq -j '.files[0] | .queue, \" \", "
			      ".time_limit_s, \" \", .fails_at_once, \" \", .findings[0].line'";

	test_write(text("%s/home/cudaScript", fake), "#!/bin/bash\n#PBS -l walltime=00:15:00\ncd "
						     "$PBS_O_WORKDIR\n./executable <param1>\n");
	assert_string_equal(
		fake_shell(fake, "berth check --json -- qsub -q cuda cudaScript %s", summary).out,
		"cuda 900 true 4");
	fake_shell(fake, "sed -i 's/<param1>/1/' cudaScript; install /dev/null executable");
	assert_contains(
		fake_shell(fake, "berth check --json -- qsub -qcuda -l walltime=600 cudaScript %s",
			   summary)
			.out,
		"cuda 600 false");
	assert_contains(fake_shell(fake, "berth check -- qsub -q cuda -I").out, "Queue cuda");
	assert_int_equal(fake_shell(fake, "berth check -- qsub -q nosuch cudaScript").status, 1);
	assert_int_equal(fake_calls(fake, "qsub"), 0);
}

static void why_tells_waiting_from_stuck_and_qalter_fixes_it(void **state)
{
	const char *fake = pbs_new("openpbs");
	const char *verdicts =
		"berth why --json 82 86 89 '80[4]' | jq -j '.jobs[] | .verdict + \" \"'";

	assert_string_equal(fake_shell(fake, "%s", verdicts).out, "runs runs never-starts runs ");
	assert_contains(fake_shell(fake, "berth why 89 --fix; cat ../calls").out,
			"qalter -l select=1:ncpus=32 89.head\n");
}

static void each_job_of_an_action_has_its_own_outcome(void **state)
{
	const char *fake = pbs_new("torque");

	fake_instead(fake, "qdel", "echo 'qdel: Unauthorized Request  118.head' >&2; exit 159");
	struct ran ran = fake_shell(fake, "berth cancel --yes 109 118 2>&1");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "1 cancelled");
	assert_contains(ran.out, "you do not have permission");
}

static void a_running_job_is_requeued_if_it_may_be(void **state)
{
	const char *fake = pbs_new("openpbs");

	assert_contains(fake_shell(fake, "berth requeue --yes 78").out, "1 requeued");
	assert_contains(test_read(text("%s/calls", fake)), "\nqrerun 78.head\n");

	fake_instead(fake, "qrerun", "echo 'qrerun: job is not rerunnable 78.head' >&2; exit 1");
	struct ran ran = fake_shell(fake, "berth requeue --yes 78 2>&1");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "not rerunnable");
	assert_lacks(ran.out, "1 requeued");
}

static void a_recording_replays(void **state)
{
	const char *fake = pbs_new("torque");

	assert_int_equal(fake_shell(fake, "berth record taken").status, 0);
	assert_string_equal(fake_shell(fake, "berth --replay taken nodes").out,
			    fake_shell(fake, "berth nodes").out);
}

static void offline_only_a_published_limit_is_sure(void **state)
{
	const char *fake = pbs_new("openpbs");
	const char *verdicts =
		"berth --offline --site %s check --json %s | jq -j '.files[] | .verdict + \" \"'";

	assert_string_equal(fake_shell(fake, verdicts, "ccr", "0[23458]-*").out,
			    "unknown unknown never-starts never-starts never-starts ");
	assert_string_equal(fake_shell(fake, "sed s/nodes=1/nodes=4/ 01-* >four; %s",
				       text(verdicts, "acl", "01-* four"))
				    .out,
			    "unknown never-starts ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_dialects_are_told_apart),
		cmocka_unit_test(what_is_configured_wins_and_then_what_comes_first),
		cmocka_unit_test(a_look_alike_qstat_is_passed_over),
		cmocka_unit_test(no_command_speaks_of_slurm),
		cmocka_unit_test(a_stopped_server_is_no_empty_queue),
		cmocka_unit_test(a_broken_command_is_named),
		cmocka_unit_test(the_users_settings_do_not_reach_qstat),
		cmocka_unit_test(only_a_job_that_can_run_is_submitted),
		cmocka_unit_test(a_qsub_command_line_is_checked_as_typed),
		cmocka_unit_test(why_tells_waiting_from_stuck_and_qalter_fixes_it),
		cmocka_unit_test(each_job_of_an_action_has_its_own_outcome),
		cmocka_unit_test(a_running_job_is_requeued_if_it_may_be),
		cmocka_unit_test(a_recording_replays),
		cmocka_unit_test(offline_only_a_published_limit_is_sure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
