#include "ui/frame.h"

#include "base/clock.h"
#include "base/text.h"
#include "session/transport.h"
#include "ui/widget/sheet.h"

#include <string.h>

enum { MIN_COLUMNS = 40, MIN_LINES = 10, MAX_BANNER_LINES = 2 };

static const char general_help[] = "1 to 7, {next}\tgo to another screen; a click works too\n"
				   "{up+}\tmove up; the mouse wheel works too\n"
				   "{down+}\tmove down\n"
				   "{page-up}, {page-down}\tmove up or down a page\n"
				   "{first}, {last}\tgo to the start, or to the end\n"
				   "{new+}\twrite a new job\n"
				   "{sites+}\tcompare the sites, or switch to another cluster\n"
				   "{theme+}\tswitch to the next theme\n"
				   "{refresh+}\task the scheduler again now\n"
				   "{quit+}, Ctrl-C\tquit";

/* The combined status of a view's sources. */
struct freshness {
	int64_t age_s, stale_s;
	bool has_source, loading;
	const char *error, *caveat;
};

static void add_freshness(struct freshness *all, struct source_status one, struct arena *arena)
{
	/* The age shown is that of the main source, unless older data is still being replaced. */
	if (!all->has_source ||
	    (known(all->age_s) && one.loading && one.age_s > all->age_s + 10 * MINUTE_S)) {
		all->age_s = one.age_s;
	}
	all->has_source = all->has_source || !one.unused;
	all->loading = all->loading || one.loading;
	if (one.error) {
		all->error = text_or(all->error, one.error);
		if (!known(all->stale_s)) {
			all->stale_s = one.age_s;
		}
	}
	all->caveat = text_or(all->caveat, one.caveat);
	if (one.bad_records && !all->caveat) {
		all->caveat = arena_printf(arena, "%s: skipped %s that could not be read", one.name,
					   format_counted((int64_t)one.bad_records, "record").text);
	}
}

static struct freshness find_freshness(struct app *app, unsigned sources)
{
	struct freshness all = {.age_s = UNKNOWN, .stale_s = UNKNOWN};
	bool asks = !cluster_scheduler_error(app->cluster) &&
		    cluster_mode(app->cluster) != CLUSTER_OFFLINE;

	for (int rank = 1; rank <= SOURCE_COUNT && asks; rank++) {
		for (enum source source = 0; source < SOURCE_STORAGE; source++) {
			if (sources & WANT(source) && source_specs[source].display_rank == rank) {
				add_freshness(&all, cluster_source_status(app->cluster, source),
					      &app->frame);
			}
		}
	}
	for (size_t i = 0; sources & WANT(SOURCE_STORAGE) && i < cluster_place_count(app->cluster);
	     i++) {
		struct source_status status = cluster_place(app->cluster, i).status;

		status.error = status.caveat = NULL; /* each row shows its own error */
		status.unused = !status.has_data;
		add_freshness(&all, status, &app->frame);
	}
	return all;
}

static void draw_heading(struct app *app, struct pen pen, const struct freshness *freshness)
{
	struct facts facts = cluster_facts(app->cluster);
	enum cluster_mode mode = cluster_mode(app->cluster);

	pen_put(&pen, TONE_BADGE, " berth ");
	if (mode == CLUSTER_OFFLINE) {
		pen_put_right(&pen, TONE_WARNING, " OFFLINE: published data ");
	} else if (mode == CLUSTER_DEMO) {
		pen_put_right(&pen, TONE_WARNING, " DEMO: a recording of a test cluster ");
	} else if (mode != CLUSTER_LIVE) {
		pen_put_right(&pen, TONE_WARNING, " REPLAY of %s ",
			      format_time(facts.now_s, 0).text);
	} else if (known(freshness->stale_s)) {
		pen_put_right(&pen, TONE_BAD, "stale: %s old ",
			      format_age(freshness->stale_s).text);
	} else if (known(freshness->age_s)) {
		pen_put_right(&pen, TONE_MUTED, "%supdated %s ago ",
			      freshness->loading ? "refreshing; " : "",
			      format_age(freshness->age_s).text);
	}
	if (facts.settings && facts.settings->cluster) {
		pen_printf(&pen, TONE_STRONG, "  %s", facts.settings->cluster);
	}
	pen_printf(&pen, TONE_MUTED, "  %s", facts.user->name);
	if (cluster_transport(app->cluster)) {
		pen_printf(&pen, TONE_MUTED, "  via %s", cluster_transport(app->cluster));
	}
}

static void draw_tabs(struct app *app, struct pen pen)
{
	bool roomy = pen.right - pen.x >= 78, spaced = pen.right - pen.x >= 84;

	for (enum tab tab = 0; tab < NUMBERED_TABS; tab++) {
		int start = pen.x;

		pen.chosen = tab == app->tab;
		pen_printf(&pen, pen.chosen ? TONE_ACCENT : TONE_MUTED, " %d ", tab + 1);
		if (roomy || pen.chosen) {
			pen_printf(&pen, pen.chosen ? TONE_STRONG : TONE_MUTED, "%s ",
				   views[tab]->title);
		}
		app->tab_spots[tab] = (struct rect){start, pen.y, pen.x - start, 1};
		pen.x += spaced;
	}
}

/* Takes the lines that TEXT needs off the top or the bottom of *RECT. */
static void draw_banner(struct rect *rect, bool top, enum tone tone, const char *text)
{
	int lines = min_int(wrapped_height(text, rect->w - 2), MAX_BANNER_LINES);
	struct rect banner = top ? take_top(rect, lines) : take_bottom(rect, lines);

	take_left(&banner, 1);
	take_right(&banner, 1);
	draw_wrapped(&banner, tone, text);
}

/* 0 for one that is not shown: it has no key, or no text. */
static int hint_width(const struct hint *item, bool typing)
{
	int key_width = draw_width(keymap_label(item->action, typing).text);

	return key_width && item->text ? key_width + draw_width(item->text) + 3 : 0;
}

/* Quit and help are always shown; the others are dropped from the end. */
static void draw_footer(struct app *app, struct pen pen, bool typing)
{
	const struct hints *hints = &app->hints;

	for (size_t i = 0; i < hints->count; i++) {
		const struct hint *item = &hints->items[i];
		int width = hint_width(item, typing), kept = 0;

		for (size_t j = i + 1; j < hints->count; j++) {
			enum key_action later = hints->items[j].action;

			kept += later == DO_QUIT || later == DO_HELP
					? hint_width(&hints->items[j], typing)
					: 0;
		}

		app->hint_spots[i] = (struct rect){0};
		if (width && pen.x + width + kept <= pen.right + 1) {
			app->hint_spots[i] = (struct rect){pen.x, pen.y, width, 1};
			pen_printf(&pen, TONE_ACCENT, " %s",
				   keymap_label(item->action, typing).text);
			pen_printf(&pen, TONE_MUTED, " %s", item->text);
			pen.x++;
		}
	}
}

/* A view in which that key does something else gives a hint for it with no text. */
static void add_general_hints(struct hints *hints, bool typing)
{
	bool quits = !typing;

	for (size_t i = 0; i < hints->count; i++) {
		quits = quits && hints->items[i].action != DO_QUIT;
	}
	if (quits) {
		hints_add(hints, DO_QUIT, "quit");
	}
	hints_add(hints, DO_HELP, "help");
}

static void add_help(struct sheet *sheet, const char *help)
{
	struct words lines = words_split(sheet->arena, help, "\n");

	for (size_t i = 0; i < lines.count; i++) {
		struct words parts = words_split(sheet->arena, lines.items[i], "\t");

		sheet_add(sheet, parts.count > 1 ? keymap_fill(sheet->arena, parts.items[0]) : NULL,
			  TONE_PLAIN, "%s",
			  keymap_fill(sheet->arena, parts.items[parts.count - 1]));
	}
}

static void draw_help(struct app *app, struct rect rect)
{
	struct sheet sheet = {.arena = &app->frame, .lists_keys = true};
	const struct view *view = views[app_shown(app)];
	const char *local =
		view->local_help ? view->local_help(app, app->states[app_shown(app)]) : NULL;
	struct buf help = {0};

	buf_add(&help, view->help);
	for (const char *at; (at = strstr(buf_text(&help), "{queue}"));) {
		buf_splice(&help, (size_t)(at - help.data), strlen("{queue}"),
			   cluster_queue_word(app->cluster));
	}
	sheet_add_text(&sheet, TONE_PLAIN, local);
	add_help(&sheet, buf_finish(&help, &app->frame));
	sheet_add_text(&sheet, TONE_PLAIN, "");
	sheet_add(&sheet, NULL, TONE_STRONG, "On every screen");
	add_help(&sheet, general_help);
	sheet_draw_dialog(&sheet, rect, TONE_ACCENT, label_printf("Help: %s", view->title).text,
			  &app->help_scroll);
	app->hints.count = 0;
	hints_add(&app->hints, DO_BACK, "close");
	if (sheet_height(&sheet, min_int(rect.w, DIALOG_WIDTH) - 4) > rect.h - 2) {
		hints_add(&app->hints, DO_PAGE_DOWN, "more");
	}
}

bool frame_offers_demo(const struct app *app)
{
	return cluster_scheduler_error(app->cluster) && app->tab != TAB_STORAGE &&
	       app->tab != TAB_SITES;
}

static void draw_offer(struct app *app, struct rect rect)
{
	struct sheet sheet = {.arena = &app->frame};

	sheet_add(&sheet, NULL, TONE_PLAIN,
		  "berth is made for the login node of a cluster, and %s.",
		  cluster_scheduler_error(app->cluster));
	sheet_add_text(&sheet, TONE_PLAIN, "");
	sheet_add_text(&sheet, TONE_STRONG,
		       keymap_fill(&app->frame, "Press {open} to try a demo cluster instead."));
	sheet_add(&sheet, NULL, TONE_MUTED, "'berth --demo' opens it directly.");
	sheet_draw_dialog(&sheet, rect, TONE_WARNING, "No scheduler found", NULL);
	hints_add(&app->hints, DO_OPEN, "open the demo");
	hints_add(&app->hints, DO_SITES, "browse known sites");
}

void frame_draw(struct app *app, unsigned sources, bool typing)
{
	struct rect rect = draw_begin();
	struct freshness freshness = find_freshness(app, frame_offers_demo(app) ? 0 : sources);

	app->hints.count = 0;
	if (rect.w < MIN_COLUMNS || rect.h < MIN_LINES) {
		memset(app->tab_spots, 0, sizeof app->tab_spots);
		draw_wrapped(
			&rect, TONE_PLAIN,
			keymap_fill(&app->frame, "berth needs a larger window; {quit} quits."));
		draw_end();
		return;
	}
	draw_heading(app, pen_at(take_top(&rect, 1), 0), &freshness);
	draw_tabs(app, pen_at(take_top(&rect, 1), 0));

	struct pen footer = pen_at(take_bottom(&rect, 1), 0);

	if (freshness.error || freshness.caveat) {
		draw_banner(&rect, true, freshness.error ? TONE_BAD : TONE_WARNING,
			    arena_printf(&app->frame, "! %s",
					 text_or(freshness.error, freshness.caveat)));
	}
	if (clock_steady_ms() < app->notice_until_ms) {
		draw_banner(&rect, false, app->notice_tone, buf_text(&app->notice));
	}
	if (frame_offers_demo(app)) {
		draw_offer(app, rect);
	} else {
		views[app_shown(app)]->draw(app, app->states[app_shown(app)], rect, &app->hints);
	}
	add_general_hints(&app->hints, typing);
	if (app->helping) {
		draw_help(app, rect);
	}
	draw_footer(app, footer, typing);
	draw_end();
}
