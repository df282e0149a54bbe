#include "cluster/wording.h"

#include "base/text.h"
#include "cluster/advice/review.h"

enum tone judgement_tone(const struct judgement *judgement)
{
	if (judgement->verdict > VERDICT_UNKNOWN) {
		return TONE_BAD;
	}
	bool warned =
		judgement->finding_count && judgement->findings[0].severity >= SEVERITY_WARNING;

	return judgement->verdict == VERDICT_UNKNOWN || warned ? TONE_WARNING : TONE_GOOD;
}

const char *judgement_headline(const struct judgement *judgement)
{
	switch (judgement->verdict) {
	case VERDICT_REFUSED:
		return "Would be refused";
	case VERDICT_NEVER_STARTS:
		return "Would never start";
	case VERDICT_UNKNOWN:
		if (judgement_cannot_run(judgement)) {
			return "Would not run";
		}
		return judgement_find(judgement, RULE_OFFLINE) &&
				       !judgement_find(judgement, RULE_UNREADABLE)
			       ? "Breaks no published limit; the rest is unknown"
			       : "Cannot tell whether it would run";
	default:
		break;
	}
	if (judgement_tone(judgement) == TONE_WARNING) {
		return "Would run, but perhaps not as meant";
	}
	if (judgement->start == START_UNKNOWN) {
		return "Would run";
	}
	return judgement->start == START_FITS_NOW ? "Would run: fits what is free now"
						  : "Would run, after a wait";
}

const char *judgement_place(const struct judgement *judgement, struct arena *arena)
{
	struct buf text = {0};

	if (!judgement->queue || judgement->verdict == VERDICT_REFUSED) {
		return "";
	}
	buf_printf(&text, "Queue %s", judgement->queue);
	if (judgement->account) {
		buf_printf(&text, ", account %s", judgement->account);
	}
	if (judgement->qos) {
		buf_printf(&text, ", QOS %s", judgement->qos);
	}
	if (judgement->wall_s.kind == LIMIT_SET && judgement->wall_s.value < INT64_MAX) {
		buf_printf(&text, ", for up to %s",
			   format_long_duration(judgement->wall_s.value).text);
	}
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

const char *judgement_price(const struct judgement *judgement, struct arena *arena)
{
	struct cost cost = judgement->cost;
	double share = amount_fraction(cost.max_msu, judgement->budget_left_msu);
	struct buf text = {0};

	if (!cost.known && cost.in_credits) {
		return arena_printf(arena, "It has no time limit, so only the rate is known: %s.",
				    cost.basis);
	}
	if (!cost.known) {
		return judgement->verdict > VERDICT_UNKNOWN ? "" : "The cost is unknown.";
	}
	buf_printf(&text, "Costs %s", cost_format(cost).text);
	if (cost.basis) {
		buf_printf(&text, " (%s)", cost.basis);
	}
	if (share > 0 && share <= 1) {
		buf_printf(&text, ": %s of the %s SU left", format_percent(share).text,
			   format_su(judgement->budget_left_msu).text);
	}
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

struct label state_words(const char *plain, const char *native)
{
	return native && !text_equal_nocase(plain, native) ? label_printf("%s (%s)", plain, native)
							   : label_printf("%s", plain);
}
