#include "jobs/list.h"

#include "base/hostlist.h"
#include "base/map.h"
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

static void count_job(struct job_tally *tally, const struct job *job)
{
	int64_t *count = &tally->other;

	if (job->state == JOB_RUNNING || job->state == JOB_STARTING) {
		count = &tally->running;
	} else if (job->state == JOB_PENDING) {
		count = job->stuck ? &tally->stuck : &tally->waiting;
	} else if (job->state == JOB_HELD) {
		count = &tally->held;
	} else if (job_has_ended(job)) {
		count = job->state == JOB_COMPLETED ? &tally->completed
			: job->state == JOB_FAILED  ? &tally->failed
						    : &tally->cancelled;
	}
	*count = amount_add(*count, known(job->tasks) ? job->tasks : 1);
}

struct job_tally job_row_tally(const struct job_row *row)
{
	struct job_tally tally = {0};

	for (size_t i = 0; i < row->jobs.count; i++) {
		count_job(&tally, row->jobs.items[i]);
	}
	return tally;
}

int64_t tally_total(struct job_tally tally)
{
	return amount_add(amount_add(amount_add(tally.running, tally.waiting),
				     amount_add(tally.stuck, tally.held)),
			  amount_add(amount_add(tally.completed, tally.failed),
				     amount_add(tally.cancelled, tally.other)));
}

void tally_describe(struct job_tally tally, struct buf *out)
{
	const int64_t counts[] = {tally.running, tally.waiting,	  tally.stuck,	   tally.held,
				  tally.failed,	 tally.completed, tally.cancelled, tally.other};
	static const char *const words[] = {"running", "waiting",   "stuck",	 "held",
					    "failed",  "completed", "cancelled", "other"};
	size_t start = out->length;

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		if (counts[i]) {
			buf_printf(out, "%s%s %s", out->length > start ? ", " : "",
				   format_count(counts[i]).text, words[i]);
		}
	}
	buf_add(out, out->length > start ? "" : "no jobs");
}

struct array {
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

static void add_array(struct job_rows *rows, struct array *array, const struct job_choice *choice)
{
	struct job_row *row = add_row(rows, array->jobs[0]);

	row->jobs = (struct job_set){array->jobs, array->count};
	array->placed = row->is_array = true;
	row->is_open = words_contain(choice->unfolded, row->job->group);
	for (size_t i = 0; row->is_open && i < array->count; i++) {
		add_row(rows, array->jobs[i])->is_member = true;
	}
}

static void make_rows(struct job_rows *rows, const struct job **jobs, size_t count,
		      const struct job_choice *choice, struct arena *arena)
{
	struct map arrays = {0};

	for (size_t i = 0; choice->fold && i < count; i++) {
		if (jobs_read_ahead((struct job_set){jobs, count}, i)->group) {
			struct map_entry *entry = map_enter(&arrays, arena, jobs[i]->group);
			struct array *array =
				entry->value ? entry->value : arena_alloc(arena, sizeof *array);

			entry->value = array;
			*ARENA_PUSH(arena, array->jobs, array->count) = jobs[i];
		}
	}
	rows->items = arena_alloc(arena, (count + choice->unfolded.count) * sizeof *rows->items);
	for (size_t i = 0; i < count; i++) {
		struct array *array = jobs[i]->group ? map_find(&arrays, jobs[i]->group) : NULL;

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

struct job_rows jobs_choose(const struct cluster *cluster, const struct job_choice *choice,
			    struct arena *arena)
{
	struct filter filter = job_filter_parse(arena, choice->filter, FILTER_TO_LOOK);
	struct job_rows rows = {.error_text = filter.error_text,
				.show_users = choice->whose != WHOSE_MINE};
	const struct job_list *list = list_for(cluster, choice, &rows.missing, arena);
	struct teammates team = {0};
	struct job_tally unfiltered = {0};

	if (!list || (choice->whose == WHOSE_TEAM &&
		      !teammates_find(cluster, choice->team, choice->ended, arena, &team))) {
		rows.missing = list ? SOURCE_USAGE : rows.missing;
		return rows;
	}
	struct job_set all = {(const struct job **)list->items, list->count};
	const struct job **jobs = arena_alloc(arena, list->count * sizeof *jobs);
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct job *job = jobs_read_ahead(all, i);

		if (!is_chosen(job, choice, &team)) {
			continue;
		}
		count_job(&unfiltered, job);
		if (job_filter_shows(&filter, job)) {
			count_job(&rows.tally, job);
			jobs[count++] = job;
		}
	}
	jobs_sort(jobs, count, choice);
	make_rows(&rows, jobs, count, choice, arena);
	rows.jobs = (struct job_set){jobs, count};
	rows.known = true;
	rows.unfiltered = tally_total(unfiltered);
	jobs_note_age(&rows, cluster);
	return rows;
}

void jobs_note_age(struct job_rows *rows, const struct cluster *cluster)
{
	struct source_status standing =
		cluster_source_status(cluster, rows->show_users ? SOURCE_ALL_JOBS : SOURCE_MY_JOBS);

	rows->age_s =
		standing.error || standing.age_s > LONGEST_GUESS_S ? 0 : max64(standing.age_s, 0);
}

const char *job_row_key(const struct job_row *row)
{
	return row->is_array ? row->job->group : row->job->id;
}
