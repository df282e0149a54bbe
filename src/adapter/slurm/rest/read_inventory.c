/* Nodes, partitions and reservations. */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <ctype.h>

static const struct rest_field node_fields[] = {
	{"NodeName", "name"},
	{"CPUTot", "cpus"},
	{"CPUEfctv", "effective_cpus"},
	{"CPUAlloc", "alloc_cpus"},
	{"Sockets", "sockets"},
	{"CoresPerSocket", "cores"},
	{"ThreadsPerCore", "threads"},
	{"RealMemory", "real_memory"},
	{"MemSpecLimit", "specialized_memory"},
	{"AllocMem", "alloc_memory"},
	{"TmpDisk", "temporary_disk"},
	{"Gres", "gres"},
	{"GresUsed", "gres_used"},
	{"AllocTRES", "tres_used"},
	{"AvailableFeatures", "features"},
	{"Partitions", "partitions"},
	{"Weight", "weight"},
	{0},
};

/* v0.0.39 leaves the state out. */
static const struct rest_field partition_fields[] = {
	{"PartitionName", "name"},
	{"State", "partition.state|state", AS_TEXT, "UP"},
	{"Alternate", "alternate|alternative"},
	{"AllowAccounts", "accounts.allowed|allowed_accounts"},
	{"DenyAccounts", "accounts.deny|denied_accounts"},
	{"AllowGroups", "groups.allowed|allowed_groups"},
	{"AllowQos", "qos.allowed|allowed_qos"},
	{"DenyQos", "qos.deny|denied_qos"},
	{"QoS", "qos.assigned|qos"},
	{"DefaultTime", "defaults.time|default_time_limit", AS_MINUTES, "NONE"},
	{"MaxTime", "maximums.time|max_time_limit", AS_MINUTES},
	{"MinNodes", "minimums.nodes|min nodes per job"},
	{"MaxNodes", "maximums.nodes|maximum_nodes_per_job"},
	{"MaxCPUsPerNode", "maximums.cpus_per_node|maximum_cpus_per_node"},
	{"MaxCPUsPerSocket", "maximums.cpus_per_socket"},
	{"DefMemPerCPU", "defaults.partition_memory_per_cpu|default_memory_per_cpu"},
	{"DefMemPerNode", "defaults.partition_memory_per_node|default_memory_per_node"},
	{"MaxMemPerCPU", "maximums.partition_memory_per_cpu|maximum_memory_per_cpu"},
	{"MaxMemPerNode", "maximums.partition_memory_per_node|maximum_memory_per_node"},
	{"JobDefaults", "defaults.job", AS_TEXT, NOT_SENT}, /* empty even where set, to 26.05 */
	{"AllocNodes", "nodes.allowed_allocation", AS_TEXT, "ALL"},
	{"Nodes", "nodes.configured"},
	{"TRES", "tres.configured"},
	{"SelectTypeParameters", "select_type"},
	{"Exclusive", "partition.exclusive"},
	{"OverSubscribe", "partition.oversubscribe"},
	{"Topology", "topology"},
	{"PriorityTier", "priority.tier|priority_tier"},
	{"TotalCPUs", "cpus.total|total_cpus"},
	{"TotalNodes", "nodes.total|total_nodes"},
	{"TRESBillingWeights", "tres.billing_weights|billing_weights"},
	{0},
};

/* The versions between v0.0.38 and v0.0.45 have none of these. */
static const struct native_pair partition_flags[] = {
	{"Default", "default"},	   {"Hidden", "hidden"},
	{"RootOnly", "root_only"}, {"ReqResv", "reservation_required"},
	{"ReqResv", "req_resv"},   {"LLN", "lln"},
};

static const struct rest_field reservation_fields[] = {
	{"ReservationName", "name"},
	{"StartTime", "start_time"},
	{"EndTime", "end_time"},
	{"Nodes", "node_list"},
	{"PartitionName", "partition"},
	{"Flags", "flags"},
	{"Users", "users"},
	{"Groups", "groups"},
	{"Accounts", "accounts"},
	{"MaxStartDelay", "max_start_delay", AS_SECONDS},
	{"NodeCnt", "node_count"},
	{"CoreCnt", "core_count"},
	{"Features", "features"},
	{"Licenses", "licenses"},
	{"TRES", "tres"},
	{0},
};

/* As "IDLE+DRAIN". */
static const char *read_state(const json_t *record, struct arena *arena)
{
	const char *state = rest_text(record, "state", arena);
	const char *flags = rest_text(record, "state_flags", arena);
	char *text = state && flags ? arena_printf(arena, "%s,%s", state, flags)
				    : arena_strdup(arena, state);

	for (char *c = text; c && *c; c++) {
		*c = (char)(*c == ',' ? '+' : toupper((unsigned char)*c));
	}
	return text;
}

static bool take_node(struct query *query, const json_t *record, struct arena *arena)
{
	struct native pairs = rest_respell(record, node_fields, arena);
	const char *state = read_state(record, arena), *reason = rest_text(record, "reason", arena);
	const char *setter = rest_text(record, "reason_set_by_user", arena);
	const char *since = rest_text(record, "reason_changed_at", arena);

	native_add(&pairs, arena, "State", state);
	native_add(&pairs, arena, "Reason",
		   reason && setter && since
			   ? arena_printf(arena, "%s [%s@%s]", reason, setter, since)
			   : reason);
	return state && slurm_take_node(query, pairs);
}

static bool plan_nodes(struct query *query, struct command_spec *command)
{
	query->state = arena_alloc(&query->scratch, slurm_nodes_reader.state_size);
	return rest_plan(query, command, "slurm", "nodes", take_node);
}

static const char *preempt_mode(const struct settings *settings, const json_t *record,
				struct arena *arena)
{
	const char *mode = rest_text(record, "preempt_mode|preemption_mode", arena);

	if (text_equal(mode, "CLUSTER_GLOBAL")) {
		return native_get(settings->native, "PreemptMode");
	}
	return text_equal(mode, "DISABLED") ? "OFF" : mode;
}

static bool take_partition(struct query *query, const json_t *record, struct arena *arena)
{
	struct arena *kept = &query->snapshot->arena;
	struct native pairs = rest_respell(record, partition_fields, kept);

	for (size_t i = 0; i < COUNT_OF(partition_flags); i++) {
		if (slurm_list_has(rest_text(record, "flags", arena), partition_flags[i].value)) {
			native_add(&pairs, kept, partition_flags[i].key, "YES");
		}
	}
	native_add(&pairs, kept, "PreemptMode", preempt_mode(query->settings, record, arena));
	/* v0.0.45 still has the key, which is then always 0. */
	if (!native_get(pairs, "Exclusive") && rest_number(record, "maximums.shares") == 0) {
		native_add(&pairs, kept, "OverSubscribe", "EXCLUSIVE");
	}
	if (!rest_find(record, "flags")) {
		native_add(&pairs, kept, "Default", "UNKNOWN");
	}
	return slurm_take_partition(query, pairs);
}

static bool plan_partitions(struct query *query, struct command_spec *command)
{
	return rest_plan(query, command, "slurm", "partitions", take_partition);
}

static bool take_reservation(struct query *query, const json_t *record, struct arena *arena)
{
	struct arena *kept = &query->snapshot->arena;
	struct native pairs = rest_respell(record, reservation_fields, kept);
	const json_t *cores = rest_find(record, "core_specializations");

	for (size_t i = 0; i < json_array_size(cores); i++) {
		const char *node = rest_text(json_array_get(cores, i), "node", arena);
		const char *ids = rest_text(json_array_get(cores, i), "core", arena);

		if (node && ids) {
			native_add(&pairs, kept, "NodeName", node);
			native_add(&pairs, kept, "CoreIDs", ids);
		}
	}
	return slurm_take_reservation(query, pairs);
}

static bool plan_reservations(struct query *query, struct command_spec *command)
{
	return rest_plan(query, command, "slurm", "reservations", take_reservation);
}

/* The partitions are still useful if this fails. */
static enum outcome finish_reservations(struct query *query, const struct command_end *end,
					struct error *err)
{
	query->snapshot->queues.reservations_known =
		rest_finish(query, end, err) == OUTCOME_COMPLETE;
	return OUTCOME_COMPLETE;
}

static const struct stage node_stages[] = {{"nodes", plan_nodes, rest_record, rest_finish}};
static const struct stage queue_stages[] = {
	{"partitions", plan_partitions, rest_record, rest_finish},
	{"reservations", plan_reservations, rest_record, finish_reservations},
};

const struct reader rest_nodes_reader = {node_stages, COUNT_OF(node_stages), 0, true};
const struct reader rest_queues_reader = {queue_stages, COUNT_OF(queue_stages), 0, true};
