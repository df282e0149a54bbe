/* The ways to make one part of a job run: in another place, on another GPU, or at another size. */
#include "advice/variant.h"

#include "advice/destinations.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RESIZES = 6 };

struct fix_search {
	const struct variation *variation;
	struct arena *arena;
	struct queue_nodes_list queues;
	const struct queue *own_queue;
	bool lacks_room; /* as it is, for want of memory or of large enough nodes */
};

static int compare_variants(const void *left, const void *right)
{
	const struct ranked_variant *a = left, *b = right;
	double x = a->variant.distance * 4 + a->penalty, y = b->variant.distance * 4 + b->penalty;

	if ((a->variant.distance == 0) != (b->variant.distance == 0)) {
		return a->variant.distance == 0 ? -1 : 1;
	}
	if (a->variant.distance == 0 && a->is_last_resort != b->is_last_resort) {
		return a->is_last_resort - b->is_last_resort;
	}
	if (x != y) {
		return x < y ? -1 : 1;
	}
	int64_t p = a->variant.result.cost.max_msu, q = b->variant.result.cost.max_msu;

	if (p != q || a->nodes != b->nodes) {
		return (p != q ? p < q : a->nodes > b->nodes) ? -1 : 1;
	}
	return (a->order > b->order) - (a->order < b->order);
}

/* Those of the queue that VARIANT goes to; NULL if it has none. */
static const struct queue_nodes *nodes_of(const struct fix_search *search,
					  const struct variant *variant)
{
	const struct queue_list *queues = search->variation->checker->facts.queues;
	const char *name = variant->result.queue;
	const struct queue *queue = name ? queue_find(queues, name) : NULL;

	return queue ? &search->queues.items[queue - queues->items] : NULL;
}

/* Whether the job is moved from an ordinary place to one that is not for jobs like it. */
static bool is_last_resort(const struct fix_search *search, const struct variant *variant)
{
	const struct check_result *old = &search->variation->origin.result, *new = &variant->result;
	const struct queue_nodes *nodes = nodes_of(search, variant);
	bool moves = nodes && !text_equal(old->queue, new->queue);
	bool was_special = name_is_special(old->qos) ||
			   (search->own_queue && queue_is_special(search->own_queue));

	if (moves && ((nodes->is_big_memory && !search->lacks_room) ||
		      (queue_is_special(nodes->queue) && !was_special) ||
		      check_result_find(new, RULE_NO_GPU))) {
		return true;
	}
	return (!text_equal(old->qos, new->qos) && name_is_special(new->qos) && !was_special) ||
	       (new->preemptible && !old->preemptible && !was_special &&
		(moves || !text_equal(old->qos, new->qos)));
}

static double penalty_of(const struct variation *variation, const struct variant *variant)
{
	const struct variant *origin = &variation->origin;
	const struct request *old = &origin->request, *new = &variant->request;
	const struct queue *queue = queue_find(variation->checker->facts.queues, new->queue);
	bool moves = !text_equal(old->queue, new->queue);
	double penalty = (text_equal(old->qos, new->qos) ? 0 : 1) + (moves ? 1.2 : 0) +
			 (text_equal(old->account, new->account) ? 0 : 2.5);

	penalty += moves && queue && !queue->is_default ? 0.1 : 0;
	penalty += queue && !queue->starts_jobs ? 20 : 0;
	penalty += variant->result.hits_known_bug ? 10 : 0;
	penalty += check_result_find(&variant->result, RULE_BUDGET_RESERVED) ? 4 : 0;
	penalty += check_result_find(&variant->result, RULE_UNPUBLISHED) ? 3 : 0;
	penalty += variant->result.preemptible && !origin->result.preemptible ? 2 : 0;
	penalty += check_result_find(&variant->result, RULE_NO_GPU) && moves ? 6 : 0;
	return penalty + (gpu_is_slice(new->gpus.type) && !gpu_is_slice(old->gpus.type) ? 6 : 0);
}

static struct ranked_variant rank_variant(const struct fix_search *search, struct variant variant,
					  double extra)
{
	const struct queue_nodes *nodes = nodes_of(search, &variant);
	bool is_last = is_last_resort(search, &variant);

	return (struct ranked_variant){
		variant, is_last, penalty_of(search->variation, &variant) + extra + 3 * is_last,
		.nodes = nodes ? nodes->nodes : 0};
}

static void add_variant(struct variants *variants, const struct fix_search *search,
			struct ranked_variant ranked)
{
	if (ranked.variant.script) {
		ranked.order = variants->count;
		*ARENA_PUSH(search->arena, variants->items, variants->count) = ranked;
	}
}

/* If a queue's hardware is unpublished, there is no reason to think that the job fits it. */
static bool is_offered(const struct fix_search *search, const struct destination *place)
{
	const struct queue_nodes *nodes = place->nodes;

	return place->has_account_qos &&
	       (nodes->queue == search->own_queue ||
		(facts_published(&search->variation->checker->facts) ? nodes->kinds > 0
								     : nodes->queue->starts_jobs));
}

/* Only what is needed to sort it is kept; recall checks it again. */
static struct ranked_variant try_place(const struct fix_search *search,
				       const struct destination *place, bool *fits_no_node)
{
	const struct variation *variation = search->variation;
	const struct queue *queue = place->nodes->queue;
	struct request request = variation->origin.request;
	struct arena_mark mark = arena_mark(search->arena);

	if (queue != search->own_queue || strchr(text_or(request.queue, ""), ',')) {
		request.queue = queue->name;
	}
	request_set_account_qos(&request, variation->checker, &place->route);

	struct ranked_variant ranked = rank_variant(search, variant_try(variation, &request), 0);
	struct variant *variant = &ranked.variant;

	*fits_no_node = check_result_find(&variant->result, RULE_NO_SUCH_NODE) &&
			!check_result_find(&variant->result, RULE_SIZE_LIMIT);
	*variant = (struct variant){
		request,
		variant->script ? "" : NULL,
		{.cost.max_msu = variant->result.cost.max_msu, .queue = queue->name},
		variant->distance};
	arena_rewind(search->arena, mark);
	return ranked;
}

static struct ranked_variant recall(const struct fix_search *search, struct ranked_variant ranked)
{
	ranked.variant = variant_try(search->variation, &ranked.variant.request);
	return ranked;
}

/* The job as it is, in other queues and under other accounts and QOS; the best first. */
static struct variants try_places(const struct fix_search *search)
{
	const struct checker *checker = search->variation->checker;
	struct effort effort = effort_start(checker, false);
	struct destination_list places = destinations_find(
		checker, search->queues,
		&(struct destination_search){&search->variation->origin.request, search->own_queue,
					     effort, .keeps_names = false});
	size_t *running = arena_alloc(search->arena, search->queues.count * sizeof *running);
	bool *runs_in_own_account = arena_alloc(search->arena, search->queues.count);
	struct variants variants = {0};

	for (size_t i = 0; i < places.count && effort.left > 0; i++) {
		const struct destination *place = &places.items[i];
		size_t *here = &running[place->nodes->index];
		bool fits_no_node;

		if (*here >= MAX_MOVES || !is_offered(search, place) ||
		    (place->account_rank && runs_in_own_account[place->nodes->index])) {
			continue;
		}
		struct ranked_variant ranked = try_place(search, place, &fits_no_node);

		effort_spend(&effort, place->nodes);
		add_variant(&variants, search, ranked);
		if (ranked.variant.distance == 0 && !ranked.is_last_resort) {
			(*here)++;
			runs_in_own_account[place->nodes->index] |=
				!place->account_rank && !search->variation->within_budget;
		}
		/* No account or QOS makes a node larger, so one try in another queue will do. */
		if (fits_no_node && place->nodes->queue != search->own_queue) {
			*here = MAX_MOVES;
		}
	}
	ARENA_SORT(variants.items, variants.count, compare_variants);
	return variants;
}

/* The costliest other type of GPU that runs is taken to be the nearest, if it costs no more. */
static bool is_nearer_gpu(const struct variant *one, const struct variant *other, struct cost asked)
{
	int64_t cost = one->result.cost.max_msu, other_cost = other->result.cost.max_msu;
	int64_t max = asked.known ? asked.max_msu : 0;

	if (gpu_is_slice(one->request.gpus.type) != gpu_is_slice(other->request.gpus.type)) {
		return gpu_is_slice(other->request.gpus.type);
	}
	return max64(cost, other_cost) <= max ? cost > other_cost : cost < other_cost;
}

static void try_gpu_types(struct variants *found, const struct fix_search *search,
			  const struct variant *start)
{
	const struct variation *variation = search->variation;
	struct words types = queue_gpu_types(variation->checker, start->result.queue);
	struct variant best = {0};

	for (size_t i = 0; i < types.count && start->request.gpus.count; i++) {
		struct request request = start->request;
		struct arena_mark mark = arena_mark(search->arena);

		request.gpus.type = types.items[i];

		struct variant variant = variant_try(variation, &request);

		if (variant.distance == 0 &&
		    (!best.script || is_nearer_gpu(&variant, &best, start->result.cost))) {
			best = variant;
		} else {
			arena_rewind(search->arena, mark);
		}
	}
	add_variant(found, search, rank_variant(search, best, 0));
}

static bool keeps_gpu(const struct variant *start, const struct variant *variant)
{
	return variant->request.gpus.count || !start->request.gpus.count;
}

static void add_resized(struct variants *found, const struct fix_search *search,
			struct variant variant)
{
	add_variant(found, search,
		    rank_variant(search, variant,
				 4 * variant_loss(search->variation, &variant.request)));
}

/* True if a size is found that runs, and that still has a GPU if START has one. */
static bool try_resize(struct variants *found, const struct fix_search *search,
		       const struct variant *start)
{
	const struct variation *variation = search->variation;
	struct arena_mark mark = arena_mark(search->arena);
	struct variant nearest = variant_resize(variation, *start, false);

	if (nearest.distance > 0) {
		arena_rewind(search->arena, mark);
		return false;
	}
	add_resized(found, search, nearest);
	if (nearest.request.wall_s != start->request.wall_s && start == &variation->origin) {
		struct variant as_long = variant_resize(variation, *start, true);

		if (as_long.distance == 0 && keeps_gpu(start, &as_long)) {
			add_resized(found, search, as_long);
			return true;
		}
	}
	return keeps_gpu(start, &nearest);
}

static void append(struct variants *to, struct variants from, size_t max, struct arena *arena)
{
	for (size_t i = 0; i < from.count && i < max && from.items[i].variant.distance == 0; i++) {
		*ARENA_PUSH(arena, to->items, to->count) = from.items[i];
	}
}

static bool lacks_room(const struct check_result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR &&
		    (finding_is(finding, RULE_NO_SUCH_NODE) ||
		     text_equal(finding->overage.resource, RESOURCE_MEMORY))) {
			return true;
		}
	}
	return false;
}

/* Whether the last of SMALLER gets no more of what was asked for than a simpler one. */
static bool gains_nothing(const struct variation *variation, struct variants smaller)
{
	const struct ranked_variant *last = &smaller.items[smaller.count - 1];
	double loss = variant_loss(variation, &last->variant.request);

	for (const struct ranked_variant *other = smaller.items; other < last; other++) {
		if (variant_loss(variation, &other->variant.request) == loss &&
		    other->penalty <= last->penalty &&
		    other->is_last_resort <= last->is_last_resort) {
			return true;
		}
	}
	return false;
}

/* Adds to GPUS and SMALLER what runs in PLACES once the job is changed too. */
static void try_changed_elsewhere(const struct fix_search *search, struct variants places,
				  size_t resized, struct variants *gpus, struct variants *smaller)
{
	const struct variation *variation = search->variation;

	for (size_t i = 0, tried = 0; i < places.count && tried < MAX_RESIZES && resized < 2; i++) {
		const struct variant *place = &places.items[i].variant;
		const struct queue_nodes *nodes = nodes_of(search, place);

		/* One way to do without a GPU is enough. */
		if (place->distance == 0 ||
		    (smaller->count && place->request.gpus.count && !(nodes && nodes->gpu_kinds))) {
			continue;
		}
		tried++;
		if (resized && place->distance >= variation->origin.distance) {
			continue;
		}
		struct variant start = recall(search, places.items[i]).variant;

		if (text_equal(start.script, variation->script)) {
			continue;
		}
		if (!gpus->count) {
			try_gpu_types(gpus, search, &start);
		}
		size_t before = smaller->count;
		bool found = try_resize(smaller, search, &start);

		if (smaller->count > before && gains_nothing(variation, *smaller)) {
			smaller->count--;
		} else {
			resized += found;
		}
	}
}

struct variants variants_search(struct variation *variation)
{
	const struct checker *checker = variation->checker;
	struct fix_search search = {
		.variation = variation,
		.arena = checker->arena,
		.queues = queue_nodes_read(checker),
		.own_queue = queue_find(checker->facts.queues, variation->origin.request.queue),
		.lacks_room = lacks_room(&variation->origin.result),
	};
	struct variants places = try_places(&search), found = {0}, gpus = {0}, smaller = {0};

	append(&found, places, MAX_MOVES, search.arena);
	for (size_t i = 0; i < found.count; i++) {
		found.items[i] = recall(&search, found.items[i]);
	}
	try_gpu_types(&gpus, &search, &variation->origin);
	/* Left open, it could be the costliest; to name one that runs is the better fix. */
	variation->keeps_gpu_type = gpus.count > 0;

	bool resized = try_resize(&smaller, &search, &variation->origin);

	if (!found.count || (found.items->is_last_resort && !resized)) {
		try_changed_elsewhere(&search, places, resized, &gpus, &smaller);
	}
	ARENA_SORT(smaller.items, smaller.count, compare_variants);
	/* A slice of a GPU comes after less of a whole one. */
	bool slice = gpus.count && gpu_is_slice(gpus.items->variant.request.gpus.type);

	append(&found, slice ? smaller : gpus, MAX_MOVES, search.arena);
	append(&found, slice ? gpus : smaller, MAX_FIXES, search.arena);
	return found;
}
