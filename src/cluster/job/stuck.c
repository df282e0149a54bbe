#include "cluster/job/stuck.h"

#include "base/map.h"
#include "base/text.h"
#include "cluster/advice/review.h"
#include "cluster/job/lookup.h"
#include "cluster/job/ops.h"
#include "cluster/jobs.h"

/* Past so many unlike requests, the scheduler's reason has to do, so that a list stays quick. */
enum { MOST_JUDGED = 200 };

struct advisor queue_advisor(const struct cluster *cluster, struct arena *arena)
{
	struct advisor advisor = cluster_advisor(cluster, arena);

	advisor.environment = NULL;
	advisor.local_files = false;
	return advisor;
}

struct request stuck_request(const struct facts *facts, const struct job *job)
{
	struct request request = job_request(job);
	const struct queue *queue =
		facts->queues && job->queue ? queue_find(facts->queues, job->queue) : NULL;

	/* One that is in line has got past its queue's limit: it may have agreed to less time. */
	if (job->wait == WAIT_IN_LINE && queue &&
	    limit_exceeded(queue->max_wall_s, request.wall_s)) {
		request.wall_s = queue->max_wall_s.value;
	}
	return request;
}

/* Any other error is about submitting, and the job has been through that. */
bool stuck_by(const struct finding *finding)
{
	static const enum rule rules[] = {RULE_BAD_ACCOUNT,   RULE_BAD_QOS,    RULE_QUEUE_ACCESS,
					  RULE_NO_SUCH_NODE,  RULE_TIME_LIMIT, RULE_SIZE_LIMIT,
					  RULE_BELOW_MINIMUM, RULE_OVER_BUDGET};
	bool binds = text_equal(finding->excess.resource, RESOURCE_RUNNING);

	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		binds = binds || finding_is(finding, rules[i]);
	}
	return binds && finding->severity == SEVERITY_ERROR;
}

/* A few words on what dooms JOB; empty if nothing does. */
static char *find_fault(const struct advisor *advisor, const struct job *job)
{
	struct arena scratch = {0};
	struct advisor brief = *advisor;
	struct request request = stuck_request(&advisor->facts, job);
	const char *fault = "";

	brief.arena = &scratch;
	struct judgement judgement = review_request(&brief, &request, true);

	for (size_t i = 0; i < judgement.finding_count && !*fault; i++) {
		if (stuck_by(&judgement.findings[i])) {
			fault = text_or(judgement.findings[i].brief, "cannot start");
		}
	}
	char *kept = arena_strdup(advisor->arena, fault);

	arena_fini(&scratch);
	return kept;
}

static bool ask_alike(const struct job *a, const struct job *b)
{
	return job_detail_of(a)->request == job_detail_of(b)->request && a->cpus == b->cpus &&
	       a->mem_bytes == b->mem_bytes && a->node_count == b->node_count &&
	       a->gpus == b->gpus && a->wall_s.value == b->wall_s.value &&
	       (a->wait == WAIT_IN_LINE) == (b->wait == WAIT_IN_LINE) &&
	       text_equal(a->queue, b->queue) && text_equal(a->account, b->account) &&
	       text_equal(a->qos, b->qos) && text_equal(a->gpu_type, b->gpu_type);
}

static void mark(struct job **job, const char *words, struct arena *arena)
{
	*job = arena_copy(arena, *job, sizeof **job);
	(*job)->stuck = true;
	(*job)->reason_words = words;
}

static void mark_by_rules(const struct advisor *advisor, struct job_list *list)
{
	struct {
		const struct job *job;
		const char *fault;
	} judged[MOST_JUDGED];
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct job *job = list->items[i];
		size_t at = 0;

		if (job->state != JOB_PENDING || job->stuck) {
			continue;
		}
		while (at < count && !ask_alike(judged[at].job, job)) {
			at++;
		}
		if (at == count && count < MOST_JUDGED) {
			judged[count].job = job;
			judged[count++].fault = find_fault(advisor, job);
		}
		if (at < count && *judged[at].fault) {
			mark(&list->items[i], judged[at].fault, advisor->arena);
		}
	}
}

/* DEAD_ENDS are the jobs that are stuck or have failed. NULL if none of them stands in the way. */
static const char *find_broken_need(struct job_needs needs, const struct map *dead_ends)
{
	const char *words = NULL;
	size_t lost = 0;

	for (size_t i = 0; i < needs.count; i++) {
		const struct job *other = map_find(dead_ends, needs.items[i].job);

		if (needs.items[i].failed ||
		    (other && (other->stuck || needs.items[i].of_success))) {
			words = other && other->stuck ? "needs a stuck job" : "dependency failed";
			lost++;
		}
	}
	return !needs.any || lost == needs.count ? words : NULL;
}

/* A job depends on older ones, so one pass in order follows a chain. */
static void mark_by_needs(const struct job_ops *ops, struct job_list *list, struct arena *arena)
{
	struct arena scratch = {0};
	struct map dead_ends = {0};

	for (size_t i = 0; i < list->ended_count; i++) {
		if (list->ended[i]->state != JOB_COMPLETED) {
			map_enter(&dead_ends, &scratch, list->ended[i]->id)->value = list->ended[i];
		}
	}
	jobs_sort((const struct job **)list->items, list->count,
		  &(struct job_choice){.order = ORDER_ID});
	for (size_t i = 0; i < list->count; i++) {
		struct job **job = &list->items[i];
		bool at_risk = dead_ends.count && (*job)->state == JOB_PENDING && !(*job)->stuck &&
			       (*job)->dependency;
		const char *broken =
			at_risk ? find_broken_need(ops->needs(*job, &scratch), &dead_ends) : NULL;

		if (broken) {
			mark(job, broken, arena);
		}
		if ((*job)->stuck) {
			map_enter(&dead_ends, &scratch, text_or((*job)->group, (*job)->id))->value =
				*job;
		}
	}
	arena_fini(&scratch);
}

const struct job_list *stuck_mark(const struct cluster *cluster, struct arena *arena)
{
	struct advisor advisor = cluster_bare_advisor(cluster, arena);
	const struct job_list *mine = advisor.facts.my_jobs;

	if (!stuck_sources(cluster)) {
		return mine;
	}
	struct job_list *list = arena_copy(arena, mine, sizeof *list);

	list->items =
		arena_copy(arena, (const void *)mine->items, mine->count * sizeof *mine->items);
	if (advisor.facts.settings && (advisor.facts.queues || advisor.facts.inventory)) {
		mark_by_rules(&advisor, list);
	}
	if (cluster_job_ops(cluster)->needs) {
		mark_by_needs(cluster_job_ops(cluster), list, arena);
	}
	return list;
}

unsigned stuck_sources(const struct cluster *cluster)
{
	const struct job_list *mine = cluster_facts(cluster).my_jobs;

	for (size_t i = 0; mine && i < mine->count; i++) {
		if (job_is_waiting(mine->items[i])) {
			return WANT_RULES & ~WANT(SOURCE_TEAM_JOBS);
		}
	}
	return 0;
}
