#include "ui/widget/line.h"

#include "base/text.h"
#include "ui/widget/sheet.h"

#include <string.h>

enum { MAX_LINE_BYTES = 8192, PROMPT_WIDTH = 64 };

struct line_editor line_start(const struct buf *text, bool replace)
{
	return (struct line_editor){text->length, replace && text->length};
}

static bool continues(const char *text, size_t at)
{
	return ((unsigned char)text[at] & 0xc0) == 0x80;
}

static size_t before(const char *text, size_t at)
{
	while (at > 0 && continues(text, --at)) {
	}
	return at;
}

static size_t after(const char *text, size_t at)
{
	while (text[at] && continues(text, ++at)) {
	}
	return at;
}

static size_t word_before(const char *text, size_t at)
{
	while (at > 0 && text[at - 1] == ' ') {
		at--;
	}
	while (at > 0 && text[at - 1] != ' ') {
		at--;
	}
	return at;
}

static void insert(struct line_editor *line, struct buf *text, const char *typed)
{
	SCOPED(buf_fini) struct buf kept = {0};

	for (typed += strspn(typed, "\r\n"); *typed && *typed != '\r' && *typed != '\n'; typed++) {
		if ((unsigned char)*typed >= ' ' || *typed == '\t') {
			buf_add_char(&kept, (char)(*typed == '\t' ? ' ' : *typed));
		}
	}
	if (line->replace) {
		buf_clear(text);
		line->cursor = 0;
	}
	if (text->length + kept.length <= MAX_LINE_BYTES) {
		buf_splice(text, line->cursor, 0, buf_text(&kept));
		line->cursor += kept.length;
	}
}

static void erase_between(struct line_editor *line, struct buf *text, size_t from, size_t to)
{
	buf_splice(text, from, to - from, "");
	line->cursor = from;
}

bool line_handle(struct line_editor *line, struct buf *text, const struct event *event)
{
	const char *bytes = buf_text(text);
	size_t at = line->cursor = min_size(line->cursor, text->length);

	switch (event->action) {
	case DO_LEFT:
		line->cursor = before(bytes, at);
		break;
	case DO_RIGHT:
		line->cursor = after(bytes, at);
		break;
	case DO_FIRST:
	case DO_LAST:
		line->cursor = event->action == DO_FIRST ? 0 : text->length;
		break;
	case DO_ERASE:
		erase_between(line, text, before(bytes, at), at);
		break;
	case DO_DELETE:
		erase_between(line, text, at, after(bytes, at));
		break;
	case DO_ERASE_WORD:
		erase_between(line, text, word_before(bytes, at), at);
		break;
	case DO_ERASE_ALL:
		erase_between(line, text, 0, text->length);
		break;
	default:
		if (!*event->text) {
			return false;
		}
		insert(line, text, event->text);
	}
	line->replace = false;
	return true;
}

/* Draws in what is left of PEN's line, scrolled to keep the cursor in view. */
static void line_draw(const struct line_editor *line, const struct buf *text, struct pen *pen)
{
	const char *bytes = buf_text(text);
	size_t cursor = min_size(line->cursor, text->length), start = cursor;
	int room = pen->right - pen->x - (bytes[cursor] ? 2 : 1), width = 0;
	SCOPED(buf_fini) struct buf character = {0};

	while (start > 0) {
		size_t previous = before(bytes, start);

		buf_clear(&character);
		buf_append(&character, bytes + previous, start - previous);
		if (width + draw_width(character.data) > room) {
			break;
		}
		width += draw_width(character.data);
		start = previous;
	}
	if (room >= 0) {
		draw_cursor(pen->x + width, pen->y);
	}
	pen_put(pen, line->replace ? TONE_BADGE : TONE_PLAIN, bytes + start);
}

void line_draw_field(const struct line_editor *line, const struct buf *text, struct pen *pen,
		     const char *label, int width)
{
	if (line) {
		pen_choose(pen, true);
		pen_field(pen, TONE_STRONG, label, width, false);
		line_draw(line, text, pen);
	} else {
		pen_field(pen, TONE_MUTED, label, width, false);
		pen_put(pen, TONE_PLAIN, buf_text(text));
	}
}

void line_draw_prompt(const struct line_editor *line, const struct buf *text, struct rect screen,
		      const char *title, enum tone tone, const char *remark)
{
	int width = min_int(PROMPT_WIDTH, screen.w);
	struct rect rect =
		draw_panel(dialog_space(screen, width, 3 + wrapped_height(remark, width - 4)),
			   TONE_ACCENT, title);
	struct pen pen = pen_at(take_top(&rect, 1), 0);

	pen_printf(&pen, TONE_ACCENT, "%s ", glyph(GLYPH_CRUMB));
	line_draw(line, text, &pen);
	draw_wrapped(&rect, tone, remark);
}

bool filter_box_handle(struct filter_box *filter, const struct event *event)
{
	if (event->action == DO_BACK && (filter->typing || filter->text.length)) {
		buf_clear(&filter->text);
		filter->typing = false;
	} else if (event->action == DO_FILTER) {
		filter->line = line_start(&filter->text, false);
		filter->typing = true;
	} else if (filter->typing && event->action == DO_OPEN) {
		filter->typing = false;
	} else {
		filter->typing = filter->typing && event->kind != EVENT_CLICK;
		return filter->typing && line_handle(&filter->line, &filter->text, event);
	}
	return true;
}

void filter_box_draw(const struct filter_box *filter, struct rect *rect, const char *example,
		     const char *error_text)
{
	if (!filter->typing && !filter->text.length) {
		return;
	}
	struct pen pen = pen_at(take_bottom(rect, 1), 0);

	pen_put(&pen, TONE_ACCENT, " /");
	if (filter->typing) {
		line_draw(&filter->line, &filter->text, &pen);
	} else {
		pen_put(&pen, TONE_PLAIN, buf_text(&filter->text));
	}
	if (error_text || !filter->text.length) {
		pen_printf(&pen, error_text ? TONE_WARNING : TONE_MUTED, "  %s",
			   text_or(error_text, example));
	}
}
