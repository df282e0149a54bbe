#include "adapter/pbs/read/hosts.h"

#include "adapter/pbs/qsub/chunks.h"
#include "base/text.h"

void hosts_add(struct pbs_hosts *hosts, const char *host, struct node *vnode, struct arena *scratch)
{
	struct pbs_host *found = map_find_or_add(&hosts->by_name, scratch, host, sizeof *found);

	if (!found->name) {
		found->name = arena_strdup(scratch, host);
		*ARENA_PUSH(scratch, hosts->items, hosts->count) = found;
	}
	*ARENA_PUSH(scratch, found->vnodes.items, found->vnodes.count) = vnode;
}

/* Adds VALUE to the list under KEY. */
static void add_value(struct native *native, const char *key, const char *value,
		      struct arena *arena)
{
	struct native_pair *pair = FIND_BY(native->items, native->count, key, key);

	if (!pair) {
		native_add(native, arena, key, value);
	} else if (!pbs_list_has(pair->value, value)) {
		pair->value = arena_printf(arena, "%s,%s", pair->value, value);
	}
}

static void add_kind(struct node_kind *whole, const struct node_kind *part, struct arena *arena)
{
	whole->cpus = whole->cores = amount_add(whole->cpus, max64(part->cpus, 0));
	if (known(part->mem_bytes)) { /* not where it is "@vnode", and so counted there */
		whole->mem_bytes = amount_add(max64(whole->mem_bytes, 0), part->mem_bytes);
	}
	if (part->gpu_count && whole->gpu_count) {
		whole->gpus->count = amount_add(whole->gpus->count, part->gpus->count);
		whole->gpus->type = text_or(whole->gpus->type, part->gpus->type);
	} else if (part->gpu_count) {
		*ARENA_PUSH(arena, whole->gpus, whole->gpu_count) = *part->gpus;
	}
	words_merge(&whole->features, arena, part->features);
	for (size_t i = 0; i < part->native.count; i++) {
		add_value(&whole->native, part->native.items[i].key, part->native.items[i].value,
			  arena);
	}
}

static struct node_kind sum_of(struct vnode_set vnodes, struct arena *arena)
{
	struct node_kind whole = {.mem_bytes = UNKNOWN,
				  .sockets = UNKNOWN,
				  .disk_bytes = UNKNOWN,
				  .threads_per_core = 1};

	for (size_t i = 0; i < vnodes.count; i++) {
		struct native reserved = vnodes.items[i]->reserved;

		add_kind(&whole, vnodes.items[i]->kind, arena);
		for (size_t k = 0; k < reserved.count; k++) {
			add_value(&whole.native, RESERVED_FOR, reserved.items[k].key, arena);
		}
	}
	return whole;
}

/* The same for the hosts that are of one kind. */
static const char *kind_key(struct vnode_set vnodes, bool is_plain, struct arena *scratch)
{
	struct buf key = {0};

	buf_printf(&key, "%d", is_plain);
	for (size_t i = 0; i < vnodes.count; i++) {
		buf_printf(&key, " %p", (const void *)vnodes.items[i]->kind);
		for (size_t k = 0; k < vnodes.items[i]->reserved.count; k++) {
			buf_printf(&key, ",%s", vnodes.items[i]->reserved.items[k].key);
		}
	}
	return buf_finish(&key, scratch);
}

/* While the rest of a host takes jobs, a vnode that takes none counts as in use. */
static void add_use(struct node *host, const struct node *vnode, bool is_lost)
{
	const struct node_kind *kind = vnode->kind;

	host->cpus_used =
		amount_add(host->cpus_used, is_lost ? max64(kind->cpus, 0) : vnode->cpus_used);
	host->mem_used_bytes = amount_add(
		host->mem_used_bytes, max64(is_lost ? kind->mem_bytes : vnode->mem_used_bytes, 0));
	host->gpus_used[0] = amount_add(host->gpus_used[0],
					is_lost ? kind_gpus(kind, NULL) : vnode->gpus_used[0]);
}

/* The vnode whose state the host has: the first that has CPUs, and takes jobs if any does. */
static const struct node *leading(struct vnode_set vnodes)
{
	const struct node *lead = vnodes.items[0];

	for (size_t i = 1; i < vnodes.count; i++) {
		const struct node *vnode = vnodes.items[i];

		if (vnode->kind->cpus > 0 &&
		    (lead->kind->cpus <= 0 || (node_takes_jobs(vnode) && !node_takes_jobs(lead)))) {
			lead = vnode;
		}
	}
	return lead;
}

static struct node *merge(const struct pbs_host *host, const struct node_kind *kind,
			  struct arena *arena)
{
	const struct node *lead = leading(host->vnodes);
	struct vnode_set vnodes = {
		arena_copy(arena, host->vnodes.items, host->vnodes.count * sizeof(struct node *)),
		host->vnodes.count};
	struct node node = {.name = arena_strdup(arena, host->name),
			    .kind = kind,
			    .state = lead->state,
			    .reason = lead->reason,
			    .gpus_used = arena_alloc(arena, sizeof *node.gpus_used),
			    .vnodes = vnodes};
	struct words states = {0}, lost = {0};

	for (size_t i = 0; i < vnodes.count; i++) {
		const struct node *vnode = vnodes.items[i];
		bool is_lost = node_takes_jobs(lead) && !node_takes_jobs(vnode);

		add_use(&node, vnode, is_lost);
		words_add_unique(&states, arena, vnode->native_state);
		if (is_lost) {
			words_printf(&lost, arena, "%s is %s", vnode->name, vnode->native_state);
		}
	}
	node.native_state = words_join(arena, states, ",");
	node.reason = text_or(words_join(arena, lost, "; "), node.reason);
	if (node.cpus_used && node.state >= NODE_IDLE && node.state <= NODE_FULL) {
		node.state = node.cpus_used < kind->cpus ? NODE_MIXED : NODE_FULL;
	}
	return arena_copy(arena, &node, sizeof node);
}

static bool has_all(const struct node_kind *kind, struct words features, struct arena *arena)
{
	for (size_t i = 0; i < features.count; i++) {
		if (!pbs_kind_has(kind, features.items[i], arena)) {
			return false;
		}
	}
	return true;
}

/* One vnode of a host is enough. */
static bool serves(const struct inventory *inventory, const struct node_kind *kind,
		   const char *queue, struct words features, struct arena *scratch)
{
	const struct vnode_set *vnodes = &kind->nodes[0]->vnodes;

	for (size_t i = 0; i < (vnodes->count ? vnodes->count : 1); i++) {
		const struct node_kind *part = vnodes->count ? vnodes->items[i]->kind : kind;

		if (part->cpus && pbs_kind_serves(inventory, part, queue) &&
		    has_all(part, features, scratch)) {
			return true;
		}
	}
	return false;
}

static void add_queue(const struct inventory *inventory, const struct queue *queue,
		      enum pbs_dialect dialect, struct arena *arena, struct arena *scratch)
{
	struct words features = pbs_queue_features(queue->native, scratch);
	bool is_reservation = pbs_is_reservation(queue->name, queue->native);

	/* Torque hides "neednodes" from users, but sites give nodes their queue's name. */
	for (size_t i = 0; i < inventory->kind_count && !features.count; i++) {
		if (dialect == DIALECT_TORQUE &&
		    words_contain(inventory->kinds[i]->features, queue->name)) {
			words_add(&features, scratch, queue->name);
		}
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		struct node_kind *kind = inventory->kinds[i];

		if (is_reservation
			    ? pbs_list_has(native_get(kind->native, RESERVED_FOR), queue->name)
			    : serves(inventory, kind, queue->name, features, scratch)) {
			words_add(&kind->queues, arena, queue->name);
		}
	}
}

/* A node also serves the routing queues that lead to it, which are added as they are found. */
static void add_routes(struct node_kind *kind, struct native routes, struct arena *arena)
{
	for (size_t i = 0; i < kind->queues.count; i++) {
		for (size_t k = 0; k < routes.count; k++) {
			if (pbs_list_has(routes.items[k].value, kind->queues.items[i])) {
				words_add_unique(&kind->queues, arena, routes.items[k].key);
			}
		}
	}
}

void hosts_make_inventory(const struct pbs_hosts *hosts, enum pbs_dialect dialect,
			  struct inventory *inventory, struct arena *arena, struct arena *scratch)
{
	struct map kinds = {0};
	struct native routes = {0};

	for (size_t i = 0; i < hosts->count; i++) {
		const struct pbs_host *host = hosts->items[i];
		struct node *first = host->vnodes.items[0];
		bool is_plain = host->vnodes.count == 1 && !first->reserved.count &&
				text_equal(first->name, host->name);
		struct map_entry *entry =
			map_enter(&kinds, scratch, kind_key(host->vnodes, is_plain, scratch));

		if (!entry->value) {
			struct node_kind fresh =
				is_plain ? *first->kind : sum_of(host->vnodes, arena);

			fresh.index = inventory->kind_count;
			entry->value = arena_copy(arena, &fresh, sizeof fresh);
			*ARENA_PUSH(arena, inventory->kinds, inventory->kind_count) = entry->value;
		}
		struct node_kind *kind = entry->value;
		struct node *node = is_plain ? first : merge(host, kind, arena);

		node->kind = kind;
		*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
		*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = node;
	}
	for (size_t i = 0; i < hosts->queues.count; i++) {
		const struct queue *queue = &hosts->queues.items[i];
		const char *destinations = native_get(queue->native, "route_destinations");

		if (destinations) {
			native_add(&routes, arena, queue->name, destinations);
		} else {
			add_queue(inventory, queue, dialect, arena, scratch);
		}
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		add_routes(inventory->kinds[i], routes, arena);
	}
}
