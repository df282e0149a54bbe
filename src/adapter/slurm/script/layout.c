/* Faults of the file as a whole, and characters and lines that are not what they look like. */
#include "adapter/slurm/script/script.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const struct look_alike {
	int32_t code;
	const char *name, *meant;
} look_alikes[] = {
	{0x2010, "a Unicode hyphen", "-"},   {0x2011, "a non-breaking hyphen", "-"},
	{0x2012, "a figure dash", "-"},	     {0x2013, "an en dash", "-"},
	{0x2014, "an em dash", "-"},	     {0x2015, "a horizontal bar", "-"},
	{0x2212, "a minus sign", "-"},	     {0xff0d, "a full-width hyphen", "-"},
	{0x00a0, "a no-break space", " "},   {0x202f, "a narrow no-break space", " "},
	{0x2002, "an en space", " "},	     {0x2003, "an em space", " "},
	{0x2007, "a figure space", " "},     {0x2009, "a thin space", " "},
	{0x3000, "a full-width space", " "}, {0x200b, "a zero-width space", ""},
	{0x00ad, "a soft hyphen", ""},	     {0xfeff, "a byte order mark", ""},
	{0x2018, "a curly quote", "'"},	     {0x2019, "a curly quote", "'"},
	{0x201c, "a curly quote", "\""},     {0x201d, "a curly quote", "\""},
	{0xff1a, "a full-width colon", ":"}, {0xff1d, "a full-width equals sign", "="},
};

static const struct look_alike *find_look_alike(int32_t code)
{
	for (size_t i = 0; code > 127 && i < COUNT_OF(look_alikes); i++) {
		if (look_alikes[i].code == code) {
			return &look_alikes[i];
		}
	}
	return NULL;
}

/* A word processor turns two hyphens into one dash. */
static bool stands_for_two(const struct script *script, const char *dash, const char *rest)
{
	const char *name = arena_strndup(script->arena, rest, strcspn(rest, "= \t\r\n\xc2"));
	const struct sbatch_option *option = sbatch_option_by_name(name);

	return (isspace((unsigned char)dash[-1]) || dash[-1] == '\xa0') && strlen(name) > 2 &&
	       option;
}

bool script_blame_look_alike(struct script *script, struct line line)
{
	const struct look_alike *first = NULL;
	struct edits edits = {0};
	const char *at = script->text + line.start + 1;

	while (at < script->text + line.end && *at && *at != '#') {
		const char *start = at;
		const struct look_alike *found = find_look_alike(text_decode(&at));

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
	if (!*first && mark + blanks == script->proposal->length) {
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
	}
}

/* To sbatch, a file whose lines end in CR alone is one long #! line. */
static void check_bare_returns(const struct script *script)
{
	const char *text = script->text;
	size_t end = strcspn(text, "\n");
	struct edits returns = {0};

	for (size_t i = 0; i < end; i++) {
		if (text[i] == '\r' && text[i + 1] != '\n') {
			edits_add(&returns, script->arena, (struct edit){i, 1, "\n"});
		}
	}
	if (returns.count) {
		struct finding *finding = script_report_line(
			script, RULE_IGNORED_DIRECTIVE, 1,
			"The lines end in a carriage return alone (CR), so sbatch sees one line "
			"and no directive, and the job would fail at once.");

		finding->edits = returns;
		finding->fix = "Change them to Unix line ends.";
	}
}

static void check_bytes(const struct script *script)
{
	struct edits returns = {0};
	size_t first_return = 0, first_nul = 0;

	for (struct line line = {0}; script_next_line(script, &line);) {
		if (line.end > line.start && line.end < script->proposal->length &&
		    script->text[line.end - 1] == '\r') {
			first_return = first_return ? first_return : line.number;
			edits_add(&returns, script->arena, (struct edit){line.end - 1, 1, NULL});
		}
		if (!first_nul && memchr(script->text + line.start, '\0', line.end - line.start)) {
			first_nul = line.number;
		}
	}
	if (first_return) {
		struct finding *finding = script_report_line(
			script, RULE_CRLF, first_return,
			"The file has Windows line ends (CRLF), which sbatch refuses.");

		finding->edits = returns;
		finding->fix = "Change them to Unix line ends.";
	}
	if (first_nul) {
		script_report_line(
			script, RULE_NUL_BYTE, first_nul,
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

/* The word that ends a here-document which starts on LINE, or NULL. */
static const char *document_end(const struct script *script, struct line line)
{
	const char *text = script->text + line.start;
	const char *at = memmem(text, line.end - line.start, "<<", 2);

	if (!at || at[2] == '<' || text[strspn(text, " \t")] == '#' ||
	    memmem(text, (size_t)(at - text), "((", 2)) { /* in arithmetic, it is a shift */
		return NULL;
	}
	at += 2 + strspn(at + 2, "- \t'\"\\");
	size_t length = 0;

	while (isalpha((unsigned char)at[length]) || at[length] == '_' ||
	       (length && isdigit((unsigned char)at[length]))) {
		length++;
	}
	return length ? arena_strndup(script->arena, at, length) : NULL;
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
			awaited = document_end(script, line);
		}
	}
}
