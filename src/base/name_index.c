#include "base/name_index.h"

#include "base/alloc.h"

struct name_slot {
	uint32_t hash;
	uint32_t number; /* the item's position, from 1; 0 in a free slot */
};

/* FNV-1a, with the bit that tells the case of a letter set. */
static uint32_t hash_of(struct name_key key)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < COUNT_OF(key.names); i++) {
		for (const char *c = key.names[i]; c && *c; c++) {
			hash = (hash ^ ((unsigned char)*c | 0x20U)) * UINT64_C(0x100000001b3);
		}
		hash *= UINT64_C(0x100000001b3);
	}
	return (uint32_t)(hash ^ hash >> 32);
}

static void insert(struct name_index *index, struct name_slot slot)
{
	size_t mask = index->capacity - 1, at = slot.hash & mask;

	while (index->slots[at].number) {
		at = (at + 1) & mask;
	}
	index->slots[at] = slot;
}

void name_index_reserve(struct name_index *index, struct arena *arena, size_t count)
{
	struct name_index old = *index;

	if (count * 3 < old.capacity * 2) {
		return;
	}
	for (index->capacity = 16; count * 3 >= index->capacity * 2;) {
		index->capacity *= 2;
	}
	index->slots = arena_alloc(arena, index->capacity * sizeof *index->slots);
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].number) {
			insert(index, old.slots[i]);
		}
	}
}

void name_index_add(struct name_index *index, struct arena *arena, struct name_key key)
{
	name_index_reserve(index, arena, index->count + 1);
	insert(index, (struct name_slot){hash_of(key), (uint32_t)++index->count});
}

struct name_search name_index_search(const struct name_index *index, struct name_key key)
{
	uint32_t hash = hash_of(key);

	return (struct name_search){.index = index, .hash = hash, .probe = hash};
}

bool name_search_next(struct name_search *search)
{
	const struct name_index *index = search->index;

	while (index->capacity) {
		struct name_slot slot = index->slots[search->probe++ & (index->capacity - 1)];

		if (!slot.number) {
			break;
		}
		if (slot.hash == search->hash) {
			search->position = slot.number - 1;
			return true;
		}
	}
	return false;
}
