#include "check/assume.h"

#include "base/text.h"
#include "check/published.h"

static bool has_error(const struct judgement *judgement, const char *rule)
{
	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (judgement->findings[i].severity == SEVERITY_ERROR &&
		    text_equal(judgement->findings[i].rule, rule)) {
			return true;
		}
	}
	return false;
}

bool assume_merge(struct report *report, const struct report *cases, size_t count,
		  const char *doubt)
{
	const struct judgement *best = &cases[ASSUME_BEST].judgement;
	const struct judgement *likely = &cases[ASSUME_LIKELY].judgement;
	struct judgement *merged = &report->judgement;
	bool agreed = true;

	*report = cases[ASSUME_LIKELY];
	merged->findings = NULL;
	merged->finding_count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct judgement *other = &cases[i].judgement;

		agreed = agreed && other->verdict == likely->verdict;
		merged->needs_dry_run = merged->needs_dry_run || other->needs_dry_run;
		merged->start = other->start == merged->start ? merged->start : START_UNKNOWN;
		cost_widen(&merged->cost, other->cost);
	}
	merged->verdict = agreed ? merged->verdict : VERDICT_UNKNOWN;
	for (size_t i = 0; i < likely->finding_count; i++) {
		struct finding finding = likely->findings[i];

		if (finding.severity == SEVERITY_ERROR && !has_error(best, finding.rule)) {
			finding.severity = SEVERITY_WARNING;
			finding.message =
				arena_printf(report->arena, "%s %s", finding.message, doubt);
		}
		report_adopt(report, &finding);
	}
	return agreed;
}

/* How far the job is from running, in errors and their sizes. */
static double distance(const struct judgement *judgement)
{
	double sum = 0;

	for (size_t i = 0; i < judgement->finding_count; i++) {
		const struct finding *finding = &judgement->findings[i];
		double met = amount_fraction(finding->excess.allowed, finding->excess.asked);

		sum += finding->severity < SEVERITY_ERROR ? 0 : met > 0 && met < 1 ? 2 - met : 3;
	}
	return sum;
}

bool assume_is_better(const struct judgement *one, const struct judgement *other)
{
	return other->verdict > VERDICT_UNKNOWN &&
	       (one->verdict <= VERDICT_UNKNOWN || distance(one) < distance(other));
}

void assume_preface_errors(struct judgement *judgement, const char *sentence, struct arena *arena)
{
	for (size_t i = 0; i < judgement->finding_count; i++) {
		struct finding *finding = &judgement->findings[i];

		if (finding->severity == SEVERITY_ERROR) {
			finding->message = arena_printf(arena, "%s %s", sentence, finding->message);
		}
	}
}

void assume_report_figures(struct report *report, unsigned unpublished, const char *where,
			   assumed_fit *fits, const void *context)
{
	struct arena *arena = report->arena;
	struct words needed = {0}, enough = {0};

	if (!unpublished || fits(context, 0)) {
		return;
	}
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		if (!(unpublished & FIGURE_BIT(figure))) {
			continue;
		}
		if (!fits(context, EVERY_FIGURE & ~FIGURE_BIT(figure))) {
			words_add(&needed, arena, figure_name(figure));
		}
		if (fits(context, FIGURE_BIT(figure))) {
			words_add(&enough, arena, figure_name(figure));
		}
	}
	const char *figures = needed.count   ? words_phrase(arena, needed, "or")
			      : enough.count ? words_phrase(arena, enough, "or")
					     : "all the figures";

	report_unpublished(report, FIELD_NONE,
			   arena_printf(arena, "%s of the nodes of %s", figures, where));
}
