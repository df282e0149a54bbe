#include "jobs/list.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "budget/teammates.h"
#include "jobs/filter.h"
#include "jobs/stuck.h"

#include <string.h>

enum { LONGEST_GUESS_S = 300 };

unsigned jobs_sources(enum whose whose)
{
	if (whose == WHOSE_MINE) {
		return WANT(SOURCE_MY_JOBS);
	}
	return WANT(SOURCE_ALL_JOBS) | (whose == WHOSE_TEAM ? WANT(SOURCE_USAGE) : 0);
}

static void count_job(struct job_counts *counts, const struct job *job)
{
	int64_t *count = &counts->other;

	if (job->state == JOB_RUNNING || job->state == JOB_STARTING) {
		count = &counts->running;
	} else if (job->state == JOB_PENDING) {
		count = job->stuck ? &counts->stuck : &counts->waiting;
	} else if (job->state == JOB_HELD) {
		count = &counts->held;
	} else if (job->state == JOB_COMPLETED) {
		count = &counts->completed;
	} else if (job->state == JOB_FAILED) {
		count = &counts->failed;
	} else if (job->state == JOB_CANCELLED) {
		count = &counts->cancelled;
	}
	*count = amount_add(*count, known(job->tasks) ? job->tasks : 1);
}

struct job_counts job_row_counts(const struct job_row *row)
{
	struct job_counts counts = {0};

	for (size_t i = 0; i < row->jobs.count; i++) {
		count_job(&counts, row->jobs.items[i]);
	}
	return counts;
}

int64_t job_counts_total(struct job_counts counts)
{
	return amount_add(amount_add(amount_add(counts.running, counts.waiting),
				     amount_add(counts.stuck, counts.held)),
			  amount_add(amount_add(counts.completed, counts.failed),
				     amount_add(counts.cancelled, counts.other)));
}

void job_counts_describe(struct job_counts counts, struct buf *out)
{
	const int64_t numbers[] = {counts.running,   counts.waiting, counts.stuck,
				   counts.held,	     counts.failed,  counts.completed,
				   counts.cancelled, counts.other};
	static const char *const words[] = {"running", "waiting",   "stuck",	 "held",
					    "failed",  "completed", "cancelled", "other"};
	size_t start = out->length;

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		if (numbers[i]) {
			buf_printf(out, "%s%s %s", out->length > start ? ", " : "",
				   format_count(numbers[i]).text, words[i]);
		}
	}
	buf_add(out, out->length > start ? "" : "no jobs");
}

struct array_jobs {
	const struct job **jobs;
	size_t count;
	bool placed;
};

static struct job_row *add_row(struct job_rows *rows, const struct job *job)
{
	struct job_row *row = &rows->items[rows->count++];

	row->job = job;
	row->jobs = (struct job_set){&row->job, 1};

	return row;
}

static void add_array(struct job_rows *rows, struct array_jobs *array,
		      const struct job_choice *choice)
{
	struct job_row *row = add_row(rows, array->jobs[0]);

	row->jobs = (struct job_set){array->jobs, array->count};
	array->placed = row->is_array = true;
	row->is_open = words_contain(choice->unfolded, row->job->group);
	if (row->is_open && choice->ended && choice->order == ORDER_STATE) {
		jobs_sort(row->jobs, ORDER_ID, true, false);
	}
	for (size_t i = 0; row->is_open && i < array->count; i++) {
		add_row(rows, array->jobs[i])->is_member = true;
	}
}

static void make_rows(struct job_rows *rows, const struct job **jobs, size_t count,
		      const struct job_choice *choice, struct arena *arena)
{
	struct map arrays = {0};

	for (size_t i = 0; choice->fold && i < count; i++) {
		if (jobs[i]->group) {
			struct array_jobs *array =
				map_find_or_add(&arrays, arena, jobs[i]->group, sizeof *array);

			*ARENA_PUSH(arena, array->jobs, array->count) = jobs[i];
		}
	}
	rows->items = arena_alloc(arena, (count + choice->unfolded.count) * sizeof *rows->items);
	for (size_t i = 0; i < count; i++) {
		struct array_jobs *array =
			jobs[i]->group ? map_find(&arrays, jobs[i]->group) : NULL;

		if (!array) {
			add_row(rows, jobs[i]);
		} else if (!array->placed) {
			add_array(rows, array, choice);
		}
	}
}

static bool is_chosen(const struct job *job, const struct job_choice *choice,
		      const struct teammates *teammates)
{
	return (choice->whose != WHOSE_TEAM || teammates_have_job(teammates, job)) &&
	       (!choice->user || text_equal(job->user, choice->user)) &&
	       (!choice->node || hostlist_contains(job->nodes, choice->node)) &&
	       (!choice->id || lookup_names(job, choice->id)) &&
	       (!choice->since_s || job_detail_of(job)->end_s >= choice->since_s);
}

const struct job_list *jobs_mine(const struct cluster *cluster, bool ended, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);

	return ended ? lookup_history(&facts, arena) : stuck_mark(cluster, arena);
}

static const struct job_list *list_for(const struct cluster *cluster,
				       const struct job_choice *choice, enum source *source,
				       struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);

	if (choice->whose == WHOSE_MINE) {
		*source = choice->ended ? SOURCE_HISTORY : SOURCE_MY_JOBS;
		return choice->mine ? choice->mine : jobs_mine(cluster, choice->ended, arena);
	}
	*source = choice->ended ? SOURCE_TEAM_HISTORY : SOURCE_ALL_JOBS;
	if (choice->ended) {
		return facts.team_history;
	}
	return stuck_mark_all(cluster, choice->mine ? choice->mine : stuck_mark(cluster, arena),
			      arena);
}

/* As list_for, and brings the choice's sorted jobs up to date. */
static const struct job_list *sorted_list_for(const struct cluster *cluster,
					      const struct job_choice *choice, enum source *source)
{
	struct sorted_jobs *sorted = choice->sorted;

	if (!sorted->list) {
		sorted->list = list_for(cluster, choice, &sorted->source, sorted->arena);
		sorted->jobs.count = sorted->list ? sorted->list->count : 0;
		sorted->jobs.items =
			arena_alloc(sorted->arena, sorted->jobs.count * sizeof *sorted->jobs.items);
		sorted->order = ORDER_COUNT;
	}
	if (sorted->jobs.count && sorted->order != choice->order) {
		memcpy(sorted->jobs.items, sorted->list->items,
		       sorted->jobs.count * sizeof *sorted->jobs.items);
		jobs_sort(sorted->jobs, choice->order, choice->ended, false);
		sorted->order = choice->order;
	}
	*source = sorted->source;
	return sorted->list;
}

struct job_rows jobs_choose(const struct cluster *cluster, const struct job_choice *choice,
			    struct arena *arena)
{
	struct filter filter = job_filter_parse(arena, choice->filter, FILTER_TO_LOOK);
	struct job_rows rows = {.error_text = filter.error_text,
				.queue_word = cluster_queue_word(cluster),
				.has_filter = text_or(choice->filter, NULL) != NULL,
				.show_users = choice->whose != WHOSE_MINE};
	const struct job_list *list = choice->sorted
					      ? sorted_list_for(cluster, choice, &rows.missing)
					      : list_for(cluster, choice, &rows.missing, arena);
	struct teammates team = {0};
	struct job_counts unfiltered = {0};

	if (!list) {
		return rows;
	}
	if (choice->whose == WHOSE_TEAM &&
	    !teammates_find(cluster, choice->team, choice->ended, arena, &team)) {
		rows.missing = SOURCE_USAGE;
		return rows;
	}

	const struct job **jobs =
		arena_alloc(arena, (list->count + choice->lately.count) * sizeof *jobs);
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++) {
		size_t at = choice->reversed ? list->count - 1 - i : i;
		const struct job *job =
			choice->sorted ? choice->sorted->jobs.items[at] : list->items[i];

		if (!is_chosen(job, choice, &team)) {
			continue;
		}
		count_job(&unfiltered, job);
		if (job_filter_fit(&filter, job, FILTER_TO_LOOK) == FIT_SURE) {
			count_job(&rows.counts, job);
			jobs[count++] = job;
		}
	}
	rows.jobs = (struct job_set){jobs, count};
	if (!choice->sorted) {
		jobs_sort(rows.jobs, choice->order, choice->ended, choice->reversed);
	}
	for (size_t i = 0; i < choice->lately.count; i++) {
		if (job_filter_fit(&filter, choice->lately.items[i], FILTER_TO_LOOK) == FIT_SURE) {
			count_job(&rows.lately, choice->lately.items[i]);
			jobs[count++] = choice->lately.items[i];
		}
	}
	jobs_sort((struct job_set){jobs + rows.jobs.count, count - rows.jobs.count}, choice->order,
		  true, choice->reversed);
	make_rows(&rows, jobs, count, choice, arena);
	rows.known = true;
	rows.unfiltered = job_counts_total(unfiltered);
	jobs_note_age(&rows, cluster);
	return rows;
}

void jobs_note_age(struct job_rows *rows, const struct cluster *cluster)
{
	struct source_status status =
		cluster_source_status(cluster, rows->show_users ? SOURCE_ALL_JOBS : SOURCE_MY_JOBS);

	rows->now_s = cluster_facts(cluster).now_s;
	rows->age_s = status.error || status.age_s > LONGEST_GUESS_S ? 0 : max64(status.age_s, 0);
}

const char *job_row_key(const struct job_row *row)
{
	return row->is_array ? row->job->group : row->job->id;
}
