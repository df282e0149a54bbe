/* What berth chooses for a new job, and in what order it offers fixes. */
#include "base/text.h"
#include "compose/alternatives.h"
#include "compose/suggestions.h"
#include "compose/templates.h"
#include "tests/support/recorded.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *recording_of(const char *site)
{
	char path[PATH_MAX];

	assert_non_null(realpath(text("tests/fixtures/picks/%s", site), path));
	return text("%s", path);
}

static struct checker site_checker(const char *site)
{
	return recorded_checker(recording_of(site));
}

static struct checker changed_checker(const char *site, const char *command)
{
	const char *copy = test_directory();

	assert_int_equal(
		test_shell("cp %s/* %s && cd %s && %s", recording_of(site), copy, copy, command)
			.status,
		0);
	return recorded_checker(copy);
}

static struct checker genome_without_filter(void)
{
	return changed_checker("genome",
			       "sed -i 's/^\\(JobSubmitPlugins *=\\).*/\\1 (null)/' settings.txt");
}

/* From a built-in template. FIELDS is as "time=5d cores=2". */
static struct draft draft_of(const struct checker *checker, const char *template,
			     const char *fields)
{
	struct words settings = words_split(&test_arena, fields, " =");
	struct templates templates = {0};
	struct draft draft = {0};

	templates_unpack(&templates, &(struct buf){0});
	for (size_t i = 0; i < templates.count; i++) {
		if (text_equal(templates.items[i].name, template)) {
			draft_copy(&draft, &templates.items[i].draft);
		}
	}
	templates_fini(&templates);
	assert_true(draft.title.length);
	draft_fit(checker, &draft);
	draft_set(&draft, FIELD_COMMAND, "true");
	for (size_t i = 0; i + 1 < settings.count; i += 2) {
		for (enum field field = 0; field < FIELD_COUNT; field++) {
			if (text_equal(field_spec(field)->key, settings.items[i])) {
				draft_set(&draft, field, settings.items[i + 1]);
			}
		}
	}
	return draft;
}

static struct composition composed(const struct checker *checker, const char *template,
				   const char *fields)
{
	struct draft draft = draft_of(checker, template, fields);
	struct composition made = draft_compose(checker, &draft);

	draft_fini(&draft);
	return made;
}

/* The partition, account, QOS and memory that SCRIPT names, each as "-" if it does not. */
static const char *named_in(const struct checker *checker, const char *script)
{
	struct request request = advice_read(checker, script, strlen(script));

	return text("%s %s %s %s", text_or(request.queue, "-"), text_or(request.account, "-"),
		    text_or(request.qos, "-"),
		    text_or(field_format(FIELD_MEMORY, &request, &test_arena), "-"));
}

static const char *picked(const struct checker *checker, const char *template, const char *fields)
{
	return named_in(checker, composed(checker, template, fields).script);
}

static const char *said_of(const struct checker *checker, const char *template, const char *fields)
{
	struct composition made = composed(checker, template, fields);

	return check_result_words(&made.review.result);
}

static const char *fixes_of(const struct checker *checker, const char *options)
{
	const char *script = script_with(options), *summaries = "";
	struct fix_list fixes = advice_fixes(checker, script, strlen(script));

	for (size_t i = 0; i < fixes.count; i++) {
		summaries = text("%s%s\n", summaries, fixes.items[i].summary);
	}
	return summaries;
}

static void defaults_that_will_do_are_not_named(void **state)
{
	struct checker campus = site_checker("campus");

	(void)state;
	assert_string_equal(picked(&campus, "serial", ""), "- - - 4G");
	assert_string_equal(picked(&campus, "array", ""), "- - - 4G");
	assert_string_equal(picked(&campus, "mpi", ""), "- - - 2G/core");
	assert_string_equal(picked(&campus, "shell", ""), "- - - 8G");
	assert_string_equal(said_of(&campus, "serial", ""), "");
}

static void a_default_is_left_for_a_stated_reason(void **state)
{
	struct checker campus = site_checker("campus");

	(void)state;
	assert_string_equal(picked(&campus, "gpu", ""), "gpu - - 16G");
	assert_contains(said_of(&campus, "gpu", ""), "partition batch has none");
	assert_string_equal(picked(&campus, "serial", "time=5d"), "- - batch-long 4G");
	assert_contains(said_of(&campus, "serial", "time=5d"), "berth picked QOS batch-long");
	assert_contains(said_of(&campus, "serial", "time=5d"), "allows 2 days");
}

static void special_places_are_only_for_those_who_ask(void **state)
{
	struct checker campus = site_checker("campus"), zaratan = recorded_checker("zaratan");

	(void)state;
	/* Only the interactive partition has 128 CPUs, and only the preemptible QOS allows 5 days.
	 */
	assert_string_equal(picked(&campus, "mpi", "tasks=128"), "- - - 2G/core");
	assert_string_equal(picked(&zaratan, "serial", "time=5d"), "- - - 4G");
	assert_string_equal(picked(&campus, "serial", "queue=interactive"),
			    "interactive - debug 4G");
	assert_string_equal(picked(&campus, "serial", "qos=debug"), "interactive - debug 4G");
}

static void big_memory_is_known_by_its_nodes(void **state)
{
	struct checker renamed =
		changed_checker("campus", "sed -i 's/bigmem/zeta/g' *.txt && sed -i "
					  "'/Name=zeta/s/MaxTime=2-/MaxTime=30-/' queues.txt");

	(void)state;
	assert_string_equal(picked(&renamed, "serial", "memory=1024G"), "zeta - - 1024G");
	assert_string_equal(picked(&renamed, "serial", "time=20d"), "- - - 4G");
}

static void the_cheapest_gpu_is_picked_though_it_is_busy(void **state)
{
	struct checker busy = recorded_checker(recorded_copy(
		"zaratan",
		"sed -i '/Gres=gpu:\\(a100\\|v100\\)/s/State=IDLE/State=DRAIN/' nodes.txt"));
	struct composition made = composed(&busy, "gpu", "");
	struct composition h100 = composed(&busy, "gpu", "gpu-type=h100");

	(void)state;
	assert_int_equal(h100.review.result.start, START_FITS_NOW);
	assert_int_equal(made.review.result.start, START_WAITS);
	assert_true(made.review.result.cost.max_msu < h100.review.result.cost.max_msu);
}

static void a_qos_that_the_filter_swaps_is_kept(void **state)
{
	struct checker genome = site_checker("genome");
	struct checker unfiltered = genome_without_filter();

	(void)state;
	assert_string_equal(picked(&genome, "array", ""), "- - - 4G");
	assert_string_equal(picked(&genome, "gpu", ""), "gpu_a40 - - 16G");
	assert_string_equal(picked(&unfiltered, "array", ""), "- - regular-short 4G");
	assert_string_equal(picked(&unfiltered, "serial", "time=5d"), "- - regular-long 4G");
}

static void guessed_memory_gives_way_and_chosen_memory_stays(void **state)
{
	struct checker national = site_checker("national");
	struct checker unsized = changed_checker(
		"campus",
		"sed -i 's/RealMemory=[0-9]*/RealMemory=1/' nodes.txt && "
		"sed -i -E 's/(Def|Max)MemPerCPU=[0-9]*/\\1MemPerNode=UNLIMITED/g' queues.txt");
	struct checker uncounted =
		changed_checker("campus", "sed -i 's/CR_CORE_MEMORY/CR_CORE/' settings.txt");

	(void)state;
	assert_string_equal(picked(&national, "mpi", "tasks=128 time=2h"), "standard - - -");
	assert_contains(said_of(&national, "mpi", "tasks=128"), "whole nodes");
	assert_string_equal(picked(&national, "serial", "queue=standard memory=4G"),
			    "standard - - 4G");
	assert_string_equal(picked(&unsized, "threads", ""), "- - - -");
	assert_string_equal(picked(&uncounted, "serial", ""), "- - - -");
	assert_string_equal(fixes_of(&unsized, "--mem=4G"), "Ask for no memory\n");
}

static const char *alternatives_of(const struct checker *checker, const char *template,
				   const char *fields)
{
	struct draft draft = draft_of(checker, template, fields), adopted = {0};
	struct composition made = draft_compose(checker, &draft);
	struct alternative_list list = composition_alternatives(checker, &draft, &made);
	const char *lines = "";

	for (size_t i = 0; i < list.count; i++) {
		const char *script = list.items[i].composition.script;

		draft_copy(&adopted, &draft);
		draft_apply_alternative(&adopted, &list.items[i]);
		assert_string_equal(draft_compose(checker, &adopted).script, script);
		lines = text("%s%s\n", lines, named_in(checker, script));
	}
	draft_fini(&draft);
	draft_fini(&adopted);
	return lines;
}

static void alternatives_change_only_what_berth_chose(void **state)
{
	struct checker national = site_checker("national"), campus = site_checker("campus");
	struct checker genome = site_checker("genome");

	(void)state;
	assert_non_null(text_after(alternatives_of(&national, "mpi", "tasks=128"),
				   "standard proj standard -\n"));
	assert_string_equal(alternatives_of(&campus, "serial", ""),
			    "batch prof normal 4G\nbatch prof normal -\n- - - -\n"
			    "batch prof batch-long 4G\n");
	assert_string_equal(alternatives_of(&campus, "serial", "queue=batch qos=normal memory=4G"),
			    "batch prof normal 4G\n");
	assert_non_null(text_after(alternatives_of(&genome, "gpu", ""), "- - - 16G\n"));
}

static void fixes_keep_to_ordinary_places_first(void **state)
{
	struct checker campus = site_checker("campus"), genome = genome_without_filter();
	struct checker zaratan = recorded_checker("zaratan");

	(void)state;
	assert_string_equal(
		fixes_of(&campus, "-t 5-0"),
		"Use QOS batch-long\nShorten it to 2 days\nSplit it into up to 3 parts of 2 days, "
		"if it "
		"resumes from checkpoints; priced per part\nUse partition gpu and QOS gpu-long\n");
	assert_string_equal(fixes_of(&campus, "-n 128 --mem-per-cpu=2G -t 60"),
			    "Ask for 112 tasks\nUse partition interactive and QOS debug\n");
	assert_non_null(text_after(fixes_of(&genome, "-t 59 --mem=4G"), "Use QOS regular-short\n"));
	assert_non_null(text_after(fixes_of(&genome, "-t 59 --mem=1T"), "Use QOS regular-short; "));
	assert_non_null(
		text_after(fixes_of(&zaratan, "-t 5-0"), "Shorten it to 3 days\nSplit it into"));
	assert_contains(fixes_of(&zaratan, "-t 5-0"), "priced per part\nUse QOS scavenger\n");
	assert_contains(fixes_of(&campus, "-t 60 -p gpu,batch -N1 --gpus=6 --cpus-per-gpu=1"),
			"4 GPUs");
	assert_false(best_fix(&zaratan, script_with("-t 30-0")).keeps_purpose);
}

static void a_job_is_composed_before_anything_is_read(void **state)
{
	struct checker checker = site_checker("genome");

	(void)state;
	checker.facts.queues = NULL;
	assert_string_equal(alternatives_of(&checker, "gpu", "memory=4G"), "");
	checker.facts = (struct facts){.user = checker.facts.user};
	assert_string_equal(picked(&checker, "gpu", ""), "- - - 16G");
}

static size_t catch_up(struct suggestions *suggestions, const struct checker *checker,
		       const struct draft *draft, uint64_t generation)
{
	struct composition made = draft_compose(checker, draft);
	size_t steps = 0;

	suggestions_follow(suggestions, draft, &made, generation, SOME_OPTIONS, false);
	while (suggestions_advance(suggestions, checker, draft, &made)) {
		steps++;
	}
	return steps;
}

static void asides_are_kept_while_the_job_asks_for_the_same(void **state)
{
	struct checker campus = site_checker("campus");
	struct draft draft = draft_of(&campus, "serial", "");
	struct suggestions suggestions = {0};

	(void)state;
	assert_int_equal(catch_up(&suggestions, &campus, &draft, 1), SUGGESTION_COUNT);
	draft_set(&draft, FIELD_COMMAND, "echo other");
	assert_int_equal(catch_up(&suggestions, &campus, &draft, 1), 0);
	assert_string_equal(suggestions.hints[FIELD_CPUS], "up to 28");
	assert_int_equal(catch_up(&suggestions, &campus, &draft, 2), SUGGESTION_COUNT);
	draft_set(&draft, FIELD_TIME, "20d");
	assert_int_equal(catch_up(&suggestions, &campus, &draft, 2), SUGGESTION_COUNT);
	assert_contains(suggestions.fixes.items->summary, "14 days");
	suggestions_fini(&suggestions);
	draft_fini(&draft);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_that_will_do_are_not_named),
		cmocka_unit_test(a_default_is_left_for_a_stated_reason),
		cmocka_unit_test(special_places_are_only_for_those_who_ask),
		cmocka_unit_test(big_memory_is_known_by_its_nodes),
		cmocka_unit_test(the_cheapest_gpu_is_picked_though_it_is_busy),
		cmocka_unit_test(a_qos_that_the_filter_swaps_is_kept),
		cmocka_unit_test(guessed_memory_gives_way_and_chosen_memory_stays),
		cmocka_unit_test(alternatives_change_only_what_berth_chose),
		cmocka_unit_test(fixes_keep_to_ordinary_places_first),
		cmocka_unit_test(a_job_is_composed_before_anything_is_read),
		cmocka_unit_test(asides_are_kept_while_the_job_asks_for_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
