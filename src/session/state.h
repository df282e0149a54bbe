/* What a cluster holds: only for the files that open it, reach it and keep it up to date. */
#ifndef BERTH_SESSION_STATE_H
#define BERTH_SESSION_STATE_H

#include "run/remote.h"
#include "session/cluster.h"
#include "session/poller.h"

/* The file of a recording that holds what it needs of the recorder's profile. */
#define RECORDED_PROFILE "site.yaml"

/* Of a site with several clusters. */
struct multi_cluster {
	struct words listed;	     /* by -M, or by a variable */
	const char *chosen;	     /* the one of them that is open, or NULL */
	const char *submit_to;	     /* where a submission is sent, or NULL */
	const char *for_submissions; /* a list that applies to submissions only, or NULL */
	bool has_variables;	     /* one is set that would send a job elsewhere */
};

struct cluster {
	struct arena arena;
	enum cluster_mode mode;
	const struct adapter *adapter;
	struct error scheduler_error;
	struct user user;
	struct remote remote;
	struct multi_cluster multi;
	const char *transport, *host_name; /* either may be NULL */
	char *const *environment;	   /* if not this process's own, as over ssh */
	struct fetch *other_clusters_fetch;
	struct snapshot *other_clusters;
	struct dry_runs *dry_runs; /* NULL until one is asked for */
	struct memo *memo;
	struct profile profile;
	bool awaits_name;	/* the profile was chosen before the cluster's name was known */
	int64_t fresh_since_ms; /* wall time of --fresh; 0 without it */
	unsigned slowed_sources;
	struct recording recording;
	struct origin origin;
	struct poller *pollers; /* by source, then one for each filesystem */
	size_t poller_count;
	struct words places;
	uint64_t generation;
	int64_t jitter_percent;		/* keeps a site's dashboards out of step */
	int64_t activity_ms, action_ms; /* steady time */
};

/* Sets the transport to the cluster at ADDRESS, its user, its scheduler and its cache. */
bool cluster_connect(struct cluster *cluster, const struct address *address, struct error *err);
/* Chooses one of the clusters in LIST; if that is NULL, of those in the scheduler's variable. */
bool cluster_choose_listed(struct cluster *cluster, const char *list, struct error *err);
/* How old the snapshot of POLLER may be just now, while SOURCES are being polled. */
int64_t polling_floor_max_age_ms(const struct cluster *cluster, const struct poller *poller,
				 unsigned sources);

/* SUBJECT is the part of the profile that its query depends on, or NULL. The others may move. */
struct poller *cluster_add_poller(struct cluster *cluster, const char *name, enum source source,
				  const struct reader *reader, const char *subject);
/* Those from FIRST on, which include every place's. */
void cluster_drop_pollers(struct cluster *cluster, enum source first);
/* Has SOURCE_TEAM_JOBS read in slices, where it can be. */
void cluster_follow_teams(struct cluster *cluster);
/* Loads the site's profile once the scheduler has named the cluster. True if it did. */
bool cluster_learn_site(struct cluster *cluster);

#endif
