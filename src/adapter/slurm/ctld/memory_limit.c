/* MaxMemPerCPU and MaxMemPerNode, as _valid_pn_min_mem applies them. */
#include "adapter/slurm/ctld/job_test.h"
#include "adapter/slurm/ctld/releases.h"

static void multiply_cpus_per_task(struct demand *demand, int64_t factor)
{
	int64_t tasks = demand->tasks ? demand->tasks : demand->min_nodes * demand->tasks_per_node;

	demand->cpus_per_task = min64(demand->cpus_per_task * factor, SBATCH_MAX);
	demand->memory.bytes = divide_up(demand->memory.bytes / MIB, factor) * MIB;
	if (tasks) {
		demand->cpus = amount_multiply(tasks, demand->cpus_per_task);
	} else {
		demand->cpus_per_node = demand->cpus_per_task;
	}
}

/*
 * Tasks grow to fill the CPUs of the fewest nodes that the job may have. With --ntasks and no
 * --nodes, that puts all of them on each node, and it can even shrink --cpus-per-task.
 */
static void widen_tasks(struct demand *demand)
{
	int64_t needed = demand->cpus_per_node, nodes = demand->min_nodes;

	demand->cpus = max64(demand->cpus, needed);
	if (demand->tasks_per_node) {
		demand->cpus_per_node = demand->cpus_per_task * demand->tasks_per_node;
	} else if (demand->tasks) {
		demand->cpus_per_task =
			min64(divide_up(amount_multiply(needed, nodes), demand->tasks), SBATCH_MAX);
		demand->cpus = demand->cpus_per_node =
			demand->cpus_per_task * demand->tasks / nodes;
	} else {
		demand->cpus_per_task = needed;
	}
}

void slurm_add_cpus_for_memory(struct job_test *test)
{
	const struct facts *facts = test->in.job->facts;
	struct memory cap = slurm_max_memory(facts, test->in.terms.queue);
	struct demand *demand = &test->demand;

	if (cap.per != MEMORY_PER_CPU) {
		return;
	}
	int64_t needed =
		min64(divide_up(slurm_requested_bytes(test, demand), cap.bytes), SBATCH_MAX);

	if (demand->memory.per == MEMORY_PER_CPU && needed > 1) {
		test->adds_cpus = true;
		multiply_cpus_per_task(demand, needed);
		/* Only the search for a total of GPUs leaves each node a whole task
		 * (eval_nodes_gres). */
		if (demand->devices->per_job && slurm_does(facts, MEMORY_CAP_WIDENS_TASKS)) {
			demand->cpus_per_node = max64(demand->cpus_per_node, demand->cpus_per_task);
		}
	} else if (demand->memory.per == MEMORY_PER_NODE && needed > demand->cpus_per_node) {
		test->adds_cpus = true;
		demand->cpus_per_node = needed;
		if (demand->tasks_per_node) {
			demand->cpus_per_task = divide_up(needed, demand->tasks_per_node);
		}
		if (slurm_does(facts, MEMORY_CAP_WIDENS_TASKS)) {
			widen_tasks(demand);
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

		if (words_contain(kind->queues, test->in.terms.queue->name)) {
			cpus = max64(cpus, kind->cpus);
		}
	}
	return cpus;
}

static int64_t cpus_on_node(const struct job_test *test)
{
	const struct demand *demand = &test->demand;
	int64_t most_nodes = test->in.job->demand.max_nodes;
	int64_t whole = demand->whole_nodes ? whole_node_cpus(test) : 0;
	int64_t tasks = max64(demand->tasks_per_node,
			      most_nodes ? divide_up(demand->tasks, most_nodes) : 1);

	return whole ? whole
		     : max64(max64(tasks, 1) * test->in.job->demand.cpus_per_task,
			     demand->cpus_per_node);
}

struct stage_result slurm_check_memory_limit(struct job_test *test)
{
	const struct demand *demand = &test->demand;
	struct memory cap = slurm_max_memory(test->in.job->facts, test->in.terms.queue);
	int64_t bytes = slurm_requested_bytes(test, demand);
	enum memory_per asked = test->in.job->request->memory.per;
	/* A default is held to the limit only by job_limits_check. */
	bool later = asked != MEMORY_PER_NODE && asked != MEMORY_PER_CPU &&
		     slurm_enforces_queue_limits(test->in.job->facts);

	if (cap.per == MEMORY_PER_CPU && demand->memory.per == MEMORY_PER_NODE &&
	    demand->whole_nodes && !test->adds_cpus) {
		cap = (struct memory){MEMORY_PER_NODE,
				      amount_multiply(cap.bytes, cpus_on_node(test))};
	}
	if (cap.per != MEMORY_PER_NODE) {
		return (struct stage_result){0};
	}
	return slurm_check_part_bound(
		test,
		(struct tres_limit){SCOPE_NODE, RESOURCE_MEMORY, cap.bytes,
				    job_test_partition(test)},
		demand->memory.per == MEMORY_PER_CPU ? amount_multiply(bytes, cpus_on_node(test))
						     : bytes,
		later ? ERROR_PART_CONFIG_UNAVAILABLE : ERROR_INVALID_TASK_MEMORY);
}
