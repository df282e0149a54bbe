/* Quantities as people read and type them. Schedulers' own spellings belong to their adapters. */
#ifndef BERTH_BASE_UNITS_H
#define BERTH_BASE_UNITS_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdint.h>

/* A short text returned by value: format_bytes(n).text lasts to the end of the expression. */
struct label {
	char text[64];
};

struct label label_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Each of these gives "?" for UNKNOWN. */
struct label format_count(int64_t count);	    /* 12,345 */
struct label format_bytes(int64_t bytes);	    /* 9.1G, in powers of 1024 as schedulers do */
struct label format_su(int64_t msu);		    /* 3,336 or 0.25, without the unit */
struct label format_duration(int64_t seconds);	    /* 2d 4h, 1h 30m, 45s: the two largest units */
struct label format_long_duration(int64_t seconds); /* 2 days 4 hours 5 minutes: exact */
struct label format_age(int64_t seconds);	    /* 4 s, 3 min, 2 h, 5 days */
/* Local time, with the date unless it is the day of NOW_S. */
struct label format_time(int64_t time_s, int64_t now_s);
/* "400G" or "1536M": what parse_bytes reads back, to the KiB. */
struct label format_exact_bytes(int64_t bytes);
/* "1 node", "2 nodes". */
struct label format_counted(int64_t count, const char *noun);
/* FRACTION as "42%"; "?" if it is negative. */
struct label format_percent(double fraction);

/* Takes "2h", "1.5 days", "1d 12h", "90 min", "2:00:00" and "1-12:00:00". */
bool parse_duration(const char *text, int64_t *seconds, struct error *err);
/* Takes "500M", "1.5G", "2 GiB" and "8gb", in powers of 1024. The unit is required. */
bool parse_bytes(const char *text, int64_t *bytes, struct error *err);

#endif
