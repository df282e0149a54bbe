/*
 * The job is tested as on a live cluster, but on assumed nodes: what fails on generous ones cannot
 * run, and what fails on mean ones is in doubt.
 */
#include "adapter/slurm/ctld/published.h"

#include "adapter/slurm/ctld/test_partition.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/published.h"

#include <string.h>

/* A job in one queue, or with a NULL queue, on the nodes that are listed in none. */
struct candidate {
	const struct sbatch_job *job;
	const struct queue *queue;
	unsigned unpublished; /* the figures that any of its kinds of node lacks */
	bool has_nodes, has_threads;
	bool takes_all_memory; /* if it asks for none, and the default is unpublished */
	struct partition_result best;
};

static const char *name_of(const struct candidate *candidate)
{
	return candidate->queue ? candidate->queue->name : NULL;
}

static bool fails(const struct candidate *candidate)
{
	return candidate->best.result.verdict > VERDICT_UNKNOWN;
}

static struct inventory *assumed_nodes(const struct candidate *candidate, const char *queue_name,
				       unsigned generous)
{
	const struct sbatch_job *job = candidate->job;
	const struct inventory *real = job->facts->inventory;
	struct inventory *inventory = arena_alloc(job->arena, sizeof *inventory);
	const struct demand *demand = &job->demand;
struct node_wishes wishes = {.sockets = demand->sockets, .cores_per_socket = demand->cores_per_socket, .threads_per_core = demand->threads_per_core, .tasks_per_socket = demand->tasks_per_socket};

	for (size_t i = 0; i < demand->gres_count; i++) {
wishes.gpu_type = text_or(wishes.gpu_type, demand->devices[i].type);
}
for (size_t i = 0; i < job->constraint.count; i++) { words_add(&wishes.features, job->arena, job->constraint.terms[i].name);
	}
	for (size_t i = 0; i < real->kind_count; i++) {
		struct node_kind *kind = arena_alloc(job->arena, sizeof *kind);

		*kind = kind_stand_in(real->kinds[i], generous, &wishes, job->arena);
		kind->index = i;
		kind->queues = (struct words){0};
		if (kind_in_queue(real->kinds[i], name_of(candidate))) {
			words_add(&kind->queues, job->arena, queue_name);
		}
		*ARENA_PUSH(job->arena, inventory->kinds, inventory->kind_count) = kind;
	}
	return inventory;
}

/* SELECTION is a value of SelectTypeParameters, which no site publishes. */
static struct settings *assumed_settings(const struct sbatch_job *job, const char *selection)
{
	struct settings *settings = arena_copy(job->arena, job->facts->settings, sizeof *settings);

	settings->keeps_accounts = false;
	settings->native = (struct native){0};
	native_add(&settings->native, job->arena, "SelectTypeParameters", selection);
	if (settings->charges_largest) {
		native_add(&settings->native, job->arena, "PriorityFlags", "MAX_TRES");
	}
	return settings;
}

static bool lacks(const struct candidate *candidate, enum node_attribute figure)
{
	return candidate->unpublished & ATTRIBUTE_BIT(figure);
}

/* Whether it takes all of nodes whose size is unpublished. */
static bool hides_share(const struct candidate *candidate)
{
	return (candidate->job->demand.whole_nodes ||
		(candidate->queue && candidate->queue->whole_nodes)) &&
	       (lacks(candidate, ATTRIBUTE_CPUS) || lacks(candidate, ATTRIBUTE_GPUS));
}

static bool hides_memory(const struct candidate *candidate)
{
	struct memory memory = candidate->job->request->memory;

	memory = memory.per || !candidate->queue ? memory : candidate->queue->default_memory;
	memory = memory.per ? memory : candidate->job->facts->settings->default_memory;
	return !memory.per || (!memory.bytes && lacks(candidate, ATTRIBUTE_MEMORY));
}

/* Where it cannot be told how much a job takes, it is held only to the least that it could. */
static struct partition_result test_assuming(const struct candidate *candidate, unsigned generous,
					     const char *selection)
{
	struct arena *arena = candidate->job->arena;
	struct sbatch_job *job = arena_copy(arena, candidate->job, sizeof *job);
	struct request *request = arena_copy(arena, job->request, sizeof *request);
	struct facts *facts = arena_copy(arena, job->facts, sizeof *facts);
	struct queue *queue = arena_alloc(arena, sizeof *queue);

	*queue = candidate->queue ? *candidate->queue : (struct queue){.name = ""};
	if (hides_share(candidate)) {
		job->demand.whole_nodes = queue->whole_nodes = false;
	}
	if (hides_memory(candidate)) {
		request->memory =
			(struct memory){MEMORY_PER_NODE, candidate->takes_all_memory ? 0 : MIB};
	}
	facts->settings = assumed_settings(job, selection);
	facts->inventory =
		candidate->has_nodes ? assumed_nodes(candidate, queue->name, generous) : NULL;
	job->facts = facts;
	job->request = request;
	return slurm_test_partition(job, queue);
}

static bool fits(const void *candidate, unsigned generous)
{
	return !test_assuming(candidate, generous, "CR_CPU_Memory").fits_no_node;
}

static void report_doubts(const struct candidate *candidate)
{
	const struct sbatch_job *job = candidate->job;
	const struct queue *queue = candidate->queue;
	struct report *report = job->script->report;
	const char *where =
		queue ? arena_printf(job->arena, "partition %s", queue->name) : "this site";

	if (candidate->has_nodes) {
		assume_report_figures(report, candidate->unpublished, where, fits, candidate);
	} else {
		report_unpublished(report, FIELD_QUEUE,
				   arena_printf(job->arena, "the hardware of %s", where));
	}
	if (job->request->wall_s &&
	    (!queue || (queue->max_wall_s.kind == LIMIT_UNKNOWN &&
			!tres_limits_find(queue->bounds, SCOPE_JOB, RESOURCE_WALL)))) {
		report_unpublished(report, FIELD_TIME,
				   arena_printf(job->arena, "the time limit of %s", where));
	}
}

static bool weighs(const struct queue *queue, const char *prefix)
{
	for (size_t i = 0; i < queue->weight_count; i++) {
		if (text_after(queue->weights[i].resource, prefix) &&
		    queue->weights[i].per_unit > 0) {
			return true;
		}
	}
	return false;
}

static struct cost published_cost(const struct candidate *candidate)
{
	const struct queue *queue = candidate->queue;
	struct cost cost = candidate->best.result.cost;
	bool open_memory = queue && hides_memory(candidate) && weighs(queue, RESOURCE_MEMORY);

	if (!queue || !queue->weight_count || candidate->best.wall_is_derived ||
	    hides_share(candidate) || (open_memory && lacks(candidate, ATTRIBUTE_MEMORY)) ||
	    (candidate->job->demand.gres_count && lacks(candidate, ATTRIBUTE_GPU_TYPE) &&
	     weighs(queue, RESOURCE_GPU ":"))) {
		return (struct cost){0};
	}
	if (cost.known && candidate->has_threads) { /* the site may give out whole cores */
		struct cost by_core =
			test_assuming(candidate, EVERY_FIGURE, "CR_Core_Memory").result.cost;

		cost_widen(&cost, by_core.known ? by_core : cost);
	}
	if (cost.known && open_memory) {
		struct candidate greedy = *candidate;

		greedy.takes_all_memory = true;
		struct cost most =
			test_assuming(&greedy, EVERY_FIGURE, "CR_Core_Memory").result.cost;

		most.basis = arena_printf(candidate->job->arena,
					  "%s, or more for memory, whose default is unpublished",
					  cost.basis);
		cost_widen(&cost, most);
	}
	return cost;
}

static struct candidate candidate_in(const struct sbatch_job *job, const struct queue *queue)
{
	const struct inventory *inventory = job->facts->inventory;
	struct candidate candidate = {.job = job, .queue = queue};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name_of(&candidate))) {
			candidate.has_nodes = true;
			candidate.has_threads = candidate.has_threads || kind->threads_per_core > 1;
			candidate.unpublished |= kind_unpublished(kind);
		}
	}
	candidate.best = test_assuming(&candidate, EVERY_FIGURE, "CR_CPU_Memory");
	candidate.best.result.cost = published_cost(&candidate);
	candidate.best.result.queue = name_of(&candidate);
	return candidate;
}

struct candidates {
	struct candidate *items;
	size_t count;
	bool by_guess; /* the job names no partition, and the default is unpublished */
	bool unlisted; /* it names one that the site may have, but does not publish */
};

static void add_candidate(struct candidates *candidates, struct candidate candidate)
{
	*ARENA_PUSH(candidate.job->arena, candidates->items, candidates->count) = candidate;
}

/* Where the site moves jobs on from QUEUE, it is the queues that take this one that count. */
static void add_queue(struct candidates *candidates, const struct sbatch_job *job,
		      const struct queue *queue)
{
	struct candidate own = candidate_in(job, queue);
	size_t before = candidates->count;
	bool moves = !fails(&own) && job->demand.gres_count;
	struct candidate nearest = own;

	for (size_t i = 0; moves && i < queue->moves_to.count; i++) {
		struct candidate moved =
			candidate_in(job, queue_find(job->facts->queues, queue->moves_to.items[i]));

		moved.best.result.queue = queue->name;
		if (!fails(&moved)) {
			add_candidate(candidates, moved);
		} else if (!moved.best.fits_no_node &&
			   (nearest.queue == queue ||
			    assume_is_better(&moved.best.result, &nearest.best.result))) {
			nearest = moved;
		}
	}
	if (candidates->count == before) {
		add_candidate(candidates, nearest);
	}
}

static bool is_near_miss(const struct sbatch_job *job, const char *name)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = {0};

	for (size_t i = 0; i < queues->count; i++) {
		words_add(&names, job->arena, queues->items[i].name);
	}
	const char *nearest = words_nearest(names, name);

	/* "gpu" is no slip for "gpu-preempt". */
	return nearest && strlen(nearest) <= strlen(name) + 2;
}

static struct candidates find_candidates(const struct sbatch_job *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = words_split(job->arena, job->request->queue, ",");
	struct candidates candidates = {0};

	if (!queues || !queues->count) {
		add_candidate(&candidates, candidate_in(job, NULL));
	} else if (!names.count && queue_find(queues, NULL)) {
		add_queue(&candidates, job, queue_find(queues, NULL));
	} else if (!names.count) {
		struct candidate outside = candidate_in(job, NULL);

		candidates.by_guess = true;
		for (size_t i = 0; i < queues->count; i++) {
			add_candidate(&candidates, candidate_in(job, &queues->items[i]));
		}
		if (outside.has_nodes) {
			add_candidate(&candidates, outside);
		}
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		bool lists_any = queues && queues->count;

		if (lists_any && queue_find(queues, name)) {
			add_queue(&candidates, job, queue_find(queues, name));
		} else if (lists_any &&
			   (!job->facts->settings->has_other_queues || is_near_miss(job, name))) {
			slurm_report_unknown_queue(job, name);
			return (struct candidates){0};
		} else {
			report_unpublished(job->script->report, FIELD_QUEUE,
					   arena_printf(job->arena, "partition %s", name));
			candidates.unlisted = candidates.unlisted || lists_any;
		}
	}
	return candidates;
}

/* With the default unknown, only what holds for every partition can be said. */
static struct check_result weigh_guesses(struct report *report, struct candidates candidates)
{
	struct check_result best = candidates.items->best.result;

	for (size_t i = 1; i < candidates.count; i++) {
		const struct check_result *other = &candidates.items[i].best.result;

		best = assume_is_better(other, &best) ? *other : best;
	}
	if (best.verdict <= VERDICT_UNKNOWN) {
		report_unpublished(report, FIELD_QUEUE, "which partition is the default");
		return (struct check_result){.verdict = VERDICT_UNKNOWN};
	}
	assume_preface_errors(&best, "No published partition takes it.", report->arena);
	for (size_t i = 0; i < best.finding_count; i++) {
		if (best.findings[i].severity == SEVERITY_ERROR) {
			report_adopt(report, &best.findings[i]);
		}
	}
	return (struct check_result){.verdict = VERDICT_NEVER_STARTS};
}

/* Where the job can run in another partition, an error in this one is only worth a note. */
static void adopt_findings(struct report *report, const struct candidate *candidate, bool has_other)
{
	const struct check_result *own = &candidate->best.result;

	for (size_t i = 0; i < own->finding_count; i++) {
		const struct finding *finding = &own->findings[i];

		if (!has_other) {
			report_adopt(report, finding);
		} else if (finding->severity == SEVERITY_ERROR) {
			report_add(report, RULE_UNUSABLE_QUEUE, FIELD_QUEUE,
				   "It cannot start in partition %s. %s", name_of(candidate),
				   finding->message);
		}
	}
}

struct check_result slurm_check_published(const struct sbatch_job *job)
{
	struct report *report = job->script->report;
	struct candidates candidates = find_candidates(job);
	struct check_result sum = {.verdict = VERDICT_UNKNOWN};
	bool passes = false;

	if (candidates.by_guess) {
		return weigh_guesses(report, candidates);
	}
	for (size_t i = 0; i < candidates.count; i++) {
		const struct candidate *candidate = &candidates.items[i];

		if (!passes && (i == 0 || !fails(candidate))) {
			sum = candidate->best.result;
		} else if (!fails(candidate)) {
			cost_widen(&sum.cost, candidate->best.result.cost);
		}
		passes = passes || !fails(candidate);
	}
	passes = passes || candidates.unlisted;
	for (size_t i = 0; i < candidates.count; i++) {
		const struct candidate *candidate = &candidates.items[i];

		adopt_findings(report, candidate, passes && fails(candidate));
		if (!fails(candidate) && !job->malformed) {
			report_doubts(candidate);
		}
	}
	sum.cost.known = sum.cost.known && !candidates.unlisted;
	sum.verdict = passes ? VERDICT_UNKNOWN : VERDICT_NEVER_STARTS;
	return sum;
}

/* Whether the queue NAME has nodes, and FIGURE is published of them all. */
static bool queue_lists(const struct inventory *inventory, const char *name,
			enum node_attribute figure)
{
	bool has_nodes = false;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name) && kind_unpublished(kind) & ATTRIBUTE_BIT(figure)) {
			return false;
		}
		has_nodes = has_nodes || kind_in_queue(kind, name);
	}
	return has_nodes;
}

/* Those that it names, or the default; any, if that is unpublished; or NULL, if none is. */
static struct words possible_queues(const struct sbatch_job *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = {0};

	if (!queues || !queues->count) {
		words_add(&names, job->arena, NULL);
		return names;
	}
	if (job->request->queue) {
		return words_split(job->arena, job->request->queue, ",");
	}
	const struct queue *usual = queue_find(queues, NULL);

	for (size_t i = 0; i < queues->count; i++) {
		if (!usual || usual == &queues->items[i]) {
			words_add(&names, job->arena, queues->items[i].name);
		}
	}
	return names;
}

bool slurm_lists_all(const struct sbatch_job *job, enum node_attribute figure)
{
	const struct inventory *inventory = job->facts->inventory;

	if (!facts_published(job->facts) || !inventory) {
		return inventory != NULL;
	}
	struct words names = possible_queues(job);

	for (size_t i = 0; i < names.count; i++) {
		if (!queue_lists(inventory, names.items[i], figure)) {
			return false;
		}
	}
	return true;
}
