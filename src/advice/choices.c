/* The names that a request could give. */
#include "advice/queue_nodes.h"
#include "advice/review.h"
#include "base/map.h"
#include "base/text.h"

struct chooser {
	const struct checker *checker;
	const struct request *request;
	enum field field;
	struct words names;
	struct map seen, open_queues;
	struct arena scratch;
};

static void add_name(struct chooser *chooser, const char *name)
{
	struct map_entry *entry = name ? map_enter(&chooser->seen, &chooser->scratch, name) : NULL;

	if (entry && !entry->value) {
		entry->value = chooser;
		words_add(&chooser->names, chooser->checker->arena, name);
	}
}

static void add_node_names(struct chooser *chooser)
{
	const struct inventory *inventory = chooser->checker->facts.inventory;
	bool of_gpus = chooser->field == FIELD_GPU_TYPE;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		bool is_open = !kind->queues.count && map_find(&chooser->open_queues, "");

		for (size_t q = 0; q < kind->queues.count && !is_open; q++) {
			is_open = map_find(&chooser->open_queues, kind->queues.items[q]);
		}
		for (size_t k = 0;
		     is_open && k < (of_gpus ? kind->gpu_count : kind->features.count); k++) {
			add_name(chooser, of_gpus ? kind->gpus[k].type : kind->features.items[k]);
		}
	}
	words_sort(chooser->names);
}

static void add_route_names(struct chooser *chooser, const struct queue_access *terms)
{
	const char *account = text_or(chooser->request->account, NULL);

	for (size_t i = 0; i < terms->route_count; i++) {
		const struct account_qos *route = &terms->routes[i];

		if (chooser->field == FIELD_ACCOUNT) {
			add_name(chooser, route->account);
		} else if (!account || text_equal_nocase(account, route->account)) {
			add_name(chooser, route->qos);
		}
	}
}

/* Whether the queues that are left could add no account or QOS. */
static bool has_every_name(const struct chooser *chooser)
{
	const struct policy *policy = chooser->checker->facts.policy;
	const char *account = text_or(chooser->request->account, NULL);

	for (size_t i = 0; policy && i < policy->assoc_count; i++) {
		const struct assoc *member = &policy->assocs[i];
		bool counts = chooser->field == FIELD_QOS &&
			      (!account || text_equal_nocase(account, member->account));

		if (chooser->field == FIELD_ACCOUNT && !map_find(&chooser->seen, member->account)) {
			return false;
		}
		for (size_t q = 0; counts && q < member->qos_names.count; q++) {
			if (!map_find(&chooser->seen, member->qos_names.items[q])) {
				return false;
			}
		}
	}
	return chooser->names.count > 0;
}

struct words advice_choices(const struct checker *checker, const struct request *request,
			    enum field field)
{
	const struct rules *rules = checker->adapter->rules;
	struct queue_nodes_list queues = queue_nodes_read(checker);
	struct facts in_own_account = facts_in_account(checker, NULL);
	struct words chosen = words_split(checker->arena, request->queue, ",");
	struct chooser chooser = {.checker = checker, .request = request, .field = field};
	bool of_routes = field == FIELD_ACCOUNT || field == FIELD_QOS;

	for (size_t i = 0; i < queues.count && !(of_routes && has_every_name(&chooser)); i++) {
		const struct queue *queue = queues.items[i].queue;
		bool named = !queue->name || words_contain(chosen, queue->name);

		if (!named && (queue->hidden || (chosen.count && field != FIELD_QUEUE))) {
			continue;
		}
		struct arena arena = {0};
		struct queue_access terms = rules->queue_access(&in_own_account, queue, &arena);

		if (of_routes || terms.access == ACCESS_CLOSED) {
			terms = rules->queue_access(&checker->facts, queue, &arena);
		}
		if (terms.access != ACCESS_CLOSED) {
			map_enter(&chooser.open_queues, &chooser.scratch, text_or(queue->name, ""))
				->value = &chooser;
			add_name(&chooser, field == FIELD_QUEUE ? queue->name : NULL);
		}
		if (of_routes) {
			add_route_names(&chooser, &terms);
		}
		arena_fini(&arena);
	}
	if (field == FIELD_GPU_TYPE || field == FIELD_FEATURES) {
		add_node_names(&chooser);
	}
	arena_fini(&chooser.scratch);
	return chooser.names;
}
