#include "base/filter.h"

#include <string.h>
#include <strings.h>

static int find_key(struct arena *arena, struct words keys, const char *name, size_t length)
{
	for (size_t i = 0; i < keys.count; i++) {
		struct words spellings = words_split(arena, keys.items[i], "|");

		for (size_t j = 0; j < spellings.count; j++) {
			if (strncasecmp(spellings.items[j], name, length) == 0) {
				return (int)i;
			}
		}
	}
	return FILTER_ANY_KEY;
}

static const char *describe_bad_key(struct arena *arena, struct words keys, const char *name,
				    size_t length)
{
	struct words names = {0};

	for (size_t i = 0; i < keys.count; i++) {
		words_add(&names, arena, arena_strcut(arena, keys.items[i], "|"));
	}
	return arena_printf(arena, "'%.*s:' is not a filter; the filters are %s", (int)length, name,
			    words_phrase(arena, names, "and"));
}

void filter_refuse(struct filter *filter, const char *error_text)
{
	if (error_text && !filter->is_malformed) {
		filter->error_text = error_text;
		filter->is_malformed = true;
	}
}

/* A comma in brackets is part of its value: the 3 of "id:84_[2,3,4]" is not job 3. */
static struct words split_values(struct arena *arena, const char *text)
{
	struct words values = {0};

	while (*text) {
		const char *end = text;

		while (*end && *end != ',') {
			const char *close = *end == '[' ? strchr(end, ']') : NULL;

			end = (close ? close : end) + 1;
		}
		if (end > text) {
			words_add(&values, arena, arena_strndup(arena, text, (size_t)(end - text)));
		}
		text = *end ? end + 1 : end;
	}
	return values;
}

static void add_term(struct filter *filter, const char *typed, struct words keys,
		     struct arena *arena)
{
	struct filter_term term = {.key = FILTER_ANY_KEY, .negated = *typed == '!'};
	const char *word = typed + term.negated;
	size_t length = strcspn(word, ":");

	if (*word == '!' || *word == ':') {
		filter_refuse(filter, arena_printf(arena, "'%s' lacks a key or a word", typed));
	} else if (word[length]) {
		term.key = find_key(arena, keys, word, length);
		if (term.key != FILTER_ANY_KEY) {
			word += length + 1;
		} else if (term.negated) { /* a typo would match everything */
			filter_refuse(filter, describe_bad_key(arena, keys, word, length));
		} else if (!filter->is_malformed) { /* it may still be part of a name */
			filter->error_text = describe_bad_key(arena, keys, word, length);
		}
	}
	term.values = split_values(arena, word);
	if (!term.values.count) {
		filter_refuse(filter, arena_printf(arena, "'%s' has no value", typed));
		return;
	}
	if (*word == ',' || strstr(word, ",,") || word[strlen(word) - 1] == ',') {
		filter->gap = arena_printf(arena, "'%s' has an empty value", typed);
	}
	*ARENA_PUSH(arena, filter->terms, filter->count) = term;
}

struct filter filter_parse(struct arena *arena, const char *text, const char *keys)
{
	struct words words = words_split(arena, text, " \t\r\n"),
		     names = words_split(arena, keys, " ");
	struct filter filter = {0};

	for (size_t i = 0; i < words.count; i++) {
		add_term(&filter, words.items[i], names, arena);
	}
	return filter;
}

bool filter_term_holds(const struct filter_term *term, const void *item,
		       bool (*test)(const void *item, int key, const char *value))
{
	bool found = false;

	for (size_t i = 0; i < term->values.count && !found; i++) {
		found = test(item, term->key, term->values.items[i]);
	}
	return found != term->negated;
}

bool filter_matches(const struct filter *filter, const void *item,
		    bool (*test)(const void *item, int key, const char *value))
{
	for (size_t i = 0; i < filter->count; i++) {
		if (!filter_term_holds(&filter->terms[i], item, test)) {
			return false;
		}
	}
	return !filter->is_malformed;
}
