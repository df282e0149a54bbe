/* Fixing a script: first its text, then where it runs, then its GPU, and only then its size. */
#include "advice/automatic.h"
#include "advice/variant_search.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_WARNING_FIXES = 7, MOST_ROUNDS = 12 };

/* A script, and what has been done to it. */
struct mended {
	const char *script;
	size_t length;
	const char *summary; /* NULL while nothing has */
	bool loses, is_last_resort;
	bool varied; /* its request, and not only its text */
	struct judgement judgement;
};

struct mended_list {
	struct mended *items;
	size_t count;
};

static void add_to_summary(struct mended *mended, const char *sentence, struct arena *arena)
{
	int length = (int)strlen(sentence);

	length -= length && sentence[length - 1] == '.';
	if (!mended->summary) {
		mended->summary = arena_strndup(arena, sentence, (size_t)length);
	} else if (length &&
		   !text_contains_nocase(mended->summary,
					 arena_strndup(arena, sentence, (size_t)length))) {
		mended->summary =
			arena_printf(arena, "%s; %c%.*s", mended->summary,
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

static void note_edits(struct mended *mended, const struct finding *finding, struct arena *arena)
{
	add_to_summary(mended, text_or(finding->change, finding->fix), arena);
	mended->loses = mended->loses || finding->edits_lose;
}

static void apply_edits(const struct advisor *advisor, struct mended *mended, struct edits edits)
{
	mended->script = edits_apply(edits, mended->script, &mended->length, advisor->arena);
	mended->judgement = review_quickly(advisor, mended->script, mended->length).judgement;
}

/* Makes the edits of the findings that are WANTED. One may bring another to light. */
static struct mended mend_text(const struct advisor *advisor, struct mended mended,
			       bool (*wanted)(const struct finding *))
{
	for (int round = 0; round < MOST_ROUNDS; round++) {
		struct edits all = {0};

		for (size_t i = 0; i < mended.judgement.finding_count; i++) {
			const struct finding *finding = &mended.judgement.findings[i];

			if (wanted(finding) && !edits_collide(all, finding->edits)) {
				edits_merge(&all, advisor->arena, finding->edits);
				note_edits(&mended, finding, advisor->arena);
			}
		}
		if (!all.count) {
			break;
		}
		apply_edits(advisor, &mended, all);
	}
	return mended;
}

static struct mended with_variant(struct mended base, const struct variation *variation,
				  const struct variant *variant)
{
	add_to_summary(&base, variant_summary(variation, &variant->request),
		       variation->advisor->arena);
	base.varied = true;
	base.script = variant->script;
	base.length = strlen(variant->script);
	base.loses = base.loses || variant_loss(variation, &variant->request) > 0;
	base.judgement = variant->judgement;
	return base;
}

/* A job on GPU nodes that asks for no GPU most likely forgot to. */
static struct mended with_gpu(const struct advisor *advisor, struct mended base)
{
	const struct finding *finding = judgement_find(&base.judgement, RULE_NO_GPU);

	if (!finding) {
		return base;
	}
	struct variation variation = variation_start(advisor, base.script, finding->part, false);
	struct request request = variation.origin.request;

	request.gpus = (struct gpu_request){.count = 1};

	struct variant variant = variant_try(&variation, &request);

	return variant.distance == 0 ? with_variant(base, &variation, &variant) : base;
}

/* Adds up to MOST mendings of BASE. The parts of a job are mended in turn, from FIRST_PART. */
static void mend_request(const struct advisor *advisor, struct mended base, size_t first_part,
			 size_t most, struct mended_list *out)
{
	size_t part = SIZE_MAX;

	if (!judgement_cannot_run(&base.judgement)) {
		*ARENA_PUSH(advisor->arena, out->items, out->count) = base;
		return;
	}
	for (size_t i = 0; i < base.judgement.finding_count; i++) {
		const struct finding *finding = &base.judgement.findings[i];

		part = finding->severity == SEVERITY_ERROR && finding->part < part ? finding->part
										   : part;
	}
	if (part == SIZE_MAX || part < first_part || strlen(base.script) != base.length ||
	    !advisor->facts.queues || judgement_find(&base.judgement, RULE_NO_INTERPRETER)) {
		return;
	}
	bool thrifty = judgement_find(&base.judgement, RULE_OVER_BUDGET);
	struct variation variation = variation_start(advisor, base.script, part, thrifty);
	struct variants found = variants_search(&variation);

	if (thrifty && !found.count) {
		variation = variation_start(advisor, base.script, part, false);
		found = variants_search(&variation);
	}

	for (size_t i = 0; i < found.count && i < most; i++) {
		struct mended next = with_variant(base, &variation, &found.items[i].variant);

		next.is_last_resort = next.is_last_resort || found.items[i].is_last_resort;
		mend_request(advisor, next, part + 1, 1, out);
	}
}

static struct mended unmended(const struct advisor *advisor, const char *text, size_t length)
{
	return (struct mended){text, length,
			       .judgement = review_quickly(advisor, text, length).judgement};
}

/* Adds up to MOST ways to run what BASE seems to mean, by all of its warnings. */
static void follow_all_warnings(const struct advisor *advisor, struct mended base, size_t most,
				struct mended_list *out)
{
	struct mended meant = mend_text(advisor, base, has_any_edits);

	if (!judgement_cannot_run(&meant.judgement)) {
		meant = with_gpu(advisor, meant);
	}
	if (!text_equal(meant.script, base.script)) {
		mend_request(advisor, meant, 0, most, out);
	}
}

/* So that one warning can be followed without the rest. */
static void follow_each_warning(const struct advisor *advisor, struct mended base,
				struct mended_list *out)
{
	for (size_t i = 0, tried = 0;
	     i < base.judgement.finding_count && tried < MOST_WARNING_FIXES; i++) {
		const struct finding *finding = &base.judgement.findings[i];
		struct mended one = base;

		if (finding_is(finding, RULE_NO_GPU) && !finding->edits.count) {
			one = with_gpu(advisor, base);
		} else if (has_any_edits(finding)) {
			note_edits(&one, finding, advisor->arena);
			one.summary = arena_printf(advisor->arena, "%s, on line %zu alone",
						   one.summary, finding->line);
			apply_edits(advisor, &one, finding->edits);
			tried++;
		}
		if (!judgement_cannot_run(&one.judgement)) {
			*ARENA_PUSH(advisor->arena, out->items, out->count) = one;
		}
	}
}

/* Its members are copied into the advisor's arena. */
static struct fix fix_of(const struct advisor *advisor, const struct mended *mended,
			 const struct review *before)
{
	const char *script = arena_copy(advisor->arena, mended->script, mended->length + 1);
	struct fix fix = {.summary = arena_strdup(advisor->arena, mended->summary),
			  .keeps_purpose = !mended->loses,
			  .script = script,
			  .review = advice_check(advisor, script, mended->length)};
	const char *old = before->judgement.account, *new = fix.review.judgement.account;

	/* Where the default is not known, what the script says is all there is to go by. */
	if (!old || !new) {
		old = text_or(before->request.account, "");
		new = text_or(fix.review.request.account, "");
	}
	fix.changes_account = !text_equal_nocase(old, new);
	return fix;
}

static bool is_listed(struct fix_list fixes, const char *script)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (text_equal(fixes.items[i].script, script)) {
			return true;
		}
	}
	return false;
}

/* Up to MOST of FOUND: first those that keep all that was asked for, and last resorts last. */
static struct fix_list list_fixes(const struct advisor *advisor, struct mended_list found,
				  const struct review *before, size_t most)
{
	struct fix_list fixes = {0};

	for (int tier = 0; tier < 4; tier++) {
		for (size_t i = 0; i < found.count && fixes.count < most; i++) {
			const struct mended *mended = &found.items[i];

			if (2 * mended->is_last_resort + mended->loses == tier && mended->summary &&
			    !(mended->varied && mended->judgement.fragile) &&
			    !is_listed(fixes, mended->script)) {
				*ARENA_PUSH(advisor->arena, fixes.items, fixes.count) =
					fix_of(advisor, mended, before);
			}
		}
	}
	return fixes;
}

/* SEARCHER is ADVISOR with an arena that does not last. */
static struct fix_list fix_warnings(const struct advisor *advisor, const struct advisor *searcher,
				    struct mended original)
{
	struct review before = review_quickly(searcher, original.script, original.length);
	struct mended_list found = {0};
	size_t fixable = 0;

	for (size_t i = 0; i < original.judgement.finding_count; i++) {
		fixable += has_any_edits(&original.judgement.findings[i]);
	}
	/* Following them all is the largest change, so it is not the one under the cursor. */
	if (fixable + (judgement_find(&original.judgement, RULE_NO_GPU) != NULL) > 1) {
		follow_each_warning(searcher, original, &found);
	}
	follow_all_warnings(searcher, original, MOST_MOVES, &found);
	if (!found.count) {
		follow_each_warning(searcher, original, &found);
	}
	return list_fixes(advisor, found, &before, MOST_WARNING_FIXES + MOST_MOVES);
}

static struct fix_list fix_errors(const struct advisor *advisor, const struct advisor *searcher,
				  struct mended original)
{
	struct mended exact = mend_text(searcher, original, finding_has_exact_edits);
	struct mended guessed = mend_text(searcher, exact, has_error_edits);
	struct review asked = review_quickly(searcher, exact.script, exact.length);
	bool is_exact = guessed.script == exact.script;
	struct mended_list found = {0};

	mend_request(searcher, guessed, 0, MOST_FIXES + 2, &found);
	if (!found.count) { /* the cause may be a line that the scheduler ignores or misreads */
		is_exact = false;
		follow_all_warnings(searcher, exact, MOST_FIXES, &found);
	}
	struct fix_list fixes = list_fixes(advisor, found, &asked, MOST_FIXES + 2);
	struct fix *automatic = is_exact ? automatic_choice(searcher, &asked, fixes) : NULL;

	fixes.count = fixes.count < MOST_FIXES ? fixes.count : MOST_FIXES;
	if (automatic) {
		automatic->is_automatic = true;
	}
	if (automatic && automatic >= fixes.items + fixes.count) {
		fixes.items[fixes.count - 1] = *automatic;
	}
	return fixes;
}

struct fix_list advice_fixes(const struct advisor *advisor, const char *text, size_t length)
{
	struct arena scratch = {0};
	struct advisor searcher = *advisor;

	searcher.arena = &scratch;

	struct mended original = unmended(&searcher, text, length);
	struct fix_list fixes = judgement_cannot_run(&original.judgement)
					? fix_errors(advisor, &searcher, original)
					: fix_warnings(advisor, &searcher, original);

	arena_fini(&scratch);
	return fixes;
}

struct fix advice_automatic_fix(const struct advisor *advisor, const char *text, size_t length,
				struct fix_list fixes)
{
	for (size_t i = 0; i < fixes.count; i++) {
		if (fixes.items[i].is_automatic) {
			return fixes.items[i];
		}
	}
	struct mended exact =
		mend_text(advisor, unmended(advisor, text, length), finding_has_exact_edits);

	/* What holds a NUL byte may be no script at all. */
	if (!exact.summary || strlen(text) != length) {
		return (struct fix){0};
	}
	return (struct fix){.summary = exact.summary,
			    .keeps_purpose = true,
			    .is_automatic = true,
			    .script = exact.script,
			    .review = advice_check(advisor, exact.script, exact.length)};
}
