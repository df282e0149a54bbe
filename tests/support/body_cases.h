/* The scripts of fixtures/body/cases, and what berth should find in their commands. */
#ifndef BERTH_TESTS_SUPPORT_BODY_CASES_H
#define BERTH_TESTS_SUPPORT_BODY_CASES_H

#include "tests/support/test.h"

/* Commands of bash that enter the directory "cases", and set up the environment of a submission. */
#define BODY_CASES_ENTER \
	"cd cases && export PATH=$PWD/bin:$PWD/conda/bin:$PATH MODULEPATH=$PWD/modules"

struct body_case {
	const char *name;
	const char *expected; /* NULL where it depends on the release of Slurm */
	const char *found;
	bool fails_at_once;
};

struct body_cases {
	struct body_case *items;
	size_t count;
};

/* Fills DIRECTORY with each NAME.job, and with "setup", which makes the files that they use. */
struct body_cases body_cases_write(const char *directory);
/* A command of bash that checks them all. */
const char *body_cases_command(void);
/* Takes in that command's OUTPUT, and gives a line for each case that is not as expected. */
const char *body_cases_compare(struct body_cases cases, const char *output);
/* What follows NAME and a blank on its line of OUTPUT. */
const char *body_cases_line(const char *output, const char *name);

#endif
