#include "compose/placeholders.h"

#include "base/shell_scan.h"
#include "base/text.h"

#include <string.h>

/* The length of the placeholder at OFFSET of TEXT; 0 if there is none. */
static size_t placeholder_length(const char *text, size_t offset)
{
	if (offset && text[offset - 1] == '$') {
		return 0;
	}
	if (text_after(text + offset, PLACEHOLDER_TASK)) {
		return strlen(PLACEHOLDER_TASK);
	}
	return text_after(text + offset, PLACEHOLDER_CPUS) ? strlen(PLACEHOLDER_CPUS) : 0;
}

size_t placeholder_column(const char *text, size_t offset, const struct placeholder_values *values,
			  size_t *index)
{
	if (text[offset] != '{' || (offset && text[offset - 1] == '$')) {
		return 0;
	}
	size_t length = 0;

	/* The case matters only between columns that differ in nothing else. */
	for (size_t i = 0; i < values->columns.count; i++) {
		const char *name = values->columns.items[i];
		const char *rest = text_after_nocase(text + offset + 1, name);

		if (*name && rest && *rest == '}' &&
		    (text_after(text + offset + 1, name) ||
		     (!length && !placeholder_length(text, offset)))) {
			*index = i;
			length = strlen(name) + strlen("{}");
		}
	}
	return length;
}

/* The length of the $NAME or ${NAME} with which TEXT starts; 0 if it does not. */
static size_t variable_length(const char *text, const char *name)
{
	if (*text != '$' || !name) {
		return 0;
	}
	bool is_braced = text[1] == '{';
	const char *end = text_after(text + 1 + is_braced, name);

	if (!end || (is_braced ? *end != '}' : strspn(end, SHELL_NAME_CHARACTERS) > 0)) {
		return 0;
	}
	return (size_t)(end - text) + is_braced;
}

/* What takes the place of the *LENGTH bytes at OFFSET; NULL if they stay. */
static const char *value_at(const struct shell_scan *scan, size_t offset,
			    const struct placeholder_values *values, size_t *length,
			    struct arena *arena)
{
	const char *at = scan->text + offset;
	size_t column;

	if (scan->quoting[offset] == QUOTING_ESCAPED || scan->quoting[offset] == QUOTING_COMMENT) {
		return NULL;
	}
	*length = placeholder_column(scan->text, offset, values, &column);
	if (*length) {
		const char *quote = scan->quoting[offset] == QUOTING_NONE ? "\"" : "";

		return arena_printf(arena, "%s${%s}%s", quote, values->variables.items[column],
				    quote);
	}
	*length = placeholder_length(scan->text, offset);
	if (*length) {
		return text_after(at, PLACEHOLDER_TASK) ? values->task : values->cpus;
	}
	if (scan->quoting[offset] != QUOTING_SINGLE) {
		return NULL;
	}
	*length = variable_length(at, values->index_variable);
	return *length ? values->task : NULL;
}

static bool has_placeholder(const char *text, struct shell_span span,
			    const struct placeholder_values *values)
{
	for (size_t i = span.start; i < span.end; i++) {
		if (placeholder_length(text, i) ||
		    placeholder_column(text, i, values, &(size_t){0})) {
			return true;
		}
	}
	return false;
}

/* Nothing is expanded after <<'END', so one with a placeholder becomes <<END and is escaped. */
static const char *open_here_documents(const char *commands,
				       const struct placeholder_values *values, struct arena *arena)
{
	struct shell_scan scan = shell_scan(commands, arena);
	const char **replacements =
		arena_alloc(arena, (strlen(commands) + 1) * sizeof *replacements);
	struct buf out = {0};

	for (size_t i = 0; i < scan.here_document_count; i++) {
		const struct here_document *here = &scan.here_documents[i];

		if (!here->is_literal || !has_placeholder(commands, here->body, values)) {
			continue;
		}
		for (size_t at = here->word.start; at < here->word.end; at++) {
			replacements[at] = at == here->word.start ? here->end_word : "";
		}
		for (size_t at = here->body.start; at < here->body.end; at++) {
			if (strchr("\\$`", commands[at])) {
				replacements[at] = arena_printf(arena, "\\%c", commands[at]);
			}
		}
	}
	for (size_t at = 0; commands[at]; at++) {
		if (replacements[at]) {
			buf_add(&out, replacements[at]);
		} else {
			buf_add_char(&out, commands[at]);
		}
	}
	return buf_finish(&out, arena);
}

const char *placeholders_expand(const char *commands, const struct placeholder_values *values,
				struct arena *arena)
{
	struct shell_scan scan = shell_scan(open_here_documents(commands, values, arena), arena);
	struct buf out = {0};

	for (size_t at = 0; scan.text[at];) {
		size_t length = 0;
		const char *value = value_at(&scan, at, values, &length, arena);

		if (!value) {
			buf_add_char(&out, scan.text[at++]);
			continue;
		}
		if (shell_expands_at(&scan, at)) {
			buf_add(&out, value);
		} else {
			buf_printf(&out, "'\"%s\"%s'", value,
				   scan.quoting[at] == QUOTING_ANSI_C ? "$" : "");
		}
		at += length;
	}
	return buf_finish(&out, arena);
}

const char *placeholders_expand_path(const char *path, const struct placeholder_values *values,
				     struct arena *arena)
{
	struct buf out = {0};

	for (size_t at = 0; path[at];) {
		size_t length = placeholder_length(path, at) +
				variable_length(path + at, values->index_variable);

		if (length) {
			buf_add(&out, text_after(path + at, PLACEHOLDER_CPUS) ? values->cpus
									      : values->task);
			at += length;
		} else {
			buf_add_char(&out, path[at++]);
		}
	}
	return buf_finish(&out, arena);
}

/* Whether TEXT starts with the name of a variable that the scheduler sets for a job. */
static bool names_job_variable(const char *text, const struct adapter *adapter)
{
	const struct convert_ops *convert_ops = adapter_by_commands(adapter)->convert_ops;
	struct label name = label_printf("%.*s", (int)strspn(text, SHELL_NAME_CHARACTERS), text);

	return text_equal(name.text, adapter->task_variable) ||
	       text_equal(name.text, adapter->cpus_variable) ||
	       (convert_ops && text_after(name.text, convert_ops->variable_prefix));
}

/* The length of the $NAME, ${NAME:-1} or $((NAME + 1)) of a job's with which TEXT starts; or 0. */
static size_t job_expansion_length(const char *text, const struct adapter *adapter)
{
	const char *sum = text_after(text, "$(("), *braced = text_after(text, "${");

	if (sum) {
		size_t length = strspn(sum, SHELL_NAME_CHARACTERS "${}+-*/% ");
		bool is_of_job = false;

		for (size_t i = 0; i < length && !is_of_job; i++) {
			is_of_job =
				names_job_variable(sum + i, adapter) || placeholder_length(sum, i);
		}
		return is_of_job && text_after(sum + length, "))") ? length + strlen("$(())") : 0;
	}
	if (braced) {
		size_t length = strspn(braced, SHELL_NAME_CHARACTERS ":-%#./*");

		return names_job_variable(braced, adapter) && braced[length] == '}'
			       ? length + strlen("${}")
			       : 0;
	}
	return *text == '$' && names_job_variable(text + 1, adapter)
		       ? 1 + strspn(text + 1, SHELL_NAME_CHARACTERS)
		       : 0;
}

/* bash leaves {NAME} as it is, so a sweep's columns need no quotes. */
static size_t braced_name_length(const char *word, size_t offset)
{
	if (word[offset] != '{' || (offset && word[offset - 1] == '$')) {
		return 0;
	}
	size_t length = strspn(word + offset + 1, SHELL_NAME_CHARACTERS);

	return length && word[offset + 1 + length] == '}' ? length + strlen("{}") : 0;
}

static void add_literal(struct buf *line, const char *text, size_t length, struct arena *arena)
{
	if (length) {
		text_quote_shell(line, arena_strndup(arena, text, length));
	}
}

static void add_word(struct buf *line, const char *word, const struct adapter *adapter,
		     struct arena *arena)
{
	size_t literal_start = 0, at = 0;

	while (word[at]) {
		size_t placeholder = placeholder_length(word, at) ? placeholder_length(word, at)
								  : braced_name_length(word, at);
		size_t expansion = job_expansion_length(word + at, adapter);

		if (!placeholder && !expansion) {
			at++;
			continue;
		}
		add_literal(line, word + literal_start, at - literal_start, arena);
		buf_printf(line, expansion ? "\"%.*s\"" : "%.*s", (int)(placeholder + expansion),
			   word + at);
		at += placeholder + expansion;
		literal_start = at;
	}
	add_literal(line, word + literal_start, at - literal_start, arena);
}

const char *command_from_words(struct words words, const struct adapter *adapter,
			       struct arena *arena)
{
	struct buf line = {0};
	bool before_program = true;

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		size_t name_length = before_program ? shell_assignment_length(word) : 0;

		before_program = name_length > 0;
		buf_separate(&line, " ");
		buf_append(&line, word, name_length);
		buf_add(&line, *word ? "" : "''");
		add_word(&line, word + name_length, adapter, arena);
	}
	return buf_finish(&line, arena);
}
