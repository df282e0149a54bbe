/* Sweeps, work in parts, and the options that have no field. */
#include "adapter/script_text.h"
#include "base/text.h"
#include "compose/compose.h"
#include "compose/draft_yaml.h"
#include "tests/support/condor.h"
#include "tests/support/pbs_scene.h"
#include "tests/support/script_run.h"

#include <string.h>

static struct checker slurm, pbs, torque, condor;

static int make_checkers(void **state)
{
	slurm = recorded_checker("zaratan");
	pbs = scene_checker("openpbs", "users", "");
	torque = scene_checker("torque", "users", "");
	condor = condor_checker(NULL);
	return 0;
}

/* FIELDS is YAML, as "time: 1h, parts: 3". */
static struct draft draft_of(const struct checker *checker, const char *fields, const char *command)
{
	const char *yaml = text("format: 2\nfields: {%s}\n", fields);
	struct draft draft = {0};
	struct error err;

	if (!draft_from_yaml(&draft, "test", yaml, strlen(yaml), &err)) {
		test_fail("%s", err.text);
	}
	draft.rules = checker->adapter->rules;
	draft_set(&draft, FIELD_COMMAND, command);
	return draft;
}

static struct composition composed(const struct checker *checker, const char *fields,
				   const char *command)
{
	struct draft draft = draft_of(checker, fields, command);
	struct composition made = draft_compose(checker, &draft);

	draft_fini(&draft);
	return made;
}

static const char *fault_of(struct composition made)
{
	return made.first_fault ? made.faults[made.first_fault] : "no fault";
}

static struct composition swept(const struct checker *checker, const char *csv, const char *fields,
				const char *command)
{
	const char *path = text("%s/rows.csv", test_directory());

	test_write(path, csv);
	return composed(checker, text("csv: '%s', %s", path, fields), command);
}

static const char *task_output(const struct checker *checker, struct composition made, int index)
{
	assert_string_equal(fault_of(made), "no fault");
	return script_run(checker, made.script, script_directory(), index).out;
}

static void a_file_is_read_however_it_was_saved(void **state)
{
	static const char *const files[] = {
		"a,b\n1,x\n\"0,5\",y z\n",
		"\xef\xbb\xbf\"a\",b\r\n1,x\r\n\"0,5\",y z\r\n\r\n\r\n",
		"a;b\r\n1;x\r\n0,5;y z\r\n;\r\n",
		"a\tb\r1\tx\r0,5\ty z",
		"sep=|\na|b\n1|x\n0,5|y z\n",
		"\n,,\n\"a\",\"b\",\n1,x,\n,,\n\"0,5\",\"y z\",\n",
		"A,B\n1,x\n\"0,5\",y z\n",
		"a, b\n1, x\n\"0,5\", y z \n",
		",a,b\n0,1,x\n1,\"0,5\",y z\n",
		"a;b;size (x,y,z,t)\n1;x;3\n0,5;y z;4\n",
	};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct composition made = swept(&slurm, files[i], "", "show {a} --b={b}");

		assert_string_equal(task_output(&slurm, made, 2), "<0,5><--b=y z>\n");
		assert_string_equal(made.request.array, "1-2");
	}
}

static void cells_stay_text_on_every_scheduler(void **state)
{
	static const char csv[] =
		"PATH,my col,task\nx,y,z\n"
		"\"$(show run) `show run`; * 'a' \"\"b\"\" \\\",\"1\n#PBS -h\xe9\",\n";
	const char *cell = "$(show run) `show run`; * 'a' \"b\" \\";
	const struct checker *const checkers[] = {&slurm, &pbs, &torque, &condor};

	for (size_t i = 0; i < COUNT_OF(checkers); i++) {
		struct composition made =
			swept(checkers[i], csv, "",
			      "show {PATH} \"d {PATH}\" 's {PATH}' {my col} {task}");

		assert_string_equal(task_output(checkers[i], made, 2),
				    text("<%s><d %s><s %s><1\n#PBS -h\xe9><>\n", cell, cell, cell));
	}
	assert_string_equal(task_output(&slurm,
					swept(&slurm, csv, "container: image.sif",
					      "cd run1 && show {PATH} | cat"),
					2),
			    text("<%s>\n", cell));
}

static void a_cell_that_could_be_run_is_refused(void **state)
{
	static const char csv[] = "n,text\n1,a\n2,a[$(show run)]\n";
	static const char *const in_code[] = {
		"bash -c 'show {text}'",       "srun sh -ec \"show {text}\"",
		"python3 -uc 'print({text})'", "show $(({text} + 1))",
		"[[ {text} -eq 1 ]]",	       "eval show {text}x",
		"awk 'BEGIN {print {text}}'",  "bash <<'END'\nshow {text}\nEND",
		"echo show {text} | sh",       "show \"$(sh -c 'show {text}')\"",
	};

	for (size_t i = 0; i < COUNT_OF(in_code); i++) {
		assert_contains(fault_of(swept(&slurm, csv, "", in_code[i])), "where row 3 of");
	}
	assert_contains(fault_of(swept(&slurm, csv, "", "{n} x")), "would be run");
	assert_contains(fault_of(swept(&slurm, csv, "", "bash -c {n}")), "would be run");
	assert_string_equal(fault_of(swept(&slurm, csv, "", "python fit.py -c {text}")),
			    "no fault");
	assert_string_equal(task_output(&slurm, swept(&slurm, csv, "", "show $(({n} + 1))"), 2),
			    "<3>\n");
	assert_string_equal(
		task_output(&slurm, swept(&slurm, csv, "", "bash -c 'show \"$0\"' {text}"), 2),
		"<a[$(show run)]>\n");
}

static void a_bad_sweep_says_where(void **state)
{
	static const char *const cases[][4] = {
		{"a,b\n1,2\n1,2,3\n", "", "show {a}", "row 3 has 3 cells, but row 1 names 2"},
		{"a,b\n1,2\n1\n", "", "show {b}", "row 3 has no cell for {b}"},
		{"a,b\n\"1,2\n3,4\n", "", "show {a}", "a quote in row 2 is never closed"},
		{"a,b\n", "", "show {a}", "no rows"},
		{"", "", "show {a}", "first row"},
		{"a,a\n1,2\n", "", "show {a}", "two columns named a"},
		{"a,b\n1,2\n", "", "show {a} {c}", "no column {c}; its first row names {a} {b}"},
		{"a,b\n1,2\n", "", "show", "uses no column"},
		{"a\n1\n2\n", "array: 0-1", "show {a}", "are 1-2"},
		{"a\n1\n2\n", "log: '{a}.out'", "show {a}", "cannot use a column"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_contains(fault_of(swept(&slurm, cases[i][0], cases[i][1], cases[i][2])),
				cases[i][3]);
	}
	assert_contains(fault_of(composed(&slurm, "csv: none.csv", "show {a}")),
			"no file none.csv");
	assert_string_equal(swept(&slurm, "a\n1\n2\n3\n", "array: '%2'", "show {a}").request.array,
			    "1-3%2");
}

static void an_odd_cell_gets_a_note(void **state)
{
	static const char *const cases[][2] = {
		{"a\nkg\n1\n2\n", "In row 2 of"},
		{"a\n1\n2\n#DIV/0!\n", "'#DIV/0!', which is not a number"},
		{"a;b\n0,5;1\n", "has a comma"},
		{"a\nx\nTotal\n", "totals"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct check_result remarks =
			swept(&slurm, cases[i][0], "", "show {a}").remarks.result;

		assert_int_equal(remarks.finding_count, 1);
		assert_contains(remarks.findings->message, cases[i][1]);
	}
	assert_int_equal(swept(&slurm, "a\n1e-3\n2\n", "", "show {a}").remarks.result.finding_count,
			 0);
}

/* Its clock jumps to the end once the program has started. */
static struct ran run_pbs_part(const char *directory, const char *script)
{
	test_write(text("%s/part", directory), script);
	test_write(text("%s/clock", directory),
		   "sleep() { [[ ! -e w.0.started ]] || SECONDS=99999; command sleep 0.1; }\n"
		   "qsub() { echo \"$*\" >qsub.arguments; cat >next; }\n");
	return test_shell("cp tests/fixtures/recipes/resumes %s; cd %s; rm -f w.0.started; "
			  "BASH_ENV=clock PBS_JOBID=7.s PBS_O_WORKDIR=$PWD ./part",
			  directory, directory);
}

static void on_pbs_each_part_submits_the_next(void **state)
{
	const char *directory = test_directory();
	const char *script = composed(&pbs, "time: 1h, parts: 2", "./resumes w | tee").script;

	assert_int_equal(run_pbs_part(directory, script).status, 1);
	assert_string_equal(test_read(text("%s/qsub.arguments", directory)),
			    "-W depend=afterany:7.s\n");

	const char *next = test_read(text("%s/next", directory));

	assert_string_equal(next, replace_one(script, " part=1", " part=2", &test_arena));
	assert_int_equal(run_pbs_part(directory, next).status, 0);
	assert_string_equal(test_read(text("%s/w.0.done", directory)), "resumed after USR1\n");

	/* The last part has no successor. */
	directory = test_directory();
	assert_contains(run_pbs_part(directory, next).err, "Part 2 of at most 2");
	assert_int_equal(test_shell("[[ -e %s/next ]]", directory).status, 1);
}

static void what_cannot_run_in_parts_is_refused(void **state)
{
	assert_contains(fault_of(composed(&condor, "time: 1h, parts: 2", "a")), "on HTCondor");
	assert_contains(fault_of(composed(&pbs, "time: 1h, parts: 2, array: 1-2", "a")),
			"an array");
	assert_contains(fault_of(composed(&slurm, "parts: 2", "a")), "needs a time limit");
	assert_contains(fault_of(composed(&slurm, "time: 1h, parts: x", "a")), "from 2 to 100");
	assert_contains(
		fault_of(composed(&slurm, "time: 1h, parts: 2, options: --no-requeue", "a")),
		"cannot have --no-requeue");
}

static const struct fix *fix_saying(struct fix_list fixes, const char *words)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (strstr(fixes.items[i].summary, words)) {
			return &fixes.items[i];
		}
	}
	return NULL;
}

static const struct fix *parts_fix(const struct checker *checker, const char *script)
{
	return fix_saying(advice_fixes(checker, script, strlen(script)), " parts");
}

static void parts_are_offered_and_never_taken_unasked(void **state)
{
	struct checker preempting = recorded_checker("ganymede2");
	const struct fix *fix =
		parts_fix(&preempting, "#!/bin/bash\n#SBATCH -p cpu-preempt -t 60\na\n");

	assert_non_null(fix);
	assert_false(fix->is_automatic);
	assert_null(parts_fix(&preempting, fix->script));
	fix = parts_fix(&slurm, "#!/bin/bash\n#SBATCH -t 20-0\na\n");
	assert_non_null(fix);
	assert_false(fix->is_automatic);
	assert_contains(fix->summary, "up to 7 parts of 3 days");
	assert_null(parts_fix(&slurm, "#!/bin/csh\n#SBATCH -t 20-0\na\n"));
	assert_null(parts_fix(&slurm, "#!/bin/bash\n#SBATCH -t 20-0\ntrap save USR1\na\n"));
}

/* Without comments, which only the directives of fields get. */
static const char *sorted_lines(const char *script)
{
	return test_shell("sed 's/  *# .*//' <<<%s | sort", test_quote(script)).out;
}

/* Applies the fix that says WORDS, and the form must then write just what was checked. */
static void apply_fix(struct draft *draft, const char *words)
{
	struct composition made = draft_compose(&slurm, draft);
	const struct fix *fix = fix_saying(composition_fixes(&slurm, &made), words);

	assert_non_null(fix);
	draft_apply_fix(&slurm, draft, fix);
	assert_string_equal(sorted_lines(draft_compose(&slurm, draft).script),
			    sorted_lines(fix->script));
}

static void a_fix_goes_into_the_form_and_the_form_is_kept_whole(void **state)
{
	struct draft draft =
		draft_of(&slurm, "time: 1h, options: '--mail-type=END -w nosuch'", "a");
	struct draft again = {0};
	struct error err;

	apply_fix(&draft, "--nodelist");
	assert_string_equal(draft_get(&draft, FIELD_OPTIONS), "--mail-type=END");
	draft_set(&draft, FIELD_TIME, "20d");
	apply_fix(&draft, "7 parts");
	assert_string_equal(draft_get(&draft, FIELD_OPTIONS), "--mail-type=END");
	draft.program = PROGRAM_PYTORCH;

	const char *yaml = draft_to_yaml(&draft, &test_arena);

	assert_true(draft_from_yaml(&again, "kept", yaml, strlen(yaml), &err));
	again.rules = draft.rules;
	assert_string_equal(draft_compose(&slurm, &again).script,
			    draft_compose(&slurm, &draft).script);
	draft_fini(&again);
	draft_fini(&draft);
}

static void options_are_translated_or_refused(void **state)
{
	const char *shared = "options: '--mail-type=END --mail-user=a@b -e err -H'";
	const char *script = composed(&condor, shared, "a").script;

	assert_contains(script,
			"notification = Complete\nnotify_user = a@b\nerror = err\nhold = true\n");
	assert_lacks(script, "error = $(output)");
	assert_contains(composed(&pbs, shared, "a").script,
			"#PBS -m e\n#PBS -M a@b\n#PBS -e err\n#PBS -h\n");
	assert_contains(
		composed(&torque, "options: '-d afterok:1:2 -b 18:00 --export=ALL,A=1'", "a")
			.script,
		"#PBS -W depend=afterok:1:2\n#PBS -a 1800\n#PBS -V\n#PBS -v A=1\n");
	assert_contains(fault_of(composed(&pbs, "options: -d singleton", "a")), "nothing like");
	assert_contains(fault_of(composed(&pbs, "options: --mail-type=TIME_LIMIT", "a")),
			"nothing like");
	assert_contains(fault_of(composed(&condor, "options: --signal=10", "a")), "nothing like");
	assert_contains(fault_of(composed(&slurm, "options: -t 5", "a")), "its own field, Time");
	assert_contains(fault_of(composed(&slurm, "options: --wait", "a")), "cannot write --wait");
	assert_contains(fault_of(composed(&slurm, "options: --mial-type=END", "a")), "--mail-type");
	assert_contains(fault_of(composed(&slurm, "options: \"-H\\nreboot\"", "a")), "one line");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_read_however_it_was_saved),
		cmocka_unit_test(cells_stay_text_on_every_scheduler),
		cmocka_unit_test(a_cell_that_could_be_run_is_refused),
		cmocka_unit_test(a_bad_sweep_says_where),
		cmocka_unit_test(an_odd_cell_gets_a_note),
		cmocka_unit_test(on_pbs_each_part_submits_the_next),
		cmocka_unit_test(what_cannot_run_in_parts_is_refused),
		cmocka_unit_test(parts_are_offered_and_never_taken_unasked),
		cmocka_unit_test(a_fix_goes_into_the_form_and_the_form_is_kept_whole),
		cmocka_unit_test(options_are_translated_or_refused),
	};

	return cmocka_run_group_tests(tests, make_checkers, NULL);
}
