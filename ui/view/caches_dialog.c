#include "ui/view/caches_dialog.h"

#include "ui/widget/sheet.h"

void caches_dialog_open(struct caches_dialog *self, struct app *app, const char *root)
{
	caches_move_start(&self->move, app->cluster, root, false);
	self->phase = CACHES_WORKING;
}

void caches_dialog_close(struct caches_dialog *self)
{
	task_fini(&self->move.task);
	arena_fini(&self->arena);
	*self = (struct caches_dialog){0};
}

bool caches_dialog_tick(struct caches_dialog *self, struct app *app)
{
	if (self->phase != CACHES_WORKING || !task_has_ended(&self->move.task)) {
		return false;
	}
	self->failed = !caches_move_report(&self->move, &self->report, &self->arena, &self->error);
	self->phase = !self->failed && self->report.steps.count ? CACHES_ASKING : CACHES_TELLING;
	self->scroll = 0;
	if (self->move.is_moving && app_shown(app) != TAB_STORAGE) {
		app_notify(app, self->failed ? TONE_BAD : TONE_GOOD,
			   self->failed ? "Moving the caches failed: press 6."
					: "The caches were moved.");
	}
	return self->move.is_moving;
}

static void add_plan(struct sheet *sheet, const struct caches_report *report)
{
	/* The warnings come first, since the steps may not fit. */
	for (size_t i = report->notes.count; i-- > 0;) {
		sheet_add_text(sheet, TONE_WARNING, report->notes.items[i]);
	}
	sheet_add_text(sheet, TONE_PLAIN, "");
	for (size_t i = 0; i < report->steps.count; i++) {
		struct words lines = words_split(sheet->arena, report->steps.items[i], "\n");

		for (size_t j = 0; j < lines.count; j++) {
			sheet_add(sheet, NULL, j ? TONE_MUTED : TONE_PLAIN, "%s%s", j ? "" : "- ",
				  lines.items[j]);
		}
	}
}

static void add_result(struct sheet *sheet, const struct caches_dialog *self)
{
	if (self->failed) {
		sheet_add(sheet, NULL, TONE_BAD, "berth caches: %s.", self->error.text);
		return;
	}
	sheet_add_text(sheet, TONE_GOOD,
		       self->move.is_moving ? "Done. It applies in each new shell; 'berth caches "
					      "--undo' puts everything back."
					    : "Everything is already set up.");
	sheet_add_each(sheet, TONE_WARNING, self->report.notes);
}

void caches_dialog_draw(struct caches_dialog *self, struct app *app, struct rect screen,
			struct hints *hints)
{
	struct sheet sheet = {.arena = &app->frame};
	bool is_moving = self->phase == CACHES_WORKING && self->move.is_moving;

	if (self->phase == CACHES_ASKING) {
		add_plan(&sheet, &self->report);
		hints_add(hints, DO_YES, "move them");
	} else if (self->phase == CACHES_TELLING) {
		add_result(&sheet, self);
	} else if (is_moving) {
		sheet_add(&sheet, NULL, TONE_PLAIN,
			  "Moving%s If you stop or quit, nothing is lost, and a second try does "
			  "the rest.",
			  glyph(GLYPH_ELLIPSIS));
	} else {
		sheet_add(&sheet, NULL, TONE_PLAIN, "Looking at the caches%s",
			  glyph(GLYPH_ELLIPSIS));
	}
	sheet_draw_dialog(&sheet, screen, self->failed ? TONE_BAD : TONE_ACCENT,
			  self->phase == CACHES_ASKING ? "Move the caches out of home?" : "Caches",
			  &self->scroll);
	if (is_moving) {
		hints_add(hints, DO_BACK, "stop");
	} else {
		hints_add(hints, DO_BACK, self->phase == CACHES_TELLING ? "close" : "cancel");
	}
}

bool caches_dialog_handle(struct caches_dialog *self, struct app *app, const struct event *event)
{
	if (event->action == DO_BACK) {
		caches_dialog_close(self);
	} else if (event->action == DO_YES && self->phase == CACHES_ASKING) {
		caches_move_start(&self->move, app->cluster, self->report.root, true);
		self->phase = CACHES_WORKING;
	} else {
		return scroll_handle(&self->scroll, event);
	}
	return true;
}
