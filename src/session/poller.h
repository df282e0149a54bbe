/* One source kept up to date: its last good snapshot, its last error, and when to ask again. */
#ifndef BERTH_SESSION_POLLER_H
#define BERTH_SESSION_POLLER_H

#include "run/archive.h"
#include "run/recording.h"

/* Where snapshots come from. */
struct origin {
	const struct recording *replay; /* NULL if the cluster is live */
	const char *record_into;	/* a directory, or NULL */
	struct cache cache;
	bool show_old;	   /* take the cache's snapshot, however old, while a new one is fetched */
	bool hurried;	   /* the caller gives up before a query's deadline */
	bool can_linger;   /* a query that is too slow is finished after berth has answered */
	bool is_lingering; /* berth has answered, and is finishing such queries */
};

struct poller {
	const char *name;	 /* of its transcript */
	const char *cache_name;	 /* NAME, and a hash of what the profile asks for */
	const char *recorded_in; /* the transcript of the recording that is replayed */
	enum source source;
	struct fetch_params params;
	bool unused;	  /* there is nothing to ask: no team, no such reader, or offline */
	int64_t floor_ms; /* the site's minimum time between two queries */
	int64_t hold_ms;  /* how long a query may wait for the answers that would narrow it */

	struct snapshot *snapshot;
	bool failed; /* the last attempt did; ERROR and OUTCOME say how */
	enum outcome outcome;
	struct error error;
	bool answered; /* an attempt has ended since the last poller_expire */
	bool given_up; /* it was too slow; its query may still run, but is left alone */
	int record_failure;

	struct archive *archive; /* owned; where the source is read in slices, else NULL */
	struct fetch *fetch;
	struct cache_lock lock;
	int record_fd;
	int64_t expired_ms; /* wall time before which a snapshot is out of date */
	int64_t waived_ms;  /* wall time before which a snapshot is exempt from the floor */
	int64_t paused_until_ms, asked_ms; /* steady time */
	int64_t lock_wanted_ms, held_ms;
	int failures;
};

void poller_init(struct poller *poller, const char *name, enum source source,
		 struct fetch_params params);
void poller_fini(struct poller *poller, const struct origin *origin);
/* Loads what the cache holds, however old, and asks nothing. */
void poller_recall(struct poller *poller, const struct origin *origin);
/* Has the next poller_update ask again, however young the snapshot is. */
void poller_expire(struct poller *poller);
/* The same, at once and past the site's floor. An attempt that is under way is dropped. */
void poller_read_fresh(struct poller *poller, const struct origin *origin);
/* Records an attempt that failed without being made. */
void poller_fail(struct poller *poller, enum outcome outcome, const char *why);
/* Fails a poller that has not answered yet, leaving it whatever the cache holds. */
void poller_give_up(struct poller *poller, const struct origin *origin);
/* Resumes a poller that was given up on. */
void poller_resume(struct poller *poller);
/* Ends its query instead. */
void poller_stop_lingering(struct poller *poller, const struct origin *origin);
/* Takes in a fetch that has ended. True if the poller changed. */
bool poller_collect(struct poller *poller, const struct origin *origin);
/*
 * Makes sure that a snapshot younger than MAX_AGE_MS is here or on its way, and lowers
 * *WAIT_MS to when there will next be something to do. True if the poller changed.
 */
bool poller_update(struct poller *poller, const struct origin *origin, int64_t max_age_ms,
		   int64_t *wait_ms);

#endif
