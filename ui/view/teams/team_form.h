/* The dialog that adds or changes one team. */
#ifndef BERTH_UI_VIEW_TEAMS_TEAM_FORM_H
#define BERTH_UI_VIEW_TEAMS_TEAM_FORM_H

#include "budget/team_edit.h"
#include "ui/app.h"
#include "ui/widget/line.h"

/* Zeroed, it is closed. */
struct team_form {
	bool is_open, is_new;
	struct buf values[TEAM_FIELD_COUNT];
	enum team_field focus;
	struct line_editor line;
	struct error fault;	    /* of the field in focus; empty if there is none */
	struct buf doubted_account; /* which is taken if it is given again */
	struct rect spots[TEAM_FIELD_COUNT];
};

/* TEAM is NULL for a new one. */
void team_form_open(struct app *app, struct team_form *form, const struct team *team);
void team_form_draw(struct app *app, struct team_form *form, struct rect screen,
		    struct hints *hints);
/* False for a key that works everywhere. *SAVED is the name of the team if it has been saved. */
bool team_form_handle(struct app *app, struct team_form *form, const struct event *event,
		      const char **saved);
void team_form_fini(struct team_form *form);

#endif
