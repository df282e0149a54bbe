/* berth convert, between every two schedulers, with none installed. */
#include "base/text.h"
#include "convert/convert.h"
#include "tests/support/fake.h"

#include <string.h>

/* One job in each scheduler's words. */
static const struct sample {
	const char *scheduler, *index_variable, *file;
} samples[] = {
	{"slurm", "SLURM_ARRAY_TASK_ID",
	 "#!/bin/bash\n#SBATCH -J fit -c 4 --mem=8G --gres=gpu:2 -t 2:30:00 -a 0-9%3\n"
	 "/bin/echo task \"$SLURM_ARRAY_TASK_ID\"\n"},
	{"pbs", "PBS_ARRAY_INDEX",
	 "#!/bin/bash\n#PBS -N fit -J 0-9%3\n#PBS -l "
	 "select=1:ncpus=4:ngpus=2:mem=8gb,walltime=2:30:00\n"
	 "/bin/echo task ${PBS_ARRAY_INDEX}\n"},
	{"torque", "PBS_ARRAYID",
	 "#!/bin/bash\n#PBS -N fit -t 0-9%3\n#PBS -l "
	 "nodes=1:ppn=4:gpus=2,mem=8gb,walltime=2:30:00\n"
	 "/bin/echo task $((PBS_ARRAYID))\n"},
	{"condor", "TASK_ID",
	 "batch_name = fit\nexecutable = /bin/echo\narguments = task $(Process)\nrequest_cpus = 4\n"
	 "request_memory = 8GB\nrequest_gpus = 2\nallowed_execute_duration = 9000\n"
	 "max_materialize = 3\nqueue 10\n"},
};

static struct ran converted(const char *file, const char *options)
{
	const char *directory = test_directory();

	test_write(text("%s/job", directory), file);
	return test_shell(
		"cd %s; touch data.csv; HOME=$PWD PATH=${PATH%%%%:*} berth convert job %s",
		directory, options);
}

static struct request read_as(const char *scheduler, const char *file)
{
	struct checker checker = {.adapter = adapter_find(scheduler), .arena = &test_arena};

	return advice_read(&checker, file, strlen(file));
}

static const char *output_of(const char *script, const char *variables)
{
	return test_shell("env PBS_O_WORKDIR=/ %s bash -c %s", variables, test_quote(script)).out;
}

static void every_pair_keeps_the_request_and_the_index(void **state)
{
	for (const struct sample *from = samples; from < samples + COUNT_OF(samples); from++) {
		for (const struct sample *to = samples; to < samples + COUNT_OF(samples); to++) {
			struct ran ran = converted(from->file, text("--to %s", to->scheduler));
			struct request request = read_as(to->scheduler, ran.out);

			assert_int_equal(ran.status, 0);
			assert_lacks(ran.err, "not converted");
			assert_string_equal(convert_recognise(ran.out)->name, to->scheduler);
			assert_string_equal(request.name, "fit");
			assert_string_equal(request.array, "0-9%3");
			assert_int_equal(request_processes(&request) * request.cpus_per_task, 4);
			assert_int_equal(request.memory.bytes, 8 * GIB);
			assert_int_equal(request.gpus.count, 2);
			assert_int_equal(request.wall_s, 9000);
			assert_string_equal(
				output_of(request.body, text("%s=7", to->index_variable)),
				"task 7\n");
		}
	}
}

static void what_does_not_carry_over_is_listed(void **state)
{
	struct ran ran =
		converted("#!/bin/bash\n#SBATCH -N 2 --qos=high -L matlab:1 -C 'a|b' -p big\n"
			  "srun -n 1 ./a.out $SLURM_PROCID\n",
			  "--to condor");
	static const char *const omissions[] = {
		"nodes 2",   "QOS high",      "--licenses=matlab:1", "--constraint=a|b",
		"queue big", "$SLURM_PROCID", "the command srun"};

	for (size_t i = 0; i < COUNT_OF(omissions); i++) {
		assert_contains(ran.err, text("  %s: ", omissions[i]));
	}
	ran = converted(
		"executable = a\nrequest_disk = 1GB\nrequirements = HasAVX\nqueue x in (1a, 2b)\n",
		"--to slurm --json");
	assert_contains(ran.out, "\"what\": \"disk 1G\"");
	assert_contains(ran.out, "\"what\": \"requirements = HasAVX\"");
	assert_contains(ran.out, "\"what\": \"the list of jobs\"");
}

static void several_nodes_keep_their_layout(void **state)
{
	const char *torque = "#!/bin/bash\n#PBS -l nodes=2:ppn=12:gpus=2,mem=80gb -m ae -M "
			     "me@x.org\nmpirun ./a\n";
	const char *slurm = converted(torque, "--to slurm").out;

	assert_contains(slurm, "--ntasks-per-node=12");
	assert_contains(slurm, "--mem=40G");
	assert_contains(slurm, "--mail-type=END,FAIL");
	assert_contains(
		converted(slurm, "--to pbs").out,
		"-l select=2:ncpus=12:mpiprocs=12:ngpus=2:mem=40gb\n#PBS -l place=scatter\n");
}

static void what_the_new_scheduler_lacks_the_script_supplies(void **state)
{
	const char *listed = "#!/bin/bash\n#SBATCH -a 2,3,11 -n 2 -c 5\necho $SLURM_ARRAY_TASK_ID "
			     "$SLURM_CPUS_PER_TASK\n";
	const char *foreign = "#!/usr/bin/awk -f\n#SBATCH -c 3\nBEGIN { print "
			      "ENVIRON[\"SLURM_CPUS_PER_TASK\"] }\n";

	assert_string_equal(output_of(converted(listed, "--to pbs").out, "PBS_ARRAY_INDEX=3"),
			    "11 5\n");
	assert_string_equal(
		output_of(read_as("condor", converted(foreign, "--to condor").out).body, ""),
		"3\n");
	assert_contains(
		converted("#!/bin/bash\n#SBATCH -c 1\nwc data.csv other.csv\n", "--to condor").out,
		"transfer_input_files = data.csv\n");
}

static void comments_and_expansions_are_kept_whole(void **state)
{
	const char *script =
		converted("#!/bin/bash\n# prints the date twice\n#SBATCH -c 2\ndate\n", "--to pbs")
			.out;

	assert_contains(script, "\n# prints the date twice\n");
	assert_contains(
		converted("#SBATCH -c 2\necho ${runtime#0} $SLURM_JOB_ID\n", "--to pbs").out,
		"echo ${runtime#0} $PBS_JOBID\n");
	assert_contains(converted("#!/bin/sh\n#SBATCH -e 9%%a-%j.err\ndate\n", "--to condor").out,
			"error = 9%a-$(Cluster).$(Process).err\n");
}

static void a_site_gets_its_own_queue_and_has_its_say(void **state)
{
	const char *job = "#!/bin/bash\n#SBATCH -p other -A mine --gres=gpu:%d\ndate\n";
	struct ran ran = converted(text(job, 2), "--site ccr");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "#PBS -q gpu\n");
	assert_contains(ran.err, "account mine");
	assert_int_equal(converted(text(job, 3), "--site ccr").status, 1);
}

static void a_file_is_read_as_people_save_it(void **state)
{
	assert_string_equal(
		converted("\xef\xbb\xbf#!/bin/bash\r\n#SBATCH -c 2\r\ndate", "--to pbs").out,
		converted("#!/bin/bash\n#SBATCH -c 2\ndate\n", "--to pbs").out);
	assert_contains(converted("#!/bin/bash\ndate\n", "--to pbs").err, "--from");
	assert_int_equal(converted("#!/bin/bash\ndate\n", "--to pbs --from slurm").status, 0);
	assert_int_equal(converted(samples[0].file, "--to lsf").status, 2);
}

static const char *task_output(const char *file, int index)
{
	struct ran ran = converted(file, "--to slurm");

	assert_int_equal(ran.status, 0);
	assert_lacks(ran.err, "not converted");
	return output_of(ran.out, text("SLURM_ARRAY_TASK_ID=%d", index));
}

/* Each output is what condor_submit -dry-run gives the job of that index. */
static void each_task_keeps_its_own_values(void **state)
{
	static const struct {
		const char *lines;
		int index;
		const char *output;
	} cases[] = {
		{"n = $(Process)+1\narguments = $INT(n)\nqueue 3", 2, "3\n"},
		{"n = $(Process)*10+5\narguments = -s$INT(n).x $INT(n,%06d)\nqueue 50000", 4321,
		 "-s43215.x 043215\n"},
		{"n = 9-$(Process)\narguments = $INT(n) 1$(Process)/$(Step)\nqueue 12", 11,
		 "-2 111/11\n"},
		{"n = $(Process)*$(Process)\narguments = $INT(n)\nqueue 5", 4, "16\n"},
		{"kinds = a,b,c\narguments = $CHOICE(Process,kinds)\nqueue 3", 1, "b\n"},
		{"task = $(Process) + 5\narguments = $(Process) $INT(task)\nqueue 3", 6, "1 6\n"},
		{"arguments = $(Process) $(task)\nqueue task in (4 9 2)", 2, "2 2\n"},
		{"shell = echo $(Process) $A\nenvironment = \"A=x$(Process)\"\nqueue 3", 2,
		 "2 x2\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_string_equal(
			task_output(text("executable = /bin/echo\n%s\n", cases[i].lines),
				    cases[i].index),
			cases[i].output);
	}
}

static void each_task_runs_in_its_initialdir(void **state)
{
	const char *top = test_directory();
	const char *file = "executable = here\nn = $(Process)+1\ninitialdir = run%s\n"
			   "output = out.txt\nerror = e$(Cluster)\nqueue 3\n";
	const char *plain = converted(text(file, "$(Process)"), "--to slurm").out;

	test_write(text("%s/here", top), "#!/bin/sh\nbasename \"$PWD\"\n");
	assert_contains(plain, "--output=run%a/out.txt");
	assert_contains(plain, "--error=run%a/e%A");
	assert_string_equal(test_shell("cd %s; mkdir run2; SLURM_ARRAY_TASK_ID=2 bash -c %s", top,
				       test_quote(plain))
				    .out,
			    "run2\n");
	assert_string_equal(
		test_shell("cd %s; PBS_O_WORKDIR=$PWD PBS_ARRAY_INDEX=1 bash -c %s >/dev/null; cat "
			   "run2/out.txt",
			   top, test_quote(converted(text(file, "$INT(n)"), "--to pbs").out))
			.out,
		"run2\n");
}

static void what_makes_it_another_job_is_bad_news(void **state)
{
	static const char *const lines[] = {
		"request_memory = $(Process)*1000+1000", "request_cpus = ProcId + 1",
		"arguments = $RANDOM_INTEGER(1,99)", "initialdir = $ENV(HOME)/run"};

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct ran ran =
			converted(text("executable = a\n%s\nqueue 3\n", lines[i]), "--to slurm");

		assert_int_equal(ran.status, 1);
		assert_contains(ran.err, lines[i]);
	}
	assert_contains(
		converted(text("executable = a\n%s\nqueue 3\n", lines[0]), "--to slurm").out,
		"--mem=3000M");
	assert_int_equal(
		converted("executable = /bin/echo\nn = $(Process) % 7\narguments = $INT(n)\n"
			  "queue 9000\n",
			  "--to slurm")
			.status,
		1);
	assert_int_equal(converted("#!/bin/sh\n#SBATCH -N 2 -G 3\ndate\n", "--to pbs").status, 1);
}

static void a_variable_that_is_gone_is_never_used_empty(void **state)
{
	static const char *const cases[][3] = {
		{"pbs", "echo rm $SLURM_TMPDIR/*", ""},
		{"pbs", "d=$(echo \"${SLURM_TMPDIR}\"); echo rm $d/x", ""},
		{"pbs", "sh -c 'echo rm $SLURM_TMPDIR/x'", ""},
		{"pbs", "echo $((SLURM_PROCID + 1))", ""},
		{"pbs", "[ -n \"$SLURM_TMPDIR\" ] || echo none; echo rm $SLURM_TMPDIR/x", "none\n"},
		{"pbs", "echo ${SLURM_TMPDIR:-/own}/x # not $SLURM_TMPDIR", "/own/x\n"},
		{"pbs", "SLURM_TMPDIR=/own; echo $SLURM_TMPDIR/x", "/own/x\n"},
		{"condor", "echo a:$NO_SUCH; echo rm \"$NO_SUCH\"/x", "a:\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = converted(text("#!/bin/bash\n#SBATCH -c 1\n%s\n", cases[i][1]),
					   text("--to %s", cases[i][0]));

		assert_string_equal(output_of(read_as(cases[i][0], ran.out).body, ""), cases[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_pair_keeps_the_request_and_the_index),
		cmocka_unit_test(what_does_not_carry_over_is_listed),
		cmocka_unit_test(several_nodes_keep_their_layout),
		cmocka_unit_test(what_the_new_scheduler_lacks_the_script_supplies),
		cmocka_unit_test(comments_and_expansions_are_kept_whole),
		cmocka_unit_test(a_site_gets_its_own_queue_and_has_its_say),
		cmocka_unit_test(each_task_keeps_its_own_values),
		cmocka_unit_test(each_task_runs_in_its_initialdir),
		cmocka_unit_test(what_makes_it_another_job_is_bad_news),
		cmocka_unit_test(a_variable_that_is_gone_is_never_used_empty),
		cmocka_unit_test(a_file_is_read_as_people_save_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
