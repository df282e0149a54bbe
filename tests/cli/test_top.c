/*
 * What jobs use, and jobs that have ended, with a stand-in for Slurm. No lab has a GPU, so the
 * replies of sstat, sacct and nvidia-smi are made up, in their documented formats.
 */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#define IDLE "cpu=00:00:02,gres/gpumem=0,gres/gpuutil=0,mem=1073741824"
#define BUSY "cpu=02:40:00,gres/gpumem=21474836480,gres/gpuutil=150,mem=1073741824"

/* Each line of ~/queue is "ID STATE NAME [EXIT_STATUS]": a job of two GPUs and 40 minutes. */
static const char squeue[] =
	"while [[ $1 != -O ]]; do shift; done; IFS=, read -ra fields <<<\"$2\"; user=$(id -un)\n"
	"while read -r id state name status; do\n"
	"  task=N/A; [[ $id != *_* ]] || task=${id#*_}\n"
	"  declare -A job=([JobArrayID]=$id [ArrayJobID]=${id%_*} [ArrayTaskID]=$task\n"
	"    [UserName]=$user [Account]=climate [Partition]=gpu [QOS]=normal [State]=$state\n"
	"    [TimeLimit]=2:00:00 [TimeUsed]=40:00 [NumNodes]=${NODES:-1} [NodeList]=gpu1\n"
	"    [StartTime]=$(($(<~/now) - 2400)) [EndTime]=$(<~/now) [Reason]=None [WorkDir]=$HOME\n"
	"    [tres-alloc]=cpu=8,mem=16G,billing=288,gres/gpu=2,gres/gpu:${GPU:-h100}=2\n"
	"    [Name]=$name [JobID]=${id/_/0} [BatchFlag]=1 [StdOut]=$HOME/$name.log\n"
	"    [StdErr]=$HOME/$name.${ERRORS:-log} [exit_code]=$((${status:-0} << 8)))\n"
	"  for field in \"${fields[@]}\"; do printf %s \"${job[${field%%:*}]}${field#*:}\"; done\n"
	"  echo\n"
	"done <~/queue\n";

/* The node has four GPUs, and no cgroup hides the others. */
static const char nvidia_smi[] = "#!/bin/sh\n"
				 "echo '0, GPU-a, 99, 70000, 81559'\n"
				 "echo '1, GPU-b, 97, 20480, 81559'\n"
				 "echo '2, GPU-c, [N/A], 3, 81559'\n"
				 "echo '3, GPU-d, 98, 70000, 81559'\n";

static void set_steps(const char *fake, const char *now, const char *largest, const char *ended)
{
	fake_instead(fake, "sstat",
		     text("id=${*: -1}; echo \"${id#*=}.batch|gpu1|%s|%s\"", now, largest));
	fake_instead(fake, "sacct",
		     text("[[ $* == *--local* ]] || exit 0; echo '7|Unknown||00:00:00|fit'\n"
			  "echo '7.batch|Unknown||00:00:00|batch'; echo \"%s\"",
			  ended));
}

static const char *fake_with(const char *queue)
{
	const char *fake = fake_new();

	fake_shell(fake, "ln -s ../fake-slurm ../bin/sstat; date +%%s >now; echo %s >queue",
		   test_quote(queue));
	fake_instead(fake, "squeue", squeue);
	fake_instead(fake, "srun",
		     "SLURMD_NODENAME=gpu1 CUDA_VISIBLE_DEVICES=1,2 exec sh -c \"${*: -1}\"");
	test_write(text("%s/bin/nvidia-smi", fake), nvidia_smi);
	set_steps(fake, IDLE, IDLE, "");
	return fake;
}

static const char *top(const char *fake, const char *options, const char *filter)
{
	return fake_shell(fake, "berth top --interval 0 --json %s | jq -c '.jobs[0] | %s'", options,
			  filter)
		.out;
}

static void idle_gpus_are_named_with_their_price(void **state)
{
	const char *fake = fake_with("7 RUNNING fit");

	assert_contains(fake_shell(fake, "berth top --interval 0").out,
			"This job has not touched its 2 GPUs for 40 minutes, at 288 SU an hour.");
	assert_int_equal(fake_calls(fake, "srun"), 0);

	fake_shell(fake, "date +%%s >now");
	set_steps(fake, IDLE, IDLE, "7.0|$(($(<~/now) - 600))|" BUSY "|02:40:00|train");
	assert_contains(top(fake, "", ".warning"), "for 10 minutes");
	assert_string_equal(top(fake, "", ".cpus_busy | round"), "4\n");
}

static void gpus_are_not_called_idle_without_evidence(void **state)
{
	const char *fake = fake_with("7 RUNNING fit");

	assert_string_equal(fake_shell(fake,
				       "GPU=a100_1g.5gb berth top --interval 0 --json --fresh | "
				       "jq -c '.jobs[0] | [.gpu_use, .warning]'")
				    .out,
			    "[null,null]\n");
	assert_lacks(fake_shell(fake, "NODES=2 berth top --interval 0 --fresh").out, "has not");

	set_steps(fake, IDLE, BUSY, ""); /* it is between two batches */
	assert_string_equal(top(fake, "--fresh", ".warning"), "null\n");
	set_steps(fake, "cpu=00:00:02,mem=1024", "cpu=00:00:02,mem=1024", "");
	assert_string_equal(top(fake, "", "[.gpu_use, .warning]"), "[null,null]\n");
}

static void each_gpu_is_the_jobs_own(void **state)
{
	const char *fake = fake_with("7 RUNNING fit");
	const char *each = "[.gpu_use[] | [.busy_percent, .mem_used_bytes, .is_mean]]";

	set_steps(fake, BUSY, BUSY, "");
	assert_string_equal(top(fake, "", each), "[[75,10737418240,true],[75,10737418240,true]]\n");
	assert_string_equal(top(fake, "--nvidia-smi", each),
			    "[[97,21474836480,false],[null,3145728,false]]\n");

	test_write(text("%s/bin/nvidia-smi", fake),
		   "#!/bin/sh\necho 'No devices were found'; exit 6\n");
	assert_contains(fake_shell(fake, "berth top --interval 0 --nvidia-smi").out,
			"No devices were found");
}

static void what_sstat_does_not_tell_is_unknown(void **state)
{
	const char *fake = fake_with("7 RUNNING fit\n8 PENDING next");

	fake_instead(fake, "sstat", "echo \"sstat: error: couldn't get steps for JobId=7\" >&2");
	assert_string_equal(top(fake, "", "[.cpus, .cpus_busy, .mem_bytes, .mem_peak_bytes]"),
			    "[8,null,null,null]\n");

	struct ran ran = fake_shell(fake, "berth top");

	assert_contains(ran.out, "Not measured: couldn't get steps");
	assert_int_equal(ran.status, 3);
	assert_int_equal(fake_shell(fake, "berth top 8").status, 1);
	assert_int_equal(fake_shell(fake, "berth top 9").status, 2);
	assert_int_equal(fake_shell(fake, "berth top --interval soon").status, 2);
	assert_contains(fake_shell(fake, "berth history 7").out,
			"Job 7 has not ended: it is running. See 'berth top 7'.");
}

static void a_recording_of_slurm_has_no_use_to_show(void **state)
{
	struct ran ran = test_shell("berth --replay data/demo top 4");

	assert_contains(ran.out, "4 (train-unet) on gpu6");
	assert_contains(ran.out, "Not measured: a recording does not hold what jobs use.");
	assert_int_equal(ran.status, 3);
	assert_string_equal(test_shell("berth --replay data/demo top 4 --json | "
				       "jq -c '.jobs[] | [.cpus_busy, .mem_bytes]'")
				    .out,
			    "[null,null]\n");
}

/* A real server's reply, with another CPU time put in. */
static void pbs_gives_the_mean_and_the_peak(void **state)
{
	const char *fake = test_directory();

	test_shell("mkdir %s/{bin,home} && cp -r tests/fixtures/pbs/openpbs %s/replies && "
		   "for name in qstat qselect pbsnodes qmgr qsub; do "
		   "cp tests/support/fake-pbs %s/bin/$name; done && "
		   "sed -i \"s/alice@/$(id -un)@/; s/used.cput = .*/used.cput = 00:15:00/\" "
		   "%s/replies/qstat-f*",
		   fake, fake, fake, fake);
	assert_string_equal(
		top(fake, "78.head", "[.cpus, .cpus_busy, .mem_bytes, .mem_peak_bytes]"),
		text("[24,12,null,%d]\n", 8780 * 1024));
}

static void the_sites_floor_holds_between_commands(void **state)
{
	const char *fake = fake_with("7 RUNNING fit");

	fake_shell(fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
			 ">.config/berth/site.yaml");
	assert_int_equal(fake_shell(fake, "berth top").status, 0);
	assert_contains(fake_shell(fake, "berth top").err, "one measurement in 1h");
	assert_int_equal(fake_calls(fake, "sstat"), 1);
}

static void only_the_job_on_screen_is_measured(void **state)
{
	const char *fake = fake_with("7 RUNNING fit\n8 RUNNING other");
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "see other\nkeys 2\nsee o log");
	assert_int_equal(fake_calls(fake, "sstat"), 0);
	screen_play(screen, "keys Enter\nsee has not touched its 2 GPUs\nsee 1G of 16G");
	assert_int_equal(fake_calls(fake, "srun"), 0);
	screen_play(screen, "keys u\nsee 97% busy, 20G of");
	screen_quit(screen);
	assert_int_equal(fake_calls(fake, "srun"), 1);
	assert_lacks(test_read(text("%s/calls", fake)), "--jobs=8");
}

static void an_ended_job_stays_after_the_queue_forgets_it(void **state)
{
	const char *fake = fake_with("7 FAILED fit 127\n8 RUNNING other");
	struct screen *screen;

	fake_shell(fake,
		   "echo '/var/spool/slurmd/job00007/a/path/that/is/rather/long/slurm_script: "
		   "line 10: conda: command not found' >fit.log");
	screen = screen_start(80, 24, fake_command(fake, "exec berth"));
	screen_play(screen, "see My jobs: 1 running; lately 1 failed");
	fake_shell(fake, ": >queue");
	screen_play(screen, "keys r\nsee You have no jobs in the queue\nsee exit code 127\n"
			    "keys o\nsee slurm_script: line\nsee conda: command not found\n"
			    "keys Esc Enter\nsee A command was not found: conda.\n"
			    "size 160x50\nkeys Enter\nsee Output: fit.log");
	screen_quit(screen);
}

static void the_right_log_explains_a_failure(void **state)
{
	const char *fake = fake_with("7 FAILED fit 1");

	fake_shell(fake, "echo 'warning: old driver' >fit.err; echo 'CUDA out of memory' >fit.log");
	assert_contains(fake_shell(fake, "ERRORS=err berth why 7").out,
			"It ran out of GPU memory.");

	/* A later job has written to the same file. */
	struct ran ran = fake_shell(fake, "touch -d '+1 hour' fit.log; berth why 7");

	assert_lacks(ran.out, "GPU memory");
	assert_contains(ran.out, "fit.log has changed since it ended");
}

static void an_array_is_one_row_and_only_matching_logs_are_headed(void **state)
{
	const char *fake = fake_with("5_1 COMPLETED a\n5_2 FAILED b 1\n5_10 COMPLETED c");

	fake_shell(fake, "echo fine | tee a.log >c.log; echo 'an error' >b.log");
	assert_string_equal(fake_shell(fake, "berth logs 5 --grep error").out,
			    "==> 5_2 <==\nan error\n");
	assert_string_equal(
		fake_shell(fake, "berth history | grep ^5 | grep -o '1 failed, 2 completed'").out,
		"1 failed, 2 completed\n");
	assert_string_equal(fake_shell(fake, "berth history 5 | grep -o '^5_[0-9]*'").out,
			    "5_1\n5_2\n5_10\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idle_gpus_are_named_with_their_price),
		cmocka_unit_test(gpus_are_not_called_idle_without_evidence),
		cmocka_unit_test(each_gpu_is_the_jobs_own),
		cmocka_unit_test(what_sstat_does_not_tell_is_unknown),
		cmocka_unit_test(a_recording_of_slurm_has_no_use_to_show),
		cmocka_unit_test(pbs_gives_the_mean_and_the_peak),
		cmocka_unit_test(the_sites_floor_holds_between_commands),
		cmocka_unit_test(only_the_job_on_screen_is_measured),
		cmocka_unit_test(an_ended_job_stays_after_the_queue_forgets_it),
		cmocka_unit_test(the_right_log_explains_a_failure),
		cmocka_unit_test(an_array_is_one_row_and_only_matching_logs_are_headed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
