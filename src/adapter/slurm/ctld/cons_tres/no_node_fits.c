/* Which of a job's needs the nodes cannot meet, as cons_tres counts them. */
#include "adapter/slurm/ctld/cons_tres/placement.h"
#include "check/node_fit.h"

static int64_t usable_cpus(const struct job_resources *resources, const struct node_avail *avail)
{
	const struct node_kind *kind = avail->kind;
	int64_t cores = kind->cpus / kind_threads(kind);

	if (resources->max_cpus_per_socket) {
		cores = min64(cores, resources->max_cpus_per_socket / kind_threads(kind) *
					     max64(kind->sockets, 1));
	}
	int64_t cpus = cores * avail->threads;

	return resources->max_cpus_per_node ? min64(cpus, resources->max_cpus_per_node) : cpus;
}

static const char *gres_resource(struct arena *arena, const struct gres_request *gres)
{
	return gres->type ? arena_printf(arena, "%s:%s", gres->name, gres->type) : gres->name;
}

static void try_node_needs(struct node_fit *fit, const struct job_resources *resources,
			   struct node_sets sets)
{
	struct arena *arena = fit->report->arena;
	int64_t gpus = resources_gpus(resources, resources->max_nodes == 1);
	int64_t cpus = max64(
		max64(resources->cpus_per_node, amount_multiply(gpus, resources->cpus_per_gpu)),
		amount_multiply(resources_tasks_per_node(resources), resources->cpus_per_task));
	int64_t bytes = resources->memory.bytes;
	const char *why = NULL;

	for (size_t g = 0; g < resources->gres_count; g++) {
		const struct gres_request *gres = &resources->gres[g];

		for (size_t i = 0; i < sets.count; i++) {
			fit->items[i].has = kind_gres(fit->items[i].kind, gres);
		}
		node_fit_one_node(fit, gres_resource(arena, gres),
				  resources_gres_per_node(resources, gres),
				  gres->from_one_gpu ? ", all from one GPU" : NULL);
	}
	for (size_t i = 0; i < sets.count; i++) {
		fit->items[i].has = usable_cpus(resources, &sets.items[i].avail);
	}
	node_fit_one_node(fit, RESOURCE_CPU, cpus, NULL);
	if (resources->memory.per == MEMORY_PER_CPU && resources->counts_memory) {
		bytes = amount_multiply(bytes, cpus);
		why = arena_printf(arena, " (%s for each of %s)",
				   format_bytes(resources->memory.bytes).text,
				   format_counted(cpus, "CPU").text);
	}
	if (amount_multiply(gpus, resources->mem_per_gpu_bytes) > bytes) {
		bytes = amount_multiply(gpus, resources->mem_per_gpu_bytes);
		why = arena_printf(arena, " (%s for each GPU)",
				   format_bytes(resources->mem_per_gpu_bytes).text);
	}
	node_fit_memory(fit, bytes, why);
}

/* Memory per CPU or per GPU is also counted for the cores and GPUs that the job gets unasked. */
static void try_rounded_memory(struct node_fit *fit, const struct job_resources *resources,
			       const struct node_avail *avail)
{
	const struct node_kind *kind = avail->kind;
	int64_t asked =
		amount_multiply(resources_tasks_per_node(resources), resources->cpus_per_task);
	int64_t cpus = resources->whole_nodes
			       ? kind->cpus
			       : divide_up(asked, avail->threads) * kind_threads(kind);
	int64_t bytes = 0;

	if (resources->memory.per == MEMORY_PER_CPU) {
		bytes = amount_multiply(cpus, resources->memory.bytes);
	}
	if (resources->whole_nodes) {
		bytes = max64(bytes,
			      amount_multiply(kind_gpus(kind, NULL), resources->mem_per_gpu_bytes));
	}
	if (bytes > kind_usable_bytes(kind) && resources->counts_memory) {
		node_fit_memory(fit, bytes,
				resources->whole_nodes ? ", since it takes every CPU and GPU there"
						       : ", since it takes whole cores");
	}
}

static const char *shape_fault(const struct job_resources *resources, const struct node_kind *kind)
{
	if (resources->disk_bytes > max64(kind->disk_bytes, 0)) {
		return "as much local disk as the job asks for";
	}
	if (resources->whole_nodes && resources->max_cpus_per_node &&
	    kind->cpus > resources->max_cpus_per_node) {
		return "few enough CPUs for one job to take the whole node under MaxCPUsPerNode";
	}
	if (resources->whole_nodes && resources->cpus_per_gpu) {
		return "as many CPUs for each of its GPUs as the job needs";
	}
	return "the sockets, cores and threads that the job asks for";
}

static void try_one_node(struct node_fit *fit, const struct job_resources *resources,
			 struct node_sets sets)
{
	const struct node_avail *closest = NULL;

	try_node_needs(fit, resources, sets);
	for (size_t i = 0; i < sets.count; i++) {
		if (!fit->items[i].ruled_out) {
			closest = &sets.items[i].avail;
		}
	}
	if (closest && !fit->errors) {
		try_rounded_memory(fit, resources, closest);
	}
	if (closest && !fit->errors) {
		node_fit_error(fit, (struct overage){0},
			       arena_printf(fit->report->arena, "No node of %s has %s.", fit->where,
					    shape_fault(resources, closest->kind)));
	}
}

static void try_totals(struct node_fit *fit, const struct job_resources *resources,
		       struct node_sets sets, int64_t usable)
{
	struct arena *arena = fit->report->arena;
	struct node_selection selection = selection_start(resources, arena);
	int64_t nodes = min64(usable, selection.max_nodes);

	if (!node_fit_node_count(fit, selection.min_nodes, usable, selection.max_nodes)) {
		return;
	}
	for (size_t i = 0; i < sets.count; i++) {
		fit->items[i].has = sets.items[i].avail.cpus;
	}
	node_fit_total(fit, RESOURCE_CPU, resources->cpus, nodes);
	for (size_t g = 0; g < resources->gres_count; g++) {
		for (size_t i = 0; i < sets.count; i++) {
			const struct node_avail *avail = &sets.items[i].avail;

			fit->items[i].has = avail->cpus ? avail->gres[g] : 0;
		}
		node_fit_total(fit, gres_resource(arena, &resources->gres[g]),
			       resources->gres[g].per_job, nodes);
	}
}

static bool lacks_gpus_for_tasks(const struct job_resources *resources)
{
	for (size_t i = 0; i < resources->gres_count && !resources->whole_nodes; i++) {
		const struct gres_request *gres = &resources->gres[i];

		if (gres->per_job && gres->per_job < gres->per_task * resources->tasks_per_node) {
			return true;
		}
	}
	return false;
}

void no_node_fits_report(struct report *report, const struct job_resources *resources,
			 struct node_sets sets, const char *where)
{
	struct node_fit fit = {.report = report, .where = where};
	int64_t usable = 0;
	bool by_name = false;

	for (size_t i = 0; i < sets.count; i++) {
		const struct node_set *set = &sets.items[i];

		node_fit_add(&fit, set->avail.kind, set->count);
		by_name = by_name || (set->required && !set->avail.cpus);
		usable += set->avail.cpus > 0 ? set->count : 0;
	}
	/* A node of --nodelist has to fit, whatever the others have. */
	for (size_t i = 0; by_name && i < sets.count; i++) {
		fit.items[i].ruled_out = !sets.items[i].required || sets.items[i].avail.cpus;
	}
	if (lacks_gpus_for_tasks(resources)) {
		node_fit_error(&fit, (struct overage){0},
			       "--ntasks-per-node is more than the job's number of tasks, so the "
			       "job has too few GPUs.");
	} else if (sets.count && (!usable || by_name)) {
		try_one_node(&fit, resources, sets);
	}
	if (!fit.errors && usable) {
		try_totals(&fit, resources, sets, usable);
	}
	if (!fit.errors) {
		node_fit_error(&fit, (struct overage){0},
			       arena_printf(report->arena,
					    "No set of nodes in %s has all that the job asks for.",
					    where));
	}
}
