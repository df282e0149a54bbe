#include "tests/support/model_run.h"

#include "base/text.h"

#include <string.h>

struct advisor zaratan_as(const char *version, const char *command)
{
	return recorded_advisor(recorded_copy(
		"zaratan",
		text("sed -i 's/^SLURM_VERSION .*/SLURM_VERSION = %s/' settings.txt && %s", version,
		     command)));
}

struct proposal proposal_with(const struct advisor *advisor, const char *options)
{
	const char *script = script_with(options);

	return (struct proposal){
		.facts = &advisor->facts, .text = script, .length = strlen(script)};
}

struct judgement model_judge(const struct advisor *advisor, const struct proposal *proposal)
{
	struct report report = report_new(&test_arena);

	advisor->adapter->rules->judge(proposal, &report);
	report_sort(&report);
	return report.judgement;
}

struct judgement model_expect(const struct advisor *advisor, const char *options,
			      const char *outline, const char *words)
{
	struct proposal proposal = proposal_with(advisor, options);
	struct judgement judgement = model_judge(advisor, &proposal);

	if (!text_equal(judgement_outline(&judgement), outline) ||
	    !strstr(judgement_words(&judgement), words)) {
		test_fail("%s\nis not '%s' with '%s', but '%s':\n%s", options, outline, words,
			  judgement_outline(&judgement), judgement_words(&judgement));
	}
	return judgement;
}

enum verdict model_judge_queued(const struct advisor *advisor, const char *partition,
				const char *reason, int64_t wall_s, const char *record)
{
	struct words fields = words_split(&test_arena, record, " ");
	struct native pairs = {0};
	struct job_detail detail = {.record = &pairs};
	struct job job = {.id = "7",
			  .state = JOB_PENDING,
			  .queue = partition,
			  .account = "team1",
			  .qos = "normal",
			  .reason = reason,
			  .wall_s = limit_of(wall_s, NULL),
			  .detail = &detail};
	struct report report = report_new(&test_arena);

	for (size_t i = 0; i < fields.count; i++) {
		char *value = arena_strdup(&test_arena, fields.items[i]);
		const char *key = strsep(&value, "=");

		native_add(&pairs, &test_arena, key, value);
	}
	advisor->adapter->rules->judge_queued(&advisor->facts, &job, &report);
	return report.judgement.verdict;
}
