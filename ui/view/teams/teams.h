/* The Budget screen's table of all teams, which opens to one team. */
#ifndef BERTH_UI_VIEW_TEAMS_TEAMS_H
#define BERTH_UI_VIEW_TEAMS_TEAMS_H

#include "budget/standings.h"
#include "ui/view/teams/team_form.h"
#include "ui/widget/list.h"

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
