#include "adapter/slurm/ctld/min_allocation.h"

#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/tres_billing.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/cons_tres/job_resources.h"
#include "adapter/slurm/ctld/constraint.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/hostlist.h"
#include "base/text.h"

static bool counts_memory(const struct pending_candidates *all)
{
	return text_contains_nocase(slurm_select_parameters(all->facts, all->partition), "MEMORY");
}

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

static int64_t gpus_on(const struct pending_job *job, int64_t nodes)
{
	int64_t times[] = {[GPUS_PER_NODE] = nodes,
			   [GPUS_PER_JOB] = 1,
			   [GPUS_PER_TASK] = max64(job->tasks, nodes),
			   [GPUS_PER_SOCKET] = nodes};

	return amount_multiply(job->gpus.count, times[job->gpus.per]);
}

static int64_t granularity_of(const struct pending_candidates *all, const struct node_kind *kind)
{
	const char *parameters = slurm_select_parameters(all->facts, all->partition);
	bool by_core = slurm_list_has(parameters, "CR_CORE") ||
		       slurm_list_has(parameters, "CR_CORE_MEMORY");

	return by_core ? kind_threads(kind) : 1;
}

static int64_t round_up(int64_t amount, int64_t unit)
{
	return amount_multiply(divide_up(amount, unit), unit);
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
	struct allocation share = {.nodes = 1, .cpus = round_up(cpus, granularity_of(all, kind))};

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
	int64_t of_one_gpu = amount_parse(native_get(kind->native, "ShardsPerGPU")), total = 0;

	for (size_t i = 0; i < kind->gres_count; i++) {
		if (text_equal(kind->gres[i].name, "shard")) {
			total = amount_add(total, kind->gres[i].count);
		}
	}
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
	       counts_memory(all) &&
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
	if (counts_memory(all) && job->memory.per == MEMORY_PER_CPU && job->memory.bytes) {
		cpus = min64(cpus, kind_usable_bytes(kind) / job->memory.bytes);
	}
	if (cpus < job->cpus_per_node || kind_gpus(kind, job->gpus.type) < gpus ||
	    whole_node_lacks_memory(all, kind) || (job->shards && !has_shards(all, kind)) ||
	    (known(kind->disk_bytes) && kind->disk_bytes < job->disk_bytes) ||
	    (counts_memory(all) && memory_on(job, kind, 1, gpus) > kind_usable_bytes(kind))) {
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
	struct pending_candidates all = {.facts = facts, .partition = partition, .job = job};
	struct constraint constraint, preferred;

	if (!text_equal(job.partitions, partition->name)) {
		forget_other_partitions(&all);
	}
	apply_partition(&all);
	if (!text_equal(job.partitions, partition->name)) {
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

/*
 * How many nodes hold NEEDED CPUs, or GPUs, if the largest are taken first; INT64_MAX if none do.
 */
static int64_t nodes_to_hold(const struct pending_candidates *all, int64_t needed, bool of_gpus)
{
	int64_t nodes = 0;

	for (int64_t below = INT64_MAX; needed > 0;) {
		int64_t size = 0, count = 0;

		for (size_t i = 0; i < all->count; i++) {
			int64_t own = of_gpus ? all->sets[i].max_gpus : all->sets[i].max_cpus;

			if (own == size) {
				count += all->sets[i].count;
			} else if (own > size && own < below) {
				count = all->sets[i].count;
				size = own;
			}
		}
		if (size == 0) {
			return INT64_MAX;
		}
		count = min64(count, divide_up(needed, size));
		nodes += count;
		needed -= amount_multiply(count, size);
		below = size;
	}
	return nodes;
}

int64_t slurm_min_nodes(const struct pending_candidates *all)
{
	const struct pending_job *job = &all->job;
	int64_t nodes = job->min_nodes, required = 0;

	if (!all->nodes_known) {
		return nodes;
	}
	for (size_t i = 0; i < all->count; i++) {
		required += all->sets[i].required;
	}
	nodes = max64(nodes, nodes_to_hold(all, job->cpus, false));
	nodes = max64(nodes, nodes_to_hold(all, gpus_on(job, job->min_nodes), true));
	bool lacks_required = job->required_nodes && required == 0;

	return nodes > slurm_max_nodes(all) || lacks_required ? 0 : nodes;
}

int64_t slurm_max_nodes(const struct pending_candidates *all)
{
	int64_t count = 0;

	for (size_t i = 0; i < all->count; i++) {
		count += all->sets[i].count;
	}
	return all->nodes_known ? min64(count, all->max_nodes) : all->max_nodes;
}

/* The least of RESOURCE in the shares of NODES nodes. */
static int64_t min_shares(const struct pending_candidates *all, const char *resource, int64_t nodes,
			  const struct pending_nodes *included)
{
	int64_t sum = 0, smallest = INT64_MAX;

	for (size_t i = 0; i < all->count; i++) {
		const struct pending_nodes *set = &all->sets[i];
		int64_t share = allocation_amount(&set->share, resource);
		int64_t fixed = max64(set->required, set == included);

		/* With more names than nodes, Slurm takes only some of them. */
		if (hostlist_count(text_or(all->job.required_nodes, "")) > all->job.min_nodes) {
			fixed = set == included;
		}
		sum = amount_add(sum, amount_multiply(share, fixed));
		nodes -= fixed;
		smallest = min64(smallest, share);
	}
	return all->count ? amount_add(sum, amount_multiply(smallest, max64(nodes, 0))) : 0;
}

static int64_t min_cpus(const struct pending_candidates *all, int64_t nodes,
			const struct pending_nodes *included)
{
	const struct pending_job *job = &all->job;
	int64_t cpus = max64(job->cpus, amount_multiply(gpus_on(job, nodes), job->cpus_per_gpu));
	int64_t unit = all->count ? all->sets->granularity : 1;

	for (size_t i = 0; i < all->count; i++) {
		if (all->sets[i].granularity != unit) {
			unit = 1;
		}
	}
	if (included && nodes == 1 && slurm_max_nodes(all) == 1) {
		unit = included->granularity;
	}
	cpus = job->one_thread_per_core ? amount_multiply(cpus, unit) : round_up(cpus, unit);
	return max64(cpus, min_shares(all, RESOURCE_CPU, nodes, included));
}

static int64_t min_memory(const struct pending_candidates *all, const struct allocation *min,
			  const struct pending_nodes *included)
{
	const struct pending_job *job = &all->job;
	int64_t own = amount_multiply(job->mem_per_gpu_bytes, gpus_on(job, min->nodes));

	if (job->memory.per == MEMORY_PER_CPU) {
		own = amount_multiply(job->memory.bytes,
				      job->one_thread_per_core ? job->cpus : min->cpus);
	} else if (job->memory.per == MEMORY_PER_NODE) {
		own = amount_multiply(job->memory.bytes, min->nodes);
	}
	own = max64(own, all->mem_floor_bytes);
	return max64(own, min_shares(all, RESOURCE_MEMORY, min->nodes, included));
}

static struct label gpu_resource(const char *type)
{
	return label_printf(RESOURCE_GPU "%s%s", type ? ":" : "", text_or(type, ""));
}

/* Raises what MIN holds of TYPE, or of all types if that is NULL, to COUNT. */
static void hold_at_least(struct allocation *min, const char *type, int64_t count)
{
	int64_t held = allocation_amount(min, gpu_resource(type).text);

	if (count > held) {
		allocation_add_tres(min, RESOURCE_GPU, type, count - held);
	}
}

/* Limits see a GPU of no stated type as just that, unless the job takes whole nodes. */
static void hold_gpus(const struct pending_candidates *all, struct allocation *min,
		      const struct pending_nodes *included)
{
	const struct pending_job *job = &all->job;
	const struct pending_nodes *sample = included ? included : all->sets;

	for (size_t i = 0; all->count && i < sample->share.tres_count; i++) {
		const char *type = sample->share.tres[i].type;

		if (type) {
			hold_at_least(
				min, type,
				min_shares(all, gpu_resource(type).text, min->nodes, included));
		}
	}
	hold_at_least(min, job->gpus.type, gpus_on(job, min->nodes));
	hold_at_least(min, NULL, min_shares(all, RESOURCE_GPU, min->nodes, included));
}

static int64_t billing_of(const struct pending_candidates *all, const struct allocation *allocation)
{
	bool max_tres_gres = slurm_setting_has(all->facts, "PriorityFlags", "MAX_TRES_GRES");
	struct billing_weights billing_weights = {
		all->partition->weights, all->partition->weight_count,
		all->facts->settings->charges_largest, max_tres_gres};

	return all->facts->settings->lacks_prices ? 0 : tres_billing(&billing_weights, allocation);
}

struct allocation slurm_min_allocation(const struct pending_candidates *all, int64_t nodes,
				       const struct pending_nodes *included)
{
	struct allocation min = {.nodes = nodes, .cpus = min_cpus(all, nodes, included)};

	/* Without CR_*_Memory, a job that is placed holds no memory (job_get_tres_mem). */
	min.mem_bytes = counts_memory(all) ? min_memory(all, &min, included) : 0;
	hold_gpus(all, &min, included);
	for (size_t i = 0; i < all->job.license_count; i++) {
		allocation_add_tres(&min, all->job.licenses[i].name, NULL,
				    all->job.licenses[i].count);
	}
	min.billing = billing_of(all, &min);
	return min;
}

/* Whether Slurm may add CPUs that the job's record does not show. */
static bool may_grow(const struct pending_candidates *all)
{
	return all->job.whole_nodes ||
	       text_contains_nocase(slurm_select_parameters(all->facts, all->partition),
				    "CR_SOCKET") ||
	       !text_equal(all->job.partitions, all->partition->name);
}

static int64_t max_memory(const struct pending_candidates *all, const struct allocation *max,
			  int64_t gpus)
{
	const struct pending_job *job = &all->job;
	bool by_node = !job->memory_may_be_per_cpu;

	if (!counts_memory(all) && slurm_select_parameters(all->facts, all->partition)) {
		return 0;
	}
	if (job->mem_per_gpu_bytes && !job->whole_nodes) {
		return amount_multiply(job->mem_per_gpu_bytes, gpus);
	}
	return job->memory.bytes
		       ? amount_multiply(job->memory.bytes, by_node ? max->nodes : max->cpus)
		       : INT64_MAX;
}

struct allocation slurm_max_allocation(const struct pending_candidates *all)
{
	const struct pending_job *job = &all->job;
	int64_t nodes = slurm_max_nodes(all), gpus = gpus_on(job, nodes), threads = 1;
	struct allocation max = {
		.nodes = nodes, .cpus = INT64_MAX, .mem_bytes = INT64_MAX, .billing = INT64_MAX};

	for (size_t i = 0; i < all->count; i++) {
		threads = max64(threads, all->sets[i].granularity);
		if (job->whole_nodes && all->sets[i].max_gpus) {
			gpus = INT64_MAX;
		}
	}
	if (!may_grow(all)) {
		max.cpus = max64(job->cpus, amount_multiply(nodes, job->cpus_per_node));
		max.cpus = max64(max.cpus,
				 amount_multiply(max64(job->tasks, nodes), job->cpus_per_task));
		max.cpus = max64(max.cpus,
				 amount_multiply(nodes, amount_multiply(job->tasks_per_node,
									job->cpus_per_task)));
		max.cpus = max64(
			max.cpus,
			amount_multiply(gpus, max64(job->cpus_per_gpu,
						    slurm_job_default(all->facts, all->partition,
								      "DefCpuPerGPU="))));
		max.cpus = amount_multiply(max.cpus, threads);
	}
	max.mem_bytes = max_memory(all, &max, gpus);
	allocation_add_tres(&max, RESOURCE_GPU, NULL, gpus);
	return max;
}
