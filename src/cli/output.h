/* Printing for people. Whatever passes through here is cleaned of control characters. */
#ifndef BERTH_CLI_OUTPUT_H
#define BERTH_CLI_OUTPUT_H

#include "base/table.h"
#include "base/words.h"

#include <stdio.h>

/* Sets up the locale. */
void output_init(void);
/* Whether there is a person at a terminal, to show a screen to. */
bool output_is_interactive(void);

/* From now on, text that is printed to stdout is also added to INTO, unless that is NULL. */
void output_copy(struct buf *into);
/* Whether anything has been said on stderr. */
bool output_has_errors(void);

/* Part of a line, and a whole one. Colour is for terminals alone. */
void output_part(FILE *to, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void output_line(FILE *to, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* A paragraph, which is wrapped on a terminal; a pipe gets one line. TEXT may be NULL. */
void output_wrapped(FILE *to, enum tone tone, int indent, const char *text);
void output_wrapf(FILE *to, enum tone tone, int indent, const char *format, ...) PRINTF_LIKE(4, 5);
void output_each(FILE *to, enum tone tone, int indent, struct words paragraphs);
/* LEFT in a column of WIDTH, and TEXT wrapped beside it. */
void output_beside(const char *left, int width, const char *text);
/* A line on stderr that starts "berth: ". */
void output_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, and it yields RESULT. */
#define output_failure(result, ...) (output_error(__VA_ARGS__), (result))
/* Asks on the terminal; false if there is none, or the answer is not yes. */
bool output_confirm(const char *question);
/* Asks on the terminal for a number from 1 to MAX; 0 if there is none, or no such answer. */
size_t ask_number(const char *question, size_t max);
/* Byte for byte into a pipe or a file; on a terminal, cleaned line by line. */
void print_script(const char *text, size_t length);
/* Fits a terminal; a pipe gets every column, uncut. */
void print_table(const struct table *table);

#endif
