#include "adapter/indexes.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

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
			words_add(&indexes, arena, arena_printf(arena, "%" PRId64, index));
		}
	}
	return indexes;
}

const char *indexes_cap(const char *array)
{
	return array + strcspn(array, "%");
}
