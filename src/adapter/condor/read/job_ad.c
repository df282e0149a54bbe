#include "adapter/condor/read/job_ad.h"

#include "adapter/condor/condor.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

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

/* DAGMan's own files are named after the DAG's. NULL unless the attribute NAME has that ENDING. */
static const char *dag_file_by(const struct job_ad *in, const char *name, const char *ending)
{
	const char *path = text_or(ad_text(in->ad, name, in->scratch), "");
	size_t length = strlen(path) - strlen(ending);

	return strlen(path) > strlen(ending) && text_equal(path + length, ending)
		       ? arena_strndup(in->arena, path, length)
		       : NULL;
}

static void read_dag(const struct job_ad *in, bool is_manager)
{
	const char *file = is_manager ? dag_file_by(in, "JobSubmitFile", ".condor.sub")
				      : dag_file_by(in, "DAGManNodesLog", ".nodes.log");

	in->detail->command = file ? arena_printf(in->arena, DAG_COMMAND " %s", file) : DAG_COMMAND;
	if (is_manager) {
		in->detail->script = file;
	}
}

/* A DAG is one group, and else a cluster of several jobs is. */
static void read_names(const struct job_ad *in)
{
	struct job *job = in->job;
	const char *command = text_of(in, "Cmd"), *slash = command ? strrchr(command, '/') : NULL;
	const char *node = ad_text(in->ad, "DAGNodeName", in->scratch);
	int64_t dag = amount_of(in, "DAGManJobId");
	bool is_manager = ad_find(in->ad, "DAG_NodesTotal") || text_equal(slash, "/condor_dagman");

	if (known(dag) || is_manager || amount_of(in, "TotalSubmitProcs") > 1 ||
	    amount_of(in, "ProcId") > 0) {
		job->group = arena_printf(in->arena, "%" PRId64,
					  known(dag) ? dag : amount_of(in, "ClusterId"));
	}
	job->name = text_of(in, "JobBatchName");
	if (!job->name && !is_manager) { /* condor_submit_dag always gives a batch name */
		job->name = slash ? slash + 1 : command;
	}
	if (node) {
		job->name = arena_printf(in->arena, "%s/%s", text_or(job->name, "DAG"), node);
	}
	job->user = text_of(in, "Owner");
	job->account = arena_strdup(in->arena, condor_project(in->ad, in->scratch));
	job->directory = text_of(in, "Iwd");
	in->detail->output = text_of(in, "Out");
	in->detail->errors = text_of(in, "Err");
	in->detail->script = text_of(in, "JobSubmitFile");
	if (text_equal(in->detail->errors, "/dev/null") &&
	    text_equal(ad_text(in->ad, "TransferOutput", in->scratch), GATHERED_OUTPUTS "/")) {
		in->detail->errors = NULL; /* berth's wrapper adds them to the output */
	}
	if (known(dag) || is_manager) {
		read_dag(in, is_manager);
	}
}

static void read_resources(const struct job_ad *in)
{
	struct job *job = in->job;
	struct value user_s = ad_value(in->ad, "RemoteUserCpu", in->scratch);
	struct value system_s = ad_value(in->ad, "RemoteSysCpu", in->scratch);
	struct value gpus_busy = ad_value(in->ad, "GPUsAverageUsage", in->scratch);

	job->tasks = 1;
	job->node_count = max64(amount_of(in, "MinHosts"), 1);
	job->cpus = amount_multiply(amount_of(in, "RequestCpus"), job->node_count);
	job->mem_bytes = amount_multiply(amount_of(in, "RequestMemory"),
					 amount_multiply(MIB, job->node_count));
	job->gpus = amount_multiply(condor_gpus(in->ad, in->scratch), job->node_count);
	job->wall_s = condor_wall(in->ad, in->scratch);
	in->detail->peak_mem_bytes = amount_multiply(amount_of(in, "MemoryUsage"), MIB);
	if (job->gpus > 0 && value_is_number(gpus_busy)) {
		in->detail->gpu_percent = amount_from_real(100 * value_number(gpus_busy));
	}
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

/* Whether the job has been given more of what it was held for. */
static bool was_raised(const struct job_ad *in, enum field short_of)
{
	int64_t ran_s = amount_subtract(amount_of(in, "EnteredCurrentStatus"),
					amount_of(in, "JobCurrentStartDate"));
	int64_t disk = max64(amount_of(in, "DiskUsage"), amount_of(in, "DiskProvisioned"));

	switch (short_of) {
	case FIELD_MEMORY:
		return in->detail->peak_mem_bytes > 0 &&
		       in->job->mem_bytes > in->detail->peak_mem_bytes;
	case FIELD_DISK:
		return amount_of(in, "DiskProvisioned") > 0 && amount_of(in, "RequestDisk") > disk;
	case FIELD_TIME:
		return in->job->wall_s.kind != LIMIT_SET ||
		       (ran_s > 0 && in->job->wall_s.value > ran_s);
	default:
		return false;
	}
}

static void read_hold(const struct job_ad *in)
{
	struct job *job = in->job;
	int64_t code = amount_of(in, "HoldReasonCode"),
		subcode = amount_of(in, "HoldReasonSubCode");
	int64_t given_bytes = amount_multiply(amount_of(in, "MemoryProvisioned"), MIB);

	job->reason = text_of(in, "HoldReason");
	job->reason_words = text_or(condor_hold_words(code, subcode), job->reason);
	/* It is stopped at its limit, after the last measurement. */
	if (condor_hold_is_for_memory(code, subcode)) {
		in->detail->peak_mem_bytes =
			max64(in->detail->peak_mem_bytes,
			      known(given_bytes) ? given_bytes : job->mem_bytes);
	}
	if (subcode <= 0 && condor_hold_cause(job).short_of != FIELD_TIME) {
		return; /* older releases do not say what it ran out of */
	}
	if (was_raised(in, condor_hold_cause(job).short_of)) {
		job->reason_words = HOLD_RAISED;
	}
}

static void read_runs(const struct job_ad *in)
{
	enum { SCHEDULER_UNIVERSE = 7, LOCAL_UNIVERSE = 12 };
	int64_t starts = amount_of(in, "NumJobStarts"), universe = amount_of(in, "JobUniverse");

	if (starts > 0) {
		in->detail->restarts = starts - !job_is_waiting(in->job);
	}
	in->detail->logs_at_end = !ad_is_true(in->ad, "StreamOut", in->scratch) &&
				  universe != SCHEDULER_UNIVERSE && universe != LOCAL_UNIVERSE;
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

static struct job_ad start_job(const struct ad *ad, struct arena *arena, struct arena *scratch)
{
	struct job_ad in = {ad, scratch, arena, arena_alloc(arena, sizeof *in.job),
			    arena_alloc(arena, sizeof *in.detail)};

	*in.job = job_unknown(); /* JobPrio is not read: it orders only one user's jobs */
	*in.detail = job_detail_unknown();
	in.job->detail = in.detail;
	in.job->gpu_shards = in.job->elapsed_s = 0;
	in.job->submit_s = amount_of(&in, "QDate");
	read_names(&in);
	read_resources(&in);
	return in;
}

struct job *condor_job_of(const struct ad *ad, int64_t now_s, struct arena *arena,
			  struct arena *scratch)
{
	int64_t cluster = ad_amount(ad, "ClusterId", scratch),
		process = ad_amount(ad, "ProcId", scratch),
		status = ad_amount(ad, "JobStatus", scratch);

	if (cluster < 0 || process < 0) {
		return NULL;
	}
	if (status < 0 || status >= (int64_t)COUNT_OF(statuses)) {
		status = 0;
	}
	struct job_ad in = start_job(ad, arena, scratch);
	struct job *job = in.job;

	job->id = arena_printf(arena, "%" PRId64 ".%" PRId64, cluster, process);
	job->state = statuses[status].state;
	job->native_state = statuses[status].name;
	job->start_s = amount_of(&in, "JobCurrentStartDate");
	if (job->group && !in.detail->command) {
		in.detail->indexes = arena_printf(arena, "%" PRId64, process);
	}
	if (job->state == JOB_CANCELLED || job->state == JOB_COMPLETED) {
		read_end(&in);
	} else {
		read_progress(&in, now_s);
	}
	read_runs(&in);
	return job;
}

struct job *condor_unmade_jobs_of(const struct ad *ad, struct arena *arena, struct arena *scratch)
{
	enum { FACTORY_FAILED = -1, FACTORY_HELD = 1 }; /* MaterializeMode, in qmgmt.h */
	static const struct native_pair mark = {"+" UNMADE_ATTRIBUTE, "true"};
	/* Each may ask for something else, so nothing can be said of their start. */
	static const struct request unseen = {.native = {(struct native_pair *)&mark, 1}};
	int64_t cluster = ad_amount(ad, "ClusterId", scratch),
		next = ad_amount(ad, "JobMaterializeNextProcId", scratch),
		total = ad_amount(ad, "TotalSubmitProcs", scratch),
		mode = ad_amount(ad, "JobMaterializePaused", scratch);

	if (cluster < 0 || next < 0 || total <= next || mode > FACTORY_HELD ||
	    ad_amount(ad, "JobFactoryPaused", scratch) > FACTORY_HELD) {
		return NULL;
	}
	struct job_ad in = start_job(ad, arena, scratch);
	struct job *job = in.job;
	const char *processes =
		next + 1 < total ? arena_printf(arena, "%" PRId64 "-%" PRId64, next, total - 1)
				 : arena_printf(arena, "%" PRId64, next);

	*in.detail = job_detail_unknown();
	in.detail->request = &unseen;
	in.detail->indexes = processes;
	job->id = arena_printf(arena, "%" PRId64 ".%s", cluster, processes);
	job->group = text_or(job->group, arena_printf(arena, "%" PRId64, cluster));
	job->tasks = total - next;
	job->state = mode == FACTORY_HELD || mode == FACTORY_FAILED ? JOB_HELD : JOB_PENDING;
	job->wait = WAIT_OTHERWISE;
	job->native_state = UNMADE_STATE;
	job->reason =
		text_or(job->state == JOB_HELD ? text_of(&in, "JobMaterializePauseReason") : NULL,
			UNMADE_STATE);
	job->reason_words = "not yet created";
	return job;
}
