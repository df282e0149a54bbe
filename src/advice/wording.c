#include "advice/wording.h"

#include "advice/review.h"
#include "base/text.h"

#include <ctype.h>

enum tone check_result_tone(const struct check_result *result)
{
	if (result->verdict > VERDICT_UNKNOWN) {
		return result->needs_dry_run ? TONE_WARNING : TONE_BAD;
	}
	if (result->fails_at_once) {
		return TONE_BAD;
	}
	bool warned = result->finding_count && result->findings[0].severity >= SEVERITY_WARNING;

	return result->verdict == VERDICT_UNKNOWN || warned ? TONE_WARNING : TONE_GOOD;
}

#define CONFIRMED " (confirmed by a dry run)"

static const char *running_headline(const struct check_result *result)
{
	static const char *const by_start[][2] = {
		[START_UNKNOWN] = {"Would run", "Would run" CONFIRMED},
		[START_FITS_NOW] = {"Would run: fits what is free now",
				    "Would run: fits what is free now" CONFIRMED},
		[START_WAITS] = {"Would run, after a wait", "Would run, after a wait" CONFIRMED},
	};
	bool is_warned = check_result_tone(result) == TONE_WARNING;

	if (result->needs_dry_run) {
		return is_warned ? "Likely to run, but perhaps not as intended (not yet confirmed)"
				 : "Likely to run (not yet confirmed)";
	}
	if (is_warned) {
		return result->confirmed ? "Would run, but perhaps not as intended" CONFIRMED
					 : "Would run, but perhaps not as intended";
	}
	return by_start[result->start][result->confirmed];
}

const char *check_result_headline(const struct check_result *result)
{
	if (result->needs_dry_run && check_result_cannot_run(result)) {
		return "Unlikely to run (not yet confirmed)";
	}
	if (result->fails_at_once && !check_result_cannot_run(result)) {
		return result->verdict == VERDICT_RUNS ? "Would start, then fail"
						       : "Would fail if it started";
	}
	if (result->verdict == VERDICT_RUNS) {
		return running_headline(result);
	}
	if (result->verdict == VERDICT_REFUSED) {
		return result->confirmed ? "Would be refused" CONFIRMED : "Would be refused";
	}
	/* A dry run shows that a job is accepted, and not whether it would ever start. */
	if (result->verdict == VERDICT_NEVER_STARTS) {
		return result->confirmed ? "Would never start (checked with a dry run)"
					 : "Would never start";
	}
	if (check_result_cannot_run(result)) {
		return "Would not run";
	}
	if (result->confirmed) {
		return "Cannot tell whether it would run, even after a dry run";
	}
	return check_result_find(result, RULE_OFFLINE) &&
			       !check_result_find(result, RULE_UNREADABLE)
		       ? "Breaks no published limit; the rest is unknown"
		       : "Cannot tell whether it would run";
}

const char *check_result_place(const struct check_result *result, const char *queue_word,
			       struct arena *arena)
{
	struct buf text = {0};

	if (!result->queue || result->verdict == VERDICT_REFUSED) {
		return "";
	}
	buf_printf(&text, "%c%s %s", toupper((unsigned char)*queue_word), queue_word + 1,
		   result->queue);
	if (result->account) {
		buf_printf(&text, ", account %s", result->account);
	}
	if (result->qos) {
		buf_printf(&text, ", QOS %s", result->qos);
	}
	if (result->wall_s.kind == LIMIT_SET && result->wall_s.value < INT64_MAX) {
		buf_printf(&text, ", for up to %s",
			   format_long_duration(result->wall_s.value).text);
	}
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

/* Of the budget on which the job weighs most. */
static void add_share(struct buf *text, const struct cost *cost)
{
	struct prices prices = cost_prices(cost);
	const struct price *tightest = NULL;
	double max = 0;

	for (size_t i = 0; i < prices.count; i++) {
		const struct price *price = &prices.items[i];
		double share = amount_fraction(price->max_msu, price->left_msu);

		if (known(price->left_msu) && price->max_msu > price->left_msu) {
			return;
		}
		if (share > max) {
			max = share;
			tightest = price;
		}
	}
	if (tightest) {
		buf_printf(text, ": %s of the %s left", format_percent(max).text,
			   currency_format(tightest->currency, tightest->left_msu).text);
	}
}

const char *check_result_price(const struct check_result *result, struct arena *arena)
{
	struct cost cost = result->cost;
	struct buf text = {0};

	if (!cost.known && cost.in_credits) {
		return arena_printf(arena, "It has no time limit, so only the rate is known: %s.",
				    cost.basis);
	}
	if (!cost.known) {
		return result->verdict > VERDICT_UNKNOWN ? "" : "The cost is unknown.";
	}
	buf_printf(&text, "%s %s", cost.is_free ? "Uses" : "Costs", cost_format(cost).text);
	if (cost.basis) {
		buf_printf(&text, " (%s)", cost.basis);
	}
	add_share(&text, &cost);
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

struct label state_label(const char *plain, const char *native)
{
	return native && !text_equal_nocase(plain, native) ? label_printf("%s (%s)", plain, native)
							   : label_printf("%s", plain);
}
