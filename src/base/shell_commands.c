#include "base/shell_commands.h"

#include "base/text.h"

#include <string.h>

struct compound {
	const char *closer;
	enum shell_nesting nesting;
	size_t line;
};

struct command_reader {
	const struct shell_scan *scan;
	struct arena *arena;
	struct shell_commands out;
	size_t at;	     /* the next token */
	size_t offset, line; /* how far the lines have been counted */
	struct compound *open;
	size_t depth, room;
	struct shell_command command;
	enum shell_join join; /* since the last command */
	bool awaits_function_body, is_negated;
	bool follows_function_body; /* so a redirection is the function's */
};

static const struct {
	const char *opener, *closer;
	enum shell_nesting nesting;
} compounds[] = {
	{"if", "fi", NESTED_IN_BRANCH},	      {"case", "esac", NESTED_IN_BRANCH},
	{"while", "done", NESTED_IN_BRANCH},  {"until", "done", NESTED_IN_BRANCH},
	{"select", "done", NESTED_IN_BRANCH}, {"for", "done", NESTED_IN_GROUP},
	{"{", "}", NESTED_IN_GROUP},	      {"(", ")", NESTED_IN_GROUP},
};

/* Empty past the last token. */
static const char *token_text(const struct command_reader *reader, size_t index)
{
	if (index >= reader->scan->token_count) {
		return "";
	}
	struct shell_span span = reader->scan->tokens[index].span;

	return arena_strndup(reader->arena, reader->scan->text + span.start, span.end - span.start);
}

static size_t line_at(struct command_reader *reader, size_t offset)
{
	for (; reader->offset < offset; reader->offset++) {
		reader->line += reader->scan->text[reader->offset] == '\n';
	}
	return reader->line;
}

static enum shell_nesting deeper(enum shell_nesting a, enum shell_nesting b)
{
	return a > b ? a : b;
}

static enum shell_nesting present_nesting(const struct command_reader *reader)
{
	if (reader->follows_function_body) {
		return NESTED_IN_FUNCTION;
	}
	return reader->depth ? reader->open[reader->depth - 1].nesting : NESTED_NOWHERE;
}

static bool is_closer(const struct command_reader *reader, const char *word)
{
	return reader->depth && text_equal(reader->open[reader->depth - 1].closer, word);
}

static bool open_compound(struct command_reader *reader, const char *word)
{
	for (size_t i = 0; i < COUNT_OF(compounds); i++) {
		if (!text_equal(word, compounds[i].opener)) {
			continue;
		}
		enum shell_nesting nesting = deeper(present_nesting(reader), compounds[i].nesting);

		if (reader->awaits_function_body) {
			nesting = NESTED_IN_FUNCTION;
		} else if (reader->join == JOIN_AND || reader->join == JOIN_OR) {
			nesting = deeper(nesting, NESTED_IN_BRANCH);
		}
		if (reader->depth == reader->room) {
			ARENA_PUSH(reader->arena, reader->open, reader->room);
		}
		reader->open[reader->depth++] =
			(struct compound){compounds[i].closer, nesting, reader->line};
		reader->awaits_function_body = false;
		return true;
	}
	return false;
}

/* Makes the tokens up to the next one a part of the present command. */
static void extend(struct command_reader *reader, size_t start)
{
	struct shell_command *command = &reader->command;

	if (!command->line) {
		command->line = reader->line;
		command->span.start = start;
		command->before = reader->join;
		command->nesting = deeper(present_nesting(reader),
					  reader->is_negated ? NESTED_IN_BRANCH : NESTED_NOWHERE);
	}
	command->span.end = reader->scan->tokens[reader->at - 1].span.end;
}

static void end_command(struct command_reader *reader, enum shell_join join)
{
	bool has_command = reader->command.line;

	if (has_command) {
		reader->command.after = join;
		*ARENA_PUSH(reader->arena, reader->out.items, reader->out.count) = reader->command;
		reader->is_negated = false;
	}
	/* A line may end in && or |. */
	if (has_command || join != JOIN_SEQUENCE) {
		reader->join = join;
	}
	reader->command = (struct shell_command){0};
	reader->follows_function_body = false;
}

static void skip_past(struct command_reader *reader, const char *closer)
{
	while (reader->at < reader->scan->token_count &&
	       !text_equal(token_text(reader, reader->at++), closer)) {
	}
}

/* As NAME=value, NAME+=value or NAME[index]=value. */
static bool assigns(const char *word)
{
	const char *after = word + strspn(word, SHELL_NAME_CHARACTERS);

	return shell_assignment_length(word) ||
	       (after > word && (text_after(after, "+=") || (*after == '[' && strchr(after, '='))));
}

/* False if WORD, which starts a command, is also its first word. */
static bool take_reserved_word(struct command_reader *reader, const char *word)
{
	if (is_closer(reader, word)) {
		reader->follows_function_body = present_nesting(reader) == NESTED_IN_FUNCTION;
		reader->depth--;
		return true;
	}
	if (text_equal(word, "function")) {
		words_add(&reader->out.functions, reader->arena, token_text(reader, reader->at++));
		reader->at += text_equal(token_text(reader, reader->at), "(") ? 2 : 0;
		reader->awaits_function_body = true;
		return true;
	}
	for (size_t i = 0; text_equal(word, "time") && i < COUNT_OF(compounds); i++) {
		if (text_equal(token_text(reader, reader->at), compounds[i].opener)) {
			return true;
		}
	}
	if (open_compound(reader, word)) {
		return !text_equal(word, "for") && !text_equal(word, "case");
	}
	reader->is_negated = reader->is_negated || text_equal(word, "!");
	return text_listed("then else elif do !", word);
}

static void take_word(struct command_reader *reader, const char *word, struct shell_span span)
{
	struct shell_command *command = &reader->command;
	const struct shell_scan *scan = reader->scan;
	bool is_first = !command->words.count;

	if (!command->line && take_reserved_word(reader, word)) {
		return;
	}
	bool is_assignment = is_first && assigns(word);

	if (is_first && !strchr(word, '=') && text_equal(token_text(reader, reader->at), "(") &&
	    text_equal(token_text(reader, reader->at + 1), ")")) {
		words_add(&reader->out.functions, reader->arena, word);
		reader->at += 2;
		reader->awaits_function_body = true;
		return;
	}
	/* An array's values, and a pattern such as !(a|b), are a part of their word. */
	if (scan->text[span.end] == '(' || (is_first && text_equal(word, "[["))) {
		skip_past(reader, scan->text[span.end] == '(' ? ")" : "]]");
	}
	extend(reader, span.start);
	if (scan->text[span.end] == '(') {
		word = arena_strndup(reader->arena, scan->text + span.start,
				     command->span.end - span.start);
	}
	words_add(is_assignment ? &command->assignments : &command->words, reader->arena, word);
}

static void take_redirection(struct command_reader *reader, const char *symbol, size_t start)
{
	struct shell_command *command = &reader->command;
	bool has_target = reader->at < reader->scan->token_count &&
			  reader->scan->tokens[reader->at].kind == SHELL_WORD;

	*ARENA_PUSH(reader->arena, command->redirections, command->redirection_count) =
		(struct shell_redirection){symbol,
					   has_target ? token_text(reader, reader->at++) : ""};
	extend(reader, start);
}

static void take_separator(struct command_reader *reader, const char *symbol)
{
	if (*symbol == ')' && is_closer(reader, "esac")) {
		reader->command = (struct shell_command){0}; /* it was a pattern */
	} else if (*symbol == '&') {
		end_command(reader, symbol[1] ? JOIN_AND : JOIN_BACKGROUND);
	} else if (*symbol == '|') {
		end_command(reader, symbol[1] == '|' ? JOIN_OR : JOIN_PIPE);
	} else {
		end_command(reader, JOIN_SEQUENCE);
		take_reserved_word(reader, symbol);
	}
}

struct shell_commands shell_commands(const struct shell_scan *scan, struct arena *arena)
{
	struct command_reader reader = {scan, arena, .line = 1};

	while (reader.at < scan->token_count) {
		struct shell_token token = scan->tokens[reader.at];
		const char *text = token_text(&reader, reader.at++);

		line_at(&reader, token.span.start);
		if (token.kind == SHELL_WORD) {
			take_word(&reader, text, token.span);
		} else if (token.kind == SHELL_REDIRECTION) {
			take_redirection(&reader, text, token.span.start);
		} else {
			take_separator(&reader, text);
		}
	}
	end_command(&reader, JOIN_SEQUENCE);
	reader.out.unclosed_line = reader.depth ? reader.open->line : 0;
	return reader.out;
}
