#include "cluster/compose/store.h"

#include "base/document.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAFT_FORMAT = 1 };

static bool read_draft(struct document *doc, struct draft *draft)
{
	const struct entry *root = doc->root,
			   *fields = document_get(doc, root, "fields", ENTRY_MAP);
	struct words keys = {0};

	document_allow(doc, root,
		       "format title about order interactive parallel setup fields script path");
	buf_add(&draft->title, text_or(document_text(doc, root, "title"), ""));
	buf_add(&draft->about, text_or(document_text(doc, root, "about"), ""));
	buf_add(&draft->setup, text_or(document_text(doc, root, "setup"), ""));
	buf_add(&draft->script, text_or(document_text(doc, root, "script"), ""));
	buf_add(&draft->path, text_or(document_text(doc, root, "path"), ""));
	draft->order = document_number(doc, root, "order");
	draft->interactive = document_flag(doc, root, "interactive", false);
	draft->parallel = document_flag(doc, root, "parallel", false);
	for (enum box box = 0; box < BOX_COUNT; box++) {
		const char *text = document_text(doc, fields, box_specs[box].key);

		words_add(&keys, doc->arena, box_specs[box].key);
		draft_set(draft, box, text);
		draft->shown |= text ? 1U << box : 0;
	}
	document_allow(doc, fields, words_join(doc->arena, keys, " "));
	if (doc->failed) {
		draft_fini(draft);
	}
	return !doc->failed;
}

static void add_text(struct buf *out, struct arena *arena, const char *key, const struct buf *text)
{
	if (text->length) {
		buf_printf(out, "%s: %s\n", key, document_quote(arena, text->data));
	}
}

static bool write_draft(const struct draft *draft, const char *path, enum file_mode mode,
			struct error *err)
{
	struct arena arena = {0};
	struct buf out = {0};

	buf_printf(&out, "format: %d\n", DRAFT_FORMAT);
	add_text(&out, &arena, "title", &draft->title);
	add_text(&out, &arena, "about", &draft->about);
	buf_add(&out, draft->interactive ? "interactive: true\n" : "");
	buf_add(&out, draft->parallel ? "parallel: true\n" : "");
	add_text(&out, &arena, "setup", &draft->setup);
	add_text(&out, &arena, "path", &draft->path);
	add_text(&out, &arena, "script", &draft->script);
	buf_add(&out, "fields:\n");
	for (enum box box = 0; box < BOX_COUNT; box++) {
		if (draft_shows(draft, box)) {
			buf_printf(&out, "  %s: %s\n", box_specs[box].key,
				   document_quote(&arena, draft_get(draft, box)));
		}
	}
	bool ok = file_make_parent(path, err) && file_write(path, out.data, out.length, mode, err);

	buf_fini(&out);
	arena_fini(&arena);
	return ok;
}

static const char *templates_directory(struct arena *arena)
{
	return file_user_path(arena, USER_CONFIG, "templates");
}

static void add_template(struct templates *templates, struct document *doc)
{
	struct arena *arena = &templates->arena;
	struct template template = {.name = file_stem(arena, doc->name)};

	if (!read_draft(doc, &template.draft)) {
		return;
	}
	buf_add(&template.draft.title, template.draft.title.length ? "" : template.name);
	template.draft.order = known(template.draft.order) ? template.draft.order : INT64_MAX;
	for (size_t i = 0; i < templates->count; i++) {
		if (text_equal(templates->items[i].name, template.name)) {
			draft_fini(&templates->items[i].draft);
			templates->items[i] = template;
			return;
		}
	}
	struct template *at = ARENA_PUSH(arena, templates->items, templates->count);

	for (; at > templates->items && at[-1].draft.order > template.draft.order; at--) {
		at[0] = at[-1];
	}
	*at = template;
}

void templates_load(struct templates *templates)
{
	struct arena *arena = &templates->arena;
	struct document doc;
	struct error err;

	templates_fini(templates);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (text_after(file->path, "data/templates/") &&
		    document_parse(&doc, arena, file->path, file->text, file->length, DRAFT_FORMAT,
				   &err)) {
			add_template(templates, &doc);
		}
	}
	struct words own = file_list_yaml(arena, templates_directory(arena));

	for (size_t i = 0; i < own.count; i++) {
		bool parsed = document_read(&doc, arena, own.items[i], DRAFT_FORMAT, &err);

		if (parsed) {
			add_template(templates, &doc);
		}
		if (!parsed || doc.failed) {
			words_add(&templates->complaints, arena, arena_strdup(arena, err.text));
		}
	}
}

void templates_fini(struct templates *templates)
{
	for (size_t i = 0; i < templates->count; i++) {
		draft_fini(&templates->items[i].draft);
	}
	arena_fini(&templates->arena);
	*templates = (struct templates){0};
}

const char *template_path(const char *name, struct arena *arena, struct error *err)
{
	if (!*name || *name == '.' || strchr(name, '/')) {
		error_format(err, "a template's name cannot be empty, start with '.' or hold '/'");
		return NULL;
	}
	return arena_printf(arena, "%s/%s.yaml", templates_directory(arena), name);
}

bool template_save(const struct draft *draft, const char *name, bool replace, struct error *err)
{
	struct arena arena = {0};
	struct draft template = {0};
	const char *path = template_path(name, &arena, err);

	draft_copy(&template, draft);
	buf_clear(&template.title);
	buf_clear(&template.path);
	buf_clear(&template.about);
	buf_add(&template.about, "Your own template.");

	bool ok = path && write_draft(&template, path, replace ? FILE_REPLACE : FILE_CREATE, err);

	draft_fini(&template);
	arena_fini(&arena);
	return ok;
}

static const char *home_draft(struct arena *arena)
{
	return file_user_path(arena, USER_STATE, "draft.yaml");
}

/* NULL where there is no cache. */
static const char *spare_draft(const struct cluster *cluster, struct arena *arena)
{
	const char *trouble, *cache = cluster_cache_path(cluster, &trouble);

	return cache && !trouble ? arena_printf(arena, "%s/draft.yaml", cache) : NULL;
}

bool draft_keep(const struct draft *draft, const struct cluster *cluster, struct error *err)
{
	struct arena arena = {0};
	const char *spare = spare_draft(cluster, &arena);
	mode_t mask = umask(077); /* a command may hold a secret */
	bool kept = write_draft(draft, home_draft(&arena), FILE_REPLACE, err);
	struct error ignored;

	if (kept && spare) {
		unlink(spare);
	} else if (spare && write_draft(draft, spare, FILE_REPLACE, &ignored)) {
		error_format(err, "%s; the draft is kept in %s for now", err->text, spare);
	}
	umask(mask);
	arena_fini(&arena);
	return kept;
}

bool draft_restore(struct draft *draft, const struct cluster *cluster, struct error *err)
{
	struct arena arena = {0};
	const char *spare = spare_draft(cluster, &arena);
	const char *path = spare && file_exists(spare) ? spare : home_draft(&arena);
	struct document doc;
	bool restored = false;

	err->text[0] = '\0';
	if (file_exists(path)) {
		restored = document_read(&doc, &arena, path, DRAFT_FORMAT, err) &&
			   read_draft(&doc, draft);
	}
	const char *aside = arena_printf(&arena, "%s.unread", path);

	if (err->text[0] && rename(path, aside) == 0) {
		error_format(err, "%s; it is now %s", err->text, aside);
	}
	arena_fini(&arena);
	return restored;
}

void draft_forget(const struct cluster *cluster)
{
	struct arena arena = {0};
	const char *spare = spare_draft(cluster, &arena);

	unlink(home_draft(&arena));
	if (spare) {
		unlink(spare);
	}
	arena_fini(&arena);
}
