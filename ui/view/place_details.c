#include "ui/view/place_details.h"

#include "base/text.h"
#include "ui/widget/sheet.h"

enum { USAGE_LINES = 2, FIGURE_WIDTH = 24, WIDEST_GAUGE = 80 };

static void draw_usage(struct pen pen, const char *name, const struct quota *quota,
		       const struct quota_usage *usage)
{
	double fraction = quota_usage_fraction(usage);
	enum tone tone = quota_usage_tone(usage);

	pen_field(&pen, TONE_MUTED, name, 7, false);
	if (fraction >= 0) {
		pen_gauge(&pen, tone, fraction,
			  max_int(4, min_int(WIDEST_GAUGE, pen.right - pen.x - FIGURE_WIDTH - 8)));
		pen_field(&pen, tone == TONE_ACCENT ? TONE_PLAIN : tone,
			  format_percent(fraction).text, 6, true);
		pen.x += 2;
	}
	pen_put(&pen, TONE_PLAIN, quota_usage_describe(quota, usage).text);
}

static const char *explain(const struct place *place, struct arena *arena)
{
	const struct quota *quota = place->quota;

	if (quota->basis == QUOTA_TEAM) {
		return "What the team stores outside home, and the limit that it is asked to stay "
		       "under. This limit is not enforced.";
	}
	if (quota->basis == QUOTA_UNREPORTED) {
		return "No tool reports a quota here, but there may be one.";
	}
	if (quota->basis == QUOTA_PROFILE) {
		return NULL;
	}
	if (quota->from_df) {
		return arena_printf(
			arena,
			"On %s. This is the limit that df shows: the soft one, if there is one.",
			text_or(quota->mount, "?"));
	}
	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena,
				    "%sThese numbers are for the whole filesystem (%s, at %s), "
				    "which others share.",
				    place->status.caveat ? "Your quota is unknown. " : "",
				    text_or(quota->filesystem_type, "of unknown type"),
				    text_or(quota->mount, "?"));
	}
	return arena_printf(arena, "On %s. Hard limit on space: %s; on files: %s.",
			    text_or(quota->volume, text_or(quota->mount, "?")),
			    limit_format(quota->bytes.hard, format_bytes).text,
			    limit_format(quota->files.hard, format_count).text);
}

/* The notes of all the quotas in PLACE, and the figures of those that its row does not show. */
static void add_other_quotas(struct sheet *sheet, const struct place_details *self,
			     const struct place *place, int64_t now_s)
{
	const struct quota *first = place->quota->basis == QUOTA_TEAM
					    ? place->quota
					    : places_find(self->quotas, place->name);

	for (const struct quota *quota = first; quota; quota = quota->next) {
		const char *alarm = quota_alarm(quota, now_s, sheet->arena);

		if (quota != place->quota) {
			sheet_add(sheet, NULL, alarm ? TONE_BAD : TONE_PLAIN,
				  "Also, %s: %s; files: %s. %s", quota_basis_words(quota).text,
				  quota_usage_describe(quota, &quota->bytes).text,
				  quota_usage_describe(quota, &quota->files).text,
				  text_or(alarm, ""));
		}
		if (quota == place->quota || quota->basis != QUOTA_FILESYSTEM || quota == first) {
			sheet_add_text(sheet, TONE_PLAIN, quota_notes(quota, sheet->arena));
		}
	}
}

static struct sheet place_notes(struct app *app, const struct place_details *self,
				const struct place *place)
{
	struct arena *arena = &app->frame;
	struct sheet sheet = {.arena = arena};
	int64_t now_s = cluster_facts(app->cluster).now_s;

	if (!place->quota) {
		return sheet;
	}
	sheet_add_text(&sheet, TONE_BAD, quota_alarm(place->quota, now_s, arena));
	if (place->status.error) {
		sheet_add(&sheet, NULL, TONE_BAD, "Stale, %s old: %s",
			  format_age(place->status.age_s).text, place->status.error);
	}
	sheet_add_text(&sheet, TONE_WARNING, place->status.caveat);
	if (self->caches_text && text_equal(place->name, PLACE_HOME)) {
		sheet_add(&sheet, NULL, TONE_WARNING, "%s: %s", self->caches_text,
			  keymap_fill(arena, "press {move-caches} to move them."));
	}
	add_other_quotas(&sheet, self, place, now_s);
	sheet_add_text(&sheet, TONE_PLAIN, quota_scan_age(place->quota, now_s, arena));
	sheet_add_text(&sheet, TONE_MUTED, explain(place, arena));
	return sheet;
}

int place_details_height(struct app *app, const struct place_details *self,
			 const struct place *place, int width)
{
	struct sheet notes = place_notes(app, self, place);

	return 2 + USAGE_LINES + 1 + max_int(1, sheet_height(&notes, width - 4));
}

void place_details_draw(struct app *app, const struct place_details *self,
			const struct place *place, struct rect panel, enum tone tone)
{
	const struct quota *quota = place->quota;
	const char *title = quota && quota->path
				    ? arena_printf(&app->frame, "%s: %s", place->name, quota->path)
				    : place->name;
	struct rect rect = draw_panel(panel, tone, title);
	struct sheet notes = place_notes(app, self, place);
	const char *error = place->status.error;

	if (!quota) {
		draw_empty(rect, error ? TONE_WARNING : TONE_MUTED,
			   error ? "Unknown"
				 : label_printf("Looking%s", glyph(GLYPH_ELLIPSIS)).text,
			   error);
		return;
	}
	draw_top_note(panel, title, "%s", quota_basis_words(quota).text);
	draw_usage(pen_at(take_top(&rect, 1), 0), "Space", quota, &quota->bytes);
	draw_usage(pen_at(take_top(&rect, 1), 0), "Files", quota, &quota->files);
	take_top(&rect, sheet_height(&notes, rect.w) < rect.h);
	sheet_draw_bare(&notes, rect);
}
