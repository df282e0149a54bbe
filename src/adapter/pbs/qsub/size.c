/* From the size of a request to "select" or "nodes", its launcher, and its array's form. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "check/published.h"
#include "model/array_indexes.h"

#include <inttypes.h>
#include <string.h>

/* Torque has no step, so such an array is listed in full. */
enum { MAX_LISTED_TASKS = 1000 };

/* A part of a request, laid out. */
struct chunk_layout {
	struct chunk chunk;
	bool loose; /* each chunk is one task, and may go on any node */
};

/* Queues count each loose chunk as a node, so tasks are packed where the nodes are known. */
static bool may_be_loose(const struct qsub_script *script, const struct request *request)
{
	struct gpu_request gpus = request->gpus;

	if (script->input->facts->inventory && !native_get(request->native, FREE_PLACEMENT)) {
		return false;
	}
	if (request->memory.per == MEMORY_PER_NODE || request->whole_nodes) {
		return false;
	}
	if (script->dialect == DIALECT_TORQUE) {
		return request->cpus_per_task < 2 && !gpus.count && !request->features &&
		       !request->next;
	}
	return !gpus.count || gpus.per == GPUS_PER_TASK ||
	       (gpus.per == GPUS_PER_JOB && gpus.count % request->tasks == 0);
}

static int64_t tasks_held(const struct node_kind *kind, const struct request *request)
{
	int64_t cpus = kind->cpus, gpus = kind_gpus(kind, NULL);

	if (request->memory.per == MEMORY_PER_CPU && request->memory.bytes &&
	    known(kind->mem_bytes)) {
		cpus = min64(cpus, kind->mem_bytes / request->memory.bytes);
	}
	int64_t tasks = max64(cpus, 0) / max64(request->cpus_per_task, 1);

	if (request->gpus.count && request->gpus.per == GPUS_PER_TASK && known(gpus)) {
		return min64(tasks, gpus / request->gpus.count);
	}
	return request->gpus.count && !gpus ? 0 : tasks;
}

/* The fewest of the queue's smallest nodes that share the tasks evenly; 1 if they are unknown. */
static int64_t nodes_for(const struct facts *facts, const struct request *request)
{
	const struct inventory *inventory = facts->inventory;
	int64_t on_one = INT64_MAX;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (tasks_held(kind, request) &&
		    (!request->queue || kind_in_queue(kind, request->queue))) {
			on_one = min64(on_one, tasks_held(kind, request));
		}
	}
	int64_t fewest = divide_up(request->tasks, max64(on_one, 1));

	for (int64_t nodes = fewest; nodes <= 2 * fewest && nodes < fewest + 1000; nodes++) {
		if (request->tasks % nodes == 0) {
			return nodes;
		}
	}
	return fewest;
}

static struct chunk_layout lay_out(const struct qsub_script *script, const struct request *request)
{
	int64_t tasks = request->tasks, count = request->nodes, ranks = request->tasks_per_node;
	int64_t gpus = request->gpus.count, bytes = request->memory.bytes;
	bool loose = tasks > 1 && !count && !ranks && may_be_loose(script, request);

	if (loose) {
		count = tasks;
	} else if (tasks && !count) {
		count = ranks ? divide_up(tasks, ranks) : nodes_for(script->input->facts, request);
	}
	count = max64(count, 1);
	if (tasks > 1) {
		ranks = ranks ? min64(ranks, tasks) : divide_up(tasks, count);
	}
	int64_t cpus = amount_multiply(max64(ranks, 1), max64(request->cpus_per_task, 1));

	if (request->gpus.per == GPUS_PER_JOB) {
		gpus = divide_up(gpus, count);
	} else if (request->gpus.per == GPUS_PER_TASK) {
		gpus = amount_multiply(gpus, max64(ranks, 1));
	}
	if (request->memory.per == MEMORY_PER_CPU || request->memory.per == MEMORY_PER_GPU) {
		bytes = amount_multiply(bytes, request->memory.per == MEMORY_PER_CPU ? cpus : gpus);
	}
	return (struct chunk_layout){{count, cpus, ranks, gpus, bytes,
				      words_split(script->arena, request->features, ":,& ")},
				     loose};
}

struct launch pbs_launch(enum pbs_dialect dialect, const struct facts *facts,
			 const struct request *request, struct arena *arena)
{
	struct qsub_script script = qsub_parse(dialect, facts, "", arena);
	struct chunk chunk = lay_out(&script, request).chunk;
	int64_t slots = amount_multiply(chunk.count, max64(chunk.ranks, 1));
	int64_t tasks = request->tasks > 1 ? request->tasks : slots;
	int64_t cpus = max64(request->cpus_per_task, 1);
	struct launch launch = {.prefix = "mpiexec"};

	/* NCPUS and PBS_NUM_PPN count the CPUs of all the tasks on a node. */
	if (chunk.ranks > 1) {
		launch.cpus = arena_printf(arena, "%" PRId64, cpus);
	}
	if (dialect == DIALECT_TORQUE && cpus > 1) {
		/* Torque's node file has a line for each CPU, and mpiexec starts a task a line. */
		launch.prefix_setup = arena_printf(arena,
						   "task_hosts=$(mktemp); awk 'NR %% %" PRId64
						   " == 0' \"$PBS_NODEFILE\" >\"$task_hosts\"",
						   cpus);
		launch.prefix = arena_printf(
			arena, "mpiexec -n %" PRId64 " -machinefile \"$task_hosts\"", tasks);
	} else if (tasks != slots) {
		launch.prefix = arena_printf(arena, "mpiexec -n %" PRId64, tasks);
	}
	return launch;
}

/* How this site's jobs name the model TYPE; NULL where there is no need, as it has no other. */
static const char *gpu_term(const struct qsub_script *script, const char *type)
{
	const struct inventory *inventory = script->input->facts->inventory;
	const char *key = "gpu_model";
	bool others = false, found = false;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		for (size_t k = 0; k < kind->native.count; k++) {
			if (resource_names_gpu(kind->native.items[k].key)) {
				key = kind->native.items[k].key;
			}
		}
		for (size_t k = 0; k < kind->gpu_count; k++) {
			bool same = text_equal_nocase(kind->gpus[k].type, type);

			if (same) {
				type = kind->gpus[k].type;
			}
			found = found || same;
			others = others || !same;
		}
	}
	if (found && !others && facts_published(script->input->facts)) {
		return NULL;
	}
	return script->dialect == DIALECT_PRO ? arena_printf(script->arena, "%s=%s", key, type)
					      : type;
}

static void add_amount(struct buf *spec, const char *name, int64_t amount)
{
	if (amount) {
		buf_printf(spec, ":%s=%" PRId64, name, amount);
	}
}

static void add_pro_chunk(struct buf *spec, const struct chunk *chunk, struct arena *arena)
{
	bool threaded = chunk->ranks && chunk->cpus > chunk->ranks &&
			!features_get(chunk->features, "ompthreads");

	buf_printf(spec, "%" PRId64, chunk->count);
	add_amount(spec, "ncpus", chunk->cpus);
	add_amount(spec, "mpiprocs", features_get(chunk->features, "mpiprocs") ? 0 : chunk->ranks);
	add_amount(spec, "ompthreads", threaded ? chunk->cpus / chunk->ranks : 0);
	add_amount(spec, "ngpus", chunk->gpus);
	if (chunk->mem_bytes) {
		buf_printf(spec, ":mem=%s", pbs_format_bytes(chunk->mem_bytes, arena));
	}
	for (size_t i = 0; i < chunk->features.count; i++) {
		const char *feature = chunk->features.items[i];

		buf_printf(spec, ":%s%s", feature, feature_value(feature) ? "" : "=True");
	}
}

static void add_torque_chunk(struct buf *spec, const struct chunk *chunk)
{
	const char *host = features_get(chunk->features, "host");

	if (host) {
		buf_add(spec, host);
	} else {
		buf_printf(spec, "%" PRId64, chunk->count);
	}
	add_amount(spec, "ppn", chunk->cpus);
	add_amount(spec, "gpus", chunk->gpus);
	for (size_t i = 0; i < chunk->features.count; i++) {
		const char *feature = chunk->features.items[i];

		if (!text_after(feature, "host=") && !text_after(feature, "mpiprocs=") &&
		    !text_after(feature, "ompthreads=")) {
			buf_printf(spec, ":%s", feature);
		}
	}
}

/* A script that is edited keeps its own -l place, where that still makes sense. */
static const char *place_for(const struct qsub_script *script, const char *usual, bool loose,
			     bool whole)
{
	struct words old = words_split(script->arena, qsub_value(script, 'l', "place"), ":");
	struct words place = {0};

	if (usual && !loose && !qsub_find(script, 'l', "select")) {
		words_add(&place, script->arena, usual);
	}
	for (size_t i = 0; i < old.count; i++) {
		const char *word = old.items[i];
		bool is_dropped =
			(whole ? text_equal(word, "shared") : text_after(word, "excl") != NULL) ||
			(loose && pbs_list_has("pack,scatter,vscatter", word));

		if (!is_dropped) {
			words_add_unique(&place, script->arena, word);
		}
	}
	if (whole && !words_contain(place, "exclhost")) {
		words_add_unique(&place, script->arena, "excl");
	}
	return words_join(script->arena, place, ":");
}

bool qsub_asks_for_size(const struct request *request)
{
	return request->nodes || request->tasks || request->tasks_per_node ||
	       request->cpus_per_task || request->memory.per || request->gpus.count ||
	       request->features || request->whole_nodes;
}

/* All the parts of a request, laid out. */
struct select_spec {
	const char *text; /* the value of "select" or "nodes" */
	struct chunk total;
	bool loose;
};

static struct select_spec spec_of(const struct qsub_script *script, const struct request *request)
{
	struct arena *arena = script->arena;
	struct chunks all = {0};
	struct buf text = {0};
	bool loose = false;

	for (const struct request *part = request; part && qsub_asks_for_size(part);
	     part = part->next) {
		struct chunk_layout layout = lay_out(script, part);
		const char *type = layout.chunk.gpus ? text_or(part->gpus.type, NULL) : NULL;
		const char *term = type ? gpu_term(script, type) : NULL;

		if (term) {
			words_add_unique(&layout.chunk.features, arena, term);
		}
		buf_separate(&text, "+");
		if (script->dialect == DIALECT_PRO) {
			add_pro_chunk(&text, &layout.chunk, arena);
		} else {
			add_torque_chunk(&text, &layout.chunk);
		}
		loose = loose || layout.loose;
		*ARENA_PUSH(arena, all.items, all.count) = layout.chunk;
	}
	/* Torque's "procs" stands for the whole job. */
	loose = loose && (script->dialect == DIALECT_PRO || all.count == 1);
	return (struct select_spec){buf_finish(&text, arena), chunks_total(all), loose};
}

/* Of two changes to one setting, the first holds; so each list ends by removing the rest. */
struct qsub_changes qsub_size_changes(const struct qsub_script *script,
				      const struct request *request)
{
	struct arena *arena = script->arena;
	struct select_spec spec = spec_of(script, request);
	struct words rest = words_split(arena, SIZE_RESOURCES ",feature", ",");
	bool whole = request->whole_nodes || (request->memory.per && !request->memory.bytes);
	struct qsub_changes changes = {0};

	if (script->dialect == DIALECT_PRO) {
		const char *usual = text_or(native_get(request->native, FREE_PLACEMENT), "scatter");

		qsub_set(&changes, arena, 'l', "select", spec.text);
		qsub_set(&changes, arena, 'l', "place",
			 place_for(script, spec.total.count > 1 ? usual : NULL, spec.loose, whole));
	} else {
		bool by_cpu = request->memory.per == MEMORY_PER_CPU && !request->next;
		int64_t bytes = by_cpu ? request->memory.bytes : spec.total.mem_bytes;

		qsub_set(&changes, arena, 'l', spec.loose ? "procs" : "nodes",
			 spec.loose ? arena_printf(arena, "%" PRId64, spec.total.count)
				    : spec.text);
		qsub_set(&changes, arena, 'l', by_cpu ? "pmem" : "mem",
			 bytes ? pbs_format_bytes(bytes, arena) : NULL);
		*ARENA_PUSH(arena, changes.items, changes.count) =
			(struct qsub_change){'n', .removes = !whole};
	}
	for (size_t i = 0; i < rest.count; i++) {
		qsub_set(&changes, arena, 'l', rest.items[i], NULL);
	}
	return changes;
}

/* "1,3,5" is a range too. */
static bool as_one_range(const char *array, struct index_range *whole)
{
	indexes_next(&array, whole);
	for (struct index_range next; indexes_next(&array, &next); whole->last = next.last) {
		if (whole->first == whole->last) {
			whole->step = next.first - whole->last;
		}
		if (whole->step < 1 || next.first - whole->last != whole->step ||
		    (whole->last - whole->first) % whole->step ||
		    (next.last > next.first && next.step != whole->step)) {
			return false;
		}
	}
	return whole->last > whole->first;
}

const char *qsub_format_array(const char *array, enum pbs_dialect dialect, struct arena *arena)
{
	int64_t tasks = indexes_count(array);
	struct index_range range;
	struct buf out = {0};

	if (!known(tasks)) {
		return NULL;
	}
	if (dialect == DIALECT_TORQUE && !strchr(array, ':')) {
		return array;
	}
	if (dialect == DIALECT_TORQUE && tasks <= MAX_LISTED_TASKS) {
		buf_add(&out, words_join(arena, indexes_expand(array, arena), ","));
	} else if (dialect == DIALECT_PRO && as_one_range(array, &range)) {
		indexes_add(&out, range);
	} else {
		return NULL;
	}
	buf_add(&out, indexes_cap(array));
	return buf_finish(&out, arena);
}
