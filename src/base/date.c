#include "base/date.h"

#include "base/amount.h"
#include "base/text.h"

#include <string.h>
#include <time.h>

static struct tm local(int64_t time_s)
{
	time_t then = (time_t)time_s;
	struct tm parts = {0};

	localtime_r(&then, &parts);
	return parts;
}

static int64_t midnight_of(struct tm day)
{
	day.tm_hour = day.tm_min = day.tm_sec = 0;
	day.tm_isdst = -1;
	return mktime(&day);
}

/* A time with no offset is converted by TO_TIME. */
static bool parse(const char *text, time_t (*to_time)(struct tm *), int64_t *time_s,
		  struct error *err)
{
	static const char *const forms[] = {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S",
					    "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct tm parts = {.tm_isdst = -1}, zone = {0};
		const char *rest = strptime(text, forms[i], &parts);
		bool has_offset = rest && *rest && strchr(forms[i], ':');
		int day = parts.tm_mday;

		if (has_offset) {
			rest = strptime(rest, "%z", &zone);
		}
		if (!rest || *rest || parts.tm_year <= 70) {
			continue;
		}
		*time_s = has_offset ? timegm(&parts) - zone.tm_gmtoff : to_time(&parts);
		if (*time_s > 0 && parts.tm_mday == day) { /* February 30 has become March 2 */
			return true;
		}
	}
	return error_set(err, "'%s' is not a date; write it as 2026-09-01", text);
}

bool date_parse(const char *text, int64_t *time_s, struct error *err)
{
	return parse(text, mktime, time_s, err);
}

bool date_parse_instant(const char *text, int64_t *time_s, struct error *err)
{
	return parse(text, timegm, time_s, err);
}

struct label date_write_instant(int64_t time_s)
{
	struct tm parts = local(time_s);
	struct label label;

	if (!parts.tm_gmtoff) {
		return date_write(time_s);
	}
	strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%S%z", &parts);
	return label;
}

struct label date_write(int64_t time_s)
{
	struct tm parts = local(time_s);
	struct label label;

	strftime(label.text, sizeof label.text,
		 parts.tm_hour || parts.tm_min || parts.tm_sec ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%d",
		 &parts);
	return label;
}

struct label date_format(int64_t time_s, int64_t now_s)
{
	struct tm parts = local(time_s);
	struct label month;

	strftime(month.text, sizeof month.text, "%b", &parts);
	if (parts.tm_year == local(now_s).tm_year) {
		return label_printf("%s %d", month.text, parts.tm_mday);
	}
	return label_printf("%s %d, %d", month.text, parts.tm_mday, parts.tm_year + 1900);
}

int64_t date_midnight(int64_t time_s, int days)
{
	struct tm day = local(time_s);

	day.tm_mday += days;
	return midnight_of(day);
}

int64_t date_next_period(int64_t time_s, const char *period)
{
	struct tm day = local(time_s);
	static const struct {
		const char *name;
		int months;
	} periods[] = {{"monthly", 1}, {"quarterly", 3}, {"yearly", 12}};

	if (text_equal(period, "daily") || text_equal(period, "weekly")) {
		return date_midnight(time_s, period[0] == 'd' ? 1 : 7 - day.tm_wday);
	}
	for (size_t i = 0; i < COUNT_OF(periods); i++) {
		if (text_equal(period, periods[i].name)) {
			day.tm_mon += periods[i].months - day.tm_mon % periods[i].months;
			day.tm_mday = 1;
			return midnight_of(day);
		}
	}
	return UNKNOWN;
}
