#include "adapter/slurm/ctld/cons_tres/node_classes.h"

#include "base/text.h"

#include <string.h>

bool pool_is_usable(const struct pool *pool)
{
	return pool->offer.cpus > 0 && pool->count > 0;
}

static bool same_devices(const struct gres *a, const struct gres *b, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (a[i].count != b[i].count || !text_equal(a[i].type, b[i].type) ||
		    !text_equal(a[i].name, b[i].name)) {
			return false;
		}
	}
	return true;
}

static bool are_alike(const struct demand *demand, const struct offer *a, const struct offer *b)
{
	const struct node_kind *x = a->kind, *y = b->kind;

	if (x->cpus != y->cpus || x->cores != y->cores || a->threads != b->threads ||
	    (demand->grain == GRAIN_SOCKET && x->sockets != y->sockets)) {
		return false;
	}
	return (!demand->whole_nodes && !demand->gres_count) ||
	       (x->gpu_count == y->gpu_count && x->gres_count == y->gres_count &&
		same_devices(x->gpus, y->gpus, x->gpu_count) &&
		same_devices(x->devices, y->devices, x->gres_count));
}

/* Whether what the job is given depends on how much memory a node has, beyond what it offers. */
static bool sees_memory(const struct demand *demand)
{
	return !demand->memory.bytes ||
	       (demand->whole_nodes && demand->memory.per == MEMORY_PER_CPU);
}

static bool are_same(const struct demand *demand, const struct offer *a, const struct offer *b)
{
	return a->cpus == b->cpus && a->ceiling == b->ceiling && a->tasks == b->tasks &&
	       memcmp(a->devices, b->devices, sizeof a->devices) == 0 && are_alike(demand, a, b) &&
	       (!sees_memory(demand) || kind_usable_bytes(a->kind) == kind_usable_bytes(b->kind));
}

static uint64_t hash_offer(const struct demand *demand, const struct offer *offer)
{
	uint64_t hash = (uint64_t)offer->cpus * 1009 + (uint64_t)offer->kind->cpus;

	hash += sees_memory(demand) ? (uint64_t)(offer->kind->mem_bytes / MIB) * 65537 : 0;
	return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

struct pools pools_merge(const struct demand *demand, struct pools pools, struct arena *arena)
{
	struct pools merged = {0};
	size_t slot_count = 2 * pools.count + 1;
	size_t *slots = arena_alloc(arena, slot_count * sizeof *slots); /* an index, plus 1 */

	for (const struct pool *pool = pools.items; pool < pools.items + pools.count; pool++) {
		if (!pool_is_usable(pool)) {
			continue;
		}
		size_t at = hash_offer(demand, &pool->offer) % slot_count;

		while (slots[at] &&
		       !are_same(demand, &merged.items[slots[at] - 1].offer, &pool->offer)) {
			at = (at + 1) % slot_count;
		}
		if (!slots[at]) {
			ARENA_PUSH(arena, merged.items, merged.count)->offer = pool->offer;
			slots[at] = merged.count;
		}
		merged.items[slots[at] - 1].count += pool->count;
	}
	return merged;
}

static int64_t measure(const struct demand *demand, const struct pool *pool, enum extreme extreme)
{
	int64_t amount = pool->offer.cpus;

	/* The memory of a node shows in the price only where the job gets all of it. */
	if (extreme < FEWEST_CPUS && !demand->memory.bytes) {
		amount = kind_usable_bytes(pool->offer.kind);
	}
	return amount;
}

struct likenesses likenesses_find(const struct demand *demand, struct pools pools,
				  struct arena *arena)
{
	struct likenesses found = {.of_pool = arena_alloc(arena, pools.count * sizeof(size_t))};

	for (const struct pool *pool = pools.items; pool < pools.items + pools.count; pool++) {
		size_t at = 0;

		if (!pool_is_usable(pool)) {
			continue;
		}
		while (at < found.count &&
		       !are_alike(demand, &found.items[at].extremes[0]->offer, &pool->offer)) {
			at++;
		}
		if (at == found.count) {
			*ARENA_PUSH(arena, found.items, found.count) =
				(struct likeness){{pool, pool, pool, pool}};
		}
		found.of_pool[pool - pools.items] = at;
		for (enum extreme extreme = 0; extreme < EXTREME_COUNT; extreme++) {
			const struct pool **held = &found.items[at].extremes[extreme];
			int64_t own = measure(demand, pool, extreme),
				other = measure(demand, *held, extreme);

			if (extreme == MIN_MEMORY || extreme == FEWEST_CPUS ? own < other
									    : own > other) {
				*held = pool;
			}
		}
	}
	return found;
}
