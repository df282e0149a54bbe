#include "adapter/slurm/ctld/cons_tres/placement.h"

#include "adapter/slurm/ctld/cons_tres/node_classes.h"
#include "base/sort.h"

#include <string.h>

/* With more pools than this, equal ones are merged, and only the extremes of each likeness are
 * tried first. */
enum { FEW_POOLS = 24 };
/* In a job of more nodes than this, which pool is tried first makes no extreme. */
enum { FEW_NODES = 16 };

struct survey {
	struct placements *found;
	struct pools pools;
	const struct billing_weights *billing_weights;
	struct arena *arena, scratch;
	struct keyed *order; /* the pools that the job can use */
	size_t count;
	bool has_required;
	struct likenesses likenesses; /* none if there are few pools */
};

bool placement_start(struct node_selection *selection, const struct demand *demand,
		     struct pools pools, struct arena *arena)
{
	bool usable = true;

	*selection = selection_start(demand, arena);
	for (size_t i = 0; i < pools.count; i++) {
		usable = selection_require(selection, &pools.items[i].offer,
					   pools.items[i].required) &&
			 usable;
	}
	return usable;
}

static bool same_allocation(const struct allocation *a, const struct allocation *b)
{
	return a->billing == b->billing && a->nodes == b->nodes && a->cpus == b->cpus &&
	       a->mem_bytes == b->mem_bytes && a->tres_count == b->tres_count &&
	       memcmp(a->tres, b->tres, a->tres_count * sizeof *a->tres) == 0;
}

/* Gives the rate of the first that it adds, or finds there. */
static int64_t add_placements(struct placements *placements, const struct node_selection *selection,
			      const struct billing_weights *billing_weights, struct arena *arena)
{
	size_t types = 1;
	int64_t rate = 0;

	for (size_t i = 0; selection->demand->gres_count && i < selection->lot_count; i++) {
		size_t own = selection->lots[i].offer.kind->gpu_count;

		types = own > types ? own : types;
	}
	for (size_t first_gpu = 0; first_gpu < types; first_gpu++) {
		struct allocation allocation = selection_allocate(selection, first_gpu);
		size_t at = 0;

		allocation.billing = tres_billing(billing_weights, &allocation);
		rate = first_gpu ? rate : allocation.billing;
		while (at < placements->count &&
		       !same_allocation(&placements->items[at], &allocation)) {
			at++;
		}
		if (at == placements->count) {
			*ARENA_PUSH(arena, placements->items, placements->count) = allocation;
		}
	}
	return rate;
}

void placements_add(struct placements *placements, const struct node_selection *selection,
		    const struct billing_weights *billing_weights)
{
	add_placements(placements, selection, billing_weights, selection->arena);
}

/* The usable pools, the highest of KEYS first. It has one for each pool. */
static struct keyed *order_by(struct survey *survey, const int64_t *keys)
{
	struct keyed *order = arena_alloc(&survey->scratch, survey->count * sizeof *order);

	for (size_t i = 0, count = 0; i < survey->pools.count; i++) {
		if (pool_is_usable(&survey->pools.items[i])) {
			order[count++] = (struct keyed){-keys[i], &survey->pools.items[i]};
		}
	}
	sort_by_key(order, survey->count);
	return order;
}

static int64_t *new_keys(struct survey *survey)
{
	return arena_alloc(&survey->scratch, survey->pools.count * sizeof(int64_t));
}

static void take_pool(struct node_selection *selection, const struct pool *pool)
{
	selection_take(selection, &pool->offer, pool->count - pool->required);
}

/* Takes FIRST, if there is one, and then the pools in ORDER. Gives a key for the rate a node. */
static int64_t try_order(struct survey *survey, const struct demand *demand,
			 const struct pool *first, const struct keyed *order, bool backwards)
{
	struct arena_mark mark = arena_mark(&survey->scratch);
	struct pools required = survey->has_required ? survey->pools : (struct pools){0};
	struct node_selection selection;
	int64_t key = 0;

	if (placement_start(&selection, demand, required, &survey->scratch)) {
		if (first) {
			take_pool(&selection, first);
		}
		for (size_t i = 0; i < survey->count && !selection_is_full(&selection) &&
				   selection.nodes < selection.max_nodes;
		     i++) {
			const struct pool *pool = order[backwards ? survey->count - 1 - i : i].item;

			if (pool != first) {
				take_pool(&selection, pool);
			}
		}
		if (selection_suffices(&selection)) {
			int64_t rate = add_placements(survey->found, &selection,
						      survey->billing_weights, survey->arena);

			key = selection.nodes > 1
				      ? min64(rate, INT32_MAX) * INT32_MAX / selection.nodes
				      : 0;
		}
	}
	arena_rewind(&survey->scratch, mark);
	return key;
}

/* Tries each pool first. Whether the job takes several nodes, for which RATES are then keys. */
static bool try_each_first(struct survey *survey, const struct demand *demand, int64_t *rates)
{
	bool mixes = false;

	for (size_t i = 0; i < survey->count; i++) {
		const struct pool *pool = survey->order[i].item;
		int64_t key = try_order(survey, demand, pool, survey->order, false);

		rates[pool - survey->pools.items] = key;
		mixes = mixes || key > 0;
	}
	return mixes;
}

/* The rate of the job, were there any number of nodes like those of POOL and no others. */
static double rate_on_like_nodes(struct survey *survey, const struct demand *demand,
				 const struct pool *pool)
{
	struct node_selection selection = selection_start(demand, &survey->scratch);

	if (!selection_take(&selection, &pool->offer, selection.max_nodes)) {
		return 0;
	}
	struct allocation allocation = selection_allocate(&selection, 0);

	return (double)min64(tres_billing(survey->billing_weights, &allocation), INT32_MAX);
}

static void estimate_rates(struct survey *survey, const struct demand *demand, int64_t *rates)
{
	const struct likenesses *likenesses = &survey->likenesses;
	struct {
		double rate, bytes, rate_per_byte;
	} *lines = arena_alloc(&survey->scratch, likenesses->count * sizeof *lines);

	for (size_t i = 0; i < likenesses->count; i++) {
		const struct pool *least = likenesses->items[i].extremes[MIN_MEMORY];
		const struct pool *most = likenesses->items[i].extremes[MAX_MEMORY];

		lines[i].rate = rate_on_like_nodes(survey, demand, least);
		lines[i].bytes = (double)kind_usable_bytes(least->offer.kind);

		double span = (double)kind_usable_bytes(most->offer.kind) - lines[i].bytes;

		if (!demand->memory.bytes && span > 0) {
			lines[i].rate_per_byte =
				(rate_on_like_nodes(survey, demand, most) - lines[i].rate) / span;
		}
	}
	for (size_t i = 0; i < survey->count; i++) {
		const struct pool *pool = survey->order[i].item;
		size_t index = (size_t)(pool - survey->pools.items),
		       at = likenesses->of_pool[index];
		double more_bytes = (double)kind_usable_bytes(pool->offer.kind) - lines[at].bytes;

		rates[index] = (int64_t)(lines[at].rate + lines[at].rate_per_byte * more_bytes);
	}
}

/* As try_each_first, at a cost that is linear in the pools. */
static bool try_extremes_first(struct survey *survey, const struct demand *demand, int64_t *rates)
{
	bool is_wide = demand->min_nodes > FEW_NODES;
	bool mixes = try_order(survey, demand, NULL, survey->order, false) > 0 || is_wide;

	for (size_t i = 0; i < survey->likenesses.count && !is_wide; i++) {
		const struct pool *const *extremes = survey->likenesses.items[i].extremes;

		for (size_t k = 0; k < EXTREME_COUNT; k++) {
			size_t earlier = 0;

			while (extremes[earlier] != extremes[k]) {
				earlier++;
			}
			if (earlier == k &&
			    try_order(survey, demand, extremes[k], survey->order, false) > 0) {
				mixes = true;
			}
		}
	}
	if (mixes) {
		estimate_rates(survey, demand, rates);
	}
	return mixes;
}

static void try_orders(struct survey *survey, const struct demand *demand)
{
	int64_t *rates = new_keys(survey);
	bool mixes = survey->likenesses.count ? try_extremes_first(survey, demand, rates)
					      : try_each_first(survey, demand, rates);

	if (mixes && survey->count > 2) {
		const struct keyed *by_rate = order_by(survey, rates);

		try_order(survey, demand, NULL, survey->order, true);
		try_order(survey, demand, NULL, by_rate, false);
		try_order(survey, demand, NULL, by_rate, true);
	}
}

/* The nodes with most of one thing may be of several kinds, and none of them the largest. */
static void try_richest(struct survey *survey, const struct demand *demand)
{
	for (size_t by = 0; by <= demand->gres_count && !survey->found->count; by++) {
		int64_t *amounts = new_keys(survey);

		for (size_t i = 0; i < survey->pools.count; i++) {
			const struct offer *offer = &survey->pools.items[i].offer;

			amounts[i] = max64(by ? offer->devices[by - 1] : offer->cpus, 0);
		}
		survey->order = order_by(survey, amounts);
		try_orders(survey, demand);
	}
}

/* On a busy cluster a job takes what CPUs or GPUs it finds, on as many nodes as that takes. */
static int64_t widest(const struct demand *demand, int64_t usable_nodes)
{
	int64_t pieces = demand->tasks_per_node || demand->overcommits ? 1 : demand->tasks;

	for (size_t i = 0; i < demand->gres_count; i++) {
		int64_t per_job = demand->devices[i].per_job;

		if (per_job && !demand->tasks_per_node) {
			pieces = demand->tasks ? min64(pieces, per_job) : per_job;
		}
	}
	return demand->whole_nodes ? 0 : min64(min64(pieces, demand->max_nodes), usable_nodes);
}

static void try_all(struct survey *survey, const struct demand *demand, int64_t usable_nodes)
{
	struct demand other = *demand;

	try_orders(survey, demand);
	if (demand->gres_count) {
		try_richest(survey, demand);
	}
	if (!survey->found->count) {
		return;
	}
	if (demand->takes_most_nodes && demand->max_nodes > demand->min_nodes) {
		other.takes_most_nodes = false;
		try_orders(survey, &other);
	}
	other.min_nodes = widest(demand, usable_nodes);
	if (other.min_nodes > demand->min_nodes) {
		try_orders(survey, &other);
	}
}

void placements_survey(struct placements *placements, const struct demand *demand,
		       struct pools pools, const struct billing_weights *billing_weights,
		       struct arena *arena)
{
	struct survey survey = {placements, pools, billing_weights, arena, .scratch = {0}};

	for (size_t i = 0; i < pools.count; i++) {
		survey.has_required = survey.has_required || pools.items[i].required;
	}
	if (pools.count > FEW_POOLS && !survey.has_required) {
		survey.pools = pools = pools_merge(demand, pools, &survey.scratch);
	}
	int64_t *sizes = new_keys(&survey), usable_nodes = 0;

	for (size_t i = 0; i < pools.count; i++) {
		const struct pool *pool = &pools.items[i];

		if (pool_is_usable(pool)) {
			sizes[i] = max64(amount_add(pool->offer.cpus, pool->offer.devices[0]), 0);
			usable_nodes += pool->count;
			survey.count++;
		}
	}
	survey.order = order_by(&survey, sizes);
	if (survey.count > FEW_POOLS) {
		survey.likenesses = likenesses_find(demand, pools, &survey.scratch);
	}
	try_all(&survey, demand, usable_nodes);
	arena_fini(&survey.scratch);
}
