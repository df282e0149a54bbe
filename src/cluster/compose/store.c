#include "cluster/compose/store.h"

#include "base/document.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "cluster/compose/draft_yaml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_draft(struct draft *draft, const char *path, struct error *err)
{
	struct buf text = {0};
	bool ok = file_read(path, DOCUMENT_MOST_BYTES, &text, err) &&
		  draft_from_yaml(draft, path, buf_text(&text), text.length, err);

	buf_fini(&text);
	return ok;
}

static bool write_draft(const struct draft *draft, const char *path, enum file_mode mode,
			struct error *err)
{
	struct arena arena = {0};
	const char *text = draft_to_yaml(draft, &arena);
	bool ok = file_make_parent(path, err) && file_write(path, text, strlen(text), mode, err);

	arena_fini(&arena);
	return ok;
}

static const char *templates_directory(struct arena *arena)
{
	return file_user_path(arena, USER_CONFIG, "templates");
}

static void add_template(struct templates *templates, const char *path, struct draft draft)
{
	struct arena *arena = &templates->arena;
	struct template template = {file_stem(arena, path), draft};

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
	struct error err;

	templates_fini(templates);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct draft draft = {0};

		if (text_after(file->path, "data/templates/") &&
		    draft_from_yaml(&draft, file->path, file->text, file->length, &err)) {
			add_template(templates, file->path, draft);
		}
	}
	struct words own = file_list_yaml(arena, templates_directory(arena));

	for (size_t i = 0; i < own.count; i++) {
		struct draft draft = {0};

		if (read_draft(&draft, own.items[i], &err)) {
			add_template(templates, own.items[i], draft);
		} else {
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
	bool restored = false;

	err->text[0] = '\0';
	if (file_exists(path)) {
		restored = read_draft(draft, path, err);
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
