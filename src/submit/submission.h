/* Sending one job, or one action on jobs, to the scheduler, once. */
#ifndef BERTH_SUBMIT_SUBMISSION_H
#define BERTH_SUBMIT_SUBMISSION_H

#include "submit/outgoing.h"

struct submission;

/*
 * Takes JOB, which it copies, through the gate, sends it, and keeps a copy. Signals must be being
 * caught. On a recording nothing is sent, and the result says so.
 */
struct submission *submission_send(struct cluster *cluster, const struct outgoing *job);
/* The same for an action on jobs. ACTION's jobs and change must last as long as the submission. */
struct submission *submission_start(struct cluster *cluster, const struct action *action);
/* Whether it was not sent because the job cannot run. */
bool submission_was_held_back(const struct submission *submission);
/* NULL while it is under way; children_wait and cluster_wait move it along. */
const struct action_result *submission_result(struct submission *submission);
/* Waits for the result. A signal that ends berth leaves the outcome unknown. */
const struct action_result *submission_await(struct submission *submission);
/* The outcome, and what to do next, in sentences. */
const char *submission_describe(const struct action_result *result, struct arena *arena);
/* What was run, as a shell would take it; NULL if nothing was. */
const char *submission_command(const struct submission *submission);
void submission_free(struct submission *submission);

/* The latest commands by which this process has changed the queue, a line for each. */
const char *submission_journal(void);
/* Adds one that was run in some other way, and returns it as a shell would take it. */
const char *submission_note(struct words argv, struct arena *arena);

#endif
