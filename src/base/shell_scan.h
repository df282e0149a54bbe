/* Commands for bash, read far enough to tell how each byte is quoted and where each word lies. */
#ifndef BERTH_BASE_SHELL_SCAN_H
#define BERTH_BASE_SHELL_SCAN_H

#include "base/arena.h"

#include <stdbool.h>

#define SHELL_NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum quoting {
	QUOTING_NONE,
	QUOTING_DOUBLE, /* or a here-document in which variables are expanded */
	QUOTING_SINGLE,
	QUOTING_ANSI_C,	      /* $'...' */
	QUOTING_LITERAL_HERE, /* a here-document whose end word is quoted */
	QUOTING_ESCAPED,      /* by a backslash */
	QUOTING_COMMENT,
};

enum shell_token_kind {
	SHELL_WORD,
	SHELL_REDIRECTION, /* such as "2>"; the next word is its target */
	SHELL_PIPE,
	SHELL_SEPARATOR, /* a line end, or one of ; & && || ( ) */
};

/* Offsets in the text. */
struct shell_span {
	size_t start, end;
};

struct shell_token {
	enum shell_token_kind kind;
	struct shell_span span;
};

struct here_document {
	struct shell_span word, body;
	const char *end_word; /* without its quotes */
	bool is_literal, strips_tabs;
};

struct shell_scan {
	const char *text;
	enum quoting *quoting;	    /* one for each byte */
	struct shell_token *tokens; /* a substitution is a part of its word */
	size_t token_count;
	struct here_document *here_documents;
	size_t here_document_count;
	bool is_unclosed; /* a quote or a substitution has no end */
};

/* TEXT is borrowed. */
struct shell_scan shell_scan(const char *text, struct arena *arena);
/* Whether a '$' at OFFSET would start an expansion. */
bool shell_expands_at(const struct shell_scan *scan, size_t offset);
/* The length of the "NAME=" with which WORD starts; 0 if it is no assignment. */
size_t shell_assignment_length(const char *word);

#endif
