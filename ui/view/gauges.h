/* The budget's gauge, which two views show. */
#ifndef BERTH_UI_VIEW_GAUGES_H
#define BERTH_UI_VIEW_GAUGES_H

#include "model/budget.h"
#include "ui/draw.h"

int budget_gauge_lines(const struct budget *budget);
/* Takes those lines off the top of *RECT: what is left, a bar, and a legend, whose end it returns.
 */
struct pen draw_budget_gauge(struct rect *rect, const struct budget *budget);

#endif
