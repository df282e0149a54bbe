/* The lists that change the draft: its fixes, and the places where it could run. */
#include "ui/view/compose/composer.h"

enum { CHOOSER_WIDTH = 110 };

enum { FIX_SUMMARY, FIX_COST, FIX_VERDICT };

static const struct column fix_columns[] = {
	{"CHANGE", .min_width = 24, .wraps = true},
	{"COST", .right = true},
	{"THEN", .min_width = 12, .wraps = true},
};

static void fill_fix(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct fix *fix = &((const struct composer *)context)->fixes.items[row];

	if (column == FIX_VERDICT) {
		verdict_fill_cell(&fix->review.result, cell);
	} else {
		buf_add(&cell->text, column == FIX_SUMMARY
					     ? fix->summary
					     : cost_format(fix->review.result.cost).text);
	}
}

static const char *word_key(const void *words, size_t row)
{
	return ((const struct words *)words)->items[row];
}

/* A poll can rank the rows differently. */
static struct words row_keys(struct composer *self)
{
	struct arena *arena = &self->cache.arena;
	struct words keys = {0};

	for (size_t i = 0; self->phase == PHASE_FIXES && i < self->fixes.count; i++) {
		words_add(&keys, arena, self->fixes.items[i].summary);
	}
	return self->phase == PHASE_WHERE ? place_rows_keys(&self->places, arena) : keys;
}

void chooser_recall(struct composer *self)
{
	self->row_keys = row_keys(self);
	list_recall(&self->list, &self->row_keys, self->row_keys.count, word_key);
	list_remember(&self->list, &self->row_keys, self->row_keys.count, word_key);
}

void chooser_draw(struct app *app, struct composer *self, struct rect rect)
{
	struct table fixes = {fix_columns, COUNT_OF(fix_columns), self->fixes.count, fill_fix,
			      self};

	if (self->phase == PHASE_WHERE) {
		place_rows_draw_dialog(&self->places, &self->list, rect, &app->frame);
	} else {
		list_draw_dialog(&self->list, &fixes, rect, CHOOSER_WIDTH,
				 "Fixes, each checked and priced");
	}
}

static void choose(struct composer *self)
{
	size_t at = self->list.cursor;

	if (self->phase == PHASE_FIXES) {
		draft_apply_fix(&self->checker, &self->draft, &self->fixes.items[at]);
	} else {
		draft_apply_request(&self->checker, &self->draft,
				    &self->places.options.items[at].run.request);
	}
	composer_changed(self);
	composer_focus(self, self->focus);
	composer_go(self, PHASE_EDITING);
}

bool chooser_handle(struct composer *self, const struct event *event)
{
	enum list_result result = list_handle(&self->list, self->row_keys.count, event);

	list_remember(&self->list, &self->row_keys, self->row_keys.count, word_key);
	if (result == LIST_OPENED) {
		choose(self);
	} else if (event->action == DO_FOLD && self->phase == PHASE_WHERE) {
		self->shows_all_places = !self->shows_all_places;
		self->cache.valid = false;
	} else if (event->action == DO_BACK) {
		composer_go(self, PHASE_EDITING);
	} else {
		return result != LIST_IGNORED;
	}
	return true;
}
