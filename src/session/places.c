#include "session/places.h"

#include "base/text.h"
#include "quota/reader.h"
#include "session/state.h"

/* FILE_NAME stands for the place's own name in the cache, and must be safe there. */
static struct poller *add_place(struct cluster *cluster, struct site_place place,
				const char *file_name)
{
	struct arena *arena = &cluster->arena;
	const char *source = source_specs[SOURCE_STORAGE].name;
	struct poller *poller = cluster_add_poller(
		cluster, arena_printf(arena, "%s-%s", source, file_name), SOURCE_STORAGE,
		&storage_reader, site_place_identity(&place, arena));

	words_add(&cluster->places, arena, place.name);
	poller->name = arena_printf(arena, "%s-%s", source, place.name);
	poller->params.place = arena_copy(arena, &place, sizeof place);
	return poller;
}

/* A prompt or a check does not wait for a search of the whole site. */
static bool is_only_searched_for(const struct site_place *place)
{
	return place->search.count && !place->paths.count && !site_place_has_report(place) &&
	       !text_equal(place->name, PLACE_SCRATCH);
}

void cluster_add_places(struct cluster *cluster)
{
	const struct recording *replay = cluster->origin.replay;
	const struct site_storage *storage = &cluster->profile.storage;

	for (size_t i = 0; replay && i < replay->places.count; i++) {
		add_place(cluster, (struct site_place){.name = replay->places.items[i]},
			  replay->places.items[i]);
	}
	for (size_t i = 0; !replay && !cluster->remote.rest && i < storage->place_count; i++) {
		const struct site_place *place = &storage->places[i];

		add_place(cluster, *place, place->name)->unused = is_only_searched_for(place);
	}
}

void cluster_ask_paths(struct cluster *cluster, struct words paths)
{
	cluster_drop_pollers(cluster, SOURCE_STORAGE);
	for (size_t i = 0; i < paths.count; i++) {
		struct site_place place = {.name = paths.items[i],
					   .described = true,
					   .paths = {&paths.items[i], 1},
					   .is_asked = true};

		poller_expire(add_place(cluster, place, "path"));
	}
}

static bool has_place_at(const struct cluster *cluster, const char *path)
{
	for (size_t i = SOURCE_STORAGE; i < cluster->poller_count; i++) {
		const struct site_place *place = cluster->pollers[i].params.place;

		if (!place->search.count && words_contain(place->paths, path)) {
			return true;
		}
	}
	return false;
}

/* Its name is ORIGIN's and a number, since a recording's file names must not tell who the user is.
 */
static void add_found_place(struct cluster *cluster, const struct site_place *origin,
			    const char *path)
{
	struct site_place place = {.name = origin->name,
				   .described = true,
				   .source = origin->source,
				   .optional = origin->optional};

	for (int number = 2; words_contain(cluster->places, place.name); number++) {
		place.name = arena_printf(&cluster->arena, "%s-%d", origin->name, number);
	}
	words_add(&place.paths, &cluster->arena, arena_strdup(&cluster->arena, path));
	add_place(cluster, place, place.name);
}

bool cluster_learn_places(struct cluster *cluster)
{
	bool changed = false;

	if (cluster->origin.replay || cluster->origin.hurried) {
		return false;
	}
	for (size_t i = SOURCE_STORAGE; i < cluster->poller_count; i++) {
		struct poller *poller = &cluster->pollers[i];
		const struct site_place *place = poller->params.place;
		struct words found =
			poller->snapshot ? poller->snapshot->quota.more_paths : (struct words){0};

		if (poller->unused) {
			poller->unused = poller->answered = false;
			changed = true;
		}
		for (size_t j = 0; j < found.count; j++) {
			if (!has_place_at(cluster, found.items[j])) {
				add_found_place(cluster, place, found.items[j]);
				changed = true;
			}
		}
	}
	cluster->generation += changed;
	return changed;
}
