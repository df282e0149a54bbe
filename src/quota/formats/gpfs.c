/* mmlsquota, as a table or with -Y. A grace of "none" means that no timer runs. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

/* Columns come and go between releases, so they are found by name. */
static const char *cell(const struct quota_reading *reading, struct words cells, const char *prefix,
			const char *name)
{
	for (size_t i = 0; i < reading->titles.count && i < cells.count; i++) {
		if (text_equal(text_after(reading->titles.items[i], prefix), name)) {
			return cells.items[i];
		}
	}
	return "";
}

static struct quota_usage read_cells(const struct quota_reading *reading, struct words cells,
				     const char *prefix, struct scale scale)
{
	struct quota_usage usage = quota_parse_usage(cell(reading, cells, prefix, "Usage"),
						     cell(reading, cells, prefix, "Quota"),
						     cell(reading, cells, prefix, "Limit"), scale);

	usage.in_doubt = quota_parse_amount(cell(reading, cells, prefix, "InDoubt"), scale);
	usage.grace_end_s =
		quota_parse_grace_end(cell(reading, cells, prefix, "Grace"), reading->now_s);
	return usage;
}

static bool read_colons(struct quota_reading *reading, const char *line)
{
	struct words cells = quota_split_cells(reading->arena, line, ":");

	if (words_contain(cells, "HEADER")) {
		reading->titles = cells;
		return true;
	}
	struct quota_usage bytes = read_cells(reading, cells, "block", IN_KIB);
	struct quota_usage files = read_cells(reading, cells, "files", DECIMAL);
	const char *fileset = cell(reading, cells, "", "filesetname");

	if (!known(bytes.used) || files.hard.kind == LIMIT_UNKNOWN) {
		return false;
	}
	struct quota *quota = quota_reading_add(
		reading, quota_basis_named(cell(reading, cells, "", "quotaType")),
		text_or(cell(reading, cells, "", "name"), NULL),
		arena_printf(reading->arena, "%s%s%s", cell(reading, cells, "", "filesystemName"),
			     *fileset ? ":" : "", fileset));

	quota->bytes = bytes;
	quota->files = files;
	return true;
}

/* Use, two limits, what is in doubt, and a grace that may be two words. */
static struct quota_usage read_columns(const struct quota_reading *reading, struct words words,
				       struct scale scale)
{
	if (words.count < 5) {
		return QUOTA_USAGE_UNKNOWN;
	}
	struct quota_usage usage =
		quota_parse_usage(words.items[0], words.items[1], words.items[2], scale);
	struct words grace = {words.items + 4,
			      words.count > 5 && known(amount_parse(words.items[4])) ? 2 : 1};

	usage.in_doubt = quota_parse_amount(words.items[3], scale);
	usage.grace_end_s =
		quota_parse_grace_end(words_join(reading->arena, grace, ""), reading->now_s);
	return usage;
}

/* --block-size shows in the heading. */
static struct scale block_scale(struct words titles)
{
	if (words_contain(titles, "TB") || words_contain(titles, "GB")) {
		return (struct scale){words_contain(titles, "TB") ? TIB : GIB, 1024};
	}
	return (struct scale){words_contain(titles, "MB") ? MIB : KIB, 1024};
}

static bool read_table(struct quota_reading *reading, const char *line)
{
	struct words halves = quota_split_cells(reading->arena, line, "|");
	struct words left = words_split(reading->arena, halves.items[0], " \t");
	size_t type = 1;

	if (text_after(line, "Filesystem")) {
		reading->titles = left;
		return true;
	}
	/* From the right, since a fileset may be called "project". */
	for (size_t i = 1; i < left.count; i++) {
		if (quota_basis_named(left.items[i]) != QUOTA_ABSENT) {
			type = i;
		}
	}
	if (halves.count != 2 || type >= left.count ||
	    quota_basis_named(left.items[type]) == QUOTA_ABSENT) {
		return strstr(line, "no limits") != NULL;
	}
	struct quota_usage bytes =
		read_columns(reading, words_from(left, type + 1), block_scale(reading->titles));
	struct quota_usage files =
		read_columns(reading, words_split(reading->arena, halves.items[1], " \t"), DECIMAL);

	if (!known(bytes.used) || !known(files.used)) {
		return false;
	}
	struct quota *quota = quota_reading_add(
		reading, quota_basis_named(left.items[type]), reading->owner,
		words_join(reading->arena, (struct words){left.items, type}, ":"));

	quota->bytes = bytes;
	quota->files = files;
	return true;
}

bool format_gpfs(struct quota_reading *reading, const char *line)
{
	if (text_after(line, "mmlsquota:") || text_after(line, "mmrepquota:")) {
		return read_colons(reading, line);
	}
	return quota_reading_take_heading(reading, line) || read_table(reading, line);
}
