#include "advice/purchases.h"

#include "advice/pick.h"
#include "advice/review.h"
#include "base/map.h"
#include "base/text.h"

#include <inttypes.h>

/* With more distinct requests than this, the queued cost is unknown: the screen must stay fast. */
enum { MAX_PRICED = 1000 };

/* A pending job's billing is not final, so it is priced as a new request of its size. */
static int64_t price_task(const struct checker *checker, const struct job *job,
			  struct currency currency)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct checker brief = *checker;
	struct request request = job_request(job);

	brief.arena = &scratch;
	struct cost cost = review_request(&brief, &request, true).cost;

	return cost_max_msu(&cost, currency);
}

static const char *shape_of(const struct job *job, struct buf *key)
{
	buf_clear(key);
	buf_printf(key, "%s %s %s %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
		   text_or(job->account, ""), text_or(job->queue, ""), text_or(job->qos, ""),
		   text_or(job->gpu_type, ""), job->node_count, job->cpus, job->mem_bytes,
		   job->gpus, job_request(job).wall_s);
	return key->data;
}

static int64_t find_queued_msu(const struct checker *checker, const struct budget *budget)
{
	const struct facts *facts = &checker->facts;
	struct map prices = {0};
	SCOPED(buf_fini) struct buf key = {0};
	int64_t msu = 0;

	if (!facts->all_jobs || !facts->settings || facts->settings->hides_jobs) {
		return UNKNOWN;
	}
	for (size_t i = 0; i < facts->all_jobs->count && known(msu); i++) {
		const struct job *job = facts->all_jobs->items[i];

		if (!job_is_waiting(job) || job->stuck || !budget_covers(budget, job)) {
			continue;
		}
		struct map_entry *entry = map_enter(&prices, checker->arena, shape_of(job, &key));

		if (!entry->value) {
			int64_t price = prices.count > MAX_PRICED
						? UNKNOWN
						: price_task(checker, job, budget->currency);

			entry->value = arena_copy(checker->arena, &price, sizeof price);
		}
		msu = amount_add(msu, amount_multiply(*(const int64_t *)entry->value, job->tasks));
	}
	return msu;
}

/* An account of the user's in which BUDGET pays; NULL for the default. */
static const char *paying_account(const struct policy *policy, const struct budget *budget)
{
	bool is_open = budget->kind == BUDGET_QOS && !budget->is_default && !budget->queues.count;

	for (size_t i = 0; is_open && policy && i < policy->assoc_count; i++) {
		if (words_contain_nocase(policy->assocs[i].qos_names, budget->qos)) {
			return policy->assocs[i].account;
		}
	}
	return budget->account;
}

/* How many times BUDGET pays COST before it, or a budget in another currency, is spent. */
static int64_t times_paid(const struct budget *budget, const struct cost *cost)
{
	int64_t times = budget->left_msu.value / cost_max_msu(cost, budget->currency);

	for (size_t i = 0; i < cost->prices.count; i++) {
		const struct price *price = &cost->prices.items[i];

		if (!currency_equal(price->currency, budget->currency) && price->max_msu > 0 &&
		    known(price->left_msu)) {
			times = min64(times, max64(price->left_msu, 0) / price->max_msu);
		}
	}
	return times;
}

/* The cheapest hour of each kind that is neither free nor preemptible. */
static void add_purchases(struct forecast *forecast, const struct checker *checker,
			  const struct budget *budget, int64_t gpus)
{
	struct request hour = {
		.account = paying_account(checker->facts.policy, budget),
		.queue = budget->queues.count ? *budget->queues.items : NULL,
		.qos = budget->queues.count ? NULL : budget->qos,
		.gpus.count = gpus,
		.wall_s = HOUR_S,
	};
	SCOPED(arena_fini) struct arena scratch = {0};
	struct checker ranker = *checker;

	ranker.arena = &scratch;

	struct run_option_list options = advice_rank_briefly(&ranker, &hour, true);

	for (size_t i = 0; i < options.count; i++) {
		const struct check_result *result = &options.items[i].result;
		const char *what =
			gpus ? text_or(options.items[i].request.gpus.type, "GPU") : "core";

		if (result->verdict != VERDICT_RUNS || result->preemptible ||
		    cost_max_msu(&result->cost, budget->currency) <= 0 ||
		    !budget_pays(budget, result->account, result->queue, result->qos) ||
		    !times_paid(budget, &result->cost)) {
			continue;
		}
		struct purchase *purchase =
			FIND_BY(forecast->purchases, forecast->purchase_count, what, what);

		if (!purchase) {
			purchase = ARENA_PUSH(checker->arena, forecast->purchases,
					      forecast->purchase_count);
			*purchase = (struct purchase){what, 0, INT64_MAX};
		}

		purchase->hours = max64(purchase->hours, times_paid(budget, &result->cost));
		purchase->hour_msu =
			min64(purchase->hour_msu, cost_max_msu(&result->cost, budget->currency));
	}
}

struct forecast purchases_forecast(const struct cluster *cluster, const struct budget *budget,
				   struct arena *arena)
{
	struct checker checker = cluster_bare_checker(cluster, arena);
	struct forecast forecast = forecast_read(cluster, budget, arena);

	if (budget->kind == BUDGET_SITE) { /* berth does not know its prices */
		return forecast;
	}
	forecast.queued_msu = find_queued_msu(&checker, budget);
	if (budget->left_msu.kind == LIMIT_SET && budget->left_msu.value > 0) {
		forecast.overbooked = forecast.queued_msu > budget->left_msu.value;
		add_purchases(&forecast, &checker, budget, 0);
		add_purchases(&forecast, &checker, budget, 1);
	}
	return forecast;
}

const char *purchases_describe(const struct forecast *forecast, struct arena *arena)
{
	struct words items = {0};

	for (size_t i = 0; i < forecast->purchase_count; i++) {
		const struct purchase *purchase = &forecast->purchases[i];

		words_printf(&items, arena, "%s %s-hour%s", format_count(purchase->hours).text,
			     purchase->what, purchase->hours == 1 ? "" : "s");
	}
	return items.count
		       ? arena_printf(arena, "The rest buys %s.", words_phrase(arena, items, "or"))
		       : NULL;
}

const char *purchases_explain_su(const struct cluster *cluster, const struct budget_list *budgets,
				 struct arena *arena)
{
	static const char meaning[] = "An SU (service unit) is the unit in which jobs are charged.";
	struct checker checker = cluster_bare_checker(cluster, arena);
	struct budget budget = {.currency = currency_without_budget(&checker.facts)};
	struct forecast forecast = {0};
	struct words prices = {0};

	for (size_t i = budgets->count; i-- > 0;) {
		if (budgets->items[i].left_msu.kind == LIMIT_SET &&
		    currency_is_su(budgets->items[i].currency)) {
			budget = budgets->items[i];
		}
	}
	if (!currency_is_su(budget.currency) || checker.facts.credits) {
		return NULL;
	}
	if (checker.adapter && budget.kind != BUDGET_SITE) {
		budget.left_msu.value = INT64_MAX; /* the prices hold however little is left */
		add_purchases(&forecast, &checker, &budget, 0);
		add_purchases(&forecast, &checker, &budget, 1);
	}
	for (size_t i = 0; i < forecast.purchase_count; i++) {
		words_printf(&prices, arena, "%s SU for one %s",
			     format_su(forecast.purchases[i].hour_msu).text,
			     forecast.purchases[i].what);
	}
	if (!prices.count) {
		return meaning;
	}
	return arena_printf(
		arena, "%s Here, 1 SU buys one %s for %s. The lowest prices per hour are %s.",
		meaning, forecast.purchases->what,
		format_long_duration(max64(HOUR_S * 1000 / forecast.purchases->hour_msu, 1)).text,
		words_phrase(arena, prices, "and"));
}
