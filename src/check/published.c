#include "check/published.h"

#include "base/text.h"

/* More than a script can ask for, yet far from overflowing when nodes are added up. */
#define ASSUMED_MAX (INT64_C(1) << 32)
#define ASSUMED_MAX_BYTES (INT64_C(1) << 62)

enum { ASSUMED_MAX_NODES = 1 << 23 };

bool facts_published(const struct facts *facts)
{
	return facts->settings && facts->settings->published;
}

bool kind_in_queue(const struct node_kind *kind, const char *name)
{
	return name ? words_contain(kind->queues, name) : !kind->queues.count;
}

unsigned kind_unpublished(const struct node_kind *kind)
{
	bool lacks[ATTRIBUTE_COUNT] = {
		[ATTRIBUTE_NODES] = !kind->node_count,
		[ATTRIBUTE_CPUS] = !known(kind->cpus),
		[ATTRIBUTE_SHAPE] = !known(kind->sockets) || !known(kind->cores) ||
				    !known(kind->threads_per_core),
		[ATTRIBUTE_MEMORY] = !known(kind->mem_bytes),
		[ATTRIBUTE_DISK] = !known(kind->disk_bytes),
		[ATTRIBUTE_GPUS] = !known(kind_gpus(kind, NULL)),
		[ATTRIBUTE_FEATURES] = !kind->features.count,
	};
	unsigned attributes = 0;

	for (size_t i = 0; i < kind->gpu_count; i++) {
		lacks[ATTRIBUTE_GPU_TYPE] = lacks[ATTRIBUTE_GPU_TYPE] || !kind->gpus[i].type;
	}
	for (enum node_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		attributes |= lacks[attribute] ? ATTRIBUTE_BIT(attribute) : 0;
	}
	return attributes;
}

const char *attribute_name(enum node_attribute attribute)
{
	static const char *const names[ATTRIBUTE_COUNT] = {
		[ATTRIBUTE_NODES] = "the number",
		[ATTRIBUTE_CPUS] = "the CPU count",
		[ATTRIBUTE_SHAPE] = "the sockets, cores and threads",
		[ATTRIBUTE_MEMORY] = "the memory",
		[ATTRIBUTE_DISK] = "the local disk",
		[ATTRIBUTE_GPUS] = "the GPU count",
		[ATTRIBUTE_GPU_TYPE] = "the GPU type",
		[ATTRIBUTE_FEATURES] = "the features",
	};

	return names[attribute];
}

static void fill_processors(struct node_kind *kind, unsigned at_best,
			    const struct node_request *request)
{
	int64_t threads = kind->threads_per_core;

	if (!known(kind->cpus) && at_best & ATTRIBUTE_BIT(ATTRIBUTE_CPUS)) {
		kind->cpus = amount_multiply(kind->cores, threads);
		if (!known(kind->cpus)) {
			kind->cores = UNKNOWN;
			kind->cpus = ASSUMED_MAX;
		}
	} else if (!known(kind->cpus)) {
		kind->cpus = max64(kind->cores, 1);
	}
	if (!known(kind->cores)) {
		kind->cores = max64(kind->cpus / max64(threads, 1), 1);
	}
	bool any_shape = at_best & ATTRIBUTE_BIT(ATTRIBUTE_SHAPE);

	if (!known(threads)) {
		threads = kind->cpus / max64(kind->cores, 1);
		kind->threads_per_core = any_shape && threads < 2
						 ? max64(request->threads_per_core, 1)
						 : max64(threads, 1);
	}
	if (!known(kind->sockets) && any_shape) {
		kind->sockets = request->sockets || !request->tasks_per_socket
					? max64(request->sockets, 1)
					: max64(kind->cpus / request->tasks_per_socket, 1);
	} else if (!known(kind->sockets)) {
		kind->sockets = request->cores_per_socket ? kind->cores : 1;
	}
}

static void fill_gpus(struct node_kind *kind, unsigned at_best, const struct node_request *request,
		      struct arena *arena)
{
	const char *asked = at_best & ATTRIBUTE_BIT(ATTRIBUTE_GPU_TYPE) ? request->gpu_type : NULL;

	if (kind->gpu_count) {
		kind->gpus = arena_copy(arena, kind->gpus, kind->gpu_count * sizeof *kind->gpus);
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		struct gres *gpu = &kind->gpus[i];

		gpu->type = text_or(gpu->type, asked);
		if (!known(gpu->count)) {
			gpu->count = at_best & ATTRIBUTE_BIT(ATTRIBUTE_GPUS) ? ASSUMED_MAX : 1;
		}
	}
}

struct node_kind assumed_node(const struct node_kind *kind, unsigned at_best,
			      const struct node_request *request, struct arena *arena)
{
	struct node_kind whole = *kind;

	fill_processors(&whole, at_best, request);
	fill_gpus(&whole, at_best, request, arena);
	whole.reserved_mem_bytes = max64(whole.reserved_mem_bytes, 0);
	if (!known(whole.mem_bytes)) {
		int64_t max_bytes =
			kind->max_mem_bytes > 0 ? kind->max_mem_bytes : ASSUMED_MAX_BYTES;

		whole.mem_bytes = at_best & ATTRIBUTE_BIT(ATTRIBUTE_MEMORY) ? max_bytes : MIB;
	}
	if (!known(whole.disk_bytes)) {
		whole.disk_bytes = at_best & ATTRIBUTE_BIT(ATTRIBUTE_DISK) ? INT64_MAX : 0;
	}
	if (!whole.features.count && at_best & ATTRIBUTE_BIT(ATTRIBUTE_FEATURES)) {
		whole.features = request->features;
	}
	if (!whole.node_count) {
		whole.node_count = at_best & ATTRIBUTE_BIT(ATTRIBUTE_NODES) ? ASSUMED_MAX_NODES : 1;
	}
	return whole;
}
