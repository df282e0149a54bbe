#include "model/currency.h"

#include "base/text.h"
#include "model/queue.h"
#include "model/source.h"

#include <string.h>

enum { HOUR_MINUTES = 60 };

static int64_t minutes_of(struct currency currency)
{
	return currency.minutes ? currency.minutes : HOUR_MINUTES;
}

struct currency currency_of(const struct facts *facts, const char *resource)
{
	return (struct currency){resource, facts->minutes_per_su};
}

static bool sets_prices(const struct facts *facts)
{
	for (size_t i = 0; facts->queues && i < facts->queues->count; i++) {
		if (facts->queues->items[i].weight_count) {
			return true;
		}
	}
	return facts->minutes_per_su || facts->credits || facts->balances;
}

struct currency currency_without_budget(const struct facts *facts)
{
	return currency_of(facts, sets_prices(facts) ? RESOURCE_BILLING : RESOURCE_CPU);
}

bool currency_is_su(struct currency currency)
{
	return !currency.resource || text_equal(currency.resource, RESOURCE_BILLING);
}

static int rank(struct currency currency)
{
	if (currency_is_su(currency)) {
		return 0;
	}
	if (text_equal(currency.resource, RESOURCE_CPU)) {
		return 1;
	}
	return text_after(currency.resource, RESOURCE_GPU) ? 2 : 3;
}

int currency_compare(struct currency a, struct currency b)
{
	if (rank(a) != rank(b) || currency_is_su(a)) {
		return rank(a) - rank(b);
	}
	return strcmp(a.resource, b.resource);
}

bool currency_equal(struct currency a, struct currency b)
{
	return currency_compare(a, b) == 0;
}

int64_t currency_amount(struct currency currency, double resource_minutes)
{
	double each = text_equal(currency.resource, RESOURCE_MEMORY) ? (double)GIB : 1;

	return amount_from_real(resource_minutes * 1000 / (each * (double)minutes_of(currency)));
}

int64_t currency_convert(struct currency currency, int64_t resource_minutes)
{
	return known(resource_minutes) ? currency_amount(currency, (double)resource_minutes)
				       : UNKNOWN;
}

static struct label resource_name(const char *resource)
{
	const char *type = text_after(resource, RESOURCE_GPU ":"), *slash = strchr(resource, '/');

	if (type) {
		return label_printf("%s GPU", type);
	}
	if (text_equal(resource, RESOURCE_CPU) || text_equal(resource, RESOURCE_GPU)) {
		return label_printf(text_equal(resource, RESOURCE_CPU) ? "CPU" : "GPU");
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return label_printf("GB");
	}
	return label_printf("%s", slash ? slash + 1 : resource);
}

static bool has_plain_name(struct currency currency)
{
	return minutes_of(currency) == HOUR_MINUTES || minutes_of(currency) == 1;
}

struct label currency_unit(struct currency currency)
{
	if (!currency.resource) {
		return (struct label){0};
	}
	struct label name = resource_name(currency.resource);

	if (has_plain_name(currency)) {
		return label_printf("%s-%s", name.text, currency.minutes == 1 ? "minute" : "hour");
	}
	return label_printf("%s %s-minutes", format_count(currency.minutes).text, name.text);
}

struct label currency_name(struct currency currency)
{
	if (currency_is_su(currency)) {
		return label_printf("SU");
	}
	return has_plain_name(currency)
		       ? label_printf("%ss", currency_unit(currency).text)
		       : label_printf("%s SU", resource_name(currency.resource).text);
}

struct label currency_format(struct currency currency, int64_t msu)
{
	struct label number = format_su(msu);
	bool is_one = text_equal(number.text, "1") && !currency_is_su(currency) &&
		      has_plain_name(currency);

	return label_printf("%s %s", number.text,
			    (is_one ? currency_unit(currency) : currency_name(currency)).text);
}

void currencies_add(struct currencies *list, struct currency currency)
{
	size_t at = 0;

	while (at < list->count && currency_compare(list->items[at], currency) < 0) {
		at++;
	}
	if (list->count == MAX_CURRENCIES ||
	    (at < list->count && currency_equal(list->items[at], currency))) {
		return;
	}
	memmove(&list->items[at + 1], &list->items[at], (list->count - at) * sizeof *list->items);
	list->items[at] = currency;
	list->count++;
}

void currencies_add_budgets(struct currencies *list, const struct facts *facts,
			    struct tres_limits limits)
{
	for (size_t i = 0; i < limits.count; i++) {
		const struct tres_limit *limit = &limits.items[i];

		if (limit->scope == SCOPE_GROUP_MINUTES &&
		    !text_equal(limit->resource, RESOURCE_WALL)) {
			currencies_add(list, currency_of(facts, limit->resource));
		}
	}
}
