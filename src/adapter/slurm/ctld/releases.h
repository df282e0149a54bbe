/* What differs between releases of Slurm, as one table. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_RELEASES_H
#define BERTH_ADAPTER_SLURM_CTLD_RELEASES_H

#include "model/snapshot.h"

/* Each is described beside its releases, in releases.c. */
enum behaviour {
	/* Partitions. */
	ACCOUNT_LISTS_COVER_CHILDREN,
	GROUPS_REFUSE_ONLY_IF_ENFORCED,
	HELD_JOBS_GET_NODE_TEST,
	SIZE_LIMITS_SKIP_NODE_TEST,
	WHOLE_NODES_CARRY_OVER_A_LIST,
	QOS_LIFTS_DEFAULT_MIN_NODES,
	TASKS_MUST_COVER_MIN_NODES,
	EMPTY_PARTITION_IS_REFUSED,
	MEMORY_CAP_WIDENS_TASKS,
	MEMORY_CAP_USES_LARGEST_NODE,
	/* Limits. */
	HETJOB_PARTS_MUST_BE_RUNNABLE,
	HETJOB_MAY_GO_UNBILLED,
	ONLY_LEADER_TAKES_LICENSES,
	/* The choice of nodes. */
	NODE_COUNT_IS_ALWAYS_SET,
	TASKS_PER_NODE_FILL_A_RANGE,
	NODE_GIVES_ONLY_TASK_CPUS,
	ONE_NODE_IS_THE_FIRST_THAT_FITS,
	TASK_COUNT_SETS_CPUS,
	TASKS_PER_NODE_BEAT_TASK_COUNT,
	EMPTY_GRES_IS_REFUSED,
	CPUS_PER_GPU_NEEDS_GPUS,
	CPUS_PER_GPU_RAISES_MIN_CPUS,
	GPU_CPUS_BOUND_TASKS,
	ONE_TASK_GPU_TOTAL_PENDS,
	ONE_NODE_GPU_TOTAL_PENDS,
	TYPED_GPUS_FOLLOW_CPUS,
	GPU_SEARCH_GIVES_UP,
	WHOLE_NODES_GIVE_GPUS_FOR_SHARDS,
	SEGMENTS_MUST_DIVIDE_NODES,
	DRY_RUN_SPREADS_TASKS,
	DRY_RUN_KEEPS_FIRST_PARTITION,
	/* The job's options. */
	NODELIST_IS_A_CHOICE,
	DEADLINE_REFUSES_TIME_LIMIT,
	QOS_MAY_BE_A_LIST,
	/* Queued jobs. */
	SQUEUE_TELLS_EXCLUSIVE_APART,
	ADDED_CPUS_PASS_MAX_CPUS_PER_NODE,
	BEHAVIOUR_COUNT
};

/* Whether the controller's release behaves so. One that is not known is taken for the newest. */
bool slurm_does(const struct facts *facts, enum behaviour behaviour);
/* Whether it is older or newer than every release that the table was measured on. */
bool slurm_release_is_unmeasured(const struct facts *facts);

#endif
