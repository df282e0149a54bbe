/* The file of a sweep, as spreadsheets save it. */
#include "base/csv.h"
#include "base/text.h"
#include "compose/sweep.h"
#include "run/path_probe.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_ROWS = 10000, MAX_COLUMNS = 1000, ROWS_TO_COMPARE = 20 };

static bool is_blank(const char *cell)
{
	return !cell[strspn(cell, " \t")];
}

/* Up to the last cell that holds something. */
static size_t filled_width(struct words cells)
{
	while (cells.count && is_blank(cells.items[cells.count - 1])) {
		cells.count--;
	}
	return cells.count;
}

static bool next_filled_row(struct csv_reader *reader, struct arena *arena, struct words *cells)
{
	while (csv_next_row(reader, arena, cells)) {
		if (filled_width(*cells)) {
			return true;
		}
	}
	return false;
}

/* How many of the first rows are as wide as the header; 0 if that has one column. */
static size_t regular_rows(struct csv_reader reader)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct words header, cells;
	size_t count = next_filled_row(&reader, &arena, &header) && header.count > 1;

	for (int i = 0; count && i < ROWS_TO_COMPARE && next_filled_row(&reader, &arena, &cells);
	     i++) {
		count += cells.count == header.count;
	}
	return count;
}

/* Where the decimal mark is a comma, spreadsheets use semicolons. Excel obeys a line "sep=;". */
static struct csv_reader start_reading(const char *text, struct arena *arena)
{
	struct csv_reader best = csv_start(text, ',');
	const char *stated = text_after_nocase(best.cursor, "sep=");
	size_t most = 0;

	if (stated && *stated && strchr("\r\n", stated[1])) {
		best.separator = *stated;
		csv_next_row(&best, arena, &(struct words){0});
		return best;
	}
	for (const char *separator = "\t;,"; *separator; separator++) {
		size_t count = regular_rows(csv_start(text, *separator));

		if (count > most) {
			most = count;
			best.separator = *separator;
		}
	}
	return best;
}

/* The prefix keeps a column such as PATH from changing the job. */
static const char *variable_for(const struct sweep *sweep, const char *column, struct arena *arena)
{
	char *name = arena_printf(arena, "row_%.40s", column);

	for (char *c = name; *c; c++) {
		if (!strchr(ASCII_ALNUM, *c)) {
			*c = '_';
		}
	}
	return words_contain(sweep->variables, name)
		       ? arena_printf(arena, "row%zu", sweep->variables.count + 1)
		       : name;
}

/* True if it was typed as "a, b", so that blanks are no part of any cell. */
static bool take_header(struct sweep *sweep, struct words cells, struct arena *arena)
{
	bool is_padded = false;

	for (size_t i = 0; i < filled_width(cells); i++) {
		const char *name = text_trim(arena_strdup(arena, cells.items[i]));

		is_padded = is_padded || !text_equal(name, cells.items[i]);
		words_add(&sweep->columns, arena, name);
		words_add(&sweep->variables, arena, variable_for(sweep, name, arena));
	}
	return is_padded;
}

/* TEXT ends in NUL. */
static bool sweep_parse(const char *path, const char *text, size_t length, struct sweep *sweep,
			struct arena *arena, struct error *err)
{
	struct csv_reader reader = start_reading(text, arena);
	struct words cells;

	*sweep = (struct sweep){.path = path};
	if (strlen(text) != length) {
		return error_set(err, "%s is not plain text; save it as CSV UTF-8", path);
	}
	if (!next_filled_row(&reader, arena, &cells) || filled_width(cells) > MAX_COLUMNS) {
		return error_set(err, "the first row of %s must name from 1 to %d columns", path,
				 MAX_COLUMNS);
	}
	bool is_padded = take_header(sweep, cells, arena);
	size_t header_row = reader.row, width = cells.count;

	while (!reader.unclosed && next_filled_row(&reader, arena, &cells) && !reader.unclosed) {
		if (filled_width(cells) > width) {
			return error_set(err, "%s: row %zu has %zu cells, but row %zu names %s",
					 path, reader.row, cells.count, header_row,
					 format_counted((int64_t)width, "column").text);
		}
		if (sweep->row_count == MAX_ROWS) {
			return error_set(err, "%s has more than %s rows; split it", path,
					 format_count(MAX_ROWS).text);
		}
		for (size_t i = 0; is_padded && i < cells.count; i++) {
			cells.items[i] = text_trim(arena_strdup(arena, cells.items[i]));
		}
		*ARENA_PUSH(arena, sweep->rows, sweep->row_count) =
			(struct sweep_row){reader.row, cells};
	}
	if (reader.unclosed) {
		return error_set(err, "%s: a quote in row %zu is never closed", path, reader.row);
	}
	return sweep->row_count || error_set(err, "%s has no rows below the column names", path);
}

bool sweep_read(const struct checker *checker, const char *path, struct sweep *sweep,
		struct error *err)
{
	const char *in_home = text_after(path, "~/"), *text;
	const char *file = in_home ? arena_printf(checker->arena, "%s/%s",
						  text_or(getenv("HOME"), ""), in_home)
				   : path;
	enum path_kind kind;
	size_t length = 0;

	do {
		kind = path_probe_kind(file);
		text = path_probe_read_bytes(file, MAX_FILE_BYTES, &length, checker->arena);
	} while (!checker->never_waits && path_probe_wait());
	if (text) {
		return sweep_parse(path, text, length, sweep, checker->arena, err);
	}
	if (kind == PATH_UNKNOWN) {
		return error_set(err, "%s has not been read yet", path);
	}
	return kind == PATH_FILE ? error_set(err, "%s cannot be read, or is over 1 MiB", path)
				 : error_set(err, "there is no file %s", path);
}

static bool is_number(const char *cell)
{
	char *end;

	(void)strtod(cell, &end);
	return end != cell && !*end;
}

/* How CELL is odd, or NULL. A row of units or totals shows in this way too. */
static const char *oddity(const char *cell, bool among_numbers, bool is_last)
{
	size_t length = strlen(cell), digits = strspn(cell, "-0123456789");

	if (length && (*cell == ' ' || cell[length - 1] == ' ')) {
		return "has blanks around it";
	}
	if (digits && cell[digits] == ',' && known(amount_parse(cell + digits + 1))) {
		return "has a comma, which programs seldom take in a number";
	}
	if (among_numbers && !is_number(cell)) {
		return "is not a number like the others";
	}
	return is_last && text_after_nocase(cell, "total") ? "may start a row of totals" : NULL;
}

void sweep_note_odd_cell(const struct sweep *sweep, size_t column, struct report *remarks)
{
	size_t numbers = 0;

	for (size_t i = 0; i < sweep->row_count; i++) {
		numbers += is_number(sweep->rows[i].cells.items[column]);
	}
	for (size_t i = 0; i < sweep->row_count; i++) {
		const char *cell = sweep->rows[i].cells.items[column];
		const char *how =
			oddity(cell, 2 * numbers > sweep->row_count, i + 1 == sweep->row_count);

		if (how) {
			report_add(remarks, RULE_BAD_VALUE, FIELD_CSV,
				   "In row %zu of %s, {%s} is '%.30s', which %s. It is passed as "
				   "written.",
				   sweep->rows[i].number, sweep->path, sweep->columns.items[column],
				   cell, how)
				->severity = SEVERITY_NOTE;
			return;
		}
	}
}
