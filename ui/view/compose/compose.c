/* A form beside the script that it writes, checked and priced at each keystroke. */
#include "base/clock.h"
#include "compose/software.h"
#include "jobs/history.h"
#include "ui/view/compose/composer.h"

enum { KEEP_DELAY_MS = 700, TALL_LINES = 40 };

void composer_changed(struct composer *self)
{
	self->unsaved = true;
	self->cache.valid = false;
	if (!self->keep_at_ms) {
		self->keep_at_ms = clock_steady_ms() + KEEP_DELAY_MS;
	}
}

void composer_go(struct composer *self, enum phase phase)
{
	self->phase = phase;
	self->cache.valid = false;
	self->script_scroll = 0;
	list_fini(&self->list);
}

void composer_focus(struct composer *self, enum field field)
{
	self->focus = field;
	self->line = line_start(&self->draft.values[field],
				draft_spec(&self->draft, field).type != TYPE_TEXT);
	self->cache.valid = false;
}

void composer_adopt(struct composer *self)
{
	const struct field_spec *first = field_specs;

	while (!draft_shows(&self->draft, first->field)) {
		first++;
	}
	self->has_draft = true;
	self->form_top = 0;
	composer_focus(self, first->field);
	composer_go(self, PHASE_EDITING);
}

void composer_switch(struct composer *self, const struct draft *draft, const char *name)
{
	stored_update_draft(self);
	draft_copy(&self->draft, draft);
	kept_drafts_switch(&self->kept, name);
	self->unsaved = name != NULL;
	composer_adopt(self);
}

bool composer_has_question(const struct composer *self)
{
	return self->phase == PHASE_ASKING || self->phase == PHASE_CONFIRMING ||
	       self->phase == PHASE_WAITING;
}

static bool is_busy(const struct composer *self)
{
	return self->submission || self->phase == PHASE_WAITING;
}

bool composer_is_picking(const struct composer *self)
{
	enum phase behind = composer_has_question(self) ? self->after_question : self->phase;

	return behind == PHASE_PICKING || !self->has_draft;
}

static struct words find_choices(struct composer *self)
{
	if (self->focus != FIELD_MODULES && self->focus != FIELD_CONDA) {
		return field_choices(&self->checker, &self->made, self->focus);
	}
	if (!self->checker.local_files) {
		return (struct words){0};
	}
	return self->focus == FIELD_MODULES ? software_modules(&self->cache.arena)
					    : software_conda_environments(&self->cache.arena);
}

/* Only the review asks the scheduler; the form goes by the answers that it had. */
static struct confirming confirming_of(struct app *app, const struct composer *self)
{
	return (struct confirming){.cluster = app->cluster,
				   .arena = self->checker.arena,
				   .only_recalls = self->phase != PHASE_REVIEW};
}

static void compose_and_confirm(struct app *app, struct composer *self,
				struct confirming *confirming)
{
	struct composition *made = &self->made;

	*made = draft_compose(&self->checker, &self->draft);

	const struct alternative *other =
		confirm_composition(confirming, &self->checker, &self->draft, made);

	if (other) {
		*made = other->composition;
		draft_apply_alternative(&self->draft, other);
		composer_focus(self, self->focus);
		composer_changed(self);
		app_notify(app, TONE_ACCENT, "Script adapted to the site. %s", other->summary);
	}
}

static bool advance_suggestions(struct composer *self)
{
	return suggestions_advance(&self->suggestions, &self->checker, &self->draft, &self->made);
}

static void show_suggestions(struct composer *self, struct confirming confirming)
{
	struct outgoing job = composition_outgoing(&self->made, &self->draft);

	/* The fixes of mere warnings are not worth the calls. */
	confirming.only_recalls |= !check_result_cannot_run(&self->made.review.result);
	self->fixes = confirm_fixes(&confirming, &job, &self->made.review, self->suggestions.fixes);
	self->places = place_rows_make(self->suggestions.options,
				       self->shows_all_places && self->phase == PHASE_WHERE,
				       &self->checker);
}

static void finish_suggestions(struct composer *self, struct confirming confirming)
{
	while (advance_suggestions(self)) {
	}
	self->suggestions_wait = false;
	show_suggestions(self, confirming);
}

/* At a large site, what is typed is shown first, and the rest follows between keys. */
static void update_results(struct app *app, struct composer *self)
{
	struct confirming confirming = confirming_of(app, self);
	uint64_t generation = cluster_generation(app->cluster);
	bool is_typing = self->phase == PHASE_EDITING;
	bool would_blink =
		self->suggestions.generation != generation &&
		(self->suggestions.options.count || self->suggestions.options.own.start.basis);
	enum options_wanted beside_form = self->is_large ? SOME_OPTIONS : NO_OPTIONS;

	compose_and_confirm(app, self, &confirming);
	self->suggestions.cluster = app->cluster;
	suggestions_follow(&self->suggestions, &self->draft, &self->made, generation,
			   self->phase == PHASE_WHERE ? ALL_OPTIONS : beside_form, !is_typing);
	self->suggestions_wait = is_typing && suggestions_are_slow(&self->checker) && !would_blink;
	if (self->suggestions_wait) {
		show_suggestions(self, confirming);
	} else {
		finish_suggestions(self, confirming);
	}
	history_note_previous_runs(&self->checker.facts, &self->made.review,
				   buf_text(&self->draft.path), self->checker.arena);
	self->choices = find_choices(self);
	chooser_recall(self);
}

static unsigned update(struct app *app, void *state)
{
	struct composer *self = state;
	bool large = draw_screen().w >= WIDE_COLUMNS && draw_screen().h >= TALL_LINES;

	if (large != self->is_large || self->phase != self->cached_phase) {
		self->cache.valid = false;
	}
	self->is_large = large;
	stored_start(app, self);
	app->quiet = cluster_recent_jobs_source(app->cluster) | WANT_STARTS;
	app->slow_sources = WANT(SOURCE_ALL_JOBS);
	if (view_cache_renew(app, &self->cache, self + 1)) {
		self->cached_phase = self->phase;
		self->checker = cluster_checker(app->cluster, &self->cache.arena);
		self->draft.rules = self->checker.adapter->rules;
		if (!draft_has_field(&self->draft, self->focus)) {
			self->focus = FIELD_CPUS;
		}
		if (composer_is_picking(self)) {
			kinds_update(self);
		} else {
			update_results(app, self);
		}
	}
	return WANT_RULES | WANT(SOURCE_STORAGE);
}

/* The keys that work wherever the draft is in view. */
static bool handle_draft_key(struct app *app, struct composer *self, enum key_action action)
{
	bool faulty = self->made.first_fault;

	if (action == DO_FIXES && self->suggestions_wait) {
		finish_suggestions(self, confirming_of(app, self));
	}
	if (faulty && (action == DO_SAVE || action == DO_EDITOR || action == DO_WHERE)) {
		send_review(app, self); /* which goes to the field at fault */
	} else if (action == DO_FIXES && !self->fixes.count) {
		app_notify(app, TONE_MUTED, "berth has no fix to suggest.");
	} else if (action == DO_FIXES || action == DO_WHERE) {
		composer_go(self, action == DO_FIXES ? PHASE_FIXES : PHASE_WHERE);
	} else if (action == DO_SAVE || action == DO_TEMPLATE) {
		files_ask(self, action == DO_SAVE ? ASK_SAVE : ASK_TEMPLATE);
	} else if (action == DO_OPEN_FILE) {
		files_ask(self, ASK_OPEN);
	} else if (action == DO_EDITOR) {
		files_edit(app, self);
	} else {
		return false;
	}
	return true;
}

static bool handle(struct app *app, void *state, const struct event *event)
{
	struct composer *self = state;

	self->is_touched = true;
	switch (self->phase) {
	case PHASE_PICKING:
		return kinds_handle(app, self, event);
	case PHASE_RESTING:
	case PHASE_EDITING:
		return handle_draft_key(app, self, event->action) || form_handle(app, self, event);
	case PHASE_REVIEW:
		return handle_draft_key(app, self, event->action) || send_handle(app, self, event);
	case PHASE_ASKING:
	case PHASE_CONFIRMING:
	case PHASE_WAITING:
		return files_handle(app, self, event);
	case PHASE_SENDING:
	case PHASE_TELLING:
		return send_handle(app, self, event);
	default:
		return chooser_handle(self, event);
	}
}

void compose_begin(struct app *app)
{
	struct composer *self = app->states[TAB_COMPOSE];

	app->tab = TAB_COMPOSE;
	if (self->started) {
		kept_drafts_refresh(&self->kept);
	}
	stored_start(app, self);
	if (!is_busy(self)) {
		composer_go(self, PHASE_PICKING);
	}
}

const struct request *compose_request(struct app *app)
{
	struct composer *self = app->states[TAB_COMPOSE];

	update(app, self);
	app->quiet = 0;
	return composer_is_picking(self) ? NULL : &self->made.asked;
}

bool compose_open_script(struct app *app, const char *path, struct error *err)
{
	app->tab = TAB_COMPOSE;
	update(app, app->states[TAB_COMPOSE]);
	return files_open(app->states[TAB_COMPOSE], path, err);
}

bool compose_open_draft(struct app *app, const struct draft *draft)
{
	struct composer *self = app->states[TAB_COMPOSE];

	stored_start(app, self);
	if (is_busy(self)) {
		return false;
	}
	composer_switch(self, draft, NULL);
	composer_changed(self);
	app->tab = TAB_COMPOSE;
	return true;
}

bool compose_propose_draft(struct app *app, struct draft *draft)
{
	struct checker checker = cluster_checker(app->cluster, &app->frame);

	draft_fit(&checker, draft);
	return compose_open_draft(app, draft);
}

static bool typing(const void *state)
{
	const struct composer *self = state;

	return self->phase == PHASE_EDITING || self->phase == PHASE_ASKING;
}

static void tick(struct app *app, void *state)
{
	struct composer *self = state;

	dry_runs_poll(app->cluster);
	send_collect(app, self, false);
	if (task_has_ended(&self->file_task)) {
		update(app, self);
		files_collect(app, self);
	}
	stored_tick(app, self);
	if (self->cache.valid && self->suggestions_wait && self->is_drawn) {
		app->has_work = self->suggestions_wait = advance_suggestions(self);
		show_suggestions(self, confirming_of(app, self));
	}
	if (app->tab != TAB_COMPOSE && self->phase == PHASE_EDITING) {
		/* So that coming back by a digit does not start typing. */
		self->phase = PHASE_RESTING;
	}
}

static void fini(struct app *app, void *state)
{
	struct composer *self = state;

	send_collect(app, self, false);
	if (self->submission) {
		struct action_result unknown = {
			.outcome = ACTION_UNKNOWN,
			.message = "berth was closed before the scheduler answered"};

		error_format(&app->exit_message, "%s", submission_describe(&unknown, &app->frame));
		submission_free(self->submission);
	}
	task_fini(&self->file_task);
	stored_fini(app, self);
	draft_fini(&self->draft);
	draft_fini(&self->preview);
	suggestions_fini(&self->suggestions);
	list_fini(&self->list);
	buf_fini(&self->answer);
	buf_fini(&self->message);
	buf_fini(&self->file_path);
	buf_fini(&self->to_discard);
}

const struct view compose_view = {
	.title = "Compose",
	.help = "{next}, {up}, {down}\tmove between the fields; typing replaces a short value\n"
		"{next}\taccept the rest of a name, if it is shown in grey\n"
		"{left}, {right}\tstep through the field's choices, if it has any\n"
		"{open}\treview the script, then submit it\n"
		"{fixes}\tchoose a fix, each checked and priced\n"
		"{where}\trank other places, GPU types and times by start, end and cost\n"
		"{save}, {open-file}\tsave the script; open one\n"
		"{editor}\tedit the script in $EDITOR\n"
		"{template}\tsave the form as a template of your own\n"
		"{page-up}, {page-down}\tscroll the script\n"
		"{back}\tleave the form, to use the keys below; the draft is kept\n"
		"{new}, {delete}\tlist your drafts and the kinds of work; discard a draft there",
	.state_size = sizeof(struct composer),
	.update = update,
	.draw = composer_draw,
	.handle = handle,
	.typing = typing,
	.tick = tick,
	.fini = fini,
};
