#include "ui/draw.h"

#include "base/text.h"

#include <curses.h>

static const char *const glyphs[GLYPH_COUNT][2] = {
	[GLYPH_POINTER] = {">", "▎"},	  [GLYPH_CRUMB] = {">", "›"},
	[GLYPH_ELLIPSIS] = {"...", "…"},  [GLYPH_ARROWS] = {"<>", "←→"},
	[GLYPH_MORE_ABOVE] = {"^", "↑"},  [GLYPH_MORE_BELOW] = {"v", "↓"},
	[GLYPH_SOLID] = {"#", "█"},	  [GLYPH_HALF] = {"=", "▒"},
	[GLYPH_FAINT] = {".", "░"},	  [GLYPH_BAR] = {"#", "━"},
	[GLYPH_TRACK] = {".", "─"},	  [GLYPH_LOAD_0] = {".", "·"},
	[GLYPH_LOAD_1] = {":", "▂"},	  [GLYPH_LOAD_2] = {"o", "▃"},
	[GLYPH_LOAD_3] = {"O", "▅"},	  [GLYPH_LOAD_4] = {"#", "▇"},
	[GLYPH_TOP_LEFT] = {"+", "╭"},	  [GLYPH_TOP_RIGHT] = {"+", "╮"},
	[GLYPH_BOTTOM_LEFT] = {"+", "╰"}, [GLYPH_BOTTOM_RIGHT] = {"+", "╯"},
	[GLYPH_ACROSS] = {"-", "─"},	  [GLYPH_DOWN] = {"|", "│"},
};

/* By whether the row is chosen, then by tone. */
static struct look {
	attr_t attributes;
	short pair;
} looks[2][TONE_COUNT];

static int cursor_x, cursor_y;

const char *glyph(enum glyph which)
{
	return glyphs[which][text_is_unicode()];
}

static int clamp(int wanted, int max)
{
	return max_int(0, min_int(wanted, max));
}

struct rect take_top(struct rect *from, int height)
{
	struct rect piece = {from->x, from->y, from->w, clamp(height, from->h)};

	from->y += piece.h;
	from->h -= piece.h;
	return piece;
}

struct rect take_bottom(struct rect *from, int height)
{
	height = clamp(height, from->h);
	from->h -= height;
	return (struct rect){from->x, from->y + from->h, from->w, height};
}

struct rect take_left(struct rect *from, int width)
{
	struct rect piece = {from->x, from->y, clamp(width, from->w), from->h};

	from->x += piece.w;
	from->w -= piece.w;
	return piece;
}

struct rect take_right(struct rect *from, int width)
{
	width = clamp(width, from->w);
	from->w -= width;
	return (struct rect){from->x + from->w, from->y, width, from->h};
}

bool rect_holds(struct rect rect, int x, int y)
{
	return x >= rect.x && x < rect.x + rect.w && y >= rect.y && y < rect.y + rect.h;
}

static struct look make_look(struct style style, short pair)
{
	bool coloured = style.foreground != DEFAULT_COLOUR || style.background != DEFAULT_COLOUR;

	if (!coloured || init_pair(pair, (short)style.foreground, (short)style.background) != OK) {
		pair = 0;
	}
	return (struct look){(style.emphasis & EMPHASIS_BOLD ? A_BOLD : 0) |
				     (style.emphasis & EMPHASIS_DIM ? A_DIM : 0) |
				     (style.emphasis & EMPHASIS_REVERSE ? A_REVERSE : 0) |
				     (style.emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0),
			     pair};
}

void draw_use_theme(const struct theme *theme)
{
	bool wants_colour = false;

	for (enum tone tone = 0; tone < TONE_COUNT; tone++) {
		struct style best = theme_style(theme, tone, 256);

		wants_colour = wants_colour || best.foreground != DEFAULT_COLOUR ||
			       best.background != DEFAULT_COLOUR;
	}
	bool coloured =
		wants_colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	/* A direct-colour terminal reads a number above 7 as a shade of blue. */
	int colours = COLORS > 256 ? 8 : COLORS;

	if (!coloured) {
		colours = 0;
	}
	struct style cursor = theme_style(theme, TONE_CURSOR, colours);
	bool only_tints = cursor.foreground == DEFAULT_COLOUR && !cursor.emphasis;

	for (enum tone tone = 0; tone < TONE_COUNT; tone++) {
		struct style style = theme_style(theme, tone, colours);

		looks[0][tone] = make_look(style, (short)(1 + tone));
		if (tone != TONE_BADGE) {
			style = only_tints ? (struct style){style.foreground, cursor.background,
							    style.emphasis}
					   : cursor;
		}
		looks[1][tone] = make_look(style, (short)(1 + TONE_COUNT + tone));
	}
}

struct rect draw_screen(void)
{
	return (struct rect){0, 0, COLS, LINES};
}

struct rect draw_begin(void)
{
	erase();
	cursor_x = -1;
	return draw_screen();
}

void draw_cursor(int x, int y)
{
	cursor_x = x;
	cursor_y = y;
}

void draw_end(void)
{
	bool shown = cursor_x >= 0 && move(cursor_y, cursor_x) == OK;

	leaveok(stdscr, !shown);
	curs_set(shown);
	refresh();
}

void draw_dim_behind(struct rect screen, struct rect hole)
{
	const struct look *faint = &looks[0][TONE_BORDER];

	for (int line = 0; line < screen.h; line++) {
		mvchgat(screen.y + line, screen.x, screen.w, faint->attributes, faint->pair, NULL);
	}
	for (int line = 0; line < hole.h; line++) {
		struct pen pen = pen_at(hole, line);

		pen_repeat(&pen, TONE_PLAIN, " ", hole.w);
	}
	cursor_x = -1;
}

struct pen pen_at(struct rect rect, int line)
{
	bool inside = line >= 0 && line < rect.h;

	return (struct pen){
		.x = rect.x, .y = rect.y + line, .right = rect.x + (inside ? rect.w : 0)};
}

static void put_clean(struct pen *pen, enum tone tone, attr_t without, const char *text)
{
	const struct look *look = &looks[pen->chosen][tone];

	attr_set(look->attributes & ~without, look->pair, NULL);
	mvaddstr(pen->y, pen->x, text);
	pen->x += text_width(text);
}

void pen_put(struct pen *pen, enum tone tone, const char *text)
{
	SCOPED(buf_fini) struct buf clean = {0}, fitted = {0};

	if (pen->x >= pen->right || !*text) {
		return;
	}
	text_clean(&clean, text);
	text_fit(&fitted, buf_text(&clean), pen->right - pen->x);
	put_clean(pen, tone, A_NORMAL, buf_text(&fitted));
}

void pen_printf(struct pen *pen, enum tone tone, const char *format, ...)
{
	SCOPED(buf_fini) struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	pen_put(pen, tone, buf_text(&text));
}

void pen_repeat(struct pen *pen, enum tone tone, const char *text, int times)
{
	SCOPED(buf_fini) struct buf run = {0};

	for (int i = min_int(times, pen->right - pen->x); i > 0; i--) {
		buf_add(&run, text);
	}
	put_clean(pen, tone, A_UNDERLINE, buf_text(&run)); /* which would double a line */
}

int draw_width(const char *raw)
{
	SCOPED(buf_fini) struct buf clean = {0};

	text_clean(&clean, raw);
	return text_width(buf_text(&clean));
}

void pen_field(struct pen *pen, enum tone tone, const char *text, int width, bool right)
{
	struct pen field = *pen;

	field.right = min_int(pen->right, pen->x + width);
	field.x += right ? max_int(0, width - draw_width(text)) : 0;
	pen_put(&field, tone, text);
	pen->x += width;
}

void pen_put_right(struct pen *pen, enum tone tone, const char *format, ...)
{
	SCOPED(buf_fini) struct buf text = {0};
	struct pen at = *pen;
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	at.x = pen->right - draw_width(buf_text(&text));
	if (at.x >= pen->x) {
		pen->right = at.x;
		pen_put(&at, tone, buf_text(&text));
	}
}

void pen_choose(struct pen *pen, bool pointer)
{
	struct pen fill = *pen;

	pen->chosen = fill.chosen = true;
	if (pen->x < pen->right) { /* out to the border, through the panel's margins */
		fill.x--;
		fill.right++;
		pen_put(&fill, TONE_ACCENT, pointer ? glyph(GLYPH_POINTER) : " ");
		pen_repeat(&fill, TONE_PLAIN, " ", fill.right - fill.x);
	}
}

/* Only 0 gives an empty bar, and only 1 a full one. */
static int filled_cells(double fraction, int width)
{
	if (fraction <= 0 || fraction >= 1) {
		return fraction <= 0 ? 0 : width;
	}
	return max_int(1, min_int((int)(fraction * width + 0.5), width - 1));
}

void pen_gauge(struct pen *pen, enum tone tone, double fraction, int width)
{
	int filled = filled_cells(fraction, width), end = pen->x + width;

	if (fraction >= 0) {
		pen_repeat(pen, tone, glyph(GLYPH_BAR), filled);
		pen_repeat(pen, TONE_BORDER, glyph(GLYPH_TRACK), width - filled);
	}
	pen->x = end;
}

void pen_bar(struct pen *pen, enum tone tone, double solid, double half, int width)
{
	int first = filled_cells(solid, width),
	    both = max_int(first, filled_cells(solid + half, width));

	pen_repeat(pen, tone, glyph(GLYPH_SOLID), first);
	pen_repeat(pen, tone, glyph(GLYPH_HALF), both - first);
	pen_repeat(pen, TONE_BORDER, glyph(GLYPH_FAINT), width - both);
}

static void draw_edge(struct pen pen, enum tone tone, enum glyph left, const char *middle,
		      enum glyph right)
{
	pen_repeat(&pen, tone, glyph(left), 1);
	if (middle) {
		pen_repeat(&pen, tone, middle, pen.right - pen.x - 1);
	}
	pen.x = pen.right - 1;
	pen_repeat(&pen, tone, glyph(right), 1);
}

struct rect draw_panel(struct rect rect, enum tone tone, const char *title)
{
	enum tone border = tone == TONE_STRONG || tone == TONE_MUTED ? TONE_BORDER : tone;
	const char *across = glyph(GLYPH_ACROSS);

	if (rect.w < 5 || rect.h < 2) {
		return (struct rect){rect.x, rect.y, 0, 0};
	}
	draw_edge(pen_at(rect, 0), border, GLYPH_TOP_LEFT, across, GLYPH_TOP_RIGHT);
	for (int line = 1; line < rect.h - 1; line++) {
		draw_edge(pen_at(rect, line), border, GLYPH_DOWN, NULL, GLYPH_DOWN);
	}
	draw_edge(pen_at(rect, rect.h - 1), border, GLYPH_BOTTOM_LEFT, across, GLYPH_BOTTOM_RIGHT);
	if (title) {
		struct pen pen = pen_at((struct rect){rect.x + 1, rect.y, rect.w - 3, 1}, 0);

		pen_printf(&pen, tone, " %s", title);
		pen.right++;
		pen_put(&pen, TONE_PLAIN, " ");
	}
	return (struct rect){rect.x + 2, rect.y + 1, rect.w - 4, rect.h - 2};
}

static PRINTF_LIKE(3, 0) void put_note(struct pen pen, int taken, const char *format, va_list args)
{
	SCOPED(buf_fini) struct buf note = {0};

	buf_vprintf(&note, format, args);
	pen.x += 2 + taken;
	pen.right -= 2;
	if (note.length) {
		pen_put_right(&pen, TONE_MUTED, " %s ", note.data);
	}
}

void draw_top_note(struct rect panel, const char *title, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_note(pen_at(panel, 0), draw_width(title) + 2, format, args);
	va_end(args);
}

void draw_bottom_note(struct rect panel, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_note(pen_at(panel, panel.h - 1), 0, format, args);
	va_end(args);
}

static int wrap(struct rect *rect, enum tone tone, const char *text, bool centred)
{
	SCOPED(buf_fini) struct buf clean = {0}, line = {0};
	int lines = 0;

	text_clean(&clean, text);
	for (const char *at = buf_text(&clean), *start = at;
	     rect->w > 0 && text_wrap(&at, rect->w, &line); start = at) {
		struct pen pen = pen_at(take_top(rect, 1), 0);

		pen.x += centred ? (rect->w - text_width(buf_text(&line))) / 2 : 0;
		pen_put(&pen, tone,
			rect->h ? buf_text(&line) : start); /* the last line shows the cut */
		lines++;
	}
	return lines;
}

void draw_wrapped(struct rect *rect, enum tone tone, const char *text)
{
	wrap(rect, tone, text, false);
}

int wrapped_height(const char *text, int width)
{
	return wrap(&(struct rect){.w = width}, TONE_PLAIN, text, false);
}

void draw_empty(struct rect rect, enum tone tone, const char *heading, const char *advice)
{
	int margin = max_int(0, (rect.w - 64) / 2);

	take_left(&rect, margin);
	take_right(&rect, margin);
	advice = text_or(advice, "");

	int lines = wrapped_height(heading, rect.w) + wrapped_height(advice, rect.w);

	take_top(&rect, (rect.h - lines) / 2);
	wrap(&rect, tone, heading, true);
	wrap(&rect, TONE_MUTED, advice, true);
}
