/* How often each source is polled. berth-admin(7) promises these figures. */
#include "session/polling_floor.h"

#include "base/clock.h"
#include "session/state.h"

enum {
	IDLE_AFTER_MS = 10 * 60 * 1000,
	IDLE_SLOWDOWN = 4,
	WINDOW_MS = 61000,
	POLLS_IN_WINDOW = 4, /* of the controller */
	MY_JOBS_POLLS = 2,   /* of those, kept for the user's own jobs */
};

/* When the last two measurements of a running job were made, by any of the user's instances. */
static const char *const sample_stamps[] = {"sample-1", "sample-2"};

static int64_t sampled_ms(const struct cluster *cluster, size_t which)
{
	return cache_written_ms(&cluster->origin.cache, sample_stamps[which]);
}

static int64_t interval_ms(const struct cluster *cluster, enum source source)
{
	int64_t now = clock_steady_ms();
	int64_t age_ms = source_specs[source].dashboard_s * 10 * (100 + cluster->jitter_percent);

	/* A job just submitted soon starts: look after 2, 4, 8 s, up to the normal interval. */
	if (source == SOURCE_MY_JOBS && cluster->action_ms) {
		age_ms = min64(age_ms, max64(2000, (now - cluster->action_ms) / 2));
	}
	return now - cluster->activity_ms > IDLE_AFTER_MS || cluster->slowed_sources & WANT(source)
		       ? age_ms * IDLE_SLOWDOWN
		       : age_ms;
}

static bool is_due(const struct cluster *cluster, const struct poller *poller, int64_t now_ms)
{
	return poller->snapshot && !poller->fetch && !poller->failed &&
	       now_ms - poller->snapshot->taken_ms >=
		       max64(interval_ms(cluster, poller->source), poller->floor_ms);
}

/* By this instance or another of the user's. */
static bool was_polled(const struct cluster *cluster, const struct poller *poller, int64_t since_ms)
{
	return poller->fetch || (poller->snapshot && poller->snapshot->taken_ms > since_ms) ||
	       cache_written_ms(&cluster->origin.cache, poller->cache_name) > since_ms;
}

static bool reaches_controller(const struct cluster *cluster, enum source source)
{
	return source < SOURCE_BALANCE && cluster->adapter &&
	       !(adapter_by_commands(cluster->adapter)->database_sources & WANT(source));
}

/* Keeps to POLLS_IN_WINDOW. When several sources are due, the oldest goes first. */
static bool must_wait(const struct cluster *cluster, const struct poller *poller, unsigned sources)
{
	int64_t now_ms = clock_wall_ms(), since_ms = now_ms - WINDOW_MS;
	int polls = 0;

	if (!reaches_controller(cluster, poller->source) || !is_due(cluster, poller, now_ms) ||
	    was_polled(cluster, poller, since_ms)) {
		return false;
	}
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		const struct poller *other = &cluster->pollers[source];

		if (other == poller || !reaches_controller(cluster, source)) {
			continue;
		}
		if (source == SOURCE_MY_JOBS) {
			bool is_polled =
				sources & WANT(source) || was_polled(cluster, other, since_ms);

			polls += is_polled ? MY_JOBS_POLLS : 0;
		} else {
			polls += was_polled(cluster, other, since_ms) ||
				 (sources & WANT(source) && is_due(cluster, other, now_ms) &&
				  other->snapshot->taken_ms < poller->snapshot->taken_ms);
		}
	}
	polls += (sampled_ms(cluster, 0) > since_ms) + (sampled_ms(cluster, 1) > since_ms);
	return polls >= POLLS_IN_WINDOW;
}

static bool has_room_for_sample(const struct cluster *cluster, int64_t last_ms)
{
	int64_t now_ms = clock_wall_ms();
	bool is_idle = clock_steady_ms() - cluster->activity_ms > IDLE_AFTER_MS;
	int polls = MY_JOBS_POLLS;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		polls += source != SOURCE_MY_JOBS && reaches_controller(cluster, source) &&
			 was_polled(cluster, &cluster->pollers[source], now_ms - WINDOW_MS);
	}
	return polls < POLLS_IN_WINDOW &&
	       now_ms - last_ms >= (int64_t)WINDOW_MS * (is_idle ? IDLE_SLOWDOWN : 1);
}

bool cluster_claim_sample(struct cluster *cluster, bool asked)
{
	int64_t first_ms = sampled_ms(cluster, 0), second_ms = sampled_ms(cluster, 1);
	int64_t last_ms = max64(first_ms, second_ms);

	if (clock_wall_ms() - last_ms < cluster->pollers[SOURCE_MY_JOBS].floor_ms ||
	    (!asked && !has_room_for_sample(cluster, last_ms))) {
		return false;
	}
	cache_note(&cluster->origin.cache, sample_stamps[second_ms < first_ms], "");
	return true;
}

int64_t polling_floor_max_age_ms(const struct cluster *cluster, const struct poller *poller,
				 unsigned sources)
{
	if (!cluster->origin.show_old) {
		return source_specs[poller->source].command_s * 1000;
	}
	/* What the user has just asked to see is never held back. */
	if (poller->answered && poller->source != SOURCE_MY_JOBS &&
	    clock_steady_ms() - cluster->activity_ms > 2000 &&
	    must_wait(cluster, poller, sources)) {
		return clock_wall_ms() - poller->snapshot->taken_ms + 1000;
	}
	return interval_ms(cluster, poller->source);
}

void cluster_read_fresh(struct cluster *cluster, unsigned sources)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (sources & WANT(cluster->pollers[i].source)) {
			poller_read_fresh(&cluster->pollers[i], &cluster->origin);
		}
	}
}

void cluster_allow_cache(struct cluster *cluster, unsigned sources, bool allowed)
{
	int64_t since_ms =
		allowed ? cache_last_action_ms(&cluster->origin.cache) : cluster->fresh_since_ms;

	for (size_t i = 0; cluster->fresh_since_ms && i < cluster->poller_count; i++) {
		struct poller *poller = &cluster->pollers[i];

		if (sources & WANT(poller->source)) {
			poller->expired_ms = since_ms;
			if (poller->snapshot && !poller->failed &&
			    poller->snapshot->taken_ms < since_ms) {
				poller->answered = false;
			}
		}
	}
}

bool cluster_has_answered(const struct cluster *cluster, unsigned sources)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (sources & WANT(cluster->pollers[i].source) && !cluster->pollers[i].answered) {
			return false;
		}
	}
	return true;
}

int64_t cluster_floor_left_s(const struct cluster *cluster, enum source source)
{
	const struct poller *poller = &cluster->pollers[source];

	if (!poller->floor_ms || !poller->snapshot || poller->failed || cluster->origin.replay) {
		return 0;
	}
	int64_t age_ms = clock_wall_ms() - poller->snapshot->taken_ms;
	bool is_old = poller->snapshot->taken_ms < poller->expired_ms ||
		      age_ms > source_specs[source].command_s * 1000;

	return is_old && age_ms < poller->floor_ms ? (poller->floor_ms - age_ms + 999) / 1000 : 0;
}

unsigned cluster_older_than(const struct cluster *cluster, unsigned sources, int64_t age_s)
{
	unsigned old = 0;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		struct source_status status = cluster_source_status(cluster, source);

		old |= status.loading || !status.has_data || status.age_s >= age_s ? WANT(source)
										   : 0;
	}
	return sources & old;
}
