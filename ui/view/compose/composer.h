/* The composer's state, shared by the files of this folder. */
#ifndef BERTH_UI_VIEW_COMPOSE_COMPOSER_H
#define BERTH_UI_VIEW_COMPOSE_COMPOSER_H

#include "cluster/compose/compose.h"
#include "cluster/compose/store.h"
#include "cluster/submission.h"
#include "ui/app.h"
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
	PHASE_SENDING,
	PHASE_TELLING, /* why the job was not submitted */
};

enum question { ASK_SAVE, ASK_OPEN, ASK_TEMPLATE };

struct composer {
	bool started;
	enum phase phase;
	struct templates templates;
	struct draft draft, preview;
	bool has_draft;
	bool unsaved;	    /* it differs from any file or job made from it */
	int64_t keep_at_ms; /* when to store it for the next run; 0 if it is stored */
	bool keep_failed;

	enum box focus;
	struct line line;
	int form_top, script_scroll;
	struct rect box_spots[BOX_COUNT];
	struct list list; /* of whichever chooser is up */

	enum question question;
	enum phase after_question;
	struct buf answer;
	struct line answer_line;
	struct buf message; /* of PHASE_TELLING, or a failed answer */
	struct submission *submission;

	/* Looked for once each time that their box is entered. */
	struct arena software_arena;
	struct words software;
	bool has_software;

	bool is_large; /* the window has room for the places beside the verdict */

	/* All from here on is worked out again after a change of the draft, phase or cluster. */
	struct memo memo;
	enum phase phase_worked_out;
	struct advisor advisor;
	const struct template **offered;
	size_t offered_count;
	struct composition made; /* of the draft; while picking, of the preview */
	struct fix_list fixes;
	struct option_list options;
	const char *hints[BOX_COUNT];
	struct words choices; /* for the box in focus */
};

/* compose.c */
void composer_changed(struct composer *self);
void composer_go(struct composer *self, enum phase phase);
void composer_focus(struct composer *self, enum box box);
/* Call once the draft has been replaced. */
void composer_adopt(struct composer *self);

/* form.c */
void form_draw(struct app *app, struct composer *self, struct rect panel);
bool form_handle(struct app *app, struct composer *self, const struct event *event);

/* panes.c */
void script_draw(struct app *app, struct composer *self, struct rect panel);
struct sheet verdict_sheet(struct app *app, const struct composer *self, const char **title,
			   enum tone *tone);

/* choosers.c: the kind of work, a fix, a place. */
void chooser_draw(struct composer *self, struct rect rect);
/* The places, only to be looked at. */
void places_draw(const struct composer *self, struct rect panel);
bool chooser_handle(struct app *app, struct composer *self, const struct event *event);

/* files.c: saving, opening, and the user's editor. */
void files_ask(struct composer *self, enum question question);
void files_draw(struct app *app, const struct composer *self, struct rect rect);
bool files_handle(struct app *app, struct composer *self, const struct event *event);
bool files_open(struct composer *self, const char *path, struct error *err);
void files_edit(struct app *app, struct composer *self);
void files_keep_draft(struct app *app, struct composer *self);
/* The draft has become a file or a job, so nothing would be lost with it. */
void files_draft_done(struct app *app, struct composer *self);

/* send.c */
void send_review(struct app *app, struct composer *self);
bool send_handle(struct app *app, struct composer *self, const struct event *event);
void send_collect(struct app *app, struct composer *self);

#endif
