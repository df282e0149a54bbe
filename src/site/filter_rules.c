/* The "filter" key of a profile. */
#include "base/amount.h"
#include "base/document.h"
#include "base/text.h"
#include "site/profile.h"

enum { MAX_RULES = 200 };

static struct words read_options(struct document *doc, const struct entry *map, const char *key)
{
	struct words names = document_names(doc, map, key);

	for (size_t i = 0; i < names.count; i++) {
		if (!text_or(text_after(names.items[i], "--"), NULL)) {
			document_fail(doc, document_find(map, key),
				      "'%s' takes options by their long names, as --mem; not '%s'",
				      key, names.items[i]);
		}
	}
	return names;
}

static int64_t read_seconds(struct document *doc, const struct entry *map, const char *key)
{
	return max64(document_seconds(doc, map, key), 0);
}

static struct filter_condition read_condition(struct document *doc, const struct entry *map)
{
	struct filter_condition when = {
		.queues = document_names(doc, map, "partition"),
		.accounts = document_names(doc, map, "account"),
		.qos_names = document_names(doc, map, "qos"),
		.gpu_types = document_names(doc, map, "gpu_type"),
		.longer_than_s = read_seconds(doc, map, "longer_than"),
		.at_most_s = read_seconds(doc, map, "at_most"),
		.without = read_options(doc, map, "without"),
	};

	document_allow(doc, map, "partition account qos gpus gpu_type longer_than at_most without");
	if (document_find(map, "gpus")) {
		when.gpus = document_flag(doc, map, "gpus", false) ? FILTER_WITH_GPUS
								   : FILTER_WITHOUT_GPUS;
	}
	return when;
}

static struct imposed read_changes(struct document *doc, const struct entry *map)
{
	struct imposed sets = {
		.queue = text_or(words_join(doc->arena, document_names(doc, map, "partition"), ","),
				 NULL),
		.account = text_or(document_text(doc, map, "account"), NULL),
		.qos = text_or(document_text(doc, map, "qos"), NULL),
		.wall_s = read_seconds(doc, map, "time"),
	};

	document_allow(doc, map, "partition account qos time exclusive");
	if (document_find(map, "exclusive")) {
		sets.sharing = document_flag(doc, map, "exclusive", false) ? SHARING_WHOLE_NODES
									   : SHARING_SHARED_NODES;
	}
	return sets;
}

static struct filter_rule read_rule(struct document *doc, const struct entry *map)
{
	const struct entry *changes = document_get(doc, map, "set", ENTRY_MAP);
	struct filter_rule rule = {
		.when = read_condition(doc, document_get(doc, map, "when", ENTRY_MAP)),
		.refuses = document_flag(doc, map, "refuse", false),
		.required = read_options(doc, map, "require"),
		.forbidden = read_options(doc, map, "forbid"),
		.max_wall_s = read_seconds(doc, map, "max_time"),
		.sets = read_changes(doc, changes),
		.says = text_or(document_text(doc, map, "says"), NULL),
	};

	document_allow(doc, map, "when refuse require forbid max_time set says source");
	if (!rule.refuses && !rule.required.count && !rule.forbidden.count && !rule.max_wall_s &&
	    !changes) {
		document_fail(doc, map, "a rule needs refuse, require, forbid, max_time or set");
	}
	return rule;
}

void profile_read_filter(struct profile *profile, struct document *doc)
{
	struct filter_rules *rules = &profile->filter;
	const struct entry *map = document_get(doc, doc->root, "filter", ENTRY_MAP);
	const struct entry *list = document_get(doc, map, "rules", ENTRY_LIST);

	if (!map) {
		return;
	}
	document_allow(doc, map, "complete rules");
	*rules = (struct filter_rules){.are_complete = document_flag(doc, map, "complete", false)};
	document_limit(doc, list, MAX_RULES);
	for (size_t i = 0; list && i < list->count && !doc->failed; i++) {
		if (list->items[i].kind != ENTRY_MAP) {
			document_fail(doc, &list->items[i], "a rule is a map, as {forbid: --mem}");
			return;
		}
		*ARENA_PUSH(doc->arena, rules->items, rules->count) =
			read_rule(doc, &list->items[i]);
	}
}
