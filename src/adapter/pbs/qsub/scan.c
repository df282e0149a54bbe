/* From the text of a script to its settings. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

#define BLANKS " \t\r"

enum { MAX_SETTINGS = 2000, MAX_DIRECTIVE_KIB = 256 };

/* As for getopt. */
static const char *const option_letters[DIALECT_COUNT] = {
	[DIALECT_PRO] = "a:A:c:C:e:fGhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz",
	[DIALECT_TORQUE] = "a:A:b:c:C:d:D:e:EfF:hIj:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:xXz",
};

bool qsub_takes_value(enum pbs_dialect dialect, char letter)
{
	const char *spec = strchr(option_letters[letter == 't' ? DIALECT_TORQUE : dialect], letter);

	return letter && spec && spec[1] == ':';
}

bool qsub_refuses(const struct qsub_script *script)
{
	return script->report->result.verdict == VERDICT_REFUSED;
}

/* The words of one directive. */
struct directive_cursor {
	struct qsub_script *script;
	struct qsub_directive *directive;
	const char *at, *end;
};

static void skip_blanks(struct directive_cursor *cursor)
{
	while (cursor->at < cursor->end &&
	       (strchr(BLANKS "\n", *cursor->at) || text_after(cursor->at, "\\\n") ||
		text_after(cursor->at, "\\\r\n"))) {
		cursor->at++;
	}
}

/* NULL at the end of the line. */
static const char *next_word(struct directive_cursor *cursor)
{
	struct buf word = {0};
	char quote = 0;

	skip_blanks(cursor);
	if (cursor->at == cursor->end) {
		return NULL;
	}
	for (; cursor->at < cursor->end && (quote || !strchr(BLANKS, *cursor->at)); cursor->at++) {
		char c = *cursor->at;

		if (c == '\\' && !quote && cursor->at + 1 < cursor->end) {
			cursor->at += 1 + (cursor->at[1] == '\r');
			buf_append(&word, cursor->at, *cursor->at != '\n');
		} else if (quote ? c == quote : c == '"' || c == '\'') {
			quote = (char)(quote ? 0 : c);
		} else {
			buf_add_char(&word, c);
		}
	}
	if (quote) {
		report_line(cursor->script->report, RULE_DIRECTIVE_SYNTAX,
			    cursor->directive->line.number, "A quote is opened and never closed.")
			->fix = "Close it, or remove it.";
	}
	return buf_finish(&word, cursor->script->arena);
}

static void add_setting(struct qsub_script *script, struct qsub_setting setting)
{
	setting.directive = script->directive_count - 1;
	if (script->setting_count <= MAX_SETTINGS) {
		*ARENA_PUSH(script->arena, script->settings, script->setting_count) = setting;
	}
}

/* Takes out the blanks beside commas and equals signs. */
static void propose_closing_up(const struct directive_cursor *cursor, struct finding *finding)
{
	const char *text = cursor->script->text;

	for (size_t at = cursor->directive->line.start + 1; at < cursor->directive->line.end;
	     at++) {
		size_t blanks = strspn(text + at, " \t");

		if (blanks && (strchr(",=", text[at - 1]) || text[at + blanks] == ',' ||
			       text[at + blanks] == '=')) {
			edits_add(&finding->edits, cursor->script->arena,
				  (struct edit){at, blanks, NULL});
		}
		at += blanks;
	}
	finding->edits_are_exact = true;
	finding->fix = finding->edits.count
			       ? "Remove the spaces next to the commas and equals signs."
			       : "Write each as name=value, with commas between.";
}

/* False if LIST is malformed. The value of a -W item may have commas of its own. */
static bool add_items(struct directive_cursor *cursor, char letter, const char *list)
{
	struct qsub_script *script = cursor->script;
	char *rest = arena_strdup(script->arena, list);

	for (bool joined = false; rest; joined = true) {
		char *value = strsep(&rest, ",");

		while (letter == 'W' && rest && rest[strcspn(rest, ",=")] != '=') {
			rest[-1] = ',';
			strsep(&rest, ",");
		}
		const char *name = strsep(&value, "=");

		if (letter == 'l' && script->dialect == DIALECT_PRO) {
			name = text_or(pbs_list_spelling(COMMON_RESOURCES, name, script->arena),
				       name);
		}
		/* qsub takes a bare name, which some sites use as a switch: "-l wd". */
		bool is_switch =
			letter == 'l' && !value && !name[strspn(name, ASCII_ALNUM "_")] &&
			cursor->at[strspn(cursor->at, BLANKS)] != '=' &&
			(script->dialect == DIALECT_PRO || !pbs_list_has(COMMON_RESOURCES, name));

		if (!*name || (!is_switch && !text_or(value, NULL))) {
			propose_closing_up(cursor,
					   report_line(script->report, RULE_DIRECTIVE_SYNTAX,
						       cursor->directive->line.number,
						       "-%c takes name=value pairs with no spaces, "
						       "and qsub cannot read '%.200s'.",
						       letter, list));
			return false;
		}
		add_setting(script, (struct qsub_setting){letter, name, text_or(value, ""),
							  .joined = joined});
	}
	return true;
}

/* False if the rest of the line cannot be read. */
static bool read_option(struct directive_cursor *cursor, const char *word)
{
	struct qsub_script *script = cursor->script;
	size_t number = cursor->directive->line.number;

	for (const char *at = word + 1; *at; at++) {
		/* Torque's -t is read on OpenPBS too, so that it can be fixed. */
		const char *letters = option_letters[*at == 't' ? DIALECT_TORQUE : script->dialect];
		const char *spec = *at == ':' ? NULL : strchr(letters, *at);

		if (!spec) {
			report_line(script->report, RULE_UNKNOWN_OPTION, number,
				    "%s's qsub has no option '%s'.", pbs_title(script->dialect),
				    word)
				->fix = "Correct it or remove it; 'man qsub' lists the options.";
			return false;
		}
		if (spec[1] != ':') {
			add_setting(script, (struct qsub_setting){.letter = *at});
			continue;
		}
		const char *value = at[1] ? at + 1 : next_word(cursor);

		if (!value) {
			report_line(script->report, RULE_DIRECTIVE_SYNTAX, number,
				    "-%c needs a value.", *at)
				->fix = "Give it one, or remove it.";
			return false;
		}
		if (*at == 'l' || *at == 'W') {
			return add_items(cursor, *at, value);
		}
		add_setting(script, (struct qsub_setting){.letter = *at, .value = value});
		break;
	}
	return true;
}

/* What is not an option: Torque passes over it, and OpenPBS refuses it. */
static void report_extra_word(struct directive_cursor *cursor, const char *stray)
{
	struct qsub_script *script = cursor->script;
	const struct qsub_directive *directive = cursor->directive;
	const struct qsub_setting *last =
		script->setting_count ? &script->settings[script->setting_count - 1] : NULL;
	bool in_name =
		last && last->letter == 'N' && last->directive + 1 == script->directive_count;
	bool torque = script->dialect == DIALECT_TORQUE;
	size_t start = (size_t)(stray - script->text);

	if (*stray == '#' && !torque) {
		struct finding *finding =
			report_line(script->report, RULE_DIRECTIVE_SYNTAX, directive->line.number,
				    "PBS's qsub refuses a comment at the end of a directive.");

		while (strchr(" \t", script->text[start - 1])) {
			start--;
		}
		finding->fix = "Move the comment to a line of its own.";
		finding->edits_are_exact = true;
		edits_add(&finding->edits, script->arena,
			  (struct edit){
				  directive->line.start, 0,
				  arena_printf(script->arena, "# %s\n",
					       directive->rest + strspn(directive->rest, "# "))});
		edits_add(&finding->edits, script->arena,
			  (struct edit){start, directive->line.end - start, NULL});
	} else if (*stray != '#') {
		report_line(script->report,
			    torque && !in_name ? RULE_IGNORED_DIRECTIVE : RULE_DIRECTIVE_SYNTAX,
			    directive->line.number, "'%s' is not an option, so qsub %s.",
			    directive->rest,
			    torque && !in_name ? "ignores it" : "refuses the script")
			->fix = in_name ? "A job name cannot contain a space; use _ instead."
					: "Start each option with a hyphen, and do not put a space "
					  "in a value.";
	}
}

static void read_directive(struct qsub_script *script, struct script_line line, const char *options)
{
	if (qsub_refuses(script) && report_is_full(script->report)) {
		return;
	}
	struct qsub_directive *directive =
		ARENA_PUSH(script->arena, script->directives, script->directive_count);
	struct directive_cursor cursor = {script, directive, options, script->text + line.end};

	directive->line = line;
	for (skip_blanks(&cursor); cursor.at < cursor.end; skip_blanks(&cursor)) {
		const char *start = cursor.at;
		size_t settings = script->setting_count;
		bool is_option = *start == '-' && !strchr(BLANKS "\n", start[1]);

		if (is_option && read_option(&cursor, next_word(&cursor))) {
			continue;
		}
		script->setting_count = settings;
		directive->rest = arena_strndup(script->arena, start, (size_t)(cursor.end - start));
		if (!is_option) {
			report_extra_word(&cursor, start);
		}
		return;
	}
}

/* The line at START. A directive's final backslash continues it. */
static struct script_line line_at(const struct qsub_script *script, size_t start, size_t *number,
				  bool is_directive)
{
	const char *text = script->text;
	struct script_line line = {.number = ++*number, .start = start, .end = start};

	for (;;) {
		size_t newline = line.end + strcspn(text + line.end, "\n");

		line.end = newline - (newline > start && text[newline - 1] == '\r');
		if (!is_directive || !text[newline] || text[line.end - 1] != '\\') {
			return line;
		}
		line.end = newline + 1;
		++*number;
	}
}

static size_t after(const struct qsub_script *script, struct script_line line)
{
	size_t end = line.end + strcspn(script->text + line.end, "\n");

	return end + (script->text[end] == '\n');
}

static void find_body(struct qsub_script *script)
{
	const char *first = script->text + script->header_end;
	const char *rest = text_after(first + strspn(first, BLANKS "\n"), PBS_CD_WORKDIR);

	script->has_cd_workdir = rest && strchr("\r\n", *rest);
	script->body_start =
		rest && script->has_cd_workdir
			? after(script, (struct script_line){.end = (size_t)(rest - script->text)})
			: script->header_end;
}

static struct qsub_script scan(enum pbs_dialect dialect, const struct check_input *input,
			       struct report *report)
{
	/* Not text_or, which would swap a text that starts with a NUL for a shorter one. */
	const char *text = input->text ? input->text : "";
	struct qsub_script script = {
		.dialect = dialect,
		.input = input,
		.text = text,
		.mark = text_or(text_variable(input->environment, "PBS_DPREFIX"), PBS_MARK),
		.report = report,
		.arena = report->arena,
		.header_end = text_after(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0,
	};
	size_t start = script.header_end, number = 0, bytes = 0;

	while (text[start] && !script.command_line) {
		const char *first = text + start + strspn(text + start, BLANKS);
		const char *options = text_after(first, script.mark);
		struct script_line line = line_at(&script, start, &number, options != NULL);
		bool names_shell = line.number == 1 && (text_after(first, "#!") || *first == ':');

		start = after(&script, line);
		bytes += options ? line.end - line.start : 0;
		if (options && bytes <= MAX_DIRECTIVE_KIB * KIB) {
			read_directive(&script, line, options);
		}
		if (options || names_shell) {
			script.header_end = start;
		} else if (!strchr("#\n", *first)) {
			script.command_line = line.number;
		}
	}
	if (script.setting_count > MAX_SETTINGS || bytes > MAX_DIRECTIVE_KIB * KIB) {
		report_line(report, RULE_DIRECTIVE_SYNTAX, 0,
			    "berth reads at most %d options of a script, in %d KiB of directives.",
			    MAX_SETTINGS, MAX_DIRECTIVE_KIB);
	}
	find_body(&script);
	return script;
}

struct qsub_script qsub_parse(enum pbs_dialect dialect, const struct facts *facts, const char *text,
			      struct arena *arena)
{
	return scan(dialect, input_of_text(facts, text, arena), report_scratch(arena));
}

struct qsub_script qsub_defaults(const struct settings *settings, struct arena *arena)
{
	const char *arguments =
		settings ? native_get(settings->native, "default_qsub_arguments") : NULL;

	return qsub_parse(DIALECT_PRO, NULL,
			  arguments ? arena_printf(arena, PBS_MARK " %s", arguments) : "", arena);
}

static struct qsub_script load_as(enum pbs_dialect dialect, const struct check_input *input,
				  struct report *report)
{
	struct qsub_script script = scan(dialect, input, report);
	struct qsub_script defaults = qsub_defaults(input->facts->settings, report->arena);

	script.defaults = arena_copy(report->arena, &defaults, sizeof defaults);
	qsub_check_values(&script);
	qsub_check_layout(&script);
	return script;
}

/* Whether only Torque would accept the script as it is meant. */
static bool is_torque_script(const struct check_input *input, struct arena *arena)
{
	struct qsub_script pro = load_as(DIALECT_PRO, input, report_scratch(arena));
	struct qsub_script torque = load_as(DIALECT_TORQUE, input, report_scratch(arena));

	return qsub_refuses(&pro) && !qsub_refuses(&torque) && !qsub_find(&torque, 'l', "select");
}

struct qsub_script qsub_load(enum pbs_dialect dialect, const struct check_input *input,
			     struct report *report)
{
	if (dialect == DIALECT_PRO && facts_published(input->facts) &&
	    is_torque_script(input, report->arena)) {
		report_add(
			report, RULE_UNPUBLISHED, FIELD_NONE,
			"The script was read as Torque reads it. OpenPBS and PBS Pro would refuse "
			"it, and the site's profile says only 'PBS'.");
		dialect = DIALECT_TORQUE;
	}
	return load_as(dialect, input, report);
}
