/* Jobs that look stuck and then start, and jobs that are stuck, on a real Slurm. */
#include "base/amount.h"
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

static const char *lab;

#define alice(...) lab_shell(lab, "alice", __VA_ARGS__)
#define root(...) assert_int_equal(lab_shell(lab, "root", __VA_ARGS__).status, 0)

static void open_lab(void)
{
	lab = lab_open("condo");
	lab_empty(lab);
}

static const char *submit_as(const char *user, const char *options)
{
	struct ran ran = lab_shell(
		lab, user, "sbatch --parsable -o /dev/null %s --wrap 'sleep 3600'", options);

	assert_int_equal(ran.status, 0);
	return text_trim(ran.out);
}

static const char *submit(const char *options)
{
	return submit_as("alice", options);
}

static void await_state(const char *id, const char *state)
{
	lab_await(lab, "squeue -h -j %s -o '%%T %%r' | grep -q '%s'", id, state);
}

static const char *fill(const char *options)
{
	const char *id = submit_as("bob", text("--exclusive -t 30 %s", options));

	await_state(id, "RUNNING");
	return id;
}

/* What 'jobs' and 'why' say, with Slurm's reason replaced by REASON if that is not NULL. */
static const char *said_with(const char *id, const char *reason)
{
	const char *bin = test_directory();

	if (reason) {
		test_write(text("%s/squeue", bin),
			   text("#!/bin/bash\nPATH=${PATH#*:} squeue \"$@\" | "
				"sed -E "
				"'s/(Priority|Resources|None|Partition[A-Za-z]+|QOSMax[A-Za-z]*|"
				"Job.s account not[^\\x1f]*)\\x1f/%s\\x1f/'\n",
				reason));
		test_shell("chmod 755 %s %s/squeue", bin, bin);
	}
	return alice("PATH=%s:$PATH; berth jobs --fresh --json | jq -j '.jobs[] | select(.id == "
		     "\"%s\") "
		     "| .stuck, \" \"'; berth why %s --json | jq -j '.jobs[0].verdict'",
		     bin, id, id)
		.out;
}

static const char *said(const char *id)
{
	return said_with(id, NULL);
}

static void tasks_per_node_are_counted_on_the_nodes_asked_for(void **state)
{
	open_lab();

	const char *id = submit("-N2 --ntasks-per-node=32 --begin=now+1hour");
	const char *larger = submit("-N3 --ntasks-per-node=32 --begin=now+1hour");

	assert_string_equal(said(id), "false runs");
	assert_string_equal(said(larger), "true never-starts");
	assert_contains(alice("berth why %s", larger).out, "would take 96 CPUs");
	root("scontrol update job %s StartTime=now", id);
	await_state(id, "RUNNING");
}

static void a_plain_job_is_not_taken_for_an_exclusive_one(void **state)
{
	open_lab();

	const char *first = submit("-q eight -c 8");

	await_state(first, "RUNNING");

	const char *plain = submit("-q eight -c 2"), *whole = submit("-q eight -c 2 --exclusive");

	await_state(plain, "QOSMaxCpuPerUser");
	assert_string_equal(said(plain), "false runs");
	assert_string_equal(said(whole), "true never-starts");
	root("scancel %s", first);
	await_state(plain, "RUNNING");
}

/* Which partition Slurm names varies from pass to pass, so each reason is also given outright. */
static void a_list_is_stuck_only_if_every_partition_is_ruled_out(void **state)
{
	static const struct {
		const char *options, *reason;
	} healthy[] = {
		{"-p long,short -t 10:00:00", "PartitionTimeLimit"},
		{"-p long,tiny -c 8 -t 30", "QOSMaxCpuPerJobLimit"},
		{"-p long,private -t 30", "AccountNotAllowed"},
	};
	const char *ids[COUNT_OF(healthy)];

	open_lab();

	const char *blocker = fill("-p long");

	for (size_t i = 0; i < COUNT_OF(healthy); i++) {
		ids[i] = submit(healthy[i].options);
		assert_string_equal(said(ids[i]), "false runs");
		assert_string_equal(said_with(ids[i], healthy[i].reason), "false runs");
	}
	assert_string_equal(said(submit("-p tiny,private -c 8 -t 30")), "true never-starts");
	root("scancel %s", blocker);
	for (size_t i = 0; i < COUNT_OF(healthy); i++) {
		await_state(ids[i], "RUNNING");
	}
}

static void time_that_support_has_granted_is_no_fault(void **state)
{
	open_lab();

	const char *id = submit("-t 1-0 --begin=now+1hour");

	root("scontrol update job %s TimeLimit=3-0", id);
	assert_string_equal(said(id), "false unknown");

	struct ran ran = alice("berth why %s", id);

	assert_contains(ran.out, "Unless the site has granted");
	assert_lacks(ran.out, "fix 1");
	root("scontrol update job %s StartTime=now", id);
	await_state(id, "RUNNING");
}

static void a_job_that_accepts_less_time_is_not_too_long(void **state)
{
	open_lab();

	const char *blocker = fill("-p short"), *id = submit("-p short -t 5:00:00 --time-min=30");

	assert_string_equal(said_with(id, "PartitionTimeLimit"), "false runs");
	assert_string_equal(said_with(id, "PartitionConfig"), "false runs");
	root("scancel %s", blocker);
	await_state(id, "RUNNING");
}

static void a_job_that_fits_its_limit_on_other_nodes_is_in_doubt(void **state)
{
	open_lab();

	const char *id = submit("-p mixed --exclusive -t 10");

	await_state(id, "QOSMaxCpuPerJob");
	assert_string_equal(said(id), "false unknown");
	assert_string_equal(said(submit("-p mixed --exclusive -c 9 -t 10")), "true never-starts");
	submit_as("bob", "-p mixed -w big -t 10");
	await_state(id, "RUNNING");
}

static void a_job_behind_a_held_one_is_promised_nothing(void **state)
{
	open_lab();

	const char *held = submit("--hold"), *next = submit(text("-d afterok:%s", held));

	assert_contains(said(next), "false ");
	assert_contains(alice("berth why %s", next).out,
			text("It waits until job %s is released.", held));
}

/* What has been spent is made up, since jobs would take hours to spend it. */
static void only_a_budget_that_never_recovers_makes_a_job_stuck(void **state)
{
	const char *bin = test_directory();

	open_lab();
	test_write(text("%s/scontrol", bin),
		   "#!/bin/bash\nPATH=${PATH#*:} scontrol \"$@\" | "
		   "sed 's/GrpTRESMins=cpu=600([0-9]*)/GrpTRESMins=cpu=600(500)/'\n");
	test_shell("chmod 755 %s %s/scontrol", bin, bin);
	submit("-J fading -q fading -t 200 --begin=now+1hour");
	submit("-J grant -q grant -t 200 --begin=now+1hour");
	submit("-J whole -q fading -t 700 --begin=now+1hour");
	assert_string_equal(alice("PATH=%s:$PATH berth why --json | jq -j '.jobs | "
				  "sort_by(.name)[] | .name, \" \", "
				  ".verdict, \"; \"'",
				  bin)
				    .out,
			    "fading unknown; grant never-starts; whole never-starts; ");
}

/* 22.05 has neither. */
static void qos_lists_and_relative_limits_are_not_misread(void **state)
{
	open_lab();

	if (lab_shell(lab, "root", "sbatch --version | grep -q ' 22[.]'").status == 0) {
		assert_contains(alice("sbatch -q brief,normal --wrap true").err, "Invalid qos");
		return;
	}
	/* The percentages hold only once the controller has been restarted. */
	root("sacctmgr -i modify qos share set Flags=Relative MaxTRESPerJob=cpu=10 && "
	     "tests/lab/slurm-lab stop %s slurmctld && tests/lab/slurm-lab start %s slurmctld",
	     lab, lab);

	const char *blocker = fill("-p long"), *listed = submit("-p long -q brief,normal -t 30");
	const char *relative = submit("-p long -q share -c 16 -t 30");

	assert_contains(said(listed), "false ");
	assert_contains(said_with(listed, "QOSMaxWallDurationPerJobLimit"), "false ");
	assert_contains(said(relative), "false ");
	root("scancel %s", blocker);
	await_state(listed, "RUNNING");
	await_state(relative, "RUNNING");
}

static void every_view_agrees_on_hundreds_of_different_jobs(void **state)
{
	open_lab();
	alice("for n in {1..260}; do sbatch -Q -o /dev/null --begin=now+1hour -p tiny -t $n "
	      "-c $((n %% 26 ? 3 : 2)) --wrap true; done");
	assert_string_equal(alice("stuck() { jq '[.jobs[] | select(.stuck or .verdict == "
				  "\"never-starts\")] | length'; }; "
				  "for words in status jobs 'jobs --all' 'jobs --team' \"why "
				  "$(squeue -h -o %%i)\"; do "
				  "rm -rf .cache; berth $words --json | stuck; done")
				    .out,
			    "250\n250\n250\n250\n250\n");

	struct screen *screen = screen_start(160, 50, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see 10 waiting, 250 stuck\nkeys 2\nsee 10 waiting, 250 stuck");
	screen_quit(screen);
	assert_contains(alice("berth status --brief").out, "250 stuck");
}

static void a_fresh_list_of_all_jobs_calls_none_stuck_by_the_cache(void **state)
{
	static const char stuck[] = "berth jobs --all --fresh --json | jq -j '.jobs[].stuck'";

	open_lab();

	const char *id = submit("--begin=now+1hour -p tiny -t 5 -c 2");

	assert_string_equal(alice("%s", stuck).out, "false");
	root("scancel %s", id);
	id = submit("--begin=now+1hour -p tiny -t 5 -c 3"); /* the cache lacks it */
	assert_string_equal(alice("%s", stuck).out, "true");
	root("scontrol update job=%s NumCPUs=2 CPUsPerTask=2 MinCPUsNode=2", id);
	assert_string_equal(alice("%s", stuck).out, "false");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tasks_per_node_are_counted_on_the_nodes_asked_for),
		cmocka_unit_test(a_plain_job_is_not_taken_for_an_exclusive_one),
		cmocka_unit_test(a_list_is_stuck_only_if_every_partition_is_ruled_out),
		cmocka_unit_test(time_that_support_has_granted_is_no_fault),
		cmocka_unit_test(a_job_that_accepts_less_time_is_not_too_long),
		cmocka_unit_test(a_job_that_fits_its_limit_on_other_nodes_is_in_doubt),
		cmocka_unit_test(a_job_behind_a_held_one_is_promised_nothing),
		cmocka_unit_test(only_a_budget_that_never_recovers_makes_a_job_stuck),
		cmocka_unit_test(qos_lists_and_relative_limits_are_not_misread),
		cmocka_unit_test(every_view_agrees_on_hundreds_of_different_jobs),
		cmocka_unit_test(a_fresh_list_of_all_jobs_calls_none_stuck_by_the_cache),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
