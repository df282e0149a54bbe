#include "forecast/forecaster.h"

#include "base/text.h"
#include "session/job_ops.h"
#include "session/memo.h"

/* A list as old as this, which the cache or an outage has left, says nothing of now. */
#define STALE_QUEUE_S HOUR_S
#define STALE_WAITS_S DAY_S

struct forecaster *forecaster_new(const struct facts *facts, const struct job_ops *ops,
				  struct arena *arena)
{
	struct forecaster *forecaster = arena_alloc(arena, sizeof *forecaster);

	*forecaster = (struct forecaster){.facts = *facts, .ops = ops, .arena = arena};
	forecaster->maker = (struct pool_maker){.facts = &forecaster->facts, .arena = arena};
	return forecaster;
}

static bool is_older(const struct cluster *cluster, enum source source, int64_t age_s)
{
	return cluster_source_status(cluster, source).age_s > age_s;
}

struct forecaster *cluster_forecaster(const struct cluster *cluster)
{
	struct memo *memo = cluster_memo(cluster);

	if (!memo->value) {
		struct facts facts = cluster_facts(cluster);

		if (is_older(cluster, SOURCE_ALL_JOBS, STALE_QUEUE_S)) {
			facts.all_jobs = NULL;
		}
		if (is_older(cluster, SOURCE_MY_JOBS,
			     facts.all_jobs
				     ? cluster_source_status(cluster, SOURCE_ALL_JOBS).age_s +
					       MINUTE_S
				     : STALE_QUEUE_S)) {
			facts.my_jobs = NULL;
		}
		if (is_older(cluster, SOURCE_WAITS, STALE_WAITS_S)) {
			facts.waits = NULL;
		}
		memo->value = forecaster_new(&facts, cluster_job_ops(cluster), &memo->arena);
	}
	return memo->value;
}

struct seen_jobs *forecaster_seen(struct forecaster *forecaster)
{
	if (!forecaster->has_seen) {
		forecaster->has_seen = true;
		forecaster->maker.seen = seen_jobs_read(&forecaster->facts, forecaster->arena);
	}
	return &forecaster->maker.seen;
}

const struct pool *forecaster_pool(struct forecaster *forecaster, struct pool_key key)
{
	SCOPED(buf_fini) struct buf name = {0};

	forecaster_seen(forecaster);
	buf_add(&name, text_or(key.queue, ""));
	buf_add(&name, key.of_gpus ? "\n1" : "\n0");
	buf_add(&name, text_or(key.gpu_type, ""));

	struct map_entry *entry = map_enter(&forecaster->pools, forecaster->arena, buf_text(&name));

	if (!entry->value) {
		entry->value = pool_make(&forecaster->maker, key);
	}
	return entry->value;
}
