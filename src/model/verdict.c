#include "model/verdict.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {"runs", "unknown", "never-starts", "refused"};

	return names[verdict];
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {"note", "warning", "error"};

	return names[severity];
}

bool judgement_cannot_run(const struct judgement *judgement)
{
	if (judgement->verdict != VERDICT_UNKNOWN) {
		return judgement->verdict != VERDICT_RUNS;
	}
	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (judgement->findings[i].severity == SEVERITY_ERROR) {
			return true;
		}
	}
	return false;
}

void cost_widen(struct cost *cost, struct cost other)
{
	cost->known = cost->known && other.known;
	cost->basis = other.max_msu > cost->max_msu ? other.basis : cost->basis;
	cost->min_msu = min64(cost->min_msu, other.min_msu);
	cost->max_msu = max64(cost->max_msu, other.max_msu);
}

struct label cost_format(struct cost cost)
{
	if (!cost.known) {
		return label_printf("cost unknown");
	}
	if (cost.in_credits) {
		return label_printf("about %s credit%s", format_su(cost.max_msu).text,
				    cost.max_msu == 1000 ? "" : "s");
	}
	if (cost.min_msu == cost.max_msu) {
		return label_printf("%s SU", format_su(cost.max_msu).text);
	}
	return label_printf("%s to %s SU", format_su(cost.min_msu).text,
			    format_su(cost.max_msu).text);
}
