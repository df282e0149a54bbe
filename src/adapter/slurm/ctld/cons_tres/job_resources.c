#include "adapter/slurm/ctld/cons_tres/job_resources.h"

#include "base/text.h"

int64_t kind_threads(const struct node_kind *kind)
{
	return kind->cpus > kind->cores ? max64(kind->threads_per_core, 1) : 1;
}

bool gres_is_gpu(const struct gres_request *gres)
{
	return text_equal(gres->name, RESOURCE_GPU);
}

bool gres_is_shared(const char *name)
{
	return text_equal(name, "shard") || text_equal(name, "mps");
}

bool gres_matches(const struct gres *own, const struct gres_request *gres)
{
	return text_equal(own->name, gres->name) &&
	       (!gres->type || text_equal(own->type, gres->type));
}

int64_t kind_gres(const struct node_kind *kind, const struct gres_request *gres)
{
	int64_t count = 0;

	if (gres_is_gpu(gres)) {
		return kind_gpus(kind, gres->type);
	}
	for (size_t i = 0; i < kind->gres_count; i++) {
		if (gres_matches(&kind->gres[i], gres)) {
			count = amount_add(count, kind->gres[i].count);
		}
	}
	if (!gres->from_one_gpu || count <= 0) {
		return count;
	}
	int64_t told = amount_parse(native_get(kind->native, "ShardsPerGPU"));

	/* Slurm divides a node's shards evenly among its GPUs, unless gres.conf says otherwise. */
	return told > 0 && text_equal(gres->name, "shard")
		       ? min64(told, count)
		       : divide_up(count, max64(kind_gpus(kind, NULL), 1));
}

int64_t resources_tasks_per_node(const struct job_resources *resources)
{
	if (resources->tasks_per_node) {
		return resources->tasks_per_node;
	}
	return resources->one_node && !resources->overcommits ? max64(resources->tasks, 1) : 1;
}

int64_t resources_gres_per_node(const struct job_resources *resources,
				const struct gres_request *gres)
{
	int64_t min = max64(gres->per_node, 1);

	min = max64(min, amount_multiply(gres->per_task, resources_tasks_per_node(resources)));
	return resources->max_nodes == 1 ? max64(min, gres->per_job) : min;
}

int64_t resources_gpus(const struct job_resources *resources, int64_t nodes)
{
	int64_t count = 0;

	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];
		int64_t on_one = gres->per_task ? gres->per_task * resources->tasks_per_node : 1;

		if (!gres_is_gpu(gres)) {
			continue;
		}
		if (gres->per_node) {
			on_one = gres->per_node;
		}
		if (nodes && gres->per_job) {
			count = amount_add(count, gres->per_job);
		} else {
			count = amount_add(count, amount_multiply(on_one, max64(nodes, 1)));
		}
	}
	return count;
}

int64_t resources_gpu_cpus(const struct job_resources *resources, int64_t nodes)
{
	return amount_multiply(resources_gpus(resources, nodes), resources->cpus_per_gpu);
}

bool resources_exceed_gpu_cpus(const struct job_resources *resources)
{
	int64_t cpus = resources_gpu_cpus(resources, resources->min_nodes);

	return cpus && cpus < resources->cpus && !resources->tasks_per_node &&
	       (resources->gpu_cpus_bound_tasks ? !resources->one_node
						: !resources->gpu_cpus_by_default);
}
