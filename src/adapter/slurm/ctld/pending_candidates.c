/* The nodes that a pending job could use in one partition, and its least share of each. */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/cons_tres/job_resources.h"
#include "adapter/slurm/ctld/constraint.h"
#include "adapter/slurm/ctld/min_allocation.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/hostlist.h"
#include "base/text.h"

/*
 * Once it has tried a job in PARTITION, Slurm shows DefMemPerGPU and DefCpuPerGPU as the job's own,
 * even where the job's --mem or -c overrides them (gres_select_util_job_set_defs, 22.05 and 26.05).
 */
static void forget_gpu_defaults(struct pending_candidates *all, const struct queue *partition)
{
	struct pending_job *job = &all->job;
	int64_t bytes =
		amount_multiply(slurm_job_default(all->facts, partition, "DefMemPerGPU="), MIB);
	int64_t cpus = slurm_job_default(all->facts, partition, "DefCpuPerGPU=");

	if (job->cpus_per_gpu == cpus && (partition != all->partition || job->cpus_per_task > 1)) {
		job->cpus_per_gpu = 0;
	}
	if (!bytes || !job->gpus.count) {
		return;
	}
	if (job->mem_per_gpu_bytes == bytes) {
		job->mem_per_gpu_bytes = 0;
	}
	if (job->memory.bytes % bytes == 0 ||
	    job->memory.bytes == slurm_default_memory(all->facts, partition).bytes) {
		job->memory = (struct memory){0};
		all->mem_floor_bytes =
			min64(job->mem_bytes, amount_multiply(bytes, job->gpus.count));
	}
}

/* What Slurm shows of a job with a list is what the last partition that it tried made of it. */
static void forget_other_partitions(struct pending_candidates *all)
{
	const struct queue_list *queues = all->facts->queues;
	struct pending_job *job = &all->job;

	for (size_t i = 0; i < queues->count; i++) {
		const struct queue *other = &queues->items[i];

		if (!slurm_list_has(job->partitions, other->name)) {
			continue;
		}
		forget_gpu_defaults(all, other);
		job->whole_nodes = job->whole_nodes && !other->whole_nodes;
		if (slurm_max_memory(all->facts, other).per == MEMORY_PER_CPU) {
			job->adjusted_cpus = min64(job->cpus, job->adjusted_cpus);
			job->cpus_per_node = 1;
		}
		if (other != all->partition &&
		    job->memory.bytes == slurm_default_memory(all->facts, other).bytes) {
			job->memory = (struct memory){0};
		}
	}
}

static void apply_partition(struct pending_candidates *all)
{
	const struct queue *partition = all->partition;
	struct pending_job *job = &all->job;

	/* A recording that lacks NumCPUs lacks Exclusive too, without which 26.05 does not tell. */
	if (!job->adjusted_cpus && slurm_does(all->facts, SQUEUE_TELLS_EXCLUSIVE_APART)) {
		job->whole_nodes = false;
	}
	job->whole_nodes = job->whole_nodes || partition->whole_nodes;
	if (job->adjusted_cpus) {
		job->cpus = job->adjusted_cpus;
	}
	if (job->tasks_per_node) {
		job->min_nodes = max64(job->min_nodes, divide_up(job->tasks, job->tasks_per_node));
	}
	job->cpus_per_node = max64(job->cpus_per_node, 1);
	forget_gpu_defaults(all, partition);
	/* With --mem-per-gpu, the other figure is only a default that does not apply. */
	if (job->mem_per_gpu_bytes) {
		job->memory = (struct memory){0};
	}
}

/* Only --gpus, and CPUs that no task accounts for, take a job to more nodes than it has tasks. */
static int64_t node_cap(const struct pending_job *job)
{
	int64_t cap = max64(job->tasks, job->min_nodes);

	if (job->max_nodes) {
		return job->max_nodes;
	}
	if (job->tasks <= job->min_nodes && job->gpus.per == GPUS_PER_JOB) {
		cap = max64(cap, job->gpus.count);
	}
	if (job->tasks_per_node && job->tasks > job->min_nodes) {
		cap = max64(divide_up(job->tasks, job->tasks_per_node), job->min_nodes);
	}
	return max64(cap, job->estimated_nodes);
}

static int64_t granularity_of(const struct pending_candidates *all, const struct node_kind *kind)
{
	return slurm_allocates_cores(all->facts, all->partition) ? kind_threads(kind) : 1;
}

/* The memory that goes with CPUS and GPUS on one node of KIND. */
static int64_t memory_on(const struct pending_job *job, const struct node_kind *kind, int64_t cpus,
			 int64_t gpus)
{
	if (job->memory.per == MEMORY_PER_CPU) {
		return amount_multiply(job->memory.bytes, cpus);
	}
	if (job->memory.per == MEMORY_PER_NODE) {
		return job->memory.bytes ? job->memory.bytes : kind_usable_bytes(kind);
	}
	return amount_multiply(job->mem_per_gpu_bytes, gpus);
}

static struct allocation share_of(const struct pending_candidates *all,
				  const struct node_kind *kind)
{
	const struct pending_job *job = &all->job;
	/* With --gpus, 22.05 may give a job nodes on which it has no GPU. */
	int64_t gpus = job->gpus.per == GPUS_PER_JOB ? 0 : job->gpus.count;
	/*
	 * A node must have the job's MinCPUs, but 24.11 and 26.05 may count only those of its
	 * tasks.
	 */
	int64_t of_tasks =
		amount_multiply(max64(job->cpus_per_task, 1), max64(job->tasks_per_node, 1));
	int64_t cpus = max64(min64(job->cpus_per_node, of_tasks),
			     amount_multiply(gpus, job->cpus_per_gpu));
	int64_t unit = granularity_of(all, kind);
	struct allocation share = {.nodes = 1,
				   .cpus = amount_multiply(divide_up(cpus, unit), unit)};

	if (job->whole_nodes) {
		share.cpus = kind->cpus;
		for (size_t i = 0; i < kind->gpu_count; i++) {
			allocation_add_tres(&share, RESOURCE_GPU, kind->gpus[i].type,
					    kind->gpus[i].count);
		}
	} else {
		allocation_add_tres(&share, RESOURCE_GPU, job->gpus.type, gpus);
	}
	share.mem_bytes = memory_on(
		job, kind, job->one_thread_per_core ? share.cpus / kind_threads(kind) : share.cpus,
		gpus);
	return share;
}

/*
 * A job's shards on a node come from one GPU, unless the site allows more (23.11). On a whole node
 * it would get them all.
 */
static bool has_shards(const struct pending_candidates *all, const struct node_kind *kind)
{
	int64_t of_one_gpu = amount_parse(native_get(kind->native, "ShardsPerGPU"));
	int64_t total = kind_gres(kind, &(struct gres_request){.name = "shard"});

	if (slurm_setting_has(all->facts, "SelectTypeParameters", "MULTIPLE_SHARING_GRES_PJ")) {
		return total >= all->job.shards;
	}
	if (all->job.whole_nodes && kind_gpus(kind, NULL) > 1) {
		return false;
	}
	return (known(of_one_gpu) ? of_one_gpu : total) >= all->job.shards;
}

/* A whole node needs memory for all the CPUs that the job could use (_can_job_run_on_node). */
static bool whole_node_lacks_memory(const struct pending_candidates *all,
				    const struct node_kind *kind)
{
	const struct pending_job *job = &all->job;
	bool uses_every_cpu = !job->tasks_per_node && job->cpus_per_task <= 1 && !job->gpus.count &&
			      !job->shards && kind_threads(kind) == 1 &&
			      all->partition->max_cpus_per_node.kind != LIMIT_SET &&
			      all->partition->max_cpus_per_socket.kind != LIMIT_SET;

	return job->whole_nodes && uses_every_cpu && job->memory.per == MEMORY_PER_CPU &&
	       all->counts_memory &&
	       slurm_max_memory(all->facts, all->partition).per != MEMORY_PER_CPU &&
	       memory_on(job, kind, kind->cpus, 0) > kind_usable_bytes(kind);
}

/* The most CPUs that the job can use on one node of KIND; 0 if it cannot use the node. */
static int64_t usable_cpus(const struct pending_candidates *all, const struct node_kind *kind)
{
	const struct pending_job *job = &all->job;
	int64_t cpus = job->one_thread_per_core ? kind->cpus / kind_threads(kind) : kind->cpus;
	int64_t gpus = job->gpus.per == GPUS_PER_JOB ? min64(job->gpus.count, 1) : job->gpus.count;

	if (all->partition->max_cpus_per_node.kind == LIMIT_SET) {
		int64_t added = slurm_does(all->facts, ADDED_CPUS_PASS_MAX_CPUS_PER_NODE) &&
						slurm_max_memory(all->facts, all->partition).per
					? job->cpus_per_node
					: 0;

		cpus = min64(cpus, max64(all->partition->max_cpus_per_node.value, added));
	}
	if (all->counts_memory && job->memory.per == MEMORY_PER_CPU && job->memory.bytes) {
		cpus = min64(cpus, kind_usable_bytes(kind) / job->memory.bytes);
	}
	if (cpus < job->cpus_per_node || kind_gpus(kind, job->gpus.type) < gpus ||
	    whole_node_lacks_memory(all, kind) || (job->shards && !has_shards(all, kind)) ||
	    (known(kind->disk_bytes) && kind->disk_bytes < job->disk_bytes) ||
	    (all->counts_memory && memory_on(job, kind, 1, gpus) > kind_usable_bytes(kind))) {
		return 0;
	}
	return cpus;
}

static struct pending_nodes node_set_of(const struct pending_candidates *all,
					const struct node_kind *kind)
{
	const struct pending_job *job = &all->job;
	struct pending_nodes set = {.kind = kind,
				    .count = (int64_t)kind->node_count,
				    .max_cpus = usable_cpus(all, kind),
				    .max_gpus = kind_gpus(kind, job->gpus.type),
				    .granularity = granularity_of(all, kind),
				    .share = share_of(all, kind)};

	for (size_t i = 0; (job->required_nodes || job->excluded_nodes) && i < kind->node_count;
	     i++) {
		const char *name = text_or(kind->nodes[i]->name, "");

		set.count -= hostlist_contains(job->excluded_nodes, name);
		set.required += hostlist_contains(job->required_nodes, name);
	}
	return set;
}

/* Cloud nodes can be hidden while they are off, and dynamic ones may have yet to join. */
static bool lists_all_nodes(const struct facts *facts, const struct queue *partition)
{
	int64_t listed = 0;

	for (size_t i = 0; facts->inventory && i < facts->inventory->kind_count; i++) {
		const struct node_kind *kind = facts->inventory->kinds[i];

		if (words_contain(kind->queues, partition->name)) {
			if (!known(kind->cpus) || !known(kind_usable_bytes(kind))) {
				return false;
			}
			listed += (int64_t)kind->node_count;
		}
	}
	return listed > 0 && listed == amount_parse(native_get(partition->native, "TotalNodes"));
}

struct pending_candidates slurm_pending_candidates(const struct facts *facts,
						   const struct queue *partition,
						   struct pending_job job, struct arena *arena)
{
	struct pending_candidates all = {.facts = facts,
					 .partition = partition,
					 .job = job,
					 .counts_memory = slurm_allocates_memory(facts, partition)};
	bool is_listed = !text_equal(job.partitions, partition->name);
	struct constraint constraint, preferred;

	if (is_listed) {
		forget_other_partitions(&all);
	}
	apply_partition(&all);
	if (is_listed) {
		all.mem_floor_bytes = 0;
	}
	all.max_nodes = node_cap(&all.job);
	all.nodes_known = lists_all_nodes(facts, partition) &&
			  constraint_parse(job.features, &constraint, arena) &&
			  constraint_parse(job.preferred, &preferred, arena);
	for (size_t i = 0; all.nodes_known && i < facts->inventory->kind_count; i++) {
		const struct node_kind *kind = facts->inventory->kinds[i];

		if (words_contain(kind->queues, partition->name) &&
		    (constraint_may_admit(&constraint, kind) ||
		     (job.preferred && constraint_may_admit(&preferred, kind))) &&
		    usable_cpus(&all, kind) > 0) {
			*ARENA_PUSH(arena, all.sets, all.count) = node_set_of(&all, kind);
		}
	}
	return all;
}
