/* From the review to a job in the queue, or a shell on a node. */
#include "compose/draft_yaml.h"
#include "jobs/connect.h"
#include "session/transport.h"
#include "ui/terminal.h"
#include "ui/view/compose/composer.h"
#include "ui/view/job_list.h"

#include <stdio.h>

void send_review(struct app *app, struct composer *self)
{
	enum field fault = self->made.first_fault;

	if (fault) {
		composer_focus(self, draft_shows(&self->draft, fault) ? fault : self->focus);
		composer_go(self, PHASE_EDITING);
		app_notify(app, TONE_WARNING, "Fix %s first.",
			   draft_spec(&self->draft, fault).label);
	} else if (draft_lacks_command(&self->draft)) {
		composer_focus(self, FIELD_COMMAND);
		app_notify(app, TONE_WARNING, "Type a command first.");
	} else {
		dry_runs_forget(app->cluster);
		composer_go(self, PHASE_REVIEW);
		app->notice_until_ms = 0;
	}
}

static void run_interactively(struct app *app, struct composer *self)
{
	struct error err;

	terminal_release();
	puts("Asking for a node. Ctrl-C cancels; when the shell ends, you are back in berth.");
	fflush(stdout);
	bool ok = cluster_run_in_front(app->cluster, self->made.command, &err);

	terminal_reclaim();
	cluster_note_action(app->cluster);
	if (ok) { /* else it may never have started */
		stored_draft_done(app, self);
	}
	composer_go(self, PHASE_RESTING);
	app_notify(app, ok ? TONE_GOOD : TONE_WARNING, "The interactive job has ended%s%s.",
		   ok ? "" : ": ", ok ? "" : err.text);
}

static bool is_interactive(const struct app *app, const struct composer *self)
{
	return self->draft.interactive && cluster_mode(app->cluster) == CLUSTER_LIVE;
}

void send_collect(struct app *app, struct composer *self, bool at_key)
{
	const struct action_result *result =
		self->submission ? submission_result(self->submission) : NULL;

	if (!result) {
		return;
	}
	if (submission_was_held_back(self->submission)) {
		composer_go(self, PHASE_REVIEW);
		app_notify(app, TONE_WARNING, "It would %s, so it was not submitted. %s",
			   self->made.review.result.fails_at_once ? "fail" : "not run",
			   keymap_fill(&app->frame, "{back} goes back to the form."));
	} else if (is_interactive(app, self) && at_key) {
		run_interactively(app, self);
	} else if (is_interactive(app, self)) {
		composer_go(self, PHASE_REVIEW);
		app_notify(app, TONE_GOOD, "%s",
			   keymap_fill(&app->frame, "It would run. {open} starts it."));
	} else if (result->outcome == ACTION_DONE) {
		bool has_server = connect_is_offered_by(buf_text(&self->draft.setup));

		stored_draft_done(app, self);
		composer_go(self, PHASE_RESTING);
		jobs_show(app, result->job_id, false);
		if (has_server) {
			connect_show(app, result->job_id, true);
		}
		app_notify(app, TONE_GOOD, "%s", submission_describe(result, &app->frame));
		jobs_repoint(app, buf_text(&self->draft.reruns), result->job_id);
		buf_clear(&self->draft.reruns);
	} else {
		buf_set(&self->message, submission_describe(result, &app->frame));
		self->phase = PHASE_TELLING;
		app->tab = TAB_COMPOSE;
	}
	submission_free(self->submission);
	self->submission = NULL;
}

static void submit(struct app *app, struct composer *self, bool force)
{
	struct outgoing job = composition_outgoing(&self->made, &self->draft);

	job.form = draft_to_yaml(&self->draft, &app->frame);
	if (!is_interactive(app, self)) {
		job.command = (struct words){0};
	}
	job.gate.forced = force;
	stored_keep_draft(app, self);
	self->submission = submission_send(app->cluster, &job);
	self->phase = PHASE_SENDING;
	send_collect(app, self, true);
}

bool send_handle(struct app *app, struct composer *self, const struct event *event)
{
	enum key_action action = event->action;

	if (self->phase == PHASE_SENDING) {
		return false;
	}
	if (action == DO_BACK) {
		composer_go(self, self->phase == PHASE_REVIEW ? PHASE_EDITING : PHASE_RESTING);
	} else if (self->phase == PHASE_TELLING) {
		return false; /* Enter must not close it: held down, it would submit again */
	} else if (action == DO_FORCE || action == DO_OPEN || action == DO_YES) {
		submit(app, self, action == DO_FORCE);
	} else {
		return scroll_handle(&self->script_scroll, event);
	}
	return true;
}
