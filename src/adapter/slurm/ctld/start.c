/* Whether a job fits what is free now. */
#include "adapter/slurm/ctld/nodes.h"
#include "adapter/slurm/ctld/reservation.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <string.h>

/* A search of the nodes. */
struct free_node_search {
	const struct candidate_nodes *candidates;
	int64_t wall_s;
	bool at_best; /* it also takes what may be free, by things that no command shows */
	bool met_doubt;
	struct node_selection selection;
	const struct reservation *obstacle;
};

/* Whether several jobs may have one CPU. How many do is not shown. */
static bool oversubscribes(const struct candidate_nodes *candidates)
{
	const char *mode = text_or(native_get(candidates->queue->native, "OverSubscribe"), "");
	const char *count = text_after(mode, "FORCE:");

	if (!count && candidates->job->part->given[OPT_OVERSUBSCRIBE]) {
		count = text_after(mode, "YES:");
	}
	return amount_parse(count) > 1 && !candidates->resources->whole_nodes;
}

/* Whether the job shares a node only with some others, such as its owner's. */
static bool excludes_other_users(const struct candidate_nodes *candidates)
{
	struct native partition = candidates->queue->native;
	const char *exclusive = part_text(candidates->job->part, OPT_EXCLUSIVE);

	return text_equal(native_get(partition, "ExclusiveUser"), "YES") ||
	       text_equal(native_get(partition, "Exclusive"), "USER") ||
	       text_equal_nocase(exclusive, "user") || text_equal_nocase(exclusive, "mcs") ||
	       text_equal_nocase(exclusive, "topo");
}

static bool has_state(const struct node *node, const char *flag)
{
	return node->native_state && strstr(node->native_state, flag);
}

/* Whether AVAIL carries its share of what is lacking, so that the last node is not left short. */
static bool has_its_share(const struct node_selection *selection, const struct node_avail *avail)
{
	int64_t slots = max64(selection->max_nodes - selection->nodes, 1);
	int64_t gres[MAX_JOB_GRES];

	for (size_t i = 0; i < MAX_JOB_GRES; i++) {
		gres[i] = amount_multiply(avail->gres[i], slots);
	}
	return avail->cpus > 0 &&
	       selection_would_suffice(selection, selection->min_nodes,
				       amount_multiply(avail->cpus, slots), gres);
}

/* NODE is a copy, which is made to show what the job could have of it. */
static void take_node(struct free_node_search *search, struct node node, bool named)
{
	const struct candidate_nodes *candidates = search->candidates;
	struct reserved reserved = slurm_reserved_on(candidates->job, &node, search->wall_s);

	if (node.state == NODE_RESERVED && (reserved.is_open || reserved.obstacle) &&
	    !has_state(&node, "NOT_RESPONDING") && !has_state(&node, "BLOCKED")) {
		node.state = NODE_MIXED;
	}
	node.cpus_used = amount_add(node.cpus_used, reserved.cpus);

	struct node_avail avail = node_avail_of(candidates->resources, node.kind, &node);

	if (node_free_cpus(&node) <= 0 || !(named || has_its_share(&search->selection, &avail))) {
		return;
	}
	if (reserved.obstacle) {
		search->obstacle = reserved.obstacle;
	} else {
		selection_require(&search->selection, &avail, 1);
	}
}

static void take_free(struct free_node_search *search, bool named)
{
	const struct candidate_nodes *candidates = search->candidates;
	const struct sbatch_job *job = candidates->job;
	bool shares_cpus = oversubscribes(candidates),
	     is_exclusive = excludes_other_users(candidates);

	for (size_t i = 0; i < candidates->sets.count; i++) {
		const struct node_avail *idle = &candidates->sets.items[i].avail;

		for (size_t n = 0; idle->cpus && n < idle->kind->node_count; n++) {
			struct node node = *idle->kind->nodes[n];

			if (!named && selection_suffices(&search->selection)) {
				return;
			}
			if (shares_cpus && node.cpus_used > 0) {
				search->met_doubt = true;
				if (search->at_best) {
					node.cpus_used = 0;
				}
			}
			if ((node.state != NODE_RESERVED && node_free_cpus(&node) <= 0) ||
			    (job->req_nodes &&
			     hostlist_contains(job->req_nodes, text_or(node.name, ""))) != named ||
			    !slurm_may_use(job, &node)) {
				continue;
			}
			/* Backfill lends a PLANNED node only to a job that ends in time. */
			bool doubtful =
				has_state(&node, "PLANNED") || (is_exclusive && node.cpus_used > 0);

			search->met_doubt = search->met_doubt || doubtful;
			if (search->at_best || !doubtful) {
				take_node(search, node, named);
			}
		}
	}
}

static bool fits_now(struct free_node_search *search)
{
	const struct candidate_nodes *candidates = search->candidates;
	int64_t named = slurm_named_nodes(candidates);

	search->selection = selection_start(candidates->resources, candidates->job->arena);

	if (named) {
		take_free(search, true);
	}
	if (search->selection.nodes < named) {
		return false;
	}
	take_free(search, false);
	return selection_suffices(&search->selection);
}

static void report_obstacle(struct report *report, const struct reservation *obstacle,
			    int64_t now_s)
{
	const char *kind = obstacle->maintenance ? "the maintenance" : "reservation";
	struct label end = format_time(obstacle->end_s, now_s);

	if (obstacle->start_s <= now_s) {
		report_wait(report, FIELD_NONE,
			    "Nodes that the job needs are in %s %s, so it may wait until %s.", kind,
			    obstacle->name, end.text)
			->waits_for = WAITS_FOR_NODES;
		return;
	}
	report_wait(report, FIELD_TIME,
		    "The job would not end before %s %s takes its nodes at %s, so it may wait "
		    "until %s.",
		    kind, obstacle->name, format_time(obstacle->start_s, now_s).text, end.text)
		->waits_for = WAITS_FOR_NODES;
}

void slurm_check_start(const struct candidate_nodes *candidates, int64_t wall_s,
		       struct report *report)
{
	const struct sbatch_job *job = candidates->job;
	struct free_node_search search = {
		candidates, .wall_s = job->min_wall_s ? min64(job->min_wall_s, wall_s) : wall_s};

	if (part_text(job->part, OPT_RESERVATION)) {
		return; /* no command shows which jobs on a node are in its reservation */
	}
	if (fits_now(&search)) {
		report->result.start = START_FITS_NOW;
		return;
	}
	search.at_best = true;
	if (search.met_doubt && fits_now(&search)) {
		report->result.start = START_UNKNOWN;
		return;
	}
	report->result.start = START_WAITS;
	if (search.obstacle) {
		report_obstacle(report, search.obstacle, job->facts->now_s);
	} else if (!slurm_place_on_idle(candidates, &search.selection)) {
		report_wait(
			report, FIELD_NONE,
			"The job needs nodes that are down, drained or reserved, and waits until "
			"they are back.");
	}
}
