#include "base/document.h"

#include "base/amount.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <yaml.h>

enum { MAX_NESTING = 32, MAX_EXPANDED_BYTES = 4 * DOCUMENT_MAX_BYTES };

#define NO_BREAK_SPACE "\xc2\xa0"

struct yaml_reader {
	struct document *doc;
	yaml_parser_t parser;
	yaml_event_t event;
	const char *text;
	size_t length;
	struct map anchors;
	size_t expanded_bytes; /* so far, with each alias written out */
};

struct anchored {
	struct entry entry;
	size_t expanded_bytes;
};

void document_fail(struct document *doc, const struct entry *at, const char *format, ...)
{
	va_list args;

	if (doc->failed) {
		return;
	}
	va_start(args, format);
	const char *message = arena_vprintf(doc->arena, format, args);
	va_end(args);
	error_format(doc->err, "%s:%zu: %s", doc->name, at ? at->line : 1, message);
	doc->failed = true;
}

static bool line_holds(const struct yaml_reader *reader, size_t line, const char *part)
{
	const char *at = reader->text, *end = at + reader->length;

	for (; line > 1 && at < end; at++) {
		line -= *at == '\n';
	}
	const char *found = memmem(at, (size_t)(end - at), part, strlen(part));

	return found && !memchr(at, '\n', (size_t)(found - at));
}

/* Reports a tab or no-break space at or just before LINE, which looks like a space. */
static void report_false_space(const struct yaml_reader *reader, size_t line)
{
	/* Without a blank after its colon, a key runs on, and the fault shows a line later. */
	if (line > 1 && line_holds(reader, line - 1, ":" NO_BREAK_SPACE)) {
		line--;
	}
	bool has_no_break = line_holds(reader, line, NO_BREAK_SPACE);

	if (has_no_break || line_holds(reader, line, "\t")) {
		document_fail(reader->doc, &(struct entry){.line = line},
			      "not valid YAML: it has %s; use plain spaces",
			      has_no_break ? "a no-break space" : "a tab");
	}
}

static bool advance(struct yaml_reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event)) {
		return !reader->doc->failed;
	}
	struct entry place = {.line = parser->problem_mark.line + 1};

	/* libyaml gives an encoding fault as an offset. */
	for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++) {
		place.line += reader->text[i] == '\n';
	}
	report_false_space(reader, place.line);
	document_fail(reader->doc, &place, "not valid YAML: %s%s%s",
		      text_or(parser->problem, "unreadable"), parser->context ? " " : "",
		      text_or(parser->context, ""));
	return false;
}

static void read_entry(struct yaml_reader *reader, struct entry *entry, int depth);

static void read_map(struct yaml_reader *reader, struct entry *map, int depth)
{
	struct document *doc = reader->doc;
	struct map seen = {0};

	while (advance(reader) && reader->event.type != YAML_MAPPING_END_EVENT) {
		struct entry key = {0};

		read_entry(reader, &key, depth);
		if (!key.text) {
			document_fail(doc, &key, "a key must be plain text");
		} else if (!map_add(&seen, doc->arena, key.text)) {
			document_fail(doc, &key, "'%s' is given twice", key.text);
		} else if (advance(reader)) {
			struct entry *value = ARENA_PUSH(doc->arena, map->items, map->count);

			read_entry(reader, value, depth);
			value->key = key.text;
			value->line = key.line;
		}
	}
}

/* The items are shared, but whoever reads the tree goes through them for each alias. */
static void read_alias(struct yaml_reader *reader, struct entry *entry)
{
	const char *name = (const char *)reader->event.data.alias.anchor;
	const struct anchored *original = map_find(&reader->anchors, name);

	if (!original) {
		document_fail(reader->doc, entry, "'*%s' names no anchor", name);
		return;
	}
	reader->expanded_bytes += original->expanded_bytes;
	if (reader->expanded_bytes > MAX_EXPANDED_BYTES) {
		document_fail(reader->doc, entry,
			      "with its aliases written out, it is larger than %s",
			      format_bytes(MAX_EXPANDED_BYTES).text);
	}
	*entry = original->entry;
}

static void read_entry(struct yaml_reader *reader, struct entry *entry, int depth)
{
	struct document *doc = reader->doc;
	const yaml_event_t *event = &reader->event;
	const char *anchor = NULL;
	size_t bytes_before = reader->expanded_bytes++;

	entry->line = event->start_mark.line + 1;
	if (depth > MAX_NESTING) {
		document_fail(doc, entry, "nested more than %d deep", MAX_NESTING);
	} else if (event->type == YAML_ALIAS_EVENT) {
		read_alias(reader, entry);
	} else if (event->type == YAML_SCALAR_EVENT) {
		anchor = arena_strdup(doc->arena, (const char *)event->data.scalar.anchor);
		entry->text = arena_strdup(doc->arena, (const char *)event->data.scalar.value);
		reader->expanded_bytes += event->data.scalar.length;
	} else if (event->type == YAML_MAPPING_START_EVENT) {
		anchor = arena_strdup(doc->arena, (const char *)event->data.mapping_start.anchor);
		entry->kind = ENTRY_MAP;
		read_map(reader, entry, depth + 1);
	} else {
		anchor = arena_strdup(doc->arena, (const char *)event->data.sequence_start.anchor);
		entry->kind = ENTRY_LIST;
		while (advance(reader) && event->type != YAML_SEQUENCE_END_EVENT) {
			read_entry(reader, ARENA_PUSH(doc->arena, entry->items, entry->count),
				   depth + 1);
		}
	}
	if (anchor) {
		struct anchored anchored = {*entry, reader->expanded_bytes - bytes_before};

		map_enter(&reader->anchors, doc->arena, anchor)->value =
			arena_copy(doc->arena, &anchored, sizeof anchored);
	}
}

static void read_stream(struct yaml_reader *reader, struct entry *root)
{
	bool has_root = false;

	while (advance(reader) && reader->event.type != YAML_STREAM_END_EVENT) {
		if (reader->event.type != YAML_DOCUMENT_START_EVENT || !advance(reader)) {
			continue;
		}
		struct entry entry = {0};

		read_entry(reader, &entry, 0);
		if (!has_root) {
			*root = entry;
		} else if (!text_equal(entry.text, "")) {
			document_fail(reader->doc, &entry, "a second document follows '---'");
		}
		has_root = true;
	}
}

bool document_parse(struct document *doc, struct arena *arena, const char *name, const char *text,
		    size_t length, int64_t format, struct error *err)
{
	struct entry *root = arena_alloc(arena, sizeof *root);
	struct yaml_reader reader = {.doc = doc, .text = text, .length = length};

	*doc = (struct document){.arena = arena, .name = name, .root = root, .err = err};
	root->line = 1;
	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
	read_stream(&reader, root);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);

	int64_t found = root->kind == ENTRY_MAP ? document_number(doc, root, "format") : UNKNOWN;

	if (found < 1) {
		document_fail(doc, root, "the line 'format: %" PRId64 "' is missing", format);
	} else if (found > format) {
		document_fail(doc, document_get(doc, root, "format", ENTRY_TEXT),
			      "format %" PRId64
			      " needs a newer berth; this one reads up to %" PRId64,
			      found, format);
	}
	return !doc->failed;
}

bool document_read(struct document *doc, struct arena *arena, const char *path, int64_t format,
		   struct error *err)
{
	SCOPED(buf_fini) struct buf text = {0};

	return file_read(path, DOCUMENT_MAX_BYTES, &text, err) &&
	       document_parse(doc, arena, path, buf_text(&text), text.length, format, err);
}

static bool has_kind(struct document *doc, const struct entry *entry, enum entry_kind kind)
{
	static const char *const names[] = {"a single value", "a list",
					    "a set of 'key: value' lines"};

	if (entry && entry->kind != kind && !entry->key) {
		document_fail(doc, entry, "this item must be %s%s", names[kind],
			      entry->kind == ENTRY_MAP ? "; put text that holds ': ' in quotes"
						       : "");
	} else if (entry && entry->kind != kind) {
		document_fail(doc, entry, "'%s' must be %s", entry->key, names[kind]);
	}
	return entry && entry->kind == kind;
}

void document_allow(struct document *doc, const struct entry *map, const char *keys)
{
	struct words allowed = words_split(doc->arena, keys, " ");

	for (size_t i = 0; has_kind(doc, map, ENTRY_MAP) && i < map->count; i++) {
		const struct entry *item = &map->items[i];

		if (!words_contain(allowed, item->key)) {
			const char *nearest = words_nearest(allowed, item->key);

			document_fail(doc, item, "unknown key '%s'; %s %s%s", item->key,
				      nearest ? "did you mean" : "the keys here are",
				      nearest ? nearest : words_phrase(doc->arena, allowed, "and"),
				      nearest ? "?" : "");
		}
	}
}

void document_limit(struct document *doc, const struct entry *list, size_t max)
{
	if (list && list->count > max) {
		document_fail(doc, list, "'%s' may hold at most %zu items", list->key, max);
	}
}

const struct entry *document_find(const struct entry *map, const char *key)
{
	return map && map->kind == ENTRY_MAP ? FIND_BY(map->items, map->count, key, key) : NULL;
}

const struct entry *document_get(struct document *doc, const struct entry *map, const char *key,
				 enum entry_kind kind)
{
	const struct entry *entry = document_find(map, key);

	return has_kind(doc, map, ENTRY_MAP) && has_kind(doc, entry, kind) ? entry : NULL;
}

const struct entry *document_require(struct document *doc, const struct entry *map, const char *key,
				     enum entry_kind kind)
{
	const struct entry *entry = document_get(doc, map, key, kind);

	if (!entry) {
		document_fail(doc, map, "'%s' is missing", key);
	}
	return entry;
}

const char *document_text(struct document *doc, const struct entry *map, const char *key)
{
	const struct entry *entry = document_get(doc, map, key, ENTRY_TEXT);

	return entry ? entry->text : NULL;
}

int64_t document_number(struct document *doc, const struct entry *map, const char *key)
{
	const struct entry *entry = document_get(doc, map, key, ENTRY_TEXT);
	int64_t number = entry ? amount_parse(entry->text) : UNKNOWN;

	if (entry && !known(number)) {
		document_fail(doc, entry, "'%s' must be a whole number, not '%s'", key,
			      entry->text);
	}
	return number;
}

int64_t document_quantity(struct document *doc, const struct entry *map, const char *key,
			  bool (*parse)(const char *, int64_t *, struct error *))
{
	const struct entry *entry = document_get(doc, map, key, ENTRY_TEXT);
	int64_t value = UNKNOWN;
	struct error err;

	if (entry && !parse(entry->text, &value, &err)) {
		document_fail(doc, entry, "%s: %s", key, err.text);
		return UNKNOWN;
	}
	return value;
}

int64_t document_bytes(struct document *doc, const struct entry *map, const char *key)
{
	return document_quantity(doc, map, key, parse_bytes);
}

int64_t document_seconds(struct document *doc, const struct entry *map, const char *key)
{
	return document_quantity(doc, map, key, parse_duration);
}

bool document_flag(struct document *doc, const struct entry *map, const char *key, bool fallback)
{
	const struct entry *entry = document_get(doc, map, key, ENTRY_TEXT);

	if (!entry) {
		return fallback;
	}
	if (text_equal_nocase(entry->text, "yes") || text_equal_nocase(entry->text, "true")) {
		return true;
	}
	if (!text_equal_nocase(entry->text, "no") && !text_equal_nocase(entry->text, "false")) {
		document_fail(doc, entry, "'%s' must be yes or no, not '%s'", key, entry->text);
	}
	return false;
}

struct words document_words(struct document *doc, const struct entry *map, const char *key)
{
	const struct entry *list = document_get(doc, map, key, ENTRY_LIST);
	struct words words = {0};

	for (size_t i = 0; list && i < list->count; i++) {
		if (has_kind(doc, &list->items[i], ENTRY_TEXT)) {
			words_add(&words, doc->arena, list->items[i].text);
		}
	}
	return words;
}

struct words document_names(struct document *doc, const struct entry *map, const char *key)
{
	const struct entry *entry = document_find(map, key);

	return entry && entry->kind == ENTRY_TEXT ? words_split(doc->arena, entry->text, ", \t")
						  : document_words(doc, map, key);
}

const char *document_quote(struct arena *arena, const char *text)
{
	struct buf out = {0};

	buf_add_char(&out, '"');
	while (*text) {
		int32_t code = text_decode(&text);

		if (code == '"' || code == '\\') {
			buf_printf(&out, "\\%c", (char)code);
		} else if (code >= ' ' && code <= '~') {
			buf_add_char(&out, (char)code);
		} else if (code == '\n') {
			buf_add(&out, "\\n");
		} else if (code <= 0xffff) {
			buf_printf(&out, "\\u%04x", code < 0 ? 0xfffdU : (unsigned)code);
		} else {
			buf_printf(&out, "\\U%08x", (unsigned)code);
		}
	}
	buf_add_char(&out, '"');
	return buf_finish(&out, arena);
}

const char *document_scalar(struct arena *arena, const char *text)
{
	bool is_plain = isalnum((unsigned char)*text) && !text[strspn(text, ASCII_ALNUM "._-")];

	return is_plain ? text : document_quote(arena, text);
}

const char *document_list(struct arena *arena, struct words words)
{
	struct buf out = {0};

	for (size_t i = 0; i < words.count; i++) {
		buf_add_item(&out, ", ", document_scalar(arena, words.items[i]));
	}
	return arena_printf(arena, "[%s]", buf_finish(&out, arena));
}
