/* The values of options, parsed as sbatch parses them. */
#include "adapter/slurm/sbatch/options.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

/* As strtol would, this passes blanks and a plus sign. */
static int64_t scan_number(const char **cursor)
{
	*cursor += strspn(*cursor, " \t");
	*cursor += **cursor == '+';
	return amount_scan(cursor);
}

int64_t sbatch_count(const char *text)
{
	int64_t count = scan_number(&text);

	return *text || count > SBATCH_MAX ? UNKNOWN : count;
}

int64_t sbatch_time_s(const char *text)
{
	int64_t parts[3] = {0}, days = UNKNOWN;
	size_t count = 0;

	if (text_equal(text, "-1") || text_equal_nocase(text, "infinite") ||
	    text_equal_nocase(text, "unlimited")) {
		return INT64_MAX;
	}
	if (strchr(text, '-')) {
		days = amount_scan(&text);
		if (!known(days) || *text++ != '-') {
			return UNKNOWN;
		}
	}
	while (count < 3 && (*text || !known(days))) {
		parts[count++] = amount_scan(&text);
		if (*text != ':' || !text[1]) {
			break;
		}
		text += count < 3;
	}
	bool from_hours = known(days) || count == 3;
	int64_t seconds = amount_add(amount_multiply(parts[0], from_hours ? HOUR_S : MINUTE_S),
				     amount_multiply(parts[1], from_hours ? MINUTE_S : 1));

	seconds = amount_add(amount_add(seconds, parts[2]),
			     known(days) ? amount_multiply(days, DAY_S) : 0);
	if (*text || !known(seconds) || seconds > SBATCH_MAX) {
		return UNKNOWN;
	}
	return seconds ? (seconds + MINUTE_S - 1) / MINUTE_S * MINUTE_S : INT64_MAX;
}

int64_t sbatch_bytes(const char *text)
{
	static const char units[] = "KMGT";
	int64_t number = scan_number(&text);
	const char *unit = strchr(units, *text ? toupper((unsigned char)*text++) : 'M');

	if (!known(number) || !unit || text[toupper((unsigned char)*text) == 'B']) {
		return UNKNOWN;
	}
	if (*unit == 'K') {
		return amount_multiply(number / KIB + (number % KIB > 0), MIB);
	}
	return amount_multiply(number, KIB << (10 * (unit - units)));
}

static int64_t scan_nodes(const char **cursor)
{
	int64_t count = scan_number(cursor);

	if (**cursor == 'k' || **cursor == 'K') {
		++*cursor;
		count = amount_multiply(count, KIB);
	}
	return count > SBATCH_MAX ? UNKNOWN : count;
}

bool sbatch_lists_node_counts(const char *text)
{
	return strpbrk(text, ",:") != NULL;
}

static bool scan_node_counts(const char *text, int64_t *minimum, int64_t *maximum)
{
	*minimum = INT64_MAX;
	*maximum = 0;
	while (*text) {
		int64_t first = amount_scan(&text), last = first, step = 1;

		if (*text == '-') {
			text++;
			last = amount_scan(&text);
			if (*text == ':') {
				text++;
				step = amount_scan(&text);
				last -= last > first; /* 2-4:2 is 2 alone (bitfmt2int, 26.05) */
			}
		}
		if (!known(first) || last < first || last > SBATCH_MAX || step < 1 ||
		    (*text && *text++ != ',')) {
			return false;
		}
		*minimum = min64(*minimum, first);
		*maximum = max64(*maximum, last - (last - first) % step);
	}
	return true;
}

bool sbatch_nodes(const char *text, int64_t *minimum, int64_t *maximum)
{
	if (sbatch_lists_node_counts(text)) {
		return scan_node_counts(text, minimum, maximum);
	}
	*maximum = *minimum = *text == '-' ? 1 : scan_nodes(&text);
	if (*text == '-') {
		text++;
		*maximum = scan_nodes(&text);
	}
	return !*text && *minimum >= 0 && *maximum >= *minimum;
}

static int64_t offset_s(const char *text)
{
	static const struct {
		const char *unit;
		int64_t seconds;
	} units[] = {{"second", 1},
		     {"minute", MINUTE_S},
		     {"hour", HOUR_S},
		     {"day", DAY_S},
		     {"week", 7 * DAY_S}};
	int64_t count = scan_number(&text);

	for (size_t i = 0; *text && i < COUNT_OF(units); i++) {
		if (text_after_nocase(text, units[i].unit)) {
			return amount_multiply(count, units[i].seconds);
		}
	}
	return *text ? UNKNOWN : count;
}

int64_t sbatch_date_s(const char *text, int64_t now_s)
{
	static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d"};

	if (text_equal_nocase(text, "now")) {
		return now_s;
	}
	if (text_after_nocase(text, "now+")) {
		return amount_add(now_s, offset_s(text + strlen("now+")));
	}
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		struct tm parts = {.tm_isdst = -1};
		const char *end = strptime(text, formats[i], &parts);

		if (end && !*end) {
			return mktime(&parts);
		}
	}
	return UNKNOWN;
}

/* Past these, an index that is named twice counts twice. */
enum { MAX_INDEX_BITS = 1 << 16, MAX_MARKS = 4 * MAX_INDEX_BITS };

bool sbatch_array(const char *text, struct sbatch_array *array)
{
	uint8_t seen[MAX_INDEX_BITS / 8] = {0}; /* an index that is named twice runs once */
	int64_t marks = 0;

	*array = (struct sbatch_array){0};
	do {
		text += strspn(text, ",[");
		int64_t first = amount_scan(&text), last = first, step = 1;

		if (*text == '-') {
			text++;
			last = amount_scan(&text);
			text += *text == ']';
			if (*text == ':') {
				text++;
				step = amount_scan(&text);
			}
		}
		text += *text == ']';
		if (!known(first) || last < first || step < 1 || (*text && !strchr(",%", *text))) {
			return false;
		}
		bool alone = !array->tasks && !strchr(text, ',');

		for (; !alone && first <= last && first < MAX_INDEX_BITS && marks++ < MAX_MARKS;
		     first = amount_add(first, step)) {
			array->tasks += !(seen[first / 8] >> first % 8 & 1);
			seen[first / 8] |= (uint8_t)(1 << first % 8);
		}
		array->tasks =
			amount_add(array->tasks, first <= last ? (last - first) / step + 1 : 0);
		array->last_index = max64(array->last_index, last);
		array->longest_step = max64(array->longest_step, step);
		text += strcspn(text, ",");
	} while (text[strspn(text, ",")]);
	return true;
}

static int64_t gres_count(const char *text)
{
	static const char units[] = "KMGT";
	int64_t count = amount_scan(&text);
	const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;

	if (unit && !text[1]) {
		return amount_multiply(count, KIB << (10 * (unit - units)));
	}
	return *text ? UNKNOWN : count;
}

bool sbatch_gres(const char *item, const char *name, struct sbatch_gres *gres, struct arena *arena)
{
	char *rest = arena_strdup(arena, item);

	if (!name && (text_after(rest, "gres:") || text_after(rest, "gres/"))) {
		rest += strlen("gres:");
	}
	*gres = (struct sbatch_gres){.name = name ? name : strsep(&rest, ":"), .count = 1};
	if (rest && (strchr(rest, ':') || !known(gres_count(rest)))) {
		gres->type = strsep(&rest, ":");
	}
	if (rest) {
		gres->count = gres_count(rest);
	}
	return *gres->name && known(gres->count) && (!gres->type || *gres->type);
}

bool sbatch_tres(const char *item, enum tres_kind *kind, struct sbatch_gres *tres,
		 struct arena *arena)
{
	char *plain = arena_strdup(arena, item), *equals = strrchr(plain, '=');
	const char *gres = text_after(plain, "gres"), *license = text_after(plain, "license");
	const char *rest = gres ? gres : license;

	if (equals) {
		*equals = ':';
	}
	*kind = TRES_CPU;
	if (rest) {
		*kind = gres ? TRES_GRES : TRES_LICENSE;
	}
	if ((equals && !known(gres_count(equals + 1))) || (rest && *rest != '/' && *rest != ':') ||
	    !sbatch_gres(rest ? rest + 1 : plain, NULL, tres, arena)) {
		return false;
	}
	if (*kind == TRES_CPU) {
		return text_after(plain, "cpu:") && !tres->type && tres->count > 0 &&
		       tres->count <= SBATCH_MAX;
	}
	return *kind == TRES_GRES || !tres->type;
}
