#include "tests/support/recorded.h"

#include "base/text.h"
#include "session/cluster.h"

#include <string.h>

enum { PATIENCE_MS = 60000 };

static struct opened {
	const char *site;
	struct cluster *cluster;
} opened[64];

const char *recorded_copy(const char *site, const char *command)
{
	const char *copy = test_directory();
	struct ran ran = test_shell("cp " CHECKER_FIXTURES "/sites/%s/* %s && cd %s && %s", site,
				    copy, copy, command);

	if (ran.status != 0) {
		test_fail("%s", ran.err);
	}
	return copy;
}

struct checker recorded_checker(const char *site)
{
	struct opened *slot = opened;
	struct error err;

	while (slot->site && !text_equal(slot->site, site)) {
		assert_true(++slot < opened + COUNT_OF(opened));
	}
	if (!slot->site) {
		struct cluster_options options = {
			.replay = *site == '/' ? site : text(CHECKER_FIXTURES "/sites/%s", site)};

		*slot = (struct opened){text("%s", site), cluster_open(&options, &err)};
		if (!slot->cluster) {
			test_fail("%s", err.text);
		}
		cluster_fetch(slot->cluster, WANT_RULES, PATIENCE_MS);
	}
	return (struct checker){.adapter = cluster_adapter(slot->cluster),
				.facts = cluster_facts(slot->cluster),
				.local_files = true,
				.arena = &test_arena};
}

struct checker recorded_with(const char *site, const char *command)
{
	return recorded_checker(recorded_copy(site, command));
}

const char *script_with(const char *options)
{
	struct words lines = words_split(&test_arena, options, "\n");

	return text("#!/bin/bash\n#SBATCH %s\n\ntrue\n",
		    words_join(&test_arena, lines, "\n#SBATCH "));
}

struct check_result result_of(const struct checker *checker, const char *script)
{
	return advice_check(checker, script, strlen(script)).result;
}

struct check_result result_accepted_in(struct checker *checker, const char *partition,
				       const char *options)
{
	struct dry_run answer = {.outcome = DRY_RUN_ACCEPTED, .queue = partition};

	checker->dry_run = arena_copy(&test_arena, &answer, sizeof answer);
	return result_of(checker, script_with(options));
}

const char *check_result_outline(const struct check_result *result)
{
	const char *outline = verdict_name(result->verdict);

	for (size_t i = 0; i < result->finding_count; i++) {
		outline = text("%s %s", outline, result->findings[i].rule);
	}
	return outline;
}

const char *check_result_words(const struct check_result *result)
{
	const char *words = "";

	for (size_t i = 0; i < result->finding_count; i++) {
		words = text("%s%s %s\n", words, result->findings[i].message,
			     text_or(result->findings[i].fix, ""));
	}
	return words;
}

struct fix best_fix(const struct checker *checker, const char *script)
{
	struct fix_list fixes = advice_fixes(checker, script, strlen(script));

	if (!fixes.count) {
		test_fail("no fix for:\n%s", script);
	}
	return fixes.items[0];
}
