#include "adapter/slurm/ctld/will_run.h"

#include "adapter/slurm/ctld/releases.h"
#include "base/hostlist.h"

/* The dry run's nodes, with what each can give. None if one of them is not listed. */
static struct node_sets dry_run_sets(const struct job_test *test,
				     const struct job_resources *resources)
{
	const struct inventory *inventory = test->in.job->facts->inventory;
	const char *hosts = test->in.dry_run->nodes;
	struct node_sets sets = {0};
	int64_t found = 0;

	for (size_t i = 0; hosts && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t count = 0;

		for (size_t n = 0; n < kind->node_count; n++) {
			count += node_is_among(hosts, kind->nodes[n]);
		}
		if (count) {
			*ARENA_PUSH(test->report.arena, sets.items, sets.count) = (struct node_set){
				node_avail_of(resources, kind, NULL), count, count};
			found += count;
		}
	}
	return hosts && found == hostlist_count(hosts) ? sets : (struct node_sets){0};
}

/* All of a node, for one on which the model finds no room and Slurm does. */
static struct node_avail whole_node_avail(const struct job_resources *resources,
					  const struct node_kind *kind)
{
	struct node_avail avail = {.kind = kind,
				   .cpus = kind->cpus,
				   .max_cpus = kind->cpus,
				   .tasks = INT64_MAX,
				   .threads = kind_threads(kind)};

	for (size_t i = 0; i < resources->gres_count; i++) {
		avail.gres[i] = kind_gres(kind, &resources->gres[i]);
	}
	return avail;
}

/* What the model gives the job on the dry run's nodes: one for each type of GPU that it may get. */
static struct placements place_on_dry_run(const struct job_test *test,
					  const struct job_resources *own)
{
	struct arena *arena = test->report.arena;
	struct job_resources *resources = arena_copy(arena, own, sizeof *own);
	struct node_sets sets = dry_run_sets(test, resources);
	struct placements placements = {0};
	struct node_selection selection;

	if (!sets.count) {
		return placements;
	}
	resources->min_nodes = resources->max_nodes = hostlist_count(test->in.dry_run->nodes);
	for (size_t i = 0; i < sets.count; i++) {
		if (!sets.items[i].avail.cpus) {
			sets.items[i].avail = whole_node_avail(resources, sets.items[i].avail.kind);
		}
	}
	if (placement_start(&selection, resources, sets, arena)) {
		placements_add(&placements, &selection, &test->billing_weights);
	}
	return placements;
}

bool slurm_is_filtered(const struct check_input *input)
{
	const struct settings *settings = input->facts->settings;

	return settings && settings->submit_filter &&
	       !filter_rules_are_complete(input->filter, input->facts->queues);
}

static bool is_filtered(const struct job_test *test)
{
	return slurm_is_filtered(test->in.job->script->input);
}

/* For a job of several components it gives only the sum of them. */
static bool tells_cpus(const struct job_test *test)
{
	return test->in.dry_run && test->in.dry_run->cpus && test->in.job->script->part_count == 1;
}

int64_t slurm_cpus_of_nodes(const struct facts *facts, const struct dry_run *dry_run,
			    bool counts_threads)
{
	const struct inventory *inventory = facts->inventory;
	int64_t cpus = 0;

	for (size_t i = 0; inventory && dry_run->cpus && i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		if (node_is_among(dry_run->nodes, node)) {
			cpus += counts_threads ? node->kind->cpus : node->kind->cores;
		}
	}
	return cpus;
}

bool slurm_filter_gave_whole_nodes(const struct job_test *test)
{
	if (!tells_cpus(test) || !is_filtered(test) || test->resources.whole_nodes) {
		return false;
	}
	struct placements own = place_on_dry_run(test, &test->submitted);
	int64_t all = slurm_cpus_of_nodes(test->in.job->facts, test->in.dry_run, true);

	return own.count && own.items->cpus < all && test->in.dry_run->cpus == all;
}

struct allocation slurm_with_more_cpus(const struct job_test *test, struct allocation allocation,
				       int64_t more)
{
	const struct job_resources *resources = &test->resources;
	int64_t cpus = max64(amount_add(allocation.cpus, more), 1);

	if (resources->memory.per == MEMORY_PER_CPU && !resources->memory_follows_gpus) {
		allocation.mem_bytes =
			amount_multiply(allocation.mem_bytes / max64(allocation.cpus, 1), cpus);
	}
	allocation.cpus = cpus;
	allocation.billing = tres_billing(&test->billing_weights, &allocation);
	return allocation;
}

/* It takes the most nodes that the job allows, whatever its limits and --use-min-nodes say. */
static bool takes_too_many_nodes(const struct job_test *test, int64_t nodes)
{
	const struct sbatch_job *job = test->in.job;
	bool open = job->part->given[OPT_USE_MIN_NODES] ||
		    (!job->resources.max_nodes && slurm_does(job->facts, DRY_RUN_SPREADS_TASKS));

	return nodes > test->given.nodes && (open || nodes > test->resources.max_nodes);
}

static void leave_unknown(struct job_test *test)
{
	report_add(&test->report, RULE_UNREADABLE, FIELD_NONE,
		   "A dry run accepted the job, but berth finds no room for it, and Slurm tests "
		   "more at a real submission.");
	report_raise(&test->report, VERDICT_UNKNOWN);
	test->report.price_unknown = true;
}

/* A dry run tests each node by itself, so not brackets or counts (job_req_node_filter). */
static bool has_compound_constraint(const struct sbatch_job *job)
{
	for (size_t i = 0; i < job->constraint.count; i++) {
		if (job->constraint.terms[i].count) {
			return true;
		}
	}
	return job->constraint.alternatives > 1;
}

/* A dry run stops before memory is counted for the cores that it picked (_job_test). */
static bool lacks_memory(const struct job_test *test, struct placements dry)
{
	struct node_sets sets = dry_run_sets(test, &test->resources);
	int64_t bytes = 0;

	for (size_t i = 0; i < sets.count; i++) {
		bytes = amount_add(bytes,
				   amount_multiply(sets.items[i].count,
						   kind_usable_bytes(sets.items[i].avail.kind)));
	}
	return dry.count && test->resources.memory.per == MEMORY_PER_CPU &&
	       dry.items->mem_bytes > bytes;
}

/* The model found no room for the job, and the dry run did. */
static void place_by_dry_run(struct job_test *test, struct placements dry)
{
	bool differs = slurm_dry_run_differs(test), is_short = lacks_memory(test, dry);

	/*
	 * Slurm does not always multiply the CPUs of --cpus-per-gpu for memory, nor hold a total of
	 * GPUs to --mem-per-gpu (seen on 26.05).
	 */
	bool is_guess = is_filtered(test) ||
			(test->adds_cpus && test->in.job->resources.cpus_per_gpu) ||
			(test->resources.gres->per_job &&
			 test->in.job->request->memory.per == MEMORY_PER_GPU);

	/* The model's refusal stands if it comes of what a dry run leaves out. */
	if (!is_guess && (is_short || has_compound_constraint(test->in.job) ||
			  (differs && slurm_would_fit(test, &test->submitted)))) {
		return;
	}
	if (differs || is_short || !dry.count) {
		leave_unknown(test);
	}
	test->only_dry_run_fits = true;
	test->placements = dry;
	if (!dry.count) {
		*ARENA_PUSH(test->report.arena, test->placements.items, test->placements.count) =
			test->asked;
	}
	test->given = test->placements.items[0];
}

/* The model is out by MORE CPUs on the dry run's nodes, and so perhaps on any others. */
static void correct_cpus(struct job_test *test, int64_t more, bool keeps_own)
{
	struct placements own = test->placements;

	test->placements = keeps_own ? own : (struct placements){0};
	for (size_t i = 0; i < own.count; i++) {
		*ARENA_PUSH(test->report.arena, test->placements.items, test->placements.count) =
			slurm_with_more_cpus(test, own.items[i], more);
	}
}

void slurm_follow_dry_run(struct job_test *test)
{
	if (!test->in.dry_run) {
		return;
	}
	struct placements dry = tells_cpus(test) ? place_on_dry_run(test, &test->resources)
						 : (struct placements){0};
	int64_t more = dry.count ? test->in.dry_run->cpus - dry.items->cpus : 0;

	/* On a partition's whole nodes it counts only the threads that the job would use. */
	if (test->in.assoc.queue->whole_nodes) {
		more = 0;
	}
	/* It counts them before MaxMemPerCPU does, so only what a filter or GPUs add is news. */
	if (test->adds_cpus || test->in.whole_by) {
		more = is_filtered(test) || (test->adds_cpus && test->resources.cpus_per_gpu)
			       ? max64(more, 0)
			       : 0;
	}
	test->dry_run_corrects = more != 0;
	for (size_t i = 0; i < dry.count; i++) {
		dry.items[i] = slurm_with_more_cpus(test, dry.items[i], more);
	}
	if (!test->placements.count) {
		place_by_dry_run(test, dry);
		return;
	}
	if (!dry.count) {
		return;
	}
	bool too_wide = takes_too_many_nodes(test, dry.items->nodes);

	if (too_wide && !more) {
		return;
	}
	/* In a list, a dry run keeps the whole nodes of one partition for the next. */
	if (more && (too_wide || test->in.is_listed) && !is_filtered(test)) {
		ARENA_APPEND(test->report.arena, test->placements.items, test->placements.count,
			     dry.items, dry.count);
		return;
	}
	if (more) {
		bool alike = test->placements.count == 1 && dry.items->nodes == test->given.nodes;

		correct_cpus(test, more,
			     too_wide || test->adds_cpus || !(alike || is_filtered(test)));
		test->given = slurm_with_more_cpus(test, test->given, more);
	}
	ARENA_APPEND(test->report.arena, test->placements.items, test->placements.count, dry.items,
		     dry.count);
	test->dry_given = dry.items[0];
}

bool slurm_dry_run_overrules(const struct job_test *test, enum ctld_stage stage)
{
	if (!test->in.dry_run || test->stages[stage].effect != STAGE_REJECTS) {
		return false;
	}
	/* A time that comes from a QOS or association is set after the partition's tests. */
	if (test->wall_is_derived && test->stages[stage].error == ERROR_INVALID_TIME_LIMIT) {
		return false;
	}
	/* It takes --nodes=0, which only select_nodes refuses. */
	if (stage == STAGE_JOB_COUNTS && test->stages[stage].error == ERROR_INVALID_NODE_COUNT) {
		return false;
	}
	if (is_filtered(test)) {
		return stage <= STAGE_SUBMIT_LIMITS;
	}
	/* Another partition of a list may have passed for this one. */
	if (test->in.is_listed && stage <= STAGE_MEMORY_LIMIT) {
		return false;
	}
	return stage <= STAGE_SUBMIT_LIMITS &&
	       test->stages[stage].error != ERROR_PART_CONFIG_UNAVAILABLE;
}

void slurm_drop_errors(struct report *report, size_t first)
{
	struct check_result *result = &report->result;
	size_t kept = first;

	for (size_t i = first; i < result->finding_count; i++) {
		if (result->findings[i].severity != SEVERITY_ERROR) {
			result->findings[kept++] = result->findings[i];
		}
	}
	result->finding_count = kept;
}

/* sbatch takes some scripts that cannot be started, such as one whose lines end in CR alone. */
static bool is_fault_of_file(const struct finding *finding)
{
	return finding_is(finding, RULE_CRLF) || finding_is(finding, RULE_NO_INTERPRETER) ||
	       finding_is(finding, RULE_BYTE_ORDER_MARK) || finding_is(finding, RULE_NUL_BYTE) ||
	       finding_is(finding, RULE_MISSING_FILE);
}

bool slurm_withdraw_refusal(const struct script *script, const struct check_result *before)
{
	struct check_result *result = &script->report->result;
	enum verdict verdict = before->verdict;

	if (!script->input->imposed.accepted || result->verdict != VERDICT_REFUSED ||
	    verdict == VERDICT_REFUSED) {
		return false;
	}
	for (size_t i = before->finding_count; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR && is_fault_of_file(finding)) {
			return false;
		}
		if (finding_is(finding, RULE_UNREADABLE) && verdict < VERDICT_UNKNOWN) {
			verdict = VERDICT_UNKNOWN;
		}
	}
	if (before->finding_count < result->finding_count) {
		slurm_drop_errors(script->report, before->finding_count);
	}
	result->verdict = verdict;
	return true;
}
