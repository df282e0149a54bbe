#include "adapter/pbs/common/values.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { WORD_BYTES = 8 };

static const char unit_letters[] = "kmgtp";

const char *pbs_title(enum pbs_dialect dialect)
{
	return dialect == DIALECT_TORQUE ? "Torque" : "PBS";
}

const char *pbs_index_variable(enum pbs_dialect dialect)
{
	return dialect == DIALECT_TORQUE ? "PBS_ARRAYID" : "PBS_ARRAY_INDEX";
}

int64_t pbs_bytes(const char *text)
{
	int64_t bytes = text ? amount_scan(&text) : UNKNOWN;

	if (!known(bytes)) {
		return UNKNOWN;
	}
	const char *unit = *text ? strchr(unit_letters, tolower((unsigned char)*text)) : NULL;

	if (unit) {
		bytes = amount_multiply(bytes, KIB << 10 * (unit - unit_letters));
		text++;
	}
	if (text_equal_nocase(text, "w")) {
		return amount_multiply(bytes, WORD_BYTES);
	}
	return !*text || text_equal_nocase(text, "b") ? bytes : UNKNOWN;
}

int64_t pbs_seconds(const char *text, enum pbs_dialect dialect)
{
	int64_t seconds = text ? amount_scan(&text) : UNKNOWN, first = seconds;
	int fields = 1;

	for (; known(seconds) && *text == ':'; fields++) {
		text++;
		seconds = amount_add(amount_multiply(seconds, 60), amount_scan(&text));
	}
	if (!known(seconds) || fields > (dialect == DIALECT_TORQUE ? 4 : 3)) {
		return UNKNOWN;
	}
	if (fields == 4) { /* the first is days, which were taken as 60 hours */
		seconds = amount_subtract(seconds, amount_multiply(first, 60 * HOUR_S - DAY_S));
	}
	if (*text == '.') {
		seconds = amount_add(seconds, text[1] >= '5');
		text += 1 + strspn(text + 1, "0123456789");
	}
	return *text ? UNKNOWN : seconds;
}

int64_t pbs_date_s(const char *text, bool is_local)
{
	struct tm parts = {.tm_isdst = -1};
	const char *rest = text ? strptime(text, "%a %b %d %H:%M:%S %Y", &parts) : NULL;

	if (!rest || *rest) {
		return amount_parse(text);
	}
	return is_local ? mktime(&parts) : timegm(&parts);
}

int64_t pbs_amount(const char *name, const char *text)
{
	/* A size reads a bare number as itself, and so serves for counts too. */
	return strstr(name, "walltime") || strstr(name, "cput") ? pbs_seconds(text, DIALECT_TORQUE)
								: pbs_bytes(text);
}

bool pbs_true(const char *text)
{
	return text_equal_nocase(text, "true") || text_equal_nocase(text, "t") ||
	       text_equal_nocase(text, "y") || text_equal(text, "1");
}

const char *pbs_format_bytes(int64_t bytes, struct arena *arena)
{
	size_t steps = 0;

	for (; bytes && bytes % KIB == 0 && steps < strlen("kmgt"); steps++) {
		bytes /= KIB;
	}
	return arena_printf(arena, "%" PRId64 "%.*sb", bytes, steps > 0,
			    unit_letters + (steps ? steps - 1 : 0));
}

const char *pbs_format_seconds(int64_t seconds, struct arena *arena)
{
	return arena_printf(arena, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / HOUR_S,
			    seconds / MINUTE_S % 60, seconds % MINUTE_S);
}

bool pbs_list_has(const char *list, const char *item)
{
	while (list) {
		const char *rest = text_after(list + strspn(list, " "), item);

		if (rest && (!*rest || *rest == ',')) {
			return true;
		}
		list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
	}
	return false;
}

const char *pbs_list_spelling(const char *list, const char *item, struct arena *arena)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (strncasecmp(list, item, length) == 0 && !item[length]) {
			return arena_strndup(arena, list, length);
		}
	}
	return NULL;
}

const char *pbs_attribute(struct native attributes, const char *family, const char *name)
{
	for (size_t i = 0; i < attributes.count; i++) {
		const char *rest = text_after(attributes.items[i].key, family);

		if (rest && *rest == '.' && text_equal_nocase(rest + 1, name)) {
			return attributes.items[i].value;
		}
	}
	return NULL;
}

const char *pbs_local_path(const char *path)
{
	const char *colon = path + strcspn(path, ":/");

	return *colon == ':' ? colon + 1 : path;
}

const char *pbs_array_of(const char *id, struct arena *arena)
{
	const char *open = strchr(id, '['), *close = open ? strchr(open, ']') : NULL;

	return close ? arena_printf(arena, "%.*s[%s", (int)(open - id), id, close) : NULL;
}

/* Advance, standing and maintenance reservations each have their letter. */
bool pbs_is_reservation(const char *name, struct native attributes)
{
	return name && *name && strchr("RSM", *name) && known(amount_parse(name + 1)) &&
	       native_get(attributes, "acl_user_enable") &&
	       native_get(attributes, "resources_available.ncpus");
}
