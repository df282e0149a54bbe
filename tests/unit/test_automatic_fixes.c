/* What check --write may do unasked, and how it shows it, on seeded scripts of each scheduler. */
#include "base/diff.h"
#include "base/text.h"
#include "tests/support/condor.h"
#include "tests/support/pbs_scene.h"
#include "tests/support/requests.h"

#include <string.h>

/*
 * A script has at most one line of each group, in the order given. "WRONG=>RIGHT" is a line in a
 * form that the scheduler refuses, with the line that its author plainly meant.
 */
struct dialect {
	const char *head, *tail;
	const char *groups[10];
};

static const struct dialect slurm = {
	"#!/bin/bash\n",
	"./work\nexit\n#SBATCH -c 16\n",
	{"#SBATCH -t 30|#SBATCH -t 48:00|#SBATCH -t 5-0|#SBATCH -t 99-0|#SBATCH -t 3:00:00|"
	 "#SBATCH -t 2h=>#SBATCH -t 120|#SBATCH --time = 4-0=>#SBATCH -t 4-0",
	 "#SBATCH -p debug|#SBATCH -p dev|#SBATCH -p gpu|# SBATCH -p gpu",
	 "#SBATCH --mem=50|#SBATCH --mem=512G|#SBATCH --mem=9T|#SBATCH --mem=1.5G=>#SBATCH "
	 "--mem=1536M|#SBATCH \u2013mem=2G=>#SBATCH --mem=2G",
	 "#SBATCH -c 4|#SBATCH -c 2|#SBATCH -n 8|#SBATCH -c 900|#SBATCH --gres=gpu:1",
	 "# SBATCH --array=1-1000|#SBATCH -a 1-4| #SBATCH --exclusive",
	 "#SBATCH -A course|#SBATCH -A taem1|#SBATCH --tiem=5|#SBATCH -q high|#SBATCH -J a|"
	 "#SBATCH -J b|#SBATCH -o no/such/log|#SBATCH -o $HOME/log"}};

static const struct dialect pbs = {
	"#!/bin/bash\n",
	"./work\n#PBS -l ncpus=8\n",
	{"#PBS -l walltime=1:00:00|#PBS -l walltime=10:00|#PBS -l walltime=99:00:00|#PBS -l "
	 "walltime=30:00:00|#PBS -l walltime=2h=>#PBS -l walltime=2:00:00",
	 "#PBS -q gpu|#PBS -q cuda|#PBS -q cdua|# PBS -q gpu",
	 "#PBS -l mem=50|#PBS -l mem=9tb|#PBS -l mem=1.5gb=>#PBS -l mem=1536mb",
	 "#PBS -N a|#PBS -A lab|#PBS -l nosuch=1|#PBS -l nodes=1:ppn=900"}};

static const struct dialect condor = {
	"executable = /bin/sh\n",
	"queue\nrequest_cpus = 16\n",
	{"request_memory = 4|request_memory = 2GB|request_memory = 90TB|request_memroy = 8GB",
	 "request_cpus = 2|request_cpus = 900|request_cpus 4=>request_cpus = 4",
	 "gpus_minimum_capability = 8.0|universe = vanila|# request_gpus = 1",
	 "request_disk = 5|request_disk = 1GB"}};

struct sample {
	const char *typed, *meant;
};

static struct sample some_sample(const struct dialect *dialect, uint64_t *seed)
{
	struct sample sample = {dialect->head, dialect->head};

	for (const char *const *group = dialect->groups; *group; group++) {
		const char *line = text_or(any_of(seed, *group), ""), *arrow = strstr(line, "=>");
		int length = (int)(arrow ? (size_t)(arrow - line) : strlen(line));

		sample.typed = text("%s%.*s\n", sample.typed, length, line);
		sample.meant = text("%s%s\n", sample.meant, arrow ? arrow + 2 : line);
	}
	return (struct sample){text("%s%s", sample.typed, dialect->tail),
			       text("%s%s", sample.meant, dialect->tail)};
}

static bool has_error(const struct check_result *result, enum field field)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR &&
		    (field == FIELD_NONE || result->findings[i].field == field)) {
			return true;
		}
	}
	return false;
}

/* An error of a limit names the field that is over it, and the queue or QOS whose limit it is. */
static bool keeps_the_job(const struct review *meant, const struct review *fixed)
{
	const struct check_result *old = &meant->result, *new = &fixed->result;
	struct request request = fixed->request;

	if (has_error(old, FIELD_TIME) && request.wall_s < meant->request.wall_s) {
		request.wall_s = meant->request.wall_s;
	}
	if (has_error(old, FIELD_MEMORY) && request.memory.bytes < meant->request.memory.bytes &&
	    request.memory.bytes * 10 >= meant->request.memory.bytes * 9) {
		request.memory = meant->request.memory;
	}
	if (has_error(old, FIELD_NONE) && !check_result_find(old, RULE_UNKNOWN_QUEUE) &&
	    !check_result_find(old, RULE_BAD_QOS)) {
		request.queue = meant->request.queue;
		request.qos = meant->request.qos;
	}
	return text_equal(request_outline(request), request_outline(meant->request)) &&
	       request.native.count == meant->request.native.count &&
	       text_equal(old->account, new->account) && (old->preemptible || !new->preemptible) &&
	       (!old->cost.known || (new->cost.known &&new->cost.max_msu <= old->cost.max_msu));
}

/* Returns how many of the scripts were changed. */
static size_t try_samples(const struct checker *checker, const struct dialect *dialect, int rounds,
			  uint64_t *seed)
{
	size_t changed = 0;

	for (int i = 0; i < rounds; i++) {
		struct sample sample = some_sample(dialect, seed);
		size_t length = strlen(sample.typed);
		struct fix fix = advice_automatic_fix(checker, sample.typed, length,
						      advice_fixes(checker, sample.typed, length));
		struct check_result typed = result_of(checker, sample.typed);
		struct review meant = advice_check(checker, sample.meant, strlen(sample.meant));

		if (!fix.script) {
			assert_string_equal(sample.typed, sample.meant);
			continue;
		}
		struct review fixed = advice_check(checker, fix.script, strlen(fix.script));

		if (!has_error(&typed, FIELD_NONE) || !keeps_the_job(&meant, &fixed)) {
			test_fail("%s\n%s\nbecame\n%s", sample.typed, check_result_words(&typed),
				  fix.script);
		}
		changed++;
	}
	return changed;
}

static void slurm_scripts_stay_the_same_job(void **state)
{
	static const char *const sites[] = {"zaratan", "ganymede", "ganymede2", "juno", "monsoon"};
	uint64_t seed = 1;

	for (size_t i = 0; i < COUNT_OF(sites); i++) {
		struct checker checker = recorded_checker(sites[i]);

		assert_true(try_samples(&checker, &slurm, 100, &seed) > 30);
	}
}

static void pbs_scripts_stay_the_same_job(void **state)
{
	static const char *const servers[] = {"openpbs", "torque"};
	uint64_t seed = 2;

	for (size_t i = 0; i < COUNT_OF(servers); i++) {
		struct checker checker = scene_checker(servers[i], "gpuusers", "");

		assert_true(try_samples(&checker, &pbs, 100, &seed) > 20);
	}
}

static void submit_files_stay_the_same_job(void **state)
{
	struct checker checker = condor_checker(NULL);
	uint64_t seed = 3;

	assert_true(try_samples(&checker, &condor, 100, &seed) > 10);
}

static void a_job_is_moved_or_cut_only_where_that_needs_no_choice(void **state)
{
	static const char *const cases[][3] = {
		{"ganymede", "-p debug -t 180", "-p normal -t 180"},
		{"zaratan", "-t 5-0", "-t 3-00:00:00"}, /* and not QOS scavenger */
		{"zaratan", "-p debug -t 60", "-p standard -t 60"},
		{"zaratan", "--mem=900G", NULL},
		{"zaratan", "-p scavenger -c 64 -t 3-0", NULL}, /* free with its QOS */
		{"zaratan", "-p scavenger -t 5-0", NULL},
		{"zaratan", "-p scavenger -A course -t 900-0 -c 900", NULL},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct checker checker = recorded_checker(cases[i][0]);
		const char *script = script_with(cases[i][1]);
		struct fix fix =
			advice_automatic_fix(&checker, script, strlen(script),
					     advice_fixes(&checker, script, strlen(script)));

		assert_string_equal(text_or(fix.script, script),
				    script_with(text_or(cases[i][2], cases[i][1])));
	}
}

static void no_job_is_changed_for_a_limit_that_a_submit_filter_may_avoid(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"zaratan", "sed -i 's/^JobSubmitPlugins .*/JobSubmitPlugins = lua/' settings.txt"));
	const char *script = script_with("-t 5-0");
	struct fix_list fixes = advice_fixes(&checker, script, strlen(script));

	assert_true(fixes.count > 0);
	assert_null(advice_automatic_fix(&checker, script, strlen(script), fixes).script);
}

static void a_script_of_another_language_is_not_given_to_bash(void **state)
{
	static const char *const scripts[] = {"#SBATCH -t 5\nimport os\n",
					      "# notes\n#!/usr/bin/perl\n", "#SBATCH -t 5\n./a\n"};
	struct checker checker = recorded_checker("zaratan");

	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		struct fix fix = advice_automatic_fix(&checker, scripts[i], strlen(scripts[i]),
						      (struct fix_list){0});

		assert_int_equal(fix.script != NULL, i == 2);
	}
}

static const char *some_lines(uint64_t *seed, uint64_t max)
{
	struct buf lines = {0};

	for (uint64_t i = test_random(seed, max); i > 0; i--) {
		buf_printf(&lines, "%c\n", (char)('a' + test_random(seed, max > 20 ? 26 : 3)));
	}
	return buf_finish(&lines, &test_arena);
}

/* TEXT, whose lines are a letter each, less those that DIFF lists for its side. */
static const char *kept_lines(const char *text, struct diff diff, bool is_added)
{
	char *kept = arena_strdup(&test_arena, text);

	for (size_t i = 0; i < diff.count; i++) {
		if (diff.lines[i].is_added == is_added) {
			assert_int_equal(kept[2 * diff.lines[i].number - 2], diff.lines[i].text[0]);
			kept[2 * diff.lines[i].number - 2] = '\n';
		}
	}
	return words_join(&test_arena, words_split(&test_arena, kept, "\n"), "");
}

static void a_diff_leaves_out_only_what_both_texts_have(void **state)
{
	uint64_t seed = 4;

	for (int i = 0; i < 500; i++) {
		const char *before = some_lines(&seed, i % 100 ? 10 : 2000);
		const char *after = some_lines(&seed, i % 100 ? 10 : 2000);
		struct diff diff = diff_texts(before, after, &test_arena);

		assert_string_equal(kept_lines(before, diff, false), kept_lines(after, diff, true));
		assert_int_equal(diff_texts(before, text("x\n%sy\n", before), &test_arena).count,
				 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slurm_scripts_stay_the_same_job),
		cmocka_unit_test(pbs_scripts_stay_the_same_job),
		cmocka_unit_test(submit_files_stay_the_same_job),
		cmocka_unit_test(a_job_is_moved_or_cut_only_where_that_needs_no_choice),
		cmocka_unit_test(no_job_is_changed_for_a_limit_that_a_submit_filter_may_avoid),
		cmocka_unit_test(a_script_of_another_language_is_not_given_to_bash),
		cmocka_unit_test(a_diff_leaves_out_only_what_both_texts_have),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
