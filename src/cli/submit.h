/* Sending a job from the command line, as submit, new and resubmit do. */
#ifndef BERTH_CLI_SUBMIT_H
#define BERTH_CLI_SUBMIT_H

#include "cli/command.h"
#include "cli/review.h"

/* Asks the gate about CHECKED, checks it again if fresh facts are read, and prints the verdict. */
enum gate_answer print_at_gate(struct invocation *call, struct checked *checked, struct gate *gate);
/* Does that, then sends JOB, whose script is CHECKED's, and says what came of it. */
enum exit_code submit_job(struct invocation *call, struct checked *checked, struct outgoing job);
/*
 * Waits for SUBMISSION, says what came of it, frees it, and releases the signals that were caught
 * to start it. BY_VERDICT is the exit code for a job that the gate holds back.
 */
enum exit_code print_submission(struct invocation *call, const struct checked *checked,
				struct submission *submission, enum exit_code by_verdict);
/* The JSON of a submission. */
void print_outcome(struct invocation *call, const struct checked *checked, const char *outcome,
		   const struct action_result *result);

/* connect.c: what a submission does next if the job is a notebook. */
extern const struct command connect_command;

/* If SCRIPT has a server, waits for it as the job ID, and prints how to reach it. */
void connect_after_submission(struct invocation *call, const char *script, const char *id);

#endif
