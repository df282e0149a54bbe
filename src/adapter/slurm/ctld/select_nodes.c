/* Whether a partition has nodes for a job, and which it would get, as select_nodes finds. */
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/text.h"

#include <inttypes.h>

static const struct stage_result passes = {0};
static const struct stage_result no_such_nodes = {STAGE_REJECTS,
						  .error = ERROR_NODE_CONFIG_UNAVAILABLE};
static const struct stage_result never_free = {STAGE_PENDS, .error = ERROR_NODES_BUSY};

/* Surveys every alternative of the constraint, and gives the first that holds the job. */
static struct ground survey(const struct job_test *test, const struct demand *demand,
			    struct placements *placements)
{
	const struct sbatch_job *job = test->in.job;
	struct ground chosen = {.job = job, .demand = demand};
	bool placed = false;

	for (size_t i = 0; i < job->constraint.alternatives; i++) {
		struct ground ground = slurm_ground(job, test->in.terms.queue, demand, i);

		if (!ground.lacks_required) {
			placements_survey(placements, demand, ground.pools, &test->billing_weights,
					  job->arena);
		}
		if (!placed && (placements->count || !chosen.pools.count)) {
			chosen = ground;
			placed = placements->count > 0;
		}
	}
	return chosen;
}

bool slurm_would_fit(const struct job_test *test, const struct demand *demand)
{
	struct placements placements = {0};

	survey(test, demand, &placements);
	return placements.count > 0;
}

/* CPUs that are added for memory reach every node only for some tasks of an array. */
static void add_later_tasks(struct job_test *test)
{
	struct demand demand = test->demand;

	if (test->in.job->array_tasks > 1 && test->adds_cpus && demand.tasks_per_node &&
	    demand.memory.per == MEMORY_PER_CPU) {
		demand.cpus_per_node = amount_multiply(demand.tasks_per_node, demand.cpus_per_task);
		placements_survey(&test->placements, &demand, test->ground.pools,
				  &test->billing_weights, test->report.arena);
	}
}

/* Where CPUs are threads, those of GPUs are at times not rounded up to cores. No dry run tells. */
static void add_unrounded(struct job_test *test)
{
	struct demand demand = test->demand;

	if (test->adds_cpus && demand.grain == GRAIN_THREAD && demand.cpus_per_gpu &&
	    demand.gpu_cpus_bound_tasks) {
		demand.gpu_cpus_bound_tasks = false;
		placements_survey(&test->placements, &demand, test->ground.pools,
				  &test->billing_weights, test->report.arena);
	}
}

/* Where placements differ, the one that Slurm picks on an idle cluster decides. */
static void choose_placement(struct job_test *test)
{
	struct placements picked = {0}, *all = &test->placements;

	if ((all->count > 1 || test->in.hetjob) &&
	    slurm_place_on_idle(&test->ground, &test->on_idle)) {
		placements_add(&picked, &test->on_idle, &test->billing_weights);
		placements_add(all, &test->on_idle, &test->billing_weights);
	}
	test->given = *(picked.count ? picked.items : all->items);
	for (size_t i = 1; !picked.count && i < all->count; i++) {
		if (slurm_exceeds_limits(test, &test->given) &&
		    !slurm_exceeds_limits(test, &all->items[i])) {
			test->given = all->items[i];
		}
	}
}

void slurm_survey_nodes(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;

	if (!job->facts->inventory || !job->facts->settings ||
	    (job->malformed && !test->in.dry_run)) {
		return;
	}
	test->demand.whole_nodes |= slurm_filter_gave_whole_nodes(test);
	test->ground = survey(test, &test->demand, &test->placements);
	if (test->placements.count) {
		choose_placement(test);
		add_later_tasks(test);
		add_unrounded(test);
	}
	slurm_follow_dry_run(test);
}

/* Slurm wants a node of the right shape, and all that are named, before it counts nodes. */
struct stage_result slurm_check_node_sets(struct job_test *test)
{
	const struct ground *ground = &test->ground;
	bool by_name = test->in.job->wanted != NULL, any = false;

	if (!ground->job || test->placements.count ||
	    slurm_hides_nodes(test->in.job->facts, test->in.terms.queue)) {
		return passes;
	}
	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct pool *pool = &ground->pools.items[i];
		bool fits = pool->offer.kind->cpus >= test->demand.cpus_per_node &&
			    pool->offer.kind->mem_bytes >= test->demand.memory.bytes;

		if (by_name && pool->required && !fits) {
			return no_such_nodes;
		}
		any = any || fits;
	}
	/* It is for the choice of nodes to say why. */
	return any && !(by_name && ground->lacks_required) ? passes : no_such_nodes;
}

/* Each of these is reported with the limit that it comes from. */
struct stage_result slurm_check_node_count(struct job_test *test)
{
	const struct queue *queue = test->in.terms.queue;
	const struct qos *qos = test->in.terms.qos;
	int64_t least = test->asked.nodes, most = test->in.job->demand.max_nodes;

	if (queue->min_nodes.kind == LIMIT_SET && !slurm_qos_has(qos, "PartitionMinNodes")) {
		least = max64(least, queue->min_nodes.value);
	}
	if (least > slurm_policy_max_nodes(test)) {
		return (struct stage_result){STAGE_WAITS, .error = ERROR_ACCOUNTING_POLICY};
	}
	if (queue->max_nodes.kind == LIMIT_SET &&
	    (!most || !slurm_qos_has(qos, "PartitionMaxNodes"))) {
		most = min64(most ? most : INT64_MAX, queue->max_nodes.value);
	}
	if (most && most < least && test->stages[STAGE_PART_LIMITS].effect) {
		return (struct stage_result){STAGE_PENDS, .error = ERROR_PART_CONFIG_UNAVAILABLE};
	}
	return passes;
}

static void report_no_nodes(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct ground *ground = &test->ground;
	const struct directive *named = job->part->given[OPT_NODELIST];
	const char *features = job->constraint.count ? job->request->features : NULL;
	const char *where = job_test_partition(test);
	struct finding *finding;

	if (ground->lacks_required && job->wanted) {
		finding = report_add(&test->report, RULE_BAD_NODE_LIST, FIELD_NONE,
				     "Not every node of --nodelist is in %s%s.", where,
				     features ? " with the features asked for" : "");
		finding->line = named ? named->line.number : 0;
		finding->fix = "Name the partition that they are in, or leave --nodelist out.";
	} else if (!ground->pools.count || ground->lacks_required) {
		finding = report_add(
			&test->report, RULE_NO_SUCH_NODE, features ? FIELD_FEATURES : FIELD_QUEUE,
			"%s node%s of %s %s%s.", ground->lacks_required ? "Too few" : "No",
			ground->lacks_required ? "s" : "", where,
			features ? "can meet the constraint " : "is left for the job to use",
			text_or(features, ""));
		finding->fix = features ? "Ask for features that one node has together, or run it "
					  "elsewhere."
					: "Use another partition, or ask for less.";
	} else if (!job->is_ruled_out) {
		no_node_fits_report(
			&test->report, &test->demand, ground->pools,
			features ? arena_printf(job->arena, "%s (with %s)", where, features)
				 : where);
	}
}

/* Whether a total of GPUs on one node is held only against what all the nodes have together. */
static bool overlooks_total(const struct job_test *test, const struct gres_request *device)
{
	const struct facts *facts = test->in.job->facts;
	const struct demand *demand = &test->demand;
	int64_t all = 0;

	for (size_t i = 0; i < test->ground.pools.count; i++) {
		const struct pool *pool = &test->ground.pools.items[i];

		all = amount_add(all,
				 amount_multiply(pool->count, kind_gres(pool->offer.kind, device)));
	}
	if (!device->per_job || device->per_job > all || device->per_node || device->per_task) {
		return false;
	}
	return demand->max_nodes == 1
		       ? slurm_does(facts, ONE_NODE_GPU_TOTAL_PENDS)
		       : demand->tasks == 1 && slurm_does(facts, ONE_TASK_GPU_TOTAL_PENDS);
}

/* Slurm's test of whether a job could ever run passes over some needs, so it waits for them. */
static bool is_accepted_unplaced(const struct job_test *test)
{
	struct demand demand = test->demand;
	bool overlooks = false;

	for (size_t i = 0; i < demand.gres_count; i++) {
		struct gres_request *device = &demand.devices[i];
		bool total = overlooks_total(test, device);

		overlooks = overlooks || total || device->from_one_gpu;
		device->from_one_gpu = false;
		device->per_job = total ? 1 : device->per_job;
	}
	return overlooks && slurm_would_fit(test, &demand);
}

static bool has_node_of_one_gpu(const struct ground *ground)
{
	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct offer *offer = &ground->pools.items[i].offer;

		if (offer->cpus && kind_gpus(offer->kind, NULL) == 1) {
			return true;
		}
	}
	return false;
}

/* On a whole node the job would have all the shards, which cannot all be of one GPU. */
static struct stage_result check_shards(struct job_test *test)
{
	for (size_t i = 0; test->demand.whole_nodes && i < test->demand.gres_count; i++) {
		const struct gres_request *device = &test->demand.devices[i];

		if (device->from_one_gpu && !has_node_of_one_gpu(&test->ground)) {
			report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_WHOLE_NODES,
				   "Slurm gives no %s of a GPU to a job that takes whole nodes.",
				   device->name)
				->fix = "Ask for a whole GPU, or share the node.";
			return never_free;
		}
	}
	return passes;
}

static struct stage_result check_mincpus(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct demand *demand = &test->demand;
	int64_t wanted = part_count(job->part, OPT_MINCPUS);
	int64_t cpus = amount_multiply(demand->tasks_per_node, demand->cpus_per_task);

	if (!cpus || !test->first_kind || demand->whole_nodes || test->in.dry_run ||
	    !demand->offers_task_cpus ||
	    wanted <= amount_multiply(cpus, kind_threads(test->first_kind))) {
		return passes;
	}
	struct finding *finding = report_add(
		&test->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
		"--mincpus asks for %s on each node, and this Slurm offers only the %s that the "
		"node's tasks use.",
		format_counted(wanted, "CPU").text, format_count(cpus).text);

	finding->line = job->part->given[OPT_MINCPUS]->line.number;
	finding->fix = "Ask for the CPUs with --cpus-per-task.";
	return no_such_nodes;
}

/* Only a real start counts memory node by node, so a dry run does not show this. */
static struct stage_result check_memory_count(struct job_test *test)
{
	if (!test->given.overdrawn) {
		return passes;
	}
	report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_MEMORY,
		   "On whole nodes Slurm counts memory for CPUs that the job may not use. That is "
		   "more than a node has, so it never starts the job.")
		->fix = "Ask for memory with --mem.";
	return never_free;
}

/* Each node is cut down to an even share of the CPUs, so the tasks that are over have no room. */
static struct stage_result check_even_tasks(struct job_test *test)
{
	const struct demand *demand = &test->demand;
	int64_t nodes = test->given.nodes;
	int64_t cpus =
		demand->whole_nodes
			? test->given.cpus / max64(nodes, 1)
			: max64(demand->cpus_per_node,
				amount_multiply(demand_gpus(demand, 0), demand->cpus_per_gpu));

	if (!test->adds_cpus || demand->memory.per != MEMORY_PER_NODE || demand->tasks_per_node ||
	    nodes < 2 || cpus / demand->cpus_per_task * nodes >= demand->tasks ||
	    test->only_dry_run_fits || !slurm_does(test->in.job->facts, MEMORY_CAP_WIDENS_TASKS)) {
		return passes;
	}
	const struct directive *tasks = test->in.job->part->given[OPT_NTASKS];
	struct finding *finding = report_add(
		&test->report, RULE_NO_SUCH_NODE, FIELD_TASKS,
		"Slurm adds CPUs for the job's memory in %s. It then gives every node the same, "
		"and finds no room for %s on %s.",
		job_test_partition(test), format_counted(demand->tasks, "task").text,
		format_counted(nodes, "node").text);

	finding->fix = "Ask for as many tasks on each node, or for less memory.";
	if (tasks) {
		script_propose(test->in.job->script, finding, tasks,
			       arena_printf(test->report.arena, "%" PRId64,
					    divide_up(demand->tasks, nodes) * nodes));
	}
	return never_free;
}

static struct stage_result check_segments(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const struct directive *given = job->part->given[OPT_SEGMENT];
	int64_t size = part_count(job->part, OPT_SEGMENT), nodes = job->demand.max_nodes;

	if (size <= 0 || nodes != job->demand.min_nodes || nodes % size == 0 || test->in.dry_run ||
	    !slurm_does(job->facts, SEGMENTS_MUST_DIVIDE_NODES) ||
	    !text_contains_nocase(slurm_setting(job->facts, "TopologyPlugin"), "block")) {
		return passes;
	}
	struct finding *finding = report_add(&test->report, RULE_NO_SUCH_NODE, FIELD_NODES,
					     "%s cannot be divided into segments of %s.",
					     format_counted(nodes, "node").text, given->value);

	finding->line = given->line.number;
	script_propose(job->script, finding, given, NULL);
	return no_such_nodes;
}

static struct stage_result check_reservations(struct job_test *test)
{
	enum verdict verdict = slurm_check_ground(&test->ground, test->wall_s, &test->report);

	if (verdict == VERDICT_REFUSED) {
		return no_such_nodes;
	}
	return verdict == VERDICT_NEVER_STARTS ? (struct stage_result){.effect = STAGE_PENDS}
					       : passes;
}

struct stage_result slurm_pick_nodes(struct job_test *test)
{
	if (!test->ground.job) {
		return passes;
	}
	if (slurm_hides_nodes(test->in.job->facts, test->in.terms.queue)) {
		test->report.price_unknown = true;
		if (!test->placements.count) {
			report_unreadable(&test->report,
					  arena_printf(test->report.arena, "all the nodes of %s",
						       job_test_partition(test)));
			return passes;
		}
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
