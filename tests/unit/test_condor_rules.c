/* A site's rules, DAG files, and reruns of some jobs. The settings and files here are made up. */
#include "adapter/condor/condor.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "tests/support/condor.h"
#include "tests/support/reply.h"

#include <string.h>

#define JOB "executable = /bin/sh\n"
#define HEAD \
	"# Configuration from machine: ap\nJOB_DEFAULT_REQUESTMEMORY = " \
	"128\nJOB_DEFAULT_REQUESTDISK = 1024\n"

/* On the recorded machines. RULES are as the files have them; the schedd gives them if ANSWERS. */
static struct checker checker_with(const char *rules, bool answers)
{
	const char *dump = text(HEAD "%s", rules);
	struct checker checker = condor_checker(NULL);
	struct fetch_result read = reply_read(
		&condor_settings_reader, NULL,
		text("%s%s%s%s", reply_step("version", "$CondorVersion: 25.7.2 $\n", 0, ""),
		     reply_step("config", dump, 0, ""),
		     answers ? reply_step("rules", dump, 0, "")
			     : reply_step("rules", "", 1, "Can't find address for this schedd\n"),
		     answers ? "" : reply_step("rules-2", dump, 0, "")));

	assert_int_equal(read.outcome, OUTCOME_COMPLETE);
	checker.facts.settings = &read.snapshot->settings;
	return checker;
}

static const char *verdict_under(const char *rules, const char *lines)
{
	struct checker checker = checker_with(rules, true);

	return verdict_name(result_of(&checker, text(JOB "%s\nqueue\n", lines)).verdict);
}

static const char *requiring(const char *test, const char *lines)
{
	return verdict_under(
		text("SUBMIT_REQUIREMENT_NAMES = A\nSUBMIT_REQUIREMENT_A = %s\n", test), lines);
}

static const char *transformed(const char *transform, const char *lines)
{
	return verdict_under(
		text("JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A @=end\n%s\n@end\n", transform),
		lines);
}

static void a_requirement_is_evaluated_or_unknown(void **state)
{
	assert_string_equal(requiring("JOB.RequestCpus < 4", "request_cpus = 3"), "runs");
	assert_string_equal(requiring("JOB.RequestCpus < 4", "request_cpus = 4"), "refused");
	assert_string_equal(requiring("RequestGPUs < 4", ""), "refused");
	assert_string_equal(requiring("Cmd != \"/bin/sh\"", ""), "unknown");
	assert_string_equal(requiring("TotalRunningJobs < 9", ""), "unknown");
	assert_string_equal(requiring("userMap(\"groups\", Owner) != \"\"", ""), "unknown");
	assert_string_equal(requiring("CoreSize =?= undefined", ""), "runs");
	assert_string_equal(requiring("CoreSize =?= undefined", "coresize = 5"), "unknown");
	assert_string_equal(requiring("Part < 2", "+Part = $(Process)\nqueue 2"), "refused");
	assert_string_equal(requiring("Part < 2", "+Part = $(Process)\nmax_idle = 1\nqueue 2"),
			    "never-starts");
}

static void a_rule_that_cannot_be_read_leaves_the_verdict_unknown(void **state)
{
	static const char *const names[] = {"SUBMIT_REQUIREMENT_NAMES = A\n",
					    "SCHEDD.JOB_TRANSFORM_NAMES = A\n"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct checker checker = checker_with(names[i], false);

		assert_int_equal(result_of(&checker, JOB "queue\n").verdict, VERDICT_UNKNOWN);
		assert_string_equal(verdict_under(names[i], ""), "runs"); /* the schedd has none */
	}
}

static void a_transform_is_followed_or_unknown(void **state)
{
	const char *huge = "request_cpus = 999";

	assert_string_equal(transformed("SET RequestCpus 1", huge), "runs");
	assert_string_equal(transformed("SET Other $INT(x)", huge), "never-starts");
	assert_string_equal(transformed("SET RequestCpus $INT(x)", huge), "unknown");
	assert_string_equal(transformed("REQUIREMENTS Cmd == \"a\"\nSET RequestCpus 1", huge),
			    "unknown");
	assert_string_equal(
		transformed("if false\nSET RequestCpus 1\nelif true\nSET A 1\nendif", huge),
		"never-starts");
	assert_string_equal(transformed("SET Requirements $(MY.Requirements) && false", ""),
			    "never-starts");
	assert_string_equal(transformed("DELETE /^Request/", huge), "unknown");
	assert_string_equal(transformed("[ set_RequestCpus = 1; ]", huge), "unknown");
	assert_string_equal(transformed("a = $(a)$(a)\nSET RequestCpus $(a)", ""), "unknown");
	assert_string_equal(
		transformed("EVALMACRO a RequestCpus > 8\nif $(a)\nendif", "request_cpus = \"2\""),
		"unknown");
	assert_string_equal(transformed("endif", ""), "unknown");
}

/* On a live pool, such a job takes a machine in each cycle, and so keeps others from starting. */
static void a_part_of_a_cpu_is_not_said_to_run(void **state)
{
	assert_string_equal(verdict_under("", "request_cpus = 2.5"), "unknown");
	assert_string_equal(verdict_under("", "request_cpus = 2.0"), "runs");
}

static void undefined_and_local_jobs_are_judged_as_the_pool_does(void **state)
{
	assert_string_equal(
		verdict_under("", "request_gpus = undefined\nrequire_gpus = Capability > 99"),
		"runs");
	assert_string_equal(verdict_under("", "universe = local"), "runs");
	assert_string_equal(verdict_under("", "universe = local\nrequest_memory = 1TB"), "unknown");
	assert_string_equal(transformed("DEFAULT A 1", "+A = undefined\nrequirements = MY.A == 1"),
			    "unknown");
	assert_string_equal(
		transformed("DELETE A\nDEFAULT A 1", "+A = 2\nrequirements = MY.A == 1"), "runs");
}

static const char *dag_outline(const char *dag)
{
	struct checker checker = condor_checker(NULL);
	const char *directory = test_directory();

	checker.local_files = true;
	test_write(text("%s/n.sub", directory), JOB "request_cpus = $(cpus:1)\nqueue\n");
	test_write(text("%s/in.sub", directory), JOB "transfer_input_files = made\nqueue\n");
	test_write(text("%s/inner.dag", directory), "JOB X n.sub\nVARS X cpus=\"999\"\n");
	test_write(text("%s/loop.dag", directory), "SPLICE S loop.dag\n");

	struct buf all = {0};

	for (; *dag; dag++) {
		buf_add(&all, *dag == '@' ? text("DIR %s", directory) : text("%c", *dag));
	}
	struct check_result result = result_of(&checker, buf_finish(&all, &test_arena));

	return check_result_outline(&result);
}

static void a_dag_is_checked_node_by_node(void **state)
{
	static const char *const cases[][2] = {
		{"PARENT A CHILD B\nJOB A n.sub @\njob B in.sub @\nRETRY B 2\n", "runs"},
		{"JOB A in.sub @\n", "runs missing-file"},
		{"JOB A n.sub @\nVARS ALL_NODES cpus = \"999\"\n", "never-starts no-node-fits"},
		{"JOB A n.sub @ NOOP\nVARS A cpus=\"999\"\n", "runs"},
		{"SUBDAG EXTERNAL A inner.dag @\n", "never-starts no-node-fits"},
		{"SPLICE A loop.dag @\n", "unknown unreadable"},
		{"JOB A none.sub @\n", "never-starts missing-file"},
		{"JOB A none.sub @\nSCRIPT PRE A make.sh\n", "unknown unreadable"},
		{"JOB A n.sub @\nJOB A n.sub @\n", "never-starts conflicting-options"},
		{"JOB A n.sub @\nPARENT A CHILD Z\n", "never-starts bad-value"},
		{"JOB A n.sub @\nJOB B n.sub @\nPARENT A CHILD B\nPARENT B CHILD A\n",
		 "never-starts conflicting-options"},
		{"JOB A n.sub @\nVARS A cpus=2\n", "never-starts directive-syntax"},
		{"JOB A n.sub @\nPARNET A CHILD A\n", "never-starts directive-syntax"},
		{"SUBMIT-DESCRIPTION D {\n" JOB "}\nJOB A D\n", "runs"},
		{"job = a\n" JOB "arguments = $(job)\nqueue\n", "runs"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_string_equal(text("%s%s", cases[i][0], dag_outline(cases[i][0])),
				    text("%s%s", cases[i][0], cases[i][1]));
	}
}

static struct task_subset only(const char *script, const char *ids)
{
	struct words words = words_split(&test_arena, ids, " ");
	struct job_set jobs = {0};

	for (size_t i = 0; i < words.count; i++) {
		job_set_add(
			&jobs, &test_arena,
			arena_copy(&test_arena,
				   &(struct job){.id = words.items[i], .group = "7", .tasks = 1},
				   sizeof(struct job)));
	}
	return condor_keep_tasks(&(struct check_input){.facts = &(struct facts){0},
						       .text = script,
						       .length = strlen(script)},
				 NULL, &jobs, &test_arena);
}

static void some_jobs_keep_their_numbers_and_items(void **state)
{
	assert_string_equal(only(JOB "queue 2\n", "7.0 7.1").script, JOB "queue 2\n");
	assert_string_equal(
		only(JOB "arguments = $(Step)\nqueue 2 x in (a b)\n", "7.1 7.2").script,
		JOB "arguments = $(Step)\nqueue Process, Step, x from (\n  1 1 a\n  2 0 b\n)\n");
	assert_string_equal(only(JOB "queue\nrequest_cpus = 2\nqueue\n", "7.1").script,
			    JOB "request_cpus = 2\nqueue Process from (\n  1\n)\n");
	assert_null(only(JOB "arguments = $(ProcId)\nqueue 4\n", "7.2").doubt);
	assert_contains(only(JOB "arguments = $$([ProcId + 1])\nqueue 4\n", "7.2").doubt, "ProcId");
	assert_null(only(JOB "queue 2\n", "7.2").script);
	assert_null(only(JOB "queue x from list |\n", "7.0").script);
}

static int64_t history_start_s(const char *reach)
{
	return reply_read(&condor_history_reader, NULL,
			  text("%s%s", reply_step("history", "[\n]\n", 0, ""),
			       reply_step("reach", reach, 0, "")))
		.snapshot->jobs.since_s;
}

static void a_history_tells_how_far_it_reaches(void **state)
{
	struct buf busy = {0};

	for (int i = 0; i < 20000; i++) {
		buf_printf(&busy, "1 %d\n", 90000 - i);
	}
	assert_int_equal(history_start_s("2 500\n1 400\n"), 0);
	assert_int_equal(history_start_s("9 500\n8 400\n"), 400);
	assert_int_equal(history_start_s(buf_finish(&busy, &test_arena)), 70001);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_requirement_is_evaluated_or_unknown),
		cmocka_unit_test(a_rule_that_cannot_be_read_leaves_the_verdict_unknown),
		cmocka_unit_test(a_transform_is_followed_or_unknown),
		cmocka_unit_test(a_part_of_a_cpu_is_not_said_to_run),
		cmocka_unit_test(undefined_and_local_jobs_are_judged_as_the_pool_does),
		cmocka_unit_test(a_dag_is_checked_node_by_node),
		cmocka_unit_test(some_jobs_keep_their_numbers_and_items),
		cmocka_unit_test(a_history_tells_how_far_it_reaches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
