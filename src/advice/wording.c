#include "advice/wording.h"

#include "advice/review.h"
#include "base/text.h"

enum tone judgement_tone(const struct judgement *judgement)
{
	if (judgement->verdict > VERDICT_UNKNOWN) {
		return judgement->needs_dry_run ? TONE_WARNING : TONE_BAD;
	}
	bool warned =
		judgement->finding_count && judgement->findings[0].severity >= SEVERITY_WARNING;

	return judgement->verdict == VERDICT_UNKNOWN || warned ? TONE_WARNING : TONE_GOOD;
}

static const char *confirmed_headline(const struct judgement *judgement)
{
	if (judgement->verdict == VERDICT_REFUSED) {
		return "Would be refused (confirmed by a dry run)";
	}
	if (judgement_tone(judgement) == TONE_WARNING) {
		return "Would run, but perhaps not as meant (confirmed by a dry run)";
	}
	if (judgement->start == START_UNKNOWN) {
		return "Would run (confirmed by a dry run)";
	}
	return judgement->start == START_FITS_NOW
		       ? "Would run: fits what is free now (confirmed by a dry run)"
		       : "Would run, after a wait (confirmed by a dry run)";
}

const char *judgement_headline(const struct judgement *judgement)
{
	if (judgement->needs_dry_run && judgement_cannot_run(judgement)) {
		return "Unlikely to run (not yet confirmed)";
	}
	if (judgement->needs_dry_run && judgement->verdict == VERDICT_RUNS) {
		return judgement_tone(judgement) == TONE_WARNING
			       ? "Likely to run, but perhaps not as meant (not yet confirmed)"
			       : "Likely to run (not yet confirmed)";
	}
	/* A dry run shows that a job is accepted, and not whether it would ever start. */
	if (judgement->confirmed && judgement->verdict == VERDICT_NEVER_STARTS) {
		return "Would never start (checked with a dry run)";
	}
	if (judgement->confirmed && judgement->verdict != VERDICT_UNKNOWN) {
		return confirmed_headline(judgement);
	}
	switch (judgement->verdict) {
	case VERDICT_REFUSED:
		return "Would be refused";
	case VERDICT_NEVER_STARTS:
		return "Would never start";
	case VERDICT_UNKNOWN:
		if (judgement_cannot_run(judgement)) {
			return "Would not run";
		}
		if (judgement->confirmed) {
			return "Cannot tell whether it would run, even after a dry run";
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

/* Of the budget on which the job weighs most. */
static void add_share(struct buf *text, const struct cost *cost)
{
	struct prices prices = cost_prices(cost);
	const struct price *tightest = NULL;
	double most = 0;

	for (size_t i = 0; i < prices.count; i++) {
		const struct price *price = &prices.items[i];
		double share = amount_fraction(price->max_msu, price->left_msu);

		if (known(price->left_msu) && price->max_msu > price->left_msu) {
			return;
		}
		if (share > most) {
			most = share;
			tightest = price;
		}
	}
	if (tightest) {
		buf_printf(text, ": %s of the %s left", format_percent(most).text,
			   currency_format(tightest->currency, tightest->left_msu).text);
	}
}

const char *judgement_price(const struct judgement *judgement, struct arena *arena)
{
	struct cost cost = judgement->cost;
	struct buf text = {0};

	if (!cost.known && cost.in_credits) {
		return arena_printf(arena, "It has no time limit, so only the rate is known: %s.",
				    cost.basis);
	}
	if (!cost.known) {
		return judgement->verdict > VERDICT_UNKNOWN ? "" : "The cost is unknown.";
	}
	buf_printf(&text, "%s %s", cost.is_free ? "Uses" : "Costs", cost_format(cost).text);
	if (cost.basis) {
		buf_printf(&text, " (%s)", cost.basis);
	}
	add_share(&text, &cost);
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

struct label state_words(const char *plain, const char *native)
{
	return native && !text_equal_nocase(plain, native) ? label_printf("%s (%s)", plain, native)
							   : label_printf("%s", plain);
}
