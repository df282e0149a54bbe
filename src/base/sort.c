#include "base/sort.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static size_t digit(int64_t key, unsigned shift)
{
	return (((uint64_t)key ^ UINT64_C(1) << 63) >> shift) % DIGITS;
}

void sort_by_key(struct keyed *items, size_t count)
{
	struct keyed *spare = xrealloc(NULL, (count + 1) * sizeof *spare);
	uint64_t varying = 0;

	for (size_t i = 1; i < count; i++) {
		varying |= (uint64_t)items[i].key ^ (uint64_t)items[0].key;
	}
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		size_t starts[DIGITS + 1] = {0};

		if ((varying >> shift) % DIGITS == 0) {
			continue;
		}
		for (size_t i = 0; i < count; i++) {
			starts[digit(items[i].key, shift) + 1]++;
		}
		for (size_t i = 0; i < DIGITS; i++) {
			starts[i + 1] += starts[i];
		}
		for (size_t i = 0; i < count; i++) {
			spare[starts[digit(items[i].key, shift)]++] = items[i];
		}
		memcpy(items, spare, count * sizeof *items);
	}
	free(spare);
}
