/* berth's own copies of the jobs that it has submitted: a private file for each, in the home. */
#ifndef BERTH_SUBMIT_KEPT_STORE_H
#define BERTH_SUBMIT_KEPT_STORE_H

#include "adapter/job_ops.h"
#include "base/map.h"
#include "run/task.h"

/* Past either limit, the oldest are deleted. */
enum { KEPT_MAX_JOBS = 5000, KEPT_MAX_BYTES = 32 << 20 };

struct kept_job {
	const char *id;
	const char *scheduler, *cluster, *user; /* the cluster's name may be NULL */
	const char *transport;			/* as "ssh login1"; NULL for this machine */
	const char *name;			/* may be NULL */
	const char *command;			/* its words, with a blank between them */
	const char *form; /* the composer's, as draft_to_yaml gave it; or NULL */
	struct sent_job sent;
	int64_t sent_s, answered_s; /* by this machine's clock */
};

/* It waits some seconds at most, and fewer IN_HASTE. Signals must be being caught. */
bool kept_save(const struct kept_job *kept, bool in_haste, struct error *err);

struct kept_query {
	/* Whose and where. Without an id, it asks for the latest 200, less their scripts. */
	struct kept_job here;
	const struct map *unwanted; /* the numbers of jobs to leave out; or NULL */
};

/* It starts zeroed, and must not move while it runs. */
struct kept_reading {
	struct task task;
	struct arena arena;
	struct kept_job *jobs; /* the latest first; those of the last answer, until the next */
	size_t count;
	const char *trouble; /* why they could not be read, or NULL */
};

void kept_read_start(struct kept_reading *reading, const struct kept_query *query);
/* Returns at once; true unless it is still under way. children_wait moves it along. */
bool kept_read_advance(struct kept_reading *reading);
void kept_reading_fini(struct kept_reading *reading);

#endif
