#include "adapter/slurm/ctld/cons_tres/consecutive_nodes.h"

#include "base/text.h"

static int64_t slurm_weight(const struct node_kind *kind)
{
	return max64(amount_parse(native_get(kind->native, "Weight")), 0);
}

/*
 * Nodes of the lowest Weight go first; among equals, those with most of the GPUs asked for
 * (eval_nodes_consec, 22.05 to 26.05).
 */
static int64_t weight_of(const struct job_resources *resources, const struct node_set *set)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];
		int64_t asked = gres->per_node ? gres->per_node : gres->per_job;

		if (text_equal(gres->name, RESOURCE_GPU)) {
			gpus += resources->whole_nodes ? set->avail.gres[i]
						       : min64(set->avail.gres[i], asked);
		}
	}
	return amount_subtract(amount_multiply(slurm_weight(set->avail.kind), 256),
			       min64(gpus, 255));
}

void consecutive_add(struct consecutive_list *list, const struct node_selection *selection,
		     struct node_range range, bool adjoins)
{
	struct arena *arena = selection->arena;
	int64_t weight = weight_of(selection->resources, range.set);

	if (!adjoins || !list->count || list->items[list->count - 1].weight != weight) {
		ARENA_PUSH(arena, list->items, list->count)->weight = weight;
	}
	struct consecutive_nodes *consec = &list->items[list->count - 1];

	*ARENA_PUSH(arena, consec->ranges, consec->range_count) = range;
	consec->nodes += range.count;
	consec->cpus += range.count * range.set->avail.cpus;
	for (size_t i = 0; i < selection->resources->gres_count; i++) {
		consec->gres[i] = amount_add(
			consec->gres[i], amount_multiply(range.count, range.set->avail.gres[i]));
	}
}

/* The smallest that is enough, or else the largest. */
static struct consecutive_nodes *best_consecutive(struct consecutive_list list,
						  const struct node_selection *selection)
{
	struct consecutive_nodes *best = NULL;
	bool best_suffices = false;

	for (struct consecutive_nodes *consec = list.items;
	     consec && consec < list.items + list.count; consec++) {
		if (!consec->nodes || (best && consec->weight > best->weight)) {
			continue;
		}
		bool suffices = consec->cpus >= selection->rem_cpus &&
				selection_would_suffice(selection, consec->nodes, consec->cpus,
							consec->gres);

		if (!best || consec->weight < best->weight ||
		    (suffices ? !best_suffices || consec->cpus < best->cpus
			      : consec->cpus > best->cpus)) {
			best = consec;
			best_suffices = suffices;
		}
	}
	return best;
}

static void take_consecutive(struct node_selection *selection, struct consecutive_nodes *consec)
{
	const struct node_range *best_fit = NULL;

	for (size_t i = 0;
	     selection->wanted_nodes - selection->nodes <= 1 && i < consec->range_count; i++) {
		const struct node_avail *avail = &consec->ranges[i].set->avail;

		if (selection_would_suffice(selection, 1, avail->cpus, avail->gres) &&
		    (!best_fit || avail->cpus < best_fit->set->avail.cpus)) {
			best_fit = &consec->ranges[i];
		}
	}
	if (best_fit) {
		selection_take(selection, &best_fit->set->avail, 1);
	}
	for (size_t i = 0; !best_fit && i < consec->range_count; i++) {
		selection_take(selection, &consec->ranges[i].set->avail, consec->ranges[i].count);
	}
	consec->nodes = 0;
}

static void take_first_node(struct consecutive_list list, struct node_selection *selection)
{
	const struct node_avail *first = NULL;

	for (size_t r = 0; r < list.count; r++) {
		for (size_t i = 0; i < list.items[r].range_count; i++) {
			const struct node_avail *avail = &list.items[r].ranges[i].set->avail;

			if (selection_would_suffice(selection, 1, avail->cpus, avail->gres) &&
			    (!first || slurm_weight(avail->kind) < slurm_weight(first->kind))) {
				first = avail;
			}
		}
	}
	if (first) {
		selection_take(selection, first, 1);
	}
}

bool consecutive_select(struct consecutive_list list, struct node_selection *selection)
{
	if (selection->resources->takes_first_node && selection->max_nodes == 1) {
		take_first_node(list, selection);
	}
	for (struct consecutive_nodes *consec;
	     !selection_is_full(selection) && (consec = best_consecutive(list, selection));) {
		take_consecutive(selection, consec);
	}
	return selection_suffices(selection);
}
