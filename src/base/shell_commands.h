/* The simple commands of a shell script, in order, and how sure each is to be reached. */
#ifndef BERTH_BASE_SHELL_COMMANDS_H
#define BERTH_BASE_SHELL_COMMANDS_H

#include "base/shell_scan.h"
#include "base/words.h"

/* What stands between one command and the next. */
enum shell_join { JOIN_SEQUENCE, JOIN_AND, JOIN_OR, JOIN_PIPE, JOIN_BACKGROUND };

/* From the most certain to run to the least. */
enum shell_nesting { NESTED_NOWHERE, NESTED_IN_GROUP, NESTED_IN_BRANCH, NESTED_IN_FUNCTION };

struct shell_redirection {
	const char *symbol, *target;
};

/* Its words are as written. The head of a "for" loop and a [[ test ]] count as commands. */
struct shell_command {
	struct words assignments, words;
	struct shell_redirection *redirections;
	size_t redirection_count;
	struct shell_span span;
	size_t line;
	enum shell_join before, after;
	enum shell_nesting nesting; /* a "for" loop is a group; other loops are branches */
};

struct shell_commands {
	struct shell_command *items;
	size_t count;
	struct words functions;
	size_t unclosed_line; /* of the outermost compound command that has no end; or 0 */
};

/* It does not judge the syntax: a script with a fault gives some list of commands. */
struct shell_commands shell_commands(const struct shell_scan *scan, struct arena *arena);

#endif
