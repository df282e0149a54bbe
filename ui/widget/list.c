#include "ui/widget/list.h"

#include "base/amount.h"
#include "base/text.h"
#include "ui/widget/sheet.h"

/* Columns are sized by whole blocks of rows, so that they hold still while one scrolls. */
enum { BLOCK_ROWS = 64 };

void list_fini(struct list *list)
{
	buf_fini(&list->key);
	*list = (struct list){0};
}

static int row_height(const struct table *table, const int *widths, size_t row)
{
	struct cell cell = {0};
	int height = 1;

	for (size_t i = 0; i < table->column_count; i++) {
		while (widths[i] && table->columns[i].wraps && height < LIST_MAX_LINES &&
		       table_line(table, row, i, widths[i], height - 1, &cell)) {
			height++;
		}
	}
	buf_fini(&cell.text);
	return height;
}

static bool has_titles(const struct table *table)
{
	return table->columns[0].title[0] != '\0';
}

int list_height(const struct table *table, int width, int max)
{
	int widths[TABLE_MAX_COLUMNS], height = has_titles(table);

	table_layout(table, 0, (size_t)max_int(max, 0), max_int(width, 1), true, widths);
	for (size_t row = 0; row < table->row_count && height < max; row++) {
		height += row_height(table, widths, row);
	}
	return min_int(height, max);
}

/* The first row of a screenful that ends with LAST. */
static size_t top_for(const struct table *table, const int *widths, size_t last, int lines)
{
	lines -= row_height(table, widths, last);
	while (last > 0 && (lines -= row_height(table, widths, last - 1)) >= 0) {
		last--;
	}
	return last;
}

static void scroll_to_cursor(struct list *list, const struct table *table, const int *widths)
{
	size_t min = top_for(table, widths, list->cursor, list->rows.h);
	size_t max = top_for(table, widths, table->row_count - 1, list->rows.h);

	list->top = min_size(list->top, min_size(max, list->cursor));
	if (list->top < min) {
		list->top = min;
	}
}

static void draw_line(struct pen pen, const struct table *table, const int *widths, size_t row,
		      int line)
{
	struct cell cell = {0};

	for (size_t i = 0; i < table->column_count; i++) {
		if (!widths[i]) {
			continue;
		}
		table_line(table, row, i, widths[i], line, &cell);
		if (table->columns[i].gauge) {
			pen_gauge(&pen, cell.tone, cell.fraction, widths[i]);
		} else {
			pen_field(&pen, cell.tone, buf_text(&cell.text), widths[i],
				  table->columns[i].right);
		}
		pen.x += TABLE_GAP;
	}
	buf_fini(&cell.text);
}

static void draw_titles(struct pen pen, const struct table *table, const int *widths)
{
	for (size_t i = 0; i < table->column_count; i++) {
		if (widths[i]) {
			pen_field(&pen, TONE_MUTED, table->columns[i].title, widths[i],
				  table->columns[i].right);
			pen.x += TABLE_GAP;
		}
	}
}

void list_draw(struct list *list, const struct table *table, struct rect rect, struct rect panel)
{
	int widths[TABLE_MAX_COLUMNS], y = 0;
	struct rect titles = take_top(&rect, has_titles(table));

	list->rows = take_top(&rect, LIST_MAX_LINES);
	list->shown = 0;
	if (!table->row_count || list->rows.w <= 0) {
		list->rows.h = 0;
		return;
	}
	list->cursor = min_size(list->cursor, table->row_count - 1);

	size_t reach = ((size_t)list->rows.h / BLOCK_ROWS + 1) * BLOCK_ROWS;
	size_t block = list->cursor / BLOCK_ROWS * BLOCK_ROWS,
	       first = block > reach ? block - reach : 0;

	table_layout(table, first, 2 * reach + BLOCK_ROWS, list->rows.w, true, widths);
	scroll_to_cursor(list, table, widths);
	draw_titles(pen_at(titles, 0), table, widths);
	for (size_t row = list->top; row < table->row_count && y < list->rows.h;
	     row++, list->shown++) {
		for (int line = 0, height = row_height(table, widths, row);
		     line < height && y < list->rows.h; line++, y++) {
			struct pen pen = pen_at(list->rows, y);

			if (row == list->cursor && !list->unfocused) {
				pen_choose(&pen, line == 0);
			}
			draw_line(pen, table, widths, row, line);
			list->row_at[y] = row;
		}
	}
	list->rows.h = y;
	if (list->shown < table->row_count) {
		draw_bottom_note(panel, "row %s of %s",
				 format_count((int64_t)list->cursor + 1).text,
				 format_count((int64_t)table->row_count).text);
	}
}

void list_draw_panel(struct list *list, const struct table *table, struct rect panel,
		     const char *title)
{
	list_draw(list, table, draw_panel(panel, TONE_STRONG, title), panel);
}

void list_draw_dialog(struct list *list, const struct table *table, struct rect screen, int width,
		      const char *title)
{
	width = min_int(width, screen.w);

	struct rect panel =
		dialog_space(screen, width, list_height(table, width - 4, screen.h - 2) + 2);
	struct rect inside = draw_panel(panel, TONE_ACCENT, title);

	list_draw(list, table, inside, panel);
	if (!table->row_count) {
		draw_empty(inside, TONE_MUTED, "There is nothing to choose from.", NULL);
	}
}

enum list_result list_handle(struct list *list, size_t count, const struct event *event)
{
	int step = event_lines(event, max_int((int)list->shown - 1, 1));
	size_t at = list->cursor;

	if (!count) {
		return LIST_IGNORED;
	}
	if (event->kind == EVENT_CLICK && rect_holds(list->rows, event->x, event->y)) {
		at = list->row_at[event->y - list->rows.y];
		if (at >= count) { /* the row has gone since it was drawn */
			return LIST_IGNORED;
		}
	} else if (step) {
		at = (size_t)max64((int64_t)at + step, 0);
	} else if (event->action == DO_FIRST || event->action == DO_LAST) {
		at = event->action == DO_FIRST ? 0 : count;
	} else if (event->action != DO_OPEN) {
		return LIST_IGNORED;
	}
	bool opened =
		event->action == DO_OPEN || (event->kind == EVENT_CLICK && at == list->cursor);

	list->cursor = min_size(at, count - 1);
	return opened ? LIST_OPENED : LIST_MOVED;
}

void list_select_key(struct list *list, const char *key)
{
	buf_set(&list->key, text_or(key, ""));
}

void list_remember(struct list *list, const void *rows, size_t count, list_key *key)
{
	list_select_key(list, list->cursor < count ? key(rows, list->cursor) : NULL);
}

void list_recall(struct list *list, const void *rows, size_t count, list_key *key)
{
	for (size_t i = 0; list->key.length && i < count; i++) {
		if (text_equal(key(rows, i), list->key.data)) {
			list->cursor = i;
			return;
		}
	}
	list->cursor = count ? min_size(list->cursor, count - 1) : 0;
}
