#include "cluster/filter.h"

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

static const char *complain(struct arena *arena, struct words keys, const char *name, size_t length)
{
	struct words names = {0};

	for (size_t i = 0; i < keys.count; i++) {
		words_add(&names, arena,
			  arena_strndup(arena, keys.items[i], strcspn(keys.items[i], "|")));
	}
	return arena_printf(arena, "'%.*s:' is not a filter; there are %s", (int)length, name,
			    words_phrase(arena, names, "and"));
}

struct filter filter_parse(struct arena *arena, const char *text, const char *keys)
{
	struct words words = words_split(arena, text, " \t"), names = words_split(arena, keys, " ");
	struct filter filter = {0};

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		struct filter_term term = {.key = FILTER_ANY_KEY, .negated = *word == '!'};

		word += term.negated;
		size_t length = strcspn(word, ":");

		if (length && word[length]) {
			term.key = find_key(arena, names, word, length);
			if (term.key ==
			    FILTER_ANY_KEY) { /* it may be part of a name all the same */
				filter.complaint = complain(arena, names, word, length);
			} else {
				word += length + 1;
			}
		}
		term.values = words_split(arena, word, ",");
		if (term.values.count) { /* "state:" is still being typed */
			*ARENA_PUSH(arena, filter.terms, filter.count) = term;
		}
	}
	return filter;
}

bool filter_matches(const struct filter *filter, const void *item,
		    bool (*test)(const void *item, int key, const char *value))
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_term *term = &filter->terms[i];
		bool found = false;

		for (size_t j = 0; j < term->values.count && !found; j++) {
			found = test(item, term->key, term->values.items[j]);
		}
		if (found == term->negated) {
			return false;
		}
	}
	return true;
}
