/* The limits of a job's QOS and associations, at each point where acct_policy.c tests them. */
#include "adapter/slurm/ctld/hetjob.h"
#include "base/text.h"

/* Limits see a GPU of no stated type as just that, whatever it turns out to be and to cost. */
static struct allocation as_tested(const struct job_test *test, const struct allocation *given)
{
	const struct demand *demand = &test->demand;
	struct allocation tested = *given;

	for (size_t i = 0; !demand->whole_nodes && i < demand->gres_count; i++) {
		for (size_t h = 0; !demand->devices[i].type && h < tested.tres_count; h++) {
			if (text_equal(tested.tres[h].name, demand->devices[i].name)) {
				tested.tres[h].type = NULL;
			}
		}
	}
	tested.billing = tres_billing(&test->billing_weights, &tested);
	return tested;
}

/* The time that counts against limits when the job is about to start. */
static int64_t counted_wall_s(const struct job_test *test, const struct effective_limit *binding)
{
	bool of_time = text_equal(binding->bound.resource, RESOURCE_WALL);
	int64_t wall_s = test->wall_s;

	if (of_time && test->wall_is_derived) {
		wall_s = min64(wall_s, binding->bound.value);
	} else if (!of_time && test->in.job->least_wall_s) {
		wall_s = min64(wall_s, test->in.job->least_wall_s);
	} else if (!of_time && test->wall_is_open) {
		wall_s = INT64_MAX;
	}
	return slurm_counted_wall_s(test->in.terms.qos, wall_s);
}

static bool counts_against(const struct job_test *test, const struct effective_limit *binding)
{
	if (binding->qos) {
		return binding->qos == test->in.terms.qos ||
		       binding->qos == test->in.terms.queue_qos;
	}
	for (size_t i = 0; i < test->bindings.count; i++) {
		if (text_equal(test->bindings.items[i].bound.source, binding->bound.source)) {
			return true;
		}
	}
	return false;
}

static struct limit_result test_start(const struct job_test *test,
				      const struct effective_limit *binding,
				      const struct allocation *tested)
{
	const struct qos *qos = test->in.terms.qos;
	struct limit_input claim = {
		.allocation = tested,
		.wall_s = counted_wall_s(test, binding),
		.jobs = test->in.job->array_tasks,
		.alone = qos && qos->usage_factor == 0 &&
			 binding->bound.scope >= SCOPE_JOB_MINUTES &&
			 !effective_limit_ignores_size(binding),
		.prepaid =
			slurm_setting_has(test->in.job->facts, "AccountingStorageEnforce", "safe"),
	};

	for (size_t i = 0;
	     test->in.hetjob && scope_is_shared(binding->bound.scope) && i < test->in.hetjob->count;
	     i++) {
		const struct job_test *earlier = test->in.hetjob->parts[i];
		struct limit_input other = {&earlier->given, counted_wall_s(earlier, binding),
					    .jobs = 1};

		if (counts_against(earlier, binding) &&
		    !text_equal(binding->bound.resource, RESOURCE_WALL)) {
			claim.besides = amount_add(claim.besides,
						   effective_limit_test(binding, &other).asked);
		}
	}
	return effective_limit_test(binding, &claim);
}

static struct stage_result result_of(const struct effective_limit *binding,
				     struct limit_result breach)
{
	enum stage_effect effect = breach.kind == BREACHED    ? STAGE_PENDS
				   : breach.kind == MUST_WAIT ? STAGE_WAITS
							      : STAGE_PASSES;

	return (struct stage_result){effect, ERROR_ACCOUNTING_POLICY, binding};
}

struct limit_result slurm_submit_breach(const struct job_test *test,
					const struct effective_limit *binding,
					struct limit_input claim)
{
	const char *resource = binding->bound.resource;

	claim.alone = claim.prepaid = true;
	if (text_equal(resource, RESOURCE_QUEUED) ||
	    (slurm_denies_on_limit(&test->in.terms) && binding->at_submission &&
	     !text_equal(resource, RESOURCE_RUNNING))) {
		return effective_limit_test(binding, &claim);
	}
	return (struct limit_result){WITHIN, 0, 0};
}

struct stage_result slurm_check_submit_limits(struct job_test *test)
{
	struct stage_result result = {0};
	struct allocation asked = test->asked;
	struct billing_weights billing_weights = test->billing_weights;
	struct limit_input claim = {
		.allocation = &asked, .wall_s = test->wall_s, .jobs = test->in.job->array_tasks};

	/* A list is billed by its first partition until the job starts. */
	billing_weights.weights = test->in.first_queue->weights;
	billing_weights.weight_count = test->in.first_queue->weight_count;
	asked.billing = tres_billing(&billing_weights, &asked);
	for (size_t i = 0; !test->in.is_later_qos && i < test->bindings.count; i++) {
		const struct effective_limit *binding = &test->bindings.items[i];
		struct limit_result breach = slurm_submit_breach(test, binding, claim);

		if (breach.kind == BREACHED) {
			effective_limit_report(&test->report, binding, breach);
			test->settled[i] = true;
			result = stage_worse(result, (struct stage_result){STAGE_REJECTS,
									   ERROR_ACCOUNTING_POLICY,
									   binding});
		}
	}
	return result;
}

struct stage_result slurm_check_pre_select(struct job_test *test)
{
	struct stage_result result = {0};

	for (size_t i = 0; i < test->bindings.count; i++) {
		const struct effective_limit *binding = &test->bindings.items[i];
		bool at_submission_only = test->in.is_later_qos &&
					  text_equal(binding->bound.resource, RESOURCE_QUEUED);

		if (!test->settled[i] && effective_limit_ignores_size(binding) &&
		    !at_submission_only) {
			struct limit_result breach = test_start(test, binding, &test->asked);

			effective_limit_report(&test->report, binding, breach);
			result = stage_worse(result, result_of(binding, breach));
		}
		test->settled[i] = test->settled[i] || effective_limit_ignores_size(binding);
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
	const struct job_assoc *terms = &test->in.terms;
	int64_t of_qos = INT64_MAX, of_group = INT64_MAX, of_association = INT64_MAX;
	/* acct_policy_get_max_nodes takes no LimitFactor from the second QOS (26.05). */
	bool misses_factor = terms->queue_qos && !has_limit_factor(terms->queue_qos) &&
			     has_limit_factor(terms->qos) &&
			     !slurm_qos_has(terms->qos, "OverPartQOS");

	for (size_t i = 0; i < test->bindings.count; i++) {
		const struct effective_limit *binding = &test->bindings.items[i];
		const struct tres_limit *bound = &binding->bound;
		int64_t *most = bound->scope == SCOPE_GROUP ? &of_group
				: binding->qos		    ? &of_qos
							    : &of_association;

		if (text_equal(bound->resource, RESOURCE_NODE) && bound->scope <= SCOPE_GROUP &&
		    bound->scope != SCOPE_JOB_LEAST && bound->scope != SCOPE_NODE &&
		    (binding->qos || !misses_factor)) {
			*most = min64(*most, bound->value);
		}
	}
	return min64(of_group, of_qos < INT64_MAX ? of_qos : of_association);
}

bool slurm_exceeds_limits(const struct job_test *test, const struct allocation *given)
{
	struct allocation tested = as_tested(test, given);

	for (size_t i = 0; i < test->bindings.count; i++) {
		const struct effective_limit *binding = &test->bindings.items[i];

		if (!effective_limit_ignores_size(binding) &&
		    test_start(test, binding, &tested).kind == BREACHED) {
			return true;
		}
	}
	return false;
}

int64_t slurm_most_claimed(const struct job_test *test, const struct effective_limit *binding)
{
	int64_t most = 0;

	for (size_t i = 0; counts_against(test, binding) && i < test->placements.count; i++) {
		struct allocation tested = as_tested(test, &test->placements.items[i]);
		struct limit_input claim = {&tested, counted_wall_s(test, binding), .jobs = 1};

		most = max64(most, effective_limit_test(binding, &claim).asked);
	}
	return most;
}

/* A budget is spent at the true rate, which may not be the one that it was tested with. */
static struct limit_result test_spending(const struct job_test *test,
					 const struct effective_limit *binding,
					 const struct allocation *given)
{
	const struct qos *qos = test->in.terms.qos;
	double factor = qos && qos->usage_factor >= 0 ? qos->usage_factor : 1;
	struct limit_input claim = {
		.allocation = given,
		.wall_s = test->wall_s == INT64_MAX && factor > 0
				  ? INT64_MAX
				  : amount_from_real((double)test->wall_s * factor),
		.jobs = test->in.job->array_tasks};
	struct limit_result breach = effective_limit_test(binding, &claim);

	breach.kind = breach.kind == RUNS_OUT || breach.kind == CROWDED ? breach.kind : WITHIN;
	return breach;
}

/* Slurm tests the nodes that it has picked, and tries no others if they fail. */
static struct allocation to_be_tested(struct job_test *test)
{
	if (!test->placements.count) {
		return test->asked;
	}
	bool exceeds = slurm_exceeds_limits(test, &test->given);

	if (test->in.hetjob) {
		struct allocation part = hetjob_first_claim(test);

		return slurm_exceeds_limits(test, &part) ? part : test->given;
	}
	if (test->dry_given.nodes && exceeds != slurm_exceeds_limits(test, &test->dry_given)) {
		report_add(&test->report, RULE_UNREADABLE, FIELD_NONE,
			   "The job is over a limit on some of the nodes that it could get, and "
			   "berth cannot tell which Slurm would pick.")
			->fix = "Name the type of GPU, or a feature of the nodes.";
		report_raise(&test->report, VERDICT_UNKNOWN);
		return exceeds ? test->dry_given : test->given;
	}
	return test->given;
}

struct stage_result slurm_check_post_select(struct job_test *test)
{
	struct stage_result result = {0};
	struct allocation given = to_be_tested(test), tested = as_tested(test, &given);

	for (size_t i = 0; i < test->bindings.count; i++) {
		const struct effective_limit *binding = &test->bindings.items[i];

		if (test->settled[i]) {
			continue;
		}
		struct limit_result breach = test_start(test, binding, &tested);

		if (binding->bound.scope == SCOPE_GROUP_MINUTES &&
		    (breach.kind == WITHIN || breach.kind == RUNS_OUT || breach.kind == CROWDED)) {
			breach = test_spending(test, binding, &given);
		}
		effective_limit_report(&test->report, binding, breach);
		result = stage_worse(result, result_of(binding, breach));
		test->use_hidden = test->use_hidden || breach.kind == USE_HIDDEN;
	}
	return result;
}
