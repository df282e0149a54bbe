#include "site/profile.h"

#include "base/buf.h"
#include "base/document.h"
#include "base/embedded.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { PROFILE_FORMAT = 1 };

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

bool profile_load(struct profile *profile, struct arena *arena, const char *user, struct error *err)
{
	const struct embedded_file *file = embedded_find("data/sites/default.yaml");
	struct document doc;

	*profile = (struct profile){0};
	if (!document_parse(&doc, arena, file->path, file->text, file->length, PROFILE_FORMAT,
			    err)) {
		return false;
	}
	const struct entry *storage = document_get(&doc, doc.root, "storage", ENTRY_LIST);

	document_allow(&doc, doc.root, "format name storage");
	for (size_t i = 0; storage && i < storage->count; i++) {
		read_place(&doc, &storage->items[i], user,
			   ARENA_PUSH(arena, profile->places, profile->place_count));
	}
	return !doc.failed;
}
