/* scontrol show partition, and show reservation. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool plan_partitions(struct query *query, struct command_spec *command)
{
	return slurm_plan(query, command, "scontrol --all --oneliner show partition");
}

static bool plan_reservations(struct query *query, struct command_spec *command)
{
	return slurm_plan(query, command, "scontrol --oneliner show reservation");
}

/* A reservation of cores has two pairs for each of its nodes. */
static struct native keep_pairs(struct arena *arena, const char *text)
{
	char *line = arena_strdup(arena, text);
	struct native pairs = {0};
	size_t max = 0;

	for (const char *at = text; (at = strchr(at, '=')); at++) {
		max++;
	}
	pairs.items = arena_alloc(arena, (max + 1) * sizeof *pairs.items);
	while (slurm_next_pair(&line, &pairs.items[pairs.count])) {
		pairs.count++;
	}
	return pairs;
}

static struct access_list read_access(struct arena *arena, struct native pairs, const char *what)
{
	return (struct access_list){
		slurm_list(arena, native_get(pairs, label_printf("Allow%s", what).text)),
		slurm_list(arena, native_get(pairs, label_printf("Deny%s", what).text)),
	};
}

/* "Mem=0.25G" is a quarter for each GiB; with no suffix, memory is weighed by the MiB. */
static void read_weights(struct queue *queue, struct arena *arena)
{
	static const char suffixes[] = "KMGTP";
	const char *cursor = native_get(queue->native, "TRESBillingWeights");

	for (struct slurm_tres tres; slurm_next_tres(&cursor, &tres);) {
		char *end;
		double weight = strtod(tres.value, &end);
		const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
		int64_t unit = text_equal(tres.resource, RESOURCE_MEMORY) ? MIB : 1;

		if (suffix) {
			unit = KIB << (10 * (suffix - suffixes));
		}
		*ARENA_PUSH(arena, queue->weights, queue->weight_count) =
			(struct weight){arena_strdup(arena, tres.resource), weight / (double)unit};
	}
}

static void read_limits(struct queue *queue, struct arena *arena)
{
	struct native pairs = queue->native;
	const char *source = arena_printf(arena, "partition %s", queue->name);

	queue->default_wall_s = slurm_time_limit(native_get(pairs, "DefaultTime"), source);
	queue->max_wall_s = slurm_time_limit(native_get(pairs, "MaxTime"), source);
	queue->min_nodes = slurm_count_limit(native_get(pairs, "MinNodes"), source);
	queue->max_nodes = slurm_count_limit(native_get(pairs, "MaxNodes"), source);
	queue->max_cpus_per_node = slurm_count_limit(native_get(pairs, "MaxCPUsPerNode"), source);
	queue->max_cpus_per_socket =
		native_get(pairs, "MaxCPUsPerSocket") /* from 23.02 */
			? slurm_count_limit(native_get(pairs, "MaxCPUsPerSocket"), source)
			: NO_LIMIT;
	queue->default_memory = slurm_memory(pairs, "DefMem");
	queue->max_memory = slurm_memory(pairs, "MaxMem");
	queue->groups = read_access(arena, pairs, "Groups");
	queue->accounts = read_access(arena, pairs, "Accounts");
	queue->qos_names = read_access(arena, pairs, "Qos");
	queue->qos = slurm_text(native_get(pairs, "QoS"));
	if (text_equal(native_get(pairs, "RootOnly"), "YES")) {
		words_add(&queue->users.allow, arena, "root");
	}
}

bool slurm_take_partition(struct query *query, struct native pairs)
{
	struct arena *arena = &query->snapshot->arena;
	struct queue_list *queues = &query->snapshot->queues;
	const char *name = native_get(pairs, "PartitionName"), *state = native_get(pairs, "State");

	if (!slurm_text(name) || !state) {
		return false;
	}
	struct queue *queue = ARENA_PUSH(arena, queues->items, queues->count);

	queue->name = name;
	queue->native = pairs;
	queue->native_state = state;
	queue->accepts_jobs = text_equal(state, "UP") || text_equal(state, "DOWN");
	queue->starts_jobs = text_equal(state, "UP") || text_equal(state, "DRAIN");
	queue->is_default = text_equal(native_get(pairs, "Default"), "YES");
	queue->default_unknown = text_equal(native_get(pairs, "Default"), "UNKNOWN");
	queue->hidden = text_equal(native_get(pairs, "Hidden"), "YES");
	queue->whole_nodes =
		text_equal(native_get(pairs, "OverSubscribe"), "EXCLUSIVE") ||
		slurm_list_has("NODE,TOPO", text_or(native_get(pairs, "Exclusive"), "NO"));
	queue->preemption = slurm_preempt_mode(native_get(pairs, "PreemptMode"));
	read_limits(queue, arena);
	read_weights(queue, arena);
	return true;
}

bool slurm_take_reservation(struct query *query, struct native pairs)
{
	struct arena *arena = &query->snapshot->arena;
	struct queue_list *queues = &query->snapshot->queues;
	const char *name = native_get(pairs, "ReservationName");

	if (!name) {
		return false;
	}
	*ARENA_PUSH(arena, queues->reservations, queues->reservation_count) = (struct reservation){
		.name = name,
		.nodes = slurm_text(native_get(pairs, "Nodes")),
		.start_s = amount_parse(native_get(pairs, "StartTime")),
		.end_s = amount_parse(native_get(pairs, "EndTime")),
		.lead_s = amount_subtract(amount_parse(native_get(pairs, "StartTime")),
					  query->snapshot->taken_ms / 1000),
		.maintenance = slurm_list_has(native_get(pairs, "Flags"), "MAINT"),
		.has_groups = slurm_text(native_get(pairs, "Groups")) != NULL,
		.native = pairs,
	};
	return true;
}

static bool record_partition(struct query *query, char *text)
{
	return text_after(text, "No partitions in the system") ||
	       slurm_take_partition(query, keep_pairs(&query->snapshot->arena, text));
}

static bool record_reservation(struct query *query, char *text)
{
	return text_after(text, "No reservations in the system") ||
	       slurm_take_reservation(query, keep_pairs(&query->snapshot->arena, text));
}

/* The partitions are worth having without them. */
static enum outcome finish_reservations(struct query *query, const struct command_end *end,
					struct error *err)
{
	query->snapshot->queues.reservations_known =
		slurm_finish_nonempty(query, end, err) == OUTCOME_COMPLETE;
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"partitions", plan_partitions, record_partition, slurm_finish_nonempty},
	{"reservations", plan_reservations, record_reservation, finish_reservations},
};

const struct reader slurm_queues_reader = {.stages = stages, .stage_count = COUNT_OF(stages)};
