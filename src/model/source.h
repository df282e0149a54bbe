/* The sources that berth reads, and the facts that they fill. */
#ifndef BERTH_MODEL_SOURCE_H
#define BERTH_MODEL_SOURCE_H

#include "base/words.h"

#include <stdint.h>

/*
 * Each is read by itself, since they change at different rates and fail separately. A source comes
 * after those that it depends on.
 */
enum source {
	SOURCE_SETTINGS,
	SOURCE_MY_JOBS,
	SOURCE_ALL_JOBS,
	SOURCE_NODES,
	SOURCE_QUEUES,
	SOURCE_LIMITS,
	SOURCE_USAGE,
	SOURCE_MEMBERS,	     /* the usage of each member of the user's accounts */
	SOURCE_HISTORY,	     /* the user's jobs that ended recently, with their details */
	SOURCE_TEAM_HISTORY, /* the same for everyone in the user's accounts */
	SOURCE_PAST_JOBS,    /* the recent charges to the user's accounts */
	SOURCE_RECENT_JOBS,  /* a sample of the user's latest jobs, ended or not */
	SOURCE_SPAN,	     /* the jobs of the period that cluster_choose_span names */
	SOURCE_WAITS,	     /* everyone's jobs that started lately, to forecast by */
	SOURCE_FAIR_SHARE,   /* the user's, in each of their accounts */
	SOURCE_TEAM_JOBS,    /* the team's jobs, since its start */
	SOURCE_BALANCE,	     /* from here on, the scheduler is not asked */
	SOURCE_STORAGE,	     /* one snapshot for each filesystem */
	SOURCE_COUNT
};

/* A set of sources. */
#define WANT(source) (1U << (source))
#define WANT_EVERYTHING (WANT(SOURCE_COUNT) - 1)

/* Which member of a snapshot a source fills. */
enum source_content {
	CONTENT_SETTINGS,
	CONTENT_JOBS,
	CONTENT_INVENTORY,
	CONTENT_QUEUES,
	CONTENT_POLICY,
	CONTENT_USAGE,
	CONTENT_BALANCES,
	CONTENT_QUOTA,
};

struct source_spec {
	const char *name;  /* stable: in JSON, and its file in a cache or recording */
	const char *title; /* in a sentence; NULL where the cluster has its own word */
	/* How long an answer is reused. berth-admin(7) promises these figures. */
	int64_t command_s, dashboard_s;
	enum source_content content;
	size_t fact_offset; /* of its member of struct facts; storage has none */

	unsigned narrowed_by;	/* sources to read first, which let it ask for less */
	bool changes_with_jobs; /* it is out of date once a job is submitted or changed */
	bool fails_offline;	/* other sources are just unused there */
	int display_rank;	/* the dashboard shows the age of the lowest in use; 0 for never */
};

extern const struct source_spec source_specs[SOURCE_COUNT];

/* Whose view of the cluster this is. */
struct user {
	const char *name;
	int64_t uid;
	struct words groups; /* may be left empty while no queue asks for a group */
	const char *home;    /* as the password database has it; NULL on another machine */
};

/* What the rules are given. A NULL member could not be read. No pointer outlives one event. */
struct facts {
	const struct user *user;
	int64_t now_s;
	const struct settings *settings;
	const struct job_list *span_jobs;
	const struct job_list *my_jobs, *all_jobs, *history, *team_history, *past_jobs, *team_jobs;
	const struct job_list *recent_jobs; /* oldest first; the history if there is no sample */
	const struct job_list *waits;	    /* each was submitted when it became free to start */
	const struct usage *fair_shares;
	const struct inventory *inventory;
	const struct queue_list *queues;
	const struct policy *policy;
	const struct usage *usage, *members;
	const struct budget_list *balances; /* from the site's own command or file */
	const struct credit_rates *credits; /* NULL unless the site publishes such rates */
	struct words setup;	/* the shell lines that a job at this site starts with */
	int64_t minutes_per_su; /* 0 for the scheduler's default */
};

/* The teams' jobs are all the user's own, from a database that would not say if it hid the rest. */
bool team_jobs_could_be_hidden(const struct facts *facts);

#endif
