#include "site/catalog.h"

#include "base/document.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define BUILT_IN_DIRECTORY "data/sites/"
#define DEFAULTS_PATH BUILT_IN_DIRECTORY "default.yaml"
#define MACHINE_DIRECTORY "/etc/berth"

static void parse(struct arena *arena, struct catalog_file *file)
{
	struct error err;

	if (file->doc) {
		return;
	}
	const struct embedded_file *built_in =
		file->layer == LAYER_BUILT_IN ? embedded_find(file->path) : NULL;

	file->doc = arena_alloc(arena, sizeof *file->doc);
	if (built_in ? document_parse(file->doc, arena, file->path, built_in->text,
				      built_in->length, PROFILE_FORMAT, &err)
		     : document_read(file->doc, arena, file->path, PROFILE_FORMAT, &err)) {
		const struct entry *name = document_find(file->doc->root, "name");

		file->name = text_or(name ? name->text : NULL, file->name);
	} else {
		file->error_text = arena_strdup(arena, err.text);
	}
	file->doc->err = NULL; /* each later reader sets its own */
}

static struct catalog_file file_at(struct arena *arena, enum profile_layer layer, const char *path)
{
	struct catalog_file file = {.layer = layer, .path = path, .name = file_stem(arena, path)};

	if (layer != LAYER_BUILT_IN) { /* those are named as their files, and read on demand */
		parse(arena, &file);
	}
	return file;
}

static void add_file(struct catalog *catalog, enum profile_layer layer, const char *path,
		     bool is_local)
{
	struct catalog_file file = file_at(catalog->arena, layer, path);

	file.is_local = is_local;
	*ARENA_PUSH(catalog->arena, catalog->files, catalog->count) = file;
}

static void add_directory(struct catalog *catalog, enum profile_layer layer, const char *directory)
{
	struct words paths = file_list_yaml(catalog->arena, directory);

	for (size_t i = 0; i < paths.count; i++) {
		add_file(catalog, layer, paths.items[i],
			 text_equal(file_stem(catalog->arena, paths.items[i]), "site"));
	}
}

static const char *user_directory(struct arena *arena, enum profile_layer layer)
{
	return file_user_path(arena, USER_CONFIG, layer == LAYER_TEAM ? "teams" : "sites");
}

struct catalog catalog_open(struct arena *arena, bool built_in_only)
{
	struct catalog catalog = {.arena = arena};
	const char *own = file_user_path(arena, USER_CONFIG, "site.yaml");

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (text_after(file->path, BUILT_IN_DIRECTORY) &&
		    !text_equal(file->path, DEFAULTS_PATH)) {
			add_file(&catalog, LAYER_BUILT_IN, file->path, false);
		}
	}
	if (built_in_only) {
		return catalog;
	}
	add_directory(&catalog, LAYER_MACHINE, MACHINE_DIRECTORY "/sites");
	add_directory(&catalog, LAYER_MACHINE, MACHINE_DIRECTORY);
	add_directory(&catalog, LAYER_TEAM, user_directory(arena, LAYER_TEAM));
	add_directory(&catalog, LAYER_USER, user_directory(arena, LAYER_USER));
	if (file_exists(own)) {
		add_file(&catalog, LAYER_USER, own, true);
	}
	return catalog;
}

const char *catalog_site_path(struct arena *arena, const char *site)
{
	return arena_printf(arena, "%s/%s.yaml", user_directory(arena, LAYER_USER), site);
}

/* Sets DOC to a view of FILE whose errors go to ERR. */
static bool open_file(struct arena *arena, struct catalog_file *file, struct document *doc,
		      struct error *err)
{
	parse(arena, file);
	*doc = *file->doc;
	doc->err = err;
	return !file->error_text || error_set(err, "%s", file->error_text);
}

static bool read_teams(struct arena *arena, struct catalog_file *file, struct team_list *teams,
		       struct error *err)
{
	struct document doc;

	return open_file(arena, file, &doc, err) && profile_read_teams(teams, &doc);
}

bool catalog_check_teams(struct catalog *catalog, struct error *err)
{
	for (size_t i = 0; i < catalog->count; i++) {
		struct team_list teams;

		if (catalog->files[i].layer == LAYER_TEAM &&
		    !read_teams(catalog->arena, &catalog->files[i], &teams, err)) {
			return false;
		}
	}
	return true;
}

/* SITE.yaml for the first team, and SITE_NAME.yaml for the others. */
static const char *free_team_path(struct arena *arena, const char *site, const char *name)
{
	const char *stem = arena_printf(arena, "%s/%s", user_directory(arena, LAYER_TEAM), site);
	const char *path = arena_printf(arena, "%s.yaml", stem);
	char *plain = arena_printf(arena, "%.64s", name);

	for (char *at = plain; *at; at++) {
		if (!isalnum((unsigned char)*at)) {
			*at = '-';
		}
	}
	for (int number = 1; file_exists(path); number++) {
		path = number > 1 ? arena_printf(arena, "%s_%s_%d.yaml", stem, plain, number)
				  : arena_printf(arena, "%s_%s.yaml", stem, plain);
	}
	return path;
}

const char *catalog_team_path(struct catalog *catalog, const char *site, const char *name)
{
	for (size_t i = catalog->count; i-- > 0;) {
		struct catalog_file *file = &catalog->files[i];
		struct team_list teams;
		struct error ignored;

		if (file->layer == LAYER_TEAM && text_equal_nocase(file->name, site) &&
		    read_teams(catalog->arena, file, &teams, &ignored) &&
		    teams_find(&teams, name)) {
			return file->path;
		}
	}
	return free_team_path(catalog->arena, site, name);
}

struct words catalog_names(struct catalog *catalog)
{
	struct words names = {0};

	for (size_t i = 0; i < catalog->count; i++) {
		if (!words_contain_nocase(names, catalog->files[i].name)) {
			words_add(&names, catalog->arena, catalog->files[i].name);
		}
	}
	words_sort(names);
	return names;
}

/* Its "match" alone: parsing every built-in profile would take a millisecond at each start. */
static bool open_built_in_match(struct arena *arena, const char *path, struct document *doc,
				struct error *err)
{
	const char *start = strstr(embedded_find(path)->text, "\nmatch:\n"), *end = start;

	while (end && (end == start || end[1] == ' ')) {
		end = strchr(end + 1, '\n');
	}
	const char *text =
		end ? arena_printf(arena, "format: 1%.*s", (int)(end - start), start) : NULL;

	return text && document_parse(doc, arena, path, text, strlen(text), PROFILE_FORMAT, err);
}

static bool claims(struct arena *arena, struct catalog_file *file, const char *key,
		   const char *name)
{
	struct document doc;
	struct error ignored;
	bool is_open = file->layer == LAYER_BUILT_IN
			       ? open_built_in_match(arena, file->path, &doc, &ignored)
			       : open_file(arena, file, &doc, &ignored);

	if (!is_open || !name) {
		return false;
	}
	struct words patterns =
		document_names(&doc, document_get(&doc, doc.root, "match", ENTRY_MAP), key);

	for (size_t i = 0; i < patterns.count; i++) {
		if (fnmatch(patterns.items[i], name, FNM_CASEFOLD) == 0) {
			return true;
		}
	}
	return false;
}

/* The first pass leaves the built-in files unparsed, since most clusters are found by name. */
const char *catalog_detect(struct catalog *catalog, const char *cluster, const char *host)
{
	for (size_t i = catalog->count; i-- > 0;) {
		struct catalog_file *file = &catalog->files[i];

		if (text_equal_nocase(file->name, cluster) ||
		    (file->layer != LAYER_BUILT_IN &&
		     claims(catalog->arena, file, "clusters", cluster))) {
			return file->name;
		}
	}
	for (size_t i = catalog->count; i-- > 0;) {
		struct catalog_file *file = &catalog->files[i];

		if (claims(catalog->arena, file, "clusters", cluster) ||
		    claims(catalog->arena, file, "hosts", host)) {
			return file->name;
		}
	}
	return NULL;
}

static bool add_layer(struct arena *arena, struct catalog_file *file, const char *user,
		      struct profile *profile, struct error *err)
{
	struct document doc;

	return open_file(arena, file, &doc, err) && profile_add_layer(profile, &doc, user);
}

bool catalog_load(struct catalog *catalog, struct site_choice choice, struct profile *profile,
		  struct error *err)
{
	struct arena *arena = catalog->arena;
	struct catalog_file defaults = file_at(arena, LAYER_BUILT_IN, DEFAULTS_PATH);
	struct catalog_file last = choice.file ? file_at(arena, LAYER_USER, choice.file) : defaults;
	const char *name = choice.file ? last.name : choice.name;

	*profile = profile_empty();
	profile->storage.environment = choice.environment;

	bool ok = add_layer(arena, &defaults, choice.user, profile, err);

	profile->files = (struct words){0};
	for (size_t i = 0; ok && i < catalog->count; i++) {
		struct catalog_file *file = &catalog->files[i];

		if (text_equal_nocase(file->name, name) || (file->is_local && choice.is_here)) {
			ok = add_layer(arena, file, choice.user, profile, err);
			profile->name = text_or(profile->name, file->name);
		}
	}
	ok = ok && (!choice.file || add_layer(arena, &last, choice.user, profile, err));
	profile->name = text_or(choice.file ? name : NULL, profile->name);
	profile->published.settings.cluster = profile->name;
	return ok;
}

bool catalog_choose(struct catalog *catalog, const char *typed, struct site_choice *choice,
		    struct error *err)
{
	struct words names = catalog_names(catalog);

	if (words_contain_nocase(names, typed)) {
		choice->name = typed;
	} else if (strpbrk(typed, "/.") || file_exists(typed)) {
		choice->file = typed;
	} else if (!catalog_check_teams(catalog, err)) { /* that file may be all that names it */
		return false;
	} else if (words_nearest(names, typed)) {
		return error_set(err, "there is no site '%s'; did you mean '%s'?", typed,
				 words_nearest(names, typed));
	} else {
		return error_set(err, "there is no site '%s'; the sites are %s", typed,
				 words_phrase(catalog->arena, names, "and"));
	}
	return true;
}
