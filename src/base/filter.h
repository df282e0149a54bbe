/* Filters as people type them: "state:pending,held gpu !user:bob". Every term must hold. */
#ifndef BERTH_BASE_FILTER_H
#define BERTH_BASE_FILTER_H

#include "base/words.h"

enum { FILTER_ANY_KEY = -1 };

struct filter_term {
	int key;	     /* an index into the keys, or FILTER_ANY_KEY for a bare word */
	struct words values; /* any one will do */
	bool negated;
};

struct filter {
	struct filter_term *terms;
	size_t count;
	const char *error_text; /* about a key that is not known, or why it is malformed; or NULL */
	bool is_malformed;	/* so that it matches nothing */
	const char *gap;	/* about an empty value beside others, as in "a,,b"; or NULL */
};

/* KEYS is like "state queue|partition user"; a key may be shortened. TEXT may be NULL. */
struct filter filter_parse(struct arena *arena, const char *text, const char *keys);
/* Makes FILTER malformed for the reason ERROR_TEXT, unless that is NULL or it is so already. */
void filter_refuse(struct filter *filter, const char *error_text);
bool filter_term_holds(const struct filter_term *term, const void *item,
		       bool (*test)(const void *item, int key, const char *value));
bool filter_matches(const struct filter *filter, const void *item,
		    bool (*test)(const void *item, int key, const char *value));

#endif
