/* Saving and opening, the user's editor, and keeping the draft between runs. */
#include "base/file.h"
#include "base/text.h"
#include "cluster/compose/editor.h"
#include "ui/terminal.h"
#include "ui/view/compose/composer.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SCRIPT_BYTES = 256 << 10 };

void files_ask(struct composer *self, enum question question)
{
	struct arena arena = {0};

	self->question = question;
	self->after_question = self->phase;
	self->phase = PHASE_ASKING;
	buf_clear(&self->message);
	buf_clear(&self->answer);
	if (question != ASK_OPEN) {
		buf_add(&self->answer, question == ASK_SAVE ? draft_file_name(&self->draft, &arena)
							    : draft_get(&self->draft, BOX_NAME));
	} else if (self->unsaved) {
		buf_add(&self->message, "This replaces your draft, which is not saved.");
	}
	self->answer_line = line_start(&self->answer, true);
	arena_fini(&arena);
}

void files_draw(struct app *app, const struct composer *self, struct rect rect)
{
	static const char *const titles[] = {"Save the script as", "Open the script",
					     "Save as a template named"};
	const char *remark =
		self->phase == PHASE_CONFIRMING
			? keymap_fill(&app->frame, "That exists. Press {yes} to overwrite it.")
			: buf_text(&self->message);

	line_draw_prompt(&self->answer_line, &self->answer, rect, titles[self->question],
			 TONE_WARNING, remark);
}

bool files_open(struct composer *self, const char *path, struct error *err)
{
	struct draft draft = {0};
	struct buf text = {0};
	bool ok = file_read(text_equal(path, "-") ? "./-" : path, MOST_SCRIPT_BYTES, &text, err);

	if (ok && !draft_open(&self->advisor, &draft, buf_text(&text), text.length, err)) {
		ok = error_set(err, "cannot open %s: %s", path, err->text);
	}
	if (ok) {
		buf_add(&draft.path, path);
		draft_copy(&self->draft, &draft);
		self->unsaved = false;
		composer_adopt(self);
	}
	draft_fini(&draft);
	buf_fini(&text);
	return ok;
}

static bool save_script(struct app *app, struct composer *self, const char *path, bool replace,
			struct error *err)
{
	const char *text = composition_text(&self->made, &app->frame);

	if (!file_write(path, text, strlen(text), replace ? FILE_REPLACE : FILE_CREATE, err)) {
		return false;
	}
	buf_clear(&self->draft.path);
	buf_add(&self->draft.path, path);
	files_draft_done(app, self);
	app_notify(app, TONE_GOOD, "Saved %s.", path);
	return true;
}

static bool save_template(struct app *app, struct composer *self, const char *name, bool replace,
			  struct error *err)
{
	if (!template_save(&self->draft, name, replace, err)) {
		return false;
	}
	templates_load(&self->templates);
	self->memo.valid = false;
	app_notify(app, TONE_GOOD, "Saved the template %s; it is offered for each new job.", name);
	return true;
}

static void take_answer(struct app *app, struct composer *self, bool replace)
{
	const char *answer = text_trim(arena_strdup(&app->frame, buf_text(&self->answer)));
	const char *in_home = text_after(answer, "~/");
	const char *path =
		in_home ? arena_printf(&app->frame, "%s/%s", text_or(getenv("HOME"), ""), in_home)
			: answer;
	struct error err = {"Give a name."};
	bool ok = false;

	if (self->question == ASK_TEMPLATE) {
		path = template_path(answer, &app->frame, &err);
	}
	if (path && self->question != ASK_OPEN && !replace && file_exists(path)) {
		self->phase = PHASE_CONFIRMING;
		return;
	}
	self->phase = self->after_question;
	if (path && *path) {
		ok = self->question == ASK_OPEN	  ? files_open(self, path, &err)
		     : self->question == ASK_SAVE ? save_script(app, self, path, replace, &err)
						  : save_template(app, self, answer, replace, &err);
	}
	if (!ok) {
		self->phase = PHASE_ASKING;
		buf_clear(&self->message);
		buf_add(&self->message, err.text);
	}
}

bool files_handle(struct app *app, struct composer *self, const struct event *event)
{
	bool ends_berth = event->action == DO_QUIT && !*event->text;

	if (self->phase == PHASE_CONFIRMING) {
		self->phase = PHASE_ASKING;
		if (event->action == DO_YES) {
			take_answer(app, self, true);
		}
	} else if (event->action == DO_OPEN) {
		take_answer(app, self, false);
	} else if (event->action == DO_BACK) {
		self->phase = self->after_question;
	} else {
		line_handle(&self->answer_line, &self->answer, event);
	}
	return !ends_berth;
}

void files_edit(struct app *app, struct composer *self)
{
	struct buf edited = {0};
	struct error err;

	if (self->draft.interactive) {
		app_notify(app, TONE_MUTED, "An interactive job has no script to edit.");
		return;
	}
	files_keep_draft(app, self);
	terminal_lend();
	bool ok = editor_edit(self->made.script, &edited, &err);

	terminal_reclaim();
	if (ok && !text_equal(buf_text(&edited), self->made.script)) {
		ok = draft_open(&self->advisor, &self->draft, buf_text(&edited), edited.length,
				&err);
		composer_changed(self);
		composer_adopt(self);
	}
	if (!ok) {
		app_notify(app, TONE_BAD, "The script is unchanged: %s", err.text);
	}
	buf_fini(&edited);
}

/* Play in a demo must not replace a real draft. */
void files_keep_draft(struct app *app, struct composer *self)
{
	struct error err;

	self->keep_at_ms = 0;
	if (cluster_is_recorded(app->cluster) || !self->unsaved) {
		return;
	}
	bool failed = !draft_keep(&self->draft, app->cluster, &err);

	if (failed && !self->keep_failed) {
		app_notify(app, TONE_BAD, "%s", err.text);
	}
	self->keep_failed = failed;
}

void files_draft_done(struct app *app, struct composer *self)
{
	self->unsaved = false;
	self->keep_at_ms = 0;
	if (!cluster_is_recorded(app->cluster)) {
		draft_forget(app->cluster);
	}
}
