/* Puts jobs in the order of a column, and then of their ids. */
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"
#include "cluster/jobs.h"

#include <string.h>

const char *const job_order_names[ORDER_COUNT] = {"state", "id",   "name", "user",
						  "queue", "time", "cpus"};

enum { TASK_BITS = 24 };

/* The job's number, then any second one: the task in "44_3", "44[3].head" or "44.3". */
static int64_t id_key(const char *id)
{
	int64_t number = max64(amount_scan(&id), 0);

	id += strspn(id, "_[.+");
	int64_t task = max64(amount_scan(&id), -1) + 1;

	return min64(number, INT64_MAX >> TASK_BITS) << TASK_BITS |
	       min64(task, (1 << TASK_BITS) - 1);
}

/* Stuck jobs come before those that only wait, since they need their owner. */
static int64_t state_key(const struct job *job)
{
	return job->state == JOB_UNKNOWN ? 2 * JOB_STATE_COUNT : 2 * (int)job->state - job->stuck;
}

static int64_t figure_key(const struct job *job, const struct job_choice *choice)
{
	/* Complemented, so that the largest is first and the unknown last. */
	switch (choice->order) {
	case ORDER_STATE:
		return choice->ended ? ~job_detail_of(job)->end_s : state_key(job);
	case ORDER_TIME:
		return ~job->elapsed_s;
	case ORDER_CPUS:
		return ~job->cpus;
	default:
		return 0;
	}
}

/* Texts repeat, so only the unlike ones are compared. */
static void set_text_keys(struct keyed *jobs, size_t count, enum job_order order,
			  struct arena *arena)
{
	const int64_t **ranks = arena_alloc(arena, count * sizeof *ranks);
	struct words texts = {0};
	struct map seen = {0};

	for (size_t i = 0; i < count; i++) {
		const struct job *job = jobs[i].item;
		const char *text = order == ORDER_NAME	 ? job->name
				   : order == ORDER_USER ? job->user
							 : job->queue;
		struct map_entry *entry = map_enter(&seen, arena, text_or(text, ""));

		if (!entry->value) {
			entry->value = arena_alloc(arena, sizeof(int64_t));
			words_add(&texts, arena, entry->key);
		}
		ranks[i] = entry->value;
	}
	words_sort(texts);
	for (size_t i = 0; i < texts.count; i++) {
		*(int64_t *)map_find(&seen, texts.items[i]) = (int64_t)i;
	}
	for (size_t i = 0; i < count; i++) {
		jobs[i].key = *ranks[i];
	}
}

void jobs_sort(const struct job **jobs, size_t count, const struct job_choice *choice)
{
	struct arena arena = {0};
	struct keyed *keyed = arena_alloc(&arena, count * sizeof *keyed);

	for (size_t i = 0; i < count; i++) {
		keyed[i] = (struct keyed){id_key(jobs[i]->id), jobs[i]};
	}
	sort_by_key(keyed, count);
	if (choice->order == ORDER_NAME || choice->order == ORDER_USER ||
	    choice->order == ORDER_QUEUE) {
		set_text_keys(keyed, count, choice->order, &arena);
	} else {
		for (size_t i = 0; i < count; i++) {
			keyed[i].key = figure_key(keyed[i].item, choice);
		}
	}
	sort_by_key(keyed, count);
	for (size_t i = 0; i < count; i++) {
		jobs[choice->reversed ? count - 1 - i : i] = keyed[i].item;
	}
	arena_fini(&arena);
}
