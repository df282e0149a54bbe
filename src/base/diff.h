/* The lines in which two texts differ, as diff(1) finds them. */
#ifndef BERTH_BASE_DIFF_H
#define BERTH_BASE_DIFF_H

#include "base/arena.h"

#include <stdbool.h>

struct diff_line {
	bool is_added; /* or else removed */
	size_t number; /* from 1, in the text that has it */
	const char *text;
};

struct diff {
	struct diff_line *lines; /* in order; a line that moved is removed and added */
	size_t count;
	size_t changed_ends; /* of the other lines, how many end differently */
};

/* A line ends in LF, CRLF or CR. Past 500 changed lines, lines that stayed may be listed too. */
struct diff diff_texts(const char *before, const char *after, struct arena *arena);

#endif
