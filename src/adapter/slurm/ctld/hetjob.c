#include "adapter/slurm/ctld/hetjob.h"

#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

#include <string.h>

static void add_allocation(struct allocation *sum, const struct allocation *more)
{
	sum->nodes = amount_add(sum->nodes, more->nodes);
	sum->cpus = amount_add(sum->cpus, more->cpus);
	sum->mem_bytes = amount_add(sum->mem_bytes, more->mem_bytes);
	sum->billing = amount_add(sum->billing, more->billing);
	for (size_t i = 0; i < more->tres_count; i++) {
		allocation_add_tres(sum, more->tres[i].name, more->tres[i].type,
				    more->tres[i].count);
	}
}

void hetjob_check_submit_limits(const struct hetjob *hetjob, struct report *report)
{
	if (hetjob->count &&
	    slurm_does(hetjob->parts[0]->in.job->facts, HETJOB_PARTS_MUST_BE_RUNNABLE)) {
		return;
	}
	for (size_t i = 0; i < hetjob->count; i++) {
		const struct job_test *test = hetjob->parts[i];
		struct allocation sum = {0};
		struct limit_input claim = {&sum, .wall_s = hetjob->parts[0]->wall_s};

		for (size_t k = 0; k < hetjob->count; k++) {
			if (hetjob->parts[k]->in.terms.member == test->in.terms.member) {
				add_allocation(&sum, &hetjob->parts[k]->asked);
				claim.jobs++;
			}
		}
		for (size_t k = 0; claim.jobs > 1 && !test->stages[STAGE_SUBMIT_LIMITS].effect &&
				   k < test->bindings.count;
		     k++) {
			const struct effective_limit *binding = &test->bindings.items[k];
			struct limit_result breach = slurm_submit_breach(test, binding, claim);

			if (breach.kind == BREACHED) {
				effective_limit_report(report, binding, breach);
				report_raise(report, VERDICT_REFUSED);
			}
		}
	}
}

static bool may_exceed(const struct hetjob *hetjob, const struct job_test *test,
		       const struct effective_limit *binding)
{
	int64_t most = 0;

	for (size_t i = 0; i < hetjob->count; i++) {
		if (hetjob->parts[i] == test || scope_is_shared(binding->bound.scope)) {
			most = amount_add(most, slurm_most_claimed(hetjob->parts[i], binding));
		}
	}
	return most > binding->bound.value && binding->bound.scope != SCOPE_JOB_LEAST &&
	       !effective_limit_ignores_size(binding);
}

void hetjob_doubt_limits(const struct hetjob *hetjob, struct report *report)
{
	for (size_t i = 0; i < hetjob->count; i++) {
		const struct job_test *test = hetjob->parts[i];

		for (size_t k = 0;
		     report->result.verdict == VERDICT_RUNS && k < test->bindings.count; k++) {
			const struct effective_limit *binding = &test->bindings.items[k];

			if (may_exceed(hetjob, test, binding)) {
				report_add(report, RULE_UNREADABLE, FIELD_NONE,
					   "On some of the nodes that its parts could get, the job "
					   "is over a limit of %s, and berth cannot tell which "
					   "Slurm would pick.",
					   binding->bound.source)
					->fix = "Name the nodes' features, or ask for less.";
				report_raise(report, VERDICT_UNKNOWN);
			}
		}
	}
}

struct stage_result hetjob_check_runnable(const struct job_test *test)
{
	if (!test->in.hetjob || !slurm_does(test->in.job->facts, HETJOB_PARTS_MUST_BE_RUNNABLE)) {
		return (struct stage_result){0};
	}
	struct job_test alone = *test;

	alone.in.hetjob = NULL;
	if (test->stages[STAGE_PRE_SELECT].effect == STAGE_PENDS ||
	    (test->stages[STAGE_POST_SELECT].effect == STAGE_PENDS &&
	     slurm_exceeds_limits(&alone, &test->asked))) {
		return (struct stage_result){STAGE_REJECTS, .error = ERROR_ACCOUNTING_POLICY};
	}
	return (struct stage_result){0};
}

struct allocation hetjob_first_claim(const struct job_test *test)
{
	struct demand demand = test->demand;

	demand.min_nodes = test->given.nodes;
	demand.cpus = test->given.cpus;
	return slurm_requested(test, &demand);
}

void hetjob_add_billings(const struct job_test *test, struct placements *placements)
{
	struct arena *arena = test->report.arena;

	*ARENA_PUSH(arena, placements->items, placements->count) = hetjob_first_claim(test);
	*ARENA_PUSH(arena, placements->items, placements->count) = test->asked;
	if (!test->billing_weights.weight_count &&
	    slurm_does(test->in.job->facts, HETJOB_MAY_GO_UNBILLED)) {
		*ARENA_PUSH(arena, placements->items, placements->count) = test->asked;
		placements->items[placements->count - 1].billing = 0;
	}
}

bool hetjob_has_rival(const struct job_test *test)
{
	const struct hetjob *hetjob = test->in.hetjob;

	for (size_t i = 0; i < hetjob->count; i++) {
		if (hetjob->parts[i]->in.terms.qos != test->in.terms.qos ||
		    hetjob->parts[i]->in.terms.member != test->in.terms.member) {
			return true;
		}
	}
	for (size_t i = 0; i < test->ground.pools.count; i++) {
		const struct pool *pool = &test->ground.pools.items[i];
		int64_t held = hetjob->nodes[pool->offer.kind->index];

		if (pool->offer.cpus && held && pool->count - held <= test->given.nodes) {
			return true;
		}
	}
	return strchr(text_or(test->in.job->request->queue, ""), ',');
}

void hetjob_hold_nodes(struct job_test *test)
{
	struct hetjob *hetjob = test->in.hetjob;
	struct pools pools = test->ground.pools;
	struct placements left = {0};

	for (size_t i = 0; i < pools.count; i++) {
		struct pool *pool = &pools.items[i];

		pool->count =
			max64(pool->count - hetjob->nodes[pool->offer.kind->index], pool->required);
	}
	placements_survey(&left, &test->demand, pools, &test->billing_weights, test->report.arena);
	if (!left.count) {
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "The parts of a job cannot share nodes, and the earlier ones leave too "
			   "few of partition %s for this one.",
			   test->in.terms.queue->name)
			->fix = "Ask for fewer nodes, or use another partition.";
		test->stages[STAGE_PICK_NODES] =
			stage_worse(test->stages[STAGE_PICK_NODES],
				    (struct stage_result){STAGE_PENDS, .error = ERROR_NODES_BUSY});
	}
	for (size_t i = 0; !job_test_fails(test) && i < test->on_idle.lot_count; i++) {
		const struct lot *lot = &test->on_idle.lots[i];

		hetjob->nodes[lot->offer.kind->index] += lot->count;
	}
}
