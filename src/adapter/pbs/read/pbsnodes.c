/* pbsnodes, with the queues to tell whom each node serves, and on Torque the jobs for its GPUs. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/chunks.h"
#include "adapter/pbs/read/listing.h"
#include "base/map.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <inttypes.h>
#include <string.h>

#define AVAILABLE "resources_available"

/* The CPUs that one job has on one of Torque's nodes. */
struct node_share {
	struct node *node;
	int64_t cpus;
	bool counted;
	struct node_share *next; /* of the same job or array */
};

struct pbsnodes_state {
	struct pbs_listing listing;
	struct map kinds;
	struct map shares;    /* by the id of the job, or of its array */
	struct native routes; /* each routing queue's destinations */
};

/* The value of KEY in a list such as "physmem=8kb,ncpus=4"; or NULL. */
static const char *status_item(const char *status, const char *key, struct arena *arena)
{
	return features_get(words_split(arena, status, ",;"), key);
}

static void add_gpus(struct node_kind *kind, int64_t count, const char *type, struct arena *arena)
{
	if (count > 0) {
		*ARENA_PUSH(arena, kind->gpus, kind->gpu_count) =
			(struct gres){RESOURCE_GPU, type, count};
	}
}

static void describe_pro(struct node_kind *kind, struct native attributes, struct arena *arena)
{
	const char *gpu_type = NULL;

	kind->cpus = amount_parse(pbs_attribute(attributes, AVAILABLE, "ncpus"));
	kind->mem_bytes = pbs_bytes(pbs_attribute(attributes, AVAILABLE, "mem"));
	for (size_t i = 0; i < attributes.count; i++) {
		const char *key = attributes.items[i].key, *value = attributes.items[i].value;
		const char *name = text_after(key, AVAILABLE ".");

		if (text_equal(key, "queue")) {
			native_add(&kind->native, arena, key, value);
		}
		if (!name || pbs_list_has("host,vnode,ncpus,mem,vmem,ngpus", name)) {
			continue;
		}
		native_add(&kind->native, arena, name, value);
		if (resource_names_gpu(name)) {
			gpu_type = arena_strdup(arena, value);
		} else if (text_equal_nocase(value, "true")) {
			words_add(&kind->features, arena, arena_strdup(arena, name));
		} else if (!known(pbs_bytes(value)) &&
			   !pbs_list_has("False,linux,<various>", value) && !strchr(value, ',') &&
			   !text_equal_nocase(name, "Qlist")) {
			words_printf(&kind->features, arena, "%s=%s", name, value);
		}
	}
	add_gpus(kind, amount_parse(pbs_attribute(attributes, AVAILABLE, "ngpus")), gpu_type,
		 arena);
}

/* A job can ask for a model of GPU only by a property, so only such a one is a type. */
static void describe_torque(struct node_kind *kind, struct native attributes, struct arena *arena)
{
	const char *product =
		status_item(native_get(attributes, "gpu_status"), "gpu_product_name", arena);
	const char *gpu_type = NULL;

	kind->cpus = amount_parse(native_get(attributes, "np"));
	kind->sockets = amount_parse(native_get(attributes, "total_sockets"));
	kind->cores = amount_parse(native_get(attributes, "total_cores"));
	kind->mem_bytes =
		pbs_bytes(status_item(native_get(attributes, "status"), "physmem", arena));
	kind->features = words_split(arena, native_get(attributes, "properties"), ", ");
	kind->about = product ? arena_printf(arena, "Its GPUs are %s.", product) : NULL;
	for (size_t i = 0; i < kind->features.count; i++) {
		const char *property = kind->features.items[i];

		if (strpbrk(property, "0123456789") && text_contains_nocase(product, property)) {
			gpu_type = property;
		}
	}
	add_gpus(kind, amount_parse(native_get(attributes, "gpus")), gpu_type, arena);
}

static struct node_kind describe(const struct pbs_listing *listing, struct native attributes,
				 struct arena *arena)
{
	struct node_kind kind = {.cores = UNKNOWN, .sockets = UNKNOWN, .disk_bytes = UNKNOWN};

	(listing->dialect == DIALECT_PRO ? describe_pro : describe_torque)(&kind, attributes,
									   arena);
	if (kind.cores <= 0) {
		kind.cores = kind.cpus;
	}
	kind.threads_per_core = kind.cores > 0 ? max64(kind.cpus / kind.cores, 1) : 1;
	return kind;
}

static struct node_kind *find_kind(struct query *query, struct native attributes)
{
	struct pbsnodes_state *state = query->state;
	struct inventory *inventory = &query->snapshot->inventory;
	struct arena *arena = &query->snapshot->arena, test = {0};
	struct node_kind seen = describe(&state->listing, attributes, &test);
	struct buf key = {0};

	buf_printf(&key, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s", seen.cpus,
		   seen.cores, seen.mem_bytes, kind_gpus(&seen, NULL), text_or(seen.about, ""),
		   words_join(&test, seen.features, ","));
	for (size_t i = 0; i < seen.native.count; i++) {
		buf_printf(&key, "\n%s=%s", seen.native.items[i].key, seen.native.items[i].value);
	}
	struct map_entry *entry = map_enter(&state->kinds, &query->scratch, buf_text(&key));

	buf_fini(&key);
	arena_fini(&test);
	if (!entry->value) {
		seen = describe(&state->listing, attributes, arena);
		seen.index = inventory->kind_count;
		entry->value = arena_copy(arena, &seen, sizeof seen);
		*ARENA_PUSH(arena, inventory->kinds, inventory->kind_count) = entry->value;
	}
	return entry->value;
}

static int64_t assigned(struct native attributes, const char *name)
{
	return pbs_bytes(text_or(pbs_attribute(attributes, "resources_assigned", name), "0"));
}

static void read_pro_use(struct node *node, struct native attributes)
{
	bool exclusive = pbs_list_has(node->native_state, "job-exclusive");

	node->cpus_used = exclusive ? node->kind->cpus : assigned(attributes, "ncpus");
	node->mem_used_bytes = exclusive ? node->kind->mem_bytes : assigned(attributes, "mem");
	node->gpus_used[0] =
		exclusive ? kind_gpus(node->kind, NULL) : assigned(attributes, "ngpus");
}

/* JOBS is "0/1.head, 1/1.head" on Torque 2, and "8/120.head,4-7,9-10/121.head" on Torque 6. */
static void read_torque_use(struct query *query, struct node *node, const char *jobs)
{
	struct pbsnodes_state *state = query->state;
	struct arena *arena = &query->scratch;
	struct words pieces = words_split(arena, jobs, ", ");
	const char *previous = NULL;
	struct node_share *share = NULL;
	int64_t cpus = 0;

	for (size_t i = 0; i < pieces.count; i++) {
		const char *at = pieces.items[i];
		struct index_range range;

		cpus = amount_add(cpus,
				  indexes_next(&at, &range) ? range.last - range.first + 1 : 1);

		const char *id = text_after(at, "/");

		if (id && !text_equal(id, previous)) {
			struct map_entry *entry = map_enter(&state->shares, arena,
							    text_or(pbs_array_of(id, arena), id));

			share = arena_alloc(arena, sizeof *share);
			*share = (struct node_share){.node = node, .next = entry->value};
			entry->value = share;
			previous = id;
		}
		if (id && share) {
			share->cpus = amount_add(share->cpus, cpus);
			node->cpus_used = amount_add(node->cpus_used, cpus);
			cpus = 0;
		}
	}
	if (pbs_list_has(node->native_state, "job-exclusive")) {
		node->cpus_used = node->kind->cpus;
	}
}

static enum node_state read_state(const struct node *node, const char *power)
{
	static const struct {
		const char *word;
		enum node_state state;
	} states[] = {
		{"down", NODE_DOWN},
		{"state-unknown", NODE_DOWN},
		{"unknown", NODE_DOWN},
		{"Stale", NODE_DOWN},
		{"unresolvable", NODE_DOWN},
		{"offline", NODE_DRAINING},
		{"maintenance", NODE_DRAINING},
		{"busy", NODE_DRAINING}, /* over its limit on load */
		{"resv-exclusive", NODE_RESERVED},
		{"reserve", NODE_RESERVED},
		{"provisioning", NODE_RESERVED},
		{"wait-provisioning", NODE_RESERVED},
		{"sleep", NODE_ASLEEP},
		{"job-exclusive", NODE_FULL},
		{"job-busy", NODE_FULL},
		{"job-sharing", NODE_FULL},
	};

	if (power && pbs_list_has("Standby,Suspend,Sleep,Hibernate", power)) {
		return NODE_ASLEEP;
	}
	for (size_t i = 0; i < COUNT_OF(states); i++) {
		if (pbs_list_has(node->native_state, states[i].word)) {
			return states[i].state;
		}
	}
	/* "free" means only that it is not full. A host whose vnodes differ is "<various>". */
	if (!pbs_list_has("free,<various>", node->native_state)) {
		return NODE_UNKNOWN;
	}
	if (node->cpus_used == 0) {
		return NODE_IDLE;
	}
	return node->cpus_used < node->kind->cpus ? NODE_MIXED : NODE_FULL;
}

static bool take_node(struct query *query, const char *name, struct native attributes)
{
	const struct pbs_listing *listing = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct inventory *inventory = &query->snapshot->inventory;

	if (!native_get(attributes, "state")) {
		return false;
	}
	struct node_kind *kind = find_kind(query, attributes);
	struct node *node = arena_alloc(arena, sizeof *node);

	node->name = arena_strdup(arena, name);
	node->kind = kind;
	node->native_state = arena_strdup(arena, native_get(attributes, "state"));
	node->gpus_used = arena_alloc(arena, sizeof *node->gpus_used);
	if (listing->dialect == DIALECT_PRO) {
		read_pro_use(node, attributes);
	} else {
		read_torque_use(query, node, native_get(attributes, "jobs"));
	}
	node->state = read_state(node, native_get(attributes, "power_state"));
	if (!node_takes_jobs(node)) {
		node->reason = arena_strdup(arena, text_or(native_get(attributes, "comment"),
							   native_get(attributes, "note")));
	}
	*ARENA_PUSH(arena, kind->nodes, kind->node_count) = node;
	*ARENA_PUSH(arena, inventory->nodes, inventory->node_count) = node;
	return true;
}

static bool plan_nodes(struct query *query, struct command_spec *command)
{
	return listing_plan(query, command, "pbsnodes -a", "", take_node);
}

/* A server with no nodes says so on standard error, so silence is a fault. */
static enum outcome finish_nodes(struct query *query, const struct command_end *end,
				 struct error *err)
{
	enum outcome outcome = listing_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && !query->snapshot->inventory.node_count) {
		error_format(err, "pbsnodes printed nothing");
		return OUTCOME_FAILED;
	}
	return outcome;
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

static bool take_queue(struct query *query, const char *name, struct native attributes)
{
	struct pbsnodes_state *state = query->state;
	const struct inventory *inventory = &query->snapshot->inventory;
	struct arena *arena = &query->snapshot->arena;
	const char *destinations = native_get(attributes, "route_destinations");
	struct words features = pbs_queue_features(attributes, &query->scratch);
	bool in_use = pbs_true(native_get(attributes, "enabled")) ||
		      pbs_true(native_get(attributes, "started"));

	if (in_use && destinations) {
		native_add(&state->routes, arena, name, destinations);
	}
	if (!in_use || destinations) {
		return true;
	}
	name = arena_strdup(arena, name);
	/* Torque hides "neednodes" from users, but sites give nodes their queue's name. */
	for (size_t i = 0; i < inventory->kind_count && !features.count; i++) {
		if (state->listing.dialect == DIALECT_TORQUE &&
		    words_contain(inventory->kinds[i]->features, name)) {
			words_add(&features, &query->scratch, name);
		}
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		struct node_kind *kind = inventory->kinds[i];

		if (pbs_kind_serves(inventory, kind, name) &&
		    has_all(kind, features, &query->scratch)) {
			words_add(&kind->queues, arena, name);
		}
	}
	return true;
}

static bool plan_queues(struct query *query, struct command_spec *command)
{
	return listing_plan_queues(query, command, take_queue);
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

static enum outcome finish_queues(struct query *query, const struct command_end *end,
				  struct error *err)
{
	const struct pbsnodes_state *state = query->state;
	const struct inventory *inventory = &query->snapshot->inventory;
	struct error cause;
	enum outcome outcome = listing_finish(query, end, &cause);

	for (size_t i = 0; i < inventory->kind_count; i++) {
		add_routes(inventory->kinds[i], state->routes, &query->snapshot->arena);
	}
	if (outcome == OUTCOME_COMPLETE) {
		return outcome;
	}
	error_format(err, "which queues the nodes serve is unknown: %s", cause.text);
	return OUTCOME_PARTIAL;
}

/* GIVEN is as "gpu01-gpu/1+gpu01-gpu/0". */
static int64_t gpus_on(const struct node *node, const char *given, struct arena *arena)
{
	struct words gpus = words_split(arena, given, "+");
	int64_t count = 0;

	for (size_t i = 0; i < gpus.count; i++) {
		const char *rest = text_after(gpus.items[i], node->name);

		rest = rest ? text_after(rest, "-gpu/") : NULL;
		count = amount_add(count, rest ? max64(indexes_count(rest), 1) : 0);
	}
	return count;
}

/* An array is listed once, with what each of its tasks asks for. */
static bool take_job(struct query *query, const char *id, struct native attributes)
{
	const struct pbsnodes_state *state = query->state;
	struct arena *arena = &query->scratch;
	const char *given = native_get(attributes, "exec_gpus");
	struct node_share *share = map_find(&state->shares, text_or(pbs_array_of(id, arena), id));
	const struct job *job =
		share ? pbs_job(id, attributes, DIALECT_TORQUE, arena, arena) : NULL;

	for (; job && share && !share->counted; share = share->next) {
		struct node *node = share->node;
		int64_t gpus = given && !job->group
				       ? gpus_on(node, given, arena)
				       : max64(job->gpus, 0) / max64(job->node_count, 1);
		int64_t bytes = amount_multiply(max64(job->mem_bytes, 0), share->cpus);

		node->gpus_used[0] =
			min64(amount_add(node->gpus_used[0], gpus), kind_gpus(node->kind, NULL));
		node->mem_used_bytes =
			amount_add(node->mem_used_bytes, bytes / max64(job->cpus, 1));
		share->counted = true;
	}
	return true;
}

/* Torque's nodes do not tell how many of their GPUs, or how much memory, jobs were given. */
static bool plan_jobs(struct query *query, struct command_spec *command)
{
	const struct pbsnodes_state *state = query->state;

	return state->shares.count &&
	       listing_plan(query, command, "qstat -f -1", "Job Id:", take_job);
}

static enum outcome finish_jobs(struct query *query, const struct command_end *end,
				struct error *err)
{
	const struct map *shares = &((const struct pbsnodes_state *)query->state)->shares;
	enum outcome outcome = listing_finish_optional(query, end, err);

	for (size_t i = 0; i < shares->capacity; i++) {
		for (struct node_share *share = shares->entries[i].value; share;
		     share = share->next) {
			if (!share->counted) {
				share->node->gpus_used[0] = share->node->mem_used_bytes = UNKNOWN;
			}
		}
	}
	return outcome;
}

PBS_READERS(pbs_nodes_readers, struct pbsnodes_state, false,
	    {"nodes", plan_nodes, listing_record, finish_nodes},
	    {"queues", plan_queues, listing_record, finish_queues},
	    {"jobs", plan_jobs, listing_record, finish_jobs});
