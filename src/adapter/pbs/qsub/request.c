/* From a script's settings to a request. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

#include <string.h>

/* The options for which a member of the request stands. */
#define MEMBER_LETTERS "NqAoJtn"

static int64_t count_of(struct native resources, const char *name)
{
	return min64(max64(amount_parse(native_get(resources, name)), 0), INT32_MAX);
}

static void add_features(struct chunk *chunk, struct words features, struct arena *arena)
{
	for (size_t i = 0; i < features.count && chunk->features.count < MAX_FEATURES; i++) {
		words_add_unique(&chunk->features, arena, features.items[i]);
	}
}

/* What is asked for the whole job goes to the chunks that do not say. */
static void share_out(struct qsub_shape *shape, struct native resources, struct arena *arena)
{
	int64_t pieces = chunks_total(shape->chunks).count;
	int64_t bytes = max64(pbs_bytes(native_get(resources, "mem")), 0);
	int64_t cpus = max64(count_of(resources, "ncpus") / pieces, count_of(resources, "ppn"));
	int64_t gpus = max64(count_of(resources, "ngpus"), count_of(resources, "gpus"));
	const char *host = native_get(resources, "host");
	struct words features = words_split(arena, native_get(resources, "feature"), ":");

	for (size_t i = 0; i < shape->chunks.count; i++) {
		struct chunk *chunk = &shape->chunks.items[i];

		if (!chunk->cpus) {
			chunk->cpus = cpus;
		}
		if (!chunk->gpus) {
			chunk->gpus = (gpus + pieces - 1) / pieces;
		}
		if (!chunk->mem_bytes) {
			chunk->mem_bytes = bytes / pieces;
		}
		if (host) {
			words_printf(&chunk->features, arena, "host=%s", host);
		}
		add_features(chunk, features, arena);
	}
}

struct qsub_shape qsub_shape_of(struct native resources, enum pbs_dialect dialect,
				struct arena *arena)
{
	const char *select = dialect == DIALECT_PRO ? native_get(resources, "select") : NULL;
	const char *spec = text_or(select, native_get(resources, "nodes"));
	struct words place = words_split(arena, native_get(resources, "place"), ":");
	int64_t procs = count_of(resources, "procs");
	struct qsub_shape shape = {.from_select = select != NULL, .implicit = !spec && !procs};
	struct error ignored;

	chunks_parse(text_or(spec, "1"), select != NULL, arena, &shape.chunks, &ignored);
	if (!spec && procs) {
		*shape.chunks.items = (struct chunk){.count = procs, .cpus = 1, .ranks = 1};
	} else if (!select || words_contain(place, "scatter") || words_contain(place, "vscatter")) {
		shape.arrangement = PLACE_SCATTER;
	} else if (words_contain(place, "pack")) {
		shape.arrangement = PLACE_PACK;
	}
	shape.exclusive = words_contain(place, "excl") || words_contain(place, "exclhost") ||
			  text_equal_nocase(native_get(resources, "naccesspolicy"), "singlejob") ||
			  (spec && strstr(spec, "#excl"));
	shape.scatters_by_vnode = select && words_contain(place, "vscatter");
	shape.takes_whole_hosts = words_contain(place, "exclhost");
	shape.cpu_mem_bytes = max64(pbs_bytes(native_get(resources, "pmem")), 0);
	share_out(&shape, resources, arena);
	return shape;
}

struct chunks qsub_shape_chunks(const struct qsub_shape *shape, struct arena *arena)
{
	struct chunk whole = chunks_total(shape->chunks);

	if (shape->arrangement != PLACE_PACK) {
		return shape->chunks;
	}
	whole.count = 1;
	for (size_t i = 0; i < shape->chunks.count; i++) {
		add_features(&whole, shape->chunks.items[i].features, arena);
	}
	return (struct chunks){.items = arena_copy(arena, &whole, sizeof whole), .count = 1};
}

static bool is_gpu_type(const struct qsub_script *script, const char *feature)
{
	const struct inventory *inventory = script->input->facts->inventory;

	if (feature_value(feature)) {
		return resource_names_gpu(feature_name(feature, script->arena));
	}
	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (kind_gpus(inventory->kinds[i], feature)) {
			return true;
		}
	}
	return false;
}

static void take_features(const struct qsub_script *script, const struct chunk *chunk,
			  struct request *request)
{
	struct words features = {0};

	for (size_t i = 0; i < chunk->features.count; i++) {
		const char *feature = chunk->features.items[i];

		if (chunk->gpus && is_gpu_type(script, feature)) {
			request->gpus.type = text_or(feature_value(feature), feature);
		} else if (amount_parse(text_after(feature, "ompthreads=")) !=
			   max64(request->cpus_per_task, 1)) {
			words_add(&features, script->arena, feature);
		}
	}
	if (chunk->ranks && !request->tasks && !request->tasks_per_node) {
		words_printf(&features, script->arena, "mpiprocs=%d", (int)chunk->ranks);
	}
	request->features = text_or(words_join(script->arena, features, ":"), NULL);
}

/* "ppn" does not say whether its cores are for processes or for threads; the commands may. */
static bool starts_processes(const struct qsub_script *script)
{
	const char *body = script->text + script->body_start;

	return strstr(body, "mpirun") || strstr(body, "mpiexec") || strstr(body, "PBS_NODEFILE") ||
	       strstr(body, "PBS_NP");
}

static void take_chunk(const struct qsub_script *script, const struct qsub_shape *shape,
		       struct chunk chunk, struct request *request)
{
	int64_t cpus = max64(chunk.cpus, 1);

	if (!shape->from_select && !shape->implicit && !chunk.ranks && chunk.cpus &&
	    (chunk.count > 1 || starts_processes(script))) {
		chunk.ranks = cpus;
	}
	request->cpus_per_task = chunk.cpus;
	request->gpus.count = chunk.gpus;
	if (chunk.mem_bytes || shape->cpu_mem_bytes) {
		request->memory = chunk.mem_bytes
					  ? (struct memory){MEMORY_PER_NODE, chunk.mem_bytes}
					  : (struct memory){MEMORY_PER_CPU, shape->cpu_mem_bytes};
	}
	if (shape->arrangement == PLACE_FREE && chunk.ranks == 1 && chunk.count > 1) {
		request->tasks = chunk.count;
		request->cpus_per_task = cpus > 1 ? cpus : 0;
		request->gpus.per = chunk.gpus ? GPUS_PER_TASK : GPUS_PER_NODE;
		if (chunk.mem_bytes) {
			request->memory =
				(struct memory){MEMORY_PER_CPU, max64(chunk.mem_bytes / cpus, 1)};
		}
	} else {
		request->nodes = shape->implicit ? 0 : chunk.count;
		if (chunk.ranks && cpus % chunk.ranks == 0) {
			request->tasks_per_node = chunk.ranks;
			request->cpus_per_task = cpus > chunk.ranks ? cpus / chunk.ranks : 0;
		}
	}
	request->whole_nodes = shape->exclusive || qsub_find(script, 'n', NULL);
	take_features(script, &chunk, request);
}

static size_t resource_line(const struct qsub_script *script, const char *names)
{
	struct words each = words_split(script->arena, names, ",");
	size_t line = 0;

	for (size_t i = 0; i < each.count && !line; i++) {
		line = qsub_line(script, qsub_find(script, 'l', each.items[i]));
	}
	return line;
}

static void take_size(const struct qsub_script *script, struct request *request)
{
	bool selects = qsub_find(script, 'l', "select") &&
		       (script->dialect == DIALECT_PRO || !qsub_find(script, 'l', "nodes"));
	struct qsub_shape shape = qsub_shape_of(
		qsub_resources(script), selects ? DIALECT_PRO : DIALECT_TORQUE, script->arena);
	struct chunks chunks = qsub_shape_chunks(&shape, script->arena);

	for (enum field field = FIELD_NODES; field <= FIELD_WHOLE_NODES; field++) {
		request->lines[field] = resource_line(
			script, field == FIELD_MEMORY ? "mem,pmem,select" : SIZE_RESOURCES);
	}
	if (chunks_total(chunks).count > 1 && shape.arrangement == PLACE_FREE &&
	    (chunks.items->ranks == 1 || qsub_find(script, 'l', "place"))) {
		native_add(&request->native, script->arena, FREE_PLACEMENT, "free");
	}
	for (size_t i = 0; i < chunks.count; i++) {
		take_chunk(script, &shape, chunks.items[i], request);
		if (i + 1 < chunks.count) {
			struct request *next = arena_alloc(script->arena, sizeof *next);

			memcpy(next->lines, request->lines, sizeof next->lines);
			request->next = next;
			request = next;
		}
	}
}

static const char *take_text(const struct qsub_script *script, struct request *request,
			     enum field field, char letter, const char *name)
{
	const struct qsub_setting *setting = qsub_find(script, letter, name);

	if (setting) {
		request->lines[field] = qsub_line(script, setting);
	}
	return setting ? text_or(setting->value, NULL) : NULL;
}

static bool has_member(const struct qsub_script *script, const struct qsub_setting *setting)
{
	if (setting->letter == 'l') {
		return pbs_list_has(SIZE_RESOURCES ",walltime,feature", setting->name) ||
		       (script->dialect == DIALECT_TORQUE && text_equal(setting->name, "qos"));
	}
	return strchr(MEMBER_LETTERS, setting->letter) ||
	       (setting->letter == 'r' && text_equal(setting->value, "y"));
}

struct request qsub_request(const struct qsub_script *script)
{
	struct request request = {
		.body = commands_trimmed(script->text + script->body_start, script->arena)};
	const char *wall = take_text(script, &request, FIELD_TIME, 'l', "walltime");

	request.wall_s = max64(pbs_seconds(wall, DIALECT_TORQUE), 0);
	request.name = take_text(script, &request, FIELD_NAME, 'N', NULL);
	request.queue = take_text(script, &request, FIELD_QUEUE, 'q', NULL);
	request.account = take_text(script, &request, FIELD_ACCOUNT, 'A', NULL);
	request.output = take_text(script, &request, FIELD_OUTPUT, 'o', NULL);
	request.requeue = text_equal(take_text(script, &request, FIELD_REQUEUE, 'r', NULL), "y");
	request.array = take_text(script, &request, FIELD_ARRAY, 'J', NULL);
	request.array = text_or(take_text(script, &request, FIELD_ARRAY, 't', NULL), request.array);
	if (script->dialect == DIALECT_TORQUE) {
		request.qos = take_text(script, &request, FIELD_QOS, 'l', "qos");
	}
	take_size(script, &request);
	for (size_t i = 0; i < script->setting_count; i++) {
		const struct qsub_setting *setting = &script->settings[i];
		bool counts = setting->letter == 'v' ||
			      setting == qsub_find(script, setting->letter, setting->name);

		if (counts && !has_member(script, setting)) {
			native_add(&request.native, script->arena,
				   arena_printf(script->arena, "-%c%s%s", setting->letter,
						setting->name ? " " : "",
						text_or(setting->name, "")),
				   setting->value);
		}
	}
	return request;
}
