#include "forecast/schedule.h"

#include "base/sort.h"
#include "base/text.h"

#include <stdlib.h>

/* More running jobs than this are played in groups that end together. */
enum { PLAYED_RUNS = 200 };

/* What is left for a newcomer at one time, once the line has had its turn. */
struct opening {
	int64_t at_s, free_units;
	int64_t reserved_s;  /* when the first in line is due to start; NEVER_S if none waits */
	int64_t spare_units; /* that it leaves over then */
};

struct played_run {
	int64_t end_s, limit_s, units;
};

struct played_task {
	size_t job; /* in the line */
	int64_t run_s, wall_s, units;
};

struct play {
	const struct job_line *line;
	struct schedule *schedule;
	struct opening now;
	struct played_run runs[PLAYED_RUNS + PLAYED_TASKS]; /* by their limits */
	struct played_task tasks[PLAYED_TASKS];
	size_t run_count, task_count;
};

int64_t wall_or_never(struct limit wall_s)
{
	return wall_s.kind == LIMIT_SET ? min64(max64(wall_s.value, 1), NEVER_S) : NEVER_S;
}

int64_t drawn_run_s(const struct seen_job *seen, size_t draw, int64_t now_s)
{
	const struct submitter *owner = seen->owner;
	int64_t wall_s = wall_or_never(seen->job->wall_s);
	int64_t ran_s = known(seen->start_s) ? now_s - seen->start_s : 0;
	int64_t least_s = known(seen->start_s) ? MINUTE_S : 1;
	/* So that no one schedule has all the short runs. */
	size_t turn = draw + (size_t)max64(seen->submit_s, 0);

	if (draw == SCHEDULE_BY_LIMITS || wall_s == NEVER_S) {
		return wall_s == NEVER_S ? NEVER_S : max64(wall_s - ran_s, least_s);
	}
	for (size_t i = 0; i < owner->run_count; i++) {
		int64_t run_s =
			(int64_t)(owner->runs[(turn + i) % owner->run_count].used * (double)wall_s);

		if (run_s > ran_s) {
			return max64(run_s - ran_s, least_s);
		}
	}
	return max64((wall_s - ran_s) / KEPT_RUNS * (int64_t)(turn % KEPT_RUNS + 1), least_s);
}

static void add_run(struct play *play, struct played_run run)
{
	size_t at = play->run_count++;

	for (; at && play->runs[at - 1].limit_s > run.limit_s; at--) {
		play->runs[at] = play->runs[at - 1];
	}
	play->runs[at] = run;
}

static void add_running(struct play *play, size_t draw, int64_t now_s)
{
	const struct job_line *line = play->line;
	size_t count = line->running_count, together = count / PLAYED_RUNS + 1;
	struct keyed *ends = xcalloc(count + 1, sizeof *ends);
	struct played_run group = {0};

	for (size_t i = 0; i < count; i++) {
		ends[i] = (struct keyed){drawn_run_s(line->running[i].seen, draw, now_s),
					 &line->running[i]};
	}
	sort_by_key(ends, count);
	play->schedule->first_end_s = count ? ends[0].key : NEVER_S;
	for (size_t i = 0; i < count; i++) {
		const struct line_job *job = ends[i].item;

		group.end_s = ends[i].key;
		group.limit_s =
			max64(group.limit_s, drawn_run_s(job->seen, SCHEDULE_BY_LIMITS, now_s));
		group.units += job->units;
		if ((i + 1) % together == 0 || i + 1 == count) {
			add_run(play, group);
			group = (struct played_run){0};
		}
	}
	free(ends);
}

static bool opening_takes(const struct opening *opening, int64_t units, int64_t wall_s)
{
	return units <= opening->free_units &&
	       (opening->reserved_s == NEVER_S || opening->at_s + wall_s <= opening->reserved_s ||
		units <= opening->spare_units);
}

/* The scheduler knows only the limits. Where they promise no start, it reserves nothing. */
static void reserve(struct play *play, int64_t units)
{
	int64_t free_units = play->now.free_units;

	for (size_t i = 0; i < play->run_count; i++) {
		free_units += play->runs[i].units;
		if (free_units >= units) {
			play->now.reserved_s = play->runs[i].limit_s;
			play->now.spare_units = free_units - units;
			return;
		}
	}
}

/* UINT32_MAX stands for never. */
static void note_start(struct schedule *schedule, size_t place, int64_t at_s)
{
	schedule->starts_s[place] =
		(uint32_t)min64(schedule->starts_s[place], min64(at_s, UINT32_MAX - 1));
}

int64_t schedule_turn_s(const struct schedule *schedule, ptrdiff_t place)
{
	return schedule->starts_s[place] == UINT32_MAX ? NEVER_S : schedule->starts_s[place];
}

static void start_what_fits(struct play *play)
{
	struct opening *now = &play->now;
	size_t left = 0;

	now->reserved_s = NEVER_S;
	for (size_t i = 0; i < play->task_count; i++) {
		struct played_task task = play->tasks[i];

		if (opening_takes(now, task.units, task.wall_s)) {
			now->free_units -= task.units;
			now->spare_units -=
				now->at_s + task.wall_s > now->reserved_s ? task.units : 0;
			note_start(play->schedule, task.job, now->at_s);
			add_run(play, (struct played_run){min64(now->at_s + task.run_s, NEVER_S),
							  min64(now->at_s + task.wall_s, NEVER_S),
							  task.units});
			continue;
		}
		if (!left) {
			reserve(play, task.units);
		}
		play->tasks[left++] = task;
	}
	play->task_count = left;
}

/* False if nothing more ends. */
static bool end_next_runs(struct play *play)
{
	int64_t next_s = NEVER_S;
	size_t left = 0;

	for (size_t i = 0; i < play->run_count; i++) {
		next_s = min64(next_s, play->runs[i].end_s);
	}
	if (next_s == NEVER_S) {
		return false;
	}
	for (size_t i = 0; i < play->run_count; i++) {
		if (play->runs[i].end_s == next_s) {
			play->now.free_units += play->runs[i].units;
		} else {
			play->runs[left++] = play->runs[i];
		}
	}
	play->run_count = left;
	play->now.at_s = next_s;
	return true;
}

static int64_t tasks_of(const struct line_job *job)
{
	return max64(job->seen->job->tasks, 1);
}

/* Starts the jobs from FIRST on at the rate at which the nodes work; PLAYED tasks of it are done.
 */
static void add_rest(struct play *play, size_t first, int64_t played, size_t draw, int64_t now_s)
{
	const struct job_line *line = play->line;
	int64_t units = play->now.free_units;
	double at_s = (double)play->now.at_s;

	for (size_t i = 0; i < play->run_count; i++) {
		units += play->runs[i].units;
	}
	for (size_t i = first; i < line->waiting_count; i++, played = 0) {
		const struct line_job *job = &line->waiting[i];

		if (job->units <= units && at_s < (double)NEVER_S) {
			note_start(play->schedule, i, (int64_t)at_s);
			at_s += (double)(tasks_of(job) - played) * (double)job->units *
				(double)drawn_run_s(job->seen, draw, now_s) / (double)units;
		}
	}
	play->now = (struct opening){at_s < (double)NEVER_S ? (int64_t)at_s : NEVER_S, units,
				     NEVER_S, 0};
}

static void play_once(struct job_line *line, size_t draw, int64_t now_s, struct arena *arena)
{
	struct schedule *schedule = &line->schedules[draw];
	struct play play = {line, schedule, .now.free_units = line->free_units};
	struct opening openings[COUNT_OF(play.runs) + 2];
	size_t next = 0, count = 0;
	int64_t played = 0;

	schedule->starts_s = arena_alloc(arena, (line->waiting_count + 1) * sizeof(uint32_t));
	for (size_t i = 0; i < line->waiting_count; i++) {
		schedule->starts_s[i] = UINT32_MAX;
	}
	add_running(&play, draw, now_s);
	while (next < line->waiting_count && play.task_count < PLAYED_TASKS) {
		const struct line_job *job = &line->waiting[next];

		play.tasks[play.task_count++] =
			(struct played_task){next, drawn_run_s(job->seen, draw, now_s),
					     wall_or_never(job->seen->job->wall_s), job->units};
		if (++played == tasks_of(job)) {
			next++;
			played = 0;
		}
	}
	bool has_rest = next < line->waiting_count;

	do {
		start_what_fits(&play);
		if (has_rest && !play.task_count) {
			break;
		}
		openings[count++] = play.now;
	} while (end_next_runs(&play));
	if (has_rest) {
		add_rest(&play, next, played, draw, now_s);
		openings[count++] = play.now;
	}
	schedule->openings = arena_copy(arena, openings, count * sizeof *openings);
	schedule->opening_count = count;
}

static int compare_turns(const void *left, const void *right)
{
	const struct seen_job *a = ((const struct line_job *)left)->seen,
			      *b = ((const struct line_job *)right)->seen;

	if (a->priority != b->priority) {
		return a->priority > b->priority ? -1 : 1;
	}
	if (a->submit_s != b->submit_s) {
		return a->submit_s < b->submit_s ? -1 : 1;
	}
	return text_compare_natural(a->job->id, b->job->id);
}

void line_play(struct job_line *line, int64_t now_s, struct arena *arena)
{
	ARENA_SORT(line->waiting, line->waiting_count, compare_turns);
	for (size_t draw = 0; draw < SCHEDULE_COUNT; draw++) {
		play_once(line, draw, now_s, arena);
	}
}

void line_index(struct job_line *line, struct arena *arena)
{
	name_index_reserve(&line->by_id, arena, line->waiting_count);
	for (size_t i = 0; i < line->waiting_count; i++) {
		name_index_add(&line->by_id, arena,
			       (struct name_key){{line->waiting[i].seen->job->id}});
	}
}

const struct line_job *line_place(const struct job_line *line, const char *id)
{
	struct name_search search = name_index_search(&line->by_id, (struct name_key){{id}});

	while (id && name_search_next(&search)) {
		if (text_equal(line->waiting[search.position].seen->job->id, id)) {
			return &line->waiting[search.position];
		}
	}
	return NULL;
}

int64_t schedule_start_s(const struct schedule *schedule, int64_t units, int64_t wall_s,
			 bool must_wait)
{
	for (size_t i = 0; i < schedule->opening_count; i++) {
		const struct opening *opening = &schedule->openings[i];

		if ((!must_wait || opening->at_s >= schedule->first_end_s) &&
		    opening_takes(opening, units, wall_s)) {
			return opening->at_s;
		}
	}
	return NEVER_S;
}

int64_t schedule_gap_s(const struct schedule *schedule, int64_t units)
{
	const struct opening *now = schedule->openings;

	return !now->at_s && units <= now->free_units && !opening_takes(now, units, NEVER_S)
		       ? now->reserved_s
		       : 0;
}
