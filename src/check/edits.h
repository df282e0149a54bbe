/* The lines of a script, and edits to its text, which are kept in the order of their offsets. */
#ifndef BERTH_CHECK_EDITS_H
#define BERTH_CHECK_EDITS_H

#include "model/verdict.h"

/* Offsets into a text. END is that of the newline, or of the end of the text. */
struct script_line {
	size_t number, start, end;
};

/* Moves LINE, which starts zeroed, to the next line of TEXT. False at the end. */
bool line_next(const char *text, size_t length, struct script_line *line);
/* The line, from 1, that has the byte at OFFSET. */
size_t line_number_at(const char *text, size_t offset);

/* Inserts LINES, each with its line end, at OFFSET: the start of a line, or the end of TEXT. */
struct edit edit_add_lines(const char *text, size_t offset, const char *lines, struct arena *arena);
struct edit edit_remove_line(const char *text, struct script_line line);

void edits_add(struct edits *edits, struct arena *arena, struct edit edit);
void edits_merge(struct edits *edits, struct arena *arena, struct edits more);
/* Whether any edit of A touches bytes that one of B changes. */
bool edits_collide(struct edits a, struct edits b);
/* TEXT with EDITS made; insertions at one offset keep their order. Updates *LENGTH. */
const char *edits_apply(struct edits edits, const char *text, size_t *length, struct arena *arena);

#endif
