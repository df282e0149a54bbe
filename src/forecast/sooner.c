#include "forecast/sooner.h"

#include "advice/rank.h"
#include "advice/review.h"
#include "base/text.h"
#include "forecast/forecaster.h"
#include "forecast/start_words.h"

/* A shorter time leaves this much for the user to act and the scheduler to notice. */
#define MARGIN_S (5 * MINUTE_S)
#define WORTH_MOVING_S (10 * MINUTE_S)

/* Each costs a check. A queue whose limit is a small part of the job's time is no place for it. */
enum { MAX_SHORTER_TRIES = 8, MOST_SHORTENED = 4 };

struct option_ranker {
	struct forecaster *forecaster;
	const struct checker *checker;
	const struct start_search *search;
	struct start_options options;
	int tries_left;
};

static enum option_standing standing_of(const struct ranked_option *entry)
{
	const bool *has = entry->drawbacks;

	if (check_result_cannot_run(&entry->option.result)) {
		return STANDING_CANNOT_RUN;
	}
	if (has[DRAWBACK_CANNOT_RUN] || has[DRAWBACK_UNKNOWN] || has[DRAWBACK_RUNS_OUT] ||
	    has[DRAWBACK_GPU_NODES] || has[DRAWBACK_SLICE] || has[DRAWBACK_BIG_MEMORY] ||
	    has[DRAWBACK_OTHER_ACCOUNT]) {
		return STANDING_POOR;
	}
	return has[DRAWBACK_PREEMPTIBLE] || has[DRAWBACK_SPECIAL] || has[DRAWBACK_PREMIUM_QOS]
		       ? STANDING_SECOND_BEST
		       : STANDING_PLAIN;
}

static struct start_option with_start(const struct option_ranker *ranker, struct run_option run,
				      enum option_standing standing)
{
	struct start_option option = {
		.run = run,
		.start = start_in_place_of(ranker->forecaster, ranker->search->queued, &run,
					   ranker->checker->arena),
		.standing = standing,
		.order = ranker->options.count,
	};
	int64_t wall_s = wall_or_never(run.result.wall_s);

	option.end_s =
		option.start.known && wall_s < NEVER_S ? option.start.likely_s + wall_s : UNKNOWN;
	return option;
}

static void add(struct option_ranker *ranker, struct start_option option)
{
	*ARENA_PUSH(ranker->checker->arena, ranker->options.items, ranker->options.count) = option;
	ranker->options.runnable += option.standing != STANDING_CANNOT_RUN;
}

/* A wait that cannot be forecast is still longer than none. */
static bool is_much_sooner(struct start_forecast start, const struct start_option *own)
{
	if (!start.known || (!own->start.known && own->run.result.start != START_WAITS)) {
		return false;
	}
	if (!start.likely_s) {
		return !own->start.known || own->start.likely_s;
	}
	return own->start.known && start.likely_s <= own->start.likely_s / 2 &&
	       own->start.likely_s - start.likely_s >= WORTH_MOVING_S;
}

static void try_shorter(struct option_ranker *ranker, struct run_option run,
			enum option_standing standing, struct time_gap gap)
{
	if (gap.wall_s < MARGIN_S ||
	    gap.wall_s >= wall_or_never(ranker->search->own.result.wall_s) ||
	    ranker->tries_left-- <= 0) {
		return;
	}
	run.request.wall_s = gap.wall_s;
	run.result = review_request(ranker->checker, &run.request, false);

	struct start_option option =
		with_start(ranker, run,
			   run.result.preemptible && standing == STANDING_PLAIN &&
					   !ranker->search->own.result.preemptible
				   ? STANDING_SECOND_BEST
				   : standing);

	option.is_shorter = true;
	option.before = gap.before;
	if (!check_result_obstacle(ranker->checker, &run.result) &&
	    is_much_sooner(option.start, &ranker->options.own) &&
	    (!gap.before || option.start.likely_s < MARGIN_S)) {
		add(ranker, option);
	}
}

/* In its own place: the longest time that fits a gap, or else half of its time. */
static void add_shorter_times(struct option_ranker *ranker)
{
	struct run_option own = ranker->search->own;
	struct time_gaps gaps = start_gaps(ranker->forecaster, &own, ranker->checker->arena);
	size_t before = ranker->options.count;
	int64_t wall_s = wall_or_never(own.result.wall_s);

	for (size_t i = gaps.count; i-- > 0 && ranker->options.count == before;) {
		struct time_gap gap = gaps.items[i];
		int64_t step_s = gap.wall_s > 3 * HOUR_S ? 30 * MINUTE_S : MARGIN_S;

		gap.wall_s = (gap.wall_s - MARGIN_S) / step_s * step_s;
		try_shorter(ranker, own, STANDING_PLAIN, gap);
	}
	if (ranker->options.count == before && wall_s < NEVER_S) {
		try_shorter(ranker, own, STANDING_PLAIN,
			    (struct time_gap){wall_s / 2 / MARGIN_S * MARGIN_S, NULL});
	}
}

/* In a queue that would take the job but for its time. */
static void add_short_queue(struct option_ranker *ranker, struct ranked_option entry)
{
	const struct finding *finding = check_result_find(&entry.option.result, RULE_TIME_LIMIT);
	int64_t max_s = finding && finding->overage.resource
				? finding->overage.allowed
				: wall_or_never(entry.place->nodes->queue->max_wall_s);

	if (finding && !entry.drawbacks[DRAWBACK_LACKS_GPU] &&
	    max_s >= wall_or_never(ranker->search->own.result.wall_s) / MOST_SHORTENED) {
		entry.option.result = (struct check_result){0};
		entry.drawbacks[DRAWBACK_CANNOT_RUN] = false;
		try_shorter(ranker, entry.option, standing_of(&entry),
			    (struct time_gap){max_s, NULL});
	}
}

static int compare_options(const void *left, const void *right)
{
	const struct start_option *a = left, *b = right;
	const struct cost *x = &a->run.result.cost, *y = &b->run.result.cost;
	/* Of two that start together, the one that does all of the work comes first. */
	const int orders[] = {
		compare64(a->start.likely_s, b->start.likely_s),
		a->is_shorter - b->is_shorter,
		known(b->end_s) - known(a->end_s),
		a->run.request.wall_s ? compare64(a->end_s, b->end_s) : 0,
		y->known - x->known,
		x->known ? compare64(x->max_msu, y->max_msu) : 0,
	};

	if (a->standing != b->standing || a->start.known != b->start.known) {
		return a->standing != b->standing ? compare64(a->standing, b->standing)
						  : b->start.known - a->start.known;
	}
	for (size_t i = 0; a->start.known && i < COUNT_OF(orders); i++) {
		if (orders[i]) {
			return orders[i];
		}
	}
	return compare64((int64_t)a->order, (int64_t)b->order);
}

struct start_options start_options_rank(struct forecaster *forecaster,
					const struct checker *checker,
					const struct start_search *search)
{
	struct option_ranker ranker = {forecaster, checker, search,
				       .tries_left = MAX_SHORTER_TRIES};
	struct start_option *own = &ranker.options.own;
	struct request request = search->request;

	request.queue = request.gpus.type = NULL;
	*own = with_start(&ranker, search->own, STANDING_PLAIN);
	if (search->queued) {
		own->start = start_of_job(forecaster, search->queued);
		own->run.result.start = START_WAITS;
	}
	struct ranking ranking = ranking_start(checker, &request, true);
	bool waits =
		own->start.known ? own->start.likely_s > 0 : own->run.result.start == START_WAITS;

	ranking_run(&ranking, queue_nodes_read(checker),
		    search->is_brief ? RANK_SOME_QUEUES : RANK_EVERY_QUEUE);
	for (size_t i = 0; i < ranking.count; i++) {
		add(&ranker, with_start(&ranker, ranking.entries[i].option,
					standing_of(&ranking.entries[i])));
	}
	if (waits && search->own.result.verdict == VERDICT_RUNS) {
		add_shorter_times(&ranker);
		for (size_t i = 0; i < ranking.count; i++) {
			add_short_queue(&ranker, ranking.entries[i]);
		}
	}
	ARENA_SORT(ranker.options.items, ranker.options.count, compare_options);
	return ranker.options;
}

static bool moves_queue(const struct start_options *options, const struct start_option *option)
{
	return option->run.result.queue &&
	       !text_equal(option->run.result.queue, options->own.run.result.queue);
}

static bool changes_gpu(const struct start_options *options, const struct start_option *option)
{
	return option->run.request.gpus.type &&
	       !text_equal(option->run.request.gpus.type, options->own.run.request.gpus.type);
}

bool start_option_is_sooner(const struct start_options *options, const struct start_option *option)
{
	/* A job that takes any GPU gains nothing by naming one. */
	bool differs = option->is_shorter || moves_queue(options, option) ||
		       (changes_gpu(options, option) && options->own.run.request.gpus.type);

	return differs && option->standing < STANDING_POOR &&
	       is_much_sooner(option->start, &options->own);
}

const char *start_option_summary(const struct start_options *options,
				 const struct start_option *option, const struct checker *checker)
{
	const struct check_result *result = &option->run.result, *own = &options->own.run.result;
	struct arena *arena = checker->arena;
	struct words changes = {0};
	struct buf text = {0};

	if (changes_gpu(options, option)) {
		words_printf(&changes, arena, "%s GPUs", option->run.request.gpus.type);
	}
	if (moves_queue(options, option)) {
		words_printf(&changes, arena, "%s %s", checker->adapter->queue_word, result->queue);
	}
	if (result->account && !text_equal(result->account, own->account)) {
		words_printf(&changes, arena, "account %s", result->account);
	}
	if (result->qos && !text_equal(result->qos, own->qos)) {
		words_printf(&changes, arena, "QOS %s", result->qos);
	}
	if (changes.count) {
		buf_printf(&text, "Use %s", words_phrase(arena, changes, "and"));
	}
	if (option->is_shorter) {
		buf_printf(&text, changes.count ? ", for only %s" : "Shorten it to %s",
			   format_long_duration(option->run.request.wall_s).text);
	}
	buf_add(&text,
		result->preemptible && !own->preemptible ? ", where it may be preempted" : "");
	if (option->before) {
		buf_printf(&text, ": it fits %s", option->before);
	} else if (option->start.likely_s) {
		buf_printf(&text, ": likely to start in %s",
			   format_wait(option->start.likely_s).text);
	} else {
		buf_add(&text,
			result->start == START_FITS_NOW ? ": free now" : ": likely to start now");
	}
	return buf_finish(&text, arena);
}

const char *start_option_price(const struct start_options *options,
			       const struct start_option *option, struct arena *arena)
{
	struct cost own = options->own.run.result.cost, cost = option->run.result.cost;
	struct label price = cost_format(cost);

	if (!own.known || !cost.known) {
		return arena_strdup(arena, price.text);
	}
	return text_equal(price.text, cost_format(own).text)
		       ? arena_printf(arena, "the same %s", price.text)
		       : arena_printf(arena, "%s instead of %s", price.text, cost_format(own).text);
}
