#include "ui/view/jobs/browser.h"

#include "base/text.h"
#include "jobs/rerun.h"

#include <string.h>

enum { DETAIL_WIDTH = 56, MIN_LIST_LINES = 5, MIN_DETAIL_LINES = 4, MIN_LOG_LINES = 5 };

const struct job_row *browser_row(const struct browser *self)
{
	return self->list.cursor < self->rows.count ? &self->rows.items[self->list.cursor] : NULL;
}

/* Shows the log of the job at the cursor. An open log stays when its job leaves the list. */
static void follow_cursor(struct app *app, struct browser *self)
{
	const struct job_row *row = browser_row(self);
	const struct job *job = row ? row->job : NULL;
	const char *subject = job ? job->id : "";
	bool is_other = !text_equal(subject, buf_text(&self->subject));
	bool stays =
		self->fills_screen || !job ||
		(self->list.key.length && !text_equal(job_row_key(row), buf_text(&self->list.key)));

	if (job && (is_other ? !self->subject.length || !stays
			     : self->was_waiting != job_is_waiting(job))) {
		buf_set(&self->subject, subject);
		self->was_waiting = job_is_waiting(job);
		pager_open_log(&self->pager, app->cluster, job, self->errors);
		is_other = false;
	}
	pager_update(&self->pager, is_other ? NULL : job);
}

static void show_script(struct app *app, struct browser *self)
{
	const struct job_row *row = browser_row(self);
	struct restated found = row ? script_as_found(&self->search, app->cluster,
						      rerun_lead(row->jobs), &app->frame)
				    : (struct restated){0};

	self->seeks_script = false;
	if (found.script) {
		pager_open_text(&self->pager, found.script, false);
	} else {
		browser_stop_reading(self);
	}
	if (found.doubt) {
		app_notify(app, TONE_WARNING, "%s", found.doubt);
	}
	script_search_fini(&self->search);
}

static void choose_rows(struct app *app, struct browser *self)
{
	struct job_choice choice = self->choice;

	/* Lists of other users' jobs take the stuck marks from the user's own. */
	bool needs_mine = choice.whose == WHOSE_MINE || !choice.ended;

	if (needs_mine && view_cache_renew(app, &self->mine_cache, &self->sorted_cache)) {
		self->sorted_cache.valid = false;
		self->mine = jobs_mine(app->cluster, choice.ended, &self->mine_cache.arena);
		if (choice.ended) {
			self->mine = kept_add_to_history(&self->kept, app->cluster, self->mine,
							 &self->mine_cache.arena);
		}
	}
	self->sorted_cache.valid = self->sorted_cache.valid && self->sorted_whose == choice.whose;
	if (view_cache_renew(app, &self->sorted_cache, &self->cache)) {
		self->sorted_whose = choice.whose;
		self->sorted.arena = &self->sorted_cache.arena;
	}
	choice.sorted = &self->sorted;
	choice.mine = needs_mine ? self->mine : NULL;
	if (choice.whose == WHOSE_MINE && !choice.ended) {
		choice.lately = jobs_ended_lately(app, &self->cache.arena);
	}
	choice.fold = true;
	choice.filter = arena_strdup(&self->cache.arena, buf_text(&self->filter.text));
	self->rows = jobs_choose(app->cluster, &choice, &self->cache.arena);
	job_list_recall(&self->list, &self->rows);
}

bool browser_update(struct app *app, struct browser *self)
{
	bool renewed = view_cache_renew(app, &self->cache, self + 1);

	if (renewed) {
		choose_rows(app, self);
	}
	jobs_note_age(&self->rows, app->cluster);
	if (self->seeks_script && script_search_advance(&self->search, app->cluster)) {
		show_script(app, self);
	}
	if (self->reading == READING_LOG) {
		follow_cursor(app, self);
		app_keep_active(app);
	} else if (self->reading) {
		pager_update(&self->pager, NULL);
	}
	self->wide = draw_screen().w >= WIDE_COLUMNS;
	pane_update(app, &self->pane, &self->rows, browser_row(self),
		    browser_shows_details(self)
			    ? PANE_FAILURE | PANE_USE | (self->wide ? PANE_LOG : 0)
			    : 0);
	return renewed;
}

bool browser_shows_details(const struct browser *self)
{
	return browser_row(self) && !self->reading && self->wide != self->details_toggled;
}

static const char *pager_title(struct app *app, const struct browser *self)
{
	const char *subject = buf_text(&self->subject), *path = buf_text(&self->pager.log.path);
	const char *name = self->fills_screen ? NULL : strrchr(path, '/');

	if (self->reading == READING_LOG) {
		return arena_printf(&app->frame, "%s of %s%s%s", self->errors ? "Errors" : "Output",
				    subject, *path ? ": " : "", name ? name + 1 : path);
	}
	return self->reading == READING_SCRIPT ? arena_printf(&app->frame, "Script of %s", subject)
					       : "Commands that berth has run";
}

bool browser_draw_around(struct app *app, struct browser *self, struct rect *rect,
			 struct hints *hints)
{
	if (self->fills_screen) {
		pager_draw(&self->pager, *rect, pager_title(app, self));
		pager_hints(&self->pager, hints);
		hints_add(hints, DO_QUIT, NULL);
		return false;
	}
	filter_box_draw(
		&self->filter, rect,
		self->choice.ended
			? "try: state:failed   state:memory   name:NAME"
			: arena_printf(&app->frame,
				       "try: state:pending gpu   user:NAME   %s:NAME   !state:held",
				       cluster_queue_word(app->cluster)),
		self->rows.error_text);
	if (self->reading) {
		pager_draw(&self->pager,
			   self->wide ? take_right(rect, rect->w / 2)
				      : take_bottom(rect, rect->h * 3 / 5),
			   pager_title(app, self));
	}
	return true;
}

/* The log takes what the details and the gauges leave of a wide window's pane. */
static void draw_glance(struct app *app, struct job_pane *pane, struct rect panel)
{
	const char *path = buf_text(&pane->log.log.path);

	pager_draw(&pane->log, panel,
		   *path ? arena_printf(&app->frame, "Output: %s", basename(path)) : "Output");
}

void browser_draw_details(struct app *app, struct browser *self, struct rect *rect,
			  const struct sheet *sheet)
{
	int width = self->wide ? max_int(DETAIL_WIDTH, rect->w * 2 / 5) : rect->w;
	int use_height = pane_use_height(app, &self->pane, width);
	int height = sheet_height(sheet, width - 4) + 2;
	struct rect pane = self->wide ? take_right(rect, width)
				      : take_bottom(rect, min_int(max_int(height + use_height, 12),
								  rect->h - MIN_LIST_LINES));
	int spare = pane.h - height - use_height;

	if (self->pane.shows_log && spare >= MIN_LOG_LINES) {
		draw_glance(app, &self->pane, take_bottom(&pane, spare));
	}
	if (use_height) {
		pane_draw_use(app, &self->pane,
			      take_bottom(&pane, min_int(use_height, pane.h - MIN_DETAIL_LINES)));
	}
	sheet_draw(sheet, pane, TONE_STRONG,
		   arena_printf(&app->frame, "Job %s", job_row_key(browser_row(self))),
		   &self->details_scroll);
}

const char *browser_order(struct app *app, const struct browser *self)
{
	const struct job_choice *choice = &self->choice;

	if (choice->order == ORDER_STATE && !choice->reversed) {
		return NULL;
	}
	const char *name = job_order_names[choice->order];

	if (choice->order == ORDER_QUEUE) {
		name = cluster_queue_word(app->cluster);
	} else if (choice->order == ORDER_STATE && choice->ended) {
		name = "end time";
	}
	return arena_printf(&app->frame, "by %s%s", name, choice->reversed ? ", reversed" : "");
}

static bool can_unfold(const struct job_row *row)
{
	return row && row->is_array && row->jobs.count > 1;
}

bool browser_hints(const struct browser *self, struct hints *hints)
{
	const struct job_row *row = browser_row(self);

	if (self->filter.typing) {
		hints_add(hints, DO_OPEN, "keep");
		hints_add(hints, DO_BACK, "clear");
	} else if (self->reading) {
		hints_add(hints, DO_OPEN, "read");
		hints_add(hints, DO_OTHER_LOG, self->errors ? "output" : "errors");
		hints_add(hints, DO_LOG, "hide");
	} else if (can_unfold(row)) {
		hints_add(hints, DO_OPEN, row->is_open ? "fold" : "unfold");
	} else if (row) {
		hints_add(hints, DO_OPEN, browser_shows_details(self) ? "hide" : "details");
	}
	return !self->filter.typing;
}

static void set_unfolded(struct browser *self, const char *group, bool open)
{
	struct arena arena = {0};
	struct words groups =
		words_copy(&arena, words_without(&arena, self->choice.unfolded, group));

	if (open) {
		words_add(&groups, &arena, arena_strdup(&arena, group));
	}
	arena_fini(&self->unfolded);
	self->unfolded = arena;
	self->choice.unfolded = groups;
	list_select_key(&self->list, group);
	self->cache.valid = false;
}

static bool handle_choice(struct job_choice *choice, enum key_action action)
{
	if (action == DO_WHOSE) {
		choice->whose = (choice->whose + 1) % (choice->ended ? WHOSE_ALL : WHOSE_COUNT);
	} else if (action == DO_SORT) {
		choice->order = (choice->order + 1) % ORDER_COUNT;
	} else if (action == DO_REVERSE) {
		choice->reversed = !choice->reversed;
	} else {
		return false;
	}
	return true;
}

void browser_stop_reading(struct browser *self)
{
	pager_close(&self->pager);
	script_search_fini(&self->search);
	buf_clear(&self->subject);
	self->reading = READING_NOTHING;
	self->fills_screen = self->seeks_script = false;
}

static void start_reading(struct browser *self, enum pager_content reading)
{
	bool filled = self->fills_screen;

	browser_stop_reading(self);
	self->reading = reading;
	self->fills_screen = filled || reading != READING_LOG;
}

static bool handle_reading(struct app *app, struct browser *self, enum key_action action)
{
	const struct job_row *row = browser_row(self);

	if (action == DO_COMMANDS) {
		start_reading(self, READING_COMMANDS);
		pager_open_text(&self->pager,
				text_or(submission_journal(),
					"None yet. Those that change the queue are listed here."),
				true);
	} else if (action == DO_SCRIPT && row) {
		start_reading(self, READING_SCRIPT);
		buf_add(&self->subject, job_row_key(row));
		script_search_start(&self->search, app->cluster, rerun_lead(row->jobs),
				    SEARCH_QUICK);
		self->seeks_script = true;
	} else if (self->reading == READING_LOG &&
		   (action == DO_OPEN || (action == DO_BACK && self->fills_screen))) {
		self->fills_screen = action == DO_OPEN;
	} else if (self->reading && (action == DO_BACK || action == DO_LOG)) {
		browser_stop_reading(self);
	} else if ((action == DO_LOG || action == DO_OTHER_LOG) && row) {
		self->errors = action == DO_OTHER_LOG && !(self->reading && self->errors);
		start_reading(self, READING_LOG);
	} else {
		return false;
	}
	return true;
}

static bool handle_list(struct browser *self, const struct event *event)
{
	enum key_action action = event->action;
	enum list_result result = job_list_handle(&self->list, &self->rows, event);
	const struct job_row *row = browser_row(self);

	if (can_unfold(row) && (result == LIST_OPENED || action == DO_FOLD || action == DO_RIGHT)) {
		set_unfolded(self, row->job->group, action == DO_RIGHT || !row->is_open);
	} else if (row && row->job->group && (action == DO_LEFT || action == DO_FOLD)) {
		set_unfolded(self, row->job->group, false);
	} else if (result == LIST_OPENED) {
		self->details_toggled = !self->details_toggled;
	} else if (result == LIST_IGNORED) {
		return false;
	}
	self->details_scroll = 0;
	return true;
}

bool browser_handle(struct app *app, struct browser *self, const struct event *event)
{
	enum key_action action = event->action;
	bool pages = action == DO_PAGE_UP || action == DO_PAGE_DOWN;

	if (self->fills_screen) {
		/* As in any pager, q leaves it; Ctrl-C still ends berth. */
		return pager_handle(&self->pager, event) ||
		       handle_reading(app, self,
				      action == DO_QUIT && *event->text ? DO_BACK : action);
	}
	if (!self->filter.typing && handle_reading(app, self, action)) {
		return true;
	}
	if (!self->filter.typing && !self->wide && self->details_toggled &&
	    (pages || action == DO_BACK)) {
		self->details_toggled = scroll_handle(&self->details_scroll, event);
		return true;
	}
	if (filter_box_handle(&self->filter, event) || handle_choice(&self->choice, action)) {
		self->cache.valid = false;
		self->list.cursor = 0; /* unless its job is still listed */
		return true;
	}
	return handle_list(self, event);
}

bool browser_typing(const struct browser *self)
{
	return self->filter.typing || self->pager.search.typing;
}

void browser_fini(struct browser *self)
{
	browser_stop_reading(self);
	pane_fini(&self->pane);
	buf_fini(&self->subject);
	arena_fini(&self->unfolded);
	kept_reading_fini(&self->kept.reading);
	buf_fini(&self->filter.text);
	list_fini(&self->list);
}
