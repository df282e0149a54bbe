/* The budget's gauge, which two views show. */
#ifndef BERTH_UI_VIEW_GAUGES_H
#define BERTH_UI_VIEW_GAUGES_H

#include "model/budget.h"
#include "ui/draw.h"

/* Takes up to three lines off the top of *RECT: what is left, a bar, and its legend. */
void draw_budget_gauge(struct rect *rect, const struct budget *budget);

#endif
