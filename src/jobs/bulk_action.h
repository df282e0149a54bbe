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

enum batch_stage {
	BATCH_NEW,
	BATCH_READING,
	BATCH_ASKING, /* until batch_confirm */
	BATCH_REREADING,
	BATCH_SENDING,
	BATCH_OVER,
};

/* It keeps its own copy of all that it is given, and must not move once started. */
struct batch {
	struct arena arena;
	enum batch_stage stage;
	struct action action;
	struct selection selection;
	struct filter filter;
	unsigned reading, read; /* the sources that it waits for; and all that it has asked for */
	const char *cluster;	/* the name to show, where the user has several; or NULL */
	const char *complaint;	/* why nothing was chosen, or NULL */
	bool is_unread;		/* that is since the queue could not be read */
	struct targets targets;
	size_t next, first_sent;
	int64_t fates[FATE_COUNT]; /* in tasks */
	struct words commands;	   /* as they were run */
	struct submission *submission;
};

/* Its kind and change, without its jobs. */
struct action action_copy(const struct action *action, struct arena *arena);

void batch_init(struct batch *batch, const struct action *action);
void batch_fini(struct batch *batch);
/* Says what it is for, once. With a filter that is refused, the batch is over. */
void batch_select(struct batch *batch, const struct selection *selection);
/* The same for a fix to the viewer's waiting JOBS: one that has started by then is left alone. */
void batch_add_jobs(struct batch *batch, const struct facts *facts, struct job_set jobs);

/*
 * Starts it or moves it along. True once it asks or is over; until then, the caller polls the
 * sources in READING and waits for children. Signals must be being caught.
 */
bool batch_advance(struct batch *batch, struct cluster *cluster);
/* Lets it go on. If the user was asked, time has passed, and so the queue is read again. */
void batch_confirm(struct batch *batch, struct cluster *cluster, bool was_asked);
/* Gives up: what is under way has an unknown fate, and the rest is not sent. */
void batch_abandon(struct batch *batch);

/* A line for each job that would be sent, up to MOST, and one for the rest. */
struct words batch_preview(const struct batch *batch, size_t most, struct arena *arena);
/* As "Cancel 3 jobs?". */
const char *batch_question(const struct batch *batch, struct arena *arena);
/* As "299 cancelled, 1 had already ended". */
const char *batch_summary(const struct batch *batch, struct arena *arena);
/* The worst that befell any job; FATE_DONE if all is as was wanted. */
enum fate batch_fate(const struct batch *batch);
/* The stable name that JSON carries. */
const char *fate_name(enum fate fate);

#endif
