#include "jobs/list_order.h"

#include "base/sort.h"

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

static int64_t figure_key(const struct job *job, enum job_order order, bool ended)
{
	/* Complemented, so that the largest is first and the unknown last. */
	switch (order) {
	case ORDER_STATE:
		return ended ? ~job_detail_of(job)->end_s : state_key(job);
	case ORDER_TIME:
		return ~job->elapsed_s;
	case ORDER_CPUS:
		return ~job->cpus;
	default:
		return 0;
	}
}

static const char *name_of(const void *job)
{
	return ((const struct job *)job)->name;
}

static const char *user_of(const void *job)
{
	return ((const struct job *)job)->user;
}

static const char *queue_of(const void *job)
{
	return ((const struct job *)job)->queue;
}

void jobs_sort(struct job_set jobs, enum job_order order, bool ended, bool reversed)
{
	static const char *(*const texts[ORDER_COUNT])(const void *job) = {
		[ORDER_NAME] = name_of, [ORDER_USER] = user_of, [ORDER_QUEUE] = queue_of};
	SCOPED(arena_fini) struct arena arena = {0};
	size_t count = jobs.count;
	struct keyed *keyed = arena_alloc(&arena, count * sizeof *keyed);

	for (size_t i = 0; i < count; i++) {
		keyed[i] = (struct keyed){id_key(jobs.items[i]->id), jobs.items[i]};
	}
	sort_by_key(keyed, count);
	if (texts[order]) {
		sort_by_text(keyed, count, texts[order]);
	} else {
		for (size_t i = 0; i < count; i++) {
			keyed[i].key = figure_key(keyed[i].item, order, ended);
		}
		sort_by_key(keyed, count);
	}
	for (size_t i = 0; i < count; i++) {
		jobs.items[reversed ? count - 1 - i : i] = keyed[i].item;
	}
}
