/* Rows and columns, and their layout in a given width. Commands and the dashboard share it. */
#ifndef BERTH_BASE_TABLE_H
#define BERTH_BASE_TABLE_H

#include "base/buf.h"

#include <stdbool.h>

/* What a text means; a theme says how that looks. No meaning may rest on the tone alone. */
enum tone {
	TONE_PLAIN,
	TONE_MUTED,
	TONE_STRONG,
	TONE_ACCENT,
	TONE_GOOD,
	TONE_WARNING,
	TONE_BAD,
	TONE_BORDER,
	TONE_CURSOR, /* laid over the tones of the chosen row */
	TONE_BADGE,
	TONE_COUNT
};

enum { TABLE_MAX_COLUMNS = 18, TABLE_GAP = 2 };

struct column {
	const char *title;
	bool right;    /* figures line up on the right */
	int min_width; /* may be cut down to this width; 0 if it is never cut */
	bool wraps;    /* takes more lines rather than be cut */
	int spare;     /* where room is short, the highest is left out first; 0 always stays */
	bool optional; /* left out where every cell is empty */
	int gauge;     /* the width of a gauge, drawn from the cell's fraction; 0 for text */
};

struct cell {
	struct buf text; /* raw; whoever shows it cleans it */
	enum tone tone;
	double fraction; /* of a gauge; negative if unknown */
};

struct table {
	const struct column *columns;
	size_t column_count, row_count;
	/* Cells are made on demand, so that a long table costs only what is shown. */
	void (*fill)(const void *rows, size_t row, size_t column, struct cell *cell);
	const void *rows;
};

/* Refills CELL, with clean text. The caller frees CELL->text in the end. */
void table_cell(const struct table *table, size_t row, size_t column, struct cell *cell);
/* As table_cell, but only what goes on LINE of the row in WIDTH. True if more lines follow. */
bool table_line(const struct table *table, size_t row, size_t column, int width, int line,
		struct cell *cell);
/*
 * Sets the width of each column, 0 for one left out, to suit COUNT rows from FIRST. A ROOM of
 * 0 means any width. Gauges are left out unless GAUGES.
 */
void table_layout(const struct table *table, size_t first, size_t count, int room, bool gauges,
		  int widths[TABLE_MAX_COLUMNS]);

#endif
