#include "check/placement.h"

#include <stdlib.h>
#include <string.h>

struct ranked {
	const struct pool *pool;
	double key;
};

struct survey {
	struct placements *found;
	struct pools pools;
	const struct tariff *tariff;
	struct arena *arena;
	struct ranked *order; /* the pools that the job can use */
	size_t count;
};

bool placement_start(struct filling *filling, const struct demand *demand, struct pools pools,
		     struct arena *arena)
{
	bool usable = true;

	*filling = filling_start(demand, arena);
	for (size_t i = 0; i < pools.count; i++) {
		usable = filling_require(filling, &pools.items[i].offer, pools.items[i].required) &&
			 usable;
	}
	return usable;
}

static bool same_allocation(const struct allocation *a, const struct allocation *b)
{
	return a->billing == b->billing && a->nodes == b->nodes && a->cpus == b->cpus &&
	       a->mem_bytes == b->mem_bytes && a->holding_count == b->holding_count &&
	       memcmp(a->holdings, b->holdings, a->holding_count * sizeof *a->holdings) == 0;
}

void placements_add(struct placements *placements, const struct filling *filling,
		    const struct tariff *tariff)
{
	size_t types = 1;

	for (size_t i = 0; filling->demand->device_count && i < filling->lot_count; i++) {
		size_t own = filling->lots[i].offer.kind->gpu_count;

		types = own > types ? own : types;
	}
	for (size_t first_gpu = 0; first_gpu < types; first_gpu++) {
		struct allocation allocation = filling_allocate(filling, first_gpu);
		size_t at = 0;

		allocation.billing = tariff_rate(tariff, &allocation);
		while (at < placements->count &&
		       !same_allocation(&placements->items[at], &allocation)) {
			at++;
		}
		if (at == placements->count) {
			*ARENA_PUSH(filling->arena, placements->items, placements->count) =
				allocation;
		}
	}
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->key != b->key) {
		return a->key > b->key ? -1 : 1;
	}
	return a->pool < b->pool ? -1 : a->pool > b->pool;
}

static void take_pool(struct filling *filling, const struct pool *pool)
{
	filling_take(filling, &pool->offer, pool->count - pool->required);
}

/* Takes FIRST, if there is one, and then the pools in order. Gives the rate for each node. */
static double try_order(struct survey *survey, const struct demand *demand,
			const struct pool *first, bool backwards)
{
	struct filling filling;

	if (!placement_start(&filling, demand, survey->pools, survey->arena)) {
		return 0;
	}
	if (first) {
		take_pool(&filling, first);
	}
	for (size_t i = 0; i < survey->count && !filling_is_full(&filling); i++) {
		const struct pool *pool = survey->order[backwards ? survey->count - 1 - i : i].pool;

		if (pool != first) {
			take_pool(&filling, pool);
		}
	}
	if (!filling_suffices(&filling)) {
		return 0;
	}
	placements_add(survey->found, &filling, survey->tariff);
	if (filling.nodes == 1) {
		return 0;
	}
	struct allocation allocation = filling_allocate(&filling, 0);

	return (double)tariff_rate(survey->tariff, &allocation) / (double)filling.nodes;
}

static void try_orders(struct survey *survey, const struct demand *demand)
{
	struct ranked *by_size = survey->order;
	struct ranked *by_rate = arena_alloc(survey->arena, survey->count * sizeof *by_rate);
	bool mixes = false;

	for (size_t i = 0; i < survey->count; i++) {
		by_rate[i].pool = by_size[i].pool;
		by_rate[i].key = try_order(survey, demand, by_size[i].pool, false);
		mixes = mixes || by_rate[i].key > 0;
	}
	if (mixes && survey->count > 2) {
		try_order(survey, demand, NULL, true);
		qsort(by_rate, survey->count, sizeof *by_rate, compare_ranked);
		survey->order = by_rate;
		try_order(survey, demand, NULL, false);
		try_order(survey, demand, NULL, true);
		survey->order = by_size;
	}
}

/* The nodes with most of one thing may be of several kinds, and none of them the largest. */
static void try_richest(struct survey *survey, const struct demand *demand)
{
	for (size_t by = 0; by <= demand->device_count && !survey->found->count; by++) {
		for (size_t i = 0; i < survey->count; i++) {
			const struct offer *offer = &survey->order[i].pool->offer;

			survey->order[i].key = (double)(by ? offer->devices[by - 1] : offer->cpus);
		}
		qsort(survey->order, survey->count, sizeof *survey->order, compare_ranked);
		try_orders(survey, demand);
	}
}

/* On a busy cluster a job takes what CPUs or GPUs it finds, on as many nodes as that takes. */
static int64_t widest(const struct demand *demand, int64_t usable_nodes)
{
	int64_t pieces = demand->tasks_per_node || demand->overcommits ? 1 : demand->tasks;

	for (size_t i = 0; i < demand->device_count; i++) {
		int64_t per_job = demand->devices[i].per_job;

		if (per_job && !demand->tasks_per_node) {
			pieces = demand->tasks ? min64(pieces, per_job) : per_job;
		}
	}
	return demand->whole_nodes ? 0 : min64(min64(pieces, demand->max_nodes), usable_nodes);
}

void placements_survey(struct placements *placements, const struct demand *demand,
		       struct pools pools, const struct tariff *tariff, struct arena *arena)
{
	struct survey survey = {placements, pools, tariff, arena,
				.order = arena_alloc(arena, pools.count * sizeof *survey.order)};
	struct demand *other = arena_copy(arena, demand, sizeof *demand);
	int64_t usable_nodes = 0;

	for (size_t i = 0; i < pools.count; i++) {
		const struct pool *pool = &pools.items[i];

		if (pool->offer.cpus > 0 && pool->count > 0) {
			survey.order[survey.count++] = (struct ranked){
				pool, (double)(pool->offer.cpus + pool->offer.devices[0])};
			usable_nodes += pool->count;
		}
	}
	qsort(survey.order, survey.count, sizeof *survey.order, compare_ranked);
	try_orders(&survey, demand);
	if (demand->device_count) {
		try_richest(&survey, demand);
	}
	if (!placements->count) {
		return;
	}
	if (demand->takes_most_nodes && demand->max_nodes > demand->min_nodes) {
		other->takes_most_nodes = false;
		try_orders(&survey, other);
	}
	other->min_nodes = widest(demand, usable_nodes);
	if (other->min_nodes > demand->min_nodes) {
		try_orders(&survey, other);
	}
}
