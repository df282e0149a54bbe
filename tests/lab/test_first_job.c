/* From the dashboard to a running job, on an idle cluster. */
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/lab_forget.h"
#include "tests/support/screen.h"

#include <string.h>

static struct screen *open_dashboard(const char *lab)
{
	lab_empty(lab);
	lab_shell(lab, "alice", "rm -rf .local first-runs");
	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, "see You have no jobs\nsee free/total");
	return screen;
}

static void an_over_limit_time_is_flagged_and_the_fixed_job_runs(void **state)
{
	const char *lab = lab_open("zaratan");
	struct screen *screen = open_dashboard(lab);

	screen_play(screen, "keys n Down Down Down Enter\n"
			    "type sleep 600\n"
			    "see Would run\n"
			    "keys Tab Tab Tab Tab Tab Tab Tab\n"
			    "type 3 days\n"
			    "see Would never start\n"
			    "see 3 days ! QOS\n"
			    "see part_gpu\n"
			    "keys ^U\n"
			    "type 2h\n"
			    "see Would run: fits what is free now\n"
			    "see Costs 96 SU\n"
			    "keys Enter\n"
			    "see Review\n"
			    "keys Enter\n"
			    "see Submitted job\n"
			    "see My jobs: 1 running");
	screen_quit(screen);
	assert_string_equal(lab_shell(lab, "alice",
				      "squeue -h -o '%%j %%T %%P %%l'; squeue -h -O tres-alloc:99 "
				      "| grep -o 'billing=[0-9]*'")
				    .out,
			    "gpu-job RUNNING gpu 2:00:00\nbilling=48\n");
	lab_empty(lab);
}

static void seven_keys_and_the_command_start_a_gpu_job(void **state)
{
	const char *lab = lab_open("monsoon");
	struct screen *screen = open_dashboard(lab);

	screen_play(screen, "keys n Down Down Down Enter\ntype sleep 600\nsee Would run\nkeys "
			    "Enter Enter\nsee My jobs: 1 running");
	screen_quit(screen);
	assert_contains(lab_shell(lab, "alice", "squeue -h -t running -O tres-alloc:99").out,
			"gres/gpu=1");
	lab_empty(lab);
}

static void the_first_job_runs_again_after_the_controller_has_forgotten_it(void **state)
{
	const char *lab = lab_open("zaratan");
	struct screen *screen = open_dashboard(lab);
	const char *runs = text("%s/home/alice/first-runs", lab);

	screen_play(
		screen,
		"keys n Down Down Down Enter\n"
		"type echo $SLURM_JOB_ID $SLURM_JOB_PARTITION $SLURM_GPUS_ON_NODE >>first-runs\n"
		"see Would run\nkeys Enter Enter\nsee Submitted job");
	screen_quit(screen);
	lab_await_no_jobs(lab, "");

	const char *id = lab_shell(lab, "alice", "cut -d ' ' -f 1 first-runs | tr -d '\\n'").out;

	lab_await_record(lab, id);
	lab_forget_ended_jobs(lab);
	assert_contains(lab_shell(lab, "alice", "scontrol show job %s", id).err, "Invalid job id");
	assert_contains(lab_shell(lab, "alice", "berth script %s", id).out, ">>first-runs\n");

	/* With the old list of the queue, the job's row would vanish between two readings. */
	lab_empty(lab);
	screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));
	screen_play(screen, text("see You have no jobs\nkeys 7 /\ntype id:%s state:completed\nkeys "
				 "Enter\nsee /id:%s "
				 "state:completed\n"
				 "see : 1 completed\nsee R run again\nkeys R\nsee y submit\nkeys "
				 "y\nsee Submitted job",
				 id, id));
	lab_await(lab, "[[ $(wc -l <%s) == 2 ]]", runs);
	assert_string_equal(test_shell("cut -d ' ' -f 2- %s", runs).out, "gpu 1\ngpu 1\n");
	screen_play(screen,
		    "keys R\nsee y submit\nkeys Enter\nsee Command\nsee Modules\nsee Conda");
	screen_quit(screen);
	lab_empty(lab);
}

static void every_template_writes_a_job_that_runs(void **state)
{
	static const char *const templates[] = {"serial", "threads", "mpi",
						"gpu",	  "array",   "notebook"};
	const char *lab = lab_open("zaratan");

	for (size_t i = 0; i < COUNT_OF(templates); i++) {
		lab_empty(lab);

		struct ran ran = lab_shell(lab, "alice",
					   "berth new --template %s --submit -- touch ran-%s%s",
					   templates[i], templates[i],
					   text_equal(templates[i], "array") ? " ran-{task}" : "");

		assert_lacks(ran.err, "warning");
		assert_int_equal(ran.status, 0);
		lab_await(lab, "test -e %s/home/alice/ran-%s", lab, templates[i]);
	}
	lab_empty(lab);
}

static void an_interactive_shell_runs_on_a_node(void **state)
{
	const char *lab = lab_open("zaratan");
	struct screen *screen = open_dashboard(lab);

	screen_play(screen, "keys n End Up Enter\nsee Would run\nkeys Enter\nsee Review");
	/* A check that ends after the key does not take the terminal, but asks for the key again.
	 */
	for (int keys = 0; keys < 200 && !strstr(screen_output(screen), "Asking for a node");
	     keys++) {
		screen_play(screen, "keys Enter");
		screen_settle(screen);
	}
	screen_play(screen, "see alice@\n"
			    "type echo on $SLURM_JOB_PARTITION with $SLURM_CPUS_ON_NODE\nkeys "
			    "Enter\nsee on standard with 2\n"
			    "type exit\nkeys Enter\nsee interactive job has ended");
	screen_quit(screen);
	lab_empty(lab);
}

static void it_works_in_tmux(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);

	struct screen *screen = screen_start(
		80, 25,
		lab_command(lab, "alice", "exec tmux -S tmux.sock -f /dev/null new-session berth"));

	screen_play(screen,
		    "see Budget: team1\nsee free/total\nkeys 3\ngone My jobs\nsee scavenger\n"
		    "keys Down Down Down Enter\nsee kinds of node\n"
		    "see a100_1g.5gb 14/14\nkeys q");
	assert_int_equal(screen_finish(screen), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_over_limit_time_is_flagged_and_the_fixed_job_runs),
		cmocka_unit_test(seven_keys_and_the_command_start_a_gpu_job),
		cmocka_unit_test(the_first_job_runs_again_after_the_controller_has_forgotten_it),
		cmocka_unit_test(every_template_writes_a_job_that_runs),
		cmocka_unit_test(an_interactive_shell_runs_on_a_node),
		cmocka_unit_test(it_works_in_tmux),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
