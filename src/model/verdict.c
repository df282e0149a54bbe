#include "model/verdict.h"

#include "base/buf.h"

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

bool check_result_cannot_run(const struct check_result *result)
{
	if (result->verdict != VERDICT_UNKNOWN) {
		return result->verdict != VERDICT_RUNS;
	}
	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity == SEVERITY_ERROR &&
		    !result->findings[i].is_of_body) {
			return true;
		}
	}
	return false;
}

bool check_result_blocks(const struct check_result *result)
{
	return result->fails_at_once || check_result_cannot_run(result);
}

static struct prices all_prices(const struct cost *cost)
{
	struct price in_su = {
		.min_msu = cost->min_msu, .max_msu = cost->max_msu, .left_msu = UNKNOWN};

	return cost->prices.count ? cost->prices : (struct prices){{in_su}, 1};
}

/* Nothing, in a currency that PRICES lacks. */
static struct price price_in(const struct prices *prices, struct currency currency)
{
	for (size_t i = 0; i < prices->count; i++) {
		if (currency_equal(prices->items[i].currency, currency)) {
			return prices->items[i];
		}
	}
	return (struct price){.currency = currency, .left_msu = UNKNOWN};
}

/* Whether COST is nothing, in CURRENCY alone, while OTHER is charged in different currencies. */
static bool is_only_price(const struct cost *cost, const struct cost *other,
			  struct currency currency)
{
	struct price own = cost_price(cost);

	return !own.max_msu && currency_equal(own.currency, currency) &&
	       !currency_equal(cost_price(other).currency, currency);
}

static void combine(struct cost *cost, const struct cost *other, int64_t (*min)(int64_t, int64_t),
		    int64_t (*max)(int64_t, int64_t))
{
	struct prices own = all_prices(cost), others = all_prices(other);
	struct currencies currencies = {0};
	const struct cost before = *cost;

	for (size_t i = 0; i < own.count + others.count; i++) {
		currencies_add(
			&currencies,
			(i < own.count ? own.items[i] : others.items[i - own.count]).currency);
	}
	for (size_t i = 0; i < currencies.count; i++) {
		struct price a = price_in(&own, currencies.items[i]);
		struct price b = price_in(&others, currencies.items[i]);

		cost->prices.items[i] = (struct price){
			currencies.items[i], min(a.min_msu, b.min_msu), max(a.max_msu, b.max_msu),
			known(a.left_msu) ? a.left_msu : b.left_msu,
			a.is_shown || b.is_shown || is_only_price(&before, other, a.currency) ||
				is_only_price(other, &before, a.currency)};
	}
	cost->prices.count = currencies.count;
	cost->known = cost->known && other->known;
	cost->is_free = cost->is_free && other->is_free;
	cost->min_msu = min(cost->min_msu, other->min_msu);
	cost->max_msu = max(cost->max_msu, other->max_msu);
}

void cost_widen(struct cost *cost, struct cost other)
{
	if (other.max_msu > cost->max_msu) {
		cost->basis = other.basis;
	}
	combine(cost, &other, min64, max64);
}

void cost_add(struct cost *cost, struct cost part, struct arena *arena)
{
	combine(cost, &part, amount_add, amount_add);
	cost->basis = cost->known && cost->basis && part.basis
			      ? arena_printf(arena, "%s, and %s", cost->basis, part.basis)
			      : NULL;
}

struct prices cost_prices(const struct cost *cost)
{
	struct prices all = all_prices(cost), charged = {0};

	for (size_t i = 0; i < all.count; i++) {
		if (all.items[i].max_msu || all.items[i].is_shown || !cost->known) {
			charged.items[charged.count++] = all.items[i];
		}
	}
	return charged.count ? charged : (struct prices){{all.items[0]}, 1};
}

struct price cost_price(const struct cost *cost)
{
	return cost_prices(cost).items[0];
}

int64_t cost_max_msu(const struct cost *cost, struct currency currency)
{
	for (size_t i = 0; cost->known && i < cost->prices.count; i++) {
		if (currency_equal(cost->prices.items[i].currency, currency)) {
			return cost->prices.items[i].max_msu;
		}
	}
	return cost->known && currency_is_su(currency) ? cost->max_msu : UNKNOWN;
}

struct label cost_format(struct cost cost)
{
	struct prices prices = cost_prices(&cost);
	SCOPED(buf_fini) struct buf text = {0};

	if (!cost.known) {
		return label_printf("cost unknown");
	}
	if (cost.in_credits) {
		return label_printf("about %s credit%s", format_su(cost.max_msu).text,
				    cost.max_msu == 1000 ? "" : "s");
	}
	for (const struct price *price = prices.items; price < prices.items + prices.count;
	     price++) {
		buf_separate(&text, " and ");
		if (price->min_msu != price->max_msu) {
			buf_printf(&text, "%s to ", format_su(price->min_msu).text);
		}
		buf_add(&text, currency_format(price->currency, price->max_msu).text);
	}
	return label_printf("%s", buf_text(&text));
}

struct label cost_format_left(const struct cost *cost)
{
	SCOPED(buf_fini) struct buf text = {0};

	for (size_t i = 0; i < cost->prices.count; i++) {
		const struct price *price = &cost->prices.items[i];

		if (known(price->left_msu)) {
			buf_add_item(&text, " and ",
				     currency_format(price->currency, price->left_msu).text);
		}
	}
	return label_printf("%s", buf_text(&text));
}
