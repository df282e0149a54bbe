/* Nodes that a pending job needs and cannot have: reserved ones, and those of its other components.
 */
#include "adapter/slurm/ctld/queued_test.h"
#include "adapter/slurm/ctld/reservation.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <string.h>

/* Adds the kinds of NODES that IS_COUNTED does not mark yet to *USABLE. Gives the fewest needed. */
static int64_t count_component(const struct pending_candidates *nodes, bool *is_counted,
			       int64_t *usable)
{
	for (size_t i = 0; i < nodes->count; i++) {
		const struct node_kind *kind = nodes->sets[i].kind;

		*usable += is_counted[kind->index] ? 0 : (int64_t)kind->node_count;
		is_counted[kind->index] = true;
	}
	return nodes->nodes_known ? slurm_min_nodes(nodes) : 0;
}

/* The components of a heterogeneous job share no node (_het_job_start_now, 22.05 to 26.05). */
void queued_check_components(struct part_test *test)
{
	const struct facts *facts = test->assoc.facts;
	struct arena *arena = test->report.arena;
	const char *id = test->job->id;
	size_t length = strcspn(id, "+") + 1;

	if (!id[length - 1] || !facts->my_jobs || !test->nodes.nodes_known) {
		return;
	}
	bool *is_counted = arena_alloc(arena, facts->inventory->kind_count * sizeof *is_counted);
	int64_t usable = 0, needed = count_component(&test->nodes, is_counted, &usable);

	for (size_t i = 0; i < facts->my_jobs->count; i++) {
		const struct job *other = facts->my_jobs->items[i];
		const struct queue *partition = strncmp(other->id, id, length) == 0
							? queue_find(facts->queues, other->queue)
							: NULL;

		if (partition && job_detail_of(other)->record && !text_equal(other->id, id)) {
			struct pending_candidates nodes = slurm_pending_candidates(
				facts, partition, slurm_pending_job(other, arena), arena);

			needed = amount_add(needed, count_component(&nodes, is_counted, &usable));
		}
	}
	if (needed > usable) {
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "The job's components cannot share nodes. They need %s in total, and "
			   "only %s can hold them.",
			   format_counted(needed, "node").text, format_count(usable).text)
			->fix = "Ask for fewer nodes, or use another partition.";
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

/* The reservation may have gone since it was read. Backfill then gives the job a start time. */
static bool slurm_has_found_nodes(const struct job *job)
{
	return job->start_s > 0 && !text_after(text_or(job->reason, ""), "ReqNodeNotAvail");
}

void queued_check_reservations(struct part_test *test, int64_t min_nodes)
{
	const struct facts *facts = test->assoc.facts;
	struct pending_candidates left = test->nodes;
	const struct reservation *cause = NULL;
	int64_t wall_s = queued_min_wall_s(test);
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
