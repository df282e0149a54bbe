#include "storage/disks.h"

#include "base/text.h"
#include "run/paths.h"
#include "storage/kept_scans.h"

/* Caches are mentioned from this fraction of home's quota on. */
static const double much_of_home = 0.2;
static const double much_in_doubt = 0.01;

bool quota_is_roomy_disk(const struct quota *quota)
{
	return quota->basis == QUOTA_FILESYSTEM &&
	       quota_usage_fraction(quota_headline(quota)) < FILESYSTEM_FULL;
}

enum tone quota_usage_tone(const struct quota_usage *usage)
{
	double fraction = quota_usage_fraction(usage);

	if (fraction >= 1) {
		return TONE_BAD;
	}
	return fraction >= NEARLY_FULL ? TONE_WARNING : TONE_ACCENT;
}

/* A little is in doubt wherever files are being written. */
static bool has_much_in_doubt(const struct quota_usage *usage)
{
	return usage->in_doubt > 0 && usage->hard.kind == LIMIT_SET &&
	       (amount_fraction(usage->in_doubt, usage->hard.value) >= much_in_doubt ||
		quota_usage_room(usage) <= 0);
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

	if (has_much_in_doubt(usage)) {
		used = label_printf("%s+%s", used.text, format(usage->in_doubt).text);
	}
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

	if (quota->basis == QUOTA_UNREPORTED && quota_exceeded(quota)) {
		return label_printf("unknown quota");
	}
	return label_printf("%s%s%.40s", words[quota->basis], quota->owner ? " " : "",
			    text_or(quota->owner, ""));
}

static const char *usage_alarm(const struct quota *quota, const struct quota_usage *usage,
			       int64_t now_s, struct arena *arena)
{
	const char *what = usage == &quota->files ? "files" : "space";

	if (usage->trial == TRIAL_REFUSED) {
		return arena_printf(arena, "The quota on %s is used up: writes fail.", what);
	}
	if (usage->trial == TRIAL_WRITTEN) {
		return arena_printf(arena,
				    "Over the quota on %s: writes still succeed, until a grace "
				    "period ends or the hard limit is reached.",
				    what);
	}
	if (!quota->from_df && limit_exceeded(usage->hard, amount_add(usage->used, 1))) {
		return arena_printf(arena, "At the hard limit on %s: writes fail.", what);
	}
	if (usage->in_doubt > 0 &&
	    limit_exceeded(usage->hard, amount_add(amount_add(usage->used, usage->in_doubt), 1))) {
		return arena_printf(
			arena, "At the hard limit on %s, with what is in doubt: writes can fail.",
			what);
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
	if (quota->basis == QUOTA_UNREPORTED) {
		return "A trial write found no room, so writes fail; no tool says which limit was "
		       "reached.";
	}
	if (quota->basis == QUOTA_TEAM) {
		return arena_printf(arena, "Over the %s that the team is asked to stay under.",
				    format_bytes(usage->soft.value).text);
	}
	if (quota_usage_exceeded(&quota->bytes) && quota_usage_exceeded(&quota->files)) {
		return arena_printf(arena, "%s %s", usage_alarm(quota, &quota->bytes, now_s, arena),
				    usage_alarm(quota, &quota->files, now_s, arena));
	}
	return usage_alarm(quota, usage, now_s, arena);
}

const char *quota_scan_age(const struct quota *quota, int64_t now_s, struct arena *arena)
{
	return quota->scanned_s ? arena_printf(arena, "The usage is from a scan %s ago.",
					       format_age(now_s - quota->scanned_s).text)
				: NULL;
}

static void note_other_groups(const struct quota *quota, struct buf *text)
{
	for (const struct quota *other = quota->others; other; other = other->next) {
		if (other->basis == QUOTA_GROUP && quota_exceeded(other)) {
			buf_separate(text, " ");
			buf_printf(text,
				   "The quota of %s on this filesystem is used up, but new files "
				   "here do not count against it.",
				   quota_basis_words(other).text);
		}
	}
}

const char *quota_notes(const struct quota *quota, struct arena *arena)
{
	bool doubtful =
		quota->bytes.accuracy == USE_DOUBTFUL || quota->files.accuracy == USE_DOUBTFUL;
	struct buf text = {0};

	buf_add(&text, text_or(quota->note, ""));
	if (doubtful) {
		buf_add_item(&text, " ",
			     "A number marked ? is unreliable: some servers did not answer.");
	}
	if (has_much_in_doubt(&quota->bytes) || has_much_in_doubt(&quota->files)) {
		buf_add_item(&text, " ",
			     "The figure after the + is in doubt: GPFS has set it aside for "
			     "writes, and counts it against the hard limit.");
	}
	note_other_groups(quota, &text);
	if (quota->files.accuracy == USE_AT_LEAST) {
		buf_add_item(&text, " ", "The real number of files may be higher.");
	}
	return text_or(buf_finish(&text, arena), NULL);
}

const char *caches_note(const struct cluster *cluster, const struct quota *home,
			struct arena *arena)
{
	int64_t bytes = kept_caches_load(cluster);
	struct limit limit = home && home->basis != QUOTA_FILESYSTEM
				     ? quota_usage_limit(&home->bytes)
				     : NO_LIMIT;
	bool much = bytes >= GIB || (limit.kind == LIMIT_SET &&
				     amount_fraction(bytes, limit.value) >= much_of_home);

	return much ? arena_printf(arena, "%s of home is caches", format_bytes(bytes).text) : NULL;
}

enum { NAME, SPACE, FILES, FULL, BASIS, PATH, VOLUME, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{"PLACE", .min_width = 12},
	{"SPACE", .right = true},
	{"FILES", .right = true},
	{"FULL", .right = true},
	{"APPLIES TO", .min_width = 16},
	{"PATH", .min_width = 12, .spare = 2, .optional = true},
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
	} else if (column == FULL && text_equal(place->name, PLACE_HOME) &&
		   quota_is_roomy_disk(quota)) {
		buf_add(&cell->text, "?");
	} else if (column == FULL) {
		const struct quota_usage *usage = quota_headline(quota);

		buf_add(&cell->text, quota_usage_limit(usage).kind == LIMIT_NONE
					     ? "-"
					     : format_percent(quota_usage_fraction(usage)).text);
		cell->tone = quota_usage_tone(usage);
	} else {
		const char *where =
			column == PATH ? quota->path : distinguishing_volume(places, place);

		if (column == PATH && text_equal(where, place->name)) { /* the user named it */
			where = text_equal(where, quota->real_path) ? NULL : quota->real_path;
		}
		if (column == PATH && places->shortens_home &&
		    !text_equal(place->name, PLACE_HOME)) {
			const struct quota *home = places_find(*places, PLACE_HOME);
			const char *rest = home ? path_within(where, home->path) : NULL;

			buf_add(&cell->text, rest ? "~" : "");
			where = rest ? rest : where;
		}
		buf_add(&cell->text,
			column == BASIS ? quota_basis_words(quota).text : text_or(where, ""));
		cell->tone = TONE_MUTED;
	}
}

struct table places_table(const struct place_list *places)
{
	return (struct table){columns, COLUMN_COUNT, places->count, fill, places};
}
