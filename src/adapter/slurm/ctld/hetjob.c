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

void hetjob_add_component(struct hetjob *hetjob, struct job_test *tests, size_t count)
{
	const struct job_test *lead = NULL;

	for (struct job_test *test = tests; !lead && test < tests + count; test++) {
		struct job_test_input input = test->in;

		if (!input.hetjob) {
			input.hetjob = hetjob;
			job_test_run(test, input);
		}
		lead = job_test_fails(test) ? NULL : test;
	}
	*ARENA_PUSH(tests->report.arena, hetjob->components, hetjob->count) = lead ? lead : tests;
}

void hetjob_check_submit_limits(const struct hetjob *hetjob, struct report *report)
{
	if (hetjob->count &&
	    slurm_does(hetjob->components[0]->in.job->facts, HETJOB_PARTS_MUST_BE_RUNNABLE)) {
		return;
	}
	for (size_t i = 0; i < hetjob->count; i++) {
		const struct job_test *test = hetjob->components[i];
		struct allocation sum = {0};
		struct limit_input input = {&sum, .wall_s = hetjob->components[0]->wall_s};

		for (size_t k = 0; k < hetjob->count; k++) {
			if (hetjob->components[k]->in.assoc.assoc == test->in.assoc.assoc) {
				add_allocation(&sum, &hetjob->components[k]->asked);
				input.jobs++;
			}
		}
		for (size_t k = 0; input.jobs > 1 && !test->stages[STAGE_SUBMIT_LIMITS].effect &&
				   k < test->limits.count;
		     k++) {
			const struct effective_limit *limit = &test->limits.items[k];
			struct limit_result outcome = slurm_test_at_submission(test, limit, input);

			if (outcome.kind == LIMIT_EXCEEDED) {
				effective_limit_report(report, limit, outcome);
				report_raise(report, VERDICT_REFUSED);
			}
		}
	}
}

static bool may_exceed(const struct hetjob *hetjob, const struct job_test *test,
		       const struct effective_limit *limit)
{
	int64_t max = 0;

	for (size_t i = 0; i < hetjob->count; i++) {
		if (hetjob->components[i] == test || scope_is_shared(limit->limit.scope)) {
			max = amount_add(max, slurm_max_counted(hetjob->components[i], limit));
		}
	}
	return max > limit->limit.value && limit->limit.scope != SCOPE_JOB_MIN &&
	       !effective_limit_ignores_size(limit);
}

void hetjob_doubt_limits(const struct hetjob *hetjob, struct report *report)
{
	for (size_t i = 0; i < hetjob->count; i++) {
		const struct job_test *test = hetjob->components[i];

		for (size_t k = 0; report->result.verdict == VERDICT_RUNS && k < test->limits.count;
		     k++) {
			const struct effective_limit *limit = &test->limits.items[k];

			if (may_exceed(hetjob, test, limit)) {
				report_add(report, RULE_UNREADABLE, FIELD_NONE,
					   "On some of the nodes that its components could get, "
					   "the job is over a limit of %s, and berth cannot tell "
					   "which Slurm would pick.",
					   limit->limit.source)
					->fix = "Name the nodes' features, or ask for less.";
				report_raise(report, VERDICT_UNKNOWN);
			}
		}
	}
}

void hetjob_doubt_cpus(const struct hetjob *hetjob, const struct dry_run *accepted,
		       struct report *report)
{
	int64_t sum = 0;

	for (size_t i = 0; i < hetjob->count; i++) {
		struct placements placements = hetjob->components[i]->placements;
		int64_t max = placements.count ? 0 : INT64_MAX;

		for (size_t k = 0; k < placements.count; k++) {
			max = max64(max, placements.items[k].cpus);
		}
		sum = amount_add(sum, max);
	}
	if (hetjob->count && accepted && accepted->cpus > sum &&
	    report->result.verdict <= VERDICT_UNKNOWN) {
		report_unreadable(report, "why a dry run gives the job's components so many CPUs");
		report->price_unknown = true;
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

struct allocation hetjob_first_request(const struct job_test *test)
{
	struct job_resources resources = test->resources;

	resources.min_nodes = test->given.nodes;
	resources.cpus = test->given.cpus;
	return slurm_requested(test, &resources);
}

void hetjob_add_billings(const struct job_test *test, struct placements *placements)
{
	struct arena *arena = test->report.arena;

	*ARENA_PUSH(arena, placements->items, placements->count) = hetjob_first_request(test);
	*ARENA_PUSH(arena, placements->items, placements->count) = test->asked;
	if ((!test->billing_weights.weight_count || test->in.is_listed) &&
	    slurm_does(test->in.job->facts, HETJOB_MAY_GO_UNBILLED)) {
		*ARENA_PUSH(arena, placements->items, placements->count) = test->asked;
		placements->items[placements->count - 1].billing = 0;
	}
}

bool hetjob_components_compete(const struct job_test *test)
{
	const struct hetjob *hetjob = test->in.hetjob;

	for (size_t i = 0; i < hetjob->count; i++) {
		if (hetjob->components[i]->in.assoc.qos != test->in.assoc.qos ||
		    hetjob->components[i]->in.assoc.assoc != test->in.assoc.assoc) {
			return true;
		}
	}
	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		const struct node_set *set = &test->candidates.sets.items[i];
		int64_t held = hetjob->nodes[set->avail.kind->index];

		if (set->avail.cpus && held && set->count - held <= test->given.nodes) {
			return true;
		}
	}
	return strchr(text_or(test->in.job->request->queue, ""), ',');
}

void hetjob_hold_nodes(struct job_test *test)
{
	struct hetjob *hetjob = test->in.hetjob;
	struct node_sets sets = test->candidates.sets;
	struct placements left = {0};
	bool may_lose_named_node = false;

	for (size_t i = 0; i < sets.count; i++) {
		struct node_set *set = &sets.items[i];

		may_lose_named_node |= set->required && hetjob->nodes[set->avail.kind->index];
		set->count =
			max64(set->count - hetjob->nodes[set->avail.kind->index], set->required);
	}
	placements_find(&left, &test->resources, sets, &test->billing_weights, test->report.arena);
	if (!left.count) {
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "The components of a job cannot share nodes, and the earlier ones leave "
			   "too few nodes of partition %s for this one.",
			   test->in.assoc.queue->name)
			->fix = "Ask for fewer nodes, or use another partition.";
		test->stages[STAGE_PICK_NODES] =
			stage_worse(test->stages[STAGE_PICK_NODES],
				    (struct stage_result){STAGE_PENDS, .error = ERROR_NODES_BUSY});
	} else if (may_lose_named_node) {
		/* A dry run tests each component alone (slurm_het_job_will_run, 26.05). */
		report_add(&test->report, RULE_UNREADABLE, FIELD_NODES,
			   "An earlier component may take a node that this one names. Slurm then "
			   "refuses the job, and a dry run does not show that.")
			->fix = "Exclude that node from the earlier components.";
		report_raise(&test->report, VERDICT_UNKNOWN);
	}
	for (size_t i = 0; !job_test_fails(test) && i < test->on_idle.group_count; i++) {
		const struct selected_nodes *group = &test->on_idle.groups[i];

		hetjob->nodes[group->avail.kind->index] += group->count;
	}
}
