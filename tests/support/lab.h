/* Real, throw-away Slurm clusters. Each is started once for a run, and ended by tests/run. */
#ifndef BERTH_TESTS_SUPPORT_LAB_H
#define BERTH_TESTS_SUPPORT_LAB_H

#include "tests/support/test.h"

/* Skips the test where no lab can be had. */
void lab_require(void);
/*
 * The directory of the lab for SITE, a name in tests/lab/sites or a profile's path. Skips the
 * test where no lab can be had. A test that changes a lab's settings puts them back.
 */
const char *lab_open(const char *site);
/* Ends a lab that no other test uses. */
void lab_close(const char *lab);
/* The release of Slurm that labs run, as 2205. */
int lab_release(void);
/* A command of bash that runs COMMAND as USER, in their lab home and with a cache of their own. */
const char *lab_command(const char *lab, const char *user, const char *command);
/* Runs a command of bash in that way. USER may be "root". */
struct ran lab_shell(const char *lab, const char *user, const char *format, ...) PRINTF_LIKE(3, 4);
/* As lab_shell, for COMMAND's words between blanks; with no shell, it costs a tenth as much. */
struct ran lab_run(const char *lab, const char *user, const char *command);
/* Repeats the command, as root, until it succeeds; fails the test if it never does. */
void lab_await(const char *lab, const char *format, ...) PRINTF_LIKE(2, 3);
/* Waits until squeue, given OPTIONS such as "-u alice" or "", answers and lists no job. */
void lab_await_no_jobs(const char *lab, const char *options);
/* Waits until accounting has the whole of job ID: its name and user, its end, and its steps' ends.
 */
void lab_await_record(const char *lab, const char *id);
/* How long Slurm's commands wait for a controller that is down or frozen; 0 puts the lab's back. */
void lab_set_timeout(const char *lab, int seconds);
/* Cancels every job, waits for the queue to empty, and clears the users' caches. */
void lab_empty(const char *lab);
/*
 * Calls WORK with each index below COUNT, each in a child of its own and AT_ONCE at a time, since
 * a lab mostly waits. Gives each child SIZE zeroed bytes for its results, and returns them all.
 * *FAILED is how many children did not get to their end.
 */
void *lab_side_by_side(size_t count, size_t at_once, size_t size,
		       void (*work)(size_t index, void *results), size_t *failed);

#endif
