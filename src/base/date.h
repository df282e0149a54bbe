/* Days of the calendar, in local time. */
#ifndef BERTH_BASE_DATE_H
#define BERTH_BASE_DATE_H

#include "base/units.h"

/* Takes "2026-09-01", which may go on as " 14:30" or "T14:30:05", and then "+02:00". */
bool date_parse(const char *text, int64_t *time_s, struct error *err);
/* In that form, with the time of day only if it is not midnight. */
struct label date_write(int64_t time_s);
/*
 * For a file that people in several zones read. The time may end in an offset, as "-04:00" or
 * "Z"; without one it is UTC, as in YAML.
 */
bool date_parse_instant(const char *text, int64_t *time_s, struct error *err);
struct label date_write_instant(int64_t time_s);
/* "Sep 1", with the year unless it is that of NOW_S. */
struct label date_format(int64_t time_s, int64_t now_s);
/* The midnight that starts the day DAYS after that of TIME_S. */
int64_t date_midnight(int64_t time_s, int days);
/* When the next "daily", "weekly", "monthly", "quarterly" or "yearly" period starts, or UNKNOWN. */
int64_t date_next_period(int64_t time_s, const char *period);

#endif
