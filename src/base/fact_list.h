/* Labelled sentences, which a command prints and the dashboard draws. */
#ifndef BERTH_BASE_FACT_LIST_H
#define BERTH_BASE_FACT_LIST_H

#include "base/arena.h"

struct fact {
	const char *label; /* NULL for a paragraph, and empty to go on from the one before */
	const char *text;
};

struct fact_list {
	struct fact *items;
	size_t count;
};

/* Copies TEXT; one that is NULL or empty adds nothing. */
void fact_add(struct fact_list *facts, struct arena *arena, const char *label, const char *text);

#endif
