/* What one source said at one time, and the set of them that rules are handed. */
#ifndef BERTH_MODEL_SNAPSHOT_H
#define BERTH_MODEL_SNAPSHOT_H

#include "base/arena.h"
#include "model/budget.h"
#include "model/credits.h"
#include "model/job.h"
#include "model/node.h"
#include "model/policy.h"
#include "model/queue.h"
#include "model/quota.h"
#include "model/settings.h"

/* Sources are fetched apart, since they change at different rates and fail apart. */
enum source {
	SOURCE_SETTINGS,
	SOURCE_MY_JOBS,
	SOURCE_ALL_JOBS,
	SOURCE_NODES,
	SOURCE_QUEUES,
	SOURCE_LIMITS,
	SOURCE_USAGE,
	SOURCE_MEMBERS,	     /* the usage of each member of the viewer's accounts */
	SOURCE_HISTORY,	     /* the viewer's jobs that ended lately, with their details */
	SOURCE_TEAM_HISTORY, /* the same for everyone in the viewer's accounts */
	SOURCE_PAST_JOBS,    /* those of the viewer's accounts that ran lately */
	SOURCE_RECENT_JOBS,  /* a bounded sample of the viewer's latest, ended or not */
	SOURCE_TEAM_JOBS,    /* the team's, since its start */
	SOURCE_BALANCE,	     /* from here on, they are not the scheduler's */
	SOURCE_STORAGE,	     /* one snapshot for each place */
	SOURCE_COUNT
};

struct snapshot {
	struct arena arena; /* owns all that the snapshot points to */
	int64_t taken_ms;
	size_t bad_records;
	const char *caveat; /* what is missing from a partial snapshot, or NULL */
	int holders;
	union {
		struct settings settings;
		struct job_list jobs;
		struct inventory inventory;
		struct queue_list queues;
		struct policy policy;
		struct usage usage;
		struct budget_list balances;
		struct quota quota;
	};
};

struct snapshot *snapshot_new(void);
/* Keeps SNAPSHOT, which may be NULL, alive until one more snapshot_free. */
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Whose view of the cluster this is. */
struct user {
	const char *name;
	int64_t uid;
	struct words groups; /* may be left empty while no queue asks for a group */
	const char *home;    /* as the password database has it; NULL on another machine */
};

/* A NULL member could not be read. No pointer into these outlives one event. */
struct facts {
	const struct user *viewer;
	int64_t now_s;
	const struct settings *settings;
	const struct job_list *my_jobs, *all_jobs, *history, *team_history, *past_jobs, *team_jobs;
	const struct job_list *recent_jobs; /* oldest first; the history, for want of a sample */
	const struct inventory *inventory;
	const struct queue_list *queues;
	const struct policy *policy;
	const struct usage *usage, *members;
	const struct budget_list *balances; /* by the site's own command or file */
	const struct credit_rates *credits; /* NULL unless the site publishes such rates */
	struct words setup;	/* the shell lines that a job at this site starts with */
	int64_t minutes_per_su; /* 0 for the scheduler's usual */
};

#endif
