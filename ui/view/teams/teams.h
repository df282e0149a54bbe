/* The Budget screen's table of all teams, which opens to one team. */
#ifndef BERTH_UI_VIEW_TEAMS_TEAMS_H
#define BERTH_UI_VIEW_TEAMS_TEAMS_H

#include "budget/standings.h"
#include "budget/team_edit.h"
#include "ui/app.h"
#include "ui/widget/line.h"
#include "ui/widget/list.h"

/* team_form.c: the dialog that adds or changes one team. */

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

enum team_pane { TEAM_PANE_JOBS, TEAM_PANE_MEMBERS, TEAM_PANE_COUNT };

struct teams_screen {
	enum standing_order order;
	bool reversed, is_opened;
	enum team_pane pane;
	struct list table, lists[TEAM_PANE_COUNT];
	struct team_form form;

	struct view_cache cache;
	struct standings standings;

	struct view_cache chosen_cache;
	struct forecast forecast; /* of the chosen team, while that is in view */
};

/* As those of a struct view. */
unsigned teams_update(struct app *app, struct teams_screen *self);
void teams_draw(struct app *app, struct teams_screen *self, struct rect rect, struct hints *hints);
bool teams_handle(struct app *app, struct teams_screen *self, const struct event *event);
void teams_fini(struct teams_screen *self);

#endif
