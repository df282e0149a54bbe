/* Each quota, in bytes and in files; and what fills a place. */
#include "base/text.h"
#include "storage/disks.h"
#include "storage/home_usage.h"
#include "ui/app.h"
#include "ui/view/gauges.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

enum {
	DETAIL_HEIGHT = 10,
	USAGE_LINES = 2,
	MIN_SCAN_HEIGHT = 8,
	FIGURE_WIDTH = 24,
	WIDEST_GAUGE = 80
};

struct storage_screen {
	struct list list;

	struct scan *scan; /* the last one; it goes on while other screens are shown */
	bool browsing;
	struct scan_rows rows;
	struct list entries;
	const struct scan_entry *chosen; /* NULL until the cursor has been moved */
	int64_t sorted_files;		 /* how many there were when the rows were last sorted */

	struct view_cache cache;
	struct place_list places;
	const char *caches_text;
};

static void sort_entries(struct storage_screen *self)
{
	const struct scan_entry *directory = self->rows.directory;

	scan_sort(&self->rows);
	self->sorted_files = directory->files;
	self->entries.cursor = 0;
	for (size_t i = 0; i < directory->child_count; i++) {
		if (directory->children[i] == self->chosen) {
			self->entries.cursor = i;
		}
	}
}

static void enter(struct storage_screen *self, const struct scan_entry *directory,
		  const struct scan_entry *chosen)
{
	self->rows.directory = directory;
	self->chosen = chosen;
	self->entries.top = 0;
	sort_entries(self);
}

static void start_scan(struct storage_screen *self, const char *path)
{
	struct scan *old = self->scan;

	self->scan = scan_start(path);
	scan_free(old);
	enter(self, &self->scan->top, NULL);
}

static void tick(struct app *app, void *state)
{
	struct storage_screen *self = state;

	if (self->scan && scan_advance(self->scan)) {
		home_usage_save_scan(app->cluster, self->scan);
		self->cache.valid = false;
		cluster_expire(app->cluster, WANT(SOURCE_STORAGE));
	}
}

static unsigned update(struct app *app, void *state)
{
	struct storage_screen *self = state;

	if (view_cache_renew(app, &self->cache, self + 1)) {
		self->places = places_read(app->cluster, &self->cache.arena);
		self->caches_text = caches_note(app->cluster, places_find(self->places, PLACE_HOME),
						&self->cache.arena);
	}
	if (self->scan && self->sorted_files != self->rows.directory->files) {
		sort_entries(self);
	}
	return WANT(SOURCE_STORAGE);
}

static const struct place *chosen_place(const struct storage_screen *self)
{
	return self->list.cursor < self->places.count ? &self->places.items[self->list.cursor]
						      : NULL;
}

/* NULL if there is nothing here to scan. */
static const char *chosen_path(const struct app *app, const struct storage_screen *self)
{
	const struct place *place = chosen_place(self);

	return place && place->quota && disks_are_here(app->cluster) ? place->quota->path : NULL;
}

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

static void add_note(struct sheet *sheet, enum tone tone, const char *text)
{
	if (text) {
		sheet_add(sheet, NULL, tone, "%s", text);
	}
}

static struct sheet place_notes(struct app *app, const struct storage_screen *self,
				const struct place *place)
{
	struct arena *arena = &app->frame;
	struct sheet sheet = {.arena = arena};

	if (!place->quota) {
		return sheet;
	}
	add_note(&sheet, TONE_BAD,
		 quota_alarm(place->quota, cluster_facts(app->cluster).now_s, arena));
	if (place->status.error) {
		sheet_add(&sheet, NULL, TONE_BAD, "Stale, %s old: %s",
			  format_age(place->status.age_s).text, place->status.error);
	}
	add_note(&sheet, TONE_WARNING, place->status.caveat);
	if (self->caches_text && text_equal(place->name, PLACE_HOME)) {
		sheet_add(&sheet, NULL, TONE_WARNING, "%s: 'berth caches --apply --move' frees it.",
			  self->caches_text);
	}
	add_note(&sheet, TONE_PLAIN, quota_notes(place->quota, arena));
	add_note(&sheet, TONE_MUTED, explain(place, arena));
	return sheet;
}

static int place_height(struct app *app, const struct storage_screen *self,
			const struct place *place, int width)
{
	struct sheet notes = place_notes(app, self, place);

	return 2 + USAGE_LINES + 1 + max_int(1, sheet_height(&notes, width - 4));
}

static void draw_place(struct app *app, const struct storage_screen *self,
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
	draw_panel_note(panel, false, title, quota_basis_words(quota).text);
	draw_usage(pen_at(take_top(&rect, 1), 0), "Space", quota, &quota->bytes);
	draw_usage(pen_at(take_top(&rect, 1), 0), "Files", quota, &quota->files);
	take_top(&rect, sheet_height(&notes, rect.w) < rect.h);
	sheet_draw_bare(&notes, rect);
}

static void draw_scan(struct app *app, struct storage_screen *self, struct rect panel)
{
	const struct scan *scan = self->scan;
	const struct scan_entry *directory = self->rows.directory;
	struct table table = scan_table(&self->rows);
	struct rect rect = draw_panel(panel, TONE_STRONG, scan_path(scan, directory, &app->frame));
	struct pen pen = pen_at(take_top(&rect, 1), 0);

	if (scan->state == SCAN_RUNNING) {
		pen_printf(&pen, TONE_ACCENT, "Counting%s ", glyph(GLYPH_ELLIPSIS));
	}
	pen_put(&pen, TONE_STRONG, scan_describe(scan, directory, &app->frame));
	draw_wrapped(&rect, TONE_BAD, scan->state == SCAN_FAILED ? scan->error.text : "");
	if (directory->cache_bytes) {
		draw_wrapped(&rect, TONE_WARNING,
			     arena_printf(&app->frame,
					  "%s is caches, which 'berth caches --apply --move' moves "
					  "to scratch.",
					  format_bytes(directory->cache_bytes).text));
	}
	take_top(&rect, 1);
	self->entries.unfocused = !self->browsing;
	list_draw(&self->entries, &table, rect, &panel);
}

/* The last scan, or how to have one. */
static void draw_contents(struct app *app, struct storage_screen *self, struct rect panel)
{
	if (self->scan) {
		draw_scan(app, self, panel);
		return;
	}
	draw_empty(draw_panel(panel, TONE_STRONG, "What fills it?"), TONE_MUTED,
		   disks_are_here(app->cluster)
			   ? keymap_fill(&app->frame,
					 "Press {open} to see the size of each directory, "
					 "and to find the caches that could move to scratch.")
			   : "On the cluster itself, berth shows the size of each directory, and "
			     "finds the caches that could move to scratch.",
		   NULL);
}

/* Every place if they all fit, and else the chosen one. */
static void draw_details(struct app *app, struct storage_screen *self, struct rect rect)
{
	const struct place_list *places = &self->places;
	int spare = rect.h;

	for (size_t i = 0; i < places->count && spare >= 0; i++) {
		spare -= place_height(app, self, &places->items[i], rect.w);
	}
	if (spare < 0) {
		draw_place(app, self, chosen_place(self), rect, TONE_STRONG);
		return;
	}
	if (spare >= MIN_SCAN_HEIGHT) {
		draw_contents(app, self, take_bottom(&rect, spare));
		spare = 0;
	}
	for (size_t i = 0; i < places->count; i++) {
		int extra = spare / (int)(places->count - i);
		int height = place_height(app, self, &places->items[i], rect.w) + extra;

		draw_place(app, self, &places->items[i], take_top(&rect, height),
			   i == self->list.cursor ? TONE_ACCENT : TONE_STRONG);
		spare -= extra;
	}
}

static void draw_places(struct app *app, struct storage_screen *self, struct rect rect)
{
	struct table table = places_table(&self->places);
	int max = max_int(4, rect.h - DETAIL_HEIGHT);

	if (!self->places.count) {
		draw_no_places(app->cluster, draw_panel(rect, TONE_STRONG, "Quotas"));
		return;
	}
	struct rect panel = take_top(&rect, list_height(&table, rect.w - 4, max - 2) + 2);

	list_draw(&self->list, &table, draw_panel(panel, TONE_STRONG, "Quotas"), &panel);
	if (chosen_place(self)) {
		draw_details(app, self, rect);
	}
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct storage_screen *self = state;

	if (self->browsing) {
		draw_scan(app, self, rect);
		hints_add(hints, DO_OPEN, "open");
		hints_add(hints, DO_LEFT, self->rows.directory->parent ? "up" : "quotas");
		hints_add(hints, DO_BACK, self->scan->state == SCAN_RUNNING ? "stop" : "back");
		hints_add(hints, DO_SORT, self->rows.by_files ? "sort by size" : "sort by files");
	} else {
		draw_places(app, self, rect);
		hints_add(hints, DO_OPEN, chosen_path(app, self) ? "what fills it?" : NULL);
	}
	hints_add(hints, DO_REFRESH, self->browsing ? "scan again" : "refresh");
}

static bool handle_scan(struct storage_screen *self, const struct event *event)
{
	const struct scan_entry *directory = self->rows.directory;
	enum list_result result = list_handle(&self->entries, directory->child_count, event);
	const struct scan_entry *entry = self->entries.cursor < directory->child_count
						 ? directory->children[self->entries.cursor]
						 : NULL;
	enum key_action action = result == LIST_OPENED ? DO_RIGHT : event->action;

	if (result == LIST_MOVED) {
		self->chosen = entry;
	}
	if (action == DO_RIGHT && entry && entry->is_directory) {
		enter(self, entry, NULL);
	} else if (action == DO_BACK && self->scan->state == SCAN_RUNNING) {
		scan_stop(self->scan);
	} else if (action == DO_BACK || action == DO_LEFT || action == DO_ERASE) {
		self->browsing = directory->parent != NULL;
		enter(self, self->browsing ? directory->parent : directory, directory);
	} else if (action == DO_SORT) {
		self->rows.by_files = !self->rows.by_files;
		enter(self, directory, NULL);
	} else if (action == DO_REFRESH) {
		start_scan(self, self->scan->path);
	} else {
		return result != LIST_IGNORED;
	}
	return true;
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct storage_screen *self = state;

	if (self->browsing) {
		return handle_scan(self, event);
	}
	enum list_result result = list_handle(&self->list, self->places.count, event);
	const char *path = result == LIST_OPENED ? chosen_path(app, self) : NULL;

	if (path &&
	    (!self->scan || !text_equal(self->scan->path, path) || self->scan->state > SCAN_DONE)) {
		start_scan(self, path);
	} else if (result == LIST_OPENED && !disks_are_here(app->cluster)) {
		app_notify(app, TONE_WARNING, "A scan needs berth to run on the cluster itself.");
	}
	self->browsing = path != NULL;
	return result != LIST_IGNORED;
}

static void fini(struct app *app, void *state)
{
	struct storage_screen *self = state;

	(void)app;
	scan_free(self->scan);
	list_fini(&self->list);
	list_fini(&self->entries);
}

const struct view storage_view = {
	.title = "Storage",
	.help = "A quota limits both space and the number of files, and either can stop your "
		"writes. You may stay over the quota for a grace period, but never over the "
		"hard limit. Sizes are in powers of 1024.\n \n"
		"{open}\tscan the filesystem; in a scan, open a directory\n"
		"{left}\tgo up; the scan goes on in the background\n"
		"{back}\tstop the scan\n"
		"{sort}\tsort by size or by files",
	.state_size = sizeof(struct storage_screen),
	.update = update,
	.draw = draw,
	.handle = handle,
	.tick = tick,
	.fini = fini,
};
