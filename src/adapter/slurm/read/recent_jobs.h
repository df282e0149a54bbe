/*
 * Stages that choose a bounded sample of the user's latest jobs. sacct has no option for "the
 * last N", so it is asked for ever older windows, without steps, until it has listed enough.
 */
#ifndef BERTH_ADAPTER_SLURM_READ_RECENT_JOBS_H
#define BERTH_ADAPTER_SLURM_READ_RECENT_JOBS_H

#include "run/query.h"

enum { MAX_RECENT_JOBS = 200 };

struct recent_job {
	uint64_t kind; /* a hash of its name, partition, QOS, account and time limit */
	int64_t submit_s, number;
	char id[48];
};

struct recent_jobs {
	struct recent_job *items;
	size_t count, listed, window;
	int halvings; /* of the window, for MaxQueryTimeRange */
};

/* The query's state must start with a struct job_reading. */
bool recent_jobs_plan(struct query *query, struct command_spec *command);
bool recent_jobs_record(struct query *query, char *text);
enum outcome recent_jobs_finish(struct query *query, const struct command_end *end,
				struct error *err);
/* The ids of the sample, joined by commas. */
const char *recent_jobs_ids(const struct recent_jobs *recent, struct arena *arena);

#endif
