/* condor_history, and how far back it reaches. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/job_ad.h"
#include "adapter/condor/read/reply.h"
#include "base/text.h"

/* The history is read from its end; the limits keep a busy access point quick. */
enum { MAX_JOBS = 1000, MAX_SCANNED = 20000 };

struct condor_history_state {
	struct ad_stream stream;
	int64_t scanned, oldest_s;
	bool has_first_cluster;
};

static void note_end(struct condor_history_state *state, int64_t end_s)
{
	if (end_s > 0 && (!state->oldest_s || end_s < state->oldest_s)) {
		state->oldest_s = end_s;
	}
}

/* By this, a rerun can tell whether a submit file still makes the same job. */
static const struct native *record_of(const struct ad *ad, struct arena *arena,
				      struct arena *scratch)
{
	static const char *const names[] = {"Args", "Arguments"};
	struct native *record = arena_alloc(arena, sizeof *record);

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (ad_text(ad, names[i], scratch)) {
			native_add(record, arena, names[i], ad_text(ad, names[i], scratch));
		}
	}
	return record;
}

static bool take_job(struct query *query, const struct ad *ad, struct arena *scratch)
{
	struct job_list *jobs = &query->snapshot->jobs;
	struct arena *arena = &query->snapshot->arena;
	struct job *job = condor_job_of(ad, query->snapshot->taken_ms / 1000, arena, scratch);

	if (job) {
		((struct job_detail *)job->detail)->record = record_of(ad, arena, scratch);
		note_end(query->state, job->detail->end_s);
		*ARENA_PUSH(arena, jobs->items, jobs->count) = job;
	}
	return job != NULL;
}

static bool plan_jobs(struct query *query, struct command_spec *command)
{
	return condor_plan_own_ads(query, command,
				   arena_printf(&query->scratch,
						"condor_history -limit %d -scanlimit %d "
						"-attributes Args,Arguments," JOB_ATTRIBUTES,
						MAX_JOBS, MAX_SCANNED),
				   take_job);
}

static enum outcome finish_jobs(struct query *query, const struct command_end *end,
				struct error *err)
{
	const struct condor_history_state *state = query->state;

	if (query->snapshot->jobs.count >= MAX_JOBS) {
		query->snapshot->jobs.since_s = state->oldest_s;
	}
	return condor_finish_ads(query, end, err);
}

/* condor_history does not say that it stopped early, or that old files were rotated away. */
static bool plan_reach(struct query *query, struct command_spec *command)
{
	return !query->snapshot->jobs.since_s &&
	       condor_plan(query, command,
			   arena_printf(&query->scratch,
					"condor_history -scanlimit %d -af ClusterId "
					"EnteredCurrentStatus",
					MAX_SCANNED));
}

static bool record_reach(struct query *query, char *text)
{
	struct condor_history_state *state = query->state;
	const char *at = text;
	int64_t cluster = amount_scan(&at), end_s = amount_parse(text_after(at, " "));

	if (known(cluster) && known(end_s)) {
		state->scanned++;
		state->has_first_cluster |= cluster == 1;
		note_end(state, end_s);
	}
	return true;
}

static enum outcome finish_reach(struct query *query, const struct command_end *end,
				 struct error *err)
{
	const struct condor_history_state *state = query->state;

	(void)end;
	(void)err;
	if (state->scanned >= MAX_SCANNED || (state->scanned && !state->has_first_cluster)) {
		query->snapshot->jobs.since_s = state->oldest_s;
	}
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {
	{"history", plan_jobs, condor_record_ad, finish_jobs},
	{"reach", plan_reach, record_reach, finish_reach},
};

const struct reader condor_history_reader = {stages, COUNT_OF(stages),
					     sizeof(struct condor_history_state), false};
