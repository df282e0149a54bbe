/* Jobs that fit, but that Slurm was seen to refuse or hold. No fix should make one of them. */
#include "adapter/slurm/ctld/job_test.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/text.h"

#include <string.h>

/*
 * Slurm reserves cores for GPUs as if the job used every thread, or each task whole cores
 * (gres_filter_sock_core).
 */
static bool mixes_gpus_and_threads(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	if (!resources->gres_count || job_test_threads(test) == 1) {
		return false;
	}
	if (resources->threads_per_core || resources->tasks_per_core) {
		return resources->cpus_per_gpu || test->adds_cpus ||
		       resources->cpus_per_node >
			       resources_tasks_per_node(resources) * resources->cpus_per_task;
	}
	return slurm_does(test->in.job->facts, GPU_SEARCH_GIVES_UP) &&
	       resources->memory.per == MEMORY_PER_CPU && resources->cpus_per_task > 1 &&
	       resources->cpus_per_task % 2;
}

/* Whether some of its nodes have its first GRES, but fewer than COUNT. */
static bool some_nodes_have_fewer(const struct job_test *test, int64_t count)
{
	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		int64_t own =
			kind_gres(test->candidates.sets.items[i].avail.kind, test->resources.gres);

		if (own && own < count) {
			return true;
		}
	}
	return false;
}

/* With --gpus, Slurm may pick nodes that have too few, and then give up (eval_nodes_consec). */
static bool has_gpu_poor_nodes(const struct job_test *test)
{
	const struct gres_request *gres = test->resources.gres;

	return gres->per_job && !gres->per_node &&
	       some_nodes_have_fewer(test, divide_up(gres->per_job, test->given.nodes));
}

static bool widens_tasks(const struct job_test *test)
{
	return test->adds_cpus && test->resources.memory.per == MEMORY_PER_NODE &&
	       !test->resources.tasks_per_node &&
	       slurm_does(test->in.job->facts, MEMORY_CAP_WIDENS_TASKS);
}

/* The CPUs for its memory are shared out as if it had its fewest nodes (_valid_pn_min_mem). */
static bool widens_uneven_tasks(const struct job_test *test)
{
	return widens_tasks(test) && test->resources.tasks % test->resources.min_nodes;
}

/* Two counts of CPUs on each of several nodes: one for its memory, and one for its GPUs. */
static bool widens_tasks_with_gpus(const struct job_test *test)
{
	return widens_tasks(test) && test->resources.cpus_per_gpu && test->given.nodes > 1;
}

/* MaxCPUsPerNode is applied after a node's CPUs are rounded to tasks (_allocate_sc, 26.05). */
static bool cap_splits_a_task(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	return resources->max_cpus_per_node % resources->cpus_per_task &&
	       resources->cpus > resources->max_cpus_per_node && resources->only_task_cpus &&
	       !resources->tasks_per_node && resources->tasks > test->given.nodes;
}

/* Seen on 26.05: one task waits for ever, though another node has all of its --gpus. */
static bool cap_hides_gpus(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	return resources->max_cpus_per_node && resources->tasks <= 1 && resources->min_nodes == 1 &&
	       resources->gres_count && some_nodes_have_fewer(test, resources->gres->per_job);
}

/* Seen on 26.05: it passes a dry run and waits for ever, with more tasks than the nodes allow. */
static bool widens_tasks_under_cap(const struct job_test *test)
{
	return widens_tasks(test) && test->resources.max_cpus_per_node && test->given.nodes > 1;
}

/* Seen on 24.11 and 26.05: it keeps to one QOS of the list, whether or not that lets it start. */
static bool is_hetjob_with_qos_list(const struct job_test *test)
{
	return test->in.hetjob && strchr(text_or(test->in.job->request->qos, ""), ',');
}

static bool is_hetjob_with_partition_list(const struct job_test *test)
{
	return test->in.hetjob && test->in.is_listed;
}

/* Seen on 26.05: a component takes all of a GrpWall for its time, and then waits for that. */
static bool is_hetjob_without_time(const struct job_test *test)
{
	return test->in.hetjob && test->wall_is_derived && !test->wall_is_open;
}

/* The nodes that fit may not be in blocks that go together. */
static bool spans_blocks(const struct job_test *test)
{
	return test->given.nodes > 2 && slurm_has_blocks(test->in.job->facts);
}

static bool limits_choose_blocks(const struct job_test *test)
{
	return test->limits_choose && test->given.nodes > 1 &&
	       slurm_has_blocks(test->in.job->facts);
}

static bool spreads_gpus_and_memory(const struct job_test *test)
{
	return test->resources.gres->per_job && !test->resources.gres->per_node &&
	       test->given.nodes > 1 && (test->adds_cpus || test->resources.mem_per_gpu_bytes);
}

static bool gpu_poor_nodes_go_unseen(const struct job_test *test)
{
	return has_gpu_poor_nodes(test) && (slurm_dry_run_misjudges(test) ||
					    (test->resources.tasks_per_node &&
					     slurm_does(test->in.job->facts, GPU_SEARCH_GIVES_UP)));
}

static bool adds_cpus_to_tasks_per_gpu(const struct job_test *test)
{
	return test->adds_cpus && test->in.job->part->given[OPT_NTASKS_PER_GPU];
}

static bool adds_cpus_to_gpus_and_threads(const struct job_test *test)
{
	return test->adds_cpus && mixes_gpus_and_threads(test) &&
	       slurm_does(test->in.job->facts, GPU_SEARCH_GIVES_UP);
}

static bool has_odd_gres_shape(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;
	const struct directive *const *given = test->in.job->part->given;

	if (!resources->gres_count) {
		return given[OPT_CPUS_PER_GPU] != NULL;
	}
	if (resources->gres->per_job &&
	    ((widens_tasks(test) && test->given.nodes > 1) ||
	     (resources->tasks && resources->tasks_per_node &&
	      resources->tasks != test->given.nodes * resources->tasks_per_node))) {
		return true;
	}
	return given[OPT_NTASKS_PER_GPU] || given[OPT_MINCPUS] ||
	       resources_exceed_gpu_cpus(resources) || has_gpu_poor_nodes(test) ||
	       mixes_gpus_and_threads(test) ||
	       (test->given.nodes > 1 && slurm_needs_second_try(&test->candidates));
}

/* Seen on 26.05: such a job got more CPUs than its GPUs call for. */
static bool has_uneven_tasks_for_gpu_cpus(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	for (size_t i = 0;
	     resources->gres->per_job && resources->cpus_per_gpu && i < test->placements.count;
	     i++) {
		int64_t nodes = test->placements.items[i].nodes;

		if (nodes > 1 && resources->tasks > nodes && resources->tasks % nodes) {
			return true;
		}
	}
	return false;
}

/* As under MinNodes. */
static bool has_node_without_task(const struct job_test *test)
{
	return test->resources.tasks && test->resources.tasks < test->given.nodes;
}

static bool may_exceed_node_memory(const struct job_test *test)
{
	for (size_t i = 0; i < test->placements.count; i++) {
		if (test->placements.items[i].exceeds_node_memory) {
			return true;
		}
	}
	return false;
}

#define GIVE_GPUS "Give --nodes and --gpus-per-node."
#define GIVE_TASKS "Give --ntasks-per-node."
#define GIVE_CPUS "Ask for the CPUs with --cpus-per-task."

/* A shape with a CAUSE fails in a way that a dry run does not show. */
static const struct shape {
	bool (*applies)(const struct job_test *);
	enum field field;
	const char *cause, *fix;
	bool needs_another; /* it is safe, unless the job is at risk in another way too */
} shapes[] = {
	{is_hetjob_with_partition_list, FIELD_QUEUE, "several components and a list of partitions",
	 "Name one partition for each component.", false},
	{is_hetjob_with_qos_list, FIELD_QOS, "several components and a list of QOS",
	 "Name one QOS.", false},
	{is_hetjob_without_time, FIELD_TIME, "several components and no time limit", "Add --time.",
	 false},
	{spreads_gpus_and_memory, FIELD_GPUS, "--gpus and this much memory", GIVE_GPUS, true},
	{limits_choose_blocks, FIELD_FEATURES,
	 "blocks of nodes, some of which are over its limits,",
	 "Name a feature of the nodes that are within them.", true},
	{widens_tasks_with_gpus, FIELD_CPUS, "CPUs both for its GPUs and for its memory", GIVE_CPUS,
	 false},
	{widens_uneven_tasks, FIELD_TASKS, "uneven tasks and extra CPUs for its memory", GIVE_TASKS,
	 false},
	{cap_splits_a_task, FIELD_TASKS,
	 "a MaxCPUsPerNode that is not a multiple of --cpus-per-task", GIVE_TASKS, false},
	{widens_tasks_under_cap, FIELD_TASKS, "a MaxCPUsPerNode and extra CPUs for its memory",
	 GIVE_TASKS, false},
	{cap_hides_gpus, FIELD_GPUS, "--gpus and a MaxCPUsPerNode", GIVE_GPUS, false},
	{gpu_poor_nodes_go_unseen, FIELD_GPUS, "--gpus on different kinds of node", GIVE_GPUS,
	 false},
	{adds_cpus_to_tasks_per_gpu, FIELD_CPUS, "--ntasks-per-gpu and extra CPUs for its memory",
	 GIVE_CPUS, false},
	{adds_cpus_to_gpus_and_threads, FIELD_CPUS, "GPUs, threads and extra CPUs for its memory",
	 GIVE_CPUS, false},
	{.applies = may_exceed_node_memory},
	{.applies = has_node_without_task},
	{.applies = has_uneven_tasks_for_gpu_cpus},
	{.applies = spans_blocks},
	{.applies = has_odd_gres_shape},
};

bool slurm_hits_known_bug(const struct job_test *test)
{
	for (size_t i = 0; test->placements.count && i < COUNT_OF(shapes); i++) {
		if (!shapes[i].needs_another && shapes[i].applies(test)) {
			return true;
		}
	}
	return false;
}

void slurm_doubt_known_bug(struct job_test *test)
{
	for (const struct shape *shape = shapes; shape->cause; shape++) {
		if (shape->applies(test)) {
			report_add(&test->report, RULE_UNREADABLE, shape->field,
				   "The job fits, but with %s Slurm may not find nodes for it, and "
				   "a dry run does not show that.",
				   shape->cause)
				->fix = shape->fix;
			report_raise(&test->report, VERDICT_UNKNOWN);
			test->report.result.beyond_dry_run |= test->adds_cpus;
			test->report.price_unknown = true;
			return;
		}
	}
}
