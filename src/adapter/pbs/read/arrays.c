#include "adapter/pbs/read/arrays.h"

#include "base/text.h"
#include "model/array_indexes.h"

#include <string.h>

static int64_t index_of(const struct job *task)
{
	const char *digits = strchr(task->id, '[') + 1;

	return amount_scan(&digits);
}

void array_add_task(struct opened_array *array, struct job *task, struct arena *arena)
{
	array->running += job_is_active(task);
	if (task->nodes) {
		array->last_recorded = max64(array->last_recorded, index_of(task));
	}
	*ARENA_PUSH(arena, array->tasks.items, array->tasks.count) = task;
}

/*
 * OpenPBS 23.06 prints the same for a task that was deleted as it waited and for one whose record
 * it has dropped (status_subjob). Tasks start in order, so only those after the last record are
 * sure.
 */
static bool is_forgotten(const struct opened_array *array, const struct job *task)
{
	return array->has_lost_records && !task->nodes && job_has_ended(task) &&
	       index_of(task) < array->last_recorded;
}

static bool waits_like(const struct job *a, const struct job *b)
{
	return a->reason_words && a->state == b->state && text_equal(a->reason, b->reason);
}

/* One record, as "80[4-5,7].head", for the COUNT TASKS. */
static struct job *fold(struct job *const *tasks, size_t count, struct arena *arena)
{
	struct job *job = tasks[0];
	const char *close = strchr(job->group, ']');
	struct buf indexes = {0};

	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count &&
		       index_of(tasks[last + 1]) == amount_add(index_of(tasks[last]), 1)) {
			last++;
		}
		indexes_add(&indexes,
			    (struct index_range){index_of(tasks[first]), index_of(tasks[last]), 1});
	}
	job->id = arena_printf(arena, "%.*s%s%s", (int)(close - job->group), job->group,
			       buf_text(&indexes), close);
	job->tasks = (int64_t)count;
	((struct job_detail *)job->detail)->indexes = buf_finish(&indexes, arena);
	return job;
}

struct job_list array_rows(const struct opened_array *array, const struct job *parent,
			   struct arena *arena)
{
	struct job_list rows = {0};
	struct job *const *tasks = array->tasks.items;

	if (array->has_lost_records && !known(array->last_recorded)) {
		return rows;
	}
	for (size_t first = 0, count = 1; first < array->tasks.count; first += count, count = 1) {
		while (first + count < array->tasks.count &&
		       waits_like(tasks[first], tasks[first + count])) {
			count++;
		}
		struct job *job = count > 1 ? fold(tasks + first, count, arena) : tasks[first];

		if (!job->detail->script) { /* OpenPBS tells it only of the array */
			((struct job_detail *)job->detail)->script = parent->detail->script;
			((struct job_detail *)job->detail)->command = parent->detail->command;
		}
		if (count > 1) {
			if (job->tasks == parent->tasks) {
				job->id = parent->id;
			}
			job->name = parent->name;
		}
		if (job->state == JOB_PENDING && !job->reason && known(array->max_running) &&
		    array->running >= array->max_running) {
			job->reason = "max_run_subjobs";
			job->reason_words = "array's task limit";
			job->wait = WAIT_OTHERWISE;
		}
		if (!is_forgotten(array, job)) {
			*ARENA_PUSH(arena, rows.items, rows.count) = job;
		}
	}
	return rows;
}
