/* What a job's details have to find out: why it failed, what it uses, and what its log says. */
#ifndef BERTH_UI_VIEW_JOBS_PANE_H
#define BERTH_UI_VIEW_JOBS_PANE_H

#include "jobs/diagnosis.h"
#include "jobs/list.h"
#include "jobs/meter.h"
#include "jobs/why.h"
#include "ui/widget/pager.h"
#include "ui/widget/sheet.h"

/* How long the cursor must rest on a job before the scheduler is asked about it. */
enum { SETTLE_MS = 700 };

enum pane_part { PANE_FAILURE = 1, PANE_USE = 2, PANE_LOG = 4 };

/* It holds no pointer into a snapshot. Zeroed, it is on no job. */
struct job_pane {
	struct buf subject; /* which run of which job */
	int64_t moved_ms;   /* when that changed */
	bool is_passing;    /* the cursor is moving on quickly, so even files wait */

	struct diagnosis diagnosis;
	struct meter meter;
	int64_t metered_ms;
	int asks_left; /* measurements that follow a key, rather than wait their turn */
	bool wants_gpus, shows_use, shows_log;
	struct pager log;
};

/* ROW is the one whose details are on screen, or NULL. PARTS are those to keep up to date. */
void pane_update(struct app *app, struct job_pane *pane, const struct job_rows *rows,
		 const struct job_row *row, unsigned parts);
/* After that: has the job measured again now, and WITH_GPUS by nvidia-smi too. */
void pane_measure_now(struct job_pane *pane, bool with_gpus);
/* The lines that pane_draw_use needs in WIDTH; 0 if there is no use to show. */
int pane_use_height(struct app *app, const struct job_pane *pane, int width);
void pane_draw_use(struct app *app, const struct job_pane *pane, struct rect panel);
void pane_fini(struct job_pane *pane);

/* details.c */

/* The details of a ROW that has ended, or the failure alone of a task in one that has not. */
void pane_add_ended(struct app *app, const struct job_pane *pane, const struct job_row *row,
		    struct sheet *sheet);
/* All about ROW, which is one of the queue's ROWS. WHY is of its waiting job, or NULL. */
struct sheet job_details(struct app *app, const struct job_pane *pane, const struct job_rows *rows,
			 const struct job_row *row, const struct why *why);

#endif
