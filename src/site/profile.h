/* What no scheduler can tell about a site; off the cluster, all that is known of it. */
#ifndef BERTH_SITE_PROFILE_H
#define BERTH_SITE_PROFILE_H

#include "model/credits.h"
#include "model/filter_rules.h"
#include "site/places.h"
#include "site/published.h"
#include "site/team.h"

enum { PROFILE_FORMAT = 1 };

/* What a text member lacks is NULL. */
struct profile {
	const char *name;
	const char *title, *about, *url, *network;
	const char *login_host;	    /* the name by which ssh reaches it from outside */
	const char *scheduler;	    /* as written; adapter_of_profile checks it */
	const char *scheduler_line; /* where, as "site.yaml:3" */
	struct words advice;
	struct words setup; /* shell lines that a job there starts with */
	struct words sources;
	struct words files;	/* that it was made from, the earliest first */
	int64_t poll_floor_s;	/* 0 if there is none */
	int64_t minutes_per_su; /* 0 for the scheduler's usual */
	bool forbids_dry_runs;
	bool forbids_recent_waits; /* the query of everyone's jobs that forecasts draw on */
	struct filter_rules filter;
	const struct credit_rates *credits;
	struct published published;
	struct site_storage storage;
	struct team_list teams;
	struct balance_source balance;
};

struct profile profile_empty(void);
/* Lays DOC over PROFILE, which then points into DOC's arena. USER is whose paths are meant. */
bool profile_add_layer(struct profile *profile, struct document *doc, const char *user);
/* The teams that DOC sets up by itself, whatever lies under it. */
bool profile_read_teams(struct team_list *teams, struct document *doc);
/* Whether DOC, which is valid, is a team file and nothing more. */
bool profile_holds_only_teams(const struct document *doc);
/* What PROFILE would have berth or a job run, each as a line for a shell. */
struct words profile_commands(const struct profile *profile, struct arena *arena);

/* Parts of profile_add_layer. Each replaces its member of PROFILE, if DOC has that key. */
void profile_read_credits(struct profile *profile, struct document *doc);
void profile_read_filter(struct profile *profile, struct document *doc);

#endif
