#include "site/places.h"

#include "base/amount.h"
#include "base/buf.h"
#include "base/document.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

/* The first of each is the one to recommend. */
static const char *const source_names[FROM_COUNT] = {
	[FROM_ANY] = "auto",
	[FROM_LINUX] = "linux quota nfs xfs ext4",
	[FROM_LUSTRE] = "lustre lfs",
	[FROM_GPFS] = "gpfs mmlsquota",
	[FROM_BEEGFS] = "beegfs beegfs7 beegfs8 beegfs-ctl",
	[FROM_AFS] = "afs openafs auristor",
	[FROM_CEPH] = "ceph cephfs getfattr",
	[FROM_ZFS] = "zfs",
	[FROM_MOOSEFS] = "moosefs mfs mfsgetquota",
	[FROM_SCRATCH_QUOTA] = "scratch_quota scratch-quota zaratan zaratan-scratch_quota",
	[FROM_ONDEMAND] = "ondemand ood openondemand open-ondemand",
	[FROM_STATVFS] = "statvfs df vast weka",
};

/* Whose paths they are. */
struct path_owner {
	const char *user;
	char *const *environment;
	bool searches; /* SEARCH_GROUP and SEARCH_MOUNT are left for the search to fill in */
};

static bool starts_in_home(const char *path)
{
	return text_equal(path, "~") || text_after(path, "~/");
}

/* PATH with ~ and variables filled in; NULL if one of them is not set. */
static const char *expand(struct arena *arena, const char *path, struct path_owner owner)
{
	SCOPED(buf_fini) struct buf out = {0};

	if (starts_in_home(path)) {
		path = arena_printf(arena, "${HOME}%s", path + 1);
	}
	while (*path) {
		if (*path != '$') {
			buf_add_char(&out, *path++);
			continue;
		}
		bool braced = *++path == '{';
		const char *name =
			arena_strndup(arena, path + braced, strspn(path + braced, ASCII_ALNUM "_"));
		const char *value = text_equal(name, "USER")
					    ? owner.user
					    : text_variable(owner.environment, name);

		const char *word = arena_printf(arena, "$%s", name);

		if (owner.searches &&
		    (text_equal(word, SEARCH_GROUP) || text_equal(word, SEARCH_MOUNT))) {
			value = word;
		}
		if (!value || !*value) {
			return NULL;
		}
		buf_add(&out, value);
		path += braced + strlen(name);
		path += braced && *path == '}';
	}
	return buf_finish(&out, arena);
}

static const char *read_path(struct document *doc, const struct entry *entry,
			     struct path_owner owner)
{
	/* To YAML, a bare ~ is no value at all. */
	const char *path = entry && entry->kind == ENTRY_TEXT ? text_or(entry->text, "~") : NULL;

	if (entry && (!path || !(strchr("/$", *path) || starts_in_home(path)))) {
		document_fail(doc, entry, "a path must start with /, ~/ or a $VARIABLE");
		return NULL;
	}
	return path ? expand(doc->arena, path, owner) : NULL;
}

static struct words read_paths(struct document *doc, const struct entry *entry,
			       struct path_owner owner)
{
	bool several = entry->kind == ENTRY_LIST;
	struct words paths = {0};

	for (size_t i = 0; i < (several ? entry->count : 1); i++) {
		const char *path = read_path(doc, several ? &entry->items[i] : entry, owner);

		words_add_if_set(&paths, doc->arena, path);
	}
	return paths;
}

static enum quota_source read_source(struct document *doc, const struct entry *place)
{
	const char *typed = text_or(document_text(doc, place, "source"), "auto");
	struct words choices = {0};

	for (enum quota_source source = 0; source < FROM_COUNT; source++) {
		struct words names = words_split(doc->arena, source_names[source], " ");

		if (words_contain_nocase(names, typed)) {
			return source;
		}
		words_add(&choices, doc->arena, names.items[0]);
	}
	document_fail(doc, document_find(place, "source"), "'source' must be %s, not '%s'",
		      words_phrase(doc->arena, choices, "or"), typed);
	return FROM_ANY;
}

/* A count of bytes is the way to give a site's powers of 1000 exactly. */
static bool parse_size(const char *text, int64_t *bytes, struct error *err)
{
	const char *unit = text;

	*bytes = amount_scan(&unit);
	return (known(*bytes) && text_equal(unit, " bytes")) || parse_bytes(text, bytes, err);
}

static bool parse_files(const char *text, int64_t *count, struct error *err)
{
	const char *rest = text;
	double value = amount_scan_grouped(&rest);

	*count = amount_from_real(value);
	return (value >= 0 && !*rest) || error_set(err, "'%s' is not a number of files", text);
}

static void read_limits(struct document *doc, const struct entry *entry, struct site_place *place)
{
	const char *cited = document_text(doc, entry, "according_to");

	place->bytes.soft = document_quantity(doc, entry, "soft", parse_size);
	place->bytes.hard = document_quantity(doc, entry, "hard", parse_size);
	place->files.soft = document_quantity(doc, entry, "soft_files", parse_files);
	place->files.hard = document_quantity(doc, entry, "hard_files", parse_files);
	if (cited && !document_find(document_find(doc->root, "sources"), cited)) {
		document_fail(doc, document_find(entry, "according_to"),
			      "'%s' is not under 'sources'", cited);
	}
}

static void read_reporter(struct document *doc, const struct entry *entry, struct path_owner owner,
			  struct site_place *place)
{
	const struct entry *command = document_find(entry, "command");
	const struct entry *file = document_find(entry, "file");

	place->source = read_source(doc, entry);
	place->optional = document_flag(doc, entry, "optional", false);
	place->command = document_words(doc, entry, "command");
	place->file = read_path(doc, file, owner);
	place->url = document_text(doc, entry, "url");

	int given = (command != NULL) + (file != NULL) + (place->url != NULL);

	if (given > 1) {
		document_fail(doc, entry, "give only one of command, file and url");
	} else if (command && !place->command.count) {
		document_fail(doc, command, "'command' is empty");
	} else if (file && !place->file) {
		document_fail(doc, file, "'file' names a variable that is not set");
	} else if (!given && place->source == FROM_ONDEMAND) {
		document_fail(doc, entry, "Open OnDemand's quotas need a 'file' or a 'url'");
	}
}

/* PLACE is the earlier one of its name, if any, whose paths stay unless others are given. */
static void read_place(struct document *doc, const struct entry *entry, struct path_owner owner,
		       struct site_place *place)
{
	const struct entry *path = document_find(entry, "path");
	const struct entry *paths = document_find(entry, "paths");
	const struct entry *search = document_find(entry, "search");

	document_allow(
		doc, entry,
		"name path paths search source optional command file url soft hard soft_files "
		"hard_files according_to");
	read_reporter(doc, entry, owner, place);
	read_limits(doc, entry, place);
	if (path && paths) {
		document_fail(doc, paths, "give either 'path' or 'paths'");
	} else if (path || paths) {
		place->paths = read_paths(doc, path ? path : paths, owner);
		place->search = (struct words){0};
	} else if (!place->described && !search && !site_place_has_report(place)) {
		document_fail(doc, entry, "'path' is missing");
	}
	if (search) {
		owner.searches = true;
		place->search = read_paths(doc, search, owner);
	}
}

const struct site_place *site_storage_find(const struct site_storage *storage, const char *name)
{
	return FIND_BY(storage->places, storage->place_count, name, name);
}

const struct site_place *site_storage_origin(const struct site_storage *storage, const char *name)
{
	const struct site_place *place = site_storage_find(storage, name);

	for (size_t i = 0; !place && i < storage->place_count; i++) {
		const char *rest = text_after(name, storage->places[i].name);

		if (rest && *rest == '-' && known(amount_parse(rest + 1))) {
			place = &storage->places[i];
		}
	}
	return place;
}

bool site_place_has_report(const struct site_place *place)
{
	return place->command.count || place->file || place->url;
}

void site_storage_read(struct site_storage *storage, struct document *doc, const char *user)
{
	const struct entry *list = document_get(doc, doc->root, "storage", ENTRY_LIST);
	struct path_owner owner = {
		.user = user, .environment = storage->environment ? storage->environment : environ};
	struct map names = {0};

	for (size_t i = 0; list && i < list->count; i++) {
		const struct entry *name =
			document_require(doc, &list->items[i], "name", ENTRY_TEXT);

		if (!name) {
			return;
		}
		if (!text_is_safe_name(name->text)) {
			document_fail(doc, name,
				      "a name has only letters, digits, '.', '_' and '-'");
		} else if (!map_add(&names, doc->arena, name->text)) {
			document_fail(doc, name, "'%s' is listed twice", name->text);
		}
		const struct site_place *earlier = site_storage_find(storage, name->text);
		struct site_place *place =
			earlier ? &storage->places[earlier - storage->places]
				: ARENA_PUSH(doc->arena, storage->places, storage->place_count);

		read_place(doc, &list->items[i], owner, place);
		place->name = name->text;
		place->described = true;
	}
	storage->caches =
		text_or(read_path(doc, document_find(doc->root, "caches"), owner), storage->caches);
}

const char *site_place_identity(const struct site_place *place, struct arena *arena)
{
	return arena_printf(arena, "%s\n%d %d\n%s\n%s\n%s\n%s\n%s", place->name, (int)place->source,
			    place->optional, words_join(arena, place->paths, "\n"),
			    words_join(arena, place->search, "\n"),
			    words_join(arena, place->command, "\n"), text_or(place->file, ""),
			    text_or(place->url, ""));
}
