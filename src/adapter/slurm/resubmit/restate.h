/* A job as one script, from its submit line, its script and what it really had. */
#ifndef BERTH_ADAPTER_SLURM_RESUBMIT_RESTATE_H
#define BERTH_ADAPTER_SLURM_RESUBMIT_RESTATE_H

#include "adapter/slurm/resubmit/submit_line.h"

/* Members of the table of job_ops. */
struct words slurm_script_paths(const struct job *job, const struct job_origin *origin,
				struct arena *arena);
struct restated slurm_restate(const struct facts *facts, const struct job *job,
			      const struct job_origin *origin, char *const *environment,
			      struct arena *arena);
const char *slurm_embed(const char *text, struct words arguments, const char *directory,
			struct arena *arena);

/* The pattern that the job was given for a log, or NULL. */
const char *slurm_log_pattern(const struct job *job, const struct job_origin *origin,
			      enum option_id id, struct arena *arena);

/* For restate.c, restate_line.c and restate_record.c. */

/* The parse of the submit line that best fits the job's record. */
struct settled_line {
	struct submit_line line;
	const char *script; /* NULL if it is not to be found, or could be one of several */
	const struct script_file *file;
	const char *submit_directory; /* NULL if --chdir hides it */
	const char *doubt;
};

/* JOB, with the name that it was given rather than the one that the database has. */
struct job slurm_with_true_name(const struct job *job, const struct job_origin *origin,
				struct arena *arena);
struct settled_line slurm_settle_line(const struct job *job, const struct job_origin *origin,
				      struct arena *arena);
/* Sets that option in the script, replacing any conflicting one; or raises a doubt. */
void restated_set(struct restated *restated, struct given_option given, struct arena *arena);
/* Keeps the first doubt. */
void restated_doubt(struct restated *restated, struct arena *arena, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Compares the script with the job's record, and corrects it or raises a doubt. */
void restated_check_record(struct restated *restated, const struct facts *facts,
			   const struct job *job, const struct job_origin *origin,
			   struct arena *arena);

#endif
