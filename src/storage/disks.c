#include "storage/disks.h"

#include "base/text.h"
#include "storage/home_usage.h"

/* Caches are worth a word from this share of what home may hold. */
static const double much_of_home = 0.2;

enum tone meter_tone(const struct quota_usage *meter)
{
	double fraction = meter_fraction(meter);

	if (fraction >= 1) {
		return TONE_BAD;
	}
	return fraction >= NEARLY_FULL ? TONE_WARNING : TONE_ACCENT;
}

struct label meter_describe(const struct quota *quota, const struct quota_usage *meter)
{
	static const char *const marks[] = {
		[USE_EXACT] = "", [USE_AT_LEAST] = "+", [USE_DOUBTFUL] = "?", [USE_SCANNED] = "~"};
	struct label (*format)(int64_t) = meter == &quota->files ? format_count : format_bytes;
	struct limit limit = meter_limit(meter);
	const char *mark = known(meter->used) ? marks[meter->accuracy] : "";
	struct label used = meter->accuracy == USE_SCANNED
				    ? label_printf("%s%s", mark, format(meter->used).text)
				    : label_printf("%s%s", format(meter->used).text, mark);

	if (!known(meter->used) && limit.kind != LIMIT_SET) {
		return label_printf("not counted");
	}
	if (limit.kind == LIMIT_NONE) {
		return label_printf("%s, no limit", used.text);
	}
	return label_printf("%s of %s", used.text, limit_format(limit, format).text);
}

struct label quota_basis_words(const struct quota *quota)
{
	static const char *const words[QUOTA_BASIS_COUNT] = {
		[QUOTA_ABSENT] = "nothing",
		[QUOTA_FILESYSTEM] = "whole filesystem",
		[QUOTA_USER] = "user",
		[QUOTA_GROUP] = "group",
		[QUOTA_PROJECT] = "project",
		[QUOTA_DIRECTORY] = "directory",
		[QUOTA_PROFILE] = "published limit",
		[QUOTA_TEAM] = "team",
	};

	return label_printf("%s%s%.40s", words[quota->basis], quota->owner ? " " : "",
			    text_or(quota->owner, ""));
}

static const char *meter_alarm(const struct quota_usage *meter, const char *what, int64_t now_s,
			       struct arena *arena)
{
	if (limit_exceeded(meter->hard, amount_add(meter->used, 1))) {
		return arena_printf(arena, "At the hard limit on %s: writes fail.", what);
	}
	if (!known(meter->grace_end_s)) {
		return arena_printf(arena, "The quota on %s is used up.", what);
	}
	if (meter->grace_end_s <= now_s) {
		return arena_printf(arena, "Over the quota on %s, and out of grace: writes fail.",
				    what);
	}
	return arena_printf(arena, "Over the quota on %s: writes will fail in %s.", what,
			    format_duration(meter->grace_end_s - now_s).text);
}

const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena)
{
	const struct quota_usage *meter = quota_headline(quota);
	const char *what = meter == &quota->files ? "files" : "space";

	if (!quota_exceeded(quota) || quota->basis == QUOTA_PROFILE) {
		return NULL;
	}
	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena, "The filesystem is out of %s.", what);
	}
	if (quota->basis == QUOTA_TEAM) {
		return arena_printf(arena, "Over the %s that the team is asked to stay under.",
				    format_bytes(meter->soft.value).text);
	}
	if (meter_fraction(&quota->bytes) >= 1 && meter_fraction(&quota->files) >= 1) {
		return arena_printf(arena, "%s %s",
				    meter_alarm(&quota->bytes, "space", now_s, arena),
				    meter_alarm(&quota->files, "files", now_s, arena));
	}
	return meter_alarm(meter, what, now_s, arena);
}

const char *quota_remarks(const struct quota *quota, struct arena *arena)
{
	bool doubtful =
		quota->bytes.accuracy == USE_DOUBTFUL || quota->files.accuracy == USE_DOUBTFUL;
	struct buf text = {0};

	buf_add(&text, text_or(quota->note, ""));
	if (doubtful) {
		buf_separate(&text, " ");
		buf_add(&text, "A figure marked ? is unreliable: some servers did not answer.");
	}
	if (quota->files.accuracy == USE_AT_LEAST) {
		buf_separate(&text, " ");
		buf_add(&text, "There are at least so many files.");
	}
	return text_or(buf_finish(&text, arena), NULL);
}

const char *caches_remark(const struct cluster *cluster, const struct quota *home,
			  struct arena *arena)
{
	int64_t bytes = tally_recall(cluster, TALLY_CACHES).bytes;
	struct limit limit =
		home && home->basis != QUOTA_FILESYSTEM ? meter_limit(&home->bytes) : NO_LIMIT;
	bool much = bytes >= GIB || (limit.kind == LIMIT_SET &&
				     amount_fraction(bytes, limit.value) >= much_of_home);

	return much ? arena_printf(arena, "%s of home is caches", format_bytes(bytes).text) : NULL;
}

enum { NAME, SPACE, FILES, FULL, BASIS, PATH, VOLUME, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{.title = "PLACE"},
	{"SPACE", .right = true},
	{"FILES", .right = true},
	{"FULL", .right = true},
	{"FIGURES ARE FOR", .narrowest = 16},
	{"PATH", .narrowest = 12, .spare = 2},
	{"VOLUME", .narrowest = 8, .spare = 1, .optional = true},
};

/* Only where it tells one of a place's quotas from another. */
static const char *telling_volume(const struct place_list *places, const struct place *place)
{
	for (const struct place *other = places->items; other < places->items + places->count;
	     other++) {
		if (other->quota && other->quota->volume && text_equal(other->name, place->name) &&
		    !text_equal(other->quota->volume, place->quota->volume)) {
			return place->quota->volume;
		}
	}
	return NULL;
}

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct place_list *places = context;
	const struct place *place = &places->items[index];
	const struct quota *quota = place->quota;

	if (column == NAME) {
		buf_add(&cell->text, place->name);
		cell->tone = TONE_STRONG;
	} else if (!quota) {
		buf_add(&cell->text, column == VOLUME ? "" : "?");
	} else if (column == SPACE || column == FILES) {
		buf_add(&cell->text,
			meter_describe(quota, column == SPACE ? &quota->bytes : &quota->files)
				.text);
	} else if (column == FULL) {
		const struct quota_usage *meter = quota_headline(quota);

		buf_add(&cell->text, meter_limit(meter).kind == LIMIT_NONE
					     ? "-"
					     : format_percent(meter_fraction(meter)).text);
		cell->tone = meter_tone(meter);
	} else {
		const char *where = column == PATH ? quota->path : telling_volume(places, place);

		buf_add(&cell->text,
			column == BASIS ? quota_basis_words(quota).text : text_or(where, ""));
		cell->tone = TONE_MUTED;
	}
}

struct table places_table(const struct place_list *places)
{
	return (struct table){columns, COLUMN_COUNT, places->count, fill, places};
}
