/* What squeue's and sacct's records of a job have in common. */
#ifndef BERTH_ADAPTER_SLURM_READ_JOB_FIELDS_H
#define BERTH_ADAPTER_SLURM_READ_JOB_FIELDS_H

#include "adapter/slurm/read/recent_jobs.h"
#include "adapter/slurm/read/sacct_slices.h"
#include "base/map.h"
#include "run/query.h"

#define SLURM_SHARD "shard"

/* The first member of the state of a reader that uses these. */
struct job_reading {
	const char *separator;
	struct map strings, allocations; /* users, sizes and the like repeat from job to job */
	struct words accounts;		 /* the user's, once that stage has run */
	size_t first_task;		 /* where in the list the stage of joined_tasks.c began */
	struct sacct_slices slices;
	struct recent_jobs recent;
};

/* A stage that finds the user's accounts. */
bool slurm_plan_my_accounts(struct query *query, struct command_spec *command);
bool slurm_record_my_account(struct query *query, char *text);
/* The stages that follow the user's squeue, in federation.c and joined_tasks.c. */
bool slurm_plan_federation(struct query *query, struct command_spec *command);
enum outcome slurm_finish_federation(struct query *query, const struct command_end *end,
				     struct error *err);
bool slurm_plan_joined_tasks(struct query *query, struct command_spec *command);
enum outcome slurm_finish_joined_tasks(struct query *query, const struct command_end *end,
				       struct error *err);

/* Plans sacct with the blank-separated OPTIONS, and marks that no job's name can forge. */
void slurm_plan_sacct(struct query *query, struct command_spec *command, const char *options);
/* Reads sacct's TimelimitRaw. */
struct limit slurm_read_raw_limit(const char *text);

/* Splits TEXT in place. Returns how many fields it has, or 0 if that is more than MAX. */
size_t slurm_split_job(const struct query *query, char *text, const char **fields, size_t max);
/* The snapshot's one copy of TEXT; NULL for "(null)", "N/A" and the like. */
const char *slurm_shared(struct query *query, const char *text);
/* Sets the state, and returns how the job ended as far as the state tells. */
enum job_end slurm_read_state(struct query *query, struct job *job, const char *text);
/*
 * Reads a list like "cpu=8,mem=32G,node=1", and returns its count of nodes. Without a rate of
 * billing, the job keeps the one that it has.
 */
int64_t slurm_read_job_tres(struct query *query, struct job *job, const char *text);
/* Reads "STATUS:SIGNAL" or a wait status, and with it tells one failure from another. */
void slurm_read_exit(struct job *job, struct job_detail *detail, const char *text);

#endif
