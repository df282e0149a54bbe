/* What the Overview shares with the Budget and Storage views. */
#ifndef BERTH_UI_VIEW_GAUGES_H
#define BERTH_UI_VIEW_GAUGES_H

#include "session/cluster.h"
#include "ui/draw.h"

int budget_gauge_lines(const struct budget *budget);
/* Takes those lines off *RECT: a bar, what is left, and a legend, whose end it returns. */
struct pen draw_budget_gauge(struct rect *rect, const struct budget *budget);

/* Takes one line off *RECT, and with DETAILED a second that says whose figures they are. */
void draw_place_gauge(struct rect *rect, const struct cluster *cluster, const struct place *place,
		      int name_width, bool detailed);

/* For a panel that has nothing to gauge. ADVICE may be NULL. */
void draw_no_budget(const struct cluster *cluster, struct rect rect, const char *advice);
void draw_no_places(const struct cluster *cluster, struct rect rect);

#endif
