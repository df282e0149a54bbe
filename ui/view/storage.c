/* Each place with its quotas, in bytes and in files; and what fills it. */
#include "base/text.h"
#include "storage/disks.h"
#include "storage/kept_scans.h"
#include "ui/app.h"
#include "ui/view/caches_dialog.h"
#include "ui/view/gauges.h"
#include "ui/view/place_details.h"
#include "ui/widget/list.h"

enum { DETAIL_HEIGHT = 10, MIN_SCAN_HEIGHT = 8 };

struct storage_screen {
	struct list list;

	struct scan *scan; /* the last one; it goes on while other screens are shown */
	bool browsing;
	struct scan_rows rows;
	struct list entries;
	const struct scan_entry *chosen; /* NULL until the cursor has been moved */
	int64_t sorted_files;		 /* how many there were when the rows were last sorted */
	struct buf scanned_path;	 /* the real path of the scan's top */

	struct auto_scan auto_scan;
	struct caches_dialog dialog;

	struct view_cache cache;
	struct place_list places; /* with the tightest quota of each */
	struct place_details details;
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
	bool counted = auto_scan_advance(&self->auto_scan, app->cluster);

	if (self->scan && scan_advance(self->scan)) {
		kept_scan_save(app->cluster, self->scan, buf_text(&self->scanned_path));
		counted = true;
	}
	if (caches_dialog_tick(&self->dialog, app) || counted) {
		self->cache.valid = false;
		cluster_expire(app->cluster, WANT(SOURCE_STORAGE));
	}
}

static unsigned update(struct app *app, void *state)
{
	struct storage_screen *self = state;

	if (view_cache_renew(app, &self->cache, self + 1)) {
		self->details.quotas = places_read(app->cluster, &self->cache.arena);
		self->places = places_fullest(self->details.quotas, &self->cache.arena);
		self->places.shortens_home = true;
		self->details.caches_text =
			caches_note(app->cluster, places_find(self->details.quotas, PLACE_HOME),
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
		draw_wrapped(
			&rect, TONE_WARNING,
			arena_printf(&app->frame, "%s is caches: %s",
				     format_bytes(directory->cache_bytes).text,
				     keymap_fill(&app->frame,
						 "press {move-caches} to move them to scratch.")));
	}
	take_top(&rect, 1);
	self->entries.unfocused = !self->browsing;
	list_draw(&self->entries, &table, rect, panel);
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
		spare -= place_details_height(app, &self->details, &places->items[i], rect.w);
	}
	if (spare < 0) {
		place_details_draw(app, &self->details, chosen_place(self), rect, TONE_STRONG);
		return;
	}
	if (spare >= MIN_SCAN_HEIGHT) {
		draw_contents(app, self, take_bottom(&rect, spare));
		spare = 0;
	}
	for (size_t i = 0; i < places->count; i++) {
		int extra = spare / (int)(places->count - i);
		int height = place_details_height(app, &self->details, &places->items[i], rect.w) +
			     extra;

		place_details_draw(app, &self->details, &places->items[i], take_top(&rect, height),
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

	list_draw_panel(&self->list, &table, panel, "Quotas");
	if (self->places.lacks_scratch) {
		draw_wrapped(&rect, TONE_MUTED, " " NO_SCRATCH_ADVICE);
	}
	if (chosen_place(self)) {
		draw_details(app, self, rect);
	}
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct storage_screen *self = state;

	if (self->browsing) {
		draw_scan(app, self, rect);
	} else {
		draw_places(app, self, rect);
	}
	if (self->dialog.phase != CACHES_CLOSED) {
		caches_dialog_draw(&self->dialog, app, rect, hints);
		return;
	}
	if (self->browsing) {
		hints_add(hints, DO_OPEN, "open");
		hints_add(hints, DO_LEFT, self->rows.directory->parent ? "up" : "quotas");
		hints_add(hints, DO_BACK, self->scan->state == SCAN_RUNNING ? "stop" : "back");
		hints_add(hints, DO_SORT, self->rows.by_files ? "sort by size" : "sort by files");
	} else {
		hints_add_if(hints, chosen_path(app, self), DO_OPEN, "what fills it?");
		hints_add_if(hints, disks_are_here(app->cluster), DO_MOVE_CACHES, "move caches");
	}
	hints_add(hints, DO_REFRESH, self->browsing ? "scan again" : "refresh");
}

/* To the scratch that the cursor is on, if that is not the first. */
static void move_caches(struct app *app, struct storage_screen *self)
{
	const struct place *place = chosen_place(self);
	bool is_chosen = place && place->quota && place_is_scratch(place) &&
			 !text_equal(place->name, PLACE_SCRATCH);

	if (disks_are_here(app->cluster)) {
		caches_dialog_open(
			&self->dialog, app,
			is_chosen ? place_cache_root(app->cluster, place->quota, &app->frame)
				  : NULL);
	} else {
		app_notify(app, TONE_WARNING,
			   "Moving caches needs berth to run on the cluster itself.");
	}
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

	if (self->dialog.phase != CACHES_CLOSED) {
		return caches_dialog_handle(&self->dialog, app, event);
	}
	if (event->action == DO_MOVE_CACHES) {
		move_caches(app, self);
		return true;
	}
	if (self->browsing) {
		return handle_scan(self, event);
	}
	enum list_result result = list_handle(&self->list, self->places.count, event);
	const char *path = result == LIST_OPENED ? chosen_path(app, self) : NULL;

	if (path &&
	    (!self->scan || !text_equal(self->scan->path, path) || self->scan->state > SCAN_DONE)) {
		start_scan(self, path);
		buf_set(&self->scanned_path, text_or(chosen_place(self)->quota->real_path, path));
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
	auto_scan_fini(&self->auto_scan);
	caches_dialog_close(&self->dialog);
	buf_fini(&self->scanned_path);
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
		"{sort}\tsort by size or by files\n"
		"{move-caches}\tmove the caches from home to scratch, after showing the changes",
	.state_size = sizeof(struct storage_screen),
	.update = update,
	.draw = draw,
	.handle = handle,
	.tick = tick,
	.fini = fini,
};
