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
		if (other->start != merged->start) {
			merged->start = START_UNKNOWN;
		}
		cost_widen(&merged->cost, other->cost);
	}
	if (!agreed) {
		merged->verdict = VERDICT_UNKNOWN;
	}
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

		if (finding->severity == SEVERITY_ERROR) {
			sum += met > 0 && met < 1 ? 2 - met : 3;
		}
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

void assume_report_attributes(struct report *report, unsigned unpublished, const char *where,
			      assumed_fit *fits, const void *context)
{
	struct arena *arena = report->arena;
	struct words needed = {0}, enough = {0};

	if (!unpublished || fits(context, 0)) {
		return;
	}
	for (enum node_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		if (!(unpublished & ATTRIBUTE_BIT(attribute))) {
			continue;
		}
		if (!fits(context, ALL_ATTRIBUTES & ~ATTRIBUTE_BIT(attribute))) {
			words_add(&needed, arena, attribute_name(attribute));
		}
		if (fits(context, ATTRIBUTE_BIT(attribute))) {
			words_add(&enough, arena, attribute_name(attribute));
		}
	}
	const char *attributes = text_or(words_phrase(arena, needed.count ? needed : enough, "or"),
					 "all the details");

	report_unpublished(report, FIELD_NONE,
			   arena_printf(arena, "%s of the nodes of %s", attributes, where));
}
