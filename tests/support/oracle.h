/* What a real, idle Slurm does with a script, beside what berth says that it will. */
#ifndef BERTH_TESTS_SUPPORT_ORACLE_H
#define BERTH_TESTS_SUPPORT_ORACLE_H

#include "cluster/advice.h"
#include "cluster/cluster.h"
#include "tests/support/test.h"

/* One user's view of one lab. */
struct oracle {
	struct cluster *cluster;
	struct advisor advisor;
	bool stale; /* a job has run since the usage was read */
};

struct fate {
	enum verdict verdict; /* unknown if Slurm could not be asked */
	int64_t charge_msu;   /* if it used all of its time; UNKNOWN if that has no end */
	const char *detail;   /* Slurm's own words */
};

/* Makes this process USER in LAB, for good: call it in a child. Exits on failure. */
void oracle_become(struct oracle *oracle, const char *lab, const char *user);
/* An advisor whose facts are up to date. */
const struct advisor *oracle_advisor(struct oracle *oracle);
/* Whether sbatch --test-only passes SCRIPT. */
bool oracle_test_only(const char *script);
/*
 * Submits SCRIPT, sees what becomes of it, and leaves the lab idle. A job that was EXPECTED to
 * run is waited for longer, so that a slow machine cannot pass for a verdict.
 */
struct fate oracle_submit(struct oracle *oracle, const char *script, enum verdict expected);
/* Whether COST is right about FATE, which is a job that ran. */
bool oracle_cost_holds(struct cost cost, struct fate fate);

#endif
