/* The three lists to choose from: the kind of work, a fix, and a place to run. */
#include "base/text.h"
#include "cluster/wording.h"
#include "ui/view/compose/composer.h"

enum { CHOOSER_WIDTH = 110 };

enum { KIND_TITLE, KIND_ABOUT };

static const struct column kind_columns[] = {
	{"", .narrowest = 24},
	{"", .narrowest = 60, .spare = 1},
};

static void fill_kind(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct composer *self = context;

	if (row >= self->has_draft) {
		const struct draft *draft = &self->offered[row - self->has_draft]->draft;

		buf_add(&cell->text,
			buf_text(column == KIND_TITLE ? &draft->title : &draft->about));
		cell->tone = column == KIND_TITLE ? TONE_PLAIN : TONE_MUTED;
	} else if (column == KIND_TITLE) {
		buf_printf(&cell->text, "Go on with your draft, %s",
			   text_or(draft_get(&self->draft, BOX_NAME), "unnamed"));
		cell->tone = TONE_ACCENT;
	}
}

static void fill_outlook(const struct judgement *judgement, struct cell *cell)
{
	const struct finding *chief = judgement->finding_count ? &judgement->findings[0] : NULL;
	bool flawed = chief && chief->severity > SEVERITY_NOTE;

	cell->tone = judgement->verdict == VERDICT_RUNS && judgement->start != START_FITS_NOW
			     ? TONE_WARNING
			     : judgement_tone(judgement);
	if (judgement->verdict == VERDICT_RUNS) {
		buf_add(&cell->text, judgement->start == START_FITS_NOW ? "fits now"
				     : judgement->start == START_WAITS	? "would wait"
									: "runs");
	} else {
		buf_add(&cell->text, judgement->verdict == VERDICT_UNKNOWN ? "unknown" : "no");
	}
	if (flawed && chief->brief) {
		buf_printf(&cell->text, "%s %s", judgement->verdict == VERDICT_RUNS ? ";" : ":",
			   chief->brief);
	}
}

enum { FIX_SUMMARY, FIX_COST, FIX_OUTLOOK };

static const struct column fix_columns[] = {
	{"CHANGE", .narrowest = 24, .wraps = true},
	{"COST", .right = true},
	{"THEN", .narrowest = 12, .wraps = true},
};

static void fill_fix(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct fix *fix = &((const struct composer *)context)->fixes.items[row];

	if (column == FIX_OUTLOOK) {
		fill_outlook(&fix->review.judgement, cell);
	} else {
		buf_add(&cell->text, column == FIX_SUMMARY
					     ? fix->summary
					     : cost_format(fix->review.judgement.cost).text);
	}
}

enum { PLACE_QUEUE, PLACE_GPU, PLACE_ACCOUNT, PLACE_QOS, PLACE_COST, PLACE_OUTLOOK };

static const struct column place_columns[] = {
	{"QUEUE", .optional = true, .narrowest = 12},
	{"GPU", .narrowest = 12, .optional = true},
	{"ACCOUNT", .narrowest = 8, .spare = 2, .optional = true},
	{"QOS", .narrowest = 9, .spare = 1, .optional = true},
	{"COST", .right = true},
	{"WOULD IT RUN?", .narrowest = 16, .wraps = true},
};

static void fill_place(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct option *option = &((const struct composer *)context)->options.items[row];
	const struct judgement *judgement = &option->judgement;
	const char *const names[] = {option->request.queue ? option->request.queue
							   : judgement->queue,
				     option->request.gpus.type, judgement->account, judgement->qos};

	if (column == PLACE_OUTLOOK) {
		fill_outlook(judgement, cell);
	} else if (column == PLACE_COST) {
		buf_add(&cell->text,
			judgement->cost.known ? cost_format(judgement->cost).text : "?");
	} else {
		buf_add(&cell->text, text_or(names[column], ""));
	}
}

static struct table places_to_run(const struct composer *self)
{
	return (struct table){place_columns, COUNT_OF(place_columns), self->options.count,
			      fill_place, self};
}

void places_draw(const struct composer *self, struct rect panel)
{
	struct table table = places_to_run(self);
	struct list list = {.unfocused = true};

	list_draw(&list, &table, draw_panel(panel, TONE_STRONG, "Where it could run"), &panel);
}

static struct table chooser_table(const struct composer *self)
{
	if (self->phase == PHASE_FIXES) {
		return (struct table){fix_columns, COUNT_OF(fix_columns), self->fixes.count,
				      fill_fix, self};
	}
	if (self->phase == PHASE_WHERE) {
		return places_to_run(self);
	}
	return (struct table){kind_columns, COUNT_OF(kind_columns),
			      self->has_draft + self->offered_count, fill_kind, self};
}

void chooser_draw(struct composer *self, struct rect rect)
{
	struct table table = chooser_table(self);

	if (self->phase == PHASE_FIXES || self->phase == PHASE_WHERE) {
		list_draw_dialog(&self->list, &table, rect, CHOOSER_WIDTH,
				 self->phase == PHASE_FIXES ? "Fixes, each checked and priced"
							    : "Where should I run this?");
	} else {
		list_draw(&self->list, &table, draw_panel(rect, TONE_STRONG, "What kind of work?"),
			  &rect);
	}
}

static void choose(struct composer *self)
{
	size_t at = self->list.cursor;

	if (self->phase == PHASE_PICKING) {
		if (!self->has_draft || at > 0) {
			draft_copy(&self->draft, &self->preview);
			self->unsaved = false;
		}
		composer_adopt(self);
		return;
	}
	if (self->phase == PHASE_FIXES) {
		draft_apply_fix(&self->advisor, &self->draft, &self->fixes.items[at]);
	} else {
		draft_apply_option(&self->advisor, &self->draft, &self->options.items[at]);
	}
	composer_changed(self);
	composer_focus(self, self->focus);
	composer_go(self, PHASE_EDITING);
}

bool chooser_handle(struct app *app, struct composer *self, const struct event *event)
{
	size_t before = self->list.cursor;
	enum list_result result = list_handle(&self->list, chooser_table(self).row_count, event);
	bool picking = self->phase == PHASE_PICKING;

	if (result == LIST_OPENED) {
		choose(self);
	} else if (event->action == DO_BACK && self->has_draft) {
		composer_go(self, picking ? PHASE_RESTING : PHASE_EDITING);
	} else if (event->action == DO_BACK) {
		app->tab = TAB_OVERVIEW;
	} else if (event->action == DO_OPEN_FILE && picking) {
		files_ask(self, ASK_OPEN);
	} else {
		self->memo.valid = self->memo.valid && !(picking && self->list.cursor != before);
		return result != LIST_IGNORED;
	}
	return true;
}
