#include "model/job.h"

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
