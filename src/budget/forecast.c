#include "budget/forecast.h"

#include "base/date.h"

enum { RECENT_DAYS = 14, FARTHEST_DAYS = 3650 };
static void find_rate(struct forecast *outlook, const struct budget *budget)
{
	const struct ledger *ledger = &outlook->ledger;
	int64_t first_s = ledger->now_s;

	for (size_t i = 0; i < ledger->count; i++) {
		first_s = min64(first_s, max64(ledger->items[i].job->start_s, ledger->since_s));
	}
	/* A team that began yesterday is not judged by the fortnight before. */
	outlook->rate_days = ledger->count
				     ? min64((ledger->now_s - first_s) / DAY_S + 1, RECENT_DAYS)
				     : RECENT_DAYS;

	int64_t spent_msu = ledger_spent_since(ledger, ledger->now_s - outlook->rate_days * DAY_S);
	bool sees_all = !budget->has_other_accounts &&
			(!ledger->only_mine || budget->kind == BUDGET_ASSOCIATION);

	outlook->rate_msu = known(spent_msu) && sees_all ? spent_msu / outlook->rate_days : UNKNOWN;
}

int64_t forecast_run_out_s(int64_t now_s, int64_t left_msu, int64_t rate_msu, int64_t held_msu,
			   struct limit half_life_s)
{
	const double ln_2 = 0.693147;
	double fading =
		half_life_s.kind == LIMIT_SET ? ln_2 * HOUR_S / (double)half_life_s.value : 0;
	double held = (double)max64(held_msu, 0), most = held + (double)left_msu;

	for (int64_t hour = 0; hour < (int64_t)FARTHEST_DAYS * 24; hour++) {
		if (held >= most) {
			return now_s + hour * HOUR_S;
		}
		held = (held + (double)rate_msu / 24) / (1 + fading);
	}
	return INT64_MAX;
}

struct forecast forecast_read(const struct cluster *cluster, const struct budget *budget,
			      struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct forecast outlook = {.ledger = ledger_read(cluster, budget, arena),
				   .queued_msu = UNKNOWN,
				   .runs_out_s = UNKNOWN,
				   .next_reset_s = UNKNOWN};
	struct limit half_life_s = NO_LIMIT;

	/* Only the scheduler's own count decays, or is reset. */
	if (budget_is_schedulers(budget) && facts.settings) {
		outlook.next_reset_s = date_next_period(facts.now_s, facts.settings->usage_reset);
		half_life_s = budget->never_decays ? NO_LIMIT : facts.settings->usage_half_life_s;
	}
	find_rate(&outlook, budget);
	if (known(outlook.rate_msu) && budget->left_msu.kind == LIMIT_SET &&
	    budget->left_msu.value > 0) {
		outlook.runs_out_s = forecast_run_out_s(
			facts.now_s, budget->left_msu.value, outlook.rate_msu,
			amount_add(budget->spent_msu, budget->reserved_msu), half_life_s);
	}
	return outlook;
}

const char *forecast_pace(const struct forecast *outlook, struct arena *arena)
{
	int64_t now_s = outlook->ledger.now_s, end_s = outlook->runs_out_s;
	struct label span = outlook->rate_days > 1 ? format_counted(outlook->rate_days, "day")
						   : label_printf("day");

	if (outlook->overbooked) { /* the past is then no guide */
		return "The waiting jobs alone could use up the rest.";
	}
	if (!known(outlook->rate_msu)) {
		return NULL;
	}
	if (outlook->rate_msu == 0) {
		return arena_printf(arena, "Nothing was spent in the last %s.", span.text);
	}
	const char *rate = arena_printf(
		arena, "%s a day over the last %s",
		currency_format(outlook->ledger.currency, outlook->rate_msu).text, span.text);

	if (!known(end_s)) {
		return arena_printf(arena, "%s.", rate);
	}
	if (known(outlook->next_reset_s) && end_s > outlook->next_reset_s) {
		return arena_printf(arena, "At %s, it lasts until the reset on %s.", rate,
				    date_format(outlook->next_reset_s, now_s).text);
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
