#include "advice/pick.h"

#include "advice/rank.h"
#include "advice/review.h"
#include "base/text.h"

#include <string.h>

/* The user's environment or files may give another queue than the site's default. */
static const struct queue *default_queue(const struct advisor *advisor)
{
	if (!advisor->facts.queues) {
		return NULL;
	}
	const struct queue *usual = queue_find(advisor->facts.queues, NULL);
	struct advisor without_nodes = *advisor;

	if (facts_published(&advisor->facts) || (usual && usual->moves_to.count)) {
		return usual;
	}
	without_nodes.facts.inventory = NULL;

	const char *name = review_request(&without_nodes, &(struct request){0}, true).queue;

	return queue_find(advisor->facts.queues, name);
}

static struct ranking start_picking(const struct advisor *advisor, const struct request *request,
				    bool owns_memory)
{
	struct ranking ranking = ranking_start(advisor, request, true);

	ranking.owns_memory = owns_memory && request->memory.per;
	ranking.own_queue = ranking.request.queue ? ranking.own_queue : default_queue(advisor);
	return ranking;
}

static bool is_flawless(const struct ranked_option *entry)
{
	return !memchr(entry->drawbacks, true, sizeof entry->drawbacks);
}

static bool lacks_room(const struct advisor *advisor, const struct ranked_option *entry)
{
	const struct finding *obstacle = judgement_obstacle(advisor, &entry->option.judgement);

	return entry->misfits ||
	       (obstacle && text_equal(obstacle->excess.resource, RESOURCE_MEMORY));
}

/* Whether the job has a claim to ENTRY, which need not be ordinary. */
static bool is_called_for(const struct ranking *ranking, const struct ranked_option *entry)
{
	const struct ranked_option *ordinary = &ranking->ordinary;
	const bool *drawbacks = entry->drawbacks;

	return !drawbacks[DRAWBACK_DOOMED] && !drawbacks[DRAWBACK_GPU_NODES] &&
	       !drawbacks[DRAWBACK_SPECIAL] &&
	       (!drawbacks[DRAWBACK_PREEMPTIBLE] || ordinary->option.judgement.preemptible) &&
	       (!drawbacks[DRAWBACK_BIG_MEMORY] || lacks_room(ranking->advisor, ordinary));
}

static const struct ranked_option *choose(const struct ranking *ranking)
{
	if (!ranking->ordinary.place) {
		return ranking->entries;
	}
	for (size_t i = 0; i < ranking->count &&
			   ranked_option_compare(&ranking->entries[i], &ranking->ordinary) < 0;
	     i++) {
		if (is_called_for(ranking, &ranking->entries[i])) {
			return &ranking->entries[i];
		}
	}
	return &ranking->ordinary;
}

/* What is wrong with PICKED once the names that berth added are taken out again. */
static const char *against_default(const struct ranking *ranking, struct request picked)
{
	const struct advisor *advisor = ranking->advisor;
	const struct request *asked = &ranking->request;
	const struct queue *own = ranking->own_queue;

	if (text_equal(picked.queue, asked->queue) && text_equal(picked.account, asked->account) &&
	    text_equal(picked.qos, asked->qos)) {
		return NULL;
	}
	if (!own && !facts_published(&advisor->facts) &&
	    !advisor->facts.queues->items->default_unknown) {
		return arena_printf(advisor->arena, "there is no default %s.",
				    advisor->adapter->queue_word);
	}
	picked.queue = asked->queue;
	picked.account = asked->account;
	picked.qos = asked->qos;
	picked.gpus.type = asked->gpus.type;

	struct judgement plain = review_request(advisor, &picked, true);
	const struct finding *obstacle = judgement_obstacle(advisor, &plain);

	if (!obstacle && own && !own->starts_jobs) {
		obstacle = judgement_find(&plain, RULE_WAITS);
	}
	return own && obstacle ? arena_printf(advisor->arena, "the default would not do. %s",
					      obstacle->message)
			       : NULL;
}

struct pick advice_pick(const struct advisor *advisor, const struct request *request,
			bool owns_memory)
{
	struct ranking ranking = start_picking(advisor, request, owns_memory);
	struct queue_nodes_list queues = queue_nodes_read(advisor);

	ranking_run(&ranking, queues, RANK_OWN_QUEUE);
	if (!ranking.request.queue && !(ranking.count && is_flawless(ranking.entries))) {
		ranking_run(&ranking, queues, RANK_BEST);
	}
	const struct ranked_option *chosen = choose(&ranking);

	if (!chosen) {
		return (struct pick){.request = *request};
	}
	return (struct pick){chosen->option.request,
			     against_default(&ranking, chosen->option.request),
			     chosen->against_memory};
}

struct option_list advice_runners_up(const struct advisor *advisor, const struct request *request,
				     bool owns_memory)
{
	struct ranking ranking = start_picking(advisor, request, owns_memory);
	struct option_list list = {0};

	ranking_run(&ranking, queue_nodes_read(advisor), RANK_EVERY_ROUTE);
	for (size_t i = 0; i < ranking.count; i++) {
		if (ranked_option_is_ordinary(&ranking.entries[i])) {
			*ARENA_PUSH(advisor->arena, list.items, list.count) =
				ranking.entries[i].option;
		}
	}
	return list;
}
