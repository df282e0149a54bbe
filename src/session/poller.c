#include "session/poller.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

enum {
	LEAST_GAP_MS = 2000, /* between two askings, however often a refresh is called for */
	FIRST_BACKOFF_MS = 10000,
	LONGEST_BACKOFF_MS = 300000,
	LARGE_BYTES = 1 << 20,
	TURN_POLL_MS = 40,
	TURN_PATIENCE_MS = 3000, /* the instance that has the turn may be suspended */
};

#define GAVE_UP "no answer in time"

void feed_init(struct feed *feed, const char *name, enum source source, struct fetch_order order)
{
	*feed = (struct feed){.name = name,
			      .cache_name = name,
			      .recorded_in = name,
			      .source = source,
			      .order = order,
			      .turn = {-1, -1},
			      .record_fd = -1};
}

static void end_fetch(struct feed *feed, const struct origin *origin, bool keep)
{
	fetch_free(feed->fetch);
	feed->fetch = NULL;
	cache_end_turn(&origin->cache, feed->cache_name, &feed->turn, keep);
	if (feed->record_fd >= 0 && close(feed->record_fd) != 0) {
		feed->record_failure = errno;
	}
	feed->record_fd = -1;
}

void feed_fini(struct feed *feed, const struct origin *origin)
{
	end_fetch(feed, origin, false);
	snapshot_free(feed->snapshot);
}

void feed_expire(struct feed *feed)
{
	feed->expired_ms = clock_wall_ms();
	feed->answered = feed->given_up = false;
	/* After a success it is the snapshot's age that keeps to the floor. */
	feed->rest_until_ms =
		feed->asked_ms
			? feed->asked_ms + max64(LEAST_GAP_MS, feed->failed ? feed->floor_ms : 0)
			: 0;
}

void feed_read_afresh(struct feed *feed, const struct origin *origin)
{
	end_fetch(feed, origin, false);
	feed->expired_ms = feed->waived_ms = clock_wall_ms();
	feed->answered = feed->failed = feed->given_up = false;
	feed->rest_until_ms = 0;
}

/* The user's jobs may be read once after each action, by whichever instance looks first. */
static void waive_after_action(struct feed *feed, const struct origin *origin)
{
	if (!feed->floor_ms || (feed->source != SOURCE_MY_JOBS && feed->source != SOURCE_HISTORY)) {
		return;
	}
	feed->waived_ms = max64(feed->waived_ms, cache_last_action_ms(&origin->cache));
}

static void adopt(struct feed *feed, struct snapshot *snapshot)
{
	bool was_large = feed->snapshot && arena_size(&feed->snapshot->arena) > LARGE_BYTES;

	snapshot_free(feed->snapshot);
	feed->snapshot = snapshot;
	if (was_large) { /* or a dashboard would keep room for two of each */
		malloc_trim(0);
	}
}

/* The order may lack the settings, which a transcript's reader could need. */
static bool load_cached(struct feed *feed, const struct origin *origin, int64_t since_ms)
{
	if (feed->order.reader->needs_settings && !feed->order.settings) {
		return false;
	}
	since_ms = max64(since_ms, feed->snapshot ? feed->snapshot->taken_ms : 0);
	struct snapshot *cached =
		cache_load(&origin->cache, feed->cache_name, since_ms, &feed->order);

	if (cached) {
		adopt(feed, cached);
	}
	return cached != NULL;
}

void feed_recall(struct feed *feed, const struct origin *origin)
{
	if (feed->order.reader) {
		load_cached(feed, origin, 0);
	}
}

static void succeed(struct feed *feed)
{
	feed->failed = false;
	feed->failures = 0;
	feed->answered = true;
	feed->turn_wanted_ms = feed->held_ms = 0;
}

void feed_fail(struct feed *feed, enum outcome outcome, const char *why)
{
	int doublings = feed->failures < 8 ? feed->failures : 8;

	error_format(&feed->error, "%s", why);
	feed->outcome = outcome;
	feed->failed = feed->answered = true;
	feed->failures++;
	feed->rest_until_ms =
		clock_steady_ms() +
		max64(min64((int64_t)FIRST_BACKOFF_MS << doublings, LONGEST_BACKOFF_MS),
		      feed->floor_ms);
}

void feed_give_up(struct feed *feed, const struct origin *origin)
{
	if (!feed->answered) {
		if (feed->fetch && feed->floor_ms) {
			cache_note_failure(&origin->cache, feed->cache_name, GAVE_UP);
		}
		/* A probe of a dead disk would never end, and one with no draft leaves nothing. */
		feed->given_up = origin->can_linger && feed->source != SOURCE_STORAGE &&
				 (!feed->fetch || feed->turn.draft_fd >= 0);
		if (!feed->given_up || !feed->fetch) {
			end_fetch(feed, origin, false);
		}
		feed_fail(feed, OUTCOME_UNREACHABLE, GAVE_UP);
		load_cached(feed, origin, 0);
	}
}

void feed_resume(struct feed *feed)
{
	feed->answered = feed->failed = feed->given_up = false;
	feed->rest_until_ms = 0;
}

void feed_stop_lingering(struct feed *feed, const struct origin *origin)
{
	if (feed->given_up) {
		feed->given_up = false;
		end_fetch(feed, origin, false);
	}
}

static void take_result(struct feed *feed, const struct fetch_result *result)
{
	if (result->snapshot) {
		adopt(feed, result->snapshot);
		succeed(feed);
	} else {
		feed_fail(feed, result->outcome, result->error.text);
	}
}

bool feed_collect(struct feed *feed, const struct origin *origin)
{
	struct fetch_result result;

	if (!feed->fetch || feed->given_up || !fetch_advance(feed->fetch, &result)) {
		return false;
	}
	if (feed->record_fd >= 0) {
		feed->record_failure = result.transcript_failure;
	}
	if (feed->floor_ms &&
	    (result.outcome == OUTCOME_UNREACHABLE || result.outcome == OUTCOME_FAILED)) {
		cache_note_failure(&origin->cache, feed->cache_name, result.error.text);
	}
	end_fetch(feed, origin,
		  result.snapshot && !result.transcript_failure &&
			  cache_seal_draft(&feed->turn, result.snapshot));
	take_result(feed, &result);
	if (feed->failed) {
		load_cached(feed, origin, 0);
	}
	return true;
}

static void start_fetch(struct feed *feed, const struct origin *origin)
{
	if (origin->record_into) {
		feed->record_fd = recording_create(origin->record_into, feed->name);
		feed->record_failure = feed->record_fd < 0 ? errno : 0;
	} else {
		cache_open_draft(&origin->cache, feed->cache_name, &feed->turn);
	}
	feed->turn_wanted_ms = feed->held_ms = 0;
	feed->asked_ms = clock_steady_ms();
	feed->rest_until_ms = feed->asked_ms + LEAST_GAP_MS;
	feed->fetch = fetch_start(&feed->order,
				  origin->record_into ? feed->record_fd : feed->turn.draft_fd);
}

/* How long the snapshot will still do; not positive once it will not. */
static int64_t life_left_ms(const struct feed *feed, int64_t most_age_ms)
{
	int64_t now_ms = clock_wall_ms();

	if (!feed->snapshot || feed->snapshot->taken_ms > now_ms) {
		return 0;
	}
	int64_t taken_ms = feed->snapshot->taken_ms;

	return taken_ms - now_ms +
	       max64(taken_ms < feed->expired_ms ? 0 : most_age_ms,
		     taken_ms < feed->waived_ms ? 0 : feed->floor_ms);
}

/*
 * The site's floor holds after any instance's failure too, when the scheduler needs it most. But
 * a prompt that gave up early must not leave a patient command with nothing. True if it is too
 * soon.
 */
static bool fail_within_floor(struct feed *feed, const struct origin *origin)
{
	struct error why;

	if (!feed->floor_ms || origin->record_into) {
		return false;
	}
	int64_t failed_ms = cache_last_failure_ms(&origin->cache, feed->cache_name, &why);
	int64_t left_ms = failed_ms + feed->floor_ms - clock_wall_ms();

	if (left_ms <= 0 || failed_ms <= feed->waived_ms ||
	    (text_equal(why.text, GAVE_UP) && !origin->hurried)) {
		return false;
	}
	error_format(&why, "%s; the site lets berth ask again in %s",
		     text_or(why.text, "it failed"), format_age(left_ms / 1000 + 1).text);
	end_fetch(feed, origin, false);
	feed_fail(feed, OUTCOME_UNREACHABLE, why.text);
	feed->rest_until_ms = clock_steady_ms() + left_ms;
	load_cached(feed, origin, 0);
	return true;
}

/* True if it is to wait a while for other sources. It gives up its turn meanwhile. */
static bool hold(struct feed *feed, const struct origin *origin, int64_t now_ms)
{
	if (!feed->hold_ms) {
		return false;
	}
	feed->held_ms = feed->held_ms ? feed->held_ms : now_ms;
	if (now_ms - feed->held_ms >= feed->hold_ms) {
		return false;
	}
	cache_end_turn(&origin->cache, feed->cache_name, &feed->turn, false);
	feed->rest_until_ms = now_ms + TURN_POLL_MS;
	return true;
}

static bool refresh(struct feed *feed, const struct origin *origin, int64_t most_age_ms)
{
	int64_t now_ms = clock_steady_ms();
	int64_t since_ms = min64(max64(feed->expired_ms, clock_wall_ms() - most_age_ms),
				 clock_wall_ms() - feed->floor_ms);
	bool my_turn = cache_take_turn(&origin->cache, feed->cache_name, &feed->turn);
	bool changed =
		!origin->record_into &&
		load_cached(feed, origin, origin->show_old && !feed->snapshot ? 0 : since_ms);

	if (changed && life_left_ms(feed, most_age_ms) > 0) {
		cache_end_turn(&origin->cache, feed->cache_name, &feed->turn, false);
		succeed(feed);
		return true;
	}
	if (!my_turn && origin->is_lingering) { /* the other instance fills the cache */
		feed->answered = true;
		return changed;
	}
	if (hold(feed, origin, now_ms)) {
		return changed;
	}
	feed->turn_wanted_ms = feed->turn_wanted_ms ? feed->turn_wanted_ms : now_ms;
	if (!my_turn && now_ms - feed->turn_wanted_ms < TURN_PATIENCE_MS) {
		feed->rest_until_ms = now_ms + TURN_POLL_MS;
		return changed;
	}
	if (fail_within_floor(feed, origin)) {
		return true;
	}
	start_fetch(feed, origin);
	return feed_collect(feed, origin) || changed;
}

bool feed_update(struct feed *feed, const struct origin *origin, int64_t most_age_ms,
		 int64_t *wait_ms)
{
	bool changed = false;

	if (origin->replay) {
		if (!feed->snapshot && !feed->failed) {
			struct fetch_result result =
				recording_replay(origin->replay, feed->recorded_in, &feed->order);

			take_result(feed, &result);
			changed = true;
		}
		feed->answered = true;
		return changed;
	}
	waive_after_action(feed, origin);
	if (feed->held_ms && !feed->hold_ms && !feed->failed) {
		feed->held_ms = feed->rest_until_ms = 0;
	}
	if (!feed->fetch && clock_steady_ms() >= feed->rest_until_ms &&
	    (feed->failed || life_left_ms(feed, most_age_ms) <= 0)) {
		changed = refresh(feed, origin, most_age_ms);
	}
	if (!feed->fetch) {
		/* Within the site's floor, what is here is the answer even to a refresh. */
		feed->answered = feed->answered || life_left_ms(feed, most_age_ms) > 0 ||
				 (feed->floor_ms && feed->failed);
		*wait_ms =
			min64(*wait_ms, max64(feed->rest_until_ms - clock_steady_ms(),
					      feed->failed ? 0 : life_left_ms(feed, most_age_ms)));
	}
	return changed;
}
