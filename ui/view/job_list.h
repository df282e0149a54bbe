/* A panel of jobs, and the details of one: shared by Overview, Jobs and Cluster. */
#ifndef BERTH_UI_VIEW_JOB_LIST_H
#define BERTH_UI_VIEW_JOB_LIST_H

#include "cluster/jobs.h"
#include "ui/app.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

/* Puts the cursor back on its job after ROWS have changed. */
void job_list_recall(struct list *list, const struct job_rows *rows);
enum list_result job_list_handle(struct list *list, const struct job_rows *rows,
				 const struct event *event);
/* The title is NAME and the tally. NOTE, for the top border, may be NULL. */
void job_list_draw(struct app *app, struct list *list, const struct job_rows *rows,
		   struct rect panel, const char *name, const char *note);
/* With EXPLAINED, the sheet already says why the job waits. */
void job_details(struct sheet *sheet, struct app *app, const struct job_rows *rows,
		 const struct job_row *row, bool explained);

#endif
