/* The current snapshots of one cluster, live or recorded. Commands and the dashboard start here. */
#ifndef BERTH_SESSION_CLUSTER_H
#define BERTH_SESSION_CLUSTER_H

#include "adapter/adapter.h"
#include "run/child.h"
#include "site/config.h"

/* What the checker needs. */
#define WANT_RULES \
	(WANT(SOURCE_SETTINGS) | WANT(SOURCE_NODES) | WANT(SOURCE_QUEUES) | WANT(SOURCE_LIMITS) | \
	 WANT(SOURCE_USAGE) | WANT(SOURCE_TEAM_JOBS))

struct cluster_options {
	struct address address;
	const char *site; /* a profile to use, whatever the cluster is called */
	bool offline;	  /* ask no scheduler: the profile is all that is known */
	bool lenient;	  /* go on without a profile that cannot be read */
	bool demo;
	const char *replay;	 /* a recording's directory */
	const char *record_into; /* skip the cache, and write a recording here */
	bool fresh;		 /* do not start from the cache */
	bool watching;		 /* a dashboard: it shows old data at once, and polls */
};

enum cluster_mode { CLUSTER_LIVE, CLUSTER_REPLAY, CLUSTER_DEMO, CLUSTER_OFFLINE };

/* The state of one source. */
struct source_status {
	const char *name; /* stable, as "my-jobs" or "storage-home" */
	enum source source;
	bool unused; /* there is nothing to ask it for */
	bool has_data, loading;
	int64_t age_s;	   /* UNKNOWN without data */
	const char *error; /* of the last attempt, or NULL; with data, that data is stale */
	const char *caveat;
	size_t bad_records;
};

struct place {
	const char *name;
	const struct quota *quota; /* NULL until it has been read */
	struct source_status status;
};

struct cluster;

/* Fails on a profile or recording that cannot be read; with no scheduler there are still disks. */
struct cluster *cluster_open(const struct cluster_options *options, struct error *err);
void cluster_close(struct cluster *cluster);
/* The scheduler that OPTIONS would open, for --help. It runs nothing, so it may be NULL. */
const struct adapter *cluster_guess_adapter(const struct cluster_options *options);

enum cluster_mode cluster_mode(const struct cluster *cluster);
/* The stable word that JSON carries, as "offline". */
const char *cluster_mode_name(const struct cluster *cluster);
/* Whether it is the demo or a replay, which have nothing to do with this machine. */
bool cluster_is_recorded(const struct cluster *cluster);
/* Whether a dashboard has it open, so that nothing may wait. */
bool cluster_is_watched(const struct cluster *cluster);
/* Whether this machine's files and users are the cluster's. */
bool cluster_is_here(const struct cluster *cluster);
/* The scheduler's name for it; NULL while that is not known. */
const char *cluster_name(const struct cluster *cluster);
/* The same, but only if an option, an id or a variable chose it from among several. */
const char *cluster_chosen_name(const struct cluster *cluster);
/* What a submission would inherit, ended by NULL; NULL for nothing. */
char *const *cluster_environment(const struct cluster *cluster);
/* What its users call a queue, as "partition". */
const char *cluster_queue_word(const struct cluster *cluster);
/* NULL where no scheduler is installed. */
const struct adapter *cluster_adapter(const struct cluster *cluster);
const struct profile *cluster_profile(const struct cluster *cluster);
/* Why there is no usable scheduler here, or NULL if there is one or it is too soon to say. */
const char *cluster_scheduler_error(const struct cluster *cluster);
/* Where the cache is, and why it cannot be used (NULL if it can). */
const char *cluster_cache_path(const struct cluster *cluster, const char **trouble);

/* The set to fetch for the facts' recent_jobs. */
unsigned cluster_recent_jobs_source(const struct cluster *cluster);

/* These are borrowed until the generation changes. */
struct facts cluster_facts(const struct cluster *cluster);
struct source_status cluster_source_status(const struct cluster *cluster, enum source source);
size_t cluster_place_count(const struct cluster *cluster);
struct place cluster_place(const struct cluster *cluster, size_t index);
/* Changes whenever a snapshot, an error or an answer of the path probe does. */
uint64_t cluster_generation(const struct cluster *cluster);

/* Waits until each of SOURCES has an answer, a signal ends berth, or PATIENCE_MS pass. */
void cluster_fetch(struct cluster *cluster, unsigned sources, int64_t patience_ms);
/* From now on, a query that is too slow is left running, for cluster_finish_queries. */
void cluster_allow_lingering(struct cluster *cluster);
bool cluster_has_unfinished(const struct cluster *cluster);
/* Lets those queries finish into the cache, for up to 30 s. */
void cluster_finish_queries(struct cluster *cluster);
/* Starts what is due of SOURCES, takes in what has come, and returns at once. */
void cluster_poll(struct cluster *cluster, unsigned sources);
/* Polls SOURCES, and returns after any event or TIMEOUT_MS. INPUT_FD may be -1. */
enum wake_reason cluster_wait(struct cluster *cluster, unsigned sources, int input_fd,
			      int64_t timeout_ms);
/* Has SOURCES, and no others, polled as slowly as in an idle dashboard. */
void cluster_slow_down(struct cluster *cluster, unsigned sources);
/* Those of SOURCES that are being read, or are older than AGE_S: for polling less often. */
unsigned cluster_older_than(const struct cluster *cluster, unsigned sources, int64_t age_s);
/* Marks SOURCES as out of date. */
void cluster_expire(struct cluster *cluster, unsigned sources);
/* Polling slows down while this is not called. */
void cluster_note_activity(struct cluster *cluster);
/* The user has submitted or changed a job, so job lists and usage are out of date. */
void cluster_note_action(struct cluster *cluster);

/* Completes the recording, after a cluster_fetch of everything. */
bool cluster_finish_recording(struct cluster *cluster, struct error *err);

#endif
