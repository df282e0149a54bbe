/* The job that a scheduler's own command line would submit. */
#ifndef BERTH_SUBMIT_TYPED_JOB_H
#define BERTH_SUBMIT_TYPED_JOB_H

#include "adapter/typed_command.h"
#include "submit/outgoing.h"

/* Whether PROGRAM submits jobs to any scheduler that berth knows. */
bool typed_job_is_command(const char *program);
/*
 * The job of COMMAND, whose script is TEXT, with its options written into that. False, with the
 * reason in ERR as a clause, if berth cannot tell what job it is.
 */
bool typed_job_make(const struct cluster *cluster, const struct typed_command *command,
		    const char *text, size_t length, struct outgoing *job, struct arena *arena,
		    struct error *err);
/* Points RESULT's findings, which are of JOB, at the lines of ORIGINAL; an option gets line 0. */
void typed_job_restore_lines(const struct outgoing *job, const char *original,
			     struct check_result *result, struct arena *arena);

#endif
