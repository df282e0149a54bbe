#include "ui/widget/sheet.h"

#include "base/text.h"

enum { MIN_MARGINS = 16, MIN_SPARE_LINES = 6, PAGE_LINES = 10 };

void sheet_add(struct sheet *sheet, const char *label, enum tone tone, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = arena_vprintf(sheet->arena, format, args);
	va_end(args);
	if (*text || !label) {
		*ARENA_PUSH(sheet->arena, sheet->entries, sheet->count) =
			(struct sheet_entry){arena_strdup(sheet->arena, label), tone, text};
	}
}

void sheet_add_text(struct sheet *sheet, enum tone tone, const char *text)
{
	if (text) {
		sheet_add(sheet, NULL, tone, "%s", text);
	}
}

void sheet_add_each(struct sheet *sheet, enum tone tone, struct words texts)
{
	for (size_t i = 0; i < texts.count; i++) {
		sheet_add_text(sheet, tone, texts.items[i]);
	}
}

void sheet_add_field(struct sheet *sheet, const char *label, const char *text)
{
	sheet_add(sheet, label, TONE_PLAIN, "%s", text_or(text, ""));
}

void sheet_add_facts(struct sheet *sheet, struct fact_list facts)
{
	for (size_t i = 0; i < facts.count; i++) {
		sheet_add_field(sheet, facts.items[i].label, facts.items[i].text);
	}
}

/* Draws what falls inside RECT, starting at line FIRST of it, and returns the height of all. */
static int lay_out(const struct sheet *sheet, struct rect rect, int first)
{
	SCOPED(buf_fini) struct buf clean = {0}, part = {0};
	int label_width = 0, line = first;

	for (size_t i = 0; i < sheet->count; i++) {
		const char *label = sheet->entries[i].label;

		label_width = max_int(label_width,
				      label ? min_int(draw_width(label) + 2, rect.w / 2) : 0);
	}
	for (size_t i = 0; i < sheet->count && rect.w > 0; i++) {
		const struct sheet_entry *entry = &sheet->entries[i];
		int indent = entry->label ? label_width : 0, hang = 0;
		struct pen pen = pen_at(rect, line);

		buf_clear(&clean);
		text_clean(&clean, text_or(entry->text, " "));
		pen_field(&pen, sheet->lists_keys ? TONE_ACCENT : TONE_MUTED,
			  text_or(entry->label, ""), indent - 1, false);
		for (const char *at = buf_text(&clean);
		     text_wrap(&at, rect.w - indent - hang, &part); line++) {
			pen = pen_at(rect, line);
			pen.x += indent + hang;
			hang = text_after(entry->text, "- ") ? 2 : 0;
			pen_put(&pen, entry->tone, buf_text(&part));
		}
	}
	return line - first;
}

int sheet_height(const struct sheet *sheet, int width)
{
	return lay_out(sheet, (struct rect){.w = width}, 0);
}

void sheet_draw_bare(const struct sheet *sheet, struct rect rect)
{
	lay_out(sheet, rect, 0);
}

void scroll_clamp(int *scroll, int lines, struct rect panel)
{
	int hidden = max_int(0, lines - (panel.h - 2));

	*scroll = max_int(0, min_int(*scroll, hidden));
	if (hidden) {
		draw_bottom_note(panel, "%s%s more", *scroll ? glyph(GLYPH_MORE_ABOVE) : "",
				 *scroll < hidden ? glyph(GLYPH_MORE_BELOW) : "");
	}
}

void sheet_draw(const struct sheet *sheet, struct rect panel, enum tone tone, const char *title,
		int *scroll)
{
	struct rect inside = draw_panel(panel, tone, title);
	int top = 0;

	if (!scroll) {
		scroll = &top;
	}
	scroll_clamp(scroll, sheet_height(sheet, inside.w), panel);
	lay_out(sheet, inside, -*scroll);
}

struct rect dialog_space(struct rect screen, int width, int height)
{
	/* A thin margin would show only fragments of the screen behind. */
	if (screen.w - width < MIN_MARGINS) {
		width = screen.w;
	}
	if (screen.h - height < MIN_SPARE_LINES) {
		height = screen.h;
	}

	struct rect space = {screen.x + (screen.w - width) / 2, screen.y + (screen.h - height) / 2,
			     width, height};

	draw_dim_behind(screen, space);
	return space;
}

void sheet_draw_dialog(const struct sheet *sheet, struct rect screen, enum tone tone,
		       const char *title, int *scroll)
{
	int width = min_int(DIALOG_WIDTH, screen.w);

	sheet_draw(sheet, dialog_space(screen, width, sheet_height(sheet, width - 4) + 2), tone,
		   title, scroll);
}

bool scroll_handle(int *scroll, const struct event *event)
{
	*scroll += event_lines(event, PAGE_LINES);
	return event_lines(event, PAGE_LINES) != 0;
}
