/* Sizes, counts and periods of grace, as the quota tools write them. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <ctype.h>
#include <string.h>

/* Moves past a suffix, if there is one, and returns what the number before it counts. */
static int64_t scan_unit(const char **cursor, struct scale scale)
{
	static const char suffixes[] = "kmgtpe";
	const char *at = *cursor + strspn(*cursor, " ");
	const char *suffix = *at ? strchr(suffixes, tolower((unsigned char)*at)) : NULL;
	const char *end = at + (suffix != NULL);
	int64_t unit = 1, step = *end == 'i' ? 1024 : scale.step;

	end += suffix && *end == 'i';
	end += text_after(end, "Byte") ? strspn(end, "Bytes") : *end == 'B';
	if (end == at || isalpha((unsigned char)*end)) {
		return scale.unit;
	}
	for (const char *power = suffixes; suffix && power <= suffix; power++) {
		unit *= step;
	}
	*cursor = end;
	return unit;
}

/* In whole numbers, so that 52.31k is not 52,309. */
int64_t quota_scan_amount(const char **cursor, struct scale scale)
{
	int64_t whole = amount_scan(cursor), part = 0, parts = 1;

	if (!known(whole)) {
		return UNKNOWN;
	}
	for (*cursor += **cursor == '.'; isdigit((unsigned char)**cursor); ++*cursor) {
		if (parts < 1000000) {
			part = part * 10 + (**cursor - '0');
			parts *= 10;
		}
	}
	int64_t unit = scan_unit(cursor, scale);

	*cursor += strspn(*cursor, " \t");
	return amount_add(amount_multiply(whole, unit),
			  part * (unit / parts) + part * (unit % parts) / parts);
}

int64_t quota_parse_amount(const char *text, struct scale scale)
{
	text += *text == '[';
	int64_t value = quota_scan_amount(&text, scale);

	return text[strspn(text, "]*+")] ? UNKNOWN : value;
}

struct limit quota_parse_limit(const char *text, struct scale scale)
{
	int64_t value = quota_parse_amount(text, scale);
	bool none = value == 0 || text_equal(text, "none") || text_equal(text, "unlimited") ||
		    text_equal(text, "\xe2\x88\x9e"); /* the sign for infinity */

	return none ? NO_LIMIT : limit_of(value, "the quota");
}

struct quota_usage quota_parse_usage(const char *used, const char *soft, const char *hard,
				     struct scale scale)
{
	struct quota_usage usage = QUOTA_USAGE_UNKNOWN;

	usage.used = quota_parse_amount(used, scale);
	if (*used == '[' || strchr(used, '+')) {
		usage.accuracy = *used == '[' ? USE_DOUBTFUL : USE_AT_LEAST;
	}
	usage.soft = quota_parse_limit(text_or(soft, ""), scale);
	usage.hard = quota_parse_limit(hard, scale);
	return usage;
}

int64_t quota_parse_grace_end(const char *text, int64_t now_s)
{
	static const char letters[] = "wdhms";
	static const int64_t units_s[] = {7 * DAY_S, DAY_S, HOUR_S, MINUTE_S, 1};
	int64_t end_s = *text ? now_s : UNKNOWN;

	if (text_equal(text, "expired")) {
		return now_s;
	}
	while (*text && known(end_s)) {
		int64_t count = amount_scan(&text);

		if (*text == ':') {
			count = amount_add(amount_multiply(count, 60), amount_parse(text + 1));
			return amount_add(now_s, amount_multiply(count, MINUTE_S));
		}
		text += *text == ' ';
		const char *letter = *text ? strchr(letters, *text) : NULL;

		end_s = letter ? amount_add(end_s,
					    amount_multiply(count, units_s[letter - letters]))
			       : UNKNOWN;
		text += strcspn(text, "0123456789");
	}
	return end_s;
}
