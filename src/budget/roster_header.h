/* Finds a roster's header row, its separator, and what each column holds. */
#ifndef BERTH_BUDGET_ROSTER_HEADER_H
#define BERTH_BUDGET_ROSTER_HEADER_H

#include "base/csv.h"
#include "budget/team_edit.h"

/* What the user said, which the file need not. */
struct roster_options {
	const char
		*values[TEAM_FIELD_COUNT]; /* for every team; a column of that field is ignored */
	const char *user_column, *team_column;
};

struct roster_header {
	struct csv_reader reader; /* at the row that follows */
	struct words titles;
	enum team_field *fields; /* of each column; TEAM_FIELD_COUNT for one that is not used */
};

bool roster_header_find(const char *text, const struct roster_options *options, struct arena *arena,
			struct roster_header *header, struct error *err);
/* The titles of the columns of FIELD, as "'Member 1' and 'Member 2'"; empty if there is none. */
const char *roster_header_titles(const struct roster_header *header, enum team_field field,
				 struct arena *arena);
/* CELL without the blanks around it, or the marks by which a spreadsheet keeps it as text. */
const char *roster_cell_text(const char *cell, struct arena *arena);

#endif
