#include "budget/forecast.h"

#include "advice/pick.h"
#include "advice/review.h"
#include "base/date.h"
#include "base/map.h"
#include "base/text.h"

#include <inttypes.h>

enum { RECENT_DAYS = 14, FARTHEST_DAYS = 3650 };
/* Past so many unlike requests, what is queued is left unknown, so that the screen stays quick. */
enum { MAX_PRICED = 1000 };

/* A waiting job's own billing is no quote, so it is priced as a request for the same. */
static int64_t price_task(const struct checker *checker, const struct job *job,
			  struct currency currency)
{
	struct arena scratch = {0};
	struct checker brief = *checker;
	struct request request = job_request(job);

	brief.arena = &scratch;
	struct cost cost = review_request(&brief, &request, true).cost;

	arena_fini(&scratch);
	return cost_most_msu(&cost, currency);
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
	struct buf key = {0};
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
	buf_fini(&key);
	return msu;
}

static void find_rate(struct forecast *outlook, const struct budget *budget)
{
	const struct ledger *ledger = &outlook->ledger;
	int64_t first_s = ledger->now_s;

	for (size_t i = 0; i < ledger->count; i++) {
		first_s = min64(first_s, max64(ledger->items[i].job->start_s, ledger->since_s));
	}
	/* A team that began yesterday is not judged by the fortnight before. */
	outlook->rate_days = min64((ledger->now_s - first_s) / DAY_S + 1, RECENT_DAYS);
	outlook->rate_days = ledger->count ? outlook->rate_days : RECENT_DAYS;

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

/* One of the viewer's in which BUDGET pays; NULL for the default. */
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
	int64_t times = budget->left_msu.value / cost_most_msu(cost, budget->currency);

	for (size_t i = 0; i < cost->prices.count; i++) {
		const struct price *price = &cost->prices.items[i];

		if (!currency_equal(price->currency, budget->currency) && price->max_msu > 0 &&
		    known(price->left_msu)) {
			times = min64(times, max64(price->left_msu, 0) / price->max_msu);
		}
	}
	return times;
}

/* The cheapest hour of each kind that is neither free nor liable to be cut short. */
static void add_purchases(struct forecast *outlook, const struct checker *checker,
			  const struct budget *budget, int64_t gpus)
{
	struct request hour = {
		.account = paying_account(checker->facts.policy, budget),
		.queue = budget->queues.count ? *budget->queues.items : NULL,
		.qos = budget->queues.count ? NULL : budget->qos,
		.gpus.count = gpus,
		.wall_s = HOUR_S,
	};
	struct arena scratch = {0};
	struct checker ranker = *checker;

	ranker.arena = &scratch;

	struct option_list options = advice_rank_briefly(&ranker, &hour, true);

	for (size_t i = 0; i < options.count; i++) {
		const struct check_result *result = &options.items[i].result;
		const char *what =
			gpus ? text_or(options.items[i].request.gpus.type, "GPU") : "core";
		size_t at = 0;

		if (result->verdict != VERDICT_RUNS || result->preemptible ||
		    cost_most_msu(&result->cost, budget->currency) <= 0 ||
		    !budget_pays(budget, result->account, result->queue, result->qos) ||
		    !times_paid(budget, &result->cost)) {
			continue;
		}
		while (at < outlook->purchase_count &&
		       !text_equal(outlook->purchases[at].what, what)) {
			at++;
		}
		if (at == outlook->purchase_count) {
			ARENA_PUSH(checker->arena, outlook->purchases, outlook->purchase_count)
				->what = what;
		}
		outlook->purchases[at].hours =
			max64(outlook->purchases[at].hours, times_paid(budget, &result->cost));
	}
	arena_fini(&scratch);
}

struct forecast forecast_read(const struct cluster *cluster, const struct budget *budget,
			      struct arena *arena)
{
	struct checker checker = cluster_bare_checker(cluster, arena);
	const struct settings *settings = checker.facts.settings;
	/* Only the scheduler's own count fades, or is reset. */
	bool is_schedulers = budget_is_schedulers(budget) && settings;
	struct forecast outlook = {
		.ledger = ledger_read(cluster, budget, arena),
		.queued_msu = UNKNOWN,
		.runs_out_s = UNKNOWN,
		.next_reset_s =
			is_schedulers ? date_next_period(checker.facts.now_s, settings->usage_reset)
				      : UNKNOWN,
	};

	find_rate(&outlook, budget);
	if (budget->kind == BUDGET_SITE) { /* whose prices berth does not know */
		return outlook;
	}
	outlook.queued_msu = find_queued_msu(&checker, budget);
	if (budget->left_msu.kind != LIMIT_SET || budget->left_msu.value <= 0) {
		return outlook;
	}
	outlook.overbooked = outlook.queued_msu > budget->left_msu.value;
	if (known(outlook.rate_msu)) {
		outlook.runs_out_s = forecast_run_out_s(
			checker.facts.now_s, budget->left_msu.value, outlook.rate_msu,
			amount_add(budget->spent_msu, budget->reserved_msu),
			is_schedulers && !budget->never_decays ? settings->usage_half_life_s
							       : NO_LIMIT);
	}
	add_purchases(&outlook, &checker, budget, 0);
	add_purchases(&outlook, &checker, budget, 1);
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

const char *forecast_buys(const struct forecast *outlook, struct arena *arena)
{
	struct words items = {0};

	for (size_t i = 0; i < outlook->purchase_count; i++) {
		const struct purchase *purchase = &outlook->purchases[i];

		words_add(&items, arena,
			  arena_printf(arena, "%s %s-hour%s", format_count(purchase->hours).text,
				       purchase->what, purchase->hours == 1 ? "" : "s"));
	}
	return items.count
		       ? arena_printf(arena, "The rest buys %s.", words_phrase(arena, items, "or"))
		       : NULL;
}
