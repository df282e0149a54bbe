#include "adapter/slurm/ctld/cons_tres/consecutive_nodes.h"

#include "base/text.h"

int64_t slurm_weight(const struct node_kind *kind)
{
	return max64(amount_parse(native_get(kind->native, "Weight")), 0);
}

/* The lightest go first; among equals, those that have most of the GPUs asked for. */
static int64_t weight_of(const struct demand *demand, const struct pool *pool)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];
		int64_t asked = device->per_node ? device->per_node : device->per_job;

		if (text_equal(device->name, RESOURCE_GPU)) {
			gpus += demand->whole_nodes ? pool->offer.devices[i]
						    : min64(pool->offer.devices[i], asked);
		}
	}
	return amount_subtract(amount_multiply(slurm_weight(pool->offer.kind), 256),
			       min64(gpus, 255));
}

void runs_add(struct runs *runs, const struct node_selection *selection, struct stretch stretch,
	      bool adjoins)
{
	struct arena *arena = selection->arena;
	int64_t weight = weight_of(selection->demand, stretch.pool);

	if (!adjoins || !runs->count || runs->items[runs->count - 1].weight != weight) {
		ARENA_PUSH(arena, runs->items, runs->count)->weight = weight;
	}
	struct run *run = &runs->items[runs->count - 1];

	*ARENA_PUSH(arena, run->stretches, run->stretch_count) = stretch;
	run->nodes += stretch.count;
	run->cpus += stretch.count * stretch.pool->offer.cpus;
	for (size_t i = 0; i < selection->demand->gres_count; i++) {
		run->devices[i] =
			amount_add(run->devices[i],
				   amount_multiply(stretch.count, stretch.pool->offer.devices[i]));
	}
}

/* The smallest that is enough, or else the largest. */
static struct run *best_run(struct runs runs, const struct node_selection *selection)
{
	struct run *best = NULL;
	bool best_suffices = false;

	for (struct run *run = runs.items; run && run < runs.items + runs.count; run++) {
		if (!run->nodes || (best && run->weight > best->weight)) {
			continue;
		}
		bool suffices =
			run->cpus >= selection->cpus_lacking &&
			selection_would_suffice(selection, run->nodes, run->cpus, run->devices);

		if (!best || run->weight < best->weight ||
		    (suffices ? !best_suffices || run->cpus < best->cpus
			      : run->cpus > best->cpus)) {
			best = run;
			best_suffices = suffices;
		}
	}
	return best;
}

static void take_run(struct node_selection *selection, struct run *run)
{
	const struct stretch *snug = NULL;

	for (size_t i = 0;
	     selection->wanted_nodes - selection->nodes <= 1 && i < run->stretch_count; i++) {
		const struct offer *offer = &run->stretches[i].pool->offer;

		if (selection_would_suffice(selection, 1, offer->cpus, offer->devices) &&
		    (!snug || offer->cpus < snug->pool->offer.cpus)) {
			snug = &run->stretches[i];
		}
	}
	if (snug) {
		selection_take(selection, &snug->pool->offer, 1);
	}
	for (size_t i = 0; !snug && i < run->stretch_count; i++) {
		selection_take(selection, &run->stretches[i].pool->offer, run->stretches[i].count);
	}
	run->nodes = 0;
}

static void take_first_node(struct runs runs, struct node_selection *selection)
{
	const struct offer *first = NULL;

	for (size_t r = 0; r < runs.count; r++) {
		for (size_t i = 0; i < runs.items[r].stretch_count; i++) {
			const struct offer *offer = &runs.items[r].stretches[i].pool->offer;

			if (selection_would_suffice(selection, 1, offer->cpus, offer->devices) &&
			    (!first || slurm_weight(offer->kind) < slurm_weight(first->kind))) {
				first = offer;
			}
		}
	}
	if (first) {
		selection_take(selection, first, 1);
	}
}

bool runs_fill(struct runs runs, struct node_selection *selection)
{
	if (selection->demand->takes_first_node && selection->max_nodes == 1) {
		take_first_node(runs, selection);
	}
	for (struct run *run; !selection_is_full(selection) && (run = best_run(runs, selection));) {
		take_run(selection, run);
	}
	return selection_suffices(selection);
}
