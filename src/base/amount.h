/* Whole quantities that may be unknown. Arithmetic passes UNKNOWN on and never overflows. */
#ifndef BERTH_BASE_AMOUNT_H
#define BERTH_BASE_AMOUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNKNOWN INT64_MIN

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)

#define MINUTE_S INT64_C(60)
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)

static inline bool known(int64_t amount)
{
	return amount != UNKNOWN;
}

static inline int64_t min64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* For qsort: negative if A comes first. */
static inline int compare64(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

/* These stop at the largest magnitude instead of wrapping. */
int64_t amount_add(int64_t a, int64_t b);
int64_t amount_subtract(int64_t a, int64_t b);
int64_t amount_multiply(int64_t a, int64_t b);
/* Rounds to the nearest whole number. */
int64_t amount_from_real(double value);
/* PART over WHOLE, or -1 if either is unknown or WHOLE is not positive. */
double amount_fraction(int64_t part, int64_t whole);

/* Reads the digits at *CURSOR and moves past them. UNKNOWN if there are none, or too many. */
int64_t amount_scan(const char **cursor);
/* The value of TEXT if it is digits alone, else UNKNOWN. TEXT may be NULL. */
int64_t amount_parse(const char *text);
/* Reads "12" or "1.5" at *CURSOR and moves past it. Negative if there is no such number. */
double amount_scan_real(const char **cursor);
/* The same, but it also takes commas between thousands, as in "1,234.5". */
double amount_scan_grouped(const char **cursor);

#endif
