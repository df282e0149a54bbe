#include "site/places.h"

#include "base/buf.h"
#include "base/document.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

/* NULL if a variable that PATH names is not set. */
static const char *expand(struct arena *arena, const char *path, const char *user)
{
	struct buf out = {0};

	if (*path == '~') {
		path = arena_printf(arena, "$HOME%s", path + 1);
	}
	while (*path) {
		if (*path != '$') {
			buf_add_char(&out, *path++);
			continue;
		}
		const char *start = ++path;

		while (isalnum((unsigned char)*path) || *path == '_') {
			path++;
		}
		const char *name = arena_strndup(arena, start, (size_t)(path - start));
		const char *value = text_equal(name, "USER") ? user : getenv(name);

		if (!value || !*value) {
			buf_fini(&out);
			return NULL;
		}
		buf_add(&out, value);
	}
	return buf_finish(&out, arena);
}

static void read_place(struct document *doc, const struct entry *entry, const char *user,
		       struct site_place *place)
{
	struct words paths = document_words(doc, entry, "paths");

	document_allow(doc, entry, "name paths");
	document_require(doc, entry, "name", ENTRY_TEXT);
	place->name = document_text(doc, entry, "name");
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = expand(doc->arena, paths.items[i], user);

		if (path) {
			words_add(&place->paths, doc->arena, path);
		}
	}
}

void site_storage_read(struct site_storage *storage, struct document *doc, const char *user)
{
	const struct entry *list = document_get(doc, doc->root, "storage", ENTRY_LIST);

	for (size_t i = 0; list && i < list->count; i++) {
		struct site_place place = {0};
		size_t at = 0;

		read_place(doc, &list->items[i], user, &place);
		while (at < storage->place_count &&
		       !text_equal(storage->places[at].name, place.name)) {
			at++;
		}
		if (at == storage->place_count) {
			*ARENA_PUSH(doc->arena, storage->places, storage->place_count) = place;
		}
		storage->places[at] = place;
	}
}

const char *site_place_identity(const struct site_place *place, struct arena *arena)
{
	return words_join(arena, place->paths, "\n");
}

void site_storage_commands(const struct site_storage *storage, struct arena *arena,
			   struct words *commands)
{
	(void)storage;
	(void)arena;
	(void)commands;
}
