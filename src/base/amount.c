#include "base/amount.h"

int64_t amount_add(int64_t a, int64_t b)
{
	int64_t sum;

	if (!known(a) || !known(b)) {
		return UNKNOWN;
	}
	if (__builtin_add_overflow(a, b, &sum) || !known(sum)) {
		return a > 0 ? INT64_MAX : -INT64_MAX;
	}
	return sum;
}

int64_t amount_subtract(int64_t a, int64_t b)
{
	return known(b) ? amount_add(a, -b) : UNKNOWN;
}

int64_t amount_multiply(int64_t a, int64_t b)
{
	int64_t product;

	if (!known(a) || !known(b)) {
		return UNKNOWN;
	}
	if (__builtin_mul_overflow(a, b, &product) || !known(product)) {
		return (a > 0) == (b > 0) ? INT64_MAX : -INT64_MAX;
	}
	return product;
}

int64_t amount_from_real(double value)
{
	if (value >= 9e18) {
		return INT64_MAX;
	}
	if (value > -9e18) {
		return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
	}
	return value < 0 ? -INT64_MAX : UNKNOWN;
}

double amount_fraction(int64_t part, int64_t whole)
{
	return known(part) && known(whole) && whole > 0 ? (double)part / (double)whole : -1;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

int64_t amount_scan(const char **cursor)
{
	const char *at = *cursor;
	bool too_large = false;
	int64_t value = 0;
	for (; is_digit(*at); at++) {
		too_large |= __builtin_mul_overflow(value, 10, &value);
		too_large |= __builtin_add_overflow(value, *at - '0', &value);
	}
	bool none = at == *cursor;
	*cursor = at;
	return none || too_large || value == INT64_MAX ? UNKNOWN : value;
}

int64_t amount_parse(const char *text)
{
	if (!text) {
		return UNKNOWN;
	}
	int64_t value = amount_scan(&text);

	return *text ? UNKNOWN : value;
}

double amount_scan_real(const char **cursor)
{
	const char *at = *cursor;
	double digits = 0, scale = 1;
	bool seen = false;

	for (; is_digit(*at); at++, seen = true) {
		digits = digits * 10 + (*at - '0');
	}
	if (*at == '.' && is_digit(at[1])) {
		for (at++; is_digit(*at); at++, seen = true) {
			if (scale < 1e15) {
				digits = digits * 10 + (*at - '0');
				scale *= 10;
			}
		}
	}
	*cursor = at;
	return seen ? digits / scale : -1;
}

double amount_scan_grouped(const char **cursor)
{
	double value = amount_scan_real(cursor);

	for (const char *at = *cursor; value >= 0 && at[0] == ',' && is_digit(at[1]) &&
				       is_digit(at[2]) && is_digit(at[3]) && !is_digit(at[4]);
	     at = *cursor) {
		++*cursor;
		value = value * 1000 + amount_scan_real(cursor);
	}
	return value;
}
