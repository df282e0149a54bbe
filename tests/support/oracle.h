/* What a real, idle Slurm does with a script, beside what berth says that it will. */
#ifndef BERTH_TESTS_SUPPORT_ORACLE_H
#define BERTH_TESTS_SUPPORT_ORACLE_H

#include "cluster/advice/advice.h"
#include "cluster/cluster.h"
#include "tests/support/test.h"

/*
 * What a lab's profile must hold. Slurm looks at batch jobs once a second, or when an epilog
 * ends; so after each submission, root runs an empty job on a node that nobody else may use.
 * Backfill runs only while some job could start, so root keeps one waiting on another.
 */
#define ORACLE_SLURM_CONF \
	"SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1," \
	"bf_interval=1,bf_resolution=600\n" \
	"MinJobAge=60\nEpilog=/bin/true\nNodeName=nudge[1-2] CPUs=1 RealMemory=9000\n" \
	"PartitionName=nudge Nodes=nudge[1-2] Hidden=YES RootOnly=YES\n"
#define ORACLE_ACCOUNTING "add qos nudge\nmodify user root set QOS+=nudge\n"

/* One user's view of one lab. */
struct oracle {
	struct cluster *cluster, *latest; /* the latter holds only the usage */
	struct advisor advisor;
	int nudge_fd;
	bool stale; /* a job has run since the usage was read */
};

struct fate {
	enum verdict verdict; /* unknown if Slurm could not be asked */
	int64_t charge_msu;   /* if it used all of its time; UNKNOWN if that has no end */
	const char *detail;   /* Slurm's own words */
};

/* Calls WORK in a child that is USER in LAB. False if that did not get to its end. */
bool oracle_run(const char *lab, const char *user, void (*work)(struct oracle *, void *),
		void *context);
/* An advisor whose facts are up to date. */
const struct advisor *oracle_advisor(struct oracle *oracle);
/* Whether sbatch --test-only passes SCRIPT. */
bool oracle_test_only(const char *script);
/*
 * Submits SCRIPT, sees what becomes of it, and leaves the lab idle. It never starts if it has not
 * by the time that both schedulers have made their passes, however slow the machine.
 */
struct fate oracle_submit(struct oracle *oracle, const char *script);
/* Whether COST is right about FATE, which is a job that ran. */
bool oracle_cost_holds(struct cost cost, struct fate fate);

#endif
