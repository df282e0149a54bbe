/* A job's script, resized or mended, on its way to the queue or the composer. */
#include "base/text.h"
#include "cluster/job/rerun.h"
#include "cluster/wording.h"
#include "ui/view/jobs/acting.h"

void resubmit_find_script(struct app *app, struct acting *self, const struct job *job)
{
	self->stage = ACTING_FINDING_SCRIPT;
	sheet_add(&self->sheet, NULL, TONE_MUTED, "Reading its script and the cluster's limits%s",
		  glyph(GLYPH_ELLIPSIS));
	script_search_start(&self->search, app->cluster, job);
}

void acting_rerun(struct app *app, struct acting *self, struct job_set jobs)
{
	const struct job *job = rerun_lead(jobs);

	if (!text_equal(job->user, cluster_facts(app->cluster).viewer->name)) {
		app_notify(app, TONE_WARNING, "Only your own jobs can be run again.");
	} else if (acting_reset(app, self, ACTING_FINDING_SCRIPT)) {
		self->id = arena_strdup(&self->arena, jobs.count > 1 ? job->group : job->id);
		self->title = arena_printf(&self->arena, "Run job %s (%s) again?", self->id,
					   text_or(job->name, "no name"));
		cluster_expire(app->cluster,
			       job_detail_of(job)->command ? 0 : WANT(SOURCE_HISTORY));
		resubmit_find_script(app, self, job);
	}
}

static void offer(struct acting *self, const struct rerun *rerun)
{
	const struct judgement *judgement = &rerun->review.judgement;
	struct sheet *sheet = &self->sheet;

	*sheet = (struct sheet){.arena = &self->arena};
	for (size_t i = 0; i < rerun->changes.count; i++) {
		sheet_add(sheet, NULL, TONE_STRONG, "%s", rerun->changes.items[i]);
	}
	for (size_t i = 0; i < rerun->notes.count; i++) {
		sheet_add(sheet, NULL, TONE_WARNING, "%s", rerun->notes.items[i]);
	}
	sheet_add(sheet, NULL, TONE_PLAIN, "%s", rerun_price(rerun, &self->arena));
	sheet_add(sheet, NULL, judgement_tone(judgement), "%s.", judgement_headline(judgement));
	self->doomed = judgement_cannot_run(judgement);
	if (self->doomed && judgement->finding_count) {
		sheet_add(sheet, NULL, TONE_PLAIN, "%s", judgement->findings[0].message);
	}
	if (self->remedies) {
		sheet_add(sheet, NULL, TONE_WARNING,
			  "This is a new job: %s stays in the queue until you cancel it.",
			  self->id);
	}
	self->script = arena_strdup(&self->arena, rerun->script);
	self->directory = arena_strdup(&self->arena, rerun->directory);
	self->stage = ACTING_OFFERING;
	self->seen = false;
}

static bool is_loading(const struct cluster *cluster, unsigned sources)
{
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		if (sources & WANT(source) && cluster_standing(cluster, source).loading) {
			return true;
		}
	}
	return false;
}

static void work_out(struct app *app, struct acting *self)
{
	struct facts facts = cluster_facts(app->cluster);
	struct job_set jobs = lookup_mine(&facts, self->id, &app->frame);
	const char *trouble = jobs.count ? NULL : "The job is no longer listed.";

	for (size_t i = 0; !self->remedies && i < jobs.count; i++) {
		trouble = job_has_ended(jobs.items[i]) ? trouble : "It is still in the queue.";
	}
	if (!trouble) {
		struct rerun rerun =
			self->remedies
				? rerun_changed(app->cluster, jobs.items[0], &self->search,
						self->remedies[self->choice.cursor].action.change,
						&app->frame)
				: rerun_ended(app->cluster, jobs, &self->search, true, &app->frame);

		if (rerun.script) {
			offer(self, &rerun);
			return;
		}
		trouble = rerun.notes.items[0];
	}
	app_notify(app, TONE_BAD, "%s", trouble);
	acting_reset(app, self, ACTING_IDLE);
}

void resubmit_tick(struct app *app, struct acting *self)
{
	unsigned sources = WANT_RULES | (self->remedies ? 0 : WANT(SOURCE_HISTORY));

	if (!self->submission) {
		cluster_poll(app->cluster, sources);
		if (script_search_advance(&self->search, app->cluster) &&
		    !is_loading(app->cluster, sources)) {
			work_out(app, self);
		}
		return;
	}
	const struct action_result *result = submission_result(self->submission);

	if (result) {
		app_notify(app, result->outcome == ACTION_DONE ? TONE_GOOD : TONE_BAD, "%s",
			   submission_describe(result, &app->frame));
		self->stage = ACTING_IDLE;
		acting_reset(app, self, ACTING_IDLE);
	}
}

void resubmit_handle(struct app *app, struct acting *self, enum command_key action)
{
	struct error err;

	if (action == DO_YES && !self->doomed) {
		self->stage = ACTING_SENDING;
		self->submission = submission_start(app->cluster,
						    &(struct action){.kind = ACTION_SUBMIT,
								     .text = self->script,
								     .directory = self->directory});
	} else if (action == DO_OPEN && compose_open_text(app, self->script, self->warned, &err)) {
		acting_reset(app, self, ACTING_IDLE);
	} else if (action == DO_OPEN) {
		app_notify(app, TONE_WARNING, "Not opened: %s.%s", err.text,
			   self->warned ? ""
					: keymap_fill(&app->frame, " {open} again replaces it."));
		self->warned = true;
		self->seen = false;
	}
}
