/* What the Jobs and History screens share: a list, its details, and a log or script to read. */
#ifndef BERTH_UI_VIEW_JOBS_BROWSER_H
#define BERTH_UI_VIEW_JOBS_BROWSER_H

#include "ui/view/job_list.h"
#include "ui/view/jobs/pane.h"

enum pager_content { READING_NOTHING, READING_LOG, READING_SCRIPT, READING_COMMANDS };

struct browser {
	struct job_choice choice;
	struct arena unfolded; /* holds the choice's list of them */
	struct filter_box filter;
	struct list list;
	bool details_toggled; /* from the usual: shown on a wide screen, hidden on a narrow one */
	bool wide;
	int details_scroll;
	struct job_pane pane;

	enum pager_content reading;
	bool fills_screen, errors;
	struct pager pager;
	struct buf subject; /* which job the pager is on */
	struct script_search search;
	struct kept_listing kept;
	bool seeks_script, was_waiting;

	struct view_cache mine_cache;
	const struct job_list *mine; /* it outlasts a change of filter or order */

	struct view_cache sorted_cache;
	enum whose sorted_whose;
	struct sorted_jobs sorted;

	struct view_cache cache;
	struct job_rows rows;
};

#define BROWSER_HELP \
	"{log}, {other-log}\tfollow its output; its errors. {open} then searches them\n" \
	"{script}\tits script\n" \
	"{commands}\tthe commands that berth has run\n" \
	"{fold}\tfold or unfold an array; also {left} and {right}\n" \
	"{sort}, {reverse}\tsort by the next column; reverse the order\n" \
	"{filter}\tfilter by words, or by state: user: {queue}: account: qos: name: node: " \
	"reason: gpu: or id:, as in 'state:pending,held gpu !user:bob'. A comma means or, and ! " \
	"means not."

/* True if the rows were rebuilt. */
bool browser_update(struct app *app, struct browser *self);
/* The one at the cursor, or NULL. */
const struct job_row *browser_row(const struct browser *self);
bool browser_shows_details(const struct browser *self);
/* Draws the filter and any log, which take their room from *RECT. False if none is left. */
bool browser_draw_around(struct app *app, struct browser *self, struct rect *rect,
			 struct hints *hints);
void browser_draw_details(struct app *app, struct browser *self, struct rect *rect,
			  const struct sheet *sheet);
/* As "by name"; NULL in the usual order. */
const char *browser_order(struct app *app, const struct browser *self);
/* The first hints. False while the filter is typed, when no others apply. */
bool browser_hints(const struct browser *self, struct hints *hints);
bool browser_handle(struct app *app, struct browser *self, const struct event *event);
bool browser_typing(const struct browser *self);
void browser_stop_reading(struct browser *self);
void browser_fini(struct browser *self);

#endif
