#include "model/array_indexes.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* More than an array of any scheduler has. */
enum { MAX_INDEXES = 5000000 };

bool indexes_next(const char **cursor, struct index_range *range)
{
	const char *at = *cursor;

	range->first = range->last = amount_scan(&at);
	range->step = 1;
	if (*at == '-') {
		at++;
		range->last = amount_scan(&at);
	}
	if (*at == ':') {
		at++;
		range->step = amount_scan(&at);
	}
	/* The upper bounds let a caller step past the last without overflow. */
	if (range->first < 0 || range->last < range->first || range->step < 1 ||
	    range->last > INT64_MAX / 2 || range->step > INT32_MAX) {
		return false;
	}
	*cursor = at + (*at == ',' && isdigit((unsigned char)at[1]));
	return true;
}

void indexes_add(struct buf *out, struct index_range range)
{
	buf_separate(out, ",");
	buf_printf(out, "%" PRId64, range.first);
	if (range.last > range.first) {
		buf_printf(out, "-%" PRId64, range.last);
	}
	if (range.last > range.first && range.step > 1) {
		buf_printf(out, ":%" PRId64, range.step);
	}
}

int64_t indexes_count(const char *array)
{
	const char *rest = array ? array : "";
	int64_t tasks = 0;

	for (struct index_range range; indexes_next(&rest, &range);) {
		tasks = amount_add(tasks, (range.last - range.first) / range.step + 1);
	}
	return tasks && (!*rest || amount_parse(text_after(rest, "%")) > 0) ? tasks : UNKNOWN;
}

struct words indexes_expand(const char *array, struct arena *arena)
{
	struct words indexes = {0};

	for (struct index_range range; indexes_next(&array, &range);) {
		for (int64_t index = range.first; index <= range.last; index += range.step) {
			words_printf(&indexes, arena, "%" PRId64, index);
		}
	}
	return indexes;
}

const char *indexes_cap(const char *array)
{
	return strchrnul(array, '%');
}

const char *indexes_cut(const char *array, int64_t tasks, int64_t end, struct arena *arena)
{
	struct buf out = {0};
	const char *cursor = array;

	for (struct index_range range; cursor && tasks > 0 && indexes_next(&cursor, &range);) {
		int64_t last = min64(range.last, end - 1);
		int64_t count = last < range.first
					? 0
					: min64((last - range.first) / range.step + 1, tasks);

		if (count) {
			range.last = range.first + (count - 1) * range.step;
			indexes_add(&out, range);
			tasks -= count;
		}
	}
	buf_add(&out, out.length ? indexes_cap(array) : "");
	return text_or(buf_finish(&out, arena), NULL);
}

static bool has_index(const char *array, int64_t index)
{
	for (struct index_range range; indexes_next(&array, &range);) {
		if (index >= range.first && index <= range.last &&
		    (index - range.first) % range.step == 0) {
			return true;
		}
	}
	return false;
}

bool indexes_overlap(const char *a, const char *b)
{
	int64_t in_a = indexes_count(a), in_b = indexes_count(b);
	const char *fewer = in_a < in_b ? a : b, *more = in_a < in_b ? b : a;

	if (!known(in_a) || !known(in_b) || min64(in_a, in_b) > MAX_INDEXES) {
		return false;
	}
	for (struct index_range range; indexes_next(&fewer, &range);) {
		for (int64_t index = range.first; index <= range.last; index += range.step) {
			if (has_index(more, index)) {
				return true;
			}
		}
	}
	return false;
}

static int compare_indexes(const void *left, const void *right)
{
	return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

/* Where the first index that is not below INDEX stands. */
static size_t find_index(struct index_list list, int64_t index)
{
	size_t low = 0, high = list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list.items[middle] < index) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

struct index_list indexes_common(const char *array, const char *wanted, struct arena *arena)
{
	int64_t count = indexes_count(array);
	struct index_list all = {0};
	size_t kept = 0;

	if (!known(count) || count > MAX_INDEXES) {
		return all;
	}
	bool *is_wanted = arena_alloc(arena, (size_t)count * sizeof *is_wanted);

	all.items = arena_alloc(arena, (size_t)count * sizeof *all.items);
	for (struct index_range range; indexes_next(&array, &range);) {
		for (int64_t index = range.first; index <= range.last; index += range.step) {
			all.items[all.count++] = index;
		}
	}
	qsort(all.items, all.count, sizeof *all.items, compare_indexes);
	for (struct index_range range; indexes_next(&wanted, &range);) {
		for (size_t i = find_index(all, range.first);
		     i < all.count && all.items[i] <= range.last; i++) {
			is_wanted[i] =
				is_wanted[i] || (all.items[i] - range.first) % range.step == 0;
		}
	}
	for (size_t i = 0; i < all.count; i++) {
		if (is_wanted[i]) {
			all.items[kept++] = all.items[i];
		}
	}
	return (struct index_list){all.items, kept};
}

const char *indexes_write(struct index_list list, struct arena *arena)
{
	const int64_t *items = list.items;
	struct buf out = {0};

	for (size_t first = 0, last = 0; first < list.count; first = ++last) {
		int64_t step = first + 1 < list.count ? items[first + 1] - items[first] : 1;

		while (last + 1 < list.count && items[last + 1] - items[last] == step) {
			last++;
		}
		if (step != 1 && last == first + 1) { /* "1,5" reads better than "1-5:4" */
			last = first;
		}
		indexes_add(&out, (struct index_range){items[first], items[last], step});
	}
	return buf_finish(&out, arena);
}
