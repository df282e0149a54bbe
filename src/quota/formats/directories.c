/* The tools that tell a directory's quota: those of AFS, CephFS and MooseFS, and df. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

/* fs listquota: "VOLUME LIMIT USED PERCENT ...", where LIMIT may be "no limit". */
bool format_afs(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t");
	size_t used = strstr(line, " no limit ") ? 3 : 2;

	if (words.count < used + 2 || !strchr(words.items[used + 1], '%')) {
		return false;
	}
	struct quota_usage bytes = quota_parse_usage(words.items[used], NULL,
						     used == 3 ? "none" : words.items[1], IN_KIB);

	if (!known(bytes.used) || bytes.hard.kind == LIMIT_UNKNOWN) {
		return false;
	}
	quota_reading_add(reading, QUOTA_DIRECTORY, NULL, words.items[0])->bytes = bytes;
	return true;
}

/* getfattr: "# file: PATH", then NAME="VALUE". */
bool format_ceph(struct quota_reading *reading, const char *line)
{
	struct words pair = words_split(reading->arena, line, "=\"");
	const char *name = pair.count == 2 ? text_after(pair.items[0], "ceph.") : NULL;

	if (text_after(line, "# file: ")) {
		reading->volume = text_after(line, "# file: ");
		return true;
	}
	if (!name || !known(amount_parse(pair.items[1]))) {
		return false;
	}
	struct quota *quota = quota_reading_enter(reading, QUOTA_DIRECTORY, NULL, reading->volume);

	if (text_equal(name, "dir.rbytes")) {
		quota->bytes.used = amount_parse(pair.items[1]);
	} else if (text_equal(name, "dir.rentries")) {
		quota->files.used = amount_parse(pair.items[1]);
	} else if (text_equal(name, "quota.max_bytes")) {
		quota->bytes.hard = quota_parse_limit(pair.items[1], BINARY);
	} else if (text_equal(name, "quota.max_files")) {
		quota->files.hard = quota_parse_limit(pair.items[1], BINARY);
	}
	return true;
}

static const char *dash_as_none(const char *text)
{
	return text_equal(text, "-") ? "none" : text;
}

/*
 * mfsgetquota: "PATH:", then "WHAT | USED | SOFT | PERCENT | HARD | PERCENT |". 3.0.117 has no
 * percentages, and goes on after "PATH:".
 */
bool format_moosefs(struct quota_reading *reading, const char *line)
{
	struct words cells = quota_split_cells(reading->arena, line, "|");
	const char *what = cells.items[0];
	const char *colon = strstr(line, ": (current values");

	if (!colon && cells.count == 1 && line[strlen(line) - 1] == ':') {
		colon = line + strlen(line) - 1;
	}
	if (!*what && words_contain(cells, "percent")) {
		reading->titles = cells;
		return true;
	}
	if (colon) {
		reading->volume = arena_strndup(reading->arena, line, (size_t)(colon - line));
		return true;
	}
	/* In the newer layout, a row that is cut short can have five cells too. */
	if ((cells.count != 5 && cells.count != 7) || (cells.count == 5 && reading->titles.count) ||
	    !text_listed("inodes length size realsize", what)) {
		return false;
	}
	struct quota_usage usage =
		quota_parse_usage(cells.items[1], dash_as_none(cells.items[2]),
				  dash_as_none(cells.items[cells.count == 5 ? 3 : 4]), DECIMAL);
	struct quota *quota = quota_reading_enter(reading, QUOTA_DIRECTORY, NULL, reading->volume);
	double fuller = quota_usage_fraction(&usage) - quota_usage_fraction(&quota->bytes);

	/* Space is counted three ways, and any of them may have the limit. */
	if (text_equal(what, "inodes")) {
		quota->files = usage;
	} else if (fuller > 0 || (fuller == 0 && text_equal(what, "size"))) {
		quota->bytes = usage;
	}
	return known(usage.used);
}

/* From a heading such as "1024-blocks" or "1M-blocks". */
static struct scale df_scale(struct words titles)
{
	for (size_t i = 0; i < titles.count; i++) {
		const char *title = titles.items[i];
		int64_t unit = quota_scan_amount(&title, BINARY);

		if (known(unit)) {
			return (struct scale){unit, 1024};
		}
	}
	return BINARY;
}

/* "[DEVICE] [TYPE] SIZE USED AVAILABLE PERCENT MOUNT", of space or (df -i) of files. */
bool format_df(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t");
	size_t percent = 3;

	if (text_after(line, "Filesystem")) {
		reading->titles = words;
		return true;
	}
	while (percent < words.count && !strchr(words.items[percent], '%')) {
		percent++;
	}
	if (percent + 1 >= words.count || !reading->titles.count) {
		return false;
	}
	struct quota_usage usage =
		quota_parse_usage(words.items[percent - 2], NULL, words.items[percent - 3],
				  df_scale(reading->titles));
	struct words mount = words_from(words, percent + 1);

	if (!known(usage.used) || usage.hard.kind != LIMIT_SET) {
		return false;
	}
	if (usage.hard.value < LARGEST_DF_QUOTA_BYTES) {
		struct quota *quota = quota_reading_enter(reading, QUOTA_DIRECTORY, NULL,
							  words_join(reading->arena, mount, " "));

		if (words_contain(reading->titles, "Inodes")) {
			quota->files = usage;
		} else {
			quota->bytes = usage;
		}
	}
	return true;
}
