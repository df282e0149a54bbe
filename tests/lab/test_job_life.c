/* A job's life on a real Slurm: why it waits, its logs, acting on it, and running it again. */
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

#include <string.h>

static const char *lab;

#define alice(...) lab_shell(lab, "alice", __VA_ARGS__)

static const char *submit_as(const char *user, const char *options, const char *command)
{
	struct ran ran = lab_shell(lab, user, "sbatch --parsable %s --wrap %s", options,
				   test_quote(command));

	assert_int_equal(ran.status, 0);
	return text_trim(ran.out);
}

static const char *submit(const char *options, const char *command)
{
	return submit_as("alice", options, command);
}

/* A job that ends before the database has heard of it may leave no submit line there. */
static void release_once_recorded(const char *id)
{
	lab_await(lab, "sacct -nPX -j %s -o SubmitLine | grep -q sbatch", id);
	assert_int_equal(alice("scontrol release %s", id).status, 0);
}

static void await_state(const char *id, const char *state)
{
	lab_await(lab, "squeue -h -t all -j %s -o '%%T %%r' | grep -q '%s'", id, state);
}

static void open_lab(void)
{
	lab = lab_open("zaratan");
	lab_empty(lab);
}

static void a_job_behind_others_is_told_how_many(void **state)
{
	open_lab();
	await_state(submit_as("carol", "-p bigmem -N2 --exclusive -t 30", "sleep 600"), "RUNNING");
	lab_shell(lab, "carol",
		  "for i in $(seq 40); do sbatch -p bigmem -o /dev/null --wrap true; done");

	const char *id = submit("-p bigmem -q high --nice=100000", "true");

	await_state(id, "Priority");
	lab_await(lab, "squeue -h -p bigmem -t pending -o %%r | grep -c "
		       "'Priority\\|Resources\\|None' | grep -qx 41");

	struct ran ran = alice("berth why %s", id);

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "It is waiting in the queue, and can start");
	assert_contains(ran.out, "40 jobs are ahead of it in bigmem");
	assert_contains(ran.out, "estimate");
	assert_contains(ran.out, "QOS 5,000");
}

static void a_job_at_a_per_user_limit_is_told_which_job_holds_it(void **state)
{
	open_lab();

	const char *first = submit("-J first -p gpu --gres=gpu:a100:4", "sleep 600");

	await_state(first, "RUNNING");

	const char *id = submit("-p gpu --gres=gpu:a100:1", "true");

	await_state(id, "QOSMaxGRESPerUser");

	struct ran ran = alice("berth why %s --json", id);

	assert_contains(ran.out, "\"verdict\": \"runs\"");
	assert_contains(ran.out,
			"QOS part_gpu allows 4 GPUs for one user at a time, with 4 GPUs in use");
	assert_contains(ran.out, text("count against that limit are %s (first, 4 GPUs)", first));
}

/* When Slurm gets as far as the limits varies, so its reason is kept from berth. */
static void a_job_over_a_limit_is_stuck_before_slurm_says_so(void **state)
{
	open_lab();

	const char *id = submit("-p gpu -N2 --gres=gpu:a100:4 -t 60 --begin=now+1day", "true");
	const char *next = submit(text("-d afterok:%s", id), "true");
	const char *early = test_directory();

	test_write(text("%s/squeue", early),
		   "#!/bin/bash\nPATH=${PATH#*:} squeue \"$@\" | sed 's/QOSMax[A-Za-z]*/None/'\n");
	test_shell("chmod 755 %s %s/squeue", early, early);
	struct ran ran = alice("PATH=%s:$PATH berth why %s", early, id);

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "would take 8 GPUs, and QOS part_gpu allows 4 GPUs");
	assert_lacks(ran.out, "QOSMax");
	assert_contains(alice("berth jobs --filter id:%s", next).out, "needs a stuck job");
}

static void a_job_that_is_too_long_is_stuck_and_is_shortened(void **state)
{
	open_lab();

	const char *id = submit("-p gpu --gres=gpu:a100:1 -t 3-0", "sleep 600");

	await_state(id, "QOSMaxWall");

	struct ran ran = alice("berth why %s", id);

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "asks for 3 days, and QOS part_gpu allows 2 days");
	assert_int_equal(alice("berth why %s --fix", id).status, 0);
	assert_string_equal(alice("squeue -h -j %s -o %%l", id).out, "2-00:00:00\n");
	assert_int_equal(alice("berth why %s", id).status, 0);
}

static void a_job_over_the_budget_is_fixed_with_one_key_and_runs(void **state)
{
	open_lab();

	const char *id = submit("-A course -c 16 -t 5:00:00", "sleep 600");

	await_state(id, "AssocGrpBilling");

	struct ran unasked = alice("berth why %s --fix", id);

	assert_int_equal(unasked.status, 1);
	assert_contains(unasked.err, "choose a fix, with --choose");
	assert_string_equal(alice("squeue -h -j %s -o %%a", id).out, "course\n");

	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see stuck\nsee over budget\nkeys Enter\nsee waiting will not "
			    "help\nsee needs 80 SU\nsee Use account team1 (80 SU)\n"
			    "keys f\nsee Fix job\nkeys Enter\nsee 1 changed\nsee has started\n"
			    "see 1 running\nkeys C\nsee scontrol update");
	screen_quit(screen);
	assert_string_equal(alice("squeue -h -j %s -o '%%T %%a'", id).out, "RUNNING team1\n");
}

static void a_failure_breaks_a_dependency(void **state)
{
	open_lab();

	const char *failing = submit("--hold -J 'a|b'", "echo a\nexit 3");
	const char *id = submit(text("-d afterok:%s", failing), "true");

	release_once_recorded(failing);
	assert_int_equal(alice("berth wait %s", failing).status, 1);
	assert_int_equal(alice("berth wait --exit-code %s", failing).status, 3);

	struct ran ran = alice("berth why %s", id);

	assert_int_equal(ran.status, 1);
	assert_contains(
		ran.out,
		text("It needs job %s (a|b: exit code 3) to succeed, which can no longer happen",
		     failing));
	lab_await_record(lab, failing);
	assert_contains(alice("berth history --fresh %s", failing).out, "--wrap echo a\\nexit 3");
	assert_int_equal(alice("berth why --fix %s && berth wait %s", id, id).status, 0);
}

static void maintenance_is_named_and_a_shorter_job_gets_in(void **state)
{
	open_lab();
	lab_await(lab, "scontrol create reservation=upgrade start=now+2hours duration=600 "
		       "flags=maint,ignore_jobs nodes=ALL users=root");

	const char *id = submit("-t 5:00:00", "sleep 600");

	await_state(id, "ReqNodeNotAvail");

	struct ran ran = alice("berth why %s --fix", id);

	await_state(id, "RUNNING");
	lab_empty(lab);
	lab_await(lab, "scontrol delete reservation=upgrade");
	assert_contains(ran.out, "would not end before the maintenance upgrade");
}

static void each_task_of_an_array_has_its_own_log(void **state)
{
	static const char *const options[] = {"-o 'o-%j.out'", "",
					      "-J x -o '%x-%A-%2a.out' -e /dev/null"};

	open_lab();
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *id =
			submit(text("--array=1-3 %s", options[i]), "echo $SLURM_ARRAY_TASK_ID");

		assert_int_equal(alice("berth wait %s", id).status, 0);
		assert_string_equal(alice("berth logs %s_2", id).out, "2\n");
		assert_contains(alice("berth logs %s", id).out, text("==> %s_3 <==\n3\n", id));
	}
}

static void a_bulk_cancel_counts_the_job_that_had_ended(void **state)
{
	open_lab();
	lab_await(lab, "sacctmgr -i modify qos normal set MaxSubmitJobsPerUser=400");
	alice("for i in $(seq 300); do sbatch -H --parsable --wrap true; done >ids");

	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "keys 2\nsee 300 held\nkeys *\nsee 300 marked\nkeys x\nsee Cancel 300 "
			    "jobs?\nsee and 292 more");
	alice("scancel $(sed -n 150p ids)");
	screen_play(screen, "keys y\nsee 299 cancelled, 1 had already ended\nsee You have no jobs");
	screen_quit(screen);
	lab_await(lab, "sacctmgr -i modify qos normal set MaxSubmitJobsPerUser=200");
}

static void jobs_are_held_released_changed_and_requeued(void **state)
{
	open_lab();

	const char *id = submit("--array=1-6%2 -t 30", "sleep 600");
	const char *others = submit_as("bob", "-H", "true");

	await_state(text("%s_1", id), "RUNNING");
	await_state(text("%s_2", id), "RUNNING");
	assert_string_equal(alice("berth hold %s", id).out, "4 held, 2 had already started.\n");
	assert_string_equal(alice("berth release --all").out, "4 released, 2 not held.\n");
	assert_string_equal(
		alice("berth change %s --time 10m && squeue -h --me -o %%l | uniq", id).out,
		"6 changed.\n10:00\n");
	assert_contains(alice("berth script %s", id).out, "sleep 600");

	struct screen *screen =
		screen_start(80, 24, lab_command(lab, "alice", text("exec berth shell %s_2", id)));

	screen_play(screen, "see alice@\ntype echo task $SLURM_STEP_ID of $((SLURM_JOB_ID > 0)) "
			    "job\nkeys Enter\nsee task 0 of 1 job\ntype exit\nkeys Enter");
	assert_int_equal(screen_finish(screen), 0);
	assert_string_equal(alice("berth requeue %s_1", id).out, "1 requeued.\n");
	assert_int_equal(alice("berth cancel --all").status, 2);

	struct ran ran = alice("berth cancel %s_5 %s", id, others);

	assert_string_equal(ran.out, "1 cancelled, 1 refused (Access/permission denied).\n");
	assert_int_equal(ran.status, 1);
}

static void a_short_run_is_no_cause_to_shrink_a_job(void **state)
{
	open_lab();
	alice("mkdir -p work && printf '#!/bin/bash\\n#SBATCH -J waste -c 8 -t 2:00:00\\nsrun -n1 "
	      "sleep 2; echo $1 >>$SLURM_SUBMIT_DIR/runs\\n' >work/w.sh");

	const char *id = text_trim(alice("cd work && sbatch --parsable --hold --acctg-freq=task=1 "
					 "--mem=20G w.sh again")
					   .out);

	release_once_recorded(id);
	assert_int_equal(alice("berth wait %s", id).status, 0);
	lab_await_record(lab, id);
	assert_contains(alice("berth check --fresh work/w.sh").out,
			"Earlier runs of waste: 1 run that completed took");

	struct ran ran = alice("berth resubmit %s", id);

	assert_contains(ran.err, "the run was too short to show what it needs");
	id = text_trim(text("%s", ran.out + strlen("Submitted job ")));
	id = text("%.*s", (int)strcspn(id, "."), id);
	assert_int_equal(alice("berth wait %s", id).status, 0);
	assert_string_equal(alice("squeue -h -t all -j %s -o '%%C %%m %%l'; cat work/runs", id).out,
			    "8 20G 2:00:00\nagain\nagain\n");
}

/* Slurm looks for jobs past their end twice a minute. */
static void a_job_that_ran_out_of_time_runs_again_with_more(void **state)
{
	open_lab();

	const char *id = submit("-J slow -t 10", "sleep 600");

	await_state(id, "RUNNING");

	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see 1 running\nkeys 7\nsee My last 14 days");
	lab_await(lab, "scontrol update jobid=%s TimeLimit=1", id);
	await_state(id, "TIMEOUT");
	screen_play(screen, "keys r\nsee has failed: out of time");
	lab_await_record(lab, id);
	assert_contains(alice("berth wait %s", id).out, "(slow): out of time");
	screen_play(screen, "see OUTCOME\nkeys R\nsee Time: "
			    "2m instead of 1m\nkeys y\nsee Submitted job");
	assert_contains(screen_output(screen), "\a");
	screen_quit(screen);
	lab_await(lab, "squeue -h -o '%%j %%T %%l' | grep -qx 'slow RUNNING 2:00'");
	lab_empty(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_behind_others_is_told_how_many),
		cmocka_unit_test(a_job_at_a_per_user_limit_is_told_which_job_holds_it),
		cmocka_unit_test(a_job_over_a_limit_is_stuck_before_slurm_says_so),
		cmocka_unit_test(a_job_that_is_too_long_is_stuck_and_is_shortened),
		cmocka_unit_test(a_job_over_the_budget_is_fixed_with_one_key_and_runs),
		cmocka_unit_test(a_failure_breaks_a_dependency),
		cmocka_unit_test(maintenance_is_named_and_a_shorter_job_gets_in),
		cmocka_unit_test(each_task_of_an_array_has_its_own_log),
		cmocka_unit_test(jobs_are_held_released_changed_and_requeued),
		cmocka_unit_test(a_short_run_is_no_cause_to_shrink_a_job),
		cmocka_unit_test(a_job_that_ran_out_of_time_runs_again_with_more),
		cmocka_unit_test(a_bulk_cancel_counts_the_job_that_had_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
