/* Checking, mending and writing submit files, on the recorded pool. */
#include "base/file.h"
#include "base/text.h"
#include "run/path_probe.h"
#include "tests/support/condor.h"
#include "tests/support/requests.h"

#include <inttypes.h>
#include <string.h>

#define SUBMIT CONDOR_FIXTURES "/submit"
#define JOB "executable = /bin/sh\n"

enum { FILE_NAME, EXIT, JOBS, CPUS, MEMORY, DISK, GPUS, NOW, IF_IDLE, MACHINES, STDERR };

static const char *cell_for(const struct match *match, int column)
{
	const int64_t figures[] = {
		[CPUS] = match->cpus, match->mem_bytes / MIB, match->disk_bytes / KIB, match->gpus,
		match->now,	      match->if_idle};
	struct words names = {0};

	if (column != MACHINES) {
		return column == GPUS && !match->gpus ? "-" : text("%" PRId64, figures[column]);
	}
	for (size_t i = 0; i < match->machines.count; i++) {
		words_add(&names, &test_arena,
			  words_split(&test_arena, match->machines.items[i], ".").items[0]);
	}
	words_sort(names);
	return names.count ? words_join(&test_arena, names, ",") : "-";
}

/* EXPECTED has one figure if all jobs agree, and else one for each. */
static void compare_column(const struct check_result *result, struct words row, int column)
{
	struct words expected = words_split(&test_arena, row.items[column], "|");
	size_t job = 0;

	for (size_t i = 0; i < result->match_count; i++) {
		for (int64_t n = 0; n < result->matches[i].jobs; n++, job++) {
			struct words wanted = words_split(
				&test_arena, expected.items[expected.count > 1 ? job : 0], ",");

			words_sort(wanted);
			/* HTCondor rounds 2^34 MiB up by one. */
			assert_string_equal(text("%s %s", row.items[FILE_NAME],
						 cell_for(&result->matches[i], column)),
					    text("%s %s", row.items[FILE_NAME],
						 text_equal(wanted.items[0], "17179869185")
							 ? "17179869184"
							 : words_join(&test_arena, wanted, ",")));
		}
	}
	assert_int_equal(job, amount_parse(row.items[JOBS]));
}

static void every_captured_row_agrees(void **state)
{
	struct checker checker = condor_checker(NULL);
	struct words rows = words_split(&test_arena, test_read(SUBMIT "/expected.tsv"), "\n");

	assert_int_equal(rows.count, 33);
	for (size_t i = 1; i < rows.count; i++) {
		struct words row = words_split(&test_arena, rows.items[i], "\t");
		const char *verdict =
			text_equal(row.items[EXIT], "1") ? "refused"
			: amount_parse(row.items[JOBS]) && !text_equal(row.items[IF_IDLE], "0")
				? "runs"
				: "never-starts";

		checker.path = text(SUBMIT "/%s", row.items[FILE_NAME]);
		struct check_result result = result_of(&checker, test_read(checker.path));

		assert_string_equal(text("%s %s", checker.path, verdict_name(result.verdict)),
				    text("%s %s", checker.path, verdict));
		for (int column = CPUS; column <= MACHINES; column++) {
			compare_column(&result, row, column);
		}
		if (!text_equal(row.items[STDERR], "-")) {
			assert_true(result.finding_count &&
				    result.findings[0].severity > SEVERITY_NOTE);
		}
	}
}

static const struct {
	const char *lines, *outline, *fixed;
} cases[] = {
	{"request_gpus = 1\nrequirements = versioncmp(\"8.0\", GPUs_Capability) >= 0",
	 "runs doubtful-requirement", "\ngpus_minimum_capability = 8.0\n"},
	{"request_gpus = 1\nrequirements = HasSIF && versionGE(GPUs_Capability, \"8.0\")",
	 "runs doubtful-requirement ask-less", "HasSIF && GPUs_Capability >= 8.0\n"},
	{"request_gpus = 1\nrequirements = CUDACapability >= 7.0",
	 "runs doubtful-requirement ask-less", "gpus_minimum_capability = 7.0"},
	{"requirements = Memory >= 8192", "runs doubtful-requirement", "request_memory = 8192"},
	{"requirements = IsPreemptible != true", "never-starts no-node-fits",
	 "IsPreemptible =!= true"},
	{"requirements = OpSysAndVer == \"CentOS7\"", "never-starts no-node-fits", "sh\nqueue"},
	{"requirements = userMap(\"a\", Owner) == \"b\"", "unknown unreadable"},
	{"request_memory = 4GiB", "refused bad-value", "request_memory = 4GB"},
	{"request_memory = 8", "runs memory-unit", "request_memory = 8GB"},
	{"request_memory = 8GB # grid", "refused bad-value", "# grid\nrequest_memory = 8GB\n"},
	{"request_memory = 600GB", "never-starts no-node-fits", "request_memory = 503GB"},
	{"request_memory = ifThenElse(MemoryUsage =?= undefined, 2048, 2 * MemoryUsage)", "runs"},
	{"request_disk = 9TB", "never-starts no-node-fits", "request_disk = 1400GB"},
	{"request_time = 60", "never-starts no-node-fits"},
	{"allowed_execute_duration = 2h", "refused bad-value", "= 7200"},
	{"gpus_minimum_memory = 8GB", "runs no-gpu", "request_gpus = 1\ngpus_"},
	{"cores = 4\nrequest_cpus = $(core)", "runs unexpanded",
	 "cores = 4\nrequest_cpus = $(cores)"},
	{"+ProjectName = Lab", "runs misread-directive", "+ProjectName = \"Lab\""},
	{"arguments = -t \"a b\"", "refused bad-value", "\"-t 'a b'\""},
	{"priority = high", "refused bad-value"},
	{"request_memory = undefined", "never-starts no-node-fits"},
	{"universe = vanila", "refused bad-value", "vanilla"},
	{"universe = local", "runs not-modelled"},
	{"universe = parallel\nmachine_count = 2", "unknown unreadable"},
	{"transfer_input_files = /nonexistent/a", "runs missing-file"},
	{"transfer_input_files = box://a", "never-starts no-node-fits"},
	{"output = /nonexistent/a", "runs missing-directory"},
	{"arguments = Makefile", "runs not-sent", "transfer_input_files = Makefile"},
	{"if defined big\nrequest_cpus = 999\nelif version >= 25.7\nrequest_cpus = "
	 "1\nelse\nbad\nendif",
	 "runs"},
	{"if false\nrequest_cpus = 2", "refused directive-syntax no-job"},
	{"if true\nelse\nelse\nendif", "refused directive-syntax"},
	{"if true\nqueue\nendif", "refused directive-syntax"},
	{"a = $(b)\nb = $(a)\narguments = $(a)", "refused bad-value"},
	{"a = 1\na = $(a)0\nrequest_cpus = $(a)00", "never-starts no-node-fits"},
	{"request_cpus 4", "refused directive-syntax", "request_cpus = 4"},
	{"include : /nonexistent", "refused missing-file"},
	{"queue 30000", "refused job-count-limit", "max_idle"},
	{"request_cpus = $(n)\nqueue n in [1:] (999, 1, 2)", "runs"},
	{"request_cpus = $(n)\nqueue a, n from (\nx 1\n# y 2\nz, 999\n)",
	 "never-starts no-node-fits"},
	{"queue\nrequest_cpus = 2", "runs ignored-directive", "request_cpus = 2\nqueue\n"},
};

static void mistakes_are_named_and_fixed(void **state)
{
	struct checker checker = condor_checker(NULL);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *file = text(JOB "%s\n%s", cases[i].lines,
					strstr(cases[i].lines, "queue") ? "" : "queue\n");
		struct check_result result = result_of(&checker, file);

		assert_string_equal(text("%s%s", file, check_result_outline(&result)),
				    text("%s%s", file, cases[i].outline));
		if (cases[i].fixed) {
			struct fix fix = best_fix(&checker, file);

			assert_contains(fix.script, cases[i].fixed);
			assert_int_equal(fix.review.result.verdict, VERDICT_RUNS);
		}
	}
}

static void files_as_people_save_them(void **state)
{
	struct checker checker = condor_checker(NULL);
	struct check_result crlf =
		result_of(&checker, "executable = /bin/sh\r\nrequest_cpus = \\\r\n 2\r\nqueue 3");
	struct check_result marked = result_of(&checker, "\xef\xbb\xbf" JOB "queue\n");

	assert_string_equal(check_result_outline(&crlf), "runs");
	assert_int_equal(crlf.matches->cpus * crlf.matches->jobs, 6);
	assert_string_equal(check_result_outline(&marked), "refused byte-order-mark");
	assert_string_equal(best_fix(&checker, "executable = /bin/sh\rqueue\r").script,
			    JOB "queue\n");
	assert_string_equal(best_fix(&checker, "\xef\xbb\xbf" JOB "queue\n").script, JOB "queue\n");
}

static void work_on_one_file_is_bounded(void **state)
{
	struct checker checker = condor_checker(NULL);
	struct check_result alike =
		result_of(&checker, JOB "arguments = $(Process)\nqueue 20000\n");
	struct check_result unlike =
		result_of(&checker, JOB "request_memory = 200 + $(Process)\nqueue 20000\n");
	const char *doubling = JOB "a0 = x\n";

	for (int i = 0; i < 60; i++) {
		doubling = text("%sa%d = $(a%d)$(a%d)\n", doubling, i + 1, i, i);
	}
	assert_string_equal(check_result_outline(&alike), "runs");
	assert_int_equal(alike.matches->jobs, 20000);
	assert_string_equal(check_result_outline(&unlike), "unknown unreadable");
	assert_int_equal(
		result_of(&checker, text("%sarguments = $(a60)\nqueue 9\n", doubling)).verdict,
		VERDICT_REFUSED);
}

static void includes_are_bounded(void **state)
{
	struct checker checker = condor_checker(NULL);
	const char *path = text("%s/part", test_directory());
	const char *line = text("include : %s\n", path);

	test_write(path, line);
	struct check_result endless = result_of(&checker, text(JOB "%squeue\n", line));

	test_shell("head -c 12M /dev/zero | tr '\\0' '#' >%s", path);
	path_probe_forget();
	struct check_result once = result_of(&checker, text(JOB "%squeue\n", line));
	struct check_result twice = result_of(&checker, text(JOB "%s%squeue\n", line, line));

	assert_contains(check_result_words(&endless), "does a file include itself?");
	assert_string_equal(check_result_outline(&once), "runs");
	assert_string_equal(check_result_outline(&twice), "unknown unreadable");
}

static void the_search_for_files_is_bounded(void **state)
{
	struct checker checker = condor_checker(NULL);
	const char *loops = text("%s/loops", test_directory());

	test_shell("mkdir %s && cd %s && touch a.csv && for i in $(seq 100); do ln -s . $i; done",
		   loops, loops);
	struct check_result near =
		result_of(&checker, text(JOB "queue matching %s/*/*.csv\n", loops));

	/* Through each link, the same 5,000 names are read again. */
	test_shell("cd %s && seq -f x%%g 5000 | xargs touch", loops);
	struct check_result far =
		result_of(&checker, text(JOB "queue matching %s/[0-9]*/*.csv\n", loops));

	assert_string_equal(check_result_outline(&near), "runs");
	assert_int_equal(near.matches->jobs, 100);
	assert_string_equal(check_result_outline(&far), "unknown unreadable");
	assert_contains(check_result_words(&far), "too many to look through");
}

static void no_command_in_a_file_is_run(void **state)
{
	struct checker checker = condor_checker(NULL);
	const char *mark = text("%s/ran", test_directory());
	const char *const files[] = {
		text(JOB "include command : /bin/touch %s\nqueue\n", mark),
		text(JOB "include : /bin/touch %s |\nqueue\n", mark),
		text(JOB "queue a from /bin/touch %s |\n", mark),
	};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct check_result result = result_of(&checker, files[i]);

		assert_string_equal(check_result_outline(&result), "unknown unreadable");
		assert_false(file_exists(mark));
	}
}

static void each_requirement_has_its_cost(void **state)
{
	struct checker checker = condor_checker(NULL);
	struct check_result result =
		result_of(&checker, JOB "request_gpus = 1\ngpus_minimum_capability = 9.0\nqueue\n");
	const struct match *match = result.matches;
	struct words costs = {0};

	for (size_t i = 0; i < match->condition_count; i++) {
		if (match->conditions[i].costs) {
			words_add(&costs, &test_arena,
				  text("%s: %" PRId64, match->conditions[i].text,
				       match->conditions[i].costs));
		}
	}
	assert_int_equal(match->if_idle, 2);
	assert_string_equal(words_join(&test_arena, costs, ", "),
			    "gpus_minimum_capability = 9.0: 9, the machines' own policy: 1");
}

static const char *written(const struct checker *checker, const struct request *request,
			   const char *original)
{
	enum field fault;
	struct error err;
	const char *file = advice_write(checker, request, original, &fault, &err);

	return file ? file : text("fault: %s", err.text);
}

static void gpu_needs_take_the_form_of_the_release(void **state)
{
	struct checker old = condor_checker("23.0.4"), new = condor_checker("23.5.2");
	struct request request = {.gpus.count = 1, .gpu_needs = {"8.0", "12.6", 20 * GIB}};
	struct check_result ignored = result_of(&old, written(&new, &request, NULL));

	assert_contains(written(&new, &request, NULL),
			"gpus_minimum_capability = 8.0\ngpus_minimum_memory = "
			"20GB\ngpus_minimum_runtime = 12.6\n");
	assert_contains(written(&old, &request, NULL),
			"require_gpus = Capability >= 8.0 && GlobalMemoryMb >= 20480 && "
			"MaxSupportedVersion >= 12060\n");
	assert_contains(check_result_words(&ignored), "23.0.4 ignores gpus_minimum_capability");
	assert_contains(best_fix(&old, text(JOB "%s\nqueue\n", cases[0].lines)).script,
			"\nrequire_gpus = Capability >= 8.0\n");
}

static void assert_reads_as(const struct checker *checker, const char *file, struct request request)
{
	struct request back = advice_read(checker, file, strlen(file));

	assert_string_equal(request_outline(back), request_outline(request));
	assert_int_equal(back.native.count, 0);
}

static void writing_then_reading_gives_the_same_request(void **state)
{
	uint64_t seed = 20260;

	for (int i = 0; i < 300; i++) {
		struct checker checker = condor_checker(i % 2 ? "10.1.0" : NULL);
		struct request first = condor_random_request(&seed),
			       second = condor_random_request(&seed);
		const char *file = written(&checker, &first, NULL);

		assert_reads_as(&checker, file, first);
		assert_string_equal(written(&checker, &first, file), file);

		/* An edit leaves the commands, and the names made from the job's, as they are. */
		second.body = first.body;
		second.name = first.name;
		file = written(&checker, &second, file);
		assert_reads_as(&checker, file, second);
	}
}

static void no_member_becomes_a_line_of_its_own(void **state)
{
	struct checker checker = condor_checker(NULL);
	const struct request requests[] = {
		{.name = "a\nqueue 9"},
		{.inputs = "a\\"},
		{.account = "a\" || \"b"},
		{.features = "true) || (true"},
		{.array = "1\nqueue"},
		{.body = "echo $$(Name)"},
		{.nodes = 2},
	};

	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		assert_non_null(text_after(written(&checker, &requests[i], NULL), "fault: "));
	}
}

static void only_a_directory_that_the_job_makes_is_left_to_it(void **state)
{
	struct checker checker = condor_checker(NULL);
	const struct request request = {
		.body = "mkdir src {ui,data}; date >src/cli/a >ui/a >man/a"};

	assert_contains(written(&checker, &request, NULL), " .tmp man; ");
}

static void tasks_that_append_to_one_file_are_warned_of(void **state)
{
	static const char *const rows[][2] = {{"date >>all.csv", "runs not-sent"},
					      {"date 2>> all.csv", "runs not-sent"},
					      {"date | tee -a all.csv", "runs not-sent"},
					      {"date >>all.$TASK_ID", "runs"},
					      {"date >>/dev/null", "runs"}};
	struct checker checker = condor_checker(NULL);

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct request request = {.body = rows[i][0], .array = "1-3"};
		struct check_result array = result_of(&checker, written(&checker, &request, NULL));

		request.array = NULL;
		struct check_result one = result_of(&checker, written(&checker, &request, NULL));

		assert_string_equal(check_result_outline(&array), rows[i][1]);
		assert_string_equal(check_result_outline(&one), "runs");
	}
}

/* Runs the wrapper as the starter would, among the sent files a, b and c, and lists its outputs. */
static const char *gathered(const char *body, const char *variables)
{
	struct checker checker = condor_checker(NULL);
	const char *file = written(&checker, &(struct request){.body = body}, NULL);
	const char *start = strstr(file, "wrapper = '") + strlen("wrapper = '");
	const char *directory = test_directory();
	static const char *const plain[][2] = {{"\"\"", "\""}, {"''", "'"}, {"\\\n", ""}};

	test_write(text("%s/.wrapper", directory),
		   replace_each(arena_strndup(&test_arena, start,
					      (size_t)(strstr(start, "'\n") - start)),
				plain, COUNT_OF(plain), &test_arena));
	return test_shell("cd %s && touch -d '1 minute ago' a b c && _CONDOR_SCRATCH_DIR=$PWD %s "
			  "bash .wrapper %s && cd .outputs && find * -type f | sort | xargs",
			  directory, variables, test_quote(body))
		.out;
}

static void a_sent_file_comes_back_if_it_is_replaced(void **state)
{
	assert_string_equal(gathered("touch -d 2001-01-01 a; touch new", ""), "a new\n");
	assert_string_equal(gathered("mv b a", ""), "a\n");
}

static void no_task_replaces_what_another_appended(void **state)
{
	const char *body = "mkdir d; date >>a; date >> './d/x y' | tee -a \"log\"; date >lo; "
			   "date >>own$TASK_ID; date >own";

	assert_string_equal(gathered(body, "TASK_ID=7"), "a.7 d/x y.7 lo log.7 own own7\n");
	assert_string_equal(gathered(body, ""), "a d/x y lo log own\n");
}

/* The two jobs are the worked examples on PATh's page of charges. */
static void credits_are_estimated_from_the_profile(void **state)
{
	static const char command[] =
		"printf '" JOB "%s\\nqueue\\n' | berth --site path --offline check -";
	struct ran cpu = test_shell(command, "request_cpus = 8\\nrequest_memory = 128GB");
	struct ran gpu =
		test_shell(command, "request_gpus = 1\\nrequest_cpus = 32\\nrequest_memory = "
				    "256GB\\nallowed_execute_duration = 3600000");

	assert_contains(cpu.out, "51.6 per hour in CPU credits");
	assert_contains(cpu.out, "estimate");
	assert_contains(gpu.out, "about 4,536 credits");
	assert_contains(gpu.out, "cannot tell which machines match");
	assert_int_equal(gpu.status, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_captured_row_agrees),
		cmocka_unit_test(mistakes_are_named_and_fixed),
		cmocka_unit_test(files_as_people_save_them),
		cmocka_unit_test(work_on_one_file_is_bounded),
		cmocka_unit_test(includes_are_bounded),
		cmocka_unit_test(the_search_for_files_is_bounded),
		cmocka_unit_test(no_command_in_a_file_is_run),
		cmocka_unit_test(each_requirement_has_its_cost),
		cmocka_unit_test(gpu_needs_take_the_form_of_the_release),
		cmocka_unit_test(writing_then_reading_gives_the_same_request),
		cmocka_unit_test(no_member_becomes_a_line_of_its_own),
		cmocka_unit_test(only_a_directory_that_the_job_makes_is_left_to_it),
		cmocka_unit_test(tasks_that_append_to_one_file_are_warned_of),
		cmocka_unit_test(a_sent_file_comes_back_if_it_is_replaced),
		cmocka_unit_test(no_task_replaces_what_another_appended),
		cmocka_unit_test(credits_are_estimated_from_the_profile),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
