/* What a real, idle Slurm does with a script of alice's. It is never told what berth said. */
#ifndef BERTH_TESTS_SUPPORT_ORACLE_H
#define BERTH_TESTS_SUPPORT_ORACLE_H

#include "base/words.h"
#include "tests/support/check_reply.h"
#include "tests/support/made_up.h"

struct job_outcome {
	enum verdict verdict; /* never unknown: a lab that does not answer fails the test */
	const char *detail;   /* Slurm's own words */
	bool in_parts;	      /* it is heterogeneous */
	struct words started; /* squeue's line for each part or task that got nodes */
	size_t job_count;     /* those, and the tasks that had not yet */
};

/* Starts SITE as a lab called NAME. */
const char *oracle_open(struct made_up_site site, const char *name);
/* Whether sbatch --test-only passes SCRIPT. */
bool oracle_test_only(const char *lab, const char *script);
/*
 * Submits SCRIPT, sees what becomes of it, and leaves the lab idle. It never starts if it has not
 * by the time that both schedulers have made their passes, however slow the machine.
 */
struct job_outcome oracle_submit(const char *lab, const char *script);
/* The hours of TRES that a job that ran is charged if it uses all its time; INFINITY if no end. */
double oracle_charge(const char *lab, struct job_outcome outcome, const char *tres);
/* Whether a budget in TRES pays for a job that ran: of its QOS, its partition's, or its account. */
bool oracle_has_budget(const char *lab, struct job_outcome outcome, const char *tres);

#endif
