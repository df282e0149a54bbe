#include "tests/bench/forecast/baselines.h"

#include "base/amount.h"
#include "base/map.h"

#include <stdlib.h>

enum { DRAWS = 5, SIMILAR_JOBS = 15, LOOK_BACK = 3000 };

struct easy_job {
	int64_t cpus, run_s, wall_s; /* once it runs, the times are those of its end */
};

struct easy_queue {
	struct easy_job *running, *waiting; /* by their limits; in order of submission */
	size_t running_count, waiting_count;
	int64_t now_s, free_cpus;
};

struct last_runs {
	double used[DRAWS]; /* fractions of the time limit */
	size_t count;
};

static void easy_start(struct easy_queue *queue, struct easy_job job)
{
	size_t at = queue->running_count++;

	job.run_s += queue->now_s;
	job.wall_s += queue->now_s;
	for (; at && queue->running[at - 1].wall_s > job.wall_s; at--) {
		queue->running[at] = queue->running[at - 1];
	}
	queue->running[at] = job;
	queue->free_cpus -= job.cpus;
}

/* True once the last job starts. */
static bool easy_pass(struct easy_queue *queue)
{
	int64_t shadow_s = 0, extra = 0;
	size_t left = 0;

	for (size_t i = 0; i < queue->waiting_count; i++) {
		struct easy_job job = queue->waiting[i];
		bool in_time = !left || queue->now_s + job.wall_s <= shadow_s;

		if (job.cpus <= queue->free_cpus && (in_time || job.cpus <= extra)) {
			if (i + 1 == queue->waiting_count) {
				return true;
			}
			extra -= in_time ? 0 : job.cpus;
			easy_start(queue, job);
			continue;
		}
		if (!left) {
			extra = queue->free_cpus - job.cpus;
			for (size_t k = 0; extra < 0 && k < queue->running_count; k++) {
				extra += queue->running[k].cpus;
				shadow_s = queue->running[k].wall_s;
			}
		}
		queue->waiting[left++] = job;
	}
	queue->waiting_count = left;
	return false;
}

static void easy_end_next(struct easy_queue *queue)
{
	size_t left = 0;

	queue->now_s = INT64_MAX;
	for (size_t i = 0; i < queue->running_count; i++) {
		queue->now_s = min64(queue->now_s, queue->running[i].run_s);
	}
	for (size_t i = 0; i < queue->running_count; i++) {
		if (queue->running[i].run_s == queue->now_s) {
			queue->free_cpus += queue->running[i].cpus;
		} else {
			queue->running[left++] = queue->running[i];
		}
	}
	queue->running_count = left;
}

/* All of its time, unless one of LAST, which may be NULL, is longer than it has run. */
static int64_t draw_run_s(const struct logged_job *job, int64_t ran_s, const struct last_runs *last,
			  size_t turn)
{
	for (size_t i = 0; last && i < last->count; i++) {
		int64_t run_s =
			(int64_t)(last->used[(turn + i) % last->count] * (double)job->wall_s);

		if (run_s > ran_s) {
			return min64(run_s, job->wall_s);
		}
	}
	return job->wall_s;
}

static int64_t easy_wait_s(const struct instant *instant, const struct map *users, size_t draw)
{
	const struct logged_job *asked = &instant->trace->jobs[instant->next];
	size_t room = instant->queued_count + 1;
	struct easy_job *jobs = xcalloc(2 * room, sizeof *jobs);
	struct easy_queue queue = {jobs, jobs + room, .free_cpus = instant->trace->cpus};

	for (size_t i = 0; i < instant->queued_count; i++) {
		const struct logged_job *job = instant->queued[i];
		int64_t ran_s = max64(instant->now_s - job->start_s, 0);
		int64_t run_s = draw_run_s(job, ran_s, map_find(users, job->user), draw + i);
		struct easy_job left = {job->cpus, max64(run_s - ran_s, 1),
					max64(job->wall_s - ran_s, 1)};

		if (job->start_s <= instant->now_s) {
			easy_start(&queue, left);
		} else {
			queue.waiting[queue.waiting_count++] = left;
		}
	}
	queue.waiting[queue.waiting_count++] = (struct easy_job){asked->cpus, 1, asked->wall_s};
	while (!easy_pass(&queue) && queue.running_count) {
		easy_end_next(&queue);
	}
	free(jobs);
	return queue.now_s;
}

int64_t wait_by_limits(const struct instant *instant)
{
	return easy_wait_s(instant, &(struct map){0}, 0);
}

static int compare_waits(const void *left, const void *right)
{
	return (*(const int64_t *)left > *(const int64_t *)right) -
	       (*(const int64_t *)left < *(const int64_t *)right);
}

static int64_t median(int64_t *waits_s, size_t count)
{
	qsort(waits_s, count, sizeof *waits_s, compare_waits);
	return count ? (waits_s[(count - 1) / 2] + waits_s[count / 2]) / 2 : 0;
}

int64_t wait_by_drawn_runs(const struct instant *instant)
{
	struct arena arena = {0};
	struct map users = {0};
	int64_t waits_s[DRAWS];

	for (size_t i = instant->next; i-- > 0 && instant->next - i <= LOOK_BACK;) {
		const struct logged_job *job = &instant->trace->jobs[i];
		struct last_runs *last = map_find_or_add(&users, &arena, job->user, sizeof *last);

		if (job->end_s <= instant->now_s && last->count < DRAWS) {
			last->used[last->count++] =
				amount_fraction(job->end_s - job->start_s, job->wall_s);
		}
	}
	for (size_t draw = 0; draw < DRAWS; draw++) {
		waits_s[draw] = easy_wait_s(instant, &users, draw);
	}
	arena_fini(&arena);
	return median(waits_s, DRAWS);
}

static bool within_double(int64_t a, int64_t b)
{
	return a <= 2 * b && b <= 2 * a;
}

int64_t wait_of_similar(const struct instant *instant)
{
	const struct logged_job *asked = &instant->trace->jobs[instant->next],
				*last[SIMILAR_JOBS + 1];
	int64_t waits_s[SIMILAR_JOBS];
	size_t count = 0;

	for (size_t i = instant->next; i-- > 0;) {
		const struct logged_job *job = &instant->trace->jobs[i];
		size_t at = count;

		if (job->start_s > instant->now_s || !within_double(job->cpus, asked->cpus) ||
		    !within_double(job->wall_s, asked->wall_s)) {
			continue;
		}
		for (; at && last[at - 1]->start_s < job->start_s; at--) {
			last[at] = last[at - 1];
		}
		last[at] = job;
		count += count < SIMILAR_JOBS;
	}
	for (size_t i = 0; i < count; i++) {
		waits_s[i] = last[i]->start_s - last[i]->submit_s;
	}
	return median(waits_s, count);
}
