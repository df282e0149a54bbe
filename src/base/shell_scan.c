#include "base/shell_scan.h"

#include "base/text.h"
#include "base/words.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NESTING = 100 };

struct scanner {
	struct shell_scan out;
	struct arena *arena;
	size_t at, depth;
	size_t bodies_read; /* of the here-documents */
};

static void scan_commands(struct scanner *scanner, char closer);

static const char *remaining(const struct scanner *scanner)
{
	return scanner->out.text + scanner->at;
}

/* Passes COUNT bytes, or as many as are left. */
static void pass(struct scanner *scanner, size_t count, enum quoting quoting)
{
	for (; count && *remaining(scanner); count--) {
		scanner->out.quoting[scanner->at++] = quoting;
	}
}

static void pass_closer(struct scanner *scanner, enum quoting quoting)
{
	scanner->out.is_unclosed = scanner->out.is_unclosed || !*remaining(scanner);
	pass(scanner, 1, quoting);
}

static void scan_substitution(struct scanner *scanner, size_t opener_length, char closer)
{
	pass(scanner, opener_length, QUOTING_NONE);
	if (++scanner->depth > MAX_NESTING) {
		pass(scanner, SIZE_MAX, QUOTING_NONE);
	}
	scan_commands(scanner, closer);
	scanner->depth--;
	pass_closer(scanner, QUOTING_NONE);
}

/* From the first bracket of "((" or of the older "$[", in which "<<" and "#" are operators. */
static void scan_arithmetic(struct scanner *scanner)
{
	const char opener = *remaining(scanner), closer = opener == '(' ? ')' : ']';
	size_t open = 0;

	do {
		open += (size_t)(*remaining(scanner) == opener) -
			(size_t)(*remaining(scanner) == closer);
		pass_closer(scanner, QUOTING_DOUBLE);
	} while (open && !scanner->out.is_unclosed);
}

/* Other shells than bash leave "$[" alone, so only one that is closed on its line counts. */
static bool starts_old_arithmetic(const char *text)
{
	return text_after(text, "$[") && text[2 + strcspn(text + 2, "]\n\"'[")] == ']';
}

/* One byte, or one of the things that are special both in double quotes and outside them. */
static void scan_expanding(struct scanner *scanner, enum quoting quoting)
{
	const char *at = remaining(scanner);

	if (*at == '\\') {
		pass(scanner, 2, QUOTING_ESCAPED);
	} else if (text_after(at, "$((") || starts_old_arithmetic(at)) {
		pass(scanner, 1, quoting);
		scan_arithmetic(scanner);
	} else if (text_after(at, "$(")) {
		scan_substitution(scanner, 2, ')');
	} else if (*at == '`') {
		scan_substitution(scanner, 1, '`');
	} else {
		pass(scanner, text_after(at, "$$") ? 2 : 1, quoting);
	}
}

static void scan_quoted(struct scanner *scanner, size_t opener_length, enum quoting quoting)
{
	char closer = quoting == QUOTING_DOUBLE ? '"' : '\'';

	pass(scanner, opener_length, quoting);
	while (*remaining(scanner) && *remaining(scanner) != closer) {
		if (quoting == QUOTING_DOUBLE) {
			scan_expanding(scanner, quoting);
		} else if (quoting == QUOTING_ANSI_C && *remaining(scanner) == '\\') {
			pass(scanner, 2, QUOTING_ESCAPED);
		} else {
			pass(scanner, 1, quoting);
		}
	}
	pass_closer(scanner, quoting);
}

static bool starts_process_substitution(const char *text)
{
	return text_after(text, "<(") || text_after(text, ">(");
}

static void scan_word(struct scanner *scanner, char closer)
{
	size_t open_braces = 0; /* of "${", inside which a blank does not end the word */

	for (const char *at; *(at = remaining(scanner)) && (*at != closer || open_braces);) {
		if (starts_process_substitution(at)) {
			scan_substitution(scanner, 2, ')');
		} else if (strchr(" \t\n;&|()<>", *at) && !open_braces) {
			break;
		} else if (text_after(at, "$'")) {
			scan_quoted(scanner, 2, QUOTING_ANSI_C);
		} else if (*at == '\'' || *at == '"') {
			scan_quoted(scanner, 1, *at == '"' ? QUOTING_DOUBLE : QUOTING_SINGLE);
		} else {
			open_braces += text_after(at, "${") != NULL;
			open_braces -= *at == '}' && open_braces;
			scan_expanding(scanner, QUOTING_NONE);
		}
	}
	scanner->out.is_unclosed = scanner->out.is_unclosed || open_braces;
}

static void add_token(struct scanner *scanner, enum shell_token_kind kind, size_t start)
{
	if (!scanner->depth) {
		*ARENA_PUSH(scanner->arena, scanner->out.tokens, scanner->out.token_count) =
			(struct shell_token){kind, {start, scanner->at}};
	}
}

/* 0 if TEXT starts with no redirection. */
static size_t redirection_length(const char *text)
{
	static const char *const operators[] = {"<<<", "<<-", "&>>", "<<", ">>", "&>",
						">&",  "<&",  ">|",  "<>", "<",	 ">"};
	size_t digits = strspn(text, "0123456789");

	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		if (text_after(text + digits, operators[i]) && (!digits || *operators[i] != '&') &&
		    !starts_process_substitution(text + digits)) {
			return digits + strlen(operators[i]);
		}
	}
	return 0;
}

static void scan_redirection(struct scanner *scanner, char closer)
{
	const char *symbol = remaining(scanner) + strspn(remaining(scanner), "0123456789");
	size_t start = scanner->at;

	pass(scanner, redirection_length(remaining(scanner)), QUOTING_NONE);
	add_token(scanner, SHELL_REDIRECTION, start);
	if (!text_after(symbol, "<<") || text_after(symbol, "<<<")) {
		return;
	}
	pass(scanner, strspn(remaining(scanner), " \t"), QUOTING_NONE);
	start = scanner->at;
	scan_word(scanner, closer);
	add_token(scanner, SHELL_WORD, start);

	struct arena *arena = scanner->arena;
	const char *word = arena_strndup(arena, scanner->out.text + start, scanner->at - start);

	*ARENA_PUSH(arena, scanner->out.here_documents, scanner->out.here_document_count) =
		(struct here_document){
			.word = {start, scanner->at},
			.end_word = words_join(arena, words_split(arena, word, "'\"\\"), ""),
			.is_literal = strpbrk(word, "'\"\\") != NULL,
			.strips_tabs = symbol[2] == '-',
		};
}

static bool ends_here_document(const struct here_document *here, const char *line)
{
	const char *after =
		text_after(line + (here->strips_tabs ? strspn(line, "\t") : 0), here->end_word);

	return after && (!*after || *after == '\n');
}

/* The bodies follow the line that names them. */
static void scan_here_documents(struct scanner *scanner)
{
	while (scanner->bodies_read < scanner->out.here_document_count) {
		size_t index = scanner->bodies_read++, start = scanner->at;
		const struct here_document here = scanner->out.here_documents[index];

		while (*remaining(scanner) && !ends_here_document(&here, remaining(scanner))) {
			size_t length = strcspn(remaining(scanner), "\n") + 1,
			       end = scanner->at + length;

			pass(scanner, here.is_literal ? length : 0, QUOTING_LITERAL_HERE);
			while (*remaining(scanner) && scanner->at < end) {
				scan_expanding(scanner, QUOTING_DOUBLE);
			}
		}
		scanner->out.here_documents[index].body = (struct shell_span){start, scanner->at};
		pass(scanner, strcspn(remaining(scanner), "\n") + 1, QUOTING_COMMENT);
	}
}

static void scan_operator(struct scanner *scanner)
{
	const char *at = remaining(scanner);
	size_t start = scanner->at;
	bool is_double = text_after(at, "&&") || text_after(at, "||") || text_after(at, "|&");

	pass(scanner, is_double ? 2 : 1, QUOTING_NONE);
	add_token(scanner, *at == '|' && at[1] != '|' ? SHELL_PIPE : SHELL_SEPARATOR, start);
	if (*at == '\n') {
		scan_here_documents(scanner);
	}
}

/* Stops before CLOSER, which is NUL for the whole text. */
static void scan_commands(struct scanner *scanner, char closer)
{
	size_t open_brackets = 0;

	for (const char *at; *(at = remaining(scanner)) && (*at != closer || open_brackets);) {
		size_t start = scanner->at;

		if (*at == ' ' || *at == '\t' || text_after(at, "\\\n")) {
			pass(scanner, *at == '\\' ? 2 : 1, QUOTING_NONE);
		} else if (*at == '#') {
			pass(scanner, strcspn(at, closer == '`' ? "\n`" : "\n"), QUOTING_COMMENT);
		} else if (text_after(at, "((")) {
			scan_arithmetic(scanner);
			add_token(scanner, SHELL_WORD, start);
		} else if (redirection_length(at)) {
			scan_redirection(scanner, closer);
		} else if (strchr("\n;&|()", *at)) {
			open_brackets += *at == '(' && closer == ')';
			open_brackets -= *at == ')' && open_brackets;
			scan_operator(scanner);
		} else {
			scan_word(scanner, closer);
			add_token(scanner, SHELL_WORD, start);
		}
	}
}

struct shell_scan shell_scan(const char *text, struct arena *arena)
{
	struct scanner scanner = {.out.text = text, .arena = arena};

	scanner.out.quoting = arena_alloc(arena, (strlen(text) + 1) * sizeof *scanner.out.quoting);
	scan_commands(&scanner, '\0');
	return scanner.out;
}

bool shell_expands_at(const struct shell_scan *scan, size_t offset)
{
	return scan->quoting[offset] == QUOTING_NONE || scan->quoting[offset] == QUOTING_DOUBLE;
}

size_t shell_assignment_length(const char *word)
{
	size_t length = strspn(word, SHELL_NAME_CHARACTERS);

	return length && !isdigit((unsigned char)*word) && word[length] == '=' ? length + 1 : 0;
}
