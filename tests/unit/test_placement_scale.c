/*
 * Among many kinds of node, few placements are tried; they must still give the whole price range.
 */
#include "adapter/slurm/ctld/cons_tres/placement.h"
#include "tests/support/test.h"

enum { KINDS = 120, GIB_PER_WEIGHT = 4 };

static const struct weight weights[] = {{RESOURCE_CPU, 1},
					{RESOURCE_MEMORY, 1.0 / GIB_PER_WEIGHT / GIB},
					{"gpu:a100", 48},
					{"gpu:h100", 144}};
static const struct billing_weights billing_weights = {.weights = weights,
						       .weight_count = COUNT_OF(weights)};

static struct node_kind *make_kinds(uint64_t *seed)
{
	static struct gres gpus[] = {{RESOURCE_GPU, "a100", 4}, {RESOURCE_GPU, "h100", 4}};
	struct node_kind *kinds = arena_alloc(&test_arena, KINDS * sizeof *kinds);

	for (size_t i = 0; i < KINDS; i++) {
		int64_t cores = 16 * (1 + (int64_t)test_random(seed, 6));
		int64_t threads = 1 + (test_random(seed, 5) == 0);
		uint64_t gpu = test_random(seed, 6);

		kinds[i] = (struct node_kind){
			.index = i,
			.cpus = cores * threads,
			.cores = cores,
			.sockets = 2,
			.threads_per_core = threads,
			.mem_bytes = (64 + (int64_t)test_random(seed, 960)) * GIB,
			.gpus = gpu < COUNT_OF(gpus) ? &gpus[gpu] : NULL,
			.gpu_count = gpu < COUNT_OF(gpus),
		};
	}
	return kinds;
}

static struct job_resources make_resources(uint64_t *seed, int64_t nodes)
{
	int64_t per_task = 1 + (int64_t)test_random(seed, 40);
	struct job_resources resources = {
		.min_nodes = nodes,
		.max_nodes = nodes,
		.tasks = nodes,
		.cpus_per_task = per_task,
		.cpus = nodes * per_task,
		.cpus_per_node = per_task,
		.memory = {MEMORY_PER_NODE, (int64_t)test_random(seed, 3) * 100 * GIB},
		.cr_type = CR_CORE,
		.counts_memory = true,
		.whole_nodes = test_random(seed, 3) == 0,
	};

	if (test_random(seed, 2)) {
		resources.gres[resources.gres_count++] =
			(struct gres_request){.name = RESOURCE_GPU, .per_node = 2};
	}
	return resources;
}

struct range {
	int64_t min, max;
};

static void widen(struct range *range, const struct job_resources *resources, struct node_sets sets)
{
	struct placements found = {0};

	placements_find(&found, resources, sets, &billing_weights, &test_arena);
	for (size_t i = 0; i < found.count; i++) {
		range->min = min64(range->min, found.items[i].billing);
		range->max = max64(range->max, found.items[i].billing);
	}
}

/* Each kind has enough nodes for the job, so the extremes are on one kind, tried alone. */
static void the_range_is_that_of_every_kind_tried_alone(void **state)
{
	static const int64_t sizes[] = {1, 3, 40};
	size_t varied = 0;

	(void)state;
	for (uint64_t round = 1; round <= 300; round++) {
		uint64_t seed = round;
		const struct node_kind *kinds = make_kinds(&seed);
		struct job_resources resources =
			make_resources(&seed, sizes[round % COUNT_OF(sizes)]);
		struct node_sets sets = {arena_alloc(&test_arena, KINDS * sizeof *sets.items),
					 KINDS};
		struct range alone = {INT64_MAX, 0}, together = alone;

		for (size_t i = 0; i < KINDS; i++) {
			sets.items[i] =
				(struct node_set){node_avail_of(&resources, &kinds[i], NULL),
						  .count = resources.min_nodes};
			widen(&alone, &resources, (struct node_sets){&sets.items[i], 1});
		}
		widen(&together, &resources, sets);
		assert_int_equal(together.min, alone.min);
		assert_int_equal(together.max, alone.max);
		varied += alone.min < alone.max;
	}
	assert_true(varied > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_range_is_that_of_every_kind_tried_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
