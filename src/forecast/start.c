#include "base/text.h"
#include "check/report.h"
#include "forecast/forecaster.h"

#include <string.h>

static struct start_forecast delay_until(const struct forecaster *forecaster, int64_t time_s,
					 struct arena *arena)
{
	int64_t now_s = forecaster->facts.now_s, left_s = min64(time_s - now_s, NEVER_S);

	return (struct start_forecast){true, left_s, left_s, left_s,
				       arena_strdup(arena, format_time(time_s, now_s).text)};
}

/* It waits for something that the scheduler names: a time, a license, a node. */
static struct start_forecast wait_otherwise(struct forecaster *forecaster,
					    const struct asker *asker)
{
	const struct job *job = asker->job;

	if (job->start_s > forecaster->facts.now_s) {
		struct start_forecast delay = delay_until(forecaster, job->start_s, asker->arena);

		delay.basis =
			arena_printf(asker->arena, "%s, by the scheduler's estimate", delay.basis);
		return wait_for_nodes(forecaster, asker, &delay);
	}
	if (reservation_holds_back(forecaster, asker)) {
		return wait_for_nodes(forecaster, asker, NULL);
	}
	return start_unknown(arena_printf(asker->arena, "it is not in line for nodes (%s)",
					  text_or(job->reason_words, "no reason is given")));
}

/* An array that runs only so many tasks at once, as "44_[5-50%4]", and has no time set. */
static bool is_throttled(const struct forecaster *forecaster, const struct job *job)
{
	return job->group && strchr(job->id, '%') && job->start_s <= forecaster->facts.now_s;
}

static struct start_forecast forecast_job(struct forecaster *forecaster, const struct job *job)
{
	const struct request *request = job_detail_of(job)->request;
	struct asker asker = {job, START_UNKNOWN, request && request->whole_nodes,
			      forecaster->arena, NULL};
	struct start_forecast delay;

	if (job->wait == WAIT_IN_DOUBT) {
		return start_unknown("it may break a limit");
	}
	if (job_is_in_line(job)) {
		return wait_for_nodes(forecaster, &asker, NULL);
	}
	if (job->dependency) {
		delay = delay_by_dependency(forecaster, job);
	} else if (job->wait == WAIT_AT_LIMIT || is_throttled(forecaster, job)) {
		delay = delay_by_limit(forecaster, job);
	} else {
		return wait_otherwise(forecaster, &asker);
	}
	return wait_for_nodes(forecaster, &asker, &delay);
}

struct start_forecast start_of_job(struct forecaster *forecaster, const struct job *job)
{
	if (!job_is_waiting(job) || job->stuck || job_awaits_release(job)) {
		return start_unknown(NULL);
	}
	struct start_forecast *answer =
		map_find_or_add(&forecaster->answers, forecaster->arena, job->id, sizeof *answer);

	if (!answer->basis) {
		*answer = start_unknown("it depends on itself"); /* if the search comes back here */
		*answer = forecast_job(forecaster, job);
	}
	return *answer;
}

/* The totals of REQUEST, as a list of jobs would show them. */
static struct job job_of_request(const struct forecaster *forecaster, const struct request *request,
				 const struct check_result *result)
{
	struct job job = job_unknown();
	int64_t nodes = max64(request->nodes, 1);
	int64_t tasks = request->tasks ? request->tasks
				       : amount_multiply(nodes, max64(request->tasks_per_node, 1));
	const int64_t gpu_times[] = {[GPUS_PER_NODE] = nodes,
				     [GPUS_PER_JOB] = 1,
				     [GPUS_PER_TASK] = tasks,
				     [GPUS_PER_SOCKET] = nodes};

	job.state = JOB_PENDING;
	job.user = forecaster->facts.user->name;
	job.account = result->account;
	job.qos = result->qos;
	job.queue = text_or(result->queue, request->queue);
	job.wall_s = result->wall_s;
	job.node_count = nodes;
	job.cpus = amount_multiply(tasks, max64(request->cpus_per_task, 1));
	job.gpus = amount_multiply(request->gpus.count, gpu_times[request->gpus.per]);
	job.gpu_type = text_or(request->gpus.type, NULL);

	const int64_t memory_times[] = {[MEMORY_PER_NODE] = nodes,
					[MEMORY_PER_CPU] = job.cpus,
					[MEMORY_PER_GPU] = job.gpus};

	job.mem_bytes = amount_multiply(request->memory.bytes, memory_times[request->memory.per]);
	return job;
}

struct start_forecast start_in_place_of(struct forecaster *forecaster, const struct job *queued,
					const struct run_option *option, struct arena *arena)
{
	const struct request *request = &option->request;
	const struct check_result *result = &option->result;
	struct job job = job_of_request(forecaster, request, result);
	struct asker asker = {&job, result->start, request->whole_nodes, arena, queued};
	struct start_forecast delay = {.known = true};

	if (result->verdict != VERDICT_RUNS) {
		return start_unknown(NULL);
	}
	if (request->next) {
		return start_unknown("it has several components");
	}
	for (size_t i = 0; i < result->finding_count && delay.known; i++) {
		const struct finding *finding = &result->findings[i];
		bool waits = finding_is(finding, RULE_WAITS);
		struct start_forecast other;

		if (waits && finding->waits_for == WAITS_FOR_TIME) {
			other = delay_until(forecaster, finding->until_s, arena);
		} else if (waits && finding->waits_for == WAITS_FOR_OTHER) {
			other = start_unknown("it waits for more than free nodes");
		} else if (waits ? finding->waits_for == WAITS_FOR_LIMIT
				 : finding_is(finding, RULE_BUDGET_RESERVED) &&
					   result->start == START_WAITS) {
			other = delay_by_limit(forecaster, &job);
		} else {
			continue;
		}
		if (!other.known || other.likely_s >= delay.likely_s) {
			delay = other;
		}
		asker.start = START_UNKNOWN; /* the checker's wait may be this one alone */
	}
	return wait_for_nodes(forecaster, &asker, delay.basis ? &delay : NULL);
}

struct start_forecast start_of_request(struct forecaster *forecaster, const struct request *request,
				       const struct check_result *result, struct arena *arena)
{
	return start_in_place_of(forecaster, NULL, &(struct run_option){*request, *result}, arena);
}

struct time_gaps start_gaps(struct forecaster *forecaster, const struct run_option *option,
			    struct arena *arena)
{
	struct job job = job_of_request(forecaster, &option->request, &option->result);
	struct asker asker = {&job, option->result.start, option->request.whole_nodes, arena, NULL};

	return gaps_for(forecaster, &asker);
}
