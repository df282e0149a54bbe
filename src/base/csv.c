#include "base/csv.h"

#include "base/buf.h"
#include "base/text.h"

#include <string.h>

struct csv_reader csv_start(const char *text, char separator)
{
	const char *after_mark = text_after(text, BYTE_ORDER_MARK);

	return (struct csv_reader){after_mark ? after_mark : text, .separator = separator};
}

/* AT follows the opening quote. Returns what follows the closing one. */
static const char *read_quoted(struct csv_reader *reader, const char *at, struct buf *cell)
{
	for (const char *quote; (quote = strchr(at, '"')); at = quote + 2) {
		buf_append(cell, at, (size_t)(quote - at));
		if (quote[1] != '"') {
			return quote + 1;
		}
		buf_add_char(cell, '"');
	}
	reader->unclosed = true;
	buf_add(cell, at);
	return at + strlen(at);
}

/* As in a spreadsheet, a quote is special only where it starts the cell. */
static const char *read_cell(struct csv_reader *reader, struct arena *arena)
{
	const char ends[] = {reader->separator, '\r', '\n', '\0'};
	const char *at = reader->cursor, *first = at + strspn(at, " ");
	struct buf cell = {0};

	if (*first == '"') {
		at = read_quoted(reader, first + 1, &cell);
	}
	size_t length = strcspn(at, ends);

	buf_append(&cell, at, length);
	reader->cursor = at + length;
	return buf_finish(&cell, arena);
}

bool csv_next_row(struct csv_reader *reader, struct arena *arena, struct words *cells)
{
	*cells = (struct words){0};
	if (!*reader->cursor) {
		return false;
	}
	reader->row++;
	words_add(cells, arena, read_cell(reader, arena));
	while (*reader->cursor == reader->separator) {
		reader->cursor++;
		words_add(cells, arena, read_cell(reader, arena));
	}
	reader->cursor += *reader->cursor == '\r';
	reader->cursor += *reader->cursor == '\n';
	return true;
}
