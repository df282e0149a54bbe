/* pbsnodes, with the queues to tell whom each node serves, and on Torque the jobs for its GPUs. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/read/hosts.h"
#include "adapter/pbs/read/listing.h"
#include "base/map.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <string.h>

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
	struct map shares; /* by the id of the job, or of its array */
	struct pbs_hosts hosts;
	struct map vnodes;	 /* by name */
	const char *reservation; /* the queue of the one that is being read */
};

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
	struct pbsnodes_state *state = query->state;
	const struct pbs_listing *listing = &state->listing;
	struct arena *arena = &query->snapshot->arena;
	const char *host = pbs_attribute(attributes, AVAILABLE, "host");

	if (!native_get(attributes, "state")) {
		return false;
	}
	struct node *node = arena_alloc(arena, sizeof *node);

	node->name = arena_strdup(arena, name);
	node->kind =
		pbs_node_kind(&state->kinds, attributes, listing->dialect, arena, &query->scratch);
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
	map_enter(&state->vnodes, &query->scratch, node->name)->value = node;
	hosts_add(&state->hosts, text_or(host, name), node, &query->scratch);
	return true;
}

static bool plan_nodes(struct query *query, struct command_spec *command)
{
	const struct pbs_listing *listing = query->state;

	/* Without -v, OpenPBS adds up a host's vnodes, and hides that one is out of service. */
	return listing_plan(query, command,
			    listing->dialect == DIALECT_PRO ? "pbsnodes -av" : "pbsnodes -a", "",
			    take_node);
}

/* A server with no nodes says so on standard error, so silence is a fault. */
static enum outcome finish_nodes(struct query *query, const struct command_end *end,
				 struct error *err)
{
	const struct pbsnodes_state *state = query->state;
	enum outcome outcome = listing_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && !state->hosts.count) {
		error_format(err, "pbsnodes printed nothing");
		return OUTCOME_FAILED;
	}
	return outcome;
}

static bool take_queue(struct query *query, const char *name, struct native attributes)
{
	struct queue_list *queues = &((struct pbsnodes_state *)query->state)->hosts.queues;

	if (pbs_true(native_get(attributes, "enabled")) ||
	    pbs_true(native_get(attributes, "started"))) {
		*ARENA_PUSH(&query->scratch, queues->items, queues->count) =
			(struct queue){.name = arena_strdup(&query->snapshot->arena, name),
				       .native = listing_keep(attributes, &query->scratch)};
	}
	return true;
}

static bool plan_queues(struct query *query, struct command_spec *command)
{
	return listing_plan_queues(query, command, take_queue);
}

static enum outcome finish_queues(struct query *query, const struct command_end *end,
				  struct error *err)
{
	struct error cause;

	if (listing_finish(query, end, &cause) == OUTCOME_COMPLETE) {
		return OUTCOME_COMPLETE;
	}
	error_format(err, "which queues the nodes serve is unknown: %s", cause.text);
	return OUTCOME_PARTIAL;
}

static bool plan_reservations(struct query *query, struct command_spec *command)
{
	const struct queue_list *queues = &((struct pbsnodes_state *)query->state)->hosts.queues;

	for (size_t i = 0; i < queues->count; i++) {
		if (pbs_is_reservation(queues->items[i].name, queues->items[i].native)) {
			return listing_plan(query, command, "pbs_rstat -f", "", NULL);
		}
	}
	return false;
}

/* "queue = R7", and later "resv_nodes = (gpu02:ncpus=12:ngpus=2)+(a[0]:ncpus=4+a[1]:ncpus=4)". */
static bool take_reservation(struct query *query, char *line)
{
	struct pbsnodes_state *state = query->state;
	struct arena *scratch = &query->scratch;
	const char *queue = text_after(text_trim(line), "queue = ");
	struct words parts = words_split(scratch, text_after(line, "resv_nodes = "), "()+");

	if (queue) {
		state->reservation = arena_strdup(scratch, queue);
	}
	for (size_t i = 0; state->reservation && i < parts.count; i++) {
		char *amounts = arena_strdup(scratch, parts.items[i]);
		struct node *vnode = map_find(&state->vnodes, strsep(&amounts, ":"));

		if (vnode && amounts) {
			native_add(&vnode->reserved, &query->snapshot->arena, state->reservation,
				   amounts);
		}
	}
	return true;
}

/* GIVEN is as "gpu01-gpu/1+gpu01-gpu/0". */
static int64_t gpus_on(const struct node *node, const char *given, struct arena *arena)
{
	struct words gpus = words_split(arena, given, "+");
	int64_t count = 0;

	for (size_t i = 0; i < gpus.count; i++) {
		const char *rest = text_after(text_after(gpus.items[i], node->name), "-gpu/");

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
		share ? pbs_job(id, attributes, DIALECT_TORQUE, false, arena, arena) : NULL;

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

static bool gather(struct query *query, struct command_spec *command)
{
	const struct pbsnodes_state *state = query->state;

	(void)command;
	hosts_make_inventory(&state->hosts, state->listing.dialect, &query->snapshot->inventory,
			     &query->snapshot->arena, &query->scratch);
	return false;
}

PBS_READERS(pbs_nodes_readers, struct pbsnodes_state, false,
	    {"nodes", plan_nodes, listing_record, finish_nodes},
	    {"queues", plan_queues, listing_record, finish_queues},
	    {"reservations", plan_reservations, take_reservation, listing_finish_optional},
	    {"jobs", plan_jobs, listing_record, finish_jobs}, {.plan = gather});
