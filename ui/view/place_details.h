/* The panel of one place on the Storage screen: its gauges, other quotas and notes. */
#ifndef BERTH_UI_VIEW_PLACE_DETAILS_H
#define BERTH_UI_VIEW_PLACE_DETAILS_H

#include "storage/disks.h"
#include "ui/app.h"

struct place_details {
	struct place_list quotas; /* all of every place */
	const char *caches_text;  /* or NULL */
};

/* PLACE has the quota that binds it. */
int place_details_height(struct app *app, const struct place_details *self,
			 const struct place *place, int width);
void place_details_draw(struct app *app, const struct place_details *self,
			const struct place *place, struct rect panel, enum tone tone);

#endif
