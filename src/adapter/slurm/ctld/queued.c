/*
 * Whether a pending job can ever start. People cancel on the answer, so it is "never" only if the
 * job fails in every partition and QOS that it names, on any nodes that it could be given.
 */
#include "adapter/slurm/ctld/queued.h"

#include "adapter/slurm/common/reasons.h"
#include "adapter/slurm/ctld/queued_test.h"
#include "base/text.h"

#include <string.h>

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

static void check_partition_time(struct part_test *test)
{
	struct limit max = test->assoc.queue->max_wall_s;
	struct effective_limit limit = {.limit = {SCOPE_JOB, RESOURCE_WALL, max.value, max.source}};

	if (limit_exceeded(max, queued_min_wall_s(test)) &&
	    !slurm_qos_has(test->assoc.qos, "PartitionTimeLimit")) {
		queued_report_too_long(
			test, &limit,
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

static void run_test(struct part_test *test)
{
	int64_t min_nodes = slurm_min_nodes(&test->nodes);

	check_association(test);
	check_access(test);
	queued_check_components(test);
	check_partition_time(test);
	check_partition_size(test, max64(min_nodes, test->nodes.job.min_nodes));
	if (min_nodes) {
		queued_check_reservations(test, min_nodes);
		queued_check_limits(test, min_nodes);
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
		test.limits = queued_limits(&test.assoc, arena);
	}
	run_test(&test);
	return test.report.result;
}

/*
 * With one CPU on each node, squeue shows memory for each CPU as it does memory for each node. If
 * Slurm names a limit on memory that the figure for a node would keep, then it is for each CPU.
 */
static bool has_memory_per_cpu(const struct job *job, const struct pending_job *pending)
{
	const char *limit = strstr(text_or(job->reason, ""), "MaxMem");
	bool may_spread = pending->tasks > pending->min_nodes ||
			  pending->max_nodes > pending->min_nodes ||
			  (pending->gpus.count > 1 && pending->gpus.per == GPUS_PER_JOB);

	if (!pending->memory_may_be_per_cpu || !limit || strchr(job->queue, ',') ||
	    strchr(text_or(job->qos, ""), ',')) {
		return false;
	}
	return strstr(limit, "PerNode") || (!may_spread && strstr(limit, "PerJob"));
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
		if (all[i].verdict == best) {
			report_adopt_all(report, &all[i]);
		}
	}
	report_raise(report, best);
}
