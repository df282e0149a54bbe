/* The verdict on whether a job's chunks fit the nodes, and why they do not. */
#include "adapter/pbs/common/values.h"
#include "adapter/pbs/server/chunk_search.h"
#include "adapter/pbs/server/resources.h"
#include "base/text.h"
#include "check/assume.h"
#include "check/node_fit.h"
#include "check/published.h"

/* Kinds of chunk are compared in pairs. */
enum { MAX_COMPARED_CHUNKS = 8 };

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
	node_fit_one_node(fit, RESOURCE_CPU, search_chunk_cpus(chunk), NULL);
	node_fit_memory(fit, search_chunk_bytes(search, chunk), NULL);
}

static void report_too_small(const struct chunk_search *search, const struct chunk *chunk,
			     struct node_fit *fit)
{
	int64_t usable = 0;

	for (struct fit_nodes *nodes = fit->items; nodes < fit->items + fit->count; nodes++) {
		nodes->has = search_chunks_on(search, chunk, nodes->kind, NULL) *
			     search_chunk_cpus(chunk);
		usable += nodes->has ? nodes->count : 0;
	}
	if (!usable) {
		report_one_node(search, chunk, fit);
	} else if (search_is_one_per_node(search, chunk)) {
		node_fit_node_count(fit, chunk->count, usable, chunk->count);
	} else {
		node_fit_total(fit, RESOURCE_CPU,
			       amount_multiply(chunk->count, search_chunk_cpus(chunk)), usable);
	}
}

static const char *where_of(const struct chunk_search *search)
{
	const struct pbs_queue_test *test = search->test;

	return test->queue->name && !search->as_torque_checks
		       ? arena_printf(test->report.arena, "%s %s",
				      search->reservation ? "reservation" : "queue",
				      test->queue->name)
		       : "the cluster";
}

static void report_unplaced(const struct chunk_search *search, struct report *report)
{
	size_t index = search_first_unplaced(search);
	const struct chunk *own = &search->chunks.items[index];
	struct chunk chunk =
		search_chunk_fits(search, own) ? search_with_larger(search, index) : *own;
	const char *where = where_of(search);
	struct node_fit fit = {.report = report, .where = where};
	struct words asked = {0};

	for (size_t i = 0; i < chunk.features.count; i++) {
		const char *feature = chunk.features.items[i];

		if (!pbs_list_has(NOT_OF_NODES, feature_name(feature, report->arena)) &&
		    !words_contain(pbs_queue_features(search->test->queue->native, report->arena),
				   feature)) {
			words_add(&asked, report->arena, feature);
		}
	}
	const char *features = words_phrase(report->arena, asked, "and");

	report->part = index;
	search_find_nodes(search, &chunk, &fit);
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
	return search_fits(search, ALL_NODES);
}

static bool has_nodes(const struct chunk_search *search)
{
	const struct inventory *inventory = search->test->facts->inventory;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		if (search_serves(search, inventory->kinds[i])) {
			return true;
		}
	}
	return false;
}

static void try_published(struct chunk_search search, struct report *report)
{
	if (!has_nodes(&search)) {
		report_unpublished(report, FIELD_NONE,
				   arena_printf(report->arena, "the hardware of the nodes of %s",
						where_of(&search)));
	} else if (search_fits(search, ALL_NODES)) {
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
	if (search_fits(search, NOT_OFFLINE)) {
		return false;
	}
	bool for_now = search_fits(search, ALL_NODES);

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
	const struct inventory *inventory = search->test->facts->inventory;
	bool only_gpu_nodes = !chunks_total(search->chunks).gpus &&
			      text_equal(report->request->queue, search->test->queue->name);

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		only_gpu_nodes =
			only_gpu_nodes &&
			(kind->gpu_count || !kind_in_queue(kind, search->test->queue->name));
	}
	if (only_gpu_nodes) {
		struct finding *finding = report_add(
			report, RULE_NO_GPU, FIELD_QUEUE,
			"The nodes of %s have GPUs, and the job reserves none.", where_of(search));

		finding->severity = SEVERITY_NOTE;
		report_advise(report, finding, "If it uses one, add %s.",
			      search->test->script->dialect == DIALECT_PRO ? "ngpus=1 to -l select"
									   : "gpus=1 to -l nodes");
	}
}

/* The CPUs of the nodes that have the features of both chunks. */
static int64_t cpus_for_both(struct chunk_search search, const struct chunk *a,
			     const struct chunk *b)
{
	struct report unused = report_new(search.test->report.arena);
	struct chunk unit = {.count = INT32_MAX, .cpus = 1};

	words_add_all(&unit.features, unused.arena, a->features);
	words_add_all(&unit.features, unused.arena, b->features);
	return search_find_nodes(&search, &unit, &(struct node_fit){.report = &unused});
}

/* Chunks that each fit may still need the same few nodes. False if it reports that they do. */
static bool chunks_fit_together(const struct chunk_search *search, struct report *report)
{
	const struct chunk *chunks = search->chunks.items;
	size_t count = search->one_each || search->chunks.count > MAX_COMPARED_CHUNKS
			       ? 0
			       : search->chunks.count;

	for (size_t i = 0; count > 1 && i < count; i++) {
		int64_t has = cpus_for_both(*search, &chunks[i], &chunks[i]), needed = 0;

		for (size_t k = 0; k < count; k++) {
			bool both_name_hosts =
				k != i && search_host_of(&chunks[i]) &&
				search_host_of(&chunks[k]) &&
				!text_equal(search_host_of(&chunks[i]), search_host_of(&chunks[k]));

			if (!both_name_hosts &&
			    cpus_for_both(*search, &chunks[i], &chunks[k]) ==
				    cpus_for_both(*search, &chunks[k], &chunks[k])) {
				needed = amount_add(needed,
						    amount_multiply(chunks[k].count,
								    search_chunk_cpus(&chunks[k])));
			}
		}
		if (needed > has) {
			report_add(report, RULE_NO_SUCH_NODE, FIELD_NONE,
				   "Together, the job's chunks need %s of nodes of %s that have %s "
				   "in all.",
				   format_counted(needed, "CPU").text, where_of(search),
				   format_count(has).text)
				->fix = "Ask for fewer CPUs, or let some chunks go to other nodes.";
			return false;
		}
	}
	return true;
}

void queue_test_nodes(struct pbs_queue_test *test, bool with_start)
{
	struct report *report = &test->report;
	bool torque = test->script->dialect == DIALECT_TORQUE;
	struct chunk_search search = {test, qsub_shape_chunks(&test->shape, report->arena),
				      test->shape.arrangement == PLACE_SCATTER,
				      .at_best = ALL_ATTRIBUTES};

	if (pbs_is_reservation(test->queue->name, test->queue->native)) {
		search.reservation = test->queue->name;
	}
	if (!test->facts->inventory) {
		report_unreadable(report, "the nodes");
	} else if (search.reservation && !has_nodes(&search)) {
		report_unreadable(report, arena_printf(report->arena, "which nodes %s has",
						       where_of(&search)));
	} else if (facts_published(test->facts)) {
		try_published(search, report);
	} else if (torque && refused_by_torque(search, report)) {
		return;
	} else if (!search_fits(search, ALL_NODES)) {
		(torque ? warn_of_unplaced : report_unplaced)(&search, report);
		report_raise(report, torque ? VERDICT_RUNS : VERDICT_NEVER_STARTS);
	} else if (!torque && !chunks_fit_together(&search, report)) {
		report_raise(report, VERDICT_NEVER_STARTS);
	} else if (with_start && !search.reservation) { /* its nodes show all of it as in use */
		note_idle_gpus(&search, report);
		if (!search_fits(search, IN_SERVICE)) {
			report_wait(report, FIELD_NODES,
				    "The job needs nodes that are down or offline now.");
		}
		report->result.start =
			report->result.start != START_WAITS && search_fits(search, FREE_NOW)
				? START_FITS_NOW
				: START_WAITS;
	}
}
