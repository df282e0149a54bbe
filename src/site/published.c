#include "site/published.h"

#include "base/document.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/text.h"

enum { MAX_NODES = 200000, MAX_OF_A_NODE = 1 << 20 };

static int64_t read_count(struct document *doc, const struct entry *map, const char *key)
{
	int64_t count = document_number(doc, map, key);

	if (known(count) && (count < 1 || count > MAX_OF_A_NODE)) {
		document_fail(doc, document_find(map, key), "'%s' must be from 1 to %s", key,
			      format_count(MAX_OF_A_NODE).text);
		return UNKNOWN;
	}
	return count;
}

/* The words of the sources that MAP cites. */
static const char *read_citation(struct document *doc, const struct entry *map)
{
	const struct entry *sources = document_get(doc, doc->root, "sources", ENTRY_MAP);
	struct words cited = document_names(doc, map, "source");

	for (size_t i = 0; i < cited.count; i++) {
		const char *words = document_text(doc, sources, cited.items[i]);

		if (!words) {
			document_fail(doc, document_find(map, "source"),
				      "'%s' is not listed under 'sources'", cited.items[i]);
		}
		cited.items[i] = text_or(words, "");
	}
	return text_or(words_join(doc->arena, cited, "; "), NULL);
}

static void read_gpus(struct document *doc, const struct entry *map, struct node_kind *kind)
{
	const struct entry *list = document_get(doc, map, "gpus", ENTRY_LIST);

	for (size_t i = 0; list && i < list->count; i++) {
		const struct entry *gpu = &list->items[i];

		document_allow(doc, gpu, "type count");
		*ARENA_PUSH(doc->arena, kind->gpus, kind->gpu_count) =
			(struct gres){RESOURCE_GPU, document_text(doc, gpu, "type"),
				      read_count(doc, gpu, "count")};
	}
}

static void read_memory(struct document *doc, const struct entry *map, struct node_kind *kind)
{
	int64_t usable = document_bytes(doc, map, "usable_memory");

	kind->mem_bytes = document_bytes(doc, map, "memory");
	if (!known(kind->mem_bytes)) {
		kind->mem_bytes = usable;
	} else if (usable > kind->mem_bytes) {
		document_fail(doc, document_find(map, "usable_memory"),
			      "'usable_memory' is more than 'memory'");
	} else if (known(usable)) {
		kind->reserved_mem_bytes = kind->mem_bytes - usable;
	}
	kind->max_mem_bytes = max64(document_bytes(doc, map, "memory_at_most"), 0);
}

static struct node_kind *read_kind(struct document *doc, const struct entry *map)
{
	struct node_kind *kind = arena_alloc(doc->arena, sizeof *kind);

	document_allow(doc, map,
		       "names count processor sockets cores cpus memory usable_memory "
		       "memory_at_most disk gpus features queues about source");
	kind->processor = document_text(doc, map, "processor");
	kind->about = document_text(doc, map, "about");
	kind->source = read_citation(doc, map);
	kind->sockets = read_count(doc, map, "sockets");
	kind->cores = read_count(doc, map, "cores");
	kind->cpus = read_count(doc, map, "cpus");
	if (!known(kind->cpus)) {
		kind->cpus = kind->cores;
	}
	kind->threads_per_core = known(kind->cores) ? max64(kind->cpus / kind->cores, 1) : UNKNOWN;
	kind->disk_bytes = document_bytes(doc, map, "disk");
	kind->features = document_names(doc, map, "features");
	kind->queues = document_names(doc, map, "queues");
	read_memory(doc, map, kind);
	read_gpus(doc, map, kind);
	return kind;
}

/* A NULL for each node whose name is not published. */
static struct words read_names(struct document *doc, const struct entry *map, size_t room)
{
	const char *list = document_text(doc, map, "names");
	int64_t count = read_count(doc, map, "count"), named = list ? hostlist_count(list) : count;
	struct words names = {0};

	if (!list && !known(count)) {
		document_fail(doc, map, "give these nodes' 'names', or their 'count'");
	} else if (named < 1) {
		document_fail(doc, document_find(map, "names"),
			      "'%s' is not a list of nodes; write it as cn[01-04],gpu1", list);
	} else if (known(count) && count != named) {
		document_fail(doc, document_find(map, "count"), "'count' is %s, but 'names' has %s",
			      format_count(count).text, format_count(named).text);
	} else if (named > (int64_t)room) {
		document_fail(doc, map, "a profile may hold at most %s nodes",
			      format_count(MAX_NODES).text);
	} else if (list) {
		names = hostlist_expand(doc->arena, list);
	}
	for (int64_t i = 0; !list && !doc->failed && i < count; i++) {
		words_add(&names, doc->arena, NULL);
	}
	return names;
}

static void add_node(struct inventory *inventory, struct node_kind *kind, const char *name,
		     struct arena *arena)
{
	struct node *node = arena_alloc(arena, sizeof *node);

	*node = (struct node){
		.name = name, .kind = kind, .cpus_used = UNKNOWN, .mem_used_bytes = UNKNOWN};
	node->gpus_used = arena_alloc(arena, kind->gpu_count * sizeof *node->gpus_used);
	for (size_t i = 0; i < kind->gpu_count; i++) {
		node->gpus_used[i] = UNKNOWN;
	}
	*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
	*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = node;
}

static void check_queues(struct document *doc, const struct entry *map,
			 const struct node_kind *kind, const struct queue_list *queues)
{
	for (size_t i = 0; i < kind->queues.count; i++) {
		if (!queue_find(queues, kind->queues.items[i])) {
			document_fail(doc, document_find(map, "queues"),
				      "'%s' is not listed under the profile's 'queues'",
				      kind->queues.items[i]);
		}
	}
}

static struct inventory read_inventory(struct document *doc, const struct entry *list,
				       const struct queue_list *queues)
{
	struct inventory inventory = {0};
	struct map seen = {0};

	for (size_t i = 0; i < list->count && !doc->failed; i++) {
		const struct entry *map = &list->items[i];
		struct node_kind *kind = read_kind(doc, map);
		struct words names = read_names(doc, map, MAX_NODES - inventory.node_count);

		check_queues(doc, map, kind, queues);
		kind->index = inventory.kind_count;
		*ARENA_PUSH(doc->arena, inventory.kinds, inventory.kind_count) = kind;
		for (size_t j = 0; j < names.count; j++) {
			if (names.items[j] && !map_add(&seen, doc->arena, names.items[j])) {
				document_fail(doc, map, "node %s is listed twice", names.items[j]);
			}
			add_node(&inventory, kind, names.items[j], doc->arena);
		}
	}
	return inventory;
}

static struct limit
read_limit(struct document *doc, const struct entry *map, const char *key, const char *source,
	   int64_t (*read)(struct document *, const struct entry *, const char *))
{
	return text_equal_nocase(document_text(doc, map, key), "unlimited")
		       ? NO_LIMIT
		       : limit_of(read(doc, map, key), source);
}

static enum preemption read_preemption(struct document *doc, const struct entry *map)
{
	const char *word = document_text(doc, map, "preemption");

	for (enum preemption each = PREEMPT_NEVER; each <= PREEMPT_SUSPEND; each++) {
		if (!word || text_equal_nocase(word, preemption_name(each))) {
			return each;
		}
	}
	document_fail(doc, document_find(map, "preemption"),
		      "'preemption' must be never, cancel, requeue or suspend, not '%s'", word);
	return PREEMPT_NEVER;
}

/* The model's name for what ITEM counts. */
static const char *read_resource(struct document *doc, const struct entry *item, const char *names)
{
	if (!text_listed(names, item->key) && !text_after(item->key, RESOURCE_GPU ":")) {
		document_fail(doc, item, "unknown key '%s'; the keys here are %s and gpu:TYPE",
			      item->key,
			      words_join(doc->arena, words_split(doc->arena, names, " "), ", "));
	}
	return text_equal(item->key, "memory") ? RESOURCE_MEMORY : item->key;
}

static void read_prices(struct document *doc, const struct entry *map, struct queue *queue)
{
	const struct entry *prices = document_get(doc, map, "prices", ENTRY_MAP);

	for (size_t i = 0; prices && i < prices->count; i++) {
		const struct entry *item = &prices->items[i];
		const char *resource = read_resource(doc, item, "cpu memory gpu node");
		const char *text = text_or(document_text(doc, prices, item->key), "");
		double price = amount_scan_real(&text);

		if (price < 0 || *text) {
			document_fail(doc, item, "'%s' must be a number: the SUs for one hour",
				      item->key);
		}
		*ARENA_PUSH(doc->arena, queue->weights, queue->weight_count) = (struct weight){
			resource, text_equal(resource, RESOURCE_MEMORY) ? price / GIB : price};
	}
}

static void read_tres_limits(struct document *doc, const struct entry *map, const char *key,
			     enum scope scope, struct queue *queue, const char *source)
{
	const struct entry *limits = document_get(doc, map, key, ENTRY_MAP);

	for (size_t i = 0; limits && i < limits->count; i++) {
		const char *name = limits->items[i].key;
		const char *resource =
			read_resource(doc, &limits->items[i],
				      scope == SCOPE_USER ? "cpu memory gpu node running queued"
							  : "cpu memory gpu");
		int64_t value = text_equal(resource, RESOURCE_MEMORY)
					? document_bytes(doc, limits, name)
					: document_number(doc, limits, name);

		tres_limits_set(&queue->limits, doc->arena,
				(struct tres_limit){scope, resource, value, source});
	}
}

static struct queue read_queue(struct document *doc, const struct entry *map)
{
	document_allow(doc, map,
		       "name about access default max_time default_time max_nodes whole_nodes "
		       "preemption per_job per_user prices moves_to source");
	document_require(doc, map, "name", ENTRY_TEXT);

	const char *name = text_or(document_text(doc, map, "name"), "");
	const char *source = arena_printf(doc->arena, "queue %s", name);
	struct queue queue = {
		.name = name,
		.about = document_text(doc, map, "about"),
		.access = document_text(doc, map, "access"),
		.source = read_citation(doc, map),
		.is_default = document_flag(doc, map, "default", false),
		.accepts_jobs = true,
		.starts_jobs = true,
		.whole_nodes = document_flag(doc, map, "whole_nodes", false),
		.preemption = read_preemption(doc, map),
		.default_wall_s = read_limit(doc, map, "default_time", source, document_seconds),
		.max_wall_s = read_limit(doc, map, "max_time", source, document_seconds),
		.max_nodes = read_limit(doc, map, "max_nodes", source, document_number),
		.moves_to = document_names(doc, map, "moves_to"),
	};

	read_prices(doc, map, &queue);
	read_tres_limits(doc, map, "per_job", SCOPE_JOB, &queue, source);
	read_tres_limits(doc, map, "per_user", SCOPE_USER, &queue, source);
	return queue;
}

static struct queue_list read_queues(struct document *doc, const struct entry *list)
{
	struct queue_list queues = {0};

	for (size_t i = 0; i < list->count && !doc->failed; i++) {
		struct queue queue = read_queue(doc, &list->items[i]);

		if (!*queue.name) {
			document_fail(doc, &list->items[i], "the queue's 'name' is empty");
		} else if (queue_find(&queues, queue.name)) {
			document_fail(doc, &list->items[i], "queue %s is listed twice", queue.name);
		} else if (queue.is_default && queue_find(&queues, NULL)) {
			document_fail(doc, &list->items[i], "only one queue can be the default");
		}
		*ARENA_PUSH(doc->arena, queues.items, queues.count) = queue;
	}
	for (size_t i = 0; i < queues.count; i++) {
		for (size_t j = 0; j < queues.items[i].moves_to.count; j++) {
			if (!queue_find(&queues, queues.items[i].moves_to.items[j])) {
				document_fail(doc, document_find(&list->items[i], "moves_to"),
					      "there is no queue '%s'",
					      queues.items[i].moves_to.items[j]);
			}
		}
	}
	return queues;
}

void published_read(struct published *out, struct document *doc)
{
	const struct entry *root = doc->root;
	const struct entry *queues = document_get(doc, root, "queues", ENTRY_LIST);
	const struct entry *nodes = document_get(doc, root, "nodes", ENTRY_LIST);
	const struct entry *totals = document_get(doc, root, "totals", ENTRY_MAP);
	const char *charge = document_text(doc, root, "charge");
	struct settings *settings = &out->settings;

	if (queues) {
		out->queues = read_queues(doc, queues);
		settings->has_other_queues = false;
	}
	if (nodes) {
		out->inventory = read_inventory(doc, nodes, &out->queues);
		out->total_nodes = out->total_gpus = 0;
	}
	if (totals) {
		document_allow(doc, totals, "nodes gpus");
		out->total_nodes = max64(document_number(doc, totals, "nodes"), 0);
		out->total_gpus = max64(document_number(doc, totals, "gpus"), 0);
	}
	if (charge && !text_equal(charge, "sum") && !text_equal(charge, "largest")) {
		document_fail(doc, document_find(root, "charge"),
			      "'charge' must be sum or largest, not '%s'", charge);
	} else if (charge) {
		settings->charges_largest = text_equal(charge, "largest");
	}
	settings->has_other_queues =
		document_flag(doc, root, "other_queues", settings->has_other_queues);
}

bool published_is_whole(const struct published *published)
{
	return published->inventory.node_count && !published->total_nodes;
}
