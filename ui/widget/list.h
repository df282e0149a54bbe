/* A table with a cursor that scrolls. One whose first column has no title has no line of titles. */
#ifndef BERTH_UI_WIDGET_LIST_H
#define BERTH_UI_WIDGET_LIST_H

#include "base/table.h"
#include "ui/draw.h"
#include "ui/input.h"

enum { LIST_MAX_LINES = 256 };

/* A zeroed list is at its first row. */
struct list {
	size_t cursor, top;
	bool unfocused; /* draws no cursor */
	struct buf key; /* of the cursor's row, by which it is found again after a refresh */

	/* As last drawn. */
	struct rect rows;
	size_t shown, row_at[LIST_MAX_LINES];
};

void list_fini(struct list *list);
/* RECT is within PANEL, whose bottom border gets the cursor's position if rows are out of view. */
void list_draw(struct list *list, const struct table *table, struct rect rect, struct rect panel);
/* The same in a panel of its own.*/
void list_draw_panel(struct list *list, const struct table *table, struct rect panel,
		     const char *title);
/* The same in a dialog over SCREEN, about WIDTH wide. */
void list_draw_dialog(struct list *list, const struct table *table, struct rect screen, int width,
		      const char *title);
/* The lines that all of TABLE takes in WIDTH, titles included, but at most MAX. */
int list_height(const struct table *table, int width, int max);

enum list_result { LIST_IGNORED, LIST_MOVED, LIST_OPENED };

/* Enter, or a click on the cursor's row, opens it. */
enum list_result list_handle(struct list *list, size_t count, const struct event *event);

typedef const char *list_key(const void *rows, size_t row);
/* Has the next list_recall go to the row of KEY, which may be NULL. */
void list_select_key(struct list *list, const char *key);
/* Notes the cursor's row; and after the rows have changed, goes back to it if it is still there. */
void list_remember(struct list *list, const void *rows, size_t count, list_key *key);
void list_recall(struct list *list, const void *rows, size_t count, list_key *key);

#endif
