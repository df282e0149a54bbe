/* The lists that change the draft: its fixes, and the places where it could run. */
#include "advice/wording.h"
#include "base/text.h"
#include "ui/view/compose/composer.h"

#include <ctype.h>

enum { CHOOSER_WIDTH = 110 };

static void fill_verdict(const struct check_result *result, struct cell *cell)
{
	const struct finding *chief = result->finding_count ? &result->findings[0] : NULL;
	bool flawed = chief && chief->severity > SEVERITY_NOTE;

	cell->tone = result->verdict == VERDICT_RUNS && result->start != START_FITS_NOW
			     ? TONE_WARNING
			     : check_result_tone(result);
	if (result->verdict == VERDICT_RUNS && result->start == START_FITS_NOW) {
		buf_add(&cell->text, "fits now");
	} else if (result->verdict == VERDICT_RUNS) {
		buf_add(&cell->text, result->start == START_WAITS ? "would wait" : "runs");
	} else {
		buf_add(&cell->text, result->verdict == VERDICT_UNKNOWN ? "unknown" : "no");
	}
	if (flawed && chief->brief) {
		buf_printf(&cell->text, "%s %s", result->verdict == VERDICT_RUNS ? ";" : ":",
			   chief->brief);
	}
}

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
		fill_verdict(&fix->review.result, cell);
	} else {
		buf_add(&cell->text, column == FIX_SUMMARY
					     ? fix->summary
					     : cost_format(fix->review.result.cost).text);
	}
}

enum { PLACE_QUEUE, PLACE_GPU, PLACE_ACCOUNT, PLACE_QOS, PLACE_COST, PLACE_VERDICT };

static const struct column place_columns[] = {
	{NULL, .optional = true, .min_width = 12},
	{"GPU", .min_width = 12, .optional = true},
	{"ACCOUNT", .min_width = 8, .spare = 2, .optional = true},
	{"QOS", .min_width = 9, .spare = 1, .optional = true},
	{"COST", .right = true},
	{"WOULD IT RUN?", .min_width = 16, .wraps = true},
};

static void fill_place(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct run_option *option = &((const struct composer *)context)->options.items[row];
	const struct check_result *result = &option->result;
	const char *const names[] = {option->request.queue ? option->request.queue : result->queue,
				     option->request.gpus.type, result->account, result->qos};

	if (column == PLACE_VERDICT) {
		fill_verdict(result, cell);
	} else if (column == PLACE_COST) {
		buf_add(&cell->text, result->cost.known ? cost_format(result->cost).text : "?");
	} else {
		buf_add(&cell->text, text_or(names[column], ""));
	}
}

static struct column *make_place_columns(const struct checker *checker)
{
	struct column *columns = arena_copy(checker->arena, place_columns, sizeof place_columns);
	char *title = arena_strdup(checker->arena, checker->adapter->queue_word);

	for (char *c = title; *c; c++) {
		*c = (char)toupper((unsigned char)*c);
	}
	columns[PLACE_QUEUE].title = title;
	return columns;
}

static struct table places_to_run(const struct composer *self)
{
	return (struct table){self->place_columns, COUNT_OF(place_columns), self->options.count,
			      fill_place, self};
}

void places_draw(const struct composer *self, struct rect panel)
{
	struct table table = places_to_run(self);
	struct list list = {.unfocused = true};

	list_draw(&list, &table, draw_panel(panel, TONE_STRONG, "Where it could run"), &panel);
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
	for (size_t i = 0; self->phase == PHASE_WHERE && i < self->options.count; i++) {
		const struct request *request = &self->options.items[i].request;

		words_printf(&keys, arena, "%s/%s", text_or(request->queue, ""),
			     text_or(request->gpus.type, ""));
	}
	return keys;
}

void chooser_recall(struct composer *self)
{
	self->place_columns = make_place_columns(&self->checker);
	self->row_keys = row_keys(self);
	list_recall(&self->list, &self->row_keys, self->row_keys.count, word_key);
	list_remember(&self->list, &self->row_keys, self->row_keys.count, word_key);
}

void chooser_draw(struct composer *self, struct rect rect)
{
	struct table fixes = {fix_columns, COUNT_OF(fix_columns), self->fixes.count, fill_fix,
			      self};
	struct table places = places_to_run(self);
	bool of_fixes = self->phase == PHASE_FIXES;

	list_draw_dialog(&self->list, of_fixes ? &fixes : &places, rect, CHOOSER_WIDTH,
			 of_fixes ? "Fixes, each checked and priced" : "Where should I run this?");
}

static void choose(struct composer *self)
{
	size_t at = self->list.cursor;

	if (self->phase == PHASE_FIXES) {
		draft_apply_fix(&self->checker, &self->draft, &self->fixes.items[at]);
	} else {
		draft_apply_request(&self->checker, &self->draft, &self->options.items[at].request);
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
	} else if (event->action == DO_BACK) {
		composer_go(self, PHASE_EDITING);
	} else {
		return result != LIST_IGNORED;
	}
	return true;
}
