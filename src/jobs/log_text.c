#include "jobs/log_text.h"

#include <string.h>

enum { LONGEST_LINE = 1 << 16, TAB_COLUMNS = 8, ESCAPE = 0x1b };

static void scan_escape(struct log_scanner *scanner, char byte)
{
	if (byte == ESCAPE) {
		scanner->state = SCAN_ESCAPE;
	} else if (scanner->state == SCAN_ESCAPE && byte == '[') {
		scanner->state = SCAN_SEQUENCE;
	} else if (scanner->state == SCAN_ESCAPE && strchr("]PX^_", byte)) {
		scanner->state = SCAN_STRING;
	} else if (scanner->state == SCAN_ESCAPE) {
		scanner->state = byte >= ' ' && byte <= '/' ? SCAN_ESCAPE : SCAN_TEXT;
	} else if (scanner->state == SCAN_SEQUENCE ? byte < ' ' || byte > '?' : byte == '\a') {
		scanner->returned = scanner->returned || byte == 'G'; /* "to column 1" */
		scanner->state = SCAN_TEXT;
	}
}

static void erase_character(struct buf *line)
{
	size_t length = line->length;

	while (length && (line->data[--length] & 0xc0) == 0x80) {
	}
	buf_splice(line, length, line->length - length, "");
}

static void scan_text(struct log_scanner *scanner, char byte)
{
	struct buf *line = &scanner->line;

	if (byte == '\r') {
		scanner->returned = true;
	} else if (byte == '\b') {
		erase_character(line);
	} else if (byte != '\a') {
		if (scanner->returned) {
			buf_clear(line);
			scanner->returned = false;
		}
		do {
			buf_add_char(line, (char)(byte == '\t' ? ' ' : byte));
		} while (byte == '\t' && line->length % TAB_COLUMNS);
	}
}

bool log_scan(struct log_scanner *scanner, char byte)
{
	if (scanner->whole) {
		buf_clear(&scanner->line);
		*scanner = (struct log_scanner){.line = scanner->line};
	}
	if (byte == '\0') { /* NULs fill a log that was truncated while it was being written */
		return false;
	}
	if (byte == '\n') {
		scanner->whole = true;
	} else if (byte == ESCAPE || scanner->state != SCAN_TEXT) {
		scan_escape(scanner, byte);
	} else {
		scan_text(scanner, byte);
		scanner->whole = scanner->line.length >= LONGEST_LINE;
	}
	return scanner->whole;
}

struct log_lines log_split(const char *bytes, size_t length, int64_t offset, struct arena *arena)
{
	const char *first_end = offset && length ? memchr(bytes, '\n', length - 1) : NULL;
	size_t start = first_end ? (size_t)(first_end - bytes) + 1 : 0;
	struct log_scanner scanner = {0};
	struct log_lines lines = {0};

	for (size_t at = start; at < length; at++) {
		if (log_scan(&scanner, bytes[at]) || at + 1 == length) {
			*ARENA_PUSH(arena, lines.items, lines.count) =
				(struct log_line){offset + (int64_t)start,
						  arena_strdup(arena, buf_text(&scanner.line))};
			start = at + 1;
		}
	}
	buf_fini(&scanner.line);
	return lines;
}
