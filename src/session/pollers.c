/* Adds a cluster's pollers, and drops them. */
#include "base/map.h"
#include "session/state.h"

#include <inttypes.h>

struct poller *cluster_add_poller(struct cluster *cluster, const char *name, enum source source,
				  const struct reader *reader, const char *subject)
{
	struct poller *poller =
		ARENA_PUSH(&cluster->arena, cluster->pollers, cluster->poller_count);

	poller_init(poller, name, source,
		    (struct fetch_params){.remote = &cluster->remote,
					  .reader = reader,
					  .user = &cluster->user,
					  .profile = &cluster->profile});
	if (subject) {
		poller->cache_name =
			arena_printf(&cluster->arena, "%.15s-%016" PRIx64, name, map_hash(subject));
	}
	if (cluster->fresh_since_ms) {
		poller_expire(poller);
	} else if (source_specs[source].changes_with_jobs) {
		poller->expired_ms = cache_last_action_ms(&cluster->origin.cache);
	}
	return poller;
}

void cluster_drop_pollers(struct cluster *cluster, enum source first)
{
	while (cluster->poller_count > first) {
		poller_fini(&cluster->pollers[--cluster->poller_count], &cluster->origin);
	}
	cluster->places = (struct words){0};
	cluster->generation++;
}
