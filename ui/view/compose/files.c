/* Saving and opening, each by a task, and the user's editor. */
#include "base/file.h"
#include "base/text.h"
#include "compose/editor.h"
#include "ui/terminal.h"
#include "ui/view/compose/composer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SCRIPT_BYTES = 256 << 10, DEADLINE_MS = 60000 };

void files_ask(struct composer *self, enum composer_question question)
{
	SCOPED(arena_fini) struct arena arena = {0};

	self->question = question;
	self->after_question = self->phase;
	self->phase = PHASE_ASKING;
	buf_clear(&self->message);
	buf_clear(&self->answer);
	if (question != ASK_OPEN) {
		buf_add(&self->answer, question == ASK_SAVE ? draft_file_name(&self->draft, &arena)
							    : draft_get(&self->draft, FIELD_NAME));
	}
	self->answer_line = line_start(&self->answer, true);
}

void files_draw(struct app *app, const struct composer *self, struct rect rect)
{
	static const char *const titles[] = {"Save the script as", "Open the script",
					     "Save as a template named"};
	const char *remark = buf_text(&self->message);

	if (self->phase == PHASE_CONFIRMING) {
		remark = keymap_fill(&app->frame, "That file exists. Press {yes} to overwrite it.");
	} else if (self->phase == PHASE_WAITING) {
		remark = keymap_fill(&app->frame, "Waiting for its filesystem; {back} cancels.");
	}
	line_draw_prompt(&self->answer_line, &self->answer, rect, titles[self->question],
			 TONE_WARNING, remark);
}

/* A task_work, for a path. */
static bool read_script(const void *path, struct buf *text, struct error *err)
{
	return file_read(text_equal(path, "-") ? "./-" : path, MAX_SCRIPT_BYTES, text, err);
}

static bool open_text(struct composer *self, const char *path, const struct buf *text,
		      struct error *err)
{
	SCOPED(draft_fini) struct draft draft = {0};

	if (!draft_open(&self->checker, &draft, buf_text(text), text->length, err)) {
		return error_set(err, "cannot open %s: %s", path, err->text);
	}
	buf_add(&draft.path, path);
	composer_switch(self, &draft, NULL);
	return true;
}

bool files_open(struct composer *self, const char *path, struct error *err)
{
	SCOPED(task_fini) struct task task = {0};
	bool ok;

	/* A task has none of our descriptors, such as the shell's <(...) gives. */
	if (text_after(path, "/dev/") || text_after(path, "/proc/self/")) {
		ok = read_script(path, &task.output, err);
	} else {
		task_start(&task, read_script, path, DEADLINE_MS);
		task_wait(&task, TASK_LONGEST_WAIT_MS);
		ok = task_succeeded(&task, path, err);
	}
	return ok && open_text(self, path, &task.output, err);
}

struct save_request {
	const struct composer *composer;
	const char *script;
	enum file_mode mode;
};

/* A task_work. It has output only if the file exists, and so was not written. */
static bool save(const void *argument, struct buf *output, struct error *err)
{
	const struct save_request *request = argument;
	const struct composer *self = request->composer;
	const char *path = buf_text(&self->file_path);

	if (request->mode == FILE_CREATE && file_exists(path)) {
		buf_add(output, "exists");
		return true;
	}
	if (self->question == ASK_TEMPLATE) {
		return template_save(&self->draft, path, request->mode, err);
	}
	return file_write(path, request->script, strlen(request->script), request->mode, err);
}

static void ask_again(struct composer *self, const char *why)
{
	self->phase = PHASE_ASKING;
	buf_set(&self->message, why);
}

static void note_saved(struct app *app, struct composer *self, const char *path)
{
	self->phase = self->after_question;
	if (self->question == ASK_TEMPLATE) {
		stored_read_templates(self);
		app_notify(app, TONE_GOOD, "Saved the template %s; it is offered for each new job.",
			   file_stem(&app->frame, path));
		return;
	}
	buf_set(&self->draft.path, path);
	stored_draft_done(app, self);
	app_notify(app, TONE_GOOD, "Saved %s.", path);
}

void files_collect(struct app *app, struct composer *self)
{
	const char *path = buf_text(&self->file_path);
	const struct buf *output = &self->file_task.output;
	struct error err;

	if (!task_has_ended(&self->file_task)) {
		return;
	}
	if (!task_succeeded(&self->file_task, path, &err) ||
	    (self->question == ASK_OPEN && !open_text(self, path, output, &err))) {
		ask_again(self, err.text);
	} else if (self->question != ASK_OPEN && output->length) {
		self->phase = PHASE_CONFIRMING;
	} else if (self->question != ASK_OPEN) {
		note_saved(app, self, path);
	}
	task_fini(&self->file_task);
}

static void take_answer(struct app *app, struct composer *self, enum file_mode mode)
{
	const char *answer = text_trim(arena_strdup(&app->frame, buf_text(&self->answer)));
	const char *in_home = text_after(answer, "~/");
	const char *path =
		in_home ? arena_printf(&app->frame, "%s/%s", text_or(getenv("HOME"), ""), in_home)
			: answer;
	struct save_request request = {self, composition_text(&self->made, &app->frame), mode};
	struct error err = {"Type a name."};

	if (self->question == ASK_TEMPLATE) {
		path = template_path(answer, &app->frame, &err);
	}
	if (!path || !*path) {
		ask_again(self, err.text);
		return;
	}
	buf_set(&self->file_path, path);
	if (self->question == ASK_OPEN) {
		task_start(&self->file_task, read_script, path, DEADLINE_MS);
	} else {
		task_start(&self->file_task, save, &request, DEADLINE_MS);
	}
	self->phase = PHASE_WAITING;
	/* Nearly always it is done at once, and keys that were typed ahead then find it so. */
	task_wait(&self->file_task, TASK_PATIENCE_MS);
	files_collect(app, self);
}

bool files_handle(struct app *app, struct composer *self, const struct event *event)
{
	bool ends_berth = event->action == DO_QUIT && !*event->text;

	if (self->phase == PHASE_WAITING) {
		if (event->action == DO_BACK) {
			task_fini(&self->file_task);
			ask_again(self, self->question == ASK_OPEN
						? "Its filesystem did not answer."
						: "Its filesystem did not answer, so it may not "
						  "have been saved.");
		}
	} else if (self->phase == PHASE_CONFIRMING) {
		self->phase = PHASE_ASKING;
		if (event->action == DO_YES) {
			take_answer(app, self, FILE_REPLACE);
		}
	} else if (event->action == DO_OPEN) {
		take_answer(app, self, FILE_CREATE);
	} else if (event->action == DO_BACK) {
		self->phase = self->after_question;
	} else {
		line_handle(&self->answer_line, &self->answer, event);
	}
	return !ends_berth;
}

void files_edit(struct app *app, struct composer *self)
{
	SCOPED(buf_fini) struct buf edited = {0};
	struct error err;

	if (self->draft.interactive) {
		app_notify(app, TONE_MUTED, "An interactive job has no script to edit.");
		return;
	}
	stored_keep_draft(app, self);
	terminal_release();
	bool ok = editor_edit(self->made.script, &edited, &err);

	terminal_reclaim();
	if (ok && !text_equal(buf_text(&edited), self->made.script)) {
		ok = draft_open(&self->checker, &self->draft, buf_text(&edited), edited.length,
				&err);
		composer_changed(self);
		composer_adopt(self);
	}
	if (!ok) {
		app_notify(app, TONE_BAD, "The script is unchanged: %s", err.text);
	}
}
