/* A window on a log of any size, which follows its end and can be scrolled and searched. */
#ifndef BERTH_UI_WIDGET_PAGER_H
#define BERTH_UI_WIDGET_PAGER_H

#include "jobs/log.h"
#include "jobs/log_text.h"
#include "ui/app.h"
#include "ui/widget/line.h"

/* A zeroed pager is closed. */
struct pager {
	struct log log;
	struct buf text;    /* that it shows, if it shows no file */
	struct arena arena; /* of the lines */
	struct log_lines lines;
	struct arena row_arena;
	struct log_lines rows; /* the lines, clean and wrapped; a later row has a made-up offset */
	int64_t top;	       /* the offset of the first row shown; LOG_END while it follows */
	int width, height;
	bool is_at_rest; /* its job has ended, so it is seldom read again */
	bool asking, has_read;
	int64_t asked_from, due_ms, rest_ms;
	struct filter_box search;
	int64_t match;	     /* the offset of the last one found */
	struct error remark; /* on the search */
};

void pager_open_log(struct pager *pager, struct cluster *cluster, const struct job *job,
		    bool errors);
void pager_open_text(struct pager *pager, const char *text, bool at_end);
void pager_close(struct pager *pager);
/* Keeps it up to date while it is shown. JOB is needed only until its log has been found. */
void pager_update(struct pager *pager, const struct job *job);
void pager_draw(struct pager *pager, struct rect panel, const char *title);
void pager_hints(const struct pager *pager, struct hints *hints);
/* False for an event that is none of its own. */
bool pager_handle(struct pager *pager, const struct event *event);

#endif
