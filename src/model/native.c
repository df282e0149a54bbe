#include "model/native.h"

#include <string.h>

void native_add(struct native *native, struct arena *arena, const char *key, const char *value)
{
	*ARENA_PUSH(arena, native->items, native->count) =
		(struct native_pair){arena_strdup(arena, key), arena_strdup(arena, value)};
}

void native_add_all(struct native *native, struct arena *arena, struct native more)
{
	ARENA_APPEND(arena, native->items, native->count, more.items, more.count);
}

const char *native_get(struct native native, const char *key)
{
	for (size_t i = 0; i < native.count; i++) {
		if (native.items[i].key[0] == key[0] && strcmp(native.items[i].key, key) == 0) {
			return native.items[i].value;
		}
	}
	return NULL;
}
