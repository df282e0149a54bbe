/* A profile from the live cluster. */
#include "base/date.h"
#include "base/document.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "inventory/sites/live_profile.h"

#include <inttypes.h>
#include <string.h>

static void add_time(struct buf *out, const char *key, struct limit limit)
{
	if (limit.kind != LIMIT_UNKNOWN) {
		buf_printf(out, "    %s: %s\n", key,
			   limit.kind == LIMIT_NONE ? "unlimited"
						    : format_long_duration(limit.value).text);
	}
}

/* With no exponent, which a profile does not take. */
static struct label format_price(double price)
{
	struct label label = label_printf("%.9f", price);
	size_t length = strlen(label.text);

	while (label.text[length - 1] == '0') {
		length--;
	}
	label.text[length - (label.text[length - 1] == '.')] = '\0';
	return label;
}

static void add_prices(struct buf *out, const struct queue *queue, struct arena *arena)
{
	SCOPED(buf_fini) struct buf prices = {0};

	for (size_t i = 0; i < queue->weight_count; i++) {
		const struct weight *weight = &queue->weights[i];
		bool is_memory = text_equal(weight->resource, RESOURCE_MEMORY);

		if (is_memory || text_equal(weight->resource, RESOURCE_CPU) ||
		    text_equal(weight->resource, RESOURCE_NODE) ||
		    text_equal(weight->resource, RESOURCE_GPU) ||
		    text_after(weight->resource, RESOURCE_GPU ":")) {
			buf_separate(&prices, ", ");
			buf_printf(
				&prices, "%s: %s",
				is_memory ? "memory" : document_scalar(arena, weight->resource),
				format_price(is_memory ? weight->per_unit * GIB : weight->per_unit)
					.text);
		}
	}
	buf_printf(out, "    prices: {%s}\n", queue->weight_count ? buf_text(&prices) : "cpu: 1");
}

static void add_access(struct buf *out, const struct queue *queue, struct arena *arena)
{
	const struct access_list *list =
		queue->accounts.allow.count ? &queue->accounts : &queue->groups;

	if (list->allow.count) {
		buf_printf(out, "    access: %s\n",
			   document_quote(arena,
					  arena_printf(arena, "only for %s %s",
						       list == &queue->groups ? "group" : "account",
						       words_phrase(arena, list->allow, "or"))));
	}
}

static void add_queue(struct buf *out, const struct cluster *cluster, const struct queue *queue,
		      struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct queue_access effective =
		cluster_adapter(cluster)->rules->queue_access(&facts, queue, arena);

	buf_printf(out, "  - name: %s\n%s", document_scalar(arena, queue->name),
		   queue->is_default ? "    default: yes\n" : "");
	add_access(out, queue, arena);
	add_time(out, "max_time", queue->max_wall_s);
	if (queue->default_wall_s.kind == LIMIT_SET) {
		add_time(out, "default_time", queue->default_wall_s);
	}
	if (queue->max_nodes.kind == LIMIT_SET) {
		buf_printf(out, "    max_nodes: %" PRId64 "\n", queue->max_nodes.value);
	}
	if (effective.whole_nodes) {
		buf_add(out, "    whole_nodes: yes\n");
	}
	if (effective.preemption != PREEMPT_NEVER) {
		buf_printf(out, "    preemption: %s\n", preemption_name(effective.preemption));
	}
	if (!facts.settings || !facts.settings->lacks_prices) {
		add_prices(out, queue, arena);
	}
	buf_add(out, "    source: live\n");
}

static void add_count(struct buf *out, const char *key, int64_t count)
{
	if (count > 0) {
		buf_printf(out, "    %s: %" PRId64 "\n", key, count);
	}
}

static void add_bytes(struct buf *out, const char *key, int64_t bytes)
{
	if (bytes > 0) {
		buf_printf(out, "    %s: %s\n", key, format_exact_bytes(bytes).text);
	}
}

static void add_list(struct buf *out, const char *key, struct words words, struct arena *arena)
{
	if (words.count) {
		buf_printf(out, "    %s: %s\n", key, document_list(arena, words));
	}
}

static void add_kind(struct buf *out, const struct node_kind *kind, const struct queue_list *queues,
		     struct arena *arena)
{
	struct words names = {0}, listed = {0};

	for (size_t i = 0; i < kind->node_count; i++) {
		words_add(&names, arena, kind->nodes[i]->name);
	}
	for (size_t i = 0; i < kind->queues.count; i++) {
		if (queue_find(queues, kind->queues.items[i])) {
			words_add(&listed, arena, kind->queues.items[i]);
		}
	}
	buf_printf(out, "  - names: %s\n", document_scalar(arena, hostlist_fold(arena, names)));
	add_count(out, "sockets", kind->sockets);
	add_count(out, "cores", kind->cores);
	add_count(out, "cpus", kind->cpus == kind->cores ? 0 : kind->cpus);
	add_bytes(out, "memory", kind->mem_bytes);
	add_bytes(out, "usable_memory",
		  kind->reserved_mem_bytes > 0 ? kind->mem_bytes - kind->reserved_mem_bytes : 0);
	add_bytes(out, "disk", kind->disk_bytes);
	for (size_t i = 0; i < kind->gpu_count; i++) {
		const char *type = kind->gpus[i].type;

		buf_printf(out, "%s      - {%scount: %" PRId64 "}\n", i ? "" : "    gpus:\n",
			   type ? arena_printf(arena, "type: %s, ", document_scalar(arena, type))
				: "",
			   kind->gpus[i].count);
	}
	add_list(out, "features", kind->features, arena);
	add_list(out, "queues", listed, arena);
	buf_add(out, "    source: live\n");
}

const char *site_write(const struct cluster *cluster, const char *name, struct arena *arena)
{
	const struct adapter *adapter = cluster_adapter(cluster);
	struct facts facts = cluster_facts(cluster);
	struct buf out = {0};

	buf_printf(
		&out,
		"# berth-site(5) describes what else may go here: advice, storage, a minimum poll "
		"interval.\n"
		"format: %d\nname: %s\nscheduler: %s\nsources:\n  live: %s\ncharge: %s\n",
		PROFILE_FORMAT, document_scalar(arena, name), adapter_by_commands(adapter)->name,
		document_quote(arena, arena_printf(arena, "%s %s itself, on %s", adapter->title,
						   text_or(facts.settings->version, ""),
						   date_write(date_midnight(facts.now_s, 0)).text)),
		facts.settings->charges_largest ? "largest" : "sum");
	if (facts.minutes_per_su) {
		buf_printf(&out, "su_minutes: %" PRId64 "\n", facts.minutes_per_su);
	}
	buf_add(&out, facts.queues->count ? "queues:\n" : "queues: []\n");
	for (size_t i = 0; i < facts.queues->count; i++) {
		add_queue(&out, cluster, &facts.queues->items[i], arena);
	}
	buf_add(&out, facts.inventory->kind_count ? "nodes:\n" : "nodes: []\n");
	for (size_t i = 0; i < facts.inventory->kind_count; i++) {
		add_kind(&out, facts.inventory->kinds[i], facts.queues, arena);
	}
	return buf_finish(&out, arena);
}
