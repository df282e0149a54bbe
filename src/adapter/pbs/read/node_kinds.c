#include "adapter/pbs/read/hosts.h"

#include "adapter/pbs/qsub/chunks.h"
#include "base/text.h"
#include "model/limit.h"

#include <inttypes.h>
#include <string.h>

/* The value of KEY in a list such as "physmem=8kb,ncpus=4"; or NULL. */
static const char *status_item(const char *status, const char *key, struct arena *arena)
{
	return features_get(words_split(arena, status, ",;"), key);
}

static void add_gpus(struct node_kind *kind, int64_t count, const char *type, struct arena *arena)
{
	if (count > 0) {
		*ARENA_PUSH(arena, kind->gpus, kind->gpu_count) =
			(struct gres){RESOURCE_GPU, type, count};
	}
}

static void describe_pro(struct node_kind *kind, struct native attributes, struct arena *arena)
{
	const char *gpu_type = NULL;

	kind->cpus = amount_parse(pbs_attribute(attributes, AVAILABLE, "ncpus"));
	kind->mem_bytes = pbs_bytes(pbs_attribute(attributes, AVAILABLE, "mem"));
	for (size_t i = 0; i < attributes.count; i++) {
		const char *key = attributes.items[i].key, *value = attributes.items[i].value;
		const char *name = text_after(key, AVAILABLE ".");

		if (text_equal(key, "queue")) {
			native_add(&kind->native, arena, key, value);
		}
		if (!name || pbs_list_has("host,vnode,ncpus,mem,vmem,ngpus", name)) {
			continue;
		}
		native_add(&kind->native, arena, name, value);
		if (resource_names_gpu(name)) {
			gpu_type = arena_strdup(arena, value);
		} else if (text_equal_nocase(value, "true")) {
			words_add(&kind->features, arena, arena_strdup(arena, name));
		} else if (!known(pbs_bytes(value)) &&
			   !pbs_list_has("False,linux,<various>", value) && !strchr(value, ',') &&
			   !text_equal_nocase(name, "Qlist")) {
			words_printf(&kind->features, arena, "%s=%s", name, value);
		}
	}
	add_gpus(kind, amount_parse(pbs_attribute(attributes, AVAILABLE, "ngpus")), gpu_type,
		 arena);
}

/* A job can ask for a model of GPU only by a property, so only such a one is a type. */
static void describe_torque(struct node_kind *kind, struct native attributes, struct arena *arena)
{
	const char *product =
		status_item(native_get(attributes, "gpu_status"), "gpu_product_name", arena);
	const char *gpu_type = NULL;

	kind->cpus = amount_parse(native_get(attributes, "np"));
	kind->sockets = amount_parse(native_get(attributes, "total_sockets"));
	kind->cores = amount_parse(native_get(attributes, "total_cores"));
	kind->mem_bytes =
		pbs_bytes(status_item(native_get(attributes, "status"), "physmem", arena));
	kind->features = words_split(arena, native_get(attributes, "properties"), ", ");
	kind->about = product ? arena_printf(arena, "Its GPUs are %s.", product) : NULL;
	for (size_t i = 0; i < kind->features.count; i++) {
		const char *property = kind->features.items[i];

		if (strpbrk(property, "0123456789") && text_contains_nocase(product, property)) {
			gpu_type = property;
		}
	}
	add_gpus(kind, amount_parse(native_get(attributes, "gpus")), gpu_type, arena);
}

static struct node_kind describe(enum pbs_dialect dialect, struct native attributes,
				 struct arena *arena)
{
	struct node_kind kind = {.cores = UNKNOWN, .sockets = UNKNOWN, .disk_bytes = UNKNOWN};

	(dialect == DIALECT_PRO ? describe_pro : describe_torque)(&kind, attributes, arena);
	if (kind.cores <= 0) {
		kind.cores = kind.cpus;
	}
	kind.threads_per_core = kind.cores > 0 ? max64(kind.cpus / kind.cores, 1) : 1;
	return kind;
}

const struct node_kind *pbs_node_kind(struct map *kinds, struct native attributes,
				      enum pbs_dialect dialect, struct arena *arena,
				      struct arena *scratch)
{
	SCOPED(arena_fini) struct arena test = {0};
	struct node_kind seen = describe(dialect, attributes, &test);
	SCOPED(buf_fini) struct buf key = {0};

	buf_printf(&key, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s", seen.cpus,
		   seen.cores, seen.mem_bytes, kind_gpus(&seen, NULL), text_or(seen.about, ""),
		   words_join(&test, seen.features, ","));
	for (size_t i = 0; i < seen.native.count; i++) {
		buf_printf(&key, "\n%s=%s", seen.native.items[i].key, seen.native.items[i].value);
	}
	struct map_entry *entry = map_enter(kinds, scratch, buf_text(&key));

	if (!entry->value) {
		seen = describe(dialect, attributes, arena);
		entry->value = arena_copy(arena, &seen, sizeof seen);
	}
	return entry->value;
}
