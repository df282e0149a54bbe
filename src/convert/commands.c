/* The commands of a job that is converted: its variables, and what starts its processes. */
#include "base/shell_scan.h"
#include "base/text.h"
#include "convert/convert.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* For those that the script has to set itself. */
static const char *const own_names[VARIABLE_COUNT] = {
	[VARIABLE_JOB_ID] = "JOB_ID",
	[VARIABLE_ARRAY_ID] = "JOB_ARRAY_ID",
	[VARIABLE_TASK] = "JOB_TASK",
	[VARIABLE_NAME] = "JOB_NAME",
	[VARIABLE_QUEUE] = "JOB_QUEUE",
	[VARIABLE_SUBMIT_DIRECTORY] = "JOB_DIRECTORY",
	[VARIABLE_SUBMIT_HOST] = "JOB_SUBMIT_HOST",
	[VARIABLE_NODE_COUNT] = "JOB_NODES",
	[VARIABLE_NODE_LIST] = "JOB_NODE_LIST",
	[VARIABLE_NODE_FILE] = "JOB_NODE_FILE",
	[VARIABLE_PROCESSES] = "JOB_PROCESSES",
	[VARIABLE_PROCESSES_ON_NODE] = "JOB_PROCESSES_ON_NODE",
	[VARIABLE_CPUS] = "JOB_CPUS",
	[VARIABLE_CPUS_ON_NODE] = "JOB_CPUS_ON_NODE",
	[VARIABLE_CPUS_PER_PROCESS] = "JOB_CPUS_PER_PROCESS",
};

struct rewriting {
	struct converted_job *converted;
	const struct adapter *from, *to;
	const char *new_names[VARIABLE_COUNT]; /* once needed */
	struct words definitions;
	struct words missing; /* variables that the commands name, and the new job lacks */
	struct buf out;
};

/* What the request itself settles, as a word of the shell; or NULL. */
static const char *constant(const struct request *request, enum job_variable variable,
			    struct arena *arena)
{
	int64_t processes = request_processes(request), each = max64(request->cpus_per_task, 1);
	int64_t nodes = request->nodes, on_node = request->tasks_per_node;

	if (!nodes) {
		nodes = processes == 1 ? 1 : UNKNOWN;
	}
	if (!on_node) {
		on_node = known(nodes) ? (processes - 1) / nodes + 1 : UNKNOWN;
	}
	const int64_t counts[VARIABLE_COUNT] = {
		[VARIABLE_NODE_COUNT] = nodes,
		[VARIABLE_PROCESSES] = processes,
		[VARIABLE_PROCESSES_ON_NODE] = on_node,
		[VARIABLE_CPUS] = amount_multiply(processes, each),
		[VARIABLE_CPUS_ON_NODE] = amount_multiply(on_node, each),
		[VARIABLE_CPUS_PER_PROCESS] = each,
	};
	struct buf word = {0};

	if (variable == VARIABLE_NAME && request->name) {
		text_quote_shell(&word, request->name);
	} else if (counts[variable] > 0) {
		buf_printf(&word, "%" PRId64, counts[variable]);
	}
	return text_or(buf_finish(&word, arena), NULL);
}

/* Another variable that has the same value in this job, or else VARIABLE. */
static enum job_variable equivalent(const struct request *request, enum job_variable variable)
{
	bool threaded = request->cpus_per_task > 1;

	switch (variable) {
	case VARIABLE_CPUS_PER_PROCESS:
		return request_processes(request) == 1 ? VARIABLE_CPUS_ON_NODE : variable;
	case VARIABLE_PROCESSES:
		return threaded ? variable : VARIABLE_CPUS;
	case VARIABLE_CPUS:
		return threaded || request_processes(request) == 1 ? variable : VARIABLE_PROCESSES;
	default:
		return variable;
	}
}

/* NULL if the new job has no way to learn it. */
static const char *find_new_name(struct rewriting *rewriting, enum job_variable variable)
{
	const struct variable_source *sources = rewriting->to->convert_ops->variables;
	const struct request *request = &rewriting->converted->request;
	struct arena *arena = rewriting->converted->arena;
	const char *names =
		text_or(sources[variable].names, sources[equivalent(request, variable)].names);
	const char *value =
		text_or(sources[variable].expression, constant(request, variable, arena));

	if (names) {
		return words_split(arena, names, " ").items[0];
	}
	if (value) {
		words_printf(&rewriting->definitions, arena, "export %s=%s", own_names[variable],
			     value);
	}
	return value ? own_names[variable] : NULL;
}

static const char *rename_word(struct rewriting *rewriting, const char *word)
{
	struct converted_job *converted = rewriting->converted;
	const char *prefix = rewriting->from->convert_ops->variable_prefix;
	const char *new_prefix = rewriting->to->convert_ops->variable_prefix;
	bool lost = text_after(word, prefix) && !text_equal(prefix, new_prefix);

	for (enum job_variable each = 0; each < VARIABLE_COUNT; each++) {
		const char **name = &rewriting->new_names[each];

		if (text_listed(text_or(rewriting->from->convert_ops->variables[each].names, ""),
				word)) {
			if (!*name) {
				*name = find_new_name(rewriting, each);
			}
			if (*name) {
				return *name;
			}
			lost = true;
		}
	}
	if (lost) {
		words_add_unique(&rewriting->missing, converted->arena, word);
		converted_omit(
			converted, arena_printf(converted->arena, "$%s", word),
			arena_printf(converted->arena, "%s does not set it", rewriting->to->title));
	}
	return word;
}

/* Whether a command could start after OUT. */
static bool starts_command(const struct buf *out)
{
	size_t length = out->length;

	while (length && isblank((unsigned char)out->data[length - 1])) {
		length--;
	}
	bool is_timed = length < out->length && length >= 4 &&
			memcmp(out->data + length - 4, "time", 4) == 0;

	return !length || is_timed || strchr("\n;|&(`", out->data[length - 1]);
}

/* A launcher with options has no plain equal. Gives the text that is still to be read. */
static const char *add_command(struct rewriting *rewriting, const char *word, const char *rest)
{
	struct converted_job *converted = rewriting->converted;
	const char *next = rest + strspn(rest, " \t"), *launcher = rewriting->to->launcher;
	bool several = request_processes(&converted->request) > 1;

	if (text_equal(word, rewriting->from->convert_ops->launcher) && next > rest &&
	    !strchr("-\\\n", *next) && starts_command(&rewriting->out) && (!several || *launcher)) {
		if (several) {
			converted_note(converted, "'%s' became '%s', which needs an MPI module.",
				       word, launcher);
			buf_printf(&rewriting->out, "%s ", launcher);
		}
		return next;
	}
	converted_omit(converted, arena_printf(converted->arena, "the command %s", word),
		       arena_printf(converted->arena, "it belongs to %s, and was not changed",
				    rewriting->from->title));
	buf_add(&rewriting->out, word);
	return rest;
}

static bool is_for_shell(const struct converted_job *converted)
{
	struct words words = words_split(converted->arena, converted->interpreter, "/ \t");

	return !converted->interpreter || words_contain(words, "bash") ||
	       words_contain(words, "sh") || words_contain(words, "zsh") ||
	       words_contain(words, "ksh");
}

/* The lines that are added are a shell's, so any other language is handed on by one. */
static void wrap_foreign(struct converted_job *converted, const struct adapter *to)
{
	if (converted->interpreter && converted->request.body &&
	    !(is_for_shell(converted) && to->convert_ops->mark)) {
		converted->request.body = arena_printf(
			converted->arena, "%s /dev/fd/3 \"$@\" 3<<'END_OF_JOB'\n%s\nEND_OF_JOB",
			converted->interpreter, converted->request.body);
		converted->interpreter = NULL;
	}
}

void convert_commands(struct converted_job *converted, const struct adapter *from,
		      const struct adapter *to)
{
	struct rewriting rewriting = {converted, from, to, .out = {0}};
	bool shares_commands = text_equal(from->convert_ops->commands, to->convert_ops->commands);
	const char *at = text_or(converted->request.body, "");

	while (*at) {
		size_t length = strspn(at, SHELL_NAME_CHARACTERS);
		const char *word = length ? arena_strndup(converted->arena, at, length) : "";

		if (*at == '#' && starts_command(&rewriting.out)) {
			buf_append(&rewriting.out, at, strcspn(at, "\n"));
			at += strcspn(at, "\n");
		} else if (!length) {
			buf_add_char(&rewriting.out, *at++);
		} else if (!shares_commands && text_listed(from->convert_ops->commands, word) &&
			   (!at[length] || isspace((unsigned char)at[length]))) {
			at = add_command(&rewriting, word, at + length);
		} else {
			buf_add(&rewriting.out, rename_word(&rewriting, word));
			at += length;
		}
	}
	converted->request.body = text_or(buf_finish(&rewriting.out, converted->arena), NULL);

	const char *guards =
		convert_guard_variables(converted, rewriting.missing, to, is_for_shell(converted));

	wrap_foreign(converted, to);
	if (guards) {
		converted_prepend(converted, guards);
	}
	if (rewriting.definitions.count) {
		converted_prepend(converted,
				  words_join(converted->arena, rewriting.definitions, "\n"));
	}
}
