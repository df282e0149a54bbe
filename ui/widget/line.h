/* One line of text being edited. */
#ifndef BERTH_UI_WIDGET_LINE_H
#define BERTH_UI_WIDGET_LINE_H

#include "ui/draw.h"
#include "ui/input.h"

struct line_editor {
	size_t cursor; /* in bytes */
	bool replace;  /* the next character typed replaces all of the text */
};

/* Puts the cursor at the end of TEXT. */
struct line_editor line_start(const struct buf *text, bool replace);
/* True if EVENT was one of editing. A paste stops at its first line end. */
bool line_handle(struct line_editor *line, struct buf *text, const struct event *event);
/* A row of a form: LABEL in a column of WIDTH, and TEXT. LINE is NULL unless it has the focus. */
void line_draw_field(const struct line_editor *line, const struct buf *text, struct pen *pen,
		     const char *label, int width);
/* A line in a dialog over SCREEN, with REMARK beneath it in TONE. */
void line_draw_prompt(const struct line_editor *line, const struct buf *text, struct rect screen,
		      const char *title, enum tone tone, const char *remark);

/* The "/" filter of a list. */
struct filter_box {
	struct buf text;
	struct line_editor line;
	bool typing;
};

/* True if EVENT was the filter's, which may then have changed. */
bool filter_box_handle(struct filter_box *filter, const struct event *event);
/* Takes a line off the bottom of *RECT, if there is a filter or it is being typed. */
void filter_box_draw(const struct filter_box *filter, struct rect *rect, const char *example,
		     const char *error_text);

#endif
