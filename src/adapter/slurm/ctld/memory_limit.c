/* MaxMemPerCPU and MaxMemPerNode, as _valid_pn_min_mem applies them. */
#include "adapter/slurm/ctld/job_test.h"
#include "adapter/slurm/ctld/releases.h"

static void multiply_cpus_per_task(struct job_resources *resources, int64_t factor)
{
	int64_t tasks = resources->tasks ? resources->tasks
					 : resources->min_nodes * resources->tasks_per_node;

	resources->cpus_per_task = min64(resources->cpus_per_task * factor, SBATCH_MAX);
	resources->memory.bytes = divide_up(resources->memory.bytes / MIB, factor) * MIB;
	if (tasks) {
		resources->cpus = amount_multiply(tasks, resources->cpus_per_task);
	} else {
		resources->cpus_per_node = resources->cpus_per_task;
	}
}

/*
 * Tasks grow to fill the CPUs of the fewest nodes that the job may have. With --ntasks and no
 * --nodes, that puts all of them on each node, and it can even shrink --cpus-per-task.
 */
static void widen_tasks(struct job_resources *resources)
{
	int64_t needed = resources->cpus_per_node, nodes = resources->min_nodes;

	resources->cpus = max64(resources->cpus, needed);
	if (resources->tasks_per_node) {
		resources->cpus_per_node = resources->cpus_per_task * resources->tasks_per_node;
	} else if (resources->tasks) {
		resources->cpus_per_task = min64(
			divide_up(amount_multiply(needed, nodes), resources->tasks), SBATCH_MAX);
		resources->cpus = resources->cpus_per_node =
			resources->cpus_per_task * resources->tasks / nodes;
	} else {
		resources->cpus_per_task = needed;
	}
}

void slurm_add_cpus_for_memory(struct job_test *test)
{
	const struct facts *facts = test->in.job->facts;
	struct memory cap = slurm_max_memory(facts, test->in.assoc.queue);
	struct job_resources *resources = &test->resources;

	if (cap.per != MEMORY_PER_CPU) {
		return;
	}
	int64_t needed =
		min64(divide_up(slurm_requested_bytes(test, resources), cap.bytes), SBATCH_MAX);

	if (resources->memory.per == MEMORY_PER_CPU && needed > 1) {
		test->adds_cpus = true;
		multiply_cpus_per_task(resources, needed);
		/*
		 * Only the search for a total of GPUs leaves each node a whole task
		 * (eval_nodes_gres).
		 */
		if (resources->gres->per_job && slurm_does(facts, MEMORY_CAP_WIDENS_TASKS)) {
			resources->cpus_per_node =
				max64(resources->cpus_per_node, resources->cpus_per_task);
		}
	} else if (resources->memory.per == MEMORY_PER_NODE && needed > resources->cpus_per_node) {
		test->adds_cpus = true;
		resources->cpus_per_node = needed;
		if (resources->tasks_per_node) {
			resources->cpus_per_task = divide_up(needed, resources->tasks_per_node);
		}
		if (slurm_does(facts, MEMORY_CAP_WIDENS_TASKS)) {
			widen_tasks(resources);
		}
	}
}

/* The CPUs that Slurm takes a whole node of the partition to have; 0 if there is none. */
static int64_t whole_node_cpus(const struct job_test *test)
{
	const struct facts *facts = test->in.job->facts;
	int64_t cpus = test->first_kind ? test->first_kind->cpus : 0;
	bool largest = cpus && slurm_does(facts, MEMORY_CAP_USES_LARGEST_NODE);

	for (size_t i = 0; largest && i < facts->inventory->kind_count; i++) {
		const struct node_kind *kind = facts->inventory->kinds[i];

		if (words_contain(kind->queues, test->in.assoc.queue->name)) {
			cpus = max64(cpus, kind->cpus);
		}
	}
	return cpus;
}

static int64_t cpus_on_node(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;
	int64_t max_nodes = test->in.job->resources.max_nodes;
	int64_t whole = resources->whole_nodes ? whole_node_cpus(test) : 0;
	int64_t tasks = max64(resources->tasks_per_node,
			      max_nodes ? divide_up(resources->tasks, max_nodes) : 1);

	return whole ? whole
		     : max64(max64(tasks, 1) * test->in.job->resources.cpus_per_task,
			     resources->cpus_per_node);
}

struct stage_result slurm_check_memory_limit(struct job_test *test)
{
	const struct job_resources *resources = &test->resources;
	struct memory cap = slurm_max_memory(test->in.job->facts, test->in.assoc.queue);
	int64_t bytes = slurm_requested_bytes(test, resources);
	enum memory_per asked = test->in.job->request->memory.per;
	/* A default is held to the limit only by job_limits_check. */
	bool later = asked != MEMORY_PER_NODE && asked != MEMORY_PER_CPU &&
		     slurm_enforces_queue_limits(test->in.job->facts);

	if (cap.per == MEMORY_PER_CPU && resources->memory.per == MEMORY_PER_NODE &&
	    resources->whole_nodes && !test->adds_cpus) {
		cap = (struct memory){MEMORY_PER_NODE,
				      amount_multiply(cap.bytes, cpus_on_node(test))};
	}
	if (cap.per != MEMORY_PER_NODE) {
		return (struct stage_result){0};
	}
	struct limit max = {LIMIT_SET, .value = cap.bytes, .source = job_test_partition(test)};

	return slurm_check_part_limit(
		test, SCOPE_NODE, RESOURCE_MEMORY, max,
		resources->memory.per == MEMORY_PER_CPU ? amount_multiply(bytes, cpus_on_node(test))
							: bytes,
		later ? ERROR_PART_CONFIG_UNAVAILABLE : ERROR_INVALID_TASK_MEMORY);
}
