/*
 * A launcher or a container takes one program, and a line may hold several. Either each program
 * gets the words put before it, as in "cd run && srun ./a >out", or the whole line goes to a
 * shell of its own.
 */
#include "base/text.h"
#include "compose/command_line.h"

#include <string.h>

#define IMAGE_VARIABLE "container_image"

/* The line as it is copied out, with words put in. */
struct line_copy {
	const char *text;
	size_t copied;
	struct buf out;
};

static void insert(struct line_copy *copy, size_t offset, const char *words)
{
	buf_append(&copy->out, copy->text + copy->copied, offset - copy->copied);
	buf_add(&copy->out, words);
	copy->copied = offset;
}

/*
 * Which commands the launcher starts: the first program of each pipeline. A line with no program
 * is still meant for every task, so there it is the last pipeline's first utility.
 */
static bool *choose_launched(const struct command_line *line, bool *any, struct arena *arena)
{
	bool *launched = arena_alloc(arena, (line->count + 1) * sizeof *launched);
	size_t served = SIZE_MAX, utility = SIZE_MAX;

	for (size_t i = 0; i < line->count; i++) {
		const struct simple_command *command = &line->commands[i];

		if (command->role == COMMAND_PROGRAM && command->pipeline != served) {
			launched[i] = true;
			served = command->pipeline;
		}
		if (command->role == COMMAND_UTILITY &&
		    (utility == SIZE_MAX ||
		     line->commands[utility].pipeline != command->pipeline)) {
			utility = i;
		}
	}
	if (served == SIZE_MAX && utility != SIZE_MAX) {
		launched[utility] = true;
	}
	*any = served != SIZE_MAX || utility != SIZE_MAX;
	return launched;
}

/* An image has no srun. It may have mpirun, which cannot reach other nodes from there. */
static bool launches_from_host(const struct simple_command *command,
			       const struct command_place *place)
{
	return command->role == COMMAND_LAUNCHER &&
	       (place->has_several_nodes ||
		!strstr(command->words.items[command->launcher], "mpi"));
}

/* The word that the user's own launcher starts; 0 if its options leave that in doubt. */
static size_t launched_word(const struct simple_command *command)
{
	struct words words = command->words;

	for (size_t i = command->launcher + 1; i < words.count; i++) {
		const char *word = words.items[i],
			   *next = i + 1 < words.count ? words.items[i + 1] : "";
		bool has_value =
			strchr(word, '=') || (strlen(word) > 2 && known(amount_parse(word + 2)));

		if (*word != '-') {
			return i;
		}
		if (!has_value && (known(amount_parse(next)) || next[*next == '"'] == '$' ||
				   text_equal(next, PLACEHOLDER_CPUS))) {
			i++;
		} else if (!has_value && *next != '-') {
			return 0;
		}
	}
	return 0;
}

/*
 * Assignments go after the prefix, with env, since mpiexec and containers may not pass variables
 * on. As arguments of env, unquoted expansions would be split, so those stay where they are.
 */
static void add_prefix(struct line_copy *copy, const struct command_line *line,
		       const struct simple_command *command, const char *prefix)
{
	size_t program = command->offsets[0];
	bool uses_env = command->start < program && !strchr(command->words.items[0], '=');

	for (size_t at = command->start; at < program; at++) {
		if (strchr("$`*?[,<>", copy->text[at]) && line->scan.quoting[at] == QUOTING_NONE) {
			uses_env = false;
		}
	}
	insert(copy, uses_env ? command->start : program, prefix);
	buf_add(&copy->out, uses_env ? "env " : "");
}

/* NULL if the container cannot be put after the user's own launcher. */
static const char *prefix_each(const struct command_line *line, const struct command_place *place,
			       const bool *launched, struct arena *arena)
{
	struct line_copy copy = {.text = line->scan.text};
	const char *container = "";
	bool changes_directory =
		command_line_names(line, "cd") || command_line_names(line, "pushd");
	bool is_sure = true;

	if (place->container && place->image_is_relative && changes_directory) {
		buf_printf(&copy.out, IMAGE_VARIABLE "=$PWD/%s\n", place->image);
		container = arena_printf(arena, "%s \"$" IMAGE_VARIABLE "\" ", place->container);
	} else if (place->container) {
		container = arena_printf(arena, "%s %s ", place->container, place->image);
	}
	for (size_t i = 0; i < line->count; i++) {
		const struct simple_command *command = &line->commands[i];

		if (*container && launches_from_host(command, place)) {
			size_t word = launched_word(command);

			is_sure = is_sure && word;
			insert(&copy, command->offsets[word], container);
		} else if (place->launcher && launched[i]) {
			add_prefix(&copy, line, command,
				   arena_printf(arena, "%s %s", place->launcher, container));
		} else if (*container && command->role != COMMAND_BUILTIN) {
			add_prefix(&copy, line, command, container);
		}
	}
	insert(&copy, strlen(copy.text), "");

	const char *text = buf_finish(&copy.out, arena);

	return is_sure ? text : NULL;
}

static const char *in_own_shell(const char *commands, const struct command_place *place,
				struct arena *arena)
{
	struct buf out = {0};

	if (place->launcher) {
		buf_printf(&out, "%s ", place->launcher);
	}
	if (place->container) {
		buf_printf(&out, "%s %s ", place->container, place->image);
	}
	buf_add(&out, "bash -c ");
	text_quote_shell(&out, commands);
	return buf_finish(&out, arena);
}

/* Whether the line needs the image's own shell, to see its files and variables. */
static bool needs_image_shell(const struct command_line *line, bool is_launched)
{
	if (line->is_opaque || line->sets_up) {
		return true;
	}
	if (is_launched && line->has_once_step) {
		return false;
	}
	return line->expands || line->count != 1 || line->commands[0].role == COMMAND_BUILTIN;
}

struct placed_command command_line_place(const struct command_line *line,
					 const struct command_place *place,
					 const struct placeholder_values *values,
					 struct arena *arena)
{
	bool has_program = false, from_host = false;
	const bool *launched = choose_launched(line, &has_program, arena);

	for (size_t i = 0; i < line->count; i++) {
		from_host = from_host || launches_from_host(&line->commands[i], place);
	}
	if ((place->launcher && (line->is_opaque || line->varies_by_task || !has_program)) ||
	    (place->container && !from_host && needs_image_shell(line, place->launcher))) {
		const char *commands = placeholders_expand(line->scan.text, values, arena);

		return (struct placed_command){in_own_shell(commands, place, arena), true};
	}
	const char *text = place->container && line->is_opaque
				   ? NULL
				   : prefix_each(line, place, launched, arena);

	return (struct placed_command){text ? placeholders_expand(text, values, arena) : NULL,
				       false};
}
