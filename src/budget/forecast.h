/* Where a budget is heading: what is queued against it, when it runs out, what the rest buys. */
#ifndef BERTH_BUDGET_FORECAST_H
#define BERTH_BUDGET_FORECAST_H

#include "budget/ledger.h"

/* The sources that a forecast needs. */
#define WANT_FORECAST \
	(WANT_RULES | WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_MEMBERS))

struct purchase {
	const char *what; /* "core", or a type of GPU */
	int64_t hours;
	int64_t hour_msu; /* the lowest price of one hour */
};

/* All of it is estimated. */
struct forecast {
	struct ledger ledger;
	int64_t queued_msu; /* if each waiting job used all of its time */
	bool overbooked;    /* that is more than is left */
	int64_t rate_msu;   /* a day, over the last RATE_DAYS */
	int64_t rate_days;
	int64_t runs_out_s;   /* UNKNOWN if that is unknown; INT64_MAX if it does not */
	int64_t next_reset_s; /* or UNKNOWN */
	struct purchase *purchases;
	size_t purchase_count;
};

/* Leaves the waiting jobs and the purchases to advice/purchases.h. */
struct forecast forecast_read(const struct cluster *cluster, const struct budget *budget,
			      struct arena *arena);
struct forecast forecast_of(const struct cluster *cluster, const struct budget *budget,
			    struct ledger ledger);
/* When LEFT_MSU is gone, with HELD_MSU decaying at that half-life; INT64_MAX if not in ten years.
 */
int64_t forecast_run_out_s(int64_t now_s, int64_t left_msu, int64_t rate_msu, int64_t held_msu,
			   struct limit half_life_s);
/* A sentence on the rate, and when the budget runs out. NULL if there is nothing to say. */
const char *forecast_describe(const struct forecast *forecast, struct arena *arena);

#endif
