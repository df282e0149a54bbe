#include "session/spans.h"

#include "base/map.h"
#include "session/state.h"

#include <inttypes.h>

static void restart(struct cluster *cluster, struct poller *poller)
{
	struct poller old = *poller;

	poller_fini(poller, &cluster->origin);
	poller_init(poller, old.name, old.source, old.params);
	poller->cache_name = old.cache_name;
	poller->floor_ms = old.floor_ms;
	poller->expired_ms = old.expired_ms;
	poller->unused = old.unused;
	cluster->generation++;
}

static bool read_in_slices(struct cluster *cluster, enum source source, struct span span)
{
	struct poller *poller = &cluster->pollers[source];

	if (cluster->mode != CLUSTER_LIVE || cluster->origin.record_into || !cluster->adapter ||
	    !cluster->adapter->readers[SOURCE_SPAN]) {
		return false;
	}
	poller->params.reader = cluster->adapter->readers[SOURCE_SPAN];
	poller->archive = archive_new(&cluster->origin.cache, span, cluster->fresh_since_ms);
	poller->unused = false;
	return true;
}

bool cluster_choose_span(struct cluster *cluster, struct span span)
{
	restart(cluster, &cluster->pollers[SOURCE_SPAN]);
	return read_in_slices(cluster, SOURCE_SPAN, span);
}

/* A recording has the whole term in one transcript, without the steps. */
void cluster_follow_teams(struct cluster *cluster)
{
	const struct team_list *teams = &cluster->profile.teams;

	if (teams_count_jobs(teams)) {
		read_in_slices(cluster, SOURCE_TEAM_JOBS, teams_span(teams, &cluster->arena));
	}
}

void cluster_listen_to_slices(struct cluster *cluster, archive_listener *listener)
{
	for (size_t i = 0; i < cluster->poller_count; i++) {
		if (cluster->pollers[i].archive) {
			archive_listen(cluster->pollers[i].archive, listener);
		}
	}
}

struct archive_progress cluster_slices_progress(const struct cluster *cluster, enum source source)
{
	const struct poller *poller = &cluster->pollers[source];

	return poller->archive && poller->fetch ? archive_progress(poller->archive)
						: (struct archive_progress){.fraction = -1};
}

void cluster_put_team(struct cluster *cluster, const struct team *team)
{
	static const enum source sources[] = {SOURCE_TEAM_HISTORY, SOURCE_TEAM_JOBS};
	struct arena *arena = &cluster->arena;
	struct team_list *teams = &cluster->profile.teams;
	struct team copy = *team;

	copy.name = arena_strdup(arena, team->name);
	copy.account = arena_strdup(arena, team->account);
	copy.members = words_copy(arena, team->members);
	copy.file = arena_strdup(arena, team->file);
	teams_put(teams, copy, arena);
	for (size_t i = 0; i < COUNT_OF(sources); i++) {
		struct poller *poller = &cluster->pollers[sources[i]];

		restart(cluster, poller);
		poller->cache_name = arena_printf(arena, "%s-%016" PRIx64, poller->name,
						  map_hash(teams_write(teams, "", arena)));
	}
	cluster->pollers[SOURCE_TEAM_JOBS].unused = true;
	cluster_follow_teams(cluster);
}
