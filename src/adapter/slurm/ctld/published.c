/*
 * A job judged by a site's published figures alone. It is tried as on a live cluster, but on
 * stand-ins: what fails on generous ones cannot run, and what fails on mean ones is in doubt.
 */
#include "check/published.h"

#include "adapter/slurm/ctld/trial.h"
#include "base/text.h"

#include <string.h>

/* A job in one queue, or with a NULL queue, on the nodes that are listed in none. */
struct hearing {
	const struct sbatch_job *job;
	const struct queue *queue;
	unsigned unpublished; /* the figures that any of its kinds of node lacks */
	bool has_nodes, has_threads;
	bool takes_all_memory; /* if it asks for none, and the default is unpublished */
	struct trial *trial;   /* on generous stand-ins */
};

static const char *name_of(const struct hearing *hearing)
{
	return hearing->queue ? hearing->queue->name : NULL;
}

static struct inventory *stand_in_nodes(const struct hearing *hearing, const char *queue_name,
					unsigned generous)
{
	const struct sbatch_job *job = hearing->job;
	const struct inventory *real = job->facts->inventory;
	struct inventory *inventory = arena_alloc(job->arena, sizeof *inventory);
	struct words features = {0};

	for (size_t i = 0; i < job->constraint.count; i++) {
		words_add(&features, job->arena, job->constraint.terms[i].name);
	}
	for (size_t i = 0; i < real->kind_count; i++) {
		struct node_kind *kind = arena_alloc(job->arena, sizeof *kind);

		*kind = kind_stand_in(real->kinds[i], generous, &job->demand, features, job->arena);
		kind->index = i;
		kind->queues = (struct words){0};
		if (kind_in_queue(real->kinds[i], name_of(hearing))) {
			words_add(&kind->queues, job->arena, queue_name);
		}
		*ARENA_PUSH(job->arena, inventory->kinds, inventory->kind_count) = kind;
	}
	return inventory;
}

/* SELECTION is a value of SelectTypeParameters, which no site publishes. */
static struct settings *stand_in_settings(const struct sbatch_job *job, const char *selection)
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

static bool lacks(const struct hearing *hearing, enum figure figure)
{
	return hearing->unpublished & FIGURE_BIT(figure);
}

/* Whether it takes all of nodes whose size is unpublished. */
static bool hides_share(const struct hearing *hearing)
{
	return (hearing->job->demand.whole_nodes ||
		(hearing->queue && hearing->queue->whole_nodes)) &&
	       (lacks(hearing, FIGURE_CPUS) || lacks(hearing, FIGURE_GPUS));
}

static bool hides_memory(const struct hearing *hearing)
{
	struct memory memory = hearing->job->request->memory;

	memory = memory.per || !hearing->queue ? memory : hearing->queue->default_memory;
	memory = memory.per ? memory : hearing->job->facts->settings->default_memory;
	return !memory.per || (!memory.bytes && lacks(hearing, FIGURE_MEMORY));
}

/* Where it cannot be told how much a job takes, it is held only to the least that it could. */
static struct trial *try_on_stand_ins(const struct hearing *hearing, unsigned generous,
				      const char *selection)
{
	struct arena *arena = hearing->job->arena;
	struct sbatch_job *job = arena_copy(arena, hearing->job, sizeof *job);
	struct request *request = arena_copy(arena, job->request, sizeof *request);
	struct facts *facts = arena_copy(arena, job->facts, sizeof *facts);
	struct queue *queue = arena_alloc(arena, sizeof *queue);
	struct trial *trial = arena_alloc(arena, sizeof *trial);

	*queue = hearing->queue ? *hearing->queue : (struct queue){.name = ""};
	if (hides_share(hearing)) {
		job->demand.whole_nodes = queue->whole_nodes = false;
	}
	if (hides_memory(hearing)) {
		request->memory =
			(struct memory){MEMORY_PER_NODE, hearing->takes_all_memory ? 0 : MIB};
	}
	facts->settings = stand_in_settings(job, selection);
	facts->inventory =
		hearing->has_nodes ? stand_in_nodes(hearing, queue->name, generous) : NULL;
	job->facts = facts;
	job->request = request;
	*trial = (struct trial){job, slurm_terms(facts, queue, NULL, NULL), queue,
				.identified = true};
	slurm_try(trial);
	return trial;
}

static bool fits(const struct hearing *hearing, unsigned generous)
{
	return !try_on_stand_ins(hearing, generous, "CR_CPU_Memory")->misfit;
}

/* The figures that decide whether the job fits. */
static struct words doubtful_figures(const struct hearing *hearing)
{
	struct words needed = {0}, enough = {0};

	if (!hearing->unpublished || fits(hearing, 0)) {
		return needed;
	}
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		if (lacks(hearing, figure) && !fits(hearing, EVERY_FIGURE & ~FIGURE_BIT(figure))) {
			words_add(&needed, hearing->job->arena, figure_name(figure));
		}
		if (lacks(hearing, figure) && fits(hearing, FIGURE_BIT(figure))) {
			words_add(&enough, hearing->job->arena, figure_name(figure));
		}
	}
	if (!needed.count && !enough.count) {
		words_add(&needed, hearing->job->arena, "all the figures");
	}
	return needed.count ? needed : enough;
}

static void report_doubts(const struct hearing *hearing)
{
	const struct sbatch_job *job = hearing->job;
	struct report *report = job->script->report;
	const char *where = slurm_queue_phrase(hearing->trial);
	struct words figures = hearing->has_nodes ? doubtful_figures(hearing) : (struct words){0};
	const struct queue *queue = hearing->trial->terms.queue;

	if (!hearing->has_nodes) {
		report_unpublished(report, FIELD_QUEUE,
				   arena_printf(job->arena, "the hardware of %s", where));
	} else if (figures.count) {
		report_unpublished(report, FIELD_NONE,
				   arena_printf(job->arena, "%s of the nodes of %s",
						words_phrase(job->arena, figures, "or"), where));
	}
	if (job->request->wall_s && queue->max_wall_s.kind == LIMIT_UNKNOWN &&
	    !bounds_find(queue->bounds, SCOPE_JOB, RESOURCE_WALL)) {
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

static struct cost published_cost(const struct hearing *hearing)
{
	const struct trial *trial = hearing->trial;
	const struct queue *queue = trial->terms.queue;
	struct cost cost = trial->report.judgement.cost;
	bool open_memory = hides_memory(hearing) && weighs(queue, RESOURCE_MEMORY);

	if (!queue->weight_count || trial->wall_is_derived || hides_share(hearing) ||
	    (open_memory && lacks(hearing, FIGURE_MEMORY)) ||
	    (trial->demand.device_count && lacks(hearing, FIGURE_GPU_TYPE) &&
	     weighs(queue, RESOURCE_GPU ":"))) {
		return (struct cost){0};
	}
	if (cost.known && hearing->has_threads) { /* the site may give out whole cores */
		struct cost by_core = try_on_stand_ins(hearing, EVERY_FIGURE, "CR_Core_Memory")
					      ->report.judgement.cost;

		cost_widen(&cost, by_core.known ? by_core : cost);
	}
	if (cost.known && open_memory) {
		struct hearing greedy = *hearing;

		greedy.takes_all_memory = true;
		struct cost most = try_on_stand_ins(&greedy, EVERY_FIGURE, "CR_Core_Memory")
					   ->report.judgement.cost;

		most.basis = arena_printf(trial->job->arena,
					  "%s, or more for memory, whose default is unpublished",
					  cost.basis);
		cost_widen(&cost, most);
	}
	return cost;
}

static struct hearing hear(const struct sbatch_job *job, const struct queue *queue)
{
	const struct inventory *inventory = job->facts->inventory;
	struct hearing hearing = {.job = job, .queue = queue};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name_of(&hearing))) {
			hearing.has_nodes = true;
			hearing.has_threads = hearing.has_threads || kind->threads_per_core > 1;
			hearing.unpublished |= kind_unpublished(kind);
		}
	}
	hearing.trial = try_on_stand_ins(&hearing, EVERY_FIGURE, "CR_CPU_Memory");
	hearing.trial->report.judgement.cost = published_cost(&hearing);
	hearing.trial->report.judgement.queue = name_of(&hearing);
	return hearing;
}

struct hearings {
	struct hearing *items;
	size_t count;
	bool by_guess; /* the job names no partition, and the default is unpublished */
	bool unlisted; /* it names one that the site may have, but does not publish */
};

static void add_hearing(struct hearings *hearings, struct hearing hearing)
{
	*ARENA_PUSH(hearing.job->arena, hearings->items, hearings->count) = hearing;
}

/* How far the job is from running there, in faults and their sizes. */
static double shortfall(const struct hearing *hearing)
{
	const struct judgement *judgement = &hearing->trial->report.judgement;
	double sum = 0;

	for (size_t i = 0; i < judgement->finding_count; i++) {
		const struct finding *finding = &judgement->findings[i];
		double met = amount_fraction(finding->excess.allowed, finding->excess.asked);

		sum += finding->severity < SEVERITY_ERROR ? 0 : met > 0 && met < 1 ? 2 - met : 3;
	}
	return sum;
}

/* Where the site moves jobs on from QUEUE, it is the queues that take this one that count. */
static void add_queue(struct hearings *hearings, const struct sbatch_job *job,
		      const struct queue *queue)
{
	struct hearing own = hear(job, queue);
	size_t before = hearings->count;
	bool moves = !trial_fails(own.trial) && job->demand.device_count;
	struct hearing nearest = own;

	for (size_t i = 0; moves && i < queue->moves_to.count; i++) {
		struct hearing moved =
			hear(job, queue_find(job->facts->queues, queue->moves_to.items[i]));

		moved.trial->report.judgement.queue = queue->name;
		if (!trial_fails(moved.trial)) {
			add_hearing(hearings, moved);
		} else if (!moved.trial->misfit &&
			   (nearest.queue == queue || shortfall(&moved) < shortfall(&nearest))) {
			nearest = moved;
		}
	}
	if (hearings->count == before) {
		add_hearing(hearings, nearest);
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

static struct hearings hear_all(const struct sbatch_job *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = words_split(job->arena, job->request->queue, ",");
	struct hearings hearings = {0};

	if (!queues || !queues->count) {
		add_hearing(&hearings, hear(job, NULL));
	} else if (!names.count && queue_find(queues, NULL)) {
		add_queue(&hearings, job, queue_find(queues, NULL));
	} else if (!names.count) {
		struct hearing outside = hear(job, NULL);

		hearings.by_guess = true;
		for (size_t i = 0; i < queues->count; i++) {
			add_hearing(&hearings, hear(job, &queues->items[i]));
		}
		if (outside.has_nodes) {
			add_hearing(&hearings, outside);
		}
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		bool lists_any = queues && queues->count;

		if (lists_any && queue_find(queues, name)) {
			add_queue(&hearings, job, queue_find(queues, name));
		} else if (lists_any &&
			   (!job->facts->settings->has_other_queues || is_near_miss(job, name))) {
			slurm_report_unknown_queue(job, name);
			return (struct hearings){0};
		} else {
			report_unpublished(job->script->report, FIELD_QUEUE,
					   arena_printf(job->arena, "partition %s", name));
			hearings.unlisted = hearings.unlisted || lists_any;
		}
	}
	return hearings;
}

/* With the default unknown, only what holds for every partition can be said. */
static struct judgement weigh_guesses(struct report *report, struct hearings hearings)
{
	const struct hearing *nearest = hearings.items;

	for (size_t i = 0; i < hearings.count; i++) {
		if (!trial_fails(hearings.items[i].trial)) {
			report_unpublished(report, FIELD_QUEUE, "which partition is the default");
			return (struct judgement){.verdict = VERDICT_UNKNOWN,
						  .budget_left_msu = UNKNOWN};
		}
		nearest = shortfall(&hearings.items[i]) < shortfall(nearest) ? &hearings.items[i]
									     : nearest;
	}
	const struct judgement *own = &nearest->trial->report.judgement;

	for (size_t i = 0; i < own->finding_count; i++) {
		struct finding finding = own->findings[i];

		if (finding.severity == SEVERITY_ERROR) {
			finding.message =
				arena_printf(report->arena, "No published partition takes it. %s",
					     finding.message);
			report_adopt(report, &finding);
		}
	}
	return (struct judgement){.verdict = VERDICT_NEVER_STARTS, .budget_left_msu = UNKNOWN};
}

struct judgement slurm_judge_published(const struct sbatch_job *job)
{
	struct report *report = job->script->report;
	struct hearings hearings = hear_all(job);
	struct judgement sum = {.verdict = VERDICT_UNKNOWN, .budget_left_msu = UNKNOWN};
	bool passes = false;

	if (hearings.by_guess) {
		return weigh_guesses(report, hearings);
	}
	for (size_t i = 0; i < hearings.count; i++) {
		const struct trial *trial = hearings.items[i].trial;

		if (!passes && (i == 0 || !trial_fails(trial))) {
			sum = trial->report.judgement;
		} else if (!trial_fails(trial)) {
			cost_widen(&sum.cost, trial->report.judgement.cost);
		}
		passes = passes || !trial_fails(trial);
	}
	passes = passes || hearings.unlisted;
	for (size_t i = 0; i < hearings.count; i++) {
		const struct trial *trial = hearings.items[i].trial;

		slurm_adopt_findings(report, trial, passes && trial_fails(trial));
		if (!trial_fails(trial) && !job->malformed) {
			report_doubts(&hearings.items[i]);
		}
	}
	sum.cost.known = sum.cost.known && !hearings.unlisted;
	sum.verdict = passes ? VERDICT_UNKNOWN : VERDICT_NEVER_STARTS;
	return sum;
}

/* Whether the queue NAME has nodes, and FIGURE is published of them all. */
static bool queue_lists(const struct inventory *inventory, const char *name, enum figure figure)
{
	bool has_nodes = false;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name) && kind_unpublished(kind) & FIGURE_BIT(figure)) {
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

bool slurm_lists_all(const struct sbatch_job *job, enum figure figure)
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
