/* Each quota, in bytes and in files; and what fills a place. */
#include "base/text.h"
#include "cluster/disks.h"
#include "cluster/tally.h"
#include "ui/app.h"
#include "ui/widget/list.h"

enum { DETAIL_HEIGHT = 10, FIGURE_WIDTH = 24, WIDEST_GAUGE = 80 };

struct storage {
	struct memo memo;
	struct place_list places;
	const char *caches;
	struct list list;

	struct scan *scan; /* the last one; it goes on while other screens are shown */
	bool browsing;
	struct scan_rows rows;
	struct list entries;
	const struct scan_entry *chosen; /* NULL until the cursor has been moved */
	int64_t sorted_files;		 /* how many there were when the rows were last sorted */
};

static void sort_entries(struct storage *self)
{
	const struct scan_entry *directory = self->rows.directory;

	scan_sort(&self->rows);
	self->sorted_files = directory->files;
	self->entries.cursor = 0;
	for (size_t i = 0; i < directory->child_count; i++) {
		self->entries.cursor =
			directory->children[i] == self->chosen ? i : self->entries.cursor;
	}
}

static void enter(struct storage *self, const struct scan_entry *directory,
		  const struct scan_entry *chosen)
{
	self->rows.directory = directory;
	self->chosen = chosen;
	self->entries.top = 0;
	sort_entries(self);
}

static void start_scan(struct storage *self, const char *path)
{
	struct scan *old = self->scan;

	self->scan = scan_start(path);
	scan_free(old);
	enter(self, &self->scan->top, NULL);
}

static void tick(struct app *app, void *state)
{
	struct storage *self = state;

	if (self->scan && scan_advance(self->scan)) {
		tally_keep_scan(app->cluster, self->scan);
		self->memo.valid = false;
		cluster_expire(app->cluster, WANT(SOURCE_STORAGE));
	}
}

static unsigned update(struct app *app, void *state)
{
	struct storage *self = state;

	if (memo_renew(&self->memo, app->cluster)) {
		self->places = places_read(app->cluster, &self->memo.arena);
		self->caches = caches_remark(app->cluster, places_find(self->places, PLACE_HOME),
					     &self->memo.arena);
	}
	if (self->browsing && self->sorted_files != self->rows.directory->files) {
		sort_entries(self);
	}
	return WANT(SOURCE_STORAGE);
}

static const struct place *chosen_place(const struct storage *self)
{
	return self->list.cursor < self->places.count ? &self->places.items[self->list.cursor]
						      : NULL;
}

/* NULL if there is nothing here to scan. */
static const char *chosen_path(const struct app *app, const struct storage *self)
{
	const struct place *place = chosen_place(self);

	return place && place->quota && disks_are_here(app->cluster) ? place->quota->path : NULL;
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

	if (quota->basis == QUOTA_TEAM) {
		return "What the team keeps outside home, against what it is asked to stay under. "
		       "Nothing enforces that figure.";
	}
	if (quota->basis == QUOTA_FILESYSTEM) {
		return arena_printf(arena,
				    "%sThese are the figures of the whole filesystem (%s, at %s), "
				    "which others share.",
				    place->standing.caveat ? "Your quota is unknown. " : "",
				    text_or(quota->filesystem_type, "of unknown type"),
				    text_or(quota->mount, "?"));
	}
	return arena_printf(arena, "On %s. Hard limit on space: %s; on files: %s.",
			    text_or(quota->volume, text_or(quota->mount, "?")),
			    limit_format(quota->bytes.hard, format_bytes).text,
			    limit_format(quota->files.hard, format_count).text);
}

static void draw_place(struct app *app, const struct storage *self, const struct place *place,
		       struct rect panel)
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
	draw_panel_note(panel, false, title, quota_basis_words(quota).text);
	draw_meter(pen_at(take_top(&rect, 1), 0), "Space", quota, &quota->bytes);
	draw_meter(pen_at(take_top(&rect, 1), 0), "Files", quota, &quota->files);
	take_top(&rect, !(error || place->standing.caveat));
	draw_wrapped(
		&rect, TONE_BAD,
		text_or(quota_alarm(quota, cluster_facts(app->cluster).now_s, &app->frame), ""));
	if (error) {
		draw_wrapped(&rect, TONE_BAD,
			     arena_printf(&app->frame, "Stale, %s old: %s",
					  format_age(place->standing.age_s).text, error));
	}
	draw_wrapped(&rect, TONE_WARNING, text_or(place->standing.caveat, ""));
	if (self->caches && text_equal(place->name, PLACE_HOME)) {
		draw_wrapped(&rect, TONE_WARNING,
			     arena_printf(&app->frame,
					  "%s: 'berth caches --apply --move' frees it.",
					  self->caches));
	}
	draw_wrapped(&rect, TONE_PLAIN, text_or(quota_remarks(quota, &app->frame), ""));
	draw_wrapped(&rect, TONE_MUTED, explain(place, &app->frame));
}

static void draw_places(struct app *app, struct storage *self, struct rect rect,
			struct hints *hints)
{
	struct table table = places_table(&self->places);
	int most = max_int(4, rect.h - DETAIL_HEIGHT);
	struct rect panel = take_top(
		&rect, self->places.count ? list_height(&table, rect.w - 4, most - 2) + 2 : rect.h);
	struct rect inside = draw_panel(panel, TONE_STRONG, "Quotas");

	if (!self->places.count) {
		draw_empty(inside, TONE_PLAIN,
			   cluster_place_count(app->cluster)
				   ? "No home or scratch was found."
				   : "The disks cannot be seen from here.",
			   cluster_place_count(app->cluster)
				   ? "If you have a scratch directory, set SCRATCH to its path."
				   : NULL);
		return;
	}
	list_draw(&self->list, &table, inside, &panel);
	if (chosen_place(self)) {
		draw_place(app, self, chosen_place(self), rect);
	}
	if (chosen_path(app, self)) {
		hint(hints, DO_OPEN, "what fills it?");
	}
	hint(hints, DO_REFRESH, "refresh");
}

static void draw_scan(struct app *app, struct storage *self, struct rect panel, struct hints *hints)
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
					  "%s is caches, which 'berth caches --apply --move' takes "
					  "to scratch.",
					  format_bytes(directory->cache_bytes).text));
	}
	take_top(&rect, 1);
	list_draw(&self->entries, &table, rect, &panel);
	hint(hints, DO_OPEN, "open");
	hint(hints, DO_LEFT, directory->parent ? "up" : "quotas");
	hint(hints, DO_BACK, scan->state == SCAN_RUNNING ? "stop" : "back");
	hint(hints, DO_SORT, self->rows.by_files ? "by size" : "by files");
	hint(hints, DO_REFRESH, "scan again");
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct storage *self = state;

	(self->browsing ? draw_scan : draw_places)(app, self, rect, hints);
}

static bool handle_scan(struct storage *self, const struct event *event)
{
	const struct scan_entry *directory = self->rows.directory;
	enum list_result result = list_handle(&self->entries, directory->child_count, event);
	const struct scan_entry *entry = self->entries.cursor < directory->child_count
						 ? directory->children[self->entries.cursor]
						 : NULL;
	enum command_key action = result == LIST_OPENED ? DO_RIGHT : event->action;

	self->chosen = result == LIST_MOVED ? entry : self->chosen;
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
	struct storage *self = state;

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
	struct storage *self = state;

	(void)app;
	scan_free(self->scan);
	list_fini(&self->list);
	list_fini(&self->entries);
	arena_fini(&self->memo.arena);
}

const struct view storage_view = {
	.title = "Storage",
	.help = "A quota limits both space and the number of files, and either can stop your "
		"writes. You may stay over the quota for a period of grace, but never over the "
		"hard limit. Sizes are in powers of 1024.\n \n"
		"Enter\tscan the place; in a scan, open a directory\n"
		"Left\tgo up; the scan goes on in the background\n"
		"Esc\tstop the scan\n"
		"s\tsort by size or by files",
	.state_size = sizeof(struct storage),
	.update = update,
	.draw = draw,
	.handle = handle,
	.tick = tick,
	.fini = fini,
};
