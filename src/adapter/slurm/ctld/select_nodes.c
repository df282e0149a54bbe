/* Whether a partition has nodes for a job, and which it would get, as select_nodes finds. */
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/text.h"

#include <inttypes.h>

static const struct stage_result passes = {0};
static const struct stage_result no_such_nodes = {STAGE_REJECTS,
						  .error = ERROR_NODE_CONFIG_UNAVAILABLE};
static const struct stage_result never_free = {STAGE_PENDS, .error = ERROR_NODES_BUSY};

/* Tries every alternative of the constraint, and gives the first that fits the job. */
static struct candidate_nodes find_placements(const struct job_test *test,
					      const struct job_resources *resources,
					      struct placements *placements)
{
	const struct sbatch_job *job = test->in.job;
	struct candidate_nodes chosen = {.job = job, .resources = resources};
	bool placed = false;

	for (size_t i = 0; i < job->constraint.alternatives; i++) {
		struct candidate_nodes candidates =
			slurm_candidate_nodes(job, test->in.assoc.queue, resources, i);

		if (!candidates.lacks_required) {
			placements_find(placements, resources, candidates.sets,
					&test->billing_weights, job->arena);
		}
		if (!placed && (placements->count || !chosen.sets.count)) {
			chosen = candidates;
			placed = placements->count > 0;
		}
	}
	return chosen;
}

bool slurm_would_fit(const struct job_test *test, const struct job_resources *resources)
{
	struct placements placements = {0};

	find_placements(test, resources, &placements);
	return placements.count > 0;
}

static void add_placements_of(struct job_test *test, const struct job_resources *resources)
{
	placements_find(&test->placements, resources, test->candidates.sets, &test->billing_weights,
			test->report.arena);
}

/* Adds what Slurm only sometimes gives the job. */
static void add_rare_placements(struct job_test *test)
{
	const struct job_resources *own = &test->resources;
	struct job_resources other;

	/* CPUs that are added for memory reach every node only for some tasks of an array. */
	if (test->in.job->array_tasks > 1 && test->adds_cpus && own->tasks_per_node &&
	    own->memory.per == MEMORY_PER_CPU) {
		other = *own;
		other.cpus_per_node = amount_multiply(own->tasks_per_node, own->cpus_per_task);
		add_placements_of(test, &other);
	}
	/*
	 * With CR_CPU, 24.11 and 26.05 do not always round a GPU's CPUs up to cores
	 * (dist_tasks_gres_min_cpus), and a dry run does not show when.
	 */
	if (test->adds_cpus && own->cr_type == CR_CPU && own->cpus_per_gpu &&
	    own->gpu_cpus_bound_tasks) {
		other = *own;
		other.gpu_cpus_bound_tasks = false;
		add_placements_of(test, &other);
	}
	/* 22.05 gives whole GPUs in place of shards (gres_ctld_job_select_whole_node). */
	if (own->whole_nodes && own->gres_count && gres_is_shared(own->gres->name) &&
	    slurm_does(test->in.job->facts, WHOLE_NODES_GIVE_GPUS_FOR_SHARDS)) {
		other = *own;
		other.gres_count = 0;
		add_placements_of(test, &other);
	}
}

/* Where placements differ, the one that Slurm picks on an idle cluster decides. */
static void choose_placement(struct job_test *test)
{
	struct placements picked = {0}, *all = &test->placements;

	if ((all->count > 1 || test->in.hetjob) &&
	    slurm_place_on_idle(&test->candidates, &test->on_idle)) {
		placements_add(&picked, &test->on_idle, &test->billing_weights);
		placements_add(all, &test->on_idle, &test->billing_weights);
	}
	test->given = *(picked.count ? picked.items : all->items);
	/* The other components may leave it only the low end of its range of nodes. */
	for (size_t i = 0;
	     test->in.hetjob && test->resources.max_nodes > test->resources.min_nodes &&
	     test->in.job->request->max_nodes && i < all->count;
	     i++) {
		if (all->items[i].nodes < test->given.nodes) {
			test->given = all->items[i];
		}
	}
	for (size_t i = 1; !picked.count && i < all->count; i++) {
		if (slurm_exceeds_limits(test, &test->given) &&
		    !slurm_exceeds_limits(test, &all->items[i])) {
			test->given = all->items[i];
		}
	}
}

void slurm_find_placements(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;

	if (!job->facts->inventory || !job->facts->settings ||
	    (job->malformed && !test->in.dry_run)) {
		return;
	}
	test->resources.whole_nodes |= slurm_filter_gave_whole_nodes(test);
	test->candidates = find_placements(test, &test->resources, &test->placements);
	if (test->placements.count) {
		choose_placement(test);
		add_rare_placements(test);
	}
	slurm_follow_dry_run(test);
}

/* Slurm wants a node of the right shape, and all that are named, before it counts nodes. */
struct stage_result slurm_check_node_sets(struct job_test *test)
{
	const struct candidate_nodes *candidates = &test->candidates;
	bool by_name = test->in.job->req_nodes != NULL, any = false;

	if (!candidates->job || test->placements.count ||
	    slurm_hides_nodes(test->in.job->facts, test->in.assoc.queue)) {
		return passes;
	}
	for (size_t i = 0; i < candidates->sets.count; i++) {
		const struct node_set *set = &candidates->sets.items[i];
		bool fits = set->avail.kind->cpus >= test->resources.cpus_per_node &&
			    set->avail.kind->mem_bytes >= test->resources.memory.bytes;

		if (by_name && set->required && !fits) {
			return no_such_nodes;
		}
		any = any || fits;
	}
	/* It is for the choice of nodes to say why. */
	return any && !(by_name && candidates->lacks_required) ? passes : no_such_nodes;
}

/* Each of these is reported with the limit that it comes from. */
struct stage_result slurm_check_node_count(struct job_test *test)
{
	const struct queue *queue = test->in.assoc.queue;
	const struct qos *qos = test->in.assoc.qos;
	int64_t min = test->asked.nodes, max = test->in.job->resources.max_nodes;

	if (queue->min_nodes.kind == LIMIT_SET && !slurm_qos_has(qos, "PartitionMinNodes")) {
		min = max64(min, queue->min_nodes.value);
	}
	if (min > slurm_policy_max_nodes(test)) {
		return (struct stage_result){STAGE_WAITS, .error = ERROR_ACCOUNTING_POLICY};
	}
	if (queue->max_nodes.kind == LIMIT_SET &&
	    (!max || !slurm_qos_has(qos, "PartitionMaxNodes"))) {
		max = min64(max ? max : INT64_MAX, queue->max_nodes.value);
	}
	if (max && max < min && test->stages[STAGE_PART_LIMITS].effect) {
		return (struct stage_result){STAGE_PENDS, .error = ERROR_PART_CONFIG_UNAVAILABLE};
	}
	return passes;
}

static void report_no_nodes(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct candidate_nodes *candidates = &test->candidates;
	const struct directive *named = job->part->given[OPT_NODELIST];
	const char *features = job->constraint.count ? job->request->features : NULL;
	const char *where = job_test_partition(test);
	struct finding *finding;

	if (candidates->lacks_required && job->req_nodes) {
		finding = report_add(&test->report, RULE_BAD_NODE_LIST, FIELD_NONE,
				     "Not every node of --nodelist is in %s%s.", where,
				     features ? " with the features asked for" : "");
		finding->line = named ? named->line.number : 0;
		finding->fix = "Name the partition that they are in, or leave --nodelist out.";
	} else if (!candidates->sets.count || candidates->lacks_required) {
		finding = report_add(
			&test->report, RULE_NO_SUCH_NODE, features ? FIELD_FEATURES : FIELD_QUEUE,
			"%s node%s of %s %s%s.", candidates->lacks_required ? "Too few" : "No",
			candidates->lacks_required ? "s" : "", where,
			features ? "can meet the constraint " : "is left for the job to use",
			text_or(features, ""));
		finding->fix = features ? "Ask for features that one node has together, or run it "
					  "elsewhere."
					: "Use another partition, or ask for less.";
	} else if (!job->is_ruled_out) {
		no_node_fits_report(
			&test->report, &test->resources, candidates->sets,
			features ? arena_printf(job->arena, "%s (with %s)", where, features)
				 : where);
	}
}

/* Whether a total of GPUs on one node is held only against what all the nodes have together. */
static bool overlooks_total(const struct job_test *test, const struct gres_request *gres)
{
	const struct facts *facts = test->in.job->facts;
	const struct job_resources *resources = &test->resources;
	int64_t all = 0;

	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		const struct node_set *set = &test->candidates.sets.items[i];

		all = amount_add(all,
				 amount_multiply(set->count, kind_gres(set->avail.kind, gres)));
	}
	if (!gres->per_job || gres->per_job > all || gres->per_node || gres->per_task) {
		return false;
	}
	return resources->max_nodes == 1
		       ? slurm_does(facts, ONE_NODE_GPU_TOTAL_PENDS)
		       : resources->tasks == 1 && slurm_does(facts, ONE_TASK_GPU_TOTAL_PENDS);
}

/* Slurm's test at submission (SELECT_MODE_TEST_ONLY) skips some needs, so the job pends. */
static bool is_accepted_unplaced(const struct job_test *test)
{
	struct job_resources resources = test->resources;
	bool overlooks = false;

	for (size_t i = 0; i < resources.gres_count; i++) {
		struct gres_request *gres = &resources.gres[i];
		bool total = overlooks_total(test, gres);

		overlooks = overlooks || total || gres->from_one_gpu;
		gres->from_one_gpu = false;
		if (total) {
			gres->per_job = 1;
		}
	}
	return overlooks && slurm_would_fit(test, &resources);
}

static bool has_node_of_one_gpu(const struct candidate_nodes *candidates)
{
	for (size_t i = 0; i < candidates->sets.count; i++) {
		const struct node_avail *avail = &candidates->sets.items[i].avail;

		if (avail->cpus && kind_gpus(avail->kind, NULL) == 1) {
			return true;
		}
	}
	return false;
}

/*
 * On a whole node the job gets all the shards, which are not all of one GPU (gres_select_filter.c,
 * from 23.11).
 */
static struct stage_result check_shards(struct job_test *test)
{
	for (size_t i = 0; test->resources.whole_nodes && i < test->resources.gres_count; i++) {
		const struct gres_request *gres = &test->resources.gres[i];

		if (gres->from_one_gpu && !has_node_of_one_gpu(&test->candidates)) {
			report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_WHOLE_NODES,
				   "Slurm gives no %s of a GPU to a job that takes whole nodes.",
				   gres->name)
				->fix = "Ask for a whole GPU, or share the node.";
			return never_free;
		}
	}
	return passes;
}

static struct stage_result check_mincpus(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct job_resources *resources = &test->resources;
	int64_t wanted = part_count(job->part, OPT_MINCPUS);
	int64_t cpus = amount_multiply(resources->tasks_per_node, resources->cpus_per_task);

	if (!cpus || !test->first_kind || resources->whole_nodes || test->in.dry_run ||
	    !resources->only_task_cpus || resources->gres_count ||
	    wanted <= amount_multiply(cpus, kind_threads(test->first_kind))) {
		return passes;
	}
	struct finding *finding =
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
			   "--mincpus asks for %s on each node, and this Slurm gives only the %s "
			   "that the node's tasks use.",
			   format_counted(wanted, "CPU").text, format_count(cpus).text);

	finding->line = job->part->given[OPT_MINCPUS]->line.number;
	finding->fix = "Ask for the CPUs with --cpus-per-task.";
	return no_such_nodes;
}

/* Only a real start counts memory node by node, so a dry run does not show this. */
static struct stage_result check_memory_count(struct job_test *test)
{
	if (!test->given.exceeds_node_memory) {
		return passes;
	}
	report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_MEMORY,
		   "On whole nodes Slurm counts memory for CPUs that the job may not use. That is "
		   "more than a node has, so it never starts the job.")
		->fix = "Ask for memory with --mem.";
	return never_free;
}

/*
 * From 24.11 each node gets an equal share of the CPUs, so extra tasks do not fit
 * (_valid_pn_min_mem).
 */
static struct stage_result check_even_tasks(struct job_test *test)
{
	const struct job_resources *resources = &test->resources;
	int64_t nodes = test->given.nodes;
	int64_t cpus = resources->whole_nodes
			       ? test->given.cpus / max64(nodes, 1)
			       : max64(resources->cpus_per_node, resources_gpu_cpus(resources, 0));

	if (!test->adds_cpus || resources->memory.per != MEMORY_PER_NODE ||
	    resources->tasks_per_node || nodes < 2 ||
	    cpus / resources->cpus_per_task * nodes >= resources->tasks ||
	    test->only_dry_run_fits || !slurm_does(test->in.job->facts, MEMORY_CAP_WIDENS_TASKS)) {
		return passes;
	}
	const struct directive *tasks = test->in.job->part->given[OPT_NTASKS];
	struct finding *finding =
		report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_TASKS,
			   "Slurm adds CPUs for the job's memory in %s. It then gives every node "
			   "the same number of CPUs, and finds no room for %s on %s.",
			   job_test_partition(test), format_counted(resources->tasks, "task").text,
			   format_counted(nodes, "node").text);

	finding->fix = "Ask for the same number of tasks on each node, or for less memory.";
	if (tasks) {
		script_propose(test->in.job->script, finding, tasks,
			       arena_printf(test->report.arena, "%" PRId64,
					    divide_up(resources->tasks, nodes) * nodes));
	}
	return never_free;
}

static struct stage_result check_segments(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct directive *given = job->part->given[OPT_SEGMENT];
	int64_t size = part_count(job->part, OPT_SEGMENT), nodes = job->resources.max_nodes;

	if (size <= 0 || nodes != job->resources.min_nodes || nodes % size == 0 ||
	    test->in.dry_run || !slurm_does(job->facts, SEGMENTS_MUST_DIVIDE_NODES) ||
	    !slurm_has_blocks(job->facts)) {
		return passes;
	}

	script_blame(job->script, given,
		     report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
				"%s cannot be divided into segments of %s.",
				format_counted(nodes, "node").text, given->value));
	return no_such_nodes;
}

static struct stage_result check_reservations(struct job_test *test)
{
	enum verdict verdict =
		slurm_check_candidates(&test->candidates, test->wall_s, &test->report);

	if (verdict == VERDICT_REFUSED) {
		return no_such_nodes;
	}
	return verdict == VERDICT_NEVER_STARTS ? (struct stage_result){.effect = STAGE_PENDS}
					       : passes;
}

/*
 * The CPUs of its GPUs can take a job to more nodes than it has tasks (common_topo_choose_nodes,
 * 24.11). A dry run shows that only for the first partition of a list.
 */
static bool may_outgrow_tasks_unseen(const struct job_test *test)
{
	struct job_resources resources = test->resources;

	resources.tasks = 0;
	return resources.gres->per_job && resources.cpus_per_gpu && !test->in.dry_run &&
	       test->in.assoc.queue != test->in.first_queue &&
	       slurm_does(test->in.job->facts, DRY_RUN_KEEPS_FIRST_PARTITION) &&
	       slurm_would_fit(test, &resources);
}

struct stage_result slurm_pick_nodes(struct job_test *test)
{
	if (!test->candidates.job) {
		return passes;
	}
	if (slurm_hides_nodes(test->in.job->facts, test->in.assoc.queue)) {
		test->report.price_unknown = true;
		if (!test->placements.count) {
			report_unreadable(&test->report,
					  arena_printf(test->report.arena, "all the nodes of %s",
						       job_test_partition(test)));
			return passes;
		}
	}
	if (!test->placements.count && may_outgrow_tasks_unseen(test)) {
		report_unreadable(&test->report,
				  "whether Slurm gives the job more nodes than tasks");
		test->report.result.beyond_dry_run = true;
		return passes;
	}
	if (!test->placements.count) {
		report_no_nodes(test);
		return is_accepted_unplaced(test) ? never_free : no_such_nodes;
	}
	struct stage_result result = check_mincpus(test);

	result = stage_worse(result, check_segments(test));
	result = stage_worse(result, check_shards(test));
	result = stage_worse(result, check_even_tasks(test));
	result = stage_worse(result, check_memory_count(test));
	return stage_worse(result, check_reservations(test));
}
