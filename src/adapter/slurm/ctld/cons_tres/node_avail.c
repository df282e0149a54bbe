#include "adapter/slurm/ctld/cons_tres/node_avail.h"

#include "base/text.h"

static int64_t free_devices(const struct node *node, const struct gres_request *device)
{
	int64_t count = 0;

	if (!gres_is_gpu(device)) {
		for (size_t i = 0; i < node->kind->gres_count; i++) {
			if (gres_matches(&node->kind->devices[i], device)) {
				count += max64(node_free_gres(node, i), 0);
			}
		}
		return min64(count, kind_gres(node->kind, device));
	}
	for (size_t i = 0; i < node->kind->gpu_count; i++) {
		if (!device->type || text_equal(node->kind->gpus[i].type, device->type)) {
			count += max64(node_free_gpus(node, i), 0);
		}
	}
	return count;
}

static int64_t threads_used(const struct demand *demand, const struct node_kind *kind)
{
	int64_t threads = kind_threads(kind);

	if (demand->tasks_per_core) {
		threads = min64(threads, demand->tasks_per_core * demand->cpus_per_task);
	}
	return demand->threads_per_core ? min64(threads, demand->threads_per_core) : threads;
}

static bool has_shape(const struct demand *demand, const struct node_kind *kind)
{
	int64_t sockets = max64(kind->sockets, 1);

	return demand->sockets <= sockets && demand->cores_per_socket <= kind->cores / sockets &&
	       demand->threads_per_core <= max64(kind->threads_per_core, 1) &&
	       demand->disk_bytes <= max64(kind->disk_bytes, 0) &&
	       demand->memory.bytes <= kind->mem_bytes &&
	       demand->tasks_per_socket <= kind->cpus / sockets;
}

static int64_t usable_cpus(const struct demand *demand, const struct offer *offer, int64_t cores)
{
	int64_t sockets = max64(offer->kind->sockets, 1);

	if (demand->max_cpus_per_socket) {
		cores = min64(cores,
			      demand->max_cpus_per_socket / kind_threads(offer->kind) * sockets);
	}
	int64_t allowed =
		demand->max_cpus_per_socket ? cores * kind_threads(offer->kind) : offer->kind->cpus;
	int64_t cpus = cores * offer->threads, per_task = demand->cpus_per_task;

	if (cpus < demand->cpus_per_node) {
		return 0;
	}
	if (demand->tasks_per_socket) {
		int64_t cores_each = divide_up(demand->tasks_per_socket * per_task, offer->threads);

		if (demand->tasks_per_socket * sockets < demand->tasks_per_node) {
			return 0;
		}
		cores = min64(cores, cores_each * sockets);
		cpus = cores * offer->threads;
	}
	if (demand->tasks_per_core == 1 && per_task > offer->threads) {
		int64_t cores_each = divide_up(per_task, offer->threads);

		cpus = cores / cores_each * per_task + cores % cores_each * offer->threads;
	}
	if (demand->max_cpus_per_node && allowed > demand->max_cpus_per_node) {
		return demand->whole_nodes ? 0 : min64(cpus, demand->max_cpus_per_node);
	}
	return cpus;
}

/* How many of CPUS make up whole tasks, of which the node takes no more than it is asked to. */
static int64_t cpus_of_tasks(const struct demand *demand, const struct offer *offer, int64_t cpus)
{
	int64_t used = cpus - cpus % demand->cpus_per_task;

	if (demand->tasks_per_node && !demand->whole_nodes) {
		int64_t asked =
			max64(amount_multiply(demand->tasks_per_node, demand->cpus_per_task),
			      demand->cpus_per_node);

		return min64(cpus,
			     amount_multiply(divide_up(asked, offer->threads), offer->threads));
	}
	return min64(cpus, max64(used, demand->cpus_per_node));
}

/* How many of CPUS the node's memory can back. */
static int64_t backed_cpus(const struct demand *demand, const struct offer *offer, int64_t cpus,
			   int64_t bytes)
{
	const struct node_kind *kind = offer->kind;
	int64_t each = demand->memory.bytes;

	if (!demand->counts_memory || demand->memory.per != MEMORY_PER_CPU || !each) {
		return !demand->counts_memory || (each ? each : kind_usable_bytes(kind)) <= bytes
			       ? cpus
			       : 0;
	}
	int64_t most = bytes / each;

	if (demand->whole_nodes && cpus > most) {
		return 0;
	}
	if (demand->grain != GRAIN_THREAD && demand->tasks_per_core == 1 &&
	    demand->cpus_per_task == 1) {
		cpus = min64(cpus, most / kind_threads(kind));
	} else if (cpus > most) {
		int64_t step = demand->grain == GRAIN_THREAD ? 1 : offer->threads;

		if (demand->grain == GRAIN_SOCKET && offer->threads == kind_threads(kind)) {
			step = max64(kind->cpus / max64(kind->sockets, 1), 1);
		}
		cpus = max64(cpus - divide_up(cpus - most, step) * step, 0);
	}
	return cpus - cpus % demand->cpus_per_task;
}

/* A job with devices is given no more of a node than its tasks there can use. */
static int64_t most_tasks_with_devices(const struct demand *demand, const struct offer *offer)
{
	int64_t sockets = max64(offer->kind->sockets, 1);

	if (demand->tasks_per_node) {
		return demand->tasks_per_node;
	}
	if (demand->tasks_per_socket) {
		return demand->tasks_per_socket * sockets;
	}
	if (demand->tasks_per_core || !demand->tasks) {
		return INT64_MAX;
	}
	if (demand->one_node) {
		return demand->tasks;
	}
	bool one_each = demand->takes_most_nodes && demand->tasks == demand->min_nodes &&
			demand->tasks == demand->max_nodes;

	return demand->tasks == 1 || one_each ? 1 : INT64_MAX;
}

static bool add_devices(const struct demand *demand, struct offer *offer, const struct node *node,
			int64_t bytes)
{
	int64_t tasks = min64(most_tasks_with_devices(demand, offer),
			      offer->cpus / (demand->overcommits ? 1 : demand->cpus_per_task));
	int64_t gpus = 0;

	for (size_t i = 0; i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];
		int64_t all = node ? free_devices(node, device) : kind_gres(offer->kind, device);
		int64_t count = all;

		if (gres_is_gpu(device) && demand->cpus_per_gpu) {
			count = min64(count, offer->cpus / demand->cpus_per_gpu);
		}
		if (gres_is_gpu(device) && demand->mem_per_gpu_bytes && demand->counts_memory) {
			count = min64(count, bytes / demand->mem_per_gpu_bytes);
		}
		if (device->per_job && !device->per_node && !demand->whole_nodes &&
		    device->per_job < demand_devices_on_node(demand, device)) {
			return false;
		}
		if (count < demand_devices_on_node(demand, device) ||
		    (demand->whole_nodes && count < all)) {
			return false;
		}
		if (device->per_task) {
			offer->tasks = min64(offer->tasks, count / device->per_task);
			tasks = min64(tasks, offer->tasks);
		}
		offer->devices[i] = count;
		if (gres_is_gpu(device)) {
			int64_t wanted =
				device->per_task ? tasks * device->per_task : device->per_job;

			gpus += device->per_node ? device->per_node : min64(count, wanted);
		}
	}
	if (demand->gpu_cpus_bound_tasks && demand->cpus_per_gpu && gpus) {
		int64_t covered =
			amount_multiply(gpus, demand->cpus_per_gpu) / demand->cpus_per_task;

		tasks = min64(tasks, max64(covered, demand_tasks_on_node(demand)));
	}
	int64_t cpus = min64(offer->cpus, max64(tasks * demand->cpus_per_task,
						amount_multiply(gpus, demand->cpus_per_gpu)));

	offer->ceiling =
		min64(offer->cpus, divide_up(cpus, offer->threads) * kind_threads(offer->kind));
	offer->cpus = demand->cpus_per_gpu ? offer->ceiling : cpus;
	return true;
}

struct offer offer_make(const struct demand *demand, const struct node_kind *kind,
			const struct node *node)
{
	struct offer offer = {
		.kind = kind,
		.threads = threads_used(demand, kind),
		.tasks = demand->tasks_per_node ? demand->tasks_per_node : INT64_MAX,
	};
	int64_t cpus = node ? node_free_cpus(node) : kind->cpus;
	int64_t bytes = node ? max64(node_free_mem_bytes(node), 0) : kind_usable_bytes(kind);

	if (cpus <= 0 || (demand->whole_nodes && cpus < kind->cpus) || !has_shape(demand, kind)) {
		return offer;
	}
	cpus = usable_cpus(demand, &offer, cpus / kind_threads(kind));
	if (demand->offers_task_cpus && !demand->gres_count) {
		cpus = cpus_of_tasks(demand, &offer, cpus);
	}
	offer.cpus = offer.ceiling = backed_cpus(demand, &offer, cpus, bytes);
	if (offer.cpus < amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task) ||
	    (demand->gres_count && !add_devices(demand, &offer, node, bytes))) {
		offer.cpus = 0;
	}
	return offer;
}
