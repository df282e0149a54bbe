/* Each of my accounts: the limit, spent, reserved, left, and each member's share. */
#include "cluster/budgets.h"
#include "ui/app.h"
#include "ui/view/gauges.h"
#include "ui/widget/list.h"

struct budget_screen {
	struct memo memo;
	struct budget_list budgets;
	bool is_known, in_members;
	struct list accounts, members;
};

static const char *account_key(const void *rows, size_t row)
{
	return ((const struct budget_list *)rows)->items[row].name;
}

static unsigned update(struct app *app, void *state)
{
	struct budget_screen *self = state;

	if (memo_renew(&self->memo, app->cluster)) {
		self->is_known = budgets_read(app->cluster, &self->memo.arena, &self->budgets);
		list_recall(&self->accounts, &self->budgets, self->budgets.count, account_key);
	}
	return budgets_sources(app->cluster);
}

static void draw_account(struct app *app, struct budget_screen *self, struct rect panel)
{
	const struct budget *budget = &self->budgets.items[self->accounts.cursor];
	const char *notes = words_join(
		&app->frame, budget_notes(app->cluster, budget, &(struct ledger){0}, &app->frame),
		" ");
	struct rect rect = draw_panel(panel, TONE_STRONG, budget->name), nowhere = {.w = rect.w};
	struct table table = members_table(budget);

	draw_budget_gauge(&rect, budget);
	take_top(&rect, 1);

	struct rect foot =
		take_bottom(&rect, min_int(draw_wrapped(&nowhere, TONE_MUTED, notes), rect.h / 2));

	draw_wrapped(&foot, TONE_MUTED, notes);
	self->members.unfocused = !self->in_members;
	list_draw(&self->members, &table, rect, &panel);
}

static void draw(struct app *app, void *state, struct rect rect, struct hints *hints)
{
	struct budget_screen *self = state;
	struct table table = budgets_table(&self->budgets);

	if (!self->is_known) {
		app_draw_missing(app, draw_panel(rect, TONE_STRONG, "Accounts"), SOURCE_USAGE);
	} else if (!self->budgets.count) {
		draw_empty(draw_panel(rect, TONE_STRONG, "Accounts"), TONE_PLAIN,
			   "There is no budget to show.",
			   "The scheduler holds no account for you. Many sites keep none; 'berth "
			   "doctor' tells whether this one does.");
	} else {
		struct rect panel =
			take_top(&rect, list_height(&table, rect.w - 4, rect.h / 3) + 2);

		self->accounts.unfocused = self->in_members;
		list_draw(&self->accounts, &table, draw_panel(panel, TONE_STRONG, "Accounts"),
			  &panel);
		draw_account(app, self, rect);
		hint(hints, self->in_members ? DO_BACK : DO_OPEN,
		     self->in_members ? "accounts" : "members");
	}
	hint(hints, DO_NEW, "new job");
	hint(hints, DO_REFRESH, "refresh");
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct budget_screen *self = state;

	(void)app;
	if (!self->budgets.count) {
		return false;
	}
	if (event->kind == EVENT_CLICK) {
		self->in_members = rect_holds(self->members.rows, event->x, event->y);
	}
	if (self->in_members) {
		self->in_members = event->action != DO_BACK;
		return list_handle(&self->members,
				   self->budgets.items[self->accounts.cursor].member_count,
				   event) != LIST_IGNORED;
	}
	enum list_result result = list_handle(&self->accounts, self->budgets.count, event);

	list_remember(&self->accounts, &self->budgets, self->budgets.count, account_key);
	self->in_members = result == LIST_OPENED;
	self->members.cursor = 0;
	return result != LIST_IGNORED;
}

static void fini(struct app *app, void *state)
{
	struct budget_screen *self = state;

	(void)app;
	arena_fini(&self->memo.arena);
	list_fini(&self->accounts);
	list_fini(&self->members);
}

const struct view budget_view = {
	.title = "Budget",
	.help = "Service units (SU) are what jobs are charged in. Spent is what has been used; "
		"reserved is what running jobs "
		"may still use, and comes back if they end early. These are the figures that the "
		"scheduler enforces, "
		"which it brings up to date every few minutes.\n \n"
		"Enter\tscroll through the members; Esc goes back",
	.state_size = sizeof(struct budget_screen),
	.update = update,
	.draw = draw,
	.handle = handle,
	.fini = fini,
};
