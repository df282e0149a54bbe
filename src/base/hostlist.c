#include "base/hostlist.h"

#include "base/amount.h"
#include "base/buf.h"

#include <inttypes.h>
#include <string.h>

#define DIGITS "0123456789"

/* What may stand before a name. */
#define GAP ", "

/* Matching backtracks over each pair of brackets; real names have at most a few. */
enum { MAX_BRACKETS = 4 };

struct range {
	int64_t first, last;
	size_t width; /* of the first number as written, zeros included */
};

/* Reads "7" or "01-04" and the comma after it. */
static bool scan_range(const char **cursor, struct range *range)
{
	range->width = strspn(*cursor, DIGITS);
	range->last = range->first = amount_scan(cursor);
	if (**cursor == '-') {
		++*cursor;
		range->last = amount_scan(cursor);
	}
	if (!known(range->first) || range->last < range->first ||
	    (**cursor != ',' && **cursor != ']')) {
		return false;
	}
	*cursor += **cursor == ',';
	return true;
}

static int64_t number_at(const char *text, size_t length)
{
	int64_t number = 0;

	for (size_t i = 0; i < length; i++) {
		number = amount_add(amount_multiply(number, 10), text[i] - '0');
	}
	return number;
}

static bool ranges_hold(const char *ranges, const char *digits, size_t length)
{
	int64_t number = number_at(digits, length);
	struct range range;

	while (*ranges != ']' && scan_range(&ranges, &range)) {
		bool same_padding =
			length == range.width || (length > range.width && *digits != '0');

		if (same_padding && number >= range.first && number <= range.last) {
			return true;
		}
	}
	return false;
}

static bool pattern_matches(const char *pattern, const char *host, int brackets)
{
	for (; *pattern && *pattern != ',' && *pattern != '['; pattern++, host++) {
		if (*pattern != *host) {
			return false;
		}
	}
	if (*pattern != '[') {
		return *host == '\0';
	}
	const char *end = strchr(pattern, ']');

	for (size_t length = strspn(host, DIGITS); end && brackets && length; length--) {
		if (ranges_hold(pattern + 1, host, length) &&
		    pattern_matches(end + 1, host + length, brackets - 1)) {
			return true;
		}
	}
	return false;
}

static const char *past_pattern(const char *list)
{
	for (bool inside = false; *list && (inside || *list != ','); list++) {
		inside = *list == '[' || (inside && *list != ']');
	}
	return list;
}

bool hostlist_contains(const char *list, const char *host)
{
	while (list && *(list += strspn(list, GAP))) {
		if (pattern_matches(list, host, MAX_BRACKETS)) {
			return true;
		}
		list = past_pattern(list);
	}
	return false;
}

static int64_t count_ranges(const char **cursor)
{
	int64_t count = 0;
	struct range range;

	do {
		if (!scan_range(cursor, &range)) {
			return UNKNOWN;
		}
		count = amount_add(count, range.last - range.first + 1);
	} while (**cursor != ']');
	++*cursor;
	return count;
}

int64_t hostlist_count(const char *list)
{
	int64_t total = 0;

	while (*(list += strspn(list, GAP))) {
		int64_t hosts = 1;

		for (int brackets = 0; *list && *list != ',';) {
			char c = *list++;

			if (c == '[') {
				hosts = amount_multiply(hosts, count_ranges(&list));
			}
			if (c == ']' || !known(hosts) || (c == '[' && ++brackets > MAX_BRACKETS)) {
				return UNKNOWN;
			}
		}
		total = amount_add(total, hosts);
	}
	return total;
}

static size_t stem_length(const char *host)
{
	size_t length = strlen(host);

	while (length && strchr(DIGITS, host[length - 1])) {
		length--;
	}
	return length;
}

/* Whether the number NEXT comes right after PREVIOUS, padded in the same way. */
static bool follows(const char *previous, const char *next)
{
	return known(amount_parse(next)) && amount_parse(next) - 1 == amount_parse(previous) &&
	       (strlen(next) == strlen(previous) || (*next != '0' && *previous != '0'));
}

static void fold_numbers(struct buf *out, const char *const *hosts, size_t count, size_t stem)
{
	for (size_t i = 0; i < count; i++) {
		size_t first = i;

		while (i + 1 < count && follows(hosts[i] + stem, hosts[i + 1] + stem)) {
			i++;
		}
		buf_printf(out, "%c%s", first ? ',' : '[', hosts[first] + stem);
		if (i > first) {
			buf_printf(out, "-%s", hosts[i] + stem);
		}
	}
	buf_add_char(out, ']');
}

const char *hostlist_fold(struct arena *arena, struct words hosts)
{
	struct buf out = {0};

	for (size_t i = 0, end; i < hosts.count; i = end) {
		const char *host = hosts.items[i];
		size_t stem = stem_length(host);

		for (end = i + 1; end < hosts.count && host[stem]; end++) {
			const char *other = hosts.items[end];

			if (stem_length(other) != stem || !other[stem] ||
			    strncmp(host, other, stem) != 0) {
				break;
			}
		}
		buf_separate(&out, ",");
		if (end == i + 1) {
			buf_add(&out, host);
		} else {
			buf_append(&out, host, stem);
			fold_numbers(&out, hosts.items + i, end - i, stem);
		}
	}
	return buf_finish(&out, arena);
}

/* Adds each name that starts with START and goes on as the one pattern at REST does. */
static void expand_pattern(struct words *hosts, struct arena *arena, const char *start,
			   const char *rest)
{
	int plain = (int)strcspn(rest, ",[");
	const char *ranges = rest + plain + 1;
	struct range range;

	if (rest[plain] != '[') {
		words_printf(hosts, arena, "%s%.*s", start, plain, rest);
		return;
	}
	while (*ranges != ']' && scan_range(&ranges, &range)) {
		for (int64_t number = range.first; number <= range.last; number++) {
			expand_pattern(hosts, arena,
				       arena_printf(arena, "%s%.*s%0*" PRId64, start, plain, rest,
						    (int)range.width, number),
				       rest + plain + strcspn(rest + plain, "]") + 1);
		}
	}
}

struct words hostlist_expand(struct arena *arena, const char *list)
{
	struct words hosts = {0};

	while (*(list += strspn(list, GAP))) {
		expand_pattern(&hosts, arena, "", list);
		list = past_pattern(list);
	}
	return hosts;
}

const char *hostlist_first(struct arena *arena, const char *list)
{
	struct buf host = {0};

	for (list += strspn(list, GAP); *list && *list != ','; list++) {
		if (*list == '[') {
			buf_append(&host, list + 1, strspn(list + 1, DIGITS));
			list = strchr(list, ']');
		} else {
			buf_add_char(&host, *list);
		}
	}
	return buf_finish(&host, arena);
}
