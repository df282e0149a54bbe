/* A sweep's rows as lines of bash. Commands get a cell only through a quoted variable. */
#include "base/text.h"
#include "compose/sweep.h"
#include "model/array_indexes.h"

#include <string.h>

/* No language takes a word of these for more than a name, a path or a number. */
#define PLAIN_CHARACTERS ASCII_ALNUM "_.,+-/:=@%"

enum { COLUMNS_TO_LIST = 8 };

const char *sweep_array(const struct sweep *sweep, const char *asked, struct arena *arena,
			struct error *err)
{
	const char *rest = text_or(asked, "");
	struct index_range range;

	if (!*rest || *rest == '%') {
		return arena_printf(arena, "1-%zu%s", sweep->row_count, rest);
	}
	while (indexes_next(&rest, &range)) {
		if (range.first < 1 || range.last > (int64_t)sweep->row_count) {
			error_format(err, "the rows of %s are 1-%zu", sweep->path,
				     sweep->row_count);
			return NULL;
		}
	}
	return asked;
}

/* Whether WORD runs one of the programs NAMES, in any version, as /usr/bin/python3.9 does. */
static bool is_among(const char *names, const char *word)
{
	const char *name = basename(word);
	int length = (int)strlen(name);

	while (length && strchr("0123456789.", name[length - 1])) {
		length--;
	}
	return text_listed(names, label_printf("%.*s", length, name).text);
}

/* Whether the word at INDEX of COMMAND is a program in some language. */
static bool is_code(const struct simple_command *command, size_t index)
{
	static const char evaluators[] = "eval ssh let declare typeset trap parallel";
	static const char editors[] = "awk gawk sed";
	static const char interpreters[] = "bash sh dash zsh ksh csh tcsh python ipython perl ruby "
					   "R Rscript julia node lua matlab octave gnuplot";
	const char *const *words = command->words.items;
	const char *option = index ? words[index - 1] : "";
	bool follows_code_option =
		(*option == '-' && option[1] != '-' && strpbrk(option, "ceEr")) ||
		text_equal(option, "-batch") || text_equal(option, "--eval");

	for (size_t i = 0; i < index; i++) {
		/* What follows the name of a script is that script's. */
		bool has_operand = false;

		for (size_t k = i + 1; k < index; k++) {
			has_operand = has_operand || strpbrk(words[k], "./'\"");
		}
		if (is_among(evaluators, words[i]) ||
		    (is_among(editors, words[i]) && (!has_operand || follows_code_option)) ||
		    (is_among(interpreters, words[i]) && !has_operand && follows_code_option)) {
			return true;
		}
	}
	return false;
}

static bool is_between(const char *text, size_t offset, const char *open, const char *close)
{
	const char *end = text + offset;

	for (const char *at = text; (at = strstr(at, open)) && at < end; at++) {
		const char *closed = strstr(at, close);

		if (!closed || closed >= end) {
			return true;
		}
	}
	return false;
}

static bool feeds_interpreter(const struct command_line *line)
{
	for (size_t i = 0; i < line->count; i++) {
		struct words words = line->commands[i].words;
		const char *last = words.items[words.count - 1];

		if (is_among("bash sh zsh python perl R julia -",
			     text_equal(last, "-s") ? words.items[0] : last)) {
			return true;
		}
	}
	return false;
}

enum cell_use { AS_DATA, AS_CODE, AS_PROGRAM };

/* What becomes of the LENGTH bytes at OFFSET. Arithmetic runs what is in a[$(...)]. */
static enum cell_use use_at(const struct command_line *line, size_t offset, size_t length)
{
	const struct shell_scan *scan = &line->scan;
	bool in_code = is_between(scan->text, offset, "((", "))") ||
		       is_between(scan->text, offset, "[[", "]]") ||
		       is_between(scan->text, offset, "${", "}") || feeds_interpreter(line);

	for (size_t i = 0; i < scan->here_document_count; i++) {
		struct shell_span body = scan->here_documents[i].body;

		in_code = in_code || (offset >= body.start && offset < body.end);
	}
	for (const struct simple_command *command = line->commands;
	     command < line->commands + line->count; command++) {
		for (size_t i = 0; i < command->words.count; i++) {
			const char *word = command->words.items[i];
			size_t start = command->offsets[i], quotes = strspn(word, "'\"");

			if (offset < start || offset >= start + strlen(word)) {
				continue;
			}
			bool is_program = is_code(command, i);

			if ((!i || is_program) && strlen(word) == length + 2 * quotes) {
				return AS_PROGRAM;
			}
			/* A substitution is one word, whose commands are not told apart. */
			in_code = in_code || is_program ||
				  ((strstr(word, "$(") || strchr(word, '`')) &&
				   (strstr(word, " -c ") || strstr(word, " -e ") ||
				    strstr(word, "eval ") || strstr(word, "awk ")));
		}
	}
	return in_code ? AS_CODE : AS_DATA;
}

static bool check_column(const struct sweep *sweep, size_t column, enum cell_use use,
			 struct error *err)
{
	const char *name = sweep->columns.items[column];

	if (use == AS_PROGRAM) {
		return error_set(err, "{%s} would be run, and cells are only text; name a program",
				 name);
	}
	for (size_t i = 0; i < sweep->columns.count; i++) {
		if (i != column && text_equal(sweep->columns.items[i], name)) {
			return error_set(err, "%s has two columns named %s", sweep->path, name);
		}
	}
	for (const struct sweep_row *row = sweep->rows; row < sweep->rows + sweep->row_count;
	     row++) {
		if (column >= row->cells.count) {
			return error_set(err, "%s: row %zu has no cell for {%s}", sweep->path,
					 row->number, name);
		}
		const char *cell = row->cells.items[column];

		if (use == AS_CODE && cell[strspn(cell, PLAIN_CHARACTERS)]) {
			return error_set(err,
					 "{%s} is inside code, where row %zu of %s could be run; "
					 "pass it as an argument instead",
					 name, row->number, sweep->path);
		}
	}
	return true;
}

static const char *listed_columns(const struct sweep *sweep, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; i < sweep->columns.count && names.count < COLUMNS_TO_LIST; i++) {
		if (*sweep->columns.items[i]) {
			words_printf(&names, arena, "{%.30s}", sweep->columns.items[i]);
		}
	}
	return arena_printf(arena, "%s%s", words_join(arena, names, " "),
			    sweep->columns.count > COLUMNS_TO_LIST ? " ..." : "");
}

/* In code, as awk's {print}, only a name that is close to a column's is taken for a mistake. */
static bool check_unknown(const struct sweep *sweep, const struct command_line *line, size_t offset,
			  struct arena *arena, struct error *err)
{
	const char *at = line->scan.text + offset;
	size_t length = strspn(at + 1, SHELL_NAME_CHARACTERS "-");
	const char *name = arena_strndup(arena, at + 1, length);

	if (!length || at[1 + length] != '}' || (offset && at[-1] == '$') ||
	    known(amount_parse(name)) || text_after(at, PLACEHOLDER_TASK) ||
	    text_after(at, PLACEHOLDER_CPUS) ||
	    (use_at(line, offset, length + 2) == AS_CODE && !words_nearest(sweep->columns, name))) {
		return true;
	}
	return error_set(err, "%s has no column {%s}; its first row names %s", sweep->path, name,
			 listed_columns(sweep, arena));
}

/* On one line, and in valid UTF-8, whatever the cell holds. */
static void quote_cell(struct buf *out, const char *cell, struct arena *arena)
{
	struct buf valid = {0};

	text_make_valid(&valid, cell);
	if (text_equal(buf_finish(&valid, arena), cell) && !text_has_control(cell, "")) {
		text_quote_shell(out, cell);
		return;
	}
	buf_add(out, "$'");
	for (const unsigned char *c = (const unsigned char *)cell; *c; c++) {
		if (*c < ' ' || *c > '~' || *c == '\'' || *c == '\\') {
			buf_printf(out, "\\x%02x", *c);
		} else {
			buf_add_char(out, (char)*c);
		}
	}
	buf_add_char(out, '\'');
}

static const char *write_rows(const struct sweep *sweep, const bool *is_used, const char *task,
			      struct arena *arena)
{
	struct buf out = {0};

	buf_printf(&out, "# One task for each row, copied from %s.\ncase %s in\n", sweep->path,
		   task);
	for (size_t row = 0; row < sweep->row_count; row++) {
		buf_printf(&out, "%zu) export", row + 1);
		for (size_t i = 0; i < sweep->columns.count; i++) {
			if (is_used[i]) {
				buf_printf(&out, " %s=", sweep->variables.items[i]);
				quote_cell(&out, sweep->rows[row].cells.items[i], arena);
			}
		}
		buf_add(&out, " ;;\n");
	}
	buf_printf(&out, "*) echo \"There is no row %s.\" >&2; exit 1 ;;\nesac\n", task);
	return buf_finish(&out, arena);
}

const char *sweep_lines(const struct sweep *sweep, const struct command_line *line,
			const struct placeholder_values *values, struct report *remarks,
			struct error *err)
{
	struct arena *arena = remarks->arena;
	const struct shell_scan *scan = &line->scan;
	bool *is_used = arena_alloc(arena, sweep->columns.count * sizeof *is_used);
	bool uses_any = false;

	for (size_t at = 0; scan->text[at]; at++) {
		if (scan->text[at] != '{' || scan->quoting[at] == QUOTING_ESCAPED ||
		    scan->quoting[at] == QUOTING_COMMENT) {
			continue;
		}
		size_t column = 0, length = placeholder_column(scan->text, at, values, &column);

		if (length ? !check_column(sweep, column, use_at(line, at, length), err)
			   : !check_unknown(sweep, line, at, arena, err)) {
			return NULL;
		}
		if (length && !is_used[column]) {
			sweep_note_odd_cell(sweep, column, remarks);
			uses_any = is_used[column] = true;
		}
	}
	if (uses_any) {
		return write_rows(sweep, is_used, values->task, arena);
	}
	/* The program may read the file itself. */
	if (strstr(scan->text, PLACEHOLDER_TASK) ||
	    (values->index_variable && strstr(scan->text, values->index_variable))) {
		return "";
	}
	error_format(err, "it uses no column of %s, so every task would do the same; write %s",
		     sweep->path, listed_columns(sweep, arena));
	return NULL;
}
