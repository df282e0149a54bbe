#include "jobs/stuck.h"

#include "advice/review.h"
#include "base/map.h"
#include "base/text.h"
#include "jobs/list_order.h"
#include "model/job_lookup.h"
#include "session/job_ops.h"

#include <string.h>

struct checker queue_checker(const struct cluster *cluster, struct arena *arena)
{
	struct checker checker = cluster_checker(cluster, arena);

	checker.environment = NULL;
	checker.local_files = false;
	checker.filter = NULL; /* the job has passed the submit filter */
	return checker;
}

struct request stuck_request(const struct facts *facts, const struct job *job)
{
	struct request request = job_request(job);
	const struct queue *queue = job_queue(facts, job);

	/* A job that is in line has passed its partition's limit, perhaps by --time-min. */
	if (job->wait == WAIT_IN_LINE && queue &&
	    limit_exceeded(queue->max_wall_s, request.wall_s)) {
		request.wall_s = queue->max_wall_s.value;
	}
	return request;
}

/* Other errors only stop a submission, and this job was accepted. */
bool stuck_by(const struct finding *finding)
{
	static const enum rule rules[] = {RULE_BAD_ACCOUNT,   RULE_BAD_QOS,    RULE_QUEUE_ACCESS,
					  RULE_NO_SUCH_NODE,  RULE_TIME_LIMIT, RULE_SIZE_LIMIT,
					  RULE_BELOW_MINIMUM, RULE_OVER_BUDGET};
	bool binds = text_equal(finding->overage.resource, RESOURCE_RUNNING);

	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		binds = binds || finding_is(finding, rules[i]);
	}
	return binds && finding->severity == SEVERITY_ERROR;
}

static void check_as_request(const struct checker *checker, const struct job *job,
			     struct report *report)
{
	struct request request = stuck_request(&checker->facts, job);
	struct check_result result = review_request(checker, &request, true);

	for (size_t i = 0; i < result.finding_count; i++) {
		struct finding finding = result.findings[i];

		if (stuck_by(&finding)) {
			finding.line = 0;
			report_adopt(report, &finding);
			report_raise(report, VERDICT_NEVER_STARTS);
		}
	}
}

static bool is_only_too_long(const struct check_result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR && !finding_is(finding, RULE_TIME_LIMIT)) {
			return false;
		}
	}
	return true;
}

/*
 * Schedulers place some jobs in odd ways, so a fault of size must be confirmed: by the
 * scheduler's reason, or by the full checker. That cannot check one component of a
 * heterogeneous job alone.
 */
static bool is_confirmed(const struct checker *checker, const struct job *job)
{
	struct report report = report_new(checker->arena);

	if (job->wait == WAIT_IN_DOUBT || job->stuck || strchr(job->id, '+')) {
		return true;
	}
	check_as_request(checker, job, &report);
	return report.result.verdict == VERDICT_NEVER_STARTS;
}

struct check_result stuck_check(const struct checker *checker, const struct job *job)
{
	const struct facts *facts = &checker->facts;
	struct report report = report_new(checker->arena);

	if (checker->adapter->rules->check_queued) {
		checker->adapter->rules->check_queued(facts, job, &report);
		if (report.result.verdict == VERDICT_NEVER_STARTS &&
		    !is_only_too_long(&report.result) && !is_confirmed(checker, job)) {
			report = report_new(checker->arena);
			report_raise(&report, VERDICT_UNKNOWN);
		}
	} else if (facts->settings && (facts->queues || facts->inventory)) {
		check_as_request(checker, job, &report);
	}
	return report.result;
}

/* A few words on why JOB can never start; empty if it can. */
static char *find_fault(const struct checker *checker, const struct job *job)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct checker brief = *checker;
	const char *fault = "";

	brief.arena = &scratch;
	struct check_result result = stuck_check(&brief, job);

	for (size_t i = 0; i < result.finding_count && !*fault; i++) {
		if (result.findings[i].severity == SEVERITY_ERROR) {
			fault = text_or(result.findings[i].brief, "cannot start");
		}
	}
	return arena_strdup(checker->arena, fault);
}

/* Jobs with the same key get the same answer. */
static const char *key_of(const struct job *job, struct buf *key)
{
	const char *const texts[] = {job->queue,  job->account,
				     job->qos,	  job->gpu_type,
				     job->reason, strchr(job->id, '+') ? job->id : NULL};
	const int64_t numbers[] = {(intptr_t)job_detail_of(job)->request,
				   job->cpus,
				   job->mem_bytes,
				   job->node_count,
				   job->gpus,
				   job->wall_s.value,
				   job->wait};

	buf_clear(key);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) { /* printf would take most of the time */
		for (uint64_t rest = (uint64_t)numbers[i]; rest; rest /= 64) {
			buf_add_char(key, (char)('0' + rest % 64));
		}
		buf_add_char(key, ' ');
	}
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		buf_add_char(key, '\n');
		buf_add(key, text_or(texts[i], ""));
	}
	return buf_text(key);
}

static void mark(struct job **job, const char *words, struct arena *arena)
{
	*job = arena_copy(arena, *job, sizeof **job);
	(*job)->stuck = true;
	(*job)->reason_words = words;
}

static void mark_by_rules(const struct checker *checker, struct job_list *list)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map faults = {0};
	SCOPED(buf_fini) struct buf key = {0};

	for (size_t i = 0; i < list->count; i++) {
		const struct job *job = list->items[i];

		if (job->state != JOB_PENDING || job->stuck) {
			continue;
		}
		struct map_entry *fault = map_enter(&faults, &scratch, key_of(job, &key));

		if (!fault->value) {
			fault->value = find_fault(checker, job);
		}
		if (*(const char *)fault->value) {
			mark(&list->items[i], fault->value, checker->arena);
		}
	}
}

/* The id of the heterogeneous job that JOB is a component of, or nothing. */
static struct label het_id(const struct job *job)
{
	const char *plus = strchr(job->id, '+');

	return label_printf("%.*s", plus ? (int)(plus - job->id) : 0, job->id);
}

/* The components of a heterogeneous job start together or not at all. */
static void mark_by_components(struct job_list *list, struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map stuck_ids = {0};

	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->stuck && strchr(list->items[i]->id, '+')) {
			map_add(&stuck_ids, &scratch, het_id(list->items[i]).text);
		}
	}
	for (size_t i = 0; stuck_ids.count && i < list->count; i++) {
		const struct job *job = list->items[i];

		if (job->state == JOB_PENDING && !job->stuck &&
		    map_find(&stuck_ids, het_id(job).text)) {
			mark(&list->items[i], "a component is stuck", arena);
		}
	}
}

/* DEAD_ENDS are the jobs that are stuck or have failed. NULL if none of them stands in the way. */
static const char *find_failed_dependency(struct job_dependencies needs,
					  const struct map *dead_ends)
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
static void mark_by_dependencies(const struct job_ops *ops, struct job_list *list,
				 struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map dead_ends = {0}, begun = {0};

	/* With aftercorr, a job follows the tasks that run, even if others are stuck. */
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->group && !list->items[i]->stuck) {
			map_add(&begun, &scratch, list->items[i]->group);
		}
	}
	for (size_t i = 0; i < list->ended_count; i++) {
		if (list->ended[i]->state != JOB_COMPLETED) {
			map_enter(&dead_ends, &scratch, list->ended[i]->id)->value = list->ended[i];
		}
	}
	jobs_sort((struct job_set){(const struct job **)list->items, list->count}, ORDER_ID, false,
		  false);
	for (size_t i = 0; i < list->count; i++) {
		struct job **job = &list->items[i];
		bool at_risk = dead_ends.count && (*job)->state == JOB_PENDING && !(*job)->stuck &&
			       (*job)->dependency;
		const char *broken =
			at_risk ? find_failed_dependency(ops->needs(*job, &scratch), &dead_ends)
				: NULL;

		if (broken) {
			mark(job, broken, arena);
		}
		if ((*job)->stuck && !map_find(&begun, text_or((*job)->group, ""))) {
			map_enter(&dead_ends, &scratch, text_or((*job)->group, (*job)->id))->value =
				*job;
		}
	}
}

const struct job_list *stuck_mark(const struct cluster *cluster, struct arena *arena)
{
	struct checker checker = cluster_bare_checker(cluster, arena);
	const struct job_list *mine = checker.facts.my_jobs;

	if (!stuck_sources(cluster)) {
		return mine;
	}
	struct job_list *list = arena_copy(arena, mine, sizeof *list);

	list->items =
		arena_copy(arena, (const void *)mine->items, mine->count * sizeof *mine->items);
	if (checker.facts.queues || checker.facts.inventory) { /* the first frame has neither */
		mark_by_rules(&checker, list);
	}
	mark_by_components(list, arena);
	if (cluster_job_ops(cluster)->needs) {
		mark_by_dependencies(cluster_job_ops(cluster), list, arena);
	}
	return list;
}

static struct map pending_by_id(const struct job_list *list, struct arena *arena)
{
	struct map pending = {0};

	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->state == JOB_PENDING) {
			map_enter(&pending, arena, list->items[i]->id)->value = list->items[i];
		}
	}
	return pending;
}

const struct job_list *stuck_mark_all(const struct cluster *cluster, const struct job_list *mine,
				      struct arena *arena)
{
	const struct job_list *all = cluster_facts(cluster).all_jobs;

	if (!all || !mine || !stuck_sources(cluster)) {
		return all;
	}
	struct job_list *list = arena_copy(arena, all, sizeof *all);
	const char *user = cluster_facts(cluster).user->name;
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map pending = pending_by_id(mine, &scratch);

	list->items = arena_copy(arena, (const void *)all->items, all->count * sizeof *all->items);
	for (size_t i = 0; i < list->count; i++) {
		const struct job *job = list->items[i];
		struct job *own = job->state == JOB_PENDING && text_equal(job->user, user)
					  ? map_find(&pending, job->id)
					  : NULL;

		if (own && own->stuck != job->stuck) {
			list->items[i] = own;
		}
	}
	return list;
}

static bool look_alike(const struct job *a, const struct job *b)
{
	return a->stuck == b->stuck && text_equal(a->reason, b->reason) &&
	       text_equal(a->queue, b->queue) && text_equal(a->account, b->account) &&
	       text_equal(a->qos, b->qos) && text_equal(a->dependency, b->dependency) &&
	       a->wall_s.value == b->wall_s.value && a->node_count == b->node_count &&
	       a->cpus == b->cpus && a->mem_bytes == b->mem_bytes && a->gpus == b->gpus;
}

bool stuck_agrees_with_all(const struct cluster *cluster, const struct job_list *mine)
{
	const struct job_list *all = cluster_facts(cluster).all_jobs;
	const char *user = cluster_facts(cluster).user->name;

	if (!all || !mine) {
		return false;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map pending = pending_by_id(mine, &scratch);
	bool agrees = true;

	for (size_t i = 0; i < all->count && agrees; i++) {
		const struct job *job = all->items[i];

		if (job->state == JOB_PENDING && text_equal(job->user, user)) {
			const struct job *own = map_find(&pending, job->id);

			agrees = own && look_alike(own, job);
		}
	}
	return agrees;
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
