/* Faults of the file as a whole, and lines that look like directives but are none. */
#include "adapter/pbs/script/script.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_REPORTED_LINES = 100 };

static void check_bytes(struct script *script)
{
	const char *text = script->text;
	struct edits returns = {0};
	size_t number = 1, first = 0;

	for (const char *at = text; (at = strchr(at, '\n')); at++, number++) {
		if (at > text && at[-1] == '\r') {
			first = first ? first : number;
			edits_add(&returns, script->arena,
				  (struct edit){(size_t)(at - text) - 1, 1, NULL});
		}
	}
	if (first) {
		struct finding *finding =
			qsub_report(script, RULE_CRLF, first,
				    "qsub refuses a file with Windows line ends (CRLF).");

		finding->fix = "Change them to Unix line ends.";
		finding->edits = returns;
	}
	if (strlen(text) < script->proposal->length) {
		qsub_report(script, RULE_NUL_BYTE, number,
			    "qsub takes only text, and the file has a NUL byte, as UTF-16 has.")
			->fix = "Save it as plain UTF-8 text.";
	} else if (!text[strspn(text, " \t\r\n")]) {
		qsub_report(script, RULE_NO_JOB, 0, "The script is empty.")->fix =
			"Give it #PBS lines, and then the commands to run.";
	}
}

static void check_lone_returns(struct script *script)
{
	const char *first = strchr(script->text, '\r');

	if (!first || script->text[strcspn(script->text, "\n")]) {
		return;
	}
	struct finding *finding =
		qsub_report(script, RULE_CRLF, 1,
			    "The lines end in CR alone, so to qsub the whole file is one line.");

	finding->fix = "Change them to Unix line ends.";
	for (const char *at = first; at; at = strchr(at + 1, '\r')) {
		edits_add(&finding->edits, script->arena,
			  (struct edit){(size_t)(at - script->text), 1, "\n"});
	}
}

static void check_first_line(struct script *script)
{
	const char *text = script->text, *end = text + strcspn(text, "\n");
	const char *buried = text_after(text, "#!") ? strstr(text, " " PBS_MARK " -") : NULL;

	if (text_after(text, "\xef\xbb\xbf")) {
		struct finding *finding =
			report_add(script->report, RULE_BYTE_ORDER_MARK, FIELD_NONE,
				   "The file starts with an invisible byte order mark. qsub may "
				   "take the first "
				   "line for a command, and then reads no directive.");

		finding->severity = SEVERITY_WARNING;
		finding->line = 1;
		finding->fix = "Remove the byte order mark.";
		edits_add(&finding->edits, script->arena, (struct edit){0, 3, NULL});
		report_raise(script->report, VERDICT_UNKNOWN);
	} else if (buried && buried < end) {
		qsub_report(script, RULE_IGNORED_DIRECTIVE, 1,
			    "The script has lost its line breaks, so qsub sees no directive.")
			->fix = "Put each directive and each command on a line of its own.";
	}
}

/* What a word processor's character stands for; NULL if it is none of those. */
static const char *plain_form(int32_t code)
{
	if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212 || code == 0xff0d) {
		return "-";
	}
	if (code == 0xa0 || (code >= 0x2002 && code <= 0x200a) || code == 0x202f ||
	    code == 0x3000) {
		return " ";
	}
	if (code >= 0x2018 && code <= 0x201d) {
		return code < 0x201c ? "'" : "\"";
	}
	return code == 0x200b || code == 0xad || code == 0xfeff ? "" : NULL;
}

/* Where such a character is on a line at fault, it is the cause. */
static void blame_look_alikes(const struct script *script, const struct directive *directive)
{
	const struct judgement *judgement = &script->report->judgement;
	struct edits edits = {0};
	int32_t first = 0;

	for (const char *at = script->text + directive->start;
	     at < script->text + directive->end;) {
		size_t offset = (size_t)(at - script->text);
		int32_t code = text_decode(&at);

		if (plain_form(code)) {
			first = first ? first : code;
			edits_add(&edits, script->arena,
				  (struct edit){offset, (size_t)(at - script->text) - offset,
						plain_form(code)});
		}
	}
	for (size_t i = 0; first && i < judgement->finding_count; i++) {
		struct finding *finding = &judgement->findings[i];

		if (finding->line == directive->number) {
			finding->rule = rule_name(RULE_LOOK_ALIKE);
			finding->message = arena_printf(
				script->arena,
				"%s U+%04X, pasted from a document, only looks like %s.",
				finding->message, (unsigned)first,
				*plain_form(first) == '-' ? "a hyphen" : "plain text");
			finding->fix = "Retype it in plain characters.";
			finding->edits = edits;
		}
	}
}

/* The options of a LINE that is, or nearly is, a directive; else NULL. "##PBS" is deliberate. */
static const char *options_of(const char *line)
{
	const char *word = line + (*line == '#');

	word += strspn(word, " \t");
	if (strncasecmp(word, "PBS", 3) != 0) {
		return NULL;
	}
	word += 3 + strspn(word + 3, " \t");
	return word[0] == '-' && isalpha((unsigned char)word[1]) ? word : NULL;
}

static void check_line(struct script *script, struct directive line, const char *text)
{
	const char *options = options_of(text);
	bool late = script->command_line && line.number >= script->command_line;
	bool exact = text_after(text, script->mark) != NULL;

	if (!options || (exact && !late)) {
		return;
	}
	const char *why =
		exact ? arena_printf(script->arena,
				     "it stops reading at the first command, on line %zu",
				     script->command_line)
		      : arena_printf(script->arena, "a directive starts with %s, spelt so",
				     script->mark);
	const char *proper = arena_printf(script->arena, "%s %s\n", script->mark, options);
	size_t length = line.end - line.start + (script->text[line.end] == '\n');
	struct finding *finding = qsub_report(script, RULE_IGNORED_DIRECTIVE, line.number,
					      "qsub ignores this line: %s.", why);

	finding->fix = late ? "Move the directive above the first command." : "Start it with #PBS.";
	edits_add(&finding->edits, script->arena,
		  (struct edit){line.start, length, late ? NULL : proper});
	if (late) {
		edits_add(&finding->edits, script->arena, qsub_insertion(script, proper));
	}
}

/* A script may write another, directives and all. This gives the word that ends it, or NULL. */
static const char *here_document(const char *text, struct arena *arena)
{
	const char *arrows = *text == '#' ? NULL : strstr(text, "<<");
	struct words words = words_split(arena, arrows ? arrows + 2 : NULL, "- \t'\"\\;|>&)");

	return words.count && !isdigit((unsigned char)*words.items[0]) && *words.items[0] != '<'
		       ? words.items[0]
		       : NULL;
}

static void check_lines(struct script *script)
{
	const struct judgement *judgement = &script->report->judgement;
	char *copy = arena_strdup(script->arena, script->text), *rest = copy;
	const char *awaited = NULL;
	size_t foreign = 0;

	for (size_t number = 1; rest && judgement->finding_count < MOST_REPORTED_LINES; number++) {
		char *text = strsep(&rest, "\n");
		struct directive line = {number, (size_t)(text - copy),
					 (size_t)(text - copy) + strlen(text), NULL};

		text = text_trim(text);
		if (awaited) {
			awaited = text_equal(text, awaited) ? NULL : awaited;
			continue;
		}
		foreign = foreign || !text_after(text, "#SBATCH ") ? foreign : number;
		check_line(script, line, text);
		awaited = here_document(text, script->arena);
	}
	if (foreign) {
		struct finding *finding = qsub_report(
			script, RULE_IGNORED_DIRECTIVE, foreign,
			"#SBATCH lines are Slurm's, and qsub ignores them: the job gets %s.",
			script->directive_count ? "only what its #PBS lines ask for"
						: "the defaults, whatever they ask for");

		report_advise(script->report, finding,
			      "Rewrite it with 'berth convert FILE --to %s'.",
			      script->dialect == DIALECT_PRO ? "pbs" : "torque");
	}
}

/* Each dialect leaves the other's variable for an array's index empty. */
static void check_index_variable(struct script *script)
{
	static const char *const names[DIALECT_COUNT] = {"PBS_ARRAY_INDEX", "PBS_ARRAYID"};
	const char *own = names[script->dialect], *other = names[!script->dialect];
	const char *body = script->text + script->body_start, *first = strstr(body, other);
	size_t number = 1;

	if (!first || strstr(body, own)) {
		return;
	}
	for (const char *at = script->text; at < first; at++) {
		number += *at == '\n';
	}
	struct finding *finding =
		qsub_report(script, RULE_UNEXPANDED, number, "%s does not set %s.",
			    dialect_title(script->dialect), other);

	finding->brief = "never set";
	report_advise(script->report, finding, "Use %s.", own);
	for (const char *at = first; at; at = strstr(at + 1, other)) {
		edits_add(&finding->edits, script->arena,
			  (struct edit){(size_t)(at - script->text), strlen(other), own});
	}
}

void qsub_check_layout(struct script *script)
{
	for (size_t i = 0; i < script->directive_count; i++) {
		blame_look_alikes(script, &script->directives[i]);
	}
	check_first_line(script);
	check_lines(script);
	check_index_variable(script);
	check_bytes(script);
	check_lone_returns(script);
}
