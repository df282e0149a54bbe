/* The limits of a job's QOS and associations, at each point where acct_policy.c tests them. */
#include "adapter/slurm/ctld/hetjob.h"
#include "adapter/slurm/ctld/reservation.h"
#include "base/text.h"

/*
 * Limits see a GPU of no stated type as just that, whatever it turns out to be and to cost. They
 * see a total as it was asked for, though each further node adds one (26.05).
 */
static struct allocation as_tested(const struct job_test *test, const struct allocation *given)
{
	const struct job_resources *resources = &test->resources;
	struct allocation tested = *given;

	for (size_t i = 0; !resources->whole_nodes && i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];
		int64_t left = gres->per_job && !gres->per_node && !gres->per_task ? gres->per_job
										   : INT64_MAX;

		for (size_t h = 0; h < tested.tres_count; h++) {
			if (gres_matches(&tested.tres[h], gres)) {
				tested.tres[h].type = gres->type;
				tested.tres[h].count = min64(tested.tres[h].count, left);
				left -= tested.tres[h].count;
			}
		}
	}
	tested.billing = tres_billing(&test->billing_weights, &tested);
	return tested;
}

/* The time that counts against limits when the job is about to start. */
static int64_t counted_wall_s(const struct job_test *test, const struct effective_limit *limit)
{
	bool of_time = text_equal(limit->limit.resource, RESOURCE_WALL);
	int64_t wall_s = test->wall_s;

	if (of_time && test->wall_is_derived) {
		wall_s = min64(wall_s, limit->limit.value);
	} else if (!of_time && test->in.job->min_wall_s) {
		wall_s = min64(wall_s, test->in.job->min_wall_s);
	} else if (!of_time && test->wall_is_open) {
		wall_s = INT64_MAX;
	}
	return slurm_counted_wall_s(test->in.assoc.qos, wall_s);
}

static bool counts_against(const struct job_test *test, const struct effective_limit *limit)
{
	if (limit->qos) {
		return limit->qos == test->in.assoc.qos || limit->qos == test->in.assoc.queue_qos;
	}
	return FIND_BY(test->limits.items, test->limits.count, limit.source, limit->limit.source);
}

static struct limit_result test_start(const struct job_test *test,
				      const struct effective_limit *limit,
				      const struct allocation *tested)
{
	const struct qos *qos = test->in.assoc.qos;
	struct limit_input input = {
		.allocation = tested,
		.wall_s = counted_wall_s(test, limit),
		.jobs = test->in.job->array_tasks,
		.alone = qos && qos->usage_factor == 0 && limit->limit.scope >= SCOPE_JOB_MINUTES &&
			 !effective_limit_ignores_size(limit),
		.prepaid =
			slurm_setting_has(test->in.job->facts, "AccountingStorageEnforce", "safe"),
	};

	for (size_t i = 0;
	     test->in.hetjob && scope_is_shared(limit->limit.scope) && i < test->in.hetjob->count;
	     i++) {
		const struct job_test *earlier = test->in.hetjob->components[i];
		struct limit_input other = {&earlier->given, counted_wall_s(earlier, limit),
					    .jobs = 1};

		if (counts_against(earlier, limit) &&
		    !text_equal(limit->limit.resource, RESOURCE_WALL)) {
			input.other_components = amount_add(
				input.other_components, effective_limit_test(limit, &other).asked);
		}
	}
	return effective_limit_test(limit, &input);
}

static struct stage_result result_of(const struct effective_limit *limit,
				     struct limit_result outcome)
{
	enum stage_effect effect = STAGE_PASSES;

	if (outcome.kind == LIMIT_EXCEEDED) {
		effect = STAGE_PENDS;
	} else if (outcome.kind == LIMIT_MUST_WAIT) {
		effect = STAGE_WAITS;
	}
	return (struct stage_result){effect, ERROR_ACCOUNTING_POLICY, limit};
}

struct limit_result slurm_test_at_submission(const struct job_test *test,
					     const struct effective_limit *limit,
					     struct limit_input input)
{
	const char *resource = limit->limit.resource;

	input.alone = input.prepaid = true;
	if (text_equal(resource, RESOURCE_QUEUED) ||
	    (slurm_denies_on_limit(&test->in.assoc) && limit->at_submission &&
	     !text_equal(resource, RESOURCE_RUNNING))) {
		return effective_limit_test(limit, &input);
	}
	return (struct limit_result){LIMIT_WITHIN, 0, 0};
}

struct stage_result slurm_check_submit_limits(struct job_test *test)
{
	struct stage_result result = {0};
	struct allocation asked = test->asked;
	struct billing_weights billing_weights = test->billing_weights;
	struct limit_input input = {
		.allocation = &asked, .wall_s = test->wall_s, .jobs = test->in.job->array_tasks};

	/* A list is billed by its first partition until the job starts. */
	billing_weights.weights = test->in.first_queue->weights;
	billing_weights.weight_count = test->in.first_queue->weight_count;
	asked.billing = tres_billing(&billing_weights, &asked);
	for (size_t i = 0; !test->in.is_later_qos && i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];
		struct limit_result outcome = slurm_test_at_submission(test, limit, input);

		if (outcome.kind == LIMIT_EXCEEDED) {
			effective_limit_report(&test->report, limit, outcome);
			test->settled[i] = true;
			result = stage_worse(result,
					     (struct stage_result){STAGE_REJECTS,
								   ERROR_ACCOUNTING_POLICY, limit});
		}
	}
	return result;
}

struct stage_result slurm_check_pre_select(struct job_test *test)
{
	struct stage_result result = {0};

	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];
		bool at_submission_only =
			test->in.is_later_qos && text_equal(limit->limit.resource, RESOURCE_QUEUED);

		if (!test->settled[i] && effective_limit_ignores_size(limit) &&
		    !at_submission_only) {
			struct limit_result outcome = test_start(test, limit, &test->asked);

			effective_limit_report(&test->report, limit, outcome);
			result = stage_worse(result, result_of(limit, outcome));
		}
		test->settled[i] = test->settled[i] || effective_limit_ignores_size(limit);
	}
	return result;
}

static bool has_limit_factor(const struct qos *qos)
{
	return qos && text_or(native_get(qos->native, "LimitFactor"), NULL);
}

/* An association's limit may not narrow the choice, and yet hold the job afterwards. */
int64_t slurm_policy_max_nodes(const struct job_test *test)
{
	const struct job_assoc *assoc = &test->in.assoc;
	int64_t of_qos = INT64_MAX, of_group = INT64_MAX, of_association = INT64_MAX;
	/* acct_policy_get_max_nodes takes no LimitFactor from the second QOS (26.05). */
	bool misses_factor = assoc->queue_qos && !has_limit_factor(assoc->queue_qos) &&
			     has_limit_factor(assoc->qos) &&
			     !slurm_qos_has(assoc->qos, "OverPartQOS");

	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];
		const struct tres_limit *tres = &limit->limit;
		int64_t *max = limit->qos ? &of_qos : &of_association;

		if (tres->scope == SCOPE_GROUP) {
			max = &of_group;
		}
		if (text_equal(tres->resource, RESOURCE_NODE) && tres->scope <= SCOPE_GROUP &&
		    tres->scope != SCOPE_JOB_MIN && tres->scope != SCOPE_NODE &&
		    (limit->qos || !misses_factor)) {
			*max = min64(*max, tres->value);
		}
	}
	return min64(of_group, of_qos < INT64_MAX ? of_qos : of_association);
}

bool slurm_exceeds_limits(const struct job_test *test, const struct allocation *given)
{
	struct allocation tested = as_tested(test, given);

	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];

		if (!effective_limit_ignores_size(limit) &&
		    test_start(test, limit, &tested).kind == LIMIT_EXCEEDED) {
			return true;
		}
	}
	return false;
}

int64_t slurm_max_counted(const struct job_test *test, const struct effective_limit *limit)
{
	int64_t max = 0;

	for (size_t i = 0; counts_against(test, limit) && i < test->placements.count; i++) {
		struct allocation tested = as_tested(test, &test->placements.items[i]);
		struct limit_input input = {&tested, counted_wall_s(test, limit), .jobs = 1};

		max = max64(max, effective_limit_test(limit, &input).asked);
	}
	return max;
}

/* A budget is spent at the true rate, which may not be the one that it was tested with. */
static struct limit_result test_spending(const struct job_test *test,
					 const struct effective_limit *limit,
					 const struct allocation *given)
{
	const struct qos *qos = test->in.assoc.qos;
	double factor = qos && qos->usage_factor >= 0 ? qos->usage_factor : 1;
	struct limit_input input = {
		.allocation = given,
		.wall_s = test->wall_s == INT64_MAX && factor > 0
				  ? INT64_MAX
				  : amount_from_real((double)test->wall_s * factor),
		.jobs = test->in.job->array_tasks};
	struct limit_result outcome = effective_limit_test(limit, &input);

	if (outcome.kind != LIMIT_BUDGET_RUNS_OUT && outcome.kind != LIMIT_BUDGET_RESERVED) {
		outcome.kind = LIMIT_WITHIN;
	}
	return outcome;
}

static bool may_be_drawn_in(const struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct queue_list *queues = job->facts->queues;

	for (size_t i = 0; !job->reservation && i < queues->reservation_count; i++) {
		if (slurm_may_use_magnetic(job, &queues->reservations[i], test->wall_s)) {
			return true;
		}
	}
	return false;
}

/* Slurm tests the nodes that it has picked, and tries no others if they fail. */
static struct allocation to_be_tested(struct job_test *test)
{
	if (!test->placements.count) {
		return test->asked;
	}
	bool exceeds = slurm_exceeds_limits(test, &test->given);

	if (test->in.hetjob) {
		struct allocation part = hetjob_first_request(test);

		return slurm_exceeds_limits(test, &part) ? part : test->given;
	}
	const struct allocation *other = &test->dry_given;
	const struct sbatch_job *job = test->in.job;
	/* Slurm favours the nodes of --prefer, or a FLEX or MAGNETIC reservation; a dry run does
	 * not. */
	bool has_favourites = (exceeds && may_be_drawn_in(test)) || job->preferred.count ||
			      (job->reservation && !reservation_confines(job->reservation));

	for (size_t i = 0; has_favourites && i < test->placements.count; i++) {
		if (exceeds != slurm_exceeds_limits(test, &test->placements.items[i])) {
			other = &test->placements.items[i];
		}
	}
	if (other->nodes && exceeds != slurm_exceeds_limits(test, other)) {
		report_add(&test->report, RULE_UNREADABLE, FIELD_NONE,
			   "The job is over a limit on some of the nodes that it could get, and "
			   "berth cannot tell which Slurm would pick.")
			->fix = "Name the type of GPU, or a feature of the nodes.";
		report_raise(&test->report, VERDICT_UNKNOWN);
		return exceeds ? *other : test->given;
	}
	return test->given;
}

static void doubt_leaked(struct job_test *test, const struct effective_limit *limit,
			 struct limit_result outcome)
{
	const struct tres_limit *tres = &limit->limit;
	struct finding *finding = report_add(
		&test->report, RULE_UNREADABLE, FIELD_TIME,
		"Slurm counts time against the limit of %s for jobs that no longer run, and what "
		"is left is too little for this one. It may wait until the site corrects that.",
		tres->source);

	finding->fix = "Ask for less time, or ask the site's support.";
	finding->overage = (struct overage){tres->resource, tres->scope, outcome.asked,
					    max64(outcome.allowed - limit->used, 0), tres->source};
	report_raise(&test->report, VERDICT_UNKNOWN);
}

struct stage_result slurm_check_post_select(struct job_test *test)
{
	struct stage_result result = {0};
	struct allocation given = to_be_tested(test), tested = as_tested(test, &given);

	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];

		if (test->settled[i]) {
			continue;
		}
		struct limit_result outcome = test_start(test, limit, &tested);

		if (limit->limit.scope == SCOPE_GROUP_MINUTES &&
		    (outcome.kind == LIMIT_WITHIN || outcome.kind == LIMIT_BUDGET_RUNS_OUT ||
		     outcome.kind == LIMIT_BUDGET_RESERVED)) {
			outcome = test_spending(test, limit, &given);
		}
		if (outcome.kind == LIMIT_MUST_WAIT && limit->is_leaked) {
			doubt_leaked(test, limit, outcome);
		} else {
			effective_limit_report(&test->report, limit, outcome);
		}
		result = stage_worse(result, result_of(limit, outcome));
		test->usage_hidden = test->usage_hidden || outcome.kind == LIMIT_USAGE_HIDDEN;
	}
	return result;
}
