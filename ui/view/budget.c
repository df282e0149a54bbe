/* Each of my budgets: what is left and for how long, who spent it, on what days and jobs. */
#include "advice/purchases.h"
#include "base/chart.h"
#include "base/date.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "ui/app.h"
#include "ui/view/gauges.h"
#include "ui/view/teams/teams.h"
#include "ui/widget/sheet.h"

#include <string.h>

/* A wide screen shows them all, and a narrow one the chart beside one of the others. */
enum budget_pane { PANE_MEMBERS, PANE_JOBS, PANE_NOTES, PANE_COUNT };

enum { MAX_CHART_LINES = 12, MAX_BUDGET_LINES = 4, WEEK_DAYS = 7 };

enum budget_side { SIDE_UNCHOSEN, SIDE_BUDGETS, SIDE_TEAMS };

struct budget_screen {
	enum budget_side side;
	struct teams_screen teams;
	bool in_pane;
	enum budget_pane pane;
	struct list chooser, lists[PANE_NOTES];
	int scroll;
	struct rect spots[PANE_COUNT]; /* as last drawn */

	struct view_cache cache;
	bool is_known;
	struct budget_list budgets;
	struct words keys;	  /* one for each; a team may have the name of an account */
	struct forecast forecast; /* of the chosen one */
	struct words notes;
};

static const char *const pane_names[PANE_COUNT] = {"members", "most expensive jobs", "notes"};

static const char *budget_key(const void *rows, size_t row)
{
	return ((const struct budget_screen *)rows)->keys.items[row];
}

static const struct budget *chosen(const struct budget_screen *self)
{
	return &self->budgets.items[self->chooser.cursor];
}

/* Someone who has several teams, and is in none, is there to watch them. */
static bool opens_on_teams(const struct app *app)
{
	const struct team_list *teams = &cluster_profile(app->cluster)->teams;

	for (size_t i = 0; i < teams->count; i++) {
		if (team_includes(&teams->items[i], cluster_facts(app->cluster).user->name)) {
			return false;
		}
	}
	return teams->count > 1;
}

static bool shows_teams(const struct app *app, const struct budget_screen *self)
{
	return self->side == SIDE_UNCHOSEN ? opens_on_teams(app) : self->side == SIDE_TEAMS;
}

static unsigned update(struct app *app, void *state)
{
	struct budget_screen *self = state;
	struct arena *arena = &self->cache.arena;

	if (shows_teams(app, self)) {
		return teams_update(app, &self->teams);
	}
	if (view_cache_renew(app, &self->cache, self + 1)) {
		self->is_known = budgets_read(app->cluster, arena, &self->budgets);
		for (size_t i = 0; i < self->budgets.count; i++) {
			const struct budget *budget = &self->budgets.items[i];

			words_printf(&self->keys, arena, "%d %s %s", (int)budget->kind,
				     budget_title(budget, arena),
				     text_or(budget->currency.resource, ""));
		}
		list_recall(&self->chooser, self, self->budgets.count, budget_key);
		if (self->budgets.count) {
			members_read(app->cluster, &self->budgets.items[self->chooser.cursor],
				     arena);
			self->forecast = purchases_forecast(app->cluster, chosen(self), arena);
			self->notes = budget_notes(app->cluster, chosen(self),
						   &self->forecast.ledger, arena);
		}
	}
	/* A forecast needs the nodes and the whole queue only now and then. */
	app->slow_sources = WANT(SOURCE_NODES) | WANT(SOURCE_ALL_JOBS);
	return budgets_sources(app->cluster) | (self->budgets.count ? WANT_FORECAST : 0);
}

/* Without members or jobs, the summary and its notes are all that there is to show. */
static bool has_panes(const struct budget_screen *self)
{
	return chosen(self)->member_count || self->forecast.ledger.known;
}

static void draw_summary(struct app *app, const struct budget_screen *self, struct rect *space)
{
	/* A figure that is missing has its reason beside it. */
	struct buf joined = {0};

	if (budget_is_unknown(chosen(self)) || !has_panes(self)) {
		buf_add(&joined, words_join(&app->frame, self->notes, " "));
	}
	buf_add_item(&joined, " ", forecast_describe(&self->forecast, &app->frame));
	buf_add_item(&joined, " ", purchases_describe(&self->forecast, &app->frame));
	const char *words = buf_finish(&joined, &app->frame);
	int lines = wrapped_height(words, space->w - 4);
	int height = has_panes(self) ? budget_gauge_lines(chosen(self)) + lines + 2 : space->h;
	struct rect rect = draw_panel(take_top(space, height), TONE_STRONG,
				      budget_title(chosen(self), &app->frame));
	struct pen legend = draw_budget_gauge(&rect, chosen(self));

	pen_put(&legend, TONE_MUTED, self->forecast.queued_msu > 0 ? "queued about " : "queued ");
	pen_put(&legend, TONE_PLAIN, format_su(self->forecast.queued_msu).text);
	draw_wrapped(&rect, TONE_PLAIN, words);
}

static void draw_chart(const struct ledger *ledger, struct rect panel)
{
	const char *title = ledger->only_mine ? "Your use by day" : "Use by day";
	struct rect rect = draw_panel(panel, TONE_STRONG, title);
	int64_t max_msu = ledger_busiest_day_msu(ledger);

	if (!ledger->known || max_msu <= 0) {
		draw_empty(rect, TONE_MUTED, ledger->known ? "Nothing in 30 days." : "Unknown",
			   NULL);
		return;
	}
	int days = min_int(CHARTED_DAYS, rect.w), width = max_int(1, rect.w / CHARTED_DAYS);

	rect = take_left(&rect, days * width);
	struct pen axis = pen_at(take_bottom(&rect, 1), 0);

	draw_top_note(panel, title, "up to %s", currency_format(ledger->currency, max_msu).text);
	pen_put_right(&axis, TONE_MUTED, "today");
	for (int day = 0, step = width > 1 ? WEEK_DAYS : days; day < days - 2; day += step) {
		axis.x = rect.x + day * width;
		pen_put(&axis, TONE_MUTED,
			date_format(date_midnight(ledger->now_s, day + 1 - days), ledger->now_s)
				.text);
	}
	for (int line = 0; line < rect.h; line++) {
		struct pen pen = pen_at(rect, rect.h - 1 - line);

		for (int day = CHARTED_DAYS - days; day < CHARTED_DAYS; day++) {
			bool is_blank = line == 0 && ledger->daily_msu[day] <= 0;

			pen_repeat(&pen, is_blank ? TONE_BORDER : TONE_ACCENT,
				   is_blank ? "_"
					    : chart_cell(ledger->daily_msu[day], max_msu, line,
							 rect.h),
				   max_int(1, width - 1));
			pen.x += width > 1;
		}
	}
}

static struct table pane_table(const struct budget_screen *self, enum budget_pane pane)
{
	return pane == PANE_MEMBERS ? members_table(chosen(self))
				    : ledger_table(&self->forecast.ledger);
}

static struct sheet notes_sheet(struct app *app, const struct budget_screen *self)
{
	struct sheet sheet = {.arena = &app->frame};

	sheet_add_each(&sheet, TONE_PLAIN, self->notes);
	return sheet;
}

static void draw_pane(struct app *app, struct budget_screen *self, enum budget_pane pane,
		      struct rect panel)
{
	enum tone tone = self->in_pane && pane == self->pane ? TONE_ACCENT : TONE_STRONG;

	self->spots[pane] = panel;
	if (pane == PANE_NOTES) {
		struct sheet sheet = notes_sheet(app, self);

		sheet_draw(&sheet, panel, tone, "Notes", &self->scroll);
		return;
	}
	struct table table = pane_table(self, pane);
	struct rect rect =
		draw_panel(panel, tone, pane == PANE_MEMBERS ? "Members" : "Most expensive jobs");

	self->lists[pane].unfocused = !self->in_pane || pane != self->pane;
	if (table.row_count) {
		list_draw(&self->lists[pane], &table, rect, panel);
	} else if (pane == PANE_MEMBERS && chosen(self)->kind != BUDGET_ACCOUNT &&
		   budget_is_schedulers(chosen(self))) {
		draw_empty(rect, TONE_MUTED,
			   chosen(self)->users.count ? "Only you." : "Not counted by user.", NULL);
	} else {
		draw_empty(rect, TONE_MUTED,
			   pane == PANE_JOBS && self->forecast.ledger.known ? "No recent jobs."
									    : "Unknown",
			   NULL);
	}
}

static void draw_panes(struct app *app, struct budget_screen *self, struct rect rect)
{
	memset(self->spots, 0, sizeof self->spots);
	if (rect.w >= WIDE_COLUMNS) {
		struct sheet notes = notes_sheet(app, self);

		draw_pane(app, self, PANE_NOTES,
			  take_bottom(&rect,
				      min_int(sheet_height(&notes, rect.w - 4) + 2, rect.h / 3)));
		draw_chart(&self->forecast.ledger,
			   take_top(&rect, min_int(MAX_CHART_LINES, rect.h / 2)));
		draw_pane(app, self, PANE_MEMBERS, take_left(&rect, rect.w * 2 / 5));
		draw_pane(app, self, PANE_JOBS, rect);
		return;
	}
	if (self->pane == PANE_MEMBERS && rect.w >= 2 * CHARTED_DAYS) {
		draw_chart(&self->forecast.ledger, take_right(&rect, CHARTED_DAYS + 4));
	}
	draw_pane(app, self, self->pane, rect);
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct budget_screen *self = state;
	struct table table = budgets_table(&self->budgets);

	if (shows_teams(app, self)) {
		teams_draw(app, &self->teams, rect, hints);
		return;
	}
	if (!self->is_known) {
		app_draw_missing(app, draw_panel(rect, TONE_STRONG, "Budget"), SOURCE_USAGE);
	} else if (!self->budgets.count) {
		draw_no_budget(app->cluster, draw_panel(rect, TONE_STRONG, "Budget"),
			       keymap_fill(&app->frame,
					   "To track a team's usage anyway, press {add-team}."));
	} else {
		if (self->budgets.count > 1) {
			struct rect panel =
				take_top(&rect, list_height(&table, rect.w - 4,
							    max_int(MAX_BUDGET_LINES, rect.h / 5)) +
							2);

			self->chooser.unfocused = self->in_pane;
			list_draw_panel(&self->chooser, &table, panel, "Budgets");
		}
		draw_summary(app, self, &rect);
	}
	if (self->budgets.count && has_panes(self)) {
		draw_panes(app, self, rect);
		hints_add(hints, DO_RIGHT, pane_names[(self->pane + 1) % PANE_COUNT]);
		hints_add(hints, self->in_pane ? DO_BACK : DO_OPEN,
			  self->in_pane ? "back" : "scroll");
	}
	hints_add(hints, DO_WHOSE, "teams");
	hints_add(hints, DO_NEW, "new job");
	hints_add(hints, DO_REFRESH, "refresh");
}

static bool handle_pane(struct budget_screen *self, const struct event *event)
{
	if (event->action == DO_BACK) {
		self->in_pane = false;
		return true;
	}
	return self->pane == PANE_NOTES
		       ? scroll_handle(&self->scroll, event)
		       : list_handle(&self->lists[self->pane],
				     pane_table(self, self->pane).row_count, event) != LIST_IGNORED;
}

static void take_click(struct budget_screen *self, const struct event *event)
{
	self->in_pane = false;
	for (enum budget_pane pane = 0; pane < PANE_COUNT; pane++) {
		if (rect_holds(self->spots[pane], event->x, event->y)) {
			self->pane = pane;
			self->in_pane = true;
		}
	}
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct budget_screen *self = state;

	if (event->action == DO_WHOSE && !self->teams.form.is_open) {
		self->side = shows_teams(app, self) ? SIDE_BUDGETS : SIDE_TEAMS;
		return true;
	}
	if (shows_teams(app, self) || event->action == DO_ADD_TEAM) {
		self->side = SIDE_TEAMS;
		return teams_handle(app, &self->teams, event);
	}
	if (!self->budgets.count) {
		return false;
	}
	if (event->action == DO_LEFT || event->action == DO_RIGHT) {
		self->pane = (self->pane + (event->action == DO_RIGHT ? 1 : PANE_COUNT - 1)) %
			     PANE_COUNT;
		/* Where all are in view, only the cursor can show which is meant. */
		self->in_pane = self->in_pane || draw_screen().w >= WIDE_COLUMNS;
		return true;
	}
	if (event->kind == EVENT_CLICK) {
		take_click(self, event);
	}
	if (self->in_pane) {
		return handle_pane(self, event);
	}
	enum list_result result = list_handle(&self->chooser, self->budgets.count, event);

	list_remember(&self->chooser, self, self->budgets.count, budget_key);
	self->in_pane = result == LIST_OPENED;
	if (result == LIST_MOVED) {
		self->lists[PANE_MEMBERS].cursor = self->lists[PANE_JOBS].cursor = 0;
		self->cache.valid = false;
	}
	return result != LIST_IGNORED;
}

static bool typing(const void *state)
{
	return ((const struct budget_screen *)state)->teams.form.is_open;
}

static void fini(struct app *app, void *state)
{
	struct budget_screen *self = state;

	(void)app;
	teams_fini(&self->teams);
	list_fini(&self->chooser);
	list_fini(&self->lists[PANE_MEMBERS]);
	list_fini(&self->lists[PANE_JOBS]);
}

const struct view budget_view = {
	.title = "Budget",
	.help = "A budget belongs to an account, a QOS or a team. Spent is what has been used. "
		"Reserved is what running jobs may still use, and comes back if they end early. "
		"Queued is what waiting jobs would cost; it and the day on which the budget runs "
		"out are estimates. So is what was wasted: the share of the cost that went to "
		"unused GPUs, CPUs and memory. A + marks storage that is known only in part.\n \n"
		"{left}, {right}\tshow members and daily use, the most expensive jobs, or notes\n"
		"{open}\tscroll through them; {back} goes back\n"
		"{whose}\tyour budgets, or the table of all teams\n"
		"{sort}, {reverse}\tsort the teams by the next column; reverse\n"
		"{add-team}, {edit-team}\tadd a team; edit the chosen one",
	.state_size = sizeof(struct budget_screen),
	.update = update,
	.draw = draw,
	.handle = handle,
	.typing = typing,
	.fini = fini,
};
