#include "jobs/lately.h"

#include "base/map.h"
#include "base/text.h"
#include "jobs/failure.h"
#include "jobs/list_order.h"

/* Of the last day, so many rows; an array is one. History has the rest. */
enum { MAX_FAILED_ROWS = 20, MAX_OTHER_ROWS = 10, MAX_REMEMBERED = 10000 };

static bool is_recent(const struct job *job, int64_t now_s)
{
	return job_has_ended(job) && job_detail_of(job)->end_s > now_s - DAY_S;
}

static void remember(struct lately *lately, struct job *const *jobs, size_t count, struct map *ids,
		     int64_t now_s)
{
	struct arena *arena = &lately->arena;

	for (size_t i = 0; i < count && lately->seen_count < MAX_REMEMBERED; i++) {
		if (is_recent(jobs[i], now_s) && map_add(ids, arena, jobs[i]->id)) {
			struct job copy = job_copy(jobs[i], arena);

			*ARENA_PUSH(arena, lately->seen, lately->seen_count) =
				arena_copy(arena, &copy, sizeof copy);
		}
	}
}

void lately_update(struct lately *lately, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);
	struct lately next = {.generation = cluster_generation(cluster)};
	struct map ids = {0};

	if (!facts.my_jobs || lately->generation == next.generation) {
		return;
	}
	remember(&next, facts.my_jobs->ended, facts.my_jobs->ended_count, &ids, facts.now_s);
	remember(&next, lately->seen, lately->seen_count, &ids, facts.now_s);
	lately_fini(lately);
	*lately = next;
}

static const char *row_key(const struct job *job)
{
	return text_or(job->group, job->id);
}

/* The last run of each that is not queued again, the latest first. */
static struct job_set recent_ends(const struct lately *lately, struct facts facts,
				  struct arena *arena)
{
	static const struct job_list none;
	const struct job_list *queue = facts.my_jobs;
	struct job_list seen = {.ended = lately->seen, .ended_count = lately->seen_count};
	struct job_set ends = {0}, last_runs = {0};
	struct map unlisted = {0};

	facts.my_jobs = &seen;
	if (!facts.history) {
		facts.history = &none;
	}

	const struct job_list *ended = lookup_history(&facts, arena);

	for (size_t i = 0; i < ended->count; i++) {
		if (is_recent(ended->items[i], facts.now_s)) {
			job_set_add(&ends, arena, ended->items[i]);
			map_add(&unlisted, arena, ended->items[i]->id);
		}
	}
	for (size_t i = 0; ends.count && i < queue->count; i++) {
		if (map_find(&unlisted, queue->items[i]->id)) {
			map_enter(&unlisted, arena, queue->items[i]->id)->value = NULL;
		}
	}
	jobs_sort(ends, ORDER_STATE, true, false);
	for (size_t i = 0; i < ends.count; i++) {
		if (map_find(&unlisted, ends.items[i]->id)) {
			map_enter(&unlisted, arena, ends.items[i]->id)->value = NULL;
			job_set_add(&last_runs, arena, ends.items[i]);
		}
	}
	return last_runs;
}

static void choose_rows(struct map *rows, struct job_set ends, bool failed, struct arena *arena)
{
	size_t limit = rows->count + (failed ? MAX_FAILED_ROWS : MAX_OTHER_ROWS);

	for (size_t i = 0; i < ends.count && rows->count < limit; i++) {
		if (job_has_failed(ends.items[i]) == failed) {
			map_add(rows, arena, row_key(ends.items[i]));
		}
	}
}

struct job_set lately_choose(struct lately *lately, const struct cluster *cluster,
			     struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct job_set chosen = {0};
	struct map rows = {0};

	if (!facts.my_jobs) {
		return chosen;
	}
	lately_update(lately, cluster);

	struct job_set ends = recent_ends(lately, facts, arena);

	for (size_t i = 0; ends.count && i < facts.my_jobs->count; i++) {
		if (facts.my_jobs->items[i]->group) { /* it has a row already */
			map_add(&rows, arena, facts.my_jobs->items[i]->group);
		}
	}
	choose_rows(&rows, ends, true, arena);
	choose_rows(&rows, ends, false, arena);
	for (size_t i = 0; i < ends.count; i++) {
		if (map_find(&rows, row_key(ends.items[i]))) {
			job_set_add(&chosen, arena, ends.items[i]);
		}
	}
	return chosen;
}

void lately_fini(struct lately *lately)
{
	arena_fini(&lately->arena);
	*lately = (struct lately){0};
}
