/* The test of a pending job in one partition, as the files of queued.h share it. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_QUEUED_TEST_H
#define BERTH_ADAPTER_SLURM_CTLD_QUEUED_TEST_H

#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/ctld/min_allocation.h"

/* One job, in one of its partitions and under one of its QOS. */
struct part_test {
	const struct job *job;
	struct job_assoc assoc;
	struct pending_candidates nodes;
	struct effective_limits limits;
	int64_t wall_s;	       /* INT64_MAX for no limit */
	bool has_alternatives; /* it names other partitions or QOS too */
	struct report report;
};

/* The limits that hold a queued job back, and whose figures berth can read. */
struct effective_limits queued_limits(const struct job_assoc *assoc, struct arena *arena);
/* The time that the job could be cut to. */
int64_t queued_min_wall_s(const struct part_test *test);
/*
 * Support can give one job more time than its limits allow, and no command shows that it has
 * (ADMIN_SET_LIMIT in acct_policy_job_runnable_pre_select). So Slurm has to name a limit too.
 */
void queued_report_too_long(struct part_test *test, const struct effective_limit *limit,
			    struct limit_result outcome);
/* MIN_NODES, here and below, is the fewest nodes that can hold the job. */
void queued_check_limits(struct part_test *test, int64_t min_nodes);

void queued_check_reservations(struct part_test *test, int64_t min_nodes);
void queued_check_components(struct part_test *test);

#endif
