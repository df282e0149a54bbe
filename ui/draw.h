/* Drawing. Text is cleaned and clipped here, so views may pass anything, at any size. */
#ifndef BERTH_UI_DRAW_H
#define BERTH_UI_DRAW_H

#include "ui/theme.h"

struct rect {
	int x, y, w, h;
};

/* Each cuts up to so much off one side of *FROM, and returns that piece. */
struct rect take_top(struct rect *from, int height);
struct rect take_bottom(struct rect *from, int height);
struct rect take_left(struct rect *from, int width);
struct rect take_right(struct rect *from, int width);
bool rect_holds(struct rect rect, int x, int y);

static inline int min_int(int a, int b)
{
	return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
	return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

enum glyph {
	GLYPH_POINTER,
	GLYPH_CRUMB,
	GLYPH_ELLIPSIS,
	GLYPH_ARROWS,
	GLYPH_MORE_ABOVE,
	GLYPH_MORE_BELOW,
	GLYPH_SOLID,
	GLYPH_HALF,
	GLYPH_FAINT,
	GLYPH_BAR,
	GLYPH_TRACK,
	GLYPH_LOAD_0,
	GLYPH_LOAD_1,
	GLYPH_LOAD_2,
	GLYPH_LOAD_3,
	GLYPH_LOAD_4,
	GLYPH_TOP_LEFT,
	GLYPH_TOP_RIGHT,
	GLYPH_BOTTOM_LEFT,
	GLYPH_BOTTOM_RIGHT,
	GLYPH_ACROSS,
	GLYPH_DOWN,
	GLYPH_COUNT
};

/* In UTF-8 or in ASCII, as the locale allows. */
const char *glyph(enum glyph which);

void draw_use_theme(const struct theme *theme);
struct rect draw_screen(void);
/* Starts a frame, and returns the whole screen. */
struct rect draw_begin(void);
void draw_end(void);
/* Shows the terminal's cursor there in this frame. */
void draw_cursor(int x, int y);
/* Fades what has been drawn in SCREEN, and clears HOLE. */
void draw_dim_behind(struct rect screen, struct rect hole);

/* Writes along one line, and stops at its right edge. */
struct pen {
	int x, y, right;
	bool chosen; /* on the row that the cursor is on */
};

/* A pen outside RECT writes nothing. */
struct pen pen_at(struct rect rect, int line);
void pen_put(struct pen *pen, enum tone tone, const char *text);
void pen_printf(struct pen *pen, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void pen_repeat(struct pen *pen, enum tone tone, const char *text, int times);
/* TEXT in exactly WIDTH columns. */
void pen_field(struct pen *pen, enum tone tone, const char *text, int width, bool right);
/* Writes at the right edge, which then moves in; nothing if there is no room. */
void pen_put_right(struct pen *pen, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* Marks the row as the cursor's, and fills its background. */
void pen_choose(struct pen *pen, bool pointer);
/* A thin gauge; blank if FRACTION is negative. */
void pen_gauge(struct pen *pen, enum tone tone, double fraction, int width);
/* A thick one, of two parts. */
void pen_bar(struct pen *pen, enum tone tone, double solid, double half, int width);

/* The width of RAW once cleaned. */
int draw_width(const char *raw);
/*
 * Draws a border, and returns the space inside it and a blank either side. TONE is that of TITLE,
 * which may be NULL, and of the border too if it is a colour.
 */
struct rect draw_panel(struct rect rect, enum tone tone, const char *title);
/* A remark at the right of a panel's top border, if it fits beside TITLE; or of its bottom. */
void draw_top_note(struct rect panel, const char *title, const char *format, ...) PRINTF_LIKE(3, 4);
void draw_bottom_note(struct rect panel, const char *format, ...) PRINTF_LIKE(2, 3);
/* Wraps TEXT at the top of *RECT, which shrinks. */
void draw_wrapped(struct rect *rect, enum tone tone, const char *text);
int wrapped_height(const char *text, int width);
/* A heading and advice, centred, for a panel with nothing to show. ADVICE may be NULL. */
void draw_empty(struct rect rect, enum tone tone, const char *heading, const char *advice);

#endif
