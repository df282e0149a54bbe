#include "session/poller.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

enum {
	MIN_GAP_MS = 2000, /* between two queries, however often the user refreshes */
	FIRST_BACKOFF_MS = 10000,
	LONGEST_BACKOFF_MS = 300000,
	LARGE_BYTES = 1 << 19,
	LOCK_POLL_MS = 40,
	LOCK_PATIENCE_MS = 3000, /* the instance that has the lock may be suspended */
};

#define GAVE_UP "no answer in time"

void poller_init(struct poller *poller, const char *name, enum source source,
		 struct fetch_params params)
{
	*poller = (struct poller){.name = name,
				  .cache_name = name,
				  .recorded_in = name,
				  .source = source,
				  .params = params,
				  .lock = {-1, -1},
				  .record_fd = -1};
}

static void end_fetch(struct poller *poller, const struct origin *origin, bool keep)
{
	fetch_free(poller->fetch);
	poller->fetch = NULL;
	cache_unlock(&origin->cache, poller->cache_name, &poller->lock, keep);
	if (poller->record_fd >= 0 && close(poller->record_fd) != 0) {
		poller->record_failure = errno;
	}
	poller->record_fd = -1;
}

void poller_fini(struct poller *poller, const struct origin *origin)
{
	end_fetch(poller, origin, false);
	snapshot_free(poller->snapshot);
	archive_free(poller->archive);
}

void poller_expire(struct poller *poller)
{
	poller->expired_ms = clock_wall_ms();
	poller->answered = poller->given_up = false;
	/* After a success it is the snapshot's age that keeps to the floor. */
	poller->paused_until_ms =
		poller->asked_ms ? poller->asked_ms +
					   max64(MIN_GAP_MS, poller->failed ? poller->floor_ms : 0)
				 : 0;
}

void poller_read_fresh(struct poller *poller, const struct origin *origin)
{
	end_fetch(poller, origin, false);
	poller->expired_ms = poller->waived_ms = clock_wall_ms();
	poller_resume(poller);
}

/* The user's jobs may be read once after each action, by whichever instance looks first. */
static void waive_after_action(struct poller *poller, const struct origin *origin)
{
	if (!poller->floor_ms ||
	    (poller->source != SOURCE_MY_JOBS && poller->source != SOURCE_HISTORY)) {
		return;
	}
	poller->waived_ms = max64(poller->waived_ms, cache_last_action_ms(&origin->cache));
}

static bool has_large_snapshot(const struct poller *poller)
{
	return poller->snapshot && arena_size(&poller->snapshot->arena) > LARGE_BYTES;
}

static void adopt(struct poller *poller, struct snapshot *snapshot)
{
	bool had_two = snapshot && has_large_snapshot(poller);

	snapshot_free(poller->snapshot);
	poller->snapshot = snapshot;
	if (had_two) { /* or a dashboard would keep the memory of both */
		malloc_trim(0);
	}
}

/* False also if the reader needs the settings, and they are not known yet. */
static bool load_cached(struct poller *poller, const struct origin *origin, int64_t since_ms)
{
	if (poller->params.reader->needs_settings && !poller->params.settings) {
		return false;
	}
	since_ms = max64(since_ms, poller->snapshot ? poller->snapshot->taken_ms : 0);
	struct snapshot *cached = poller->archive ? archive_load(poller->archive, since_ms)
						  : cache_load(&origin->cache, poller->cache_name,
							       since_ms, &poller->params);

	if (cached) {
		adopt(poller, cached);
	}
	return cached != NULL;
}

void poller_recall(struct poller *poller, const struct origin *origin)
{
	if (poller->params.reader) {
		load_cached(poller, origin, 0);
	}
}

static void succeed(struct poller *poller)
{
	poller->failed = false;
	poller->failures = 0;
	poller->answered = true;
	poller->lock_wanted_ms = poller->held_ms = 0;
}

void poller_fail(struct poller *poller, enum outcome outcome, const char *why)
{
	int64_t backoff_ms = (int64_t)FIRST_BACKOFF_MS << min64(poller->failures, 8);

	error_format(&poller->error, "%s", why);
	poller->outcome = outcome;
	poller->failed = poller->answered = true;
	poller->failures++;
	poller->paused_until_ms =
		clock_steady_ms() + max64(min64(backoff_ms, LONGEST_BACKOFF_MS), poller->floor_ms);
}

void poller_give_up(struct poller *poller, const struct origin *origin)
{
	if (!poller->answered) {
		if (poller->fetch && poller->floor_ms) {
			cache_note_failure(&origin->cache, poller->cache_name, GAVE_UP);
		}
		/* A probe of a dead disk never ends, and a query with no draft caches nothing. */
		poller->given_up =
			origin->can_linger && poller->source != SOURCE_STORAGE &&
			(!poller->fetch || poller->archive || poller->lock.draft_fd >= 0);
		if (!poller->given_up || !poller->fetch) {
			end_fetch(poller, origin, false);
		}
		poller_fail(poller, OUTCOME_UNREACHABLE, GAVE_UP);
		load_cached(poller, origin, 0);
	}
}

void poller_resume(struct poller *poller)
{
	poller->answered = poller->failed = poller->given_up = false;
	poller->paused_until_ms = 0;
}

void poller_stop_lingering(struct poller *poller, const struct origin *origin)
{
	if (poller->given_up) {
		poller->given_up = false;
		end_fetch(poller, origin, false);
	}
}

static void take_result(struct poller *poller, const struct fetch_result *result)
{
	if (result->snapshot) {
		adopt(poller, result->snapshot);
		succeed(poller);
	} else {
		poller_fail(poller, result->outcome, result->error.text);
	}
}

/* True once the query has ended; an archive's takes a fetch for each slice. */
static bool advance(struct poller *poller, struct fetch_result *result)
{
	while (fetch_advance(poller->fetch, result)) {
		const struct span *next =
			poller->archive ? archive_continue(poller->archive, result) : NULL;

		if (!next) {
			return true;
		}
		fetch_free(poller->fetch);
		poller->params.span = next;
		poller->fetch = fetch_start(&poller->params, -1);
	}
	return false;
}

bool poller_collect(struct poller *poller, const struct origin *origin)
{
	struct fetch_result result;

	if (!poller->fetch || poller->given_up) {
		return false;
	}
	/* The new snapshot takes the memory of the old, which the cache can give back. */
	bool makes_room =
		fetch_is_about_to_parse(poller->fetch) && poller->snapshot &&
		cache_written_ms(&origin->cache, poller->cache_name) >= poller->snapshot->taken_ms;

	if (makes_room) {
		adopt(poller, NULL);
	}
	if (!advance(poller, &result)) {
		if (makes_room) {
			load_cached(poller, origin, 0);
		}
		return makes_room;
	}
	if (poller->record_fd >= 0) {
		poller->record_failure = result.transcript_failure;
	}
	if (poller->floor_ms &&
	    (result.outcome == OUTCOME_UNREACHABLE || result.outcome == OUTCOME_FAILED)) {
		cache_note_failure(&origin->cache, poller->cache_name, result.error.text);
	}
	end_fetch(poller, origin,
		  result.snapshot && !result.transcript_failure &&
			  cache_seal_draft(&poller->lock, result.snapshot));
	take_result(poller, &result);
	if (poller->failed) {
		load_cached(poller, origin, 0);
	}
	return true;
}

static void start_fetch(struct poller *poller, const struct origin *origin)
{
	if (origin->record_into) {
		poller->record_fd = recording_create(origin->record_into, poller->name);
		poller->record_failure = poller->record_fd < 0 ? errno : 0;
	} else if (poller->archive) {
		poller->params.span = archive_begin(poller->archive);
	} else {
		cache_open_draft(&origin->cache, poller->cache_name, &poller->lock);
	}
	poller->lock_wanted_ms = poller->held_ms = 0;
	poller->asked_ms = clock_steady_ms();
	poller->paused_until_ms = poller->asked_ms + MIN_GAP_MS;
	poller->fetch = fetch_start(&poller->params, origin->record_into ? poller->record_fd
									 : poller->lock.draft_fd);
	if (origin->show_old && poller->lock.draft_fd >= 0 && has_large_snapshot(poller)) {
		fetch_defer_parsing(poller->fetch);
	}
}

/* How long the snapshot stays fresh; 0 or less once it is out of date. */
static int64_t life_left_ms(const struct poller *poller, int64_t max_age_ms)
{
	int64_t now_ms = clock_wall_ms();

	if (!poller->snapshot || poller->snapshot->taken_ms > now_ms) {
		return 0;
	}
	int64_t taken_ms = poller->snapshot->taken_ms;

	return taken_ms - now_ms +
	       max64(taken_ms < poller->expired_ms ? 0 : max_age_ms,
		     taken_ms < poller->waived_ms ? 0 : poller->floor_ms);
}

/*
 * The site's floor holds after any instance's failure too, when the scheduler needs it most. But
 * a prompt that gave up early must not leave a patient command with nothing. True if it is too
 * soon.
 */
static bool fail_within_floor(struct poller *poller, const struct origin *origin)
{
	struct error why;

	if (!poller->floor_ms || origin->record_into) {
		return false;
	}
	int64_t failed_ms = cache_last_failure_ms(&origin->cache, poller->cache_name, &why);
	int64_t left_ms = failed_ms + poller->floor_ms - clock_wall_ms();

	if (left_ms <= 0 || failed_ms <= poller->waived_ms ||
	    (text_equal(why.text, GAVE_UP) && !origin->hurried)) {
		return false;
	}
	error_format(&why, "%s; the site allows the next query in %s",
		     text_or(why.text, "it failed"), format_age(left_ms / 1000 + 1).text);
	end_fetch(poller, origin, false);
	poller_fail(poller, OUTCOME_UNREACHABLE, why.text);
	poller->paused_until_ms = clock_steady_ms() + left_ms;
	load_cached(poller, origin, 0);
	return true;
}

/* True if it is to wait a while for other sources. It releases its lock meanwhile. */
static bool hold(struct poller *poller, const struct origin *origin, int64_t now_ms)
{
	if (!poller->hold_ms) {
		return false;
	}
	if (!poller->held_ms) {
		poller->held_ms = now_ms;
	}
	if (now_ms - poller->held_ms >= poller->hold_ms) {
		return false;
	}
	cache_unlock(&origin->cache, poller->cache_name, &poller->lock, false);
	poller->paused_until_ms = now_ms + LOCK_POLL_MS;
	return true;
}

static bool refresh(struct poller *poller, const struct origin *origin, int64_t max_age_ms)
{
	int64_t now_ms = clock_steady_ms();
	int64_t since_ms = min64(max64(poller->expired_ms, clock_wall_ms() - max_age_ms),
				 clock_wall_ms() - poller->floor_ms);
	bool has_lock = cache_lock(&origin->cache, poller->cache_name, &poller->lock);
	bool changed =
		!origin->record_into &&
		load_cached(poller, origin, origin->show_old && !poller->snapshot ? 0 : since_ms);

	if (changed && life_left_ms(poller, max_age_ms) > 0) {
		cache_unlock(&origin->cache, poller->cache_name, &poller->lock, false);
		succeed(poller);
		return true;
	}
	if (!has_lock && origin->is_lingering) { /* the other instance fills the cache */
		poller->answered = true;
		return changed;
	}
	if (hold(poller, origin, now_ms)) {
		return changed;
	}
	if (!poller->lock_wanted_ms) {
		poller->lock_wanted_ms = now_ms;
	}
	if (!has_lock && now_ms - poller->lock_wanted_ms < LOCK_PATIENCE_MS) {
		poller->paused_until_ms = now_ms + LOCK_POLL_MS;
		return changed;
	}
	if (fail_within_floor(poller, origin)) {
		return true;
	}
	start_fetch(poller, origin);
	return poller_collect(poller, origin) || changed;
}

bool poller_update(struct poller *poller, const struct origin *origin, int64_t max_age_ms,
		   int64_t *wait_ms)
{
	bool changed = false;

	if (origin->replay) {
		if (!poller->snapshot && !poller->failed) {
			struct fetch_result result = recording_replay(
				origin->replay, poller->recorded_in, &poller->params);

			take_result(poller, &result);
			changed = true;
		}
		poller->answered = true;
		return changed;
	}
	waive_after_action(poller, origin);
	if (poller->held_ms && !poller->hold_ms && !poller->failed) {
		poller->held_ms = poller->paused_until_ms = 0;
	}
	if (!poller->fetch && clock_steady_ms() >= poller->paused_until_ms &&
	    (poller->failed || life_left_ms(poller, max_age_ms) <= 0)) {
		changed = refresh(poller, origin, max_age_ms);
	}
	if (!poller->fetch) {
		/* Within the site's floor, what is here is the answer even to a refresh. */
		poller->answered = poller->answered || life_left_ms(poller, max_age_ms) > 0 ||
				   (poller->floor_ms && poller->failed);
		*wait_ms = min64(*wait_ms,
				 max64(poller->paused_until_ms - clock_steady_ms(),
				       poller->failed ? 0 : life_left_ms(poller, max_age_ms)));
	}
	return changed;
}
