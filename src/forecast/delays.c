/* What a job waits for before it waits for nodes: other jobs, and room under a limit. */
#include "forecast/forecaster.h"

#include "base/text.h"

#include <stdlib.h>

/* A longer chain of dependencies is followed only if the jobs before it have been asked about. */
enum { MAX_DEPTH = 100, MAX_NEEDS = 1000 };

static int compare_times(const void *left, const void *right)
{
	return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

/* The schedules' first and middle times, and that by time limits. */
static struct start_forecast spread_of(int64_t times_s[SCHEDULE_COUNT], const char *basis)
{
	qsort(times_s, SCHEDULE_COUNT, sizeof *times_s, compare_times);
	return (struct start_forecast){times_s[SCHEDULE_COUNT - 1] < NEVER_S,
				       times_s[(SCHEDULE_COUNT - 1) / 2], times_s[0],
				       times_s[SCHEDULE_COUNT - 1], basis};
}

static void index_queued(struct forecaster *forecaster)
{
	const struct seen_jobs *seen = forecaster_seen(forecaster);
	struct queued_jobs *queued = &forecaster->queued;
	struct arena *arena = forecaster->arena;
	size_t most = 0;

	if (queued->items) {
		return;
	}
	for (size_t i = 0; i < seen->queue_count; i++) {
		most += seen->queues[i]->count;
	}
	queued->items = arena_alloc(arena, most * sizeof *queued->items);
	for (size_t i = 0; i < seen->queue_count; i++) {
		for (size_t k = 0; k < seen->queues[i]->count; k++) {
			if (!known(seen->queues[i]->jobs[k].end_s)) {
				queued->items[queued->count++] = &seen->queues[i]->jobs[k];
			}
		}
	}
	name_index_reserve(&forecaster->by_id, arena, queued->count);
	for (size_t i = 0; i < queued->count; i++) {
		const struct job *job = queued->items[i]->job;

		name_index_add(&forecaster->by_id, arena, (struct name_key){{job->id}});
		if (job->group) {
			struct queued_jobs *array = map_find_or_add(&forecaster->by_array, arena,
								    job->group, sizeof *array);

			*ARENA_PUSH(arena, array->items, array->count) = queued->items[i];
		}
	}
}

/* All that is queued of the array ID, or else the queued job ID. ID may be NULL. */
static struct queued_jobs find_queued(struct forecaster *forecaster, const char *id)
{
	index_queued(forecaster);

	const struct queued_jobs *array = id ? map_find(&forecaster->by_array, id) : NULL;
	struct name_search search = name_index_search(&forecaster->by_id, (struct name_key){{id}});

	while (!array && name_search_next(&search)) {
		const struct seen_job **found = &forecaster->queued.items[search.position];

		if (text_equal((*found)->job->id, id)) {
			return (struct queued_jobs){found, 1};
		}
	}
	return array ? *array : (struct queued_jobs){0};
}

static struct start_forecast time_of(struct forecaster *forecaster, const struct seen_job *job,
				     bool of_start)
{
	struct start_forecast start = {.known = true};
	int64_t runs_s[SCHEDULE_COUNT];

	if (!known(job->start_s)) {
		start = start_of_job(forecaster, job->job);
	}
	if (of_start || !start.known) {
		return start;
	}
	for (size_t i = 0; i < SCHEDULE_COUNT; i++) {
		runs_s[i] = drawn_run_s(job, i, forecaster->facts.now_s);
	}
	struct start_forecast run = spread_of(runs_s, NULL);

	/* When the last task of an array starts is not forecast. */
	return (struct start_forecast){run.known && job->job->tasks <= 1,
				       start.likely_s + run.likely_s, start.low_s + run.low_s,
				       start.high_s + run.high_s, NULL};
}

static struct start_forecast join(struct start_forecast a, struct start_forecast b, bool any)
{
	int64_t (*const choose)(int64_t, int64_t) = any ? min64 : max64;

	if (!a.known || !b.known) {
		return a.known == any ? a : b;
	}
	return (struct start_forecast){true, choose(a.likely_s, b.likely_s),
				       choose(a.low_s, b.low_s), choose(a.high_s, b.high_s),
				       choose(a.likely_s, b.likely_s) == a.likely_s ? a.basis
										    : b.basis};
}

static struct start_forecast time_of_need(struct forecaster *forecaster,
					  const struct job_dependency *need)
{
	struct queued_jobs same = find_queued(forecaster, need->job);
	bool of_start = text_equal(need->until, "to start");
	struct start_forecast time = {.known = same.count && !need->failed};

	for (size_t i = 0; time.known && i < same.count; i++) {
		time = join(time, time_of(forecaster, same.items[i], of_start), false);
	}
	time.basis = time.known ? arena_printf(forecaster->arena, "job %s %s", need->job,
					       of_start ? "starts" : "ends")
				: arena_printf(forecaster->arena,
					       "it depends on job %s, whose %s cannot be forecast",
					       need->job, of_start ? "start" : "end");
	return time;
}

struct start_forecast delay_by_dependency(struct forecaster *forecaster, const struct job *job)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct job_dependencies needs = forecaster->ops->needs
						? forecaster->ops->needs(job, &scratch)
						: (struct job_dependencies){0};
	struct start_forecast delay = start_unknown("it depends on other jobs");

	forecaster->depth++;
	for (size_t i = 0;
	     forecaster->depth <= MAX_DEPTH && needs.count <= MAX_NEEDS && i < needs.count; i++) {
		struct start_forecast time = time_of_need(forecaster, &needs.items[i]);

		delay = i ? join(delay, time, needs.any) : time;
	}
	forecaster->depth--;
	return delay;
}

/* Which limit binds is not reported, so the narrowest that has a running job is assumed. */
enum sharing { SHARES_ARRAY, SHARES_QOS, SHARES_USER, SHARES_ACCOUNT, SHARING_COUNT };

static bool shares(const struct job *a, const struct job *b, enum sharing sharing)
{
	if (sharing == SHARES_ARRAY) {
		return a->group && text_equal(a->group, b->group);
	}
	if (sharing == SHARES_ACCOUNT) {
		return a->account && text_equal(a->account, b->account);
	}
	return text_equal(a->user, b->user) &&
	       (sharing == SHARES_USER || text_equal(a->qos, b->qos));
}

/* In it, each job takes one slot. */
static void form_line(struct forecaster *forecaster, struct job_line *line, const struct job *job,
		      enum sharing sharing)
{
	struct arena *arena = forecaster->arena;

	index_queued(forecaster);

	struct queued_jobs others =
		sharing == SHARES_ARRAY ? find_queued(forecaster, job->group) : forecaster->queued;

	for (size_t i = 0; i < others.count; i++) {
		struct line_job other = {others.items[i], .units = 1};

		if (!shares(job, other.seen->job, sharing)) {
			continue;
		}
		if (known(other.seen->start_s)) {
			*ARENA_PUSH(arena, line->running, line->running_count) = other;
		} else if (sharing == SHARES_ARRAY || other.seen->job->wait == WAIT_AT_LIMIT) {
			*ARENA_PUSH(arena, line->waiting, line->waiting_count) = other;
		}
	}
	if (line->running_count) {
		line_play(line, forecaster->facts.now_s, arena);
		line_index(line, arena);
	}
}

static const struct job_line *find_line(struct forecaster *forecaster, const struct job *job,
					enum sharing sharing)
{
	const char *const firsts[] = {job->group, job->user, job->user, job->account};
	SCOPED(buf_fini) struct buf key = {0};

	buf_printf(&key, "%d\n%s\n%s", sharing, text_or(firsts[sharing], ""),
		   sharing == SHARES_QOS ? text_or(job->qos, "") : "");

	struct map_entry *entry =
		map_enter(&forecaster->limited_lines, forecaster->arena, buf_text(&key));

	if (!entry->value) {
		entry->value = arena_alloc(forecaster->arena, sizeof(struct job_line));
		form_line(forecaster, entry->value, job, sharing);
	}
	return entry->value;
}

struct start_forecast delay_by_limit(struct forecaster *forecaster, const struct job *job)
{
	for (enum sharing sharing = 0; sharing < SHARING_COUNT; sharing++) {
		const struct job_line *line = find_line(forecaster, job, sharing);
		const struct line_job *place = line_place(line, job->id);
		int64_t starts_s[SCHEDULE_COUNT];

		if (!line->running_count) {
			continue;
		}
		for (size_t i = 0; i < SCHEDULE_COUNT; i++) {
			starts_s[i] =
				place ? schedule_turn_s(&line->schedules[i], place - line->waiting)
				      : schedule_start_s(&line->schedules[i], 1, 0, true);
		}
		struct start_forecast delay =
			spread_of(starts_s, "a job under the same limit ends");

		return delay.known
			       ? delay
			       : start_unknown("it is at a limit, behind jobs with no time limit");
	}
	return start_unknown("it is at a limit, and berth sees no job whose end would make room");
}
