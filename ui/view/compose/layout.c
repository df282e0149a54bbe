/* Where the composer's panels go, and its key hints. */
#include "ui/view/compose/composer.h"

enum {
	MIN_SPLIT_COLUMNS = 70,
	FORM_WIDTH = 42,
	WIDE_FORM_WIDTH = 64,
	VERDICT_LINES = 4,
	WIDE_VERDICT_LINES = 10,
	WHOLE_FORM_LINES = 23
};

static void add_review_hints(const struct composer *self, struct hints *hints)
{
	bool cannot_run = check_result_cannot_run(&self->made.review.result);

	hints_add_if(hints, cannot_run && self->fixes.count, DO_FIXES, "fixes");
	if (check_result_blocks(&self->made.review.result)) {
		hints_add(hints, DO_FORCE, "submit anyway");
	} else {
		hints_add(hints, DO_OPEN, self->draft.interactive ? "start it" : "submit");
	}
	hints_add(hints, DO_SAVE, "save");
	hints_add(hints, DO_BACK, "edit");
}

static void add_form_hints(const struct composer *self, struct hints *hints)
{
	bool editing = self->phase == PHASE_EDITING;

	if (form_has_completion(self)) {
		hints_add(hints, DO_NEXT, "complete");
	} else {
		hints_add(hints, editing ? DO_NEXT : DO_OPEN, editing ? "next" : "edit");
	}
	hints_add(hints, editing ? DO_OPEN : DO_NEW, editing ? "review" : "new job");
	hints_add_if(hints, self->fixes.count, DO_FIXES, "fixes");
	hints_add(hints, DO_WHERE, "where");
	hints_add(hints, DO_SAVE, "save");
	hints_add_if(hints, editing, DO_BACK, "leave");
	hints_add(hints, DO_EDITOR, "editor");
	hints_add(hints, DO_OPEN_FILE, "open");
	hints_add(hints, DO_TEMPLATE, "save as template");
}

static void add_hints(const struct composer *self, struct hints *hints)
{
	switch (self->phase) {
	case PHASE_RESTING:
	case PHASE_EDITING:
		add_form_hints(self, hints);
		break;
	case PHASE_REVIEW:
		add_review_hints(self, hints);
		break;
	case PHASE_PICKING:
		hints_add(hints, DO_OPEN, "choose");
		hints_add(hints, DO_OPEN_FILE, "open a script");
		hints_add_if(hints, kinds_chosen(self) && kinds_chosen(self)->type != KIND_TEMPLATE,
			     DO_DELETE, "discard");
		break;
	case PHASE_CONFIRMING:
		hints_add(hints, DO_YES, "overwrite");
		hints_add(hints, DO_BACK, "another name");
		break;
	case PHASE_WAITING:
		hints_add(hints, DO_BACK, "cancel");
		hints_add(hints, DO_QUIT, NULL);
		break;
	case PHASE_TELLING:
		hints_add(hints, DO_BACK, "close");
		break;
	case PHASE_SENDING:
		break;
	default:
		hints_add(hints, DO_OPEN, self->phase == PHASE_ASKING ? "done" : "use this");
		hints_add(hints, DO_BACK, "cancel");
	}
}

static void draw_message(struct app *app, const struct composer *self, struct rect rect)
{
	struct sheet sheet = {.arena = &app->frame};
	bool sending = self->phase == PHASE_SENDING;

	sheet_add_text(&sheet, TONE_PLAIN,
		       sending ? "Waiting for the scheduler to answer." : buf_text(&self->message));
	sheet_draw_dialog(&sheet, rect, sending ? TONE_ACCENT : TONE_WARNING,
			  sending ? "Submitting" : "Submission", NULL);
}

/* It grows only while no one types, so that the form holds still. */
static void draw_verdict(struct app *app, struct composer *self, struct rect *rect)
{
	const char *title;
	enum tone tone;
	struct sheet verdict = verdict_sheet(app, self, &title, &tone);
	int lines = rect->h > 30 && !composer_is_picking(self) ? WIDE_VERDICT_LINES : VERDICT_LINES;
	struct rect panel;

	if (self->phase == PHASE_REVIEW || self->phase == PHASE_RESTING) {
		lines = max_int(lines, sheet_height(&verdict, rect->w - 4));
	}
	if (self->is_large && self->places.options.count > 1 && self->phase != PHASE_REVIEW) {
		panel = take_bottom(rect, max_int(lines + 2, rect->h - WHOLE_FORM_LINES));
		place_rows_draw(&self->places, take_right(&panel, panel.w - WIDE_FORM_WIDTH),
				&app->frame);
	} else {
		panel = take_bottom(rect, min_int(lines + 2, rect->h / 2));
	}
	sheet_draw(&verdict, panel, tone, title, NULL);
}

static int form_width(const struct composer *self, int room)
{
	if (self->phase == PHASE_REVIEW) {
		return 0;
	}
	if (room < MIN_SPLIT_COLUMNS) {
		return room;
	}
	return room >= WIDE_COLUMNS ? WIDE_FORM_WIDTH : max_int(FORM_WIDTH, room / 2);
}

void composer_draw(struct app *app, void *state, struct rect screen, struct hints *hints)
{
	struct composer *self = state;
	struct rect rect = screen;

	self->is_drawn = true;
	app->has_work = self->suggestions_wait;
	if (!composer_is_picking(self) && self->phase != PHASE_REVIEW &&
	    self->phase != PHASE_RESTING) {
		struct pen pen = pen_at(take_bottom(&rect, 1), 0);

		pen_printf(&pen, TONE_MUTED, " %s", draft_spec(&self->draft, self->focus).help);
	}
	draw_verdict(app, self, &rect);

	struct rect first =
		composer_is_picking(self) && self->is_large
			? take_top(&rect, min_int((int)self->kind_count + 2, rect.h / 2))
			: take_left(&rect, form_width(self, rect.w));

	script_draw(app, self, rect);
	if (composer_is_picking(self)) {
		kinds_draw(self, first);
	} else if (self->phase != PHASE_REVIEW) {
		form_draw(app, self, first);
	}
	if (self->phase == PHASE_FIXES || self->phase == PHASE_WHERE) {
		chooser_draw(app, self, screen);
	} else if (composer_has_question(self)) {
		files_draw(app, self, screen);
	} else if (self->phase == PHASE_SENDING || self->phase == PHASE_TELLING) {
		draw_message(app, self, screen);
	}
	add_hints(self, hints);
}
