/* The checker on the recorded labs of tests/fixtures/checker/sites, for tests that need no Slurm.
 */
#ifndef BERTH_TESTS_SUPPORT_RECORDED_H
#define BERTH_TESTS_SUPPORT_RECORDED_H

#include "advice/review.h"
#include "tests/support/test.h"

#define CHECKER_FIXTURES "tests/fixtures/checker"

/* The directory of a copy of SITE's recording, in which COMMAND of bash has been run. */
const char *recorded_copy(const char *site, const char *command);
/* SITE is a lab's name or such a directory. The checker lasts as long as the program. */
struct checker recorded_checker(const char *site);
struct checker recorded_with(const char *site, const char *command);

/* A script with a directive for each line of OPTIONS. */
const char *script_with(const char *options);
struct check_result result_of(const struct checker *checker, const char *script);
/* For a script with OPTIONS that a dry run has accepted in PARTITION. CHECKER keeps that answer. */
struct check_result result_accepted_in(struct checker *checker, const char *partition,
				       const char *options);
/* The verdict and then the rule of each finding, as "runs time-unit". */
const char *check_result_outline(const struct check_result *result);
/* The message and the fix of each finding, a line for each. */
const char *check_result_words(const struct check_result *result);
/* The best fix of SCRIPT, which must have one. */
struct fix best_fix(const struct checker *checker, const char *script);

#endif
