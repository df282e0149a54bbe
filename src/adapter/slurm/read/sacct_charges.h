/* What the readers of other people's jobs share. The state starts with a struct job_reading. */
#ifndef BERTH_ADAPTER_SLURM_READ_SACCT_CHARGES_H
#define BERTH_ADAPTER_SLURM_READ_SACCT_CHARGES_H

#include "run/query.h"

/* Whether the query has a span, and that is of the user's jobs alone. */
bool sacct_span_is_own(const struct query *query);
/* A stage that finds whether the database hides other users' jobs. */
bool sacct_plan_privacy(struct query *query, struct command_spec *command);
bool sacct_record_privacy(struct query *query, char *text);
/* An empty list stands for any. */
void sacct_add_owners(struct query *query, struct command_spec *command, struct words users,
		      struct words accounts);
/* As sacct_finish_slice, for jobs that are to be added up. */
enum outcome sacct_finish_charges(struct query *query, const struct command_end *end,
				  struct error *err);

#endif
