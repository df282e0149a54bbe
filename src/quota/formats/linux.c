/* quota(1), plain, wrapped, rounded (-s) or with raw grace (-p); and lfs quota. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

enum { MIN_FIGURES = 6, MAX_FIGURES = 8 };

static int64_t read_grace_end(const char *text, int64_t now_s)
{
	int64_t time_s = amount_parse(text);

	if (known(time_s)) {
		return time_s ? time_s : UNKNOWN;
	}
	return text_equal(text, "none") ? now_s /* none is left */
					: quota_parse_grace_end(text, now_s);
}

/* Use, two limits and, if COUNT is 4, the grace. */
static bool read_usage(const char *const *words, size_t count, struct scale scale, int64_t now_s,
		       struct quota_usage *usage)
{
	*usage = quota_parse_usage(words[0], words[1], words[2], scale);
	usage->grace_end_s = count == 4 ? read_grace_end(words[3], now_s) : UNKNOWN;
	return known(usage->used) && usage->soft.kind != LIMIT_UNKNOWN &&
	       usage->hard.kind != LIMIT_UNKNOWN;
}

static bool read_row(struct quota_reading *reading, const char *volume, const char *const *words,
		     size_t count)
{
	if (!volume || strchr(volume, '|') || count < MIN_FIGURES || count > MAX_FIGURES) {
		return false;
	}
	/* A grace column is blank unless its timer runs, so of seven words only one is a grace. */
	size_t first =
		count == 8 || (count == 7 && !known(quota_parse_amount(words[3], DECIMAL))) ? 4 : 3;
	struct quota_usage bytes, files;

	if (!read_usage(words, first, IN_KIB, reading->now_s, &bytes) ||
	    !read_usage(words + first, count - first, DECIMAL, reading->now_s, &files)) {
		return false;
	}
	struct quota *quota = quota_reading_add(reading, reading->basis, reading->owner, volume);

	quota->bytes = bytes;
	quota->files = files;
	return true;
}

bool format_linux(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t");
	const char *volume = reading->volume;
	size_t named = 0;

	reading->volume = NULL;
	if (quota_reading_take_heading(reading, line) || text_equal(words.items[0], "Filesystem")) {
		return true;
	}
	if (words.count == 1) { /* a long name stands on a line of its own */
		reading->volume = words.items[0];
		return true;
	}
	/* A mount point may hold blanks. */
	while (named < words.count && (words.count - named > MAX_FIGURES ||
				       !known(quota_parse_amount(words.items[named], IN_KIB)))) {
		named++;
	}
	if (named) {
		volume = words_join(reading->arena, (struct words){words.items, named}, " ");
	}
	/* lfs quota -v goes on to each server's share. */
	return (volume && strstr(volume, "_UUID")) || text_after(line, "Total allocated") ||
	       read_row(reading, volume, words.items + named, words.count - named);
}
