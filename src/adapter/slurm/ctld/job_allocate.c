#include "adapter/slurm/ctld/job_allocate.h"

#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/sort.h"
#include "base/text.h"
#include "check/doubt.h"

/* A job's tests: for each partition as it lists them, one for each QOS by priority. */
struct attempts {
	const struct sbatch_job *job;
	struct job_test *tests;
	size_t count, queue_count, qos_count;
	bool enforces_any, enforces_all; /* EnforcePartLimits; neither for NO */
	bool was_accepted;		 /* in a dry run */
	bool was_filtered;		 /* there, so that the job may differ from its script */
};

static const struct stage_result passes = {0};

static struct stage_result rejection_among(const struct job_test *tests, size_t count,
					   enum ctld_stage first, enum ctld_stage last)
{
	for (const struct job_test *test = tests; test < tests + count; test++) {
		for (enum ctld_stage stage = first; stage <= last; stage++) {
			if (test->stages[stage].effect == STAGE_REJECTS) {
				return test->stages[stage];
			}
		}
	}
	return passes;
}

/* With ALL every partition must pass those stages, and with ANY one must. So must every QOS. */
static struct stage_result check_partitions(const struct attempts *all, enum ctld_stage first,
					    enum ctld_stage last)
{
	struct stage_result result = passes;

	for (size_t i = 0; i < all->count; i += all->qos_count) {
		result = rejection_among(&all->tests[i], all->qos_count, first, last);
		if (all->enforces_all == (result.effect == STAGE_REJECTS)) {
			break;
		}
	}
	return result;
}

/* Why _job_create would refuse the job. */
static struct stage_result job_create(const struct attempts *all)
{
	struct stage_result result = passes;

	if (all->queue_count == 1 || all->enforces_any || all->enforces_all) {
		result = rejection_among(all->tests, all->count, STAGE_PART_ACCESS,
					 STAGE_PART_ACCESS);
	}
	result = stage_worse(result, check_partitions(all, STAGE_PART_LIMITS, STAGE_PART_POLICY));
	result = stage_worse(result, check_partitions(all, STAGE_MEMORY_LIMIT, STAGE_MEMORY_LIMIT));
	return stage_worse(result, rejection_among(all->tests, all->count, STAGE_JOB_COUNTS,
						   STAGE_SUBMIT_LIMITS));
}

/* The refusal that a dry run cannot overrule, in the partition that it chose. */
static struct stage_result remaining_refusal(const struct attempts *all)
{
	for (const struct job_test *test = all->tests; test < all->tests + all->count; test++) {
		if (test->in.dry_run && test->stages[STAGE_JOB_COUNTS].effect) {
			return test->stages[STAGE_JOB_COUNTS];
		}
	}
	return passes;
}

static struct stage_result job_limits_check(const struct job_test *test)
{
	for (enum ctld_stage stage = STAGE_PART_ACCESS; stage <= STAGE_MEMORY_LIMIT; stage++) {
		struct stage_result result = test->stages[stage];

		if (stage == STAGE_PART_POLICY ? result.effect == STAGE_REJECTS : result.effect) {
			return result;
		}
	}
	return passes;
}

/* Whether Slurm goes on to the nodes of a job that job_limits_check holds for HOLD. */
static bool selects_anyway(const struct attempts *all, struct stage_result hold)
{
	const struct facts *facts = all->job->facts;
	bool of_size =
		hold.error != ERROR_INVALID_TIME_LIMIT && hold.error != ERROR_INVALID_TASK_MEMORY;

	if (all->enforces_any || all->enforces_all ||
	    (of_size && slurm_does(facts, SIZE_LIMITS_SKIP_NODE_TEST))) {
		return false;
	}
	return all->queue_count > 1 || slurm_does(facts, HELD_JOBS_GET_NODE_TEST);
}

/* What select_nodes answers as the job is submitted. It does not get as far as post_select. */
static enum slurm_error select_nodes(const struct job_test *test)
{
	static const enum ctld_stage order[] = {STAGE_PRE_SELECT, STAGE_PART_POLICY,
						STAGE_NODE_SETS, STAGE_NODE_COUNT,
						STAGE_PICK_NODES};

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		struct stage_result result = test->stages[order[i]];

		if (result.effect && order[i] == STAGE_PART_POLICY) {
			return ERROR_PART_CONFIG_UNAVAILABLE;
		}
		if (result.effect) {
			return result.error;
		}
	}
	return ERROR_NONE;
}

/* Partitions of a higher tier come first. */
static struct keyed *in_slurms_order(const struct attempts *all)
{
	struct keyed *order = arena_alloc(all->job->arena, all->count * sizeof *order);

	for (size_t i = 0; i < all->count; i++) {
		order[i] = (struct keyed){-max64(slurm_tier(all->tests[i].in.assoc.queue), 0),
					  &all->tests[i]};
	}
	sort_by_key(order, all->count);
	return order;
}

/* Why _select_nodes_parts would refuse it. If no partition takes the job, the last decides. */
static struct stage_result select_nodes_parts(const struct attempts *all)
{
	const struct keyed *order = in_slurms_order(all);
	enum slurm_error error = ERROR_PART_CONFIG_UNAVAILABLE;

	for (size_t i = 0; all->enforces_all && !all->was_filtered && i < all->count; i++) {
		if (job_limits_check(&all->tests[i]).effect == STAGE_REJECTS) {
			return (struct stage_result){STAGE_REJECTS, .error = error};
		}
	}
	for (size_t i = 0; i < all->count; i++) {
		const struct job_test *test = order[i].item;
		struct stage_result hold = job_limits_check(test);

		if (hold.effect && !selects_anyway(all, hold)) {
			continue;
		}
		/* A job that is held is not given CPUs for its memory first. */
		if (hold.effect && test->adds_cpus && !test->stages[STAGE_PART_POLICY].effect &&
		    test->candidates.job && slurm_would_fit(test, &test->submitted)) {
			return passes;
		}
		error = select_nodes(test);
		if (error != ERROR_NODE_CONFIG_UNAVAILABLE &&
		    error != ERROR_PART_CONFIG_UNAVAILABLE) {
			return passes;
		}
	}
	return error == ERROR_NODE_CONFIG_UNAVAILABLE || all->enforces_any || all->enforces_all
		       ? (struct stage_result){STAGE_REJECTS, .error = error}
		       : passes;
}

/* Where the job can run in another way, a fault in this one is only worth a note. */
static void note_unusable(const struct attempts *all, const struct job_test *test,
			  const struct finding *fault)
{
	const struct job_assoc *assoc = &test->in.assoc;
	struct arena *arena = all->job->arena;
	enum field field = all->queue_count > 1 ? FIELD_QUEUE : FIELD_QOS;
	const char *where = all->queue_count > 1
				    ? arena_printf(arena, " in partition %s", assoc->queue->name)
				    : "";
	const char *under =
		all->qos_count > 1 ? arena_printf(arena, " under QOS %s", assoc->asked_qos) : "";

	report_adopt(all->job->script->report,
		     &(struct finding){
			     .rule = rule_name(RULE_UNUSABLE_QUEUE),
			     .field = field,
			     .line = all->job->request->lines[field],
			     .part = fault->part,
			     .message = arena_printf(arena, "It cannot start%s%s. %s", where, under,
						     fault->message),
		     });
}

static void adopt_findings(const struct attempts *all, const struct job_test *test, bool has_other)
{
	const struct check_result *own = &test->report.result;

	for (size_t i = 0; i < own->finding_count; i++) {
		if (!has_other) {
			report_adopt(all->job->script->report, &own->findings[i]);
		} else if (own->findings[i].severity == SEVERITY_ERROR) {
			note_unusable(all, test, &own->findings[i]);
		}
	}
}

/* The test that stands for the job: the dry run's if it passes, else the first that does. */
static struct job_test *first_viable(const struct attempts *all)
{
	struct job_test *first = NULL;

	for (struct job_test *test = all->tests; test < all->tests + all->count; test++) {
		if (!job_test_fails(test) && (!first || (test->in.dry_run && !first->in.dry_run))) {
			first = test;
		}
	}
	return first;
}

static struct check_result combine_tests(const struct attempts *all)
{
	struct stage_result refusal = all->was_accepted ? remaining_refusal(all) : job_create(all);

	refusal = stage_worse(refusal, select_nodes_parts(all));
	refusal = stage_worse(refusal, hetjob_check_runnable(all->tests));

	const struct job_test *viable = refusal.effect ? NULL : first_viable(all);
	const struct job_test *lead = viable ? viable : all->tests;
	const struct job_assoc *assoc = &lead->in.assoc;
	struct check_result sum = lead->report.result;
	bool is_corrected = false, has_other_partition = false;

	sum.queue = assoc->queue->name;
	sum.account = assoc->account;
	sum.qos = assoc->qos ? assoc->qos->name : assoc->asked_qos;
	sum.needs_dry_run = all->count > 1;
	for (const struct job_test *test = all->tests; test < all->tests + all->count; test++) {
		const struct check_result *own = &test->report.result;

		sum.needs_dry_run |= own->needs_dry_run;
		is_corrected |= test->dry_run_corrects;
		has_other_partition |= !test->in.dry_run && !job_test_fails(test);
		adopt_findings(all, test, viable && job_test_fails(test));
		if (viable && !job_test_fails(test)) {
			cost_widen(&sum.cost, own->cost);
			for (size_t i = 0; i < all->count; i += all->qos_count) {
				job_test_cover_defaults(test, all->tests[i].in.assoc.queue,
							&sum.cost);
			}
			if (own->start == START_FITS_NOW) {
				sum.start = START_FITS_NOW;
			}
			/*
			 * Only the chosen test of a component has been checked against the other
			 * components.
			 */
			if (own->verdict < sum.verdict && !lead->in.hetjob) {
				sum.verdict = own->verdict;
			}
			sum.preemptible |= own->preemptible;
			sum.beyond_dry_run |= own->beyond_dry_run;
		}
	}
	/* The model is then out in the other partitions too, which the dry run does not show. */
	if (is_corrected && lead->resources.gres_count && has_other_partition) {
		sum.cost.known = false;
	}
	if (refusal.effect) {
		sum.verdict = VERDICT_REFUSED;
		sum.reason = slurm_error_text(refusal);
	} else if (!viable) {
		sum.verdict = VERDICT_NEVER_STARTS;
		sum.reason = all->count == 1
				     ? slurm_pending_reason(lead->stages[job_test_failure(lead)],
							    all->job->arena)
				     : NULL;
	}
	return sum;
}

/* Slurm will not choose among partitions in which the user has separate associations. */
static void check_listed_associations(const struct attempts *all)
{
	struct report *report = all->job->script->report;

	for (size_t i = 0; all->queue_count > 1 && !all->was_accepted && i < all->count; i++) {
		const struct assoc *user_assoc = all->tests[i].in.assoc.assoc;

		if (user_assoc && user_assoc->queue) {
			report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
				   "You have a separate association for partition %s, so it cannot "
				   "be in a list.",
				   user_assoc->queue)
				->fix = "Name one partition.";
			report_raise(report, VERDICT_REFUSED);
			return;
		}
	}
}

/*
 * Slurm stops reading a list at a closed partition, and then has no node count (_valid_job_part,
 * 22.05 to 26.05).
 */
static void check_list_head(const struct attempts *all, struct check_result *result)
{
	const struct job_test *head = all->tests;

	if (all->queue_count > 1 && head->stages[STAGE_PART_ACCESS].effect &&
	    !all->job->resources.max_nodes && result->verdict < VERDICT_NEVER_STARTS) {
		report_add(all->job->script->report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
			   "The list starts with partition %s, which is closed to you, so Slurm "
			   "would not start the job in any of them.",
			   head->in.assoc.queue->name)
			->fix = "Leave that partition out.";
		result->verdict = VERDICT_NEVER_STARTS;
	}
}

/*
 * A job with no time takes one from any QOS of its list. With a list of partitions, it can start
 * with one's MaxTime where a budget would hold it in that one alone (seen on 26.05).
 */
static void doubt_listed_time(const struct attempts *all, struct check_result *result)
{
	bool is_derived = false, is_held = false, is_valid = true;

	for (const struct job_test *test = all->tests; test < all->tests + all->count; test++) {
		is_derived = is_derived || (test->wall_is_derived && !test->wall_is_open);
		is_held |= test->wall_is_open && job_test_failure(test) == STAGE_POST_SELECT;
		is_valid = is_valid && test->in.identified;
	}
	is_held = is_held && all->queue_count > 1 && result->verdict != VERDICT_REFUSED;
	if (is_valid && (is_held || (all->qos_count > 1 && is_derived))) {
		report_doubt(all->job->script->report, RULE_UNREADABLE,
			     "The job gives no --time, and berth cannot tell which limit its list "
			     "would give it.");
		result->verdict = VERDICT_UNKNOWN;
		result->cost.known = false;
		result->wall_s = (struct limit){0};
		result->reason = NULL;
	}
}

static bool is_tried_sooner(const struct job_test *one, const struct job_test *other)
{
	int64_t tier = slurm_tier(one->in.assoc.queue),
		other_tier = slurm_tier(other->in.assoc.queue);

	return tier == other_tier ? one < other : tier > other_tier;
}

/* Before 23.11, once select_nodes has tried an exclusive partition, the job is exclusive in all. */
static const struct job_test *makes_whole(const struct attempts *all, const struct job_test *own)
{
	for (size_t i = 0; i < all->count && !own->resources.whole_nodes; i++) {
		const struct job_test *other = &all->tests[i];
		enum slurm_error error = select_nodes(other);
		bool reaches_pick = !error || (error == other->stages[STAGE_PICK_NODES].error &&
					       !other->stages[STAGE_NODE_SETS].effect);

		if (other->in.assoc.queue->whole_nodes && reaches_pick &&
		    (all->enforces_all || is_tried_sooner(other, own)) &&
		    job_limits_check(other).effect != STAGE_REJECTS) {
			return other;
		}
	}
	return NULL;
}

static void spread_whole_nodes(const struct attempts *all)
{
	for (struct job_test *test = all->tests; test < all->tests + all->count; test++) {
		const struct job_test *cause = makes_whole(all, test);
		struct job_test_input input = test->in;

		if (!cause) {
			continue;
		}
		/* A job that fitted before it was made whole has been accepted by then. */
		bool accepted = test->placements.count && !is_tried_sooner(cause, test);

		input.whole_by = cause->in.assoc.queue;
		job_test_run(test, input);
		if (accepted && test->stages[STAGE_PICK_NODES].effect == STAGE_REJECTS) {
			test->stages[STAGE_PICK_NODES] =
				(struct stage_result){STAGE_PENDS, .error = ERROR_NODES_BUSY};
		}
	}
}

/* A filter may give the job another account or QOS, whose limits then cannot be checked. */
static bool check_identity(const struct sbatch_job *job, const struct job_assoc *assoc)
{
	struct report *report = job->script->report;
	struct check_result before = report->result;
	bool valid = slurm_check_identity(job, assoc);

	if (slurm_withdraw_refusal(job->script, &before)) {
		report_unreadable(report, "which account and QOS Slurm gives the job");
		report->price_unknown = true;
	}
	return valid;
}

/* A dry run of a job of several components names no partition. */
static const struct dry_run *dry_run_in(const struct attempts *all, const struct queue *queue)
{
	const struct dry_run *accepted = all->job->script->input->imposed.accepted;

	return accepted && (all->queue_count == 1 || text_equal(accepted->queue, queue->name))
		       ? accepted
		       : NULL;
}

static void run_tests(const struct attempts *all, struct words queues, struct words qos_names,
		      struct hetjob *hetjob)
{
	const struct sbatch_job *job = all->job;

	for (size_t i = 0; i < all->count; i++) {
		size_t qos = i % all->qos_count;
		const struct queue *queue =
			queue_find(job->facts->queues, queues.items[i / all->qos_count]);
		struct job_test_input input = {
			.job = job,
			.assoc = slurm_job_assoc(job->facts, queue, job->request->account,
						 qos_names.items[qos]),
			.first_queue = i ? all->tests->in.assoc.queue : queue,
			.is_listed = all->queue_count > 1,
			.is_later_qos = qos > 0,
			.hetjob = all->count == 1 ? hetjob : NULL,
			.dry_run = dry_run_in(all, queue),
		};

		input.identified = i == qos ? check_identity(job, &input.assoc)
					    : all->tests[qos].in.identified;
		job_test_run(&all->tests[i], input);
	}
}

/* A job with no time takes the least that limits give it in any partition (acct_policy_validate).
 */
static void share_derived_time(const struct attempts *all)
{
	int64_t wall_s = INT64_MAX;

	for (size_t i = 0; i < all->count; i += all->qos_count) {
		wall_s = all->tests[i].wall_is_open ? wall_s : min64(wall_s, all->tests[i].wall_s);
	}
	for (size_t i = 0; wall_s < INT64_MAX && i < all->count; i += all->qos_count) {
		struct job_test *test = &all->tests[i];

		if (test->wall_is_derived && (test->wall_is_open || test->wall_s > wall_s)) {
			test->in.list_wall_s = wall_s;
			job_test_run(test, test->in);
		}
	}
}

struct check_result slurm_job_allocate(const struct sbatch_job *job, struct words queues,
				       struct hetjob *hetjob)
{
	struct words qos_names = slurm_qos_list(job->facts, job->request->qos, job->arena);
	bool enforces_all = slurm_setting_has(job->facts, "EnforcePartLimits", "ALL");
	struct attempts all = {
		.job = job,
		.tests =
			arena_alloc(job->arena, queues.count * qos_names.count * sizeof *all.tests),
		.count = queues.count * qos_names.count,
		.queue_count = queues.count,
		.qos_count = qos_names.count,
		.enforces_any = !enforces_all && slurm_enforces_queue_limits(job->facts),
		.enforces_all = enforces_all,
		.was_accepted = job->script->input->imposed.accepted,
	};

	all.was_filtered = all.was_accepted && slurm_is_filtered(job->script->input);
	run_tests(&all, queues, qos_names, hetjob);
	share_derived_time(&all);
	if (slurm_does(job->facts, WHOLE_NODES_CARRY_OVER_A_LIST)) {
		spread_whole_nodes(&all);
	}
	if (hetjob) {
		hetjob_add_component(hetjob, all.tests, all.count);
	}
	struct check_result result = combine_tests(&all);
	struct check_result before;

	doubt_listed_time(&all, &result);
	check_listed_associations(&all);
	check_list_head(&all, &result);
	before = job->script->report->result;
	slurm_check_deadline(job, all.tests->wall_is_derived ? MINUTE_S : all.tests->wall_s);
	slurm_withdraw_refusal(job->script, &before);
	return result;
}
