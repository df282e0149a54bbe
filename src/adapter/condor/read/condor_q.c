/* condor_q. */
#include "adapter/condor/condor.h"
#include "adapter/condor/read/job_ad.h"
#include "adapter/condor/read/reply.h"
#include "base/text.h"

#include <inttypes.h>

/* A cluster whose jobs are materialized only as they are needed. */
struct factory {
	struct job *unmade; /* or NULL */
	int64_t next_process;
};

struct condor_q_state {
	struct ad_stream stream;
	struct map waiting;  /* the details of the user's, by id */
	struct map requests; /* by their keys */
	struct map factories_by_cluster;
	struct factory **factories;
	size_t factory_count;
};

/* A factory may make more jobs between two queries, and its jobs' ads then tell of that. */
static bool take_factory(struct query *query, const struct ad *ad, struct arena *scratch)
{
	struct condor_q_state *state = query->state;
	int64_t next = ad_amount(ad, "JobMaterializeNextProcId", scratch);

	if (!known(next)) {
		return true;
	}
	struct map_entry *entry =
		map_enter(&state->factories_by_cluster, &query->scratch,
			  label_printf("%" PRId64, ad_amount(ad, "ClusterId", scratch)).text);
	struct factory *factory = entry->value;

	if (!factory) {
		entry->value = factory = arena_alloc(&query->scratch, sizeof *factory);
		*ARENA_PUSH(&query->scratch, state->factories, state->factory_count) = factory;
	} else if (next <= factory->next_process) {
		return true;
	}
	*factory =
		(struct factory){condor_unmade_jobs_of(ad, &query->snapshot->arena, scratch), next};
	return true;
}

#define FACTORIES "condor_q -allusers -factory -attributes " JOB_ATTRIBUTES
#define QUEUE "condor_q -allusers -attributes " JOB_ATTRIBUTES

static bool plan_all_factories(struct query *query, struct command_spec *command)
{
	return condor_plan_ads(query, command, FACTORIES, take_factory);
}

static bool plan_my_factories(struct query *query, struct command_spec *command)
{
	return condor_plan_own_ads(query, command, FACTORIES, take_factory);
}

/* This only adds the factories that have no job in the queue just now. */
static enum outcome finish_factories(struct query *query, const struct command_end *end,
				     struct error *err)
{
	enum outcome outcome = condor_finish_ads(query, end, err);

	return outcome == OUTCOME_UNREACHABLE || end->how == ENDED_TIMED_OUT ? outcome
									     : OUTCOME_COMPLETE;
}

static bool take_job(struct query *query, const struct ad *ad, struct arena *scratch)
{
	struct condor_q_state *state = query->state;
	struct job_list *jobs = &query->snapshot->jobs;
	struct arena *arena = &query->snapshot->arena;
	struct job *job = condor_job_of(ad, query->snapshot->taken_ms / 1000, arena, scratch);

	if (!job) {
		return false;
	}
	if (job_is_waiting(job) && text_equal(job->user, query->user->name)) {
		map_enter(&state->waiting, &query->scratch, job->id)->value = (void *)job->detail;
	}
	*ARENA_PUSH(arena, jobs->items, jobs->count) = job;
	return take_factory(query, ad, scratch);
}

static bool plan_all(struct query *query, struct command_spec *command)
{
	return condor_plan_ads(query, command, QUEUE, take_job);
}

static bool plan_mine(struct query *query, struct command_spec *command)
{
	return condor_plan_own_ads(query, command, QUEUE, take_job);
}

static enum outcome finish_queue(struct query *query, const struct command_end *end,
				 struct error *err)
{
	const struct condor_q_state *state = query->state;
	struct job_list *jobs = &query->snapshot->jobs;

	for (size_t i = 0; i < state->factory_count; i++) {
		if (state->factories[i]->unmade) {
			*ARENA_PUSH(&query->snapshot->arena, jobs->items, jobs->count) =
				state->factories[i]->unmade;
		}
	}
	return condor_finish_ads(query, end, err);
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
	{"factories", plan_my_factories, condor_record_ad, finish_factories},
	{"queue", plan_mine, condor_record_ad, finish_queue},
	{"waiting", plan_waiting, condor_record_ad, finish_waiting},
};
static const struct stage all_stages[] = {
	{"factories", plan_all_factories, condor_record_ad, finish_factories},
	{"queue", plan_all, condor_record_ad, finish_queue},
	{"waiting", plan_waiting, condor_record_ad, finish_waiting},
};

const struct reader condor_my_jobs_reader = {my_stages, COUNT_OF(my_stages),
					     sizeof(struct condor_q_state), false};
const struct reader condor_all_jobs_reader = {all_stages, COUNT_OF(all_stages),
					      sizeof(struct condor_q_state), false};
