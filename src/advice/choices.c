/* The names that a request could give. */
#include "advice/queue_nodes.h"
#include "advice/review.h"
#include "base/map.h"
#include "base/text.h"

struct name_collector {
	const struct checker *checker;
	const struct request *request;
	enum field field;
	struct words names;
	struct map seen, open_queues;
	struct arena scratch;
};

static void add_name(struct name_collector *collector, const char *name)
{
	if (name && map_add(&collector->seen, &collector->scratch, name)) {
		words_add(&collector->names, collector->checker->arena, name);
	}
}

static void add_node_names(struct name_collector *collector)
{
	const struct inventory *inventory = collector->checker->facts.inventory;
	bool of_gpus = collector->field == FIELD_GPU_TYPE;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		bool is_open = !kind->queues.count && map_find(&collector->open_queues, "");

		for (size_t q = 0; q < kind->queues.count && !is_open; q++) {
			is_open = map_find(&collector->open_queues, kind->queues.items[q]);
		}
		for (size_t k = 0;
		     is_open && k < (of_gpus ? kind->gpu_count : kind->features.count); k++) {
			add_name(collector, of_gpus ? kind->gpus[k].type : kind->features.items[k]);
		}
	}
	words_sort(collector->names);
}

static void add_account_qos_names(struct name_collector *collector,
				  const struct queue_access *access)
{
	const char *account = text_or(collector->request->account, NULL);

	for (size_t i = 0; i < access->account_qos_count; i++) {
		const struct account_qos *route = &access->account_qos[i];

		if (collector->field == FIELD_ACCOUNT) {
			add_name(collector, route->account);
		} else if (!account || text_equal_nocase(account, route->account)) {
			add_name(collector, route->qos);
		}
	}
}

/* Whether the queues that are left could add no account or QOS. */
static bool has_every_name(const struct name_collector *collector)
{
	const struct policy *policy = collector->checker->facts.policy;
	const char *account = text_or(collector->request->account, NULL);

	for (size_t i = 0; policy && i < policy->assoc_count; i++) {
		const struct assoc *member = &policy->assocs[i];
		bool counts = collector->field == FIELD_QOS &&
			      (!account || text_equal_nocase(account, member->account));

		if (collector->field == FIELD_ACCOUNT &&
		    !map_find(&collector->seen, member->account)) {
			return false;
		}
		for (size_t q = 0; counts && q < member->qos_names.count; q++) {
			if (!map_find(&collector->seen, member->qos_names.items[q])) {
				return false;
			}
		}
	}
	return collector->names.count > 0;
}

struct words advice_choices(const struct checker *checker, const struct request *request,
			    enum field field)
{
	const struct rules *rules = checker->adapter->rules;
	struct queue_nodes_list queues = queue_nodes_read(checker);
	struct facts in_own_account = facts_in_account(checker, NULL);
	struct words chosen = words_split(checker->arena, request->queue, ",");
	struct name_collector collector = {.checker = checker, .request = request, .field = field};
	bool of_account_qos = field == FIELD_ACCOUNT || field == FIELD_QOS;

	for (size_t i = 0; i < queues.count && !(of_account_qos && has_every_name(&collector));
	     i++) {
		const struct queue *queue = queues.items[i].queue;
		bool named = !queue->name || words_contain(chosen, queue->name);

		if (!named && (queue->hidden || (chosen.count && field != FIELD_QUEUE))) {
			continue;
		}
		SCOPED(arena_fini) struct arena arena = {0};
		struct queue_access access = rules->queue_access(&in_own_account, queue, &arena);

		if (of_account_qos || access.access == ACCESS_CLOSED) {
			access = rules->queue_access(&checker->facts, queue, &arena);
		}
		if (access.access != ACCESS_CLOSED) {
			map_add(&collector.open_queues, &collector.scratch,
				text_or(queue->name, ""));
			add_name(&collector, field == FIELD_QUEUE ? queue->name : NULL);
		}
		if (of_account_qos) {
			add_account_qos_names(&collector, &access);
		}
	}
	if (field == FIELD_GPU_TYPE || field == FIELD_FEATURES) {
		add_node_names(&collector);
	}
	arena_fini(&collector.scratch);
	return collector.names;
}
