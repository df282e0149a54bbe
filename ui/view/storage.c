/* Home and scratch, in bytes and in files. */
#include "base/text.h"
#include "cluster/disks.h"
#include "ui/app.h"

enum { PLACE_HEIGHT = 8, FIGURE_WIDTH = 24, WIDEST_GAUGE = 80 };

static unsigned update(struct app *app, void *state)
{
	(void)app;
	(void)state;
	return WANT(SOURCE_STORAGE);
}

static void draw_meter(struct pen pen, const char *name, const struct quota *quota,
		       const struct meter *meter)
{
	double fraction = meter_fraction(meter);
	enum tone tone = meter_tone(meter);

	pen_field(&pen, TONE_MUTED, name, 7, false);
	if (fraction >= 0) {
		pen_gauge(&pen, tone, fraction,
			  max_int(4, min_int(WIDEST_GAUGE, pen.right - pen.x - FIGURE_WIDTH - 8)));
		pen_field(&pen, tone == TONE_ACCENT ? TONE_PLAIN : tone,
			  format_percent(fraction).text, 6, true);
		pen.x += 2;
	}
	pen_put(&pen, TONE_PLAIN, meter_describe(quota, meter).text);
}

static const char *explain(const struct place *place, struct arena *arena)
{
	const struct quota *quota = place->quota;

	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena,
				    "%s These are the figures of the whole filesystem (%s, at %s), "
				    "which others share.",
				    place->standing.caveat ? "Your quota is unknown."
							   : "No quota was found.",
				    text_or(quota->filesystem_type, "of unknown type"),
				    text_or(quota->mount, "?"));
	}
	return arena_printf(arena, "Your quota on %s. Hard limit on space: %s; on files: %s.",
			    text_or(quota->mount, "?"),
			    limit_format(quota->bytes.hard, format_bytes).text,
			    limit_format(quota->files.hard, format_count).text);
}

static void draw_place(struct app *app, const struct place *place, struct rect panel)
{
	const struct quota *quota = place->quota;
	const char *title = quota && quota->path
				    ? arena_printf(&app->frame, "%s: %s", place->name, quota->path)
				    : place->name;
	struct rect rect = draw_panel(panel, TONE_STRONG, title);
	const char *error = place->standing.error;

	if (!quota) {
		draw_empty(rect, error ? TONE_WARNING : TONE_MUTED,
			   error ? "Unknown"
				 : label_printf("Looking%s", glyph(GLYPH_ELLIPSIS)).text,
			   error);
		return;
	}
	if (quota->basis == QUOTA_ABSENT) {
		draw_empty(rect, TONE_PLAIN,
			   arena_printf(&app->frame, "No %s directory was found.", place->name),
			   text_equal(place->name, "scratch") ? "If you have one, set SCRATCH to "
								"its path."
							      : NULL);
		return;
	}
	draw_panel_note(panel, false, title, quota_basis_words(quota));
	draw_meter(pen_at(take_top(&rect, 1), 0), "Space", quota, &quota->bytes);
	draw_meter(pen_at(take_top(&rect, 1), 0), "Files", quota, &quota->files);

	const char *alarm = quota_alarm(quota, cluster_facts(app->cluster).now_s, &app->frame);

	take_top(&rect, !(error || place->standing.caveat));
	draw_wrapped(&rect, TONE_BAD, text_or(alarm, ""));
	if (error) {
		draw_wrapped(&rect, TONE_BAD,
			     arena_printf(&app->frame, "Stale, %s old: %s",
					  format_age(place->standing.age_s).text, error));
	}
	draw_wrapped(&rect, TONE_WARNING, text_or(place->standing.caveat, ""));
	draw_wrapped(&rect, TONE_MUTED, explain(place, &app->frame));
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	size_t count = cluster_place_count(app->cluster);

	(void)state;
	if (!count) {
		draw_empty(draw_panel(rect, TONE_STRONG, "Storage"), TONE_PLAIN,
			   "This recording holds no storage.", NULL);
	}
	for (size_t i = 0; i < count; i++) {
		struct place place = cluster_place(app->cluster, i);

		draw_place(app, &place,
			   take_top(&rect, min_int(PLACE_HEIGHT, rect.h / (int)(count - i))));
	}
	hint(hints, DO_REFRESH, "refresh");
}

const struct view storage_view = {
	.title = "Storage",
	.help = "A quota limits both space and the number of files, and either can stop your "
		"writes. You may stay over the "
		"quota for a period of grace, but never over the hard limit. Sizes are in powers "
		"of 1024.",
	.update = update,
	.draw = draw,
};
