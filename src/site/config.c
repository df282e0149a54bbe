#include "site/config.h"

#include "base/file.h"
#include "base/text.h"

enum { CONFIG_FORMAT = 1 };

const struct named_cluster *config_cluster(const struct config *config, const char *name)
{
	return FIND_BY(config->clusters, config->cluster_count, name, name);
}

static const char *read_text(struct document *doc, const struct entry *entry, const char *key)
{
	const char *text = document_text(doc, entry, key);

	if (text && !*text) {
		document_fail(doc, document_find(entry, key), "'%s' is empty", key);
	}
	return text;
}

static void read_cluster(struct config *config, struct document *doc, const struct entry *entry)
{
	document_allow(doc, entry, "name ssh rest token_file cluster site");
	document_require(doc, entry, "name", ENTRY_TEXT);

	struct named_cluster cluster = {
		.name = read_text(doc, entry, "name"),
		.address = {.ssh = read_text(doc, entry, "ssh"),
			    .rest = read_text(doc, entry, "rest"),
			    .token_file = read_text(doc, entry, "token_file"),
			    .other_cluster = read_text(doc, entry, "cluster")},
		.site = read_text(doc, entry, "site"),
	};
	const struct address *address = &cluster.address;

	if (cluster.name && config_cluster(config, cluster.name)) {
		document_fail(doc, entry, "there is already a cluster named '%s'", cluster.name);
	} else if (address->rest && (address->ssh || address->other_cluster)) {
		document_fail(doc, entry, "'rest' cannot go with 'ssh' or 'cluster'");
	} else if (address->token_file && !address->rest) {
		document_fail(doc, entry, "'token_file' needs 'rest'");
	} else if (!address->rest && !address->ssh && !address->other_cluster) {
		document_fail(doc, entry, "a cluster needs 'ssh', 'rest' or 'cluster'");
	}
	*ARENA_PUSH(doc->arena, config->clusters, config->cluster_count) = cluster;
}

bool config_load(struct config *config, struct arena *arena, struct error *err)
{
	struct document *doc = &config->doc;

	*config = (struct config){.path = file_user_path(arena, USER_CONFIG, "config.yaml"),
				  .doc = {.arena = arena, .err = err}};
	if (!file_exists(config->path)) {
		return true;
	}
	if (!document_read(doc, arena, config->path, CONFIG_FORMAT, err)) {
		return false;
	}
	document_allow(doc, doc->root, "format clusters theme keys");

	const struct entry *clusters = document_get(doc, doc->root, "clusters", ENTRY_LIST);

	for (size_t i = 0; clusters && i < clusters->count; i++) {
		read_cluster(config, doc, &clusters->items[i]);
	}
	return !doc->failed;
}
