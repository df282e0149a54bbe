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
	bool has_threads = false;

	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		const struct node_avail *avail = &test->candidates.sets.items[i].avail;

		has_threads = has_threads || (avail->cpus && kind_threads(avail->kind) > 1);
	}
	if (!has_threads || !resources->gres_count) {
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

/* With --gpus, Slurm may pick nodes that have too few, and then give up (eval_nodes_consec). */
static bool has_gpu_poor_nodes(const struct job_test *test)
{
	const struct gres_request *gres = test->resources.gres;
	int64_t share = divide_up(gres->per_job, test->given.nodes);

	for (size_t i = 0; !gres->per_node && i < test->candidates.sets.count; i++) {
		int64_t count = kind_gres(test->candidates.sets.items[i].avail.kind, gres);

		if (gres->per_job && count && count < share) {
			return true;
		}
	}
	return false;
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

	for (size_t i = 0; resources->max_cpus_per_node && resources->tasks <= 1 &&
			   resources->min_nodes == 1 && i < test->candidates.sets.count;
	     i++) {
		int64_t count =
			kind_gres(test->candidates.sets.items[i].avail.kind, resources->gres);

		if (resources->gres_count && count && count < resources->gres->per_job) {
			return true;
		}
	}
	return false;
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

static bool has_blocks(const struct job_test *test)
{
	return text_contains_nocase(slurm_setting(test->in.job->facts, "TopologyPlugin"), "block");
}

bool slurm_hits_known_bug(const struct job_test *test)
{
	const struct job_resources *resources = &test->resources;

	if (!test->placements.count) {
		return false;
	}
	for (size_t i = 0; i < test->placements.count; i++) {
		if (test->placements.items[i].exceeds_node_memory) {
			return true;
		}
	}
	if (resources->tasks && resources->tasks < test->given.nodes) {
		return true; /* MinNodes leaves a node without a task */
	}
	if (is_hetjob_with_qos_list(test)) {
		return true;
	}
	if (test->given.nodes > 2 && has_blocks(test)) {
		return true; /* the nodes that fit may not be in blocks that go together */
	}
	if (widens_uneven_tasks(test) || widens_tasks_with_gpus(test) || cap_splits_a_task(test) ||
	    cap_hides_gpus(test) || widens_tasks_under_cap(test)) {
		return true;
	}
	if (!resources->gres_count) {
		return test->in.job->part->given[OPT_CPUS_PER_GPU] != NULL;
	}
	if (resources->gres->per_job &&
	    ((widens_tasks(test) && test->given.nodes > 1) ||
	     (resources->tasks && resources->tasks_per_node &&
	      resources->tasks != test->given.nodes * resources->tasks_per_node))) {
		return true;
	}
	return test->in.job->part->given[OPT_NTASKS_PER_GPU] ||
	       test->in.job->part->given[OPT_MINCPUS] || resources_exceed_gpu_cpus(resources) ||
	       has_gpu_poor_nodes(test) || mixes_gpus_and_threads(test) ||
	       (test->given.nodes > 1 && slurm_needs_second_try(&test->candidates));
}

static void doubt(struct job_test *test, enum field field, const char *cause, const char *fix)
{
	report_add(&test->report, RULE_UNREADABLE, field,
		   "The job fits, but with %s Slurm may not find nodes for it, and a dry run does "
		   "not show that.",
		   cause)
		->fix = fix;
	report_raise(&test->report, VERDICT_UNKNOWN);
	test->report.result.beyond_dry_run |= test->adds_cpus;
}

void slurm_doubt_known_bug(struct job_test *test, bool limits_choose)
{
	const struct job_resources *resources = &test->resources;
	bool has_total = resources->gres->per_job && !resources->gres->per_node;
	bool gives_up = slurm_does(test->in.job->facts, GPU_SEARCH_GIVES_UP);

	if (test->in.hetjob && test->in.is_listed) {
		doubt(test, FIELD_QUEUE, "several components and a list of partitions",
		      "Name one partition for each component.");
	} else if (is_hetjob_with_qos_list(test)) {
		doubt(test, FIELD_QOS, "several components and a list of QOS", "Name one QOS.");
	} else if (has_total && test->given.nodes > 1 &&
		   (test->adds_cpus || resources->mem_per_gpu_bytes)) {
		doubt(test, FIELD_GPUS, "--gpus and this much memory",
		      "Give --nodes and --gpus-per-node.");
	} else if (limits_choose && test->given.nodes > 1 && has_blocks(test)) {
		doubt(test, FIELD_FEATURES, "blocks of nodes, some of which are over its limits,",
		      "Name a feature of the nodes that are within them.");
	} else if (widens_tasks_with_gpus(test)) {
		doubt(test, FIELD_CPUS, "CPUs both for its GPUs and for its memory",
		      "Ask for the CPUs with --cpus-per-task.");
	} else if (widens_uneven_tasks(test)) {
		doubt(test, FIELD_TASKS, "uneven tasks and extra CPUs for its memory",
		      "Give --ntasks-per-node.");
	} else if (cap_splits_a_task(test)) {
		doubt(test, FIELD_TASKS,
		      "a MaxCPUsPerNode that is not a multiple of --cpus-per-task",
		      "Give --ntasks-per-node.");
	} else if (widens_tasks_under_cap(test)) {
		doubt(test, FIELD_TASKS, "a MaxCPUsPerNode and extra CPUs for its memory",
		      "Give --ntasks-per-node.");
	} else if (cap_hides_gpus(test)) {
		doubt(test, FIELD_GPUS, "--gpus and a MaxCPUsPerNode",
		      "Give --nodes and --gpus-per-node.");
	} else if (has_total && has_gpu_poor_nodes(test) &&
		   ((gives_up && resources->tasks_per_node) || slurm_dry_run_misjudges(test))) {
		doubt(test, FIELD_GPUS, "--gpus on different kinds of node",
		      "Give --nodes and --gpus-per-node.");
	} else if (test->adds_cpus && test->in.job->part->given[OPT_NTASKS_PER_GPU]) {
		doubt(test, FIELD_CPUS, "--ntasks-per-gpu and extra CPUs for its memory",
		      "Ask for those CPUs with --cpus-per-task.");
	} else if (gives_up && test->adds_cpus && mixes_gpus_and_threads(test)) {
		doubt(test, FIELD_CPUS, "GPUs, threads and extra CPUs for its memory",
		      "Ask for those CPUs with --cpus-per-task.");
	}
}
