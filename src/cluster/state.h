/* What a cluster holds: for cluster.c, which keeps it up to date, and opening.c alone. */
#ifndef BERTH_CLUSTER_STATE_H
#define BERTH_CLUSTER_STATE_H

#include "cluster/cluster.h"
#include "cluster/feed.h"

/* What a change to the queue puts out of date. */
#define WANT_LOAD \
	(WANT(SOURCE_MY_JOBS) | WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_NODES) | WANT(SOURCE_USAGE) | \
	 WANT(SOURCE_TEAM_JOBS))

/* The file of a recording that holds what it needs of the recorder's profile. */
#define RECORDED_PROFILE "site.yaml"

struct cluster {
	struct arena arena;
	enum cluster_mode mode;
	const struct adapter *adapter;
	struct error absence;
	struct viewer viewer;
	struct profile profile;
	bool awaits_name; /* the profile was chosen before the cluster's name was known */
	bool fresh;
	unsigned unhurried;
	struct recording recording;
	struct origin origin;
	struct feed *feeds; /* by source, then one for each place of storage */
	size_t feed_count;
	struct words places;
	uint64_t generation;
	int64_t jitter_percent;		/* keeps a site's dashboards out of step */
	int64_t activity_ms, action_ms; /* steady time */
};

/* Takes up the site's profile once the scheduler has named the cluster. True if it did. */
bool cluster_learn_site(struct cluster *cluster);

#endif
