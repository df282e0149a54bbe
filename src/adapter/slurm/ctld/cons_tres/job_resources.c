#include "adapter/slurm/ctld/cons_tres/job_resources.h"

#include "base/text.h"

int64_t kind_threads(const struct node_kind *kind)
{
	return kind->cpus > kind->cores ? max64(kind->threads_per_core, 1) : 1;
}

bool gres_is_gpu(const struct gres_request *device)
{
	return text_equal(device->name, RESOURCE_GPU);
}

bool device_shares_gpus(const char *name)
{
	return text_equal(name, "shard") || text_equal(name, "mps");
}

bool gres_matches(const struct gres *own, const struct gres_request *device)
{
	return text_equal(own->name, device->name) &&
	       (!device->type || text_equal(own->type, device->type));
}

int64_t kind_gres(const struct node_kind *kind, const struct gres_request *device)
{
	int64_t count = 0;

	if (gres_is_gpu(device)) {
		return kind_gpus(kind, device->type);
	}
	for (size_t i = 0; i < kind->gres_count; i++) {
		if (gres_matches(&kind->devices[i], device)) {
			count = amount_add(count, kind->devices[i].count);
		}
	}
	if (!device->from_one_gpu || count <= 0) {
		return count;
	}
	int64_t told = amount_parse(native_get(kind->native, "ShardsPerGPU"));

	/* Slurm deals a node's shares evenly among its GPUs, unless gres.conf says otherwise. */
	return told > 0 && text_equal(device->name, "shard")
		       ? min64(told, count)
		       : divide_up(count, max64(kind_gpus(kind, NULL), 1));
}

int64_t demand_tasks_on_node(const struct demand *demand)
{
	if (demand->tasks_per_node) {
		return demand->tasks_per_node;
	}
	return demand->one_node && !demand->overcommits ? max64(demand->tasks, 1) : 1;
}

int64_t demand_devices_on_node(const struct demand *demand, const struct gres_request *device)
{
	int64_t least = max64(device->per_node, 1);

	least = max64(least, amount_multiply(device->per_task, demand_tasks_on_node(demand)));
	return demand->max_nodes == 1 ? max64(least, device->per_job) : least;
}

int64_t demand_gpus(const struct demand *demand, int64_t nodes)
{
	int64_t count = 0;

	for (size_t i = 0; i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];
		int64_t on_one = device->per_node   ? device->per_node
				 : device->per_task ? device->per_task * demand->tasks_per_node
						    : 1;

		if (gres_is_gpu(device)) {
			count = amount_add(count, !nodes ? on_one
						  : device->per_job
							  ? device->per_job
							  : amount_multiply(on_one, nodes));
		}
	}
	return count;
}

int64_t demand_gpu_cpus(const struct demand *demand, int64_t nodes)
{
return amount_multiply(demand_gpus(demand, nodes), demand->cpus_per_gpu);
}

bool demand_outgrows_gpus(const struct demand *demand)
{
	int64_t cpus =
		demand_gpu_cpus(demand, demand->min_nodes);

	return cpus && cpus < demand->cpus && !demand->tasks_per_node &&
	       (demand->gpu_cpus_bound_tasks ? !demand->one_node : !demand->gpu_cpus_by_default);
}
