/* Runs a script that berth wrote, as its scheduler would, with stand-ins for the job's tools. */
#ifndef BERTH_TESTS_SUPPORT_SCRIPT_RUN_H
#define BERTH_TESTS_SUPPORT_SCRIPT_RUN_H

#include "tests/support/recorded.h"

/* A new directory to run in. It has run1/, image.sif, and "show" both there and in run1/. */
const char *script_directory(void);
/*
 * Runs SCRIPT in DIRECTORY as the array task INDEX, with the tools of tests/support/job-tools.
 * "show ARGUMENT..." prints its arguments, each in <>; "where" prints the task, the directory's
 * last part, the container and $V.
 */
struct ran script_run(const struct checker *checker, const char *script, const char *directory,
		      int index);

#endif
