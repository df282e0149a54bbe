/*
 * The nearest request that runs: shrink it toward the limits that it breaks, then restore what
 * fits.
 */
#include "advice/variant.h"
#include "base/text.h"

enum { MAX_STEPS = 12 };

#define NO_STEP 1e9 /* a score that any step beats */

static const enum field amounts[] = {FIELD_TIME,  FIELD_GPUS,		FIELD_MEMORY, FIELD_CPUS,
				     FIELD_TASKS, FIELD_TASKS_PER_NODE, FIELD_NODES,  FIELD_ARRAY};

struct resize_search {
	const struct variation *variation;
	bool keep_time;
	struct variant here, best; /* where it stands, and the best step from there so far */
	double best_score;
};

/* Counts that must agree are kept so: no more nodes than tasks or GPUs. */
static void settle(struct request *request)
{
	int64_t max = request->tasks ? request->tasks : INT64_MAX;

	if (request->gpus.count && request->gpus.per == GPUS_PER_JOB) {
		max = min64(max, request->gpus.count);
	}
	if (request->tasks) {
		request->tasks_per_node = min64(request->tasks_per_node, request->tasks);
	}
	request->nodes = min64(request->nodes, max);
	request->max_nodes = min64(request->max_nodes, max);
	if (request->max_nodes <= request->nodes) {
		request->max_nodes = 0;
	}
}

static void consider(struct resize_search *search, struct request request)
{
	struct arena *arena = search->variation->checker->arena;
	struct arena_mark mark = arena_mark(arena);

	settle(&request);

	struct variant variant = variant_try(search->variation, &request);
	double score = variant.distance + 0.9 * variant_loss(search->variation, &request);

	if (variant.distance < search->here.distance - 1e-9 && score < search->best_score) {
		search->best = variant;
		search->best_score = score;
	} else {
		arena_rewind(arena, mark);
	}
}

static void consider_amount(struct resize_search *search, enum field field, int64_t amount)
{
	struct request request = search->here.request;

	if (amount != request_amount(&request, field) &&
	    !(field == FIELD_TIME && search->keep_time)) {
		request_set_amount(&request, field, amount, search->variation->checker->arena);
		consider(search, request);
	}
}

static int64_t scale(int64_t amount, const struct overage *overage, enum field field)
{
	int64_t step = field_step(field), steps = amount / step;
	double scaled = (double)steps * (double)overage->allowed / (double)max64(overage->asked, 1);

	/* A minimum is met from above. */
	return max64((int64_t)(scaled + (overage->allowed > overage->asked ? 0.999999 : 1e-6)), 1) *
	       step;
}

static void consider_time(struct resize_search *search, const struct overage *overage)
{
	int64_t wall_s = limit_or(search->here.result.wall_s, 365 * DAY_S);

	if (text_equal(overage->resource, RESOURCE_WALL) && overage->asked == INT64_MAX) {
		consider_amount(search, FIELD_TIME, max64(overage->allowed, MINUTE_S));
	} else {
		consider_amount(search, FIELD_TIME,
				overage->asked == INT64_MAX ? wall_s
							    : scale(wall_s, overage, FIELD_TIME));
	}
	if (overage->asked == INT64_MAX) {
		consider_amount(search, FIELD_TIME, HOUR_S);
	}
}

static void consider_array(struct resize_search *search, const struct overage *overage)
{
	struct arena *arena = search->variation->checker->arena;
	struct request request = search->here.request;
	int64_t tasks = request_amount(&request, FIELD_ARRAY);

	if (overage->scope != SCOPE_JOB) {
		consider_amount(search, FIELD_ARRAY, scale(tasks, overage, FIELD_ARRAY));
		return;
	}
	/* It is the indexes that are too high. */
	request.array = text_or(indexes_cut(request.array, tasks, overage->allowed, arena),
				indexes_cut("0-9999999999", tasks, overage->allowed, arena));
	consider(search, request);
}

/* The same tasks, on as many nodes as they need. */
static void consider_layouts(struct resize_search *search, const struct overage *overage)
{
	struct request request = search->here.request;

	if (request.max_nodes) {
		request.max_nodes =
			text_equal(overage->resource, RESOURCE_NODE) ? overage->allowed : 0;
		consider(search, request);
		request = search->here.request;
	}
	if (request.tasks && (request.nodes || request.tasks_per_node)) {
		request.nodes = request.max_nodes = request.tasks_per_node = 0;
		consider(search, request);
		request = search->here.request;
	}
	if (request.nodes > 1 && overage->resource) { /* fewer nodes, each as before */
		int64_t nodes = scale(request.nodes, overage, FIELD_NODES);

		request.tasks = request.tasks ? max64(request.tasks * nodes / request.nodes, 1) : 0;
		if (request.gpus.count && request.gpus.per == GPUS_PER_JOB) {
			request.gpus.count = max64(request.gpus.count * nodes / request.nodes, 1);
		}
		request_set_amount(&request, FIELD_NODES, nodes, NULL);
		consider(search, request);
	}
}

static void consider_sizes(struct resize_search *search, const struct overage *overage)
{
	const struct request *here = &search->here.request;
	bool grows = overage->allowed > overage->asked;
	bool of_memory = text_equal(overage->resource, RESOURCE_MEMORY);
	enum field own = of_memory ? FIELD_NONE : FIELD_CPUS;

	if (text_equal(overage->resource, RESOURCE_NODE)) {
		own = FIELD_NODES;
	} else if (text_after(overage->resource, RESOURCE_GPU)) {
		own = FIELD_GPUS;
	}
	for (enum field field = FIELD_NODES; field <= FIELD_GPUS; field++) {
		int64_t amount = request_amount(here, field);

		if (field == FIELD_MEMORY && !amount) {
			consider_amount(search, field,
					of_memory && overage->allowed
						? overage->allowed / max64(here->nodes, 1) / MIB *
							  MIB
						: GIB);
		} else if (amount || (grows && field == own)) {
			consider_amount(search, field,
					overage->asked ? scale(max64(amount, 1), overage, field)
						       : overage->allowed);
		}
	}
}

static void consider_omissions(struct resize_search *search, bool as_last_resort)
{
	struct arena *arena = search->variation->checker->arena;
	const struct request *here = &search->here.request;
	struct request request = *here;

	for (size_t i = 0; i < here->narrowing.count; i++) {
		if (!words_contain(here->dropped, here->narrowing.items[i])) {
			request.dropped =
				words_split(arena, words_join(arena, here->dropped, " "), " ");
			words_add(&request.dropped, arena, here->narrowing.items[i]);
			consider(search, request);
		}
	}
	if (here->features) {
		request = *here;
		request.features = NULL;
		consider(search, request);
	}
	if (here->whole_nodes) {
		request = *here;
		request.whole_nodes = false;
		consider(search, request);
	}
	if (here->gpus.type && !search->variation->keeps_gpu_type) {
		request = *here;
		request.gpus.type = NULL;
		consider(search, request);
	}
	if (here->gpus.count && as_last_resort) {
		request = *here;
		request.gpus = (struct gpu_request){0};
		if (request.memory.per == MEMORY_PER_GPU) {
			request.memory.per = MEMORY_PER_NODE;
		}
		request.dropped = request.narrowing;
		consider(search, request);
	}
}

/* Where no one change helps, all are made, and what was not needed is taken back later. */
static void consider_smallest(struct resize_search *search)
{
	struct request request = search->here.request;

	for (enum field field = FIELD_NODES; field <= FIELD_GPUS; field++) {
		if (request_amount(&request, field) ||
		    (field == FIELD_MEMORY && request.memory.per)) {
			request_set_amount(&request, field, field == FIELD_MEMORY ? 128 * MIB : 1,
					   NULL);
		}
	}
	consider(search, request);
	request.whole_nodes = false;
	request.features = NULL;
	request.dropped = request.narrowing;
	consider(search, request);
}

static void consider_fault(struct resize_search *search, const struct overage *overage)
{
	bool of_time = text_equal(overage->resource, RESOURCE_WALL);

	if (text_equal(overage->resource, RESOURCE_QUEUED)) {
		consider_array(search, overage);
		return;
	}
	if (of_time || overage->scope >= SCOPE_JOB_MINUTES) {
		consider_time(search, overage);
	}
	if (overage->scope == SCOPE_GROUP_MINUTES && search->here.request.array) {
		consider_array(search, overage);
	}
	if (of_time) {
		return;
	}
	/* Nodes whose memory the site has not set show 1 MB, which is no size to ask for. */
	if (text_equal(overage->resource, RESOURCE_MEMORY) && overage->allowed == MIB) {
		struct request request = search->here.request;

		request.memory = (struct memory){0};
		consider(search, request);
		return;
	}
	if (overage->resource && overage->asked != INT64_MAX) {
		consider_sizes(search, overage);
	}
	consider_layouts(search, overage);
	consider_omissions(search, false);
}

static bool step(struct resize_search *search)
{
	const struct check_result *result = &search->here.result;

	search->best_score = NO_STEP;
	for (size_t i = 0; i < result->finding_count && search->best_score == NO_STEP; i++) {
		if (variant_fault(search->variation, &result->findings[i])) {
			consider_fault(search, &result->findings[i].overage);
		}
	}
	if (search->best_score == NO_STEP) {
		consider_smallest(search);
		consider_omissions(search, true);
	}
	if (search->best_score < NO_STEP) {
		search->here = search->best;
	}
	return search->best_score < NO_STEP;
}

/* Moves to REQUEST if it runs, and brings no new warning about its layout. */
static bool accept(struct resize_search *search, struct request request)
{
	struct variant variant = variant_try(search->variation, &request);
	bool sound = variant.distance == 0 &&
		     (!request.tasks || request.tasks_per_node <= request.tasks) &&
		     !check_result_find(&variant.result, RULE_FEWER_NODES);

	search->best = variant;
	if (sound) {
		search->here = variant;
	}
	return sound;
}

static bool accept_amount(struct resize_search *search, enum field field, int64_t amount)
{
	struct request request = search->here.request;

	if (field == FIELD_ARRAY) {
		request.array = search->variation->origin.request.array;
	}
	request_set_amount(&request, field, amount, search->variation->checker->arena);
	return accept(search, request);
}

static void restore_amount(struct resize_search *search, enum field field)
{
	const struct request *old = &search->variation->origin.request;
	int64_t now = request_amount(&search->here.request, field),
		max = request_amount(old, field);
	int64_t unit = field == FIELD_MEMORY && now >= 4 * GIB ? GIB : field_step(field);

	if (field == FIELD_MEMORY && old->memory.per && !max) {
		max = 64 * TIB;
	}
	int64_t low = now / unit, high = min64(max, field == FIELD_TIME ? 366 * DAY_S : max) / unit;

	if (!now || now >= max || (max < 64 * TIB && accept_amount(search, field, max))) {
		return;
	}
	/* A step toward a limit most often lands on it. */
	for (int64_t next = low + 1; next <= high && next > low;
	     next = low + (high - low + 1) / 2) {
		if (accept_amount(search, field, next * unit)) {
			low = next;
		} else {
			high = next - 1;
		}
	}
	if (field == FIELD_MEMORY && low * unit >= 4 * GIB) {
		accept_amount(search, field, low * unit / GIB * GIB);
	}
	/* A budget goes on being spent, so a time that takes all of it would soon be too long. */
	if (field == FIELD_TIME && low > 1 && !accept_amount(search, field, (low + 1) * unit) &&
	    (check_result_find(&search->best.result, RULE_OVER_BUDGET) ||
	     check_result_find(&search->best.result, RULE_BUDGET_RESERVED))) {
		accept_amount(search, field, (low > 60 ? (low - 1) / 5 * 5 : low - 1) * unit);
	}
}

static void restore(struct resize_search *search)
{
	const struct request *old = &search->variation->origin.request;
	struct request request = search->here.request;

	for (size_t i = request.dropped.count; i-- > 0;) {
		request = search->here.request;
		request.dropped.items =
			arena_copy(search->variation->checker->arena, request.dropped.items,
				   request.dropped.count * sizeof *request.dropped.items);
		request.dropped.items[i] = request.dropped.items[--request.dropped.count];
		accept(search, request);
	}
	if (old->features && !search->here.request.features) {
		request = search->here.request;
		request.features = old->features;
		accept(search, request);
	}
	if (old->whole_nodes && !search->here.request.whole_nodes) {
		request = search->here.request;
		request.whole_nodes = true;
		accept(search, request);
	}
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		restore_amount(search, amounts[i]);
	}
}

struct variant variant_resize(const struct variation *variation, struct variant start,
			      bool keep_time)
{
	struct resize_search search = {
		.variation = variation, .keep_time = keep_time, .here = start};

	for (int steps = 0; search.here.distance > 0 && steps < MAX_STEPS; steps++) {
		if (!step(&search)) {
			break;
		}
	}
	if (search.here.distance == 0) {
		restore(&search);
	}
	return search.here;
}
