/* A panel of jobs, for the views that list them. */
#ifndef BERTH_UI_VIEW_JOB_LIST_H
#define BERTH_UI_VIEW_JOB_LIST_H

#include "jobs/list.h"
#include "ui/app.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

/* These are in jobs/jobs.c. */
/* The user's jobs that ended lately, for a view's cache. */
struct job_set jobs_ended_lately(struct app *app, struct arena *arena);
/* Has the history read now and then, for those that ended before the dashboard was opened. */
void jobs_poll_lately(struct app *app);
/* Has what depends on the job OLD_ID, if that is not empty, wait for NEW_ID instead. */
void jobs_repoint(struct app *app, const char *old_id, const char *new_id);

/* Puts the cursor back on its job after ROWS have changed. */
void job_list_recall(struct list *list, const struct job_rows *rows);
enum list_result job_list_handle(struct list *list, const struct job_rows *rows,
				 const struct event *event);
/* Returns its inside. The title is NAME and the tally. NOTE, for the top border, may be NULL. */
struct rect job_list_panel(struct app *app, const struct job_rows *rows, struct rect panel,
			   const char *name, const char *note);
/* That panel, with the queue's columns. */
void job_list_draw(struct app *app, struct list *list, const struct job_rows *rows,
		   struct rect panel, const char *name, const char *note);

#endif
