#include "adapter/slurm/ctld/job_test.h"

#include "adapter/slurm/ctld/billing.h"
#include "adapter/slurm/ctld/hetjob.h"
#include "adapter/slurm/ctld/licenses.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/text.h"

static struct stage_result (*const stages[STAGE_COUNT])(struct job_test *) = {
	[STAGE_PART_ACCESS] = slurm_check_part_access,
	[STAGE_PART_LIMITS] = slurm_check_part_limits,
	[STAGE_PART_POLICY] = slurm_check_part_policy,
	[STAGE_MEMORY_LIMIT] = slurm_check_memory_limit,
	[STAGE_JOB_COUNTS] = slurm_check_job_counts,
	[STAGE_SUBMIT_LIMITS] = slurm_check_submit_limits,
	[STAGE_PRE_SELECT] = slurm_check_pre_select,
	[STAGE_NODE_SETS] = slurm_check_node_sets,
	[STAGE_NODE_COUNT] = slurm_check_node_count,
	[STAGE_PICK_NODES] = slurm_pick_nodes,
	[STAGE_POST_SELECT] = slurm_check_post_select,
};

enum ctld_stage job_test_failure(const struct job_test *test)
{
	enum ctld_stage stage = 0;

	while (stage < STAGE_COUNT && test->stages[stage].effect < STAGE_PENDS) {
		stage++;
	}
	return stage;
}

bool job_test_fails(const struct job_test *test)
{
	return job_test_failure(test) < STAGE_COUNT;
}

int64_t job_test_threads(const struct job_test *test)
{
	int64_t threads = 1;

	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		const struct node_avail *avail = &test->candidates.sets.items[i].avail;

		threads = max64(threads, avail->cpus ? kind_threads(avail->kind) : 1);
	}
	return threads;
}

const char *job_test_partition(const struct job_test *test)
{
	const char *name = test->in.assoc.queue->name;

	return *name ? arena_printf(test->report.arena, "partition %s", name) : "this site";
}

static void open_report(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;

	test->report = report_new(job->arena);
	test->report.request = job->request;
	test->report.part = job->part->index;
	if (test->in.whole_by) {
		report_add(&test->report, RULE_WHOLE_NODES, FIELD_QUEUE,
			   "Partition %s gives whole nodes, and a job that lists it takes whole "
			   "nodes in partition %s too.",
			   test->in.whole_by->name, test->in.assoc.queue->name)
			->fix = "Name one partition.";
	}
}

static void find_limits(struct job_test *test)
{
	struct arena *arena = test->report.arena;

	if (test->in.identified) {
		test->limits = slurm_effective_limits(&test->in.assoc, arena);
	}
	if (test->limits.hidden_account) {
		report_unreadable(&test->report, arena_printf(arena, "the limits of account %s",
							      test->limits.hidden_account));
	}
	if (test->limits.unread) {
		report_unreadable(&test->report, test->limits.unread);
	}
	test->settled = arena_alloc(arena, test->limits.count + 1);
}

/* Slurm would wait for other nodes rather than start the job on those that break a limit. */
static struct placements startable(const struct job_test *test)
{
	bool stuck = test->stages[STAGE_POST_SELECT].effect == STAGE_PENDS;
	struct placements kept = {0};

	for (size_t i = 0; i < test->placements.count; i++) {
		if (stuck || !slurm_exceeds_limits(test, &test->placements.items[i])) {
			*ARENA_PUSH(test->report.arena, kept.items, kept.count) =
				test->placements.items[i];
		}
	}
	return kept.count ? kept : test->placements;
}

static void set_price(struct job_test *test, struct placements placements)
{
	const struct sbatch_job *job = test->in.job;
	struct check_result *result = &test->report.result;
	struct pricing pricing = {
		.assoc = &test->in.assoc,
		.limits = test->limits,
		.billing_weights = &test->billing_weights,
		.placements = slurm_with_one_license(job, placements, &test->billing_weights),
		.wall_s = test->wall_s,
		.min_wall_s = job->min_wall_s,
		.array_tasks = job->array_tasks,
		.whole_nodes = test->resources.whole_nodes,
		.goes_without_qos = job->facts->policy && test->in.identified && job->request->qos,
	};

	if (test->stages[STAGE_PART_LIMITS].effect == STAGE_WAITS) {
		pricing.wall_s = test->in.assoc.queue->max_wall_s.value;
	}
	result->wall_s = pricing.wall_s == INT64_MAX ? NO_LIMIT : limit_of(pricing.wall_s, NULL);
	if (test->wall_is_derived && !job->facts->policy) {
		result->wall_s = (struct limit){0};
	}
	result->cost = slurm_cost(&pricing, job->arena);
	result->cost.known = result->cost.known && !test->report.price_unknown;
}

static void check_start(struct job_test *test)
{
	struct check_result *result = &test->report.result;
	const struct queue *queue = test->in.assoc.queue;

	if (!queue->starts_jobs) {
		report_wait(&test->report, FIELD_QUEUE,
			    "Partition %s is down: it accepts jobs, but does not start them until "
			    "it is up again.",
			    queue->name)
			->severity = SEVERITY_WARNING;
	}
	if (result->start != START_WAITS && !test->only_dry_run_fits &&
	    !test->in.job->script->input->skips_start) {
		slurm_check_start(&test->candidates, test->wall_s, &test->report);
	}
	if (test->usage_hidden && result->start == START_FITS_NOW) {
		result->start = START_UNKNOWN;
	}
}

static void check_certainty(struct job_test *test)
{
	struct check_result *result = &test->report.result;
	bool placed = test->placements.count > 0;

	result->beyond_dry_run |= slurm_dry_run_misjudges(test);
	result->needs_dry_run |= slurm_needs_dry_run(test);
	result->hits_known_bug |= placed && (test->limits_choose || slurm_hits_known_bug(test) ||
					     (test->in.hetjob && hetjob_components_compete(test)));
	if (placed && result->hits_known_bug && !job_test_fails(test)) {
		slurm_doubt_known_bug(test);
	}
}

/* A dry run does not show the CPUs that MaxMemPerCPU adds, and the model only guesses them here. */
static void cover_added_cpus(const struct job_test *test, struct placements *placements)
{
	size_t count = placements->count;

	for (size_t i = 0; i < count; i++) {
		struct allocation placed = placements->items[i];
		int64_t spare = amount_multiply(placed.nodes, test->resources.cpus_per_task);

		*ARENA_PUSH(test->report.arena, placements->items, placements->count) =
			slurm_with_more_cpus(test, placed,
					     min64(test->asked.cpus - placed.cpus, 0));
		*ARENA_PUSH(test->report.arena, placements->items, placements->count) =
			slurm_with_more_cpus(test, placed, spare);
	}
}

/* Seen on 26.05: beside --cpus-per-gpu, the memory per CPU can be cut with no CPUs added. */
static void cover_unadded_cpus(const struct job_test *test, struct placements *placements)
{
	struct job_resources resources = test->submitted;

	resources.memory = test->resources.memory;
	placements_find(placements, &resources, test->candidates.sets, &test->billing_weights,
			test->report.arena);
}

/* Seen on 26.05: with a total of GPUs, each node can get as many CPUs as the fullest one. */
static void cover_even_nodes(const struct job_test *test, struct placements *placements)
{
	const struct job_resources *resources = &test->resources;
	size_t count = placements->count;
	int64_t threads = resources->cr_type == CR_CPU ? 1 : job_test_threads(test);

	for (size_t i = 0; i < count; i++) {
		struct allocation placed = placements->items[i];
		int64_t lacking = resources->gres->per_job -
				  allocation_amount(&placed, resources->gres->name);

		if (placed.nodes < 2) {
			continue;
		}
		/* The model may have found no room for some tasks, or for their GPUs. */
		if (lacking > 0) {
			allocation_add_tres(&placed, resources->gres->name, resources->gres->type,
					    lacking);
		}
		int64_t each =
			max64(amount_multiply(divide_up(resources->tasks, placed.nodes),
					      resources->cpus_per_task),
			      amount_multiply(divide_up(resources->gres->per_job, placed.nodes),
					      resources->cpus_per_gpu));
		int64_t cpus = amount_multiply(placed.nodes * threads, divide_up(each, threads));

		if (cpus > placed.cpus || lacking > 0) {
			*ARENA_PUSH(test->report.arena, placements->items, placements->count) =
				slurm_with_more_cpus(test, placed, max64(cpus - placed.cpus, 0));
		}
	}
}

static void conclude(struct job_test *test)
{
	struct placements placements = startable(test);

	if (!facts_published(test->in.job->facts) && test->candidates.job) {
		test->limits_choose = placements.count < test->placements.count;
		check_certainty(test);
	}
	if (test->in.hetjob && test->placements.count) {
		hetjob_add_billings(test, &placements);
		hetjob_hold_nodes(test);
	}
	if (test->adds_cpus && !test->resources.whole_nodes && test->report.result.hits_known_bug &&
	    slurm_hits_known_bug(test)) {
		cover_added_cpus(test, &placements);
	}
	if (test->adds_cpus && !test->resources.whole_nodes && test->placements.count &&
	    test->resources.cpus_per_gpu && test->resources.memory.per == MEMORY_PER_CPU) {
		cover_unadded_cpus(test, &placements);
	}
	if (test->resources.gres->per_job && !test->resources.whole_nodes) {
		cover_even_nodes(test, &placements);
	}
	set_price(test, placements);
	if (test->placements.count) {
		slurm_warn(test);
	}
	if (test->placements.count && !job_test_fails(test) &&
	    !facts_published(test->in.job->facts)) {
		check_start(test);
	}
}

/* A dry run skips job_limits_check, which alone holds a default to the partition's limit. */
static void doubt_default_memory(struct job_test *test)
{
	report_add(&test->report, RULE_UNREADABLE, FIELD_MEMORY,
		   "The default memory is over the limit of %s, unless the site's submit filter "
		   "lowers it. A dry run does not show that.",
		   job_test_partition(test))
		->fix = "Ask for the memory with --mem.";
	report_raise(&test->report, VERDICT_UNKNOWN);
}

void job_test_run(struct job_test *test, struct job_test_input input)
{
	*test = (struct job_test){.in = input};
	open_report(test);
	find_limits(test);
	slurm_apply_defaults(test);
	slurm_find_placements(test);
	for (enum ctld_stage stage = 0; stage < STAGE_COUNT; stage++) {
		size_t before = test->report.result.finding_count;

		test->stages[stage] = stages[stage](test);
		if (slurm_dry_run_overrules(test, stage)) {
			slurm_drop_errors(&test->report, before);
			if (test->stages[stage].error == ERROR_PART_CONFIG_UNAVAILABLE) {
				doubt_default_memory(test);
			}
			test->stages[stage] = (struct stage_result){0};
		}
	}
	conclude(test);
}

/* They are DefCpuPerGPU and DefMemPerGPU (gres_select_util_job_set_defs, 22.05 to 26.05). */
void job_test_cover_defaults(const struct job_test *test, const struct queue *other,
			     struct cost *cost)
{
	struct job_test_input input = test->in;
	struct job_test mixed;

	if (!test->resources.gres_count ||
	    text_equal(native_get(input.assoc.queue->native, "JobDefaults"),
		       native_get(other->native, "JobDefaults"))) {
		return;
	}
	input.gpu_defaults_from = other;
	input.hetjob = NULL;
	input.dry_run = NULL;
	job_test_run(&mixed, input);
	if (mixed.report.result.cost.known) {
		cost_widen(cost, mixed.report.result.cost);
	}
}
