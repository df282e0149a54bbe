/* The templates and the kept drafts, which tasks read and write while the composer goes on. */
#include "base/clock.h"
#include "ui/view/compose/composer.h"

enum { TEMPLATES_DEADLINE_MS = 20000 };

void stored_read_templates(struct composer *self)
{
	task_start(&self->templates_task, templates_read_own, NULL, TEMPLATES_DEADLINE_MS);
}

static void take_templates(struct app *app, struct composer *self)
{
	struct error err;

	if (!task_succeeded(&self->templates_task, "your templates", &err)) {
		app_notify(app, TONE_BAD, "Your own templates could not be read: %s", err.text);
		return;
	}
	templates_unpack(&self->templates, &self->templates_task.output);
	self->cache.valid = false;
	if (self->templates.complaints.count) {
		app_notify(app, TONE_BAD, "A template could not be read: %s",
			   self->templates.complaints.items[0]);
	}
}

/* The newest that no other dashboard holds goes into the form, unless the user has begun. */
static void resume_last_draft(struct app *app, struct composer *self)
{
	const struct kept_draft *entry = kept_drafts_next(&self->kept, NULL);
	enum phase phase = self->phase;

	while (entry && kept_name_open_on(entry->name, &app->frame)) {
		entry = kept_drafts_next(&self->kept, entry);
	}
	if (entry && !self->has_draft && !self->is_touched) {
		composer_switch(self, &entry->draft, entry->name);
		composer_go(self, phase);
	}
}

static void advance_kept(struct app *app, struct composer *self)
{
	struct error err;

	if (kept_drafts_advance(&self->kept, &err)) {
		self->cache.valid = false;
		resume_last_draft(app, self);
		self->is_touched = true;
	}
	if (err.text[0]) {
		app_notify(app, TONE_BAD, "%s", err.text);
	}
}

void stored_tick(struct app *app, struct composer *self)
{
	if (task_has_ended(&self->templates_task)) {
		take_templates(app, self);
		task_fini(&self->templates_task);
	}
	if (self->keep_at_ms && clock_steady_ms() >= self->keep_at_ms) {
		stored_update_draft(self);
	}
	advance_kept(app, self);
}

void stored_start(struct app *app, struct composer *self)
{
	int64_t until_ms = clock_steady_ms() + TASK_PATIENCE_MS;

	if (self->started) {
		return;
	}
	self->started = true;
	templates_unpack(&self->templates, &(struct buf){0});
	stored_read_templates(self);
	kept_drafts_init(&self->kept, app->cluster);
	kept_drafts_refresh(&self->kept);
	advance_kept(app, self);
	task_wait(&self->templates_task, TASK_PATIENCE_MS);
	task_wait(&self->kept.task, until_ms - clock_steady_ms());
	stored_tick(app, self);
	if (self->has_draft) {
		composer_go(self, PHASE_RESTING);
	}
}

void stored_update_draft(struct composer *self)
{
	if (self->keep_at_ms && self->unsaved) {
		kept_drafts_update(&self->kept, &self->draft);
	}
	self->keep_at_ms = 0;
}

void stored_keep_draft(struct app *app, struct composer *self)
{
	stored_update_draft(self);
	advance_kept(app, self);
}

void stored_draft_done(struct app *app, struct composer *self)
{
	self->unsaved = false;
	self->keep_at_ms = 0;
	kept_drafts_remove(&self->kept, NULL);
	advance_kept(app, self);
}

void stored_fini(struct app *app, struct composer *self)
{
	struct error err;

	stored_update_draft(self);
	if (!kept_drafts_fini(&self->kept, &err)) {
		error_format(&app->exit_message, "%s%s%s", app->exit_message.text,
			     app->exit_message.text[0] ? "; " : "", err.text);
	}
	task_fini(&self->templates_task);
	templates_fini(&self->templates);
}
