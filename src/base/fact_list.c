#include "base/fact_list.h"

void fact_add(struct fact_list *facts, struct arena *arena, const char *label, const char *text)
{
	if (text && *text) {
		*ARENA_PUSH(arena, facts->items, facts->count) =
			(struct fact){label, arena_strdup(arena, text)};
	}
}
