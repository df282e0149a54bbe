#include "check/lint.h"

#include "base/shell_scan.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"

/* What word processors and web pages put in place of plain characters. */
static const struct look_alike {
	int32_t code;
	const char *name, *plain;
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

/* A word processor turns the two hyphens of a long option into one dash. */
static bool starts_long_option(const struct lint *lint, const char *dash, const char *rest)
{
	const char *name = arena_strcut(lint->report->arena, rest, "= \t\r\n\xc2");

	if (!lint->dialect->has_long_option || strlen(name) <= 2 ||
	    !(isspace((unsigned char)dash[-1]) || dash[-1] == '\xa0')) {
		return false;
	}
	return (isalpha((unsigned char)*name) && rest[strlen(name)] == '=') ||
	       lint->dialect->has_long_option(lint->facts, name);
}

static const char *plain_name(const char *plain)
{
	switch (*plain) {
	case '-':
		return "a plain hyphen";
	case ' ':
		return "a plain space";
	default:
		return text_or(plain, "nothing");
	}
}

struct finding lint_look_alikes(const struct lint *lint, struct script_line line)
{
	struct arena *arena = lint->report->arena;
	struct finding finding = {.fix = "Retype it in plain characters."};
	const char *at = lint->text + line.start;

	for (at += strspn(at, BLANKS) + 1; at < lint->text + line.end && *at && *at != '#';) {
		const char *start = at;
		const struct look_alike *found = find_look_alike(text_decode(&at));

		if (!found) {
			continue;
		}
		bool is_long = *found->plain == '-' && starts_long_option(lint, start, at);

		edits_add(&finding.edits, arena,
			  (struct edit){(size_t)(start - lint->text), (size_t)(at - start),
					is_long ? "--" : found->plain});
		if (!finding.message) {
			finding.message =
				arena_printf(arena,
					     "This line has %s (U+%04X) where %s needs %s. It was "
					     "probably copied from a web page or a document.",
					     found->name, (unsigned)found->code,
					     lint->dialect->program, plain_name(found->plain));
		}
	}
	return finding;
}

static size_t byte_order_mark_length(const struct lint *lint)
{
	return text_after(lint->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* A fault whose effect differs between schedulers. CAUSE is the first sentence about it. */
static struct finding *report_fault(const struct lint *lint, enum rule rule, enum verdict verdict,
				    struct edits edits, const char *cause)
{
	static const char *const effects[] = {
		[VERDICT_UNKNOWN] = "may then ignore every directive",
		[VERDICT_NEVER_STARTS] = "accepts such a file, but the node cannot start it",
		[VERDICT_REFUSED] = "refuses such a file",
	};
	struct finding *finding = report_add(lint->report, rule, FIELD_NONE, "%s %s %s.", cause,
					     lint->dialect->program, effects[verdict]);

	finding->line = line_number_at(lint->text, edits.items->offset);
	finding->edits = edits;
	finding->fix = rule == RULE_CRLF ? "Change them to Unix line ends."
					 : "Remove the byte order mark.";
	finding->severity = verdict == VERDICT_UNKNOWN ? SEVERITY_WARNING : SEVERITY_ERROR;
	report_raise(lint->report, verdict);
	return finding;
}

static bool check_bytes(const struct lint *lint)
{
	const struct lint_dialect *dialect = lint->dialect;
	const char *text = lint->text;
	size_t nul = strlen(text), first_line_end = strcspn(text, "\n");
	struct edits mark = {0}, crlf = {0}, lone_cr = {0};
	/* A CR in a file that also has Unix line ends harms only a #! line. */
	bool minds_lone_cr = dialect->needs_interpreter || !text[first_line_end];

	for (const char *at = text; (at = memchr(at, '\r', lint->length - (size_t)(at - text)));
	     at++) {
		size_t offset = (size_t)(at - text);

		if (at[1] == '\n' && dialect->with_crlf) {
			edits_add(&crlf, lint->report->arena, (struct edit){offset, 1, NULL});
		} else if (at[1] != '\n' && offset < first_line_end && minds_lone_cr) {
			edits_add(&lone_cr, lint->report->arena, (struct edit){offset, 1, "\n"});
		}
	}
	if (byte_order_mark_length(lint)) {
		edits_add(&mark, lint->report->arena,
			  (struct edit){0, byte_order_mark_length(lint), NULL});
		report_fault(lint, RULE_BYTE_ORDER_MARK, dialect->with_byte_order_mark, mark,
			     "The file starts with a byte order mark, an invisible character that "
			     "some editors add.");
	}
	if (crlf.count) {
		report_fault(lint, RULE_CRLF, dialect->with_crlf, crlf,
			     "The file has Windows line ends (CRLF).");
	}
	if (lone_cr.count) {
		report_fault(lint, RULE_CRLF, dialect->with_lone_cr, lone_cr,
			     dialect->needs_interpreter
				     ? "The lines end in CR alone, so the file is one long #! line."
				     : "The lines end in CR alone, so the file is one long line.")
			->brief = "old Mac line ends";
	}
	if (nul < lint->length) {
		report_line(lint->report, RULE_NUL_BYTE, line_number_at(text, nul),
			    "The file has a NUL byte: it is a program, or was saved as UTF-16.")
			->fix = "Save it as plain UTF-8 text.";
	}
	return nul == lint->length && !lone_cr.count;
}

/* False if there is a sign of another language, or of a #! line further down. */
static bool is_plainly_shell(const struct lint *lint)
{
	static const char *const signs[] = {"#!",   "import ", "from ",	  "library(", "using ",
					    "use ", "print(",  "setenv ", "foreach "};
	const char *dot = strrchr(text_or(lint->path, ""), '.');

	for (struct script_line line = {0}; line_next(lint->text, lint->length, &line);) {
		const char *text = lint->text + line.start;

		for (size_t i = 0; i < COUNT_OF(signs); i++) {
			if (text_after(text + strspn(text, BLANKS), signs[i])) {
				return false;
			}
		}
	}
	return !text_listed(".py .r .pl .jl .m .rb .csh .tcsh .zsh .fish",
			    arena_lower(lint->report->arena, dot));
}

static void check_first_line(const struct lint *lint)
{
	struct report *report = lint->report;
	bool is_needed = lint->dialect->needs_interpreter;
	size_t start = byte_order_mark_length(lint), blanks = strspn(lint->text + start, " \t\r\n");
	const char *first = lint->text + start + blanks;
	const char *joined = arena_printf(report->arena, " #%s -", lint->dialect->keyword);
	bool has_interpreter = text_after(first, "#!");

	if (start + blanks == lint->length) {
		report_advise(report,
			      report_line(report, is_needed ? RULE_NO_INTERPRETER : RULE_NO_JOB, 0,
					  "The script is empty."),
			      "Start it with #!/bin/bash, then %s lines and the commands to run.",
			      lint->mark);
	} else if (is_needed && (blanks || !has_interpreter)) {
		struct finding *finding = report_line(report, RULE_NO_INTERPRETER, 1,
						      "The first line must start with #! and name "
						      "the program that runs the script.");

		if (has_interpreter) {
			report_propose(report, finding, (struct edit){start, blanks, NULL},
				       "Remove the spaces and empty lines before #!.");
		} else {
			report_propose(report, finding, (struct edit){start, 0, "#!/bin/bash\n"},
				       "Add #!/bin/bash as the first line.");
		}
		finding->edits_are_exact = has_interpreter || is_plainly_shell(lint);
	} else if (text_after(lint->text, "#!") &&
		   memmem(first, strcspn(first, "\r\n"), joined, strlen(joined))) {
		report_line(report, RULE_IGNORED_DIRECTIVE, 1,
			    "The line breaks are missing, so %s sees no directive.",
			    lint->dialect->program)
			->fix = "Put each directive and each command on a line of its own.";
	}
}

/* The start of a line, in the parts that a directive has. */
struct line_start {
	const char *text, *hash, *word, *options;
	bool has_hash, is_attached; /* no blank stands between the # and the word */
	size_t length;		    /* of the word, which has only letters of the keyword */
	bool is_keyword;	    /* exactly */
};

static struct line_start split_line(const char *text, const char *keyword)
{
	struct line_start line = {text, .hash = text + strspn(text, BLANKS)};

	line.has_hash = *line.hash == '#';
	line.word = line.hash + line.has_hash + strspn(line.hash + line.has_hash, BLANKS);
	line.is_attached = line.has_hash && line.word == line.hash + 1;
	while (line.word[line.length] &&
	       strchr(keyword, toupper((unsigned char)line.word[line.length]))) {
		line.length++;
	}
	line.is_keyword = line.length == strlen(keyword) && text_after(line.word, keyword);
	line.options = line.word + line.length + strspn(line.word + line.length, BLANKS);
	return line;
}

/* "##SBATCH" is deliberate, and "# sbatch -p gpu job.sh" is a note on how to run the script. */
static bool is_meant_as_directive(const struct lint_dialect *dialect, struct line_start line)
{
	size_t length = strlen(dialect->keyword);
	const char *options = line.options;

	if (line.is_keyword && dialect->separator && text_after(options, dialect->separator)) {
		return true;
	}
	if (*options != '-' || !(isalpha((unsigned char)options[1 + (options[1] == '-')]) ||
				 (line.is_keyword && line.is_attached))) {
		return false;
	}
	if (line.length == length && text_after_nocase(line.word, dialect->keyword)) {
		return line.is_keyword || line.is_attached ||
		       !text_equal_nocase(dialect->keyword, dialect->program);
	}
	/* A shorter word, as in "#ps -e", is too often a command that was commented out. */
	return line.is_attached && line.length >= 5 && line.length + 1 >= length &&
	       line.length <= length + 1;
}

/* Why the line is not a directive; NULL if it is one. */
static const char *flaw_of(const struct lint *lint, struct line_start line)
{
	if (!line.has_hash) {
		return "it does not start with #";
	}
	if (line.is_keyword && !line.is_attached) {
		return "the space after # makes it a comment";
	}
	if (!line.is_keyword || !text_after(line.hash, lint->mark)) {
		return arena_printf(lint->report->arena, "it must start with exactly %s",
				    lint->mark);
	}
	return line.hash == line.text || lint->dialect->allows_indent
		       ? NULL
		       : "a directive must start in the first column";
}

static void check_directive(const struct lint *lint, struct script_line line)
{
	struct report *report = lint->report;
	struct line_start start = split_line(lint->text + line.start, lint->dialect->keyword);
	bool is_late = lint->command_line && line.number > lint->command_line;

	if (!is_meant_as_directive(lint->dialect, start)) {
		return;
	}
	const char *flaw = flaw_of(lint, start);

	if (!flaw && !is_late) {
		return;
	}
	if (!flaw) {
		flaw = arena_printf(report->arena,
				    "it stops reading directives at the first command, on line %zu",
				    lint->command_line);
	}
	struct finding *finding =
		report_line(report, RULE_IGNORED_DIRECTIVE, line.number,
			    "%s ignores this line: %s.", lint->dialect->program, flaw);

	if (is_late) {
		const char *moved =
			arena_printf(report->arena, "%s %.*s\n", lint->mark,
				     (int)strcspn(start.options, "\r\n"), start.options);

		report_propose(report, finding,
			       edit_add_lines(lint->text, lint->header_end, moved, report->arena),
			       "Move the directive above the first command.");
		edits_add(&finding->edits, report->arena, edit_remove_line(lint->text, line));
	} else {
		report_propose(report, finding,
			       (struct edit){line.start, (size_t)(start.options - start.text),
					     arena_printf(report->arena, "%s ", lint->mark)},
			       arena_printf(report->arena, "Start the line with %s.", lint->mark));
	}
}

static bool check_foreign(const struct lint *lint, struct script_line line)
{
	const struct lint_dialect *dialect = lint->dialect;
	const char *text = lint->text + line.start + strspn(lint->text + line.start, BLANKS);

	for (size_t i = 0; i < COUNT_OF(dialect->foreign_marks) && dialect->foreign_marks[i]; i++) {
		const char *rest = text_after(text, dialect->foreign_marks[i]);

		if (rest && isblank((unsigned char)*rest)) {
			report_line(lint->report, RULE_IGNORED_DIRECTIVE, line.number,
				    "%s lines are for another scheduler. %s ignores them, so the "
				    "job does not get what they ask for.",
				    dialect->foreign_marks[i], dialect->program)
				->fix = dialect->foreign_fix;
			return true;
		}
	}
	return false;
}

/* Here-documents are skipped, since a script may write another script. */
static void check_lines(const struct lint *lint)
{
	bool is_script = lint->dialect->keyword, has_foreign = false;
	struct shell_scan scan = shell_scan(is_script && strstr(lint->text, "<<") ? lint->text : "",
					    lint->report->arena);
	size_t next = 0;

	for (struct script_line line = {0};
	     !report_is_full(lint->report) && line_next(lint->text, lint->length, &line);) {
		while (next < scan.here_document_count &&
		       scan.here_documents[next].body.end <= line.start) {
			next++;
		}
		if (next < scan.here_document_count &&
		    scan.here_documents[next].body.start <= line.start) {
			continue;
		}
		has_foreign = has_foreign || check_foreign(lint, line);
		if (is_script) {
			check_directive(lint, line);
		}
	}
}

bool lint_script(const struct lint *lint)
{
	bool is_text = check_bytes(lint);

	if (lint->dialect->keyword) {
		check_first_line(lint);
	}
	check_lines(lint);
	return is_text;
}
