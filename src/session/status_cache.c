#include "session/status_cache.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "session/host.h"
#include "session/state.h"

#include <unistd.h>

#define CACHE_NAME "repeat"

/* The start of the file, which the answer follows. */
struct heading {
	uint64_t context, cluster;
	int64_t taken_ms, until_ms, code;
};

/* Any variable might choose another cluster or profile, except those that a shell updates. */
static uint64_t hash_context(const char *question, struct arena *arena)
{
	uint64_t hash =
		map_hash(question) ^ map_hash(host_name(arena)) * 3 ^ map_hash(BERTH_VERSION) * 5;

	for (char *const *entry = environ; *entry; entry++) {
		if (!text_after(*entry, "PWD=") && !text_after(*entry, "OLDPWD=") &&
		    !text_after(*entry, "_=")) {
			hash += map_hash(*entry);
		}
	}
	return hash;
}

void status_cache_store(const struct cluster *cluster, unsigned sources, const char *question,
			const char *answer, int code)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct heading heading = {hash_context(question, &arena), cluster->origin.cache.identity,
				  INT64_MAX, INT64_MAX, code};
	struct cache shared = cluster->origin.cache;
	struct cache_lock lock;
	SCOPED(buf_fini) struct buf bytes = {0};

	for (size_t i = 0; i < cluster->poller_count; i++) {
		const struct poller *poller = &cluster->pollers[i];

		if (sources & WANT(poller->source) && !poller->unused) {
			int64_t taken_ms = poller->snapshot && !poller->failed
						   ? poller->snapshot->taken_ms
						   : 0;

			if (source_specs[poller->source].changes_with_jobs) {
				heading.taken_ms = min64(heading.taken_ms, taken_ms);
			}
			heading.until_ms = min64(
				heading.until_ms,
				taken_ms + max64(polling_floor_max_age_ms(cluster, poller, sources),
						 poller->floor_ms));
		}
	}
	buf_append(&bytes, (const char *)&heading, sizeof heading);
	buf_add(&bytes, answer);
	shared.identity = 0;
	cache_lock(&shared, CACHE_NAME, &lock);
	cache_open_draft(&shared, CACHE_NAME, &lock);
	cache_unlock(&shared, CACHE_NAME, &lock,
		     lock.draft_fd >= 0 && file_write_fd(lock.draft_fd, bytes.data, bytes.length));
}

int status_cache_load(const char *question, struct buf *answer)
{
	struct {
		struct heading heading;
		char text[2048];
	} kept = {0};
	SCOPED(arena_fini) struct arena arena = {0};
	struct cache cache;
	int64_t now_ms = clock_wall_ms();

	cache_open(&cache, &arena, "");
	cache.identity = 0;
	size_t length = cache_read(&cache, CACHE_NAME, &kept, sizeof kept);
	const struct heading *heading = &kept.heading;

	cache.identity = heading->cluster;
	bool holds = length > sizeof *heading && length < sizeof kept &&
		     kept.text[length - sizeof *heading - 1] == '\n' &&
		     heading->context == hash_context(question, &arena) &&
		     heading->taken_ms <= now_ms && now_ms < heading->until_ms &&
		     cache_last_action_ms(&cache) < heading->taken_ms;

	buf_add(answer, holds ? kept.text : "");
	cache_close(&cache);
	return holds ? (int)heading->code : -1;
}
