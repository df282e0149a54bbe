#include "cluster/disks.h"

#include "base/text.h"

struct place_list places_read(const struct cluster *cluster, struct arena *arena)
{
	struct place_list places = {0};

	for (size_t i = 0; i < cluster_place_count(cluster); i++) {
		struct place place = cluster_place(cluster, i);

		if (!place.quota || place.quota->basis != QUOTA_ABSENT) {
			*ARENA_PUSH(arena, places.items, places.count) = place;
		}
	}
	return places;
}

enum tone meter_tone(const struct meter *meter)
{
	double fraction = meter_fraction(meter);

	return fraction >= 1 ? TONE_BAD : fraction >= 0.9 ? TONE_WARNING : TONE_ACCENT;
}

struct label meter_describe(const struct quota *quota, const struct meter *meter)
{
	struct label (*format)(int64_t) = meter == &quota->files ? format_count : format_bytes;
	struct limit limit = meter_limit(meter);

	if (!known(meter->used)) {
		return label_printf("not counted");
	}
	if (limit.kind == LIMIT_NONE) {
		return label_printf("%s, no limit", format(meter->used).text);
	}
	return label_printf("%s of %s", format(meter->used).text, limit_format(limit, format).text);
}

const char *quota_basis_words(const struct quota *quota)
{
	return quota->basis == QUOTA_USER ? "your quota" : "whole filesystem";
}

const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena)
{
	const struct meter *meter = quota_headline(quota);
	const char *what = meter == &quota->files ? "files" : "space";

	if (!quota_exceeded(quota)) {
		return NULL;
	}
	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena, "The filesystem is out of %s.", what);
	}
	if (limit_exceeded(meter->hard, meter->used + 1)) {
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

enum { NAME, SPACE, FILES, FULL, BASIS, PATH, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{.title = "PLACE"},	      {"SPACE", .right = true},
	{"FILES", .right = true},     {"FULL", .right = true},
	{.title = "FIGURES ARE FOR"}, {"PATH", .narrowest = 12, .spare = 1},
};

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct place *place = &((const struct place_list *)context)->items[index];
	const struct quota *quota = place->quota;

	if (column == NAME) {
		buf_add(&cell->text, place->name);
		cell->tone = TONE_STRONG;
	} else if (!quota) {
		buf_add(&cell->text, "?");
	} else if (column == SPACE || column == FILES) {
		buf_add(&cell->text,
			meter_describe(quota, column == SPACE ? &quota->bytes : &quota->files)
				.text);
	} else if (column == FULL) {
		const struct meter *meter = quota_headline(quota);

		buf_add(&cell->text, meter_limit(meter).kind == LIMIT_NONE
					     ? "-"
					     : format_percent(meter_fraction(meter)).text);
		cell->tone = meter_tone(meter);
	} else {
		buf_add(&cell->text, column == BASIS ? quota_basis_words(quota) : quota->path);
		cell->tone = TONE_MUTED;
	}
}

struct table places_table(const struct place_list *places)
{
	return (struct table){columns, COLUMN_COUNT, places->count, fill, places};
}
