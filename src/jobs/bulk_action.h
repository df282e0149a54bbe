/*
 * One action on any number of jobs, for the command line and the dashboard: read the
 * queue, choose the jobs, ask if work could be lost, read again, send, and report on each
 * job.
 */
#ifndef BERTH_JOBS_BULK_ACTION_H
#define BERTH_JOBS_BULK_ACTION_H

#include "jobs/targets.h"
#include "submit/submission.h"

/* Which jobs the user asked for. */
struct job_selection {
	struct words ids;    /* of jobs, arrays, tasks or ranges of tasks; none for all */
	const char *filter;  /* that they must also fit, or NULL */
	enum filter_use use; /* FILTER_TO_LOOK if the ids are of rows that it showed */
	bool any_user;	     /* from everyone's jobs, not only the user's */
};

enum bulk_stage {
	BULK_NEW,
	BULK_READING,
	BULK_ASKING, /* until bulk_confirm */
	BULK_REREADING,
	BULK_SENDING,
	BULK_OVER,
};

/* It keeps its own copy of all that it is given, and must not move once started. */
struct bulk_action {
	struct arena arena;
	enum bulk_stage stage;
	struct action action;
	bool changes_first, is_changing; /* a release, of jobs that are given the action's change */
	struct job_selection selection;
	struct filter filter;
	unsigned reading, read; /* the sources that it waits for; and all that it has asked for */
	const char *cluster;	/* the name to show, where the user has several; or NULL */
	const char *error_text; /* why nothing was chosen, or NULL */
	bool is_unread;		/* because the queue could not be read */
	struct targets targets;
	size_t next, first_sent;
	int64_t status_counts[STATUS_COUNT]; /* in tasks */
	struct words commands;		     /* as they were run */
	struct submission *submission;
};

/* Copies the kind and the change, but not the jobs. */
struct action action_copy(const struct action *action, struct arena *arena);

/* A release with a change of memory, disk or time makes that change first. */
void bulk_init(struct bulk_action *bulk, const struct action *action);
void bulk_fini(struct bulk_action *bulk);
/* Chooses the jobs; call it once. A malformed filter ends the action. */
void bulk_select(struct bulk_action *bulk, const struct job_selection *selection);
/* The same for a fix to the user's waiting JOBS: one that has started by then is left alone. */
void bulk_add_jobs(struct bulk_action *bulk, const struct facts *facts, struct job_set jobs);

/*
 * Starts it or moves it along. True once it asks or is over; until then, the caller polls the
 * sources in READING and waits for children. Signals must be being caught.
 */
bool bulk_advance(struct bulk_action *bulk, struct cluster *cluster);
/* Continues. If the user was asked, time has passed, so the queue is read again. */
void bulk_confirm(struct bulk_action *bulk, struct cluster *cluster, bool was_asked);
/* Stops. What was being sent has an unknown outcome, and the rest is not sent. */
void bulk_abandon(struct bulk_action *bulk);

/* A line for each job that would be sent, up to MAX, and one for the rest. */
struct words bulk_preview(const struct bulk_action *bulk, size_t max, struct arena *arena);
/* As "Cancel 3 jobs?". */
const char *bulk_question(const struct bulk_action *bulk, struct arena *arena);
/* As "299 cancelled, 1 had already ended". */
const char *bulk_summary(const struct bulk_action *bulk, struct arena *arena);
/* The worst status of any job; STATUS_DONE if all succeeded. */
enum action_status bulk_status(const struct bulk_action *bulk);
/* The stable name that JSON carries. */
const char *action_status_name(enum action_status status);

#endif
