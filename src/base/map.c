#include "base/map.h"

#include <string.h>

uint64_t map_hash(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++) {
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	}
	return hash;
}

static struct map_entry *slot(const struct map *map, const char *key)
{
	size_t mask = map->capacity - 1, at = (size_t)map_hash(key) & mask;

	while (map->entries[at].key && strcmp(map->entries[at].key, key) != 0) {
		at = (at + 1) & mask;
	}
	return &map->entries[at];
}

static void grow(struct map *map, struct arena *arena)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->entries = arena_alloc(arena, map->capacity * sizeof *map->entries);
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.entries[i].key) {
			*slot(map, old.entries[i].key) = old.entries[i];
		}
	}
}

struct map_entry *map_enter(struct map *map, struct arena *arena, const char *key)
{
	if (map->count * 2 >= map->capacity) {
		grow(map, arena);
	}
	struct map_entry *entry = slot(map, key);

	if (!entry->key) {
		entry->key = arena_strdup(arena, key);
		map->count++;
	}
	return entry;
}

void *map_find(const struct map *map, const char *key)
{
	return map->capacity ? slot(map, key)->value : NULL;
}
