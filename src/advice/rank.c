#include "advice/rank.h"

#include "advice/pick.h"
#include "advice/review.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Whatever it is called, a queue that allows no more than this is for trying things out. */
#define SHORT_QUEUE_S (2 * HOUR_S)

static int compare_account_qos(const struct ranked_option *a, const struct ranked_option *b)
{
	const struct destination *x = a->place, *y = b->place;
	int order = memcmp(a->drawbacks, b->drawbacks, sizeof a->drawbacks);

	if (order) {
		return order;
	}
	if (x->account_rank != y->account_rank) {
		return x->account_rank < y->account_rank ? -1 : 1;
	}
	return (x->qos_rank > y->qos_rank) - (x->qos_rank < y->qos_rank);
}

int ranked_option_compare(const void *left, const void *right)
{
	const struct ranked_option *a = left, *b = right;
	const struct check_result *x = &a->option.result, *y = &b->option.result;
	int order = a->order == b->order ? compare_account_qos(a, b)
					 : memcmp(a->drawbacks, b->drawbacks, sizeof a->drawbacks);

	if (order || x->cost.known != y->cost.known) {
		return order ? order : y->cost.known - x->cost.known;
	}
	if (x->cost.known && x->cost.max_msu != y->cost.max_msu) {
		return x->cost.max_msu < y->cost.max_msu ? -1 : 1;
	}
	if ((x->start == START_FITS_NOW) != (y->start == START_FITS_NOW)) {
		return x->start == START_FITS_NOW ? -1 : 1;
	}
	return (a->order > b->order) - (a->order < b->order);
}

/* At some sites no job can run under the QOS that users name: the submit filter replaces it. */
static bool qos_is_placeholder(const struct checker *checker, const char *name)
{
	const struct facts *facts = &checker->facts;
	const struct qos *qos = policy_qos(facts->policy, name);

	return qos && facts->settings && facts->settings->submit_filter &&
	       (limit_exceeded(tres_limits_get(qos->limits, SCOPE_GROUP, RESOURCE_CPU), 1) ||
		limit_exceeded(tres_limits_get(qos->limits, SCOPE_GROUP, RESOURCE_RUNNING), 1));
}

const struct finding *check_result_obstacle(const struct checker *checker,
					    const struct check_result *result)
{
	bool excuses_zeros = qos_is_placeholder(checker, result->qos);

	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		bool is_zero = finding->overage.resource && finding->overage.scope == SCOPE_GROUP &&
			       finding->overage.allowed == 0;

		if (finding->severity == SEVERITY_ERROR && !(excuses_zeros && is_zero)) {
			return finding;
		}
	}
	return check_result_find(result, RULE_BUDGET_RUNS_OUT);
}

/* Whether the job gets the QOS of PLACE without berth choosing it. */
static bool qos_is_given(const struct ranking *ranking, const struct destination *place)
{
	return ranking->request.qos || !place->has_account_qos || place->route.has_default_qos;
}

/* The drawbacks that need no check. What the user names, or gets by default, is never one. */
static struct ranked_option start_entry(const struct ranking *ranking,
					const struct destination *place, const char *gpu_type)
{
	const struct request *asked = &ranking->request;
	const struct queue_nodes *nodes = place->nodes;
	const struct queue *queue = nodes->queue;
	struct ranked_option entry = {.option.request = *asked, .place = place};
	struct request *request = &entry.option.request;
	const char *name = queue->name;
	bool is_other = queue != ranking->own_queue, *drawbacks = entry.drawbacks;

	/* A list names every queue; a pick, only one that is not the job's own. */
	request->queue = is_other || ranking->goal < RANK_EVERY_QOS ? name : asked->queue;
	request->gpus.type = gpu_type;
	if (place->has_account_qos) {
		request_set_account_qos(request, ranking->checker, &place->route);
	}
	drawbacks[DRAWBACK_GPU_NODES] =
		is_other && !asked->gpus.count && nodes->kinds && nodes->gpu_kinds == nodes->kinds;
	drawbacks[DRAWBACK_SLICE] = !asked->gpus.type && gpu_is_slice(gpu_type);
	drawbacks[DRAWBACK_SPECIAL] =
		(is_other && queue_is_special(queue)) ||
		(!qos_is_given(ranking, place) && name_is_special(place->route.qos));
	drawbacks[DRAWBACK_BIG_MEMORY] =
		is_other && nodes->is_big_memory && !ranking->needs_big_memory;
	drawbacks[DRAWBACK_OTHER_ACCOUNT] = !text_equal(request->account, asked->account);
	drawbacks[DRAWBACK_PREMIUM_QOS] = !qos_is_given(ranking, place) && place->usage_factor > 1;
	drawbacks[DRAWBACK_OTHER_QUEUE] = is_other;
	drawbacks[DRAWBACK_SHORT_QUEUE] =
		is_other && limit_exceeded(queue->max_wall_s, SHORT_QUEUE_S + 1);
	return entry;
}

static const char *why_no_memory(const struct ranking *ranking, const struct destination *place)
{
	if (queue_nodes_ignore_memory(ranking->checker, place->nodes)) {
		return "the scheduler does not track memory here.";
	}
	return place->whole_nodes || ranking->request.whole_nodes ? "the job gets whole nodes."
								  : NULL;
}

static void check_request(struct ranking *ranking, struct ranked_option *entry,
			  const char *why_no_memory)
{
	const struct checker *checker = ranking->checker;
	const struct check_result *result = &entry->option.result;
	bool *drawbacks = entry->drawbacks;

	if (why_no_memory) {
		entry->option.request.memory = (struct memory){0};
		entry->why_no_memory = why_no_memory;
	}
	effort_spend(&ranking->effort, entry->place->nodes);
	entry->option.result = review_request(checker, &entry->option.request, false);

	const struct finding *obstacle = check_result_obstacle(checker, result);

	drawbacks[DRAWBACK_CANNOT_RUN] =
		(obstacle && obstacle->severity == SEVERITY_ERROR) ||
		(result->verdict > VERDICT_UNKNOWN && !qos_is_placeholder(checker, result->qos));
	drawbacks[DRAWBACK_UNKNOWN] = check_result_in_doubt(result);
	drawbacks[DRAWBACK_UNPUBLISHED] = check_result_find(result, RULE_UNPUBLISHED);
	drawbacks[DRAWBACK_RUNS_OUT] = check_result_find(result, RULE_BUDGET_RUNS_OUT);
	entry->no_node_fits = check_result_find(result, RULE_NO_SUCH_NODE);
}

static void check_entry(struct ranking *ranking, struct ranked_option *entry)
{
	const struct destination *place = entry->place;
	const struct request *request = &entry->option.request;
	bool *drawbacks = entry->drawbacks;

	check_request(ranking, entry, ranking->owns_memory ? why_no_memory(ranking, place) : NULL);
	/* Memory for each CPU grows with the job, and a node may have less than was guessed. */
	if (entry->no_node_fits && ranking->owns_memory && request->memory.per == MEMORY_PER_CPU) {
		struct ranked_option without = *entry;

		check_request(ranking, &without, "the nodes have less memory per CPU.");
		if (!without.no_node_fits) {
			*entry = without;
		}
	}
	drawbacks[DRAWBACK_LACKS_GPU] = drawbacks[DRAWBACK_CANNOT_RUN] && request->gpus.count &&
					!queue_nodes_have_gpu(place->nodes, request->gpus.type);
	drawbacks[DRAWBACK_NO_ACCESS] = drawbacks[DRAWBACK_CANNOT_RUN] && !place->has_account_qos;
	drawbacks[DRAWBACK_RUNS_OUT] =
		drawbacks[DRAWBACK_RUNS_OUT] ||
		(!place->nodes->queue->starts_jobs && !facts_published(&ranking->checker->facts));
	drawbacks[DRAWBACK_PREEMPTIBLE] =
		(entry->option.result.preemptible || place->is_preemptible) &&
		(drawbacks[DRAWBACK_OTHER_QUEUE] || !qos_is_given(ranking, place));
}

bool ranked_option_is_ordinary(const struct ranked_option *entry)
{
	const bool *drawbacks = entry->drawbacks;

	return !drawbacks[DRAWBACK_GPU_NODES] && !drawbacks[DRAWBACK_PREEMPTIBLE] &&
	       !drawbacks[DRAWBACK_SPECIAL] && !drawbacks[DRAWBACK_BIG_MEMORY] &&
	       !drawbacks[DRAWBACK_LACKS_GPU] && !drawbacks[DRAWBACK_NO_ACCESS];
}

/* BEST is the best so far for this queue and GPU type. A check can only add drawbacks. */
static bool is_worth_checking(const struct ranking *ranking, const struct ranked_option *entry,
			      const struct ranked_option *best)
{
	if (ranking->goal >= RANK_BEST && ranking->ordinary.place &&
	    memcmp(entry->drawbacks, ranking->ordinary.drawbacks, sizeof entry->drawbacks) > 0) {
		return false;
	}
	return !best->place || (!best->no_node_fits && (ranking->goal == RANK_EVERY_QOS ||
							compare_account_qos(entry, best) < 0));
}

static void try_entry(struct ranking *ranking, struct ranked_option entry,
		      struct ranked_option *best)
{
	struct arena *arena = ranking->checker->arena;
	struct arena_mark mark = arena_mark(arena);
	bool is_kept = false;

	check_entry(ranking, &entry);
	if (ranked_option_is_ordinary(&entry) &&
	    (!ranking->ordinary.place || ranked_option_compare(&entry, &ranking->ordinary) < 0)) {
		ranking->ordinary = entry;
		is_kept = true;
	}
	if (!best->place || compare_account_qos(&entry, best) < 0) {
		*best = entry;
		is_kept = true;
	}
	if (ranking->goal == RANK_EVERY_QOS && !entry.drawbacks[DRAWBACK_CANNOT_RUN]) {
		*ARENA_PUSH(arena, ranking->entries, ranking->count) = entry;
	} else if (!is_kept) {
		arena_rewind(arena, mark);
	}
}

static size_t count_gpu_types(const struct ranking *ranking, const struct queue_nodes *nodes)
{
	struct gpu_request gpus = ranking->request.gpus;

	return gpus.count && !gpus.type ? nodes->gpu_types.count : 0;
}

/* BESTS has one for each type of GPU in the queue, or just one. */
static void try_place(struct ranking *ranking, const struct destination *place,
		      struct ranked_option *bests, size_t first_order)
{
	size_t types = count_gpu_types(ranking, place->nodes);

	for (size_t i = 0; i < types || i == 0; i++) {
		if (ranking->effort.left <= 0 &&
		    (ranking->goal != RANK_EVERY_QUEUE || bests[i].place)) {
			continue;
		}
		struct ranked_option entry = start_entry(ranking, place,
							 types ? place->nodes->gpu_types.items[i]
							       : ranking->request.gpus.type);

		entry.order = first_order + i;
		if (is_worth_checking(ranking, &entry, &bests[i])) {
			try_entry(ranking, entry, &bests[i]);
		}
	}
}

static void try_places(struct ranking *ranking, struct queue_nodes_list queues,
		       struct destination_list places)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	size_t *firsts = arena_alloc(&scratch, (queues.count + 1) * sizeof *firsts);

	for (size_t i = 0; i < queues.count; i++) {
		size_t types = count_gpu_types(ranking, &queues.items[i]);

		firsts[i + 1] = firsts[i] + (types ? types : 1);
	}
	struct ranked_option *bests = arena_alloc(&scratch, firsts[queues.count] * sizeof *bests);

	for (size_t i = 0; i < places.count; i++) {
		size_t first = firsts[places.items[i].nodes->index];

		try_place(ranking, &places.items[i], bests + first, first);
	}
	for (size_t i = 0; i < firsts[queues.count] && ranking->goal != RANK_EVERY_QOS; i++) {
		if (bests[i].place) {
			*ARENA_PUSH(ranking->checker->arena, ranking->entries, ranking->count) =
				bests[i];
		}
	}
}

struct ranking ranking_start(const struct checker *checker, const struct request *request,
			     bool keep_choices)
{
	struct ranking ranking = {.checker = checker, .request = *request};
	struct request *asked = &ranking.request;

	if (!keep_choices) {
		asked->queue = asked->account = asked->qos = asked->gpus.type = NULL;
	}
	asked->queue = text_or(asked->queue, NULL);
	asked->account = text_or(asked->account, NULL);
	asked->qos = text_or(asked->qos, NULL);
	asked->gpus.type = text_or(asked->gpus.type, NULL);
	ranking.own_queue = queue_find(checker->facts.queues, asked->queue);
	return ranking;
}

/* The most that a node has where the job would go as it is, or else the site's median. */
static int64_t ordinary_mem_bytes(const struct ranking *ranking, struct queue_nodes_list queues)
{
	for (size_t i = 0; i < queues.count; i++) {
		if (queues.items[i].queue == ranking->own_queue && queues.items[i].max_mem_bytes) {
			return queues.items[i].max_mem_bytes;
		}
	}
	return queues.median_mem_bytes ? queues.median_mem_bytes : INT64_MAX;
}

void ranking_run(struct ranking *ranking, struct queue_nodes_list queues, enum ranking_goal goal)
{
	struct request min = ranking->request;
	struct destination_search search = {
		&min,
		ranking->own_queue,
		effort_start(ranking->checker, goal == RANK_SOME_QUEUES),
		.keeps_names = true,
		.lists_every_queue = goal == RANK_EVERY_QUEUE,
		.stays_in_own_queue = goal == RANK_OWN_QUEUE};

	if (ranking->owns_memory) {
		min.memory = (struct memory){0};
	}
	ranking->goal = goal;
	ranking->needs_big_memory = min.memory.per == MEMORY_PER_NODE &&
				    min.memory.bytes > ordinary_mem_bytes(ranking, queues);
	ranking->effort = search.effort;
	ranking->entries = NULL;
	ranking->count = 0;
	ranking->ordinary = (struct ranked_option){0};
	try_places(ranking, queues, destinations_find(ranking->checker, queues, &search));
	ARENA_SORT(ranking->entries, ranking->count, ranked_option_compare);
}

static struct run_option_list list_options(const struct checker *checker,
					   const struct request *request, bool keep_choices,
					   enum ranking_goal goal)
{
	struct ranking ranking = ranking_start(checker, request, keep_choices);
	const struct request *asked = &ranking.request;
	struct run_option_list list = {0};

	ranking_run(&ranking, queue_nodes_read(checker), goal);
	for (size_t i = 0; i < ranking.count; i++) {
		*ARENA_PUSH(checker->arena, list.items, list.count) = ranking.entries[i].option;
	}
	if (!list.count && asked->queue) { /* a list of queues, or one that is not there */
		*ARENA_PUSH(checker->arena, list.items, list.count) =
			(struct run_option){*asked, review_request(checker, asked, false)};
	}
	return list;
}

struct run_option_list advice_rank(const struct checker *checker, const struct request *request,
				   bool keep_choices)
{
	return list_options(checker, request, keep_choices, RANK_EVERY_QUEUE);
}

struct run_option_list advice_rank_briefly(const struct checker *checker,
					   const struct request *request, bool keep_choices)
{
	return list_options(checker, request, keep_choices, RANK_SOME_QUEUES);
}
