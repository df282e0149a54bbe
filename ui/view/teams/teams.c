#include "ui/view/teams/teams.h"

#include "base/text.h"
#include "budget/budgets.h"
#include "budget/burn_down.h"
#include "budget/members.h"
#include "session/spans.h"

enum { MAX_CHART_LINES = 14 };

static const char *team_key(const void *rows, size_t row)
{
	return ((const struct standings *)rows)->items[row].team->name;
}

static const struct standing *chosen(const struct teams_screen *self)
{
	return &self->standings.items[self->table.cursor];
}

/* A large screen has room for the chosen team below the table. */
static bool shows_both(void)
{
	return draw_screen().w >= WIDE_COLUMNS && draw_screen().h >= 36;
}

static void sort(struct teams_screen *self)
{
	standings_sort(&self->standings, self->order, self->reversed);
	list_recall(&self->table, &self->standings, self->standings.count, team_key);
	self->chosen_cache.valid = false;
}

unsigned teams_update(struct app *app, struct teams_screen *self)
{
	const struct team_list *teams = &cluster_profile(app->cluster)->teams;

	if (view_cache_renew(app, &self->cache, &self->chosen_cache)) {
		self->standings = standings_read(app->cluster, teams, &self->cache.arena);
		sort(self);
	}
	self->is_opened = self->is_opened && self->standings.count;
	if (self->standings.count && (self->is_opened || shows_both()) &&
	    view_cache_renew(app, &self->chosen_cache, self + 1)) {
		self->forecast = forecast_read(app->cluster, &chosen(self)->budget,
					       &self->chosen_cache.arena);
	}
	return standings_sources(app->cluster, teams) |
	       (self->form.is_open ? WANT(SOURCE_LIMITS) : 0);
}

static const char *summary(struct app *app, const struct teams_screen *self)
{
	struct archive_progress progress = cluster_slices_progress(app->cluster, SOURCE_TEAM_JOBS);

	if (progress.fraction >= 0 && !cluster_facts(app->cluster).team_jobs) {
		return arena_strdup(&app->frame, archive_describe(progress).text);
	}
	return standings_summary(&self->standings, &app->frame);
}

static void draw_table(struct app *app, struct teams_screen *self, struct rect panel)
{
	struct table table = standings_table(&self->standings);
	struct rect rect = draw_panel(panel, TONE_STRONG, "Teams");
	const char *words = summary(app, self);
	struct rect foot = take_bottom(&rect, wrapped_height(words, rect.w));

	draw_top_note(panel, "Teams", "by %s%s", standing_order_names[self->order],
		      self->reversed ? ", reversed" : "");
	draw_wrapped(&foot, TONE_STRONG, words);
	self->table.unfocused = self->is_opened;
	list_draw(&self->table, &table, rect, panel);
}

static void draw_chart(struct app *app, const struct teams_screen *self, struct rect rect)
{
	const struct budget *budget = &chosen(self)->budget;
	struct label top = format_su(budget->limit_msu.value);
	struct rect scale = take_left(&rect, draw_width(top.text) + 1);
	struct burn_down chart = burn_down_make(budget, &self->forecast, rect.w, &app->frame);

	if (!chart.width || rect.h < 2) {
		return;
	}
	struct pen pen = pen_at(take_bottom(&rect, 1), 0);

	pen_put(&pen, TONE_MUTED, burn_down_axis(&chart, &app->frame));
	for (int line = 0; line < rect.h; line++) {
		pen = pen_at(scale, rect.h - 1 - line);
		if (line == 0 || line == rect.h - 1) {
			pen_field(&pen, TONE_MUTED, line ? top.text : "0", scale.w - 1, true);
		}
		pen = pen_at(rect, rect.h - 1 - line);
		for (int column = 0; column < chart.width; column++) {
			enum tone tone;
			const char *cell = burn_down_cell(&chart, column, line, rect.h, &tone);

			pen_put(&pen, tone, cell);
		}
	}
}

static void draw_outlook(struct app *app, const struct teams_screen *self, struct rect *space)
{
	const struct budget *budget = &chosen(self)->budget;
	struct burn_down chart = burn_down_make(budget, &self->forecast, space->w, &app->frame);
	const char *title = arena_printf(&app->frame, "%s: %s", chosen(self)->team->name,
					 budget_headline(budget).text);
	const char *words = budget_is_unknown(budget)
				    ? words_join(&app->frame, self->standings.notes, " ")
				    : text_or(forecast_describe(&self->forecast, &app->frame), "");
	struct rect panel = take_top(space, chart.width ? min_int(MAX_CHART_LINES, space->h / 2 - 2)
							: wrapped_height(words, space->w - 4) + 2);
	struct rect rect = draw_panel(panel, TONE_STRONG, title);

	draw_wrapped(&rect, TONE_PLAIN, words);
	if (chart.width) {
		draw_bottom_note(panel, "what is left  %s", burn_down_legend(&chart).text);
		draw_chart(app, self, rect);
	}
}

/* While the cursor is on a member, only that member's jobs are listed. Else NULL. */
static const char *chosen_member(const struct teams_screen *self)
{
	const struct budget *budget = &chosen(self)->budget;
	size_t cursor = self->lists[TEAM_PANE_MEMBERS].cursor;

	return self->is_opened && self->pane == TEAM_PANE_MEMBERS && cursor < budget->member_count
		       ? budget->members[cursor].user
		       : NULL;
}

static struct table pane_table(struct app *app, const struct teams_screen *self,
			       enum team_pane pane)
{
	const struct ledger *ledger = &self->forecast.ledger;

	if (pane == TEAM_PANE_MEMBERS) {
		return members_table(&chosen(self)->budget);
	}
	return ledger_table(chosen_member(self)
				    ? ledger_of_user(ledger, chosen_member(self), &app->frame)
				    : ledger);
}

static void draw_pane(struct app *app, struct teams_screen *self, enum team_pane pane,
		      struct rect panel)
{
	bool has_focus = self->is_opened && pane == self->pane;
	struct table table = pane_table(app, self, pane);
	const char *jobs_title = chosen_member(self)
					 ? arena_printf(&app->frame, "Most expensive jobs of %s",
							chosen_member(self))
					 : "Most expensive jobs";
	struct rect rect = draw_panel(panel, has_focus ? TONE_ACCENT : TONE_STRONG,
				      pane == TEAM_PANE_MEMBERS ? "Members" : jobs_title);

	self->lists[pane].unfocused = !has_focus;
	list_draw(&self->lists[pane], &table, rect, panel);
	if (!table.row_count) {
		draw_empty(rect, TONE_MUTED, self->forecast.ledger.known ? "No jobs." : "Unknown",
			   NULL);
	}
}

static void draw_team(struct app *app, struct teams_screen *self, struct rect rect)
{
	int members_height = (int)min_size(chosen(self)->budget.member_count, 100) + 3;

	draw_outlook(app, self, &rect);
	members_height = min_int(members_height, (rect.h + 1) / 2);
	draw_pane(app, self, TEAM_PANE_MEMBERS,
		  rect.w >= WIDE_COLUMNS ? take_left(&rect, rect.w * 9 / 20)
					 : take_top(&rect, members_height));
	draw_pane(app, self, TEAM_PANE_JOBS, rect);
}

void teams_draw(struct app *app, struct teams_screen *self, struct rect rect, struct hints *hints)
{
	struct rect screen = rect;
	size_t count = self->standings.count;

	if (!count) {
		draw_empty(draw_panel(rect, TONE_STRONG, "Teams"), TONE_PLAIN,
			   "No team is set up here.",
			   keymap_fill(&app->frame,
				       "Press {add-team} to add one; 'berth team --import "
				       "FILE' makes a whole class from its roster."));
	} else if (shows_both()) {
		draw_table(app, self, take_top(&rect, min_int((int)count + 4, rect.h / 2)));
		draw_team(app, self, rect);
	} else {
		(self->is_opened ? draw_team : draw_table)(app, self, rect);
	}
	if (self->form.is_open) {
		team_form_draw(app, &self->form, screen, hints);
		return;
	}
	if (self->is_opened) {
		hints_add(hints, DO_BACK, "back");
		hints_add(hints, DO_RIGHT, self->pane == TEAM_PANE_JOBS ? "members" : "jobs");
	} else if (count) {
		hints_add(hints, DO_OPEN, "open");
		hints_add(hints, DO_SORT, "sort");
	}
	hints_add(hints, DO_ADD_TEAM, "add");
	hints_add_if(hints, count, DO_EDIT_TEAM, "edit");
	hints_add(hints, DO_WHOSE, "show mine");
}

static bool handle_team(struct app *app, struct teams_screen *self, const struct event *event)
{
	if (event->action == DO_BACK) {
		self->is_opened = false;
		return true;
	}
	if (event->action == DO_LEFT || event->action == DO_RIGHT) {
		self->pane = (self->pane + 1) % TEAM_PANE_COUNT;
		self->lists[TEAM_PANE_JOBS].cursor = 0;
		return true;
	}
	for (enum team_pane pane = 0; pane < TEAM_PANE_COUNT; pane++) {
		if (event->kind == EVENT_CLICK &&
		    rect_holds(self->lists[pane].rows, event->x, event->y)) {
			self->pane = pane;
		}
	}
	return list_handle(&self->lists[self->pane], pane_table(app, self, self->pane).row_count,
			   event) != LIST_IGNORED;
}

static bool handle_table(struct teams_screen *self, const struct event *event)
{
	if (event->action == DO_SORT || event->action == DO_REVERSE) {
		self->order = (self->order + (event->action == DO_SORT)) % STANDING_ORDER_COUNT;
		self->reversed = event->action == DO_REVERSE && !self->reversed;
		/* The point of an order is to see who comes first. */
		list_select_key(&self->table, NULL);
		self->table.cursor = 0;
		sort(self);
		return true;
	}
	enum list_result result = list_handle(&self->table, self->standings.count, event);

	if (result != LIST_IGNORED) {
		list_remember(&self->table, &self->standings, self->standings.count, team_key);
		self->is_opened = result == LIST_OPENED;
		self->lists[TEAM_PANE_JOBS].cursor = self->lists[TEAM_PANE_MEMBERS].cursor = 0;
		self->chosen_cache.valid = false;
	}
	return result != LIST_IGNORED;
}

bool teams_handle(struct app *app, struct teams_screen *self, const struct event *event)
{
	const char *saved;

	if (self->form.is_open) {
		bool is_taken = team_form_handle(app, &self->form, event, &saved);

		if (saved) {
			list_select_key(&self->table, saved);
		}
		return is_taken;
	}
	if (event->action == DO_ADD_TEAM ||
	    (event->action == DO_EDIT_TEAM && self->standings.count)) {
		team_form_open(app, &self->form,
			       event->action == DO_ADD_TEAM ? NULL : chosen(self)->team);
		return true;
	}
	if (event->kind == EVENT_CLICK && shows_both() &&
	    rect_holds(self->table.rows, event->x, event->y)) {
		self->is_opened = false;
	}
	return self->is_opened ? handle_team(app, self, event) : handle_table(self, event);
}

void teams_fini(struct teams_screen *self)
{
	list_fini(&self->table);
	list_fini(&self->lists[TEAM_PANE_JOBS]);
	list_fini(&self->lists[TEAM_PANE_MEMBERS]);
	team_form_fini(&self->form);
}
