/* The fields. */
#include "base/text.h"
#include "ui/view/compose/composer.h"

#include <string.h>

enum { LABEL_WIDTH = 10, VALUE_WIDTH = 12 };

/* What berth, or the scheduler, does with a field that is left empty. */
static const char *placeholder(struct app *app, const struct composer *self, enum field field)
{
	const struct check_result *result = &self->made.review.result;
	const char *const picks[FIELD_COUNT] = {[FIELD_QUEUE] = result->queue,
						[FIELD_ACCOUNT] = result->account,
						[FIELD_QOS] = result->qos,
						[FIELD_GPU_TYPE] = self->made.request.gpus.type};

	if (picks[field]) {
		return arena_printf(&app->frame, "(%s)", picks[field]);
	}
	if (field == FIELD_ARRAY && self->made.sweep.row_count) {
		return arena_printf(&app->frame, "(1-%zu)", self->made.sweep.row_count);
	}
	if (field == FIELD_COMMAND) {
		return self->draft.interactive ? "(a shell)" : "(type it here)";
	}
	return field_spec(field)->type == TYPE_FLAG ? "no" : "";
}

static const struct finding *finding_for(const struct composer *self, enum field field)
{
	const struct check_result *result = &self->made.review.result;

	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->field == field && finding->severity > SEVERITY_NOTE) {
			return finding;
		}
	}
	return NULL;
}

static const char *last_word(const struct composer *self)
{
	const char *text = draft_get(&self->draft, self->focus), *word = text + strlen(text);
	const char *starts = self->focus == FIELD_COMMAND ? "{" : " ,&|";

	while (word > text && !strchr(starts, word[-1])) {
		word--;
	}
	return word - (word > text && word[-1] == '{');
}

/* The rest of the first choice that goes on from the word being typed; NULL after a whole name. */
static const char *completion(const struct composer *self)
{
	const char *text = draft_get(&self->draft, self->focus), *word = last_word(self);

	if (!*word || self->line.replace || self->line.cursor < strlen(text) ||
	    field_spec(self->focus)->type == TYPE_FLAG || words_contain(self->choices, word)) {
		return NULL;
	}
	for (size_t i = 0; i < self->choices.count; i++) {
		const char *rest = text_after(self->choices.items[i], word);

		if (rest && *rest) {
			return rest;
		}
	}
	return NULL;
}

static bool steps_through_choices(enum field field)
{
	return field_spec(field)->type == TYPE_NAME || field_spec(field)->type == TYPE_FLAG;
}

/* It starts at COLUMN, or sooner where it would be cut. */
static void draw_remark(struct app *app, const struct composer *self, enum field field,
			struct pen *pen, int column)
{
	const struct finding *finding = self->made.faults[field] ? NULL : finding_for(self, field);
	const char *remark = text_or(self->suggestions.hints[field], "");
	enum tone tone = TONE_MUTED;

	if (finding || self->made.faults[field]) {
		remark = arena_printf(&app->frame, "! %s",
				      text_or(finding ? finding->brief : NULL, "see below"));
		tone = finding && finding->severity == SEVERITY_WARNING ? TONE_WARNING : TONE_BAD;
	}
	pen->x = max_int(pen->x + 1, min_int(column, pen->right - draw_width(remark)));
	pen_put(pen, tone, remark);
	if (pen->chosen && steps_through_choices(field) && self->choices.count) {
		pen_put_right(pen, TONE_ACCENT, "%s", glyph(GLYPH_ARROWS));
	}
}

static void draw_field(struct app *app, const struct composer *self, enum field field,
		       struct pen pen)
{
	const struct buf *text = &self->draft.values[field];
	bool focused = field == self->focus && self->phase == PHASE_EDITING;
	int start = pen.x + LABEL_WIDTH;

	line_draw_field(focused ? &self->line : NULL, text, &pen,
			draft_spec(&self->draft, field).label, LABEL_WIDTH);
	if (focused) {
		pen_put(&pen, TONE_MUTED, text_or(completion(self), ""));
	}
	if (!text->length) {
		pen_put(&pen, TONE_MUTED, placeholder(app, self, field));
	}
	draw_remark(app, self, field, &pen, start + VALUE_WIDTH);
}

/* 0 if the field in focus is not among FIELDS. */
static size_t focus_index(const struct composer *self, const enum field *fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fields[i] == self->focus) {
			return i;
		}
	}
	return 0;
}

void form_draw(struct app *app, struct composer *self, struct rect panel)
{
	const struct draft *draft = &self->draft;
	struct rect rect = draw_panel(
		panel, TONE_STRONG,
		draft->script.length ? "Request" : text_or(buf_text(&draft->title), "Request"));
	enum field fields[FIELD_COUNT];
	size_t count = draft_form_fields(draft, fields);
	int lines = (int)count, focus_line = (int)focus_index(self, fields, count);

	self->form_top = max_int(min_int(self->form_top, focus_line), focus_line - rect.h + 1);
	scroll_clamp(&self->form_top, lines, panel);
	memset(self->field_rects, 0, sizeof self->field_rects);
	for (int line = 0; line < lines; line++) {
		enum field field = fields[line];
		struct pen pen = pen_at(rect, line - self->form_top);

		self->field_rects[field] = (struct rect){pen.x, pen.y, pen.right - pen.x, 1};
		if (pen.x < pen.right) {
			draw_field(app, self, field, pen);
		}
	}
}

void form_move_focus(struct composer *self, bool forward)
{
	enum field fields[FIELD_COUNT];
	size_t count = draft_form_fields(&self->draft, fields);

	composer_focus(
		self,
		fields[(focus_index(self, fields, count) + (forward ? 1 : count - 1)) % count]);
}

/* The ring runs through the choices and then "empty". */
static void step_choice(struct composer *self, bool forward)
{
	size_t count = self->choices.count, at = 0;

	while (at < count &&
	       !text_equal(self->choices.items[at], draft_get(&self->draft, self->focus))) {
		at++;
	}
	at = (at + (forward ? 1 : count)) % (count + 1);
	draft_set(&self->draft, self->focus, at < count ? self->choices.items[at] : "");
	composer_focus(self, self->focus);
	composer_changed(self);
}

static bool edit(struct app *app, struct composer *self, const struct event *event)
{
	struct buf *text = &self->draft.values[self->focus];
	const char *before = arena_strdup(&app->frame, buf_text(text));
	bool sideways = event->action == DO_LEFT || event->action == DO_RIGHT;
	struct event typed = *event;

	if (event->action == DO_RIGHT && completion(self)) {
		typed = (struct event){.text = completion(self)};
	} else if (sideways && steps_through_choices(self->focus) && self->choices.count) {
		step_choice(self, event->action == DO_RIGHT);
		return true;
	}
	if (!line_handle(&self->line, text, &typed)) {
		return false;
	}
	if (!text_equal(before, buf_text(text))) {
		self->draft.shown[self->focus] = true;
		composer_changed(self);
	}
	if (event->kind == EVENT_PASTE &&
	    strpbrk(text_trim(arena_strdup(&app->frame, event->text)), "\r\n")) {
		app_notify(app, TONE_WARNING, "%s",
			   keymap_fill(&app->frame, "Only the first line was pasted. {editor} "
						    "opens the script in your editor."));
	}
	return true;
}

static bool handle_click(struct composer *self, const struct event *event)
{
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (rect_holds(self->field_rects[field], event->x, event->y)) {
			self->phase = PHASE_EDITING;
			composer_focus(self, field);
			return true;
		}
	}
	return false;
}

bool form_has_completion(const struct composer *self)
{
	return self->phase == PHASE_EDITING && completion(self);
}

bool form_handle(struct app *app, struct composer *self, const struct event *event)
{
	enum key_action action = event->action;

	if (event->kind == EVENT_CLICK) {
		return handle_click(self, event);
	}
	if (action == DO_PAGE_UP || action == DO_PAGE_DOWN) {
		return scroll_handle(&self->script_scroll, event);
	}
	if (self->phase == PHASE_RESTING) {
		if (action == DO_OPEN || action == DO_UP || action == DO_DOWN) {
			self->phase = PHASE_EDITING;
		}
		return self->phase == PHASE_EDITING;
	}
	if (action == DO_NEXT && completion(self)) {
		return edit(app, self, &(struct event){.action = DO_RIGHT, .text = ""});
	}
	if (action == DO_NEXT || action == DO_DOWN || action == DO_PREVIOUS || action == DO_UP) {
		form_move_focus(self, action == DO_NEXT || action == DO_DOWN);
	} else if (action == DO_OPEN) {
		send_review(app, self);
	} else if (action == DO_BACK) {
		self->phase = PHASE_RESTING;
	} else if (event->kind == EVENT_KEY && text_equal(event->text, "?") &&
		   draft_spec(&self->draft, self->focus).type != TYPE_TEXT) {
		app->helping = true;
	} else {
		return edit(app, self, event);
	}
	return true;
}
