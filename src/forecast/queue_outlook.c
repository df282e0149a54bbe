#include "forecast/queue_outlook.h"

#include "advice/review.h"
#include "base/sort.h"
#include "base/text.h"
#include "forecast/forecaster.h"

enum { ENOUGH_STARTED = 3, MAX_PRICED_GPUS = 8 };

static bool is_of(const struct seen_queue *jobs, const char *queue)
{
	return !queue || words_contain(jobs->names, queue);
}

/*
 * The accounting database has a PrivateData of its own, and just leaves out what that hides. It
 * shows in a job of another user's that has run since before it was read, and is not in it.
 */
static bool accounting_hides_others(const struct cluster *cluster, const struct facts *facts)
{
	int64_t read_s = facts->now_s - cluster_source_status(cluster, SOURCE_WAITS).age_s;

	for (size_t i = 0; i < facts->waits->count; i++) {
		if (!text_equal_nocase(facts->waits->items[i]->user, facts->user->name)) {
			return false;
		}
	}
	for (size_t i = 0; facts->all_jobs && i < facts->all_jobs->count; i++) {
		const struct job *job = facts->all_jobs->items[i];

		if (job_is_active(job) && job->start_s < read_s - 5 * MINUTE_S &&
		    !text_equal(job->user, facts->user->name)) {
			return true;
		}
	}
	return facts->settings && facts->settings->hides_jobs;
}

static struct queue_waits count_waits(struct forecaster *forecaster, const char *queue)
{
	const struct seen_jobs *seen = forecaster_seen(forecaster);
	struct queue_waits waits = {.usual_s = UNKNOWN, .long_s = UNKNOWN};
	SCOPED(arena_fini) struct arena scratch = {0};
	struct keyed *started = NULL;
	size_t count = 0;

	for (size_t i = 0; i < seen->queue_count; i++) {
		size_t job_count = is_of(seen->queues[i], queue) ? seen->queues[i]->count : 0;

		for (size_t k = 0; k < job_count; k++) {
			const struct seen_job *job = &seen->queues[i]->jobs[k];
			int64_t tasks = max64(job->job->tasks, 1);

			if (!known(job->start_s)) {
				waits.waiting = amount_add(waits.waiting, tasks);
				waits.in_line = amount_add(waits.in_line,
							   job_is_in_line(job->job) ? tasks : 0);
			} else if (known(job->submit_s) &&
				   job->start_s >= forecaster->facts.now_s - DAY_S) {
				ARENA_PUSH(&scratch, started, count)->key =
					job->start_s - job->submit_s;
			}
		}
	}
	waits.started = forecaster->facts.waits ? (int64_t)count : UNKNOWN;
	if (waits.started >= ENOUGH_STARTED) {
		sort_by_key(started, count);
		waits.usual_s = started[(count - 1) / 2].key;
		waits.long_s = started[(count * 9 - 1) / 10].key;
	}
	if (!seen->has_everyone) {
		waits.waiting = waits.in_line = UNKNOWN;
	}
	return waits;
}

struct queue_waits queue_waits(const struct cluster *cluster, const char *queue)
{
	struct forecaster *forecaster = cluster_forecaster(cluster);
	struct map_entry *entry =
		map_enter(&forecaster->queue_waits, forecaster->arena, text_or(queue, ""));

	if (!entry->value) {
		struct queue_waits waits = count_waits(forecaster, queue);

		waits.are_own = forecaster->facts.waits &&
				accounting_hides_others(cluster, &forecaster->facts);
		entry->value = arena_copy(forecaster->arena, &waits, sizeof waits);
	}
	return *(const struct queue_waits *)entry->value;
}

/* Where an hour is not allowed, the longest time that is, scaled up. */
static struct cost cost_of_hour(const struct checker *checker, struct request request,
				const struct queue_access *access)
{
	int64_t minutes = min64(max64(wall_or_never(access->max_wall_s) / MINUTE_S, 1), 60);

	request.wall_s = minutes * MINUTE_S;
	if (access->account_qos_count) {
		request_set_account_qos(&request, checker, access->account_qos);
	}
	struct cost cost = review_request(checker, &request, true).cost;

	cost.prices = cost_prices(&cost);
	cost.max_msu = amount_multiply(cost.max_msu, 60) / minutes;
	for (size_t i = 0; cost.known && i < cost.prices.count; i++) {
		struct price *price = &cost.prices.items[i];

		price->min_msu = amount_multiply(price->min_msu, 60) / minutes;
		price->max_msu = amount_multiply(price->max_msu, 60) / minutes;
	}
	return cost;
}

static struct label brief_price(struct price price, const char *unit)
{
	struct label most = currency_format(price.currency, price.max_msu);

	return price.min_msu == price.max_msu
		       ? label_printf("%s/%s", most.text, unit)
		       : label_printf("%s-%s/%s", format_su(price.min_msu).text, most.text, unit);
}

static struct queue_price find_price(const struct checker *checker, const struct queue *queue,
				     const struct queue_access *access, struct arena *arena)
{
	struct words types = queue_gpu_types(checker, queue->name), parts = {0};
	struct cost cost = cost_of_hour(checker, (struct request){.queue = queue->name}, access);
	const char *unit = access->whole_nodes ? "node" : "CPU";
	struct label brief = {""};
	struct price of_gpus = {.min_msu = INT64_MAX};

	if (cost.known) {
		words_printf(&parts, arena, "%s for a %s", cost_format(cost).text, unit);
		brief = cost.is_free ? label_printf("free") : brief_price(cost_price(&cost), unit);
	}
	for (size_t i = 0; i < types.count && i < MAX_PRICED_GPUS && !cost.is_free; i++) {
		struct request request = {.queue = queue->name,
					  .gpus = {.count = 1, .type = types.items[i]}};
		struct cost gpu = cost_of_hour(checker, request, access);
		struct price price = cost_price(&gpu);

		if (gpu.known &&
		    (!of_gpus.max_msu || currency_equal(price.currency, of_gpus.currency))) {
			price.min_msu = min64(price.min_msu, of_gpus.min_msu);
			price.max_msu = max64(price.max_msu, of_gpus.max_msu);
			of_gpus = price;
			brief = brief_price(of_gpus, access->whole_nodes ? "node" : "GPU");
		}
		if (gpu.known) {
			words_printf(&parts, arena, "%s with one %s", cost_format(gpu).text,
				     text_or(types.items[i], "GPU"));
		}
	}
	const char *whole = arena_printf(arena, "%s%s", parts.count ? "an hour costs " : "",
					 words_join(arena, parts, "; "));

	return (struct queue_price){arena_strdup(arena, brief.text),
				    cost.known && cost.is_free ? "the site sets no prices" : whole};
}

struct queue_price queue_price(const struct cluster *cluster, const struct queue *queue,
			       const struct queue_access *access)
{
	struct forecaster *forecaster = cluster_forecaster(cluster);
	struct queue_price *price = map_find_or_add(&forecaster->queue_prices, forecaster->arena,
						    queue->name, sizeof *price);

	if (!price->brief) {
		SCOPED(arena_fini) struct arena scratch = {0};
		struct checker checker = cluster_bare_checker(cluster, &scratch);

		*price = access->access == ACCESS_CLOSED || !checker.adapter->rules
				 ? (struct queue_price){"", ""}
				 : find_price(&checker, queue, access, forecaster->arena);
	}
	return *price;
}

/* Its GPUs if each of its nodes has some, and else its CPUs. */
static int64_t chart_units(const struct inventory *inventory, const char *queue, bool *of_gpus)
{
	int64_t cpus = 0, gpus = 0;

	*of_gpus = true;
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t count = (int64_t)kind->node_count;

		if (!queue || words_contain(kind->queues, queue)) {
			cpus = amount_add(cpus, amount_multiply(kind->cpus, count));
			gpus = amount_add(gpus, amount_multiply(kind_gpus(kind, NULL), count));
			*of_gpus = *of_gpus && kind->gpu_count;
		}
	}
	return *of_gpus ? gpus : cpus;
}

/* CHANGES has how the load differs from one part of the day to the next. */
static void add_step(const struct load_chart *chart, double *changes, int64_t time_s, double units)
{
	double at =
		(double)max64(time_s - chart->since_s, 0) * (double)chart->count / (double)DAY_S;
	size_t part = (size_t)at;

	changes[part] += units * (1 - (at - (double)part));
	changes[part + 1] += units * (at - (double)part);
}

struct load_chart queue_load_chart(const struct cluster *cluster, const char *queue, size_t count,
				   struct arena *arena)
{
	struct forecaster *forecaster = cluster_forecaster(cluster);
	const struct facts *facts = &forecaster->facts;
	struct load_chart chart = {.since_s = facts->now_s - DAY_S};
	int64_t units = facts->inventory ? chart_units(facts->inventory, queue, &chart.of_gpus) : 0;
	const struct seen_jobs *seen = forecaster_seen(forecaster);
	double used = 0;
	bool counts_gpus = false;

	if (units <= 0 || !facts->waits || !seen->has_everyone ||
	    queue_waits(cluster, queue).are_own) {
		return chart;
	}
	/* A site need not account for GPUs, and its ended jobs then seem to have had none. */
	for (size_t i = 0; chart.of_gpus && !counts_gpus && i < facts->waits->count; i++) {
		counts_gpus = facts->waits->items[i]->gpus > 0;
	}
	if (chart.of_gpus && !counts_gpus) {
		chart.of_gpus = false;
		units = forecaster_pool(forecaster, (struct pool_key){.queue = queue})->units;
	}
	chart.count = count;
	chart.used = arena_alloc(arena, (count + 2) * sizeof *chart.used);
	for (size_t i = 0; i < seen->queue_count; i++) {
		size_t job_count = is_of(seen->queues[i], queue) ? seen->queues[i]->count : 0;

		for (size_t k = 0; k < job_count; k++) {
			const struct seen_job *job = &seen->queues[i]->jobs[k];
			double amount =
				(double)max64(chart.of_gpus ? job->job->gpus : job->job->cpus, 0);

			if (known(job->start_s)) {
				add_step(&chart, chart.used, job->start_s, amount);
				add_step(&chart, chart.used,
					 known(job->end_s) ? job->end_s : facts->now_s, -amount);
			}
		}
	}
	for (size_t i = 0; i < count; i++) {
		used += chart.used[i];
		chart.used[i] = used > 0 ? used / (double)max64(units, 1) : 0;
		if (chart.since_s + (int64_t)(i + 1) * DAY_S / (int64_t)count <=
		    facts->waits->since_s) {
			chart.used[i] = -1;
		}
	}
	return chart;
}
