#include "cluster/job/lookup.h"

#include "adapter/indexes.h"
#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

void job_set_add(struct job_set *set, struct arena *arena, const struct job *job)
{
	*ARENA_PUSH(arena, set->items, set->count) = job;
}

bool lookup_is_id(const char *text)
{
	const char *at = text;

	while (isalnum((unsigned char)*at) || (*at && strchr("_.-+@[],:%", *at))) {
		at++;
	}
	return isdigit((unsigned char)*text) && !*at;
}

static bool has_index(const char *indexes, int64_t index)
{
	for (struct index_range range; indexes && indexes_next(&indexes, &range);) {
		if (index >= range.first && index <= range.last &&
		    (index - range.first) % range.step == 0) {
			return true;
		}
	}
	return false;
}

/* A job without details still shows them in its id, as "80_[5-9]" does. */
static const char *indexes_of(const struct job *job)
{
	const char *bracket = strchr(job->id, '[');

	return text_or(job_detail_of(job)->indexes, bracket ? bracket + 1 : NULL);
}

static bool holds_task(const struct job *job, const char *id)
{
	size_t length = strspn(id, DIGITS);
	const char *index = id + length + (id[length] != '\0');
	int64_t task = amount_scan(&index); /* of "80_4" or "80[4].head" */

	return (!*index || *index == ']') && job->group && strspn(job->group, DIGITS) == length &&
	       strncmp(job->group, id, length) == 0 && has_index(indexes_of(job), task);
}

/* People leave off what follows the number: a server's name, a part or a task. */
bool lookup_names(const struct job *job, const char *id)
{
	const char *rest = text_after(job->id, id);

	return (rest && (!*rest || strchr(".+[", *rest))) || text_equal(job->group, id) ||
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
		} else if (holds_task(list->items[i], id)) {
			job_set_add(&holding, arena, list->items[i]);
		}
	}
	if (named.count) {
		qsort((void *)named.items, named.count, sizeof *named.items, compare_ids);
	}
	return named.count ? named : holding;
}

static bool is_later_run(const struct job *job, const struct job *than)
{
	return !job_has_ended(job) ||
	       (job_has_ended(than) && job_detail_of(job)->end_s >= job_detail_of(than)->end_s);
}

static const char *run_key(const struct job *job, struct arena *arena)
{
	return arena_printf(arena, "%s %s", job->id, format_count(job->start_s).text);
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
	struct arena scratch = {0};
	struct map recent = {0};

	for (size_t i = 0; i < recent_count; i++) {
		struct job *job = facts->my_jobs->ended[i];

		map_enter(&recent, &scratch, run_key(job, &scratch))->value = job;
	}
	for (size_t i = 0; i < past_count; i++) {
		const char *key = recent_count ? run_key(list.items[i], &scratch) : "";
		const struct job *twin = map_find(&recent, key);

		items[i] = twin ? merge(list.items[i], twin, arena) : list.items[i];
		if (twin) {
			map_enter(&recent, &scratch, key)->value = NULL;
		}
	}
	for (size_t i = 0; i < recent_count; i++) {
		if (map_find(&recent, run_key(facts->my_jobs->ended[i], &scratch))) {
			items[list.count++] = facts->my_jobs->ended[i];
		}
	}
	arena_fini(&scratch);
	list.items = items;
	return list;
}

const struct job_list *lookup_history(const struct facts *facts, struct arena *arena)
{
	struct job_list list = all_ended(facts, arena);

	return facts->history ? arena_copy(arena, &list, sizeof list) : NULL;
}

struct job_set lookup_mine(const struct facts *facts, const char *id, struct arena *arena)
{
	struct job_list ended = all_ended(facts, arena), both = {0};
	struct job_set last_runs = {0};

	for (size_t i = 0; facts->my_jobs && i < facts->my_jobs->count; i++) {
		*ARENA_PUSH(arena, both.items, both.count) = facts->my_jobs->items[i];
	}
	for (size_t i = 0; i < ended.count; i++) {
		*ARENA_PUSH(arena, both.items, both.count) = ended.items[i];
	}
	struct job_set runs = lookup_in(&both, id, arena);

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

const char *job_path(const struct job *job, const char *path, struct arena *arena)
{
	return !path || *path == '/' || !job->directory
		       ? arena_strdup(arena, path)
		       : arena_printf(arena, "%s/%s", job->directory, path);
}
