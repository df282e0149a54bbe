/* Whether a job's chunks fit the nodes: each chunk is tried on each kind of node. */
#include "adapter/pbs/server/queue_test.h"
#include "check/node_fit.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/published.h"

/* These say how a chunk is used, not where it may lie. */
#define NOT_OF_NODES \
	"ompthreads,mpiprocs,vmem,cpp,mics,shared,default,exclusive,exclusive_thread," \
	"exclusive_process,reseterr"

enum nodes_counted { ALL_NODES, NOT_OFFLINE, IN_SERVICE, FREE_NOW };

struct fitting {
	const struct trial *trial;
	struct chunks chunks;
	bool one_each; /* no node takes two chunks */
	enum nodes_counted counted;
	bool as_torque_checks; /* its server heeds neither memory nor which queue a node is for */
	unsigned generous;     /* the unpublished figures that are taken to suffice */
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
static bool places_by(const struct trial *trial, const char *feature)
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

static bool has_feature(const struct trial *trial, const struct node_kind *kind,
			const char *feature)
{
	return !places_by(trial, feature) ||
	       (facts_published(trial->facts) ? may_have_published
					      : pbs_kind_has)(kind, feature, trial->report.arena);
}

static bool serves(const struct fitting *fitting, const struct node_kind *kind)
{
	const struct trial *trial = fitting->trial;

	if (trial->script->dialect == DIALECT_TORQUE || facts_published(trial->facts)) {
		return fitting->as_torque_checks || kind_in_queue(kind, trial->queue->name);
	}
	return pbs_kind_serves(trial->facts->inventory, kind, trial->queue->name);
}

static bool suits(const struct fitting *fitting, const struct node_kind *kind,
		  const struct chunk *chunk)
{
	bool suitable = serves(fitting, kind);

	for (size_t i = 0; i < chunk->features.count && suitable; i++) {
		suitable = has_feature(fitting->trial, kind, chunk->features.items[i]);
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

static bool counts(const struct fitting *fitting, const struct node *node)
{
	return fitting->counted == ALL_NODES ||
	       (fitting->counted == NOT_OFFLINE
			? !pbs_list_has(node->native_state, "offline")
			: node->state != NODE_DOWN && node->state != NODE_DRAINING);
}

static int64_t chunk_cpus(const struct chunk *chunk)
{
	return max64(chunk->cpus, 1);
}

static int64_t chunk_bytes(const struct fitting *fitting, const struct chunk *chunk)
{
	return fitting->as_torque_checks ? 0 : chunk->mem_bytes;
}

static bool is_one_per_node(const struct fitting *fitting, const struct chunk *chunk)
{
	return fitting->one_each || chunk->count == 1;
}

/* How many such chunks NODE has room for now; with no NODE, an idle node of KIND. */
static int64_t chunks_on(const struct fitting *fitting, const struct chunk *chunk,
			 const struct node_kind *kind, const struct node *node)
{
	int64_t cpus = node ? node_free_cpus(node) : kind->cpus;
	int64_t bytes = node ? node_free_mem_bytes(node) : kind_usable_bytes(kind);
	int64_t gpus = 0, count = max64(cpus, 0) / chunk_cpus(chunk);

	if (node && fitting->trial->shape.exclusive && cpus < kind->cpus) {
		return 0;
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		gpus += max64(node ? node_free_gpus(node, i) : kind->gpus[i].count, 0);
	}
	if (chunk_bytes(fitting, chunk) > 0) {
		count = min64(count, max64(bytes, 0) / chunk_bytes(fitting, chunk));
	}
	if (chunk->gpus > 0) {
		count = min64(count, gpus / chunk->gpus);
	}
	return is_one_per_node(fitting, chunk) ? min64(count, 1) : count;
}

/* Adds the nodes that CHUNK may use to FIT, and gives how many such chunks they hold. */
static int64_t find_nodes(const struct fitting *fitting, const struct chunk *chunk,
			  struct node_fit *fit)
{
	const struct inventory *inventory = fitting->trial->facts->inventory;
	struct arena *arena = fit->report->arena;
	const char *host = host_of(chunk);
	bool by_node = host || fitting->counted != ALL_NODES;
	int64_t room = 0;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *real = inventory->kinds[i];
		int64_t count = by_node ? 0 : (int64_t)real->node_count;

		if (!suits(fitting, real, chunk)) {
			continue;
		}
		struct node_kind *kind = arena_alloc(arena, sizeof *kind);

		*kind = kind_stand_in(real, fitting->generous, &(struct node_wishes){0}, arena);
		for (size_t k = 0; by_node && k < real->node_count; k++) {
			const struct node *node = real->nodes[k];

			if (!counts(fitting, node) || !is_named(node, host)) {
				continue;
			}
			if (fitting->counted == FREE_NOW) {
				room = amount_add(room, chunks_on(fitting, chunk, kind, node));
			} else {
				count++;
			}
		}
		if (count) {
			node_fit_add(fit, kind, count);
			room = amount_add(room,
					  amount_multiply(count, chunks_on(fitting, chunk, kind, NULL)));
		}
	}
	return room;
}

static bool chunk_fits(const struct fitting *fitting, const struct chunk *chunk)
{
	struct report unused = report_new(fitting->trial->report.arena);

	return find_nodes(fitting, chunk, &(struct node_fit){.report = &unused}) >= chunk->count;
}

static void report_one_node(const struct fitting *fitting, const struct chunk *chunk,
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
	node_fit_memory(fit, chunk_bytes(fitting, chunk), NULL);
}

static void report_too_small(const struct fitting *fitting, const struct chunk *chunk,
			     struct node_fit *fit)
{
	int64_t usable = 0;

	for (struct fit_nodes *nodes = fit->items; nodes < fit->items + fit->count; nodes++) {
		nodes->has = chunks_on(fitting, chunk, nodes->kind, NULL) * chunk_cpus(chunk);
		usable += nodes->has ? nodes->count : 0;
	}
	if (!usable) {
		report_one_node(fitting, chunk, fit);
	} else if (is_one_per_node(fitting, chunk)) {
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
static struct chunk with_rivals(const struct fitting *fitting, size_t index)
{
	struct chunk chunk = fitting->chunks.items[index];

	for (size_t i = 0; i < fitting->chunks.count; i++) {
		const struct chunk *rival = &fitting->chunks.items[i];

		if (i != index && covers(rival, &chunk)) {
			chunk.count = amount_add(chunk.count, rival->count);
		}
	}
	return chunk;
}

/* The first kind of chunk that cannot be placed, or the count of them. */
static size_t first_misfit(const struct fitting *fitting)
{
	for (int together = 0; together <= (fitting->chunks.count > 1); together++) {
		for (size_t i = 0; i < fitting->chunks.count; i++) {
			struct chunk chunk =
				together ? with_rivals(fitting, i) : fitting->chunks.items[i];

			if (!chunk_fits(fitting, &chunk)) {
				return i;
			}
		}
	}
	return fitting->chunks.count;
}

static bool fits(struct fitting fitting, enum nodes_counted counted)
{
	fitting.counted = counted;
	return first_misfit(&fitting) == fitting.chunks.count;
}

static const char *where_of(const struct fitting *fitting)
{
	const struct trial *trial = fitting->trial;

	return trial->queue->name && !fitting->as_torque_checks
		       ? arena_printf(trial->report.arena, "queue %s", trial->queue->name)
		       : "the cluster";
}

static void report_misfit(const struct fitting *fitting, struct report *report)
{
	size_t index = first_misfit(fitting);
	const struct chunk *own = &fitting->chunks.items[index];
	struct chunk chunk = chunk_fits(fitting, own) ? with_rivals(fitting, index) : *own;
	const char *where = where_of(fitting);
struct node_fit fit = {.report = report, .where = where};
	struct words asked = {0};

	for (size_t i = 0; i < chunk.features.count; i++) {
		const char *feature = chunk.features.items[i];

		if (!pbs_list_has(NOT_OF_NODES, feature_name(feature, report->arena)) &&
		    !words_contain(pbs_queue_features(fitting->trial->queue->native, report->arena),
				   feature)) {
			words_add(&asked, report->arena, feature);
		}
	}
	const char *features = words_phrase(report->arena, asked, "and");

	report->part = index;
	find_nodes(fitting, &chunk, &fit);
	if (fit.count) {
		if (asked.count) {
			fit.where = arena_printf(report->arena, "%s with %s", where, features);
		}
		report_too_small(fitting, &chunk, &fit);
	} else if (asked.count) {
		report_add(report, RULE_NO_SUCH_NODE, FIELD_FEATURES, "No node of %s has %s.",
			   where, features)
			->fix = "Correct it, or leave it out; 'berth nodes' lists what they have.";
	} else {
		report_add(report, RULE_NO_SUCH_NODE, FIELD_QUEUE, "No node serves %s.", where)
			->fix = "Use another queue.";
	}
	report->part = 0;
}

/* Torque's own scheduler starts such a job; Maui and Moab, which most sites add, may not. */
static void warn_of_misfit(const struct fitting *fitting, struct report *report)
{
	size_t first = report->result.finding_count;

	report_misfit(fitting, report);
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

static bool fits_assuming(const void *context, unsigned generous)
{
	struct fitting fitting = *(const struct fitting *)context;

	fitting.generous = generous;
	return fits(fitting, ALL_NODES);
}

static void try_published(struct fitting fitting, struct report *report)
{
	const struct inventory *inventory = fitting.trial->facts->inventory;
	bool listed = false;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		listed = listed || serves(&fitting, inventory->kinds[i]);
	}
	if (!listed) {
		report_unpublished(report, FIELD_NONE,
				   arena_printf(report->arena, "the hardware of the nodes of %s",
						where_of(&fitting)));
	} else if (fits(fitting, ALL_NODES)) {
		assume_report_figures(report, EVERY_FIGURE, where_of(&fitting), fits_assuming,
				      &fitting);
	} else {
		report_misfit(&fitting, report);
		report_raise(report, VERDICT_NEVER_STARTS);
	}
}

static bool refused_by_torque(struct fitting fitting, struct report *report)
{
	fitting.as_torque_checks = true;
	if (fits(fitting, NOT_OFFLINE)) {
		return false;
	}
	bool for_now = fits(fitting, ALL_NODES);

	fitting.counted = for_now ? NOT_OFFLINE : ALL_NODES;
	report_misfit(&fitting, report);
	if (for_now) {
		report_add(report, RULE_WAITS, FIELD_NODES,
			   "Nodes that are offline would hold it, but Torque does not count them.");
	}
	report_raise(report, VERDICT_REFUSED);
	return true;
}

static void note_idle_gpus(const struct fitting *fitting, struct report *report)
{
	const struct inventory *inventory = fitting->trial->facts->inventory;
	bool only_gpu_nodes = !chunks_total(fitting->chunks).gpus &&
			      text_equal(report->request->queue, fitting->trial->queue->name);

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		only_gpu_nodes =
			only_gpu_nodes &&
			(kind->gpu_count || !kind_in_queue(kind, fitting->trial->queue->name));
	}
	if (only_gpu_nodes) {
		struct finding *finding = report_add(
			report, RULE_NO_GPU, FIELD_QUEUE,
			"The nodes of %s have GPUs, and the job reserves none.", where_of(fitting));

		finding->severity = SEVERITY_NOTE;
		report_advise(report, finding, "If it uses one, add %s.",
			      fitting->trial->script->dialect == DIALECT_PRO
				      ? "ngpus=1 to -l select"
				      : "gpus=1 to -l nodes");
	}
}

void trial_test_nodes(struct trial *trial, bool with_start)
{
	struct report *report = &trial->report;
	bool torque = trial->script->dialect == DIALECT_TORQUE;
	struct fitting fitting = {trial, shape_pieces(&trial->shape, report->arena),
				  trial->shape.arrangement == PLACE_SCATTER,
				  .generous = EVERY_FIGURE};

	if (!trial->facts->inventory) {
		report_unreadable(report, "the nodes");
	} else if (facts_published(trial->facts)) {
		try_published(fitting, report);
	} else if (torque && refused_by_torque(fitting, report)) {
		return;
	} else if (!fits(fitting, ALL_NODES)) {
		(torque ? warn_of_misfit : report_misfit)(&fitting, report);
		report_raise(report, torque ? VERDICT_RUNS : VERDICT_NEVER_STARTS);
	} else if (with_start) {
		note_idle_gpus(&fitting, report);
		if (!fits(fitting, IN_SERVICE)) {
			report_wait(report, FIELD_NODES,
				    "The job needs nodes that are down or offline now.");
		}
		report->result.start =
			report->result.start != START_WAITS && fits(fitting, FREE_NOW)
				? START_FITS_NOW
				: START_WAITS;
	}
}
