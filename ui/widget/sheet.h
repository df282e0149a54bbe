/* Labelled paragraphs: a detail pane, a page of help, the body of a dialog. */
#ifndef BERTH_UI_WIDGET_SHEET_H
#define BERTH_UI_WIDGET_SHEET_H

#include "base/fact_list.h"
#include "ui/draw.h"
#include "ui/input.h"

enum { DIALOG_WIDTH = 80 };

struct sheet_entry {
	const char *label; /* NULL for a paragraph of the full width */
	enum tone tone;
	const char *text;
};

struct sheet {
	struct arena *arena;
	struct sheet_entry *entries;
	size_t count;
	bool lists_keys; /* its labels are keys, and look as in the footer */
};

/*
 * A labelled entry with no text is left out; an unlabelled one is a blank line. One that
 * starts with "- " hangs, as the item of a list.
 */
void sheet_add(struct sheet *sheet, const char *label, enum tone tone, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* A paragraph of TEXT, unless it is NULL; and one for each of TEXTS. */
void sheet_add_text(struct sheet *sheet, enum tone tone, const char *text);
void sheet_add_each(struct sheet *sheet, enum tone tone, struct words texts);
/* A labelled entry, unless TEXT is NULL or empty; and one for each of FACTS. */
void sheet_add_field(struct sheet *sheet, const char *label, const char *text);
void sheet_add_facts(struct sheet *sheet, struct fact_list facts);
int sheet_height(const struct sheet *sheet, int width);
void sheet_draw_bare(const struct sheet *sheet, struct rect rect);
/* Draws it in a panel, from line *SCROLL, which is kept in range. SCROLL may be NULL. */
void sheet_draw(const struct sheet *sheet, struct rect panel, enum tone tone, const char *title,
		int *scroll);
/* The same in the middle of SCREEN, over what is there, and no larger than it needs. */
void sheet_draw_dialog(const struct sheet *sheet, struct rect screen, enum tone tone,
		       const char *title, int *scroll);
/* True if EVENT moved *SCROLL. */
bool scroll_handle(int *scroll, const struct event *event);
/* Keeps *SCROLL in range, and says in PANEL's border if some of the LINES are out of view. */
void scroll_clamp(int *scroll, int lines, struct rect panel);

/* Clears a space of about WIDTH by HEIGHT in the middle of SCREEN, and fades the rest. */
struct rect dialog_space(struct rect screen, int width, int height);

#endif
