#include "model/job_lookup.h"

#include "base/map.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

void job_set_add(struct job_set *set, struct arena *arena, const struct job *job)
{
	*ARENA_PUSH(arena, set->items, set->count) = job;
}

const char *job_id_number(const char *id, struct arena *arena)
{
	return arena_strndup(arena, id, strspn(id, DIGITS));
}

const char *lookup_indexes_of_id(const char *id, struct arena *arena)
{
	const char *rest = id + strspn(id, DIGITS);

	if (*rest != '_' && *rest != '[') {
		return NULL;
	}
	rest += strspn(rest, "_[");
	return text_or(arena_strcut(arena, rest, "%]"), NULL);
}

/* An unset shell variable gives "84_" or "84_[]", which must not mean the whole array. */
bool lookup_is_id(const char *text)
{
	const char *at = text;

	while (isalnum((unsigned char)*at) || (*at && strchr("_.-+@[],:%", *at))) {
		at++;
	}
	if (!isdigit((unsigned char)*text) || *at || !strchr(text, '[') != !strchr(text, ']')) {
		return false;
	}
	return (isalnum((unsigned char)at[-1]) || at[-1] == ']') && !strstr(text, "_[]");
}

/* "s", and thirteen digits of Crockford's base 32. */
bool lookup_is_unique_id(const char *text)
{
	return *text == 's' && strlen(text) == 14 &&
	       !text[1 + strspn(text + 1, DIGITS "ABCDEFGHJKMNPQRSTVWXYZ")];
}

/* Without a detail, the id still has them, as in "80_[5-9]". */
const char *job_indexes(const struct job *job, struct arena *arena)
{
	return text_or(job_detail_of(job)->indexes, lookup_indexes_of_id(job->id, arena));
}

bool lookup_holds(const struct job *job, const char *id)
{
	size_t length = strspn(id, DIGITS);

	if (!job->group || strspn(job->group, DIGITS) != length ||
	    strncmp(job->group, id, length) != 0) {
		return false;
	}
	SCOPED(arena_fini) struct arena scratch = {0};

	return indexes_overlap(job_indexes(job, &scratch), lookup_indexes_of_id(id, &scratch));
}

/* An id may lack what follows its number: a server's name, a component or a task. */
bool lookup_names(const struct job *job, const char *id)
{
	const char *rest = text_after(job->id, id);
	const char *server = job->group ? text_after(job->group, id) : NULL; /* of "80[].head" */

	return (rest && (!*rest || strchr(".+[", *rest))) ||
	       (server && (!*server || *server == '.')) ||
	       text_equal(job_detail_of(job)->number, id);
}

static int compare_ids(const void *left, const void *right)
{
	return text_compare_natural((*(const struct job *const *)left)->id,
				    (*(const struct job *const *)right)->id);
}

struct job_set lookup_in(const struct job_list *list, const char *id, struct arena *arena)
{
	struct job_set named = {0}, holding = {0};

	for (size_t i = 0; list && i < list->count; i++) {
		if (lookup_names(list->items[i], id)) {
			job_set_add(&named, arena, list->items[i]);
		} else if (lookup_holds(list->items[i], id)) {
			job_set_add(&holding, arena, list->items[i]);
		}
	}
	ARENA_SORT(named.items, named.count, compare_ids);
	return named.count ? named : holding;
}

static bool is_later_run(const struct job *job, const struct job *than)
{
	return !job_has_ended(job) ||
	       (job_has_ended(than) && job_detail_of(job)->end_s >= job_detail_of(than)->end_s);
}

/* Start times may differ: slurmctld resets the start once the nodes have booted. */
static bool is_same_run(const struct job *past, const struct job *recent)
{
	return past->start_s == recent->start_s ||
	       (known(past->submit_s) && past->submit_s == recent->submit_s);
}

/* The history has the measurements, and the queue has the paths of the logs. */
static struct job *merge(const struct job *past, const struct job *recent, struct arena *arena)
{
	struct job *job = arena_copy(arena, past, sizeof *job);
	struct job_detail *detail = arena_copy(arena, job_detail_of(past), sizeof *detail);

	detail->output = job_detail_of(recent)->output;
	detail->errors = job_detail_of(recent)->errors;
	job->detail = detail;
	return job;
}

static struct job_list all_ended(const struct facts *facts, struct arena *arena)
{
	struct job_list list = facts->history ? *facts->history : (struct job_list){0};
	size_t recent_count = facts->my_jobs ? facts->my_jobs->ended_count : 0,
	       past_count = list.count;
	struct job **items = arena_alloc(arena, (list.count + recent_count) * sizeof *items);
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map recent = {0};

	for (size_t i = 0; i < recent_count; i++) {
		struct job *job = facts->my_jobs->ended[i];

		map_enter(&recent, &scratch, job->id)->value = job;
	}
	for (size_t i = past_count; i-- > 0;) { /* the queue has a job's last run */
		const struct job *twin = map_find(&recent, list.items[i]->id);

		items[i] = list.items[i];
		if (twin && is_same_run(items[i], twin)) {
			items[i] = merge(items[i], twin, arena);
			map_enter(&recent, &scratch, twin->id)->value = NULL;
		}
	}
	for (size_t i = 0; i < recent_count; i++) {
		if (map_find(&recent, facts->my_jobs->ended[i]->id)) {
			items[list.count++] = facts->my_jobs->ended[i];
		}
	}
	list.items = items;
	return list;
}

const struct job_list *lookup_history(const struct facts *facts, struct arena *arena)
{
	struct job_list list = all_ended(facts, arena);

	return facts->history ? arena_copy(arena, &list, sizeof list) : NULL;
}

static int compare_submissions(const void *left, const void *right)
{
	return compare64((*(const struct job *const *)left)->submit_s,
			 (*(const struct job *const *)right)->submit_s);
}

/* Whether OLD, which had ended before NEXT was submitted, can be of the same job, requeued. */
static bool is_same_job(const struct job *old, const struct job *next,
			const struct map *ids_by_number)
{
	const char *number = job_detail_of(old)->number;
	const char *id = number ? map_find(ids_by_number, number) : NULL;

	return !old->group == !next->group && text_equal(old->name, next->name) &&
	       (!id || text_equal(id, old->id));
}

/*
 * Ids start over when they wrap, or when a controller loses its state. Of RUNS, which share an id,
 * this keeps those of the latest job. A requeue gives a task a new time of submission too, but it
 * comes soon after the end, and leaves the task its name and its own number.
 */
static struct job_set latest_job(struct job_set runs, struct arena *arena)
{
	struct map ids_by_number = {0};
	int64_t *over_s = arena_alloc(arena, (runs.count + 1) * sizeof *over_s);
	size_t first = runs.count, gap = runs.count;

	qsort((void *)runs.items, runs.count, sizeof *runs.items, compare_submissions);
	for (size_t i = 0; i < runs.count;
	     i++) { /* over_s[i]: when the first i runs had all ended */
		int64_t end_s = job_has_ended(runs.items[i]) ? job_detail_of(runs.items[i])->end_s
							     : UNKNOWN;

		over_s[i + 1] =
			max64(over_s[i],
			      known(end_s) && known(runs.items[i]->submit_s) ? end_s : INT64_MAX);
	}
	for (; first > 0; first--) {
		const struct job *job = runs.items[first - 1];
		const char *number = job_detail_of(job)->number;

		if (first < runs.count && over_s[first] <= runs.items[first]->submit_s &&
		    job->submit_s < runs.items[first]->submit_s) {
			gap = first;
		}
		if (gap < runs.count && (runs.items[gap]->submit_s - over_s[gap] > DAY_S ||
					 !is_same_job(job, runs.items[gap], &ids_by_number))) {
			first = gap;
			break;
		}
		if (number) {
			map_enter(&ids_by_number, arena, number)->value = (void *)job->id;
		}
	}
	runs = (struct job_set){runs.items + first, runs.count - first};
	qsort((void *)runs.items, runs.count, sizeof *runs.items, compare_ids);
	return runs;
}

struct job_set lookup_mine(const struct facts *facts, const char *id, struct arena *arena)
{
	struct job_list ended = all_ended(facts, arena), both = {0};
	struct job_set last_runs = {0};

	if (facts->my_jobs) {
		ARENA_APPEND(arena, both.items, both.count, facts->my_jobs->items,
			     facts->my_jobs->count);
	}
	ARENA_APPEND(arena, both.items, both.count, ended.items, ended.count);
	struct job_set runs = lookup_in(&both, id, arena);

	if (runs.count > 1) {
		runs = latest_job(runs, arena);
	}
	for (size_t i = 0; i < runs.count; i++) {
		const struct job **last =
			last_runs.count ? &last_runs.items[last_runs.count - 1] : NULL;

		if (!last || !text_equal((*last)->id, runs.items[i]->id)) {
			job_set_add(&last_runs, arena, runs.items[i]);
		} else if (is_later_run(runs.items[i], *last)) {
			*last = runs.items[i];
		}
	}
	return last_runs;
}

static const struct job *find_unique(const struct job_list *list, const char *unique_id)
{
	for (size_t i = 0; list && i < list->count; i++) {
		if (text_equal(job_detail_of(list->items[i])->unique_id, unique_id)) {
			return list->items[i];
		}
	}
	return NULL;
}

const char *lookup_plain_id(const struct facts *facts, const char *unique_id, struct arena *arena)
{
	struct job_list ended = all_ended(facts, arena);
	const struct job *job = find_unique(facts->my_jobs, unique_id);

	if (!job) {
		job = find_unique(&ended, unique_id);
	}

	struct job_set named = job ? lookup_mine(facts, job->id, arena) : (struct job_set){0};

	return named.count == 1 && text_equal(job_detail_of(named.items[0])->unique_id, unique_id)
		       ? arena_strdup(arena, job->id)
		       : NULL;
}

const struct queue *job_queue(const struct facts *facts, const struct job *job)
{
	return facts->queues && job->queue ? queue_find(facts->queues, job->queue) : NULL;
}

const char *job_path(const struct job *job, const char *path, struct arena *arena)
{
	return !path || *path == '/' || !job->directory
		       ? arena_strdup(arena, path)
		       : arena_printf(arena, "%s/%s", job->directory, path);
}
