/* What surrounds a view: the heading, the tabs, trouble with the sources, the footer and help. */
#ifndef BERTH_UI_FRAME_H
#define BERTH_UI_FRAME_H

#include "ui/app.h"

/* Whether the offer of the demo stands in for the view, there being no scheduler. */
bool frame_offers_demo(const struct app *app);
/* Draws the whole screen. SOURCES are those of the view. */
void frame_draw(struct app *app, unsigned sources, bool typing);

#endif
