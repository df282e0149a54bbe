/*
 * A long span of accounting, asked for in slices where slurmdbd.conf has MaxQueryTimeRange. No
 * command shows users that setting, so shorter slices are tried until one is taken.
 */
#ifndef BERTH_ADAPTER_SLURM_READ_SACCT_SLICES_H
#define BERTH_ADAPTER_SLURM_READ_SACCT_SLICES_H

#include "run/query.h"

/* Zeroed, it asks for the whole span at once. */
struct sacct_slices {
	int64_t width_s;
	int64_t done_s; /* of the span, from its start */
	bool database_hides_jobs;
};

/* The query's state must start with a struct job_reading. */

/* sacct's --starttime and --endtime for the next slice from the list's since_s on. */
const char *sacct_slice_options(struct query *query);
/* Has the stage repeated until the span is read. */
enum outcome sacct_finish_slice(struct query *query, const struct command_end *end,
				struct error *err);
bool sacct_span_was_too_wide(const struct command_end *end);

#endif
