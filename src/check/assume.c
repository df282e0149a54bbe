#include "check/assume.h"

#include "base/text.h"
#include "check/published.h"

static bool has_error(const struct check_result *result, const char *rule)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR &&
		    text_equal(result->findings[i].rule, rule)) {
			return true;
		}
	}
	return false;
}

bool assume_merge(struct report *report, const struct report *cases, size_t count,
		  const char *doubt)
{
	const struct check_result *best = &cases[ASSUME_BEST].result;
	const struct check_result *likely = &cases[ASSUME_LIKELY].result;
	struct check_result *merged = &report->result;
	bool agreed = true;

	*report = cases[ASSUME_LIKELY];
	merged->findings = NULL;
	merged->finding_count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct check_result *other = &cases[i].result;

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
static double distance(const struct check_result *result)
{
	double sum = 0;

	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		double met = amount_fraction(finding->overage.allowed, finding->overage.asked);

		sum += finding->severity < SEVERITY_ERROR ? 0 : met > 0 && met < 1 ? 2 - met : 3;
	}
	return sum;
}

bool assume_is_better(const struct check_result *one, const struct check_result *other)
{
	return other->verdict > VERDICT_UNKNOWN &&
	       (one->verdict <= VERDICT_UNKNOWN || distance(one) < distance(other));
}

void assume_preface_errors(struct check_result *result, const char *sentence, struct arena *arena)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		struct finding *finding = &result->findings[i];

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
	for (enum node_attribute figure = 0; figure < ATTRIBUTE_COUNT; figure++) {
		if (!(unpublished & ATTRIBUTE_BIT(figure))) {
			continue;
		}
		if (!fits(context, EVERY_FIGURE & ~ATTRIBUTE_BIT(figure))) {
			words_add(&needed, arena, figure_name(figure));
		}
		if (fits(context, ATTRIBUTE_BIT(figure))) {
			words_add(&enough, arena, figure_name(figure));
		}
	}
	const char *figures = needed.count   ? words_phrase(arena, needed, "or")
			      : enough.count ? words_phrase(arena, enough, "or")
					     : "all the figures";

	report_unpublished(report, FIELD_NONE,
			   arena_printf(arena, "%s of the nodes of %s", figures, where));
}
