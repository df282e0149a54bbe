/*
 * What sbatch --test-only can settle, and the use of its answer. It creates the job and asks the
 * select plugin (job_start_data), but skips job_limits_check and select_nodes. So it knows nothing
 * of limits that leave a job pending, nor of the CPUs that MaxMemPerCPU adds.
 */
#ifndef BERTH_ADAPTER_SLURM_CTLD_WILL_RUN_H
#define BERTH_ADAPTER_SLURM_CTLD_WILL_RUN_H

#include "adapter/slurm/ctld/job_test.h"

/* Whether the outcome is a guess. */
bool slurm_needs_dry_run(const struct job_test *test);
/* Whether the job needs more of its nodes than a dry run asks of them. */
bool slurm_dry_run_differs(const struct job_test *test);
/* Whether a dry run could find no nodes for this job, though Slurm would start it. */
bool slurm_dry_run_misjudges(const struct job_test *test);

/* Whether a filter could change INPUT in ways that its site's profile does not state. */
bool slurm_is_filtered(const struct check_input *input);
/* All the CPUs of DRY_RUN's nodes, with or without their threads; 0 if it shows none. */
int64_t slurm_cpus_of_nodes(const struct facts *facts, const struct dry_run *dry_run,
			    bool counts_threads);
/* Whether the dry run was given whole nodes that neither job nor partition accounts for. */
bool slurm_filter_gave_whole_nodes(const struct job_test *test);
/* ALLOCATION with MORE CPUs, which may be negative, and the memory and billing that follow. */
struct allocation slurm_with_more_cpus(const struct job_test *test, struct allocation allocation,
				       int64_t more);
/* Corrects the placements by the dry run's nodes and CPUs, as far as those can be trusted. */
void slurm_follow_dry_run(struct job_test *test);
/* Whether STAGE rejected the job by a test that the dry run has passed. */
bool slurm_dry_run_overrules(const struct job_test *test, enum ctld_stage stage);

/* Drops the errors among REPORT's findings from the index FIRST on. */
void slurm_drop_errors(struct report *report, size_t first);
/*
 * If a dry run accepted SCRIPT, takes back a refusal that its report gained since it was BEFORE.
 * True if it did.
 */
bool slurm_withdraw_refusal(const struct script *script, const struct check_result *before);

#endif
