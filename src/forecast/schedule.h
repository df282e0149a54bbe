/*
 * A line of jobs played forward: by priority, with EASY backfill, over one sum of CPUs, GPUs or
 * slots. It is played several times, with run times drawn from each user's last jobs.
 */
#ifndef BERTH_FORECAST_SCHEDULE_H
#define BERTH_FORECAST_SCHEDULE_H

#include "base/name_index.h"
#include "forecast/seen.h"

/* A time, from now, beyond any forecast. Two of them can be added. */
#define NEVER_S (INT64_MAX / 4)

/* In the last schedule, every job uses all of its time. */
enum { SCHEDULE_BY_LIMITS = KEPT_RUNS, SCHEDULE_COUNT };

/* So many tasks are played one by one; those behind them, as a sum of work. */
enum { PLAYED_TASKS = 300 };

struct line_job {
	const struct seen_job *seen;
	int64_t units;
};

struct schedule {
	uint32_t *starts_s;  /* short, since they are many; read them with schedule_turn_s */
	int64_t first_end_s; /* of the jobs that run now */
	struct opening *openings;
	size_t opening_count;
};

struct job_line {
	int64_t free_units;
	struct line_job *running, *waiting; /* the next to start first */
	size_t running_count, waiting_count;
	struct name_index by_id; /* of WAITING */
	struct schedule schedules[SCHEDULE_COUNT];
};

/* The time limit; NEVER_S if there is none, or it is unknown. */
int64_t wall_or_never(struct limit wall_s);
/* How much longer a job runs in the schedule DRAW, once it has started. */
int64_t drawn_run_s(const struct seen_job *seen, size_t draw, int64_t now_s);

/* Puts the waiting jobs in order, and fills in the schedules. */
void line_play(struct job_line *line, int64_t now_s, struct arena *arena);
/* Once the waiting jobs are in their order, lets line_place find them. */
void line_index(struct job_line *line, struct arena *arena);
/* The waiting job ID, or NULL. ID may be NULL. */
const struct line_job *line_place(const struct job_line *line, const char *id);
/* When the waiting job at PLACE in the line starts; of an array, its next task. */
int64_t schedule_turn_s(const struct schedule *schedule, ptrdiff_t place);
/* When one more job would start, from the end of the line. MUST_WAIT if it does not fit now. */
int64_t schedule_start_s(const struct schedule *schedule, int64_t units, int64_t wall_s,
			 bool must_wait);
/* The longest time limit with which backfill would start it now; 0 if no limit matters. */
int64_t schedule_gap_s(const struct schedule *schedule, int64_t units);

#endif
