/* Small cases on which other dashboards have been reported to fail. */
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

static void a_thousand_tasks_leave_room_for_a_plain_job(void **state)
{
	const char *lab = lab_open("monsoon");

	lab_empty(lab);
	assert_int_equal(lab_shell(lab, "alice",
				   "sbatch -H -J many --array=0-999%%10 --wrap true && mkdir -p "
				   "'x|y' && sbatch -H -J plain -D 'x|y' --wrap true")
				 .status,
			 0);
	assert_string_equal(
		lab_shell(lab, "alice", "berth jobs --json | jq -c '[.jobs[] | .name, .tasks]'")
			.out,
		"[\"many\",1000,\"plain\",1]\n");
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see 1,001 held\nsee many\nsee plain");
	screen_quit(screen);
	lab_empty(lab);
}

static void an_allocations_node_is_in_plain_sight(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	assert_int_equal(lab_shell(lab, "alice", "salloc --no-shell -p gpu -w gpu2 -t 60").status,
			 0);
	assert_string_equal(
		lab_shell(lab, "alice", "berth jobs --json | jq -r '.jobs[].nodes'").out, "gpu2\n");
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "keys 2\nsee 1 running\nsee   gpu2");
	screen_quit(screen);
}

static void what_a_running_job_may_still_use_counts_against_the_next(void **state)
{
	const char *lab = lab_open("zaratan");
	const char *ask = "berth new --json --fresh -A course -c 5 --mem 1G -t 1h -- true | jq -r "
			  "'.files[0].findings[].message'";

	lab_empty(lab);
	assert_lacks(lab_shell(lab, "alice", "%s", ask).out, "course");
	assert_int_equal(lab_shell(lab, "carol", "salloc --no-shell -A course -c 8 -t 60").status,
			 0);
	assert_contains(lab_shell(lab, "alice", "%s", ask).out, "account course");
	lab_empty(lab);
}

static void an_account_for_one_partition_has_that_partition_named(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	lab_shell(lab, "root",
		  "sacctmgr -i add account render && sacctmgr -i add user carol Account=render "
		  "Partition=gpu");
	lab_await(lab, "scontrol show assoc_mgr users=carol flags=assoc | grep -q Account=render");
	struct ran ran = lab_shell(
		lab, "carol", "printf '#!/bin/sh\\n#SBATCH -A render\\ntrue\\n' | berth check -");

	lab_shell(lab, "root", "sacctmgr -i delete account render");
	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "Would be refused");
	assert_contains(ran.out, "partition gpu");
}

static void memory_for_each_cpu_is_added_up(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	struct ran sent = lab_shell(
		lab, "alice",
		"sbatch --parsable -J per-cpu -c 10 --mem-per-cpu=1G -o /dev/null --wrap true");

	lab_await_record(lab, text_trim(sent.out));
	/* sacct leaves out a job that became eligible in this very second. */
	lab_await(lab, "sacct -nXa -S now-1day -E now --name per-cpu | grep -q .");
	assert_string_equal(
		lab_shell(lab, "alice",
			  "berth history --json --filter name:per-cpu | jq '.jobs[0].mem_bytes'")
			.out,
		"10737418240\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thousand_tasks_leave_room_for_a_plain_job),
		cmocka_unit_test(an_allocations_node_is_in_plain_sight),
		cmocka_unit_test(what_a_running_job_may_still_use_counts_against_the_next),
		cmocka_unit_test(an_account_for_one_partition_has_that_partition_named),
		cmocka_unit_test(memory_for_each_cpu_is_added_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
