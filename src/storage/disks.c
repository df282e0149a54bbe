#include "storage/disks.h"

#include "base/text.h"
#include "storage/home_usage.h"

/* Caches are mentioned from this fraction of home's quota on. */
static const double much_of_home = 0.2;

enum tone quota_usage_tone(const struct quota_usage *usage)
{
	double fraction = quota_usage_fraction(usage);

	if (fraction >= 1) {
		return TONE_BAD;
	}
	return fraction >= NEARLY_FULL ? TONE_WARNING : TONE_ACCENT;
}

struct label quota_usage_describe(const struct quota *quota, const struct quota_usage *usage)
{
	static const char *const marks[] = {
		[USE_EXACT] = "", [USE_AT_LEAST] = "+", [USE_DOUBTFUL] = "?", [USE_SCANNED] = "~"};
	struct label (*format)(int64_t) = usage == &quota->files ? format_count : format_bytes;
	struct limit limit = quota_usage_limit(usage);
	const char *mark = known(usage->used) ? marks[usage->accuracy] : "";
	struct label used = usage->accuracy == USE_SCANNED
				    ? label_printf("%s%s", mark, format(usage->used).text)
				    : label_printf("%s%s", format(usage->used).text, mark);

	if (!known(usage->used) && limit.kind != LIMIT_SET) {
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
		[QUOTA_UNREPORTED] = "no quota found",
	};

	return label_printf("%s%s%.40s", words[quota->basis], quota->owner ? " " : "",
			    text_or(quota->owner, ""));
}

static const char *usage_alarm(const struct quota_usage *usage, const char *what, int64_t now_s,
			       struct arena *arena)
{
	if (limit_exceeded(usage->hard, amount_add(usage->used, 1))) {
		return arena_printf(arena, "At the hard limit on %s: writes fail.", what);
	}
	if (!known(usage->grace_end_s)) {
		return arena_printf(arena, "The quota on %s is used up.", what);
	}
	if (usage->grace_end_s <= now_s) {
		return arena_printf(
			arena, "Over the quota on %s, and the grace period has ended: writes fail.",
			what);
	}
	return arena_printf(arena, "Over the quota on %s: writes will fail in %s.", what,
			    format_duration(usage->grace_end_s - now_s).text);
}

const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena)
{
	const struct quota_usage *usage = quota_headline(quota);
	const char *what = usage == &quota->files ? "files" : "space";

	if (!quota_exceeded(quota) || quota->basis == QUOTA_PROFILE) {
		return NULL;
	}
	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena, "The filesystem is out of %s.", what);
	}
	if (quota->basis == QUOTA_TEAM) {
		return arena_printf(arena, "Over the %s that the team is asked to stay under.",
				    format_bytes(usage->soft.value).text);
	}
	if (quota_usage_fraction(&quota->bytes) >= 1 && quota_usage_fraction(&quota->files) >= 1) {
		return arena_printf(arena, "%s %s",
				    usage_alarm(&quota->bytes, "space", now_s, arena),
				    usage_alarm(&quota->files, "files", now_s, arena));
	}
	return usage_alarm(usage, what, now_s, arena);
}

const char *quota_notes(const struct quota *quota, struct arena *arena)
{
	bool doubtful =
		quota->bytes.accuracy == USE_DOUBTFUL || quota->files.accuracy == USE_DOUBTFUL;
	struct buf text = {0};

	buf_add(&text, text_or(quota->note, ""));
	if (doubtful) {
		buf_separate(&text, " ");
		buf_add(&text, "A number marked ? is unreliable: some servers did not answer.");
	}
	if (quota->files.accuracy == USE_AT_LEAST) {
		buf_separate(&text, " ");
		buf_add(&text, "The real number of files may be higher.");
	}
	return text_or(buf_finish(&text, arena), NULL);
}

const char *caches_note(const struct cluster *cluster, const struct quota *home,
			struct arena *arena)
{
	int64_t bytes = home_usage_load(cluster, HOME_USAGE_CACHES).bytes;
	struct limit limit = home && home->basis != QUOTA_FILESYSTEM
				     ? quota_usage_limit(&home->bytes)
				     : NO_LIMIT;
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
	{"APPLIES TO", .min_width = 16},
	{"PATH", .min_width = 12, .spare = 2},
	{"VOLUME", .min_width = 8, .spare = 1, .optional = true},
};

/* Only where it tells one of a place's quotas from another. */
static const char *distinguishing_volume(const struct place_list *places, const struct place *place)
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
			quota_usage_describe(quota, column == SPACE ? &quota->bytes : &quota->files)
				.text);
	} else if (column == FULL) {
		const struct quota_usage *usage = quota_headline(quota);

		buf_add(&cell->text, quota_usage_limit(usage).kind == LIMIT_NONE
					     ? "-"
					     : format_percent(quota_usage_fraction(usage)).text);
		cell->tone = quota_usage_tone(usage);
	} else {
		const char *where =
			column == PATH ? quota->path : distinguishing_volume(places, place);

		buf_add(&cell->text,
			column == BASIS ? quota_basis_words(quota).text : text_or(where, ""));
		cell->tone = TONE_MUTED;
	}
}

struct table places_table(const struct place_list *places)
{
	return (struct table){columns, COLUMN_COUNT, places->count, fill, places};
}
