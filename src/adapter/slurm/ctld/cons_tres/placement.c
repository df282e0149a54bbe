#include "adapter/slurm/ctld/cons_tres/placement.h"

#include "adapter/slurm/ctld/cons_tres/node_classes.h"
#include "base/sort.h"

#include <string.h>

/*
 * With more sets than this, equal ones are merged, and only the extremes of each class are tried
 * first.
 */
enum { FEW_SETS = 24 };
/* For a job of more nodes than this, the set that is tried first hardly changes the price. */
enum { FEW_NODES = 16 };

struct placement_search {
	struct placements *found;
	struct node_sets sets;
	const struct billing_weights *billing_weights;
	struct arena *arena, scratch;
	struct keyed *order; /* the sets that the job can use */
	size_t count;
	bool has_required;
	struct node_classes classes; /* none if there are few sets */
};

bool placement_start(struct node_selection *selection, const struct job_resources *resources,
		     struct node_sets sets, struct arena *arena)
{
	bool usable = true;

	*selection = selection_start(resources, arena);
	for (size_t i = 0; i < sets.count; i++) {
		usable = selection_require(selection, &sets.items[i].avail,
					   sets.items[i].required) &&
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

	for (size_t i = 0; selection->resources->gres_count && i < selection->group_count; i++) {
		size_t own = selection->groups[i].avail.kind->gpu_count;

		if (own > types) {
			types = own;
		}
	}
	for (size_t first_gpu = 0; first_gpu < types; first_gpu++) {
		struct allocation allocation = selection_allocate(selection, first_gpu);
		size_t at = 0;

		allocation.billing = tres_billing(billing_weights, &allocation);
		if (!first_gpu) {
			rate = allocation.billing;
		}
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

/* The usable sets, the highest of KEYS first. It has one for each set. */
static struct keyed *order_by(struct placement_search *search, const int64_t *keys)
{
	struct keyed *order = arena_alloc(&search->scratch, search->count * sizeof *order);

	for (size_t i = 0, count = 0; i < search->sets.count; i++) {
		if (node_set_is_usable(&search->sets.items[i])) {
			order[count++] = (struct keyed){-keys[i], &search->sets.items[i]};
		}
	}
	sort_by_key(order, search->count);
	return order;
}

static int64_t *new_keys(struct placement_search *search)
{
	return arena_alloc(&search->scratch, search->sets.count * sizeof(int64_t));
}

static void take_set(struct node_selection *selection, const struct node_set *set)
{
	selection_take(selection, &set->avail, set->count - set->required);
}

/* Takes FIRST, if any, then the sets in ORDER. Gives a sort key for the rate per node. */
static int64_t try_order(struct placement_search *search, const struct job_resources *resources,
			 const struct node_set *first, const struct keyed *order, bool backwards)
{
	struct arena_mark mark = arena_mark(&search->scratch);
	struct node_sets required = search->has_required ? search->sets : (struct node_sets){0};
	struct node_selection selection;
	int64_t key = 0;

	if (placement_start(&selection, resources, required, &search->scratch)) {
		if (first) {
			take_set(&selection, first);
		}
		for (size_t i = 0; i < search->count && !selection_is_full(&selection) &&
				   selection.nodes < selection.max_nodes;
		     i++) {
			const struct node_set *set =
				order[backwards ? search->count - 1 - i : i].item;

			if (set != first) {
				take_set(&selection, set);
			}
		}
		if (selection_suffices(&selection)) {
			int64_t rate = add_placements(search->found, &selection,
						      search->billing_weights, search->arena);

			key = selection.nodes > 1
				      ? min64(rate, INT32_MAX) * INT32_MAX / selection.nodes
				      : 0;
		}
	}
	arena_rewind(&search->scratch, mark);
	return key;
}

/* Tries each set first. Whether the job takes several nodes, for which RATES are then keys. */
static bool try_each_first(struct placement_search *search, const struct job_resources *resources,
			   int64_t *rates)
{
	bool mixes = false;

	for (size_t i = 0; i < search->count; i++) {
		const struct node_set *set = search->order[i].item;
		int64_t key = try_order(search, resources, set, search->order, false);

		rates[set - search->sets.items] = key;
		mixes = mixes || key > 0;
	}
	return mixes;
}

/* The rate of the job if all its nodes were of the kind of SET. */
static double rate_on_like_nodes(struct placement_search *search,
				 const struct job_resources *resources, const struct node_set *set)
{
	struct node_selection selection = selection_start(resources, &search->scratch);

	if (!selection_take(&selection, &set->avail, selection.max_nodes)) {
		return 0;
	}
	struct allocation allocation = selection_allocate(&selection, 0);

	return (double)min64(tres_billing(search->billing_weights, &allocation), INT32_MAX);
}

static void estimate_rates(struct placement_search *search, const struct job_resources *resources,
			   int64_t *rates)
{
	const struct node_classes *classes = &search->classes;
	struct {
		double rate, bytes, rate_per_byte;
	} *lines = arena_alloc(&search->scratch, classes->count * sizeof *lines);

	for (size_t i = 0; i < classes->count; i++) {
		const struct node_set *min = classes->items[i].extremes[MIN_MEMORY];
		const struct node_set *max = classes->items[i].extremes[MAX_MEMORY];

		lines[i].rate = rate_on_like_nodes(search, resources, min);
		lines[i].bytes = (double)kind_usable_bytes(min->avail.kind);

		double span = (double)kind_usable_bytes(max->avail.kind) - lines[i].bytes;

		if (!resources->memory.bytes && span > 0) {
			lines[i].rate_per_byte =
				(rate_on_like_nodes(search, resources, max) - lines[i].rate) / span;
		}
	}
	for (size_t i = 0; i < search->count; i++) {
		const struct node_set *set = search->order[i].item;
		size_t index = (size_t)(set - search->sets.items), at = classes->of_set[index];
		double more_bytes = (double)kind_usable_bytes(set->avail.kind) - lines[at].bytes;

		rates[index] = (int64_t)(lines[at].rate + lines[at].rate_per_byte * more_bytes);
	}
}

/* As try_each_first, at a cost that is linear in the sets. */
static bool try_extremes_first(struct placement_search *search,
			       const struct job_resources *resources, int64_t *rates)
{
	bool is_wide = resources->min_nodes > FEW_NODES;
	bool mixes = try_order(search, resources, NULL, search->order, false) > 0 || is_wide;

	for (size_t i = 0; i < search->classes.count && !is_wide; i++) {
		const struct node_set *const *extremes = search->classes.items[i].extremes;

		for (size_t k = 0; k < EXTREME_COUNT; k++) {
			size_t earlier = 0;

			while (extremes[earlier] != extremes[k]) {
				earlier++;
			}
			if (earlier == k &&
			    try_order(search, resources, extremes[k], search->order, false) > 0) {
				mixes = true;
			}
		}
	}
	if (mixes) {
		estimate_rates(search, resources, rates);
	}
	return mixes;
}

static void try_orders(struct placement_search *search, const struct job_resources *resources)
{
	int64_t *rates = new_keys(search);
	bool mixes = search->classes.count ? try_extremes_first(search, resources, rates)
					   : try_each_first(search, resources, rates);

	if (mixes && search->count > 2) {
		const struct keyed *by_rate = order_by(search, rates);

		try_order(search, resources, NULL, search->order, true);
		try_order(search, resources, NULL, by_rate, false);
		try_order(search, resources, NULL, by_rate, true);
	}
}

/* The nodes with most of one thing may be of several kinds, and none of them the largest. */
static void try_largest(struct placement_search *search, const struct job_resources *resources)
{
	for (size_t by = 0; by <= resources->gres_count && !search->found->count; by++) {
		int64_t *amounts = new_keys(search);

		for (size_t i = 0; i < search->sets.count; i++) {
			const struct node_avail *avail = &search->sets.items[i].avail;

			amounts[i] = max64(by ? avail->gres[by - 1] : avail->cpus, 0);
		}
		search->order = order_by(search, amounts);
		try_orders(search, resources);
	}
}

/* On a busy cluster a job takes what CPUs or GPUs it finds, on as many nodes as that takes. */
static int64_t max_spread(const struct job_resources *resources, int64_t usable_nodes)
{
	int64_t pieces = resources->tasks_per_node || resources->overcommits ? 1 : resources->tasks;

	for (size_t i = 0; i < resources->gres_count; i++) {
		int64_t per_job = resources->gres[i].per_job;

		if (per_job && !resources->tasks_per_node) {
			pieces = resources->tasks ? min64(pieces, per_job) : per_job;
		}
	}
	return resources->whole_nodes ? 0
				      : min64(min64(pieces, resources->max_nodes), usable_nodes);
}

static void try_all(struct placement_search *search, const struct job_resources *resources,
		    int64_t usable_nodes)
{
	struct job_resources other = *resources;

	try_orders(search, resources);
	if (resources->gres_count) {
		try_largest(search, resources);
	}
	if (!search->found->count) {
		return;
	}
	if (resources->takes_max_nodes && resources->max_nodes > resources->min_nodes) {
		other.takes_max_nodes = false;
		try_orders(search, &other);
	}
	other.min_nodes = max_spread(resources, usable_nodes);
	if (other.min_nodes > resources->min_nodes) {
		try_orders(search, &other);
	}
}

void placements_find(struct placements *placements, const struct job_resources *resources,
		     struct node_sets sets, const struct billing_weights *billing_weights,
		     struct arena *arena)
{
	struct placement_search search = {placements, sets, billing_weights, arena, .scratch = {0}};

	for (size_t i = 0; i < sets.count; i++) {
		search.has_required = search.has_required || sets.items[i].required;
	}
	if (sets.count > FEW_SETS && !search.has_required) {
		search.sets = sets = node_sets_merge(resources, sets, &search.scratch);
	}
	int64_t *sizes = new_keys(&search), usable_nodes = 0;

	for (size_t i = 0; i < sets.count; i++) {
		const struct node_set *set = &sets.items[i];

		if (node_set_is_usable(set)) {
			sizes[i] = max64(amount_add(set->avail.cpus, set->avail.gres[0]), 0);
			usable_nodes += set->count;
			search.count++;
		}
	}
	search.order = order_by(&search, sizes);
	if (search.count > FEW_SETS) {
		search.classes = node_classes_find(resources, sets, &search.scratch);
	}
	try_all(&search, resources, usable_nodes);
	arena_fini(&search.scratch);
}
