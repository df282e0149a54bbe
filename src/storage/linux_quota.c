#include "storage/linux_quota.h"

#include "base/text.h"
#include "base/words.h"

#include <ctype.h>
#include <string.h>

/* Blocks are KiB and their suffixes are powers of 1024; those of a file count are of 1000. */
static int64_t read_figure(const char *text, bool is_bytes)
{
	static const char suffixes[] = "kmgt";
	int64_t value = amount_scan(&text);
	const char *suffix = *text ? strchr(suffixes, tolower((unsigned char)*text)) : NULL;
	ptrdiff_t powers = suffix ? suffix - suffixes + 1 : is_bytes;

	text += suffix != NULL;
	while (powers-- > 0) {
		value = amount_multiply(value, is_bytes ? 1024 : 1000);
	}
	return *text && strcmp(text, "*") != 0 ? UNKNOWN : value;
}

static int64_t read_grace_end(const char *text, int64_t now_s)
{
	if (strcmp(text, "none") == 0) { /* no grace is left */
		return now_s;
	}
	int64_t number = amount_scan(&text);

	if (strcmp(text, "days") == 0) {
		return amount_add(now_s, amount_multiply(number, DAY_S));
	}
	if (*text == ':') {
		int64_t minutes = amount_add(amount_multiply(number, 60), amount_parse(text + 1));

		return amount_add(now_s, amount_multiply(minutes, MINUTE_S));
	}
	return number > 0 && !*text ? number : UNKNOWN;
}

static struct limit read_limit(const char *text, bool is_bytes)
{
	int64_t value = read_figure(text, is_bytes);

	return value == 0 ? NO_LIMIT : limit_of(value, "your quota");
}

/* Returns how many of the COUNT words it took, or 0 if they are no meter. */
static size_t read_meter(const char *const *words, size_t count, bool is_bytes, bool has_grace,
			 int64_t now_s, struct meter *meter)
{
	if (count < 3 + (size_t)has_grace) {
		return 0;
	}
	*meter = (struct meter){
		.used = read_figure(words[0], is_bytes),
		.soft = read_limit(words[1], is_bytes),
		.hard = read_limit(words[2], is_bytes),
		.size = UNKNOWN,
		.grace_end_s = has_grace ? read_grace_end(words[3], now_s) : UNKNOWN,
	};
	if (!known(meter->used) || meter->soft.kind == LIMIT_UNKNOWN ||
	    meter->hard.kind == LIMIT_UNKNOWN) {
		return 0;
	}
	return 3 + (size_t)has_grace;
}

static bool read_row(struct linux_quota *quota, struct arena *arena, const char *name,
		     const char *const *words, size_t count)
{
	struct quota_row row = {.filesystem = name};
	/* A grace column is blank unless its timer runs, so of seven words only one is a grace. */
	bool bytes_grace = count == 8 || (count == 7 && !known(read_figure(words[3], false)));
	size_t taken = read_meter(words, count, true, bytes_grace, quota->now_s, &row.bytes);

	if (!taken || read_meter(words + taken, count - taken, false, count - taken == 4,
				 quota->now_s, &row.files) != count - taken) {
		return false;
	}
	*ARENA_PUSH(arena, quota->rows, quota->count) = row;
	return true;
}

bool linux_quota_read_line(struct linux_quota *quota, struct arena *arena, const char *line)
{
	struct words words = words_split(arena, line, " \t\r");
	const char *name = quota->wrapped_name;

	quota->wrapped_name = NULL;
	if (!words.count || text_after(line, "Disk quotas for ") ||
	    strcmp(words.items[0], "Filesystem") == 0) {
		return true;
	}
	if (words.count == 1) {
		quota->wrapped_name = words.items[0];
		return strchr(words.items[0], '/') != NULL;
	}
	size_t figures = name ? words.count : words.count - 1;

	figures = figures > 8 ? 8 : figures; /* a mount point may hold blanks */
	if (!name) {
		name = words_join(arena, (struct words){words.items, words.count - figures}, " ");
	}
	return figures >= 6 &&
	       read_row(quota, arena, name, words.items + words.count - figures, figures);
}
