/* A job about to be submitted: how it is checked, and the environment of its command. */
#ifndef BERTH_SUBMIT_OUTGOING_H
#define BERTH_SUBMIT_OUTGOING_H

#include "advice/advice.h"
#include "submit/gate.h"

struct outgoing {
	/* A NULL directory is the present one. Its variables count only for a rerun. */
	struct sent_job job;
	size_t length;	  /* of the script, if it holds NUL bytes; else it may be left 0 */
	const char *form; /* the composer's, as draft_to_yaml gives it; or NULL */
	bool is_rerun;	  /* the job's variables take the place of this shell's option variables */
	/* An interactive job's command. It only passes the gate; the caller then runs it. */
	struct words command;
	int64_t within_s; /* for a dry run, as in an action */
	struct gate gate;
};

struct outgoing outgoing_copy(const struct outgoing *job, struct arena *arena);
/* What JOB would be sent with, ended by NULL; NULL for nothing. */
char *const *outgoing_environment(const struct cluster *cluster, const struct outgoing *job,
				  struct arena *arena);
/* Gives COMMAND the directory and the variables of JOB. */
void outgoing_prepare_step(const struct cluster *cluster, const struct outgoing *job,
			   struct command_spec *command, struct arena *arena);
/* A checker with the variables that JOB would be sent with. */
struct checker outgoing_checker(const struct cluster *cluster, const struct outgoing *job,
				struct arena *arena);
/* Checks JOB. DRY_RUN may be NULL. */
struct review outgoing_review(const struct cluster *cluster, const struct outgoing *job,
			      const struct dry_run *dry_run, struct arena *arena);

#endif
