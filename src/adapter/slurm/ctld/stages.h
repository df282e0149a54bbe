/* The tests that slurmctld puts a job to, in its order, and what each can answer. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_STAGES_H
#define BERTH_ADAPTER_SLURM_CTLD_STAGES_H

#include "check/effective_limit.h"

enum ctld_stage {
	/* As the job is created. A dry run makes these tests too. */
	STAGE_PART_ACCESS,   /* _part_access_check: RootOnly, ReqResv */
	STAGE_PART_LIMITS,   /* the same: MinNodes, MaxNodes, MaxTime, the partition's size */
	STAGE_PART_POLICY,   /* the same, or select_nodes: AllowQos, AllowAccounts, AllowGroups */
	STAGE_MEMORY_LIMIT,  /* _valid_pn_min_mem */
	STAGE_JOB_COUNTS,    /* _job_create: counts that the partition makes contradictory */
	STAGE_SUBMIT_LIMITS, /* acct_policy_validate */
	/* As it looks for nodes: once to accept the job, and again to start it. */
	STAGE_PRE_SELECT,  /* acct_policy_job_runnable_pre_select */
	STAGE_NODE_SETS,   /* _build_node_list */
	STAGE_NODE_COUNT,  /* get_node_cnts */
	STAGE_PICK_NODES,  /* _pick_best_nodes, and the select plugin */
	STAGE_POST_SELECT, /* acct_policy_job_runnable_post_select */
	STAGE_COUNT
};

/* From best to worst. Whether a rejection refuses a job with a list is for job_allocate.c. */
enum stage_effect { STAGE_PASSES, STAGE_WAITS, STAGE_PENDS, STAGE_REJECTS };

/* Slurm's codes, less their ESLURM_. */
enum slurm_error {
	ERROR_NONE,
	ERROR_ACCESS_DENIED,
	ERROR_MISSING_PARTITION_GROUP,
	ERROR_INVALID_ACCOUNT,
	ERROR_INVALID_QOS,
	ERROR_TOO_MANY_CPUS,
	ERROR_INVALID_NODE_COUNT,
	ERROR_NODES_NOT_IN_PARTITION,
	ERROR_INVALID_TIME_LIMIT,
	ERROR_INVALID_TIME_MIN,
	ERROR_INVALID_TASK_MEMORY,
	ERROR_BAD_TASK_COUNT,
	ERROR_INVALID_GRES,
	ERROR_ACCOUNTING_POLICY,
	ERROR_PART_CONFIG_UNAVAILABLE,
	ERROR_NODE_CONFIG_UNAVAILABLE,
	ERROR_NODES_BUSY,
	ERROR_COUNT
};

struct stage_result {
	enum stage_effect effect;
	enum slurm_error error;
	const struct effective_limit *limit; /* behind an ERROR_ACCOUNTING_POLICY */
};

/* The worse of the two; FIRST if they are equal. */
static inline struct stage_result stage_worse(struct stage_result first, struct stage_result second)
{
	return second.effect > first.effect ? second : first;
}

/* What sbatch prints as it refuses a job for RESULT. */
const char *slurm_error_text(struct stage_result result);
/* The reason that squeue shows while RESULT keeps a job pending, or NULL if that varies. */
const char *slurm_pending_reason(struct stage_result result, struct arena *arena);

#endif
