/* The statements of a submit file: settings, conditionals, includes and queue. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

enum { MAX_INCLUDE_DEPTH = 10, MAX_INCLUDES = 100, MAX_CONDITIONALS = 64 };

#define KEY_CHARS ASCII_ALNUM "_./"

static const struct lint_dialect dialect = {
	.program = "condor_submit",
	.with_byte_order_mark = VERDICT_REFUSED,
	.with_lone_cr = VERDICT_REFUSED,
	.foreign_marks = {"#SBATCH", "#PBS"},
	.foreign_fix = "Ask with request_cpus, request_memory and request_gpus.",
};

/* An if whose endif has not been read yet. */
struct conditional {
	enum { BRANCH_TAKEN, BRANCH_AWAITED, BRANCH_PASSED } branch;
	size_t line;
	bool has_else;
};

struct file_parser {
	struct submit *submit;
	struct conditional open[MAX_CONDITIONALS];
	size_t open_count, include_depth, includes;
};

static void parse_text(struct file_parser *parser, struct line_reader lines);

static char *next_physical(struct line_reader *lines, struct arena *arena)
{
	size_t length = strcspn(lines->at, "\n");
	char *line = arena_strndup(arena, lines->at, length);

	lines->at += length + (lines->at[length] != '\0');
	lines->number++;
	return text_trim(line);
}

bool submit_next_line(struct line_reader *lines, struct statement *statement, struct arena *arena)
{
	struct buf joined = {0};

	for (bool goes_on = false; *lines->at && (goes_on || !joined.length);) {
		if (!joined.length) {
			*statement = (struct statement){.line = lines->number + 1,
							.start = (size_t)(lines->at - lines->text)};
		}
		const char *line = next_physical(lines, arena);
		size_t length = strlen(line);

		goes_on = length && line[length - 1] == '\\';
		if (*line != '#') {
			buf_append(&joined, line, length - goes_on);
		}
	}
	statement->end = (size_t)(lines->at - lines->text);
	statement->value = text_trim(buf_finish(&joined, arena));
	if (lines->include) {
		*statement =
			(struct statement){.value = statement->value, .line = lines->include->line};
	}
	return *statement->value;
}

/* What follows KEYWORD, if TEXT starts with it as a word of its own. */
static const char *after_keyword(const char *text, const char *keyword)
{
	const char *rest = text_after_nocase(text, keyword);

	return rest && strchr(" \t:", *rest) ? rest + strspn(rest, " \t") : NULL;
}

static bool version_holds(struct submit *submit, const char *test)
{
	size_t length = strspn(test, "<>=!");
	const char *version = test + length + strspn(test + length, " \t");
	int order = condor_compare_version(submit->input->facts, version);

	if (*test == '!') {
		return order != 0;
	}
	return memchr(test, "<=>"[1 + order], length) != NULL;
}

static bool condition_holds(struct submit *submit, const struct statement *at, const char *raw)
{
	bool negated = *raw == '!';
	const char *name = after_keyword(raw + strspn(raw, "! \t"), "defined");
	size_t findings = submit->report->result.finding_count;
	const char *test = submit_expand(submit, at, name ? name : raw + negated);
	const char *version = after_keyword(test, "version"), *rest = test;
	double number = amount_scan_real(&rest);

	/* A macro that is not set is an ordinary thing to test. */
	if (submit->report->result.verdict == VERDICT_RUNS) {
		submit->report->result.finding_count = findings;
	}
	if (name) {
		return negated !=
		       (*name == '$' ? *test != '\0' : submit_value(submit, test) != NULL);
	}
	if (version) {
		return negated != version_holds(submit, version);
	}
	if (text_equal_nocase(test, "true") || text_equal_nocase(test, "yes")) {
		return !negated;
	}
	if (*rest && !text_equal_nocase(test, "false") && !text_equal_nocase(test, "no")) {
		submit_refuse(
			submit, RULE_DIRECTIVE_SYNTAX, at,
			"condor_submit cannot test '%.60s': an if takes true, false, a number, "
			"'defined NAME' or 'version >= N'.",
			test);
	}
	return negated != (number > 0);
}

static bool is_skipping(const struct file_parser *parser)
{
	return parser->open_count && parser->open[parser->open_count - 1].branch != BRANCH_TAKEN;
}

static void open_conditional(struct file_parser *parser, const struct statement *at,
			     const char *test)
{
	if (parser->open_count == MAX_CONDITIONALS) {
		submit_refuse(parser->submit, RULE_DIRECTIVE_SYNTAX, at,
			      "The ifs are nested more than %d deep.", MAX_CONDITIONALS);
		return;
	}
	struct conditional conditional = {BRANCH_PASSED, at->line, false};

	if (!is_skipping(parser)) {
		conditional.branch =
			condition_holds(parser->submit, at, test) ? BRANCH_TAKEN : BRANCH_AWAITED;
	}
	parser->open[parser->open_count++] = conditional;
}

/* TEST is an elif's, or NULL for an else. */
static void turn_conditional(struct file_parser *parser, const struct statement *at,
			     const char *test)
{
	struct conditional *conditional = &parser->open[parser->open_count - 1];

	if (conditional->has_else) {
		submit_refuse(parser->submit, RULE_DIRECTIVE_SYNTAX, at,
			      "The if on line %zu already has an else.", conditional->line);
	}
	conditional->has_else = conditional->has_else || !test;
	if (conditional->branch != BRANCH_AWAITED) {
		conditional->branch = BRANCH_PASSED;
	} else if (!test || condition_holds(parser->submit, at, test)) {
		conditional->branch = BRANCH_TAKEN;
	}
}

static bool take_conditional(struct file_parser *parser, const struct statement *at)
{
	const char *opens = after_keyword(at->value, "if"),
		   *test = after_keyword(at->value, "elif");
	bool closes = after_keyword(at->value, "endif");

	if (opens) {
		open_conditional(parser, at, opens);
	} else if (!test && !closes && !after_keyword(at->value, "else")) {
		return false;
	} else if (!parser->open_count) {
		submit_refuse(
			parser->submit, RULE_DIRECTIVE_SYNTAX, at, "No if is open here%s.",
			parser->submit->last_queue.line
				? ": at a queue statement, condor_submit forgets those before it"
				: "");
	} else if (closes) {
		parser->open_count--;
	} else {
		turn_conditional(parser, at, test);
	}
	return true;
}

static void take_include(struct file_parser *parser, const struct statement *at, const char *how,
			 const char *raw)
{
	struct submit *submit = parser->submit;

	if (parser->include_depth == MAX_INCLUDE_DEPTH || ++parser->includes > MAX_INCLUDES) {
		submit_refuse(submit, RULE_DIRECTIVE_SYNTAX, at,
			      "The includes go more than %d deep, or are more than %d; does a file "
			      "include itself?",
			      MAX_INCLUDE_DEPTH, MAX_INCLUDES);
		return;
	}
	const char *name = submit_expand(submit, at, raw);
	struct included_file file =
		submit_include(submit, name, text_contains_nocase(how, "command"));

	if (file.text) {
		parser->include_depth++;
		parse_text(parser, (struct line_reader){file.text, file.text, 0, at});
		parser->include_depth--;
	} else if (file.doubt) {
		submit->is_incomplete = true;
		submit_report_unknown(submit, at, "what this line includes: %s", file.doubt);
	} else if (!text_contains_nocase(how, "ifexist")) {
		submit_refuse(submit, RULE_MISSING_FILE, at, "There is no file %s to include.",
			      name);
	}
}

/* Those of the form "WORD ... : TEXT". */
static bool take_directive(struct file_parser *parser, const struct statement *at)
{
	struct submit *submit = parser->submit;
	size_t length = strcspn(at->value, ":=");

	if (at->value[length] != ':') {
		return false;
	}
	const char *head = arena_strndup(submit->arena, at->value, length);
	const char *rest = at->value + length + 1;

	if (after_keyword(head, "include")) {
		take_include(parser, at, head, rest);
	} else if (after_keyword(head, "error")) {
		submit_refuse(submit, RULE_DIRECTIVE_SYNTAX, at,
			      "The submit file stops with its own error here: %s",
			      submit_expand(submit, at, rest));
	} else if (after_keyword(head, "use")) {
		submit->is_incomplete = true;
		submit_report_unknown(submit, at, "what this site template sets");
	} else {
		return after_keyword(head, "warning");
	}
	return true;
}

/* The lines up to "@TAG". */
static const char *read_block(struct submit *submit, struct line_reader *lines,
			      struct statement *at, const char *tag)
{
	struct buf block = {0};
	bool closed = false;

	while (*lines->at && !closed) {
		const char *line = next_physical(lines, submit->arena);

		closed = *line == '@' && text_equal(line + 1, tag);
		buf_add_item(&block, "\n", closed ? NULL : line);
	}
	if (!closed) {
		submit_refuse(submit, RULE_DIRECTIVE_SYNTAX, at, "No line @%s ends this value.",
			      tag);
	}
	at->end = lines->include ? 0 : (size_t)(lines->at - lines->text);
	return buf_finish(&block, submit->arena);
}

static void refuse_line(struct submit *submit, const struct statement *at, size_t key_length)
{
	const char *key = arena_strndup(submit->arena, at->value, key_length);
	const char *rest = at->value + key_length;
	bool is_ascii = (unsigned char)*rest < 0x80 && *rest != '\033';
	const char *hint = text_after(submit->input->text, "#!")
				   ? ". This looks like a shell script, which a submit file names "
				     "as its executable"
				   : "";
	struct finding *finding = submit_refuse(
		submit, is_ascii ? RULE_DIRECTIVE_SYNTAX : RULE_LOOK_ALIKE, at,
		"condor_submit cannot read this line: it takes 'name = value', or queue%s.",
		is_ascii ? hint
			 : ", and a name has no colour code or character from outside ASCII");

	if (submit_is_command(key) && *rest && strchr(" \t:", *rest)) {
		submit_fix(
			submit, finding, at,
			arena_printf(submit->arena, "%s = %s", key, rest + strspn(rest, " \t:")));
		finding->edits_are_exact = true;
	}
}

static void take_statement(struct file_parser *parser, struct line_reader *lines,
			   struct statement at)
{
	struct submit *submit = parser->submit;
	const char *queue = after_keyword(at.value, "queue"), *name = at.value + (*at.value == '+');
	size_t length = strspn(name, KEY_CHARS);
	const char *sign = name + length + strspn(name + length, " \t");
	const char *tag = text_after(sign, "@=");

	if (!queue && length && (tag || *sign == '=')) {
		size_t prefix = text_after_nocase(name, "MY.") ? 3 : 0;

		at.key = arena_printf(submit->arena, "%s%.*s",
				      prefix || name > at.value ? "MY." : "",
				      (int)(length - prefix), name + prefix);
		at.value = tag ? read_block(submit, lines, &at, tag + strspn(tag, " \t"))
			       : sign + 1 + strspn(sign + 1, " \t");
	} else if (take_conditional(parser, &at)) {
		return;
	}
	if (is_skipping(parser)) {
		return;
	}
	if (at.key) {
		submit_define(submit, at);
	} else if (queue) {
		at.value = queue;
		submit_queue(submit, lines, &at);
		if (!lines->include) {
			parser->open_count = 0;
		}
	} else if (!take_directive(parser, &at)) {
		refuse_line(submit, &at, (size_t)(name - at.value) + length);
	}
}

static void parse_text(struct file_parser *parser, struct line_reader lines)
{
	struct submit *submit = parser->submit;

	if (text_after(lines.at, BYTE_ORDER_MARK)) {
		if (lines.include) {
			submit_refuse(submit, RULE_BYTE_ORDER_MARK, lines.include,
				      "The included file starts with a byte order mark. "
				      "condor_submit refuses such a file.")
				->fix = "Remove the byte order mark.";
		}
		lines.at += strlen(BYTE_ORDER_MARK);
	}
	for (struct statement at = {0};
	     submit_next_line(&lines, &at, submit->arena) && !submit_over_work_limit(submit);) {
		take_statement(parser, &lines, at);
	}
}

struct submit submit_read(const struct check_input *input, struct report *report)
{
	static const struct submit_setup plain = {0};

	return submit_read_with(input, &plain, report);
}

struct submit submit_read_with(const struct check_input *input, const struct submit_setup *setup,
			       struct report *report)
{
	struct submit submit = {
		.input = input, .setup = setup, .report = report, .arena = report->arena};
	const char *text = input->text;

	if (!lint_script(&(struct lint){&dialect, report, .text = text, .length = input->length})) {
		return submit;
	}
	struct file_parser parser = {.submit = &submit};

	submit_define_all(&submit, setup->macros);
	parse_text(&parser, (struct line_reader){.text = text, .at = text});
	if (parser.open_count && !submit_over_work_limit(&submit)) {
		submit_refuse(&submit, RULE_DIRECTIVE_SYNTAX,
			      &(struct statement){.line = parser.open[parser.open_count - 1].line},
			      "No endif closes this if.");
	}
	if (!submit.first_queue.line) { /* recent releases take that as one job */
		submit_queue(&submit, NULL,
			     &(struct statement){
				     .value = "", .start = input->length, .end = input->length});
	}
	submit_check_file(&submit);
	if (setup->work) {
		*setup->work += submit.work;
	}
	return submit;
}
