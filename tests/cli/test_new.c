/* berth new: its options, and the words after "--". */
#include "base/text.h"
#include "tests/support/fake.h"
#include "tests/support/script_run.h"

static struct ran new_at(const char *site, const char *options)
{
	return test_shell("HOME=%s berth --replay %s new %s", test_directory(), site, options);
}

static struct ran at_zaratan(const char *options)
{
	return new_at(CHECKER_FIXTURES "/sites/zaratan", options);
}

static const char *output_of(const char *options)
{
	struct checker checker = recorded_checker("zaratan");

	return script_run(&checker, at_zaratan(options).out, script_directory(), 2).out;
}

static void several_words_are_text_but_for_the_jobs_own_values(void **state)
{
	assert_string_equal(
		output_of(
			"-a 1-3 -c 4 -- show out_{task}.txt --seed={task} {cpus} 'a {task}' "
			"'r$SLURM_ARRAY_TASK_ID.x' '$((SLURM_ARRAY_TASK_ID + 1))' '$HOME' '*' ''"),
		"<out_2.txt><--seed=2><4><a 2><r2.x><3><$HOME><*><>\n");
	assert_string_equal(output_of("-n 2 -- 'V=a b' where"),
			    "0:work:host:a b\n1:work:host:a b\n");
	assert_string_equal(output_of("-n 2 -- show '$SLURM_PROCID'"), "<0>\n<1>\n");
	assert_string_equal(output_of("-- show V='a b' $'x\\ny'"), "<V=a b><x\ny>\n");
	assert_contains(test_shell("berth new --help").out, "{task}");
	assert_contains(test_shell("berth new --help").out, "{cpus}");
}

static void a_job_that_needs_an_array_is_not_sent_without_one(void **state)
{
	const char *fake = fake_new();
	struct ran ran = fake_shell(fake, "berth new --submit -- rm -r out/{task}");

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "--array");
	assert_int_equal(fake_calls(fake, "sbatch"), 0);
}

static void every_task_and_node_is_used_or_warned_of(void **state)
{
	assert_string_equal(output_of("-N 2 -G 2 -- show"), "<>\n<>\n");
	assert_string_equal(output_of("-n 3 -a 1-2 -- show {task}"), "<2>\n<2>\n<2>\n");
	assert_string_equal(output_of("-n 2 -G 2 -- show"), "<>\n<>\n");
	assert_contains(at_zaratan("-N 2 -- ./a").err, "once on each node");
	assert_contains(at_zaratan("--template gpu -N 2 -- ./a").err, "stay idle");
	assert_lacks(at_zaratan("--template gpu -N 2 -- mpirun ./a").err, "several-nodes");
	assert_contains(at_zaratan("--edit - -N 2 <<<$'#!/bin/sh\\n./a'").err, "stay idle");

	const char *script = at_zaratan("-N 2 -G 4 -- torchrun train.py").out;

	assert_contains(script, "export PET_RDZV_ENDPOINT=");
	assert_contains(script, "\nsrun torchrun train.py\n");
	assert_lacks(at_zaratan("-N 2 -G 4 -- torchrun --master_addr=x train.py").out, "PET_");
}

/* An a100 costs 48 SU an hour. */
static void gpus_are_a_total_as_for_sbatch(void **state)
{
	static const char *const cases[][3] = {
		{"-N 2 -G 2", "--gres=gpu:a100:1 ", "96 SU"},
		{"-N 2 --gpus 4", "--gres=gpu:a100:2 ", "192 SU"},
		{"-N 2 --gpus-per-node 2", "--gres=gpu:a100:2 ", "192 SU"},
		{"-N 2 -G 3", "--gpus=a100:3 ", "144 SU"},
		{"-n 4 -G 2", "--gpus=a100:2 ", "96 SU"},
		{"-n 4 --tasks-per-node 2 -G 2", "--gres=gpu:a100:1 ", "96 SU"},
		{"-G 4 --gpus-per-node 2", "--nodes=2 ", "192 SU"},
		{"-G 8", "--nodes=2 ", "384 SU"},
		{"-G h100:2", "--gres=gpu:h100:2 ", "288 SU"},
		{"--template gpu -N 2", "--gres=gpu:a100:1 ", "96 SU"},
		{"-G 4 --edit - <<<$'#!/bin/sh\\n#SBATCH -p gpu -N2 -t60 --gres=gpu:a100:1\\n'",
		 "--gres=gpu:a100:2", "192 SU"},
		{"-N 2 --edit - <<<$'#!/bin/sh\\n#SBATCH -p gpu -t60 --gres=gpu:a100:2\\n'",
		 "--gres=gpu:a100:2", "192 SU"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = at_zaratan(cases[i][0]);

		assert_contains(ran.out, cases[i][1]);
		assert_contains(ran.err, text("Costs %s", cases[i][2]));
	}
	assert_contains(at_zaratan("-N 2 -G 1").err, "this is the total");
	assert_int_equal(at_zaratan("-N 2 -G 1").status, 2);
	assert_int_equal(at_zaratan("-N 3 -G 4 --gpus-per-node 2").status, 2);
	assert_int_equal(at_zaratan("-G 2/rack").status, 2);
}

static void a_site_with_only_gres_gets_an_even_share(void **state)
{
	const char *site = recorded_copy("zaratan", "sed -i s/cons_tres/cons_res/ settings.txt");
	struct ran ran = new_at(site, "-n 4 -G 4 -c 64");

	assert_contains(ran.err, "expects it to run"); /* only a dry run could be sure */
	assert_contains(ran.out, "--nodes=2 ");
	assert_contains(ran.out, "--gres=gpu:a100:2 ");
	assert_contains(new_at(site, "-n 8 -G 2 -c 1").out, "--nodes=1 ");
	assert_contains(new_at(site, "-N 2 -G 3").err,
			"3 GPUs cannot be divided evenly over 2 nodes");
	assert_contains(new_at(site, "-N 1-2 -G 2").err, "a range of nodes");
}

static void a_template_of_format_1_counts_gpus_on_each_node(void **state)
{
	const char *fake = fake_new(), *directory = text("%s/home/.config/berth/templates", fake);

	test_shell("mkdir -p %s && cp tests/fixtures/stored-1/composer/*.yaml %s", directory,
		   directory);
	test_write(text("%s/total.yaml", directory), "format: 2\nfields: {nodes: 2, gpus: 2}\n");
	test_write(text("%s/each.yaml", directory),
		   "format: 2\nfields: {nodes: 2, gpus-per-node: 2}\n");

	static const char *const cases[][2] = {
		{"template", "(4 a100 GPUs"},	   {"draft", "(4 a100 GPUs"},
		{"template -N 3", "(6 a100 GPUs"}, {"template -G 2", "(2 a100 GPUs"},
		{"edited-script", "(4 a100 GPUs"}, {"total", "(2 a100 GPUs"},
		{"each", "(4 a100 GPUs"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_contains(fake_shell(fake, "berth new --template %s", cases[i][0]).err,
				cases[i][1]);
	}
}

/* The stand-in for conda has the hook's part in it: it activates base. */
static void a_shell_stays_in_its_conda_environment(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/bin/conda", fake), "#!/bin/sh\necho 'conda() { export "
					       "CONDA_DEFAULT_ENV=$2; }; conda activate base'\n");
	test_write(text("%s/home/.bashrc", fake), "eval \"$(conda shell.bash hook)\"\nown=kept\n");
	fake_instead(fake, "srun", "while [[ $1 == --* ]]; do shift; done; exec \"$@\"");
	assert_string_equal(
		fake_shell(fake,
			   "berth new --template shell --conda torch >shell.sh && setsid -w bash "
			   "shell.sh <<<'echo $CONDA_DEFAULT_ENV $own >seen' >/dev/null; cat seen")
			.out,
		"torch kept\n");
}

static void the_spellings_of_sbatch_keep_their_meaning(void **state)
{
	static const char *const cases[][2] = {
		{"--mem 4000", "--mem=4000M "},
		{"--mem=0", "--mem=0 "},
		{"--mem-per-cpu=500", "--mem-per-cpu=500M "},
		{"-t 90", "--time=01:30:00 "},
		{"-t 30:00", "--time=00:30:00 "},
		{"--gres=gpu:a100:2,scratch:1", "--gres=gpu:a100:2,scratch:1 "},
		{"--gres gpu", "--gres=gpu:a100:1 "},
		{"-n 2 --gpus-per-task=a100:1", "--gpus-per-task=a100:1 "},
		{"--mail-type END --mail-type=FAIL", "--mail-type=END,FAIL\n"},
		{"--output=%x-%j.txt", "--output=%x-%j.txt "},
		{"-o run.log", "--output=run.log "},
		{"--exclusive", "--exclusive "},
		{"--exclusive=user --nice", "--exclusive=user\n#SBATCH --nice\n"},
		{"-a 1-2 -e e{task}", "--error=e%a\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_contains(at_zaratan(text("%s -- a", cases[i][0])).out,
				text("#SBATCH %s", cases[i][1]));
	}
	assert_lacks(at_zaratan("-G 1 --cpus-per-gpu 2 -- a").out, "--cpus-per-task");
	assert_contains(at_zaratan("-n 2 --wrap 'a; b'").out, "\na; b\n");
	assert_contains(at_zaratan("--template shell --mail-type=BEGIN").out, "--mail-type=BEGIN");
	assert_contains(at_zaratan("--mem 16 -- a").err, "16M or 16G");
	assert_contains(at_zaratan("--mem 1G --mem-per-cpu 1G -- a").err, "give the memory once");
	assert_contains(at_zaratan("--signal=soon -- a").err, "B:USR1@300");
	assert_contains(at_zaratan("--comment $'x\\nreboot' -- a").err, "one line");
}

static void options_and_parts_are_added_to_a_script(void **state)
{
	const char *path = text("%s/old.sh", test_directory());

	test_write(path, "#!/bin/bash\n#SBATCH --gres=gpu:1 --mail-type=END -t 60\nwork\n");

	const char *out =
		at_zaratan(text("--edit %s --mail-type=FAIL --gres=scratch:2 --parts 3", path)).out;

	assert_contains(out, "--gres=gpu:1,scratch:2\n");
	assert_contains(out, "--mail-type=FAIL\n");
	assert_lacks(out, "=END");
	assert_contains(out, "--signal=B:TERM@300\n");
	assert_contains(out, "max_parts=3 ");
	assert_contains(out, "\nwork\n");
}

static void the_commands_of_a_job_in_parts_are_still_checked(void **state)
{
	const char *fake = fake_new();

	assert_contains(fake_shell(fake, "berth new --parts 2 -- ./typo").err, "missing-program");
	assert_lacks(fake_shell(fake, "berth new --parts 2 -- 'date | tee x'").err, "warning");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_spellings_of_sbatch_keep_their_meaning),
		cmocka_unit_test(the_commands_of_a_job_in_parts_are_still_checked),
		cmocka_unit_test(options_and_parts_are_added_to_a_script),
		cmocka_unit_test(several_words_are_text_but_for_the_jobs_own_values),
		cmocka_unit_test(a_job_that_needs_an_array_is_not_sent_without_one),
		cmocka_unit_test(every_task_and_node_is_used_or_warned_of),
		cmocka_unit_test(gpus_are_a_total_as_for_sbatch),
		cmocka_unit_test(a_site_with_only_gres_gets_an_even_share),
		cmocka_unit_test(a_template_of_format_1_counts_gpus_on_each_node),
		cmocka_unit_test(a_shell_stays_in_its_conda_environment),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
