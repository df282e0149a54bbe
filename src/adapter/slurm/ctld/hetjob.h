/* What the components of a heterogeneous job do to each other. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_HETJOB_H
#define BERTH_ADAPTER_SLURM_CTLD_HETJOB_H

#include "adapter/slurm/ctld/job_test.h"

/* The components that have been tested. */
struct hetjob {
	const struct job_test **components;
	size_t count;
	int64_t *nodes; /* that they hold, by the index of a kind */
};

/* A component joins the earlier ones by the first of its TESTS that has room for it. */
void hetjob_add_component(struct hetjob *hetjob, struct job_test *tests, size_t count);
/* Reports what Slurm refuses of the components that share an account, taken as one job. */
void hetjob_check_submit_limits(const struct hetjob *hetjob, struct report *report);

/* Leaves the verdict unknown if the components are within a limit only on some of their nodes. */
void hetjob_doubt_limits(const struct hetjob *hetjob, struct report *report);
/* And if the dry run that ACCEPTED them, or NULL, gave them more CPUs than the model can. */
void hetjob_doubt_cpus(const struct hetjob *hetjob, const struct dry_run *accepted,
		       struct report *report);
/* Whether Slurm refuses the job for the limits that this component, which may be alone, is over. */
struct stage_result hetjob_check_runnable(const struct job_test *test);

/* These are for a component that has placements. */

/*
 * Slurm first tests a component by its request and the CPUs that it would get
 * (_het_job_limit_check).
 */
struct allocation hetjob_first_request(const struct job_test *test);
/* Adds what it may bill the component by, in place of what it is given. */
void hetjob_add_billings(const struct job_test *test, struct placements *placements);
/*
 * Each component is planned by itself, so two may want the same nodes, or trip each other's limits.
 */
bool hetjob_components_compete(const struct job_test *test);
/* Keeps its nodes from the later components, and fails it if the earlier ones leave too few. */
void hetjob_hold_nodes(struct job_test *test);

#endif
