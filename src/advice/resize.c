/* The nearest request that runs: step toward the limits that it breaks, then regain the slack. */
#include "advice/variant.h"
#include "base/text.h"

enum { MAX_STEPS = 12 };

#define NO_STEP 1e9 /* a score that any step beats */

static const enum field amounts[] = {FIELD_TIME,  FIELD_GPUS,		FIELD_MEMORY, FIELD_CPUS,
				     FIELD_TASKS, FIELD_TASKS_PER_NODE, FIELD_NODES,  FIELD_ARRAY};

struct descent {
	const struct variation *variation;
	bool keep_time;
	struct variant here, best; /* where it stands, and the best step from there so far */
	double best_score;
};

/* Counts that must agree are kept so: no more nodes than tasks or GPUs. */
static void settle(struct request *request)
{
	int64_t most = request->tasks ? request->tasks : INT64_MAX;

	if (request->gpus.count && request->gpus.per == GPUS_PER_JOB) {
		most = min64(most, request->gpus.count);
	}
	request->tasks_per_node = request->tasks ? min64(request->tasks_per_node, request->tasks)
						 : request->tasks_per_node;
	request->nodes = min64(request->nodes, most);
	request->max_nodes = min64(request->max_nodes, most);
	request->max_nodes = request->max_nodes > request->nodes ? request->max_nodes : 0;
}

static void consider(struct descent *descent, struct request request)
{
	struct arena *arena = descent->variation->checker->arena;
	struct arena_mark mark = arena_mark(arena);

	settle(&request);

	struct variant variant = variant_try(descent->variation, &request);
	double score = variant.distance + 0.9 * variant_loss(descent->variation, &request);

	if (variant.distance < descent->here.distance - 1e-9 && score < descent->best_score) {
		descent->best = variant;
		descent->best_score = score;
	} else {
		arena_rewind(arena, mark);
	}
}

static void consider_amount(struct descent *descent, enum field field, int64_t amount)
{
	struct request request = descent->here.request;

	if (amount != request_amount(&request, field) &&
	    !(field == FIELD_TIME && descent->keep_time)) {
		request_set_amount(&request, field, amount, descent->variation->checker->arena);
		consider(descent, request);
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

static void consider_time(struct descent *descent, const struct overage *overage)
{
	struct limit settled = descent->here.result.wall_s;
	int64_t wall_s = settled.kind == LIMIT_SET ? settled.value : 365 * DAY_S;

	if (text_equal(overage->resource, RESOURCE_WALL) && overage->asked == INT64_MAX) {
		consider_amount(descent, FIELD_TIME, max64(overage->allowed, MINUTE_S));
	} else {
		consider_amount(descent, FIELD_TIME,
				overage->asked == INT64_MAX ? wall_s
							    : scale(wall_s, overage, FIELD_TIME));
	}
	if (overage->asked == INT64_MAX) {
		consider_amount(descent, FIELD_TIME, HOUR_S);
	}
}

static void consider_array(struct descent *descent, const struct overage *overage)
{
	struct arena *arena = descent->variation->checker->arena;
	struct request request = descent->here.request;
	int64_t tasks = request_amount(&request, FIELD_ARRAY);

	if (overage->scope != SCOPE_JOB) {
		consider_amount(descent, FIELD_ARRAY, scale(tasks, overage, FIELD_ARRAY));
		return;
	}
	/* It is the indexes that are too high. */
	request.array = text_or(array_cut(request.array, tasks, overage->allowed, arena),
				array_cut("0-9999999999", tasks, overage->allowed, arena));
	consider(descent, request);
}

/* The same tasks, on as many nodes as they need. */
static void consider_layouts(struct descent *descent, const struct overage *overage)
{
	struct request request = descent->here.request;

	if (request.max_nodes) {
		request.max_nodes =
			text_equal(overage->resource, RESOURCE_NODE) ? overage->allowed : 0;
		consider(descent, request);
		request = descent->here.request;
	}
	if (request.tasks && (request.nodes || request.tasks_per_node)) {
		request.nodes = request.max_nodes = request.tasks_per_node = 0;
		consider(descent, request);
		request = descent->here.request;
	}
	if (request.nodes > 1 && overage->resource) { /* fewer nodes, each as before */
		int64_t nodes = scale(request.nodes, overage, FIELD_NODES);

		request.tasks = request.tasks ? max64(request.tasks * nodes / request.nodes, 1) : 0;
		if (request.gpus.count && request.gpus.per == GPUS_PER_JOB) {
			request.gpus.count = max64(request.gpus.count * nodes / request.nodes, 1);
		}
		request_set_amount(&request, FIELD_NODES, nodes, NULL);
		consider(descent, request);
	}
}

static void consider_sizes(struct descent *descent, const struct overage *overage)
{
	const struct request *here = &descent->here.request;
	bool grows = overage->allowed > overage->asked;
	bool of_memory = text_equal(overage->resource, RESOURCE_MEMORY);

	for (enum field field = FIELD_NODES; field <= FIELD_GPUS; field++) {
		int64_t amount = request_amount(here, field);
		bool is_own = text_equal(overage->resource, RESOURCE_NODE) ? field == FIELD_NODES
			      : text_after(overage->resource, RESOURCE_GPU)
				      ? field == FIELD_GPUS
				      : field == FIELD_CPUS && !of_memory;

		if (field == FIELD_MEMORY && !amount) {
			consider_amount(descent, field,
					of_memory && overage->allowed
						? overage->allowed / max64(here->nodes, 1) / MIB *
							  MIB
						: GIB);
		} else if (amount || (grows && is_own)) {
			consider_amount(descent, field,
					overage->asked ? scale(max64(amount, 1), overage, field)
						       : overage->allowed);
		}
	}
}

static void consider_omissions(struct descent *descent, bool desperate)
{
	struct arena *arena = descent->variation->checker->arena;
	const struct request *here = &descent->here.request;
	struct request request = *here;

	for (size_t i = 0; i < here->narrowing.count; i++) {
		if (!words_contain(here->dropped, here->narrowing.items[i])) {
			request.dropped =
				words_split(arena, words_join(arena, here->dropped, " "), " ");
			words_add(&request.dropped, arena, here->narrowing.items[i]);
			consider(descent, request);
		}
	}
	if (here->features) {
		request = *here;
		request.features = NULL;
		consider(descent, request);
	}
	if (here->whole_nodes) {
		request = *here;
		request.whole_nodes = false;
		consider(descent, request);
	}
	if (here->gpus.type && !descent->variation->keeps_gpu_type) {
		request = *here;
		request.gpus.type = NULL;
		consider(descent, request);
	}
	if (here->gpus.count && desperate) {
		request = *here;
		request.gpus = (struct gpu_request){0};
		request.memory.per =
			request.memory.per == MEMORY_PER_GPU ? MEMORY_PER_NODE : request.memory.per;
		request.dropped = request.narrowing;
		consider(descent, request);
	}
}

/* Where no one change helps, all are made, and what was not needed is taken back later. */
static void consider_smallest(struct descent *descent)
{
	struct request request = descent->here.request;

	for (enum field field = FIELD_NODES; field <= FIELD_GPUS; field++) {
		if (request_amount(&request, field) ||
		    (field == FIELD_MEMORY && request.memory.per)) {
			request_set_amount(&request, field, field == FIELD_MEMORY ? 128 * MIB : 1,
					   NULL);
		}
	}
	consider(descent, request);
	request.whole_nodes = false;
	request.features = NULL;
	request.dropped = request.narrowing;
	consider(descent, request);
}

static void consider_fault(struct descent *descent, const struct overage *overage)
{
	bool of_time = text_equal(overage->resource, RESOURCE_WALL);

	if (text_equal(overage->resource, RESOURCE_QUEUED)) {
		consider_array(descent, overage);
		return;
	}
	if (of_time || overage->scope >= SCOPE_JOB_MINUTES) {
		consider_time(descent, overage);
	}
	if (overage->scope == SCOPE_GROUP_MINUTES && descent->here.request.array) {
		consider_array(descent, overage);
	}
	if (of_time) {
		return;
	}
	/* Nodes whose memory the site has not set show 1 MB, which is no size to ask for. */
	if (text_equal(overage->resource, RESOURCE_MEMORY) && overage->allowed == MIB) {
		struct request request = descent->here.request;

		request.memory = (struct memory){0};
		consider(descent, request);
		return;
	}
	if (overage->resource && overage->asked != INT64_MAX) {
		consider_sizes(descent, overage);
	}
	consider_layouts(descent, overage);
	consider_omissions(descent, false);
}

static bool step(struct descent *descent)
{
	const struct check_result *result = &descent->here.result;

	descent->best_score = NO_STEP;
	for (size_t i = 0; i < result->finding_count && descent->best_score == NO_STEP; i++) {
		if (variant_fault(descent->variation, &result->findings[i])) {
			consider_fault(descent, &result->findings[i].overage);
		}
	}
	if (descent->best_score == NO_STEP) {
		consider_smallest(descent);
		consider_omissions(descent, true);
	}
	if (descent->best_score < NO_STEP) {
		descent->here = descent->best;
	}
	return descent->best_score < NO_STEP;
}

/* Moves to REQUEST if it runs, and brings no new warning about its layout. */
static bool accept(struct descent *descent, struct request request)
{
	struct variant variant = variant_try(descent->variation, &request);
	bool sound = variant.distance == 0 && !check_result_find(&variant.result, RULE_FEWER_NODES);

	descent->best = variant;
	descent->here = sound ? variant : descent->here;
	return sound;
}

static bool accept_amount(struct descent *descent, enum field field, int64_t amount)
{
	struct request request = descent->here.request;

	request.array =
		field == FIELD_ARRAY ? descent->variation->origin.request.array : request.array;
	request_set_amount(&request, field, amount, descent->variation->checker->arena);
	return accept(descent, request);
}

static void regain_amount(struct descent *descent, enum field field)
{
	const struct request *old = &descent->variation->origin.request;
	int64_t now = request_amount(&descent->here.request, field),
		most = request_amount(old, field);
	int64_t unit = field == FIELD_MEMORY && now >= 4 * GIB ? GIB : field_step(field);

	if (field == FIELD_MEMORY && old->memory.per && !most) {
		most = 64 * TIB;
	}
	int64_t low = now / unit,
		high = min64(most, field == FIELD_TIME ? 366 * DAY_S : most) / unit;

	if (!now || now >= most || (most < 64 * TIB && accept_amount(descent, field, most))) {
		return;
	}
	/* A step toward a limit most often lands on it. */
	for (int64_t next = low + 1; next <= high && next > low;
	     next = low + (high - low + 1) / 2) {
		if (accept_amount(descent, field, next * unit)) {
			low = next;
		} else {
			high = next - 1;
		}
	}
	if (field == FIELD_MEMORY && low * unit >= 4 * GIB) {
		accept_amount(descent, field, low * unit / GIB * GIB);
	}
	/* A budget goes on being spent, so a time that takes all of it would soon be too long. */
	if (field == FIELD_TIME && low > 1 && !accept_amount(descent, field, (low + 1) * unit) &&
	    (check_result_find(&descent->best.result, RULE_OVER_BUDGET) ||
	     check_result_find(&descent->best.result, RULE_BUDGET_RESERVED))) {
		accept_amount(descent, field, (low > 60 ? (low - 1) / 5 * 5 : low - 1) * unit);
	}
}

static void regain(struct descent *descent)
{
	const struct request *old = &descent->variation->origin.request;
	struct request request = descent->here.request;

	for (size_t i = request.dropped.count; i-- > 0;) {
		request = descent->here.request;
		request.dropped.items =
			arena_copy(descent->variation->checker->arena, request.dropped.items,
				   request.dropped.count * sizeof *request.dropped.items);
		request.dropped.items[i] = request.dropped.items[--request.dropped.count];
		accept(descent, request);
	}
	if (old->features && !descent->here.request.features) {
		request = descent->here.request;
		request.features = old->features;
		accept(descent, request);
	}
	if (old->whole_nodes && !descent->here.request.whole_nodes) {
		request = descent->here.request;
		request.whole_nodes = true;
		accept(descent, request);
	}
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		regain_amount(descent, amounts[i]);
	}
}

struct variant variant_resize(const struct variation *variation, struct variant start,
			      bool keep_time)
{
	struct descent descent = {.variation = variation, .keep_time = keep_time, .here = start};

	for (int steps = 0; descent.here.distance > 0 && steps < MAX_STEPS; steps++) {
		if (!step(&descent)) {
			break;
		}
	}
	if (descent.here.distance == 0) {
		regain(&descent);
	}
	return descent.here;
}
