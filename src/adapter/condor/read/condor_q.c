/* condor_q and condor_history. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/reply.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Whole ads are seven times the size. */
#define ATTRIBUTES \
	"ClusterId,ProcId,Owner,ProjectName,AcctGroup,JobBatchName,Cmd,Iwd,Out,Err,JobSubmitFile," \
	"JobStatus,JobUniverse,QDate,ServerTime,JobCurrentStartDate,EnteredCurrentStatus," \
	"TotalSubmitProcs,DAGManJobId,DAGNodeName,DAG_NodesTotal,DAG_NodesDone,DAG_NodesFailed," \
	"RemoteHost,LastRemoteHost,MinHosts,TransferringInput,TransferringOutput,NumJobStarts," \
	"RequestCpus,RequestMemory,RequestGPUs,MemoryUsage,ResidentSetSize,ImageSize," \
	"AllowedExecuteDuration,AllowedJobDuration,HoldReason,HoldReasonCode,HoldReasonSubCode," \
	"LastHoldReasonCode,LastHoldReasonSubCode,RemoveReason,ExitCode,ExitBySignal,ExitSignal," \
	"RemoteWallClockTime,RemoteUserCpu,RemoteSysCpu"

/* By JobStatus. */
static const struct {
	const char *name;
	enum job_state state;
} statuses[] = {
	{NULL, JOB_UNKNOWN},
	{"Idle", JOB_PENDING},
	{"Running", JOB_RUNNING},
	{"Removed", JOB_CANCELLED},
	{"Completed", JOB_COMPLETED},
	{"Held", JOB_HELD},
	{"Transferring output", JOB_ENDING},
	{"Suspended", JOB_SUSPENDED},
};

struct condor_q_state {
	struct ad_stream stream;
	struct map waiting;  /* the details of the user's, by id */
	struct map requests; /* by their keys */
};

/* One job's ad, which lasts only while it is read. */
struct job_ad {
	const struct ad *ad;
	struct arena *scratch, *arena;
	struct job *job;
	struct job_detail *detail;
};

static int64_t amount_of(const struct job_ad *in, const char *name)
{
	return ad_amount(in->ad, name, in->scratch);
}

static const char *text_of(const struct job_ad *in, const char *name)
{
	return arena_strdup(in->arena, text_or(ad_text(in->ad, name, in->scratch), NULL));
}

/* A DAG is one group, and else a cluster of several jobs is. */
static void read_names(const struct job_ad *in, int64_t cluster)
{
	struct job *job = in->job;
	const char *command = text_of(in, "Cmd"), *slash = command ? strrchr(command, '/') : NULL;
	const char *node = ad_text(in->ad, "DAGNodeName", in->scratch);
	int64_t dag = amount_of(in, "DAGManJobId");

	if (known(dag) || ad_find(in->ad, "DAG_NodesTotal") ||
	    amount_of(in, "TotalSubmitProcs") > 1 || amount_of(in, "ProcId") > 0) {
		job->group = arena_printf(in->arena, "%" PRId64, known(dag) ? dag : cluster);
	}
	job->name = text_or(text_of(in, "JobBatchName"), slash ? slash + 1 : command);
	if (node) {
		job->name = arena_printf(in->arena, "%s/%s", text_or(job->name, "DAG"), node);
	}
	job->user = text_of(in, "Owner");
	job->account = arena_strdup(in->arena, condor_project(in->ad, in->scratch));
	job->directory = text_of(in, "Iwd");
	in->detail->output = text_of(in, "Out");
	in->detail->errors = text_of(in, "Err");
	in->detail->script = text_of(in, "JobSubmitFile");
}

static void read_resources(const struct job_ad *in)
{
	struct job *job = in->job;
	struct value user_s = ad_value(in->ad, "RemoteUserCpu", in->scratch);
	struct value system_s = ad_value(in->ad, "RemoteSysCpu", in->scratch);

	job->tasks = 1;
	job->node_count = max64(amount_of(in, "MinHosts"), 1);
	job->cpus = amount_multiply(amount_of(in, "RequestCpus"), job->node_count);
	job->mem_bytes = amount_multiply(amount_of(in, "RequestMemory"),
					 amount_multiply(MIB, job->node_count));
	job->gpus = amount_multiply(condor_gpus(in->ad, in->scratch), job->node_count);
	job->wall_s = condor_wall(in->ad, in->scratch);
	in->detail->peak_mem_bytes = amount_multiply(amount_of(in, "MemoryUsage"), MIB);
	if (amount_of(in, "NumJobStarts") > 0 && value_is_number(user_s)) {
		in->detail->cpu_ms = amount_from_real(
			1000 * (value_number(user_s) +
				(value_is_number(system_s) ? value_number(system_s) : 0)));
	}
}

static const char *machine_of(const struct job_ad *in, const char *name)
{
	const char *slot = text_of(in, name), *at = slot ? strrchr(slot, '@') : NULL;

	return at ? at + 1 : slot;
}

static void read_end(const struct job_ad *in)
{
	struct job *job = in->job;
	struct job_detail *detail = in->detail;

	detail->end_s = amount_of(in, "EnteredCurrentStatus");
	job->elapsed_s = amount_of(in, "RemoteWallClockTime");
	job->nodes = machine_of(in, "LastRemoteHost");
	if (job->state == JOB_CANCELLED) { /* one that breaks a limit is held, and then removed */
		job->reason = text_of(in, "RemoveReason");
		detail->end = condor_hold_end(amount_of(in, "LastHoldReasonCode"),
					      amount_of(in, "LastHoldReasonSubCode"));
	} else if (ad_is_true(in->ad, "ExitBySignal", in->scratch)) {
		detail->signal = amount_of(in, "ExitSignal");
		detail->end = END_SIGNAL;
	} else { /* to HTCondor a job is completed whatever its exit code */
		detail->exit_code = amount_of(in, "ExitCode");
		detail->end = detail->exit_code ? END_EXIT_CODE : END_COMPLETED;
		if (!known(detail->exit_code)) {
			detail->end = END_UNKNOWN;
		}
	}
	if (detail->end == END_SIGNAL || detail->end == END_EXIT_CODE) {
		job->state = JOB_FAILED;
	}
}

static void read_hold(const struct job_ad *in)
{
	struct job *job = in->job;
	int64_t code = amount_of(in, "HoldReasonCode"),
		subcode = amount_of(in, "HoldReasonSubCode");

	job->reason = text_of(in, "HoldReason");
	job->reason_words = text_or(condor_hold_words(code, subcode), job->reason);
	/* It is stopped at its limit, after the last measurement. */
	if (condor_hold_is_for_memory(code, subcode)) {
		in->detail->peak_mem_bytes = max64(in->detail->peak_mem_bytes, job->mem_bytes);
	}
}

static void read_progress(const struct job_ad *in, int64_t now_s)
{
	struct job *job = in->job;
	int64_t nodes = amount_of(in, "DAG_NodesTotal"), failed = amount_of(in, "DAG_NodesFailed");

	if (job->state == JOB_RUNNING && ad_is_true(in->ad, "TransferringInput", in->scratch)) {
		job->state = JOB_STARTING;
	}
	if (job_is_active(job)) {
		int64_t elapsed_s = amount_subtract(
			known(amount_of(in, "ServerTime")) ? amount_of(in, "ServerTime") : now_s,
			job->start_s);

		job->elapsed_s = known(elapsed_s) ? max64(elapsed_s, 0) : UNKNOWN;
		job->nodes = machine_of(in, "RemoteHost");
	} else {
		job->start_s = UNKNOWN;
	}
	if (job->state == JOB_HELD) {
		read_hold(in);
	} else if (job->state == JOB_PENDING) {
		job->reason = job->native_state;
		job->reason_words = "not yet matched";
		job->wait = WAIT_IN_LINE;
	} else if (known(nodes)) {
		job->reason_words = arena_printf(
			in->arena, "DAG: %s of %s done%s",
			format_count(amount_of(in, "DAG_NodesDone")).text, format_count(nodes).text,
			failed > 0 ? label_printf(", %s failed", format_count(failed).text).text
				   : "");
	}
}

static bool take_job(struct query *query, const struct ad *ad, struct arena *scratch)
{
	struct condor_q_state *state = query->state;
	struct job_list *jobs = &query->snapshot->jobs;
	struct arena *arena = &query->snapshot->arena;
	struct job_ad in = {ad, scratch, arena, arena_alloc(arena, sizeof *in.job),
			    arena_alloc(arena, sizeof *in.detail)};
	int64_t cluster = amount_of(&in, "ClusterId"), process = amount_of(&in, "ProcId"),
		status = amount_of(&in, "JobStatus");
	struct job *job = in.job;

	if (cluster < 0 || process < 0) {
		return false;
	}
	if (status < 0 || status >= (int64_t)COUNT_OF(statuses)) {
		status = 0;
	}
	*job = job_unknown(); /* JobPrio is not read: it orders only one user's jobs */
	job->gpu_shards = job->elapsed_s = 0;
	*in.detail = job_detail_unknown();
	job->detail = in.detail;
	job->id = arena_printf(arena, "%" PRId64 ".%" PRId64, cluster, process);
	job->state = statuses[status].state;
	job->native_state = statuses[status].name;
	job->submit_s = amount_of(&in, "QDate");
	job->start_s = amount_of(&in, "JobCurrentStartDate");
	read_names(&in, cluster);
	read_resources(&in);
	if (job->state == JOB_CANCELLED || job->state == JOB_COMPLETED) {
		read_end(&in);
	} else {
		read_progress(&in, query->snapshot->taken_ms / 1000);
	}
	if (job_is_waiting(job) && text_equal(job->user, query->user->name)) {
		map_enter(&state->waiting, &query->scratch, job->id)->value = in.detail;
	}
	*ARENA_PUSH(arena, jobs->items, jobs->count) = job;
	return true;
}

static bool plan_all(struct query *query, struct command_spec *command)
{
	return condor_plan_ads(query, command, "condor_q -allusers -attributes " ATTRIBUTES,
			       take_job);
}

static bool plan_mine(struct query *query, struct command_spec *command)
{
	return condor_plan_own_ads(query, command, "condor_q -allusers -attributes " ATTRIBUTES,
				   take_job);
}

/* The history is one file, read from its end; the limits keep a busy access point quick. */
static bool plan_history(struct query *query, struct command_spec *spec)
{
	const char *command = "condor_history -limit 1000 -scanlimit 20000 -attributes " ATTRIBUTES;

	return condor_plan_own_ads(query, spec, command, take_job);
}

static bool take_request(struct query *query, const struct ad *ad, struct arena *scratch)
{
	struct condor_q_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_detail *detail =
		map_find(&state->waiting, arena_printf(scratch, "%" PRId64 ".%" PRId64,
						       ad_amount(ad, "ClusterId", scratch),
						       ad_amount(ad, "ProcId", scratch)));

	if (!detail) {
		return true;
	}
	struct map_entry *entry =
		map_enter(&state->requests, &query->scratch, condor_request_key(ad, scratch));

	if (!entry->value) {
		struct request request = condor_queued_request(ad, arena);

		entry->value = arena_copy(arena, &request, sizeof request);
	}
	detail->request = entry->value;
	return true;
}

/* Whether a job can ever start depends on all of its ad, which is large and may hold secrets. */
static bool plan_waiting(struct query *query, struct command_spec *spec)
{
	const struct condor_q_state *state = query->state;
	const char *command =
		"condor_q -allusers -limit 500 -constraint JobStatus==1||JobStatus==5";

	return state->waiting.count && condor_plan_own_ads(query, spec, command, take_request);
}

/* The list stands without it. */
static enum outcome finish_waiting(struct query *query, const struct command_end *end,
				   struct error *err)
{
	return condor_finish_ads(query, end, err) == OUTCOME_COMPLETE ? OUTCOME_COMPLETE
								      : OUTCOME_PARTIAL;
}

static const struct stage my_stages[] = {
	{"queue", plan_mine, condor_record_ad, condor_finish_ads},
	{"waiting", plan_waiting, condor_record_ad, finish_waiting},
};
static const struct stage all_stages[] = {
	{"queue", plan_all, condor_record_ad, condor_finish_ads},
	{"waiting", plan_waiting, condor_record_ad, finish_waiting},
};
static const struct stage history_stages[] = {
	{"history", plan_history, condor_record_ad, condor_finish_ads}};

const struct reader condor_my_jobs_reader = {my_stages, COUNT_OF(my_stages),
					     sizeof(struct condor_q_state), false};
const struct reader condor_all_jobs_reader = {all_stages, COUNT_OF(all_stages),
					      sizeof(struct condor_q_state), false};
const struct reader condor_history_reader = {history_stages, COUNT_OF(history_stages),
					     sizeof(struct condor_q_state), false};
