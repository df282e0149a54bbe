#include "model/job.h"

#include "base/text.h"

/* clang-format off */
#define TYPE_OF(member) \
	_Generic(member, const char *: MEMBER_TEXT, int64_t: MEMBER_AMOUNT, bool: MEMBER_FLAG, \
		 unsigned: MEMBER_ENUM, struct limit: MEMBER_LIMIT)
/* clang-format on */
#define MEMBER(owner, name) offsetof(owner, name), TYPE_OF(((owner *)NULL)->name)
#define JOB(name, content) false, MEMBER(struct job, name), content
#define DETAIL(name, content) true, MEMBER(struct job_detail, name), content

const struct job_member job_members[] = {
	{JOB(id, HOLDS_CLUSTER_WORD), "id", IN_BOTH},
	{JOB(name, HOLDS_JOB_NAME), "name", IN_BOTH},
	{JOB(user, HOLDS_USER), "user", IN_BOTH},
	{JOB(account, HOLDS_ACCOUNT), "account", IN_BOTH},
	{JOB(queue, HOLDS_CLUSTER_WORD), "queue", IN_BOTH},
	{JOB(qos, HOLDS_CLUSTER_WORD), "qos", IN_BOTH},
	{JOB(state, HOLDS_FIGURE), "state", IN_BOTH},
	{JOB(native_state, HOLDS_STATE), "native_state", IN_BOTH},
	{JOB(reason, HOLDS_SENTENCE), "reason", IN_JOBS},
	{JOB(reason_words, HOLDS_SENTENCE), "reason_text", IN_JOBS},
	{JOB(stuck, HOLDS_FIGURE), "stuck", IN_JOBS},
	{JOB(hold_lifts, HOLDS_FIGURE), NULL, 0},
	{JOB(wait, HOLDS_FIGURE), NULL, 0},
	{JOB(dependency, HOLDS_CLUSTER_WORD), NULL, 0},
	{JOB(directory, HOLDS_PRIVATE_TEXT), NULL, 0},
	{JOB(group, HOLDS_CLUSTER_WORD), "array_id", IN_BOTH},
	{JOB(tasks, HOLDS_FIGURE), "tasks", IN_BOTH},
	{JOB(nodes, HOLDS_CLUSTER_WORD), "nodes", IN_BOTH},
	{JOB(node_count, HOLDS_FIGURE), "node_count", IN_JOBS},
	{JOB(cpus, HOLDS_FIGURE), "cpus", IN_BOTH},
	{JOB(mem_bytes, HOLDS_FIGURE), "mem_bytes", IN_BOTH},
	{JOB(gpus, HOLDS_FIGURE), "gpus", IN_BOTH},
	{JOB(gpu_type, HOLDS_CLUSTER_WORD), "gpu_type", IN_JOBS},
	{JOB(gpu_shards, HOLDS_FIGURE), "gpu_shards", IN_JOBS},
	{JOB(billing, HOLDS_FIGURE), NULL, 0},
	{JOB(priority, HOLDS_FIGURE), NULL, 0},
	{JOB(wall_s, HOLDS_FIGURE), "time_limit_s", IN_BOTH},
	{JOB(elapsed_s, HOLDS_FIGURE), "elapsed_s", IN_BOTH},
	{JOB(submit_s, HOLDS_FIGURE), "submit_time", IN_JOBS},
	{JOB(start_s, HOLDS_FIGURE), "start_time", IN_BOTH},
	{DETAIL(end, HOLDS_FIGURE), NULL, 0},
	{DETAIL(end_s, HOLDS_FIGURE), "end_time", IN_HISTORY},
	{DETAIL(exit_code, HOLDS_FIGURE), NULL, 0},
	{DETAIL(signal, HOLDS_FIGURE), NULL, 0},
	{DETAIL(restarts, HOLDS_FIGURE), NULL, 0},
	{DETAIL(cpu_ms, HOLDS_FIGURE), "cpu_ms", IN_HISTORY},
	{DETAIL(peak_mem_bytes, HOLDS_FIGURE), NULL, 0},
	{DETAIL(peak_is_estimate, HOLDS_FIGURE), NULL, 0},
	{DETAIL(gpu_percent, HOLDS_FIGURE), NULL, 0},
	{DETAIL(gpu_is_peak, HOLDS_FIGURE), NULL, 0},
	{DETAIL(logs_at_end, HOLDS_FIGURE), NULL, 0},
	{DETAIL(logs_lost, HOLDS_FIGURE), "output_lost", IN_HISTORY},
	{DETAIL(interactive, HOLDS_FIGURE), NULL, 0},
	{DETAIL(number, HOLDS_ID_WITH_HOST), NULL, 0},
	{DETAIL(unique_id, HOLDS_CLUSTER_WORD), NULL, 0},
	{DETAIL(indexes, HOLDS_CLUSTER_WORD), NULL, 0},
	{DETAIL(output, HOLDS_PRIVATE_TEXT), NULL, 0},
	{DETAIL(errors, HOLDS_PRIVATE_TEXT), NULL, 0},
	{DETAIL(script, HOLDS_PRIVATE_TEXT), NULL, 0},
	{DETAIL(command, HOLDS_PRIVATE_TEXT), "command", IN_HISTORY},
};
const size_t job_member_count = COUNT_OF(job_members);

/* A job and a detail in which all is unknown. */
static const struct job *blank_job(void)
{
	static struct job job;
	static struct job_detail detail;

	if (!job.detail) {
		job.detail = &detail;
		for (size_t i = 0; i < job_member_count; i++) {
			char *owner = job_members[i].in_detail ? (char *)&detail : (char *)&job;

			if (job_members[i].type == MEMBER_AMOUNT) {
				*(int64_t *)(owner + job_members[i].offset) = UNKNOWN;
			}
		}
	}
	return &job;
}

struct job job_unknown(void)
{
	struct job job = *blank_job();

	job.detail = NULL;
	return job;
}

struct job_detail job_detail_unknown(void)
{
	return *blank_job()->detail;
}

const struct job_detail *job_detail_of(const struct job *job)
{
	return job->detail ? job->detail : blank_job()->detail;
}

const void *job_member_of(const struct job *job, const struct job_member *member)
{
	return (member->in_detail ? (const char *)job_detail_of(job) : (const char *)job) +
	       member->offset;
}

struct job job_copy(const struct job *job, struct arena *arena)
{
	struct job_detail *detail = arena_copy(arena, job_detail_of(job), sizeof *detail);
	struct job copy = *job;

	copy.detail = detail;
	copy.wall_s.source = NULL;
	detail->request = NULL;
	detail->record = NULL;
	for (size_t i = 0; i < job_member_count; i++) {
		if (job_members[i].type == MEMBER_TEXT) {
			const char **text = (const char **)job_member_of(&copy, &job_members[i]);

			*text = arena_strdup(arena, *text);
		}
	}
	return copy;
}

const char *job_state_name(enum job_state state)
{
	static const char *const names[JOB_STATE_COUNT] = {
		[JOB_UNKNOWN] = "unknown",     [JOB_RUNNING] = "running",
		[JOB_STARTING] = "starting",   [JOB_ENDING] = "ending",
		[JOB_SUSPENDED] = "suspended", [JOB_PENDING] = "pending",
		[JOB_HELD] = "held",	       [JOB_COMPLETED] = "completed",
		[JOB_CANCELLED] = "cancelled", [JOB_FAILED] = "failed",
	};

	return names[state];
}

const char *job_state_word(const struct job *job)
{
	if (job->state == JOB_PENDING) {
		return job->stuck ? "stuck" : "waiting";
	}
	return job_state_name(job->state);
}

bool job_is_active(const struct job *job)
{
	return job->state == JOB_RUNNING || job->state == JOB_STARTING ||
	       job->state == JOB_ENDING || job->state == JOB_SUSPENDED;
}

bool job_is_waiting(const struct job *job)
{
	return job->state == JOB_PENDING || job->state == JOB_HELD;
}

bool job_awaits_release(const struct job *job)
{
	return job->state == JOB_HELD && !job->hold_lifts;
}

bool job_has_ended(const struct job *job)
{
	return job->state >= JOB_COMPLETED;
}

static const struct {
	const char *name, *words;
} ends[] = {
	[END_COMPLETED] = {"completed", "completed"},
	[END_EXIT_CODE] = {"exit-code", "exit code"},
	[END_SIGNAL] = {"signal", "killed by signal"},
	[END_OUT_OF_MEMORY] = {"out-of-memory", "out of memory"},
	[END_OUT_OF_TIME] = {"out-of-time", "out of time"},
	[END_PREEMPTED] = {"preempted", "preempted"},
	[END_NODE_FAILED] = {"node-failure", "node failure"},
	[END_CANCELLED] = {"cancelled", "cancelled"},
	[END_NOT_LAUNCHED] = {"not-launched", "failed to launch"},
};

struct label job_outcome(const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);

	if (detail->end == END_COMPLETED && detail->logs_lost) {
		return label_printf("completed, output lost");
	}
	if (detail->end == END_EXIT_CODE || detail->end == END_SIGNAL) {
		return label_printf(
			"%s %s", ends[detail->end].words,
			format_count(detail->end == END_SIGNAL ? detail->signal : detail->exit_code)
				.text);
	}
	return label_printf("%s", text_or(ends[detail->end].words,
					  text_or(job->reason_words, job_state_name(job->state))));
}

const char *job_end_name(enum job_end end)
{
	return ends[end].name;
}

static int64_t per_node(int64_t total, int64_t nodes)
{
	return total > 0 ? (total - 1) / nodes + 1 : 0;
}

struct request job_request(const struct job *job)
{
	int64_t nodes = max64(job->node_count, 1);

	if (job_detail_of(job)->request) {
		return *job->detail->request;
	}
	return (struct request){
		.queue = job->queue,
		.account = job->account,
		.qos = job->qos,
		.nodes = nodes,
		.tasks = nodes,
		.cpus_per_task = per_node(job->cpus, nodes),
		.memory = {job->mem_bytes > 0 ? MEMORY_PER_NODE : MEMORY_UNSET,
			   per_node(job->mem_bytes / MIB, nodes) * MIB},
		.gpus = {per_node(job->gpus, nodes), job->gpus > 0 ? job->gpu_type : NULL,
			 GPUS_PER_NODE},
		.wall_s = limit_or(job->wall_s, 0),
	};
}
