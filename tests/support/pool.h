/* A live HTCondor pool (tests/lab/condor-pool), and what it really does with submit files. */
#ifndef BERTH_TESTS_SUPPORT_POOL_H
#define BERTH_TESTS_SUPPORT_POOL_H

#include "base/words.h"
#include "tests/support/test.h"

#define POOL_SCRIPT "tests/lab/condor-pool"

/* Starts one, with the usual machines if MACHINES is NULL; or skips the test. Gives its directory.
 */
const char *pool_start(const char *name, const char *machines);
/* The program's own pool, with no job, its usual settings, and a new directory to work in. */
const char *pool_open(void);
/* A group's teardown: ends every pool. */
int pool_end_all(void **state);
/* Adds SETTINGS to the pool's, until it is next opened. */
void pool_configure(const char *settings);
/* The directory that commands run in. It has run.sh, which sleeps for $1 seconds. */
const char *pool_directory(void);
/* Runs commands of bash as alice, with the functions of tests/support/pool-functions. */
struct ran pool_run(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, for commands that must all succeed. Gives what they print, trimmed. */
const char *pool_output(const char *format, ...) PRINTF_LIKE(1, 2);

/* A submit file, with what berth said of it, and then what the pool did. */
struct pool_trial {
	const char *name;
	const char *verdict;
	bool was_warned; /* of a fault that does not keep it from starting */
	/* Of its worst job: "ran", "held" before it ran, "idle" on the empty pool, or "refused". */
	const char *fate;
};

/* Checks and then submits NAME.sub for each of NAMES. The pool is not told what berth said. */
struct pool_trial *pool_try(struct words names);
/* Whether the verdict is firm, and not borne out. */
bool pool_trial_is_wrong(const struct pool_trial *trial);

#endif
