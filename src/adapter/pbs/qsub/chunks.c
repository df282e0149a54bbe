#include "adapter/pbs/qsub/chunks.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static int64_t *amount_named(struct chunk *chunk, const char *name)
{
	if (pbs_list_has("ncpus,ppn", name)) {
		return &chunk->cpus;
	}
	if (pbs_list_has("ngpus,gpus", name)) {
		return &chunk->gpus;
	}
	if (text_equal(name, "mpiprocs")) {
		return &chunk->ranks;
	}
	return text_equal(name, "mem") ? &chunk->mem_bytes : NULL;
}

static bool read_term(struct chunks *chunks, const char *term, bool is_select, struct arena *arena,
		      struct error *err)
{
	struct chunk *chunk = &chunks->items[chunks->count - 1];
	const char *name = feature_name(term, arena), *value = feature_value(term);
	int64_t *amount = value ? amount_named(chunk, name) : NULL;

	if (!*name || (value ? !*value : is_select)) {
		return error_set(err, "'%s' is not of the form name=value", term);
	}
	if (!amount) {
		bool is_flag = value && pbs_true(value) && *value != '1';

		if (chunk->features.count == MAX_FEATURES) {
			return error_set(err, TOO_MANY_FEATURES);
		}
		words_add(&chunk->features, arena, is_flag ? name : term);
		return true;
	}
	bool is_size = amount == &chunk->mem_bytes;
	int64_t given = is_size ? pbs_bytes(value) : amount_parse(value);

	if (!known(given) || (!is_size && given > INT32_MAX) ||
	    (!given && text_equal(name, "ppn"))) {
		return error_set(err, "%s must be %s, not '%s'", name,
				 is_size ? "a whole number with a unit, such as 1536mb or 4gb"
					 : "a count",
				 value);
	}
	if (is_select && *amount) {
		return error_set(err, "a chunk gives %s twice", name);
	}
	*amount = given;
	words_add_unique(&chunks->keys, arena, name);
	return true;
}

static bool read_chunk(struct chunks *chunks, char *text, bool is_select, struct arena *arena,
		       struct error *err)
{
	struct chunk *chunk = ARENA_PUSH(arena, chunks->items, chunks->count);
	const char *first = strsep(&text, ":");
	bool counted = known(amount_parse(first)), valid = true;

	chunk->count = counted ? min64(max64(amount_parse(first), 1), INT32_MAX) : 1;
	if (counted ? chunk->count != amount_parse(first)
		    : !isalpha((unsigned char)*first) && !strchr(first, '.')) {
		valid = error_set(err, "'%s' is not a count of %s", first,
				  is_select ? "chunks" : "nodes");
	} else if (!counted) {
		valid = read_term(chunks,
				  is_select || feature_value(first)
					  ? first
					  : arena_printf(arena, "host=%s", first),
				  is_select, arena, err);
	}
	while (text) {
		valid = read_term(chunks, strsep(&text, ":"), is_select, arena, err) && valid;
	}
	return valid;
}

bool chunks_parse(const char *text, bool is_select, struct arena *arena, struct chunks *out,
		  struct error *err)
{
	/* "nodes=2#excl" ends in a word on sharing. */
	char *rest = arena_strcut(arena, text, is_select ? "" : "#");
	bool valid = true;

	*out = (struct chunks){0};
	while (rest && out->count < MAX_CHUNK_KINDS) {
		valid = read_chunk(out, strsep(&rest, "+"), is_select, arena, err) && valid;
	}
	return rest ? error_set(err, "berth reads at most %d parts", MAX_CHUNK_KINDS) : valid;
}

struct chunk chunks_total(struct chunks chunks)
{
	struct chunk total = {0};

	for (size_t i = 0; i < chunks.count; i++) {
		const struct chunk *chunk = &chunks.items[i];
		int64_t count = chunk->count;

		total.count = amount_add(total.count, count);
		total.cpus = amount_add(total.cpus, amount_multiply(count, max64(chunk->cpus, 1)));
		total.ranks = amount_add(total.ranks, amount_multiply(count, chunk->ranks));
		total.gpus = amount_add(total.gpus, amount_multiply(count, chunk->gpus));
		total.mem_bytes =
			amount_add(total.mem_bytes, amount_multiply(count, chunk->mem_bytes));
	}
	return total;
}

const char *feature_name(const char *feature, struct arena *arena)
{
	return arena_strcut(arena, feature, "=");
}

const char *feature_value(const char *feature)
{
	return text_after(feature + strcspn(feature, "="), "=");
}

const char *features_get(struct words features, const char *name)
{
	for (size_t i = 0; i < features.count; i++) {
		const char *rest = text_after_nocase(features.items[i], name);

		if (rest && *rest == '=') {
			return rest + 1;
		}
	}
	return NULL;
}

bool resource_names_gpu(const char *name)
{
	return pbs_list_has("gpu_model,gpu_type,gputype,gpu_name,gpuname,accelerator_model", name);
}

static const char *kind_resource(const struct node_kind *kind, const char *name)
{
	const struct native_pair *pair =
		FIND_WITH(text_equal_nocase, kind->native.items, kind->native.count, key, name);

	return pair ? pair->value : NULL;
}

bool pbs_nodes_report(const struct inventory *inventory, const char *name)
{
	for (size_t i = 0; i < inventory->kind_count; i++) {
		if (kind_resource(inventory->kinds[i], name)) {
			return true;
		}
	}
	return false;
}

bool pbs_kind_has(const struct node_kind *kind, const char *feature, struct arena *arena)
{
	const char *name = feature_name(feature, arena), *asked = feature_value(feature);
	const char *own = kind_resource(kind, name);

	if (!asked) {
		return words_contain(kind->features, name) || pbs_true(own);
	}
	if (text_equal_nocase(asked, "false")) {
		return !pbs_true(own);
	}
	if (known(pbs_bytes(asked)) && known(pbs_bytes(own))) {
		return pbs_bytes(own) >= pbs_bytes(asked);
	}
	return pbs_list_has(own, asked) || (text_equal(own, "True") && pbs_true(asked)) ||
	       words_contain(kind->features, feature);
}

struct words pbs_queue_features(struct native attributes, struct arena *arena)
{
	struct words features = words_split(
		arena, pbs_attribute(attributes, "resources_default", "neednodes"), ":");

	if (features.count && isdigit((unsigned char)features.items[0][0])) {
		features = (struct words){0};
	}
	for (size_t i = 0; i < attributes.count; i++) {
		const char *name = text_after(attributes.items[i].key, "default_chunk.");
		const char *value = attributes.items[i].value;

		if (name && !known(pbs_bytes(value))) {
			words_add(&features, arena,
				  pbs_true(value) ? arena_strdup(arena, name)
						  : arena_printf(arena, "%s=%s", name, value));
		}
	}
	return features;
}

bool pbs_kind_serves(const struct inventory *inventory, const struct node_kind *kind,
		     const char *name)
{
	const char *tie = native_get(kind->native, "queue");

	for (size_t i = 0; !tie && i < inventory->kind_count; i++) {
		if (pbs_list_has(native_get(inventory->kinds[i]->native, "queue"), name)) {
			return false;
		}
	}
	return !tie || text_equal(tie, name);
}
