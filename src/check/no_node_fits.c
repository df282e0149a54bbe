/* Why no node will do. Each need is tried on the nodes that met those before it. */
#include "base/sort.h"
#include "base/text.h"
#include "check/effective_limit.h"
#include "check/placement.h"

struct inquiry {
	struct report *report;
	const struct demand *demand;
	struct pools pools;
	bool *out; /* for each pool, whether an earlier need ruled it out */
	const char *where;
	size_t faults;
};

/* One thing that each node must have. */
struct need {
	const char *resource;
	int64_t amount;
	const struct gres_request *device; /* NULL for CPUs and memory */
	const char *because;		   /* completes "The job needs 8 CPUs on a node" */
};

/* How much of what is needed one node of POOL has. */
static int64_t supply(const struct inquiry *inquiry, const struct need *need,
		      const struct pool *pool)
{
	const struct node_kind *kind = pool->offer.kind;
	int64_t cpus = kind->cpus / kind_threads(kind) * pool->offer.threads;
	int64_t most = inquiry->demand->max_cpus_per_node;

	if (need->device) {
		return kind_gres(kind, need->device);
	}
	if (text_equal(need->resource, RESOURCE_MEMORY)) {
		return kind_usable_bytes(kind);
	}
	if (inquiry->demand->max_cpus_per_socket) {
		cpus = min64(cpus, inquiry->demand->max_cpus_per_socket / kind_threads(kind) *
					   pool->offer.threads * max64(kind->sockets, 1));
	}
	return most ? min64(cpus, most) : cpus;
}

static struct finding *complain(struct inquiry *inquiry, struct overage overage,
				const char *message)
{
	struct finding *finding =
		report_add(inquiry->report, RULE_NO_SUCH_NODE,
			   overage.resource ? field_for_resource(inquiry->report, overage.resource)
					    : FIELD_NONE,
			   "%s", message);

	overage.source = arena_printf(inquiry->report->arena, "the nodes of %s", inquiry->where);
	finding->overage = overage;
	finding->fix = "Ask for less, or run it elsewhere.";
	if (overage.allowed > 0) {
		struct label most = resource_phrase(overage.resource, overage.allowed);
		const char *each = overage.scope == SCOPE_NODE ? " a node" : "";

		finding->brief =
			arena_printf(inquiry->report->arena, "at most %s%s", most.text, each);
		report_advise(inquiry->report, finding,
			      "Ask for at most %s%s, or run it elsewhere.", most.text, each);
	}
	inquiry->faults++;
	return finding;
}

static void report_absent(struct inquiry *inquiry, const struct need *need)
{
	struct arena *arena = inquiry->report->arena;
	struct words types = {0};
	bool gpu = text_equal(need->device->name, RESOURCE_GPU);

	for (size_t i = 0; gpu && i < inquiry->pools.count; i++) {
		const struct node_kind *kind = inquiry->pools.items[i].offer.kind;

		for (size_t g = 0; g < kind->gpu_count; g++) {
			words_add_unique(&types, arena, text_or(kind->gpus[g].type, "untyped"));
		}
	}
	struct finding *finding = complain(
		inquiry, (struct overage){need->resource, SCOPE_NODE, need->amount, 0, NULL},
		arena_printf(arena, "The job asks for %s, and %s has %s%s.",
			     resource_phrase(need->resource, need->amount).text, inquiry->where,
			     types.count ? "only " : "none", words_phrase(arena, types, "and")));

	finding->brief = types.count ? "no such GPU here"
			 : gpu	     ? "no GPUs here"
				     : arena_printf(arena, "no %s here", need->device->name);
	finding->fix = types.count ? "Ask for one of those, or run it elsewhere."
				   : "Run it where there are some.";
}

static void try_need(struct inquiry *inquiry, struct need need)
{
	struct arena *arena = inquiry->report->arena;
	int64_t most = 0;
	bool narrowed = false;

	for (size_t i = 0; i < inquiry->pools.count; i++) {
		narrowed = narrowed || inquiry->out[i];
		if (!inquiry->out[i]) {
			most = max64(most, supply(inquiry, &need, &inquiry->pools.items[i]));
		}
	}
	for (size_t i = 0; i < inquiry->pools.count; i++) {
		inquiry->out[i] =
			inquiry->out[i] ||
			supply(inquiry, &need, &inquiry->pools.items[i]) < min64(need.amount, most);
	}
	if (most == 0 && need.device) {
		report_absent(inquiry, &need);
	} else if (need.amount > most) {
		complain(inquiry,
			 (struct overage){need.resource, SCOPE_NODE, need.amount, most, NULL},
			 arena_printf(
				 arena,
				 "The job needs %s on one node%s, and the nodes of %s%s give at "
				 "most %s.",
				 resource_phrase(need.resource, need.amount).text,
				 text_or(need.because, ""), inquiry->where,
				 narrowed ? " that have the rest" : "",
				 resource_phrase(need.resource, most).text));
	}
}

static const char *device_resource(struct arena *arena, const struct gres_request *device)
{
	return device->type ? arena_printf(arena, "%s:%s", device->name, device->type)
			    : device->name;
}

static void try_node_needs(struct inquiry *inquiry)
{
	const struct demand *demand = inquiry->demand;
	struct arena *arena = inquiry->report->arena;
	int64_t gpus = demand->max_nodes == 1 ? demand_gpus(demand, 1) : demand_gpus(demand, 0);
	int64_t cpus =
		max64(max64(demand->cpus_per_node, amount_multiply(gpus, demand->cpus_per_gpu)),
		      amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task));
	struct need memory = {RESOURCE_MEMORY, demand->memory.bytes, NULL, NULL};

	for (size_t i = 0; i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];

		try_need(inquiry,
			 (struct need){device_resource(arena, device),
				       demand_devices_on_node(demand, device), device,
				       device->from_one_gpu ? ", all from one GPU" : NULL});
	}
	try_need(inquiry, (struct need){RESOURCE_CPU, cpus, NULL, NULL});
	if (demand->memory.per == MEMORY_PER_CPU && demand->counts_memory) {
		memory.amount = amount_multiply(memory.amount, cpus);
		memory.because = arena_printf(arena, " (%s for each of %s)",
					      format_bytes(demand->memory.bytes).text,
					      format_counted(cpus, "CPU").text);
	}
	if (amount_multiply(gpus, demand->mem_per_gpu_bytes) > memory.amount) {
		memory.amount = amount_multiply(gpus, demand->mem_per_gpu_bytes);
		memory.because = arena_printf(arena, " (%s for each GPU)",
					      format_bytes(demand->mem_per_gpu_bytes).text);
	}
	try_need(inquiry, memory);
}

/* With memory by the CPU or GPU, a node's unasked-for cores and devices need their share too. */
static void try_rounded_memory(struct inquiry *inquiry, const struct pool *pool)
{
	const struct demand *demand = inquiry->demand;
	const struct node_kind *kind = pool->offer.kind;
	int64_t cpus = amount_multiply(demand_tasks_on_node(demand), demand->cpus_per_task);
	int64_t bytes = 0;

	cpus = demand->whole_nodes ? kind->cpus
				   : divide_up(cpus, pool->offer.threads) * kind_threads(kind);
	if (demand->memory.per == MEMORY_PER_CPU) {
		bytes = amount_multiply(cpus, demand->memory.bytes);
	}
	if (demand->whole_nodes) {
		bytes = max64(bytes,
			      amount_multiply(kind_gpus(kind, NULL), demand->mem_per_gpu_bytes));
	}
	if (bytes > kind_usable_bytes(kind) && demand->counts_memory) {
		try_need(inquiry, (struct need){RESOURCE_MEMORY, bytes, NULL,
						demand->whole_nodes
							? ", since it takes every CPU and GPU there"
							: ", since it takes whole cores"});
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

/* The sum of the largest of VALUES, one for each pool, over at most NODES nodes. */
static int64_t best_total(const struct inquiry *inquiry, const int64_t *values, int64_t nodes)
{
	struct keyed *order =
		arena_alloc(inquiry->report->arena, inquiry->pools.count * sizeof *order);
	int64_t total = 0;

	for (size_t i = 0; i < inquiry->pools.count; i++) {
		order[i] = (struct keyed){-max64(values[i], 0), &inquiry->pools.items[i]};
	}
	sort_by_key(order, inquiry->pools.count);
	for (size_t i = 0; i < inquiry->pools.count && nodes > 0; i++) {
		int64_t taken = min64(nodes, ((const struct pool *)order[i].item)->count);

		total = amount_add(total, amount_multiply(taken, -order[i].key));
		nodes -= taken;
	}
	return total;
}

/* DEVICE is an index into the demand's, or MAX_DEVICES for CPUs. */
static void try_total(struct inquiry *inquiry, size_t device, int64_t nodes)
{
	const struct demand *demand = inquiry->demand;
	struct arena *arena = inquiry->report->arena;
	int64_t *values = arena_alloc(arena, inquiry->pools.count * sizeof *values);
	bool cpus = device == MAX_DEVICES;
	const char *resource =
		cpus ? RESOURCE_CPU : device_resource(arena, &demand->devices[device]);
	int64_t asked = cpus ? demand->cpus : demand->devices[device].per_job;

	for (size_t i = 0; i < inquiry->pools.count; i++) {
		const struct offer *offer = &inquiry->pools.items[i].offer;

		values[i] = cpus || !offer->cpus ? offer->cpus : offer->devices[device];
	}
	int64_t most = best_total(inquiry, values, nodes);

	if (asked > most) {
		complain(inquiry, (struct overage){resource, SCOPE_JOB, asked, most, NULL},
			 arena_printf(
				 arena,
				 "The job needs %s, and on the %s that it may use, %s can give it "
				 "at most %s.",
				 resource_phrase(resource, asked).text,
				 format_counted(nodes, "node").text, inquiry->where,
				 resource_phrase(resource, most).text));
	}
}

static void try_totals(struct inquiry *inquiry, int64_t usable)
{
	struct arena *arena = inquiry->report->arena;
	struct node_selection selection = selection_start(inquiry->demand, arena);
	int64_t nodes = min64(usable, selection.max_nodes);

	if (selection.min_nodes > nodes) {
		complain(inquiry,
			 (struct overage){RESOURCE_NODE, SCOPE_JOB, selection.min_nodes, nodes,
					  NULL},
			 arena_printf(arena, "The job needs %s, and only %s of %s %s.",
				      format_counted(selection.min_nodes, "node").text,
				      format_count(nodes).text, inquiry->where,
				      nodes == usable ? "can hold its share" : "may be used"));
		return;
	}
	try_total(inquiry, MAX_DEVICES, nodes);
	for (size_t i = 0; i < inquiry->demand->gres_count; i++) {
		try_total(inquiry, i, nodes);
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

/* Says why no pool that is still in can hold the job's share of one node. */
static void try_one_node(struct inquiry *inquiry)
{
	const struct pool *closest = NULL;

	try_node_needs(inquiry);
	for (size_t i = 0; i < inquiry->pools.count; i++) {
		closest = inquiry->out[i] ? closest : &inquiry->pools.items[i];
	}
	if (closest && !inquiry->faults) {
		try_rounded_memory(inquiry, closest);
	}
	if (closest && !inquiry->faults) {
		complain(inquiry, (struct overage){0},
			 arena_printf(inquiry->report->arena, "No node of %s has %s.",
				      inquiry->where,
				      shape_fault(inquiry->demand, closest->offer.kind)));
	}
}

void no_node_fits_report(struct report *report, const struct demand *demand, struct pools pools,
			 const char *where)
{
	struct arena *arena = report->arena;
	struct inquiry inquiry = {report, demand, pools, arena_alloc(arena, pools.count + 1),
				  where,  0};
	int64_t usable = 0;
	bool by_name = false;

	/* A node that is asked for by name has to fit, whatever the others have. */
	for (size_t i = 0; i < pools.count; i++) {
		by_name = by_name || (pools.items[i].required && !pools.items[i].offer.cpus);
		usable += pools.items[i].offer.cpus > 0 ? pools.items[i].count : 0;
	}
	for (size_t i = 0; by_name && i < pools.count; i++) {
		inquiry.out[i] = !pools.items[i].required || pools.items[i].offer.cpus;
	}
	if (lacks_gpus_for_tasks(demand)) {
		complain(&inquiry, (struct overage){0},
			 "The job asks for more tasks on a node than it has in all, and so for too "
			 "few GPUs.");
	} else if (pools.count && (!usable || by_name)) {
		try_one_node(&inquiry);
	}
	if (!inquiry.faults && usable) {
		try_totals(&inquiry, usable);
	}
	if (!inquiry.faults) {
		complain(&inquiry, (struct overage){0},
			 arena_printf(arena, "No set of nodes in %s has all that the job asks for.",
				      where));
	}
}
