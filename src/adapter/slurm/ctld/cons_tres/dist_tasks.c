/* The CPUs, memory and GRES that a job gets on the nodes selected for it, as in dist_tasks.c. */
#include "adapter/slurm/ctld/cons_tres/node_selection.h"
#include "base/sort.h"
#include "base/text.h"

/* Tasks go to the nodes in turn, one core at a time (dist_tasks_compute_c_b). */
struct task_dist {
	int64_t tasks;
	bool oversubscribed; /* they do not all fit, so the rest are added to nodes that are full */
};

static int64_t tasks_after(const struct node_selection *selection, const struct task_dist *dist,
			   const struct selected_nodes *group, int64_t rounds)
{
	int64_t per_task = selection->resources->cpus_per_task;
	int64_t step = max64(kind_threads(group->avail.kind) / per_task, 1);
	int64_t max = max64(min64(group->cpus / per_task, group->avail.tasks), 1);

	return dist->oversubscribed ? max + rounds * step : max64(min64(rounds * step, max), 1);
}

static int64_t tasks_placed(const struct node_selection *selection, const struct task_dist *dist,
			    int64_t rounds)
{
	int64_t tasks = 0;

	for (size_t i = 0; i < selection->group_count; i++) {
		tasks += selection->groups[i].count *
			 tasks_after(selection, dist, &selection->groups[i], rounds);
	}
	return tasks;
}

enum { MAX_ROUNDS = 1 << 16 };

static struct task_dist plan_task_dist(const struct node_selection *selection)
{
	const struct job_resources *resources = selection->resources;
	int64_t per_task = resources->cpus_per_task;
	int64_t cpus = max64(resources->cpus,
			     amount_multiply(selection->nodes, max64(resources->tasks_per_node,
								     resources->cpus_per_node)));
	bool by_node = resources->tasks_per_node &&
		       (resources->task_count == TASKS_BY_NODE ||
			(resources->task_count == TASKS_BY_CPUS && per_task > 1));
	struct task_dist dist = {cpus / per_task, false};

	if (by_node) {
		dist.tasks = resources->tasks_per_node * selection->nodes;
	} else if (resources->task_count != TASKS_BY_CPUS && resources->tasks) {
		dist.tasks = resources->tasks;
	}
	if (resources->overcommits) {
		dist.tasks = selection->nodes;
	} else if (!by_node || resources->task_count != TASKS_BY_CPUS) {
		dist.tasks = max64(dist.tasks,
				   resources_gpu_cpus(resources, selection->nodes) / per_task);
	}
	dist.oversubscribed = tasks_placed(selection, &dist, MAX_ROUNDS) < dist.tasks;
	return dist;
}

static int64_t cpus_given(const struct job_resources *resources, const struct selected_nodes *group,
			  int64_t tasks)
{
	const struct node_kind *kind = group->avail.kind;
	int64_t per_task = resources->cpus_per_task, threads = group->avail.threads;
	int64_t of_gpus = resources->gpu_cpus_bound_tasks
				  ? resources_gpu_cpus(resources, resources->one_node)
				  : 0;
	int64_t cpus = min64(max64(tasks * per_task, of_gpus), group->cpus);
	int64_t cores = divide_up(cpus, threads);

	if (resources->whole_nodes) {
		return kind->cpus;
	}
	/*
	 * Where tasks follow their GPUs' CPUs, those are counted in cores
	 * (dist_tasks_gres_min_cpus).
	 */
	if (resources->cr_type == CR_CPU) {
		return resources->gpu_cpus_bound_tasks && resources->cpus_per_gpu ? cores * threads
										  : cpus;
	}
	if (resources->tasks_per_core == 1 && per_task > threads) {
		cores = max64(cores, cpus / per_task * divide_up(per_task, threads));
	}
	if (resources->cr_type == CR_SOCKET) {
		int64_t sockets = max64(kind->sockets, 1), each = max64(kind->cores / sockets, 1);

		cores = each * (resources->spreads_sockets && per_task == 1
					? min64(cores, sockets)
					: divide_up(cores, each));
	}
	return min64(cores * kind_threads(kind), kind->cpus);
}

/* Gives COUNT of GRES in total, from NODES nodes of KIND. */
static void give_gres(struct allocation *out, const struct gres_request *gres,
		      const struct node_kind *kind, int64_t nodes, int64_t count, size_t first_gpu)
{
	if (gres->type || !text_equal(gres->name, RESOURCE_GPU)) {
		allocation_add_tres(out, gres->name, gres->type, count);
		return;
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		const struct gres *gpu = &kind->gpus[(first_gpu + i) % kind->gpu_count];
		int64_t given = min64(count, gpu->count * nodes);

		allocation_add_tres(out, gpu->name, gpu->type, given);
		count -= given;
	}
}

static bool follows_tasks(const struct gres_request *gres)
{
	return gres->per_task && !gres->per_node;
}

static void give_nodes(struct allocation *out, const struct job_resources *resources,
		       const struct selected_nodes *group, int64_t count, int64_t tasks,
		       size_t first_gpu)
{
	const struct node_kind *kind = group->avail.kind;
	int64_t cpus = cpus_given(resources, group, tasks), bytes = resources->memory.bytes;

	if (!bytes) {
		bytes = kind_usable_bytes(kind);
	} else if (resources->memory.per == MEMORY_PER_CPU) {
		int64_t threads = kind_threads(kind);
		bool fewer = resources->threads_per_core && resources->threads_per_core < threads &&
			     (resources->cr_type != CR_CPU || resources->whole_nodes);

		bytes = amount_multiply(bytes, fewer ? cpus / threads * resources->threads_per_core
						     : cpus);
		/* The node was chosen by the threads that tasks use, and all of them count here. */
		out->exceeds_node_memory =
			out->exceeds_node_memory ||
			(count && resources->miscounts_memory && resources->whole_nodes &&
			 resources->counts_memory && !resources->memory_follows_gpus &&
			 bytes > kind_usable_bytes(kind));
	}
	for (size_t i = 0; !resources->whole_nodes && i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];

		if (follows_tasks(gres)) {
			int64_t placed = resources->tasks_per_node ? resources->tasks_per_node
								   : min64(tasks, cpus);

			give_gres(out, gres, kind, count,
				  count * min64(placed * gres->per_task, kind_gres(kind, gres)),
				  first_gpu);
		}
	}
	out->cpus += cpus * count;
	out->mem_bytes = amount_add(out->mem_bytes, amount_multiply(bytes, count));
}

static void dist_tasks(struct allocation *out, const struct node_selection *selection,
		       size_t first_gpu)
{
	struct task_dist dist = plan_task_dist(selection);
	int64_t rounds = 0;

	for (int64_t step = MAX_ROUNDS / 2; step > 0; step /= 2) {
		rounds += tasks_placed(selection, &dist, rounds + step) <= dist.tasks ? step : 0;
	}
	int64_t left = max64(dist.tasks - tasks_placed(selection, &dist, rounds), 0);

	for (size_t i = 0; i < selection->group_count; i++) {
		const struct selected_nodes *group = &selection->groups[i];
		int64_t tasks = tasks_after(selection, &dist, group, rounds);
		int64_t more = tasks_after(selection, &dist, group, rounds + 1) - tasks;
		int64_t fuller = more ? min64(left / more, group->count) : 0;
		int64_t odd = more && fuller < group->count ? left - fuller * more : 0;

		give_nodes(out, selection->resources, group, fuller, tasks + more, first_gpu);
		give_nodes(out, selection->resources, group, odd > 0, tasks + odd, first_gpu);
		give_nodes(out, selection->resources, group, group->count - fuller - (odd > 0),
			   tasks, first_gpu);
		left -= fuller * more + odd;
	}
}

static void dist_gres(struct allocation *out, const struct node_selection *selection, size_t index,
		      size_t first_gpu)
{
	const struct gres_request *gres = &selection->resources->gres[index];
	int64_t min = max64(gres->per_node, 1);
	int64_t left = max64(gres->per_job - min * selection->nodes, 0);
	/* With more nodes than --gpus, the first nodes get none, unless their tasks need one. */
	int64_t bare = gres->per_node || selection->resources->gpu_cpus_bound_tasks
			       ? 0
			       : max64(selection->nodes - gres->per_job, 0);

	for (size_t i = 0; !follows_tasks(gres) && i < selection->group_count; i++) {
		const struct selected_nodes *group = &selection->groups[i];
		int64_t more = min64(left, (group->avail.gres[index] - min) * group->count);
		int64_t nodes = max64(group->count - bare, 0);

		give_gres(out, gres, group->avail.kind, nodes, min * nodes + more, first_gpu);
		bare -= group->count - nodes;
		left -= more;
	}
}

/* A node's GPUs are given either whole or, to a job that asks for shares, as all of those. */
static void give_all_gres(struct allocation *out, const struct job_resources *resources,
			  const struct selected_nodes *group)
{
	const struct node_kind *kind = group->avail.kind;
	bool shares = false;

	for (size_t i = 0; i < resources->gres_count; i++) {
		shares = shares || gres_is_shared(resources->gres[i].name);
	}
	for (size_t i = shares ? kind->gpu_count : 0; i < kind->gpu_count + kind->gres_count; i++) {
		const struct gres *own =
			i < kind->gpu_count ? &kind->gpus[i] : &kind->gres[i - kind->gpu_count];

		if (shares || !gres_is_shared(own->name)) {
			allocation_add_tres(out, own->name, own->type,
					    amount_multiply(own->count, group->count));
		}
	}
}

/*
 * Memory for whole nodes with --threads-per-core=1. Slurm means to multiply the CPU count of each
 * node that has more threads, but multiplies that of the first nodes instead (_job_test, 22.05 to
 * 26.05).
 */
static void miscount_memory(struct allocation *out, const struct node_selection *selection)
{
	int64_t threaded = 0, factor = 1;

	for (size_t i = 0; i < selection->group_count; i++) {
		int64_t threads = kind_threads(selection->groups[i].avail.kind);

		threaded += threads > 1 ? selection->groups[i].count : 0;
		factor = max64(factor, threads);
	}
	if (!threaded || threaded == selection->nodes) {
		return;
	}
	out->mem_bytes = 0;
	for (size_t i = 0; i < selection->group_count; i++) {
		const struct selected_nodes *group = &selection->groups[i];
		const struct node_kind *kind = group->avail.kind;
		int64_t threads = kind_threads(kind), cores = kind->cpus / threads;
		int64_t early = min64(threaded, group->count),
			each = selection->resources->memory.bytes;
		int64_t cpus = cores * factor / threads;

		out->mem_bytes =
			amount_add(out->mem_bytes,
				   amount_multiply(each, early * cpus + (group->count - early) *
										(cores / threads)));
		out->exceeds_node_memory =
			out->exceeds_node_memory ||
			(early && amount_multiply(each, cpus) > kind_usable_bytes(kind));
		threaded -= early;
	}
}

/* Tasks are distributed in the order of the node table, not the order of selection. */
static struct node_selection in_table_order(const struct node_selection *selection)
{
	struct node_selection sorted = *selection;

	if (selection->group_count < 2) {
		return sorted;
	}
	struct keyed *order = arena_alloc(selection->arena, selection->group_count * sizeof *order);

	for (size_t i = 0; i < selection->group_count; i++) {
		order[i] = (struct keyed){(int64_t)selection->groups[i].avail.kind->index,
					  &selection->groups[i]};
	}
	sort_by_key(order, selection->group_count);
	sorted.groups =
		arena_alloc(selection->arena, selection->group_count * sizeof *sorted.groups);
	for (size_t i = 0; i < selection->group_count; i++) {
		sorted.groups[i] = *(const struct selected_nodes *)order[i].item;
	}
	return sorted;
}

struct allocation selection_allocate(const struct node_selection *taken, size_t first_gpu)
{
	struct node_selection sorted = in_table_order(taken);
	const struct node_selection *selection = &sorted;
	const struct job_resources *resources = selection->resources;
	struct allocation out = {.nodes = selection->nodes};

	dist_tasks(&out, selection, first_gpu);
	for (size_t i = 0; resources->whole_nodes && i < selection->group_count; i++) {
		give_all_gres(&out, resources, &selection->groups[i]);
	}
	for (size_t i = 0; !resources->whole_nodes && i < resources->gres_count; i++) {
		dist_gres(&out, selection, i, first_gpu);
	}
	for (size_t i = 0; i < resources->license_count; i++) {
		allocation_add_tres(&out, resources->licenses[i].name, NULL,
				    resources->licenses[i].count);
	}
	if (resources->miscounts_memory && resources->whole_nodes &&
	    resources->threads_per_core == 1 && resources->cr_type != CR_CPU &&
	    resources->counts_memory && resources->memory.per == MEMORY_PER_CPU &&
	    !resources->memory_follows_gpus) {
		miscount_memory(&out, selection);
	}
	if (resources->memory_follows_gpus) {
		out.mem_bytes = amount_multiply(resources->mem_per_gpu_bytes,
						allocation_amount(&out, RESOURCE_GPU));
	}
	if (!resources->counts_memory) {
		out.mem_bytes = 0;
	}
	return out;
}
