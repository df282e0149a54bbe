/* The checker against what real qsubs did, and its writing against its own reading. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "tests/support/pbs_scene.h"
#include "tests/support/requests.h"

#include <string.h>

static const char *const servers[] = {"torque", "openpbs"};

static struct words rows_of(const char *name)
{
	struct words lines = words_split(&test_arena, scene_file("scripts", name), "\n"),
		     rows = {0};

	for (size_t i = 0; i < lines.count; i++) {
		if (lines.items[i][0] != '#') {
			words_add(&rows, &test_arena, lines.items[i]);
		}
	}
	if (!rows.items) {
		test_fail("%s is empty", name);
	}
	return (struct words){rows.items + 1, rows.count - 1};
}

static void every_recorded_verdict_agrees(void **state)
{
	enum { FILE_NAME, SERVER, USER = 3, VERDICT = 5, COULD_RUN = 7, OBSERVED, NOTE };
	struct words rows = rows_of("verdicts.tsv");

	assert_int_equal(rows.count, 50);
	for (size_t i = 0; i < rows.count; i++) {
		struct words row = words_split(&test_arena, rows.items[i], "\t");
		struct checker checker = scene_checker(
			row.items[SERVER],
			text_equal(row.items[USER], "alice") ? "gpuusers" : "csgrad", "");
		struct check_result result =
			result_of(&checker, scene_file("scripts", row.items[FILE_NAME]));
		enum verdict real = text_equal(row.items[VERDICT], "refused") ? VERDICT_REFUSED
				    : text_equal(row.items[COULD_RUN], "no")  ? VERDICT_NEVER_STARTS
									      : VERDICT_RUNS;
		bool surprised = real != VERDICT_RUNS || row.count > NOTE;
		bool warned = result.finding_count && result.findings->severity > SEVERITY_NOTE;

		if (result.verdict != real || warned != surprised) {
			test_fail("%s\n%s", rows.items[i], check_result_words(&result));
		}
		if (text_after(row.items[OBSERVED], "queue=")) {
			assert_contains(row.items[OBSERVED],
					text("queue=%s walltime=%s", result.queue,
					     pbs_format_seconds(result.wall_s.value, &test_arena)));
		}
	}
}

/* The command line, which wins, becomes the last directive. */
static const char *probe_script(const char *arguments, const char *lines)
{
	const char *letters = text_after(arguments, "-N <");
	struct buf script = {0};

	buf_add(&script, "#!/bin/bash\n#PBS -q gpu\n");
	for (const char *at = text_equal(lines, "-") ? "" : lines; *at; at++) {
		buf_add_char(&script, (char)(*at != '\\' ? *at : *++at == 'n' ? '\n' : '\\'));
	}
	if (letters) {
		buf_printf(&script, "\n#PBS -N a%0*d", (int)amount_scan(&letters) - 1, 0);
	} else if (!text_equal(arguments, "-")) {
		buf_printf(&script, "\n#PBS %s", arguments);
	}
	buf_add(&script, "\nhostname\n");
	return buf_finish(&script, &test_arena);
}

static struct chunk total_of(const struct checker *checker, const char *script)
{
	struct check_input input = {
		.facts = &checker->facts, .text = script, .length = strlen(script)};
	struct report report = report_new(&test_arena);
	enum pbs_dialect dialect =
		checker->adapter == scene_adapter("torque") ? DIALECT_TORQUE : DIALECT_PRO;
	struct qsub_script read = qsub_load(dialect, &input, &report);

	return chunks_total(qsub_shape_of(qsub_resources(&read), dialect, &test_arena).chunks);
}

/* SHOWN is as "Job_Name=two; walltime=00:05:00". */
static void assert_as_shown(const struct checker *checker, const char *script, const char *shown)
{
	struct review review = advice_check(checker, script, strlen(script));
	struct words pairs = words_split(&test_arena, shown, "; ");
	struct chunk total = total_of(checker, script);
	const char *select = features_get(pairs, "select");
	bool pro = checker->adapter == scene_adapter("openpbs");

	if (features_get(pairs, "walltime")) {
		assert_int_equal(review.result.wall_s.value,
				 pbs_seconds(features_get(pairs, "walltime"), DIALECT_PRO));
	}
	if (features_get(pairs, "Job_Name")) {
		assert_string_equal(text_or(review.request.name, "p.sh"),
				    features_get(pairs, "Job_Name"));
	}
	if (features_get(pairs, "mem") && (pro || !select)) {
		assert_int_equal(total.mem_bytes, pbs_bytes(features_get(pairs, "mem")));
	}
	if (features_get(pairs, "nodect")) {
		assert_int_equal(total.count, amount_parse(features_get(pairs, "nodect")));
	}
	if (select && pro) {
		assert_int_equal(
			total.cpus,
			total_of(checker, scene_script(text("-l select=%s", select))).cpus);
	}
	if (features_get(pairs, "Output_Path")) {
		assert_int_equal(check_result_find(&review.result, RULE_UNEXPANDED) != NULL,
				 strstr(shown, "$HOME") != NULL);
	}
}

static void every_probe_agrees(void **state)
{
	struct words rows = rows_of("probes.tsv");

	assert_int_equal(rows.count, 65);
	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");

		for (size_t i = 0; i < rows.count; i++) {
			struct words row = words_split(&test_arena, rows.items[i], "\t");
			const char *script = probe_script(row.items[0], row.items[1]);
			struct check_result result = result_of(&checker, script);
			bool refused = !text_equal(row.items[2 + 2 * s], "0");

			if (refused != (result.verdict == VERDICT_REFUSED)) {
				test_fail("%s: %s\n%s", servers[s], rows.items[i],
					  check_result_words(&result));
			}
			if (!refused) {
				assert_as_shown(&checker, script, row.items[3 + 2 * s]);
			}
		}
	}
}

static void every_fix_runs(void **state)
{
	struct words files =
		words_split(&test_arena, test_shell("ls " PBS_FIXTURES "/scripts/*.pbs").out, "\n");
	size_t fixed = 0;

	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");

		for (size_t i = 0; i < files.count; i++) {
			const char *script = test_read(files.items[i]);

			if (result_of(&checker, script).verdict != VERDICT_RUNS &&
			    !strstr(script, "$NCORES")) {
				assert_int_equal(
					result_of(&checker, best_fix(&checker, script).script)
						.verdict,
					VERDICT_RUNS);
				fixed++;
			}
		}
	}
	assert_int_equal(fixed, 27);
}

static const struct {
	const char *server, *groups, *queues_edit, *options, *outline;
} cases[] = {
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=8:ncpus=6", "runs"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=8:ncpus=6,place=scatter",
	 "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=7:ncpus=11", "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=3:ncpus=12,place=pack",
	 "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=1:ncpus=20+1:ncpus=24",
	 "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=3:ngpus=2", "never-starts size-limit"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=1:ngpus=1:gpu_model=A100",
	 "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=1:host=acl-cadi-xeon-10",
	 "never-starts no-node-fits"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=1:ncpus=2,mem=1gb",
	 "refused conflicting-options"},
	{"openpbs", "gpuusers", "", "-q gpu\n-l select=1:mem=16", "runs memory-unit"},
	{"openpbs", "gpuusers", "", "-q gpu\n-J 1-21", "refused job-count-limit unused-index"},
	{"openpbs", "gpuusers", "s/u:bob/u:alice/", "-q gpu\n-J 1-5",
	 "refused job-count-limit unused-index"},
	{"openpbs", "csgrad gpuusers", "", "-q gpu", "runs"},
	{"openpbs", "", "", "-q gpu", "unknown unreadable"},
	{"openpbs", "csgrad", "", "-l walltime=30:00:00", "never-starts time-limit"},
	{"openpbs", "gpuusers", "s/= cuda,gpu/= batch/", "-N loop", "unknown unreadable"},
	{"openpbs", "gpuusers", "s/acl_group_enable/acl_user_enable/", "-q gpu",
	 "refused queue-access"},
	{"openpbs", "gpuusers", "s/started = True/started = False/", "-q gpu", "runs waits"},
	{"openpbs", "gpuusers", "", "-q gpu@elsewhere", "unknown unreadable"},
	{"torque", "csgrad gpuusers", "", "-q gpu", "refused queue-access"},
	{"torque", "csgrad gpuusers", "", "-q gpu\n-W group_list=gpuusers", "runs"},
	{"torque", "gpuusers", "", "-q gpu\n-t 1-30", "refused job-count-limit unused-index"},
	{"torque", "gpuusers", "", "-q gpu\n-l nodes=1:bigmem:ppn=24", "runs"},
	{"torque", "gpuusers", "", "-q gpu\n-l nodes=1:bigmem:gpus=1", "refused no-node-fits"},
	{"torque", "gpuusers", "", "-q gpu\n-l nodes=1, walltime=1:00:00",
	 "refused directive-syntax"},
	{"torque", "gpuusers", "", "-q cuda\n-l nodes=1:ppn=12", "runs no-node-fits"},
};

static void each_rule_has_its_case(void **state)
{
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct checker checker =
			scene_checker(cases[i].server, cases[i].groups, cases[i].queues_edit);
		struct check_result result = result_of(&checker, scene_script(cases[i].options));

		if (!text_equal(check_result_outline(&result), cases[i].outline)) {
			test_fail("%s: %s\n%s", cases[i].options, check_result_outline(&result),
				  check_result_words(&result));
		}
	}
}

static void a_fix_changes_only_what_it_must(void **state)
{
	struct checker pro = scene_checker("openpbs", "gpuusers", "");
	struct checker torque = scene_checker("torque", "gpuusers", "");

	assert_string_equal(
		best_fix(&torque,
			 scene_script("-q gpu -m ae\n-l nodes=1:ppn=2,walltime=99:00:00  # long"))
			.script,
		scene_script("-q gpu -m ae\n-l nodes=1:ppn=2,walltime=72:00:00  # long"));
	assert_string_equal(
		best_fix(&pro, scene_script("-q gpu\n-l nodes=2:ppn=4:gpus=1,mem=8gb")).script,
		scene_script("-q gpu\n-l select=2:ncpus=4:mpiprocs=4:ngpus=1:mem=4gb\n-l "
			     "place=scatter"));
	assert_contains(best_fix(&pro, "\xef\xbb\xbf#!/bin/sh\n#PBS -q gpu\ndate").script,
			"#!/bin/sh\n");
}

static void lines_that_end_in_cr_are_named_and_mended(void **state)
{
	struct checker checker = scene_checker("torque", "gpuusers", "");

	assert_string_equal(best_fix(&checker, "#!/bin/bash\r#PBS -q gpu\rhostname\r").script,
			    scene_script("-q gpu"));
}

static void limits_of_size_are_stated(void **state)
{
	static const struct {
		const char *command, *said;
	} files[] = {
		{"yes '#PBS -V' | head -n 2001", "at most 2000 options"},
		{"echo \"#PBS -v $(seq -s, 60000)\"", "256 KiB of directives"},
		{"echo \"#PBS -l select=$(seq -s+ 4097)\"", "at most 4096 parts"},
		{"echo \"#PBS -l nodes=1:f$(seq -s:f 33)\"", "at most 32 features"},
		{"echo \"#PBS -l feature=f$(seq -s:f 33)\"", "at most 32 features"},
		{"seq -f '#PBS -q gpu -l r%g=1' 900", "no resource 'r100'"},
	};
	struct checker checker = scene_checker("openpbs", "gpuusers", "");

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct check_result result =
			result_of(&checker, test_shell("%s", files[i].command).out);

		assert_int_equal(result.verdict, VERDICT_REFUSED);
		assert_in_range(result.finding_count, 1, 100);
		assert_contains(check_result_words(&result), files[i].said);
	}
}

/* In the terms that the dialect has: Torque's cores are all processes, or all one's threads. */
static struct request any_request(uint64_t *seed, bool torque)
{
	int64_t size = 2 + (int64_t)test_random(seed, 30);
	struct request request = {
		.name = any_of(seed, "job|a+b_c.d-e"),
		.queue = any_of(seed, "gpu|gpu@head"),
		.account = any_of(seed, "chem101|a b|it's \"#1\"\\"),
		.qos = torque ? any_of(seed, "high") : NULL,
		.wall_s = (int64_t)test_random(seed, 3) * (int64_t)test_random(seed, 999999),
		.array = any_of(seed, torque ? "1-10|1,3,5-7|0-99%4" : "1-10|1-9:2|0-99%4"),
		.output = any_of(seed, "out.log|my logs/a,b"),
		.requeue = test_random(seed, 2),
		.body = any_of(seed, "hostname|# note\n\n./a.out 'x  y'"),
	};
	int64_t bytes = (1 + (int64_t)test_random(seed, 9000)) * MIB;

	if (test_random(seed, 4) == 0) {
		request.tasks = size;
		request.cpus_per_task = torque ? 0 : 2 * (int64_t)test_random(seed, 3);
		request.memory = (struct memory){MEMORY_PER_CPU, bytes};
		return request;
	}
	request.nodes = 1 + (int64_t)test_random(seed, 4);
	request.tasks_per_node = request.nodes > 1 || (!torque && test_random(seed, 2)) ? size : 0;
	request.cpus_per_task =
		!request.tasks_per_node || (!torque && test_random(seed, 2)) ? size + 1 : 0;
	request.memory =
		test_random(seed, 2) ? (struct memory){MEMORY_PER_NODE, bytes} : request.memory;
	request.gpus.count = (int64_t)test_random(seed, 3);
	request.gpus.type = request.gpus.count && !torque ? any_of(seed, "M2050|a100") : NULL;
	request.features = any_of(seed, torque ? "bigmem|ib:fast" : "bigmem|ib:arch=arm");
	request.whole_nodes = test_random(seed, 2);
	return request;
}

/* Each request is written afresh, and over the script of the one before. */
static void what_is_written_reads_back_the_same(void **state)
{
	uint64_t seed = 20240229;

	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");
		const char *previous = NULL;

		checker.facts.inventory = NULL; /* or loose tasks would be laid out on its nodes */

		for (int i = 0; i < 600; i++) {
			struct request request = any_request(&seed, s == 0);
			enum field fault;
			struct error err;
			const char *script = advice_write(&checker, &request,
							  i % 2 ? previous : NULL, &fault, &err);

			assert_non_null(script);

			struct request back = advice_read(&checker, script, strlen(script));
			struct check_result result = result_of(&checker, script);

			assert_string_equal(request_outline(back), request_outline(request));
			assert_null(check_result_find(&result, RULE_DIRECTIVE_SYNTAX));
			assert_null(check_result_find(&result, RULE_BAD_VALUE));
			assert_string_equal(advice_write(&checker, &back, script, &fault, &err),
					    script);
			previous = script;
		}
	}
}

static void tasks_are_laid_out_on_the_queues_nodes(void **state)
{
	struct request request = {.tasks = 48, .memory = {MEMORY_PER_CPU, 2 * GIB}};
	const char *sizes[] = {"nodes=4:ppn=12", "select=4:ncpus=12:mpiprocs=12:mem=24gb"};

	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");
		struct run_option best = advice_rank(&checker, &request, true).items[0];
		enum field fault;
		struct error err;

		assert_int_equal(best.result.verdict, VERDICT_RUNS);
		assert_contains(advice_write(&checker, &best.request, NULL, &fault, &err),
				sizes[s]);
	}
}

static void no_member_becomes_a_directive(void **state)
{
	struct checker checker = scene_checker("openpbs", "gpuusers", "");
	const struct request unsafe[] = {{.name = "a\n#PBS -q x"},
					 {.body = "#PBS -q x\ndate"},
					 {.features = "a+99"},
					 {.array = "1,2,9"}};
	const enum field fields[] = {FIELD_NAME, FIELD_BODY, FIELD_FEATURES, FIELD_ARRAY};

	for (size_t i = 0; i < COUNT_OF(unsafe); i++) {
		enum field fault;
		struct error err;

		assert_null(advice_write(&checker, &unsafe[i], NULL, &fault, &err));
		assert_int_equal(fault, fields[i]);
	}
}

static void an_interactive_job_is_one_qsub(void **state)
{
	struct request request = {
		.queue = "gpu", .cpus_per_task = 4, .gpus.count = 1, .wall_s = HOUR_S};
	const char *sizes[] = {"nodes=1:ppn=4:gpus=1", "select=1:ncpus=4:ngpus=1"};

	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");

		assert_string_equal(
			words_join(&test_arena, advice_interactive(&checker, &request), " "),
			text("qsub -I -q gpu -l %s -l walltime=01:00:00", sizes[s]));
	}
}

static void mangled_scripts_are_survived(void **state)
{
	static const char noise[] = "\\\"'#-=:+,% \n\r$[\xc2\xa0"
				    "9l";
	uint64_t seed = 7;

	for (size_t s = 0; s < COUNT_OF(servers); s++) {
		struct checker checker = scene_checker(servers[s], "gpuusers", "");

		for (int i = 0; i < 400; i++) {
			struct arena arena = {0};
			char *script = arena_strdup(
				&test_arena,
				scene_script(
					"-q gpu -J 1-4 -W depend=a:1,b:2\n-l "
					"select=2:ncpus=2:mem=1gb+1,nodes=2:ppn=3,walltime=1:0:0"));
			size_t length =
				strlen(script) - test_random(&seed, 2) * test_random(&seed, 90);

			for (int k = 0; k < 3; k++) {
				script[test_random(&seed, length)] =
					noise[test_random(&seed, sizeof noise - 1)];
			}
			script[length] = '\0';
			checker.arena = &arena;

			struct fix_list fixes = advice_fixes(&checker, script, length);

			assert_true(!fixes.count ||
				    fixes.items->review.result.verdict <= VERDICT_UNKNOWN);
			arena_fini(&arena);
		}
	}
}

static int64_t max_running(const char *other_user)
{
	struct checker checker = scene_checker(
		"openpbs", "gpuusers",
		text("s/max_run = .*/max_run = [u:PBS_GENERIC=4]\\n    max_run = [u:%s=10]/",
		     other_user));
	const struct queue *queue = queue_find(checker.facts.queues, "gpu");

	return tres_limits_get(checker.adapter->rules->limits(&checker.facts, queue,
							      &(struct account_qos){0},
							      &test_arena),
			       SCOPE_USER, RESOURCE_RUNNING)
		.value;
}

static void a_limit_given_twice_is_each_users_own(void **state)
{
	assert_int_equal(max_running("alice"), 10);
	assert_int_equal(max_running("ann"), 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_limit_given_twice_is_each_users_own),
		cmocka_unit_test(every_recorded_verdict_agrees),
		cmocka_unit_test(every_probe_agrees),
		cmocka_unit_test(every_fix_runs),
		cmocka_unit_test(each_rule_has_its_case),
		cmocka_unit_test(a_fix_changes_only_what_it_must),
		cmocka_unit_test(what_is_written_reads_back_the_same),
		cmocka_unit_test(tasks_are_laid_out_on_the_queues_nodes),
		cmocka_unit_test(lines_that_end_in_cr_are_named_and_mended),
		cmocka_unit_test(limits_of_size_are_stated),
		cmocka_unit_test(no_member_becomes_a_directive),
		cmocka_unit_test(an_interactive_job_is_one_qsub),
		cmocka_unit_test(mangled_scripts_are_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
