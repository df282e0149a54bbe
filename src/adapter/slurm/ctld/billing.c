#include "adapter/slurm/ctld/billing.h"

#include "base/text.h"
#include "model/payer.h"

/* How much of one resource the job could be given. */
struct spread {
	int64_t min, max;
	const struct allocation *largest;
};

static struct spread spread_of(const struct pricing *pricing, const char *resource)
{
	struct spread spread = {.min = INT64_MAX};

	for (size_t i = 0; i < pricing->placements.count; i++) {
		const struct allocation *allocation = &pricing->placements.items[i];
		int64_t amount = allocation_amount(allocation, resource);

		spread.min = min64(spread.min, amount);
		if (!spread.largest || amount > spread.max) {
			spread.max = amount;
			spread.largest = allocation;
		}
	}
	return spread;
}

static int64_t left_msu(const struct pricing *pricing, struct currency currency)
{
	int64_t left = INT64_MAX;

	for (size_t i = 0; i < pricing->limits.count; i++) {
		const struct effective_limit *limit = &pricing->limits.items[i];

		if (limit->limit.scope == SCOPE_GROUP_MINUTES &&
		    text_equal(limit->limit.resource, currency.resource)) {
			left = min64(left,
				     amount_subtract(limit->limit.value,
						     amount_add(limit->used, limit->reserved)));
		}
	}
	return left != INT64_MAX && !pricing->limits.hidden_account
		       ? currency_convert(currency, left)
		       : UNKNOWN;
}

/* It scales every TRES, not billing alone (_apply_new_usage, 26.05). Negative if it is unknown. */
static double usage_factor(const struct pricing *pricing)
{
	const struct settings *settings = pricing->assoc->facts->settings;

	if (pricing->assoc->qos) {
		return pricing->assoc->qos->usage_factor;
	}
	return settings && (!settings->keeps_accounts || pricing->goes_without_qos) ? 1 : -1;
}

/* False if it has no end, since the job has no time limit. */
static bool set_range(struct price *price, const struct pricing *pricing)
{
	struct spread spread = spread_of(pricing, price->currency.resource);
	double each_s = usage_factor(pricing) * (double)pricing->array_tasks / MINUTE_S;
	int64_t max_s = pricing->wall_s;
	int64_t min_s = pricing->min_wall_s ? min64(pricing->min_wall_s, max_s) : max_s;

	price->min_msu =
		currency_amount(price->currency, (double)spread.min * (double)min_s * each_s);
	price->max_msu =
		currency_amount(price->currency, (double)spread.max * (double)max_s * each_s);
	return max_s != INT64_MAX || each_s == 0 || spread.max == 0;
}

static void describe_rate(struct buf *basis, const struct pricing *pricing,
			  struct currency currency, const struct allocation *largest)
{
	int64_t rate = tres_billing(pricing->billing_weights, largest);
	struct weight weight = tres_billing_max_weight(pricing->billing_weights, largest);
	int64_t amount = allocation_amount(largest, weight.resource);

	buf_printf(basis, "%s%s%s at %s SU per hour", resource_phrase(weight.resource, amount).text,
		   weight.per_unit * (double)amount < (double)rate ? " and the rest" : "",
		   pricing->whole_nodes ? " (whole nodes)" : "",
		   format_su(currency_amount(currency, (double)rate * 60)).text);
}

static const char *describe(const struct pricing *pricing, const struct cost *cost,
			    struct arena *arena)
{
	struct prices prices = cost_prices(cost);
	double factor = usage_factor(pricing);
	struct buf basis = {0};

	for (size_t i = 0; i < prices.count; i++) {
		struct currency currency = prices.items[i].currency;
		struct spread spread = spread_of(pricing, currency.resource);

		buf_separate(&basis, " and ");
		buf_add(&basis, spread.min != spread.max ? "at most " : "");
		if (currency_is_su(currency)) {
			describe_rate(&basis, pricing, currency, spread.largest);
		} else {
			buf_printf(&basis, "%s%s",
				   resource_phrase(currency.resource, spread.max).text,
				   pricing->whole_nodes && i == 0 ? " (whole nodes)" : "");
		}
	}
	if (factor != 1) {
		buf_printf(&basis, ", times %g for QOS %s", factor, pricing->assoc->qos->name);
	}
	if (pricing->array_tasks > 1) {
		buf_printf(&basis, ", for each of %s tasks",
			   format_count(pricing->array_tasks).text);
	}
	return buf_finish(&basis, arena);
}

struct cost slurm_cost(const struct pricing *pricing, struct arena *arena)
{
	const struct job_assoc *assoc = pricing->assoc;
	const struct facts *facts = assoc->facts;
	struct payers payers = payers_find(facts, assoc->queue, assoc->account,
					   assoc->qos ? assoc->qos->name : NULL);
	struct currencies currencies = payers.currencies;
	struct price billing = {.currency = currency_of(facts, RESOURCE_BILLING)};
	struct cost cost = {
		.known = pricing->placements.count && usage_factor(pricing) >= 0 &&
			 (payers.is_known || facts_published(facts)),
	};

	if (!currencies.count) {
		currencies_add(&currencies, currency_without_budget(facts));
		cost.is_free = !currency_is_su(currencies.items[0]);
	}
	cost.known = cost.known && set_range(&billing, pricing);
	for (size_t i = 0; i < currencies.count; i++) {
		struct price *price = &cost.prices.items[cost.prices.count++];

		price->currency = currencies.items[i];
		price->left_msu = left_msu(pricing, price->currency);
		cost.known = cost.known && set_range(price, pricing);
	}
	if (cost.known) {
		cost.min_msu = billing.min_msu;
		cost.max_msu = billing.max_msu;
		cost.basis = describe(pricing, &cost, arena);
	}
	return cost;
}
