/* A hash table from strings to pointers, in an arena. A zeroed map is empty. */
#ifndef BERTH_BASE_MAP_H
#define BERTH_BASE_MAP_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct map_entry {
	const char *key;
	void *value;
};

struct map {
	struct map_entry *entries;
	size_t count, capacity;
};

/* The entry for KEY; a new one has its own copy of KEY and a NULL value. Valid until the next. */
struct map_entry *map_enter(struct map *map, struct arena *arena, const char *key);
/* The value for KEY. If there is none, it is made of SIZE zeroed bytes. */
void *map_find_or_add(struct map *map, struct arena *arena, const char *key, size_t size);
/* For a map that is a set: whether KEY is new to it. */
bool map_add(struct map *map, struct arena *arena, const char *key);
void *map_find(const struct map *map, const char *key);
/* Quick, and not for secrets. */
uint64_t map_hash(const char *text);

#endif
