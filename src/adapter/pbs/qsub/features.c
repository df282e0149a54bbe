#include "adapter/pbs/qsub/features.h"

#include "adapter/pbs/read/values.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

const char *feature_name(const char *feature, struct arena *arena)
{
	return arena_strndup(arena, feature, strcspn(feature, "="));
}

const char *feature_value(const char *feature)
{
	return text_after(feature + strcspn(feature, "="), "=");
}

const char *features_get(struct words features, const char *name)
{
	for (size_t i = 0; i < features.count; i++) {
		const char *rest = text_after(features.items[i], name);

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

bool pbs_kind_has(const struct node_kind *kind, const char *feature, struct arena *arena)
{
	const char *name = feature_name(feature, arena), *asked = feature_value(feature);
	const char *own = native_get(kind->native, name);

	if (!asked) {
		return words_contain(kind->features, name);
	}
	if (text_equal_nocase(asked, "false")) {
		return !pbs_true(own);
	}
	if (known(pbs_bytes(asked)) && known(pbs_bytes(own))) {
		return pbs_bytes(own) >= pbs_bytes(asked);
	}
	return pbs_list_has(own, asked) || words_contain(kind->features, feature);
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
		if (text_equal(native_get(inventory->kinds[i]->native, "queue"), name)) {
			return false;
		}
	}
	return !tie || text_equal(tie, name);
}
