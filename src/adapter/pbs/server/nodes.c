/* Whether a job's chunks fit the nodes: each chunk is tried on each kind of node. */
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/node_fit.h"
#include "check/published.h"

/* These say how a chunk is used, not where it may lie. */
#define NOT_OF_NODES \
	"ompthreads,mpiprocs,vmem,cpp,mics,shared,default,exclusive,exclusive_thread," \
	"exclusive_process,reseterr"

enum nodes_counted { ALL_NODES, NOT_OFFLINE, IN_SERVICE, FREE_NOW };

struct chunk_search {
	const struct pbs_queue_test *trial;
	struct chunks chunks;
	bool one_each; /* no node takes two chunks */
	enum nodes_counted counted;
	bool as_torque_checks; /* its server heeds neither memory nor which queue a node is for */
	unsigned at_best;      /* the unpublished attributes that are taken to suffice */
};

static bool may_have_published(const struct node_kind *kind, const char *feature,
			       struct arena *arena)
{
	const char *value = feature_value(feature);

	for (size_t i = 0; i < kind->gpu_count; i++) {
		const char *type = kind->gpus[i].type;

		if (type ? text_equal_nocase(type, text_or(value, feature)) : value != NULL) {
			return true;
		}
	}
	return value ? !resource_names_gpu(feature_name(feature, arena))
		     : !kind->features.count || words_contain(kind->features, feature);
}

/* A resource that no node reports may still be one that the scheduler does not place by. */
static bool places_by(const struct pbs_queue_test *trial, const char *feature)
{
	const struct inventory *inventory = trial->facts->inventory;
	const char *name = feature_name(feature, trial->report.arena);
	bool reported = !feature_value(feature) || facts_published(trial->facts) ||
			trial->script->dialect == DIALECT_TORQUE;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		reported = reported || native_get(inventory->kinds[i]->native, name);
	}
	return reported && !pbs_list_has(NOT_OF_NODES ",host,vnode", name);
}

static bool has_feature(const struct pbs_queue_test *trial, const struct node_kind *kind,
			const char *feature)
{
	return !places_by(trial, feature) ||
	       (facts_published(trial->facts) ? may_have_published
					      : pbs_kind_has)(kind, feature, trial->report.arena);
}

static bool serves(const struct chunk_search *search, const struct node_kind *kind)
{
	const struct pbs_queue_test *trial = search->trial;

	if (trial->script->dialect == DIALECT_TORQUE || facts_published(trial->facts)) {
		return search->as_torque_checks || kind_in_queue(kind, trial->queue->name);
	}
	return pbs_kind_serves(trial->facts->inventory, kind, trial->queue->name);
}

static bool suits(const struct chunk_search *search, const struct node_kind *kind,
		  const struct chunk *chunk)
{
	bool suitable = serves(search, kind);

	for (size_t i = 0; i < chunk->features.count && suitable; i++) {
		suitable = has_feature(search->trial, kind, chunk->features.items[i]);
	}
	return suitable;
}

/* Where Torque wants a count, it takes the name of a node or of a property. */
static bool is_named(const struct node *node, const char *host)
{
	const char *rest = host && node->name ? text_after(host, node->name) : "";

	return (rest && (!*rest || *rest == '.')) || words_contain(node->kind->features, host);
}

static const char *host_of(const struct chunk *chunk)
{
	return text_or(features_get(chunk->features, "host"),
		       features_get(chunk->features, "vnode"));
}

static bool counts(const struct chunk_search *search, const struct node *node)
{
	return search->counted == ALL_NODES ||
	       (search->counted == NOT_OFFLINE
			? !pbs_list_has(node->native_state, "offline")
			: node->state != NODE_DOWN && node->state != NODE_DRAINING);
}

static int64_t chunk_cpus(const struct chunk *chunk)
{
	return max64(chunk->cpus, 1);
}

static int64_t chunk_bytes(const struct chunk_search *search, const struct chunk *chunk)
{
	return search->as_torque_checks ? 0 : chunk->mem_bytes;
}

static bool is_one_per_node(const struct chunk_search *search, const struct chunk *chunk)
{
	return search->one_each || chunk->count == 1;
}

/* How many such chunks NODE has room for now; with no NODE, an idle node of KIND. */
static int64_t chunks_on(const struct chunk_search *search, const struct chunk *chunk,
			 const struct node_kind *kind, const struct node *node)
{
	int64_t cpus = node ? node_free_cpus(node) : kind->cpus;
	int64_t bytes = node ? node_free_mem_bytes(node) : kind_usable_bytes(kind);
	int64_t gpus = 0, count = max64(cpus, 0) / chunk_cpus(chunk);

	if (node && search->trial->shape.exclusive && cpus < kind->cpus) {
		return 0;
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		gpus += max64(node ? node_free_gpus(node, i) : kind->gpus[i].count, 0);
	}
	if (chunk_bytes(search, chunk) > 0) {
		count = min64(count, max64(bytes, 0) / chunk_bytes(search, chunk));
	}
	if (chunk->gpus > 0) {
		count = min64(count, gpus / chunk->gpus);
	}
	return is_one_per_node(search, chunk) ? min64(count, 1) : count;
}

/* Adds the nodes that CHUNK may use to FIT, and gives how many such chunks they hold. */
static int64_t find_nodes(const struct chunk_search *search, const struct chunk *chunk,
			  struct node_fit *fit)
{
	const struct inventory *inventory = search->trial->facts->inventory;
	struct arena *arena = fit->report->arena;
	const char *host = host_of(chunk);
	bool by_node = host || search->counted != ALL_NODES;
	int64_t room = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *real = inventory->kinds[i];
		int64_t count = by_node ? 0 : (int64_t)real->node_count;

		if (!suits(search, real, chunk)) {
			continue;
		}
		struct node_kind *kind = arena_alloc(arena, sizeof *kind);

		*kind = assumed_node(real, search->at_best, &(struct node_request){0}, arena);
		for (size_t k = 0; by_node && k < real->node_count; k++) {
			const struct node *node = real->nodes[k];

			if (!counts(search, node) || !is_named(node, host)) {
				continue;
			}
			if (search->counted == FREE_NOW) {
				room = amount_add(room, chunks_on(search, chunk, kind, node));
			} else {
				count++;
			}
		}
		if (count) {
			node_fit_add(fit, kind, count);
			room = amount_add(
				room, amount_multiply(count, chunks_on(search, chunk, kind, NULL)));
		}
	}
	return room;
}

static bool chunk_fits(const struct chunk_search *search, const struct chunk *chunk)
{
	struct report unused = report_new(search->trial->report.arena);

	return find_nodes(search, chunk, &(struct node_fit){.report = &unused}) >= chunk->count;
}

static void report_one_node(const struct chunk_search *search, const struct chunk *chunk,
			    struct node_fit *fit)
{
	for (size_t i = 0; i < fit->count; i++) {
		fit->items[i].has = kind_gpus(fit->items[i].kind, NULL);
	}
	node_fit_one_node(fit, RESOURCE_GPU, chunk->gpus, NULL);
	for (size_t i = 0; i < fit->count; i++) {
		fit->items[i].has = fit->items[i].kind->cpus;
	}
	node_fit_one_node(fit, RESOURCE_CPU, chunk_cpus(chunk), NULL);
	node_fit_memory(fit, chunk_bytes(search, chunk), NULL);
}

static void report_too_small(const struct chunk_search *search, const struct chunk *chunk,
			     struct node_fit *fit)
{
	int64_t usable = 0;

	for (struct fit_nodes *nodes = fit->items; nodes < fit->items + fit->count; nodes++) {
		nodes->has = chunks_on(search, chunk, nodes->kind, NULL) * chunk_cpus(chunk);
		usable += nodes->has ? nodes->count : 0;
	}
	if (!usable) {
		report_one_node(search, chunk, fit);
	} else if (is_one_per_node(search, chunk)) {
		node_fit_node_count(fit, chunk->count, usable, chunk->count);
	} else {
		node_fit_total(fit, RESOURCE_CPU, amount_multiply(chunk->count, chunk_cpus(chunk)),
			       usable);
	}
}

static bool covers(const struct chunk *large, const struct chunk *small)
{
	for (size_t i = 0; i < small->features.count; i++) {
		if (!words_contain(large->features, small->features.items[i])) {
			return false;
		}
	}
	return large->cpus >= small->cpus && large->gpus >= small->gpus &&
	       large->mem_bytes >= small->mem_bytes;
}

/* Each chunk that is at least as large takes a place in which one of this kind could have lain. */
static struct chunk with_larger_chunks(const struct chunk_search *search, size_t index)
{
	struct chunk chunk = search->chunks.items[index];

	for (size_t i = 0; i < search->chunks.count; i++) {
		const struct chunk *other = &search->chunks.items[i];

		if (i != index && covers(other, &chunk)) {
			chunk.count = amount_add(chunk.count, other->count);
		}
	}
	return chunk;
}

/* The first kind of chunk that cannot be placed, or the count of them. */
static size_t first_unplaced(const struct chunk_search *search)
{
	for (int together = 0; together <= (search->chunks.count > 1); together++) {
		for (size_t i = 0; i < search->chunks.count; i++) {
			struct chunk chunk =
				together ? with_larger_chunks(search, i) : search->chunks.items[i];

			if (!chunk_fits(search, &chunk)) {
				return i;
			}
		}
	}
	return search->chunks.count;
}

static bool fits(struct chunk_search search, enum nodes_counted counted)
{
	search.counted = counted;
	return first_unplaced(&search) == search.chunks.count;
}

static const char *where_of(const struct chunk_search *search)
{
	const struct pbs_queue_test *trial = search->trial;

	return trial->queue->name && !search->as_torque_checks
		       ? arena_printf(trial->report.arena, "queue %s", trial->queue->name)
		       : "the cluster";
}

static void report_unplaced(const struct chunk_search *search, struct report *report)
{
	size_t index = first_unplaced(search);
	const struct chunk *own = &search->chunks.items[index];
	struct chunk chunk = chunk_fits(search, own) ? with_larger_chunks(search, index) : *own;
	const char *where = where_of(search);
	struct node_fit fit = {.report = report, .where = where};
	struct words asked = {0};

	for (size_t i = 0; i < chunk.features.count; i++) {
		const char *feature = chunk.features.items[i];

		if (!pbs_list_has(NOT_OF_NODES, feature_name(feature, report->arena)) &&
		    !words_contain(pbs_queue_features(search->trial->queue->native, report->arena),
				   feature)) {
			words_add(&asked, report->arena, feature);
		}
	}
	const char *features = words_phrase(report->arena, asked, "and");

	report->part = index;
	find_nodes(search, &chunk, &fit);
	if (fit.count) {
		if (asked.count) {
			fit.where = arena_printf(report->arena, "%s with %s", where, features);
		}
		report_too_small(search, &chunk, &fit);
	} else if (asked.count) {
		report_add(report, RULE_NO_SUCH_NODE, FIELD_FEATURES, "No node of %s has %s.",
			   where, features)
			->fix = "Correct it, or leave it out; 'berth nodes' lists what they have.";
	} else {
		report_add(report, RULE_NO_SUCH_NODE, FIELD_QUEUE, "No node is assigned to %s.",
			   where)
			->fix = "Use another queue.";
	}
	report->part = 0;
}

/* Torque's own scheduler starts such a job; Maui and Moab, which most sites add, may not. */
static void warn_of_unplaced(const struct chunk_search *search, struct report *report)
{
	size_t first = report->result.finding_count;

	report_unplaced(search, report);
	for (size_t i = first; i < report->result.finding_count; i++) {
		struct finding *finding = &report->result.findings[i];

		finding->severity = SEVERITY_WARNING;
		finding->message = arena_printf(
			report->arena,
			"%s Torque does not check that, and may start the job where it does not "
			"belong; with Maui or Moab it may never start.",
			finding->message);
	}
}

static bool fits_assuming(const void *context, unsigned at_best)
{
	struct chunk_search search = *(const struct chunk_search *)context;

	search.at_best = at_best;
	return fits(search, ALL_NODES);
}

static void try_published(struct chunk_search search, struct report *report)
{
	const struct inventory *inventory = search.trial->facts->inventory;
	bool listed = false;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		listed = listed || serves(&search, inventory->kinds[i]);
	}
	if (!listed) {
		report_unpublished(report, FIELD_NONE,
				   arena_printf(report->arena, "the hardware of the nodes of %s",
						where_of(&search)));
	} else if (fits(search, ALL_NODES)) {
		assume_report_attributes(report, ALL_ATTRIBUTES, where_of(&search), fits_assuming,
					 &search);
	} else {
		report_unplaced(&search, report);
		report_raise(report, VERDICT_NEVER_STARTS);
	}
}

static bool refused_by_torque(struct chunk_search search, struct report *report)
{
	search.as_torque_checks = true;
	if (fits(search, NOT_OFFLINE)) {
		return false;
	}
	bool for_now = fits(search, ALL_NODES);

	search.counted = for_now ? NOT_OFFLINE : ALL_NODES;
	report_unplaced(&search, report);
	if (for_now) {
		report_add(
			report, RULE_WAITS, FIELD_NODES,
			"It would fit on nodes that are offline, but Torque does not count them.");
	}
	report_raise(report, VERDICT_REFUSED);
	return true;
}

static void note_idle_gpus(const struct chunk_search *search, struct report *report)
{
	const struct inventory *inventory = search->trial->facts->inventory;
	bool only_gpu_nodes = !chunks_total(search->chunks).gpus &&
			      text_equal(report->request->queue, search->trial->queue->name);

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		only_gpu_nodes =
			only_gpu_nodes &&
			(kind->gpu_count || !kind_in_queue(kind, search->trial->queue->name));
	}
	if (only_gpu_nodes) {
		struct finding *finding = report_add(
			report, RULE_NO_GPU, FIELD_QUEUE,
			"The nodes of %s have GPUs, and the job reserves none.", where_of(search));

		finding->severity = SEVERITY_NOTE;
		report_advise(report, finding, "If it uses one, add %s.",
			      search->trial->script->dialect == DIALECT_PRO ? "ngpus=1 to -l select"
									    : "gpus=1 to -l nodes");
	}
}

void queue_test_nodes(struct pbs_queue_test *test, bool with_start)
{
	struct report *report = &test->report;
	bool torque = test->script->dialect == DIALECT_TORQUE;
	struct chunk_search search = {test, qsub_shape_chunks(&test->shape, report->arena),
				      test->shape.arrangement == PLACE_SCATTER,
				      .at_best = ALL_ATTRIBUTES};

	if (!test->facts->inventory) {
		report_unreadable(report, "the nodes");
	} else if (facts_published(test->facts)) {
		try_published(search, report);
	} else if (torque && refused_by_torque(search, report)) {
		return;
	} else if (!fits(search, ALL_NODES)) {
		(torque ? warn_of_unplaced : report_unplaced)(&search, report);
		report_raise(report, torque ? VERDICT_RUNS : VERDICT_NEVER_STARTS);
	} else if (with_start) {
		note_idle_gpus(&search, report);
		if (!fits(search, IN_SERVICE)) {
			report_wait(report, FIELD_NODES,
				    "The job needs nodes that are down or offline now.");
		}
		report->result.start = report->result.start != START_WAITS && fits(search, FREE_NOW)
					       ? START_FITS_NOW
					       : START_WAITS;
	}
}
