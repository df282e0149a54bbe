#include "inventory/capacity.h"

#include "base/filter.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define NODE_KEYS "feature gpu state queue|partition name"
enum node_key { KEY_FEATURE, KEY_GPU, KEY_STATE, KEY_QUEUE, KEY_NAME };

struct node_match {
	const struct node *node;
	/* A value among these must match exactly: "a100" leaves out "a100_1g.5gb". */
	const struct words *whole_names;
};

static bool name_matches(const struct node_match *match, const char *name, const char *value)
{
	return text_contains_nocase(name, value) &&
	       (text_equal_nocase(name, value) ||
		!words_contain_nocase(*match->whole_names, value));
}

static bool any_name_matches(const struct node_match *match, struct words names, const char *value)
{
	for (size_t i = 0; i < names.count; i++) {
		if (name_matches(match, names.items[i], value)) {
			return true;
		}
	}
	return false;
}

static bool has_gpu(const struct node *node, const char *type, bool only_free)
{
	for (size_t i = 0; i < node->kind->gpu_count; i++) {
		if ((text_equal(type, "any") ||
		     text_equal_nocase(node->kind->gpus[i].type, type)) &&
		    (!only_free || node_free_gpus(node, i) > 0)) {
			return true;
		}
	}
	return false;
}

static bool node_has(const void *item, int key, const char *value)
{
	const struct node_match *match = item;
	const struct node *node = match->node;

	switch (key) {
	case KEY_FEATURE:
		return any_name_matches(match, node->kind->features, value);
	case KEY_GPU:
		for (size_t i = 0; i < node->kind->gpu_count; i++) {
			if (name_matches(match, node->kind->gpus[i].type, value)) {
				return true;
			}
		}
		return has_gpu(node, value, false);
	case KEY_STATE:
		return text_equal(value, "free")
			       ? node_free_cpus(node) > 0
			       : text_after(node_state_name(node->state), value) != NULL;
	case KEY_QUEUE:
		return any_name_matches(match, node->kind->queues, value);
	case KEY_NAME:
		return name_matches(match, node->name, value);
	default:
		return node_has(item, KEY_FEATURE, value) || node_has(item, KEY_GPU, value) ||
		       node_has(item, KEY_NAME, value) ||
		       (text_equal_nocase(value, "gpu") && node->kind->gpu_count) ||
		       (strlen(value) > 3 && node_has(item, KEY_STATE, value));
	}
}

static struct words find_whole_names(const struct inventory *inventory, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		words_merge(&names, arena, kind->features);
		for (size_t j = 0; j < kind->gpu_count; j++) {
			words_add_unique(&names, arena, kind->gpus[j].type);
		}
	}
	return names;
}

static bool is_chosen(const struct node *node, const struct node_choice *choice)
{
	for (size_t i = 0; i < choice->features.count; i++) {
		if (!words_contain(node->kind->features, choice->features.items[i])) {
			return false;
		}
	}
	return (!choice->queue || words_contain(node->kind->queues, choice->queue)) &&
	       (!choice->gpu || has_gpu(node, choice->gpu, choice->only_free)) &&
	       (!choice->only_free || node_free_cpus(node) > 0);
}

static void add_availability(struct availability *share, int64_t free, int64_t total)
{
	share->free = amount_add(share->free, free);
	share->total = amount_add(share->total, total);
}

void node_group_add(struct node_group *group, const struct node *node, struct arena *arena)
{
	const struct node_kind *kind = node->kind;

	*ARENA_PUSH(arena, group->nodes, group->count) = node;
	group->states[node->state]++;
	group->has_threads = group->has_threads || kind->cpus > kind->cores;
	add_availability(&group->cpus, node_free_cpus(node), kind->cpus);
	add_availability(&group->mem_bytes, node_free_mem_bytes(node), kind->mem_bytes);
	for (size_t i = 0; i < kind->gpu_count; i++) {
		const char *type = kind->gpus[i].type;
		struct gpu_availability *gpus = FIND_BY(group->gpus, group->gpu_count, type, type);

		if (!gpus) {
			gpus = ARENA_PUSH(arena, group->gpus, group->gpu_count);
			gpus->type = type;
		}
		add_availability(&gpus->share, node_free_gpus(node, i), kind->gpus[i].count);
	}
}

struct node_group node_group_choose(const struct inventory *inventory,
				    const struct node_choice *choice, struct arena *arena)
{
	if (!inventory) {
		return (struct node_group){0};
	}
	struct filter filter = filter_parse(arena, choice->filter, NODE_KEYS);
	struct words whole_names =
		filter.count ? find_whole_names(inventory, arena) : (struct words){0};
	struct node_group group = {.error_text = filter.error_text};

	for (size_t i = 0; i < inventory->node_count; i++) {
		struct node_match match = {inventory->nodes[i], &whole_names};

		if (is_chosen(match.node, choice) && filter_matches(&filter, &match, node_has)) {
			node_group_add(&group, match.node, arena);
		}
	}
	return group;
}

bool node_group_load_is_known(const struct node_group *group)
{
	return !group->count || group->states[NODE_UNKNOWN] < (int64_t)group->count;
}

struct words node_group_features(const struct node_group *group, struct arena *arena)
{
	struct words features = {0};

	for (size_t i = 0; i < group->count; i++) {
		const struct node_kind *kind = group->nodes[i]->kind;

		if (i == 0 || kind != group->nodes[i - 1]->kind) {
			words_merge(&features, arena, kind->features);
		}
	}
	return features;
}

const char *node_group_hosts(const struct node_group *group, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; i < group->count; i++) {
		words_add_if_set(&names, arena, group->nodes[i]->name);
	}
	return hostlist_fold(arena, names);
}

const char *node_group_cpu_word(const struct node_group *group)
{
	return group->has_threads ? "CPUs" : "cores";
}

/* Nodes of one kind often differ by a few MiB of memory, or in their queues. */
static const char *kind_key(const struct node_kind *kind, struct arena *arena)
{
	struct buf key = {0};

	buf_printf(&key, "%" PRId64 " %" PRId64 " %s %s %s %s", kind->cpus, kind->cores,
		   text_or(kind->processor, ""), text_or(kind->about, ""),
		   format_bytes(kind->mem_bytes).text, words_join(arena, kind->features, ","));
	for (size_t i = 0; i < kind->gpu_count; i++) {
		buf_printf(&key, " %s:%" PRId64, text_or(kind->gpus[i].type, ""),
			   kind->gpus[i].count);
	}
	return buf_finish(&key, arena);
}

struct node_groups node_group_kinds(const struct node_group *group, struct arena *arena)
{
	struct node_groups kinds = {0};
	struct map seen = {0};
	size_t at = 0;

	for (size_t i = 0; i < group->count; i++) {
		const struct node *node = group->nodes[i];

		if (i == 0 || node->kind != group->nodes[i - 1]->kind) {
			struct map_entry *entry =
				map_enter(&seen, arena, kind_key(node->kind, arena));

			if (!entry->value) {
				entry->value = arena_copy(arena, &kinds.count, sizeof kinds.count);
				ARENA_PUSH(arena, kinds.items, kinds.count);
			}
			at = *(const size_t *)entry->value;
		}
		if (at < kinds.count) {
			node_group_add(&kinds.items[at], node, arena);
		}
	}
	return kinds;
}

static int queue_rank(const struct queue_row *row)
{
	return row->effective.access == ACCESS_CLOSED ? 2 : !row->queue->is_default;
}

static void add_queue(struct queue_rows *rows, struct queue_row row, struct arena *arena)
{
	struct queue_row *at = ARENA_PUSH(arena, rows->items, rows->count);

	for (; at > rows->items && queue_rank(at - 1) > queue_rank(&row); at--) {
		at[0] = at[-1];
	}
	*at = row;
}

struct queue_rows queues_choose(const struct cluster *cluster, const struct node_choice *choice,
				bool with_all, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct queue_rows rows = {.nodes_known = facts.inventory != NULL,
				  .queue_word = cluster_queue_word(cluster)};
	struct node_group all = node_group_choose(facts.inventory, choice, arena);
	bool narrowed = facts.inventory && all.count < facts.inventory->node_count;

	for (size_t i = 0; facts.queues && i < facts.queues->count; i++) {
		struct queue_row row = {.queue = &facts.queues->items[i]};
		bool belongs = false;

		for (size_t j = 0; j < all.count; j++) {
			if (j == 0 || all.nodes[j]->kind != all.nodes[j - 1]->kind) {
				belongs =
					words_contain(all.nodes[j]->kind->queues, row.queue->name);
			}
			if (belongs) {
				node_group_add(&row.group, all.nodes[j], arena);
			}
		}
		row.nodes_known = facts.inventory &&
				  (row.group.count || cluster_mode(cluster) != CLUSTER_OFFLINE);
		if (row.group.count || !narrowed) {
			row.effective = cluster_adapter(cluster)->rules->queue_access(
				&facts, row.queue, arena);
			add_queue(&rows, row, arena);
		}
	}
	if (with_all && all.count) {
		*ARENA_PUSH(arena, rows.items, rows.count) =
			(struct queue_row){.group = all, .nodes_known = true};
	}
	return rows;
}

static bool kind_is_open(const struct queue_rows *rows, const struct node_kind *kind)
{
	for (size_t i = 0; i + 1 < rows->count; i++) {
		const struct queue_row *row = &rows->items[i];

		if (row->effective.access != ACCESS_CLOSED &&
		    words_contain(kind->queues, row->queue->name)) {
			return true;
		}
	}
	return rows->count == 1; /* a cluster with no queues */
}

struct node_group queues_open_nodes(const struct queue_rows *rows, struct arena *arena)
{
	const struct queue_row *all = rows->count ? &rows->items[rows->count - 1] : NULL;
	struct node_group open = {0};
	bool is_open = false;

	for (size_t i = 0; all && !all->queue && i < all->group.count; i++) {
		const struct node *node = all->group.nodes[i];

		if (i == 0 || node->kind != all->group.nodes[i - 1]->kind) {
			is_open = kind_is_open(rows, node->kind);
		}
		if (is_open) {
			node_group_add(&open, node, arena);
		}
	}
	return open;
}
