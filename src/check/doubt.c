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
	struct judgement *judgement = &report->judgement;

	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (judgement->findings[i].severity == SEVERITY_ERROR &&
		    is_sure(&judgement->findings[i])) {
			return;
		}
	}
	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (judgement->findings[i].severity == SEVERITY_ERROR) {
			judgement->findings[i].severity = SEVERITY_WARNING;
		}
	}
	struct finding *finding = report_add(report, rule, FIELD_NONE, "%s", why);

	finding->severity = SEVERITY_WARNING;
	finding->brief = NULL;
	judgement->verdict = VERDICT_UNKNOWN;
	judgement->reason = NULL;
	judgement->start = START_UNKNOWN;
}
