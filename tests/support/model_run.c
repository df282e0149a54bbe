#include "tests/support/model_run.h"

#include "base/text.h"

#include <string.h>

struct checker zaratan_as(const char *version, const char *command)
{
	return recorded_checker(recorded_copy(
		"zaratan",
		text("sed -i 's/^SLURM_VERSION .*/SLURM_VERSION = %s/' settings.txt && %s", version,
		     command)));
}

struct check_input input_with(const struct checker *checker, const char *options)
{
	const char *script = script_with(options);

	return (struct check_input){
		.facts = &checker->facts, .text = script, .length = strlen(script)};
}

struct check_result model_check(const struct checker *checker, const struct check_input *input)
{
	struct report report = report_new(&test_arena);

	checker->adapter->rules->check(input, &report);
	report_sort(&report);
	return report.result;
}

struct check_result model_expect(const struct checker *checker, const char *options,
				 const char *outline, const char *words)
{
	struct check_input input = input_with(checker, options);
	struct check_result result = model_check(checker, &input);

	if (!text_equal(check_result_outline(&result), outline) ||
	    !strstr(check_result_words(&result), words)) {
		test_fail("%s\nis not '%s' with '%s', but '%s':\n%s", options, outline, words,
			  check_result_outline(&result), check_result_words(&result));
	}
	return result;
}

struct job *model_queued_job(const char *partition, const char *reason, int64_t wall_s,
			     const char *record)
{
	struct words fields = words_split(&test_arena, record, " ");
	struct native *pairs = arena_alloc(&test_arena, sizeof *pairs);
	struct job_detail detail = {.record = pairs};
	struct job job = {.id = "7",
			  .state = JOB_PENDING,
			  .queue = partition,
			  .account = "team1",
			  .qos = "normal",
			  .reason = reason,
			  .wall_s = limit_of(wall_s, NULL),
			  .detail = arena_copy(&test_arena, &detail, sizeof detail)};

	for (size_t i = 0; i < fields.count; i++) {
		char *value = arena_strdup(&test_arena, fields.items[i]);
		const char *key = strsep(&value, "=");

		native_add(pairs, &test_arena, key, value);
	}
	return arena_copy(&test_arena, &job, sizeof job);
}

enum verdict model_check_queued(const struct checker *checker, const char *partition,
				const char *reason, int64_t wall_s, const char *record)
{
	struct report report = report_new(&test_arena);

	checker->adapter->rules->check_queued(
		&checker->facts, model_queued_job(partition, reason, wall_s, record), &report);
	return report.result.verdict;
}
