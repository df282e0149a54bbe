/* The composer's files, drafts and submissions, against the stand-in for Slurm. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#define FIRST_JOB "see What kind of work\nkeys Enter\ntype ./simulate\nsee Would run\n"

static struct screen *open_composer(const char *fake, const char *before)
{
	fake_add_program(fake, "simulate");
	return screen_start(80, 24, fake_command(fake, text("%s exec berth new", before)));
}

static const char *home_file(const char *fake, const char *name)
{
	return test_read(text("%s/home/%s", fake, name));
}

/* The first reading of each source may come at any time; the long poll rules out a second. */
static void typing_never_calls_the_scheduler(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(
		fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
		      ">.config/berth/site.yaml;");

	screen_play(screen, FIRST_JOB);
	screen_play(screen, "keys Tab\ntype 900\nsee Would be refused\nkeys ^U 8\nsee Costs 8 "
			    "SU\nkeys Tab Tab\ntype 3\nsee add a unit\ntype h\nsee Costs 24 SU");
	screen_quit(screen);
	assert_int_equal(fake_calls(fake, "dry-run") + fake_calls(fake, "sbatch"), 0);
	assert_in_range(fake_calls(fake, "squeue"), 0, 2); /* own jobs, and all for the forecast */
	assert_in_range(fake_calls(fake, "sacct"), 0,
			5); /* three spans, the details, and past waits */
	assert_string_equal(fake_shell(fake, "sort ../calls | uniq -d").out, "");
}

static void no_file_is_overwritten_unasked(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake, "echo precious >job.sh;");

	screen_play(screen, FIRST_JOB
		    "keys ^S Enter\nsee That file exists\nkeys Enter\ngone That file exists");
	assert_string_equal(home_file(fake, "job.sh"), "precious\n");
	screen_play(screen, "type /nonexistent/a.sh\nkeys Enter\nsee No such file\nkeys ^U\ntype "
			    "job.sh\nkeys Enter y\nsee Saved job.sh");
	assert_contains(home_file(fake, "job.sh"), "\n./simulate\n");
	screen_quit(screen);
}

static void a_draft_survives_a_dropped_connection(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake, "");

	screen_play(screen, FIRST_JOB "type  --größe \"a: b\"\nsee a: b");
	screen_hang_up(screen);
	screen_finish(screen);
	assert_contains(fake_shell(fake, "cat .local/state/berth/draft*.yaml").out, "a: b");
	screen = open_composer(fake, "");
	screen_play(screen, "see Continue your draft\nkeys Enter Enter\nsee Review\nsee "
			    "./simulate --größe \"a: b\"");
	screen_quit(screen);
}

static void a_home_that_cannot_be_written_is_reported_and_loses_nothing(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake, "touch .local;");

	screen_play(screen, FIRST_JOB "see cannot make the directory");
	screen_quit(screen);
	screen = open_composer(fake, "");
	screen_play(screen, "see Continue your draft\nsee ./simulate");
	screen_quit(screen);
}

static void editing_a_script_keeps_all_else(void **state)
{
	const char *fake = fake_new(),
		   *script = "#!/bin/bash\n# Mine.\n#SBATCH --mail-type=END\n#SBATCH "
			     "--time=%s\n\n\tfor i in 1 2; do :; done\n";

	test_write(text("%s/home/old.sh", fake), text(script, "5-00:00:00"));
	struct screen *screen =
		screen_start(80, 24, fake_command(fake, "exec berth new --edit old.sh"));

	screen_play(screen, "see Would never start\nclick 5 11\nsee The job is stopped\ntype "
			    "2h\nsee Would run\nkeys ^S Enter y\nsee Saved old.sh");
	assert_string_equal(home_file(fake, "old.sh"), text(script, "02:00:00"));
	screen_quit(screen);
}

static void the_editor_gets_the_script_and_the_form_its_changes(void **state)
{
	struct screen *screen = open_composer(fake_new(), "EDITOR='sed -i s/mem=4G/mem=12G/'");

	screen_play(screen, FIRST_JOB "keys ^X\nsee Memory    12G\nsee ./simulate");
	screen_quit(screen);
}

static void a_form_can_be_kept_as_a_template(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake, "");

	screen_play(screen, FIRST_JOB "keys Tab 3 ^T\ntype nightly\nkeys Enter\nsee Saved the "
				      "template\nkeys Esc\nsee Enter edit\nkeys n\nsee nightly");
	screen_quit(screen);
	assert_contains(fake_shell(fake, "berth new --template nightly").out, "--cpus-per-task=3");
}

static void modules_are_looked_for_once_and_offered(void **state)
{
	const char *fake = fake_new();
	struct screen *screen =
		open_composer(fake, "mkdir -p m/cuda; touch m/cuda/12.4.lua; MODULEPATH=$HOME/m");

	screen_play(screen, FIRST_JOB "click 5 11\ntype cu\nsee cuda");
	test_shell("rm -r %s/home/m", fake);
	screen_play(screen, "type da/\nkeys Right\nsee module load cuda/12.4");
	screen_play(screen, "keys ^U\ngone module load\ntype cud\nkeys Tab\nsee module load cuda\n"
			    "keys Tab\nsee A conda environment");
	assert_lacks(screen_text(screen), "12.4");
	screen_quit(screen);
}

static void the_gpu_form_asks_for_software_early_and_tab_completes(void **state)
{
	struct screen *screen = open_composer(
		fake_new(), "mkdir -p m/cuda m/miniforge .conda; touch m/{cuda,miniforge}/1.lua; "
			    "unset CONDA_EXE; "

			    "echo /opt/envs/torch >.conda/environments.txt; MODULEPATH=$HOME/m");

	screen_play(screen,
		    "see What kind\nkeys Down Down Down Enter\ntype true\nkeys Tab Tab\n"
		    "type h1\nsee Tab complete\nkeys Tab\nsee gpu:h100:1\n"
		    "keys Tab\ntype cu\nsee Modules   cuda\nkeys Tab\nsee module load cuda\n"
		    "keys Tab\ntype to\nsee Conda env torch\nkeys Tab\nsee conda activate torch\n"
		    "see Add miniforge to the modules");
	screen_quit(screen);
}

static void only_a_launcher_goes_without_one(void **state)
{
	const char *fake = fake_new();

	assert_contains(fake_shell(fake, "berth new --template mpi -- mpi_hello").out,
			"\nsrun mpi_hello\n");
	assert_contains(fake_shell(fake, "berth new --template mpi -- /opt/bin/mpirun a").out,
			"\n/opt/bin/mpirun a\n");
}

static void a_template_may_say_yes_as_yaml_does(void **state)
{
	const char *fake = fake_new(),
		   *path = text("%s/home/.config/berth/templates/own.yaml", fake);

	test_shell("mkdir -p %s/home/.config/berth/templates", fake);
	test_write(path, "format: 1\nfields: {requeue: true, whole-nodes: Yes, caches: False}\n");
	assert_contains(fake_shell(fake, "berth new --template own -- ls").out, "--requeue");
	test_write(path, "format: 1\nfields: {caches: scratch}\n");
	assert_contains(fake_shell(fake, "berth new --template own -- ls").err, "type yes or no");
}

static void an_interactive_job_gets_the_terminal_and_gives_it_back(void **state)
{
	const char *fake = fake_new();
	struct screen *screen = open_composer(fake, "");

	screen_play(screen, "see Notebook\nkeys End Up Enter\nsee Would run\nkeys Enter Enter\nsee "
			    "on a node>\ntype exit\nkeys Enter\nsee interactive job has ended");
	assert_string_equal(test_read(text("%s/typed", fake)), "exit\n");
	screen_quit(screen);
}

static void a_submission_that_timed_out_is_not_tried_again(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "sbatch",
		     "echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1");
	struct screen *screen = open_composer(fake, "");

	screen_play(screen, FIRST_JOB "keys Enter Enter\nsee outcome unknown\nkeys Enter Enter "
				      "Enter Enter 2\nsee NODES OR REASON");
	screen_quit(screen);
	assert_int_equal(fake_calls(fake, "sbatch"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typing_never_calls_the_scheduler),
		cmocka_unit_test(no_file_is_overwritten_unasked),
		cmocka_unit_test(a_draft_survives_a_dropped_connection),
		cmocka_unit_test(a_home_that_cannot_be_written_is_reported_and_loses_nothing),
		cmocka_unit_test(editing_a_script_keeps_all_else),
		cmocka_unit_test(the_editor_gets_the_script_and_the_form_its_changes),
		cmocka_unit_test(a_form_can_be_kept_as_a_template),
		cmocka_unit_test(modules_are_looked_for_once_and_offered),
		cmocka_unit_test(the_gpu_form_asks_for_software_early_and_tab_completes),
		cmocka_unit_test(only_a_launcher_goes_without_one),
		cmocka_unit_test(a_template_may_say_yes_as_yaml_does),
		cmocka_unit_test(an_interactive_job_gets_the_terminal_and_gives_it_back),
		cmocka_unit_test(a_submission_that_timed_out_is_not_tried_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
