/* Where a request could go, and the names that it could give. */
#include "base/text.h"
#include "cluster/advice/review.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct words queue_gpu_types(const struct advisor *advisor, const char *name)
{
	const struct inventory *inventory = advisor->facts.inventory;
	struct words types = {0};
	bool untyped = false;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		for (size_t g = 0; g < kind->gpu_count && kind_in_queue(kind, name); g++) {
			untyped = untyped || !kind->gpus[g].type;
			if (kind->gpus[g].type) {
				words_add_unique(&types, advisor->arena, kind->gpus[g].type);
			}
		}
	}
	if (untyped) {
		words_add(&types, advisor->arena, NULL);
	}
	return types;
}

bool gpu_is_slice(const char *type)
{
	for (const char *at = text_or(type, ""); *at; at++) {
		if (isdigit((unsigned char)at[0]) && at[1] == 'g' && at[2] && strchr("._", at[2]) &&
		    isdigit((unsigned char)at[3])) {
			return true;
		}
	}
	return text_contains_nocase(type, "mig");
}

bool queue_is_special(const struct queue *queue)
{
	static const char *const signs[] = {"debug",   "devel",	  "test",
					    "scaveng", "preempt", "standby"};
	const char *dev = strstr(queue->name, "dev");

	for (size_t i = 0; i < COUNT_OF(signs) && !queue->is_default; i++) {
		if (text_contains_nocase(queue->name, signs[i])) {
			return true;
		}
	}
	return !queue->is_default && dev && !isalpha((unsigned char)dev[strlen("dev")]);
}

void request_take_route(struct request *request, const struct advisor *advisor,
			const struct route *route)
{
	const struct policy *policy = advisor->facts.policy;

	if (!policy) {
		return;
	}
	if (!text_equal_nocase(text_or(request->account, policy->default_account),
			       route->account)) {
		request->account = route->account;
	}
	if (request->qos ? !text_equal_nocase(request->qos, route->qos) : !route->has_default_qos) {
		request->qos = route->qos;
	}
}

/* What counts against an option, the weightiest first. */
enum drawback {
	DRAWBACK_DOOMED,
	DRAWBACK_LACKS_GPU, /* of those that are doomed, these are the hardest to mend */
	DRAWBACK_UNKNOWN,
	DRAWBACK_RUNS_OUT,
	DRAWBACK_GPU_NODES,
	DRAWBACK_UNPUBLISHED,
	DRAWBACK_SLICE,
	DRAWBACK_PREEMPTIBLE,
	DRAWBACK_SPECIAL,
	DRAWBACK_OTHER_ACCOUNT,
	DRAWBACK_WAITS,
	DRAWBACK_COUNT
};

struct entry {
	struct option option;
	bool drawbacks[DRAWBACK_COUNT];
	bool is_default;
	size_t order;
};

struct ranking {
	const struct advisor *advisor;
	struct request request;
	struct entry *entries;
	size_t count;
};

static int compare_drawbacks(const struct entry *a, const struct entry *b, size_t count)
{
	return memcmp(a->drawbacks, b->drawbacks, count * sizeof *a->drawbacks);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	const struct cost *x = &a->option.judgement.cost, *y = &b->option.judgement.cost;
	int order = compare_drawbacks(a, b, DRAWBACK_COUNT);

	if (order || x->known != y->known) {
		return order ? order : y->known - x->known;
	}
	if (x->known && x->max_msu != y->max_msu) {
		return x->max_msu < y->max_msu ? -1 : 1;
	}
	if (a->is_default != b->is_default) {
		return b->is_default - a->is_default;
	}
	return a->order < b->order ? -1 : 1;
}

static bool has_only_gpu_nodes(const struct inventory *inventory, const struct queue *queue)
{
	size_t kinds = 0, with_gpus = 0;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		kinds += kind_in_queue(kind, queue->name);
		with_gpus += kind_in_queue(kind, queue->name) && kind->gpu_count;
	}
	return kinds && with_gpus == kinds;
}

static bool has_gpu(const struct advisor *advisor, const struct queue *queue, const char *type)
{
	const struct inventory *inventory = advisor->facts.inventory;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (kind_in_queue(inventory->kinds[i], queue->name) &&
		    kind_gpus(inventory->kinds[i], type) != 0) {
			return true;
		}
	}
	return false;
}

static struct entry judge_entry(const struct ranking *ranking, const struct queue *queue,
				struct request request)
{
	const struct advisor *advisor = ranking->advisor;
	struct entry entry = {{request, review_request(advisor, &request, false)},
			      .is_default = queue->is_default,
			      .order = ranking->count};
	const struct judgement *judgement = &entry.option.judgement;
	bool *drawbacks = entry.drawbacks;

	drawbacks[DRAWBACK_DOOMED] = judgement->verdict > VERDICT_UNKNOWN;
	drawbacks[DRAWBACK_LACKS_GPU] = drawbacks[DRAWBACK_DOOMED] && request.gpus.count &&
					!has_gpu(advisor, queue, request.gpus.type);
	drawbacks[DRAWBACK_UNKNOWN] = judgement_in_doubt(judgement);
	drawbacks[DRAWBACK_UNPUBLISHED] = judgement_find(judgement, RULE_UNPUBLISHED);
	drawbacks[DRAWBACK_RUNS_OUT] = judgement_find(judgement, RULE_BUDGET_RUNS_OUT) ||
				       (!queue->starts_jobs && !facts_published(&advisor->facts));
	drawbacks[DRAWBACK_GPU_NODES] =
		!request.gpus.count && has_only_gpu_nodes(advisor->facts.inventory, queue);
	drawbacks[DRAWBACK_SLICE] = !ranking->request.gpus.type && gpu_is_slice(request.gpus.type);
	drawbacks[DRAWBACK_PREEMPTIBLE] = judgement->preemptible;
	drawbacks[DRAWBACK_SPECIAL] = queue->name && queue_is_special(queue);
	drawbacks[DRAWBACK_OTHER_ACCOUNT] = !text_equal(request.account, ranking->request.account);
	drawbacks[DRAWBACK_WAITS] = judgement->start != START_FITS_NOW;
	return entry;
}

/* Another account or QOS is tried only where it could help. */
static void add_entry(struct ranking *ranking, const struct queue *queue,
		      const struct queue_terms *terms, const char *gpu_type)
{
	const struct request *asked = &ranking->request;
	struct request request = *asked;
	struct entry best = {0};
	bool found = false;

	request.queue = text_or(asked->queue, queue->name);
	request.gpus.type = gpu_type;
	for (size_t i = 0; ranking->advisor->facts.policy && i < terms->route_count; i++) {
		const struct route *route = &terms->routes[i];
		struct request routed = request;

		if ((asked->account && !text_equal_nocase(asked->account, route->account)) ||
		    (asked->qos && !text_equal_nocase(asked->qos, route->qos))) {
			continue;
		}
		request_take_route(&routed, ranking->advisor, route);

		struct entry entry = judge_entry(ranking, queue, routed);

		if (!found || (!entry.drawbacks[DRAWBACK_DOOMED] &&
			       compare_drawbacks(&entry, &best, DRAWBACK_WAITS) < 0)) {
			best = entry;
		}
		found = true;
		if (judgement_find(&entry.option.judgement, RULE_NO_SUCH_NODE) ||
		    !(best.drawbacks[DRAWBACK_DOOMED] || best.drawbacks[DRAWBACK_RUNS_OUT] ||
		      best.drawbacks[DRAWBACK_PREEMPTIBLE])) {
			break;
		}
	}
	best = found ? best : judge_entry(ranking, queue, request);
	*ARENA_PUSH(ranking->advisor->arena, ranking->entries, ranking->count) = best;
}

static void add_queue(struct ranking *ranking, const struct queue *queue)
{
	const struct advisor *advisor = ranking->advisor;
	const struct request *request = &ranking->request;
	struct queue_terms terms =
		advisor->adapter->rules->queue_terms(&advisor->facts, queue, advisor->arena);
	struct words types = {0};

	if (!request->queue && (terms.access == ACCESS_CLOSED || queue->hidden)) {
		return;
	}
	if (request->gpus.count && !request->gpus.type) {
		types = queue_gpu_types(advisor, queue->name);
	}
	for (size_t i = 0; i < types.count || i == 0; i++) {
		add_entry(ranking, queue, &terms,
			  types.count ? types.items[i] : request->gpus.type);
	}
}

/* A site that has or publishes no queue is taken to have a nameless one, with all of its nodes. */
static const struct queue_list *queues_of(const struct advisor *advisor)
{
	static struct queue nameless;
	static const struct queue_list only = {.items = &nameless, .count = 1};
	const struct queue_list *queues = advisor->facts.queues;

	return (queues ? !queues->count : facts_published(&advisor->facts)) ? &only : queues;
}

struct option_list advice_rank(const struct advisor *advisor, const struct request *request,
			       bool keep_choices)
{
	const struct queue_list *queues = queues_of(advisor);
	struct ranking ranking = {advisor, *request, NULL, 0};
	struct request *asked = &ranking.request;

	if (!keep_choices) {
		asked->queue = asked->account = asked->qos = asked->gpus.type = NULL;
	}
	asked->queue = text_or(asked->queue, NULL);
	asked->account = text_or(asked->account, NULL);
	asked->qos = text_or(asked->qos, NULL);
	asked->gpus.type = text_or(asked->gpus.type, NULL);
	for (size_t i = 0; queues && i < queues->count; i++) {
		if (!asked->queue || text_equal(asked->queue, queues->items[i].name)) {
			add_queue(&ranking, &queues->items[i]);
		}
	}
	if (!ranking.count && asked->queue) { /* a list of queues, or one that is not there */
		ARENA_PUSH(advisor->arena, ranking.entries, ranking.count)->option =
			(struct option){*asked, review_request(advisor, asked, false)};
	}
	struct option_list list = {arena_alloc(advisor->arena, ranking.count * sizeof *list.items),
				   ranking.count};

	if (ranking.count > 1) {
		qsort(ranking.entries, ranking.count, sizeof *ranking.entries, compare_entries);
	}
	for (size_t i = 0; i < ranking.count; i++) {
		list.items[i] = ranking.entries[i].option;
	}
	return list;
}

static void add_name(struct words *names, const struct advisor *advisor, const char *name)
{
	if (name) {
		words_add_unique(names, advisor->arena, name);
	}
}

static void add_node_names(struct words *names, const struct advisor *advisor,
			   const struct queue *queue, enum field field)
{
	const struct inventory *inventory = advisor->facts.inventory;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		size_t count = field == FIELD_GPUS ? kind->gpu_count : kind->features.count;

		for (size_t k = 0; k < count && kind_in_queue(kind, queue->name); k++) {
			add_name(names, advisor,
				 field == FIELD_GPUS ? kind->gpus[k].type
						     : kind->features.items[k]);
		}
	}
}

struct words advice_choices(const struct advisor *advisor, const struct request *request,
			    enum field field)
{
	const struct queue_list *queues = queues_of(advisor);
	struct words names = {0}, chosen = words_split(advisor->arena, request->queue, ",");

	for (size_t i = 0; queues && i < queues->count; i++) {
		const struct queue *queue = &queues->items[i];
		bool named = !queue->name || words_contain(chosen, queue->name);

		if (!named && (queue->hidden || (chosen.count && field != FIELD_QUEUE))) {
			continue;
		}
		struct queue_terms terms = advisor->adapter->rules->queue_terms(
			&advisor->facts, queue, advisor->arena);

		if (terms.access == ACCESS_CLOSED) {
			continue;
		}
		add_name(&names, advisor, field == FIELD_QUEUE ? queue->name : NULL);
		if (field == FIELD_GPUS || field == FIELD_FEATURES) {
			add_node_names(&names, advisor, queue, field);
		}
		for (const struct route *route = terms.routes;
		     route && route < terms.routes + terms.route_count; route++) {
			add_name(&names, advisor, field == FIELD_ACCOUNT ? route->account : NULL);
			if (field == FIELD_QOS &&
			    (!text_or(request->account, NULL) ||
			     text_equal_nocase(request->account, route->account))) {
				add_name(&names, advisor, route->qos);
			}
		}
	}
	if (field == FIELD_GPUS || field == FIELD_FEATURES) {
		words_sort(names);
	}
	return names;
}
