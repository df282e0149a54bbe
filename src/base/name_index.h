/* Finds the items of a growing array by up to four names, in any case. Zeroed, it is empty. */
#ifndef BERTH_BASE_NAME_INDEX_H
#define BERTH_BASE_NAME_INDEX_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct name_key {
	const char *names[4]; /* any may be NULL */
};

struct name_index {
	struct name_slot *slots;
	size_t count, capacity;
};

/* A walk over the items with one key's hash. The caller compares their names. */
struct name_search {
	const struct name_index *index;
	uint32_t hash;
	size_t probe;
	size_t position; /* of the item that was found last */
};

/* Makes room for COUNT items at once, since growing leaves each smaller table in ARENA. */
void name_index_reserve(struct name_index *index, struct arena *arena, size_t count);
/* The next item of the array has KEY. */
void name_index_add(struct name_index *index, struct arena *arena, struct name_key key);
struct name_search name_index_search(const struct name_index *index, struct name_key key);
bool name_search_next(struct name_search *search);

#endif
