#include "base/table.h"

#include "base/amount.h"
#include "base/text.h"

#include <string.h>

void table_cell(const struct table *table, size_t row, size_t column, struct cell *cell)
{
	buf_clear(&cell->text);
	*cell = (struct cell){.text = cell->text, .fraction = -1};
	table->fill(table->rows, row, column, cell);
	if (!text_is_plain(buf_text(&cell->text))) {
		struct buf raw = cell->text;

		cell->text = (struct buf){0};
		text_clean(&cell->text, raw.data);
		buf_fini(&raw);
	}
}

/* Row by row, since a long table does not fit in the processor's cache. */
static void find_widest(const struct table *table, size_t first, size_t count, bool gauges,
			int *widths)
{
	struct cell cell = {0};

	memset(widths, 0, table->column_count * sizeof *widths);
	for (size_t row = first; row < first + count && row < table->row_count; row++) {
		for (size_t i = 0; i < table->column_count; i++) {
			if (!gauges && table->columns[i].gauge) {
				continue;
			}
			table_cell(table, row, i, &cell);
			if (cell.fraction >= 0) {
				widths[i] = (int)max64(widths[i], table->columns[i].gauge);
			} else if (cell.text.length > (size_t)widths[i]) {
				widths[i] = (int)max64(widths[i], text_width(cell.text.data));
			}
		}
	}
	buf_fini(&cell.text);
}

static int min_width(const struct column *column, int width)
{
	return column->min_width && column->min_width < width ? column->min_width : width;
}

static int total_width(const struct table *table, const int *widths, bool squeezed)
{
	int total = -TABLE_GAP;

	for (size_t i = 0; i < table->column_count; i++) {
		if (widths[i]) {
			total += TABLE_GAP +
				 (squeezed ? min_width(&table->columns[i], widths[i]) : widths[i]);
		}
	}
	return total;
}

/* Starts from the columns that always stay, and adds each other one that fits, by priority. */
static void drop_columns(const struct table *table, int *widths, int room)
{
	int natural[TABLE_MAX_COLUMNS] = {0};

	for (size_t i = 0; i < table->column_count; i++) {
		natural[i] = widths[i];
		if (table->columns[i].spare) {
			widths[i] = 0;
		}
	}
	for (int spare = 1; spare <= TABLE_MAX_COLUMNS; spare++) {
		for (size_t i = 0; i < table->column_count; i++) {
			if (table->columns[i].spare == spare) {
				widths[i] = natural[i];
				if (total_width(table, widths, true) > room) {
					widths[i] = 0;
				}
			}
		}
	}
}

/* Narrows the column with the most slack. With ANY, a column may go below its minimum. */
static bool narrow_a_column(const struct table *table, int *widths, bool any)
{
	int *victim = NULL, max_slack = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		int slack = widths[i] - (any ? 1 : min_width(&table->columns[i], widths[i]));

		if (slack > max_slack) {
			max_slack = slack;
			victim = &widths[i];
		}
	}
	if (victim) {
		--*victim;
	}
	return victim != NULL;
}

void table_layout(const struct table *table, size_t first, size_t count, int room, bool gauges,
		  int widths[TABLE_MAX_COLUMNS])
{
	find_widest(table, first, count, gauges, widths);
	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if ((gauges || !column->gauge) && (widths[i] || !column->optional)) {
			widths[i] = (int)max64(widths[i], text_width(column->title));
		}
		if (room && widths[i] > room) {
			widths[i] = room;
		}
	}
	if (room) {
		drop_columns(table, widths, room);
	}
	while (room && total_width(table, widths, false) > room &&
	       (narrow_a_column(table, widths, false) || narrow_a_column(table, widths, true))) {
	}
}

bool table_line(const struct table *table, size_t row, size_t column, int width, int line,
		struct cell *cell)
{
	struct buf part = {0};

	table_cell(table, row, column, cell);
	const char *rest = buf_text(&cell->text);

	if (line == 0 &&
	    cell->text.length <= (size_t)width) { /* no text is wider than it is long */
		return false;
	}
	if (table->columns[column].wraps) {
		for (int i = 0; i <= line; i++) {
			text_wrap_list(&rest, width, &part);
		}
	} else {
		text_fit(&part, line ? "" : rest, width);
		if (line) {
			cell->fraction = -1;
		}
		rest = "";
	}
	bool more = *rest != '\0';

	buf_fini(&cell->text);
	cell->text = part;
	return more;
}
