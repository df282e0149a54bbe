/* The dialog that offers a resized or fixed job, to submit or to open in the composer. */
#include "advice/wording.h"
#include "base/text.h"
#include "ui/view/job_list.h"
#include "ui/view/jobs/acting.h"

void resubmit_begin(struct app *app, struct acting *self, const struct job_fix *fix)
{
	struct rerun_order order = {.id = self->id,
				    .resize = true,
				    .repoints = true,
				    .only_prints = self->opens_composer};

	if (fix) {
		order.change = fix->action.change;
		order.fix_summary = fix->summary;
		order.in_parts = fix->in_parts;
	}
	self->stage = ACTING_FINDING_SCRIPT;
	sheet_add(&self->sheet, NULL, TONE_MUTED, "Reading its script and the cluster's limits%s",
		  glyph(GLYPH_ELLIPSIS));
	resubmit_start(&self->resubmit, app->cluster, &order);
	resubmit_tick(app, self);
}

void acting_rerun(struct app *app, struct acting *self, struct job_set jobs, bool in_composer)
{
	const struct job *job = rerun_lead(jobs);

	if (!text_equal(job->user, cluster_facts(app->cluster).user->name)) {
		app_notify(app, TONE_WARNING, "Only your own jobs can be run again.");
	} else if (acting_reset(app, self, ACTING_FINDING_SCRIPT)) {
		self->id = arena_strdup(&self->arena, jobs.count > 1 ? job->group : job->id);
		self->title = arena_printf(&self->arena, "Run job %s (%s) again?", self->id,
					   text_or(job->name, "no name"));
		self->opens_composer = in_composer;
		resubmit_begin(app, self, NULL);
	}
}

static void offer(struct acting *self)
{
	const struct rerun *rerun = &self->resubmit.rerun;
	const struct check_result *result = &rerun->review.result;
	struct sheet *sheet = &self->sheet;

	*sheet = (struct sheet){.arena = &self->arena};
	if (rerun->doubt) {
		sheet_add(sheet, NULL, TONE_BAD,
			  "It may not be the same job, so berth will not submit it.");
		sheet_add(sheet, NULL, TONE_PLAIN, "%s", rerun->doubt);
	}
	sheet_add_each(sheet, TONE_STRONG, rerun->changes);
	if (!rerun->doubt) {
		sheet_add_each(sheet, TONE_WARNING, rerun->notes);
	}
	sheet_add(sheet, NULL, TONE_PLAIN, "%s", rerun_price(rerun, &self->arena));
	sheet_add(sheet, NULL, check_result_tone(result), "%s.", check_result_headline(result));
	if (self->resubmit.state == RESUBMIT_CANNOT_RUN && result->finding_count) {
		sheet_add(sheet, NULL, TONE_PLAIN, "%s", result->findings[0].message);
	}
	if (self->fixes) {
		sheet_add(sheet, NULL, TONE_WARNING,
			  "This is a new job: %s stays in the queue until you cancel it.",
			  self->id);
	}
	self->stage = ACTING_OFFERING;
	self->seen = false;
}

/* Without the dialog, a notice says what berth has changed. */
static void tell_changes(struct app *app, const struct acting *self)
{
	const struct rerun *rerun = &self->resubmit.rerun;
	struct words told = {0};

	words_printf(&told, &app->frame, "This is job %s.", self->id);
	words_add_all(&told, &app->frame, rerun->changes);
	words_add_all(&told, &app->frame, rerun->notes);
	app_notify(app, TONE_WARNING, "%s", words_join(&app->frame, told, " "));
}

static void open_in_composer(struct app *app, struct acting *self)
{
	SCOPED(draft_fini) struct draft draft = {0};
	struct error err;

	if (!resubmit_draft(&self->resubmit, app->cluster, &draft, &err)) {
		app_notify(app, TONE_WARNING, "Not opened: %s.", err.text);
	} else if (!compose_open_draft(app, &draft)) {
		app_notify(app, TONE_WARNING,
			   "Not opened: the composer is submitting another job.");
	} else {
		if (self->stage != ACTING_OFFERING) {
			tell_changes(app, self);
		}
		acting_reset(app, self, ACTING_IDLE);
	}
}

void resubmit_tick(struct app *app, struct acting *self)
{
	if (self->submission) {
		const struct action_result *result = submission_result(self->submission);

		if (result) {
			app_notify(app, result->outcome == ACTION_DONE ? TONE_GOOD : TONE_BAD, "%s",
				   submission_describe(result, &app->frame));
			if (result->outcome == ACTION_DONE && self->resubmit.dependants.count) {
				jobs_repoint(app, self->id, result->job_id);
			}
			self->stage = ACTING_IDLE;
			acting_reset(app, self, ACTING_IDLE);
		}
	} else if (!resubmit_advance(&self->resubmit, app->cluster)) {
		return;
	} else if (self->opens_composer && self->resubmit.state == RESUBMIT_READY) {
		open_in_composer(app, self);
		acting_reset(app, self, ACTING_IDLE);
	} else if (resubmit_has_rerun(&self->resubmit)) {
		offer(self);
	} else {
		app_notify(app, TONE_BAD, "%s", self->resubmit.trouble);
		acting_reset(app, self, ACTING_IDLE);
	}
}

void resubmit_handle(struct app *app, struct acting *self, enum key_action action)
{
	if (action == DO_YES && resubmit_can_send(&self->resubmit)) {
		self->stage = ACTING_SENDING;
		self->submission = resubmit_send(&self->resubmit, app->cluster);
	} else if (action == DO_OPEN) {
		open_in_composer(app, self);
	}
}
