/* The list that a job starts from: the drafts that are kept, and the kinds of work. */
#include "base/clock.h"
#include "base/text.h"
#include "ui/view/compose/composer.h"

/* The older ones follow the templates, so that those stay in view. */
enum { DRAFTS_AT_TOP = 3 };

enum { KIND_TITLE, KIND_ABOUT };

static const struct column kind_columns[] = {
	{"", .min_width = 24},
	{"", .min_width = 60, .spare = 1},
};

static void add_row(struct composer *self, struct kind_row row)
{
	*ARENA_PUSH(&self->cache.arena, self->kinds, self->kind_count) = row;
}

static void add_kept(struct composer *self, const struct kept_draft *entry)
{
	struct arena *arena = &self->cache.arena;
	const struct draft *draft = &entry->draft;
	const char *host = kept_name_open_on(entry->name, arena);
	const char *what = text_or(draft_get(draft, FIELD_COMMAND), draft_file_name(draft, arena));
	struct label when = format_time(entry->modified_s, clock_wall_ms() / 1000);
	const char *about = arena_printf(arena, "Not saved; last changed %s.", when.text);

	if (host) {
		about = arena_printf(arena, "%s It may be open in berth on %s, so you get a copy.",
				     about, host);
	}
	add_row(self, (struct kind_row){KIND_KEPT, arena_strdup(arena, entry->name),
					arena_printf(arena, "Draft: %s", what), about, draft});
	self->kept_count++;
}

static void add_templates(struct composer *self)
{
	struct arena *arena = &self->cache.arena;

	for (size_t i = 0; i < self->templates.count; i++) {
		const struct template *template = &self->templates.items[i];

		if (draft_is_possible(&self->checker, &template->draft)) {
			add_row(self, (struct kind_row){KIND_TEMPLATE,
							arena_printf(arena, "/%s", template->name),
							buf_text(&template->draft.title),
							buf_text(&template->draft.about),
							&template->draft});
		}
	}
}

static const char *kind_key(const void *rows, size_t row)
{
	return ((const struct kind_row *)rows)[row].key;
}

const struct kind_row *kinds_chosen(const struct composer *self)
{
	return self->list.cursor < self->kind_count ? &self->kinds[self->list.cursor] : NULL;
}

void kinds_update(struct composer *self)
{
	const struct kept_draft *entry = kept_drafts_next(&self->kept, NULL);

	if (self->has_draft) {
		const char *title =
			arena_printf(&self->cache.arena, "Continue your draft, %s",
				     text_or(draft_get(&self->draft, FIELD_NAME), "unnamed"));

		add_row(self, (struct kind_row){KIND_IN_FORM, "form", title, "", &self->draft});
	}
	for (; entry && self->kind_count < DRAFTS_AT_TOP;
	     entry = kept_drafts_next(&self->kept, entry)) {
		add_kept(self, entry);
	}
	if (!self->list.key.length) {
		self->list.cursor = self->has_draft && self->unsaved ? 0 : self->kind_count;
	}
	add_templates(self);
	for (; entry; entry = kept_drafts_next(&self->kept, entry)) {
		add_kept(self, entry);
	}
	list_recall(&self->list, self->kinds, self->kind_count, kind_key);

	const struct kind_row *row = kinds_chosen(self);

	draft_copy(&self->preview, row ? row->draft : &self->draft);
	self->preview.rules = self->checker.adapter->rules;
	if (row && row->type == KIND_TEMPLATE) {
		draft_fit(&self->checker, &self->preview);
	}
	self->made = draft_compose(&self->checker, &self->preview);
}

static void fill_kind(const void *rows, size_t index, size_t column, struct cell *cell)
{
	const struct kind_row *row = (const struct kind_row *)rows + index;

	buf_add(&cell->text, column == KIND_TITLE ? row->title : row->about);
	if (column == KIND_ABOUT) {
		cell->tone = TONE_MUTED;
	} else {
		cell->tone = row->type == KIND_TEMPLATE ? TONE_PLAIN : TONE_ACCENT;
	}
}

void kinds_draw(struct composer *self, struct rect panel)
{
	struct table table = {kind_columns, COUNT_OF(kind_columns), self->kind_count, fill_kind,
			      self->kinds};

	list_draw_panel(&self->list, &table, panel, "What kind of work?");
}

void kinds_describe(const struct composer *self, struct sheet *sheet)
{
	const struct kind_row *row = kinds_chosen(self);
	bool has_unsaved = self->has_draft && self->unsaved;

	sheet_add_text(sheet, TONE_PLAIN,
		       row && row->type == KIND_KEPT ? row->about : buf_text(&self->preview.about));
	if (row && row->type == KIND_TEMPLATE &&
	    self->kept_count + has_unsaved >= MAX_KEPT_DRAFTS) {
		sheet_add(sheet, NULL, TONE_WARNING,
			  "berth keeps %d drafts, so a new one removes the oldest.",
			  MAX_KEPT_DRAFTS);
	} else if (row && row->type != KIND_IN_FORM && has_unsaved) {
		sheet_add(sheet, NULL, TONE_MUTED, "Your current draft stays in this list.");
	} else {
		sheet_add(sheet, NULL, TONE_MUTED,
			  "Next, give the command, size and time. berth picks where it runs.");
	}
}

static void discard(struct app *app, struct composer *self, const struct kind_row *row)
{
	if (!text_equal(row->key, buf_text(&self->to_discard))) {
		buf_set(&self->to_discard, row->key);
		app_notify(app, TONE_WARNING, "%s",
			   keymap_fill(&app->frame, "{delete} again discards this draft."));
		return;
	}
	if (row->type == KIND_IN_FORM) {
		stored_draft_done(app, self);
		self->has_draft = false;
		draft_fini(&self->draft);
	} else {
		kept_drafts_remove(&self->kept, row->key);
	}
	buf_clear(&self->to_discard);
	self->cache.valid = false;
	app_notify(app, TONE_PLAIN, "The draft is discarded.");
}

bool kinds_handle(struct app *app, struct composer *self, const struct event *event)
{
	size_t before = self->list.cursor;
	enum list_result result = list_handle(&self->list, self->kind_count, event);
	const struct kind_row *row = kinds_chosen(self);

	list_remember(&self->list, self->kinds, self->kind_count, kind_key);
	if (event->action == DO_DELETE && row && row->type != KIND_TEMPLATE) {
		discard(app, self, row);
		return true;
	}
	buf_clear(&self->to_discard);
	if (result == LIST_OPENED && row && row->type == KIND_IN_FORM) {
		composer_adopt(self);
	} else if (result == LIST_OPENED && row) {
		composer_switch(self, &self->preview, row->type == KIND_KEPT ? row->key : NULL);
		if (row->type == KIND_TEMPLATE && self->focus == FIELD_COMMAND &&
		    *draft_get(&self->draft, FIELD_COMMAND)) {
			form_move_focus(self, true); /* the template has the command already */
		}
	} else if (event->action == DO_BACK && self->has_draft) {
		composer_go(self, PHASE_RESTING);
	} else if (event->action == DO_BACK) {
		app->tab = TAB_OVERVIEW;
	} else if (event->action == DO_OPEN_FILE) {
		files_ask(self, ASK_OPEN);
	} else {
		self->cache.valid = self->cache.valid && self->list.cursor == before;
		return result != LIST_IGNORED;
	}
	return true;
}
