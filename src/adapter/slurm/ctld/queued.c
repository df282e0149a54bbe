/*
 * Whether a pending job can ever start. People cancel on the answer, so it is "never" only if the
 * job fails in every partition and QOS that it names, on any nodes that it could be given.
 */
#include "adapter/slurm/ctld/queued.h"

#include "adapter/slurm/common/reasons.h"
#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/ctld/min_allocation.h"
#include "adapter/slurm/ctld/reservation.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <string.h>

/* Past so many sets of nodes they are not tried one by one, which takes their square in time. */
enum { MAX_SETS_TRIED = 64 };

/* One job, in one of its partitions and under one of its QOS. */
struct part_test {
	const struct job *job;
	struct job_assoc assoc;
	struct pending_candidates nodes;
	struct effective_limits limits;
	int64_t wall_s;	       /* INT64_MAX for no limit */
	bool has_alternatives; /* it names other partitions or QOS too */
	struct report report;
};

static struct finding *last_finding(struct part_test *test)
{
	struct check_result *result = &test->report.result;

	return &result->findings[result->finding_count - 1];
}

/* Turns the last finding into a warning, for the reason given in the sentence WHY. */
static void doubt_last_finding(struct part_test *test, const char *why)
{
	struct finding *finding = last_finding(test);

	finding->severity = SEVERITY_WARNING;
	finding->message = arena_printf(test->report.arena, "%s %s", finding->message, why);
	report_raise(&test->report, VERDICT_UNKNOWN);
}

/*
 * Support can give one job more time than its limits allow, and no command shows that it has
 * (ADMIN_SET_LIMIT in acct_policy_job_runnable_pre_select). So Slurm has to name a limit too.
 */
static void report_too_long(struct part_test *test, const struct effective_limit *limit,
			    struct limit_result outcome)
{
	effective_limit_report(&test->report, limit, outcome);
	if (slurm_reason_names_limit(test->job)) {
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	} else {
		doubt_last_finding(test,
				   "Unless the site has granted it that time, it cannot start.");
	}
}

static void report_closed(struct part_test *test, enum field field, const char *whom)
{
	report_add(&test->report, RULE_QUEUE_ACCESS, field, "Partition %s is not open to %s.",
		   test->assoc.queue->name, whom)
		->fix = "Use another partition, account or QOS.";
	report_raise(&test->report, VERDICT_NEVER_STARTS);
}

static void check_access(struct part_test *test)
{
	const struct job_assoc *assoc = &test->assoc;
	struct arena *arena = test->report.arena;

	/* A job with one partition has been let in, whatever groups this login has. */
	if (!text_equal(test->job->queue, assoc->queue->name) &&
	    slurm_admits_user(assoc->facts, assoc->queue) == ACCESS_CLOSED) {
		report_closed(test, FIELD_QUEUE, "your groups");
	}
	/* An account that is hidden may be below one that is admitted. */
	if (assoc->assoc && policy_account(assoc->facts->policy, assoc->account) &&
	    !slurm_admits_account(assoc)) {
		report_closed(test, FIELD_ACCOUNT,
			      arena_printf(arena, "account %s", assoc->account));
	}
	if (assoc->assoc && assoc->qos && !slurm_admits_qos(assoc)) {
		report_closed(test, FIELD_QOS, arena_printf(arena, "QOS %s", assoc->qos->name));
	}
}

/* Slurm also gives these two reasons to sound jobs, as where there is no accounting at all. */
static void check_association(struct part_test *test)
{
	const struct job_assoc *assoc = &test->assoc;
	const struct job *job = test->job;

	if (!assoc->facts->policy || !assoc->facts->settings->enforces_accounts) {
		return;
	}
	if (text_equal(job->reason, "InvalidAccount") && !assoc->assoc) {
		report_add(&test->report, RULE_BAD_ACCOUNT, FIELD_ACCOUNT,
			   "You are not a member of account %s.", text_or(job->account, "?"))
			->fix = "Use another account.";
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	} else if (text_equal(job->reason, "InvalidQOS") && !slurm_grants_qos(assoc)) {
		report_add(&test->report, RULE_BAD_QOS, FIELD_QOS, "QOS %s is not open to you.",
			   text_or(job->qos, "?"))
			->fix = "Use another QOS.";
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

/* The time that the job could be cut to. */
static int64_t min_wall_s(const struct part_test *test)
{
	int64_t min_wall_s = test->nodes.job.min_wall_s;

	return min_wall_s ? min64(min_wall_s, test->wall_s) : test->wall_s;
}

static void check_partition_time(struct part_test *test)
{
	struct limit max = test->assoc.queue->max_wall_s;
	struct effective_limit limit = {.limit = {SCOPE_JOB, RESOURCE_WALL, max.value, max.source}};

	if (limit_exceeded(max, min_wall_s(test)) &&
	    !slurm_qos_has(test->assoc.qos, "PartitionTimeLimit")) {
		report_too_long(test, &limit,
				(struct limit_result){LIMIT_EXCEEDED, test->wall_s, max.value});
	}
}

static void report_partition_limit(struct part_test *test, enum scope scope, const char *resource,
				   int64_t asked, int64_t allowed)
{
	const char *source =
		arena_printf(test->report.arena, "partition %s", test->assoc.queue->name);

	effective_limit_report(
		&test->report,
		&(struct effective_limit){.limit = {scope, resource, allowed, source}},
		(struct limit_result){LIMIT_EXCEEDED, asked, allowed});
	report_raise(&test->report, VERDICT_NEVER_STARTS);
}

/* Slurm adjusts some jobs to these limits and holds others, so for those its reason must agree. */
static void check_partition_size(struct part_test *test, int64_t min_nodes)
{
	const struct queue *partition = test->assoc.queue;
	const struct pending_job *job = &test->nodes.job;
	const struct qos *qos = test->assoc.qos;
	struct memory cap = slurm_max_memory(test->assoc.facts, partition);
	bool confirmed = slurm_reason_names_limit(test->job);
	bool is_range = job->max_nodes != job->tasks;
	int64_t max = confirmed && is_range ? max64(min_nodes, job->max_nodes) : min_nodes;

	/* Without the QOS, which may lift these limits, there is no telling. */
	if (test->job->qos && !qos && !confirmed) {
		return;
	}
	if (limit_exceeded(partition->max_nodes, max) && !slurm_qos_has(qos, "PartitionMaxNodes")) {
		report_partition_limit(test, SCOPE_JOB, RESOURCE_NODE, max,
				       partition->max_nodes.value);
	}
	if (confirmed && partition->min_nodes.kind == LIMIT_SET &&
	    job->min_nodes < partition->min_nodes.value &&
	    !slurm_qos_has(qos, "PartitionMinNodes")) {
		report_partition_limit(test, SCOPE_JOB_MIN, RESOURCE_NODE, job->min_nodes,
				       partition->min_nodes.value);
	}
	if (confirmed && cap.per == MEMORY_PER_NODE && job->memory.bytes > cap.bytes) {
		report_partition_limit(test, SCOPE_NODE, RESOURCE_MEMORY, job->memory.bytes,
				       cap.bytes);
	}
}

static struct limit_result test_limit(const struct part_test *test,
				      const struct effective_limit *limit,
				      const struct allocation *allocation, bool unspent)
{
	const struct qos *qos = test->assoc.qos;
	bool of_time = text_equal(limit->limit.resource, RESOURCE_WALL);
	struct limit_input input = {
		.allocation = allocation,
		.wall_s = of_time ? test->wall_s : min_wall_s(test),
		.jobs = 1,
		.alone = unspent || (qos && qos->usage_factor == 0 && !of_time),
		.prepaid = slurm_setting_has(test->assoc.facts, "AccountingStorageEnforce", "safe"),
	};

	input.wall_s = slurm_counted_wall_s(qos, input.wall_s);
	return effective_limit_test(limit, &input);
}

/* How the budget LIMIT gets back what has been spent, as a sentence; NULL if it never does. */
static const char *renewal_of(const struct part_test *test, const struct effective_limit *limit)
{
	const struct settings *settings = test->assoc.facts->settings;

	if (limit->limit.scope != SCOPE_GROUP_MINUTES) {
		return NULL;
	}
	if (settings->usage_reset) {
		return arena_printf(test->report.arena,
				    "What has been spent is reset %s, and the job may start then.",
				    settings->usage_reset);
	}
	if (settings->usage_half_life_s.kind != LIMIT_NONE &&
	    !slurm_qos_has(limit->qos, "NoDecay")) {
		return "What has been spent may count for less as time passes, and the job may "
		       "start "
		       "then.";
	}
	return NULL;
}

/* Whether LIMIT keeps a job with ALLOCATION from starting, however long it waits. */
static bool always_exceeds(const struct part_test *test, const struct effective_limit *limit,
			   const struct allocation *allocation)
{
	return test_limit(test, limit, allocation, renewal_of(test, limit) != NULL).kind ==
	       LIMIT_EXCEEDED;
}

/*
 * Slurm says Resources only of a job whose request has passed the limits (select_nodes). If that
 * request breaks LIMIT, then it was raised a moment ago or has been waived for the job.
 */
static bool slurm_has_passed(const struct part_test *test, const struct effective_limit *limit)
{
	struct pending_candidates bare = test->nodes;

	if (test->has_alternatives || !text_equal(test->job->reason, "Resources")) {
		return false;
	}
	bare.count = 0;
	bare.job.cpus_per_gpu = 0;
	bare.job.one_thread_per_core = false;

	struct allocation asked = slurm_min_allocation(&bare, bare.job.min_nodes, NULL);

	return limit->limit.scope != SCOPE_JOB_MIN && always_exceeds(test, limit, &asked);
}

/* Slurm turns percentages into counts once, by the nodes that there were then. */
static bool may_be_miscounted(const struct part_test *test, const struct effective_limit *limit)
{
	const char *reason = text_or(test->job->reason, "");

	return slurm_qos_has(limit->qos, "Relative") && !text_after(reason, "QOS") &&
	       !text_after(reason, "Max");
}

static void check_limit(struct part_test *test, const struct effective_limit *limit,
			const struct allocation *allocation)
{
	struct limit_result outcome = test_limit(test, limit, allocation, false);

	if (outcome.kind != LIMIT_EXCEEDED) {
		return;
	}
	if (!always_exceeds(test, limit, allocation)) {
		effective_limit_report(&test->report, limit, outcome);
		doubt_last_finding(test, renewal_of(test, limit));
	} else if (text_equal(limit->limit.resource, RESOURCE_WALL)) {
		report_too_long(test, limit, outcome);
	} else if (slurm_has_passed(test, limit)) {
		effective_limit_report(&test->report, limit, outcome);
		doubt_last_finding(
			test, "Slurm's reason shows that it does not apply that limit to the job.");
	} else if (may_be_miscounted(test, limit)) {
		effective_limit_report(&test->report, limit, outcome);
		doubt_last_finding(test, "Slurm has not yet given that as its reason.");
	} else {
		effective_limit_report(&test->report, limit, outcome);
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

/* The allocation that does best by LIMIT. False if that is not known. */
static bool best_case(const struct part_test *test, const struct effective_limit *limit,
		      int64_t min_nodes, const struct pending_nodes *included,
		      struct allocation *best)
{
	const struct pending_candidates *nodes = &test->nodes;

	if (limit->limit.scope == SCOPE_JOB_MIN) {
		const char *resource = limit->limit.resource;

		*best = slurm_max_allocation(nodes);
		return nodes->nodes_known && !strpbrk(resource, ":/");
	}
	if (limit->limit.scope == SCOPE_NODE) {
		*best = slurm_min_allocation(nodes, slurm_max_nodes(nodes), included);
	} else {
		*best = slurm_min_allocation(nodes, min_nodes, included);
	}
	return true;
}

/* A limit that the job breaks whenever it has a node of SET, or NULL; *BEST is then what it has. */
static const struct effective_limit *limit_against(const struct part_test *test,
						   const struct pending_nodes *set,
						   int64_t min_nodes, struct allocation *best)
{
	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];

		if (!effective_limit_ignores_size(limit) && limit->limit.scope != SCOPE_JOB_MIN &&
		    best_case(test, limit, min_nodes, set, best) &&
		    always_exceeds(test, limit, best)) {
			return limit;
		}
	}
	return NULL;
}

/* Each kind of node may break a different limit, or those that break none may be too few. */
static void check_each_node_set(struct part_test *test, int64_t min_nodes)
{
	struct pending_candidates *nodes = &test->nodes;
	const struct effective_limit *cause = NULL;
	struct allocation best, shown;

	for (size_t i = 0; min_nodes && i < nodes->count;) {
		const struct effective_limit *limit =
			limit_against(test, &nodes->sets[i], min_nodes, &best);

		if (!limit) {
			i++;
			continue;
		}
		cause = limit;
		shown = best;
		nodes->sets[i] = nodes->sets[--nodes->count];
		min_nodes = slurm_min_nodes(nodes);
		i = 0;
	}
	if (cause && !min_nodes) {
		check_limit(test, cause, &shown);
	}
}

static void check_limits(struct part_test *test, int64_t min_nodes)
{
	struct allocation best;

	for (size_t i = 0; i < test->limits.count; i++) {
		if (best_case(test, &test->limits.items[i], min_nodes, NULL, &best)) {
			check_limit(test, &test->limits.items[i], &best);
		}
	}
	if (test->report.result.verdict != VERDICT_NEVER_STARTS &&
	    test->nodes.count <= MAX_SETS_TRIED) {
		check_each_node_set(test, min_nodes);
	}
}

/* Those that hold a queued job back, and whose figures berth can read. */
static struct effective_limits start_limits(const struct job_assoc *assoc, struct arena *arena)
{
	struct effective_limits all = slurm_effective_limits(assoc, arena), kept = {0};

	/* A limit that was not worked out could override any other. */
	for (size_t i = 0; !all.unread && i < all.count; i++) {
		const struct effective_limit *limit = &all.items[i];
		if (!text_equal(limit->limit.resource, RESOURCE_QUEUED)) {
			*ARENA_PUSH(arena, kept.items, kept.count) = *limit;
		}
	}
	return kept;
}

/*
 * A job that gave no time is shown with the MaxTime of one of its partitions, and gets each one's.
 */
static int64_t wall_in(const struct job *job, const struct job_assoc *assoc,
		       struct words partitions)
{
	struct limit own = assoc->queue->max_wall_s;
	int64_t wall_s = job->wall_s.kind == LIMIT_NONE ? INT64_MAX : job->wall_s.value;
	bool was_given = text_contains_nocase(job->reason, "MaxWall");

	for (size_t i = 0; own.kind == LIMIT_SET && !was_given && i < partitions.count; i++) {
		const struct queue *other = queue_find(assoc->facts->queues, partitions.items[i]);

		if (other && other->max_wall_s.kind == job->wall_s.kind &&
		    other->max_wall_s.value == job->wall_s.value) {
			return min64(wall_s, own.value);
		}
	}
	return wall_s;
}

/* The components of a heterogeneous job share no node (_het_job_start_now, 22.05 to 26.05). */
static void check_components(struct part_test *test)
{
	const struct job_list *mine = test->assoc.facts->my_jobs;
	const struct queue *partition = test->assoc.queue;
	const char *id = test->job->id;
	size_t length = strcspn(id, "+") + 1;
	int64_t total = amount_parse(native_get(partition->native, "TotalNodes")), needed = 0;

	for (size_t i = 0; id[length - 1] && mine && i < mine->count; i++) {
		const struct job *other = mine->items[i];

		if (strncmp(other->id, id, length) == 0 && job_detail_of(other)->record &&
		    (text_equal(other->id, id) || text_equal(other->queue, partition->name))) {
			needed = amount_add(needed,
					    slurm_pending_job(other, test->report.arena).min_nodes);
		}
	}
	if (test->nodes.nodes_known && needed > total) {
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "The job's components need %s of partition %s in total, and it has %s.",
			   format_counted(needed, "node").text, partition->name,
			   format_count(total).text)
			->fix = "Ask for fewer nodes, or use another partition.";
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

/* Slurm spreads a job over no more nodes than its limits allow (get_node_cnts). */
static void cap_nodes(struct part_test *test)
{
	struct limit max = test->assoc.queue->max_nodes;
	int64_t *max_nodes = &test->nodes.max_nodes;

	if (max.kind == LIMIT_SET && !slurm_qos_has(test->assoc.qos, "PartitionMaxNodes")) {
		*max_nodes = min64(*max_nodes, max.value);
	}
	for (size_t i = 0; i < test->limits.count; i++) {
		const struct tres_limit *tres = &test->limits.items[i].limit;

		if (text_equal(tres->resource, RESOURCE_NODE) &&
		    (tres->scope == SCOPE_JOB || tres->scope == SCOPE_USER)) {
			*max_nodes = min64(*max_nodes, tres->value);
		}
	}
}

/* The reservation may have gone since it was read. Backfill then gives the job a start time. */
static bool slurm_has_found_nodes(const struct job *job)
{
	return job->start_s > 0 && !text_after(text_or(job->reason, ""), "ReqNodeNotAvail");
}

static void check_standing_reservations(struct part_test *test, int64_t min_nodes)
{
	const struct facts *facts = test->assoc.facts;
	struct pending_candidates left = test->nodes;
	const struct reservation *cause = NULL;
	int64_t wall_s = min_wall_s(test);
	bool lacks_required = false;

	if (left.job.reservation || slurm_has_found_nodes(test->job) ||
	    !reservations_may_block(facts, wall_s)) {
		return;
	}
	left.sets = arena_copy(test->report.arena, left.sets, left.count * sizeof *left.sets);
	for (struct pending_nodes *set = left.sets; set < left.sets + left.count; set++) {
		for (size_t i = 0; i < set->kind->node_count; i++) {
			const struct node *node = set->kind->nodes[i];
			const struct reservation *blocker =
				reservation_blocking(facts, node, wall_s);

			if (blocker && !reservation_may_draw_in(blocker, min_nodes) &&
			    !hostlist_contains(left.job.excluded_nodes, node->name)) {
				cause = blocker;
				set->count--;
				lacks_required =
					lacks_required ||
					hostlist_contains(left.job.required_nodes, node->name);
			}
		}
	}
	/* With more names than nodes, Slurm takes only some of them. */
	lacks_required =
		lacks_required && hostlist_count(left.job.required_nodes) <= left.job.min_nodes;
	if (cause && (lacks_required || !slurm_min_nodes(&left))) {
		reservation_report_blocking(&test->report, facts, cause, wall_s);
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

static void run_test(struct part_test *test)
{
	int64_t min_nodes = slurm_min_nodes(&test->nodes);

	check_association(test);
	check_access(test);
	check_components(test);
	check_partition_time(test);
	check_partition_size(test, max64(min_nodes, test->nodes.job.min_nodes));
	if (min_nodes) {
		check_standing_reservations(test, min_nodes);
		cap_nodes(test);
		test->nodes.max_nodes = max64(test->nodes.max_nodes, min_nodes);
		check_limits(test, min_nodes);
		return;
	}
	/* Backfill gives a time only to a job that it has found nodes for. */
	if (!test->has_alternatives && test->job->start_s > 0 && test->job->wait == WAIT_IN_LINE) {
		report_raise(&test->report, VERDICT_UNKNOWN);
		return;
	}
	report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NONE,
		   "The job does not fit on the nodes of partition %s, even when all are free.",
		   test->assoc.queue->name)
		->fix = "Ask for less, or use another partition.";
	report_raise(&test->report, VERDICT_NEVER_STARTS);
}

static struct check_result check_in(const struct facts *facts, const struct job *job,
				    struct pending_job pending, struct words partitions,
				    size_t index, const char *qos, struct arena *arena)
{
	const struct queue *partition = queue_find(facts->queues, partitions.items[index]);
	struct part_test test = {.job = job,
				 .has_alternatives =
					 partitions.count > 1 || !text_equal(qos, job->qos),
				 .report = report_new(arena)};

	if (!partition) {
		report_unreadable(&test.report,
				  arena_printf(arena, "partition %s", partitions.items[index]));
		return test.report.result;
	}
	test.report.request = job->detail->request;
	test.assoc = slurm_job_assoc(facts, partition, job->account, qos);
	test.nodes = slurm_pending_candidates(facts, partition, pending, arena);
	test.wall_s = wall_in(job, &test.assoc, partitions);
	/* Where QOS are not enforced, a job that names a wrong one is left with none. */
	if (!qos) {
		test.assoc.qos = NULL;
	}
	/* A QOS that is not known could override any other limit. */
	if ((test.assoc.qos || !qos) && (test.assoc.queue_qos || !partition->qos)) {
		test.limits = start_limits(&test.assoc, arena);
	}
	run_test(&test);
	return test.report.result;
}

/*
 * With one CPU on each node, squeue shows memory for each CPU as it does memory for each node. If
 * Slurm names a limit on a node's memory that the figure itself keeps, then it is for each CPU.
 */
static bool has_memory_per_cpu(const struct job *job, const struct pending_job *pending)
{
	const char *reason = strstr(text_or(job->reason, ""), "MaxMem");

	return pending->memory_may_be_per_cpu && reason && strstr(reason, "PerNode") &&
	       !strchr(job->queue, ',') && !strchr(text_or(job->qos, ""), ',');
}

void slurm_check_queued(const struct facts *facts, const struct job *job, struct report *report)
{
	struct words partitions = words_split(report->arena, job->queue, ",");
	struct words qos = words_split(report->arena, text_or(job->qos, NULL), ",");
	struct check_result *all = NULL;
	enum verdict best = VERDICT_NEVER_STARTS;
	size_t count = 0;

	if (!facts->settings || !facts->queues || !partitions.count ||
	    !job_detail_of(job)->record) {
		report_raise(report, VERDICT_UNKNOWN);
		return;
	}
	if (!qos.count) {
		words_add(&qos, report->arena, NULL);
	}
	struct pending_job pending = slurm_pending_job(job, report->arena), by_cpu = pending;

	by_cpu.memory.per = MEMORY_PER_CPU;
	for (size_t i = 0; i < partitions.count * qos.count && best != VERDICT_RUNS; i++) {
		const char *name = qos.items[i % qos.count];
		struct check_result one = check_in(facts, job, pending, partitions, i / qos.count,
						   name, report->arena);

		if (one.verdict != VERDICT_NEVER_STARTS && has_memory_per_cpu(job, &pending)) {
			one = check_in(facts, job, by_cpu, partitions, i / qos.count, name,
				       report->arena);
		}
		*ARENA_PUSH(report->arena, all, count) = one;
		if (one.verdict < best) {
			best = one.verdict;
		}
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t k = 0; all[i].verdict == best && k < all[i].finding_count; k++) {
			report_adopt(report, &all[i].findings[k]);
		}
	}
	report_raise(report, best);
}
