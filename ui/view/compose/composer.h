/* The composer's state, shared by the files of this folder. */
#ifndef BERTH_UI_VIEW_COMPOSE_COMPOSER_H
#define BERTH_UI_VIEW_COMPOSE_COMPOSER_H

#include "compose/kept_drafts.h"
#include "compose/suggestions.h"
#include "compose/templates.h"
#include "submit/confirm.h"
#include "submit/submission.h"
#include "ui/app.h"
#include "ui/view/start_options.h"
#include "ui/widget/line.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

enum phase {
	PHASE_PICKING, /* the kind of work */
	PHASE_RESTING, /* the form is shown, but keys are the dashboard's */
	PHASE_EDITING,
	PHASE_FIXES,
	PHASE_WHERE,
	PHASE_REVIEW,
	PHASE_ASKING,	  /* for a file's name */
	PHASE_CONFIRMING, /* that it may be overwritten */
	PHASE_WAITING,	  /* for its filesystem */
	PHASE_SENDING,
	PHASE_TELLING, /* why the job was not submitted */
};

enum composer_question { ASK_SAVE, ASK_OPEN, ASK_TEMPLATE };

/* A row of the list that a job starts from. */
struct kind_row {
	enum { KIND_IN_FORM, KIND_KEPT, KIND_TEMPLATE } type;
	const char *key, *title, *about;
	const struct draft *draft;
};

struct composer {
	bool started;
	bool is_touched; /* it is too late to put the last draft into the form unasked */
	enum phase phase;
	struct templates templates;
	struct task templates_task;
	struct kept_drafts kept;
	struct buf to_discard; /* the key of the draft that the last key asked about */
	struct draft draft, preview;
	bool has_draft;
	bool unsaved;	    /* it differs from any file or job made from it */
	int64_t keep_at_ms; /* when to store it for the next run; 0 if it is stored */

	enum field focus;
	struct line_editor line;
	int form_top, script_scroll;
	struct rect field_rects[FIELD_COUNT];
	struct list list; /* of whichever chooser is up */

	enum composer_question question;
	enum phase after_question;
	struct buf answer;
	struct line_editor answer_line;
	struct task file_task; /* on the answer */
	struct buf file_path;
	struct buf message; /* of PHASE_TELLING, or a failed answer */
	struct submission *submission;

	bool is_large;	       /* the window has room for the places beside the verdict */
	bool shows_all_places; /* those too that could never run it */
	struct suggestions suggestions;

	/* All from here on is worked out again after a change of the draft, phase or cluster. */
	struct view_cache cache;
	enum phase cached_phase;
	struct checker checker;
	struct kind_row *kinds;
	size_t kind_count, kept_count;
	struct composition made;	 /* of the draft; while picking, of the preview */
	bool suggestions_wait, is_drawn; /* for the frame of the last key, which has been shown */
	struct fix_list fixes;
	struct place_rows places;
	struct words row_keys; /* of whichever of those two is up */
	struct words choices;  /* for the field in focus */
};

/* compose.c */
/* Whether the kinds of work stand in the form's place, if only behind a question. */
bool composer_is_picking(const struct composer *self);
bool composer_has_question(const struct composer *self);
void composer_changed(struct composer *self);
void composer_go(struct composer *self, enum phase phase);
void composer_focus(struct composer *self, enum field field);
/* Call once the draft has been replaced. */
void composer_adopt(struct composer *self);
/* Sets the form's draft aside, for a copy of DRAFT: that of the kept draft NAME, unless NULL. */
void composer_switch(struct composer *self, const struct draft *draft, const char *name);

/* layout.c */
void composer_draw(struct app *app, void *state, struct rect screen, struct hints *hints);

/* form.c */
void form_draw(struct app *app, struct composer *self, struct rect panel);
/* It wraps round at both ends. */
void form_move_focus(struct composer *self, bool forward);
/* Whether the rest of a name is shown in grey, for Tab to accept. */
bool form_has_completion(const struct composer *self);
bool form_handle(struct app *app, struct composer *self, const struct event *event);

/* panes.c */
void script_draw(struct app *app, struct composer *self, struct rect panel);
struct sheet verdict_sheet(struct app *app, const struct composer *self, const char **title,
			   enum tone *tone);

/* kinds.c: the kind of work, or a kept draft. */
void kinds_update(struct composer *self);
/* The row at the cursor, or NULL. */
const struct kind_row *kinds_chosen(const struct composer *self);
void kinds_draw(struct composer *self, struct rect panel);
void kinds_describe(const struct composer *self, struct sheet *sheet);
bool kinds_handle(struct app *app, struct composer *self, const struct event *event);

/* choosers.c: a fix, a place. */
/* Puts the cursor back on its row, once the rows have been worked out again. */
void chooser_recall(struct composer *self);
void chooser_draw(struct app *app, struct composer *self, struct rect rect);
bool chooser_handle(struct composer *self, const struct event *event);

/* files.c: saving, opening, and the user's editor. */
void files_ask(struct composer *self, enum composer_question question);
void files_draw(struct app *app, const struct composer *self, struct rect rect);
bool files_handle(struct app *app, struct composer *self, const struct event *event);
/* Takes in the answer of a filesystem that was slow. The cache must be up to date. */
void files_collect(struct app *app, struct composer *self);
/* For before the first frame: it waits for the file, some seconds at most. */
bool files_open(struct composer *self, const char *path, struct error *err);
void files_edit(struct app *app, struct composer *self);

/* stored.c: the templates and the kept drafts. */
/* Does nothing after its first call. */
void stored_start(struct app *app, struct composer *self);
void stored_tick(struct app *app, struct composer *self);
void stored_fini(struct app *app, struct composer *self);
void stored_read_templates(struct composer *self);
/* Hands any change of the draft to the kept drafts; stored_keep_draft also starts the writing. */
void stored_update_draft(struct composer *self);
void stored_keep_draft(struct app *app, struct composer *self);
/* The draft has become a file or a job, so nothing would be lost with it. */
void stored_draft_done(struct app *app, struct composer *self);

/* send.c */
void send_review(struct app *app, struct composer *self);
bool send_handle(struct app *app, struct composer *self, const struct event *event);
/* Only AT_KEY is the composition sure to be there, and the user ready for a shell. */
void send_collect(struct app *app, struct composer *self, bool at_key);

#endif
