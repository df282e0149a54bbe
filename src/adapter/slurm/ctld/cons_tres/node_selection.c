#include "adapter/slurm/ctld/cons_tres/node_selection.h"

#include "base/text.h"

#include <string.h>

struct node_selection selection_start(const struct demand *demand, struct arena *arena)
{
	struct node_selection selection = {
		.demand = demand,
		.arena = arena,
		.min_nodes = demand->min_nodes,
		.max_nodes = demand->max_nodes,
		.cpus_lacking = demand->cpus,
	};
	bool counts_devices = false;

	for (size_t i = 0; i < demand->gres_count; i++) {
		selection.devices_lacking[i] = demand->devices[i].per_job;
		counts_devices = counts_devices || demand->devices[i].per_job;
	}
	if (demand->tasks && demand->tasks_per_node) {
		selection.min_nodes = max64(selection.min_nodes,
					    divide_up(demand->tasks, demand->tasks_per_node));
	}
	if (demand->tasks) {
		selection.max_nodes =
			min64(selection.max_nodes, max64(demand->tasks, selection.min_nodes));
	}
	selection.wanted_nodes =
		demand->takes_most_nodes && (!counts_devices || demand->lists_node_counts)
			? max64(demand->max_nodes, selection.min_nodes)
			: selection.min_nodes;
	selection.cpus_to_give =
		max64(max64(demand->cpus, demand_gpu_cpus(demand, demand->min_nodes)),
		      amount_multiply(demand_gpu_cpus(demand, 0), selection.wanted_nodes));
	return selection;
}

static bool lacks_resources(const struct node_selection *selection)
{
	for (size_t i = 0; i < selection->demand->gres_count; i++) {
		if (selection->devices_lacking[i] > 0) {
			return true;
		}
	}
	return selection->cpus_lacking > 0;
}

bool selection_is_full(const struct node_selection *selection)
{
	return selection->nodes >= selection->wanted_nodes && !lacks_resources(selection);
}

bool selection_suffices(const struct node_selection *selection)
{
	return selection->nodes >= selection->min_nodes &&
	       selection->nodes <= selection->max_nodes && !lacks_resources(selection);
}

bool selection_would_suffice(const struct node_selection *selection, int64_t nodes, int64_t cpus,
			     const int64_t *devices)
{
	for (size_t i = 0; i < selection->demand->gres_count; i++) {
		if (devices[i] < selection->devices_lacking[i]) {
			return false;
		}
	}
	return cpus >= selection->cpus_lacking && selection->nodes + nodes >= selection->min_nodes;
}

/* What may go on the next node, a core being kept back for each that must follow. */
static int64_t room(const struct node_selection *selection, const struct offer *offer)
{
	return selection->cpus_to_give -
	       max64(selection->min_nodes - selection->nodes - 1, 0) * offer->threads;
}

/* The CPUs that it would take of the next node, if it wants fewer than OFFER has; or else 0. */
static int64_t trimmed_cpus(const struct node_selection *selection, const struct offer *offer)
{
	const struct demand *demand = selection->demand;

	if (demand->whole_nodes || offer->cpus <= room(selection, offer)) {
		return 0;
	}
	return max64(max64(room(selection, offer), max64(demand->cpus_per_node, 1)),
		     demand_gpu_cpus(demand, 0));
}

static void take(struct node_selection *selection, const struct offer *offer, int64_t count)
{
	const struct demand *demand = selection->demand;
	int64_t cpus = offer->cpus, ceiling = offer->ceiling;
	int64_t trimmed = trimmed_cpus(selection, offer);
	struct lot *last = selection->lot_count ? &selection->lots[selection->lot_count - 1] : NULL;

	if (trimmed) {
		cpus = trimmed;
		ceiling = demand->cpus_per_gpu ? min64(cpus, ceiling) : cpus;
	}
	for (size_t i = 0; i < demand->gres_count; i++) {
		int64_t usable = offer->devices[i];

		if (demand->cpus_per_gpu && !demand->gpu_cpus_by_default &&
		    !demand->gpu_cpus_bound_tasks &&
		    text_equal(demand->devices[i].name, RESOURCE_GPU)) {
			usable = min64(usable, cpus / demand->cpus_per_gpu);
			cpus = demand->devices[i].per_job && usable ? usable * demand->cpus_per_gpu
								    : cpus;
		}
		selection->devices_lacking[i] -= usable * count;
	}
	selection->nodes += count;
	selection->cpus_lacking -= cpus * count;
	selection->cpus_to_give -= cpus * count;
	if (last && last->cpus == ceiling && memcmp(&last->offer, offer, sizeof *offer) == 0) {
		last->count += count;
	} else {
		*ARENA_PUSH(selection->arena, selection->lots, selection->lot_count) =
			(struct lot){*offer, count, ceiling};
	}
}

/* How many nodes in a row are surely wanted and fare alike, so that size costs no time. */
static int64_t stride(const struct node_selection *selection, const struct offer *offer)
{
	int64_t required = selection->min_nodes - selection->nodes - 1;
	int64_t needed = max64(selection->wanted_nodes - selection->nodes,
			       selection->cpus_lacking / offer->cpus) -
			 1;
	int64_t spare = room(selection, offer);

	needed = min64(needed, selection->max_nodes - selection->nodes - 1);
	if (selection->demand->whole_nodes) {
		return max64(needed, 1);
	}
	if (spare >= offer->cpus) {
		return max64(min64(needed, spare / offer->cpus), 1);
	}
	bool settled = spare <= selection->demand->cpus_per_node &&
		       (required <= 0 || selection->demand->cpus_per_node >= offer->threads);

	return settled ? max64(min64(needed, selection->wanted_nodes - selection->nodes - 1), 1)
		       : 1;
}

int64_t selection_take(struct node_selection *selection, const struct offer *offer, int64_t count)
{
	int64_t taken = 0;

	while (offer->cpus > 0 && taken < count && selection->nodes < selection->max_nodes &&
	       !selection_is_full(selection)) {
		if (selection->nodes + 1 == selection->max_nodes &&
		    offer->cpus < selection->cpus_lacking) {
			break;
		}
		int64_t step = min64(stride(selection, offer), count - taken);

		take(selection, offer, step);
		taken += step;
	}
	return taken;
}

bool selection_require(struct node_selection *selection, const struct offer *offer, int64_t count)
{
	for (int64_t i = 0; offer->cpus > 0 && i < count; i++) {
		take(selection, offer, 1);
	}
	return offer->cpus > 0 || count == 0;
}
