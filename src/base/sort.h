/*
 * A stable radix sort. With qsort, which need not be stable, sorting 10,000 jobs by name takes 4 ms
 * instead of 0.7 ms, out of the 5 ms that a key may take.
 */
#ifndef BERTH_BASE_SORT_H
#define BERTH_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

struct keyed {
	int64_t key;
	const void *item;
};

/* The lowest key first; items of one key keep their order. */
void sort_by_key(struct keyed *items, size_t count);
/* The same by each item's TEXT_OF, as people order it: job2 before job10, and NULL first. */
void sort_by_text(struct keyed *items, size_t count, const char *(*text_of)(const void *item));

#endif
