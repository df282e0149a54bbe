/* The #! line, the shell's own check of the syntax, and lines that fall apart. */
#include "base/text.h"
#include "check/body/walk.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"
#define SHELLS "bash sh dash"
/* A compute node may have one of these where the login node does not. */
#define INTERPRETERS \
	SHELLS " zsh ksh csh tcsh fish env python perl ruby Rscript julia lua node tclsh"
#define RARE_INTERPRETERS "ash mksh rbash pwsh wish ipython jython pypy"

/* The #! line. Linux passes all that follows the program as one argument. */
struct interpreter {
	const char *program, *argument;
	const char *name; /* of the program, or of the one that env starts */
	bool is_searched; /* by env, on the PATH */
};

static struct interpreter read_interpreter(const struct walk *walk)
{
	const char *line = text_after(walk->input->text, "#!");
	char *rest = text_trim(line ? arena_strcut(walk->arena, line, "\n")
				    : arena_strdup(walk->arena, text_or(walk->job->shell, "")));
	struct interpreter found = {.program = strsep(&rest, BLANKS)};

	found.argument = rest ? text_trim(rest) : "";
	found.name = basename(found.program);
	found.is_searched =
		text_equal(found.name, "env") && *found.argument && *found.argument != '-';
	if (found.is_searched) {
		found.name = basename(found.argument);
	}
	return found;
}

static bool check_interpreter_exists(struct walk *walk, struct interpreter interpreter)
{
	const char *program = interpreter.program, *path = walk_path(walk, program);
	struct path_rights rights = walk_rights(walk, path);

	if (interpreter.is_searched && rights.kind == PATH_FILE &&
	    !strchr(interpreter.argument, '/') &&
	    text_equal(walk_find_program(walk, interpreter.name), "")) {
		program = interpreter.name;
	} else if (rights.kind != PATH_MISSING && rights.kind != PATH_DIRECTORY) {
		return true;
	}
	const char *name = basename(program);
	const char *meant =
		words_nearest(words_split(walk->arena, INTERPRETERS " python3", " "), name);
	bool is_common = text_listed(INTERPRETERS, without_version(name, walk->arena));
	bool is_misspelt = !is_common && meant &&
			   !text_listed(RARE_INTERPRETERS, without_version(name, walk->arena));
	/* A fault in the directory, as in /user/bin/bash, leaves no such directory. */
	bool is_misplaced = text_listed("bash sh env", name) && rights.lacks_parent &&
			    strlen(program) <= strlen("/usr/bins/bash");
	bool is_certain = is_misspelt || is_misplaced || rights.kind == PATH_DIRECTORY ||
			  *interpreter.program != '/';
	struct finding *finding = body_report(
		walk, RULE_BAD_INTERPRETER, 1, is_certain && walk->job->executes_script,
		is_certain ? "There is no program '%s' to run the script."
			   : "The login node has no program '%s' to run the script. Unless the "
			     "compute nodes have it, the job fails.",
		program);

	meant = is_common ? name : text_or(meant, "bash");
	report_advise(walk->report, finding, "Start the script with %s%s.",
		      text_listed("bash sh env", meant) ? "#!/bin/" : "#!/usr/bin/env ",
		      text_listed("bash sh env", meant) ? "bash" : meant);
	return false;
}

static bool check_interpreter(struct walk *walk, struct interpreter interpreter)
{
	const char *argument = interpreter.argument;
	bool is_shell = text_listed(SHELLS, interpreter.name) && !interpreter.is_searched;

	/* Directives on the #! line are another rule's. */
	if (!text_after(walk->input->text, "#!") || !*interpreter.program ||
	    (*argument == '#' && isupper((unsigned char)argument[1]))) {
		return true;
	}
	if (((is_shell || interpreter.is_searched) && strpbrk(argument, BLANKS)) ||
	    (is_shell && *argument == '#')) {
		body_report(walk, RULE_BAD_INTERPRETER, 1, walk->job->executes_script,
			    "Linux passes '%s' to %s as one argument, which it cannot use.",
			    argument, interpreter.program)
			->fix =
			"Start the script with #!/bin/bash and at most one word of options, "
			"such as -le.";
		return false;
	}
	return check_interpreter_exists(walk, interpreter);
}

/* A complaint of the shell, as "bash: line 5: WHAT", "sh: 5: WHAT" or "zsh: WHAT". */
struct complaint {
	const char *what; /* NULL if there is none */
	size_t line;
};

/* Plain words cannot be wrong, so they are not worth a process. */
static bool has_syntax(const struct walk *walk)
{
	struct words words = words_split(walk->arena, walk->code, BLANKS "\n");

	for (size_t i = 0; i < words.count; i++) {
		if (text_listed("if then elif else fi for select while until do done case in esac "
				"function coproc",
				words.items[i])) {
			return true;
		}
	}
	return walk->scan.is_unclosed || strpbrk(walk->code, "(){}[]<>|&;`!");
}

/* The directives are left out, so that the answer holds while they are edited. */
static const char *with_empty_header(const struct walk *walk)
{
	size_t length = strspn(walk->code, BLANKS "\n");
	struct buf text = {0};

	for (size_t i = 0; i < length; i++) {
		buf_add(&text, walk->code[i] == '\n' ? "\n" : "");
	}
	buf_add(&text, walk->input->text + length);
	return buf_finish(&text, walk->arena);
}

static struct complaint ask_shell(const struct walk *walk, enum shell_dialect dialect)
{
	struct words lines = words_split(
		walk->arena,
		walk->input->files->syntax(dialect, with_empty_header(walk), walk->arena), "\n");

	for (size_t i = 0; i < lines.count; i++) {
		const char *at = strchr(lines.items[i], ':');

		if (!at || strstr(at, "warning: ") ||
		    !mentions(at, "yntax unexpected parse unmatched")) {
			continue;
		}
		at += strspn(at, ": ");
		at = text_or(text_after(at, "line "), at);

		int64_t line = amount_scan(&at);

		return (struct complaint){at + strspn(at, ": "), (size_t)max64(line, 0)};
	}
	return (struct complaint){0};
}

enum early_exit { EXIT_NEVER, EXIT_PERHAPS, EXIT_ALWAYS };

/* The shell reads a script as it goes, so it never sees a fault that follows an exit. */
static enum early_exit exit_before(const struct walk *walk, size_t line)
{
	enum early_exit found = EXIT_NEVER;

	for (size_t i = 0; i < walk->commands.count && walk->commands.items[i].line < line; i++) {
		const struct shell_command *command = &walk->commands.items[i];

		if (leaves_script(command) && !command->nesting &&
		    command->before == JOIN_SEQUENCE) {
			return EXIT_ALWAYS;
		}
		if (leaves_script(command) && may_succeed(command)) {
			found = EXIT_PERHAPS;
		}
	}
	return found;
}

static bool check_syntax(struct walk *walk, struct interpreter interpreter)
{
	/* A file that the script reads in may switch extended patterns on. */
	enum shell_dialect bash = mentions(walk->code, "extglob source") ||
						  strstr(walk->code, "\n. ") || walk->is_unsure
					  ? SHELL_BASH_EXTGLOB
					  : SHELL_BASH;
	bool is_zsh = text_equal(interpreter.name, "zsh");
	struct complaint fault = ask_shell(walk, is_zsh ? SHELL_ZSH : bash);
	struct complaint of_sh =
		text_listed("sh dash", interpreter.name) && walk->input->files_are_sure
			? ask_shell(walk, SHELL_SH)
			: (struct complaint){0};
	bool is_bashism = !fault.what;

	fault = is_bashism ? of_sh : fault;
	if (!fault.what) {
		return true;
	}
	bool is_unclosed = strstr(fault.what, "end of file") && walk->commands.unclosed_line;
	size_t last = line_number_at(walk->code, strlen(walk->code) - 1);
	size_t line = is_unclosed ? walk->commands.unclosed_line : fault.line;
	enum early_exit leaving = exit_before(walk, line ? line : last);
	bool is_system_shell = interpreter.is_searched ||
			       text_after(interpreter.program, "/bin/") ||
			       text_after(interpreter.program, "/usr/bin/");

	if (leaving == EXIT_ALWAYS) {
		return true;
	}
	struct finding *finding =
		body_report(walk, RULE_SHELL_SYNTAX, line < last ? line : last,
			    !is_bashism && !is_zsh && is_system_shell && leaving == EXIT_NEVER &&
				    !strstr(walk->code, "expand_aliases"),
			    "%s cannot read the script: %s.", interpreter.name, fault.what);

	if (is_bashism) {
		finding->fix = "This is valid only in bash, so start the script with #!/bin/bash.";
	} else if (is_unclosed) {
		finding->fix =
			"Close the block that starts on this line, with fi, done, esac or }.";
	} else if (strstr(fault.what, "`newline'") || strstr(fault.what, "`<'")) {
		finding->fix =
			"If the line has a placeholder such as <file>, write the value there.";
	}
	return false;
}

static void take_options(struct walk *walk, const char *options)
{
	const char *start_up = walk_inherited(walk, "BASH_ENV");
	bool is_short = *options == '-' && options[1] != '-';

	walk->exits_on_error = is_short && strchr(options, 'e');
	walk->exits_on_unset = is_short && strchr(options, 'u');
	/* Lmod and Environment Modules use BASH_ENV only to define their own command. */
	if ((is_short && strpbrk(options, "li")) || text_equal(options, "--login") ||
	    (start_up && !mentions(start_up, "lmod Lmod odules"))) {
		walk->is_unsure = walk->path_has_changed = walk->may_have_conda = true;
	}
}

bool check_shell(struct walk *walk)
{
	struct interpreter interpreter = read_interpreter(walk);

	if (!check_interpreter(walk, interpreter) ||
	    !text_listed(SHELLS " zsh", interpreter.name)) {
		return false;
	}
	take_options(walk, interpreter.is_searched ? "" : interpreter.argument);
	return (!has_syntax(walk) || check_syntax(walk, interpreter)) &&
	       text_listed(SHELLS, interpreter.name);
}

void check_line_end(struct walk *walk, const struct shell_command *command)
{
	const char *text = walk->input->text;
	size_t end = command->span.end;

	/* The escaped blank is a word, or the end of one; a comment may cling to it. */
	for (size_t at = command->span.start; at + 1 < end; at++) {
		if (text[at] != '\\' || walk->scan.quoting[at] != QUOTING_ESCAPED) {
			continue;
		}
		size_t blanks = strspn(text + at + 1, BLANKS), rest = at + 1 + blanks;

		if (!blanks || (text[rest] != '\n' && text[rest] != '#') ||
		    rest + strcspn(text + rest, "\n") < end) {
			at++;
			continue;
		}
		bool has_comment = text[rest] == '#';
		struct finding *finding =
			body_report(walk, RULE_BROKEN_LINE,
				    command->line +
					    line_number_at(text + command->span.start,
							   at - command->span.start) -
					    1,
				    false,
				    "A %s follows the backslash, so the command ends here, and the "
				    "next line is "
				    "run as a command of its own.",
				    has_comment ? "comment" : "blank");

		report_propose(walk->report, finding,
			       (struct edit){at + 1, strcspn(text + at + 1, "\n"), NULL},
			       has_comment ? "Remove the comment after the backslash."
					   : "Remove the blank after the backslash.");
		walk->broken = command;
		walk->broken_finding = walk->report->result.finding_count - 1;
		return;
	}
}

bool check_stray_options(struct walk *walk, const struct run_command *command)
{
	const struct shell_command *written = command->written;
	const char *first = written_word(written, 0);
	bool is_continuation = walk->broken && walk->broken + 1 == written;

	if (is_continuation && *first == '-' && command->ends_job) {
		walk->report->result.findings[walk->broken_finding].severity = SEVERITY_ERROR;
		walk->report->result.fails_at_once = true;
	} else if (!is_continuation && *first == '-' && command->is_checked) {
		/* After the work is done, this fails the job and loses nothing. */
		body_report(walk, RULE_BROKEN_LINE, written->line,
			    command->ends_job && !walk->work_line,
			    "'%s' is run as a command, since nothing joins it to the line before.",
			    first)
			->fix = "End the line before with a backslash, and leave no comment or "
				"empty line between them.";
	}
	return is_continuation || *first == '-';
}
