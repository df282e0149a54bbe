/* A Slurm job as one script, from a submit line without quotes and the job's record. */
#include "adapter/slurm/resubmit/restate.h"
#include "base/text.h"
#include "tests/support/test.h"

#include <string.h>

#define SCRIPT "#!/bin/bash\n#SBATCH -t 5\nrun \"$@\"\n"

/* A job that the controller has forgotten. */
struct scene {
	const char *line, *name;
	const char *tres;  /* as ReqTRES */
	const char *files; /* those that exist in /w, with "|" between */
	const char *script, *directory;
	struct native record;
	char *const *environment;
};

static struct restated restate(struct scene scene)
{
	struct job job = {.id = "7",
			  .name = text_or(scene.name, "job.sh"),
			  .queue = "main",
			  .account = "lab",
			  .directory = text_or(scene.directory, "/w"),
			  .wall_s = limit_of(5 * MINUTE_S, NULL)};
	struct job_origin origin = {.command = scene.line, .record = scene.record};
	struct words files = words_split(&test_arena, text_or(scene.files, "job.sh|prep.sh"), "|");

	native_add(&origin.record, &test_arena, "ReqTRES", text_or(scene.tres, "cpu=1,node=1"));

	struct words paths = slurm_script_paths(&job, &origin, &test_arena);

	for (size_t i = 0; i < paths.count; i++) {
		const char *name = text_after(paths.items[i], "/w/");
		const char *body =
			text("%s# %s\n", text_or(scene.script, SCRIPT), name ? name : "");

		if (name && words_contain(files, name)) {
			struct script_file file = {.path = paths.items[i], .text = body};

			*ARENA_PUSH(&test_arena, origin.files, origin.file_count) = file;
		}
	}
	return slurm_restate(&(struct facts){0}, &job, &origin, scene.environment, &test_arena);
}

static const char *sure(struct scene scene)
{
	struct restated restated = restate(scene);

	if (restated.doubt || !restated.script || restated.arguments_in_doubt) {
		test_fail("%s: %s", scene.line,
			  text_or(restated.doubt, "no script, or no arguments"));
	}
	return text("%sarguments: %s", restated.script,
		    words_join(&test_arena, restated.arguments, "|"));
}

static void the_record_settles_a_name_with_blanks(void **state)
{
	assert_string_equal(sure((struct scene){"sbatch -J my run -c 4 --mem 8G job.sh input1",
						"my run", .tres = "cpu=4,mem=8G,node=1"}),
			    "#!/bin/bash\n#SBATCH -t 5\n#SBATCH --job-name=\"my run\"\n"
			    "#SBATCH --cpus-per-task=4\n#SBATCH --mem=8G\nrun \"$@\"\n# job.sh\n"
			    "arguments: input1");
	assert_contains(sure((struct scene){"sbatch -J a \"b\" job.sh", .name = "a `b`"}),
			"--job-name=\"a \\\"b\\\"\"\n");
	assert_lacks(sure((struct scene){"sbatch -J a -c 4 job.sh", .name = "a -c 4"}), "cpus-per");
	assert_contains(sure((struct scene){"sbatch -vJ nm job.sh z", .name = "nm"}),
			"arguments: z");
}

static void values_with_blanks_are_kept_whole(void **state)
{
	assert_contains(sure((struct scene){.line = "sbatch --export=ALL,A=x y,B=2 job.sh"}),
			"--export=\"ALL,A=x y,B=2\"\n");
	assert_contains(sure((struct scene){.line = "sbatch -o out dir.txt job.sh"}),
			"--output=\"out dir.txt\"\n");
	assert_contains(
		sure((struct scene){"sbatch my job.sh", "my job.sh", .files = "my|my job.sh"}),
		"# my job.sh\n");
}

static void options_of_one_submission_are_left_out(void **state)
{
	const char *script =
		sure((struct scene){"sbatch -H -d afterok:3 --parsable --mem-per-cpu 2G job.sh",
				    .script = "#!/bin/sh\n#SBATCH --mem=1G\nrun\n"});

	assert_contains(script,
			"#!/bin/sh\n#SBATCH --mem-per-cpu=2G\n#SBATCH --job-name=job.sh\nrun");
}

static void another_script_is_never_taken(void **state)
{
	const char *comment = "sbatch --comment after prep.sh finished job.sh";

	assert_contains(sure((struct scene){"sbatch -J run prep.sh job.sh", .name = "run prep.sh"}),
			"# job.sh\n");
	assert_contains(sure((struct scene){.line = comment}), "# job.sh\n");
	assert_null(restate((struct scene){comment, .files = "prep.sh"}).script);
	assert_null(
		restate((struct scene){"sbatch --comment see prep.sh", .name = "sbatch"}).script);
	assert_null(restate((struct scene){"sbatch -J x --comment see prep.sh job.sh", .name = "x"})
			    .script);
	assert_contains(restate((struct scene){"sbatch job.sh", .name = "other"}).doubt,
			"may not be its script");
	assert_contains(sure((struct scene){"sbatch -D run1 job.sh", .directory = "/w/run1"}),
			"# job.sh\n");
}

static void what_cannot_be_settled_is_in_doubt(void **state)
{
	static const char *const lines[] = {
		"sbatch --export=ALL,OPTS=--lr 0.1 -v job.sh",
		"sbatch --export=ALL,OPTS=x -c 4 job.sh",
		"sbatch --export=ALL,LR job.sh",
		"sbatch --export-file=3 job.sh",
		"sbatch -c 4 job.sh",
		"sbatch -n1 : -n1 job.sh",
		"sbatch --export=ALL,A=x\ny job.sh",
	};

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		if (!restate((struct scene){.line = lines[i]}).doubt) {
			test_fail("no doubt about %s", lines[i]);
		}
	}
	assert_non_null(
		restate((struct scene){"sbatch --export=ALL,A=x -c 4 job.sh", .tres = "cpu=8",
				       .script = "#!/bin/sh\n#SBATCH -c 8\nrun\n"})
			.doubt);
	assert_true(restate((struct scene){.line = "sbatch job.sh a b"}).arguments_in_doubt);
	assert_true(restate((struct scene){.line = "sbatch job.sh  x"}).arguments_in_doubt);
}

static void a_wrapped_command_ends_where_the_record_says(void **state)
{
	assert_contains(sure((struct scene){"sbatch --wrap sleep 3 -c 4", "wrap", .tres = "cpu=4"}),
			"--cpus-per-task=4\n");
	assert_contains(sure((struct scene){"sbatch --wrap=head -n 5 x", .name = "wrap"}),
			"\n\nhead -n 5 x\n");
	assert_contains(
		sure((struct scene){"sbatch -n 4 --wrap mpirun -n 4 ./a", "wrap", .tres = "cpu=4"}),
		"\n\nmpirun -n 4 ./a\n");
	assert_non_null(
		restate((struct scene){"sbatch -c 8 --wrap bwa -c 4", "wrap", .tres = "cpu=8"})
			.doubt);
	assert_non_null(restate((struct scene){"sbatch --wrap cmake -D w2", .name = "wrap"}).doubt);
	assert_non_null(restate((struct scene){"sbatch --wrap a -J wrap", .name = "wrap"}).doubt);
	assert_non_null(restate((struct scene){"sbatch --wrap=ping -c 1", .name = "wrap"}).doubt);
}

static void the_request_is_held_against_the_record(void **state)
{
	struct scene scene = {"sbatch --mem=1G job.sh", .tres = "cpu=1,mem=6G,node=1"};

	native_add(&scene.record, &test_arena, "StdOut", "/logs/%j.txt");
	assert_contains(sure(scene), "--mem=6G\n");
	assert_contains(sure(scene), "--output=/logs/%j.txt\n");
	assert_contains(
		restate((struct scene){"sbatch job.sh", .tres = "cpu=1,node=1,gres/gpu=2"}).doubt,
		"had 2 GPUs");
}

static void todays_variables_do_not_change_the_job(void **state)
{
	static char *const environment[] = {"SBATCH_PARTITION=gpu", "SBATCH_ACCOUNT=lab",
					    "SBATCH_ARRAY_INX=1-9", "SBATCH_EXPORT=NONE", NULL};
	struct restated restated =
		restate((struct scene){"sbatch job.sh", .environment = environment});

	assert_string_equal(words_join(&test_arena, restated.variables, " "),
			    "SBATCH_ACCOUNT=lab SBATCH_EXPORT=NONE");
}

static void a_variable_from_the_shell_is_mentioned(void **state)
{
	struct restated restated = restate((struct scene){
		"sbatch job.sh", .script = "#!/bin/sh\nN=3\necho LR=$LR $N $HOME\n"});

	assert_contains(words_join(&test_arena, restated.notes, " "), "takes LR from this shell");
}

static void a_script_holds_arguments_only_for_a_shell(void **state)
{
	struct words arguments = words_split(&test_arena, "x$y|a b", "|");

	assert_string_equal(
		slurm_embed("#!/bin/sh\n#SBATCH -D sub\nrun\n", arguments, "/a b", &test_arena),
		"#!/bin/sh\n#SBATCH -D \"/a b/sub\"\nset -- 'x$y' 'a b'\nrun\n");
	assert_null(slurm_embed("#!/usr/bin/python3\npass\n", arguments, "/w", &test_arena));
}

static void a_very_long_line_is_given_up_on(void **state)
{
	struct buf line = {0};

	buf_add(&line, "sbatch --comment");
	for (int i = 0; i < 20000; i++) {
		buf_add(&line, " --x y");
	}
	assert_non_null(restate((struct scene){.line = buf_finish(&line, &test_arena)}).doubt);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_record_settles_a_name_with_blanks),
		cmocka_unit_test(values_with_blanks_are_kept_whole),
		cmocka_unit_test(options_of_one_submission_are_left_out),
		cmocka_unit_test(another_script_is_never_taken),
		cmocka_unit_test(what_cannot_be_settled_is_in_doubt),
		cmocka_unit_test(a_wrapped_command_ends_where_the_record_says),
		cmocka_unit_test(the_request_is_held_against_the_record),
		cmocka_unit_test(todays_variables_do_not_change_the_job),
		cmocka_unit_test(a_variable_from_the_shell_is_mentioned),
		cmocka_unit_test(a_script_holds_arguments_only_for_a_shell),
		cmocka_unit_test(a_very_long_line_is_given_up_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
