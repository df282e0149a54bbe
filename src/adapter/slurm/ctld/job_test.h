/* One component of a job, in one partition and under one QOS, as it goes through the stages. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_JOB_TEST_H
#define BERTH_ADAPTER_SLURM_CTLD_JOB_TEST_H

#include "adapter/slurm/ctld/nodes.h"
#include "adapter/slurm/ctld/stages.h"

struct job_test_input {
	const struct sbatch_job *job;
	struct job_assoc assoc;
	const struct queue *first_queue; /* of a list, which sets the defaults for all */
	int64_t list_wall_s;	      /* that limits in another partition of its list set; or 0 */
	bool is_listed;		      /* with other partitions */
	bool identified;	      /* the account and QOS are valid */
	bool is_later_qos;	      /* of a list, which is not validated at submission */
	struct hetjob *hetjob;	      /* NULL for a job of one component */
	const struct queue *whole_by; /* another of its list, which makes it take whole nodes */
	const struct queue *gpu_defaults_from; /* another of its list, whose JobDefaults it keeps */
	const struct dry_run *dry_run;	       /* that placed the job in this partition, or NULL */
};

struct job_test {
	struct job_test_input in;
	struct report report;
	struct stage_result stages[STAGE_COUNT];

	struct effective_limits limits;
	bool *settled; /* for each of those, whether a stage is done with it */
	struct billing_weights billing_weights;
	const struct node_kind *first_kind; /* of the partition, or NULL */

	struct job_resources resources;
	struct job_resources submitted; /* as a dry run tests it */
	bool adds_cpus;			/* to cover its memory */
	int64_t wall_s;			/* INT64_MAX for no limit */
	bool wall_is_derived;		/* from limits, which it therefore meets */
	bool wall_is_open;		/* Slurm settles it only when the job starts */

	struct candidate_nodes candidates; /* its JOB is NULL if nodes cannot be looked at */
	struct placements placements;	   /* all that it could be given */
	struct node_selection
		on_idle;	     /* the nodes that Slurm would pick, where there is a choice */
	struct allocation asked;     /* as it is submitted */
	struct allocation given;     /* on an idle cluster */
	struct allocation dry_given; /* where a dry run picked other nodes than that; else zeroed */
	bool dry_run_corrects;	     /* the CPUs that the model gives it on the same nodes */
	bool only_dry_run_fits; /* the model finds no room, so its placements are the dry run's */
	bool limits_choose;	/* only some of its placements are within the limits */
	bool usage_hidden;	/* so whether it must wait for other jobs is unknown */
};

/* Runs every stage, even after one has failed, so that all faults are reported at once. */
void job_test_run(struct job_test *test, struct job_test_input input);
/* Widens COST for the GPU defaults that the job may keep from OTHER, a partition of its list. */
void job_test_cover_defaults(const struct job_test *test, const struct queue *other,
			     struct cost *cost);
/* The first stage that keeps the job from ever starting; STAGE_COUNT if there is none. */
enum ctld_stage job_test_failure(const struct job_test *test);
bool job_test_fails(const struct job_test *test);
/* The most threads to a core among the nodes that it can use. */
int64_t job_test_threads(const struct job_test *test);
/* As "partition gpu". */
const char *job_test_partition(const struct job_test *test);

/* job_defaults.c. Sets the resources, the time and the requested TRES. */
void slurm_apply_defaults(struct job_test *test);
/* What the job asks for, as limits see it before any node is chosen. */
struct allocation slurm_requested(const struct job_test *test,
				  const struct job_resources *resources);
/* The memory of RESOURCES, for a node or a CPU, where it asks for all of a node's. */
int64_t slurm_requested_bytes(const struct job_test *test, const struct job_resources *resources);

/* part_access.c */
struct stage_result slurm_check_part_access(struct job_test *test);
struct stage_result slurm_check_part_limits(struct job_test *test);
struct stage_result slurm_check_part_policy(struct job_test *test);
struct stage_result slurm_check_job_counts(struct job_test *test);
/* Reports LIMIT, of the partition, if ASKED breaks it. */
struct stage_result slurm_check_part_limit(struct job_test *test, enum scope scope,
					   const char *resource, struct limit limit, int64_t asked,
					   enum slurm_error error);

/* memory_limit.c. Adds CPUs until the job is within MaxMemPerCPU. */
void slurm_add_cpus_for_memory(struct job_test *test);
struct stage_result slurm_check_memory_limit(struct job_test *test);

/* acct_policy.c */
struct stage_result slurm_check_submit_limits(struct job_test *test);
struct stage_result slurm_check_pre_select(struct job_test *test);
struct stage_result slurm_check_post_select(struct job_test *test);
/* How INPUT stands with LIMIT, if Slurm tests that at submission. */
struct limit_result slurm_test_at_submission(const struct job_test *test,
					     const struct effective_limit *limit,
					     struct limit_input input);
/* Whether a limit on size would keep the job from starting with GIVEN. */
bool slurm_exceeds_limits(const struct job_test *test, const struct allocation *given);
/* The most that any of its placements counts against LIMIT, which may be another component's. */
int64_t slurm_max_counted(const struct job_test *test, const struct effective_limit *limit);
/* The fewest nodes that any limit of its QOS and associations allows it. */
int64_t slurm_policy_max_nodes(const struct job_test *test);

/* select_nodes.c. Finds the job's nodes and placements, which the three stages then judge. */
void slurm_find_placements(struct job_test *test);
bool slurm_would_fit(const struct job_test *test, const struct job_resources *resources);
struct stage_result slurm_check_node_sets(struct job_test *test);
struct stage_result slurm_check_node_count(struct job_test *test);
struct stage_result slurm_pick_nodes(struct job_test *test);

/* known_bugs.c. Whether Slurm sometimes fails to start a job of this shape that fits. */
bool slurm_hits_known_bug(const struct job_test *test);
/* Reports that the outcome is unknown, if a dry run would not show such a failure either. */
void slurm_doubt_known_bug(struct job_test *test);
/* warnings.c. Warns of what the author of a job that is placed would not expect. */
void slurm_warn(struct job_test *test);

#endif
