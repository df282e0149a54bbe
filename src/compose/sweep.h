/* A sweep: one task of an array for each row of a CSV file, whose cells go into the script. */
#ifndef BERTH_COMPOSE_SWEEP_H
#define BERTH_COMPOSE_SWEEP_H

#include "advice/advice.h"
#include "compose/command_line.h"

struct sweep_row {
	size_t number; /* as a spreadsheet shows it */
	struct words cells;
};

struct sweep {
	const char *path;
	struct words columns;	/* their names, which may be empty */
	struct words variables; /* of the shell, one for each column */
	struct sweep_row *rows; /* those that hold something */
	size_t row_count;
};

/* sweep_read.c */
/* In the dashboard it also fails while the file has not been read yet. */
bool sweep_read(const struct checker *checker, const char *path, struct sweep *sweep,
		struct error *err);

/* Notes a cell of COLUMN that may not be what the program expects, since it is passed as it is. */
void sweep_note_odd_cell(const struct sweep *sweep, size_t column, struct report *remarks);

/* sweep_script.c */
/* The array for ASKED, which may be NULL for every row or be only a cap, as "%4". */
const char *sweep_array(const struct sweep *sweep, const char *asked, struct arena *arena,
			struct error *err);
/*
 * Lines of bash that set the variables of the columns that LINE names, from the task's row.
 * NULL if a cell could be run as code there, or LINE names a column that is not in the file.
 */
const char *sweep_lines(const struct sweep *sweep, const struct command_line *line,
			const struct placeholder_values *values, struct report *remarks,
			struct error *err);

#endif
