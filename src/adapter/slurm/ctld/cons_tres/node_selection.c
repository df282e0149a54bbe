#include "adapter/slurm/ctld/cons_tres/node_selection.h"

#include "base/text.h"

#include <string.h>

struct node_selection selection_start(const struct job_resources *resources, struct arena *arena)
{
	struct node_selection selection = {
		.resources = resources,
		.arena = arena,
		.min_nodes = resources->min_nodes,
		.max_nodes = resources->max_nodes,
		.rem_cpus = resources->cpus,
	};
	bool counts_gres = false;

	for (size_t i = 0; i < resources->gres_count; i++) {
		selection.rem_gres[i] = resources->gres[i].per_job;
		counts_gres = counts_gres || resources->gres[i].per_job;
	}
	/* The search for one node skips this, so a whole node may do for more (_get_one_res). */
	if (resources->tasks && resources->tasks_per_node &&
	    !(resources->takes_first_node && resources->max_nodes == 1)) {
		selection.min_nodes = max64(selection.min_nodes,
					    divide_up(resources->tasks, resources->tasks_per_node));
	}
	if (resources->tasks) {
		selection.max_nodes =
			min64(selection.max_nodes, max64(resources->tasks, selection.min_nodes));
	}
	selection.wanted_nodes =
		resources->takes_max_nodes && (!counts_gres || resources->lists_node_counts)
			? max64(resources->max_nodes, selection.min_nodes)
			: selection.min_nodes;
	selection.rem_max_cpus =
		max64(max64(resources->cpus, resources_gpu_cpus(resources, resources->min_nodes)),
		      amount_multiply(resources_gpu_cpus(resources, 0), selection.wanted_nodes));
	return selection;
}

static bool lacks_resources(const struct node_selection *selection)
{
	for (size_t i = 0; i < selection->resources->gres_count; i++) {
		if (selection->rem_gres[i] > 0) {
			return true;
		}
	}
	return selection->rem_cpus > 0;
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
			     const int64_t *gres)
{
	for (size_t i = 0; i < selection->resources->gres_count; i++) {
		if (gres[i] < selection->rem_gres[i]) {
			return false;
		}
	}
	return cpus >= selection->rem_cpus && selection->nodes + nodes >= selection->min_nodes;
}

/* The CPUs that the next node may give. One core is kept for each node that must follow. */
static int64_t room(const struct node_selection *selection, const struct node_avail *avail)
{
	return selection->rem_max_cpus -
	       max64(selection->min_nodes - selection->nodes - 1, 0) * avail->threads;
}

/* The CPUs that it would take of the next node, if it wants fewer than AVAIL has; or else 0. */
static int64_t trimmed_cpus(const struct node_selection *selection, const struct node_avail *avail)
{
	const struct job_resources *resources = selection->resources;

	if (resources->whole_nodes || avail->cpus <= room(selection, avail)) {
		return 0;
	}
	return max64(max64(room(selection, avail), max64(resources->cpus_per_node, 1)),
		     resources_gpu_cpus(resources, 0));
}

static void take(struct node_selection *selection, const struct node_avail *avail, int64_t count)
{
	const struct job_resources *resources = selection->resources;
	int64_t cpus = avail->cpus, max_cpus = avail->max_cpus;
	int64_t trimmed = trimmed_cpus(selection, avail);
	struct selected_nodes *last =
		selection->group_count ? &selection->groups[selection->group_count - 1] : NULL;

	if (trimmed) {
		cpus = trimmed;
		max_cpus = resources->cpus_per_gpu ? min64(cpus, max_cpus) : cpus;
	}
	for (size_t i = 0; i < resources->gres_count; i++) {
		int64_t usable = avail->gres[i];

		if (resources->cpus_per_gpu && !resources->gpu_cpus_by_default &&
		    !resources->gpu_cpus_bound_tasks &&
		    text_equal(resources->gres[i].name, RESOURCE_GPU)) {
			usable = min64(usable, cpus / resources->cpus_per_gpu);
			if (resources->gres[i].per_job && usable) {
				cpus = usable * resources->cpus_per_gpu;
			}
		}
		selection->rem_gres[i] -= usable * count;
	}
	selection->nodes += count;
	selection->rem_cpus -= cpus * count;
	selection->rem_max_cpus -= cpus * count;
	if (last && last->cpus == max_cpus && memcmp(&last->avail, avail, sizeof *avail) == 0) {
		last->count += count;
	} else {
		*ARENA_PUSH(selection->arena, selection->groups, selection->group_count) =
			(struct selected_nodes){*avail, count, max_cpus};
	}
}

/* How many such nodes can be taken in one step, so that a large job is quick to check. */
static int64_t stride(const struct node_selection *selection, const struct node_avail *avail)
{
	int64_t required = selection->min_nodes - selection->nodes - 1;
	int64_t needed = max64(selection->wanted_nodes - selection->nodes,
			       selection->rem_cpus / avail->cpus) -
			 1;
	int64_t spare = room(selection, avail);

	needed = min64(needed, selection->max_nodes - selection->nodes - 1);
	if (selection->resources->whole_nodes) {
		return max64(needed, 1);
	}
	if (spare >= avail->cpus) {
		return max64(min64(needed, spare / avail->cpus), 1);
	}
	bool settled = spare <= selection->resources->cpus_per_node &&
		       (required <= 0 || selection->resources->cpus_per_node >= avail->threads);

	return settled ? max64(min64(needed, selection->wanted_nodes - selection->nodes - 1), 1)
		       : 1;
}

int64_t selection_take(struct node_selection *selection, const struct node_avail *avail,
		       int64_t count)
{
	int64_t taken = 0;

	while (avail->cpus > 0 && taken < count && selection->nodes < selection->max_nodes &&
	       !selection_is_full(selection)) {
		if (selection->nodes + 1 == selection->max_nodes &&
		    avail->cpus < selection->rem_cpus) {
			break;
		}
		int64_t step = min64(stride(selection, avail), count - taken);

		take(selection, avail, step);
		taken += step;
	}
	return taken;
}

bool selection_require(struct node_selection *selection, const struct node_avail *avail,
		       int64_t count)
{
	for (int64_t i = 0; avail->cpus > 0 && i < count; i++) {
		take(selection, avail, 1);
	}
	return avail->cpus > 0 || count == 0;
}
