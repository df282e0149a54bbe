/* The values of a script's variables and words, as far as they can be known before it runs. */
#include "base/text.h"
#include "check/body/walk.h"

#include <string.h>

enum { MAX_VALUE_BYTES = 4096, MAX_EXPANDED_BYTES = 4 << 20 };

/* In the map, for a variable that the script has set to something unknown. */
static const char unknown_value[] = "";

const char *walk_inherited(const struct walk *walk, const char *name)
{
	return text_variable(walk->input->environment, name);
}

static const struct unset_variable *find_unset(const struct walk *walk, const char *name)
{
	return walk->is_lost || map_find(&walk->variables, name)
		       ? NULL
		       : FIND_BY(walk->job->unset, walk->job->unset_count, name, name);
}

static const char *value_of(struct walk *walk, const char *name)
{
	const char *own = map_find(&walk->variables, name);

	if (own) {
		return own == unknown_value ? NULL : own;
	}
	if (text_equal(name, "PWD")) {
		return walk->directory;
	}
	if (text_listed("HOME USER LOGNAME", name)) {
		return walk_inherited(walk, name);
	}
	if (native_get(walk->job->variables, name)) {
		return native_get(walk->job->variables, name);
	}
	if (find_unset(walk, name)) {
		return find_unset(walk, name)->may_come_later ? NULL : "";
	}
	/* A module, a profile or the node's prolog may set any other anew. */
	if (walk->path_has_changed || !text_listed("SCRATCH WORK PROJECT DATA STORE", name)) {
		return NULL;
	}
	walk->is_unsure = true;
	return walk_inherited(walk, name);
}

/* Reads the expansion at *AT, which is a '$' or a '`'. */
static const char *read_expansion(struct walk *walk, const char **at)
{
	bool is_braced = text_after(*at, "${");

	if (text_after(*at, "$(pwd)") || text_after(*at, "`pwd`")) {
		*at += strlen(**at == '$' ? "$(pwd)" : "`pwd`");
		return walk->directory;
	}
	const char *name = *at + 1 + is_braced;
	size_t length = strspn(name, SHELL_NAME_CHARACTERS);
	const char *after = name + length;

	if (**at == '`' || !length || (is_braced && *after != '}')) {
		return NULL;
	}
	*at = after + is_braced;
	return value_of(walk, arena_strndup(walk->arena, name, length));
}

/* With IS_SPLIT, as a word of a command; without, as the value of an assignment. */
static const char *expand(struct walk *walk, const char *at, bool is_split)
{
	struct buf value = {0};
	bool is_known = walk->expanded_bytes <= MAX_EXPANDED_BYTES;
	char quote = 0;

	if (*at == '~') {
		const char *home = at[1] == '/' || !at[1] ? value_of(walk, "HOME") : NULL;

		is_known = is_known && home;
		buf_add(&value, text_or(home, ""));
		at++;
	}
	while (is_known && *at) {
		if (quote ? *at == quote : *at == '"' || *at == '\'') {
			quote = (char)(quote ? 0 : *at);
			at++;
		} else if (quote != '\'' && (*at == '$' || *at == '`')) {
			const char *piece = read_expansion(walk, &at);

			is_known = piece && (quote || !is_split || !strpbrk(piece, " \t\n*?["));
			buf_add(&value, text_or(piece, ""));
		} else if (*at == '\\' && at[1] &&
			   (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])))) {
			buf_append(&value, at + 1, at[1] != '\n');
			at += 2;
		} else {
			is_known = quote || !strchr(is_split ? "*?[{(" : "(", *at);
			buf_add_char(&value, *at++);
		}
		is_known = is_known && value.length <= MAX_VALUE_BYTES;
	}
	walk->expanded_bytes += value.length;

	const char *text = buf_finish(&value, walk->arena);

	return is_known ? text : NULL;
}

const char *walk_expand(struct walk *walk, const char *written)
{
	return expand(walk, written, true);
}

struct words walk_expand_all(struct walk *walk, struct words written)
{
	struct words words = {0};

	for (size_t i = 0; i < written.count; i++) {
		const char *word = walk_expand(walk, written.items[i]);

		/* Without quotes, an empty value leaves no word. */
		if (!word || *word || strpbrk(written.items[i], "'\"")) {
			words_add(&words, walk->arena, word);
		}
	}
	return words;
}

void walk_assign(struct walk *walk, const char *written, bool is_sure)
{
	size_t length = shell_assignment_length(written);
	const char *name =
		arena_strndup(walk->arena, written, strspn(written, SHELL_NAME_CHARACTERS));
	const char *value = is_sure && length ? expand(walk, written + length, false) : NULL;

	map_enter(&walk->variables, walk->arena, name)->value =
		(char *)(value ? value : unknown_value);
	if (text_equal(name, "PATH")) {
		walk->path_has_changed = true;
	} else if (text_equal(name, "MODULEPATH")) {
		walk->module_path = (struct words){0};
	} else if (text_listed("HOME CDPATH CONDARC MAMBA_ROOT_PREFIX", name) ||
		   text_after(name, "CONDA_ENVS")) {
		walk->hides_environments = walk->is_unsure = true;
	}
}

void forget_variables(struct walk *walk)
{
	walk->variables = (struct map){0};
	walk->is_lost = true;
}

void follow_expansion(struct walk *walk, const char *text)
{
	const char *name = text_after(text, "${"), *sum = text_after(text, "$((");

	if (name) {
		size_t length = strspn(name, SHELL_NAME_CHARACTERS);

		if (text_after(name + length, ":=") || name[length] == '=') {
			walk_assign(walk, arena_strndup(walk->arena, name, length), false);
		}
	} else if (sum && mentions(arena_strcut(walk->arena, sum, "$)"), "= ++ --")) {
		forget_variables(walk);
	}
}

/* Whether COMMAND expands NAME with no default. */
static bool uses(const struct walk *walk, const struct shell_command *command, const char *name)
{
	const char *text = walk->code, *end = text + command->span.end;
	size_t length = strlen(name);

	for (const char *at = text + command->span.start;
	     (at = memchr(at, '$', (size_t)(end - at))); at++) {
		bool is_braced = at[1] == '{';
		const char *start = at + 1 + is_braced;

		if (shell_expands_at(&walk->scan, (size_t)(at - text)) &&
		    strspn(start, SHELL_NAME_CHARACTERS) == length && text_after(start, name) &&
		    (!is_braced || start[length] == '}')) {
			return true;
		}
	}
	return false;
}

static bool is_tested(const struct walk *walk, const char *name)
{
	for (size_t i = 0; i < walk->commands.count; i++) {
		const struct shell_command *command = &walk->commands.items[i];

		if (text_listed("[ [[ test case :", written_word(command, 0)) &&
		    memmem(walk->code + command->span.start,
			   command->span.end - command->span.start, name, strlen(name))) {
			return true;
		}
	}
	return false;
}

void forget_tested_variables(struct walk *walk)
{
	for (size_t i = 0; i < walk->job->unset_count; i++) {
		const char *name = walk->job->unset[i].name;

		if (is_tested(walk, name) ||
		    mentions(walk->code, arena_printf(walk->arena, "{%s:= {%s=", name, name))) {
			walk_assign(walk, name, false);
		}
	}
}

/* Under "set -u", an unset variable in a substitution or a pipeline ends only a subshell. */
static bool expands_in_main_shell(const struct walk *walk, const struct shell_command *command)
{
	const char *text = written_text(walk, command);

	return !command->nesting && command->before != JOIN_PIPE &&
	       command->after == JOIN_SEQUENCE && !mentions(text, "$( ` :- :+");
}

static void report_unset(struct walk *walk, const struct run_command *command,
			 const struct unset_variable *variable)
{
	const struct body_job *job = walk->job;
	const char *effect = "it is empty here";
	bool is_fatal = false;

	if (walk->exits_on_unset) {
		effect = "'set -u' ends the script here";
		is_fatal = !walk->may_have_exited && expands_in_main_shell(walk, command->written);
	} else if (job->read_step && text_equal(command->name, job->launcher) &&
		   job->read_step(job, command->words, walk->arena).is_malformed) {
		effect = arena_printf(walk->arena, "%s gets no number, and fails", job->launcher);
		is_fatal = command->ends_job;
	}
	is_fatal = is_fatal && variable->is_certain && !variable->may_come_later;
	if (!is_fatal && words_contain(walk->unset_reported, variable->name)) {
		return;
	}
	struct finding *finding = body_report(walk, RULE_UNSET_VARIABLE, command->written->line,
					      is_fatal, "$%s is not set, since %s. So %s.",
					      variable->name, variable->cause, effect);

	finding->fix = variable->fix;
	if (variable->may_come_later && !walk->exits_on_unset) {
		finding->severity = SEVERITY_NOTE;
	}
	words_add(&walk->unset_reported, walk->arena, variable->name);
}

void check_unset_variables(struct walk *walk, const struct run_command *command)
{
	bool only_prints = text_listed("echo printf", command->name) && !walk->exits_on_unset;

	for (size_t i = 0; command->is_checked && !only_prints && i < walk->job->unset_count; i++) {
		const char *name = walk->job->unset[i].name;

		if (find_unset(walk, name) && uses(walk, command->written, name)) {
			report_unset(walk, command, &walk->job->unset[i]);
		}
	}
}
