/* One source kept up to date: its last good snapshot, its last error, and when to ask again. */
#ifndef BERTH_SESSION_POLLER_H
#define BERTH_SESSION_POLLER_H

#include "run/cache.h"
#include "run/recording.h"

/* Where snapshots come from. */
struct origin {
	const struct recording *replay; /* NULL if the cluster is live */
	const char *record_into;	/* a directory, or NULL */
	struct cache cache;
	bool show_old;	   /* take the cache's snapshot, however old, while a new one is fetched */
	bool hurried;	   /* whoever is asking will not wait out a query's deadline */
	bool can_linger;   /* a query that is given up on is to be finished after the answer */
	bool is_lingering; /* it is being: nobody waits */
};

struct feed {
	const char *name;	 /* of its transcript */
	const char *cache_name;	 /* which also tells apart what the profile asks of it */
	const char *recorded_in; /* the transcript of the recording that is replayed */
	enum source source;
	struct fetch_order order;
	bool unused;	  /* there is nothing to ask: no team, no such reader, or offline */
	int64_t floor_ms; /* the site's least time between two askings */
	int64_t hold_ms;  /* how long a query may wait for the answers that would narrow it */

	struct snapshot *snapshot;
	bool failed; /* the last attempt did; ERROR and OUTCOME say how */
	enum outcome outcome;
	struct error error;
	bool answered; /* an attempt has ended since the last feed_expire */
	bool given_up; /* on, for want of time; its query may still run, but is left alone */
	int record_failure;

	struct fetch *fetch;
	struct cache_turn turn;
	int record_fd;
	int64_t expired_ms;		 /* wall time before which a snapshot will not do */
	int64_t waived_ms;		 /* wall time before which the floor keeps no answer */
	int64_t rest_until_ms, asked_ms; /* steady time */
	int64_t turn_wanted_ms, held_ms;
	int failures;
};

void feed_init(struct feed *feed, const char *name, enum source source, struct fetch_order order);
void feed_fini(struct feed *feed, const struct origin *origin);
/* Takes up what the cache holds, however old, and asks nothing. */
void feed_recall(struct feed *feed, const struct origin *origin);
/* Has the next feed_update ask again, however young the snapshot is. */
void feed_expire(struct feed *feed);
/* The same, at once and past the site's floor. An attempt that is under way is dropped. */
void feed_read_afresh(struct feed *feed, const struct origin *origin);
/* Records an attempt that failed without being made. */
void feed_fail(struct feed *feed, enum outcome outcome, const char *why);
/* Fails a feed that has not answered yet, leaving it whatever the cache holds. */
void feed_give_up(struct feed *feed, const struct origin *origin);
/* Takes up again a feed that was given up on. */
void feed_resume(struct feed *feed);
/* Ends its query instead. */
void feed_stop_lingering(struct feed *feed, const struct origin *origin);
/* Takes in a fetch that has ended. True if the feed changed. */
bool feed_collect(struct feed *feed, const struct origin *origin);
/*
 * Sees to it that a snapshot younger than MOST_AGE_MS is here or on its way, and lowers
 * *WAIT_MS to when there will next be something to do. True if the feed changed.
 */
bool feed_update(struct feed *feed, const struct origin *origin, int64_t most_age_ms,
		 int64_t *wait_ms);

#endif
