/* One action on any number of jobs, and what came of it for each. */
#ifndef BERTH_CLUSTER_JOB_BATCH_H
#define BERTH_CLUSTER_JOB_BATCH_H

#include "cluster/job/lookup.h"
#include "cluster/submission.h"

enum fate {
	FATE_DONE,
	FATE_HAD_ENDED,
	FATE_NOT_FOUND,
	FATE_UNSUITED,
	FATE_REFUSED,
	FATE_NOT_SENT,
	FATE_UNKNOWN,
	FATE_COUNT
};

struct target {
	const char *id;
	const char *about; /* as "train, running for 2h"; NULL if the job was not in view */
	int64_t tasks;
	enum fate fate;
	const char *why; /* it was not done */
};

/* It keeps its own copy of all that it is given, and must not move once started. */
struct batch {
	struct arena arena;
	struct action action;
	struct target *targets;
	size_t count, next, first_sent;
	int64_t fates[FATE_COUNT]; /* in tasks */
	struct words commands;	   /* as they were run */
	struct submission *submission;
};

/* Its kind and change, without its jobs. */
struct action action_copy(const struct action *action, struct arena *arena);

void batch_init(struct batch *batch, const struct action *action);
void batch_fini(struct batch *batch);
/* Those that the action does not suit, as running jobs for a hold, are not sent. */
void batch_add_jobs(struct batch *batch, const struct facts *facts, struct job_set jobs);
/* For the scheduler to make what it can of. */
void batch_add_id(struct batch *batch, const char *id);
/* How many tasks would be sent. */
int64_t batch_tasks(const struct batch *batch);
/* Whether work could be lost. */
bool batch_is_destructive(const struct batch *batch);
/* A line for each job that would be sent, up to MOST, and one for the rest. */
struct words batch_preview(const struct batch *batch, size_t most, struct arena *arena);
/* As "Cancel 3 jobs?". */
const char *batch_question(const struct batch *batch, struct arena *arena);

/* Starts it or moves it along. True once it is over. Signals must be being caught. */
bool batch_advance(struct batch *batch, struct cluster *cluster);
/* Gives up: what is under way has an unknown fate, and the rest is not sent. */
void batch_abandon(struct batch *batch);
/* As "299 cancelled, 1 had already ended". */
const char *batch_summary(const struct batch *batch, struct arena *arena);
/* The worst that befell any job; FATE_DONE if all is as was wanted. */
enum fate batch_fate(const struct batch *batch);
/* The stable name that JSON carries. */
const char *fate_name(enum fate fate);

#endif
