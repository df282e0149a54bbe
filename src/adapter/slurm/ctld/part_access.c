/* Who may use a partition, and its own limits: _part_access_check and _valid_job_part. */
#include "adapter/slurm/ctld/job_test.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

static const struct stage_result passes = {0};

/* Without EnforcePartLimits such a job is accepted, and never starts. */
static struct stage_result over_limit(const struct job_test *test, enum slurm_error error)
{
	return (struct stage_result){
		slurm_enforces_queue_limits(test->in.job->facts) ? STAGE_REJECTS : STAGE_PENDS,
		.error = error};
}

static struct finding *deny(struct job_test *test, enum field field, const char *message)
{
	struct finding *finding =
		report_add(&test->report, RULE_QUEUE_ACCESS, field, "Partition %s %s.",
			   test->in.assoc.queue->name, message);

	if (field == FIELD_QOS) {
		finding->fix = "Use a QOS that it allows, or another partition.";
	} else if (field == FIELD_ACCOUNT) {
		finding->fix = "Use an account that it allows, or another partition.";
	} else {
		finding->fix = "Use another partition.";
	}
	return finding;
}

static enum access user_access(const struct job_test *test)
{
	const struct job_assoc *assoc = &test->in.assoc;

	return facts_published(assoc->facts) ? ACCESS_OPEN
					     : slurm_admits_user(assoc->facts, assoc->queue);
}

static void deny_group(struct job_test *test)
{
	struct arena *arena = test->report.arena;

	deny(test, FIELD_QUEUE,
	     arena_printf(arena, "is only for group %s",
			  words_phrase(arena, test->in.assoc.queue->groups.allow, "or")));
}

struct stage_result slurm_check_part_access(struct job_test *test)
{
	const struct queue *queue = test->in.assoc.queue;
	enum access access = user_access(test);
	enum slurm_error error = ERROR_NONE;

	if (access == ACCESS_UNKNOWN) {
		report_unreadable(&test->report, "your groups");
	} else if (access == ACCESS_CLOSED && queue->users.allow.count) {
		deny(test, FIELD_QUEUE, "is only for administrators");
		error = ERROR_ACCESS_DENIED;
	} else if (access == ACCESS_CLOSED &&
		   !slurm_does(test->in.job->facts, GROUPS_REFUSE_ONLY_IF_ENFORCED)) {
		deny_group(test);
		error = ERROR_MISSING_PARTITION_GROUP;
	}
	if (text_equal(native_get(queue->native, "ReqResv"), "YES") &&
	    !part_text(test->in.job->part, OPT_RESERVATION)) {
		deny(test, FIELD_QUEUE, "can be used only within a reservation");
		error = ERROR_ACCESS_DENIED;
	}
	return error ? (struct stage_result){STAGE_REJECTS, .error = error} : passes;
}

static struct stage_result deny_name(struct job_test *test, enum field field,
				     const struct access_list *list, const char *name)
{
	struct arena *arena = test->report.arena;
	const char *noun = field == FIELD_QOS ? "QOS" : "account";
	struct finding *finding = deny(
		test, field,
		list->allow.count ? arena_printf(arena, "allows only %s %s, and the job's is %s",
						 noun, words_phrase(arena, list->allow, "or"),
						 text_or(name, "none"))
				  : arena_printf(arena, "does not allow %s %s", noun, name));

	if (!finding->line) {
		finding->line = test->in.job->request->lines[FIELD_QUEUE];
	}
	return over_limit(test, field == FIELD_QOS ? ERROR_INVALID_QOS : ERROR_INVALID_ACCOUNT);
}

struct stage_result slurm_check_part_policy(struct job_test *test)
{
	const struct job_assoc *assoc = &test->in.assoc;
	const struct queue *queue = assoc->queue;
	struct stage_result result = passes;

	if (user_access(test) == ACCESS_CLOSED && !queue->users.allow.count &&
	    slurm_does(assoc->facts, GROUPS_REFUSE_ONLY_IF_ENFORCED)) {
		deny_group(test);
		result = over_limit(test, ERROR_MISSING_PARTITION_GROUP);
	}
	if (!test->in.identified || !assoc->facts->policy || !assoc->assoc) {
		return result;
	}
	if (!slurm_admits_account(assoc)) {
		result = stage_worse(
			result, deny_name(test, FIELD_ACCOUNT, &queue->accounts, assoc->account));
	}
	if (!slurm_admits_qos(assoc)) {
		result = stage_worse(result, deny_name(test, FIELD_QOS, &queue->qos_names,
						       assoc->qos ? assoc->qos->name : NULL));
	}
	return result;
}

struct stage_result slurm_check_part_limit(struct job_test *test, enum scope scope,
					   const char *resource, struct limit limit, int64_t asked,
					   enum slurm_error error)
{
	struct effective_limit broken = {.limit = {scope, resource, limit.value, limit.source}};

	if (limit.kind != LIMIT_SET ||
	    (scope == SCOPE_JOB_MIN ? asked >= limit.value : asked <= limit.value)) {
		return passes;
	}
	effective_limit_report(&test->report, &broken,
			       (struct limit_result){LIMIT_EXCEEDED, asked, limit.value});
	return over_limit(test, error);
}

/* The job cannot be placed either, and it is that finding which says why. */
static struct stage_result check_totals(const struct job_test *test)
{
	const struct queue *queue = test->in.assoc.queue;
	int64_t nodes = amount_parse(native_get(queue->native, "TotalNodes"));
	int64_t cpus = amount_parse(native_get(queue->native, "TotalCPUs"));

	if (!known(nodes) || !known(cpus) || !queue->starts_jobs || test->in.dry_run) {
		return passes;
	}
	if (queue->max_cpus_per_node.kind == LIMIT_SET) {
		cpus = min64(cpus, amount_multiply(nodes, queue->max_cpus_per_node.value));
	}
	if (test->asked.cpus > cpus) {
		return over_limit(test, ERROR_TOO_MANY_CPUS);
	}
	return test->asked.nodes > nodes ? over_limit(test, ERROR_INVALID_NODE_COUNT) : passes;
}

static struct stage_result check_node_limits(struct job_test *test)
{
	const struct queue *queue = test->in.assoc.queue;
	const struct qos *qos = test->in.assoc.qos;
	int64_t max = test->in.job->resources.max_nodes;
	struct stage_result result = passes;

	if (!slurm_qos_has(qos, "PartitionMinNodes")) {
		result =
			slurm_check_part_limit(test, SCOPE_JOB_MIN, RESOURCE_NODE, queue->min_nodes,
					       test->asked.nodes, ERROR_INVALID_NODE_COUNT);
	}
	if (max && slurm_qos_has(qos, "PartitionMaxNodes")) {
		return result;
	}
	return stage_worse(result,
			   slurm_check_part_limit(test, SCOPE_JOB, RESOURCE_NODE, queue->max_nodes,
						  max64(test->asked.nodes, max),
						  ERROR_INVALID_NODE_COUNT));
}

static struct stage_result check_time_limit(struct job_test *test)
{
	struct limit max = test->in.assoc.queue->max_wall_s;
	int64_t min_s = test->in.job->min_wall_s;

	if (max.kind != LIMIT_SET || slurm_qos_has(test->in.assoc.qos, "PartitionTimeLimit")) {
		return passes;
	}
	if (min_s && min_s <= max.value && test->wall_s > max.value &&
	    !slurm_enforces_queue_limits(test->in.job->facts)) {
		/* Until the backfill scheduler shortens it. */
		return (struct stage_result){STAGE_WAITS, .error = ERROR_INVALID_TIME_LIMIT};
	}
	return slurm_check_part_limit(test, SCOPE_JOB, RESOURCE_WALL, max, test->wall_s,
				      ERROR_INVALID_TIME_LIMIT);
}

struct stage_result slurm_check_part_limits(struct job_test *test)
{
	struct stage_result result = check_totals(test);

	if (test->in.job->req_nodes && test->candidates.lacks_required &&
	    slurm_enforces_queue_limits(test->in.job->facts)) {
		result = stage_worse(result, over_limit(test, ERROR_NODES_NOT_IN_PARTITION));
	}
	result = stage_worse(result, check_node_limits(test));
	return stage_worse(result, check_time_limit(test));
}

/* Each node that MinNodes adds needs one of the COUNT that the job has of RESOURCE. */
static bool covers_nodes(struct job_test *test, enum field field, int64_t count)
{
	int64_t nodes = test->asked.nodes;
	const char *noun = field == FIELD_GPUS ? "GPU" : "task";

	if (!count || count >= nodes || nodes == test->in.job->resources.min_nodes) {
		return true;
	}
	struct finding *finding = report_add(
		&test->report, RULE_BELOW_MINIMUM, field,
		"Partition %s gives a job at least %s, each of which needs a %s, and the job asks "
		"for %s.",
		test->in.assoc.queue->name, format_counted(nodes, "node").text, noun,
		format_counted(count, noun).text);

	report_advise(&test->report, finding, "Ask for a %s for each node, or run it elsewhere.",
		      noun);
	finding->overage = (struct overage){field == FIELD_GPUS ? RESOURCE_GPU : RESOURCE_CPU,
					    SCOPE_JOB_MIN, count, nodes, job_test_partition(test)};
	return false;
}

/* Tasks, GRES, named nodes or MinNodes may make something of --nodes=0. */
static bool has_some_nodes(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct directive *given = job->part->given[OPT_NODES];

	if (!given || job->request->nodes) {
		return true;
	}
	if (job->req_nodes || job->resources.tasks || job->resources.gres_count) {
		struct finding *doubt = report_add(
			&test->report, RULE_UNREADABLE, FIELD_NODES,
			"Some releases of Slurm refuse this --nodes=0, and a dry run does not "
			"show which.");

		script_propose(job->script, doubt, given, NULL);
		doubt->edits_lose = false;
		test->report.result.hits_known_bug = true;
		test->report.price_unknown = true;
		report_raise(&test->report, VERDICT_UNKNOWN);
		return true;
	}
	if (limit_or(test->in.assoc.queue->min_nodes, 0) &&
	    !slurm_enforces_queue_limits(job->facts)) {
		return true;
	}
	struct finding *finding = report_add(&test->report, RULE_BAD_VALUE, FIELD_NODES,
					     "A job needs at least one node.");

	script_blame(job->script, given, finding);
	finding->edits_lose = false;
	return false;
}

struct stage_result slurm_check_job_counts(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	enum slurm_error error = has_some_nodes(test) ? ERROR_NONE : ERROR_INVALID_NODE_COUNT;

	if (limit_exceeded(test->in.assoc.queue->max_wall_s, job->min_wall_s) &&
	    !slurm_qos_has(test->in.assoc.qos, "PartitionTimeLimit")) {
		error = ERROR_INVALID_TIME_MIN;
	}
	for (size_t i = 0; i < job->resources.gres_count; i++) {
		if (!covers_nodes(test, FIELD_GPUS, job->resources.gres[i].per_job)) {
			error = ERROR_INVALID_GRES;
		}
	}
	if (!error && slurm_does(job->facts, TASKS_MUST_COVER_MIN_NODES) &&
	    !covers_nodes(test, FIELD_TASKS, job->resources.tasks)) {
		error = ERROR_BAD_TASK_COUNT;
	}
	return error ? (struct stage_result){STAGE_REJECTS, .error = error} : passes;
}
