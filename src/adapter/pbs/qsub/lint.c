/* Faults of the file as a whole, and lines that look like directives but are none. */
#include "adapter/pbs/qsub/script.h"
#include "adapter/script_text.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static void report_line_ends(struct qsub_script *script, struct edits edits, const char *message)
{
	if (edits.count) {
		struct finding *finding = qsub_report(
			script, RULE_CRLF, line_number_at(script->text, edits.items->offset), "%s",
			message);

		finding->fix = "Change them to Unix line ends.";
		finding->edits = edits;
	}
}

static void check_bytes(struct qsub_script *script)
{
	const char *text = script->text;
	size_t length = strlen(text);

	report_line_ends(script, crlf_edits(text, length, script->arena),
			 "qsub refuses a file with Windows line ends (CRLF).");
	if (!strchr(text, '\n')) {
		report_line_ends(
			script, lone_cr_edits(text, script->arena),
			"The lines end in CR alone, so to qsub the whole file is one line.");
	}
	if (length < script->input->length) {
		qsub_report(script, RULE_NUL_BYTE, line_number_at(text, length),
			    "qsub takes only text, and the file has a NUL byte, as UTF-16 has.")
			->fix = "Save it as plain UTF-8 text.";
	} else if (!text[strspn(text, " \t\r\n")]) {
		qsub_report(script, RULE_NO_JOB, 0, "The script is empty.")->fix =
			"Give it #PBS lines, and then the commands to run.";
	}
}

static void check_first_line(struct qsub_script *script)
{
	const char *text = script->text, *end = text + strcspn(text, "\n");
	const char *buried = text_after(text, "#!") ? strstr(text, " " PBS_MARK " -") : NULL;

	if (text_after(text, BYTE_ORDER_MARK)) {
		struct finding *finding = report_add(
			script->report, RULE_BYTE_ORDER_MARK, FIELD_NONE,
			"The file starts with an invisible byte order mark. qsub may take the "
			"first line for a command, and then reads no directive.");

		finding->severity = SEVERITY_WARNING;
		finding->line = 1;
		finding->fix = "Remove the byte order mark.";
		edits_add(&finding->edits, script->arena,
			  (struct edit){0, strlen(BYTE_ORDER_MARK), NULL});
		report_raise(script->report, VERDICT_UNKNOWN);
	} else if (buried && buried < end) {
		qsub_report(script, RULE_IGNORED_DIRECTIVE, 1,
			    "The script has lost its line breaks, so qsub sees no directive.")
			->fix = "Put each directive and each command on a line of its own.";
	}
}

/* Where a pasted character is on a line at fault, it is the cause. */
static void blame_look_alikes(const struct qsub_script *script,
			      const struct qsub_directive *directive)
{
	const struct check_result *result = &script->report->result;
	const struct look_alike *first = NULL;
	struct edits edits = {0};

	for (const char *at = script->text + directive->start;
	     at < script->text + directive->end;) {
		const char *start = at;
		const struct look_alike *found = look_alike_find(text_decode(&at));

		if (found) {
			first = first ? first : found;
			edits_add(&edits, script->arena,
				  (struct edit){(size_t)(start - script->text),
						(size_t)(at - start), found->meant});
		}
	}
	for (size_t i = 0; first && i < result->finding_count; i++) {
		struct finding *finding = &result->findings[i];

		if (finding->line == directive->number) {
			finding->rule = rule_name(RULE_LOOK_ALIKE);
			finding->message =
				arena_printf(script->arena,
					     "%s The line has %s (U+%04X), pasted from a document.",
					     finding->message, first->name, (unsigned)first->code);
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
	if (!text_after_nocase(word, "PBS")) {
		return NULL;
	}
	word += 3 + strspn(word + 3, " \t");
	return word[0] == '-' && isalpha((unsigned char)word[1]) ? word : NULL;
}

static void check_line(struct qsub_script *script, struct qsub_directive line, const char *text)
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

	finding->fix = late ? "Move the directive above the first command."
			    : arena_printf(script->arena, "Start it with %s.", script->mark);
	edits_add(&finding->edits, script->arena,
		  (struct edit){line.start, length, late ? NULL : proper});
	if (late) {
		edits_add(&finding->edits, script->arena, qsub_insertion(script, proper));
	}
}

static void check_lines(struct qsub_script *script)
{
	char *copy = arena_strdup(script->arena, script->text), *rest = copy;
	const char *awaited = NULL; /* a script may write another, directives and all */
	size_t foreign = 0;

	for (size_t number = 1; rest && !qsub_report_is_full(script); number++) {
		char *text = strsep(&rest, "\n");
		struct qsub_directive line = {number, (size_t)(text - copy),
					      (size_t)(text - copy) + strlen(text), NULL};

		text = text_trim(text);
		if (awaited) {
			awaited = text_equal(text, awaited) ? NULL : awaited;
			continue;
		}
		foreign = foreign || !text_after(text, "#SBATCH ") ? foreign : number;
		check_line(script, line, text);
		awaited = here_document_end(text, strlen(text), script->arena);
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
static void check_index_variable(struct qsub_script *script)
{
	const char *own = pbs_index_variable(script->dialect);
	const char *other =
		pbs_index_variable(script->dialect == DIALECT_PRO ? DIALECT_TORQUE : DIALECT_PRO);
	const char *body = script->text + script->body_start, *first = strstr(body, other);

	if (!first || strstr(body, own)) {
		return;
	}
	struct finding *finding =
		qsub_report(script, RULE_UNEXPANDED,
			    line_number_at(script->text, (size_t)(first - script->text)),
			    "%s does not set %s.", pbs_title(script->dialect), other);

	finding->brief = "never set";
	report_advise(script->report, finding, "Use %s.", own);
	for (const char *at = first; at; at = strstr(at + 1, other)) {
		edits_add(&finding->edits, script->arena,
			  (struct edit){(size_t)(at - script->text), strlen(other), own});
	}
}

void qsub_check_layout(struct qsub_script *script)
{
	for (size_t i = 0; i < script->directive_count; i++) {
		blame_look_alikes(script, &script->directives[i]);
	}
	check_first_line(script);
	check_lines(script);
	check_index_variable(script);
	check_bytes(script);
}
