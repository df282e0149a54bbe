#include "budget/forecast.h"

#include "base/date.h"

enum { RECENT_DAYS = 14, FARTHEST_DAYS = 3650 };
static void find_rate(struct forecast *forecast, const struct budget *budget)
{
	const struct ledger *ledger = &forecast->ledger;
	int64_t first_s = ledger->now_s;

	for (size_t i = 0; i < ledger->count; i++) {
		first_s = min64(first_s, max64(ledger->items[i].job->start_s, ledger->since_s));
	}
	/* A new team's rate counts only the days since its first job. */
	forecast->rate_days = ledger->count
				      ? min64((ledger->now_s - first_s) / DAY_S + 1, RECENT_DAYS)
				      : RECENT_DAYS;

	int64_t spent_msu = ledger_spent_since(ledger, ledger->now_s - forecast->rate_days * DAY_S);
	bool sees_all = !budget->has_other_accounts &&
			(!ledger->only_mine || budget->kind == BUDGET_ASSOCIATION);

	forecast->rate_msu =
		known(spent_msu) && sees_all ? spent_msu / forecast->rate_days : UNKNOWN;
}

int64_t forecast_run_out_s(int64_t now_s, int64_t left_msu, int64_t rate_msu, int64_t held_msu,
			   struct limit half_life_s)
{
	const double ln_2 = 0.693147;
	double fading =
		half_life_s.kind == LIMIT_SET ? ln_2 * HOUR_S / (double)half_life_s.value : 0;
	double held = (double)max64(held_msu, 0), max = held + (double)left_msu;

	for (int64_t hour = 0; hour < (int64_t)FARTHEST_DAYS * 24; hour++) {
		if (held >= max) {
			return now_s + hour * HOUR_S;
		}
		held = (held + (double)rate_msu / 24) / (1 + fading);
	}
	return INT64_MAX;
}

struct forecast forecast_read(const struct cluster *cluster, const struct budget *budget,
			      struct arena *arena)
{
	return forecast_of(cluster, budget, ledger_read(cluster, budget, arena));
}

struct forecast forecast_of(const struct cluster *cluster, const struct budget *budget,
			    struct ledger ledger)
{
	struct facts facts = cluster_facts(cluster);
	struct forecast forecast = {.ledger = ledger,
				    .queued_msu = UNKNOWN,
				    .runs_out_s = UNKNOWN,
				    .next_reset_s = UNKNOWN};
	struct limit half_life_s = NO_LIMIT;

	/* Only the scheduler's own count decays, or is reset. */
	if (budget_is_schedulers(budget) && facts.settings) {
		forecast.next_reset_s = date_next_period(facts.now_s, facts.settings->usage_reset);
		half_life_s = budget->never_decays ? NO_LIMIT : facts.settings->usage_half_life_s;
	}
	find_rate(&forecast, budget);
	if (known(forecast.rate_msu) && budget->left_msu.kind == LIMIT_SET &&
	    budget->left_msu.value > 0) {
		forecast.runs_out_s =
			ledger.until_s <= facts.now_s
				? INT64_MAX
				: forecast_run_out_s(
					  facts.now_s, budget->left_msu.value, forecast.rate_msu,
					  amount_add(budget->spent_msu, budget->reserved_msu),
					  half_life_s);
	}
	return forecast;
}

const char *forecast_describe(const struct forecast *forecast, struct arena *arena)
{
	int64_t now_s = forecast->ledger.now_s, end_s = forecast->runs_out_s;
	struct label span = forecast->rate_days > 1 ? format_counted(forecast->rate_days, "day")
						    : label_printf("day");

	int64_t term_s = forecast->ledger.until_s;

	if (term_s <= now_s) {
		return arena_printf(arena, "The term ended on %s.",
				    date_format(term_s - 1, now_s).text);
	}
	if (forecast->overbooked) { /* the past is then no guide */
		return "The waiting jobs alone could use up the rest.";
	}
	if (!known(forecast->rate_msu)) {
		return NULL;
	}
	if (forecast->rate_msu == 0) {
		return arena_printf(arena, "Nothing was spent in the last %s.", span.text);
	}
	const char *rate = arena_printf(
		arena, "%s per day over the last %s",
		currency_format(forecast->ledger.currency, forecast->rate_msu).text, span.text);

	if (!known(end_s)) {
		return arena_printf(arena, "%s.", rate);
	}
	if (known(forecast->next_reset_s) && end_s > forecast->next_reset_s) {
		return arena_printf(arena, "At %s, it lasts until the reset on %s.", rate,
				    date_format(forecast->next_reset_s, now_s).text);
	}
	if (term_s != NO_END && end_s >= term_s) {
		return arena_printf(arena, "At %s, it lasts the term.", rate);
	}
	if (end_s == INT64_MAX) {
		return arena_printf(arena, "At %s, it does not run out.", rate);
	}
	if (end_s < date_midnight(now_s, 1)) {
		return arena_printf(arena, "At %s, it runs out today.", rate);
	}
	return arena_printf(arena, "At %s, it runs out about %s.", rate,
			    date_format(end_s, now_s).text);
}
