/* Fixing a script: first its text, then where it runs, then its GPU, and only then its size. */
#include "adapter/script_text.h"
#include "advice/advice.h"
#include "advice/parts.h"
#include "advice/variant.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_WARNING_FIXES = 7, MAX_ROUNDS = 12, PARTS_IF_PREEMPTIBLE = 10 };

/* A script, and what has been done to it. */
struct fixed {
	const char *script;
	size_t length;
	const char *summary; /* NULL while nothing has */
	bool loses, is_last_resort;
	bool varied; /* its request, and not only its text */
	struct check_result result;
};

struct fixed_list {
	struct fixed *items;
	size_t count;
};

static void add_to_summary(struct fixed *fixed, const char *sentence, struct arena *arena)
{
	int length = (int)strlen(sentence);

	length -= length && sentence[length - 1] == '.';
	if (!fixed->summary) {
		fixed->summary = arena_strndup(arena, sentence, (size_t)length);
	} else if (length && !text_contains_nocase(fixed->summary, arena_strndup(arena, sentence,
										 (size_t)length))) {
		fixed->summary =
			arena_printf(arena, "%s; %c%.*s", fixed->summary,
				     tolower((unsigned char)*sentence), length - 1, sentence + 1);
	}
}

static bool has_error_edits(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR && finding->edits.count;
}

static bool has_any_edits(const struct finding *finding)
{
	return finding->severity >= SEVERITY_WARNING && finding->edits.count;
}

static void note_edits(struct fixed *fixed, const struct finding *finding, struct arena *arena)
{
	add_to_summary(fixed, text_or(finding->change, finding->fix), arena);
	fixed->loses = fixed->loses || finding->edits_lose;
}

static void apply_edits(const struct checker *checker, struct fixed *fixed, struct edits edits)
{
	fixed->script = edits_apply(edits, fixed->script, &fixed->length, checker->arena);
	fixed->result = review_quickly(checker, fixed->script, fixed->length).result;
}

/* Makes the edits of the findings that are WANTED. One may bring another to light. */
static struct fixed fix_text(const struct checker *checker, struct fixed fixed,
			     bool (*wanted)(const struct finding *))
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		struct edits all = {0};

		for (size_t i = 0; i < fixed.result.finding_count; i++) {
			const struct finding *finding = &fixed.result.findings[i];

			if (wanted(finding) && !edits_collide(all, finding->edits)) {
				edits_merge(&all, checker->arena, finding->edits);
				note_edits(&fixed, finding, checker->arena);
			}
		}
		if (!all.count) {
			break;
		}
		apply_edits(checker, &fixed, all);
	}
	return fixed;
}

static struct fixed with_variant(struct fixed base, const struct variation *variation,
				 const struct variant *variant)
{
	add_to_summary(&base, variant_summary(variation, &variant->request),
		       variation->checker->arena);
	base.varied = true;
	base.script = variant->script;
	base.length = strlen(variant->script);
	base.loses = base.loses || variant_loss(variation, &variant->request) > 0;
	base.result = variant->result;
	return base;
}

/* A job on GPU nodes that asks for no GPU most likely forgot to. */
static struct fixed with_gpu(const struct checker *checker, struct fixed base)
{
	const struct finding *finding = check_result_find(&base.result, RULE_NO_GPU);

	if (!finding) {
		return base;
	}
	struct variation variation = variation_start(checker, base.script, finding->part, false);
	struct request request = variation.origin.request;

	request.gpus = (struct gpu_request){.count = 1};

	struct variant variant = variant_try(&variation, &request);

	return variant.distance == 0 ? with_variant(base, &variation, &variant) : base;
}

/* Adds up to MAX fixes of BASE. The components of a job are fixed in turn, from FIRST_PART. */
static void fix_request(const struct checker *checker, struct fixed base, size_t first_part,
			size_t max, struct fixed_list *out)
{
	size_t part = SIZE_MAX;

	if (!check_result_cannot_run(&base.result)) {
		*ARENA_PUSH(checker->arena, out->items, out->count) = base;
		return;
	}
	for (size_t i = 0; i < base.result.finding_count; i++) {
		const struct finding *finding = &base.result.findings[i];

		if (finding->severity == SEVERITY_ERROR && finding->part < part) {
			part = finding->part;
		}
	}
	if (part == SIZE_MAX || part < first_part || strlen(base.script) != base.length ||
	    !checker->facts.queues || check_result_find(&base.result, RULE_NO_INTERPRETER)) {
		return;
	}
	bool within_budget = check_result_find(&base.result, RULE_OVER_BUDGET);
	struct variation variation = variation_start(checker, base.script, part, within_budget);
	struct variants found = variants_search(&variation);

	if (within_budget && !found.count) {
		variation = variation_start(checker, base.script, part, false);
		found = variants_search(&variation);
	}

	for (size_t i = 0; i < found.count && i < max; i++) {
		struct fixed next = with_variant(base, &variation, &found.items[i].variant);

		next.is_last_resort = next.is_last_resort || found.items[i].is_last_resort;
		fix_request(checker, next, part + 1, 1, out);
	}
}

static struct fixed unchanged(const struct checker *checker, const char *text, size_t length)
{
	return (struct fixed){text, length, .result = review_quickly(checker, text, length).result};
}

/* Adds up to MAX ways to run what BASE seems to mean, by all of its warnings. */
static void follow_all_warnings(const struct checker *checker, struct fixed base, size_t max,
				struct fixed_list *out)
{
	struct fixed meant = fix_text(checker, base, has_any_edits);

	if (!check_result_cannot_run(&meant.result)) {
		meant = with_gpu(checker, meant);
	}
	if (!text_equal(meant.script, base.script)) {
		fix_request(checker, meant, 0, max, out);
	}
}

/* So that one warning can be followed without the rest. */
static void follow_each_warning(const struct checker *checker, struct fixed base,
				struct fixed_list *out)
{
	for (size_t i = 0, tried = 0; i < base.result.finding_count && tried < MAX_WARNING_FIXES;
	     i++) {
		const struct finding *finding = &base.result.findings[i];
		struct fixed one = base;

		if (finding_is(finding, RULE_NO_GPU) && !finding->edits.count) {
			one = with_gpu(checker, base);
		} else if (has_any_edits(finding)) {
			note_edits(&one, finding, checker->arena);
			one.summary = arena_printf(checker->arena, "%s, on line %zu only",
						   one.summary, finding->line);
			apply_edits(checker, &one, finding->edits);
			tried++;
		}
		if (!check_result_cannot_run(&one.result)) {
			*ARENA_PUSH(checker->arena, out->items, out->count) = one;
		}
	}
}

/* Its members are copied into the checker's arena. */
static struct fix fix_of(const struct checker *checker, const struct fixed *fixed,
			 const struct review *before)
{
	const char *script = arena_copy(checker->arena, fixed->script, fixed->length + 1);
	struct fix fix = {.summary = arena_strdup(checker->arena, fixed->summary),
			  .keeps_purpose = !fixed->loses,
			  .script = script,
			  .review = advice_check(checker, script, fixed->length)};
	const char *old = before->result.account, *new = fix.review.result.account;

	/* Where the default is not known, what the script says is all there is to go by. */
	if (!old || !new) {
		old = text_or(before->request.account, "");
		new = text_or(fix.review.request.account, "");
	}
	fix.changes_account = !text_equal_nocase(old, new);
	return fix;
}

/* Up to MAX of FOUND: first those that keep all that was asked for, and last resorts last. */
static struct fix_list list_fixes(const struct checker *checker, struct fixed_list found,
				  const struct review *before, size_t max)
{
	struct fix_list fixes = {0};

	for (int tier = 0; tier < 4; tier++) {
		for (size_t i = 0; i < found.count && fixes.count < max; i++) {
			const struct fixed *fixed = &found.items[i];

			if (2 * fixed->is_last_resort + fixed->loses == tier && fixed->summary &&
			    !(fixed->varied && fixed->result.hits_known_bug) &&
			    !FIND_BY(fixes.items, fixes.count, script, fixed->script)) {
				*ARENA_PUSH(checker->arena, fixes.items, fixes.count) =
					fix_of(checker, fixed, before);
			}
		}
	}
	return fixes;
}

/* SEARCHER is CHECKER with an arena that does not last. */
static struct fix_list fix_warnings(const struct checker *checker, const struct checker *searcher,
				    struct fixed original)
{
	struct review before = review_quickly(searcher, original.script, original.length);
	struct fixed_list found = {0};
	size_t fixable = 0;

	for (size_t i = 0; i < original.result.finding_count; i++) {
		fixable += has_any_edits(&original.result.findings[i]);
	}
	/* Following them all is the largest change, so it is not the one under the cursor. */
	if (fixable + (check_result_find(&original.result, RULE_NO_GPU) != NULL) > 1) {
		follow_each_warning(searcher, original, &found);
	}
	follow_all_warnings(searcher, original, MAX_MOVES, &found);
	if (!found.count) {
		follow_each_warning(searcher, original, &found);
	}
	return list_fixes(checker, found, &before, MAX_WARNING_FIXES + MAX_MOVES);
}

static struct fix_list fix_errors(const struct checker *checker, const struct checker *searcher,
				  struct fixed original)
{
	struct fixed exact = fix_text(searcher, original, finding_has_exact_edits);
	struct fixed guessed = fix_text(searcher, exact, has_error_edits);
	struct review asked = review_quickly(searcher, exact.script, exact.length);
	bool is_exact = guessed.script == exact.script;
	struct fixed_list found = {0};

	fix_request(searcher, guessed, 0, MAX_FIXES + 2, &found);

	struct fix_list fixes = list_fixes(checker, found, &asked, MAX_FIXES + 2);

	if (!fixes.count) { /* the cause may be a line that the scheduler ignores or misreads */
		is_exact = false;
		follow_all_warnings(searcher, exact, MAX_FIXES, &found);
		fixes = list_fixes(checker, found, &asked, MAX_FIXES + 2);
	}
	struct fix *automatic = is_exact ? automatic_choice(searcher, &asked, fixes) : NULL;

	if (fixes.count > MAX_FIXES) {
		fixes.count = MAX_FIXES;
	}
	if (automatic) {
		automatic->is_automatic = true;
	}
	if (automatic && automatic >= fixes.items + fixes.count) {
		fixes.items[fixes.count - 1] = *automatic;
	}
	return fixes;
}

/* SUMMARY is of the fix that shortens the job, or NULL. */
static const char *parts_summary(const char *summary, int64_t parts, struct arena *arena)
{
	const char *split = arena_printf(arena, "plit it into up to %" PRId64 " parts", parts);
	const char *text =
		replace_one(summary, "horten it to", arena_printf(arena, "%s of", split), arena);

	if (text_equal(text, summary)) {
		text = arena_printf(arena, "%s%s%s", text_or(summary, ""), summary ? "; s" : "S",
				    split);
	}
	return arena_printf(arena, "%s, if it resumes from checkpoints; priced per part", text);
}

/* Puts at AT of FIXES one that runs SCRIPT in PARTS, if that leaves no finding under CURED. */
static void offer_parts(const struct checker *checker, const struct review *before,
			struct fixed fixed, int64_t parts, enum rule cured, size_t at,
			struct fix_list *fixes)
{
	struct error ignored;

	fixed.script = parts_add_to_script(checker, parts, fixed.script, &ignored);
	if (!fixed.script) {
		return;
	}
	fixed.length = strlen(fixed.script);
	fixed.summary = parts_summary(fixed.summary, parts, checker->arena);

	struct fix fix = fix_of(checker, &fixed, before);

	if (!check_result_cannot_run(&fix.review.result) &&
	    !check_result_find(&fix.review.result, cured)) {
		ARENA_PUSH(checker->arena, fixes->items, fixes->count);
		memmove(fixes->items + at + 1, fixes->items + at,
			(fixes->count - at - 1) * sizeof fix);
		fixes->items[at] = fix;
	}
}

/* After the first fix that shortens the job comes one that keeps its time, in parts. */
static void add_parts_fix(const struct checker *checker, struct fixed original,
			  struct fix_list *fixes)
{
	if (!check_result_find(&original.result, RULE_TIME_LIMIT) &&
	    !check_result_find(&original.result, RULE_PREEMPTIBLE)) {
		return;
	}
	struct review before = review_quickly(checker, original.script, original.length);

	if (!check_result_cannot_run(&original.result) &&
	    strlen(original.script) == original.length) {
		offer_parts(checker, &before, original, PARTS_IF_PREEMPTIBLE, RULE_PREEMPTIBLE,
			    fixes->count, fixes);
		return;
	}
	for (size_t i = 0; i < fixes->count && before.request.wall_s != INT64_MAX; i++) {
		const struct fix *shorter = &fixes->items[i];
		int64_t part_s = shorter->review.request.wall_s;

		if (part_s > 0 && part_s < before.request.wall_s) {
			/* Each part loses some time to its checkpoint, so an even split needs one
			 * more. */
			offer_parts(checker, &before,
				    (struct fixed){shorter->script, .summary = shorter->summary,
						   .loses = true},
				    before.request.wall_s / part_s + 1, RULE_TIME_LIMIT, i + 1,
				    fixes);
			return;
		}
	}
}

struct fix_list advice_fixes(const struct checker *checker, const char *text, size_t length)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct checker searcher = *checker;

	searcher.arena = &scratch;

	struct fixed original = unchanged(&searcher, text, length);
	struct fix_list fixes = check_result_cannot_run(&original.result)
					? fix_errors(checker, &searcher, original)
					: fix_warnings(checker, &searcher, original);

	add_parts_fix(checker, original, &fixes);
	return fixes;
}

struct fix advice_automatic_fix(const struct checker *checker, const char *text, size_t length,
				struct fix_list fixes)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (fixes.items[i].is_automatic) {
			return fixes.items[i];
		}
	}
	struct fixed exact =
		fix_text(checker, unchanged(checker, text, length), finding_has_exact_edits);

	/* What holds a NUL byte may be no script at all. */
	if (!exact.summary || strlen(text) != length) {
		return (struct fix){0};
	}
	return (struct fix){.summary = exact.summary,
			    .keeps_purpose = true,
			    .is_automatic = true,
			    .script = exact.script,
			    .review = advice_check(checker, exact.script, exact.length)};
}
