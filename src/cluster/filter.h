/* Filters as people type them: "state:pending,held gpu !user:bob". Every term must hold. */
#ifndef BERTH_CLUSTER_FILTER_H
#define BERTH_CLUSTER_FILTER_H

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
	const char *complaint; /* about a key that is not known, or NULL */
};

/* KEYS is like "state queue|partition user"; a key may be shortened. TEXT may be NULL. */
struct filter filter_parse(struct arena *arena, const char *text, const char *keys);
bool filter_matches(const struct filter *filter, const void *item,
		    bool (*test)(const void *item, int key, const char *value));

#endif
