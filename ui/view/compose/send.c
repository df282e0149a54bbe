/* From the review to a job in the queue, or a shell on a node. */
#include "cluster/reach.h"
#include "ui/terminal.h"
#include "ui/view/compose/composer.h"

#include <stdio.h>

void send_review(struct app *app, struct composer *self)
{
	enum box fault = self->made.first_fault;

	if (fault != BOX_COUNT) {
		composer_focus(self, draft_shows(&self->draft, fault) ? fault : self->focus);
		composer_go(self, PHASE_EDITING);
		app_notify(app, TONE_WARNING, "Mend %s first.",
			   draft_box(&self->draft, fault).label);
	} else if (draft_lacks_command(&self->draft)) {
		composer_focus(self, BOX_COMMAND);
		app_notify(app, TONE_WARNING, "Say what to run first.");
	} else {
		composer_go(self, PHASE_REVIEW);
		app->notice_until_ms = 0;
	}
}

static void run_interactively(struct app *app, struct composer *self)
{
	struct error err;

	terminal_lend();
	puts("Asking for a node. Ctrl-C gives up; when the shell ends, you are back in berth.");
	fflush(stdout);
	bool ok = cluster_run_in_front(app->cluster, self->made.command, &err);

	terminal_reclaim();
	cluster_note_action(app->cluster);
	files_draft_done(app, self);
	composer_go(self, PHASE_RESTING);
	app_notify(app, ok ? TONE_GOOD : TONE_WARNING, "The interactive job is over%s%s.",
		   ok ? "" : ": ", ok ? "" : err.text);
}

static void submit(struct app *app, struct composer *self)
{
	if (self->draft.interactive && cluster_mode(app->cluster) == CLUSTER_LIVE) {
		run_interactively(app, self);
		return;
	}
	files_keep_draft(app, self);
	self->submission = submission_start(
		app->cluster, &(struct action){.kind = ACTION_SUBMIT, .text = self->made.script});
	self->phase = PHASE_SENDING;
	send_collect(app, self);
}

void send_collect(struct app *app, struct composer *self)
{
	const struct action_result *result =
		self->submission ? submission_result(self->submission) : NULL;

	if (!result) {
		return;
	}
	const char *words = submission_describe(result, &app->frame);

	if (result->outcome == ACTION_DONE) {
		files_draft_done(app, self);
		composer_go(self, PHASE_RESTING);
		jobs_show(app, result->job_id, false);
		app_notify(app, TONE_GOOD, "%s", words);
	} else {
		buf_clear(&self->message);
		buf_add(&self->message, words);
		self->phase = PHASE_TELLING;
		app->tab = TAB_COMPOSE;
	}
	submission_free(self->submission);
	self->submission = NULL;
}

bool send_handle(struct app *app, struct composer *self, const struct event *event)
{
	enum command_key action = event->action;
	bool doomed = judgement_cannot_run(&self->made.review.judgement);

	if (self->phase == PHASE_SENDING) {
		return false;
	}
	if (action == DO_BACK) {
		composer_go(self, self->phase == PHASE_REVIEW ? PHASE_EDITING : PHASE_RESTING);
	} else if (self->phase == PHASE_TELLING) {
		return false; /* Enter must not close it: held down, it would submit again */
	} else if (action == DO_FORCE || (!doomed && (action == DO_OPEN || action == DO_YES))) {
		submit(app, self);
	} else if (action == DO_OPEN || action == DO_YES) {
		app_notify(app, TONE_WARNING, "%s",
			   keymap_fill(&app->frame, "It would not run, so it was not submitted. "
						    "{back} goes back to the form."));
	} else if (action == DO_SORT) { /* a plain s, as nothing is being typed */
		files_ask(self, ASK_SAVE);
	} else {
		return scroll_handle(&self->script_scroll, event);
	}
	return true;
}
