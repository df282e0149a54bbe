/* Asking Slurm how one job was submitted, and what it really had. */
#ifndef BERTH_ADAPTER_SLURM_RESUBMIT_JOB_RECORD_H
#define BERTH_ADAPTER_SLURM_RESUBMIT_JOB_RECORD_H

#include "adapter/job_ops.h"

/*
 * The keys of an origin's record are the fields of squeue and sacct: Command and Comment while the
 * controller knows the job, ReqTRES once the database does, and StdOut, StdErr, Constraints and
 * Reservation from either. DefaultTime is the partition's, in seconds. A key that is absent was not
 * told; an empty value is "none".
 */

/* The id by which the controller knows one job, or the waiting part of an array. */
const char *slurm_job_number(const struct job *job);
/* The amount of RESOURCE that the job asked for; UNKNOWN if the record does not tell. */
int64_t slurm_recorded_amount(const struct job_origin *origin, const char *resource);

/* Members of the table of job_ops. */
enum query_plan slurm_plan_origin_query(const struct facts *facts, const struct job *job,
					const struct job_origin *origin, int attempt,
					struct arena *arena, struct command_spec *command);
void slurm_read_origin_reply(const struct job *job, int attempt, const char *output,
			     struct job_origin *origin, struct arena *arena);

#endif
