/* The lists of directories in ~/.condarc, edited as text so that the rest stays as it is. */
#include "storage/caches/dotfile.h"

#include "base/document.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

/* libyaml takes quadratic time over deep nesting. */
enum { MAX_BRACKETS = 10000 };

static const char *scalar_text(const yaml_node_t *node)
{
	return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value
						      : NULL;
}

static const char *find_first(yaml_document_t *document, const char *key)
{
	const yaml_node_t *root = yaml_document_get_root_node(document), *value = NULL;

	if (!root || root->type != YAML_MAPPING_NODE) {
		return NULL;
	}
	for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
	     pair < root->data.mapping.pairs.top; pair++) {
		if (text_equal(scalar_text(yaml_document_get_node(document, pair->key)), key)) {
			value = yaml_document_get_node(document, pair->value);
		}
	}
	if (value && value->type == YAML_SEQUENCE_NODE &&
	    value->data.sequence.items.start < value->data.sequence.items.top) {
		return scalar_text(
			yaml_document_get_node(document, *value->data.sequence.items.start));
	}
	return NULL;
}

bool condarc_first(struct arena *arena, const char *text, const char *key, const char **first,
		   struct error *err)
{
	yaml_parser_t parser;
	yaml_document_t document;
	size_t brackets = 0;

	*first = NULL;
	for (const char *at = text; (at = strpbrk(at, "[{")); at++) {
		brackets++;
	}
	if (brackets > MAX_BRACKETS || !yaml_parser_initialize(&parser)) {
		return error_set(err, "~/.condarc is too large to read");
	}
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));

	bool ok = yaml_parser_load(&parser, &document);

	if (ok) {
		*first = arena_strdup(arena, find_first(&document, key));
		yaml_document_delete(&document);
	} else {
		error_format(err, "~/.condarc:%zu: it is not valid YAML: %s",
			     parser.problem_mark.line + 1, text_or(parser.problem, "?"));
	}
	yaml_parser_delete(&parser);
	return ok;
}

/* What follows "KEY:" at the start of LINE, or NULL. */
static const char *after_key(const char *line, const char *key)
{
	const char *rest = text_after(line + strspn(line, "\"'"), key);

	rest = rest ? text_after(rest + strspn(rest, "\"' \t"), ":") : NULL;
	return rest ? rest + strspn(rest, " \t") : NULL;
}

static bool is_empty(const char *text)
{
	text += strspn(text, " \t\r");
	return !*text || *text == '#';
}

/* The first line that says anything, from FROM on; or "". */
static const char *next_content(struct words lines, size_t from)
{
	while (from < lines.count && is_empty(lines.items[from])) {
		from++;
	}
	return from < lines.count ? lines.items[from] : "";
}

/* Adds the line at INDEX, whose VALUE follows the key, with ITEM put first in its list. */
static void put_in_list(struct arena *arena, struct words *out, struct words lines, size_t index,
			const char *value, const char *item)
{
	const char *line = lines.items[index], *next = next_content(lines, index + 1);
	int indent = next[strspn(next, " ")] == '-' ? (int)strspn(next, " ") : 2;
	int head = (int)(value - line);

	if (is_empty(value)) {
		words_add_all(out, arena,
			      WORDS(line, dotfile_mark(arena, arena_printf(arena, "%*s- %s", indent,
									   "", item))));
		return;
	}
	const char *rest = *value == '[' ? text_trim(arena_strdup(arena, value + 1)) : "]";
	const char *list = arena_printf(arena, "%.*s[%s%s%s", head, line, item,
					*rest == ']' ? "" : ", ", rest);

	words_add_all(out, arena, WORDS(dotfile_set_aside(arena, line), dotfile_mark(arena, list)));
}

/* The spellings of no value. */
static bool is_null(struct arena *arena, const char *value)
{
	const char *word = arena_strcut(arena, value, " \t\r");

	return text_equal(word, "~") || text_equal_nocase(word, "null");
}

bool condarc_put_first(struct arena *arena, struct words *lines, const char *key,
		       const char *directory, struct error *err)
{
	const char *item = document_scalar(arena, directory), *first = NULL;
	struct words out = {0};
	bool found = false;

	for (size_t i = 0; i < lines->count; i++) {
		const char *line = lines->items[i], *value = after_key(line, key);

		if (value && (is_empty(value) || *value == '[' || is_null(arena, value))) {
			put_in_list(arena, &out, *lines, i, value, item);
		} else { /* conda writes {} when the last setting is removed */
			words_add(&out, arena,
				  text_after(line, "{}") ? dotfile_set_aside(arena, line) : line);
		}
		found = found || value;
	}
	if (!found) {
		words_add_all(&out, arena,
			      WORDS(dotfile_mark(arena, arena_printf(arena, "%s:", key)),
				    dotfile_mark(arena, arena_printf(arena, "  - %s", item))));
	}
	*lines = out;
	return (condarc_first(arena, words_join(arena, out, "\n"), key, &first, err) &&
		text_equal(first, directory)) ||
	       error_set(err,
			 "~/.condarc has a layout that berth cannot edit; make %s a "
			 "list with %s first, and run this again",
			 key, directory);
}
