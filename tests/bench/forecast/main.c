/* Replays a queue's log through berth's forecaster and the baselines, and prints their errors. */
#include "tests/bench/forecast/baselines.h"
#include "tests/bench/forecast/replay.h"

#include <math.h>
#include <stdio.h>

enum { FIRST_HALF, SECOND_HALF, WHOLE_LOG, PART_COUNT };
enum { BY_LIMITS, ALWAYS_NOW, BY_DRAWN_RUNS, OF_SIMILAR, BERTH, METHOD_COUNT };

/* The jobs that already wait are forecast this often. */
#define LOOK_EVERY_S HOUR_S

struct tally {
	double count, error, held, unknown;
};

struct part_tallies {
	struct tally methods[METHOD_COUNT], waiting;
};

static void score(struct tally *tally, struct start_forecast start, int64_t wait_s)
{
	/* No forecast is scored as "now", and as a range that missed. */
	double likely_s = start.known ? (double)start.likely_s : 0;

	tally->count++;
	tally->error += fabs(log((likely_s + 600) / ((double)wait_s + 600)));
	tally->held += start.known && start.low_s <= wait_s && wait_s <= start.high_s;
	tally->unknown += !start.known;
}

static void score_new_job(struct part_tallies *half, struct part_tallies *whole,
			  struct replayed_cluster *cluster, const struct instant *instant)
{
	const struct logged_job *job = &instant->trace->jobs[instant->next];
	const struct start_forecast starts[METHOD_COUNT] = {
		[BY_LIMITS] = {true, .likely_s = wait_by_limits(instant)},
		[ALWAYS_NOW] = {true, .likely_s = 0},
		[BY_DRAWN_RUNS] = {true, .likely_s = wait_by_drawn_runs(instant)},
		[OF_SIMILAR] = {true, .likely_s = wait_of_similar(instant)},
		[BERTH] = replay_forecast_new(cluster, instant),
	};

	for (size_t i = 0; i < METHOD_COUNT; i++) {
		score(&half->methods[i], starts[i], job->start_s - job->submit_s);
		score(&whole->methods[i], starts[i], job->start_s - job->submit_s);
	}
}

static void score_waiting_jobs(struct part_tallies *half, struct part_tallies *whole,
			       struct replayed_cluster *cluster, const struct instant *instant)
{
	for (size_t i = 0; i < instant->queued_count; i++) {
		int64_t left_s = instant->queued[i]->start_s - instant->now_s;

		if (left_s > 0) {
			score(&half->waiting, replay_forecast_queued(cluster, i), left_s);
			score(&whole->waiting, replay_forecast_queued(cluster, i), left_s);
		}
	}
}

static double mean_error(const struct tally *tally)
{
	return tally->error / tally->count;
}

static void print_row(const char *title, const double figures[PART_COUNT], bool in_percent,
		      const char *goal)
{
	printf("%-46s", title);
	for (size_t part = 0; part < PART_COUNT; part++) {
		if (!isfinite(figures[part])) {
			printf("%10s", "-");
		} else if (in_percent) {
			printf("%9.1f%%", 100 * figures[part]);
		} else {
			printf("%10.3f", figures[part]);
		}
	}
	printf("%s%s\n", *goal ? "  " : "", goal);
}

static void print_report(const struct part_tallies parts[PART_COUNT])
{
	enum {
		TO_LIMITS = METHOD_COUNT,
		TO_OTHERS,
		HELD,
		NONE,
		LEFT,
		LEFT_HELD,
		LEFT_NONE,
		ROW_COUNT
	};
	static const struct {
		const char *title, *goal;
		bool in_percent;
	} rows[ROW_COUNT] = {
		[BY_LIMITS] = {"schedule by time limits", "", false},
		[ALWAYS_NOW] = {"always \"now\"", "", false},
		[BY_DRAWN_RUNS] = {"schedule with drawn run times", "", false},
		[OF_SIMILAR] = {"median of 15 similar jobs", "", false},
		[BERTH] = {"berth", "", false},
		[TO_LIMITS] = {"  over the schedule by time limits", "goal: under 0.6", false},
		[TO_OTHERS] = {"  over the best other baseline", "goal: under 0.9", false},
		[HELD] = {"  waits within its range", "goal: 75 to 85%", true},
		[NONE] = {"  no forecast", "", true},
		[LEFT] = {"berth, on the rest of a wait, each hour", "", false},
		[LEFT_HELD] = {"  within its range", "", true},
		[LEFT_NONE] = {"  no forecast", "", true},
	};
	double figures[ROW_COUNT][PART_COUNT];

	for (size_t part = 0; part < PART_COUNT; part++) {
		const struct tally *methods = parts[part].methods, *waiting = &parts[part].waiting;
		double best = INFINITY;

		for (size_t i = 0; i < METHOD_COUNT; i++) {
			figures[i][part] = mean_error(&methods[i]);
			best = i != BY_LIMITS && i != BERTH ? fmin(best, figures[i][part]) : best;
		}
		figures[TO_LIMITS][part] = figures[BERTH][part] / figures[BY_LIMITS][part];
		figures[TO_OTHERS][part] = figures[BERTH][part] / best;
		figures[HELD][part] = methods[BERTH].held / methods[BERTH].count;
		figures[NONE][part] = methods[BERTH].unknown / methods[BERTH].count;
		figures[LEFT][part] = mean_error(waiting);
		figures[LEFT_HELD][part] = waiting->held / waiting->count;
		figures[LEFT_NONE][part] = waiting->unknown / waiting->count;
	}
	printf("%-46s%10s%10s%10s\n", "", "1st half", "2nd half", "whole");
	for (size_t i = 0; i < ROW_COUNT; i++) {
		print_row(rows[i].title, figures[i], rows[i].in_percent, rows[i].goal);
	}
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	struct trace trace = {0};
	struct error err = {"usage: make bench-forecast TRACE=FILE"};

	if (argc != 2 || !*argv[1] || !trace_read(&trace, argv[1], &arena, &err)) {
		fprintf(stderr, "bench-forecast: %s\n", err.text);
		arena_fini(&arena);
		return 2;
	}
	struct instant instant = instant_start(&trace, &arena);
	struct replayed_cluster cluster = {0};
	struct part_tallies parts[PART_COUNT] = {0};
	int64_t looked_s = 0;

	for (size_t i = 0; i < trace.count; i++) {
		struct part_tallies *half = &parts[i < trace.count / 2 ? FIRST_HALF : SECOND_HALF];

		instant_advance(&instant, i);
		replay_show(&cluster, &instant);
		score_new_job(half, &parts[WHOLE_LOG], &cluster, &instant);
		if (instant.now_s - looked_s >= LOOK_EVERY_S) {
			looked_s = instant.now_s;
			score_waiting_jobs(half, &parts[WHOLE_LOG], &cluster, &instant);
		}
	}
	printf("%s: %zu jobs (%zu more lack a figure), on %lld processors\n", argv[1], trace.count,
	       trace.skipped, (long long)trace.cpus);
	puts("The error is the mean of |ln((forecast + 10 min) / (wait + 10 min))|, at "
	     "submission.\n");
	print_report(parts);
	replay_fini(&cluster);
	arena_fini(&arena);
	return 0;
}
