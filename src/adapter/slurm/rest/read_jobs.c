/* The queue. slurmrestd has no filter, so the user's jobs are picked from everyone's. */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <inttypes.h>

static const struct rest_field fields[] = {
	{"ArrayJobID", "array_job_id", AS_POSITIVE},
	{"UserName", "user_name"},
	{"Account", "account"},
	{"Partition", "partition"},
	{"QOS", "qos"},
	{"TimeLimit", "time_limit", AS_MINUTES},
	{"SubmitTime", "submit_time", AS_POSITIVE},
	{"StartTime", "start_time", AS_POSITIVE},
	{"NumNodes", "node_count"},
	{"tres-per-node", "tres_per_node"},
	{"tres-per-job", "tres_per_job"},
	{"tres-per-task", "tres_per_task"},
	{"tres-per-socket", "tres_per_socket"},
	{"NumTasks", "tasks"},
	{"Sockets", "sockets_per_node"},
	{"NodeList", "nodes"},
	{"PriorityLong", "priority"},
	{"Dependency", "dependency"},
	{"WorkDir", "current_working_directory"},
	{"Name", "name"},
	{0},
};

static const struct rest_field own_fields[] = {
	{"JobID", "job_id"},
	{"BatchFlag", "batch_flag"},
	{"Command", "command"},
	{"StdOut", "standard_output"},
	{"StdErr", "standard_error"},
	{"EndTime", "end_time", AS_POSITIVE},
	{"NTPerNode", "tasks_per_node"},
	{"cpus-per-task", "cpus_per_task"},
	{"MinMemory", "memory_per_cpu", AS_POSITIVE},
	{"MinMemory", "memory_per_node", AS_POSITIVE},
	{"Feature", "features"},
	{"Reservation", "resv_name"},
	{"ReqNodes", "required_nodes"},
	{"NumCPUs", "cpus"},
	{"MinCPUs", "minimum_cpus_per_node"},
	{"MaxNodes", "max_nodes"},
	{"MinTime", "time_minimum", AS_MINUTES},
	{"ExcNodes", "excluded_nodes"},
	{"MinTmpDisk", "minimum_tmp_disk_per_node"},
	{"cpus-per-tres", "cpus_per_tres"},
	{"mem-per-tres", "memory_per_tres"},
	{"Threads", "threads_per_core"},
	{"Prefer", "prefer"},
	{"RestartCnt", "restart_cnt"},
	{"SLUID", "step_id.sluid"},
	{0},
};

/* Where a job has one of these beside its state, squeue prints that. */
#define TELLING_FLAGS \
	"COMPLETING STAGE_OUT CONFIGURING RESIZING REQUEUED REQUEUE_FED REQUEUE_HOLD " \
	"EXPEDITING SPECIAL_EXIT STOPPED REVOKED RESV_DEL_HOLD SIGNALING"
#define ENDED_STATES \
	"COMPLETED,CANCELLED,FAILED,TIMEOUT,NODE_FAIL,PREEMPTED,BOOT_FAIL,DEADLINE,OUT_OF_MEMORY," \
	"REVOKED"

/* In 26.05, v0.0.45 does not say which jobs are --exclusive. v0.0.44 does, if it is offered. */
static bool asks_older_version(const struct query *query)
{
	return rest_api(query->settings) == CONF_API && !query->repeats;
}

static enum outcome finish_mine(struct query *query, const struct command_end *end,
				struct error *err)
{
	query->repeats_stage = asks_older_version(query) && rest_is_not_found(end);
	return query->repeats_stage ? OUTCOME_COMPLETE : rest_finish(query, end, err);
}

static const char *read_state(const json_t *record, struct arena *arena)
{
	struct words states = words_split(arena, rest_text(record, "job_state", arena), ",");
	struct words flags = words_split(arena, states.count > 1 ? TELLING_FLAGS : NULL, " ");

	for (size_t i = 0; i < flags.count; i++) {
		if (words_contain(states, flags.items[i])) {
			return flags.items[i];
		}
	}
	return states.count ? states.items[0] : NULL;
}

static void add_ids(struct native *pairs, const json_t *record, struct arena *arena)
{
	const char *array = native_get(*pairs, "ArrayJobID"),
		   *id = rest_text(record, "job_id", arena);
	const char *tasks = rest_text(record, "array_task_string", arena);
	const char *task = rest_text(record, "array_task_id", arena);

	if (array && (tasks || task)) {
		id = arena_printf(arena, tasks ? "%s_[%s]" : "%s_%s", array, text_or(tasks, task));
		native_add(pairs, arena, "ArrayTaskID", text_or(tasks, task));
	} else if (rest_number(record, "het_job_id") > 0) {
		id = arena_printf(arena, "%" PRId64 "+%" PRId64, rest_number(record, "het_job_id"),
				  max64(rest_number(record, "het_job_offset"), 0));
	}
	native_add(pairs, arena, "JobArrayID", id);
}

static int64_t seconds_used(const json_t *record, const char *state, int64_t now_s)
{
	int64_t start_s = rest_number(record, "start_time"),
		end_s = rest_number(record, "end_time");
	int64_t resumed_s = rest_number(record, "suspend_time");
	int64_t earlier_s = max64(rest_number(record, "pre_sus_time"), 0);

	if (start_s <= 0 || text_equal(state, "PENDING") || text_equal(state, "SUSPENDED")) {
		return earlier_s;
	}
	end_s = text_equal(state, "RUNNING") || end_s <= 0 ? now_s : min64(end_s, now_s);
	return max64(earlier_s + end_s - (resumed_s > 0 ? resumed_s : start_s), 0);
}

static void add_own(struct native *pairs, const json_t *record, struct arena *arena)
{
	const char *signal = rest_text(record, "exit_code.signal.id", arena);
	const char *code = rest_text(record, "exit_code.return_code|exit_code", arena);

	native_add_all(pairs, arena, rest_respell(record, own_fields, arena));
	if (rest_find(record, "exit_code.return_code")) {
		code = arena_printf(arena, "%s:%s", text_or(code, "0"), text_or(signal, "0"));
	}
	native_add(pairs, arena, "exit_code", code);
	if (text_equal(rest_text(record, "shared", arena), "none")) {
		native_add(pairs, arena, "OverSubscribe", "NO");
	}
}

static bool take(struct query *query, const json_t *record, bool own, struct arena *arena)
{
	const char *state = read_state(record, arena);
	struct native pairs = rest_respell(record, fields, arena);

	if (!state || !known(rest_number(record, "job_id"))) {
		return false;
	}
	add_ids(&pairs, record, arena);
	native_add(&pairs, arena, "State", state);
	native_add(&pairs, arena, "TimeUsed",
		   label_printf("0:%" PRId64,
				seconds_used(record, state, query->snapshot->taken_ms / 1000))
			   .text);
	native_add(&pairs, arena, "tres-alloc",
		   text_or(rest_text(record, "tres_alloc_str", arena),
			   rest_text(record, "tres_req_str", arena)));
	native_add(&pairs, arena, "Reason",
		   text_or(rest_text(record, "state_description", arena),
			   rest_text(record, "state_reason", arena)));
	if (own) {
		add_own(&pairs, record, arena);
	}
	return slurm_take_job(query, pairs);
}

static bool take_any(struct query *query, const json_t *record, struct arena *arena)
{
	return slurm_list_has(ENDED_STATES, text_or(read_state(record, arena), "")) ||
	       take(query, record, false, arena);
}

static bool plan(struct query *query, struct command_spec *command)
{
	query->state = arena_alloc(&query->scratch, slurm_my_jobs_reader.state_size);
	return rest_plan(query, command, "slurm", "jobs", take_any);
}

/* A job whose owner has no name may be the user's, so it counts as unread. */
static bool take_mine(struct query *query, const json_t *record, struct arena *arena)
{
	const char *user = rest_text(record, "user_name", arena);

	return text_equal(user, query->user->name) ? take(query, record, true, arena)
						   : user != NULL;
}

static bool plan_mine(struct query *query, struct command_spec *command)
{
	query->state = arena_alloc(&query->scratch, slurm_my_jobs_reader.state_size);
	return rest_plan_in(rest_api(query->settings) - asks_older_version(query), query, command,
			    "slurm", "jobs", take_mine);
}

static const struct stage my_stages[] = {{"jobs", plan_mine, rest_record, finish_mine}};
static const struct stage all_stages[] = {{"jobs", plan, rest_record, rest_finish}};

const struct reader rest_my_jobs_reader = {my_stages, 1, 0, true};
const struct reader rest_all_jobs_reader = {all_stages, 1, 0, true};
