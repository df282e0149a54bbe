#include "check/body/walk.h"

#include "base/text.h"

#include <string.h>

enum { MAX_COMMANDS = 2000, MAX_INNER_BYTES = 200 };

/* These make no file but by a redirection, and start nothing. */
#define REPORTING \
	"echo printf date pwd ls cat printenv which type whoami id uname lscpu free df du " \
	"nproc head tail grep wc cut tr seq basename dirname realpath readlink scontrol squeue " \
	"sinfo nvidia-smi rocm-smi ulimit umask false case shift shopt hash jobs times expr"
#define DECLARING "export declare typeset local readonly"
#define READING "read mapfile readarray getopts let for unset"
#define UNFOLLOWED "alias builtin enable coproc popd"

bool mentions(const char *text, const char *list)
{
	size_t text_length = strlen(text);

	for (size_t length; *(list += strspn(list, " ")); list += length) {
		length = strcspn(list, " ");
		if (memmem(text, text_length, list, length)) {
			return true;
		}
	}
	return false;
}

bool has_suffix(const char *word, const char *suffixes)
{
	return word && text_listed(suffixes, strrchr(word, '.'));
}

const char *without_version(const char *name, struct arena *arena)
{
	size_t length = strlen(name);

	while (length && strchr("0123456789.", name[length - 1])) {
		length--;
	}
	return arena_strndup(arena, name, length);
}

struct finding *body_report(struct walk *walk, enum rule rule, size_t line, bool is_fatal,
			    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(walk->arena, format, args);
	va_end(args);
	struct finding *finding = report_add(walk->report, rule, FIELD_NONE, "%s", message);

	finding->line = line;
	finding->part = 0;
	finding->is_of_body = true;
	if (is_fatal) {
		finding->severity = SEVERITY_ERROR;
		walk->report->result.fails_at_once = true;
	}
	return finding;
}

void walk_forget(struct walk *walk)
{
	forget_variables(walk);
	walk->directory = NULL;
	walk->module_path = (struct words){0};
	walk->exits_on_error = walk->exits_on_unset = false;
	walk->is_unsure = walk->may_have_made_files = true;
	walk->path_has_changed = walk->may_have_conda = walk->hides_environments = true;
}

const char *written_text(const struct walk *walk, const struct shell_command *command)
{
	return arena_strndup(walk->arena, walk->code + command->span.start,
			     command->span.end - command->span.start);
}

const char *written_word(const struct shell_command *command, size_t index)
{
	return index < command->words.count ? command->words.items[index] : "";
}

bool leaves_script(const struct shell_command *command)
{
	const char *first = written_word(command, 0);
	/* A script in Python that starts itself again quotes the word, to hide it from Python. */
	const char *after_exec = text_after(first + strspn(first, "'\""), "exec");

	return text_equal(first, "exit") ||
	       (after_exec && !after_exec[strspn(after_exec, "'\"")] && command->words.count > 1);
}

bool may_succeed(const struct shell_command *command)
{
	int64_t status = amount_parse(written_word(command, 1));

	return status == 0 || (!known(status) && command->before != JOIN_OR);
}

/* Whether COMMAND ends the script with a failure, if the one before it failed. */
static bool passes_failure_on(const struct shell_command *command)
{
	const char *status = written_word(command, 1);

	return text_equal(written_word(command, 0), "exit") &&
	       (!*status || text_equal(status, "$?") || amount_parse(status) > 0);
}

static bool ends_job(const struct walk *walk, const struct shell_command *command)
{
	const struct shell_command *last = walk->commands.items + walk->commands.count - 1;
	const struct shell_command *end = command;

	while (end < last && end->after == JOIN_AND && !end[1].nesting) {
		end++;
	}
	if (command->nesting || walk->may_have_exited ||
	    (end->after != JOIN_SEQUENCE && end->after != JOIN_OR)) {
		return false;
	}
	if (end < last && !end[1].nesting && passes_failure_on(end + 1)) {
		return true;
	}
	return end->after == JOIN_SEQUENCE &&
	       (end == last || (walk->exits_on_error && end == command));
}

static bool may_fail(const struct walk *walk, const struct shell_command *command)
{
	const struct shell_command *end = walk->commands.items + walk->commands.count;

	for (size_t i = 0; i < command->redirection_count; i++) {
		if (text_listed("2> &>", command->redirections[i].symbol) &&
		    text_equal(command->redirections[i].target, "/dev/null")) {
			return true;
		}
	}
	while (command + 1 < end && command->after == JOIN_AND) {
		command++;
	}
	return command->after == JOIN_OR && !(command + 1 < end && passes_failure_on(command + 1));
}

/* After "cd work &&" the rest is meant to run; after "[ -f x ] &&" it may not be. */
static bool is_reached(const struct shell_command *command, const struct run_command *previous)
{
	if (command->nesting >= NESTED_IN_BRANCH || command->before == JOIN_OR) {
		return false;
	}
	if (command->before == JOIN_AND) {
		return previous->is_checked &&
		       text_listed("cd module ml source . conda export mkdir echo", previous->name);
	}
	return command->before != JOIN_PIPE || previous->is_checked;
}

/* What "$(...)" runs may make files too. */
static void follow_substitutions(struct walk *walk, const struct shell_command *command)
{
	bool in_backquotes = false;

	for (size_t at = command->span.start; at < command->span.end; at++) {
		const char *text = walk->code + at, *inner = text_after(text, "$(");

		if (*text == '`' && (in_backquotes = !in_backquotes)) {
			inner = text + 1;
		}
		follow_expansion(walk, text);
		if (!inner || *inner == '(') {
			continue;
		}
		inner += strspn(inner, " ");

		char *name = arena_strndup(walk->arena, inner, strnlen(inner, MAX_INNER_BYTES));

		name[strcspn(name, ")`")] = '\0';
		walk->may_have_made_files |= strstr(name, " >") || strstr(name, "tee ");
		name[strcspn(name, " \t\n")] = '\0';
		walk->may_have_made_files |= !text_listed(
			REPORTING " test [ [[ hostname sed awk shuf conda mamba micromamba", name);
	}
}

static void follow_set(struct walk *walk, const struct run_command *command, bool is_sure)
{
	for (size_t i = 1; i < command->words.count; i++) {
		const char *word = text_or(command->words.items[i], "+eu");
		const char *long_name = i + 1 < command->words.count && strchr(word, 'o')
						? command->words.items[i + 1]
						: NULL;

		if (text_equal(word, "--")) {
			return;
		}
		if (*word != '-' && *word != '+') {
			continue;
		}
		if (strchr(word, 'e') || text_equal(long_name, "errexit")) {
			walk->exits_on_error = *word == '-' && (is_sure || walk->exits_on_error);
		}
		if (strchr(word, 'u') || text_equal(long_name, "nounset")) {
			walk->exits_on_unset = *word == '-' && (is_sure || walk->exits_on_unset);
		}
	}
}

static void follow_cd(struct walk *walk, const struct run_command *command, bool is_sure)
{
	const char *target = command->words.count == 2 ? command->words.items[1] : NULL;

	if (command->words.count == 1) {
		target = walk_inherited(walk, "HOME");
	}
	if (target && (*target == '-' || (*target != '/' && walk_inherited(walk, "CDPATH")))) {
		target = NULL;
	}
	/* For cd, ".." undoes the way that the shell came, which may have been through a link. */
	if (target && strstr(target, "..") &&
	    !text_equal(walk->directory, walk_inherited(walk, "PWD"))) {
		target = NULL;
	}
	bool is_there = check_file(walk, command, target, USE_DIRECTORY);
	const char *path = walk_path(walk, target);

	/* What is not here may be on the node, and nothing is known of what it holds. */
	is_there = is_there && walk_rights(walk, path).kind == PATH_DIRECTORY;
	walk->directory = is_sure && is_there ? path : NULL;
}

/* False if COMMAND is none of those that change the shell itself. */
static bool follow_builtin(struct walk *walk, const struct run_command *command, bool is_sure)
{
	const char *name = command->name;
	struct words written = command->written->words;
	const char *second = written_word(command->written, 1);

	if (text_after(written_word(command->written, 0), "((") ||
	    (text_equal(name, "printf") && text_equal(second, "-v"))) {
		forget_variables(walk);
	} else if (text_listed(DECLARING " " READING, name)) {
		/* These change what later assignments do. */
		walk->is_unsure |=
			text_listed("declare typeset", name) && text_listed("-i -l -n -u", second);
		for (size_t i = 1; i < written.count; i++) {
			if (!text_listed(DECLARING, name) || strchr(written.items[i], '=')) {
				walk_assign(walk, written.items[i],
					    is_sure && text_listed(DECLARING, name) &&
						    *second != '-');
			}
		}
	} else if (text_equal(name, "set")) {
		follow_set(walk, command, is_sure);
	} else if (text_listed("cd pushd", name)) {
		follow_cd(walk, command, is_sure);
	} else if (text_listed("exit return logout", name)) {
		walk->may_have_exited |= may_succeed(command->written);
	} else if (text_equal(name, "test")) {
		follow_test(walk, command->written);
	} else if (text_equal(name, "trap")) {
		walk->may_have_exited |= strstr(second, "exit") != NULL;
	} else if (text_listed("source .", name)) {
		follow_source(walk, command);
	} else if (text_equal(name, "eval")) {
		follow_eval(walk, command);
	} else {
		return false;
	}
	return true;
}

static void follow(struct walk *walk, const struct run_command *command, bool is_sure)
{
	const struct shell_command *written = command->written;
	const char *name = command->name;

	if (!written->words.count) {
		for (size_t i = 0; i < written->assignments.count; i++) {
			walk_assign(walk, written->assignments.items[i], is_sure);
		}
	} else if (words_contain(walk->commands.functions, name) || text_listed(UNFOLLOWED, name)) {
		walk_forget(walk);
		walk->may_have_exited = true;
	} else if (text_listed("module ml", name)) {
		follow_module(walk, command);
	} else if (text_listed("conda mamba micromamba", name)) {
		follow_conda(walk, command);
	} else if (text_equal(name, "mkdir")) {
		walk->may_have_made_directories = true;
	} else if ((text_equal(name, "sleep") && written->nesting) ||
		   (text_equal(name, "scontrol") && words_contain(written->words, "write"))) {
		walk->may_have_made_files = true; /* a sleep may wait for another job's */
	} else if (follow_builtin(walk, command, is_sure)) {
		return;
	} else if (text_listed(REPORTING, name) ||
		   (text_equal(name, "command") && *written_word(written, 1) == '-')) {
		walk->has_output = walk->has_output || text_listed("echo printf cat", name);
	} else if (!text_listed(IDLE, name) && !check_stray_options(walk, command)) {
		follow_program(walk, command);
	}
}

static struct run_command read_command(struct walk *walk, const struct shell_command *written,
				       const struct run_command *previous)
{
	struct run_command command = {written, walk_expand_all(walk, written->words), .name = ""};
	const char *program = command.words.count ? command.words.items[0] : NULL;

	/* A file of the user's may have the name of a common command. */
	if (program) {
		command.name = *program == '/' ? basename(program) : program;
	}
	if (text_listed("[ [[", written_word(written, 0))) {
		command.name = "test";
	}
	command.is_checked = is_reached(written, previous) && !may_fail(walk, written);
	command.ends_job = command.is_checked && ends_job(walk, written);
	return command;
}

static void follow_all(struct walk *walk)
{
	struct run_command command = {.name = ""};

	for (size_t i = 0; i < walk->commands.count; i++) {
		const struct shell_command *written = &walk->commands.items[i];

		if (i == MAX_COMMANDS || report_is_full(walk->report)) {
			return;
		}
		check_line_end(walk, written);
		/* Its effects count when the function is called. */
		if (written->nesting == NESTED_IN_FUNCTION) {
			walk->hides_index = walk->hides_launcher = true;
			continue;
		}
		bool is_sure = is_reached(written, &command) && !written->nesting &&
			       written->before != JOIN_PIPE && written->after != JOIN_PIPE &&
			       written->after != JOIN_BACKGROUND;

		command = read_command(walk, written, &command);
		follow_substitutions(walk, written);
		check_unset_variables(walk, &command);
		check_redirections(walk, &command);
		follow(walk, &command, is_sure);
		if (is_sure && leaves_script(written)) {
			break;
		}
	}
	check_use_of_job(walk);
}

static struct walk start_walk(const struct body_input *input, struct report *report)
{
	struct walk walk = {input, input->job, report, report->arena,
			    .scan = shell_scan(input->text, report->arena)};
	char *code = arena_strdup(walk.arena, input->text);

	for (size_t i = 0; code[i]; i++) {
		if (walk.scan.quoting[i] == QUOTING_COMMENT && code[i] != '\n') {
			code[i] = ' ';
		}
	}
	walk.code = code;
	walk.commands = shell_commands(&walk.scan, walk.arena);
	return walk;
}

void body_check(const struct body_input *input, struct report *report)
{
	if (strlen(input->text) > MAX_READ_BYTES) {
		report_add(report, RULE_NOT_MODELLED, FIELD_NONE,
			   "The commands of a script of more than %s are not checked.",
			   format_bytes(MAX_READ_BYTES).text);
		return;
	}
	struct walk walk = start_walk(input, report);

	walk.directory = input->job->directory;
	walk.path_has_changed = walk.may_have_conda = !input->job->inherits_environment;
	walk.is_unsure = input->job->reads_profile;
	walk.module_path = words_split(walk.arena, walk_inherited(&walk, "MODULEPATH"), ":");
	forget_tested_variables(&walk);
	check_logs(&walk);
	if (check_shell(&walk)) {
		follow_all(&walk);
	}
}

void body_check_text(const char *text, struct report *report)
{
	if ((strstr(text, "\\ ") || strstr(text, "\\\t")) && strlen(text) <= MAX_READ_BYTES &&
	    mentions(arena_strcut(report->arena, text, "\n"), "sh")) {
		struct body_input input = {.text = text};
		struct walk walk = start_walk(&input, report);

		for (size_t i = 0; i < walk.commands.count && !report_is_full(report); i++) {
			check_line_end(&walk, &walk.commands.items[i]);
		}
	}
}
