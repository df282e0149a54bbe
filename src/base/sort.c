#include "base/sort.h"

#include "base/arena.h"

#include <endian.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 24 };
/* Texts that agree in this many bytes count as equal. */
enum { LONGEST_RANK = 256 };

static size_t digit(int64_t key, unsigned shift)
{
	return (((uint64_t)key ^ UINT64_C(1) << 63) >> shift) % DIGITS;
}

static void sort_few(struct keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t at = i;

		for (; at && items[at - 1].key > item.key; at--) {
			items[at] = items[at - 1];
		}
		items[at] = item;
	}
}

void sort_by_key(struct keyed *items, size_t count)
{
	if (count <= FEW) {
		sort_few(items, count);
		return;
	}
	uint64_t varying = 0;
	bool in_order = true;

	for (size_t i = 1; i < count; i++) {
		varying |= (uint64_t)items[i].key ^ (uint64_t)items[0].key;
		in_order &= items[i - 1].key <= items[i].key;
	}
	if (in_order) {
		return;
	}
	struct keyed *spare = xrealloc(NULL, count * sizeof *spare);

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

struct ranked {
	const void *item;
	char rank[]; /* in whole keys, with NUL after its end */
};

/* Each number is prefixed with its length, so that byte order puts 2 before 10. */
static const struct ranked *rank_text(const void *item, const char *text, struct arena *arena)
{
	char rank[LONGEST_RANK + 2];
	size_t length = 0, digits = 0; /* those left of the number */

	for (; *text && length < LONGEST_RANK - 2; text++) {
		if (!digits && *text >= '0' && *text <= '9') {
			while (text[0] == '0' && text[1] >= '0' && text[1] <= '9') {
				text++;
			}
			while (digits < UINT8_MAX && text[digits] >= '0' && text[digits] <= '9') {
				digits++;
			}
			rank[length++] = '0';
			rank[length++] = (char)digits;
		}
		rank[length++] = *text;
		digits -= digits != 0;
	}
	struct ranked *ranked = arena_alloc(arena, sizeof *ranked + length + sizeof(int64_t));

	ranked->item = item;
	memcpy(ranked->rank, rank, length);
	return ranked;
}

/* ITEMS are struct ranked, equal before the byte AT. */
static void sort_from(struct keyed *items, size_t count, size_t at)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t bytes;

		memcpy(&bytes, ((const struct ranked *)items[i].item)->rank + at, sizeof bytes);
		items[i].key = (int64_t)(be64toh(bytes) ^ UINT64_C(1) << 63);
	}
	sort_by_key(items, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		bool goes_on = digit(items[first].key, 0) != 0;

		while (end < count && items[end].key == items[first].key) {
			end++;
		}
		if (goes_on && end - first > 1) {
			sort_from(items + first, end - first, at + sizeof(int64_t));
		}
	}
}

void sort_by_text(struct keyed *items, size_t count, const char *(*text_of)(const void *item))
{
	SCOPED(arena_fini) struct arena arena = {0};

	for (size_t i = 0; i < count; i++) {
		const char *text = text_of(items[i].item);

		items[i].item = rank_text(items[i].item, text ? text : "", &arena);
	}
	sort_from(items, count, 0);
	for (size_t i = 0; i < count; i++) {
		items[i].item = ((const struct ranked *)items[i].item)->item;
	}
}
