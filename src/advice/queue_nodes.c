#include "advice/queue_nodes.h"

#include "advice/review.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"

/* Against the site's median node. Twice its memory is common among ordinary nodes. */
enum { BIG_MEMORY_FACTOR = 3, BIG_MEMORY_PER_CPU_FACTOR = 2 };

static void add_gpu_types(struct words *types, const struct node_kind *kind, struct arena *arena)
{
	for (size_t i = 0; i < kind->gpu_count; i++) {
		words_add_unique(types, arena, kind->gpus[i].type);
	}
	for (size_t i = 0; kind->gpu_count && i + 1 < types->count; i++) {
		if (!types->items[i]) {
			types->items[i] = types->items[i + 1];
			types->items[i + 1] = NULL;
		}
	}
}

struct words queue_gpu_types(const struct checker *checker, const char *name)
{
	const struct inventory *inventory = checker->facts.inventory;
	struct words types = {0};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (inventory->kinds[i]->gpu_count && kind_in_queue(inventory->kinds[i], name)) {
			add_gpu_types(&types, inventory->kinds[i], checker->arena);
		}
	}
	return types;
}

static int64_t count_nodes(const struct node_kind *kind)
{
	return kind->node_count ? (int64_t)kind->node_count : 1;
}

/* By memory, of the nodes that have no GPU; NULL if there are none. */
static const struct node_kind *median_kind(const struct inventory *inventory, struct arena *arena)
{
	struct keyed *kinds = arena_alloc(arena, inventory->kind_count * sizeof *kinds);
	size_t count = 0;
	int64_t nodes = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (!kind->gpu_count && kind->mem_bytes > 0 && kind->cpus > 0) {
			kinds[count++] = (struct keyed){kind->mem_bytes, kind};
			nodes += count_nodes(kind);
		}
	}
	sort_by_key(kinds, count);
	for (size_t i = 0; i < count; i++) {
		nodes -= 2 * count_nodes(kinds[i].item);
		if (nodes <= 0) {
			return kinds[i].item;
		}
	}
	return NULL;
}

static bool has_big_memory(const struct node_kind *kind, const struct node_kind *usual)
{
	return usual && !kind->gpu_count && kind->cpus > 0 &&
	       kind->mem_bytes / BIG_MEMORY_FACTOR >= usual->mem_bytes &&
	       kind->mem_bytes / kind->cpus / BIG_MEMORY_PER_CPU_FACTOR >=
		       usual->mem_bytes / usual->cpus;
}

static void add_kind(struct queue_nodes *nodes, const struct node_kind *kind, bool is_big_memory,
		     struct arena *arena)
{
	if (!nodes) {
		return;
	}
	nodes->is_big_memory = is_big_memory && (nodes->is_big_memory || !nodes->kinds);
	nodes->kinds++;
	nodes->gpu_kinds += kind->gpu_count > 0;
	nodes->nodes += count_nodes(kind);
	nodes->cpus = amount_add(nodes->cpus, amount_multiply(kind->cpus, count_nodes(kind)));
	nodes->max_cpus = max64(nodes->max_cpus, kind->cpus);
	nodes->max_gpus = max64(nodes->max_gpus, kind_gpus(kind, NULL));
	nodes->max_mem_bytes = max64(nodes->max_mem_bytes, kind->mem_bytes);
	nodes->has_unknown_sizes = nodes->has_unknown_sizes || !kind->node_count ||
				   !known(kind->cpus) || !known(kind->mem_bytes);
	add_gpu_types(&nodes->gpu_types, kind, arena);
}

static void add_kinds(struct queue_nodes_list list, const struct inventory *inventory,
		      const struct node_kind *usual, struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map by_name = {0};

	for (size_t i = 0; i < list.count; i++) {
		map_enter(&by_name, &scratch, text_or(list.items[i].queue->name, ""))->value =
			&list.items[i];
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		bool is_big_memory = has_big_memory(kind, usual);

		for (size_t q = 0; q < kind->queues.count || q == 0; q++) {
			add_kind(
				map_find(&by_name, kind->queues.count ? kind->queues.items[q] : ""),
				kind, is_big_memory, arena);
		}
	}
}

struct queue_nodes_list queue_nodes_read(const struct checker *checker)
{
	static const struct queue nameless;
	const struct queue_list *queues = checker->facts.queues;
	bool has_some = queues && queues->count,
	     has_nameless = queues || facts_published(&checker->facts);
	struct queue_nodes_list list = {.count = has_some ? queues->count : has_nameless};

	list.items = arena_alloc(checker->arena, list.count * sizeof *list.items);
	for (size_t i = 0; i < list.count; i++) {
		list.items[i].queue = has_some ? &queues->items[i] : &nameless;
		list.items[i].index = i;
	}
	if (checker->facts.inventory) {
		const struct node_kind *usual =
			median_kind(checker->facts.inventory, checker->arena);

		list.median_mem_bytes = usual ? usual->mem_bytes : 0;
		add_kinds(list, checker->facts.inventory, usual, checker->arena);
	}
	for (struct queue_nodes *nodes = list.items; nodes < list.items + list.count; nodes++) {
		nodes->is_big_memory =
			!nodes->queue->is_default &&
			(nodes->is_big_memory || name_is_big_memory(nodes->queue->name));
	}
	return list;
}

bool queue_nodes_have_gpu(const struct queue_nodes *nodes, const char *type)
{
	return type ? words_contain_nocase(nodes->gpu_types, type) : nodes->gpu_kinds > 0;
}

bool queue_nodes_may_hold(const struct queue_nodes *nodes, const struct request *request)
{
	int64_t cpus_per_task = max64(request->cpus_per_task, 1);

	if (!nodes->kinds || nodes->has_unknown_sizes) {
		return true;
	}
	if (request->gpus.count &&
	    (!queue_nodes_have_gpu(nodes, request->gpus.type) ||
	     (request->gpus.per != GPUS_PER_JOB && request->gpus.count > nodes->max_gpus))) {
		return false;
	}
	return request->nodes <= nodes->nodes &&
	       amount_multiply(request->tasks, cpus_per_task) <= nodes->cpus &&
	       amount_multiply(max64(request->tasks_per_node, 1), cpus_per_task) <=
		       nodes->max_cpus &&
	       request->memory.bytes <= nodes->max_mem_bytes;
}

/* Slurm's RealMemory is 1 where the site gives none. */
bool queue_nodes_ignore_memory(const struct checker *checker, const struct queue_nodes *nodes)
{
	return (checker->facts.settings && checker->facts.settings->ignores_memory) ||
	       (nodes->kinds && !nodes->has_unknown_sizes && nodes->max_mem_bytes <= MIB);
}
