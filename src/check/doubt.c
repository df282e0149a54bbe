#include "check/doubt.h"

static bool is_sure(const struct finding *finding)
{
	for (enum rule rule = 0; rule < RULE_UNKNOWN_QUEUE; rule++) {
		if (finding_is(finding, rule)) {
			return true;
		}
	}
	return finding_is(finding, RULE_SITE_RULE);
}

void report_doubt(struct report *report, enum rule rule, const char *why)
{
	struct check_result *result = &report->result;

	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR &&
		    is_sure(&result->findings[i])) {
			return;
		}
	}
	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR) {
			result->findings[i].severity = SEVERITY_WARNING;
		}
	}
	struct finding *finding = report_add(report, rule, FIELD_NONE, "%s", why);

	finding->severity = SEVERITY_WARNING;
	finding->brief = NULL;
	result->verdict = VERDICT_UNKNOWN;
	result->reason = NULL;
	result->start = START_UNKNOWN;
}
