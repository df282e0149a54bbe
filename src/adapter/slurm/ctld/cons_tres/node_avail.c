#include "adapter/slurm/ctld/cons_tres/node_avail.h"

#include "base/text.h"

static int64_t free_gres(const struct node *node, const struct gres_request *gres)
{
	int64_t count = 0;

	if (!gres_is_gpu(gres)) {
		for (size_t i = 0; i < node->kind->gres_count; i++) {
			if (gres_matches(&node->kind->gres[i], gres)) {
				count += max64(node_free_gres(node, i), 0);
			}
		}
		return min64(count, kind_gres(node->kind, gres));
	}
	for (size_t i = 0; i < node->kind->gpu_count; i++) {
		if (!gres->type || text_equal(node->kind->gpus[i].type, gres->type)) {
			count += max64(node_free_gpus(node, i), 0);
		}
	}
	return count;
}

static int64_t threads_used(const struct job_resources *resources, const struct node_kind *kind)
{
	int64_t threads = kind_threads(kind);

	if (resources->tasks_per_core) {
		threads = min64(threads, resources->tasks_per_core * resources->cpus_per_task);
	}
	return resources->threads_per_core ? min64(threads, resources->threads_per_core) : threads;
}

static bool has_shape(const struct job_resources *resources, const struct node_kind *kind)
{
	int64_t sockets = max64(kind->sockets, 1);

	return resources->sockets <= sockets &&
	       resources->cores_per_socket <= kind->cores / sockets &&
	       resources->threads_per_core <= max64(kind->threads_per_core, 1) &&
	       resources->disk_bytes <= max64(kind->disk_bytes, 0) &&
	       resources->memory.bytes <= kind->mem_bytes &&
	       resources->tasks_per_socket <= kind->cpus / sockets;
}

static int64_t usable_cpus(const struct job_resources *resources, const struct node_avail *avail,
			   int64_t cores)
{
	int64_t sockets = max64(avail->kind->sockets, 1);

	if (resources->max_cpus_per_socket) {
		cores = min64(cores,
			      resources->max_cpus_per_socket / kind_threads(avail->kind) * sockets);
	}
	int64_t allowed = resources->max_cpus_per_socket ? cores * kind_threads(avail->kind)
							 : avail->kind->cpus;
	int64_t cpus = cores * avail->threads, per_task = resources->cpus_per_task;

	if (cpus < resources->cpus_per_node) {
		return 0;
	}
	if (resources->tasks_per_socket) {
		int64_t cores_each =
			divide_up(resources->tasks_per_socket * per_task, avail->threads);

		if (resources->tasks_per_socket * sockets < resources->tasks_per_node) {
			return 0;
		}
		cores = min64(cores, cores_each * sockets);
		cpus = cores * avail->threads;
	}
	if (resources->tasks_per_core == 1 && per_task > avail->threads) {
		int64_t cores_each = divide_up(per_task, avail->threads);

		cpus = cores / cores_each * per_task + cores % cores_each * avail->threads;
	}
	if (resources->max_cpus_per_node && allowed > resources->max_cpus_per_node) {
		return resources->whole_nodes ? 0 : min64(cpus, resources->max_cpus_per_node);
	}
	return cpus;
}

/* How many of CPUS make up whole tasks, of which the node takes no more than it is asked to. */
static int64_t cpus_of_tasks(const struct job_resources *resources, const struct node_avail *avail,
			     int64_t cpus)
{
	int64_t used = cpus - cpus % resources->cpus_per_task;

	if (resources->tasks_per_node && !resources->whole_nodes) {
		int64_t asked =
			max64(amount_multiply(resources->tasks_per_node, resources->cpus_per_task),
			      resources->cpus_per_node);

		return min64(cpus,
			     amount_multiply(divide_up(asked, avail->threads), avail->threads));
	}
	return min64(cpus, max64(used, resources->cpus_per_node));
}

/* How many of CPUS the node's memory can back. */
static int64_t cpus_with_memory(const struct job_resources *resources,
				const struct node_avail *avail, int64_t cpus, int64_t bytes)
{
	const struct node_kind *kind = avail->kind;
	int64_t each = resources->memory.bytes;

	if (!resources->counts_memory || resources->memory.per != MEMORY_PER_CPU || !each) {
		return !resources->counts_memory || (each ? each : kind_usable_bytes(kind)) <= bytes
			       ? cpus
			       : 0;
	}
	int64_t max = bytes / each;

	if (resources->whole_nodes && cpus > max) {
		return 0;
	}
	if (resources->cr_type != CR_CPU && resources->tasks_per_core == 1 &&
	    resources->cpus_per_task == 1) {
		cpus = min64(cpus, max / kind_threads(kind));
	} else if (cpus > max) {
		int64_t step = resources->cr_type == CR_CPU ? 1 : avail->threads;

		if (resources->cr_type == CR_SOCKET && avail->threads == kind_threads(kind)) {
			step = max64(kind->cpus / max64(kind->sockets, 1), 1);
		}
		cpus = max64(cpus - divide_up(cpus - max, step) * step, 0);
	}
	return cpus - cpus % resources->cpus_per_task;
}

/* A job with GRES is given no more of a node than its tasks there can use. */
static int64_t max_tasks_with_gres(const struct job_resources *resources,
				   const struct node_avail *avail)
{
	int64_t sockets = max64(avail->kind->sockets, 1);

	if (resources->tasks_per_node) {
		return resources->tasks_per_node;
	}
	if (resources->tasks_per_socket) {
		return resources->tasks_per_socket * sockets;
	}
	if (resources->tasks_per_core || !resources->tasks) {
		return INT64_MAX;
	}
	if (resources->one_node) {
		return resources->tasks;
	}
	bool one_each = resources->takes_max_nodes && resources->tasks == resources->min_nodes &&
			resources->tasks == resources->max_nodes;

	return resources->tasks == 1 || one_each ? 1 : INT64_MAX;
}

static bool add_gres(const struct job_resources *resources, struct node_avail *avail,
		     const struct node *node, int64_t bytes)
{
	int64_t tasks =
		min64(max_tasks_with_gres(resources, avail),
		      avail->cpus / (resources->overcommits ? 1 : resources->cpus_per_task));
	int64_t gpus = 0;

	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];
		int64_t all = node ? free_gres(node, gres) : kind_gres(avail->kind, gres);
		int64_t count = all;

		if (gres_is_gpu(gres) && resources->cpus_per_gpu) {
			count = min64(count, avail->cpus / resources->cpus_per_gpu);
		}
		if (gres_is_gpu(gres) && resources->mem_per_gpu_bytes && resources->counts_memory) {
			count = min64(count, bytes / resources->mem_per_gpu_bytes);
		}
		if (gres->per_job && !gres->per_node && !resources->whole_nodes &&
		    gres->per_job < resources_gres_per_node(resources, gres)) {
			return false;
		}
		if (count < resources_gres_per_node(resources, gres) ||
		    (resources->whole_nodes && count < all)) {
			return false;
		}
		if (gres->per_task) {
			avail->tasks = min64(avail->tasks, count / gres->per_task);
			tasks = min64(tasks, avail->tasks);
		}
		avail->gres[i] = count;
		if (gres_is_gpu(gres)) {
			int64_t wanted = gres->per_task ? tasks * gres->per_task : gres->per_job;

			gpus += gres->per_node ? gres->per_node : min64(count, wanted);
		}
	}
	if (resources->gpu_cpus_bound_tasks && resources->cpus_per_gpu && gpus) {
		int64_t covered =
			amount_multiply(gpus, resources->cpus_per_gpu) / resources->cpus_per_task;

		tasks = min64(tasks, max64(covered, resources_tasks_per_node(resources)));
	}
	int64_t cpus = min64(avail->cpus, max64(tasks * resources->cpus_per_task,
						amount_multiply(gpus, resources->cpus_per_gpu)));

	avail->max_cpus =
		min64(avail->cpus, divide_up(cpus, avail->threads) * kind_threads(avail->kind));
	avail->cpus = resources->cpus_per_gpu ? avail->max_cpus : cpus;
	return true;
}

struct node_avail node_avail_of(const struct job_resources *resources, const struct node_kind *kind,
				const struct node *node)
{
	struct node_avail avail = {
		.kind = kind,
		.threads = threads_used(resources, kind),
		.tasks = resources->tasks_per_node ? resources->tasks_per_node : INT64_MAX,
	};
	int64_t cpus = node ? node_free_cpus(node) : kind->cpus;
	int64_t bytes = node ? max64(node_free_mem_bytes(node), 0) : kind_usable_bytes(kind);

	if (cpus <= 0 || (resources->whole_nodes && cpus < kind->cpus) ||
	    !has_shape(resources, kind)) {
		return avail;
	}
	cpus = usable_cpus(resources, &avail, cpus / kind_threads(kind));
	if (resources->only_task_cpus && !resources->gres_count) {
		cpus = cpus_of_tasks(resources, &avail, cpus);
	}
	avail.cpus = avail.max_cpus = cpus_with_memory(resources, &avail, cpus, bytes);
	if (avail.cpus < amount_multiply(resources_tasks_per_node(resources),
					 resources->cpus_per_task) ||
	    (resources->gres_count && !add_gres(resources, &avail, node, bytes))) {
		avail.cpus = 0;
	}
	return avail;
}
