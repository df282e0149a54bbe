/* Reads CSV and TSV a row at a time: RFC 4180, with any separator and any line end. */
#ifndef BERTH_BASE_CSV_H
#define BERTH_BASE_CSV_H

#include "base/words.h"

struct csv_reader {
	const char *cursor;
	char separator;
	size_t row;    /* that was read last, from 1, as a spreadsheet numbers it */
	bool unclosed; /* that row opens a quote which is never closed */
};

/* TEXT is borrowed. A byte order mark is passed over. */
struct csv_reader csv_start(const char *text, char separator);
/* The next row's cells, in ARENA; a blank line has one empty cell. False at the end. */
bool csv_next_row(struct csv_reader *reader, struct arena *arena, struct words *cells);

#endif
