#include "adapter/slurm/sbatch/script.h"

#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DIRECTIVE_LINES = 2000, MAX_DIRECTIVE_BYTES = 256 << 10 };

static bool has_long_option(const struct facts *facts, const char *name)
{
	return sbatch_option_by_name(name) || site_option_by_name(facts, name).name;
}

static const struct lint_dialect sbatch_dialect = {
	.program = "sbatch",
	.keyword = "SBATCH",
	.separator = "hetjob",
	.needs_interpreter = true,
	.with_byte_order_mark = VERDICT_REFUSED,
	.with_crlf = VERDICT_REFUSED,
	.with_lone_cr = VERDICT_NEVER_STARTS, /* 22.05 and 26.05 read it as one long #! line */
	.has_long_option = has_long_option,
};

static struct lint lint_of(const struct script *script)
{
	const struct check_input *input = script->input;

	return (struct lint){&sbatch_dialect, script->report, input->facts,	  input->path,
			     input->text,     input->length,  .mark = SBATCH_MARK};
}

void script_check_layout(const struct script *script)
{
	struct lint lint = lint_of(script);

	lint.header_end = script->part_ends[script->part_count - 1];
	lint.command_line = script->command.number;
	lint_script(&lint);
}

bool script_report_look_alike(struct script *script, struct script_line line)
{
	struct lint lint = lint_of(script);
	struct finding found = lint_look_alikes(&lint, line);

	if (found.message && script->faulty_line != line.number) {
		struct finding *finding = report_line(script->report, RULE_LOOK_ALIKE, line.number,
						      "%s", found.message);

		finding->edits = found.edits;
		finding->fix = found.fix;
		script->faulty_line = line.number;
	}
	return found.message != NULL;
}

static size_t skip_blanks(const struct script *script, size_t at, size_t end)
{
	while (at < end && isspace((unsigned char)script->text[at])) {
		at++;
	}
	return at;
}

static void report_open_quote(struct script *script, struct script_line line, char quote)
{
	if (script_report_look_alike(script, line)) {
		return;
	}
	struct finding *finding = report_line(script->report, RULE_DIRECTIVE_SYNTAX, line.number,
					      "The quote %c is never closed.", quote);
	size_t end = line.end;

	while (isspace((unsigned char)script->text[end - 1])) {
		end--;
	}
	report_propose(script->report, finding, (struct edit){end, 0, quote == '"' ? "\"" : "'"},
		       "Close the quote.");
	/* Elsewhere on the line, it could have been meant to close before any blank. */
	const char *opened = memrchr(script->text + line.start, quote, end - line.start);

	finding->edits_are_exact =
		opened && opened + strcspn(opened, " \t\r\n") >= script->text + end;
	script->faulty_line = line.number;
}

/* Its text is empty at a comment, at the end of the line, and for "". */
static struct word scan_word(struct script *script, struct script_line line, size_t at)
{
	struct word word = {.start = at, .line = line};
	struct buf text = {0};
	char quote = 0;

	for (; at < line.end && (quote || !isspace((unsigned char)script->text[at])); at++) {
		char c = script->text[at];

		if (c == '\\') {
			/* A backslash does not escape a blank outside quotes. */
			if (at + 1 < line.end &&
			    (quote || !isspace((unsigned char)script->text[at + 1]))) {
				buf_add_char(&text, script->text[++at]);
			}
		} else if (quote ? c == quote : c == '"' || c == '\'') {
			quote = (char)(quote ? '\0' : c);
		} else if (c == '#' && !quote) {
			word.cut = true;
			break;
		} else if (c) {
			buf_add_char(&text, c);
		}
	}
	if (quote) {
		report_open_quote(script, line, quote);
	}
	word.end = at;
	word.text = buf_finish(&text, script->arena);
	return word;
}

static bool divides_parts(const char *word)
{
	return text_equal_nocase(word, "hetjob") || text_equal_nocase(word, "packjob");
}

void script_split(struct script *script, struct script_line line, size_t offset,
		  struct word_list *words)
{
	for (;;) {
		struct word word = scan_word(script, line, skip_blanks(script, offset, line.end));

		if (!*word.text) {
			return;
		}
		*ARENA_PUSH(script->arena, words->items, words->count) = word;
		if (word.cut || divides_parts(word.text)) {
			return;
		}
		offset = word.end;
	}
}

struct directive *script_add(struct script *script, struct directive directive)
{
	struct directive *added = ARENA_PUSH(script->arena, script->directives, script->count);

	*added = directive;
	/* sbatch applies the user's defaults again to each part (process_options_second_pass). */
	for (const struct directive *usual = script->directives;
	     usual < added && usual->origin == FROM_DEFAULTS_FILE; usual++) {
		added->has_default = added->has_default || usual->option == directive.option;
	}
	return added;
}

static size_t after_line(const struct script *script, struct script_line line)
{
	return line.end + (line.end < script->input->length);
}

static void read_directive_line(struct script *script, struct script_line line, size_t offset,
				struct word_list *words)
{
	size_t before = words->count;

	script_split(script, line, offset, words);
	if (words->count > before && divides_parts(words->items[words->count - 1].text) &&
	    --words->count == before) {
		script_read_arguments(script, *words, script->part_count - 1);
		*words = (struct word_list){0};
		ARENA_PUSH(script->arena, script->part_ends, script->part_count);
	}
	script->part_ends[script->part_count - 1] = script->body_start = after_line(script, line);
}

static void read_header(struct script *script)
{
	struct word_list words = {0};
	size_t lines = 0, bytes = 0;

	ARENA_PUSH(script->arena, script->part_ends, script->part_count);
	for (struct script_line line = {0};
	     line_next(script->text, script->input->length, &line);) {
		const char *text = script->text + line.start;

		text = text_or(line.number == 1 ? text_after(text, BYTE_ORDER_MARK) : NULL, text);
		const char *rest =
			text_or(text_after(text, SBATCH_MARK), text_after(text, "#SLURM"));
		size_t first = skip_blanks(script, (size_t)(text - script->text), line.end);

		if (rest) {
			bytes += line.end - line.start;
			if (++lines <= MAX_DIRECTIVE_LINES && bytes <= MAX_DIRECTIVE_BYTES) {
				read_directive_line(script, line, (size_t)(rest - script->text),
						    &words);
			}
		} else if (first < line.end && script->text[first] != '#') {
			script->command = line;
			break;
		} else if (text_after(text, "#PBS") || text_after(text, "#BSUB") ||
			   (text_after(text, "#!") && !script->body_start)) {
			script->part_ends[script->part_count - 1] = script->body_start =
				after_line(script, line);
		}
	}
	if (lines > MAX_DIRECTIVE_LINES || bytes > MAX_DIRECTIVE_BYTES) {
		report_line(script->report, RULE_DIRECTIVE_SYNTAX, 0,
			    "berth reads at most %d lines, or %s, of directives.",
			    MAX_DIRECTIVE_LINES, format_bytes(MAX_DIRECTIVE_BYTES).text);
	} else {
		script_read_arguments(script, words, script->part_count - 1);
	}
}

static void read_variable(struct script *script, const char *entry)
{
	char *value = arena_strdup(script->arena, entry);
	const char *name = strsep(&value, "=");

	for (size_t i = 0; value && i < sbatch_option_count; i++) {
		const struct sbatch_option *option = OPTION(i);
		struct directive directive = {option, value, FROM_VARIABLE, .variable = name};

		if ((text_equal(name, option->variable) ||
		     (i == OPT_HINT && text_equal(name, "SLURM_HINT")) ||
		     (i == OPT_CLUSTERS && text_equal(name, "SLURM_CLUSTERS"))) &&
		    slurm_since(script->input->facts, option->since) &&
		    sbatch_variable_sets(option, &directive.value)) {
			script_check_value(script, script_add(script, directive));
		}
	}
}

struct script script_read(const struct check_input *input, struct report *report)
{
	struct script script = {
		.input = input,
		.text = input->text,
		.report = report,
		.arena = report->arena,
	};

	script_read_defaults(&script);
	read_header(&script);
	if (!script_find(&script, 0, OPTION(OPT_IGNORE_PBS)) &&
	    !text_variable(input->environment, "SBATCH_IGNORE_PBS")) {
		script_read_foreign(&script);
	}
	for (char *const *entry = input->environment; entry && *entry; entry++) {
		if (text_after(*entry, "SBATCH_") || text_after(*entry, "SLURM_")) {
			read_variable(&script, *entry);
		}
	}
	return script;
}

struct script script_of_text(const char *text, struct arena *arena)
{
	return script_read(input_of_text(NULL, text, arena), report_scratch(arena));
}

bool directive_reaches(const struct directive *directive, size_t part)
{
	return directive->origin != FROM_SBATCH_LINE || directive->part == part ||
	       (directive->part < part && !directive->has_default &&
		!(directive->option->flags & OPTION_PER_PART));
}

const struct directive *script_find(const struct script *script, size_t part,
				    const struct sbatch_option *option)
{
	for (size_t i = script->count; i-- > 0;) {
		const struct directive *directive = &script->directives[i];

		if (directive->option == option && directive_reaches(directive, part)) {
			return directive;
		}
	}
	return NULL;
}

struct finding *script_report(const struct script *script, enum rule rule,
			      const struct directive *directive, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(script->arena, format, args);
	va_end(args);
	if (directive->origin == FROM_VARIABLE && rule != RULE_OVERRIDDEN) {
		message = arena_printf(script->arena, "%s It is set by %s in your environment.",
				       message, directive->variable);
	} else if (directive->origin == FROM_DEFAULTS_FILE && rule != RULE_OVERRIDDEN) {
		message =
			arena_printf(script->arena, "%s It is set in " DEFAULTS_FILE ".", message);
	}
	struct finding *finding =
		report_line(script->report, rule, directive->line.number, "%s", message);

	finding->field = directive->option->field;
	finding->part = directive->part;
	return finding;
}
