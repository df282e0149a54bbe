/* The recipes of berth new, run on two nodes of real Slurm. */
#include "adapter/script_text.h"
#include "base/text.h"
#include "tests/support/lab.h"

#include <stdlib.h>

/* Both nodes are this host, so Open MPI must keep apart what it names after the host. */
#define MPI_ON_ONE_HOST \
	"export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo " \
	"OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rtc_hwloc_vmhole=none PMIX_MCA_gds=hash " \
	"OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_orte_launch_agent=$PWD/orted-apart; "

static const char *lab;

static const char *alice(const char *command)
{
	struct ran ran = lab_shell(lab, "alice", "cd recipes && %s", command);

	if (ran.status) {
		test_fail("%s: %s%s", command, ran.out, ran.err);
	}
	return ran.out;
}

static void await(const char *condition)
{
	lab_await(lab, "cd %s/home/alice/recipes && %s", lab, condition);
}

static void await_end(void)
{
	lab_await_no_jobs(lab, "");
}

static void start(void)
{
	lab = lab_open("pair");
	lab_empty(lab);
	lab_shell(lab, "alice", "rm -rf recipes; mkdir recipes");
	test_shell("cp tests/fixtures/recipes/* %s/home/alice/recipes", lab);
}

/* Gives the job's id. No recipe may draw a warning. */
static const char *submit(const char *setup, const char *options)
{
	struct ran ran = lab_shell(lab, "alice", "cd recipes; %s berth new --submit --json %s",
				   setup, options);

	if (ran.status) {
		test_fail("%s: %s%s", options, ran.out, ran.err);
	}
	assert_lacks(ran.out, "\"warning\"");
	return text_trim(test_shell("jq -r .job_id <<<%s", test_quote(ran.out)).out);
}

static void open_mpi_has_one_world_and_its_threads(void **state)
{
	test_require("mpicc");
	start();
	alice("mpicc -fopenmp -x c ranks.c.in -o ranks");
	submit(MPI_ON_ONE_HOST, "--template hybrid -c 3 -o hybrid.out -- ./ranks");
	await_end();
	assert_string_equal(alice("sort hybrid.out"),
			    "rank 0 sum 6 threads 3 on n1\nrank 1 sum 6 threads 3 on n1\n"
			    "rank 2 sum 6 threads 3 on n2\nrank 3 sum 6 threads 3 on n2\n");
	/* With no template, the program itself shows that it is for MPI. */
	submit(MPI_ON_ONE_HOST, "-N2 --ntasks-per-node=1 -c2 -o plain.out -- ./ranks");
	await_end();
	assert_string_equal(alice("sort plain.out"),
			    "rank 0 sum 1 threads 2 on n1\nrank 1 sum 1 threads 2 on n2\n");
}

static void torchrun_starts_on_each_node_with_one_rendezvous(void **state)
{
	start();
	alice("printf '#!/bin/sh\\necho $SLURMD_NODENAME $PET_NNODES $PET_RDZV_BACKEND \"$@\"\\n"
	      "echo $PET_RDZV_ENDPOINT >>endpoints\\n' >torchrun; chmod +x torchrun");
	submit("PATH=$PWD:$PATH", "--template pytorch -G 0 -o torch.out -- train.py --epochs 2");
	await_end();
	assert_string_equal(alice("sort torch.out; uniq endpoints | grep -c \"^$(hostname):2\""),
			    "n1 2 c10d train.py --epochs 2\nn2 2 c10d train.py --epochs 2\n1\n");
}

/* The gradients are 1 and 2, so only workers that average them reach -1.5. */
static void real_pytorch_trains_on_two_nodes(void **state)
{
	start();
	submit(text("PATH=%s:$PATH", getenv("BERTH_PYTORCH")),
	       "--template pytorch -G 0 -c 1 -o torch.out -- python3 train.py");
	await_end();
	assert_string_equal(alice("grep -o 'rank . of 2 weight [-0-9.]*' torch.out | sort"),
			    "rank 0 of 2 weight -1.5\nrank 1 of 2 weight -1.5\n");
	assert_string_equal(alice("grep -o 'on n[12]' torch.out | sort"), "on n1\non n2\n");
}

static void a_sweep_runs_each_row_and_no_cell(void **state)
{
	start();
	alice("printf '\\xef\\xbb\\xbfname;rate\\r\\n\"a;$(touch run)\";0,5\\r\\n"
	      "`touch run` *;\"\"\"q\"\"\"\\r\\n;\\r\\n\\r\\n' >rows.csv");
	submit("", "--csv rows.csv -N 2 -o 'row{task}.out' -- printf '%s|%s\\n' {name} {rate}");
	await_end();
	assert_string_equal(alice("cat row?.out; [[ ! -e run ]]"),
			    "a;$(touch run)|0,5\na;$(touch run)|0,5\n"
			    "`touch run` *|\"q\"\n`touch run` *|\"q\"\n");
}

/*
 * Slurm keeps a requeued job waiting for two minutes. A node refuses a launch in the second in
 * which it ended the job (22.05, slurm_cred_revoked), and the job is then lost.
 */
static void await_and_hasten_requeue(const char *id)
{
	await(text("[[ $(squeue -h -j %s -o %%T) == PENDING ]]", id));
	await(text("since=$(SLURM_TIME_FORMAT=%%s squeue -h -j %s -o %%V) && "
		   "((EPOCHSECONDS > since + 1))",
		   id));
	lab_shell(lab, "root", "scontrol update JobId=%s StartTime=now", id);
}

static void long_work_goes_on_after_the_time_limit(void **state)
{
	start();
	alice("printf '#!/bin/bash\\n#SBATCH -t 5:00:00 -N 2 -o long.out\\necho part $1\\n"
	      "srun ./resumes long\\necho finished\\n' >long.sh");
	alice("{ berth check --json long.sh || true; } | jq -er '.files[0].fixes[] | "
	      "select(.summary | test(\"3 parts of 2 hours\")).script' >parts.sh");

	const char *id = text_trim(text("%s", alice("sbatch --parsable parts.sh one")));

	await("[[ -s long.0.started && -s long.1.started ]]");
	/* The warning comes 5 minutes before the limit, so now it is due. */
	lab_shell(lab, "root", "scontrol update JobId=%s TimeLimit=5", id);
	await_and_hasten_requeue(id);
	await_end();
	assert_string_equal(alice("cat long.?.started long.?.done; grep '^part\\|^fini' long.out"),
			    "n1\nn2\nresumed after USR1\nresumed after USR1\n"
			    "part one\npart one\nfinished\n");
}

static void work_goes_on_after_each_kind_of_preemption(void **state)
{
	static const char *const queues[] = {"cancels", "requeues", "grace"};
	const char *ids[COUNT_OF(queues)];

	start();
	for (size_t i = 0; i < COUNT_OF(queues); i++) {
		ids[i] =
			submit("", text("--template checkpoint -p %s -c 1 --mem 1G -- ./resumes %s",
					queues[i], queues[i]));
		await(text("[[ -s %s.0.started ]]", queues[i]));
	}
	lab_shell(lab, "bob", "sbatch -o /dev/null -N 2 -n 16 --wrap true");
	/* Until then, a job that started again could be preempted before it has set its trap. */
	lab_await_no_jobs(lab, "-u bob");
	for (size_t i = 0; i < COUNT_OF(queues); i++) {
		await_and_hasten_requeue(ids[i]);
	}
	await_end();

	const char *done = alice("echo *.done");

	if (!text_equal(done, "cancels.0.done grace.0.done requeues.0.done\n")) {
		test_fail("only %s%s", done,
			  test_shell("cd %s && tail -n 30 home/alice/recipes/*.out "
				     "log/slurm{ctld,d-n?}.out",
				     lab)
				  .out);
	}
}

static void only_unfinished_work_is_requeued(void **state)
{
	start();

	const char *failed = submit("", "--parts 2 -- false");
	const char *array = submit("", "--parts 2 -a 1-2 -- ./resumes task{task}");

	await("[[ -s task1.0.started && -s task2.0.started ]]");
	/* The last task has the array's own id, which must not requeue the other. */
	alice(text("scancel --batch --signal=TERM %s_2", array));
	await_and_hasten_requeue(text("%s_2", array));
	await("[[ -s task2.0.done ]]");
	alice(text("[[ ! -e task1.0.checkpoint ]] && scancel %s_1", array));
	await_end();
	assert_contains(alice(text("scontrol show job %s_1", array)), "JobState=CANCELLED");
	assert_contains(alice(text("scontrol show job %s", failed)), "Restarts=0");
}

static void options_mean_what_they_mean_to_sbatch(void **state)
{
	static const char fixed[] =
		"-H -J same -N2 --ntasks-per-node=2 --cpus-per-task 2 --mem=1500 -t 90 -o %x.log "
		"-e 'my err' --mail-type=END,FAIL --mail-user=me@example.org --nice=7 -D /tmp "
		"--comment='a #b' --signal=B:USR1@90 --exclusive=user --no-requeue "
		"--begin=2099-01-01T10:00 --wrap 'srun true'";
	static const char show[] =
		"scontrol show job %s | grep -v SubmitLine= | "
		"tr ' ' '\\n' | grep -E '^(NumNodes|NumCPUs|"
		"CPUs/Task|MinMemory|TimeLimit|Std[OE]|Mail|Nice|WorkDir|Comment|#b|"
		"OverSub|Exclusive|Dependency|Requeue|StartTime|Priority|NtasksPer)'";

	start();

	/* A dependency that is met would go from a held job at slurmctld's next purge_old_job. */
	const char *gate = text_trim(text("%s", alice("sbatch --parsable -H --wrap true")));
	const char *options = text("-d afterok:%s %s", gate, fixed);
	const char *own = submit("", options);
	const char *real = text_trim(text("%s", alice(text("sbatch --parsable %s", options))));
	const char *shown = alice(replace_one(show, "%s", own, &test_arena));

	assert_contains(shown, "MinMemoryNode=1500M\n");
	assert_contains(shown, text("Dependency=afterok:%s(", gate));
	assert_string_equal(shown, alice(replace_one(show, "%s", real, &test_arena)));
	lab_empty(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(open_mpi_has_one_world_and_its_threads),
		cmocka_unit_test(torchrun_starts_on_each_node_with_one_rendezvous),
		cmocka_unit_test(a_sweep_runs_each_row_and_no_cell),
		cmocka_unit_test(long_work_goes_on_after_the_time_limit),
		cmocka_unit_test(work_goes_on_after_each_kind_of_preemption),
		cmocka_unit_test(only_unfinished_work_is_requeued),
		cmocka_unit_test(options_mean_what_they_mean_to_sbatch),
	};
	const struct CMUnitTest by_hand[] = {cmocka_unit_test(real_pytorch_trains_on_two_nodes)};

	return getenv("BERTH_PYTORCH") ? cmocka_run_group_tests(by_hand, NULL, NULL)
				       : cmocka_run_group_tests(tests, NULL, NULL);
}
