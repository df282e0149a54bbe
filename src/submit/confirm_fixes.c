/* Fixes that the scheduler has been asked about, and those that its refusal points to. */
#include "base/text.h"
#include "submit/confirm.h"

#include <ctype.h>
#include <string.h>

enum { MAX_HINTS_FOLLOWED = 3 };

/* Whether a dry run was made, and it is still unknown whether the job would start. */
static bool is_doubted(const struct check_result *result)
{
	for (size_t i = 0; result->confirmed && i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_WARNING &&
		    (finding_is(finding, RULE_DRY_RUN) ||
		     finding_is(finding, RULE_SUBMIT_FILTER))) {
			return true;
		}
	}
	return false;
}

/* Confirms the review of FIX, a fix of JOB. False if it is not to be offered. */
static bool confirm_fix(struct confirming *self, const struct outgoing *job, struct fix *fix)
{
	const struct check_result *result = &fix->review.result;
	bool was_unknown = result->verdict == VERDICT_UNKNOWN;
	struct outgoing fixed = *job;

	fixed.job.script = fix->script;
	fixed.length = 0;
	fixed.command = (struct words){0};
	fix->review = confirm_review(self, &fixed, fix->review);
	if (result->confirmed && result->verdict == VERDICT_UNKNOWN && !was_unknown) {
		return false;
	}
	return !check_result_cannot_run(result) && !is_doubted(result) &&
	       (!result->needs_dry_run || self->only_recalls);
}

/* The site's words, if a dry run refused the job for something that berth had not found. */
static const char *refusal_of(const struct check_result *result)
{
	const struct finding *refusal = check_result_find(result, RULE_DRY_RUN);

	return refusal && refusal->severity == SEVERITY_ERROR ? refusal->message : NULL;
}

static bool mentions(const struct check_result *result, const char *word)
{
	return text_contains_nocase(refusal_of(result), word);
}

/* Makes in REQUEST the change that the site's words point to, and describes it; else NULL. */
static const char *follow_hint(const struct checker *checker, const struct check_result *refused,
			       struct request *request, struct fix *fix)
{
	struct arena *arena = checker->arena;

	if (mentions(refused, "partition") && !request->queue) {
		struct run_option_list places = advice_rank(checker, request, true);

		request->queue = places.count ? places.items[0].result.queue : NULL;
		return request->queue ? arena_printf(arena, "name partition %s", request->queue)
				      : NULL;
	}
	if (mentions(refused, "qos") && !request->qos && refused->qos) {
		request->qos = refused->qos;
		return arena_printf(arena, "name QOS %s", request->qos);
	}
	if (mentions(refused, "account") && !request->account && refused->account) {
		request->account = refused->account;
		return arena_printf(arena, "name account %s", request->account);
	}
	if (mentions(refused, "time") && !request->wall_s) {
		request->wall_s = HOUR_S;
		fix->keeps_purpose = false;
		return "ask for 1 hour";
	}
	if (mentions(refused, "mem") && request->memory.per) {
		request->memory = (struct memory){0};
		fix->keeps_purpose = false;
		return "use the site's default memory";
	}
	if ((mentions(refused, "exclusive") || mentions(refused, "shared")) &&
	    request->whole_nodes) {
		request->whole_nodes = false;
		fix->keeps_purpose = false;
		return "share the nodes";
	}
	return NULL;
}

/*
 * A filter's rules are unseen, but its refusal mostly names what it wants. FIX is a refused one to
 * start from.
 */
static struct fix fix_by_hints(struct confirming *self, const struct outgoing *job, struct fix fix)
{
	const char *base = fix.script;
	struct checker checker = outgoing_checker(self->cluster, job, self->arena);
	struct request request = advice_read(&checker, base, strlen(base));
	struct words changes = {0};
	enum field fault;
	struct error err;

	while (changes.count < MAX_HINTS_FOLLOWED && !request.next) {
		const char *change = follow_hint(&checker, &fix.review.result, &request, &fix);

		fix.script = change ? advice_write(&checker, &request, base, &fault, &err) : NULL;
		if (!fix.script) {
			break;
		}
		words_add(&changes, self->arena, change);
		fix.review = advice_check(&checker, fix.script, strlen(fix.script));
		if (confirm_fix(self, job, &fix) && fix.review.result.confirmed) {
			char *summary = arena_strdup(self->arena,
						     words_phrase(self->arena, changes, "and"));

			summary[0] = (char)toupper((unsigned char)summary[0]);
			fix.summary = fix.summary ? arena_printf(self->arena, "%s. %s", fix.summary,
								 summary)
						  : summary;
			fix.is_automatic = false;
			return fix;
		}
	}
	return (struct fix){0};
}

struct fix_list confirm_fixes(struct confirming *self, const struct outgoing *job,
			      const struct review *review, struct fix_list fixes)
{
	bool cannot_run = check_result_cannot_run(&review->result);
	struct fix_list kept = {0};
	struct fix refused = {.keeps_purpose = true, .script = job->job.script, .review = *review};

	if (review->result.needs_dry_run) {
		return fixes; /* a guess's fixes are guesses too */
	}
	for (size_t i = 0; i < fixes.count; i++) {
		struct fix fix = fixes.items[i];

		fix.is_automatic = fix.is_automatic && cannot_run;
		if (confirm_fix(self, job, &fix)) {
			*ARENA_PUSH(self->arena, kept.items, kept.count) = fix;
		} else if (!refused.summary && refusal_of(&fix.review.result)) {
			refused = fix;
		}
	}
	struct fix hinted = cannot_run && refusal_of(&refused.review.result) && !kept.count
				    ? fix_by_hints(self, job, refused)
				    : (struct fix){0};

	if (hinted.script) {
		*ARENA_PUSH(self->arena, kept.items, kept.count) = hinted;
	}
	return kept;
}
