#include "adapter/slurm/ctld/min_allocation.h"

#include "adapter/slurm/common/conf.h"
#include "base/hostlist.h"
#include "base/text.h"

static int64_t gpus_on(const struct pending_job *job, int64_t nodes)
{
	int64_t times[] = {[GPUS_PER_NODE] = nodes,
			   [GPUS_PER_JOB] = 1,
			   [GPUS_PER_TASK] = max64(job->tasks, nodes),
			   [GPUS_PER_SOCKET] = nodes};

	return amount_multiply(job->gpus.count, times[job->gpus.per]);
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
	cpus = amount_multiply(job->one_thread_per_core ? cpus : divide_up(cpus, unit), unit);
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

struct allocation slurm_min_allocation(const struct pending_candidates *all, int64_t nodes,
				       const struct pending_nodes *included)
{
	struct allocation min = {.nodes = nodes, .cpus = min_cpus(all, nodes, included)};
	struct billing_weights weights = slurm_billing_weights(all->facts, all->partition);

	/* Without CR_*_Memory, a job that is placed holds no memory (job_get_tres_mem). */
	min.mem_bytes = all->counts_memory ? min_memory(all, &min, included) : 0;
	hold_gpus(all, &min, included);
	for (size_t i = 0; i < all->job.license_count; i++) {
		allocation_add_tres(&min, all->job.licenses[i].name, NULL,
				    all->job.licenses[i].count);
	}
	min.billing = all->facts->settings->lacks_prices ? 0 : tres_billing(&weights, &min);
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

	if (!all->counts_memory && slurm_select_parameters(all->facts, all->partition)) {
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
		int64_t tasks =
			max64(job->tasks, amount_multiply(nodes, max64(job->tasks_per_node, 1)));
		int64_t per_gpu =
			max64(job->cpus_per_gpu,
			      slurm_job_default(all->facts, all->partition, "DefCpuPerGPU="));

		max.cpus = max64(job->cpus, amount_multiply(nodes, job->cpus_per_node));
		max.cpus = max64(max.cpus, amount_multiply(tasks, job->cpus_per_task));
		max.cpus =
			amount_multiply(max64(max.cpus, amount_multiply(gpus, per_gpu)), threads);
	}
	max.mem_bytes = max_memory(all, &max, gpus);
	allocation_add_tres(&max, RESOURCE_GPU, NULL, gpus);
	return max;
}
