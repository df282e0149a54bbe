/* The shapes and settings for which the model only guesses, and those that a dry run gets wrong. */
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"

/* How the select plugin fits tasks to GPUs has changed in every release. */
static bool gres_shape_is_guessed(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;
	bool spreads = resources->tasks > 1 && !resources->tasks_per_node && !resources->one_node;

	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];

		if (gres->per_job > 1 || gres->per_task || gres_is_shared(gres->name)) {
			return true;
		}
	}
	return resources->gres_count &&
	       (spreads ||
		(resources->cpus_per_gpu && (resources->cpus > 1 || resources->min_nodes > 1)) ||
		(job_test_threads(test) > 1 && (resources->cpus_per_task % 2 == 1) &&
		 resources->cpus > 1));
}

/* Tasks that leave CPUs over on a node are packed in a different way by each release. */
static bool packs_unevenly(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	for (size_t i = 0; !resources->tasks_per_node && i < test->candidates.sets.count; i++) {
		const struct node_kind *kind = test->candidates.sets.items[i].avail.kind;

		if (resources->cpus > kind->cpus && kind->cpus % resources->cpus_per_task) {
			return resources->tasks > 1;
		}
	}
	return false;
}

static bool has_rare_option(const struct job_test *test)
{
	static const enum option_id rare[] = {
		OPT_NTASKS_PER_GPU,  OPT_GPUS_PER_SOCKET,  OPT_CPUS_PER_GPU,
		OPT_MINCPUS,	     OPT_SOCKETS_PER_NODE, OPT_CORES_PER_SOCKET,
		OPT_EXTRA_NODE_INFO, OPT_OVERCOMMIT,	   OPT_NTASKS_PER_SOCKET};
	const struct job_resources *resources = &test->resources;

	for (size_t i = 0; i < COUNT_OF(rare); i++) {
		if (test->in.job->part->given[rare[i]]) {
			return true;
		}
	}
	return (resources->threads_per_core || resources->tasks_per_core) &&
	       job_test_threads(test) > 1;
}

static bool has_rare_setting(const struct job_test *test)
{
	const struct queue *queue = test->in.assoc.queue;

	return slurm_hides_nodes(test->in.job->facts, queue) || limit_or(queue->min_nodes, 0) > 1 ||
	       test->resources.cr_type == CR_SOCKET || test->resources.max_cpus_per_socket;
}

/* The job fits its limit on nodes only if Slurm picks the large ones, which it may not find. */
static bool needs_large_nodes(const struct job_test *test)
{
	return test->candidates.sets.count > 1 && test->given.nodes > test->resources.min_nodes &&
	       test->given.nodes == test->resources.max_nodes;
}

bool slurm_needs_dry_run(const struct job_test *test)
{
	const struct job_resources *own = &test->in.job->resources;

	if (job_test_failure(test) < STAGE_NODE_SETS) {
		return false;
	}
	return test->limits_choose || test->in.hetjob || test->in.whole_by ||
	       own->max_nodes > own->min_nodes || gres_shape_is_guessed(test) ||
	       packs_unevenly(test) || needs_large_nodes(test) || has_rare_option(test) ||
	       has_rare_setting(test);
}

bool slurm_dry_run_differs(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources, *dry = &test->submitted;
	bool misses_cap = (resources->max_cpus_per_node || resources->max_cpus_per_socket) &&
			  test->in.assoc.queue != test->in.first_queue &&
			  slurm_does(test->in.job->facts, DRY_RUN_KEEPS_FIRST_PARTITION);

	return misses_cap || test->adds_cpus || resources->whole_nodes != dry->whole_nodes ||
	       resources->max_nodes < dry->max_nodes || resources->mem_per_gpu_bytes;
}

bool slurm_dry_run_misjudges(const struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct queue *queue = test->in.assoc.queue;
	const struct queue *first = test->in.first_queue;
	const struct job_resources *resources = &test->resources;
	int64_t named = slurm_named_nodes(&test->candidates);
	int64_t for_tasks = resources->tasks_per_node
				    ? divide_up(resources->tasks, resources->tasks_per_node)
				    : 0;

	/*
	 * job_start_data looks only at the nodes of --nodelist, and tests memory even without
	 * CR_*_Memory.
	 */
	if ((named && named < max64(test->given.nodes, test->placements.count ? for_tasks : 0)) ||
	    (!resources->counts_memory && resources->memory.per == MEMORY_PER_CPU &&
	     job->request->memory.per)) {
		return true;
	}
	if (queue != first && slurm_does(job->facts, DRY_RUN_KEEPS_FIRST_PARTITION) &&
	    (first->max_cpus_per_node.kind == LIMIT_SET ||
	     first->max_cpus_per_socket.kind == LIMIT_SET)) {
		return true;
	}
	/* job_start_data ignores the QOS flags PartitionMinNodes and PartitionMaxNodes. */
	if (limit_exceeded(queue->max_nodes, test->given.nodes) ||
	    (test->given.nodes && test->given.nodes < limit_or(queue->min_nodes, 0))) {
		return true;
	}
	/* It tests the memory as asked for, and a filter may have made the job exclusive too. */
	return test->adds_cpus && test->placements.count &&
	       (slurm_is_filtered(job->script->input) || !slurm_would_fit(test, &test->submitted));
}
