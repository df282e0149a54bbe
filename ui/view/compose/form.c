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
	const char *text = draft_get(&self->draft, self->focus), *blank = strrchr(text, ' ');

	return blank ? blank + 1 : text;
}

/* The first choice that goes on from the word being typed, or NULL. */
static const char *completion(const struct composer *self)
{
	const char *text = draft_get(&self->draft, self->focus), *word = last_word(self);

	for (size_t i = 0; *word && self->line.cursor >= strlen(text) && i < self->choices.count;
	     i++) {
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
		pen_put_right(pen, TONE_ACCENT, glyph(GLYPH_ARROWS));
	}
}

static void draw_field(struct app *app, const struct composer *self, enum field field,
		       struct pen pen)
{
	const struct buf *text = &self->draft.values[field];
	bool focused = field == self->focus && self->phase == PHASE_EDITING;

	if (focused) {
		pen_choose(&pen, true);
	}
	pen_field(&pen, focused ? TONE_STRONG : TONE_MUTED, draft_spec(&self->draft, field).label,
		  LABEL_WIDTH, false);

	int start = pen.x;

	if (focused) {
		line_draw(&self->line, text, &pen);
		pen_put(&pen, TONE_MUTED,
			field == FIELD_MODULES ? text_or(completion(self), "") : "");
	} else {
		pen_put(&pen, TONE_PLAIN, buf_text(text));
	}
	if (!text->length) {
		pen_put(&pen, TONE_MUTED, placeholder(app, self, field));
	}
	draw_remark(app, self, field, &pen, start + VALUE_WIDTH);
}

void form_draw(struct app *app, struct composer *self, struct rect panel)
{
	const struct draft *draft = &self->draft;
	struct rect rect = draw_panel(
		panel, TONE_STRONG,
		draft->script.length ? "Request" : text_or(buf_text(&draft->title), "Request"));
	int lines = 0, focus_line = 0;

	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		if (spec->field == self->focus) {
			focus_line = lines;
		}
		lines += draft_shows(draft, spec->field);
	}
	self->form_top = max_int(min_int(self->form_top, focus_line), focus_line - rect.h + 1);
	scroll_clamp(&self->form_top, lines, panel);
	lines = -self->form_top;
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		enum field field = spec->field;
		struct pen pen = pen_at(rect, draft_shows(draft, field) ? lines++ : -1);

		self->field_rects[field] = (struct rect){pen.x, pen.y, pen.right - pen.x, 1};
		if (pen.x < pen.right) {
			draw_field(app, self, field, pen);
		}
	}
}

/* It wraps round at both ends. */
static void move_focus(struct composer *self, bool forward)
{
	size_t count = (size_t)(field_spec(FIELD_NONE) - field_specs);
	size_t at = (size_t)(field_spec(self->focus) - field_specs);

	do {
		at = (at + (forward ? 1 : count - 1)) % count;
	} while (!draft_shows(&self->draft, field_specs[at].field));
	composer_focus(self, field_specs[at].field);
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

	if (sideways && steps_through_choices(self->focus) && self->choices.count) {
		step_choice(self, event->action == DO_RIGHT);
		return true;
	}
	if (event->action == DO_RIGHT && completion(self)) {
		typed = (struct event){.text = completion(self)};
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
	/* After a whole name, such as cuda, Tab must not choose a version. */
	if (action == DO_NEXT && self->focus == FIELD_MODULES && completion(self) &&
	    !words_contain(self->choices, last_word(self))) {
		return edit(app, self, &(struct event){.action = DO_RIGHT, .text = ""});
	}
	if (action == DO_NEXT || action == DO_DOWN || action == DO_PREVIOUS || action == DO_UP) {
		move_focus(self, action == DO_NEXT || action == DO_DOWN);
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
