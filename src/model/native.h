/* A scheduler's own keys and values, kept for its adapter's rules. Others only display them. */
#ifndef BERTH_MODEL_NATIVE_H
#define BERTH_MODEL_NATIVE_H

#include "base/arena.h"

struct native_pair {
	const char *key, *value;
};

struct native {
	struct native_pair *items;
	size_t count;
};

/* Copies KEY and VALUE. */
void native_add(struct native *native, struct arena *arena, const char *key, const char *value);
/* The strings of MORE are borrowed. */
void native_add_all(struct native *native, struct arena *arena, struct native more);
/* The first value under KEY, or NULL. */
const char *native_get(struct native native, const char *key);

#endif
