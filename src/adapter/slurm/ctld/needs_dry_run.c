/* The shapes and settings for which the model only guesses, and those that a dry run gets wrong. */
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"

static bool has_threads(const struct job_test *test)
{
	for (size_t i = 0; i < test->ground.pools.count; i++) {
		if (kind_threads(test->ground.pools.items[i].offer.kind) > 1) {
			return true;
		}
	}
	return false;
}

/* How the select plugin fits tasks to GPUs has changed in every release. */
static bool gres_shape_is_guessed(const struct job_test *test)
{
	const struct demand *demand = &test->demand;
	bool spreads = demand->tasks > 1 && !demand->tasks_per_node && !demand->one_node;

	for (size_t i = 0; i < demand->gres_count; i++) {
		const struct gres_request *device = &demand->devices[i];

		if (device->per_job > 1 || device->per_task || device_shares_gpus(device->name)) {
			return true;
		}
	}
	return demand->gres_count &&
	       (spreads || (demand->cpus_per_gpu && (demand->cpus > 1 || demand->min_nodes > 1)) ||
		(has_threads(test) && (demand->cpus_per_task % 2 == 1) && demand->cpus > 1));
}

/* Tasks that leave CPUs over on a node are packed in a different way by each release. */
static bool packs_unevenly(const struct job_test *test)
{
	const struct demand *demand = &test->demand;

	for (size_t i = 0; !demand->tasks_per_node && i < test->ground.pools.count; i++) {
		const struct node_kind *kind = test->ground.pools.items[i].offer.kind;

		if (demand->cpus > kind->cpus && kind->cpus % demand->cpus_per_task) {
			return demand->tasks > 1;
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
	const struct demand *demand = &test->demand;

	for (size_t i = 0; i < COUNT_OF(rare); i++) {
		if (test->in.job->part->given[rare[i]]) {
			return true;
		}
	}
	return (demand->threads_per_core || demand->tasks_per_core) && has_threads(test);
}

static bool has_rare_setting(const struct job_test *test)
{
	const struct queue *queue = test->in.terms.queue;

	return slurm_hides_nodes(test->in.job->facts, queue) ||
	       (queue->min_nodes.kind == LIMIT_SET && queue->min_nodes.value > 1) ||
	       test->demand.grain == GRAIN_SOCKET || test->demand.max_cpus_per_socket;
}

bool slurm_needs_dry_run(const struct job_test *test, bool limits_choose)
{
	const struct demand *own = &test->in.job->demand;

	if (job_test_failure(test) < STAGE_NODE_SETS) {
		return false;
	}
	return limits_choose || test->in.hetjob || test->in.whole_by ||
	       own->max_nodes > own->min_nodes || gres_shape_is_guessed(test) ||
	       packs_unevenly(test) || has_rare_option(test) || has_rare_setting(test);
}

bool slurm_dry_run_differs(const struct job_test *test)
{
	const struct demand *demand = &test->demand, *dry = &test->submitted;

	return test->adds_cpus || demand->whole_nodes != dry->whole_nodes ||
	       demand->max_nodes < dry->max_nodes || demand->mem_per_gpu_bytes;
}

bool slurm_dry_run_misjudges(const struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct queue *queue = test->in.terms.queue;
	const struct queue *first = test->in.first_queue;
	const struct demand *demand = &test->demand;
	int64_t named = 0;

	for (size_t i = 0; job->wanted && i < test->ground.pools.count; i++) {
		named += test->ground.pools.items[i].required;
	}
	/* It looks at no node but those named, and holds memory against them even if none is kept.
	 */
	if ((named && named < test->given.nodes) ||
	    (!demand->counts_memory && demand->memory.per == MEMORY_PER_CPU &&
	     job->request->memory.per)) {
		return true;
	}
	if (queue != first && slurm_does(job->facts, DRY_RUN_KEEPS_FIRST_PARTITION) &&
	    (first->max_cpus_per_node.kind == LIMIT_SET ||
	     first->max_cpus_per_socket.kind == LIMIT_SET)) {
		return true;
	}
	/* It knows no QOS flags. */
	if ((queue->max_nodes.kind == LIMIT_SET && test->given.nodes > queue->max_nodes.value) ||
	    (queue->min_nodes.kind == LIMIT_SET && test->given.nodes &&
	     test->given.nodes < queue->min_nodes.value)) {
		return true;
	}
	return test->adds_cpus && test->placements.count &&
	       !slurm_would_fit(test, &test->submitted);
}
