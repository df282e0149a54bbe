/* The scripts that the composer writes are run, and must do what was typed. */
#include "base/text.h"
#include "compose/compose.h"
#include "compose/placeholders.h"
#include "run/path_probe.h"
#include "tests/support/condor.h"
#include "tests/support/pbs_scene.h"
#include "tests/support/script_run.h"

#include <string.h>

enum scheduler { SLURM, PBS, TORQUE, CONDOR, SCHEDULER_COUNT };
enum { TEXTS_AT_ONCE = 300 };

static struct checker checker_for(enum scheduler scheduler)
{
	static struct checker made[SCHEDULER_COUNT];

	if (!made[scheduler].adapter) {
		made[scheduler] = scheduler == SLURM ? recorded_checker("zaratan")
				  : scheduler == CONDOR
					  ? condor_checker(NULL)
					  : scene_checker(scheduler == PBS ? "openpbs" : "torque",
							  "users", "");
	}
	return made[scheduler];
}

/* FIELDS is as "tasks=2 array=1-9". A job with tasks is parallel. */
static struct composition composed_by(struct checker checker, const char *fields,
				      const char *command, const char *setup)
{
	struct words pairs = words_split(&test_arena, fields, " =");
	struct draft draft = {.rules = checker.adapter->rules,
			      .parallel = strstr(fields, "tasks=")};

	for (size_t i = 0; i < pairs.count; i += 2) {
		for (enum field field = 0; field < FIELD_COUNT; field++) {
			if (text_equal(field_spec(field)->key, pairs.items[i])) {
				draft_set(&draft, field, pairs.items[i + 1]);
			}
		}
	}
	draft_set(&draft, FIELD_COMMAND, command);
	buf_add(&draft.setup, setup);

	struct composition made = draft_compose(&checker, &draft);

	draft_fini(&draft);
	return made;
}

static struct composition composed(enum scheduler scheduler, const char *fields,
				   const char *command, const char *setup)
{
	return composed_by(checker_for(scheduler), fields, command, setup);
}

static void expect_in(const char *directory, enum scheduler scheduler, const char *fields,
		      const char *command, const char *output)
{
	struct checker checker = checker_for(scheduler);
	struct composition made = composed(scheduler, fields, command, "");

	if (made.first_fault) {
		test_fail("%s: %s", command, made.faults[made.first_fault]);
	}
	struct ran ran = script_run(&checker, made.script, directory, 7);

	if (ran.status || !text_equal(ran.out, output)) {
		test_fail("%s\nwas written as\n%s\nand printed\n%s%s\nnot\n%s", command,
			  made.script, ran.out, ran.err, output);
	}
}

static void expect(enum scheduler scheduler, const char *fields, const char *command,
		   const char *output)
{
	expect_in(script_directory(), scheduler, fields, command, output);
}

static void placeholders_are_filled_however_they_are_quoted(void **state)
{
	static const char *const cases[][2] = {
		{"show out_{task}.txt s_{task}_R1 --seed={task} {cpus}x",
		 "<out_7.txt><s_7_R1><--seed=7><2x>\n"},
		{"show 'a {task}_b' \"c {task}_d\" $'e\\t{task}\\'' \"it's {cpus}\"",
		 "<a 7_b><c 7_d><e\t7'><it's 2>\n"},
		{"task=x; show ${task}{task} \"${task}\" '${task}' \\{task}",
		 "<x7><x><${task}><{task}>\n"},
		{"echo a b | awk '{print $2 {task}; n = {cpus}} END {print n}'", "b7\n2\n"},
		{"show \"$(echo '{task}')\" `echo \"{task}\"` $(({task} << 1)) {a,{task}}",
		 "<7><7><14><a><7>\n"},
		{"show 1 # it's {task}\nshow '{task}'", "<1>\n<7>\n"},
		{"cat <<END\nit's {task}\nEND\nshow '{task}'", "it's 7\n<7>\n"},
		{"cat <<'END'\n$HOME \\n `x` {task}\n\nEND", "$HOME \\n `x` 7\n\n"},
		{"bash -c 'show \"$0\" {task}' {cpus}", "<2><7>\n"},
	};
	const char *directory = script_directory();

	for (enum scheduler each = 0; each < SCHEDULER_COUNT; each++) {
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			expect_in(directory, each, "array=5-9 cores=2", cases[i][0], cases[i][1]);
		}
	}
	expect(SLURM, "array=5-9",
	       "show $SLURM_ARRAY_TASK_ID '$SLURM_ARRAY_TASK_ID' 'a${SLURM_ARRAY_TASK_ID}b' "
	       "'$HOME'",
	       "<7><7><a7b><$HOME>\n");
}

static void a_launcher_starts_the_programs_of_a_line(void **state)
{
	static const char *const cases[][2] = {
		{"cd run1 && ./where", "0:run1:host:\n1:run1:host:\n"},
		{"V=1 ./where", "0:work:host:1\n1:work:host:1\n"},
		{"x='a b'; V=$x ./where", "0:work:host:a b\n1:work:host:a b\n"},
		{"mkdir new && cd new && where >log 2>&1 && cat log", "0:new:host:\n1:new:host:\n"},
		{"echo x | where | wc -l", "2\n"},
		{"export V=2\necho go\ntime where", "go\n0:work:host:2\n1:work:host:2\n"},
		{"for i in a b; do show $i; done", "<a>\n<a>\n<b>\n<b>\n"},
		{"if test -d run1; then (cd run1; show y); fi", "<y>\n<y>\n"},
		{"cd run1 && echo hi", "hi\nhi\n"},
		{"show $PMI_RANK {cpus}", "<0><1>\n<1><1>\n"},
		{"f() { show \"$1\"; }; f z", "<z>\n<z>\n"},
		{"cd run1 && mpirun -n 1 ./where", "0:run1:host:\n"},
	};

	for (enum scheduler each = SLURM; each <= PBS; each++) {
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			expect(each, "tasks=2", cases[i][0], cases[i][1]);
		}
	}
}

static void a_program_is_built_once(void **state)
{
	assert_contains(composed(SLURM, "tasks=4", "make && ./a", "").script,
			"\nmake && srun ./a\n");
	/* This cluster's srun has no MPI plugin. */
	assert_contains(composed(SLURM, "tasks=4", "mpicc a.c -o a; ./a", "").script,
			"\nmpicc a.c -o a; mpirun ./a\n");
}

static void each_task_has_its_own_log(void **state)
{
	static const char *const logs[SCHEDULER_COUNT] = {
		[SLURM] = "--output=o_%a_2.txt",
		[PBS] = "o_^array_index^_2.txt",
		[TORQUE] = "o_${PBS_ARRAYID}_2.txt",
		[CONDOR] = "o_$INT(task)_2.txt",
	};

	for (enum scheduler each = 0; each < SCHEDULER_COUNT; each++) {
		struct composition made =
			composed(each, "array=0-3 cores=2 log=o_{task}_{cpus}.txt", "show", "");

		assert_int_equal(made.first_fault, FIELD_NONE);
		assert_contains(made.script, logs[each]);
	}
	assert_contains(composed(SLURM, "array=0-3 log=$SLURM_ARRAY_TASK_ID.out", "a", "").script,
			"--output=%a.out");
	assert_int_equal(composed(SLURM, "log=o_{task}.txt", "a", "").first_fault, FIELD_OUTPUT);

	struct composition named = composed(SLURM, "array=0-3 name=r{task}", "a", "");

	assert_non_null(check_result_find(&named.review.result, RULE_UNEXPANDED));
}

static void a_container_holds_the_whole_line(void **state)
{
	static const char *const cases[][3] = {
		{"", "where && where", "once:work:image.sif:\nonce:work:image.sif:\n"},
		{"", "cd run1\nV=1 ./where | cat", "once:run1:image.sif:1\n"},
		{"", "V='a b' ./where", "once:work:image.sif:a b\n"},
		{"", "echo $IMAGE", "image.sif\n"},
		{"tasks=2", "cd run1 && V=1 ./where", "0:run1:image.sif:1\n1:run1:image.sif:1\n"},
		{"tasks=2", "cd run1 && ./where >log; cat log",
		 "0:run1:image.sif:\n1:run1:image.sif:\n"},
		{"tasks=2", "cd run1; srun --ntasks=1 where; where",
		 "0:run1:image.sif:\nonce:run1:image.sif:\n"},
		{"tasks=2", "srun -n 1 where", "0:work:image.sif:\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		expect(SLURM, text("container=image.sif %s", cases[i][0]), cases[i][1],
		       cases[i][2]);
	}
	assert_contains(composed(SLURM, "container=image.sif", "srun --mpi pmix a", "")
				.faults[FIELD_COMMAND],
			"--name=value");

	struct checker checker = checker_for(SLURM);
	const char *script = composed(SLURM, "container=image.sif", "show $port", "port=80").script;

	assert_string_equal(script_run(&checker, script, script_directory(), 0).out, "<80>\n");
}

static void each_task_gets_its_cpus(void **state)
{
	const char *command = "sh -c 'echo $OMP_NUM_THREADS {cpus}'",
		   *directory = script_directory();

	expect(SLURM, "tasks=2 cores=3", command, "3 3\n3 3\n");
	expect(SLURM, "tasks=2 cores=3", "srun -n 1 printenv SRUN_CPUS_PER_TASK", "3\n");
	expect(PBS, "nodes=1 tasks=2 cores=3", command, "3 3\n3 3\n");
	/* Two chunks of two hold three tasks. */
	expect(PBS, "nodes=2 tasks=3", "show", "<>\n<>\n<>\n");
	test_write(text("%s/../nodes", directory), "a\na\na\nb\nb\nb\n");
	expect_in(directory, TORQUE, "nodes=2 tasks=2 cores=3", command, "3 3\n3 3\n");
	assert_string_equal(test_read(text("%s/machinefile", directory)), "a\nb\n");
}

static void a_pbs_job_starts_where_it_was_sent_from(void **state)
{
	expect(PBS, "", "test -d \"$PBS_O_WORKDIR\" && ./where", "once:work:host:\n");
}

static void an_index_that_the_job_lacks_is_never_empty(void **state)
{
	struct checker checker = checker_for(SLURM);
	struct composition made = composed(SLURM, "", "show out/{task}", "");
	struct ran ran = script_run(&checker, made.script, script_directory(), 0);

	assert_string_equal(check_result_outline(&made.review.result), "runs unexpanded");
	assert_int_not_equal(ran.status, 0);
	assert_string_equal(ran.out, "");

	made = composed(SLURM, "array=1-2", "show s_$SLURM_ARRAY_TASK_ID_R1", "");
	assert_contains(check_result_words(&made.review.result), "set $SLURM_ARRAY_TASK_ID_R1");
	made = composed(PBS, "array=1-2", "show $SLURM_ARRAY_TASK_ID", "");
	assert_contains(check_result_words(&made.review.result), "PBS does not set $SLURM_ARRAY");
}

static void a_line_that_bash_cannot_read_is_a_fault(void **state)
{
	static const char *const lines[] = {"show 'a", "show \"$(a\"", "show ${a", "show $((1"};

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		assert_contains(composed(SLURM, "tasks=2", lines[i], "").faults[FIELD_COMMAND],
				"not closed");
	}
	assert_non_null(composed(SLURM, "", "a\r\nb", "").faults[FIELD_COMMAND]);
}

static void a_total_of_gpus_is_what_each_scheduler_is_asked_for(void **state)
{
	assert_contains(composed(PBS, "nodes=2 gpus=2", "a", "").script,
			"select=2:ncpus=1:ngpus=1");
	assert_contains(composed(PBS, "nodes=2 gpus=2/node", "a", "").script, ":ngpus=2");
	assert_contains(composed(PBS, "tasks=4 gpus=2", "a", "").script,
			"select=2:ncpus=2:mpiprocs=2:ngpus=1");
	assert_contains(composed(TORQUE, "nodes=2 gpus=4", "a", "").script, "nodes=2:ppn=1:gpus=2");
	assert_contains(composed(PBS, "nodes=2 gpus=3", "a", "").faults[FIELD_GPUS], "same number");
	assert_contains(composed(CONDOR, "gpus=3", "a", "").script, "request_gpus = 3\n");
}

static void the_form_keeps_a_total_and_says_so(void **state)
{
	struct checker checker = checker_for(SLURM);
	struct draft draft = {.rules = checker.adapter->rules};

	draft_set(&draft, FIELD_COMMAND, "./a");
	draft_set(&draft, FIELD_GPUS, "8");

	struct composition made = draft_compose(&checker, &draft);

	draft_apply_request(&checker, &draft,
			    &advice_rank(&checker, &made.asked, false).items->request);
	assert_string_equal(draft_get(&draft, FIELD_GPUS), "8");
	assert_string_equal(draft_get(&draft, FIELD_NODES), "2");
	assert_string_equal(draft_spec(&draft, FIELD_GPUS).label, "GPU total");
	assert_string_equal(draft_compose(&checker, &draft).script, made.script);
	draft_fini(&draft);
}

static void a_dependency_is_written_read_back_and_removed(void **state)
{
	struct checker checker = checker_for(SLURM);
	const char *script = composed(SLURM, "dependency=afterok:12", "./a", "").script;
	struct draft draft = {0};
	struct error err;

	assert_contains(script, "#SBATCH --dependency=afterok:12 ");
	assert_true(draft_open(&checker, &draft, script, strlen(script), &err));
	assert_string_equal(draft_get(&draft, FIELD_DEPENDENCY), "afterok:12");
	draft_set(&draft, FIELD_DEPENDENCY, "");
	assert_lacks(draft_compose(&checker, &draft).script, "--dependency");
	draft_fini(&draft);
	for (enum scheduler each = PBS; each < SCHEDULER_COUNT; each++) {
		assert_false(rules_have_field(checker_for(each).adapter->rules, FIELD_DEPENDENCY));
	}
}

static void a_shell_that_takes_no_commands_refuses_them(void **state)
{
	struct checker checker = checker_for(CONDOR);
	struct draft draft = {.rules = checker.adapter->rules, .interactive = true};

	assert_int_equal(draft_compose(&checker, &draft).first_fault, FIELD_NONE);
	draft_set(&draft, FIELD_CONDA, "torch");
	assert_int_equal(draft_compose(&checker, &draft).first_fault, FIELD_CONDA);
	draft_fini(&draft);
}

#define PICK(seed, items) (items)[test_random(seed, COUNT_OF(items))]

/* A word as it is typed, and as the program must get it. */
static void random_word(uint64_t *seed, const char *index_variable, const char **typed,
			const char **meant)
{
	const char *const pieces[][2] = {
		{"{task}", "7"}, {"{cpus}", "2"}, {text("${%s}", index_variable), "7"},
		{"${task}"},	 {"$HOME"},	  {"a"},
		{"_R1"},	 {" "},		  {"\t"},
		{"\nx"},	 {"'"},		  {"\""},
		{"\\"},		 {"*"},		  {"$ "},
		{"`"},		 {"$(x)"},	  {";"},
		{"&&"},		 {"|"},		  {">"},
		{"#"},		 {"~"},		  {"{"},
		{"}"},		 {"{a,b}"},	  {"="},
		{"é"},		 {"!"},		  {"%"},
	};

	*typed = *meant = "";
	for (uint64_t count = test_random(seed, 5); count > 0; count--) {
		const char *const *piece = PICK(seed, pieces);

		*typed = text("%s%s", *typed, piece[0]);
		*meant = text("%s%s", *meant, text_or(piece[1], piece[0]));
	}
}

/* The one-word form has the same words in single quotes, inside a random frame. */
static void random_commands_do_what_was_typed(void **state)
{
	static const char *const frames[][2] = {
		{"", ""},	 {"cd run1 && ./", ""},		{"V='a b' ", ""},
		{"", " | cat"},	 {"true\n", " # it's"},		{"", " >log && cat log"},
		{"(", ") 2>&1"}, {"for i in 1; do ", "; done"},
	};
	const char *directory = script_directory();
	uint64_t seed = 11;

	for (int round = 0; round < 240; round++) {
		enum scheduler scheduler = (enum scheduler)test_random(&seed, SCHEDULER_COUNT);
		const struct adapter *adapter = checker_for(scheduler).adapter;
		bool launched = scheduler <= PBS && test_random(&seed, 2);
		bool contained = scheduler != CONDOR && test_random(&seed, 2);
		const char *const *frame = PICK(&seed, frames);
		const char *quoted = "show", *output = "", *typed, *meant;
		struct words words = words_split(&test_arena, "show", " ");

		for (uint64_t count = 1 + test_random(&seed, 4); count > 0; count--) {
			random_word(&seed, adapter->task_variable, &typed, &meant);
			words_add(&words, &test_arena, typed);
			quoted = text("%s %s", quoted, test_quote(typed));
			output = text("%s<%s>", output, meant);
		}
		expect_in(directory, scheduler,
			  text("array=5-9 cores=2 %s %s", launched ? "tasks=2" : "",
			       contained ? "container=image.sif" : ""),
			  round % 2 ? command_from_words(words, adapter, &test_arena)
				    : text("%s%s%s", frame[0], quoted, frame[1]),
			  launched ? text("%s\n%s\n", output, output) : text("%s\n", output));
	}
}

/* As the dashboard does: at once, with whatever is known so far of the files and the syntax. */
static void assert_typed(const char *typed)
{
	struct arena arena = {0};
	struct checker checker = checker_for(SLURM);

	checker.arena = &arena;
	checker.never_waits = true;
	assert_contains(composed_by(checker, "queue=debug", typed, "").script, typed);
	assert_non_null(composed_by(checker, "queue=debug tasks=2 container=i",
				    arena_printf(&arena, "%s{task}", typed), "")
				.script);
	arena_fini(&arena);
}

/* Whatever is typed so far is read without a crash, and a plain job runs it as it stands. */
static void any_text_can_be_typed(void **state)
{
	static const char *const pieces[] = {"'", "\"", "\\", "$", "(",	 ")",	 "((", "`", "${",
					     "}", "<<", "<",  ">", "2",	 "&",	 "|",  ";", "\n",
					     "#", " ",	"a",  "=", "-n", "srun", "cd"};
	const char *texts[1500];
	uint64_t seed = 5;

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		const char *typed = "a";

		for (uint64_t count = test_random(&seed, 14); count > 0; count--) {
			typed = text("%s%s", typed, PICK(&seed, pieces));
		}
		texts[i] = text_trim(text("%s", typed));
	}
	/* The forks of a sanitized process are costly, so one lookup serves many texts. */
	for (size_t first = 0; first < COUNT_OF(texts); first += TEXTS_AT_ONCE) {
		bool is_settled[TEXTS_AT_ONCE] = {0};

		do {
			for (size_t i = 0; i < TEXTS_AT_ONCE; i++) {
				size_t pending = path_probe_pending_asks();

				if (!is_settled[i]) {
					assert_typed(texts[first + i]);
				}
				is_settled[i] = path_probe_pending_asks() == pending;
			}
		} while (path_probe_wait());
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(placeholders_are_filled_however_they_are_quoted),
		cmocka_unit_test(a_launcher_starts_the_programs_of_a_line),
		cmocka_unit_test(a_program_is_built_once),
		cmocka_unit_test(each_task_has_its_own_log),
		cmocka_unit_test(a_container_holds_the_whole_line),
		cmocka_unit_test(each_task_gets_its_cpus),
		cmocka_unit_test(a_pbs_job_starts_where_it_was_sent_from),
		cmocka_unit_test(an_index_that_the_job_lacks_is_never_empty),
		cmocka_unit_test(a_line_that_bash_cannot_read_is_a_fault),
		cmocka_unit_test(a_total_of_gpus_is_what_each_scheduler_is_asked_for),
		cmocka_unit_test(the_form_keeps_a_total_and_says_so),
		cmocka_unit_test(a_dependency_is_written_read_back_and_removed),
		cmocka_unit_test(a_shell_that_takes_no_commands_refuses_them),
		cmocka_unit_test(random_commands_do_what_was_typed),
		cmocka_unit_test(any_text_can_be_typed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
