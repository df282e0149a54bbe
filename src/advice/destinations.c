#include "advice/destinations.h"

#include "advice/review.h"
#include "base/sort.h"
#include "base/text.h"

#include <stdlib.h>

/* The fixed cost of one check, as a number of node kinds. */
enum { RESULT_EFFORT = 100 };
enum { BRIEF_EFFORT = 8000, FULL_EFFORT = 250000 };
/* Listing this many places costs as much as checking one. */
enum { PLACES_PER_RESULT = 8 };

struct effort effort_start(const struct checker *checker, bool is_brief)
{
	return (struct effort){is_brief || checker->never_waits ? BRIEF_EFFORT : FULL_EFFORT};
}

void effort_spend(struct effort *effort, const struct queue_nodes *nodes)
{
	effort->left -= RESULT_EFFORT + nodes->kinds;
}

void request_set_account_qos(struct request *request, const struct checker *checker,
			     const struct account_qos *route)
{
	const struct policy *policy = checker->facts.policy;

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

struct facts facts_in_account(const struct checker *checker, const char *account)
{
	struct facts facts = checker->facts;

	if (!facts.policy) {
		return facts;
	}
	struct policy *policy = arena_copy(checker->arena, facts.policy, sizeof *policy);

	policy->my_accounts = (struct words){0};
	for (size_t i = 0; i < facts.policy->my_accounts.count; i++) {
		const char *name = facts.policy->my_accounts.items[i];

		if (text_equal_nocase(name, text_or(account, policy->default_account))) {
			words_add(&policy->my_accounts, checker->arena, name);
		}
	}
	facts.policy = policy;
	return facts;
}

struct finder {
	const struct checker *checker;
	const struct destination_search *search;
	const char *own_account;
	struct facts in_own_account;
	struct destination_list found;
	size_t room; /* for more places */
	struct arena scratch;
};

/* An account and QOS, with what orders it among the others. */
struct rated_account_qos {
	const struct account_qos *route;
	size_t account_rank;
	bool is_own_qos, is_too_short;
	double usage_factor;
	int64_t wall_s;
};

/* Of two QOS at one price, a site would have the job in the one for shorter jobs. */
static int compare_account_qos(const void *left, const void *right)
{
	const struct rated_account_qos *a = left, *b = right;

	if (a->account_rank != b->account_rank) {
		return a->account_rank < b->account_rank ? -1 : 1;
	}
	if (a->is_own_qos != b->is_own_qos) {
		return b->is_own_qos - a->is_own_qos;
	}
	if (a->is_too_short != b->is_too_short) {
		return a->is_too_short - b->is_too_short;
	}
	if (a->usage_factor != b->usage_factor) {
		return a->usage_factor < b->usage_factor ? -1 : 1;
	}
	if (a->wall_s != b->wall_s) {
		return a->wall_s < b->wall_s ? -1 : 1;
	}
	return a->route < b->route ? -1 : 1;
}

static struct rated_account_qos rate_account_qos(const struct finder *finder,
						 const struct queue *queue,
						 const struct account_qos *route,
						 size_t account_rank)
{
	const struct request *request = finder->search->request;
	const struct policy *policy = finder->checker->facts.policy;
	const struct qos *qos = policy_qos(policy, route->qos);
	struct limit wall_s = qos_max_wall_s(qos);

	return (struct rated_account_qos){
		.route = route,
		.account_rank = account_rank,
		.is_own_qos = request->qos ? text_equal_nocase(request->qos, route->qos)
					   : route->has_default_qos,
		/* A queue's own QOS may override it. */
		.is_too_short = !queue->qos && limit_exceeded(wall_s, request->wall_s),
		.usage_factor = qos && qos->usage_factor >= 0 ? qos->usage_factor : 1,
		.wall_s = limit_or(wall_s, INT64_MAX),
	};
}

static bool is_allowed(const struct finder *finder, const struct account_qos *route)
{
	const struct request *request = finder->search->request;

	return !finder->search->keeps_names || !finder->checker->facts.policy ||
	       ((!request->account || text_equal_nocase(request->account, route->account)) &&
		(!request->qos || text_equal_nocase(request->qos, route->qos)));
}

static bool in_own_account(const struct finder *finder, const struct account_qos *route)
{
	return !route->account || text_equal_nocase(route->account, finder->own_account);
}

static void add_place(struct finder *finder, struct destination place)
{
	*ARENA_PUSH(&finder->scratch, finder->found.items, finder->found.count) = place;
	finder->room -= finder->room > 0;
}

/* Adds FIRST under each QOS of ACCESS in the job's own account, or else in the other accounts. */
static void add_account_qos(struct finder *finder, struct destination first,
			    const struct queue_access *access, bool of_own_account,
			    struct arena *arena)
{
	struct rated_account_qos *rated =
		arena_alloc(arena, access->account_qos_count * sizeof *rated);
	size_t count = 0, account_rank = 0;

	for (size_t i = 0; i < access->account_qos_count; i++) {
		const struct account_qos *route = &access->account_qos[i];

		if (in_own_account(finder, route) == of_own_account && is_allowed(finder, route)) {
			account_rank += !of_own_account &&
					(!count || !text_equal(route->account,
							       rated[count - 1].route->account));
			rated[count++] =
				rate_account_qos(finder, first.nodes->queue, route, account_rank);
		}
	}
	qsort(rated, count, sizeof *rated, compare_account_qos);
	for (size_t i = 0, qos_rank = 0; i < count; i++, qos_rank++) {
		struct destination place = first;

		if (i && rated[i].account_rank != rated[i - 1].account_rank) {
			qos_rank = 0;
		}
		place.route = *rated[i].route;
		place.has_account_qos = true;
		place.is_preemptible = rated[i].route == access->account_qos &&
				       access->preemption != PREEMPT_NEVER;
		place.is_doubtful = first.is_doubtful || rated[i].is_too_short;
		place.usage_factor = rated[i].usage_factor;
		place.account_rank = rated[i].account_rank;
		place.qos_rank = qos_rank;
		place.distance = first.distance * (place.account_rank + 1) * (qos_rank + 1);
		add_place(finder, place);
	}
}

/* Other accounts are left out if there is no room for them, unless only they have access. */
static void add_queue(struct finder *finder, struct destination place, bool with_other_accounts)
{
	const struct checker *checker = finder->checker;
	const struct queue *queue = place.nodes->queue;
	const char *asked = finder->search->request->queue;
	bool is_named = finder->search->keeps_names && asked && text_equal(asked, queue->name);
	size_t before = finder->found.count;
	SCOPED(arena_fini) struct arena arena = {0};
	struct queue_access access =
		checker->adapter->rules->queue_access(&finder->in_own_account, queue, &arena);

	place.whole_nodes = access.whole_nodes;
	add_account_qos(finder, place, &access, true, &arena);
	if (checker->facts.policy && (with_other_accounts || finder->found.count == before)) {
		access = checker->adapter->rules->queue_access(&checker->facts, queue, &arena);
		add_account_qos(finder, place, &access, false, &arena);
	}
	if (finder->found.count == before && (access.access != ACCESS_CLOSED || is_named)) {
		place.is_doubtful = place.is_doubtful || access.account_qos_count;
		add_place(finder, place);
	}
}

static bool is_doubtful(const struct queue_nodes *nodes, const struct request *request)
{
	return !queue_nodes_may_hold(nodes, request) ||
	       limit_exceeded(nodes->queue->max_wall_s, request->wall_s) ||
	       limit_exceeded(nodes->queue->max_nodes, request->nodes);
}

/* The job's own comes first; then, of those that may hold it, the ordinary and the large. */
static int64_t queue_order(const struct finder *finder, const struct queue_nodes *nodes)
{
	const struct request *request = finder->search->request;
	int64_t drawbacks = 4 * !queue_nodes_may_hold(nodes, request) +
			    2 * is_doubtful(nodes, request) +
			    (queue_is_special(nodes->queue) || nodes->is_big_memory ||
			     (!request->gpus.count && nodes->gpu_kinds == nodes->kinds));

	if (nodes->queue == finder->search->own_queue) {
		return 0;
	}
	return (drawbacks + 1) * ((int64_t)INT32_MAX + 1) - min64(nodes->nodes, INT32_MAX);
}

static void add_queues(struct finder *finder, struct queue_nodes_list queues)
{
	const struct destination_search *search = finder->search;
	struct keyed *order = arena_alloc(&finder->scratch, queues.count * sizeof *order);
	size_t count = 0, open = 0, half = finder->room / 2;
	bool may_move =
		!search->stays_in_own_queue && !(search->keeps_names && search->request->queue);

	for (const struct queue_nodes *nodes = queues.items; nodes < queues.items + queues.count;
	     nodes++) {
		if (nodes->queue == search->own_queue || (may_move && !nodes->queue->hidden)) {
			order[count++] = (struct keyed){queue_order(finder, nodes), nodes};
		}
	}
	sort_by_key(order, count);
	for (size_t i = 0; i < count && (finder->room || search->lists_every_queue); i++) {
		struct destination place = {order[i].item, .distance = open + 1};
		size_t before = finder->found.count;

		place.is_doubtful = is_doubtful(place.nodes, search->request);
		add_queue(finder, place, finder->room > half);
		open += finder->found.count > before;
	}
}

struct destination_list destinations_find(const struct checker *checker,
					  struct queue_nodes_list queues,
					  const struct destination_search *search)
{
	const struct policy *policy = checker->facts.policy;
	struct finder finder = {
		.checker = checker,
		.search = search,
		.own_account =
			text_or(search->request->account, policy ? policy->default_account : NULL),
		.in_own_account = facts_in_account(checker, search->request->account),
		.room = (size_t)search->effort.left / RESULT_EFFORT * PLACES_PER_RESULT,
	};

	add_queues(&finder, queues);

	struct destination_list found = finder.found;
	struct keyed *order = arena_alloc(&finder.scratch, found.count * sizeof *order);
	struct destination_list list = {
		arena_alloc(checker->arena, found.count * sizeof *list.items), found.count};

	for (size_t i = 0; i < found.count; i++) {
		const struct destination *place = &found.items[i];

		order[i] = (struct keyed){(int64_t)place->distance, place};
		order[i].key += place->is_doubtful && place->distance > 1 ? INT32_MAX : 0;
	}
	sort_by_key(order, found.count);
	for (size_t i = 0; i < found.count; i++) {
		list.items[i] = *(const struct destination *)order[i].item;
	}
	arena_fini(&finder.scratch);
	return list;
}
