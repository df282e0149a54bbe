/* The indexes of an array's tasks, as a request gives them: "1-10", "1,3,5-9:2" or "0-99%4". */
#ifndef BERTH_MODEL_ARRAY_INDEXES_H
#define BERTH_MODEL_ARRAY_INDEXES_H

#include "base/amount.h"
#include "base/buf.h"
#include "base/words.h"

struct index_range {
	int64_t first, last, step;
};

/* Reads one range and moves past its comma. False at the end, or at a fault. */
bool indexes_next(const char **cursor, struct index_range *range);
/* Adds RANGE to the list in OUT. */
void indexes_add(struct buf *out, struct index_range range);
/* How many tasks ARRAY has; UNKNOWN if it is NULL or malformed. */
int64_t indexes_count(const char *array);
/* Each index of ARRAY, whose count the caller has found to be known and small enough. */
struct words indexes_expand(const char *array, struct arena *arena);
/* The "%4" that caps how many tasks run at once; empty if there is none. */
const char *indexes_cap(const char *array);
/* The first TASKS of ARRAY that have an index below END; NULL if there are none. */
const char *indexes_cut(const char *array, int64_t tasks, int64_t end, struct arena *arena);
/* Whether two lists have an index in common. False if either is NULL or malformed. */
bool indexes_overlap(const char *a, const char *b);

/* In ascending order. */
struct index_list {
	int64_t *items;
	size_t count;
};

/* The indexes of ARRAY that WANTED has too. Time and memory go by ARRAY, however vast WANTED is. */
struct index_list indexes_common(const char *array, const char *wanted, struct arena *arena);
/* LIST as ranges, with steps where they make it shorter. */
const char *indexes_write(struct index_list list, struct arena *arena);

#endif
