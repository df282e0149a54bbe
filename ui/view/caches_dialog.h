/* Shows what moving the caches to scratch would change, asks, and does it. */
#ifndef BERTH_UI_VIEW_CACHES_DIALOG_H
#define BERTH_UI_VIEW_CACHES_DIALOG_H

#include "storage/caches/change.h"
#include "ui/app.h"

enum caches_phase { CACHES_CLOSED, CACHES_WORKING, CACHES_ASKING, CACHES_TELLING };

/* A zeroed one is closed. */
struct caches_dialog {
	enum caches_phase phase;
	struct caches_move move;
	struct arena arena; /* of the report */
	struct caches_report report;
	bool failed;
	struct error error;
	int scroll;
};

/* ROOT may be NULL, for the usual place. */
void caches_dialog_open(struct caches_dialog *self, struct app *app, const char *root);
/* True when a move has just ended. */
bool caches_dialog_tick(struct caches_dialog *self, struct app *app);
void caches_dialog_draw(struct caches_dialog *self, struct app *app, struct rect screen,
			struct hints *hints);
bool caches_dialog_handle(struct caches_dialog *self, struct app *app, const struct event *event);
void caches_dialog_close(struct caches_dialog *self);

#endif
