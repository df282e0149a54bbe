/* Where a profile has gone stale. What it does not state cannot be stale. */
#include "base/hostlist.h"
#include "base/map.h"
#include "base/text.h"
#include "inventory/capacity.h"
#include "inventory/sites/live_profile.h"

struct profile_diff {
	struct arena *arena;
	const struct published *published;
	struct facts live;
	const char *queue_word;
	struct words sentences;
};

static PRINTF_LIKE(2, 3) void differ(struct profile_diff *both, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add(&both->sentences, both->arena, arena_vprintf(both->arena, format, args));
	va_end(args);
}

static void compare_limit(struct profile_diff *both, const char *queue, const char *what,
			  struct limit said, struct limit live, struct label (*format)(int64_t))
{
	if (said.kind != LIMIT_UNKNOWN && live.kind != LIMIT_UNKNOWN &&
	    (said.kind != live.kind || (said.kind == LIMIT_SET && said.value != live.value))) {
		differ(both, "%s %s: %s is %s, not %s", both->queue_word, queue, what,
		       limit_format(live, format).text, limit_format(said, format).text);
	}
}

static void compare_prices(struct profile_diff *both, const struct queue *said,
			   const struct queue *live)
{
	for (size_t i = 0; i < said->weight_count; i++) {
		const struct weight *weight = &said->weights[i];
		double scale = text_equal(weight->resource, RESOURCE_MEMORY) ? GIB : 1;
		double price = !live->weight_count && text_equal(weight->resource, RESOURCE_CPU);

		for (size_t j = 0; j < live->weight_count; j++) {
			if (text_equal(live->weights[j].resource, weight->resource)) {
				price = live->weights[j].per_unit;
			}
		}
		if (amount_from_real((price - weight->per_unit) * scale * 1e6) != 0) {
			differ(both, "%s %s: the price of %s is %g, not %g", both->queue_word,
			       said->name, scale > 1 ? "a GiB" : weight->resource, price * scale,
			       weight->per_unit * scale);
		}
	}
}

static int64_t largest(const struct node_group *group, bool of_memory)
{
	int64_t max = 0;

	for (size_t i = 0; i < group->count && known(max); i++) {
		const struct node_kind *kind = group->nodes[i]->kind;
		int64_t own = of_memory ? kind_usable_bytes(kind) : kind->cores;

		max = known(own) ? max64(max, own) : UNKNOWN;
	}
	return max;
}

static void compare_nodes(struct profile_diff *both, const char *queue)
{
	struct node_choice choice = {.queue = queue};
	struct node_group said =
		node_group_choose(&both->published->inventory, &choice, both->arena);
	struct node_group live = node_group_choose(both->live.inventory, &choice, both->arena);
	int64_t said_bytes = largest(&said, true), live_bytes = largest(&live, true);

	if (!said.count) {
		return;
	}
	compare_limit(both, queue, "the number of nodes", limit_of((int64_t)said.count, NULL),
		      limit_of((int64_t)live.count, NULL), format_count);
	compare_limit(both, queue, "the most cores on a node",
		      limit_of(largest(&said, false), NULL), limit_of(largest(&live, false), NULL),
		      format_count);
	/* A scheduler offers a little less than what is installed. */
	if (known(said_bytes) && (live_bytes > said_bytes || live_bytes < said_bytes / 10 * 9)) {
		compare_limit(both, queue, "the most memory on a node", limit_of(said_bytes, NULL),
			      limit_of(live_bytes, NULL), format_bytes);
	}
}

static void compare_queues(struct profile_diff *both)
{
	const struct queue_list *said = &both->published->queues, *live = both->live.queues;
	struct words gone = {0}, added = {0};

	for (size_t i = 0; i < said->count; i++) {
		const struct queue *old = &said->items[i], *now = queue_find(live, old->name);

		if (!now) {
			words_add(&gone, both->arena, old->name);
			continue;
		}
		compare_limit(both, old->name, "the time limit", old->max_wall_s, now->max_wall_s,
			      format_duration);
		compare_limit(both, old->name, "the default time", old->default_wall_s,
			      now->default_wall_s, format_duration);
		compare_limit(both, old->name, "the most nodes for a job", old->max_nodes,
			      now->max_nodes, format_count);
		compare_prices(both, old, now);
		compare_nodes(both, old->name);
	}
	for (size_t i = 0; said->count && i < live->count; i++) {
		if (!queue_find(said, live->items[i].name) && !live->items[i].hidden) {
			words_add(&added, both->arena, live->items[i].name);
		}
	}
	if (gone.count) {
		differ(both, "%ss that no longer exist: %s", both->queue_word,
		       words_join(both->arena, gone, ", "));
	}
	if (added.count) {
		differ(both, "%ss missing from the profile: %s", both->queue_word,
		       words_join(both->arena, added, ", "));
	}
}

static bool same_words(struct words a, struct words b)
{
	for (size_t i = 0; i < a.count; i++) {
		if (!words_contain(b, a.items[i])) {
			return false;
		}
	}
	return a.count == b.count;
}

static void compare_named_nodes(struct profile_diff *both)
{
	const struct inventory *said = &both->published->inventory, *live = both->live.inventory;
	struct words gone = {0}, retagged = {0};
	struct map by_name = {0};

	for (size_t i = 0; i < live->node_count; i++) {
		map_enter(&by_name, both->arena, text_or(live->nodes[i]->name, ""))->value =
			live->nodes[i];
	}
	for (size_t i = 0; i < said->node_count; i++) {
		const struct node *old = said->nodes[i];
		const struct node *now = old->name ? map_find(&by_name, old->name) : old;

		if (!now) {
			words_add(&gone, both->arena, old->name);
		} else if (old->kind->features.count &&
			   !same_words(old->kind->features, now->kind->features)) {
			words_add(&retagged, both->arena, old->name);
		}
	}
	if (gone.count) {
		differ(both, "nodes that no longer exist: %s", hostlist_fold(both->arena, gone));
	}
	if (retagged.count) {
		differ(both, "nodes whose features have changed: %s",
		       hostlist_fold(both->arena, retagged));
	}
}

static int64_t gpus_of_type(const struct node_group *group, const char *type)
{
	const struct gpu_availability *gpus = FIND_BY(group->gpus, group->gpu_count, type, type);

	return gpus ? gpus->share.total : 0;
}

static void compare_totals(struct profile_diff *both)
{
	const struct published *published = both->published;
	struct node_group said =
		node_group_choose(&published->inventory, &(struct node_choice){0}, both->arena);
	struct node_group live =
		node_group_choose(both->live.inventory, &(struct node_choice){0}, both->arena);
	int64_t nodes = published->total_nodes ? published->total_nodes : (int64_t)said.count;

	if (nodes && nodes != (int64_t)live.count) {
		differ(both, "the cluster has %s, not %s",
		       format_counted((int64_t)live.count, "node").text, format_count(nodes).text);
	}
	for (size_t i = 0; i < said.gpu_count + live.gpu_count && published_is_whole(published);
	     i++) {
		bool is_said = i < said.gpu_count;
		const char *type = is_said ? said.gpus[i].type : live.gpus[i - said.gpu_count].type;
		int64_t before = gpus_of_type(&said, type), now = gpus_of_type(&live, type);

		if (type && (known(before) ? before != now : !now) &&
		    (is_said || (before == 0 && gpus_of_type(&said, NULL) == 0))) {
			differ(both, "the number of %s GPUs is %s, not %s", type,
			       format_count(now).text,
			       known(before) ? format_count(before).text : "some");
		}
	}
}

struct words site_differences(const struct cluster *cluster, struct arena *arena)
{
	struct profile_diff both = {arena,
				    &cluster_profile(cluster)->published,
				    cluster_facts(cluster),
				    cluster_queue_word(cluster),
				    {0}};

	if (both.live.inventory && both.live.queues) {
		compare_totals(&both);
		compare_named_nodes(&both);
		compare_queues(&both);
	}
	const char *unknown =
		filter_rules_unknown_queue(&cluster_profile(cluster)->filter, both.live.queues);

	if (unknown) {
		differ(&both, "a filter rule is for %s '%s', which does not exist", both.queue_word,
		       unknown);
	}
	return both.sentences;
}
