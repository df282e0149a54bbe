#include "adapter/slurm/ctld/trial.h"

#include "base/text.h"

bool trial_fails(const struct trial *trial)
{
	return trial->denied || trial->over_queue || trial->over_totals || trial->over_policy ||
	       trial->misfit || trial->stuck;
}

const char *slurm_queue_phrase(const struct trial *trial)
{
	const char *name = trial->terms.queue->name;

	return *name ? arena_printf(trial->job->arena, "partition %s", name) : "this site";
}

static void add_allocation(struct allocation *sum, const struct allocation *more)
{
	sum->nodes = amount_add(sum->nodes, more->nodes);
	sum->cpus = amount_add(sum->cpus, more->cpus);
	sum->mem_bytes = amount_add(sum->mem_bytes, more->mem_bytes);
	sum->billing = amount_add(sum->billing, more->billing);
	for (size_t i = 0; i < more->holding_count; i++) {
		allocation_hold(sum, more->holdings[i].name, more->holdings[i].type,
				more->holdings[i].count);
	}
}

/* Limits see a GPU of no stated type as just that, whatever it turns out to be and to cost. */
static struct allocation as_tested(const struct trial *trial, const struct allocation *given)
{
	const struct demand *demand = &trial->demand;
	struct allocation tested = *given;

	for (size_t i = 0; !demand->whole_nodes && i < demand->device_count; i++) {
		for (size_t h = 0; !demand->devices[i].type && h < tested.holding_count; h++) {
			if (text_equal(tested.holdings[h].name, demand->devices[i].name)) {
				tested.holdings[h].type = NULL;
			}
		}
	}
	tested.billing = tariff_rate(&trial->tariff, &tested);
	return tested;
}

/* The time that counts against limits when the job is about to start. */
static int64_t counted_wall_s(const struct trial *trial, const struct binding *binding)
{
	bool of_time = text_equal(binding->bound.resource, RESOURCE_WALL);
	int64_t wall_s = trial->wall_s;

	if (of_time && trial->wall_is_derived) {
		wall_s = min64(wall_s, binding->bound.value);
	} else if (!of_time && trial->job->least_wall_s) {
		wall_s = min64(wall_s, trial->job->least_wall_s);
	} else if (!of_time && trial->wall_is_open) {
		wall_s = INT64_MAX;
	}
	return slurm_counted_wall_s(trial->terms.qos, wall_s);
}

static bool counts_against(const struct trial *trial, const struct binding *binding)
{
	if (binding->qos) {
		return binding->qos == trial->terms.qos || binding->qos == trial->terms.queue_qos;
	}
	for (size_t i = 0; i < trial->bindings.count; i++) {
		if (text_equal(trial->bindings.items[i].bound.source, binding->bound.source)) {
			return true;
		}
	}
	return false;
}

static struct breach test_start(const struct trial *trial, const struct binding *binding,
				const struct allocation *tested)
{
	const struct qos *qos = trial->terms.qos;
	struct claim claim = {
		.allocation = tested,
		.wall_s = counted_wall_s(trial, binding),
		.jobs = trial->job->array_tasks,
		.alone = qos && qos->usage_factor == 0 &&
			 binding->bound.scope >= SCOPE_JOB_MINUTES &&
			 !binding_ignores_size(binding),
		.prepaid = slurm_setting_has(trial->job->facts, "AccountingStorageEnforce", "safe"),
	};

	for (size_t i = 0;
	     trial->company && scope_is_shared(binding->bound.scope) && i < trial->company->count;
	     i++) {
		const struct trial *earlier = trial->company->trials[i];
		struct claim other = {&earlier->given, counted_wall_s(earlier, binding), .jobs = 1};

		if (counts_against(earlier, binding) &&
		    !text_equal(binding->bound.resource, RESOURCE_WALL)) {
			claim.besides =
				amount_add(claim.besides, binding_test(binding, &other).asked);
		}
	}
	return binding_test(binding, &claim);
}

static struct breach test_refusal(const struct trial *trial, const struct binding *binding,
				  struct claim claim)
{
	const char *resource = binding->bound.resource;

	claim.alone = claim.prepaid = true;
	if (text_equal(resource, RESOURCE_QUEUED) ||
	    (slurm_denies_on_limit(&trial->terms) && binding->at_submission &&
	     !text_equal(resource, RESOURCE_RUNNING))) {
		return binding_test(binding, &claim);
	}
	return (struct breach){WITHIN, 0, 0};
}

void slurm_try_together(const struct company *company, struct report *report)
{
	for (size_t i = 0; i < company->count; i++) {
		const struct trial *trial = company->trials[i];
		struct allocation sum = {0};
		struct claim claim = {&sum, .wall_s = company->trials[0]->wall_s};

		for (size_t k = 0; k < company->count; k++) {
			if (company->trials[k]->terms.member == trial->terms.member) {
				add_allocation(&sum, &company->trials[k]->asked);
				claim.jobs++;
			}
		}
		for (size_t k = 0;
		     claim.jobs > 1 && !trial->over_policy && k < trial->bindings.count; k++) {
			struct breach breach =
				test_refusal(trial, &trial->bindings.items[k], claim);

			if (breach.kind == BREACHED) {
				binding_report(report, &trial->bindings.items[k], breach);
				report_raise(report, VERDICT_REFUSED);
			}
		}
	}
}

/* A limit on nodes also narrows the choice of them. */
static void cap_nodes(struct trial *trial, const struct bound *bound)
{
	struct demand *demand = &trial->demand;

	if (text_equal(bound->resource, RESOURCE_NODE) && bound->scope <= SCOPE_GROUP &&
	    bound->scope != SCOPE_JOB_LEAST && bound->scope != SCOPE_NODE) {
		trial->over_nodes = trial->over_nodes || demand->min_nodes > bound->value;
		demand->max_nodes =
			max64(min64(demand->max_nodes, bound->value), demand->min_nodes);
	}
}

/* Tests what Slurm does before it looks at nodes, and marks the limits that are done with. */
static void test_submission(struct trial *trial, bool *reported)
{
	struct allocation asked = trial->asked;
	struct tariff tariff = trial->tariff;
	struct claim claim = {
		.allocation = &asked, .wall_s = trial->wall_s, .jobs = trial->job->array_tasks};

	/* A list is billed by its first partition until the job starts. */
	tariff.weights = trial->first_queue->weights;
	tariff.weight_count = trial->first_queue->weight_count;
	asked.billing = tariff_rate(&tariff, &asked);
	for (size_t i = 0; i < trial->bindings.count; i++) {
		const struct binding *binding = &trial->bindings.items[i];
		struct breach breach = test_refusal(trial, binding, claim);

		trial->over_policy = trial->over_policy || breach.kind == BREACHED;
		if (breach.kind != BREACHED && binding_ignores_size(binding)) {
			breach = test_start(trial, binding, &trial->asked);
			trial->parked = trial->parked || breach.kind == BREACHED ||
					breach.kind == MUST_WAIT;
		}
		cap_nodes(trial, &binding->bound);
		reported[i] = breach.kind == BREACHED || binding_ignores_size(binding);
		if (reported[i]) {
			binding_report(&trial->report, binding, breach);
			trial->stuck = trial->stuck || breach.kind == BREACHED;
		}
	}
}

static bool breaches(const struct trial *trial, const struct allocation *given)
{
	struct allocation tested = as_tested(trial, given);

	for (size_t i = 0; i < trial->bindings.count; i++) {
		const struct binding *binding = &trial->bindings.items[i];

		if (!binding_ignores_size(binding) &&
		    test_start(trial, binding, &tested).kind == BREACHED) {
			return true;
		}
	}
	return false;
}

/* A budget is spent at the true rate, which may not be the one that it was tested with. */
static struct breach test_spending(const struct trial *trial, const struct binding *binding,
				   const struct allocation *given)
{
	const struct qos *qos = trial->terms.qos;
	double factor = qos && qos->usage_factor >= 0 ? qos->usage_factor : 1;
	struct claim claim = {.allocation = given,
			      .wall_s = trial->wall_s == INT64_MAX && factor > 0
						? INT64_MAX
						: amount_from_real((double)trial->wall_s * factor),
			      .jobs = trial->job->array_tasks};
	struct breach breach = binding_test(binding, &claim);

	breach.kind = breach.kind == RUNS_OUT || breach.kind == CROWDED ? breach.kind : WITHIN;
	return breach;
}

static void report_limits(struct trial *trial, const struct allocation *given, const bool *reported)
{
	struct allocation tested = as_tested(trial, given);

	for (size_t i = 0; i < trial->bindings.count; i++) {
		const struct binding *binding = &trial->bindings.items[i];
		struct breach breach = test_start(trial, binding, &tested);

		if (reported[i]) {
			continue;
		}
		if (binding->bound.scope == SCOPE_GROUP_MINUTES &&
		    (breach.kind == WITHIN || breach.kind == RUNS_OUT || breach.kind == CROWDED)) {
			breach = test_spending(trial, binding, given);
		}
		binding_report(&trial->report, binding, breach);
		trial->stuck = trial->stuck || breach.kind == BREACHED;
		trial->use_hidden = trial->use_hidden || breach.kind == USE_HIDDEN;
	}
}

static bool would_fit(const struct trial *trial, const struct demand *demand)
{
	const struct sbatch_job *job = trial->job;
	struct placements placements = {0};

	for (size_t i = 0; i < job->constraint.alternatives; i++) {
		placements_survey(&placements, demand,
				  slurm_ground(job, trial->terms.queue, demand, i).pools,
				  &trial->tariff, job->arena);
	}
	return placements.count > 0;
}

/* Whether the job would fit, were its CPUs counted rightly. */
static bool is_miscounted(const struct trial *trial)
{
	struct demand demand = trial->demand;

	demand.miscounts_threads = false;
	return trial->demand.miscounts_threads && demand.device_count && would_fit(trial, &demand);
}

/* Whether it would fit, were its tasks allowed to spread. */
static bool is_cramped(const struct trial *trial)
{
	struct demand demand = trial->demand;

	demand.room_for_tasks = 0;
	return trial->demand.room_for_tasks && would_fit(trial, &demand);
}

static void report_no_nodes(struct trial *trial, const struct ground *ground)
{
	const struct sbatch_job *job = trial->job;
	const struct directive *named = job->part->given[OPT_NODELIST];
	const char *features = job->constraint.count ? job->request->features : NULL;
	const char *where = slurm_queue_phrase(trial);
	struct finding *finding;

	trial->misfit = true;
	if (ground->lacks_required && job->wanted) {
		finding = report_add(&trial->report, RULE_BAD_NODE_LIST, FIELD_NONE,
				     "Not every node of --nodelist is in %s%s.", where,
				     features ? " with the features asked for" : "");
		finding->line = named->line.number;
		finding->fix = "Name the partition that they are in, or leave --nodelist out.";
	} else if (!ground->pools.count || ground->lacks_required) {
		finding = report_add(
			&trial->report, RULE_NO_SUCH_NODE, features ? FIELD_FEATURES : FIELD_QUEUE,
			"%s node%s of %s %s%s.", ground->lacks_required ? "Too few" : "No",
			ground->lacks_required ? "s" : "", where,
			features ? "can meet the constraint " : "is left for the job to use",
			text_or(features, ""));
		finding->fix = features ? "Ask for features that one node has together, or run it "
					  "elsewhere."
					: "Use another partition, or ask for less.";
	} else if (is_miscounted(trial)) {
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
			   "The job fits %s, but with GPUs and memory for each CPU this Slurm "
			   "counts one CPU too few on a node, and finds no room.",
			   where)
			->fix = "Ask for memory with --mem, or for an even --cpus-per-task.";
	} else if (is_cramped(trial)) {
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "With --ntasks-per-gpu this Slurm wants room for %s of %s on each node, "
			   "and %s has too few such nodes.",
			   format_counted(trial->demand.room_for_tasks, "task").text,
			   format_counted(trial->demand.cpus_per_task, "CPU").text, where)
			->fix = "Ask for more nodes with --nodes, or for fewer CPUs.";
	} else if (!job->is_ruled_out) {
		misfit_report(&trial->report, &trial->demand, ground->pools,
			      features ? arena_printf(job->arena, "%s (with %s)", where, features)
				       : where);
	}
}

/* The parts of one job cannot share a node. */
static void make_room_for_company(struct trial *trial, struct ground *ground)
{
	struct placements left = {0};

	for (size_t i = 0; i < ground->pools.count; i++) {
		struct pool *pool = &ground->pools.items[i];

		pool->count = max64(pool->count - trial->company->nodes[pool->offer.kind->index],
				    pool->required);
	}
	placements_survey(&left, &trial->demand, ground->pools, &trial->tariff, trial->job->arena);
	if (!left.count) {
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_NODES,
			   "The parts of a job cannot share nodes, and the earlier ones leave too "
			   "few of partition %s for this one.",
			   trial->terms.queue->name)
			->fix = "Ask for fewer nodes, or use another partition.";
		trial->stuck = true;
	}
}

/* Slurm first tests a part by its request and the CPUs that it would get, and may bill it so. */
static struct allocation as_a_part(const struct trial *trial)
{
	struct demand demand = trial->demand;

	demand.min_nodes = trial->given.nodes;
	demand.cpus = trial->given.cpus;
	return slurm_requested(trial, &demand);
}

/* Surveys every alternative of the constraint, and gives the first that holds the job. */
static struct ground survey(struct trial *trial, struct placements *placements)
{
	const struct sbatch_job *job = trial->job;
	struct ground chosen = {.job = job, .demand = &trial->demand};
	bool placed = false;

	for (size_t i = 0; i < job->constraint.alternatives; i++) {
		struct ground ground = slurm_ground(job, trial->terms.queue, &trial->demand, i);

		if (!ground.lacks_required) {
			placements_survey(placements, &trial->demand, ground.pools, &trial->tariff,
					  job->arena);
		}
		if (!placed && (placements->count || !chosen.pools.count)) {
			chosen = ground;
			placed = placements->count > 0;
		}
	}
	return chosen;
}

/* Faults of Slurm's own, which hold or refuse a job that fits. */
static void report_slips(struct trial *trial, const struct ground *ground)
{
	slurm_follow_search(trial, ground);
	if (slurm_runs_out_of_cores(trial, ground)) {
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
			   "With GPUs and one thread a core, this Slurm sets aside cores only for "
			   "the tasks' own CPUs. The job needs more, and would be held.")
			->fix = "Ask for the CPUs with --cpus-per-task, or use every thread.";
		trial->stuck = true;
	}
	if (trial->given.overdrawn) {
		report_add(&trial->report, RULE_NO_SUCH_NODE, FIELD_MEMORY,
			   "With one task or thread a core on whole nodes, this Slurm counts more "
			   "memory on a node than it has, and never starts the job.")
			->fix = "Ask for memory with --mem.";
		trial->stuck = true;
	}
}

/* CPUs that are added for memory reach every node only for some tasks of an array. */
static void add_later_tasks(const struct trial *trial, const struct ground *ground,
			    struct placements *placements)
{
	struct demand demand = trial->demand;

	if (trial->job->array_tasks > 1 && trial->adds_cpus && demand.tasks_per_node &&
	    demand.memory.per == MEMORY_PER_CPU) {
		demand.cpus_per_node = amount_multiply(demand.tasks_per_node, demand.cpus_per_task);
		placements_survey(placements, &demand, ground->pools, &trial->tariff,
				  trial->job->arena);
	}
}

/*
 * Slurm tests the limits against the nodes that it has picked, and tries no others if they
 * fail. So where placements differ, the one that it picks on an idle cluster decides.
 */
static void judge_placements(struct trial *trial, struct ground *ground,
			     struct placements placements, const bool *reported)
{
	struct arena *arena = trial->job->arena;
	struct placements startable = {0}, picked = {0};
	struct filling filling = {0};

	if ((placements.count > 1 || trial->company) && slurm_place_on_idle(ground, &filling)) {
		placements_add(&picked, &filling, &trial->tariff);
		placements_add(&placements, &filling, &trial->tariff);
	}
	trial->given = *(picked.count ? picked.items : placements.items);
	for (size_t i = 1; !picked.count && i < placements.count; i++) {
		if (breaches(trial, &trial->given) && !breaches(trial, &placements.items[i])) {
			trial->given = placements.items[i];
		}
	}

	struct allocation part = as_a_part(trial);

	report_limits(trial, trial->company && breaches(trial, &part) ? &part : &trial->given,
		      reported);
	for (size_t i = 0; i < placements.count; i++) {
		if (trial->stuck || !breaches(trial, &placements.items[i])) {
			*ARENA_PUSH(arena, startable.items, startable.count) = placements.items[i];
		}
	}
	report_slips(trial, ground);
	add_later_tasks(trial, ground, &startable);
	trial->report.judgement.fragile = slurm_is_fragile(trial, ground, placements) ||
					  (trial->company && startable.count < placements.count);
	if (trial->company) {
		*ARENA_PUSH(arena, startable.items, startable.count) = part;
		if (trial->asked.nodes < part.nodes) { /* it may be billed for the fewest */
			*ARENA_PUSH(arena, startable.items, startable.count) = trial->asked;
		}
		make_room_for_company(trial, ground);
		for (size_t i = 0; !trial_fails(trial) && i < filling.lot_count; i++) {
			trial->company->nodes[filling.lots[i].offer.kind->index] +=
				filling.lots[i].count;
		}
	}
	slurm_price(trial, startable);
	slurm_warn(trial, ground, &trial->given);
}

static void judge_start(struct trial *trial, const struct ground *ground)
{
	struct judgement *judgement = &trial->report.judgement;
	const struct queue *queue = trial->terms.queue;

	if (!queue->starts_jobs) {
		report_wait(&trial->report, FIELD_QUEUE,
			    "Partition %s is down: it takes jobs, and starts none until it is up "
			    "again.",
			    queue->name)
			->severity = SEVERITY_WARNING;
	}
	if (judgement->start != START_WAITS && !trial->job->script->proposal->skips_start) {
		slurm_judge_start(ground, trial->wall_s, &trial->report);
	}
	if (trial->use_hidden && judgement->start == START_FITS_NOW) {
		judgement->start = START_UNKNOWN;
	}
}

/* Slurm wants a node of the right shape, and all that are named, before it counts nodes. */
static bool has_shape(const struct ground *ground)
{
	bool by_name = ground->job->wanted != NULL, any = false;

	for (size_t i = 0; i < ground->pools.count; i++) {
		const struct pool *pool = &ground->pools.items[i];
		bool fits = pool->offer.kind->cpus >= ground->demand->cpus_per_node &&
			    pool->offer.kind->mem_bytes >= ground->demand->memory.bytes;

		if (by_name && pool->required && !fits) {
			return false;
		}
		any = any || fits;
	}
	return any && !(by_name && ground->lacks_required);
}

static void open_report(struct trial *trial)
{
	trial->report = report_new(trial->job->arena);
	trial->report.request = trial->job->request;
	trial->report.part = trial->job->part->index;
	if (trial->whole_by) {
		report_add(&trial->report, RULE_WHOLE_NODES, FIELD_QUEUE,
			   "Partition %s gives whole nodes, and a job that lists it takes whole "
			   "nodes in partition %s too.",
			   trial->whole_by->name, trial->terms.queue->name)
			->fix = "Name one partition.";
	}
}

void slurm_try(struct trial *trial)
{
	const struct sbatch_job *job = trial->job;
	struct placements placements = {0};

	open_report(trial);

	if (trial->identified) {
		trial->bindings = slurm_bindings(&trial->terms, job->arena);
	}
	if (trial->bindings.hidden_account) {
		report_unreadable(&trial->report,
				  arena_printf(job->arena, "the limits of account %s",
					       trial->bindings.hidden_account));
	}
	if (trial->bindings.unread) {
		report_unreadable(&trial->report, trial->bindings.unread);
	}
	bool *reported = arena_alloc(job->arena, trial->bindings.count + 1);

	slurm_enter_queue(trial);
	test_submission(trial, reported);
	if (job->malformed || !job->facts->inventory || !job->facts->settings) {
		report_limits(trial, &trial->asked, reported);
		slurm_price(trial, placements);
		return;
	}
	struct ground ground = survey(trial, &placements);

	if (placements.count) {
		judge_placements(trial, &ground, placements, reported);
	} else {
		report_no_nodes(trial, &ground);
		report_limits(trial, &trial->asked, reported);
		slurm_price(trial, placements);
	}
	trial->has_shape = has_shape(&ground);
	trial->parked = trial->parked || (trial->over_nodes && trial->has_shape);
	trial->over_queue = trial->over_queue || (ground.lacks_required && job->wanted &&
						  slurm_enforces_queue_limits(job->facts));
	if (!trial_fails(trial) && !facts_published(job->facts)) {
		judge_start(trial, &ground);
	}
}
