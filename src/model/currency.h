/* What a budget, and so the price of a job that draws on it, is counted in. */
#ifndef BERTH_MODEL_CURRENCY_H
#define BERTH_MODEL_CURRENCY_H

#include "model/limit.h"

struct facts;

/* A resource held for a time, as a GPU-hour. Zeroed, it is an SU of the site's own definition. */
struct currency {
	const char *resource; /* a RESOURCE_ name, or another TRES */
	int64_t minutes;      /* 0 for an hour */
};

enum { MAX_CURRENCIES = 4 };

struct currencies {
	struct currency items[MAX_CURRENCIES];
	size_t count;
};

struct currency currency_of(const struct facts *facts, const char *resource);
/* Where no budget pays: SUs if the site sets prices, and else CPU-hours. */
struct currency currency_without_budget(const struct facts *facts);
bool currency_is_su(struct currency currency);
bool currency_equal(struct currency a, struct currency b);
/* Orders SUs first, then CPUs, GPUs and the rest. */
int currency_compare(struct currency a, struct currency b);
/* Thousandths of CURRENCY from its resource times minutes. */
int64_t currency_amount(struct currency currency, double resource_minutes);
/* The same from a count, which may be UNKNOWN. */
int64_t currency_convert(struct currency currency, int64_t resource_minutes);

/* "SU" or "GPU-hours". */
struct label currency_name(struct currency currency);
/* "288 SU", "20 GPU-hours" or "1 GPU-hour". */
struct label currency_format(struct currency currency, int64_t msu);
/* What one of it is, as "billing-hour" or "GPU-hour"; empty if the site defines it. */
struct label currency_unit(struct currency currency);

/* Adds CURRENCY in its place in the order, unless it is there or the list is full. */
void currencies_add(struct currencies *list, struct currency currency);
/* Adds those of the budgets among LIMITS. */
void currencies_add_budgets(struct currencies *list, const struct facts *facts,
			    struct tres_limits limits);

#endif
