/* beegfs-ctl --getquota (version 7), and beegfs quota list-usage (8). Neither has soft limits. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

/* NAME, ID, then use and limit of space and of files: a table, or CSV. */
static bool read_version_7(struct quota_reading *reading, const char *line)
{
	struct words cells = words_split(reading->arena, line, strstr(line, "||") ? "|" : ",");

	for (size_t i = 0; i < cells.count; i++) {
		cells.items[i] = text_trim(arena_strdup(reading->arena, cells.items[i]));
	}
	if (cells.count != 6 || !known(amount_parse(cells.items[1]))) {
		return false;
	}
	struct quota_usage bytes = quota_parse_usage(cells.items[2], NULL, cells.items[3], BINARY);
	struct quota_usage files = quota_parse_usage(cells.items[4], NULL, cells.items[5], DECIMAL);
	enum quota_basis basis = reading->basis;

	if (!known(bytes.used) || files.hard.kind == LIMIT_UNKNOWN) {
		return false;
	}
	if (basis == QUOTA_ABSENT) { /* the table does not say */
		basis = text_equal(cells.items[0], reading->user_name) ? QUOTA_USER : QUOTA_GROUP;
	}
	struct quota *quota = quota_reading_add(reading, basis, cells.items[0], reading->volume);

	quota->bytes = bytes;
	quota->files = files;
	quota->note = "BeeGFS counts chunk files: a large file is several.";
	return true;
}

/* "USED/LIMIT". */
static struct quota_usage read_pair(struct arena *arena, const char *text)
{
	struct words pair = words_split(arena, text, "/");

	return pair.count == 2 ? quota_parse_usage(pair.items[0], NULL, pair.items[1], DECIMAL)
			       : QUOTA_USAGE_UNKNOWN;
}

/* NAME, ID, TYPE, POOL, SPACE, INODE; a warning sign may follow either of the last two. */
static bool read_version_8(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t"), pairs = {0};

	for (size_t i = 4; i < words.count; i++) {
		if (strchr(words.items[i], '/')) {
			words_add(&pairs, reading->arena, words.items[i]);
		}
	}
	if (pairs.count != 2 || quota_basis_named(words.items[2]) == QUOTA_ABSENT) {
		return false;
	}
	struct quota *quota = quota_reading_add(reading, quota_basis_named(words.items[2]),
						words.items[0], words.items[3]);

	quota->bytes = read_pair(reading->arena, pairs.items[0]);
	quota->files = read_pair(reading->arena, pairs.items[1]);
	return true;
}

bool format_beegfs(struct quota_reading *reading, const char *line)
{
	const char *pool = text_after(line, "Quota information for storage pool ");

	if (pool) {
		reading->volume = text_trim(arena_strcut(reading->arena, pool, "("));
		return true;
	}
	return read_version_7(reading, line) || read_version_8(reading, line);
}
