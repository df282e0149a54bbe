/* Teams from a roster, as a spreadsheet or a course's web site exports it. */
#ifndef BERTH_BUDGET_ROSTER_H
#define BERTH_BUDGET_ROSTER_H

#include "base/csv.h"
#include "base/table.h"
#include "budget/team_edit.h"

/* roster_header.c: finds a roster's header row, its separator, and what each column holds. */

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

enum { ROSTER_MAX_BYTES = 4 << 20, ROSTER_MAX_ROWS = 20000, ROSTER_MAX_TEAMS = 1000 };

struct roster {
	struct team_list teams;		  /* as they would be saved, in the roster's order */
	const struct team_list *existing; /* as they are now */
	struct words faults;		  /* of what was left out, as "row 7: ..." */
	struct words notes;		  /* sentences on how it was read */
	size_t changed_count;		  /* of the existing teams */
};

/* Fails if the file as a whole cannot be used. It asks the password database, which can hang. */
bool roster_read(const struct cluster *cluster, const struct buf *text,
		 const struct roster_options *options, struct arena *arena, struct roster *roster,
		 struct error *err);
/* The preview. */
struct table roster_table(const struct roster *roster);

#endif
