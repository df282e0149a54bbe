/* Faults of the file as a whole, and characters and lines that are not what they look like. */
#include "adapter/slurm/read/values.h"
#include "adapter/slurm/sbatch/script.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* A word processor turns two hyphens into one dash. */
static bool stands_for_two(const struct script *script, const char *dash, const char *rest)
{
	const char *name = arena_strndup(script->arena, rest, strcspn(rest, "= \t\r\n\xc2"));
	bool is_long = sbatch_option_by_name(name) ||
		       (isalpha((unsigned char)*name) && rest[strlen(name)] == '=') ||
		       site_option_by_name(script->input->facts, name).name;

	return (isspace((unsigned char)dash[-1]) || dash[-1] == '\xa0') && strlen(name) > 2 &&
	       is_long;
}

bool script_blame_look_alike(struct script *script, struct line line)
{
	const struct look_alike *first = NULL;
	struct edits edits = {0};
	const char *at = script->text + line.start + 1;

	while (at < script->text + line.end && *at && *at != '#') {
		const char *start = at;
		const struct look_alike *found = look_alike_find(text_decode(&at));

		if (found) {
			bool two = found->meant[0] == '-' && stands_for_two(script, start, at);

			first = first ? first : found;
			edits_add(&edits, script->arena,
				  (struct edit){(size_t)(start - script->text),
						(size_t)(at - start), two ? "--" : found->meant});
		}
	}
	if (!first || script->faulty_line == line.number) {
		return first != NULL;
	}
	const char *plain = first->meant[0] == '-'   ? "a plain hyphen"
			    : first->meant[0] == ' ' ? "a plain space"
			    : first->meant[0]	     ? first->meant
						     : "nothing";
	struct finding *finding = script_report_line(
		script, RULE_LOOK_ALIKE, line.number,
		"This line has %s (U+%04X) where sbatch needs %s. That comes of copying from a web "
		"page or a document.",
		first->name, (unsigned)first->code, plain);

	finding->edits = edits;
	finding->fix = "Retype it in plain characters.";
	script->faulty_line = line.number;
	return true;
}

/* False if there is a sign of another language, or of a #! line further down. */
static bool is_plainly_shell(const struct script *script)
{
	static const char *const signs[] = {"#!",   "import ", "from ",	  "library(", "using ",
					    "use ", "print(",  "setenv ", "foreach "};
	const char *dot = strrchr(text_or(script->input->path, ""), '.');

	for (struct line line = {0}; script_next_line(script, &line);) {
		const char *text = script->text + line.start;

		for (size_t i = 0; i < COUNT_OF(signs); i++) {
			if (text_after(text + strspn(text, " \t"), signs[i])) {
				return false;
			}
		}
	}
	return !dot || !slurm_list_has("py,r,pl,jl,m,rb,csh,tcsh,zsh,fish", dot + 1);
}

static void check_interpreter(const struct script *script)
{
	size_t mark = text_after(script->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	size_t blanks = strspn(script->text + mark, " \t\r\n");
	const char *first = script->text + mark + blanks;
	struct finding *finding;

	if (mark) {
		finding = script_report_line(
			script, RULE_BYTE_ORDER_MARK, 1,
			"The file starts with a byte order mark, an invisible character that some "
			"editors add, and sbatch does not find the #! behind it.");
		script_propose_edit(script, finding, (struct edit){0, mark, NULL},
				    "Remove the byte order mark.");
	}
	if (!*first && mark + blanks == script->input->length) {
		script_report_line(script, RULE_NO_INTERPRETER, 0, "The script is empty.")->fix =
			"Start it with #!/bin/bash, then the commands to run.";
	} else if (blanks || !text_after(first, "#!")) {
		finding = script_report_line(script, RULE_NO_INTERPRETER, 1,
					     "The very first line must start with #! and name the "
					     "program that runs the script.");
		script_propose_edit(script, finding,
				    text_after(first, "#!")
					    ? (struct edit){mark, blanks, NULL}
					    : (struct edit){mark, 0, "#!/bin/bash\n"},
				    text_after(first, "#!") ? "Remove the blanks before #!."
							    : "Add #!/bin/bash as the first line.");
		finding->edits_are_exact = text_after(first, "#!") || is_plainly_shell(script);
	}
}

/*
 * To sbatch, a file whose lines end in CR alone is one long #! line. It takes the job (22.05 and
 * 26.05), and the node then finds no such interpreter.
 */
static void check_bare_returns(const struct script *script)
{
	struct edits returns = lone_cr_edits(script->text, script->arena);

	if (returns.count) {
		struct finding *finding = report_add(
			script->report, RULE_CRLF, FIELD_NONE,
			"The lines end in a carriage return alone (CR), so the file is one long #! "
			"line. sbatch takes it, but the node cannot start it.");

		report_raise(script->report, VERDICT_NEVER_STARTS);
		finding->line = 1;
		finding->brief = "old Mac line ends";
		finding->edits = returns;
		finding->fix = "Change them to Unix line ends.";
	}
}

static void check_bytes(const struct script *script)
{
	size_t length = script->input->length;
	struct edits returns = crlf_edits(script->text, length, script->arena);
	const char *nul = memchr(script->text, '\0', length);

	if (returns.count) {
		struct finding *finding = script_report_line(
			script, RULE_CRLF, line_number_at(script->text, returns.items->offset),
			"The file has Windows line ends (CRLF), which sbatch refuses.");

		finding->edits = returns;
		finding->fix = "Change them to Unix line ends.";
	}
	if (nul) {
		script_report_line(
			script, RULE_NUL_BYTE,
			line_number_at(script->text, (size_t)(nul - script->text)),
			"The file holds a NUL byte: it is a program, or was saved as UTF-16.")
			->fix = "Save it as plain UTF-8 text.";
	}
}

/* Where the options start, if TEXT is a directive or a near miss of one; else NULL. */
static const char *options_of(const char *text, const char **flaw)
{
	const char *hash = text + strspn(text, " \t");
	const char *mark = hash + (*hash == '#');
	const char *word = mark + strspn(mark, " \t");
	size_t length = strspn(word, "SBATCHsbatch");
	const char *options = word + length + strspn(word + length, " \t");
	bool exact = length == strlen("SBATCH") && text_after(word, "SBATCH");

	if (*options != '-' && !(exact && text_after(options, "hetjob"))) {
		return NULL;
	}
	*flaw = mark == hash   ? "it lacks its #"
		: !exact       ? "it must start with #SBATCH, spelt so and in capitals"
		: word != mark ? "the blank after # makes it a comment"
		: hash != text ? "a directive must start in the first column"
			       : NULL;
	/* "# sbatch -p gpu job.sh" is how people note a script's use. */
	return exact || (mark != hash && word == mark && length >= 5 && length <= 7) ? options
										     : NULL;
}

static void check_line(const struct script *script, struct line line)
{
	const char *flaw, *text = script->text + line.start;
	const char *options = strchr("# \tS", *text) ? options_of(text, &flaw) : NULL;
	bool late = script->command.number && line.number > script->command.number;

	if (!options || (!flaw && !late)) {
		return;
	}
	struct finding *finding = script_report_line(
		script, RULE_IGNORED_DIRECTIVE, line.number, "sbatch ignores this line: %s.",
		flaw ? flaw
		     : arena_printf(script->arena,
				    "it stops reading directives at the first command, on line %zu",
				    script->command.number));
	size_t offset = (size_t)(options - script->text);

	if (!late) {
		script_propose_edit(script, finding,
				    (struct edit){line.start, offset - line.start, SBATCH_MARK " "},
				    "Start the line with #SBATCH.");
		return;
	}
	const char *moved =
		arena_printf(script->arena, SBATCH_MARK " %.*s", (int)(line.end - offset), options);

	script_propose_edit(script, finding,
			    script_insertion(script, script->part_count - 1, moved),
			    "Move the directive above the first command.");
	edits_add(&finding->edits, script->arena, script_line_removal(script, line));
}

void script_check_layout(const struct script *script)
{
	const char *awaited = NULL; /* a script may write another, directives and all */

	check_interpreter(script);
	check_bytes(script);
	check_bare_returns(script);
	for (struct line line = {0}; script_next_line(script, &line);) {
		const char *text = script->text + line.start;

		if (awaited) {
			const char *rest = text_after(text + strspn(text, "\t"), awaited);

			awaited = rest && (*rest == '\n' || *rest == '\r') ? NULL : awaited;
		} else {
			check_line(script, line);
			awaited = here_document_end(text, line.end - line.start, script->arena);
		}
	}
}
