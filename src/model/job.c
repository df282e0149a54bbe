#include "model/job.h"

#include "base/text.h"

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

static const struct job_detail unknown_detail = {.end_s = UNKNOWN,
						 .exit_code = UNKNOWN,
						 .signal = UNKNOWN,
						 .restarts = UNKNOWN,
						 .cpu_ms = UNKNOWN,
						 .peak_mem_bytes = UNKNOWN};

struct job_detail job_detail_unknown(void)
{
	return unknown_detail;
}

const struct job_detail *job_detail_of(const struct job *job)
{
	return job->detail ? job->detail : &unknown_detail;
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
		.wall_s = job->wall_s.kind == LIMIT_SET ? job->wall_s.value : 0,
	};
}
