/* sacct: everyone's jobs that ran lately, in one call, and with no more than a forecast needs. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/slurm.h"
#include "base/sort.h"
#include "model/waits.h"

#include <inttypes.h>
#include <stdlib.h>

/* A wait counts from Eligible, which leaves out holds, dependencies and --begin. */
#define FIELDS "JobID,User,Partition,State,Eligible,Start,ElapsedRaw,TimelimitRaw,AllocTRES"
enum { ID, USER, QUEUE, STATE, ELIGIBLE, START, ELAPSED, LIMIT, TRES, FIELD_TOTAL };

struct waits_state {
	struct job_reading reading;
	size_t allocated;  /* the list's jobs, with the dropped ones that follow them */
	int64_t dropped_s; /* the latest end among those */
};

static bool plan(struct query *query, struct command_spec *command)
{
	/* Where MaxQueryTimeRange refuses the span, it most often allows a day. */
	int64_t span_s =
		query->repeats ? DAY_S - MINUTE_S : recent_waits_span_s(query->prior.inventory);

	/* A replay does not know the span, but every span has the last day. */
	query->snapshot->jobs.since_s = query->snapshot->taken_ms / 1000 - DAY_S;
	slurm_plan_sacct(query, command,
			 arena_printf(&query->scratch,
				      "--allusers --allocations --format=" FIELDS
				      " --starttime=now-%" PRId64 " --endtime=now",
				      span_s));
	return query->settings->keeps_accounts;
}

static int64_t end_of(const struct job *job)
{
	return job_has_ended(job) ? amount_add(job->start_s, job->elapsed_s) : INT64_MAX;
}

/* Keeps the half that ended last, so that the list is whole from some time on. */
static void drop_oldest(struct query *query)
{
	struct waits_state *state = query->state;
	struct job_list *jobs = &query->snapshot->jobs;
	struct keyed *ends = xcalloc(jobs->count, sizeof *ends);

	for (size_t i = 0; i < jobs->count; i++) {
		ends[i] = (struct keyed){end_of(jobs->items[i]), jobs->items[i]};
	}
	sort_by_key(ends, jobs->count);
	for (size_t i = 0; i < jobs->count; i++) {
		jobs->items[i] = (struct job *)ends[jobs->count - 1 - i].item;
	}
	jobs->count /= 2;
	state->dropped_s =
		min64(end_of(jobs->items[jobs->count]), query->snapshot->taken_ms / 1000);
	jobs->since_s = max64(jobs->since_s, state->dropped_s);
	free(ends);
}

static bool record(struct query *query, char *text)
{
	struct waits_state *state = query->state;
	struct arena *arena = &query->snapshot->arena;
	struct job_list *jobs = &query->snapshot->jobs;
	const char *fields[FIELD_TOTAL];
	struct job job = job_unknown();

	if (slurm_split_job(query, text, fields, FIELD_TOTAL) != FIELD_TOTAL ||
	    !known(amount_parse(fields[ELAPSED]))) {
		return false;
	}
	job.submit_s = amount_parse(fields[ELIGIBLE]);
	job.start_s = amount_parse(fields[START]);
	job.elapsed_s = amount_parse(fields[ELAPSED]);
	slurm_read_state(query, &job, fields[STATE]);
	if (job_is_waiting(&job)) { /* the record of a run that was requeued */
		job.state = JOB_CANCELLED;
	}
	/* A job that was cancelled while it waited has a Start, but no allocation. */
	if (!*fields[TRES] || !known(job.start_s) || !known(job.submit_s) ||
	    end_of(&job) <= state->dropped_s) {
		return true;
	}
	job.id = job_has_ended(&job) ? "" : arena_strdup(arena, fields[ID]); /* to match squeue's */
	job.tasks = 1;
	job.user = slurm_shared(query, fields[USER]);
	job.queue = slurm_shared(query, fields[QUEUE]);
	job.wall_s = slurm_read_raw_limit(fields[LIMIT]);
	job.node_count = slurm_read_job_tres(query, &job, fields[TRES]);
	if (jobs->count == MAX_RECENT_WAITS) {
		drop_oldest(query);
	}
	if (jobs->count == state->allocated) {
		*ARENA_PUSH(arena, jobs->items, state->allocated) = arena_alloc(arena, sizeof job);
	}
	*jobs->items[jobs->count++] = job;
	return true;
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	query->repeats_stage = !query->repeats && sacct_span_was_too_wide(end);

	enum outcome outcome =
		query->repeats_stage ? OUTCOME_COMPLETE : slurm_finish(query, end, err);

	/* A refusal is remembered as a failure, so that no other instance asks again at once. */
	return outcome == OUTCOME_DENIED ? OUTCOME_FAILED : outcome;
}

static const struct stage stages[] = {{"sacct", plan, record, finish}};

const struct reader slurm_waits_reader = {stages, COUNT_OF(stages), sizeof(struct waits_state),
					  true};
