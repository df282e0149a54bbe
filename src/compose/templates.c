#include "compose/templates.h"

#include "base/embedded.h"
#include "base/text.h"
#include "compose/draft_yaml.h"

#include <string.h>

static const char *templates_directory(struct arena *arena)
{
	return file_user_path(arena, USER_CONFIG, "templates");
}

static void add_template(struct templates *templates, const char *path, struct draft draft)
{
	struct arena *arena = &templates->arena;
	struct template template = {file_stem(arena, path), draft};

	buf_add(&template.draft.title, template.draft.title.length ? "" : template.name);
	if (!known(template.draft.order)) {
		template.draft.order = INT64_MAX;
	}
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

bool templates_read_own(const void *unused, struct buf *packed, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct words own = file_list_yaml(&arena, templates_directory(&arena));

	(void)unused;
	(void)err;
	for (size_t i = 0; i < own.count; i++) {
		draft_file_pack(packed, own.items[i]);
	}
	return true;
}

void templates_unpack(struct templates *templates, const struct buf *packed)
{
	struct arena *arena = &templates->arena;
	struct error err;

	templates_fini(templates);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct draft draft = {0};

		if (text_after(file->path, "data/templates/") &&
		    draft_from_yaml(&draft, file->path, file->text, file->length, &err)) {
			buf_add(&draft.guessed_memory, draft_get(&draft, FIELD_MEMORY));
			add_template(templates, file->path, draft);
		}
	}
	struct draft_file own;

	for (size_t offset = 0; draft_file_unpack(packed, &offset, &own);) {
		if (own.err.text[0]) {
			words_add(&templates->complaints, arena, arena_strdup(arena, own.err.text));
		} else {
			add_template(templates, own.path, own.draft);
		}
	}
}

void templates_load(struct templates *templates)
{
	SCOPED(buf_fini) struct buf packed = {0};

	templates_read_own(NULL, &packed, NULL);
	templates_unpack(templates, &packed);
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
		error_format(err,
			     "a template's name cannot be empty, start with '.' or contain '/'");
		return NULL;
	}
	return arena_printf(arena, "%s/%s.yaml", templates_directory(arena), name);
}

bool template_save(const struct draft *draft, const char *path, enum file_mode mode,
		   struct error *err)
{
	SCOPED(draft_fini) struct draft template = {0};

	draft_copy(&template, draft);
	buf_clear(&template.title);
	buf_clear(&template.path);
	buf_clear(&template.directory);
	buf_set(&template.about, "Your own template.");

	return draft_file_write(&template, path, mode, err);
}
