/* An action in the dashboard: its dialogs, and the notice of its outcome. */
#ifndef BERTH_UI_VIEW_JOBS_ACTING_H
#define BERTH_UI_VIEW_JOBS_ACTING_H

#include "jobs/bulk_action.h"
#include "jobs/resubmit.h"
#include "jobs/why.h"
#include "ui/app.h"
#include "ui/widget/line.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

enum acting_stage {
	ACTING_IDLE,
	ACTING_CONFIRMING,
	ACTING_ASKING_TIME,
	ACTING_CHOOSING_FIX,
	ACTING_FINDING_SCRIPT,
	ACTING_OFFERING, /* a script to submit */
	ACTING_SENDING,
};

/* It holds no pointer into a snapshot, so what is confirmed is what was shown. */
struct acting {
	enum acting_stage stage;
	bool seen; /* its question has been drawn: keys that came before that do not answer it */
	struct arena arena;
	struct sheet sheet;
	const char *title;
	int scroll;

	struct bulk_action bulk;
	struct buf answer;
	struct line_editor line;

	const char *id; /* of the job to fix or to run again */
	struct job_fix *fixes;
	size_t fix_count;
	struct list choice;
	const struct job_fix *unconfirmed; /* the chosen one, until a dry run has answered */
	struct resubmit resubmit;
	bool opens_composer; /* at once, unless there is a doubt to read first */
	struct submission *submission;
};

/* Each does nothing but say so while an earlier action is under way. */
void acting_begin(struct app *app, struct acting *self, enum action_kind kind,
		  const struct job_selection *selection, struct job_set shown);
void acting_fix(struct app *app, struct acting *self, const struct why *why);
/* Offers to run the ended JOBS again; or with IN_COMPOSER, opens them there. */
void acting_rerun(struct app *app, struct acting *self, struct job_set jobs, bool in_composer);
void acting_shell(struct app *app, struct job_set jobs);

/* Draws any question over RECT, and then replaces the hints. */
void acting_draw(struct acting *self, struct rect rect, struct hints *hints);
/* While a dialog is open, it takes every event but Ctrl-C. */
bool acting_handle(struct app *app, struct acting *self, const struct event *event);
void acting_tick(struct app *app, struct acting *self);
void acting_fini(struct app *app, struct acting *self);

/* For acting.c and resubmit.c. */
bool acting_reset(struct app *app, struct acting *self, enum acting_stage stage);
/* FIX is for a waiting job, and lasts as long as SELF's arena; else it is NULL. */
void resubmit_begin(struct app *app, struct acting *self, const struct job_fix *fix);
void resubmit_tick(struct app *app, struct acting *self);
void resubmit_handle(struct app *app, struct acting *self, enum key_action action);

#endif
