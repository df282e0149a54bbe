#include "base/units.h"

#include "base/amount.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const struct label unknown_label = {"?"};

static const struct time_unit {
	int64_t seconds;
	const char *name, *short_name;
} time_units[] = {
	{DAY_S, "day", "dy"},
	{HOUR_S, "hour", "hr"},
	{MINUTE_S, "minute", "min"},
	{1, "second", "sec"},
};

struct label label_printf(const char *format, ...)
{
	struct label label;
	va_list args;

	va_start(args, format);
	vsnprintf(label.text, sizeof label.text, format, args);
	va_end(args);
	return label;
}

/*
 * Appends NUMBER and then SUFFIX, which may be NUL. printf would be most of the cost of a long
 * table.
 */
static struct label add_number(struct label label, int64_t number, char suffix, bool grouped)
{
	char reversed[32];
	size_t count = 0, at = strlen(label.text);

	for (int64_t rest = number < 0 ? -number : number; rest || !count; rest /= 10) {
		if (grouped && count % 4 == 3) {
			reversed[count++] = ',';
		}
		reversed[count++] = (char)('0' + rest % 10);
	}
	if (number < 0) {
		reversed[count++] = '-';
	}
	while (count) {
		label.text[at++] = reversed[--count];
	}
	label.text[at] = suffix;
	return label;
}

static struct label plain_number(int64_t number, char suffix)
{
	return add_number((struct label){""}, number, suffix, false);
}

struct label format_count(int64_t count)
{
	return known(count) ? add_number((struct label){""}, count, '\0', true) : unknown_label;
}

struct label format_bytes(int64_t bytes)
{
	if (!known(bytes)) {
		return unknown_label;
	}
	const char *unit = "BKMGTPE";
	double value = (double)bytes;

	for (; value >= 1024 && unit[1]; unit++) {
		value /= 1024;
	}
	int64_t tenths = amount_from_real(value * 10);

	if (bytes == 0) {
		return label_printf("0");
	}
	if (tenths >= 1000 || tenths < 0 || tenths % 10 == 0) {
		return plain_number(amount_from_real(value), *unit);
	}
	return add_number(plain_number(tenths / 10, '.'), tenths % 10, *unit, false);
}

struct label format_exact_bytes(int64_t bytes)
{
	const char *unit = "KMGT";
	int64_t count = bytes / KIB;

	for (; count && count % 1024 == 0 && unit[1]; unit++) {
		count /= 1024;
	}
	return known(bytes) ? label_printf("%" PRId64 "%c", count, *unit) : unknown_label;
}

struct label format_su(int64_t msu)
{
	if (!known(msu)) {
		return unknown_label;
	}
	double su = (double)msu / 1000;

	if (su >= 99.95 || su <= -99.95 || msu % 1000 == 0) {
		return format_count(amount_from_real(su));
	}
	return label_printf(su >= 1 || su <= -1 ? "%.3g" : "%.2g", su);
}

struct label format_duration(int64_t seconds)
{
	if (!known(seconds)) {
		return unknown_label;
	}
	size_t i = 0;

	while (i + 1 < COUNT_OF(time_units) && seconds < time_units[i].seconds) {
		i++;
	}
	const struct time_unit *large = &time_units[i];
	int64_t whole = seconds / large->seconds;
	int64_t rest = large->seconds > 1 ? seconds % large->seconds / large[1].seconds : 0;

	struct label label = plain_number(whole, large->name[0]);

	if (rest == 0) {
		return label;
	}
	label.text[strlen(label.text)] = ' ';
	return add_number(label, rest, large[1].name[0], false);
}

struct label format_long_duration(int64_t seconds)
{
	struct label label = {""};

	if (!known(seconds)) {
		return unknown_label;
	}
	for (size_t i = 0; i < COUNT_OF(time_units); i++) {
		int64_t count = seconds / time_units[i].seconds;

		seconds %= time_units[i].seconds;
		if (count) {
			label = label_printf("%s%s%s", label.text, label.text[0] ? " " : "",
					     format_counted(count, time_units[i].name).text);
		}
	}
	return label.text[0] ? label : format_counted(0, "minute");
}

struct label format_age(int64_t seconds)
{
	if (!known(seconds)) {
		return unknown_label;
	}
	if (seconds < 100) {
		return label_printf("%" PRId64 " s", max64(seconds, 0));
	}
	if (seconds < 2 * HOUR_S) {
		return label_printf("%" PRId64 " min", seconds / MINUTE_S);
	}
	if (seconds < 2 * DAY_S) {
		return label_printf("%" PRId64 " h", seconds / HOUR_S);
	}
	return format_counted(seconds / DAY_S, "day");
}

struct label format_time(int64_t time_s, int64_t now_s)
{
	time_t then = (time_t)time_s, now = (time_t)now_s;
	struct tm when, today;
	struct label label;

	if (!known(time_s) || !localtime_r(&then, &when) || !localtime_r(&now, &today)) {
		return unknown_label;
	}
	if (when.tm_year != today.tm_year) {
		strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M", &when);
	} else if (when.tm_yday != today.tm_yday) {
		strftime(label.text, sizeof label.text, "%b %d %H:%M", &when);
	} else {
		strftime(label.text, sizeof label.text, "%H:%M", &when);
	}
	return label;
}

struct label format_counted(int64_t count, const char *noun)
{
	return label_printf("%s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}

struct label format_percent(double fraction)
{
	if (fraction < 0) {
		return unknown_label;
	}
	if (fraction > 0 && fraction < 0.005) {
		return label_printf("<1%%");
	}
	/* Nearly full must not read as full. */
	return label_printf("%.0f%%", fraction > 0.99 && fraction < 1 ? 99 : fraction * 100);
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

static int64_t scan_time_unit(const char **cursor)
{
	const char *word = *cursor;
	size_t length = 0;

	while (isalpha((unsigned char)word[length])) {
		length++;
	}
	*cursor += length;
	if (length > 1 && tolower((unsigned char)word[length - 1]) == 's') {
		length--;
	}
	if (length && strncasecmp(word, "week", length) == 0) {
		return 7 * DAY_S;
	}
	for (size_t i = 0; length && i < COUNT_OF(time_units); i++) {
		if (strncasecmp(word, time_units[i].name, length) == 0 ||
		    strncasecmp(word, time_units[i].short_name, length) == 0) {
			return time_units[i].seconds;
		}
	}
	return UNKNOWN;
}

/* H:M:S, D-H, D-H:M or D-H:M:S. */
static int64_t parse_clock(const char *text)
{
	int64_t first = amount_scan(&text);
	bool has_days = *text == '-';
	size_t unit = has_days ? 0 : 1;
	int64_t seconds = amount_multiply(first, time_units[unit].seconds);

	while (*text == (unit == 0 ? '-' : ':') && ++unit < COUNT_OF(time_units)) {
		text++;
		seconds = amount_add(seconds,
				     amount_multiply(amount_scan(&text), time_units[unit].seconds));
	}
	return *skip_blanks(text) || (!has_days && unit != 3) ? UNKNOWN : seconds;
}

static int64_t parse_duration_words(const char *text)
{
	int64_t seconds = *text ? 0 : UNKNOWN;

	while (*text && known(seconds)) {
		double count = amount_scan_grouped(&text);

		text = skip_blanks(text);
		int64_t unit = scan_time_unit(&text);

		if (count < 0 || !known(unit)) {
			return UNKNOWN;
		}
		seconds = amount_add(seconds, amount_from_real(count * (double)unit));
		text = skip_blanks(text);
	}
	return seconds;
}

bool parse_duration(const char *text, int64_t *seconds, struct error *err)
{
	text = skip_blanks(text);
	size_t digits = strspn(text, "0123456789.");
	const char *rest = text + digits;

	if (digits && !*skip_blanks(rest)) {
		return error_set(err, "add a unit: %.*sm, %.*sh or %.*sd", (int)digits, text,
				 (int)digits, text, (int)digits, text);
	}
	if (*rest == ':' && !strchr(rest + 1, ':') && known(amount_parse(rest + 1))) {
		return error_set(err, "'%s' could be hours or minutes; write %s:00 or 0:%s", text,
				 text, text);
	}
	*seconds = *rest == ':' || *rest == '-' ? parse_clock(text) : parse_duration_words(text);
	if (!known(*seconds)) {
		return error_set(err, "'%s' is not a time; try 30m, 2h, 1.5 days or 12:00:00",
				 text);
	}
	return *seconds <= 1000 * (365 * DAY_S) || error_set(err, "'%s' is over 1,000 years", text);
}

bool parse_bytes(const char *text, int64_t *bytes, struct error *err)
{
	static const char units[] = "KMGTP";
	const char *start = skip_blanks(text), *at = start;
	double value = amount_scan_real(&at);
	int digits = (int)(at - start);

	at = skip_blanks(at);
	if (value >= 0 && !*at) {
		return error_set(err, "add a unit: %.*sM or %.*sG", digits, start, digits, start);
	}
	const char *unit = *at ? strchr(units, toupper((unsigned char)*at)) : NULL;

	if (unit) {
		at++;
		at += strncasecmp(at, "ib", 2) == 0 ? 2 : strncasecmp(at, "b", 1) == 0;
	}
	if (value < 0 || !unit || *skip_blanks(at)) {
		return error_set(err, "'%s' is not a size; try 500M, 8G or 1.5T", text);
	}
	*bytes = amount_from_real(value * (double)(KIB << (10 * (unit - units))));
	return *bytes < INT64_MAX || error_set(err, "'%s' is too large a size", text);
}
