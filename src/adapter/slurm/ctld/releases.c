/*
 * Each row was measured on 22.05.8, 24.11.5 and 26.05.5. Where it changed between two of those,
 * the release is that in which the named function did; with no function, the shapes that the row
 * concerns are confirmed by a dry run.
 */
#include "adapter/slurm/ctld/releases.h"

#include "adapter/slurm/common/conf.h"

enum { OLDEST_MEASURED = 2205, NEWEST_MEASURED = 2605 };

static const struct {
	int since, until; /* the first release with it, and the first without; 0 for none */
} behaviours[BEHAVIOUR_COUNT] = {
	/* AllowAccounts and DenyAccounts reach sub-accounts (part_policy_valid_acct). */
	[ACCOUNT_LISTS_COVER_CHILDREN] = {.since = 2302},
	/* Without EnforcePartLimits, AllowGroups leaves a job pending (_part_access_check). */
	[GROUPS_REFUSE_ONLY_IF_ENFORCED] = {.since = 2302},
	/* A job over the limits of its one partition must still fit it (_select_nodes_base). */
	[HELD_JOBS_GET_NODE_TEST] = {.since = 2411},
	/* But not if it is over a limit on size or access (_select_nodes_base). */
	[SIZE_LIMITS_SKIP_NODE_TEST] = {.since = 2511},
	/*
	 * A partition that gives whole nodes marks the job for the rest of its list (select_nodes).
	 */
	[WHOLE_NODES_CARRY_OVER_A_LIST] = {.until = 2311},
	/* Under PartitionMinNodes a job is no longer raised to MinNodes (_valid_job_part). */
	[QOS_LIFTS_DEFAULT_MIN_NODES] = {.since = 2605},
	/* A job with fewer tasks than MinNodes is refused (_job_create). */
	[TASKS_MUST_COVER_MIN_NODES] = {.since = 2605},
	/* --partition= with no name is refused, not taken for the default (measured only). */
	[EMPTY_PARTITION_IS_REFUSED] = {.until = 2605},
	/* For --mem, MaxMemPerCPU also sets --cpus-per-task (_valid_pn_min_mem). */
	[MEMORY_CAP_WIDENS_TASKS] = {.since = 2411},
	/* It takes a whole node for the partition's largest, not its first (_valid_pn_min_mem). */
	[MEMORY_CAP_USES_LARGEST_NODE] = {.since = 2411},

	/*
	 * A heterogeneous job is refused if a part is over any limit, DenyOnLimit or not, and its
	 * parts are no longer summed as one job (_het_job_component_acct_policy_runnable).
	 */
	[HETJOB_PARTS_MUST_BE_RUNNABLE] = {.since = 2605},
	/*
	 * Where a partition has no weights or is in a list, such a part can start with no billing
	 * (measured only).
	 */
	[HETJOB_MAY_GO_UNBILLED] = {.since = 2605},
	/* Only its first component may ask for licences (_slurm_rpc_submit_batch_het_job). */
	[ONLY_LEADER_TAKES_LICENSES] = {.since = 2302},

	/*
	 * A job without --nodes is given a count before the partition sees it
	 * (_figure_out_num_tasks).
	 */
	[NODE_COUNT_IS_ALWAYS_SET] = {.since = 2302},
	/*
	 * With --ntasks-per-node, a job takes the top of a range of nodes
	 * (common_topo_choose_nodes).
	 */
	[TASKS_PER_NODE_FILL_A_RANGE] = {.since = 2302},
	/* A node gives only the CPUs of whole tasks, up to --ntasks-per-node (_allocate_sc). */
	[NODE_GIVES_ONLY_TASK_CPUS] = {.since = 2411},
	/*
	 * A one-node job gets the first node of the lowest Weight, not the best fit (_get_one_res).
	 */
	[ONE_NODE_IS_THE_FIRST_THAT_FITS] = {.since = 2605},
	/* CPUs go to the job's tasks, and none are added for --mincpus alone (_get_task_count). */
	[TASK_COUNT_SETS_CPUS] = {.since = 2411},
	/* Every node is filled to --ntasks-per-node, whatever --ntasks says (_get_task_count). */
	[TASKS_PER_NODE_BEAT_TASK_COUNT] = {.since = 2605},
	/* --gres= with nothing after it is refused (measured only). */
	[EMPTY_GRES_IS_REFUSED] = {.until = 2411},
	/* --cpus-per-gpu with no GPU is refused (gres_job_state_validate). */
	[CPUS_PER_GPU_NEEDS_GPUS] = {.since = 2302},
	/*
	 * Limits see the CPUs of --cpus-per-gpu and --ntasks-per-gpu at submission
	 * (gres_job_state_validate).
	 */
	[CPUS_PER_GPU_RAISES_MIN_CPUS] = {.since = 2405},
	/*
	 * A node takes only the tasks that its GPUs' CPUs cover, unless it must
	 * (gres_filter_sock_core).
	 */
	[GPU_CPUS_BOUND_TASKS] = {.since = 2311},
	/*
	 * One task with more --gpus than a node has is accepted, and waits for ever (measured
	 * only).
	 */
	[ONE_TASK_GPU_TOTAL_PENDS] = {.since = 2411},
	/* So is any job for one node (measured only). */
	[ONE_NODE_GPU_TOTAL_PENDS] = {.since = 2605},
	/*
	 * With --gpus-per-task=TYPE:N, each CPU of --cpus-per-gpu is a task with GPUs (measured
	 * only).
	 */
	[TYPED_GPUS_FOLLOW_CPUS] = {.until = 2302},
	/* The search for GPUs can miss nodes for their weight or threads (measured only). */
	[GPU_SEARCH_GIVES_UP] = {.until = 2302},
	/* An exclusive job for shards may get whole GPUs (seen on 22.05, and not on 24.11). */
	[WHOLE_NODES_GIVE_GPUS_FOR_SHARDS] = {.until = 2411},
	/*
	 * With blocks, even a --segment that is larger than the job is refused (eval_nodes_block).
	 */
	[SEGMENTS_MUST_DIVIDE_NODES] = {.until = 2605},
	/* With blocks, --nodes=0 crashes slurmctld, in a dry run too (seen on 24.11, not on 26.05).
	 */
	[ZERO_NODES_CRASH_BLOCKS] = {.until = 2605},
	/* A dry run puts --ntasks on as many nodes as it can; the job gets few (job_start_data). */
	[DRY_RUN_SPREADS_TASKS] = {.since = 2605},
	/* It holds every partition of a list to the CPU limits of the first (job_start_data). */
	[DRY_RUN_KEEPS_FIRST_PARTITION] = {.until = 2605},

	/* --nodelist may name more nodes than --nodes (_job_create). */
	[NODELIST_IS_A_CHOICE] = {.since = 2302},
	/* A --deadline that the time limit would pass is refused at once (_valid_job_part). */
	[DEADLINE_REFUSES_TIME_LIMIT] = {.since = 2302},
	/* --qos takes several, with commas (_get_qos_ptr_list). */
	[QOS_MAY_BE_A_LIST] = {.since = 2411},

	/* OverSubscribe=NO no longer means whole nodes (get_job_oversubscribe_value). */
	[SQUEUE_TELLS_EXCLUSIVE_APART] = {.since = 2605},
	/* A job starts though MaxMemPerCPU took it past MaxCPUsPerNode (seen on 22.05 only). */
	[ADDED_CPUS_PASS_MAX_CPUS_PER_NODE] = {.until = 2302},
};

bool slurm_does(const struct facts *facts, enum behaviour behaviour)
{
	int until = behaviours[behaviour].until;

	return slurm_since(facts, behaviours[behaviour].since) &&
	       !(until && slurm_since(facts, until));
}

bool slurm_release_is_unmeasured(const struct facts *facts)
{
	return facts->settings && facts->settings->version &&
	       (!slurm_since(facts, OLDEST_MEASURED) || slurm_since(facts, NEWEST_MEASURED + 1));
}
