/* The CPUs, memory and GRES that a job gets on the nodes selected for it, as in dist_tasks.c. */
#include "adapter/slurm/ctld/cons_tres/node_selection.h"
#include "base/sort.h"
#include "base/text.h"

/* Tasks go round the nodes, a core's worth at a time. */
struct deal {
	int64_t tasks;
	bool squeezed; /* they do not all fit, and the rest go round again once all is full */
};

static int64_t tasks_after(const struct node_selection *selection, const struct deal *deal,
			   const struct lot *lot, int64_t rounds)
{
	int64_t per_task = selection->demand->cpus_per_task;
	int64_t step = max64(kind_threads(lot->offer.kind) / per_task, 1);
	int64_t most = max64(min64(lot->cpus / per_task, lot->offer.tasks), 1);

	return deal->squeezed ? most + rounds * step : max64(min64(rounds * step, most), 1);
}

static int64_t tasks_dealt(const struct node_selection *selection, const struct deal *deal,
			   int64_t rounds)
{
	int64_t tasks = 0;

	for (size_t i = 0; i < selection->lot_count; i++) {
		tasks += selection->lots[i].count *
			 tasks_after(selection, deal, &selection->lots[i], rounds);
	}
	return tasks;
}

enum { MAX_ROUNDS = 1 << 16 };

static struct deal plan_deal(const struct node_selection *selection)
{
	const struct demand *demand = selection->demand;
	int64_t per_task = demand->cpus_per_task;
	int64_t cpus = max64(demand->cpus,
			     amount_multiply(selection->nodes,
					     max64(demand->tasks_per_node, demand->cpus_per_node)));
	bool by_node =
		demand->tasks_per_node && (demand->task_count == TASKS_BY_NODE ||
					   (demand->task_count == TASKS_BY_CPUS && per_task > 1));
	struct deal deal = {cpus / per_task, false};

	if (by_node) {
		deal.tasks = demand->tasks_per_node * selection->nodes;
	} else if (demand->task_count != TASKS_BY_CPUS && demand->tasks) {
		deal.tasks = demand->tasks;
	}
	if (demand->overcommits) {
		deal.tasks = selection->nodes;
	} else if (!by_node || demand->task_count != TASKS_BY_CPUS) {
		deal.tasks = max64(deal.tasks, demand_gpu_cpus(demand, selection->nodes) / per_task);
	}
	deal.squeezed = tasks_dealt(selection, &deal, MAX_ROUNDS) < deal.tasks;
	return deal;
}

static int64_t cpus_given(const struct demand *demand, const struct lot *lot, int64_t tasks)
{
	const struct node_kind *kind = lot->offer.kind;
	int64_t per_task = demand->cpus_per_task, threads = lot->offer.threads;
	int64_t of_gpus = demand->gpu_cpus_bound_tasks ? demand_gpu_cpus(demand, demand->one_node) : 0;
	int64_t cpus = min64(max64(tasks * per_task, of_gpus), lot->cpus);
	int64_t cores = divide_up(cpus, threads);

	if (demand->whole_nodes) {
		return kind->cpus;
	}
	/* Where tasks follow their GPUs' CPUs, those are counted in cores
	 * (dist_tasks_gres_min_cpus). */
	if (demand->grain == GRAIN_THREAD) {
		return demand->gpu_cpus_bound_tasks && demand->cpus_per_gpu ? cores * threads
									    : cpus;
	}
	if (demand->tasks_per_core == 1 && per_task > threads) {
		cores = max64(cores, cpus / per_task * divide_up(per_task, threads));
	}
	if (demand->grain == GRAIN_SOCKET) {
		int64_t sockets = max64(kind->sockets, 1), each = max64(kind->cores / sockets, 1);

		cores = each * (demand->spreads_sockets && per_task == 1 ? min64(cores, sockets)
									 : divide_up(cores, each));
	}
	return min64(cores * kind_threads(kind), kind->cpus);
}

/* Gives COUNT devices from NODES nodes of KIND together. */
static void give_devices(struct allocation *out, const struct gres_request *device,
			 const struct node_kind *kind, int64_t nodes, int64_t count,
			 size_t first_gpu)
{
	if (device->type || !text_equal(device->name, RESOURCE_GPU)) {
		allocation_add_tres(out, device->name, device->type, count);
		return;
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		const struct gres *gpu = &kind->gpus[(first_gpu + i) % kind->gpu_count];
		int64_t given = min64(count, gpu->count * nodes);

		allocation_add_tres(out, gpu->name, gpu->type, given);
		count -= given;
	}
}

static bool follows_tasks(const struct gres_request *device)
{
	return device->per_task && !device->per_node;
}

static void give_nodes(struct allocation *out, const struct demand *demand, const struct lot *lot,
		       int64_t count, int64_t tasks, size_t first_gpu)
{
	const struct node_kind *kind = lot->offer.kind;
	int64_t cpus = cpus_given(demand, lot, tasks), bytes = demand->memory.bytes;

	if (!bytes) {
		bytes = kind_usable_bytes(kind);
	} else if (demand->memory.per == MEMORY_PER_CPU) {
		int64_t threads = kind_threads(kind);
		bool fewer = demand->threads_per_core && demand->threads_per_core < threads &&
			     (demand->grain != GRAIN_THREAD || demand->whole_nodes);

		bytes = amount_multiply(bytes,
					fewer ? cpus / threads * demand->threads_per_core : cpus);
		/* The node was chosen by the threads that tasks use, and all of them count here. */
		out->overdrawn = out->overdrawn ||
				 (count && demand->miscounts_memory && demand->whole_nodes &&
				  demand->counts_memory && !demand->memory_follows_gpus &&
				  bytes > kind_usable_bytes(kind));
	}
	for (size_t i = 0; !demand->whole_nodes && i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];

		if (follows_tasks(device)) {
			int64_t placed = demand->tasks_per_node ? demand->tasks_per_node
								: min64(tasks, cpus);

			give_devices(
				out, device, kind, count,
				count * min64(placed * device->per_task, kind_gres(kind, device)),
				first_gpu);
		}
	}
	out->cpus += cpus * count;
	out->mem_bytes = amount_add(out->mem_bytes, amount_multiply(bytes, count));
}

static void deal_tasks(struct allocation *out, const struct node_selection *selection,
		       size_t first_gpu)
{
	struct deal deal = plan_deal(selection);
	int64_t rounds = 0;

	for (int64_t step = MAX_ROUNDS / 2; step > 0; step /= 2) {
		rounds += tasks_dealt(selection, &deal, rounds + step) <= deal.tasks ? step : 0;
	}
	int64_t left = max64(deal.tasks - tasks_dealt(selection, &deal, rounds), 0);

	for (size_t i = 0; i < selection->lot_count; i++) {
		const struct lot *lot = &selection->lots[i];
		int64_t tasks = tasks_after(selection, &deal, lot, rounds);
		int64_t more = tasks_after(selection, &deal, lot, rounds + 1) - tasks;
		int64_t fuller = more ? min64(left / more, lot->count) : 0;
		int64_t odd = more && fuller < lot->count ? left - fuller * more : 0;

		give_nodes(out, selection->demand, lot, fuller, tasks + more, first_gpu);
		give_nodes(out, selection->demand, lot, odd > 0, tasks + odd, first_gpu);
		give_nodes(out, selection->demand, lot, lot->count - fuller - (odd > 0), tasks,
			   first_gpu);
		left -= fuller * more + odd;
	}
}

static void deal_devices(struct allocation *out, const struct node_selection *selection,
			 size_t index, size_t first_gpu)
{
	const struct gres_request *device = &selection->demand->devices[index];
	int64_t least = max64(device->per_node, 1);
	int64_t left = max64(device->per_job - least * selection->nodes, 0);
	/* With more nodes than devices in all, the first get none, unless their tasks need one. */
	int64_t bare = device->per_node || selection->demand->gpu_cpus_bound_tasks
			       ? 0
			       : max64(selection->nodes - device->per_job, 0);

	for (size_t i = 0; !follows_tasks(device) && i < selection->lot_count; i++) {
		const struct lot *lot = &selection->lots[i];
		int64_t more = min64(left, (lot->offer.devices[index] - least) * lot->count);
		int64_t nodes = max64(lot->count - bare, 0);

		give_devices(out, device, lot->offer.kind, nodes, least * nodes + more, first_gpu);
		bare -= lot->count - nodes;
		left -= more;
	}
}

/* A node's GPUs are given either whole or, to a job that asks for shares, as all of those. */
static void give_all_devices(struct allocation *out, const struct demand *demand,
			     const struct lot *lot)
{
	const struct node_kind *kind = lot->offer.kind;
	bool shares = false;

	for (size_t i = 0; i < demand->gres_count; i++) {
		shares = shares || device_shares_gpus(demand->devices[i].name);
	}
	for (size_t i = shares ? kind->gpu_count : 0; i < kind->gpu_count + kind->gres_count; i++) {
		const struct gres *own =
			i < kind->gpu_count ? &kind->gpus[i] : &kind->devices[i - kind->gpu_count];

		if (shares || !device_shares_gpus(own->name)) {
			allocation_add_tres(out, own->name, own->type,
					    amount_multiply(own->count, lot->count));
		}
	}
}

/*
 * Memory for whole nodes at one thread a core. The count of CPUs is to be multiplied on each node
 * that has more threads, but it is multiplied on that many of the first nodes, whatever they have.
 */
static void miscount_memory(struct allocation *out, const struct node_selection *selection)
{
	int64_t threaded = 0, factor = 1;

	for (size_t i = 0; i < selection->lot_count; i++) {
		int64_t threads = kind_threads(selection->lots[i].offer.kind);

		threaded += threads > 1 ? selection->lots[i].count : 0;
		factor = max64(factor, threads);
	}
	if (!threaded || threaded == selection->nodes) {
		return;
	}
	out->mem_bytes = 0;
	for (size_t i = 0; i < selection->lot_count; i++) {
		const struct lot *lot = &selection->lots[i];
		const struct node_kind *kind = lot->offer.kind;
		int64_t threads = kind_threads(kind), cores = kind->cpus / threads;
		int64_t early = min64(threaded, lot->count), each = selection->demand->memory.bytes;
		int64_t cpus = cores * factor / threads;

		out->mem_bytes =
			amount_add(out->mem_bytes,
				   amount_multiply(each, early * cpus + (lot->count - early) *
										(cores / threads)));
		out->overdrawn = out->overdrawn ||
				 (early && amount_multiply(each, cpus) > kind_usable_bytes(kind));
		threaded -= early;
	}
}

/* Tasks are dealt in the order of the table of nodes, not in that in which nodes were taken. */
static struct node_selection in_table_order(const struct node_selection *selection)
{
	struct node_selection sorted = *selection;

	if (selection->lot_count < 2) {
		return sorted;
	}
	struct keyed *order = arena_alloc(selection->arena, selection->lot_count * sizeof *order);

	for (size_t i = 0; i < selection->lot_count; i++) {
		order[i] = (struct keyed){(int64_t)selection->lots[i].offer.kind->index,
					  &selection->lots[i]};
	}
	sort_by_key(order, selection->lot_count);
	sorted.lots = arena_alloc(selection->arena, selection->lot_count * sizeof *sorted.lots);
	for (size_t i = 0; i < selection->lot_count; i++) {
		sorted.lots[i] = *(const struct lot *)order[i].item;
	}
	return sorted;
}

struct allocation selection_allocate(const struct node_selection *taken, size_t first_gpu)
{
	struct node_selection sorted = in_table_order(taken);
	const struct node_selection *selection = &sorted;
	const struct demand *demand = selection->demand;
	struct allocation out = {.nodes = selection->nodes};

	deal_tasks(&out, selection, first_gpu);
	for (size_t i = 0; demand->whole_nodes && i < selection->lot_count; i++) {
		give_all_devices(&out, demand, &selection->lots[i]);
	}
	for (size_t i = 0; !demand->whole_nodes && i < demand->gres_count; i++) {
		deal_devices(&out, selection, i, first_gpu);
	}
	for (size_t i = 0; i < demand->license_count; i++) {
		allocation_add_tres(&out, demand->licenses[i].name, NULL,
				    demand->licenses[i].count);
	}
	if (demand->miscounts_memory && demand->whole_nodes && demand->threads_per_core == 1 &&
	    demand->grain != GRAIN_THREAD && demand->counts_memory &&
	    demand->memory.per == MEMORY_PER_CPU && !demand->memory_follows_gpus) {
		miscount_memory(&out, selection);
	}
	if (demand->memory_follows_gpus) {
		out.mem_bytes = amount_multiply(demand->mem_per_gpu_bytes,
						allocation_amount(&out, RESOURCE_GPU));
	}
	out.mem_bytes = demand->counts_memory ? out.mem_bytes : 0;
	return out;
}
