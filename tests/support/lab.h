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
/* A command of bash that runs COMMAND as USER, in their lab home and with a cache of their own. */
const char *lab_command(const char *lab, const char *user, const char *command);
/* Runs a command of bash in that way. USER may be "root". */
struct ran lab_shell(const char *lab, const char *user, const char *format, ...) PRINTF_LIKE(3, 4);
/* Repeats the command, as root, until it succeeds; fails the test if it never does. */
void lab_await(const char *lab, const char *format, ...) PRINTF_LIKE(2, 3);
/* Cancels every job, waits for the queue to empty, and clears the users' caches. */
void lab_empty(const char *lab);

#endif
