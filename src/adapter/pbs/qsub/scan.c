/* From the text of a script to its settings. */
#include "adapter/pbs/qsub/script.h"
#include "adapter/script_text.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

#define BLANKS " \t\r"

enum { MAX_SETTINGS = 2000, MAX_DIRECTIVE_KIB = 256, MAX_FINDINGS = 100 };

/* As for getopt. */
static const char *const option_letters[DIALECT_COUNT] = {
	[DIALECT_PRO] = "a:A:c:C:e:fGhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz",
	[DIALECT_TORQUE] = "a:A:b:c:C:d:D:e:EfF:hIj:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:xXz",
};

struct finding *qsub_report(struct script *script, enum rule rule, size_t line, const char *format,
			    ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(script->arena, format, args);
	va_end(args);

	struct finding *finding = report_add(script->report, rule, FIELD_NONE, "%s", message);

	finding->line = line;
	script->refused = script->refused || finding->severity == SEVERITY_ERROR;
	return finding;
}

bool qsub_has_said_enough(const struct script *script)
{
	return script->report->result.finding_count >= MAX_FINDINGS;
}

/* The words of one directive. */
struct reading {
	struct script *script;
	struct directive *directive;
	const char *at, *end;
};

static void skip_blanks(struct reading *reading)
{
	while (reading->at < reading->end &&
	       (strchr(BLANKS "\n", *reading->at) || text_after(reading->at, "\\\n") ||
		text_after(reading->at, "\\\r\n"))) {
		reading->at++;
	}
}

/* NULL at the end of the line. */
static const char *next_word(struct reading *reading)
{
	struct buf word = {0};
	char quote = 0;

	skip_blanks(reading);
	if (reading->at == reading->end) {
		return NULL;
	}
	for (; reading->at < reading->end && (quote || !strchr(BLANKS, *reading->at));
	     reading->at++) {
		char c = *reading->at;

		if (c == '\\' && !quote && reading->at + 1 < reading->end) {
			reading->at += 1 + (reading->at[1] == '\r');
			buf_append(&word, reading->at, *reading->at != '\n');
		} else if (quote ? c == quote : c == '"' || c == '\'') {
			quote = (char)(quote ? 0 : c);
		} else {
			buf_add_char(&word, c);
		}
	}
	if (quote) {
		qsub_report(reading->script, RULE_DIRECTIVE_SYNTAX, reading->directive->number,
			    "A quote is opened and never closed.")
			->fix = "Close it, or remove it.";
	}
	return buf_finish(&word, reading->script->arena);
}

static void add_setting(struct script *script, struct setting setting)
{
	setting.directive = script->directive_count - 1;
	if (script->setting_count <= MAX_SETTINGS) {
		*ARENA_PUSH(script->arena, script->settings, script->setting_count) = setting;
	}
}

/* Takes out the blanks beside commas and equals signs. */
static void propose_closing_up(const struct reading *reading, struct finding *finding)
{
	const char *text = reading->script->text;

	for (size_t at = reading->directive->start + 1; at < reading->directive->end; at++) {
		size_t blanks = strspn(text + at, " \t");

		if (blanks && (strchr(",=", text[at - 1]) || text[at + blanks] == ',' ||
			       text[at + blanks] == '=')) {
			edits_add(&finding->edits, reading->script->arena,
				  (struct edit){at, blanks, NULL});
		}
		at += blanks;
	}
	finding->edits_are_exact = true;
	finding->fix = finding->edits.count
			       ? "Remove the blanks beside the commas and equals signs."
			       : "Write each as name=value, with commas between.";
}

/* False if LIST is malformed. The value of a -W item may have commas of its own. */
static bool add_items(struct reading *reading, char letter, const char *list)
{
	struct script *script = reading->script;
	char *rest = arena_strdup(script->arena, list);

	for (bool joined = false; rest; joined = true) {
		char *value = strsep(&rest, ",");

		while (letter == 'W' && rest && rest[strcspn(rest, ",=")] != '=') {
			rest[-1] = ',';
			strsep(&rest, ",");
		}
		const char *name = strsep(&value, "=");

		if (!*name || !value || !*value) {
			propose_closing_up(reading,
					   qsub_report(script, RULE_DIRECTIVE_SYNTAX,
						       reading->directive->number,
						       "-%c takes name=value pairs with no blanks, "
						       "and qsub cannot read '%.200s'.",
						       letter, list));
			return false;
		}
		add_setting(script, (struct setting){letter, name, value, .joined = joined});
	}
	return true;
}

/* False if the rest of the line cannot be read. */
static bool read_option(struct reading *reading, const char *word)
{
	struct script *script = reading->script;
	size_t number = reading->directive->number;

	for (const char *at = word + 1; *at; at++) {
		/* Torque's -t is read on OpenPBS too, so that it can be mended. */
		const char *letters = option_letters[*at == 't' ? DIALECT_TORQUE : script->dialect];
		const char *spec = *at == ':' ? NULL : strchr(letters, *at);

		if (!spec) {
			qsub_report(script, RULE_UNKNOWN_OPTION, number,
				    "%s's qsub has no option '%s'.", dialect_title(script->dialect),
				    word)
				->fix = "Correct it or remove it; 'man qsub' lists the options.";
			return false;
		}
		if (spec[1] != ':') {
			add_setting(script, (struct setting){.letter = *at});
			continue;
		}
		const char *value = at[1] ? at + 1 : next_word(reading);

		if (!value) {
			qsub_report(script, RULE_DIRECTIVE_SYNTAX, number, "-%c needs a value.",
				    *at)
				->fix = "Give it one, or remove it.";
			return false;
		}
		if (*at == 'l' || *at == 'W') {
			return add_items(reading, *at, value);
		}
		add_setting(script, (struct setting){.letter = *at, .value = value});
		break;
	}
	return true;
}

/* What is not an option: Torque passes over it, and OpenPBS refuses it. */
static void report_stray(struct reading *reading, const char *stray)
{
	struct script *script = reading->script;
	const struct directive *directive = reading->directive;
	const struct setting *last =
		script->setting_count ? &script->settings[script->setting_count - 1] : NULL;
	bool in_name =
		last && last->letter == 'N' && last->directive + 1 == script->directive_count;
	bool torque = script->dialect == DIALECT_TORQUE;
	size_t start = (size_t)(stray - script->text);

	if (*stray == '#' && !torque) {
		struct finding *finding =
			qsub_report(script, RULE_DIRECTIVE_SYNTAX, directive->number,
				    "PBS's qsub refuses a comment at the end of a directive.");

		while (strchr(" \t", script->text[start - 1])) {
			start--;
		}
		finding->fix = "Move the comment to a line of its own.";
		finding->edits_are_exact = true;
		edits_add(&finding->edits, script->arena,
			  (struct edit){
				  directive->start, 0,
				  arena_printf(script->arena, "# %s\n",
					       directive->rest + strspn(directive->rest, "# "))});
		edits_add(&finding->edits, script->arena,
			  (struct edit){start, directive->end - start, NULL});
	} else if (*stray != '#') {
		qsub_report(
			script, torque && !in_name ? RULE_IGNORED_DIRECTIVE : RULE_DIRECTIVE_SYNTAX,
			directive->number, "'%s' is not an option, so qsub %s.", directive->rest,
			torque && !in_name ? "ignores it" : "refuses the script")
			->fix =
			in_name ? "A job's name cannot hold a blank; use _ in its place."
				: "Start each option with a hyphen, and leave no blank in a value.";
	}
}

static void read_directive(struct script *script, struct directive line, const char *options)
{
	if (script->refused && qsub_has_said_enough(script)) {
		return;
	}
	struct directive *directive =
		ARENA_PUSH(script->arena, script->directives, script->directive_count);
	struct reading reading = {script, directive, options, script->text + line.end};

	*directive = line;
	for (skip_blanks(&reading); reading.at < reading.end; skip_blanks(&reading)) {
		const char *start = reading.at;
		size_t settings = script->setting_count;
		bool is_option = *start == '-' && !strchr(BLANKS "\n", start[1]);

		if (is_option && read_option(&reading, next_word(&reading))) {
			continue;
		}
		script->setting_count = settings;
		directive->rest =
			arena_strndup(script->arena, start, (size_t)(reading.end - start));
		if (!is_option) {
			report_stray(&reading, start);
		}
		return;
	}
}

/* The line at START. A directive's final backslash continues it. */
static struct directive line_at(const struct script *script, size_t start, size_t *number,
				bool is_directive)
{
	const char *text = script->text;
	struct directive line = {.number = ++*number, .start = start, .end = start};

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

static size_t after(const struct script *script, struct directive line)
{
	size_t end = line.end + strcspn(script->text + line.end, "\n");

	return end + (script->text[end] == '\n');
}

static void find_body(struct script *script)
{
	const char *first = script->text + script->header_end;
	const char *rest = text_after(first + strspn(first, BLANKS "\n"), PBS_GO_TO_WORK);

	script->goes_to_work = rest && strchr("\r\n", *rest);
	script->body_start =
		rest && script->goes_to_work
			? after(script, (struct directive){.end = (size_t)(rest - script->text)})
			: script->header_end;
}

static struct script scan(enum dialect dialect, const struct check_input *input,
			  struct report *report)
{
	const char *text = text_or(input->text, "");
	struct script script = {
		.dialect = dialect,
		.input = input,
		.text = text,
		.mark = text_or(input_variable(input, "PBS_DPREFIX"), PBS_MARK),
		.report = report,
		.arena = report->arena,
		.header_end = text_after(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0,
	};
	size_t start = script.header_end, number = 0, bytes = 0;

	while (text[start] && !script.command_line) {
		const char *first = text + start + strspn(text + start, BLANKS);
		const char *options = text_after(first, script.mark);
		struct directive line = line_at(&script, start, &number, options != NULL);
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
		qsub_report(&script, RULE_DIRECTIVE_SYNTAX, 0,
			    "berth reads at most %d options of a script, in %d KiB of directives.",
			    MAX_SETTINGS, MAX_DIRECTIVE_KIB);
	}
	find_body(&script);
	return script;
}

struct script qsub_skim(enum dialect dialect, const struct facts *facts, const char *text,
			struct arena *arena)
{
	static const struct facts none = {0};
	struct check_input input = {facts ? facts : &none, text, .length = strlen(text)};
	struct report unread = report_new(arena);

	return scan(dialect, arena_copy(arena, &input, sizeof input),
		    arena_copy(arena, &unread, sizeof unread));
}

static struct script load_as(enum dialect dialect, const struct check_input *input,
			     struct report *report)
{
	struct script script = scan(dialect, input, report);

	qsub_check_values(&script);
	qsub_check_layout(&script);
	return script;
}

/* Whether Torque, unlike OpenPBS, would take it all as it is meant. */
static bool speaks_torque(const struct check_input *input, struct arena *arena)
{
	struct report pro_report = report_new(arena), torque_report = report_new(arena);
	struct script pro = load_as(DIALECT_PRO, input, &pro_report);
	struct script torque = load_as(DIALECT_TORQUE, input, &torque_report);

	return pro.refused && !torque.refused && !qsub_find(&torque, 'l', "select");
}

struct script qsub_load(enum dialect dialect, const struct check_input *input,
			struct report *report)
{
	if (dialect == DIALECT_PRO && facts_published(input->facts) &&
	    speaks_torque(input, report->arena)) {
		report_add(
			report, RULE_UNPUBLISHED, FIELD_NONE,
			"The script was read as Torque reads it. OpenPBS and PBS Pro would refuse "
			"it, and the site's profile says only 'PBS'.");
		dialect = DIALECT_TORQUE;
	}
	return load_as(dialect, input, report);
}

const struct setting *qsub_find(const struct script *script, char letter, const char *name)
{
	const struct setting *found = NULL;
	bool first_wins = script->dialect == DIALECT_PRO && letter == 'l';

	for (size_t i = 0; i < script->setting_count && !(found && first_wins); i++) {
		const struct setting *setting = &script->settings[i];

		if (setting->letter == letter && text_equal(setting->name, name)) {
			found = setting;
		}
	}
	return found;
}

const char *qsub_value(const struct script *script, char letter, const char *name)
{
	const struct setting *setting = qsub_find(script, letter, name);

	return setting ? setting->value : NULL;
}

struct native qsub_resources(const struct script *script)
{
	struct native resources = {0};

	for (size_t i = 0; i < script->setting_count; i++) {
		const struct setting *setting = &script->settings[i];

		if (setting == qsub_find(script, 'l', setting->name)) {
			native_add(&resources, script->arena, setting->name, setting->value);
		}
	}
	return resources;
}

size_t qsub_line(const struct script *script, const struct setting *setting)
{
	return setting ? script->directives[setting->directive].number : 0;
}
