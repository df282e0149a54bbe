/* Which of a job's needs the nodes cannot meet, as cons_tres counts them. */
#include "adapter/slurm/ctld/cons_tres/placement.h"
#include "base/text.h"
#include "check/node_fit.h"

static int64_t usable_cpus(const struct demand *demand, const struct offer *offer)
{
	const struct node_kind *kind = offer->kind;
	int64_t cores = kind->cpus / kind_threads(kind);

	if (demand->max_cpus_per_socket) {
		cores = min64(cores, demand->max_cpus_per_socket / kind_threads(kind) *
					     max64(kind->sockets, 1));
	}
	int64_t cpus = cores * offer->threads;

	return demand->max_cpus_per_node ? min64(cpus, demand->max_cpus_per_node) : cpus;
}

static const char *device_resource(struct arena *arena, const struct gres_request *device)
{
	return device->type ? arena_printf(arena, "%s:%s", device->name, device->type)
			    : device->name;
}

static void try_node_needs(struct node_fit *fit, const struct demand *demand, struct pools pools)
{
	struct arena *arena = fit->report->arena;
	int64_t gpus = demand_gpus(demand, demand->max_nodes == 1);
	int64_t cpus =
		max64(max64(demand->cpus_per_node, amount_multiply(gpus, demand->cpus_per_gpu)),
		      amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task));
	int64_t bytes = demand->memory.bytes;
	const char *why = NULL;

	for (size_t g = 0; g < demand->gres_count; g++) {
		const struct gres_request *device = &demand->devices[g];

		for (size_t i = 0; i < pools.count; i++) {
			fit->items[i].has = kind_gres(fit->items[i].kind, device);
		}
		node_fit_one_node(fit, device_resource(arena, device),
				  demand_devices_on_node(demand, device),
				  device->from_one_gpu ? ", all from one GPU" : NULL);
	}
	for (size_t i = 0; i < pools.count; i++) {
		fit->items[i].has = usable_cpus(demand, &pools.items[i].offer);
	}
	node_fit_one_node(fit, RESOURCE_CPU, cpus, NULL);
	if (demand->memory.per == MEMORY_PER_CPU && demand->counts_memory) {
		bytes = amount_multiply(bytes, cpus);
		why = arena_printf(arena, " (%s for each of %s)",
				   format_bytes(demand->memory.bytes).text,
				   format_counted(cpus, "CPU").text);
	}
	if (amount_multiply(gpus, demand->mem_per_gpu_bytes) > bytes) {
		bytes = amount_multiply(gpus, demand->mem_per_gpu_bytes);
		why = arena_printf(arena, " (%s for each GPU)",
				   format_bytes(demand->mem_per_gpu_bytes).text);
	}
	node_fit_memory(fit, bytes, why);
}

/* Memory per CPU or per GPU is also counted for the cores and GPUs that the job gets unasked. */
static void try_rounded_memory(struct node_fit *fit, const struct demand *demand,
			       const struct offer *offer)
{
	const struct node_kind *kind = offer->kind;
	int64_t asked = amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task);
	int64_t cpus = demand->whole_nodes ? kind->cpus
					   : divide_up(asked, offer->threads) * kind_threads(kind);
	int64_t bytes = 0;

	if (demand->memory.per == MEMORY_PER_CPU) {
		bytes = amount_multiply(cpus, demand->memory.bytes);
	}
	if (demand->whole_nodes) {
		bytes = max64(bytes,
			      amount_multiply(kind_gpus(kind, NULL), demand->mem_per_gpu_bytes));
	}
	if (bytes > kind_usable_bytes(kind) && demand->counts_memory) {
		node_fit_memory(fit, bytes,
				demand->whole_nodes ? ", since it takes every CPU and GPU there"
						    : ", since it takes whole cores");
	}
}

static const char *shape_fault(const struct demand *demand, const struct node_kind *kind)
{
	if (demand->disk_bytes > max64(kind->disk_bytes, 0)) {
		return "as much local disk as the job asks for";
	}
	if (demand->whole_nodes && demand->max_cpus_per_node &&
	    kind->cpus > demand->max_cpus_per_node) {
		return "so few CPUs that one job may take them all";
	}
	if (demand->whole_nodes && demand->cpus_per_gpu) {
		return "as many CPUs for each of its GPUs as the job needs";
	}
	return "the sockets, cores and threads that the job asks for";
}

static void try_one_node(struct node_fit *fit, const struct demand *demand, struct pools pools)
{
	const struct offer *closest = NULL;

	try_node_needs(fit, demand, pools);
	for (size_t i = 0; i < pools.count; i++) {
		if (!fit->items[i].ruled_out) {
			closest = &pools.items[i].offer;
		}
	}
	if (closest && !fit->errors) {
		try_rounded_memory(fit, demand, closest);
	}
	if (closest && !fit->errors) {
		node_fit_error(fit, (struct overage){0},
			       arena_printf(fit->report->arena, "No node of %s has %s.", fit->where,
					    shape_fault(demand, closest->kind)));
	}
}

static void try_totals(struct node_fit *fit, const struct demand *demand, struct pools pools,
		       int64_t usable)
{
	struct arena *arena = fit->report->arena;
	struct node_selection selection = selection_start(demand, arena);
	int64_t nodes = min64(usable, selection.max_nodes);

	if (!node_fit_node_count(fit, selection.min_nodes, usable, selection.max_nodes)) {
		return;
	}
	for (size_t i = 0; i < pools.count; i++) {
		fit->items[i].has = pools.items[i].offer.cpus;
	}
	node_fit_total(fit, RESOURCE_CPU, demand->cpus, nodes);
	for (size_t g = 0; g < demand->gres_count; g++) {
		for (size_t i = 0; i < pools.count; i++) {
			const struct offer *offer = &pools.items[i].offer;

			fit->items[i].has = offer->cpus ? offer->devices[g] : 0;
		}
		node_fit_total(fit, device_resource(arena, &demand->devices[g]),
			       demand->devices[g].per_job, nodes);
	}
}

static bool lacks_gpus_for_tasks(const struct demand *demand)
{
	for (size_t i = 0; i < demand->gres_count && !demand->whole_nodes; i++) {
		const struct gres_request *device = &demand->devices[i];

		if (device->per_job &&
		    device->per_job < device->per_task * demand->tasks_per_node) {
			return true;
		}
	}
	return false;
}

void no_node_fits_report(struct report *report, const struct demand *demand, struct pools pools,
			 const char *where)
{
	struct node_fit fit = {.report = report, .where = where};
	int64_t usable = 0;
	bool by_name = false;

	for (size_t i = 0; i < pools.count; i++) {
		const struct pool *pool = &pools.items[i];

		node_fit_add(&fit, pool->offer.kind, pool->count);
		by_name = by_name || (pool->required && !pool->offer.cpus);
		usable += pool->offer.cpus > 0 ? pool->count : 0;
	}
	/* A node of --nodelist has to fit, whatever the others have. */
	for (size_t i = 0; by_name && i < pools.count; i++) {
		fit.items[i].ruled_out = !pools.items[i].required || pools.items[i].offer.cpus;
	}
	if (lacks_gpus_for_tasks(demand)) {
		node_fit_error(&fit, (struct overage){0},
			       "The job asks for more tasks on a node than it has in all, and so "
			       "for too few GPUs.");
	} else if (pools.count && (!usable || by_name)) {
		try_one_node(&fit, demand, pools);
	}
	if (!fit.errors && usable) {
		try_totals(&fit, demand, pools, usable);
	}
	if (!fit.errors) {
		node_fit_error(&fit, (struct overage){0},
			       arena_printf(report->arena,
					    "No set of nodes in %s has all that the job asks for.",
					    where));
	}
}
