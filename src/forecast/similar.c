/* The weights were fitted to the first halves of two logs; 'make bench-forecast' measures them. */
#include "forecast/similar.h"

#include "forecast/doublings.h"

#include <stdlib.h>

/* Differences of less than ten minutes hardly matter to anyone. */
#define SCALE_S 600.0

enum { BINS_PER_DOUBLING = 8, BIN_COUNT = 14 * BINS_PER_DOUBLING };
/* In halvings of weight from the most similar job: what counts, and what is called "like it". */
enum { COUNTED_WITHIN = 10, SIMILAR_WITHIN = 3 };
/* With fewer similar jobs, or none this near, history alone gives no forecast. */
enum { ENOUGH_SIMILAR = 3, NEAR_ENOUGH = 12, UNLIKE = 1000 };
/* Each schedule counts as a job this far away; for one that it has failed to start, as a farther.
 */
enum { SCHEDULE_DISTANCE = 5 };

/* Most waits at some sites are in the first bin, so that is also counted by the second. */
enum { FIRST_BIN_S = 38, SCHEDULER_DELAY_S = 30 };

struct wait_histogram {
	double bins[BIN_COUNT], seconds[FIRST_BIN_S], total;
};

static double level_of(int64_t wait_s)
{
	return doublings_of((double)max64(wait_s, 0) / SCALE_S + 1);
}

static int64_t wait_of(double level)
{
	return level > 0 ? (int64_t)((ratio_of(level) - 1) * SCALE_S) : 0;
}

static void add(struct wait_histogram *histogram, double level, double weight)
{
	double bin = level * BINS_PER_DOUBLING + 0.5;

	histogram->bins[bin < BIN_COUNT ? (int)bin : BIN_COUNT - 1] += weight;
	histogram->total += weight;
	if (bin < 1) {
		histogram->seconds[min64((int64_t)(level * SCALE_S + 0.5), FIRST_BIN_S - 1)] +=
			weight;
	}
}

/* The first of BINS by whose end WEIGHT is reached. *BELOW, unless NULL, gets that before it. */
static int find_bin(const double *bins, int count, double weight, double *below)
{
	double sum = 0;
	int bin = 0;

	for (; sum + bins[bin] < weight && bin + 1 < count; bin++) {
		sum += bins[bin];
	}
	if (below) {
		*below = sum;
	}
	return bin;
}

/*
 * Whole bins are taken, so the range holds more than is asked here. Many jobs start at once, so
 * its end is counted from what its start really leaves out.
 */
static void set_figures(struct wait_spread *spread, const struct wait_histogram *histogram,
			int64_t waited_s)
{
	const double *bins = histogram->bins;
	double total = histogram->total, below;
	int low = find_bin(bins, BIN_COUNT, total * (waited_s ? 0.04 : 0.12), &below);
	double held = below + total * (waited_s ? 0.88 : 0.785);
	int high = find_bin(bins, BIN_COUNT, held, NULL);

	spread->low_s = wait_of((low - 0.5) / BINS_PER_DOUBLING);
	spread->likely_s =
		wait_of((double)find_bin(bins, BIN_COUNT, total / 2, NULL) / BINS_PER_DOUBLING);
	spread->high_s = high ? wait_of((high + 0.5) / BINS_PER_DOUBLING)
			      : find_bin(histogram->seconds, FIRST_BIN_S, held, NULL);
	/* The longer a job has waited, the likelier that something unseen holds it back. */
	spread->high_s += waited_s + waited_s / 2;
}

static double gap(double a, double b)
{
	return a > b ? a - b : b - a;
}

/* How often OTHER's weight is halved. */
static double distance(const struct wait_question *question, const struct job_traits *other)
{
	const struct job_traits *job = question->job;
	int64_t apart_s = llabs(job->submit_s - other->submit_s), clock_s = apart_s % DAY_S;

	/* A job tells nothing of a wait that has already outlasted it, or that it never had. */
	if (job->still_waits ? other->still_waits || other->wait_s <= job->wait_s
			     : !job->did_fit && other->did_fit && !other->still_waits &&
				       other->wait_s < PASSED_OVER_S) {
		return UNLIKE;
	}
	/* Nor does one that has only just joined a line that the schedules know to be there. */
	if (other->still_waits && other->wait_s < PASSED_OVER_S &&
	    question->starts_s[SCHEDULE_BY_LIMITS]) {
		return UNLIKE;
	}
	return 0.8 * gap(job->size, other->size) + 1.65 * gap(job->time, other->time) +
	       2.8 * (job->owner != other->owner) + 0.1 * level_of(apart_s) +
	       2.2 * (job->did_fit != other->did_fit) + 0.8 * gap(job->crowd, other->crowd) +
	       1.4 * gap(job->own_crowd, other->own_crowd) +
	       5.5 * (double)min64(clock_s, DAY_S - clock_s) / DAY_S + 1.4 * other->still_waits;
}

/*
 * A job that still waits will most often wait far longer yet. Where the schedule explains the
 * wait, it is taken to last little more than that.
 */
static double level_from(const struct wait_question *question, const struct job_traits *other)
{
	double level = level_of(other->wait_s - question->job->wait_s);
	int64_t by_limits_s = question->starts_s[SCHEDULE_BY_LIMITS];

	if (!other->still_waits) {
		return level;
	}
	double longer = 0.9 * level + 4.6;
	double explained = level_of(max64(by_limits_s, other->wait_s)) + 0.5;

	return by_limits_s && explained < longer ? explained : longer;
}

static void add_similar(struct wait_histogram *histogram, struct wait_spread *spread,
			const struct pool *pool, const struct wait_question *question)
{
	double *distances = xcalloc(pool->recent_count + 1, sizeof *distances), nearest = UNLIKE;

	for (size_t i = 0; i < pool->recent_count; i++) {
		distances[i] = distance(question, &pool->recent[i]);
		nearest = distances[i] < nearest ? distances[i] : nearest;
	}
	spread->are_own = true;
	for (size_t i = pool->recent_count; nearest <= NEAR_ENOUGH && i-- > 0;) {
		const struct job_traits *other = &pool->recent[i];

		if (distances[i] <= nearest + COUNTED_WITHIN) {
			add(histogram, level_from(question, other), 1 / ratio_of(distances[i]));
		}
		if (distances[i] <= nearest + SIMILAR_WITHIN) {
			spread->similar++;
			spread->similar_since_s = other->submit_s;
			spread->are_own = spread->are_own && other->owner == question->job->owner;
		}
	}
	free(distances);
}

struct wait_spread wait_spread_find(const struct pool *pool, const struct wait_question *question)
{
	struct wait_histogram histogram = {0};
	struct wait_spread spread = {0};

	if (question->job) {
		add_similar(&histogram, &spread, pool, question);
	}
	double of_similar = histogram.total;
	int64_t waited_s = question->job ? question->job->wait_s : 0;
	double weight = 1 / ratio_of(waited_s ? SCHEDULE_DISTANCE + 2 : SCHEDULE_DISTANCE);

	for (size_t i = 0; i < SCHEDULE_COUNT; i++) {
		int64_t start_s = question->starts_s[i];

		if (start_s < NEVER_S) {
			add(&histogram, level_of(max64(start_s, SCHEDULER_DELAY_S)), weight);
		}
	}
	if (histogram.total == of_similar && spread.similar < ENOUGH_SIMILAR) {
		return (struct wait_spread){0};
	}
	spread.known = true;
	spread.similar = of_similar * 2 > histogram.total ? spread.similar : 0;
	set_figures(&spread, &histogram, waited_s);
	return spread;
}
