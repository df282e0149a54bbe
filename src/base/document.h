/*
 * A YAML file as a tree. The first error in it is kept, with its file and line, and
 * every accessor takes NULL, so that a reader can go straight through and test once at the end.
 */
#ifndef BERTH_BASE_DOCUMENT_H
#define BERTH_BASE_DOCUMENT_H

#include "base/arena.h"
#include "base/error.h"
#include "base/words.h"

#include <stdint.h>

enum { DOCUMENT_MAX_BYTES = 1 << 20 };

enum entry_kind { ENTRY_TEXT, ENTRY_LIST, ENTRY_MAP };

struct entry {
	enum entry_kind kind;
	size_t line;
	const char *key;  /* within a map */
	const char *text; /* of ENTRY_TEXT */
	struct entry *items;
	size_t count;
};

struct document {
	struct arena *arena;
	const char *name;
	const struct entry *root;
	struct error *err;
	bool failed;
};

/*
 * Parses TEXT, which must be a map whose "format" is at most FORMAT. The tree lives in ARENA.
 * NAME is for messages; ERR receives this and any later error.
 */
bool document_parse(struct document *doc, struct arena *arena, const char *name, const char *text,
		    size_t length, int64_t format, struct error *err);
/* The same for the file at PATH. */
bool document_read(struct document *doc, struct arena *arena, const char *path, int64_t format,
		   struct error *err);

void document_fail(struct document *doc, const struct entry *at, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Fails on any key of MAP that is not among the blank-separated KEYS. */
void document_allow(struct document *doc, const struct entry *map, const char *keys);
/* Fails if LIST, which is under a key, has more than MAX items. */
void document_limit(struct document *doc, const struct entry *list, size_t max);
/* The entry under KEY, of whatever kind, or NULL. */
const struct entry *document_find(const struct entry *map, const char *key);
/* The entry under KEY, or NULL if it is absent; another kind is an error. */
const struct entry *document_get(struct document *doc, const struct entry *map, const char *key,
				 enum entry_kind kind);
/* As document_get, and an absent key is an error too. */
const struct entry *document_require(struct document *doc, const struct entry *map, const char *key,
				     enum entry_kind kind);
/* NULL, UNKNOWN or empty if KEY is absent. */
const char *document_text(struct document *doc, const struct entry *map, const char *key);
int64_t document_number(struct document *doc, const struct entry *map, const char *key);
int64_t document_bytes(struct document *doc, const struct entry *map, const char *key);
int64_t document_seconds(struct document *doc, const struct entry *map, const char *key);
struct words document_words(struct document *doc, const struct entry *map, const char *key);

/* A list, or one line with commas or blanks between the names. */
struct words document_names(struct document *doc, const struct entry *map, const char *key);
int64_t document_quantity(struct document *doc, const struct entry *map, const char *key,
			  bool (*parse)(const char *text, int64_t *value, struct error *err));
/* True or false, yes or no; FALLBACK if KEY is absent. */
bool document_flag(struct document *doc, const struct entry *map, const char *key, bool fallback);

/* TEXT as a quoted YAML scalar. */
const char *document_quote(struct arena *arena, const char *text);
/* TEXT, quoted only if it must be; and WORDS as a list of those. */
const char *document_scalar(struct arena *arena, const char *text);
const char *document_list(struct arena *arena, struct words words);

#endif
