/* What is alike in reading any scheduler's scripts. */
#ifndef BERTH_ADAPTER_SCRIPT_TEXT_H
#define BERTH_ADAPTER_SCRIPT_TEXT_H

#include "adapter/rules.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A character that a word processor or a web page puts in place of a plain one. */
struct look_alike {
	int32_t code;
	const char *name, *meant;
};

/* NULL if CODE is none of those. */
const struct look_alike *look_alike_find(int32_t code);

/* The line, from 1, that has the byte at OFFSET of TEXT. */
size_t line_number_at(const char *text, size_t offset);
/* The edits that turn Windows line ends into Unix ones; none if there are none. */
struct edits crlf_edits(const char *text, size_t length, struct arena *arena);
/* The same for lines that end in CR alone, which all seem to be the first. */
struct edits lone_cr_edits(const char *text, struct arena *arena);
/* The word that ends a here-document which starts on the LENGTH bytes of LINE; or NULL. */
const char *here_document_end(const char *line, size_t length, struct arena *arena);
/* TEXT, which may be NULL, less the blank lines around it; NULL if nothing is left. */
const char *commands_trimmed(const char *text, struct arena *arena);

/* NULL if the script would be submitted without the variable NAME. */
const char *input_variable(const struct check_input *input, const char *name);

#endif
