#include "base/map.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

uint64_t map_hash(const char *text)
{
	size_t left = strlen(text);
	uint64_t hash = left, word;

	for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
		memcpy(&word, text, sizeof word);
		hash = mix(hash, word);
	}
	for (word = 0; left; left--) {
		word = word << 8 | (unsigned char)*text++;
	}
	return mix(mix(hash, word), 0);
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

void *map_find_or_add(struct map *map, struct arena *arena, const char *key, size_t size)
{
	struct map_entry *entry = map_enter(map, arena, key);

	if (!entry->value) {
		entry->value = arena_alloc(arena, size);
	}
	return entry->value;
}

bool map_add(struct map *map, struct arena *arena, const char *key)
{
	size_t before = map->count;

	map_enter(map, arena, key)->value = map;
	return map->count > before;
}

void *map_find(const struct map *map, const char *key)
{
	return map->capacity ? slot(map, key)->value : NULL;
}
