#include "adapter/slurm/ctld/cons_tres/node_classes.h"

#include "base/text.h"

#include <string.h>

bool node_set_is_usable(const struct node_set *set)
{
	return set->avail.cpus > 0 && set->count > 0;
}

static bool same_gres(const struct gres *a, const struct gres *b, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (a[i].count != b[i].count || !text_equal(a[i].type, b[i].type) ||
		    !text_equal(a[i].name, b[i].name)) {
			return false;
		}
	}
	return true;
}

static bool are_alike(const struct job_resources *resources, const struct node_avail *a,
		      const struct node_avail *b)
{
	const struct node_kind *x = a->kind, *y = b->kind;

	if (x->cpus != y->cpus || x->cores != y->cores || a->threads != b->threads ||
	    (resources->cr_type == CR_SOCKET && x->sockets != y->sockets)) {
		return false;
	}
	return (!resources->whole_nodes && !resources->gres_count) ||
	       (x->gpu_count == y->gpu_count && x->gres_count == y->gres_count &&
		same_gres(x->gpus, y->gpus, x->gpu_count) &&
		same_gres(x->gres, y->gres, x->gres_count));
}

/* Whether the job's allocation depends on how much memory a node has. */
static bool sees_memory(const struct job_resources *resources)
{
	return !resources->memory.bytes ||
	       (resources->whole_nodes && resources->memory.per == MEMORY_PER_CPU);
}

static bool are_same(const struct job_resources *resources, const struct node_avail *a,
		     const struct node_avail *b)
{
	return a->cpus == b->cpus && a->max_cpus == b->max_cpus && a->tasks == b->tasks &&
	       memcmp(a->gres, b->gres, sizeof a->gres) == 0 && are_alike(resources, a, b) &&
	       (!sees_memory(resources) ||
		kind_usable_bytes(a->kind) == kind_usable_bytes(b->kind));
}

static uint64_t hash_avail(const struct job_resources *resources, const struct node_avail *avail)
{
	uint64_t hash = (uint64_t)avail->cpus * 1009 + (uint64_t)avail->kind->cpus;

	hash += sees_memory(resources) ? (uint64_t)(avail->kind->mem_bytes / MIB) * 65537 : 0;
	return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

struct node_sets node_sets_merge(const struct job_resources *resources, struct node_sets sets,
				 struct arena *arena)
{
	struct node_sets merged = {0};
	size_t slot_count = 2 * sets.count + 1;
	size_t *slots = arena_alloc(arena, slot_count * sizeof *slots); /* an index, plus 1 */

	for (const struct node_set *set = sets.items; set < sets.items + sets.count; set++) {
		if (!node_set_is_usable(set)) {
			continue;
		}
		size_t at = hash_avail(resources, &set->avail) % slot_count;

		while (slots[at] &&
		       !are_same(resources, &merged.items[slots[at] - 1].avail, &set->avail)) {
			at = (at + 1) % slot_count;
		}
		if (!slots[at]) {
			ARENA_PUSH(arena, merged.items, merged.count)->avail = set->avail;
			slots[at] = merged.count;
		}
		merged.items[slots[at] - 1].count += set->count;
	}
	return merged;
}

static int64_t measure(const struct job_resources *resources, const struct node_set *set,
		       enum extreme extreme)
{
	/* The memory of a node shows in the price only where the job gets all of it. */
	return extreme < MIN_CPUS && !resources->memory.bytes ? kind_usable_bytes(set->avail.kind)
							      : set->avail.cpus;
}

struct node_classes node_classes_find(const struct job_resources *resources, struct node_sets sets,
				      struct arena *arena)
{
	struct node_classes found = {.of_set = arena_alloc(arena, sets.count * sizeof(size_t))};

	for (const struct node_set *set = sets.items; set < sets.items + sets.count; set++) {
		size_t at = 0;

		if (!node_set_is_usable(set)) {
			continue;
		}
		while (at < found.count &&
		       !are_alike(resources, &found.items[at].extremes[0]->avail, &set->avail)) {
			at++;
		}
		if (at == found.count) {
			*ARENA_PUSH(arena, found.items, found.count) =
				(struct node_class){{set, set, set, set}};
		}
		found.of_set[set - sets.items] = at;
		for (enum extreme extreme = 0; extreme < EXTREME_COUNT; extreme++) {
			const struct node_set **held = &found.items[at].extremes[extreme];
			int64_t own = measure(resources, set, extreme),
				other = measure(resources, *held, extreme);

			if (extreme == MIN_MEMORY || extreme == MIN_CPUS ? own < other
									 : own > other) {
				*held = set;
			}
		}
	}
	return found;
}
