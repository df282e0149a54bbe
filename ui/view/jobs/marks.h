/* The rows that the user has marked, to act on together. */
#ifndef BERTH_UI_VIEW_JOBS_MARKS_H
#define BERTH_UI_VIEW_JOBS_MARKS_H

#include "ui/view/jobs/browser.h"

struct marks {
	struct arena arena;
	struct map keys; /* of rows; an unmarked one has a NULL value */
};

/* Only the jobs that ROWS list: a mark that the filter hides does not count. */
struct job_set marks_listed(const struct marks *marks, const struct job_rows *rows,
			    struct arena *arena);
/* False if ACTION is not about marks. */
bool marks_handle(struct app *app, struct marks *marks, struct browser *browser,
		  enum key_action action);
void marks_clear(struct marks *marks);

#endif
