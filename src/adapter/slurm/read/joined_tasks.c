/*
 * squeue joins the pending tasks of an array into one record even where they differ, as when one
 * is held or has been changed, and gives their reasons as "None,JobHeldUser"
 * (_combine_pending_array_tasks, 22.05 to 26.05). This stage follows the user's squeue, lists
 * such arrays task by task, and joins only the tasks that Slurm itself keeps in one record.
 * Where that fails, or the arrays are too large, squeue's joined records stay.
 */
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/slurm.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <string.h>

/* Each task is a line of squeue's, at every poll. */
enum { MAX_LISTED_TASKS = 10000 };

/* In a reason that is a sentence, a blank follows the comma. */
static bool is_joined(const struct job *job)
{
	if (!job->group || job->tasks <= 1 || !job->reason) {
		return false;
	}
	for (const char *at = job->reason; (at = strchr(at, ',')); at++) {
		if (isupper((unsigned char)at[1])) {
			return true;
		}
	}
	return false;
}

bool slurm_plan_joined_tasks(struct query *query, struct command_spec *command)
{
	const struct job_list *jobs = &query->snapshot->jobs;
	struct job_reading *reading = query->state;
	struct words arrays = {0};
	int64_t room = MAX_LISTED_TASKS;

	for (size_t i = 0; i < jobs->count; i++) {
		if (is_joined(jobs->items[i]) && jobs->items[i]->tasks <= room) {
			room -= jobs->items[i]->tasks;
			words_add(&arrays, &query->scratch, jobs->items[i]->group);
		}
	}
	if (!arrays.count) {
		return false;
	}
	reading->first_task = jobs->count;
	slurm_my_jobs_reader.stages[0].plan(query, command);
	/* The ended tasks are known. */
	command->argv = words_without(&query->scratch, command->argv, "--states=all");
	command_add_words(command, &query->scratch, "--array --jobs");
	words_add(&command->argv, &query->scratch, words_join(&query->scratch, arrays, ","));
	return true;
}

/* The tasks that share one of Slurm's records, and so one number. */
struct record {
	struct job *first;
	struct buf indexes;
};

static void join_tasks(struct record *record, struct query *query)
{
	struct arena *arena = &query->snapshot->arena;
	const char *listed = buf_finish(&record->indexes, &query->scratch);
	struct index_list tasks = indexes_common(listed, listed, &query->scratch);
	struct job *job = record->first;
	struct job_detail detail = *job_detail_of(job);

	if (tasks.count > 1) {
		detail.indexes = indexes_write(tasks, arena);
		job->id = arena_printf(arena, "%s_[%s]", job->group, detail.indexes);
		job->tasks = (int64_t)tasks.count;
		job->detail = arena_copy(arena, &detail, sizeof detail);
	}
}

/* The records of the tasks from FIRST on. ARRAYS gets an entry for each of their arrays. */
static struct record **gather(struct query *query, size_t first, struct map *arrays, size_t *count)
{
	const struct job_list *jobs = &query->snapshot->jobs;
	struct record **records = NULL;
	struct map by_number = {0};

	for (size_t i = first; i < jobs->count; i++) {
		struct job *job = jobs->items[i];
		const struct job_detail *detail = job_detail_of(job);

		if (!job->group || !detail->number || !detail->indexes) {
			continue;
		}
		struct record *record = map_find_or_add(&by_number, &query->scratch, detail->number,
							sizeof *record);

		if (!record->first) {
			record->first = job;
			*ARENA_PUSH(&query->scratch, records, *count) = record;
			map_add(arrays, &query->scratch, job->group);
		}
		buf_add_item(&record->indexes, ",", detail->indexes);
	}
	return records;
}

enum outcome slurm_finish_joined_tasks(struct query *query, const struct command_end *end,
				       struct error *err)
{
	struct job_list *jobs = &query->snapshot->jobs;
	size_t first = ((const struct job_reading *)query->state)->first_task, kept = 0, count = 0;
	struct map arrays = {0};

	if (command_outcome(&query->scratch, end, err) != OUTCOME_COMPLETE) {
		jobs->count = first;
		return OUTCOME_COMPLETE;
	}
	struct record **records = gather(query, first, &arrays, &count);

	for (size_t i = 0; i < first; i++) {
		struct job *job = jobs->items[i];

		if (!job->group || !map_find(&arrays, job->group)) {
			jobs->items[kept++] = job;
		}
	}
	for (size_t i = 0; i < count; i++) {
		join_tasks(records[i], query);
		jobs->items[kept++] = records[i]->first;
	}
	jobs->count = kept;
	return OUTCOME_COMPLETE;
}
