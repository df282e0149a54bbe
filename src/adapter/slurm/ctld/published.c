/*
 * The job is tested as on a live cluster, but on assumed nodes. If it fails on the largest possible
 * ones, it cannot run; if it fails only on the smallest, the verdict is unknown.
 */
#include "adapter/slurm/ctld/published.h"

#include "adapter/slurm/ctld/job_test.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/published.h"

#include <string.h>

struct partition_result {
	struct check_result result; /* its verdict is past unknown if the job cannot run there */
	bool fits_no_node;
	bool wall_is_derived; /* from limits, since neither job nor partition gives a time */
};

/* A job in one queue, or with a NULL queue, on the nodes that are listed in none. */
struct offline_test {
	const struct sbatch_job *job;
	const struct queue *queue;
	unsigned unpublished; /* the attributes that any of its kinds of node lacks */
	bool has_nodes, has_threads;
	bool takes_all_memory; /* if it asks for none, and the default is unpublished */
	struct partition_result best;
};

static const char *name_of(const struct offline_test *test)
{
	return test->queue ? test->queue->name : NULL;
}

static bool fails(const struct offline_test *test)
{
	return test->best.result.verdict > VERDICT_UNKNOWN;
}

static struct inventory *assumed_nodes(const struct offline_test *test, const char *queue_name,
				       unsigned at_best)
{
	const struct sbatch_job *job = test->job;
	const struct inventory *real = job->facts->inventory;
	struct inventory *inventory = arena_alloc(job->arena, sizeof *inventory);
	const struct job_resources *resources = &job->resources;
	struct node_request request = {.sockets = resources->sockets,
				       .cores_per_socket = resources->cores_per_socket,
				       .threads_per_core = resources->threads_per_core,
				       .tasks_per_socket = resources->tasks_per_socket};

	for (size_t i = 0; i < resources->gres_count; i++) {
		request.gpu_type = text_or(request.gpu_type, resources->gres[i].type);
	}
	for (size_t i = 0; i < job->constraint.count; i++) {
		words_add(&request.features, job->arena, job->constraint.terms[i].name);
	}
	for (size_t i = 0; i < real->kind_count; i++) {
		struct node_kind *kind = arena_alloc(job->arena, sizeof *kind);

		*kind = assumed_node(real->kinds[i], at_best, &request, job->arena);
		kind->index = i;
		kind->queues = (struct words){0};
		if (kind_in_queue(real->kinds[i], name_of(test))) {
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

static bool lacks(const struct offline_test *test, enum node_attribute attribute)
{
	return test->unpublished & ATTRIBUTE_BIT(attribute);
}

/* Whether it takes all of nodes whose size is unpublished. */
static bool hides_share(const struct offline_test *test)
{
	return (test->job->resources.whole_nodes || (test->queue && test->queue->whole_nodes)) &&
	       (lacks(test, ATTRIBUTE_CPUS) || lacks(test, ATTRIBUTE_GPUS));
}

static bool hides_memory(const struct offline_test *test)
{
	struct memory memory = test->job->request->memory;

	if (!memory.per && test->queue) {
		memory = test->queue->default_memory;
	}
	if (!memory.per) {
		memory = test->job->facts->settings->default_memory;
	}
	return !memory.per || (!memory.bytes && lacks(test, ATTRIBUTE_MEMORY));
}

/* Where it cannot be told how much a job takes, it is held only to the least that it could. */
static struct partition_result test_assuming(const struct offline_test *test, unsigned at_best,
					     const char *selection)
{
	struct arena *arena = test->job->arena;
	struct sbatch_job *job = arena_copy(arena, test->job, sizeof *job);
	struct request *request = arena_copy(arena, job->request, sizeof *request);
	struct facts *facts = arena_copy(arena, job->facts, sizeof *facts);
	struct queue *queue = arena_alloc(arena, sizeof *queue);

	*queue = test->queue ? *test->queue : (struct queue){.name = ""};
	if (hides_share(test)) {
		job->resources.whole_nodes = queue->whole_nodes = false;
	}
	if (hides_memory(test)) {
		request->memory =
			(struct memory){MEMORY_PER_NODE, test->takes_all_memory ? 0 : MIB};
	}
	facts->settings = assumed_settings(job, selection);
	facts->inventory = test->has_nodes ? assumed_nodes(test, queue->name, at_best) : NULL;
	job->facts = facts;
	job->request = request;

	struct job_test run;

	job_test_run(&run, (struct job_test_input){job, slurm_job_assoc(facts, queue, NULL, NULL),
						   queue, .identified = true});
	report_raise(&run.report, job_test_fails(&run) ? VERDICT_NEVER_STARTS : VERDICT_RUNS);
	return (struct partition_result){run.report.result,
					 run.stages[STAGE_PICK_NODES].effect == STAGE_REJECTS,
					 run.wall_is_derived};
}

static bool fits(const void *test, unsigned at_best)
{
	return !test_assuming(test, at_best, "CR_CPU_Memory").fits_no_node;
}

static void report_doubts(const struct offline_test *test)
{
	const struct sbatch_job *job = test->job;
	const struct queue *queue = test->queue;
	struct report *report = job->script->report;
	const char *where =
		queue ? arena_printf(job->arena, "partition %s", queue->name) : "this site";

	if (test->has_nodes) {
		assume_report_attributes(report, test->unpublished, where, fits, test);
	} else {
		report_unpublished(report, FIELD_QUEUE,
				   arena_printf(job->arena, "the hardware of %s", where));
	}
	if (job->request->wall_s &&
	    (!queue || (queue->max_wall_s.kind == LIMIT_UNKNOWN &&
			!tres_limits_find(queue->limits, SCOPE_JOB, RESOURCE_WALL)))) {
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

static struct cost published_cost(const struct offline_test *test)
{
	const struct queue *queue = test->queue;
	struct cost cost = test->best.result.cost;
	bool open_memory = queue && hides_memory(test) && weighs(queue, RESOURCE_MEMORY);

	if (!queue || !queue->weight_count || test->best.wall_is_derived || hides_share(test) ||
	    (open_memory && lacks(test, ATTRIBUTE_MEMORY)) ||
	    (test->job->resources.gres_count && lacks(test, ATTRIBUTE_GPU_TYPE) &&
	     weighs(queue, RESOURCE_GPU ":"))) {
		return (struct cost){0};
	}
	if (cost.known && test->has_threads) { /* the site may give out whole cores */
		struct cost by_core =
			test_assuming(test, ALL_ATTRIBUTES, "CR_Core_Memory").result.cost;

		cost_widen(&cost, by_core.known ? by_core : cost);
	}
	if (cost.known && open_memory) {
		struct offline_test greedy = *test;

		greedy.takes_all_memory = true;
		struct cost max =
			test_assuming(&greedy, ALL_ATTRIBUTES, "CR_Core_Memory").result.cost;

		max.basis = arena_printf(test->job->arena,
					 "%s, or more for memory, whose default is unpublished",
					 cost.basis);
		cost_widen(&cost, max);
	}
	return cost;
}

static struct offline_test test_in(const struct sbatch_job *job, const struct queue *queue)
{
	const struct inventory *inventory = job->facts->inventory;
	struct offline_test test = {.job = job, .queue = queue};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name_of(&test))) {
			test.has_nodes = true;
			test.has_threads = test.has_threads || kind->threads_per_core > 1;
			test.unpublished |= kind_unpublished(kind);
		}
	}
	test.best = test_assuming(&test, ALL_ATTRIBUTES, "CR_CPU_Memory");
	test.best.result.cost = published_cost(&test);
	test.best.result.queue = name_of(&test);
	return test;
}

struct offline_tests {
	struct offline_test *items;
	size_t count;
	bool by_guess; /* the job names no partition, and the default is unpublished */
	bool unlisted; /* it names one that the site may have, but does not publish */
};

static void add_test(struct offline_tests *tests, struct offline_test test)
{
	*ARENA_PUSH(test.job->arena, tests->items, tests->count) = test;
}

/* Where the site moves jobs on from QUEUE, it is the queues that take this one that count. */
static void add_queue(struct offline_tests *tests, const struct sbatch_job *job,
		      const struct queue *queue)
{
	struct offline_test own = test_in(job, queue);
	size_t before = tests->count;
	bool moves = !fails(&own) && job->resources.gres_count;
	struct offline_test nearest = own;

	for (size_t i = 0; moves && i < queue->moves_to.count; i++) {
		struct offline_test moved =
			test_in(job, queue_find(job->facts->queues, queue->moves_to.items[i]));

		moved.best.result.queue = queue->name;
		if (!fails(&moved)) {
			add_test(tests, moved);
		} else if (!moved.best.fits_no_node &&
			   (nearest.queue == queue ||
			    assume_is_better(&moved.best.result, &nearest.best.result))) {
			nearest = moved;
		}
	}
	if (tests->count == before) {
		add_test(tests, nearest);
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

static struct offline_tests find_tests(const struct sbatch_job *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = words_split(job->arena, job->request->queue, ",");
	struct offline_tests tests = {0};

	if (!queues || !queues->count) {
		add_test(&tests, test_in(job, NULL));
	} else if (!names.count && queue_find(queues, NULL)) {
		add_queue(&tests, job, queue_find(queues, NULL));
	} else if (!names.count) {
		struct offline_test outside = test_in(job, NULL);

		tests.by_guess = true;
		for (size_t i = 0; i < queues->count; i++) {
			add_test(&tests, test_in(job, &queues->items[i]));
		}
		if (outside.has_nodes) {
			add_test(&tests, outside);
		}
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		bool lists_any = queues && queues->count;

		if (lists_any && queue_find(queues, name)) {
			add_queue(&tests, job, queue_find(queues, name));
		} else if (lists_any &&
			   (!job->facts->settings->has_other_queues || is_near_miss(job, name))) {
			slurm_report_unknown_queue(job, name);
			return (struct offline_tests){0};
		} else {
			report_unpublished(job->script->report, FIELD_QUEUE,
					   arena_printf(job->arena, "partition %s", name));
			tests.unlisted = tests.unlisted || lists_any;
		}
	}
	return tests;
}

/* With the default unknown, only what holds for every partition can be said. */
static struct check_result check_unknown_default(struct report *report, struct offline_tests tests)
{
	struct check_result best = tests.items->best.result;

	for (size_t i = 1; i < tests.count; i++) {
		const struct check_result *other = &tests.items[i].best.result;

		if (assume_is_better(other, &best)) {
			best = *other;
		}
	}
	if (best.verdict <= VERDICT_UNKNOWN) {
		report_unpublished(report, FIELD_QUEUE, "which partition is the default");
		return (struct check_result){.verdict = VERDICT_UNKNOWN};
	}
	assume_preface_errors(&best, "No published partition accepts it.", report->arena);
	for (size_t i = 0; i < best.finding_count; i++) {
		if (best.findings[i].severity == SEVERITY_ERROR) {
			report_adopt(report, &best.findings[i]);
		}
	}
	return (struct check_result){.verdict = VERDICT_NEVER_STARTS};
}

/* Where the job can run in another partition, an error in this one is only worth a note. */
static void adopt_findings(struct report *report, const struct offline_test *test, bool has_other)
{
	const struct check_result *own = &test->best.result;

	for (size_t i = 0; i < own->finding_count; i++) {
		const struct finding *finding = &own->findings[i];

		if (!has_other) {
			report_adopt(report, finding);
		} else if (finding->severity == SEVERITY_ERROR) {
			report_add(report, RULE_UNUSABLE_QUEUE, FIELD_QUEUE,
				   "It cannot start in partition %s. %s", name_of(test),
				   finding->message);
		}
	}
}

struct check_result slurm_check_published(const struct sbatch_job *job)
{
	struct report *report = job->script->report;
	struct offline_tests tests = find_tests(job);
	struct check_result sum = {.verdict = VERDICT_UNKNOWN};
	bool passes = false;

	if (tests.by_guess) {
		return check_unknown_default(report, tests);
	}
	for (size_t i = 0; i < tests.count; i++) {
		const struct offline_test *test = &tests.items[i];

		if (!passes && (i == 0 || !fails(test))) {
			sum = test->best.result;
		} else if (!fails(test)) {
			cost_widen(&sum.cost, test->best.result.cost);
		}
		passes = passes || !fails(test);
	}
	passes = passes || tests.unlisted;
	for (size_t i = 0; i < tests.count; i++) {
		const struct offline_test *test = &tests.items[i];

		adopt_findings(report, test, passes && fails(test));
		if (!fails(test) && !job->malformed) {
			report_doubts(test);
		}
	}
	sum.cost.known = sum.cost.known && !tests.unlisted;
	sum.verdict = passes ? VERDICT_UNKNOWN : VERDICT_NEVER_STARTS;
	return sum;
}

/* Whether the queue NAME has nodes, and ATTRIBUTE is published of them all. */
static bool queue_lists(const struct inventory *inventory, const char *name,
			enum node_attribute attribute)
{
	bool has_nodes = false;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (kind_in_queue(kind, name) &&
		    kind_unpublished(kind) & ATTRIBUTE_BIT(attribute)) {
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

bool slurm_lists_all(const struct sbatch_job *job, enum node_attribute attribute)
{
	const struct inventory *inventory = job->facts->inventory;

	if (!facts_published(job->facts) || !inventory) {
		return inventory != NULL;
	}
	struct words names = possible_queues(job);

	for (size_t i = 0; i < names.count; i++) {
		if (!queue_lists(inventory, names.items[i], attribute)) {
			return false;
		}
	}
	return true;
}
