/* A job's wait for nodes: its place in line, the recent waits, and the reservations. */
#include "base/text.h"
#include "forecast/forecaster.h"

#include <inttypes.h>

#define LONGEST_FORECAST_S (90 * DAY_S)

static const struct pool *pool_for(struct forecaster *forecaster, const struct job *job,
				   const char *queue, bool by_gpus)
{
	return forecaster_pool(forecaster,
			       (struct pool_key){queue, by_gpus, by_gpus ? job->gpu_type : NULL});
}

static int64_t units_of(const struct pool *pool, const struct asker *asker)
{
	const struct job *job = asker->job;
	int64_t units = pool_units(pool, job->cpus, job->mem_bytes, job->gpus);

	if (asker->whole_nodes) {
		units = max64(units, amount_multiply(max64(job->node_count, 1), pool->node_units));
	}
	/* Memory is counted by an average node, and whole nodes by the largest. */
	return min64(units, max64(pool->units, 1));
}

/* False if no schedule starts it. */
static bool find_starts(const struct pool *pool, const struct asker *asker, bool must_wait,
			int64_t starts_s[SCHEDULE_COUNT])
{
	const struct line_job *place = line_place(&pool->line, asker->job->id);
	bool has_any = false;

	for (size_t i = 0; i < SCHEDULE_COUNT; i++) {
		const struct schedule *schedule = &pool->line.schedules[i];

		if (!pool->is_played) {
			starts_s[i] = NEVER_S;
		} else if (place) {
			starts_s[i] = max64(schedule_turn_s(schedule, place - pool->line.waiting),
					    must_wait ? schedule->first_end_s : 0);
		} else {
			starts_s[i] =
				schedule_start_s(schedule, units_of(pool, asker),
						 wall_or_never(asker->job->wall_s), must_wait);
		}
		has_any = has_any || starts_s[i] < NEVER_S;
	}
	return has_any;
}

/* The scheduler's estimate is its own schedule by time limits; alone, it stands for them all. */
static void add_estimate(struct wait_question *question, int64_t estimate_s, bool is_alone)
{
	for (int64_t i = 0; is_alone && i < SCHEDULE_BY_LIMITS; i++) {
		question->starts_s[i] = estimate_s / SCHEDULE_BY_LIMITS * (i + 1);
	}
	question->starts_s[SCHEDULE_BY_LIMITS] = estimate_s;
}

static const char *similar_basis(const struct forecaster *forecaster,
				 const struct wait_spread *spread, const struct asker *asker)
{
	int64_t age_s = forecaster->facts.now_s - spread->similar_since_s;
	bool are_mine =
		spread->are_own && text_equal(asker->job->user, forecaster->facts.user->name);

	return arena_printf(
		asker->arena, "from %s %slike it %s", format_counted(spread->similar, "job").text,
		are_mine ? "of yours " : "",
		age_s <= DAY_S ? "today"
			       : label_printf("in the last %s",
					      format_counted(age_s / DAY_S + 1, "day").text)
					 .text);
}

static const char *line_basis(const struct pool *pool, size_t ahead, struct arena *arena)
{
	struct label running = format_counted((int64_t)pool->line.running_count, "running job");

	if (ahead) {
		return arena_printf(arena, "from %s and %s ahead", running.text,
				    format_count((int64_t)ahead).text);
	}
	return pool->line.running_count
		       ? arena_printf(arena, "from %s, with none waiting ahead", running.text)
		       : "from what is free, with no job waiting ahead";
}

static const char *why_unknown(struct forecaster *forecaster)
{
	if (forecaster->facts.settings && forecaster->facts.settings->hides_jobs) {
		return "the site hides other users' jobs";
	}
	return forecaster->facts.all_jobs ? "too few jobs like it have run lately, and no time "
					    "limit shows when its nodes come free"
					  : "the other jobs in the queue have not been read";
}

static struct wait_spread newcomer_spread(struct forecaster *forecaster, const struct pool *pool,
					  const struct asker *asker, struct wait_question question)
{
	struct submitter *owner =
		seen_submitter(forecaster_seen(forecaster), asker->job->user, forecaster->arena);
	struct job_traits traits =
		pool_newcomer(pool, owner, units_of(pool, asker), wall_or_never(asker->job->wall_s),
			      forecaster->facts.now_s);

	if (asker->start != START_UNKNOWN) {
		traits.did_fit = asker->start == START_FITS_NOW;
	}
	question.job = &traits;
	return wait_spread_find(pool, &question);
}

/* AS_QUEUED is NULL for a job that is not in line, and empty if its time of submission is unknown.
 */
static struct wait_spread find_spread(struct forecaster *forecaster, const struct pool *pool,
				      const struct asker *asker, const struct job_traits *as_queued,
				      struct wait_question question)
{
	if (as_queued && as_queued->owner) {
		question.job = as_queued;
		return wait_spread_find(pool, &question);
	}
	if (!asker->job->id) {
		return newcomer_spread(forecaster, pool, asker, question);
	}
	/* The jobs that wait for a dependency or a time are many, and of few sizes. */
	SCOPED(buf_fini) struct buf key = {0};

	buf_printf(&key, "%p %d %" PRIx64 " %" PRIx64 " %s", (const void *)pool, asker->start,
		   units_of(pool, asker), wall_or_never(asker->job->wall_s),
		   text_or(asker->job->user, ""));
	for (size_t i = 0; i < SCHEDULE_COUNT; i++) {
		buf_printf(&key, " %" PRIx64, question.starts_s[i]);
	}
	struct map_entry *entry =
		map_enter(&forecaster->spreads, forecaster->arena, buf_text(&key));

	if (!entry->value) {
		struct wait_spread spread = newcomer_spread(forecaster, pool, asker, question);

		entry->value = arena_copy(forecaster->arena, &spread, sizeof spread);
	}
	return *(const struct wait_spread *)entry->value;
}

static struct start_forecast wait_in_pool(struct forecaster *forecaster, const struct asker *asker,
					  const struct pool *pool, const char *queue)
{
	const struct job *job = asker->job;
	const struct line_job *place = line_place(&pool->line, job->id);
	const struct line_job *turn =
		asker->replaces ? line_place(&pool->line, asker->replaces->id) : place;
	size_t ahead = turn ? (size_t)(turn - pool->line.waiting) : pool->line.waiting_count;
	int64_t now_s = forecaster->facts.now_s;
	bool is_far_back = place && ahead >= PLAYED_TASKS;
	const struct job_traits *as_queued =
		place && !is_far_back ? &pool->waiting_traits[ahead] : NULL;
	/* The scheduler has passed it over: for a while, or though it is the first in line. */
	bool must_wait =
		asker->start == START_WAITS ||
		(as_queued && ((!ahead && job->reason) || as_queued->wait_s > PASSED_OVER_S));
	struct wait_question question = {0};
	const struct pool *played = pool;
	bool has_schedule = find_starts(pool, asker, must_wait, question.starts_s);

	if (!has_schedule && pool->of_gpus) { /* jobs with no GPU may have filled the nodes */
		played = pool_for(forecaster, job, queue, false);
		has_schedule = find_starts(played, asker, must_wait, question.starts_s);
	}
	bool has_estimate = job->id && job_is_in_line(job) && job->start_s > now_s &&
			    job->start_s - now_s < LONGEST_FORECAST_S;

	if (has_estimate) {
		add_estimate(&question, job->start_s - now_s, !has_schedule);
	}
	struct wait_spread spread =
		is_far_back ? wait_spread_find(pool, &question)
			    : find_spread(forecaster, pool, asker, as_queued, question);
	struct start_forecast start = {true, spread.likely_s, spread.low_s, spread.high_s, NULL};

	if (!spread.known || (!forecaster->facts.all_jobs && !has_estimate)) {
		return start_unknown(why_unknown(forecaster));
	}
	if (asker->start == START_FITS_NOW && pool->is_played && !ahead) {
		start.likely_s = start.low_s = 0;
		start.basis = "as it fits what is free and no job waits ahead";
	} else if (spread.similar) {
		start.basis = similar_basis(forecaster, &spread, asker);
	} else {
		start.basis = has_schedule ? line_basis(played, ahead, asker->arena)
					   : "from the scheduler's estimate alone";
	}
	if (asker->start == START_WAITS || place) {
		start.likely_s = max64(start.likely_s, MINUTE_S);
	}
	start.high_s = max64(start.high_s, start.likely_s);
	if (!forecaster_seen(forecaster)->has_everyone) {
		start.basis =
			arena_printf(asker->arena, "%s; %s", start.basis, why_unknown(forecaster));
	}
	return start;
}

static struct label reservation_title(const struct reservation *reservation)
{
	return label_printf("%s %s", reservation->maintenance ? "the maintenance" : "reservation",
			    text_or(reservation->name, ""));
}

/* Moves *START_S past the reservations that leave the job no room, and gives the last, or NULL. */
static const struct reservation *pass_reservations(const struct forecaster *forecaster,
						   const struct pool *pool,
						   const struct asker *asker, int64_t *start_s)
{
	int64_t now_s = forecaster->facts.now_s, wall_s = wall_or_never(asker->job->wall_s);
	const struct reservation *passed = NULL;

	for (size_t i = 0; i < pool->reservation_count; i++) {
		const struct reservation *reservation = pool->reservations[i].reservation;
		bool starts_before_end = *start_s < reservation->end_s - now_s;

		if (units_of(pool, asker) > pool->reservations[i].units_left && starts_before_end &&
		    *start_s + wall_s > reservation->start_s - now_s) {
			*start_s = min64(reservation->end_s - now_s, NEVER_S);
			passed = reservation;
		}
	}
	return passed;
}

static struct start_forecast after(struct start_forecast start, struct start_forecast delay,
				   struct arena *arena)
{
	/* What is free now says nothing of then, so the delay alone is better than no forecast. */
	if (!start.known || delay.likely_s >= start.likely_s) {
		start.basis = arena_printf(arena, "after %s", delay.basis);
	}
	return (struct start_forecast){true, max64(start.likely_s, delay.likely_s),
				       max64(start.low_s, delay.low_s), start.high_s + delay.high_s,
				       start.basis};
}

static struct start_forecast wait_in_queue(struct forecaster *forecaster, const struct asker *asker,
					   const char *name, const struct start_forecast *delay)
{
	const struct queue_list *queues = forecaster->facts.queues;
	const struct queue *queue = queues && name ? queue_find(queues, name) : NULL;
	const struct pool *pool = pool_for(forecaster, asker->job, name, asker->job->gpus > 0);
	struct asker own = *asker;

	if (queue && !queue->starts_jobs) {
		return start_unknown(arena_printf(asker->arena, "%s is not starting jobs", name));
	}
	own.whole_nodes = asker->whole_nodes || (queue && queue->whole_nodes);

	struct start_forecast start = wait_in_pool(forecaster, &own, pool, name);

	if (delay) {
		start = after(start, *delay, asker->arena);
	}
	/* The checker has seen to the reservations of a job that fits now. */
	if (asker->start == START_FITS_NOW && !start.likely_s) {
		return start;
	}
	const struct reservation *passed =
		pass_reservations(forecaster, pool, &own, &start.likely_s);

	pass_reservations(forecaster, pool, &own, &start.low_s);
	pass_reservations(forecaster, pool, &own, &start.high_s);
	if (passed) {
		start.known = true;
		start.high_s = max64(start.high_s, start.likely_s + start.likely_s / 10);
		start.basis =
			arena_printf(asker->arena, "after %s", reservation_title(passed).text);
	}
	return start.likely_s < LONGEST_FORECAST_S
		       ? start
		       : start_unknown("its nodes are taken or reserved for months");
}

struct start_forecast wait_for_nodes(struct forecaster *forecaster, const struct asker *asker,
				     const struct start_forecast *delay)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct start_forecast first = {0};

	if (delay && !delay->known) {
		return *delay;
	}
	if (!forecaster->facts.inventory) {
		return start_unknown("the nodes have not been read");
	}
	struct words queues = words_split(&scratch, asker->job->queue, ",");

	for (size_t i = 0; i < queues.count || i == 0; i++) {
		struct start_forecast start = wait_in_queue(
			forecaster, asker, queues.count ? queues.items[i] : NULL, delay);

		if (!i || (start.known && (!first.known || start.likely_s < first.likely_s))) {
			first = start;
		}
	}
	return first;
}

bool reservation_holds_back(struct forecaster *forecaster, const struct asker *asker)
{
	const struct job *job = asker->job;
	int64_t start_s = 0;

	return forecaster->facts.inventory &&
	       pass_reservations(forecaster, pool_for(forecaster, job, job->queue, job->gpus > 0),
				 asker, &start_s);
}

struct time_gaps gaps_for(struct forecaster *forecaster, const struct asker *asker)
{
	const struct job *job = asker->job;
	struct arena *arena = asker->arena;
	struct time_gaps gaps = {0};

	if (!forecaster->facts.inventory) {
		return gaps;
	}
	const struct pool *pool = pool_for(forecaster, job, job->queue, job->gpus > 0);

	for (size_t i = 0; i < pool->reservation_count; i++) {
		const struct reservation *reservation = pool->reservations[i].reservation;

		*ARENA_PUSH(arena, gaps.items, gaps.count) = (struct time_gap){
			reservation->start_s - forecaster->facts.now_s,
			arena_printf(arena, "before %s", reservation_title(reservation).text)};
	}
	if (pool->is_played) {
		*ARENA_PUSH(arena, gaps.items, gaps.count) =
			(struct time_gap){schedule_gap_s(&pool->line.schedules[SCHEDULE_BY_LIMITS],
							 units_of(pool, asker)),
					  "before the next job in line"};
	}
	return gaps;
}
