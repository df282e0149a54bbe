/*
 * One action on any number of jobs. The command line and the dashboard both go this way: read the
 * queue afresh, choose, ask if work could be lost, read again, send, and tell what came of each.
 */
#ifndef BERTH_JOBS_BULK_ACTION_H
#define BERTH_JOBS_BULK_ACTION_H

#include "jobs/targets.h"
#include "submit/submission.h"

/* Which jobs the user asked for. */
struct selection {
	struct words ids;    /* of jobs, arrays, tasks or ranges of tasks; none for all */
	const char *filter;  /* that they must also fit, or NULL */
	enum filter_use use; /* FILTER_TO_LOOK if the ids are of rows that it showed */
	bool any_user;	     /* from everyone's jobs, not only the viewer's */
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
	struct selection selection;
	struct filter filter;
	unsigned reading, read; /* the sources that it waits for; and all that it has asked for */
	const char *cluster;	/* the name to show, where the user has several; or NULL */
	const char *error_text; /* why nothing was chosen, or NULL */
	bool is_unread;		/* that is since the queue could not be read */
	struct targets targets;
	size_t next, first_sent;
	int64_t fates[STATUS_COUNT]; /* in tasks */
	struct words commands;	     /* as they were run */
	struct submission *submission;
};

/* Its kind and change, without its jobs. */
struct action action_copy(const struct action *action, struct arena *arena);

void bulk_init(struct bulk_action *batch, const struct action *action);
void bulk_fini(struct bulk_action *batch);
/* Says what it is for, once. With a filter that is refused, the batch is over. */
void bulk_select(struct bulk_action *batch, const struct selection *selection);
/* The same for a fix to the viewer's waiting JOBS: one that has started by then is left alone. */
void bulk_add_jobs(struct bulk_action *batch, const struct facts *facts, struct job_set jobs);

/*
 * Starts it or moves it along. True once it asks or is over; until then, the caller polls the
 * sources in READING and waits for children. Signals must be being caught.
 */
bool bulk_advance(struct bulk_action *batch, struct cluster *cluster);
/* Lets it go on. If the user was asked, time has passed, and so the queue is read again. */
void bulk_confirm(struct bulk_action *batch, struct cluster *cluster, bool was_asked);
/* Gives up: what is under way has an unknown fate, and the rest is not sent. */
void bulk_abandon(struct bulk_action *batch);

/* A line for each job that would be sent, up to MOST, and one for the rest. */
struct words bulk_preview(const struct bulk_action *batch, size_t most, struct arena *arena);
/* As "Cancel 3 jobs?". */
const char *bulk_question(const struct bulk_action *batch, struct arena *arena);
/* As "299 cancelled, 1 had already ended". */
const char *bulk_summary(const struct bulk_action *batch, struct arena *arena);
/* The worst that befell any job; STATUS_DONE if all is as was wanted. */
enum action_status bulk_status(const struct bulk_action *batch);
/* The stable name that JSON carries. */
const char *action_status_name(enum action_status fate);

#endif
