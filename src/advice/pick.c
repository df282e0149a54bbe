#include "advice/pick.h"

#include "advice/rank.h"
#include "advice/review.h"
#include "base/text.h"

#include <string.h>

/* The user's environment or files may give another queue than the site's default. */
static const struct queue *default_queue(const struct checker *checker)
{
	if (!checker->facts.queues) {
		return NULL;
	}
	const struct queue *usual = queue_find(checker->facts.queues, NULL);
	struct checker without_nodes = *checker;

	if (facts_published(&checker->facts) || (usual && usual->moves_to.count)) {
		return usual;
	}
	without_nodes.facts.inventory = NULL;

	const char *name = review_request(&without_nodes, &(struct request){0}, true).queue;

	return queue_find(checker->facts.queues, name);
}

static struct ranking start_picking(const struct checker *checker, const struct request *request,
				    bool owns_memory)
{
	struct ranking ranking = ranking_start(checker, request, true);

	ranking.owns_memory = owns_memory && request->memory.per;
	if (!ranking.request.queue) {
		ranking.own_queue = default_queue(checker);
	}
	return ranking;
}

static bool is_flawless(const struct ranked_option *entry)
{
	return !memchr(entry->drawbacks, true, sizeof entry->drawbacks);
}

static bool lacks_room(const struct checker *checker, const struct ranked_option *entry)
{
	const struct finding *obstacle = check_result_obstacle(checker, &entry->option.result);

	return entry->no_node_fits ||
	       (obstacle && text_equal(obstacle->overage.resource, RESOURCE_MEMORY));
}

/* Whether the job has a good reason to go to ENTRY, which may be a special queue. */
static bool is_justified(const struct ranking *ranking, const struct ranked_option *entry)
{
	const struct ranked_option *ordinary = &ranking->ordinary;
	const bool *drawbacks = entry->drawbacks;

	return !drawbacks[DRAWBACK_CANNOT_RUN] && !drawbacks[DRAWBACK_GPU_NODES] &&
	       !drawbacks[DRAWBACK_SPECIAL] &&
	       (!drawbacks[DRAWBACK_PREEMPTIBLE] || ordinary->option.result.preemptible) &&
	       (!drawbacks[DRAWBACK_BIG_MEMORY] || lacks_room(ranking->checker, ordinary));
}

static const struct ranked_option *choose(const struct ranking *ranking)
{
	if (!ranking->ordinary.place) {
		return ranking->entries;
	}
	for (size_t i = 0; i < ranking->count &&
			   ranked_option_compare(&ranking->entries[i], &ranking->ordinary) < 0;
	     i++) {
		if (is_justified(ranking, &ranking->entries[i])) {
			return &ranking->entries[i];
		}
	}
	return &ranking->ordinary;
}

/* What is wrong with PICKED once the names that berth added are taken out again. */
static const char *why_not_default(const struct ranking *ranking, struct request picked)
{
	const struct checker *checker = ranking->checker;
	const struct request *asked = &ranking->request;
	const struct queue *own = ranking->own_queue;

	if (text_equal(picked.queue, asked->queue) && text_equal(picked.account, asked->account) &&
	    text_equal(picked.qos, asked->qos)) {
		return NULL;
	}
	if (!own && !facts_published(&checker->facts) &&
	    !checker->facts.queues->items->default_unknown) {
		return arena_printf(checker->arena, "there is no default %s.",
				    checker->adapter->queue_word);
	}
	picked.queue = asked->queue;
	picked.account = asked->account;
	picked.qos = asked->qos;
	picked.gpus.type = asked->gpus.type;

	struct check_result plain = review_request(checker, &picked, true);
	const struct finding *obstacle = check_result_obstacle(checker, &plain);

	if (!obstacle && own && !own->starts_jobs) {
		obstacle = check_result_find(&plain, RULE_WAITS);
	}
	return own && obstacle ? arena_printf(checker->arena, "the default would not work. %s",
					      obstacle->message)
			       : NULL;
}

struct picked_request advice_pick(const struct checker *checker, const struct request *request,
				  bool owns_memory)
{
	struct ranking ranking = start_picking(checker, request, owns_memory);
	struct queue_nodes_list queues = queue_nodes_read(checker);

	ranking_run(&ranking, queues, RANK_OWN_QUEUE);
	if (!ranking.request.queue && !(ranking.count && is_flawless(ranking.entries))) {
		ranking_run(&ranking, queues, RANK_BEST);
	}
	const struct ranked_option *chosen = choose(&ranking);

	if (!chosen) {
		return (struct picked_request){.request = *request};
	}
	return (struct picked_request){chosen->option.request,
				       why_not_default(&ranking, chosen->option.request),
				       chosen->why_no_memory};
}

struct run_option_list advice_runners_up(const struct checker *checker,
					 const struct request *request, bool owns_memory)
{
	struct ranking ranking = start_picking(checker, request, owns_memory);
	struct run_option_list list = {0};

	ranking_run(&ranking, queue_nodes_read(checker), RANK_EVERY_QOS);
	for (size_t i = 0; i < ranking.count; i++) {
		if (ranked_option_is_ordinary(&ranking.entries[i])) {
			*ARENA_PUSH(checker->arena, list.items, list.count) =
				ranking.entries[i].option;
		}
	}
	return list;
}
