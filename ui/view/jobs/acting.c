#include "ui/view/jobs/acting.h"

#include "jobs/shell.h"
#include "session/polling_floor.h"
#include "session/transport.h"
#include "submit/confirm.h"
#include "ui/terminal.h"

#include <stdio.h>

enum { MAX_LISTED = 8 };

static void clear(struct acting *self)
{
	bulk_fini(&self->bulk);
	resubmit_fini(&self->resubmit);
	submission_free(self->submission);
	buf_fini(&self->answer);
	arena_fini(&self->arena);
	*self = (struct acting){0};
}

bool acting_reset(struct app *app, struct acting *self, enum acting_stage stage)
{
	if (self->stage == ACTING_SENDING) {
		app_notify(app, TONE_WARNING,
			   "The scheduler has not answered the last action yet.");
		return false;
	}
	clear(self);
	self->stage = stage;
	self->sheet.arena = &self->arena;
	return true;
}

static void start_sending(struct app *app, struct acting *self)
{
	self->stage = ACTING_SENDING;
	app_notify(app, TONE_MUTED, "Asking the scheduler%s", glyph(GLYPH_ELLIPSIS));
	acting_tick(app, self);
}

void acting_begin(struct app *app, struct acting *self, enum action_kind kind,
		  const struct job_selection *selection, struct job_set shown)
{
	int64_t tasks = 0;

	if (!acting_reset(app, self, ACTING_ASKING_TIME)) {
		return;
	}
	bulk_init(&self->bulk, &(struct action){.kind = kind});
	bulk_select(&self->bulk, selection);
	if (kind != ACTION_CHANGE) {
		start_sending(app, self);
		return;
	}
	for (size_t i = 0; i < shown.count; i++) {
		tasks = amount_add(
			tasks, job_has_ended(shown.items[i]) ? 0 : max64(shown.items[i]->tasks, 1));
	}
	self->title = arena_printf(&self->arena, "New time limit for %s",
				   format_counted(tasks, "job").text);
}

static void start_confirming(struct app *app, struct acting *self)
{
	self->stage = ACTING_CONFIRMING;
	self->seen = false;
	self->scroll = 0;
	self->title = bulk_question(&self->bulk, &self->arena);
	self->sheet = (struct sheet){.arena = &self->arena};
	sheet_add_each(&self->sheet, TONE_PLAIN,
		       bulk_preview(&self->bulk, MAX_LISTED, &self->arena));
	app->notice_until_ms = 0;
}

void acting_fix(struct app *app, struct acting *self, const struct why *why)
{
	if (!why->fix_count) {
		app_notify(app, TONE_WARNING, "%s berth has no fix to offer.", why->headline);
		return;
	}
	if (!acting_reset(app, self, ACTING_CHOOSING_FIX)) {
		return;
	}
	self->id = arena_strdup(&self->arena, why->job->id);
	self->title = arena_printf(&self->arena, "Fix job %s", self->id);
	for (size_t i = 0; i < why->fix_count; i++) {
		*ARENA_PUSH(&self->arena, self->fixes, self->fix_count) =
			job_fix_copy(&why->fixes[i], &self->arena);
	}
}

void acting_shell(struct app *app, struct job_set jobs)
{
	struct error err;
	struct words argv = shell_command_for(app->cluster, jobs, &app->frame, &err);

	if (!argv.count) {
		app_notify(app, TONE_WARNING, "No shell: %s.", err.text);
		return;
	}
	submission_note(argv, &app->frame);
	terminal_release();
	puts("Opening a shell in the job. When it ends, the job continues and you return to "
	     "berth.");
	fflush(stdout);
	bool ok = cluster_run_in_front(app->cluster, argv, &err);

	terminal_reclaim();
	app_notify(app, ok ? TONE_GOOD : TONE_WARNING, "The shell is closed%s%s.", ok ? "" : ": ",
		   ok ? "" : err.text);
}

static void fill_fix(const void *fixes, size_t row, size_t column, struct cell *cell)
{
	SCOPED(arena_fini) struct arena arena = {0};

	(void)column;
	buf_add(&cell->text, job_fix_describe((const struct job_fix *)fixes + row, &arena));
}

static void draw_fixes(struct acting *self, struct rect screen)
{
	static const struct column column = {"", .min_width = 10, .wraps = true};
	struct table table = {&column, 1, self->fix_count, fill_fix, self->fixes};

	list_draw_dialog(&self->choice, &table, screen, DIALOG_WIDTH, self->title);
}

static bool is_asking(const struct acting *self)
{
	return self->stage != ACTING_IDLE && self->stage != ACTING_SENDING;
}

void acting_draw(struct acting *self, struct rect rect, struct hints *hints)
{
	if (!is_asking(self)) {
		return;
	}
	hints->count = 0;
	if (self->stage == ACTING_ASKING_TIME) {
		line_draw_prompt(
			&self->line, &self->answer, rect, self->title, TONE_MUTED,
			"For example 90m, 2h or 1-12:00:00. A job that has already run longer is "
			"stopped. Most sites do not let you extend a running job.");
		hints_add(hints, DO_OPEN, "set it");
	} else if (self->stage == ACTING_CHOOSING_FIX) {
		draw_fixes(self, rect);
		hints_add(hints, DO_OPEN,
			  self->fixes[self->choice.cursor].in_place ? "apply it"
								    : "open it in the composer");
	} else {
		sheet_draw_dialog(&self->sheet, rect,
				  self->stage == ACTING_CONFIRMING ? TONE_WARNING : TONE_ACCENT,
				  self->title, &self->scroll);
	}
	if (self->stage == ACTING_CONFIRMING ||
	    (self->stage == ACTING_OFFERING && resubmit_can_send(&self->resubmit))) {
		hints_add(hints, DO_YES, self->stage == ACTING_CONFIRMING ? "yes" : "submit");
	}
	hints_add_if(hints, self->stage == ACTING_OFFERING, DO_OPEN, "open it in the composer");
	hints_add(hints, DO_BACK, self->stage == ACTING_CONFIRMING ? "no" : "back");
	hints_add(hints, DO_QUIT, NULL);
	self->seen = true;
}

static void take_time(struct app *app, struct acting *self)
{
	struct request change = {0};
	struct error err = {"Enter a time"};

	if (!parse_duration(buf_text(&self->answer), &change.wall_s, &err) || change.wall_s <= 0) {
		app_notify(app, TONE_WARNING, "%s.", err.text);
		return;
	}
	self->bulk.action.change = arena_copy(&self->bulk.arena, &change, sizeof change);
	start_sending(app, self);
}

static void take_fix(struct app *app, struct acting *self)
{
	const struct job_fix *fix = &self->fixes[self->choice.cursor];
	struct facts facts = cluster_facts(app->cluster);
	struct job_set jobs = lookup_in(facts.my_jobs, self->id, &app->frame);

	if (!jobs.count || !job_is_waiting(jobs.items[0])) {
		app_notify(app, TONE_WARNING, "Job %s is no longer waiting as it was.", self->id);
		clear(self);
	} else if (fix->in_place) {
		bulk_init(&self->bulk, &fix->action);
		bulk_add_jobs(&self->bulk, &facts, jobs);
		if (fix->fixed_script) {
			dry_runs_forget(app->cluster);
			self->unconfirmed = fix;
		}
		start_sending(app, self);
	} else {
		resubmit_begin(app, self, fix);
	}
}

static void answer(struct app *app, struct acting *self, const struct event *event)
{
	enum key_action action = event->action;

	if (self->stage == ACTING_CONFIRMING && action == DO_YES) {
		bulk_confirm(&self->bulk, app->cluster, true);
		start_sending(app, self);
	} else if (self->stage == ACTING_ASKING_TIME && action == DO_OPEN) {
		take_time(app, self);
	} else if (self->stage == ACTING_OFFERING) {
		resubmit_handle(app, self, action);
	}
}

bool acting_handle(struct app *app, struct acting *self, const struct event *event)
{
	enum key_action action = event->action;

	if (!is_asking(self) || (action == DO_QUIT && !*event->text)) {
		return false;
	}
	if (action == DO_BACK || action == DO_QUIT ||
	    action == DO_NEW) { /* the last is n, for no */
		clear(self);
	} else if (self->stage == ACTING_ASKING_TIME && action != DO_OPEN) {
		line_handle(&self->line, &self->answer, event);
	} else if (self->stage == ACTING_CHOOSING_FIX) {
		bool opened = list_handle(&self->choice, self->fix_count, event) == LIST_OPENED;

		if (self->seen && (opened || action == DO_YES)) {
			take_fix(app, self);
		}
	} else if (!scroll_handle(&self->scroll, event) && self->seen) {
		answer(app, self, event);
	}
	return action != DO_HELP;
}

static void finish_bulk(struct app *app, struct acting *self)
{
	const struct bulk_action *bulk = &self->bulk;
	enum action_status status = bulk_status(bulk);
	enum tone tone = status >= STATUS_REFUSED ? TONE_BAD : TONE_WARNING;

	app_notify(app, status == STATUS_DONE ? TONE_GOOD : tone, "%s.%s",
		   bulk_summary(bulk, &app->frame),
		   bulk->commands.count ? keymap_fill(&app->frame, " {commands} shows the command.")
					: "");
	if (bulk->status_counts[STATUS_DONE]) { /* to show the effect with no pause */
		cluster_read_fresh(app->cluster,
				   bulk->read & (WANT(SOURCE_MY_JOBS) | WANT(SOURCE_ALL_JOBS)));
	}
	clear(self);
}

/* It polls by itself, since the user may have moved to a screen that reads no jobs. */
static void advance_bulk(struct app *app, struct acting *self)
{
	struct bulk_action *bulk = &self->bulk;

	while (!bulk_advance(bulk, app->cluster)) {
		cluster_poll(app->cluster, bulk->reading);
		if (!bulk->reading || !cluster_has_answered(app->cluster, bulk->reading)) {
			return;
		}
	}
	if (bulk->stage == BULK_ASKING) {
		start_confirming(app, self);
	} else {
		finish_bulk(app, self);
	}
}

static void confirm_fix(struct app *app, struct acting *self)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct confirming confirming = {.cluster = app->cluster, .arena = &scratch};
	const char *objection = job_fix_objection(self->unconfirmed, &confirming);

	if (confirming.is_waiting) {
		return;
	}
	self->unconfirmed = NULL;
	if (objection) {
		app_notify(app, TONE_BAD,
			   "A dry run refused the job with that fix, so nothing was changed: %s",
			   objection);
		clear(self);
	}
}

void acting_tick(struct app *app, struct acting *self)
{
	if (self->unconfirmed) {
		confirm_fix(app, self);
	}
	if (self->stage == ACTING_FINDING_SCRIPT || self->submission) {
		resubmit_tick(app, self);
	} else if (self->stage == ACTING_SENDING && !self->unconfirmed) {
		advance_bulk(app, self);
	}
}

void acting_fini(struct app *app, struct acting *self)
{
	acting_tick(app, self);
	if (self->unconfirmed) {
		error_format(
			&app->exit_message,
			"berth was closed before the dry run answered, so the fix was not sent");
	} else if (self->stage == ACTING_SENDING && self->bulk.reading) {
		error_format(&app->exit_message,
			     "berth was closed before it had read the queue, so the "
			     "last action was not sent");
	} else if (self->stage == ACTING_SENDING) {
		error_format(&app->exit_message,
			     "berth was closed before the scheduler answered, so "
			     "the outcome of the last action is unknown");
	}
	clear(self);
}
