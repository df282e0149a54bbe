/* From the jobs that a user asks for to the ids that an action is sent with. No I/O. */
#ifndef BERTH_JOBS_TARGETS_H
#define BERTH_JOBS_TARGETS_H

#include "adapter/adapter.h"
#include "jobs/filter.h"
#include "model/job_lookup.h"

/* The most tasks to list one by one, so that a command line stays short enough. */
enum { MAX_LISTED_TASKS = 4000 };

enum action_status {
	STATUS_DONE,
	STATUS_HAD_ENDED,
	STATUS_NOT_FOUND,
	STATUS_UNSUITED,
	STATUS_REFUSED,
	STATUS_NOT_SENT,
	STATUS_UNKNOWN,
	STATUS_COUNT
};

/* A job, some tasks of an array, or a whole array. It points into no snapshot. */
struct target {
	const char *id;
	const char *about; /* as "train, running for 2h"; NULL if the job was not in the list */
	int64_t tasks;
	enum action_status status;
	const char *why;     /* if it was not done */
	int64_t done_tasks;  /* the tasks that were sent and gave no error */
	bool is_whole_array; /* whose tasks may come and go */
	bool was_waiting;    /* so there was no work to lose */
	bool started_unseen; /* since the user was asked about it */
	int64_t elapsed_s;   /* this and WALL_S are set only for a listed job */
	struct limit wall_s;
};

struct targets {
	struct target *items;
	size_t count;
	int64_t in_doubt; /* tasks that were left out since they fit the filter only in part */
};

/* What targets are chosen by, and from. */
struct target_query {
	const struct action *action;
	struct words ids; /* none for all of the list */
	const struct filter *filter;
	enum filter_use use;
	const struct job_list *list; /* NULL if it could not be read */
	bool list_has_gaps;	     /* so an array may have tasks that it does not show */
	const char *user;
	const struct job_ops *ops; /* or NULL */
	/* For the ids that LIST lacks; either may be NULL. */
	const struct job_list *history, *all_jobs;
};

/* Each task once. An id that the list does not have is left for the scheduler to judge. */
struct targets targets_choose(const struct target_query *query, struct arena *arena);
/* Whether any of the query's ids is not in its list. */
bool targets_lack_ids(const struct target_query *query);
/* CONFIRMED, as they stand in a newer list. No task is added; those that have changed drop out. */
struct targets targets_recheck(const struct target_query *query, struct targets confirmed,
			       struct arena *arena);
/* Whether it is still to be sent. */
bool target_is_due(const struct target *target);
bool target_may_lose_work(const struct target *target, const struct action *action);
/* Its size on a command line, in tasks, if a scheduler needs them listed one by one. */
int64_t target_listed_tasks(const struct target *target);

#endif
